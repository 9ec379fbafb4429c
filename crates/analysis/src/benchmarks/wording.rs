//! A contrast as a finding, with its evidence.

use std::collections::BTreeSet;

use driftbook_model::{
    Change, Confidence, Effect, Evidence, FindingKind, Measure, Signal,
    units::{change_words, count, number, probability, quantity},
};

use super::{ADVISED_SAMPLES, Contrast, Pool, Test};
use crate::{
    Thresholds,
    draft::{Draft, Judgement, Level, change_text, severity, went},
    pairing::tag_values,
    stats::{Median, samples_needed},
};

impl<'a> Contrast<'a> {
    fn shown(&self, value: f64) -> String {
        quantity(value, &self.measure.unit)
    }

    pub(super) fn draft(
        &self,
        siblings: &[Self],
        tests: usize,
        thresholds: &Thresholds,
    ) -> Draft<'a> {
        let Measure { benchmark, metric, unit } = self.measure;
        let checks = [self.intervals(), self.between_runs(), self.machines(), self.summaries()];
        let evidence: Vec<_> = (self.significance(tests, thresholds.alpha).into_iter())
            .chain([self.effect(thresholds)])
            .chain(checks.into_iter().flatten())
            .chain(self.related(siblings, thresholds))
            .collect();
        let level = |pool: &Pool<'a>| Level {
            value: Some(pool.median.value),
            interval: pool.median.interval,
            points: (pool.runs.iter())
                .flat_map(|&(run, series)| series.values.iter().map(move |&value| (run, value)))
                .collect(),
        };
        let size = self.percent();
        Draft {
            signal: Signal::Benchmark,
            subject: benchmark.to_string(),
            title: benchmark.title().into(),
            identity: vec![&benchmark.scope, &benchmark.name],
            metric,
            unit,
            judgement: self.judge(&evidence, tests, thresholds),
            before: level(&self.base),
            after: level(&self.new),
            delta: size.is_finite().then_some(size),
            delta_text: change_text(self.percent()),
            happened: went(size, metric, unit, [self.base.median.value, self.new.median.value]),
            caption: "A point is one sample; the line is the median, and the band its 95% interval",
            evidence,
        }
    }

    fn judge(&self, evidence: &[Evidence], tests: usize, thresholds: &Thresholds) -> Judgement {
        let alpha = thresholds.alpha;
        let doubted = evidence.iter().any(|evidence| evidence.effect == Effect::Weakens);
        let rerun = |least: usize| {
            let have = self.base.values.len().min(self.new.values.len());
            format!(
                "Rerun both sides with {} or more samples each.",
                least.max(ADVISED_SAMPLES).max(have * 2)
            )
        };
        let (change, confidence, verdict, next_step) = match self.test {
            Test::TooFewSamples => {
                let verdict = "Too few samples to tell this from noise.";
                (Change::Inconclusive, Confidence::Low, verdict, rerun(samples_needed(alpha)))
            }
            Test::Done { p, .. } if p > alpha => {
                let verdict = "The medians differ, but by no more than the samples vary.";
                (Change::Noise, Confidence::Medium, verdict, rerun(0))
            }
            Test::Done { q, .. } if q > alpha => {
                let verdict =
                    "Significant by itself, but with this many benchmarks it may be chance.";
                let needed = samples_needed(alpha / tests as f64);
                (Change::Inconclusive, Confidence::Low, verdict, rerun(needed))
            }
            test => {
                let marginal = matches!(test, Test::Done { q, .. } if q > alpha / 5.0);
                let confidence =
                    if doubted || marginal { Confidence::Medium } else { Confidence::High };
                let (verdict, next_step) = match self.direction() {
                    Change::Regression => (
                        "A real regression: larger than the minimum effect, and beyond chance.",
                        "Compare profiles of both sides to see where the cost went.",
                    ),
                    Change::Improvement => (
                        "A real improvement: larger than the minimum effect, and beyond chance.",
                        "Check that the benchmark still does the same work.",
                    ),
                    _ => (
                        "A real change, in a metric with no known better direction.",
                        "Say which way is better: driftbook rule NAME --better lower",
                    ),
                };
                (self.direction(), confidence, verdict, next_step.into())
            }
        };
        let severity = severity(change, self.reaches(thresholds.critical_effect));
        let verdict = verdict.into();
        Judgement { kind: FindingKind::Step, change, severity, confidence, verdict, next_step }
    }

    fn effect(&self, thresholds: &Thresholds) -> Evidence {
        let (moved, least) = (change_text(self.percent()), number(thresholds.min_effect));
        let detail = format!("The median changed by {moved}, and the threshold is {least}%");
        Evidence::supports("effect_size", detail)
    }

    fn significance(&self, tests: usize, alpha: f64) -> Vec<Evidence> {
        let sizes = format!("{} and {} samples", self.base.values.len(), self.new.values.len());
        match self.test {
            Test::Needless => {
                vec![Evidence::supports("significance", "The metric is declared exact")]
            }
            Test::TooFewSamples => {
                let needed = samples_needed(alpha);
                let detail = format!(
                    "There are too few samples for a test: {sizes}, and each side needs {needed}"
                );
                vec![Evidence::missing("significance", detail)]
            }
            Test::Done { p, q } => {
                let alone = format!("Mann-Whitney {} with {sizes}", probability("p", p));
                let (rate, tests) = (probability("q", q), count(tests, "test"));
                let together = format!("{rate} after allowing for {tests}; the limit is {alpha}");
                vec![
                    Evidence::weighed("significance", p <= alpha, alone),
                    Evidence::weighed("false_discovery", q <= alpha, together),
                ]
            }
        }
    }

    fn intervals(&self) -> Option<Evidence> {
        let Some((base, new)) = self.base.median.interval.zip(self.new.median.interval) else {
            let detail = "A 95% interval of the median needs 6 samples on each side";
            return Some(Evidence::missing("intervals", detail));
        };
        let apart = base.1 < new.0 || new.1 < base.0;
        let span = |(low, high)| format!("{} to {}", self.shown(low), self.shown(high));
        let relation = if apart { "do not overlap" } else { "overlap" };
        let detail =
            format!("The medians' 95% intervals {relation}: {}, then {}", span(base), span(new));
        Some(Evidence::weighed("intervals", apart, detail))
    }

    /// Samples of one run share its machine's state, so only several runs show all the noise.
    fn between_runs(&self) -> Option<Evidence> {
        if matches!(self.test, Test::Needless) {
            return None;
        }
        let medians = |pool: &Pool| -> Vec<f64> {
            let of_runs = pool.runs.iter().filter_map(|(_, series)| Median::of(&series.values));
            of_runs.map(|median| median.value).collect()
        };
        let (base, new) = (medians(&self.base), medians(&self.new));
        if base.len() < 2 {
            let detail = "The base has only one run. More would show how much runs vary";
            return Some(Evidence::missing("between_runs", detail));
        }
        let sign = self.percent().signum();
        let edge = base.iter().map(|median| median * sign).fold(f64::MIN, f64::max);
        let beyond = new.iter().filter(|&median| median * sign > edge).count();
        let detail = format!(
            "{beyond} of {} lie {} all {} base runs ({})",
            count(new.len(), "new run"),
            if sign > 0.0 { "above" } else { "below" },
            base.len(),
            self.shown(edge * sign),
        );
        Some(Evidence::weighed("between_runs", beyond * 2 > new.len(), detail))
    }

    fn summaries(&self) -> Option<Evidence> {
        let detail = "A file has a summary and no raw samples, so each run counts as one value";
        (self.base.has_summaries() || self.new.has_summaries())
            .then(|| Evidence::missing("samples", detail))
    }

    fn machines(&self) -> Option<Evidence> {
        let (base, new) = (tag_values(&self.pair.base), tag_values(&self.pair.new));
        let difference = |key: &str| {
            let (base, new) = (base.get(key)?, new.get(key)?);
            let list = |values: &BTreeSet<String>| Vec::from_iter(values.clone()).join(", ");
            (base != new).then(|| format!("{key} is {}, then {}", list(base), list(new)))
        };
        let differences: Vec<_> =
            ["goos", "goarch", "cpu", "cpus", "host"].into_iter().filter_map(difference).collect();
        let detail = format!("The machines differ: {}", differences.join("; "));
        (!differences.is_empty()).then(|| Evidence::weakens("same_machine", detail))
    }

    fn related(&self, siblings: &[Self], thresholds: &Thresholds) -> Option<Evidence> {
        let agrees = |other: &&Self| {
            other.measure != self.measure
                && other.is_real(thresholds.alpha)
                && other.reaches(thresholds.min_effect)
                && other.direction() == self.direction()
        };
        let describe = |other: &Self| {
            change_words(other.percent(), &other.measure.metric, &other.measure.unit)
        };
        let moved: Vec<_> = siblings.iter().filter(agrees).map(describe).collect();
        let detail = format!("Other metrics moved with it: {}", moved.join(", "));
        (!moved.is_empty()).then(|| Evidence::supports("related_metrics", detail))
    }
}
