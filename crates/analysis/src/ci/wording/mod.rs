//! A suspect as a finding.

mod evidence;

use std::ops::Range;

use driftbook_model::{
    At, Change, Chart, Confidence, Evidence, Finding, FindingKind, RunInfo, Signal, TestFacts,
    TestRecords, TestSubject, Tried,
    units::{number, point_change},
};

use super::{
    Search,
    episode::Episode,
    messages::{FailureMessage, grouped},
    places::in_words,
    search::{Basis, Counted, Suspect},
    sippy::EXTREME,
    windows::against,
};
use crate::{
    draft::{Draft, Judgement, Level, name_of, onset_at, severity},
    stats::Rate,
    thresholds::tidy,
};
use evidence::{both_sides, messages, significance, tally, verb};

/// A chart has a point for each of so many equal parts of a side.
const POINTS: usize = 20;
/// A test that failed less often than this, in percent, was steady.
const STEADY: f64 = 2.0;
/// Under this false discovery rate, confidence is high.
const SURE: f64 = 0.005;

impl<'a> Search<'a> {
    /// `percent` gives what is shown from the rate of hits.
    pub(super) fn level(
        runs: &[&'a RunInfo],
        hits: &[bool],
        results: Range<usize>,
        percent: fn(Rate) -> f64,
    ) -> Level<'a> {
        let rate = |hits: &[bool]| Rate {
            hits: hits.iter().filter(|hit| **hit).count() as u64,
            trials: hits.len() as u64,
        };
        let (runs, hits, size) =
            (&runs[results.clone()], &hits[results.clone()], results.len().div_ceil(POINTS).max(1));
        let points = runs
            .chunks(size)
            .zip(hits.chunks(size))
            .map(|(runs, hits)| (runs[0], percent(rate(hits))));
        Level {
            value: (!hits.is_empty()).then(|| percent(rate(hits))),
            interval: None,
            points: points.collect(),
        }
    }

    /// Where it has no earlier results, the range starts at the run before its first.
    fn onset(&self, own: &[Tried], runs: &[&RunInfo], episode: &Episode) -> At {
        let (all, start) = (&self.windows.runs, episode.results.start);
        if episode.plausible.start == 0 {
            return onset_at(all, own[start].run(), own[0].run()..own[start].run() + 1);
        }
        onset_at(runs, start, episode.plausible.clone())
    }

    pub(super) fn finding(
        &self,
        test: &TestRecords,
        is_job: bool,
        suspect: &Suspect,
        said: &[FailureMessage],
    ) -> (Finding, Chart) {
        let (windows, counted) = (self.windows, suspect.counted);
        let (own, elsewhere) = suspect.split(windows, &test.results);
        let runs: Vec<_> = own.iter().map(|tried| windows.runs[tried.run()]).collect();
        let hits: Vec<_> = own.iter().map(|tried| counted.is(*tried)).collect();
        let first_recent = own.partition_point(|tried| tried.run() < windows.first_recent);
        let episode = Episode::find(
            &hits,
            if windows.has_own_base {
                first_recent
            } else {
                usize::from(suspect.basis != Basis::New)
            },
        );
        let (before, start) = (episode.before, episode.results.start);
        // Against another line, a change that is there as the window opens began at some unknown run.
        let is_undated = windows.has_own_base && episode.plausible.start == first_recent;

        let percent: fn(Rate) -> f64 = if counted == Counted::Failures {
            |rate| tidy(100.0 - rate.percent())
        } else {
            |rate| tidy(rate.percent())
        };
        let (old, new) = (
            Self::level(&runs, &hits, 0..before.trials as usize, percent),
            Self::level(&runs, &hits, episode.results.clone(), percent),
        );
        let delta = old.value.zip(new.value).map(|(old, new)| tidy(new - old));
        let rate = |level: &Level| format!("{}%", number(level.value.unwrap_or_default()));
        let (metric, name) = if counted == Counted::Flakes {
            ("flake_rate", "flake rate")
        } else {
            ("pass_rate", "pass rate")
        };
        let (mut judgement, happened) = judged(suspect, is_job, &episode);
        if is_undated {
            judgement.next_step = "Look for its start with a longer --recent.".into();
        }
        let rates = if delta.is_some() {
            format!("{name} {} → {}", rate(&old), rate(&new))
        } else {
            format!("{name} {}", rate(&new))
        };

        let mut evidence = Vec::from(both_sides(counted, &episode, &runs));
        evidence.extend(significance(suspect, is_job));
        evidence.extend(is_undated.then(|| {
            Evidence::missing(
                "onset",
                "It may be older than the recent window, so it has no range of commits",
            )
        }));
        let period = own[start].run()..=own[episode.results.end - 1].run();
        let others = counted.rate(elsewhere.iter().filter(|tried| period.contains(&tried.run())));
        if !suspect.terms.is_empty() && others.trials > 0 {
            let detail = format!("Elsewhere in that time it {}", tally(counted, others));
            evidence.push(Evidence::supports("where", detail));
        }
        let about = if is_job { TestSubject::Job } else { TestSubject::Test };
        let mut facts = TestFacts::new(about, &test.name);
        let unchanged = own[..episode.plausible.start].iter().map(|tried| tried.run());
        facts.same_commit = windows.same_commit(unchanged, own[start].run());
        if counted != Counted::Passes && !is_job {
            let is_own = |(run, _): &&FailureMessage| {
                own[episode.results.clone()].binary_search_by_key(run, |tried| tried.run()).is_ok()
            };
            let groups = grouped(said.iter().filter(is_own), &windows.runs);
            let all: usize = groups.iter().map(|group| group.count).sum();
            let usual = groups.first().filter(|group| 2 * group.count > all);
            facts.signature = usual.map(|group| group.message.clone());
            evidence.extend(messages(&groups));
        }

        let since = if is_undated { "already" } else { "starting" };
        let draft = Draft {
            signal: Signal::Test,
            subject: test.name.to_string(),
            title: test.name.title(),
            identity: Vec::new(),
            metric,
            unit: "%",
            judgement,
            before: old,
            after: new,
            delta,
            delta_text: delta.map_or("new".into(), point_change),
            happened: format!("{happened} ({rates}){}, {since}", in_words(&suspect.terms)),
            caption: "A point is the rate over a stretch of runs",
            evidence,
        };
        let what = format!("{} {}", if is_job { "job" } else { "test" }, verb(counted));
        let (id, at) = if is_undated {
            // The window's first run is another one each day.
            let at = At { range: None, ..onset_at(&runs, start, start..start + 1) };
            ((windows.identity(&test.name, &what).id(), None), at)
        } else {
            // The run before is there too, since the first bad run of an earlier search may have been removed.
            let others = runs[episode.conceivable.start.saturating_sub(1)..episode.conceivable.end]
                .iter()
                .copied();
            (windows.id(&test.name, &what, runs[start], others), self.onset(&own, &runs, &episode))
        };
        let (mut finding, chart) = windows.place(draft, id, at, &suspect.terms, facts);
        finding.compared = against(&runs[episode.results.clone()], &runs[..before.trials as usize]);
        if let Some(run) = runs.get(episode.results.end) {
            finding.recover(&format!("It went back at {}", name_of(run)));
        }
        (finding, chart)
    }
}

/// With what happened, in a few words.
fn judged(
    suspect: &Suspect,
    is_job: bool,
    Episode { before, during, .. }: &Episode,
) -> (Judgement, &'static str) {
    use {Change::*, FindingKind::*};
    const READ: &str = "Read the failures, and bisect the commits of the range.";
    let (kind, change, happened, verdict, next_step) = match (suspect.counted, suspect.basis) {
        (_, Basis::Streak) => (
            if is_job { JobFailing } else { NewlyFailing },
            Inconclusive,
            "failed its newest runs",
            "It never failed before, and its newest runs all did.",
            "Rerun it, or scan with a shorter window: --recent 1d",
        ),
        _ if is_job => (
            JobFailing,
            Regression,
            "fails more often as a job",
            "The job's pass rate fell.",
            "Look at the tests that began to fail at the same time, or at the build log.",
        ),
        (_, Basis::New) => (
            NewFailingTest,
            Regression,
            "is new here and fails",
            "It has no earlier results here, and passes less than 95% of the time.",
            "Fix the test, or the code or job that came with it.",
        ),
        (Counted::Flakes, _) => (
            NewlyFlaky,
            Unstable,
            "became flaky",
            "It needs a retry to pass more often than it did.",
            "Look for a race or a timeout among the commits of the range.",
        ),
        (Counted::Passes, _) => (
            Fixed,
            Improvement,
            if during.percent() >= 100.0 - STEADY { "is fixed" } else { "fails less often" },
            "It fails less often than it did, by more than chance explains.",
            "Nothing to do.",
        ),
        _ if before.percent() < STEADY => (
            NewlyFailing,
            Regression,
            "began to fail",
            "A real regression: it was steady, and now fails.",
            READ,
        ),
        _ => (
            FailingMore,
            Regression,
            "fails more often",
            "A real regression in a test that already failed at times.",
            READ,
        ),
    };
    let severity = severity(change, tidy(during.percent() - before.percent()) > EXTREME);
    let confidence = match suspect.rate {
        Some((q, _)) if q < SURE => Confidence::High,
        _ if change == Inconclusive => Confidence::Low,
        _ => Confidence::Medium,
    };
    let (verdict, next_step) = (verdict.into(), next_step.into());
    (Judgement { kind, change, severity, confidence, verdict, next_step }, happened)
}
