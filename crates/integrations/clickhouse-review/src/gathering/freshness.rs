//! How new a review's replies are, and what the newest run has yet to show.

use driftbook_model::{Time, units::count};

use super::{Gathering, METRICS, Part, Renewal};
use crate::{dashboard::PerfCi, perf_ci::RowKey, verdict::RowEvidence};

/// Where the dashboard lists a pull request's runs.
pub fn runs_address(dashboard: &PerfCi, pr: u64) -> String {
    dashboard.endpoint(&["runs"], &[("q", &pr.to_string()), ("metrics", METRICS)])
}

impl Gathering<'_> {
    pub(super) fn renewal(&self, run_id: &str) -> Renewal {
        self.progress.get(run_id).map_or(Renewal::Never, |run| Renewal::Unless(run.version.clone()))
    }

    /// When the dashboard last listed the runs, which is how old the review is. Without a list, its newest reply tells.
    pub fn as_of(&self, pr: u64) -> Time {
        let times = &self.replies.fetched_at;
        let listed = times.get(&runs_address(self.dashboard, pr));
        listed.or(times.values().max()).copied().unwrap_or_else(Time::now)
    }

    /// Why a regression may have come without this review showing it.
    pub fn behind(&self, pr: u64, cases: &[RowEvidence]) -> Vec<String> {
        let unlisted = self.replies.stale.get(&runs_address(self.dashboard, pr)).map(|why| {
            format!(
                "Any result since {} UTC: the runs cannot be listed ({why})",
                self.as_of(pr).to_minute()
            )
        });
        let outdated = self.runs.iter().filter(|run| {
            let overview = Part::Run.of(&run.run_id, &RowKey::default());
            self.replies.outdated.contains(&overview.address(self.dashboard))
        });
        let outdated = outdated.map(|run| {
            format!("The newest results of run {}: it has changed since it was fetched", run.run_id)
        });
        let gaps = unlisted.into_iter().chain(outdated);
        gaps.chain(self.fewer_reports()).chain(self.unmeasured(cases)).collect()
    }

    fn fewer_reports(&self) -> Option<String> {
        let reports_of = |commit: &Option<String>| -> Option<usize> {
            let runs = self.runs.iter().filter(|run| run.new_sha == *commit);
            runs.map(|run| self.progress.get(&run.run_id)?.reports).sum()
        };
        let newest = &self.runs.first()?.new_sha;
        let earlier = &self.runs.iter().find(|run| run.new_sha != *newest)?.new_sha;
        let (now, before) = (reports_of(newest)?, reports_of(earlier)?);
        (now < before).then(|| {
            format!(
                "The newest commit has {} and the one before had {before}, so its shards may still be uploading",
                count(now, "report")
            )
        })
    }

    fn unmeasured(&self, cases: &[RowEvidence]) -> Option<String> {
        let candidate = self.candidate();
        let is_unmeasured = |case: &&RowEvidence| {
            let mut sightings = case.sightings.iter();
            !case.is_local_only
                && !sightings.any(|seen| seen.is_changed.is_ok() && candidate.contains(&&seen.run))
        };
        let rows: Vec<_> =
            cases.iter().filter(is_unmeasured).map(|case| case.row.key.to_string()).collect();
        (!rows.is_empty())
            .then(|| format!("The newest commit has no result yet for {}", rows.join("; ")))
    }
}
