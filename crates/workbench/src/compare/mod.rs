//! Two sides in, findings out.

mod history;

use std::{
    collections::BTreeSet,
    fs,
    io::Read,
    path::{Path, PathBuf},
};

use driftbook_analysis::{Compared, RegressionCheck, Rules, Side, Subject, Thresholds, regroup};
use driftbook_formats::{Format, TableOptions, is_compressed};
use driftbook_model::{
    Change, Chart, Error, Result, Run, Severity, Signal, Tags, Time, Work, units::count,
};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    Selection, TriagedFinding, Workbench, files, import::Reader, profiling::svg_of_sides,
    scan::regroup_stored, settings::Settings,
};

#[derive(Clone, Debug, Deserialize, TS)]
pub struct CompareRequest {
    /// A name is first taken as a file or a folder, and `-` as standard input.
    pub base: Selection,
    pub new: Selection,
    /// The base names a branch, against whose history the new side is judged.
    #[serde(default)]
    pub is_history: bool,
    /// Picks among the branch's machines, where the new side does not say which is its own.
    #[serde(default)]
    pub tags: Tags,
    /// Where to write the two sides' differential flame graph.
    #[serde(skip)]
    pub flame: Option<PathBuf>,
    #[serde(skip)]
    pub table: TableOptions,
    /// Stores the findings, and the runs of a side that was given as files.
    pub save: bool,
    /// Keeps the findings that the evidence explains away.
    pub with_noise: bool,
    /// The profiled runs are not comparable in size.
    pub by_share: bool,
    #[serde(skip)]
    pub format: Option<String>,
    #[serde(skip)]
    pub thresholds: ThresholdOverrides,
}

/// Takes the place of the workspace's thresholds, for one comparison.
#[derive(Clone, Copy, Debug, Default)]
pub struct ThresholdOverrides {
    pub min_effect: Option<f64>,
    pub critical_effect: Option<f64>,
    pub alpha: Option<f64>,
    pub function_delta: Option<f64>,
    pub new_hotspot: Option<f64>,
    pub critical_delta: Option<f64>,
    pub critical_hotspot: Option<f64>,
}

impl ThresholdOverrides {
    /// What is given here also takes the place of what a rule sets.
    pub(crate) fn with_rules(
        self,
        Settings { thresholds, mut rules, .. }: Settings,
    ) -> Result<(Thresholds, Rules)> {
        for rule in rules.0.values_mut() {
            (rule.min_effect, rule.critical_effect) = (
                self.min_effect.or(rule.min_effect),
                self.critical_effect.or(rule.critical_effect),
            );
        }
        Ok((self.over(thresholds)?, rules))
    }

    pub(crate) fn over(self, usual: Thresholds) -> Result<Thresholds> {
        Thresholds {
            min_effect: self.min_effect.unwrap_or(usual.min_effect),
            critical_effect: self.critical_effect.unwrap_or(usual.critical_effect),
            alpha: self.alpha.unwrap_or(usual.alpha),
            function_delta: self.function_delta.unwrap_or(usual.function_delta),
            new_hotspot: self.new_hotspot.unwrap_or(usual.new_hotspot),
            critical_delta: self.critical_delta.unwrap_or(usual.critical_delta),
            critical_hotspot: self.critical_hotspot.unwrap_or(usual.critical_hotspot),
            ..usual
        }
        .checked()
    }
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct ComparisonReport {
    /// Worst first.
    pub findings: Vec<TriagedFinding>,
    pub base: SideSummary,
    pub new: SideSummary,
    /// What was compared and what came of it, in a sentence.
    pub summary: String,
    pub compared: Compared,
    pub added: Vec<Subject>,
    pub removed: Vec<Subject>,
    /// How many findings were left out as noise.
    pub noise: usize,
    pub notes: Vec<String>,
    pub saved: bool,
}

impl CompareRequest {
    fn reader(&self) -> Result<Reader> {
        let format = self.format.as_deref().map(Format::named).transpose()?;
        Ok(Reader { format, table: self.table.clone(), ..Reader::default() })
    }
}

impl ComparisonReport {
    /// Whether it stops a CI job. A comparison of nothing is an error, since it would pass any change.
    pub fn fails(&self, least: Severity) -> Result<bool> {
        let Compared { benchmark_metrics, functions, tests } = self.compared;
        match self.findings.iter().any(|finding| finding.fails(least)) {
            false if benchmark_metrics + functions + tests == 0 => Err(Error::input("nothing was compared, so --fail-on has nothing to go by")
                .help("the names differ between the sides. A Go name ends in its number of CPUs: run both sides with the same -cpu")),
            fails => Ok(fails),
        }
    }
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct SideSummary {
    pub label: String,
    pub runs: usize,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Comparison {
    pub report: ComparisonReport,
    /// One for each finding, in the same order.
    pub charts: Vec<Chart>,
}

impl Workbench {
    pub fn compare(&self, request: &CompareRequest, work: &Work) -> Result<Comparison> {
        let (mut thresholds, rules) = request.thresholds.with_rules(self.settings()?)?;
        thresholds.by_share |= request.by_share;
        let (decisions, mut notes) = (self.decisions()?, Vec::new());
        let [base, new] = self.both_sides(request, &mut notes, work)?;
        work.doing("Comparing");
        let (mut found, base_runs) = match request.is_history {
            true => self.compare_with_history(request, &base, &new, (&thresholds, &rules), work)?,
            false => {
                (driftbook_analysis::compare(&base, &new, &thresholds, &rules)?, base.runs.len())
            }
        };
        let muted = found.findings.extract_if(.., |(finding, _)| rules.mutes(finding)).count();
        notes.extend((muted > 0).then(|| format!("Muted by a rule: {}.", count(muted, "finding"))));
        let all = found.findings.len();
        found.findings.retain(|(finding, _)| request.with_noise || finding.change != Change::Noise);
        let infos: Vec<_> = base.runs.iter().chain(&new.runs).map(|run| run.info.clone()).collect();
        if request.save {
            self.store().write(work, |session| {
                for (selection, side) in [(&request.base, &base), (&request.new, &new)] {
                    let are_new = session.add_runs(&side.runs)?;
                    if let Selection::Named(path) = selection {
                        self.note_import(&request.reader()?, &[path.into()], &side.runs, &are_new)?;
                    }
                }
                session.save_findings(
                    &found.id,
                    &infos.iter().map(|run| &run.run_id).collect::<Vec<_>>(),
                    &found.findings,
                )?;
                regroup_stored(session)
            })?;
        }

        notes.append(&mut found.notes);
        let (mut findings, charts): (Vec<_>, _) = found.findings.into_iter().unzip();
        regroup(&mut findings, &infos);
        let findings: Vec<_> =
            findings.into_iter().map(|finding| TriagedFinding::new(finding, &decisions)).collect();
        let noise = all - findings.len();
        let report = ComparisonReport {
            summary: sentence(found.compared, &findings, noise),
            base: SideSummary { label: base.label, runs: base_runs },
            new: SideSummary { label: new.label, runs: new.runs.len() },
            compared: found.compared,
            added: found.added.into_iter().collect(),
            removed: found.removed.into_iter().collect(),
            noise,
            notes,
            saved: request.save,
            findings,
        };
        Ok(Comparison { report, charts })
    }

    /// Reads each side once, since one may be standard input, and writes the flame graph if that is wanted.
    fn both_sides(
        &self,
        request: &CompareRequest,
        notes: &mut Vec<String>,
        work: &Work,
    ) -> Result<[Side; 2]> {
        let reader = request.reader()?;
        let is_piped = |side: &Selection| matches!(side, Selection::Named(name) if name == "-");
        if is_piped(&request.base) && is_piped(&request.new) {
            return Err(Error::input("only one side can be standard input"));
        }
        let mut later_notes = Vec::new();
        let mut read_base =
            || (!request.is_history).then(|| self.side(&request.base, &reader, notes, work));
        let mut read_new = || self.side(&request.new, &reader, &mut later_notes, work);
        let (base, new) = match is_large(&request.base) || is_large(&request.new) {
            true => (read_base(), read_new()),
            false => rayon::join(read_base, read_new),
        };
        let (base, mut new) = (base.transpose()?, new?);
        notes.append(&mut later_notes);
        let mut base = base.map_or_else(|| self.recent_side(request, &new, work), Ok)?;
        notes.extend([&mut base, &mut new].into_iter().filter_map(drop_copies));
        if base.runs.iter().map(|run| &run.files).eq(new.runs.iter().map(|run| &run.files)) {
            notes.push("The two sides are the same files.".into());
        }
        if let Some(to) = &request.flame {
            files::replace(to, &svg_of_sides(&base, &new)?)?;
        }
        Ok([base, new])
    }

    /// What ZStack's CheckRegression would answer of the two sides' profiles.
    pub fn plain_check(&self, request: &CompareRequest, work: &Work) -> Result<RegressionCheck> {
        let [base, new] = self.both_sides(request, &mut Vec::new(), work)?;
        driftbook_analysis::plain_check(
            &base,
            &new,
            &request.thresholds.over(self.settings()?.thresholds)?,
            Time::now(),
        )
    }

    fn side(
        &self,
        selection: &Selection,
        reader: &Reader,
        notes: &mut Vec<String>,
        work: &Work,
    ) -> Result<Side> {
        if let Selection::Named(name) = selection
            && (name == "-" || Path::new(name).exists())
        {
            return side_from_files(name, reader, notes, work);
        }
        self.stored_side(selection, work)
    }

    pub(crate) fn stored_side(&self, selection: &Selection, work: &Work) -> Result<Side> {
        let session = self.store().read(work)?;
        let (label, picked) = selection.pick(&session.runs()?)?;
        let total = picked.len();
        let runs = picked.into_iter().enumerate().map(|(done, info)| {
            work.advanced("Loading runs", done, total);
            work.check().and_then(|()| session.load(info))
        });
        Ok(Side { label, runs: runs.collect::<Result<_>>()? })
    }
}

/// A file is held whole while it is read, so two such are not read side by side.
fn is_large(side: &Selection) -> bool {
    const LARGE_BYTES: u64 = 300_000_000;
    const DEFAULT_COMPRESSION: u64 = 20;
    let Selection::Named(name) = side else { return false };
    let Some(file) = fs::metadata(name).ok().filter(fs::Metadata::is_file) else { return false };
    let mut head = [0; 4];
    fs::File::open(name).and_then(|mut file| file.read_exact(&mut head)).ok();
    file.len() * if is_compressed(&head) { DEFAULT_COMPRESSION } else { 1 } > LARGE_BYTES
}

/// A side with a broken file fails, since what is left of it would pass for the whole.
fn side_from_files(
    name: &str,
    reader: &Reader,
    notes: &mut Vec<String>,
    work: &Work,
) -> Result<Side> {
    let (runs, mut leftovers) = reader.read_all(&[PathBuf::from(name)], work)?;
    if let Some(first) = leftovers.broken.first() {
        let messages: Vec<_> =
            leftovers.broken.iter().map(|error| error.message.as_str()).collect();
        return Err(Error { message: messages.join("\n"), ..first.clone() });
    }
    let skipped = count(leftovers.skipped.len(), "file");
    if runs.is_empty() {
        return Err(Error::input(format!("{name} holds no results, among {skipped}")));
    }
    if !leftovers.skipped.is_empty() {
        notes.push(format!("Skipped {skipped} in {name} that hold no results."));
    }
    notes.append(&mut leftovers.warnings);
    Ok(Side { label: if name == "-" { "stdin" } else { name }.into(), runs })
}

/// The same measurements twice are no more evidence than once. Test reports can be alike and both real.
fn drop_copies(side: &mut Side) -> Option<String> {
    let (all, mut seen) = (side.runs.len(), BTreeSet::new());
    side.runs.retain(|Run { info, files, .. }| {
        let digests: Vec<_> = files.iter().map(|file| file.digest.clone()).collect();
        info.signal == Signal::Test
            || seen.insert((digests, info.commit_sha.clone(), info.job.clone(), info.tags.clone()))
    });
    let copies = all - side.runs.len();
    (copies > 0).then(|| {
        format!(
            "{} has {} whose bytes repeat another's, and which count once.",
            side.label,
            count(copies, "run")
        )
    })
}

fn sentence(compared: Compared, findings: &[TriagedFinding], noise: usize) -> String {
    let subjects = [
        (compared.benchmark_metrics, "benchmark metric"),
        (compared.functions, "function"),
        (compared.tests, "test"),
    ];
    let subjects: Vec<_> = subjects
        .iter()
        .filter(|(number, _)| *number > 0)
        .map(|&(number, noun)| count(number, noun))
        .collect();
    let changes = [
        Change::Regression,
        Change::Improvement,
        Change::Unstable,
        Change::Changed,
        Change::Inconclusive,
        Change::Noise,
    ];
    let outcomes = changes.into_iter().filter_map(|change| {
        let number = findings.iter().filter(|one| one.finding.change == change).count();
        (number > 0).then(|| match change {
            Change::Regression | Change::Improvement => count(number, &change.to_string()),
            _ => format!("{number} {change}"),
        })
    });
    let outcomes: Vec<_> = outcomes.collect();
    let outcomes = if outcomes.is_empty() { "no findings".into() } else { outcomes.join(", ") };
    if subjects.is_empty() {
        let on_its_own = if findings.is_empty() {
            String::new()
        } else {
            format!(" The new side alone shows {outcomes}.")
        };
        return format!("The two sides have no benchmark, function or test in common.{on_its_own}");
    }
    let noise = if noise == 0 { String::new() } else { format!(" Left out as noise: {noise}.") };
    format!("Compared {}: {outcomes}.{noise}", subjects.join(", "))
}
