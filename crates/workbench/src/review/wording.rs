//! What a review says of the pull request as a whole.

use std::collections::BTreeMap;

use driftbook_analysis::review::diff_text;
use driftbook_model::{
    Change, ReviewedRow, Section,
    perf_ci::{PrRun, RowKey},
    short_commit,
    units::{count, percent_change},
};

use super::{RowFilter, endpoint::Part, gathering::Gathering, replies::NOT_AVAILABLE};

pub fn headline(rows: &[ReviewedRow], is_whole: bool) -> String {
    let with = |change| {
        rows.iter()
            .map(|row| &row.finding)
            .filter(move |finding| finding.change == change && finding.verdict.starts_with("real"))
    };
    let mut tally = Vec::<(&str, usize)>::new();
    for verdict in rows.iter().map(|row| row.finding.verdict.as_str()) {
        match tally.iter_mut().find(|(own, _)| *own == verdict) {
            Some((_, number)) => *number += 1,
            None => tally.push((verdict, 1)),
        }
    }
    let tally: Vec<_> =
        tally.iter().map(|(verdict, number)| format!("{verdict}: {number}")).collect();
    let is_open = rows
        .iter()
        .any(|row| matches!(row.finding.change, Change::Inconclusive | Change::Regression));
    let signal = match with(Change::Regression)
        .next()
        .or(with(Change::Improvement).next().filter(|_| !is_open))
    {
        Some(finding) => format!("Likely signal: {}", finding.summary),
        None if rows.is_empty() && is_whole => return "No row changed.".into(),
        None if rows.is_empty() => {
            return "No changed row was found, but not every run could be read.".into();
        }
        None if is_open || !is_whole => {
            "No slowdown is shown to be real, but the evidence does not settle it.".into()
        }
        None => "No likely signal: the changed rows are noise or unstable tests.".into(),
    };
    format!("{signal} Of {}, {}.", count(rows.len(), "changed row"), tally.join("; "))
}

impl Gathering<'_> {
    /// The runs of the newest commit, one for each architecture.
    pub fn candidate(&self) -> Vec<&PrRun> {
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

    pub fn notes(&self, rows: &[ReviewedRow]) -> Vec<String> {
        let candidate = self.candidate();
        let current = candidate.first().map(|newest| {
            let arches: std::collections::BTreeSet<_> =
                candidate.iter().flat_map(|run| run.arches.clone()).collect();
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
        let gone = rows.iter().filter(|row| row.finding.recovered).count();
        let superseded = (gone > 0).then(|| {
            format!("A newer clean run supersedes {} of an older one.", count(gone, "changed row"))
        });
        let stale = self.replies.stale.values().next().map(|why| {
            format!("Replies that could not be renewed are used as they were kept ({why}).")
        });
        [current, superseded, stale].into_iter().flatten().collect()
    }

    pub fn noisy(&self, filter: &RowFilter) -> Section {
        let rows = self
            .candidate()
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
        for (endpoint, why) in self
            .read
            .values()
            .filter_map(|(endpoint, content)| Some((endpoint, content.as_ref().err()?)))
        {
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
            let more = if places.len() > 3 {
                format!(" and {} more", places.len() - 3)
            } else {
                String::new()
            };
            format!(
                "The {name} endpoint, for {}{more}: {why}",
                places[..places.len().min(3)].join(", ")
            )
        };
        failures.into_iter().map(line).collect()
    }
}
