//! Steps in a time, whether a test's or a job's, as findings.

use std::ops::Range;

use driftbook_model::{
    Change, Chart, Confidence, Evidence, Finding, FindingKind, Signal, Tags, TestFacts, TestName,
    TestSubject,
    units::{change_words, count, quantity},
};

use super::{Windows, places};
use crate::{
    changes::{Shape, Stretch},
    draft::{Draft, Judgement, Level, change_text, name_of, onset_at, severity},
    stats::quantile,
    thresholds::percent,
};

/// A test is slower when it takes so many times as long, and so many seconds more.
pub const MIN_RATIO: f64 = 1.2;
pub const MIN_SECONDS: f64 = 0.1;
/// In standard errors. It is high because every test and place is tried.
pub const SURE: f64 = 5.0;
/// A finding keeps its id while its first run moves by at most so many.
const ID_REACH: usize = 10;

/// What differs between the kinds of time.
struct Terms {
    min_ratio: f64,
    min_seconds: f64,
    metric: &'static str,
    /// A part of its findings' ids.
    purpose: &'static str,
    /// Completes "Before, … 3 s".
    verb: &'static str,
    run: &'static str,
    caption: &'static str,
    verdict: &'static str,
    next_step: &'static str,
}

fn terms(about: TestSubject) -> Terms {
    match about {
        TestSubject::Test => Terms {
            min_ratio: MIN_RATIO,
            min_seconds: MIN_SECONDS,
            metric: "duration",
            purpose: "slower",
            verb: "it took",
            run: "passing run",
            caption: "A point is one passing run, scaled to the usual speed of its job",
            verdict: "Its passing runs take longer, by more than they usually vary.",
            next_step: "Profile it, at the commits before and after.",
        },
        TestSubject::Job => Terms {
            min_ratio: 1.1,
            min_seconds: MIN_SECONDS,
            metric: "pace",
            purpose: "pace",
            verb: "its tests took",
            run: "run",
            caption: "A point is the time of all its tests, at the pace of that run's median test",
            verdict: "Most of its tests slowed together, so they are not listed one by one.",
            next_step: "Check what its tests share: the runner, the image, the compiler's flags or a fixture.",
        },
        TestSubject::JobDuration => Terms {
            min_ratio: 1.1,
            min_seconds: 10.0,
            metric: "job_duration",
            purpose: "job duration",
            verb: "it took",
            run: "successful run",
            caption: "A point is one successful run of the job",
            verdict: "The job takes longer, by more than it usually varies.",
            next_step: "Start with the tests that grew most. If none did, compare the job's logs from before and after.",
        },
        TestSubject::JobQueue => Terms {
            min_ratio: 2.0,
            min_seconds: 60.0,
            metric: "queue_time",
            purpose: "queue",
            verb: "it waited",
            run: "run",
            caption: "A point is how long one run waited for a runner",
            verdict: "The job waits longer for a runner, by more than that usually varies.",
            next_step: "Check how many runners there are, and what else they run.",
        },
    }
}

/// One time across runs. Each value is a multiple of `scale` seconds.
pub(super) struct TimeSeries<'a> {
    pub windows: &'a Windows<'a>,
    pub name: TestName,
    pub about: TestSubject,
    /// Where it is, unless that is everywhere.
    pub place: &'a Tags,
    /// Positions among the windows' runs, in order.
    pub runs: Vec<usize>,
    pub multiples: Vec<f64>,
    pub scale: f64,
}

/// Its ranges are of the series' own values.
pub(super) struct TimeStep {
    pub old: Range<usize>,
    pub new: Range<usize>,
    /// In seconds.
    pub before: f64,
    pub after: f64,
    onset: Range<usize>,
    /// The value with which a rise was undone.
    pub undone_at: Option<usize>,
}

impl TimeStep {
    pub fn is_rise(&self) -> bool {
        self.after > self.before
    }
}

impl TimeSeries<'_> {
    /// Those that are large enough, and beyond the noise. The oldest first.
    pub fn steps(&self) -> Vec<TimeStep> {
        let (shape, Terms { min_ratio, min_seconds, .. }) =
            (Shape::of(&self.multiples), terms(self.about));
        let step = |pair: &[Stretch]| {
            let (old, new) = (&pair[0], &pair[1]);
            let (low, high) = (old.end.min(new.start), old.end.max(new.start));
            let mut earlier = self.multiples[old.runs.clone()].to_vec();
            let spread = (quantile(&mut earlier, 0.84) / quantile(&mut earlier, 0.16)).ln() / 2.0;
            let error = spread * (1.0 / old.runs.len() as f64 + 1.0 / new.runs.len() as f64).sqrt();
            let is_sure = high >= min_ratio * low
                && (high - low) * self.scale >= min_seconds
                && (high / low).ln() >= SURE * error;
            let mut later = shape.stretches.iter().filter(|own| own.runs.start > new.runs.start);
            let back = later
                .find(|later| new.start > old.end && is_undone([old.end, new.start], later.end));
            Some(TimeStep {
                onset: new.step.as_ref().filter(|_| is_sure)?.onset.clone(),
                old: old.runs.clone(),
                new: new.runs.clone(),
                before: old.end * self.scale,
                after: new.start * self.scale,
                undone_at: back.map(|back| back.runs.start),
            })
        };
        shape.stretches.windows(2).filter_map(step).collect()
    }

    pub fn finding(&self, step: &TimeStep) -> (Finding, Chart) {
        let (windows, start) = (self.windows, step.new.start);
        let runs: Vec<_> = self.runs.iter().map(|run| windows.runs[*run]).collect();
        let near = &runs[start.saturating_sub(ID_REACH)..runs.len().min(start + ID_REACH)];
        let purpose =
            terms(self.about).purpose.to_owned() + if step.is_rise() { "" } else { " fell" };
        let id = windows.id(&self.name, &purpose, runs[start], near.iter().copied());
        let unchanged = self.runs[..step.onset.start].iter().copied();
        let same_commit = windows.same_commit(unchanged, self.runs[start]);
        let same_commit = same_commit.filter(|_| self.about != TestSubject::JobQueue);
        let facts = TestFacts { same_commit, ..TestFacts::new(self.about, &self.name) };
        let at = onset_at(&runs, start, step.onset.clone());
        let (mut finding, chart) = windows.place(self.draft(step), id, at, self.place, facts);
        if let Some(back) = step.undone_at {
            finding.recover(&format!("It went back at {}", name_of(runs[back])));
        }
        (finding, chart)
    }

    fn draft(&self, step: &TimeStep) -> Draft<'_> {
        let Terms { metric, verb, run, caption, verdict, next_step, .. } = terms(self.about);
        let level = |value: f64, values: &Range<usize>| Level {
            value: Some(value),
            interval: None,
            points: (values.clone())
                .map(|at| (self.windows.runs[self.runs[at]], self.multiples[at] * self.scale))
                .collect(),
        };
        let [from, to] = [step.before, step.after].map(|seconds| quantity(seconds, "s"));
        let size = percent(step.before, step.after);
        let pace = change_words(size, "time", "s");
        let (kind, change, verdict, next_step) = match self.about {
            _ if !step.is_rise() => (
                FindingKind::Step,
                Change::Improvement,
                "It takes less time, by more than it usually varies.",
                "Nothing to do.",
            ),
            // No change of the code could mend it, so it fails no gate.
            TestSubject::JobQueue => (FindingKind::Slower, Change::Changed, verdict, next_step),
            _ => (FindingKind::Slower, Change::Regression, verdict, next_step),
        };
        let happened = match self.about {
            TestSubject::Test => format!("got {pace}"),
            TestSubject::Job => format!("runs most of its tests {pace}"),
            TestSubject::JobDuration => format!("got {pace} as a job"),
            TestSubject::JobQueue if step.is_rise() => "waits longer for a runner".into(),
            TestSubject::JobQueue => "waits less for a runner".into(),
        };
        let said = |when: &str, time: &str, values: &Range<usize>| {
            format!("{when} {verb} {time} in the median of {}", count(values.len(), run))
        };
        Draft {
            signal: Signal::Test,
            subject: self.name.to_string(),
            title: self.name.title(),
            identity: Vec::new(),
            metric,
            unit: "s",
            judgement: Judgement {
                kind,
                change,
                severity: severity(change, false),
                confidence: Confidence::Medium,
                verdict: verdict.into(),
                next_step: next_step.into(),
            },
            before: level(step.before, &step.old),
            after: level(step.after, &step.new),
            delta: Some(size),
            delta_text: change_text(size),
            happened: format!(
                "{happened} ({from} → {to}){}, starting",
                places::in_words(self.place)
            ),
            caption,
            evidence: vec![
                Evidence::supports("base_results", said("Before,", &from, &step.old)),
                Evidence::supports("new_results", said("Then", &to, &step.new)),
            ],
        }
    }
}

/// Whether less than a quarter of a rise is left.
pub(super) fn is_undone([before, after]: [f64; 2], now: f64) -> bool {
    now - before < (after - before) / 4.0
}
