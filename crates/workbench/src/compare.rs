//! Two sides in, findings out.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use driftbook_analysis::{Compared, RegressionCheck, Side, Subject, Thresholds};
use driftbook_formats::Format;
use driftbook_model::{
    Change, Chart, Error, Result, Run, Severity, Signal, Time, Work, units::count,
};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    RunDetails, Selection, TriagedFinding, Workbench, files, import::read_runs,
    profiling::svg_of_sides,
};

#[derive(Clone, Debug, Deserialize, TS)]
pub struct CompareRequest {
    /// A name is first taken as a file or a folder, and `-` as standard input.
    pub base: Selection,
    pub new: Selection,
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
        let mut thresholds = request.thresholds.over(self.settings()?.thresholds)?;
        thresholds.by_share |= request.by_share;
        let decisions = self.decisions()?;
        let format = request.format.as_deref().map(Format::named).transpose()?;
        let mut notes = Vec::new();
        let mut base = self.side(&request.base, format, &mut notes, work)?;
        let mut new = self.side(&request.new, format, &mut notes, work)?;
        notes.extend([&mut base, &mut new].into_iter().filter_map(drop_copies));
        if base.runs.iter().map(|run| &run.files).eq(new.runs.iter().map(|run| &run.files)) {
            notes.push("The two sides are the same files.".into());
        }

        work.doing("Comparing");
        let mut found = driftbook_analysis::compare(&base, &new, &thresholds)?;
        let all = found.findings.len();
        found.findings.retain(|(finding, _)| request.with_noise || finding.change != Change::Noise);
        if request.save {
            let runs: Vec<_> =
                base.runs.iter().chain(&new.runs).map(|run| &run.info.run_id).collect();
            self.store().write(work, |session| {
                session.add_runs(&base.runs)?;
                session.add_runs(&new.runs)?;
                session.save_findings(&found.id, &runs, &found.findings)
            })?;
        }

        notes.append(&mut found.notes);
        let triaged = |(finding, chart)| (TriagedFinding::new(finding, &decisions), chart);
        let (findings, charts): (Vec<_>, _) = found.findings.into_iter().map(triaged).unzip();
        let summary = |side: Side| SideSummary { label: side.label, runs: side.runs.len() };
        let noise = all - findings.len();
        let report = ComparisonReport {
            summary: sentence(found.compared, &findings, noise),
            base: summary(base),
            new: summary(new),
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

    fn both_sides(&self, request: &CompareRequest, work: &Work) -> Result<[Side; 2]> {
        let format = request.format.as_deref().map(Format::named).transpose()?;
        Ok([
            self.side(&request.base, format, &mut Vec::new(), work)?,
            self.side(&request.new, format, &mut Vec::new(), work)?,
        ])
    }

    /// What ZStack's CheckRegression would answer of the two sides' profiles.
    pub fn plain_check(&self, request: &CompareRequest, work: &Work) -> Result<RegressionCheck> {
        let [base, new] = self.both_sides(request, work)?;
        driftbook_analysis::plain_check(
            &base,
            &new,
            &request.thresholds.over(self.settings()?.thresholds)?,
            Time::now(),
        )
    }

    /// Writes the two sides' differential flame graph as SVG.
    pub fn write_flame_graph(
        &self,
        request: &CompareRequest,
        to: &Path,
        work: &Work,
    ) -> Result<()> {
        let [base, new] = self.both_sides(request, work)?;
        files::replace(to, &svg_of_sides(&base, &new)?)
    }

    fn side(
        &self,
        selection: &Selection,
        format: Option<&'static Format>,
        notes: &mut Vec<String>,
        work: &Work,
    ) -> Result<Side> {
        if let Selection::Named(name) = selection
            && (name == "-" || Path::new(name).exists())
        {
            return side_from_files(name, format, notes, work);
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

/// A side with a broken file fails, since what is left of it would pass for the whole.
fn side_from_files(
    name: &str,
    format: Option<&'static Format>,
    notes: &mut Vec<String>,
    work: &Work,
) -> Result<Side> {
    let mut runs = Vec::new();
    let mut leftovers =
        read_runs(&[PathBuf::from(name)], format, &RunDetails::default(), work, |batch| {
            runs.extend(batch);
            Ok(())
        })?;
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
