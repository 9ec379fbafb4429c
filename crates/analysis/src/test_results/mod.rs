//! Which tests began to fail or flake, and which were fixed.

mod record;
mod side;

use std::cell::LazyCell;

use driftbook_model::{
    Change, Chart, Confidence, Evidence, Finding, FindingKind, Outcome, Signal, TestFacts,
    TestName, TestSubject,
    units::{count, point_change, probability},
};
pub use record::TestHistory;
use record::{Reading, Record};
use side::{History, histories};

use crate::{
    Comparison, Subject, Thresholds,
    ci::{
        signature,
        sippy::{EXTREME, sippy},
    },
    draft::{Draft, Judgement, severity},
    pairing::Pair,
    stats::{Rate, fisher_greater},
    thresholds::tidy,
};

/// Whether there were any runs to compare. The base is the newest part of `history`, where there is one.
pub(crate) fn compare(
    pairs: &[Pair],
    history: Option<&TestHistory>,
    thresholds: &Thresholds,
    into: &mut Comparison,
) -> bool {
    let subject = |test: &TestName| Subject { signal: Signal::Test, subject: test.to_string() };
    let mut now_skipped = 0;
    for pair in pairs {
        let (mut base, new) = (histories(&pair.base), histories(&pair.new));
        let failures = new.values().map(|own| own.count(Outcome::Fail)).sum::<usize>();
        let record = LazyCell::new(|| Record::new(history, pair, failures, thresholds.alpha));
        for (test, new) in new {
            let base = base.remove(test);
            into.added.extend(base.is_none().then(|| subject(test)));
            into.compared.tests += usize::from(base.is_some());
            let contrast =
                Contrast { base: base.unwrap_or_default(), new, alpha: thresholds.alpha };
            if contrast.new.0.is_empty() {
                now_skipped += usize::from(!contrast.base.0.is_empty());
            } else if let Some(found) = contrast.classify() {
                let has_failed = contrast.new.count(Outcome::Fail) > 0;
                let reading = has_failed.then(|| record.read(test, &contrast.new)).flatten();
                let case = contrast.weigh(found, reading.as_ref(), history.is_some());
                into.findings.push(contrast.finding(test, case, reading.as_ref(), pair));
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

/// What happened to a test, and what settled that.
#[derive(Clone, Copy)]
struct Case {
    kind: FindingKind,
    change: Change,
    ground: Ground,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Ground {
    TwoSides,
    /// Its record explains the failure.
    Usual,
    /// It is steady over its whole record, whatever it did of late.
    Steady,
    /// It has passed on the commit on which it now failed once.
    SameCommit,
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

    /// The commit on which it failed, if it passed on that in the base.
    fn same_commit(&self) -> Option<&'a String> {
        let first = self.new.0.iter().find(|own| own.outcome == Outcome::Fail)?;
        let commit = first.run.commit_sha.as_ref()?;
        let mut passes = self.base.0.iter().filter(|own| passed(own.outcome));
        passes.any(|own| own.run.commit_sha.as_ref() == Some(commit)).then_some(commit)
    }

    /// Corrects what the two sides suggest by the test's whole record.
    fn weigh(
        &self,
        (kind, change): (FindingKind, Change),
        reading: Option<&Reading>,
        is_history: bool,
    ) -> Case {
        use {Change::*, FindingKind::*};
        let is_single = self.new.count(Outcome::Fail) == 1;
        let (kind, change, ground) = match (change, reading) {
            (Regression | Inconclusive, _)
                if is_history && is_single && self.same_commit().is_some() =>
            {
                (NewlyFlaky, Unstable, Ground::SameCommit)
            }
            (Regression | Inconclusive, Some(own)) if own.is_explained => {
                (FailingMore, Inconclusive, Ground::Usual)
            }
            (Inconclusive, Some(own)) if own.is_steady && self.new.always(Outcome::Fail) => {
                (NewlyFailing, Regression, Ground::Steady)
            }
            _ => (kind, change, Ground::TwoSides),
        };
        Case { kind, change, ground }
    }

    fn finding(
        &self,
        test: &'a TestName,
        case: Case,
        reading: Option<&Reading>,
        pair: &Pair,
    ) -> (Finding, Chart) {
        let mut draft = self.draft(test, case);
        draft.evidence.extend(reading.into_iter().flat_map(|own| own.evidence.clone()));
        let (mut at, mut facts) = (draft.locate(pair), TestFacts::new(TestSubject::Test, test));
        if let Some(commit) = self.same_commit() {
            draft.clear_commit(commit, &mut at);
            facts.same_commit = Some(commit.clone());
        }
        let failed = self.new.0.iter().rfind(|own| own.outcome != Outcome::Pass);
        facts.signature = failed.and_then(|own| own.failure_text()).map(signature);
        facts.source = self.new.0.last().map(|own| own.source()).unwrap_or_default();
        let (finding, chart) = draft.finish_at(pair, at);
        (Finding { test: Some(facts), ..finding }, chart)
    }

    /// The chance of so large a difference in failures, where there are runs enough to tell.
    fn chance(&self, change: Change) -> Option<f64> {
        let (base, new) = (self.base.failures(), self.new.failures());
        let (worse, better) = if change == Change::Improvement { (base, new) } else { (new, base) };
        let utmost =
            fisher_greater(Rate { hits: worse.trials, ..worse }, Rate { hits: 0, ..better });
        (utmost < self.alpha).then(|| fisher_greater(worse, better))
    }

    fn evidence(&self, Case { kind, change, ground }: Case) -> Vec<Evidence> {
        let base = if self.base.0.is_empty() {
            Evidence::weakens("base_results", "The test is not in the base")
        } else {
            let steady = self.base.always(Outcome::Pass) || kind == FindingKind::Fixed;
            Evidence::weighed("base_results", steady, format!("Base: {}", self.base.tally()))
        };
        let new = Evidence::supports("new_results", format!("New: {}", self.new.tally()));
        let significance = match self.chance(change) {
            _ if kind == FindingKind::NewlyFlaky && self.new.count(Outcome::Fail) == 0 => None,
            _ if ground != Ground::TwoSides => None,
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

    fn draft(&self, test: &'a TestName, case: Case) -> Draft<'a> {
        use FindingKind::{FailingMore, Fixed, NewFailingTest, NewlyFlaky};
        let Case { kind, change, ground } = case;
        let (happened, verdict, next_step) = match kind {
            _ if ground == Ground::Usual => (
                "failed",
                "Runs without any change often have such a failure, so it says little about this one.",
                "Run it again, and compare both runs together.",
            ),
            _ if ground == Ground::SameCommit => (
                "passed and then failed on one commit",
                "The same code has passed, so the test is flaky or depends on something outside it.",
                "Run it again.",
            ),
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
        let evidence = self.evidence(case);
        let confidence = match self.chance(change) {
            _ if change == Change::Inconclusive => Confidence::Low,
            // One failure can always be the machine's.
            _ if self.new.count(Outcome::Fail) == 1 => Confidence::Medium,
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
