//! What a finding is to an event: which way it went, where it began, and whether it still matters.

use std::cmp::Ordering;

use driftbook_model::{
    Change, Ending, Finding, FindingKind, HistoryFacts, RunInfo, Signal, SuiteMove, TestSubject,
    units::is_rate,
};

use super::{
    Found,
    order::{CommitOrder, Line},
};

/// No change counts as more than a factor of ten, or one absurd value would lead the list for years.
const MAX_COST: f64 = std::f64::consts::LN_10;
/// Noise costs no time. It ranks like a change of this many hundredths.
const COST_OF_NOISE: f64 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Direction {
    Worse,
    Better,
    /// No direction is known to be better.
    Unknown,
}

/// The liveliest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    Holds,
    Unconfirmed,
    Over,
}

/// Findings of two shapes do not have one cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    Step,
    Drift,
    Noise,
    /// The way back from a few odd runs.
    Return,
    /// A test stopped running, or a function's cost only moved.
    Gone,
}

#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub finding: &'a Finding,
    pub is_of_history: bool,
    /// Its first changed run, unless a service made the finding.
    pub run: Option<&'a RunInfo>,
    pub line: Line<'a>,
    pub direction: Direction,
    pub fate: Fate,
    pub shape: Shape,
    /// The rank of its likeliest commit, and those of the first and the last that it may be.
    pub rank: Option<usize>,
    pub span: Option<(usize, usize)>,
}

impl<'a> Member<'a> {
    pub fn of((finding, is_of_history): Found<'a>, order: &CommitOrder<'a>) -> Self {
        let ending = finding.history.as_ref().and_then(|history| history.ending);
        let shape = match finding.kind {
            _ if ending == Some(Ending::Return) => Shape::Return,
            FindingKind::Drift => Shape::Drift,
            FindingKind::NoiseRise => Shape::Noise,
            FindingKind::StoppedRunning | FindingKind::Moved => Shape::Gone,
            _ => Shape::Step,
        };
        let fate = match finding.change {
            _ if finding.recovered || ending.is_some() || shape == Shape::Gone => Fate::Over,
            Change::Inconclusive | Change::Noise => Fate::Unconfirmed,
            _ => Fate::Holds,
        };
        let direction = match finding.change {
            Change::Regression | Change::Unstable => Direction::Worse,
            Change::Improvement => Direction::Better,
            Change::Changed => Direction::Unknown,
            // Only a test that fails is ever in doubt.
            _ if finding.signal == Signal::Test => Direction::Worse,
            _ if rose(finding) == is_throughput(finding) => Direction::Better,
            _ => Direction::Worse,
        };
        let run = order.run(&finding.at.run_id);
        Self {
            finding,
            is_of_history,
            run,
            line: run.map_or_else(|| Line::of_tags(&finding.tags), Line::of_run),
            direction,
            fate,
            shape,
            rank: finding.at.commit.as_deref().and_then(|commit| order.rank(commit)),
            span: finding.at.range.as_ref().and_then(|range| order.span(range)),
        }
    }

    /// Equal for findings that most likely began at one place: a commit, or else a run or a comparison.
    pub fn start(&self) -> String {
        match &self.finding.at.commit {
            Some(commit) => commit.clone(),
            None if self.is_of_history => self.finding.at.time.to_string(),
            None => self.finding.group.clone(),
        }
    }

    pub fn history(&self) -> Option<&'a HistoryFacts> {
        self.finding.history.as_ref()
    }

    pub fn about(&self) -> Option<TestSubject> {
        Some(self.finding.test.as_ref()?.about)
    }

    /// The commit on which a test or a job ran both before and after its change.
    pub fn same_commit(&self) -> Option<&'a str> {
        self.finding.test.as_ref()?.same_commit.as_deref()
    }

    pub fn suite_move(&self) -> Option<&'a SuiteMove> {
        self.history()?.suite_move.as_ref()
    }

    pub fn is_common_level(&self) -> bool {
        self.suite_move().is_some_and(|suite| suite.is_common_level)
    }

    /// Whether a faster machine changes it, as it does a time and does not a count.
    pub fn is_timing(&self) -> bool {
        self.finding.signal == Signal::Benchmark
            && (self.is_common_level() || self.finding.unit == "s" || is_throughput(self.finding))
    }

    pub fn is_throughput(&self) -> bool {
        is_throughput(self.finding)
    }

    pub fn rose(&self) -> bool {
        rose(self.finding)
    }

    /// In percent. It is infinite for a change from zero.
    pub fn percent(&self) -> f64 {
        self.finding.delta.unwrap_or(f64::INFINITY)
    }

    /// The logarithm of how many times as long it takes, as measured.
    pub fn measured_slowdown(&self) -> f64 {
        let measured = self.history().and_then(|history| history.measured);
        let ratio = measured.map_or(1.0 + self.percent() / 100.0, |(before, after)| after / before);
        if self.is_throughput() { -ratio.ln() } else { ratio.ln() }
    }

    /// About the share of time, or of passes, that it gains or loses.
    pub fn cost(&self) -> f64 {
        let size = match self.finding.delta {
            _ if self.shape == Shape::Noise => COST_OF_NOISE,
            None => 1.0,
            Some(points)
                if self.finding.signal != Signal::Benchmark && self.finding.unit == "%" =>
            {
                points.abs() / 100.0
            }
            Some(percent) => (percent / 100.0).ln_1p().abs().min(MAX_COST),
        };
        let suite = self.history().filter(|_| self.is_common_level());
        size * (suite.map_or(1, |history| history.suite_size.max(1)) as f64).sqrt()
    }

    /// What still holds comes first, then the suite's common level, a slower job before its tests, and a time before a throughput.
    pub fn worst_first(&self, other: &Self) -> Ordering {
        let key = |own: &Self| {
            let severity = std::cmp::Reverse(own.finding.severity);
            let Finding { change, signal, .. } = own.finding;
            let is_slower_job = own.finding.kind == FindingKind::Slower && own.finding.is_of_job();
            (own.fate, !own.is_common_level(), severity, *change, *signal, !is_slower_job)
        };
        let size = |own: &Self| if own.is_throughput() { own.cost() * 0.99 } else { own.cost() };
        (key(self).cmp(&key(other)))
            .then(size(other).total_cmp(&size(self)))
            .then_with(|| self.finding.worst_first(other.finding))
    }
}

fn rose(finding: &Finding) -> bool {
    finding.delta.map_or(finding.after > finding.before, |delta| delta > 0.0)
}

fn is_throughput(finding: &Finding) -> bool {
    finding.metric == "throughput" || is_rate(&finding.unit)
}
