//! What a review says of the pull request as a whole.

use std::collections::{BTreeMap, BTreeSet};

use crate::perf_ci::{PrRun, RowKey};
use crate::verdict::{diff_text, files_section};
use driftbook_model::{
    Change, ReviewedRow, RowGroup, Section, short_commit,
    units::{count, percent_change},
};

use super::{
    Gathering,
    endpoint::{Content, Part},
    replies::NOT_AVAILABLE,
};
use crate::{RowFilter, verdict::Verdict};

/// Named for one failure of an endpoint.
const MAX_PLACES: usize = 3;

/// `others` is how many changed rows a filter leaves out.
pub fn headline(
    assessed: &[(Verdict, ReviewedRow)],
    is_whole: bool,
    others: usize,
    candidate: Option<&String>,
) -> String {
    let rows: Vec<_> = assessed.iter().map(|(_, row)| row).collect();
    let with = |wanted| {
        assessed.iter().find(|(verdict, _)| *verdict == wanted).map(|(_, row)| &row.finding)
    };
    let mut tally = Vec::<(&str, usize)>::new();
    for verdict in rows.iter().map(|row| row.finding.verdict.as_str()) {
        match tally.iter_mut().find(|(own, _)| *own == verdict) {
            Some((_, number)) => *number += 1,
            None => tally.push((verdict, 1)),
        }
    }
    let tally: Vec<_> =
        tally.iter().map(|(verdict, number)| format!("{verdict} ({number})")).collect();
    let is_doubtful = |row: &&ReviewedRow| {
        matches!(row.finding.change, Change::Inconclusive | Change::Regression)
            && !row.finding.recovered
    };
    let is_open = rows.iter().any(is_doubtful);
    let has_open_slowdown =
        rows.iter().copied().filter(is_doubtful).any(|row| row.group != RowGroup::Speedups);
    let signal = match with(Verdict::RealRegression)
        .or(with(Verdict::RealImprovement).filter(|_| !has_open_slowdown))
    {
        Some(finding) => {
            let older = finding.at.commit.as_ref().filter(|commit| Some(*commit) != candidate);
            let caveat = older.map(|commit| {
                format!(
                    " That is from the older commit {}: the current one has no result for it.",
                    short_commit(commit)
                )
            });
            format!("Likely signal: {}{}", finding.summary, caveat.unwrap_or_default())
        }
        None if rows.is_empty() && others > 0 => {
            return format!(
                "No changed row fits the filter, which leaves out {}.",
                count(others, "changed row")
            );
        }
        None if rows.is_empty() && is_whole => return "No row changed.".into(),
        None if rows.is_empty() => {
            return "No changed row was found, but not every run could be read.".into();
        }
        None if with(Verdict::RealImprovement).is_some() => {
            "A speedup is real, but the evidence does not settle a slowdown.".into()
        }
        None if is_open || !is_whole => {
            "No change is shown to be real, but the evidence does not settle it.".into()
        }
        None if with(Verdict::Fixed).or(with(Verdict::Undone)).is_some() => {
            "No likely signal in the current commit: a real change of an earlier one is gone."
                .into()
        }
        None => "No likely signal: the changed rows are noise or unstable tests.".into(),
    };
    format!("{signal} Verdicts on {}: {}.", count(rows.len(), "changed row"), tally.join(", "))
}

impl Gathering<'_> {
    /// The runs of the newest commit, one for each architecture.
    pub(super) fn candidate(&self) -> Vec<&PrRun> {
        let newest = self.runs.first().and_then(|run| run.new_sha.as_ref());
        self.runs
            .iter()
            .enumerate()
            .filter(|(index, run)| {
                *index == 0 || (newest.is_some() && run.new_sha.as_ref() == newest)
            })
            .map(|(_, run)| run)
            .collect()
    }

    pub fn notes(&self, pr: u64, rows: &[ReviewedRow]) -> Vec<String> {
        let candidate = self.candidate();
        let current = candidate.first().map(|newest| {
            let arches: BTreeSet<_> = candidate.iter().flat_map(|run| run.arches.clone()).collect();
            let on = if arches.is_empty() {
                String::new()
            } else {
                format!(" on {}", Vec::from_iter(arches).join(" and "))
            };
            let commit = newest.new_sha.as_deref().map_or(newest.run_id.as_str(), short_commit);
            format!(
                "The current candidate is {commit}{on}: {} of the PR's {}.",
                candidate.len(),
                count(self.runs.len(), "run")
            )
        });
        let gone = rows.iter().filter(|row| row.finding.recovered);
        let gone: Vec<_> = gone.map(|row| row.finding.title.as_str()).collect();
        let superseded = (!gone.is_empty()).then(|| {
            let (rows, names) = (count(gone.len(), "changed row"), gone.join(", "));
            format!("Gone in the newest run, which supersedes {rows} of an older one: {names}.")
        });
        let stale = self.replies.stale.values().next().map(|why| {
            format!("Replies that could not be renewed are used as they were kept ({why}).")
        });
        let offline = self.replies.is_offline.then(|| {
            format!("Driftbook is offline, so this is as of {} UTC.", self.as_of(pr).to_minute())
        });
        [current, superseded, stale, offline].into_iter().flatten().collect()
    }

    /// Of the current candidate.
    pub fn reports(&self) -> Section {
        let (candidate, key) = (self.candidate(), RowKey::default());
        let links: Vec<_> =
            candidate.iter().flat_map(|run| self.links(Part::Run, run, &key)).collect();
        let page = candidate.first().map(|run| self.dashboard.page(&["runs", &run.run_id], &[]));
        files_section("Reports and files of the job", &links, page)
    }

    pub fn noisy(&self, filter: &RowFilter) -> Section {
        let runs = filter.run.as_ref().map_or(self.candidate(), |id| {
            self.runs.iter().filter(|run| run.run_id == *id).collect()
        });
        let rows = runs
            .into_iter()
            .flat_map(|run| self.rows(Part::Run, run, &RowKey::default()).unwrap_or_default());
        let rows = rows
            .filter(|row| row.is_unstable && !row.is_changed && filter.admits(&row.key))
            .map(|row| {
                let threshold = row
                    .threshold
                    .map(|threshold| percent_change(100.0 * threshold.abs()).replace('+', "±"));
                vec![
                    row.key.subject(),
                    row.key.metric.clone(),
                    row.key.arch.clone(),
                    diff_text(&row),
                    threshold.unwrap_or_default(),
                ]
            });
        Section::new(
            "Noisy rows under their threshold, for context",
            &["Query", "Metric", "Architecture", "Change", "Threshold"],
            rows.collect(),
            Vec::new(),
        )
    }

    /// Each endpoint that failed, once for each cause. Flame graphs often do not exist, and a row says so itself.
    pub fn missing(&self) -> Vec<String> {
        let mut failures = BTreeMap::<_, Vec<String>>::new();
        let unreadable = "some of its rows cannot be read, and are left out".to_owned();
        let failed = self.read.values().filter_map(|(endpoint, content)| match content {
            Ok(Content::Rows(_, 1..)) => Some((endpoint, &unreadable)),
            other => Some((endpoint, other.as_ref().err()?)),
        });
        for (endpoint, why) in failed {
            let is_absent_flame = matches!(endpoint.part, Part::Flame(..) | Part::FlameDiff(_))
                && (why == NOT_AVAILABLE || why.contains("no frames"));
            let of = match endpoint.part {
                _ if is_absent_flame => continue,
                Part::Run | Part::RunConfidence => format!("run {}", endpoint.run_id),
                Part::Test | Part::TestConfidence | Part::Coverage(_) => endpoint.key.test.clone(),
                _ => endpoint.key.subject(),
            };
            let places = failures.entry((endpoint.part.name(), why)).or_default();
            places.extend((!places.contains(&of)).then_some(of));
        }
        let line = |((name, why), places): ((&str, &String), Vec<String>)| {
            let more = if places.len() > MAX_PLACES {
                format!(" and {} more", places.len() - MAX_PLACES)
            } else {
                String::new()
            };
            format!(
                "The {name} endpoint, for {}{more}: {why}",
                places[..places.len().min(MAX_PLACES)].join(", ")
            )
        };
        failures.into_iter().map(line).collect()
    }
}
