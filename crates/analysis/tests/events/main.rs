//! Events from findings that are built by hand, over 100 daily runs of the commits `c0` to `c99`.
#![allow(clippy::unwrap_used)]

mod grouping;
mod machines;
mod triage;

use std::sync::Arc;

use driftbook_analysis::events::{Context, EventIds, Git, events};
use driftbook_model::{
    At, Change, CommitRange, Confidence, Event, EventSection, Finding, FindingKind, HistoryFacts,
    RangeChanges, RunId, RunInfo, Severity, Signal, Tags, Time, Unlisted,
};

fn time(day: usize) -> Time {
    Time::from_micros(day as i64 * Time::MICROS_A_DAY).unwrap()
}

fn run(name: &str, signal: Signal, day: usize) -> RunInfo {
    let id = RunId(format!("{name}{day}"));
    RunInfo {
        commit_sha: Some(format!("c{day}")),
        ..RunInfo::new(id, signal, "simulated", name, time(day))
    }
}

/// Benchmarks `r` run every day, also as `side` on another branch, and profiles `p` every fifth day.
fn runs() -> Vec<RunInfo> {
    let side = |day| RunInfo { branch: Some("side".into()), ..run("side", Signal::Benchmark, day) };
    let daily = (0..100).flat_map(|day| [run("r", Signal::Benchmark, day), side(day)]);
    daily.chain((0..100).step_by(5).map(|day| run("p", Signal::Profile, day))).collect()
}

/// A time that moved by `percent` at the commit of `day`, in a suite of 14. Its id is its name.
fn step(name: &str, day: usize, percent: f64) -> Finding {
    Finding {
        id: name.into(),
        signal: Signal::Benchmark,
        subject: name.into(),
        title: name.into(),
        metric: "time".into(),
        unit: "s".into(),
        kind: FindingKind::Step,
        change: if percent > 0.0 { Change::Regression } else { Change::Improvement },
        severity: if percent > 0.0 { Severity::Warning } else { Severity::Info },
        verdict: String::new(),
        confidence: Confidence::High,
        next_step: "Bisect.".into(),
        origin: "driftbook".into(),
        group: String::new(),
        recovered: false,
        before: Some(1.0),
        after: Some(1.0 + percent / 100.0),
        delta: Some(percent),
        interval: None,
        delta_text: String::new(),
        levels_text: "A → B".into(),
        compared: String::new(),
        at: At {
            run_id: RunId(format!("r{day}")),
            commit: Some(format!("c{day}")),
            time: time(day),
            range: Some(range(day - 1, day)),
        },
        tags: Tags::new(),
        summary: String::new(),
        evidence: Vec::new(),
        group_range: None,
        commit_details: Vec::new(),
        history: Some(HistoryFacts { runs_held: 100 - day, suite_size: 14, ..Default::default() }),
        test: None,
        reach: None,
    }
}

fn range(from: usize, to: usize) -> CommitRange {
    CommitRange { from: format!("c{from}"), to: format!("c{to}") }
}

fn with(mut finding: Finding, change: impl FnOnce(&mut HistoryFacts)) -> Finding {
    change(finding.history.as_mut().unwrap());
    finding
}

/// The files that every range changes.
struct Changing<'a>(Option<&'a [&'a str]>);

impl Git for Changing<'_> {
    fn changes(&self, _: &CommitRange) -> Result<Arc<RangeChanges>, Unlisted> {
        let files = self.0.ok_or(Unlisted::NoHashes)?.iter().map(ToString::to_string).collect();
        Ok(Arc::new(RangeChanges { files, ..Default::default() }))
    }

    fn changed_files_with(&self, _: &CommitRange, _: &str) -> Vec<String> {
        Vec::new()
    }
}

fn made_with(findings: &[Finding], files: Option<&[&str]>, earlier_ids: &EventIds) -> Vec<Event> {
    let git = &Changing(files);
    let context = Context { runs: &runs(), git, decisions: &Default::default(), earlier_ids };
    events(&Vec::from_iter(findings.iter().map(|finding| (finding, true))), context)
}

fn made(findings: &[Finding]) -> Vec<Event> {
    made_with(findings, None, &EventIds::new())
}

/// Each event's section and findings, in the order of the list.
fn outline(events: &[Event]) -> Vec<(EventSection, String)> {
    events.iter().map(|event| (event.section, event.findings.join(" "))).collect()
}

#[track_caller]
fn assert_outline(events: &[Event], expected: &[(EventSection, &str)]) {
    let expected: Vec<_> =
        expected.iter().map(|(section, ids)| (*section, ids.to_string())).collect();
    assert_eq!(outline(events), expected);
}
