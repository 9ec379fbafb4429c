//! From all that is known of one changed row of a pull request to its finding.

mod evidence;
mod flames;
mod history;
mod rules;

use crate::dashboard::Link;
use crate::perf_ci::{
    Coverage, Frame, History, Known, MasterCounts, PerfRow, PrRun, Tier, unit_of,
};
use driftbook_model::{
    At, Change, Chart, ChartSide, Commit, CommitRange, Confidence, Digest, Effect, Evidence,
    Finding, FindingKind, Point, ReviewedRow, RowGroup, RunId, Section, Severity, Signal, Tags,
    Time, short_commit,
    units::{percent_change, quantity},
};

use driftbook_analysis::{Thresholds, reaches, tidy};
pub use evidence::files_section;
use rules::Facts;
pub use rules::{Verdict, master_class};

pub const NOT_MEASURED: &str = "not measured";

/// What one run of the pull request shows for the row.
#[derive(Clone, Debug)]
pub struct Sighting {
    pub run: PrRun,
    /// Whether the run marks it as changed. An error when the run could not be read, or has [`NOT_MEASURED`] it.
    pub is_changed: Known<bool>,
    pub row: Option<PerfRow>,
}

pub struct RowEvidence {
    /// What, with the row's key, makes the finding's id.
    pub scope: String,
    pub origin: String,
    pub tags: Tags,
    /// The newest run in which it is changed, and the row there.
    pub run: PrRun,
    pub row: PerfRow,
    pub is_local_only: bool,
    /// Of the runs on its architecture, newest first.
    pub sightings: Vec<Sighting>,
    pub tier: Known<Tier>,
    pub history: Known<History>,
    pub master: Known<MasterCounts>,
    pub other_metrics: Known<Vec<PerfRow>>,
    pub coverage: Known<Coverage>,
    /// By trace type.
    pub flames: Vec<(&'static str, Known<Vec<Frame>>)>,
    /// The dashboard's pages for the run, the test and the query.
    pub links: [Option<String>; 3],
    /// The reports and prebuilt flame graphs that the dashboard names for the query.
    pub files: Vec<Link>,
}

impl RowEvidence {
    /// A row of an imported file, with nothing else to go by.
    pub fn local(scope: String, tags: Tags, run: PrRun, row: PerfRow) -> Self {
        fn unknown<T>() -> Known<T> {
            Err("the row is known only from a file".into())
        }
        Self {
            scope,
            origin: "driftbook".into(),
            tags,
            sightings: vec![Sighting {
                run: run.clone(),
                is_changed: Ok(true),
                row: Some(row.clone()),
            }],
            run,
            row,
            is_local_only: true,
            tier: unknown(),
            history: unknown(),
            master: unknown(),
            other_metrics: unknown(),
            coverage: unknown(),
            flames: Vec::new(),
            links: Default::default(),
            files: Vec::new(),
        }
    }

    fn shown(&self, value: Option<f64>) -> String {
        value.map_or("unknown".into(), |value| quantity(value, unit_of(&self.row.key.metric)))
    }

    fn chart(&self) -> Chart {
        let spread =
            self.history.as_ref().ok().and_then(|history| history::Spread::recent(&history.points));
        let point = |value: f64, origin: String| Point {
            value,
            label: format!("{} · {origin}", self.shown(Some(value))),
        };
        let of_runs = |value: fn(&PerfRow) -> Option<f64>| -> Vec<_> {
            let valued = self
                .sightings
                .iter()
                .rev()
                .filter_map(|seen| Some((value(seen.row.as_ref()?)?, &seen.run)));
            valued.map(|(value, run)| point(value, run_name(run))).collect()
        };
        let side = |label: &str, points: Vec<Point>, level, interval| ChartSide {
            label: label.into(),
            count: points.len(),
            points,
            level,
            interval,
            runs: Vec::new(),
        };
        let (before, caption) = match (&self.history, spread) {
            (Ok(history), Some(spread)) => {
                let points = history
                    .points
                    .iter()
                    .map(|&(time, value)| point(value, time.day().into()))
                    .collect();
                (
                    side("master", points, Some(spread.p50), Some((spread.p05, spread.p95))),
                    "Master's history with its recent p05 to p95, then each run of the PR",
                )
            }
            _ => (
                side("old", of_runs(|row| row.old), self.row.old, None),
                "A point is one run's median; there is no history",
            ),
        };
        Chart::new(
            caption,
            unit_of(&self.row.key.metric),
            before,
            side("new", of_runs(|row| row.new), self.row.new, None),
        )
    }
}

fn run_name(run: &PrRun) -> String {
    run.new_sha.as_deref().map_or(run.run_id.clone(), |sha| short_commit(sha).into())
}

pub fn diff_text(row: &PerfRow) -> String {
    row.diff.map_or(if row.is_slower { "up" } else { "down" }.into(), |diff| {
        percent_change(100.0 * diff)
    })
}

fn missing(check: &str, what: &str, why: &str) -> Evidence {
    Evidence::missing(check, format!("No {what}: {why}"))
}

fn confidence(verdict: Verdict, evidence: &[Evidence]) -> Confidence {
    let tally = |effect| evidence.iter().filter(|one| one.effect == effect).count();
    match (verdict, tally(Effect::Supports), tally(Effect::Weakens)) {
        (Verdict::RealRegression | Verdict::RealImprovement, 5.., 0)
        | (Verdict::LikelyNoise | Verdict::UnstableTest, _, 3..) => Confidence::High,
        (Verdict::RealRegression | Verdict::RealImprovement, _, ..=1)
        | (Verdict::LikelyNoise | Verdict::UnstableTest, ..) => Confidence::Medium,
        _ => Confidence::Low,
    }
}

/// A sentence that names the evidence that is missing, after a space, or nothing.
fn lacking(evidence: &[Evidence]) -> String {
    let lacking: Vec<_> = evidence
        .iter()
        .filter(|one| one.effect == Effect::Missing)
        .map(|one| one.check.replace('_', " "))
        .collect();
    if lacking.is_empty() { String::new() } else { format!(" Missing: {}.", lacking.join(", ")) }
}

pub fn assess(case: &RowEvidence, thresholds: &Thresholds) -> (Verdict, ReviewedRow) {
    let RowEvidence { row, run, .. } = case;
    let mut facts =
        Facts { is_local_only: case.is_local_only, is_slower: row.is_slower, ..Facts::default() };
    let (class, master) = evidence::master(case, &mut facts);
    let parts = [
        evidence::runs(case, &mut facts),
        history::weigh(case, &mut facts),
        master,
        evidence::tier(case, &mut facts),
        evidence::coverage(case),
        flames::weigh(case),
    ];
    let (mut evidence, mut sections) =
        (vec![evidence::size(row), evidence::other_metrics(case)], Vec::<Section>::new());
    for (own, section) in parts {
        evidence.extend(own);
        sections.push(section);
    }
    let files = files_section("Reports and files", &case.files, case.links[2].clone());
    sections.extend((!files.rows.is_empty()).then_some(files));
    evidence.sort_by_key(|one| one.effect);

    let verdict = rules::verdict(facts);
    let (name, change, next_step) = verdict.meaning();
    let is_held_by_master =
        verdict == Verdict::NeedsRerun && facts.repeats == Some(true) && facts.is_flaky_on_master;
    let next_step = if is_held_by_master {
        "It repeats, but master shows it too: rerun once master is steady, or measure it locally."
    } else {
        next_step
    };
    let unit = unit_of(&row.key.metric);
    let change = change.unwrap_or(match row {
        PerfRow { is_changed: false, .. } => Change::Unstable,
        _ if unit.is_empty() => Change::Changed,
        PerfRow { is_slower: true, .. } => Change::Regression,
        _ => Change::Improvement,
    });
    let confidence = confidence(verdict, &evidence);
    let severity = match change {
        Change::Regression
            if row.diff.is_some_and(|diff| reaches(100.0 * diff, thresholds.critical_effect)) =>
        {
            Severity::Critical
        }
        Change::Regression => Severity::Warning,
        _ => Severity::Info,
    };
    let key = &row.key;
    let (before, after, delta_text) = (case.shown(row.old), case.shown(row.new), diff_text(row));
    let on = if key.arch.is_empty() { String::new() } else { format!(" on {}", key.arch) };
    let conclusion = if verdict == Verdict::RealImprovement { "a stable speedup" } else { name };
    let range =
        run.old_sha.clone().zip(run.new_sha.clone()).map(|(from, to)| CommitRange { from, to });
    let group_range = range.clone();
    let commit_details =
        run.new_sha.iter().map(|id| Commit { time: run.time, ..Commit::named(id) }).collect();
    let mut tags = case.tags.clone();
    tags.extend(
        [
            ("arch", key.arch.as_str()),
            ("master_class", if case.master.is_ok() { class } else { "" }),
        ]
        .into_iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(name, value)| (name.into(), value.into())),
    );
    let finding = Finding {
        interval: None,
        id: Digest::of("reviewed row")
            .and(&case.scope)
            .and_all([&key.subject(), &key.metric, &key.arch])
            .id(),
        signal: Signal::Benchmark,
        subject: key.subject(),
        title: format!("{}{on}", key.subject()),
        metric: key.metric.clone(),
        unit: unit.into(),
        kind: FindingKind::Step,
        change,
        severity,
        verdict: name.into(),
        confidence,
        next_step: format!("{next_step}{}", lacking(&evidence)),
        origin: case.origin.clone(),
        group: range.as_ref().map_or(Digest::of("review").and(&case.scope).id(), |range| {
            format!("{}..{}", range.from, range.to)
        }),
        recovered: facts.is_gone,
        before: row.old,
        after: row.new,
        delta: row.diff.map(|diff| tidy(100.0 * diff)),
        summary: format!(
            "{} {}{on} went from {before} to {after} ({delta_text}): {conclusion}.",
            key.subject(),
            key.metric
        ),
        levels_text: format!("{before} → {after}"),
        delta_text,
        compared: (tags.get("pr").and_then(|pr| pr.parse().ok()))
            .map_or("old → new".into(), |pr| {
                format!("master → {}", crate::pull_request_name(pr))
            }),
        at: At {
            run_id: RunId(run.run_id.clone()),
            commit: run.new_sha.clone(),
            time: run.time.unwrap_or(Time::EPOCH),
            range,
        },
        tags,
        evidence,
        group_range,
        commit_details,
        history: None,
        test: None,
        reach: None,
    };
    let group = match row {
        PerfRow { is_unstable: true, .. } => RowGroup::Noisy,
        PerfRow { is_slower: true, .. } => RowGroup::Slowdowns,
        _ => RowGroup::Speedups,
    };
    (
        verdict,
        ReviewedRow {
            group,
            finding,
            chart: case.chart(),
            query: row.query.clone(),
            master_class: class.into(),
            sections,
        },
    )
}
