use std::cmp::Ordering;

use serde::{Deserialize, Serialize};
use strum::Display;
use ts_rs::TS;

use crate::{
    Commit, Digest, HistoryFacts, RunId, Signal, Tags, TestFacts, TestSubject, Time, Triage,
    short_commit,
};

/// One conclusion about one benchmark, function or test, with every reason for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Finding {
    /// Derived from content, so it is the same on every machine.
    pub id: String,
    pub signal: Signal,
    pub subject: String,
    /// The subject without its package or suite, for narrow places.
    pub title: String,
    pub metric: String,
    pub unit: String,
    pub kind: FindingKind,
    pub change: Change,
    pub severity: Severity,
    pub verdict: String,
    pub confidence: Confidence,
    pub next_step: String,
    /// Who judged it: `driftbook`, or the name of a source.
    pub origin: String,
    /// Shared by findings at the same commits; without commits, by those of one comparison.
    pub group: String,
    pub recovered: bool,
    pub before: Option<f64>,
    pub after: Option<f64>,
    /// Percent of `before` for a benchmark, points for a share or a rate. None from zero or nothing.
    pub delta: Option<f64>,
    /// The 95% interval of `delta`, for a step in a benchmark's history.
    pub interval: Option<(f64, f64)>,
    /// The size of the change as it is shown: `+23.2%`, `+5.5 pt`.
    pub delta_text: String,
    /// Both levels as they are shown: `412 ms → 508 ms`.
    pub levels_text: String,
    /// What was compared with what.
    pub compared: String,
    pub at: At,
    pub tags: Tags,
    /// One sentence that a reviewer can paste.
    pub summary: String,
    pub evidence: Vec<Evidence>,
    /// The commits that the ranges of all findings of its group hold.
    #[serde(default)]
    pub group_range: Option<CommitRange>,
    /// What is known of each commit that it names.
    #[serde(default)]
    pub commit_details: Vec<Commit>,
    /// Only a finding in a benchmark's history has them.
    #[serde(default)]
    pub history: Option<HistoryFacts>,
    /// Only a finding on a test or a CI job has them.
    #[serde(default)]
    pub test: Option<TestFacts>,
    /// Only a finding that a search of history has just made has one.
    #[serde(skip)]
    pub reach: Option<Reach>,
}

/// Where an earlier search may have put the same change. A finding from there passes on its id, and so its decision.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reach {
    pub from: Time,
    pub to: Time,
    /// The ids that it would have at the runs in between, nearest first.
    pub ids: Vec<String>,
}

impl Finding {
    /// The order of every list of findings: what still holds, then severity, then the kind of change, then its size.
    pub fn worst_first(&self, other: &Self) -> Ordering {
        let size = |finding: &Self| finding.delta.map_or(f64::INFINITY, f64::abs);
        (self.recovered.cmp(&other.recovered))
            .then(other.severity.cmp(&self.severity))
            .then(self.change.cmp(&other.change))
            .then(self.signal.cmp(&other.signal))
            .then(size(other).total_cmp(&size(self)))
            .then_with(|| (&self.subject, &self.id).cmp(&(&other.subject, &other.id)))
    }

    /// `how` is a sentence without its full stop.
    pub fn recover(&mut self, how: &str) {
        if !std::mem::replace(&mut self.recovered, true) {
            self.summary = format!("{} {how}.", self.summary);
            self.evidence.push(Evidence::weakens("recovery", how));
            self.evidence.sort_by_key(|evidence| evidence.effect);
            self.next_step = "Nothing, unless it comes back.".into();
        }
    }

    /// The same for findings that differ only in when the change began.
    pub fn change_key(&self) -> String {
        self.movement().and_all(self.tags.iter().flat_map(|(key, value)| [key, value])).id()
    }

    /// The same for findings that begin at one run, whatever series that run has been amended into. A test has none,
    /// since its findings in several jobs may begin at one run.
    pub fn start_key(&self) -> Option<String> {
        (self.signal != Signal::Test).then(|| self.movement().and("at").and(&self.at.run_id.0).id())
    }

    /// The same for findings in which one thing moved one way, wherever and whenever.
    pub fn movement_key(&self) -> String {
        self.movement().id()
    }

    /// What moved, and which way.
    fn movement(&self) -> Digest {
        use FindingKind::{Drift, JobFailing, MassFailure, NoiseRise, StoppedRunning};
        let is_own_kind =
            [Drift, NoiseRise, JobFailing, MassFailure, StoppedRunning].contains(&self.kind);
        let kind = if is_own_kind { self.kind.to_string() } else { String::new() };
        let rose = self.delta.map_or(self.after > self.before, |delta| delta > 0.0);
        Digest::of("change")
            .and_all([&self.signal.to_string(), &self.subject, &self.metric, &self.unit, &kind])
            .and([u8::from(rose)])
    }

    /// Whether an earlier search's finding is this very change, whatever its id.
    pub fn supersedes(&self, earlier: &Self) -> bool {
        self.id == earlier.id
            || self.reach.as_ref().is_some_and(|reach| {
                reach.ids.contains(&earlier.id)
                    || (reach.from..=reach.to).contains(&earlier.at.time)
                        && self.change_key() == earlier.change_key()
            })
    }

    /// One of the commits that it names, with what is known of it.
    pub fn commit(&self, id: &str) -> Commit {
        let known = self.commit_details.iter().find(|commit| commit.id == id);
        known.cloned().unwrap_or_else(|| Commit::named(id))
    }

    /// Whether it is about a CI job as a whole, and no one test.
    pub fn is_of_job(&self) -> bool {
        [FindingKind::JobFailing, FindingKind::MassFailure].contains(&self.kind)
            || self.test.as_ref().is_some_and(|test| test.about != TestSubject::Test)
    }

    pub fn is_simulated(&self) -> bool {
        self.tags.get("data").is_some_and(|data| data == "simulated")
    }

    /// What the terminal and a report say between the summary and the evidence, each under a name.
    pub fn facts(&self, triage: &Triage) -> Vec<(&'static str, String)> {
        let Self { signal, metric, severity, confidence, levels_text, .. } = self;
        let since = self.at.commit.as_deref().map(|id| self.commit(id));
        let commits = self.at.range.as_ref().map(|CommitRange { from, to }| {
            let range = format!("{}..{}", short_commit(from), short_commit(to));
            match [from, to].map(|id| self.commit(id)) {
                [from, to] if from.time.or(to.time).is_some() => {
                    format!("{range}: after {}, up to {}", from.describe(), to.describe())
                }
                _ => range,
            }
        });
        let since = since.map(|commit| {
            let author = commit.author.as_ref().map(|author| format!(" by {author}"));
            let url = commit.url.as_ref().map(|url| format!(", {url}"));
            [Some(commit.describe()), author, url].into_iter().flatten().collect()
        });
        let tags: Vec<_> = self.tags.iter().map(|(key, value)| format!("{key}={value}")).collect();
        let note = triage.note.as_ref().map(|note| format!(": {note}")).unwrap_or_default()
            + &triage.link.as_ref().map(|link| format!(" ({link})")).unwrap_or_default();
        let facts = [
            (
                "Verdict",
                Some(format!(
                    "{} ({severity}, {confidence} confidence)",
                    self.verdict.trim_end_matches('.')
                )),
            ),
            ("Measured", Some(format!("{signal} {metric}, {levels_text}"))),
            ("Compared", Some(self.compared.clone())),
            ("Since", since),
            ("Commits", commits),
            ("Where", (!tags.is_empty()).then(|| tags.join(", "))),
            ("Triage", (*triage != Triage::default()).then(|| triage.state.words() + &note)),
            ("Next step", Some(self.next_step.clone())),
        ];
        facts.into_iter().filter_map(|(name, fact)| Some((name, fact?))).collect()
    }

    pub fn is_regression_of(&self, least: Severity) -> bool {
        let is_excused = self.history.as_ref().is_some_and(HistoryFacts::is_excused);
        self.change == Change::Regression
            && self.severity >= least
            && !self.recovered
            && !is_excused
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum FindingKind {
    /// A benchmark's level moved.
    Step,
    /// It moved little by little.
    Drift,
    NoiseRise,
    /// A function's share of the profile moved.
    ShareChanged,
    NewHotspot,
    DisappearedHotspot,
    /// Its cost came from, or went to, a function that was inlined or renamed.
    Moved,
    NewlyFailing,
    NewlyFlaky,
    /// A test that the base lacks, and that fails.
    NewFailingTest,
    /// A test that already failed at times fails more often.
    FailingMore,
    Fixed,
    StoppedRunning,
    /// Nearly every test of a run failed.
    MassFailure,
    /// A job's pass rate fell.
    JobFailing,
    /// A test takes longer.
    Slower,
}

/// In the order in which they deserve attention.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS, Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Change {
    Regression,
    Unstable,
    /// It moved, and no direction is known to be better.
    Changed,
    Improvement,
    Inconclusive,
    /// It crossed a threshold, but the evidence explains that away.
    Noise,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS, Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Severity {
    Info,
    Warning,
    Critical,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS, Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Confidence {
    Low,
    Medium,
    High,
}

/// Where in history the change shows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct At {
    /// The first changed run.
    pub run_id: RunId,
    pub commit: Option<String>,
    pub time: Time,
    pub range: Option<CommitRange>,
}

/// The commits that may hold the cause: after `from`, up to and including `to`, as git's `from..to`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct CommitRange {
    pub from: String,
    pub to: String,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS, Display,
)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    Supports,
    Weakens,
    Missing,
}

/// One reason for or against believing that the change is real, with its numbers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Evidence {
    pub check: String,
    pub effect: Effect,
    pub detail: String,
}

impl Evidence {
    pub fn new(check: &str, effect: Effect, detail: impl Into<String>) -> Self {
        Self { check: check.into(), effect, detail: detail.into() }
    }

    pub fn supports(check: &str, detail: impl Into<String>) -> Self {
        Self::new(check, Effect::Supports, detail)
    }

    pub fn weakens(check: &str, detail: impl Into<String>) -> Self {
        Self::new(check, Effect::Weakens, detail)
    }

    pub fn missing(check: &str, detail: impl Into<String>) -> Self {
        Self::new(check, Effect::Missing, detail)
    }

    /// Supports when the check `held`, and weakens otherwise.
    pub fn weighed(check: &str, held: bool, detail: impl Into<String>) -> Self {
        Self::new(check, if held { Effect::Supports } else { Effect::Weakens }, detail)
    }
}
