//! The verdict on a comparison or a scan, as a report that fits a comment.

use std::{
    collections::HashMap,
    path::{Component, Path, PathBuf},
};

use driftbook_model::{Change, Event, Severity, units::count};
use driftbook_notebook::{ReportedEvent, VerdictReport};

use crate::{Workbench, compare::ComparisonReport, scan::Scanned, triaged::TriagedFinding};

/// `fail_on` is the severity that fails the job. `if_none` is said where no regression is open.
fn verdict(
    findings: &[TriagedFinding],
    fail_on: Option<Severity>,
    if_none: Option<&str>,
) -> String {
    let number =
        |is: &dyn Fn(&TriagedFinding) -> bool| findings.iter().filter(|one| is(one)).count();
    let open = number(&|one| one.fails(Severity::Info));
    let is_regression = |one: &TriagedFinding| one.finding.is_regression_of(Severity::Info);
    let decided = number(&|one| is_regression(one) && one.triage.is_closed());
    let quarantined = number(&is_regression) - open - decided;
    let unsettled = number(&|one| {
        one.finding.change == Change::Inconclusive
            && !one.finding.recovered
            && !one.triage.is_closed()
    });
    let regressions = match number(&|one| one.fails(Severity::Critical)) {
        0 => count(open, "regression"),
        critical if critical == open => count(open, "critical regression"),
        critical => format!("{}, {critical} of them critical", count(open, "regression")),
    };
    let mut parts = vec![match fail_on {
        _ if open == 0 && decided + quarantined > 0 => {
            if_none.unwrap_or("No open regression").into()
        }
        _ if open == 0 => if_none.unwrap_or("No regression found").into(),
        None => regressions,
        Some(least) if number(&|one| one.fails(least)) > 0 => format!("Failed: {regressions}"),
        Some(least) => format!("{regressions}, but none is {least}"),
    }];
    parts.extend((decided > 0).then(|| format!("{decided} already triaged")));
    parts.extend((quarantined > 0).then(|| format!("{quarantined} in quarantine")));
    parts.extend((unsettled > 0).then(|| format!("{} not settled", count(unsettled, "change"))));
    parts.join("; ")
}

fn reported<'a>(events: &'a [Event], findings: &'a [TriagedFinding]) -> Vec<ReportedEvent<'a>> {
    let by_id: HashMap<_, _> = findings.iter().map(|one| (&one.finding.id, one)).collect();
    let with_findings = |event: &'a Event| {
        let own = event.findings.iter().filter_map(|id| by_id.get(id).copied());
        ReportedEvent { event, findings: own.map(|one| (&one.finding, one.decision())).collect() }
    };
    events.iter().map(with_findings).filter(|own| !own.findings.is_empty()).collect()
}

/// Each of these that leads out of the current folder, with its last name, or its last two where others share that.
pub(crate) fn short_paths(paths: &[&str]) -> Vec<(String, String)> {
    let end = |path: &str, names: usize| {
        let all = Path::new(path).components().filter(|part| matches!(part, Component::Normal(_)));
        let all: Vec<_> = all.map(|part| part.as_os_str().to_string_lossy()).collect();
        all[all.len().saturating_sub(names)..].join("/")
    };
    let is_outside = |path: &&&str| Path::new(path).has_root() || Path::new(path).starts_with("..");
    let short = |path: &&str| {
        let is_shared = paths.iter().any(|other| other != path && end(other, 1) == end(path, 1));
        let short = end(path, 1 + usize::from(is_shared));
        (!short.is_empty()).then(|| ((*path).to_owned(), short))
    };
    paths.iter().filter(is_outside).filter_map(short).collect()
}

impl Workbench {
    fn own_paths(&self) -> Vec<(String, String)> {
        let folders = [(Some(self.root().to_owned()), ""), (dirs::home_dir(), "~/")];
        let short = |(folder, short): (Option<PathBuf>, &str)| {
            let folder = folder.filter(|own| own.has_root() && own.parent().is_some())?;
            Some((folder.join("").display().to_string(), short.into()))
        };
        folders.into_iter().filter_map(short).collect()
    }

    pub(crate) fn comparison_verdict<'a>(
        &self,
        report: &'a ComparisonReport,
        fail_on: Option<Severity>,
    ) -> VerdictReport<'a> {
        let ComparisonReport { base, new, compared, added, removed, summary, .. } = report;
        let if_none = match compared.benchmark_metrics + compared.functions + compared.tests {
            0 => Some("Nothing was compared"),
            _ => (!report.gaps.is_empty())
                .then_some("Evidence is missing, so a regression may have gone unseen"),
        };
        let [base_runs, new_runs] = [base, new].map(|side| count(side.runs, "run"));
        // What is missing, and what a pass could have seen, must not be among the notes that are folded away.
        let (mut notes, reach) =
            (report.notes.clone(), report.detectable.map(|sizes| sizes.sentence()));
        notes.sort_by_key(|note| (Some(note) != reach.as_ref(), !report.gaps.contains(note)));
        let lists = [("Missing from the new side", removed), ("Only on the new side", added)];
        VerdictReport {
            verdict: verdict(&report.findings, fail_on, if_none),
            sides: format!(
                "This is {} ({new_runs}) against {} ({base_runs}). {summary}",
                new.label, base.label
            ),
            notes,
            events: reported(&report.events, &report.findings),
            lists: lists
                .map(|(name, all)| (name, all.iter().map(|one| &*one.subject).collect()))
                .into(),
            acceptance: None,
            paths: [short_paths(&[&base.label, &new.label]), self.own_paths()].concat(),
        }
    }

    pub(crate) fn scan_verdict<'a>(
        &self,
        scanned: &'a Scanned,
        fail_on: Option<Severity>,
    ) -> VerdictReport<'a> {
        VerdictReport {
            verdict: verdict(
                &scanned.findings,
                fail_on,
                (!scanned.gaps.is_empty()).then_some("Too little history to search"),
            ),
            sides: format!("Searched the stored history. {}", scanned.summary),
            notes: scanned.notes.clone(),
            events: reported(&scanned.events, &scanned.findings),
            paths: self.own_paths(),
            ..VerdictReport::default()
        }
    }

    /// It always fits a comment. `fail_on` is the severity that fails the job.
    pub fn comparison_markdown(
        &self,
        report: &ComparisonReport,
        fail_on: Option<Severity>,
    ) -> String {
        self.comparison_verdict(report, fail_on).into_markdown()
    }

    /// As [`Self::comparison_markdown`].
    pub fn scan_markdown(&self, scanned: &Scanned, fail_on: Option<Severity>) -> String {
        self.scan_verdict(scanned, fail_on).into_markdown()
    }
}
