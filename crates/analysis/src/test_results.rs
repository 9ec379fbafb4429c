//! Which tests began to fail or flake, and which were fixed.

use std::collections::BTreeMap;

use driftbook_model::{
    Change, Confidence, Evidence, FindingKind, Measurements, Outcome, Run, RunInfo, Signal,
    TestName, TestReport,
    units::{count, point_change, probability},
};

use crate::{
    Comparison, Subject, Thresholds,
    ci::sippy::{EXTREME, MIN_FAILURES, sippy},
    draft::{Draft, Judgement, Level, severity},
    pairing::Pair,
    stats::{Rate, fisher_greater},
    thresholds::tidy,
};

/// Of a failure's message.
const MAX_LETTERS: usize = 240;

struct Record<'a> {
    run: &'a RunInfo,
    outcome: Outcome,
    report: &'a TestReport,
    test: usize,
}

/// One test's results on one side, in order and without skips.
#[derive(Default)]
struct History<'a>(Vec<Record<'a>>);

fn histories<'a>(runs: &[&'a Run]) -> BTreeMap<&'a TestName, History<'a>> {
    let mut histories = BTreeMap::<_, History>::new();
    for run in runs {
        let Measurements::Tests(reports) = &run.data else { continue };
        for report in reports {
            for (test, result) in report.results.iter().enumerate() {
                let record = Record { run: &run.info, outcome: result.outcome, report, test };
                let history = histories.entry(&result.test).or_default();
                history.0.extend((result.outcome != Outcome::Skip).then_some(record));
            }
        }
    }
    histories
}

impl<'a> History<'a> {
    fn count(&self, outcome: Outcome) -> usize {
        self.0.iter().filter(|record| record.outcome == outcome).count()
    }

    fn always(&self, outcome: Outcome) -> bool {
        self.count(outcome) == self.0.len()
    }

    /// It passed, and from some commit on it only failed: a break, not a flake.
    fn broke_midway(&self) -> bool {
        let first = self.0.iter().take_while(|record| record.outcome != Outcome::Fail).count();
        let (before, since) = self.0.split_at(first);
        since.len() as u64 >= MIN_FAILURES
            && since.iter().all(|record| record.outcome == Outcome::Fail)
            && before.iter().all(|record| record.run.commit_sha != since[0].run.commit_sha)
    }

    fn failures(&self) -> Rate {
        Rate { hits: self.count(Outcome::Fail) as u64, trials: self.0.len() as u64 }
    }

    /// The percentage of results for which `counts` holds.
    fn level(&self, counts: fn(Outcome) -> bool) -> Level<'a> {
        let point =
            |record: &Record<'a>| (record.run, if counts(record.outcome) { 100.0 } else { 0.0 });
        let points: Vec<_> = self.0.iter().map(point).collect();
        let sum: f64 = points.iter().map(|point| point.1).sum();
        let value = (!points.is_empty()).then(|| tidy(sum / points.len() as f64));
        Level { value, interval: None, points }
    }

    fn tally(&self) -> String {
        let [passed, failed, flaked] =
            [Outcome::Pass, Outcome::Fail, Outcome::Flake].map(|o| self.count(o));
        format!(
            "{passed} passed, {failed} failed and {flaked} flaked in {}",
            count(self.0.len(), "run")
        )
    }

    /// The first line of the latest message of a failure or a flake.
    fn message(&self) -> Option<String> {
        let record = self.0.iter().rfind(|record| record.outcome != Outcome::Pass)?;
        let cases = record.report.cases.iter().filter(|case| case.test as usize == record.test);
        let line = cases.filter_map(|case| case.message.as_deref()).next_back()?.lines().next()?;
        let start: String = line.chars().take(MAX_LETTERS).collect();
        Some(if start.len() < line.len() { format!("{start}…") } else { start })
    }
}

/// Whether there were any runs to compare.
pub(crate) fn compare(pairs: &[Pair], thresholds: &Thresholds, into: &mut Comparison) -> bool {
    let subject = |test: &TestName| Subject { signal: Signal::Test, subject: test.to_string() };
    let mut now_skipped = 0;
    for pair in pairs {
        let mut base = histories(&pair.base);
        for (test, new) in histories(&pair.new) {
            let base = base.remove(test);
            into.added.extend(base.is_none().then(|| subject(test)));
            into.compared.tests += usize::from(base.is_some());
            let contrast =
                Contrast { base: base.unwrap_or_default(), new, alpha: thresholds.alpha };
            if contrast.new.0.is_empty() {
                now_skipped += usize::from(!contrast.base.0.is_empty());
            } else if let Some((kind, change)) = contrast.classify() {
                into.findings.push(contrast.draft(test, kind, change).finish(pair));
            }
        }
        into.removed.extend(base.into_keys().map(subject));
    }
    if now_skipped > 0 {
        into.notes
            .push(format!("The new side skips {} that the base ran.", count(now_skipped, "test")));
    }
    !pairs.is_empty()
}

struct Contrast<'a> {
    base: History<'a>,
    new: History<'a>,
    alpha: f64,
}

/// A flake counts as a pass.
fn passed(outcome: Outcome) -> bool {
    outcome != Outcome::Fail
}

fn fall(base: &History, new: &History) -> f64 {
    let rate = |history: &History| history.level(passed).value.unwrap_or(100.0);
    tidy(rate(base) - rate(new))
}

impl<'a> Contrast<'a> {
    fn fails_more(&self, base: &History, new: &History) -> bool {
        sippy(new.failures(), base.failures(), self.alpha).is_regression()
    }

    fn classify(&self) -> Option<(FindingKind, Change)> {
        use {Change::*, FindingKind::*, Outcome::*};
        let (base, new) = (&self.base, &self.new);
        let broken = new.always(Fail) || new.broke_midway();
        let fell = self.fails_more(base, new);
        match () {
            _ if base.0.is_empty() && broken => Some((NewFailingTest, Regression)),
            _ if base.0.is_empty() => (!new.always(Pass)).then_some((NewlyFlaky, Unstable)),
            _ if base.always(Fail) && new.count(Fail) == 0 => Some((Fixed, Improvement)),
            _ if base.count(Fail) == 0 && broken => Some((NewlyFailing, Regression)),
            _ if base.always(Pass) && fell => Some((NewlyFlaky, Regression)),
            _ if base.always(Pass) && !new.always(Pass) => Some((NewlyFlaky, Unstable)),
            _ if fell => Some((FailingMore, Regression)),
            _ if broken && !base.always(Fail) => Some((FailingMore, Inconclusive)),
            _ if base.count(Fail) == 0 && new.count(Fail) > 0 => Some((FailingMore, Inconclusive)),
            _ if new.count(Fail) == 0 && self.fails_more(new, base) => Some((Fixed, Improvement)),
            _ => None,
        }
    }

    /// The chance of so large a difference in failures, where there are runs enough to tell.
    fn chance(&self, change: Change) -> Option<f64> {
        let (base, new) = (self.base.failures(), self.new.failures());
        let (worse, better) = if change == Change::Improvement { (base, new) } else { (new, base) };
        let utmost =
            fisher_greater(Rate { hits: worse.trials, ..worse }, Rate { hits: 0, ..better });
        (utmost < self.alpha).then(|| fisher_greater(worse, better))
    }

    fn evidence(&self, kind: FindingKind, change: Change) -> Vec<Evidence> {
        let base = if self.base.0.is_empty() {
            Evidence::weakens("base_results", "The test is not in the base")
        } else {
            let steady = self.base.always(Outcome::Pass) || kind == FindingKind::Fixed;
            Evidence::weighed("base_results", steady, format!("Base: {}", self.base.tally()))
        };
        let new = Evidence::supports("new_results", format!("New: {}", self.new.tally()));
        let significance = match self.chance(change) {
            _ if kind == FindingKind::NewlyFlaky && self.new.count(Outcome::Fail) == 0 => None,
            Some(p) => {
                let detail =
                    format!("Fisher's exact test on the failures gives {}", probability("p", p));
                Some(Evidence::weighed("significance", p < self.alpha, detail))
            }
            None => Some(Evidence::missing("significance", "Too few runs to rule out chance")),
        };
        let message = self
            .new
            .message()
            .map(|message| Evidence::supports("message", format!("It fails with: {message}")));
        [new, base].into_iter().chain(significance).chain(message).collect()
    }

    fn draft(&self, test: &'a TestName, kind: FindingKind, change: Change) -> Draft<'a> {
        use FindingKind::{FailingMore, Fixed, NewFailingTest, NewlyFlaky};
        let (happened, verdict, next_step) = match kind {
            Fixed => ("is fixed", "It failed in the base, and no longer does.", "Nothing to do."),
            NewFailingTest => (
                "is new and fails",
                "A test that the base did not run fails.",
                "Fix the test or the code that came with it.",
            ),
            NewlyFlaky => (
                "became flaky",
                "It now passes in some runs and fails in others, which it did not in the base.",
                "Run it many times on both sides: a short base can hide an old flake.",
            ),
            FailingMore => (
                "fails more often",
                "It was already flaky in the base, and now fails more often.",
                "Run it many times on both sides, and compare the failure messages.",
            ),
            _ => (
                "newly fails",
                "It passed in the base, and now fails.",
                "Read the failure, and rerun once to rule out the machine.",
            ),
        };
        let severity = severity(change, fall(&self.base, &self.new) > EXTREME);
        let evidence = self.evidence(kind, change);
        let confidence = match self.chance(change) {
            _ if change == Change::Inconclusive => Confidence::Low,
            Some(p) if p < self.alpha => Confidence::High,
            _ => Confidence::Medium,
        };

        let flaky = change == Change::Unstable;
        let (metric, caption, counts): (_, _, fn(Outcome) -> bool) = if flaky {
            ("flake_rate", "A point is one run: at the top it flaked or failed", |o| {
                o != Outcome::Pass
            })
        } else {
            (
                "pass_rate",
                "A point is one run: at the top it passed, at the bottom it failed",
                passed,
            )
        };
        let (before, after) = (self.base.level(counts), self.new.level(counts));
        let delta = before.value.zip(after.value).map(|(before, after)| tidy(after - before));
        let unsteady = self.new.0.len() - self.new.count(Outcome::Pass);
        let (verdict, next_step) = (verdict.into(), next_step.into());
        Draft {
            signal: Signal::Test,
            subject: test.to_string(),
            title: test.title(),
            identity: vec![&test.suite, &test.class, &test.name],
            metric,
            unit: "%",
            judgement: Judgement { kind, change, severity, confidence, verdict, next_step },
            before,
            after,
            delta,
            delta_text: match delta {
                _ if flaky => format!("{unsteady} of {}", self.new.0.len()),
                Some(points) => point_change(points),
                None => "new".into(),
            },
            happened: format!("{happened} ({})", self.new.tally()),
            caption,
            evidence,
        }
    }
}
