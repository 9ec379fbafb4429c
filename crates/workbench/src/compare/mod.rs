//! Two sides in, findings out.

mod flame;
mod former_names;
mod gaps;
mod history;
mod in_full;
mod measured;
mod proposed;
mod recent;
mod saved;
mod sides;
mod test_record;

use std::{collections::HashSet, path::PathBuf};

use driftbook_analysis::{Compared, Detectable, Subject, regroup};
use driftbook_formats::TableOptions;
use driftbook_model::{
    Change, Chart, Error, Event, Result, Severity, Tags, Time, Work, units::count,
};
use driftbook_store::Session;
use driftbook_zstack::RegressionCheck;
pub(crate) use flame::Trees;
pub use flame::{Flame, ProfilePair};
pub use in_full::FullComparison;
pub(crate) use in_full::ShownComparisons;
pub(crate) use measured::Measured;
use serde::{Deserialize, Serialize};
use sides::Sides;
use ts_rs::TS;

use crate::{
    Workbench, events::earlier_ids, selection::Selection, thresholds::ThresholdOverrides,
    triaged::TriagedFinding, workspace::settings::Settings,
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

/// How two sides are judged. A saved comparison keeps them.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Options {
    tags: Tags,
    with_noise: bool,
    by_share: bool,
    thresholds: ThresholdOverrides,
    /// The sides were measured in turn, and are judged pair by pair.
    #[serde(default)]
    is_paired: bool,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct ComparisonReport {
    /// Those of these findings, in the order of the inbox.
    pub events: Vec<Event>,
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
    /// The size of regression that it could have shown. Only a comparison against history has it.
    pub detectable: Option<Detectable>,
    /// Why a regression may have gone unseen. Each is also in the summary or the notes.
    pub gaps: Vec<String>,
    pub notes: Vec<String>,
    pub saved: bool,
}

impl CompareRequest {
    fn options(&self) -> Options {
        Options {
            tags: self.tags.clone(),
            with_noise: self.with_noise,
            by_share: self.by_share,
            thresholds: self.thresholds,
            is_paired: false,
        }
    }
}

impl ComparisonReport {
    /// Whether it stops a CI job. A comparison of nothing is an error, since it would pass any change.
    pub fn fails(&self, least: Severity) -> Result<bool> {
        let Compared { benchmark_metrics, functions, tests } = self.compared;
        match self.findings.iter().any(|finding| finding.fails(least)) {
            false if benchmark_metrics + functions + tests == 0 => Err(Error::input("nothing was compared, so --fail-on cannot check for regressions")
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

/// What two sides show, without what was muted or is noise.
struct Judged {
    found: driftbook_analysis::Comparison,
    muted: usize,
    noise: usize,
    /// How many benchmarks took no time.
    zeros: usize,
}

/// `id` is that of the same comparison when it was saved. A comparison against a branch needs the `session`.
fn judge(
    sides: &Sides,
    options: &Options,
    id: Option<&str>,
    settings: Settings,
    session: Option<&Session>,
) -> Result<Judged> {
    let series = settings.series.clone();
    let (mut thresholds, rules) = options.thresholds.with_rules(settings)?;
    thresholds.by_share |= options.by_share;
    let Sides { base, new, .. } = sides;
    let mut found = match (sides.history.as_ref().zip(session), id) {
        (Some((runs, session)), _) => {
            let config =
                driftbook_analysis::history::ScanConfig { thresholds: &thresholds, rules: &rules };
            history::compare(session, sides, runs, (&options.tags, &series), config)?
        }
        (None, Some(id)) if options.is_paired => {
            driftbook_analysis::paired::compare(id, base, new, &thresholds, &rules)?
        }
        (None, Some(id)) => driftbook_analysis::compare_as(id, base, new, &thresholds, &rules)?,
        (None, None) => driftbook_analysis::compare(base, new, &thresholds, &rules)?,
    };
    let muted = found.findings.extract_if(.., |(finding, _)| rules.mutes(finding)).count();
    let noise = found
        .findings
        .extract_if(.., |(finding, _)| !options.with_noise && finding.change == Change::Noise)
        .count();
    Ok(Judged { zeros: gaps::doubt_zeros(&mut found), found, muted, noise })
}

impl Workbench {
    pub fn compare(&self, request: &CompareRequest, work: &Work) -> Result<Comparison> {
        request.thresholds.over(self.workspace.settings()?.thresholds)?;
        let mut notes = Vec::new();
        let sides = self.both_sides(request, &mut notes, work)?;
        let saving = request.save.then_some(&request.table);
        self.compare_sides(sides, &request.options(), None, saving, notes, work)
    }

    /// It is saved if `saving` says how its tables were read.
    fn compare_sides(
        &self,
        sides: Sides,
        options: &Options,
        id: Option<&str>,
        saving: Option<&TableOptions>,
        mut notes: Vec<String>,
        work: &Work,
    ) -> Result<Comparison> {
        let (settings, known) = (self.workspace.settings()?, self.annotations()?);
        work.doing("Comparing");
        let session = sides.history.is_some().then(|| self.index.read(work)).transpose()?;
        let Judged { mut found, muted, noise, zeros } =
            judge(&sides, options, id, settings, session.as_ref())?;
        let mut infos: Vec<_> =
            sides.base.runs.iter().chain(&sides.new.runs).map(|run| run.info.clone()).collect();
        if let Some(session) = session {
            infos.extend(session.runs()?);
        }
        notes.extend((muted > 0).then(|| format!("Muted by a rule: {}.", count(muted, "finding"))));
        notes.append(&mut found.notes);
        let lacking = gaps::of_new_side(&found, zeros, &sides.new.label);
        let is_pass =
            !found.findings.iter().any(|(finding, _)| finding.change == Change::Regression);
        notes.extend(
            found.detectable.filter(|_| is_pass && zeros == 0).map(|sizes| sizes.sentence()),
        );
        let history: HashSet<_> = sides.history.iter().flatten().collect();
        let base_runs = history.len()
            + sides.base.runs.iter().filter(|run| !history.contains(&run.info.run_id)).count();
        let base = SideSummary { label: sides.base.label.clone(), runs: base_runs };
        let new = SideSummary { label: sides.new.label.clone(), runs: sides.new.runs.len() };

        let (mut findings, charts): (Vec<_>, Vec<_>) = found.findings.into_iter().unzip();
        regroup(&mut findings, &infos);
        let mut charted: Vec<_> = findings.into_iter().zip(charts).collect();
        let mut ids = Default::default();
        if let Some(table) = saving {
            self.save_comparison(&found.id, sides, (options, table), &mut charted, work)?;
            ids = earlier_ids(&self.index.read(work)?)?;
        }
        let own: Vec<_> = charted.iter().map(|(finding, _)| (finding, false)).collect();
        let events = self.events_of(&own, &infos, &ids)?;
        let triaged = |(finding, chart)| (TriagedFinding::new(finding, &known), chart);
        let (findings, charts): (Vec<_>, _) = charted.into_iter().map(triaged).unzip();
        let report = ComparisonReport {
            summary: [lacking.clone(), vec![sentence(found.compared, &findings, noise)]]
                .concat()
                .join(" "),
            gaps: [lacking, found.gaps].concat(),
            base,
            new,
            compared: found.compared,
            added: found.added.into_iter().collect(),
            removed: found.removed.into_iter().collect(),
            noise,
            detectable: found.detectable,
            notes,
            saved: saving.is_some(),
            events,
            findings,
        };
        Ok(Comparison { report, charts })
    }

    /// What ZStack's CheckRegression would answer of the two sides' profiles.
    pub fn plain_check(&self, request: &CompareRequest, work: &Work) -> Result<RegressionCheck> {
        let Sides { base, new, .. } = self.both_sides(request, &mut Vec::new(), work)?;
        let thresholds = request.thresholds.over(self.workspace.settings()?.thresholds)?;
        driftbook_zstack::plain_check(&base, &new, &thresholds, Time::now())
    }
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
