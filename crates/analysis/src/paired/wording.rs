//! What the pairs showed, as findings and as notes.

use driftbook_model::{
    Change, Confidence, Evidence, FindingKind, Measure, Signal,
    units::{count, number, probability},
};

use super::{Contrast, Verdict};
use crate::{
    benchmarks::Pool,
    draft::{Draft, Judgement, Level, change_text, direction, severity, went},
    stats::median,
    thresholds::{percent, reaches},
};

const MAX_NAMED: usize = 5;
const CAPTION: &str = "A point is one sample. The second line is the first one's median, changed by the median of the pairs";

/// Which metrics are the same, and which are not settled, since neither is a finding.
/// `start`, and then the metrics with this verdict. None if there are none.
fn listed(
    all: &[Contrast],
    start: &str,
    verdict: Verdict,
    is_waited_for: Option<bool>,
) -> Option<String> {
    let fits = |own: &&Contrast| {
        own.rule.mute != Some(true)
            && is_waited_for.is_none_or(|wanted| own.is_waited_for == wanted)
            && own.verdict() == verdict
    };
    let own: Vec<_> = all.iter().filter(fits).collect();
    let named: Vec<_> = own.iter().take(MAX_NAMED).map(|own| own.in_brief()).collect();
    let more = own.len() - named.len();
    let more = if more == 0 { String::new() } else { format!("; and {more} more") };
    (!own.is_empty()).then(|| format!("{start}: {}{more}.", named.join("; ")))
}

pub(super) fn unsettled(all: &[Contrast]) -> Option<String> {
    listed(all, "Not settled", Verdict::Unsettled, Some(true))
}

pub(super) fn notes(all: &[Contrast]) -> Vec<String> {
    let notes = [
        unsettled(all),
        listed(all, "The same within the minimum effect", Verdict::Same, None),
        listed(all, "Too noisy to tell, and not waited for", Verdict::Unsettled, Some(false)),
    ];
    notes.into_iter().flatten().collect()
}

impl<'a> Contrast<'a> {
    fn in_brief(&self) -> String {
        let Measure { benchmark, metric, .. } = self.measure;
        let size = self.interval_text().unwrap_or_else(|| change_text(self.percent()));
        format!("{} {metric} ({size})", benchmark.title())
    }

    fn interval_text(&self) -> Option<String> {
        let (low, high) = self.sequence().interval().filter(|_| !self.is_exact())?;
        let [low, high] = [low, high].map(|end| change_text(100.0 * end.exp_m1()));
        Some(format!("{low} to {high}"))
    }

    /// The new level follows from the pairs, since the new side's own median also holds the machine's drift.
    fn levels(&self) -> [f64; 2] {
        let [base, new] =
            [0, 1].map(|side| median(&Vec::from_iter(self.values.iter().map(|pair| pair[side]))));
        let has_ratios = !self.is_exact() && base > 0.0 && new > 0.0;
        [base, if has_ratios { base * self.sequence().estimate().exp() } else { new }]
    }

    fn percent(&self) -> f64 {
        let [before, after] = self.levels();
        percent(before, after)
    }

    /// None where it is the same, or where nothing yet suggests otherwise.
    pub(super) fn draft(&self) -> Option<Draft<'a>> {
        let Measure { benchmark, metric, unit } = self.measure;
        let (levels, size) = (self.levels(), self.percent());
        let level = |pool: &Pool<'a>, value| Level {
            value: Some(value),
            interval: None,
            points: (pool.runs.iter())
                .flat_map(|&(run, series)| series.values.iter().map(move |&value| (run, value)))
                .collect(),
        };
        Some(Draft {
            judgement: self.judgement()?,
            signal: Signal::Benchmark,
            subject: benchmark.to_string(),
            title: benchmark.title().into(),
            identity: vec![&benchmark.scope, &benchmark.name],
            metric,
            unit,
            before: level(&self.base, levels[0]),
            after: level(&self.new, levels[1]),
            delta: size.is_finite().then_some(size),
            delta_text: change_text(size),
            happened: went(size, metric, unit, levels),
            caption: CAPTION,
            evidence: self.evidence(),
        })
    }

    fn judgement(&self) -> Option<Judgement> {
        let declared = self.new.runs.iter().find_map(|(_, series)| series.higher_is_better);
        let sequence = self.sequence();
        let (change, confidence) = match self.verdict() {
            Verdict::Changed { is_sure } => (
                direction(self.rule.higher_is_better(declared), sequence.estimate() > 0.0),
                if is_sure { Confidence::High } else { Confidence::Medium },
            ),
            Verdict::Unsettled if self.is_waited_for && sequence.reaches_min_effect() => {
                (Change::Inconclusive, Confidence::Low)
            }
            _ => return None,
        };
        let (verdict, next_step) = match change {
            Change::Regression => (
                "A real regression: it shows when both sides run in turn on one machine.",
                "Find the commit with `driftbook bisect`, and the function with --profile.",
            ),
            Change::Improvement => (
                "A real improvement: it shows when both sides run in turn on one machine.",
                "Check that the benchmark still does the same work.",
            ),
            Change::Inconclusive => (
                "Measuring stopped before this was settled.",
                "Measure again with a longer --max-time, or on a quieter machine.",
            ),
            _ => (
                "A real change, in a metric with no known better direction.",
                "Say which way is better: driftbook rule NAME --better lower",
            ),
        };
        Some(Judgement {
            kind: FindingKind::Step,
            change,
            severity: severity(change, reaches(self.percent(), self.thresholds.critical_effect)),
            confidence,
            verdict: verdict.into(),
            next_step: next_step.into(),
        })
    }

    fn evidence(&self) -> Vec<Evidence> {
        let (sequence, pairs) = (self.sequence(), count(self.values.len(), "pair"));
        let (size, least) = (change_text(self.percent()), number(sequence.min_effect));
        let effect = format!("The median pair differs by {size}, and the threshold is {least}%");
        let effect = Evidence::supports("effect_size", effect);
        if self.is_exact() {
            let detail = format!("The metric is exact: neither side varied in {pairs}");
            return vec![Evidence::supports("significance", detail), effect];
        }
        let (p, sign) = (sequence.p_value(), sequence.estimate().signum());
        let agreeing = self.log_ratios.iter().filter(|ratio| *ratio * sign > 0.0).count();
        let significance = format!(
            "The new side was {} in {agreeing} of {pairs}. A sequential test gives {} after allowing for {}",
            if sign > 0.0 { "higher" } else { "lower" },
            probability("p", (p * self.metrics as f64).min(1.0)),
            count(self.metrics, "metric"),
        );
        let is_real = p <= sequence.alpha;
        let level = number(100.0 * (1.0 - self.thresholds.alpha));
        let interval = self.interval_text().map(|text| {
            let detail = format!("The {level}% interval of the change is {text}");
            Evidence::weighed("intervals", is_real, detail)
        });
        let significance = Evidence::weighed("significance", is_real, significance);
        [significance, effect].into_iter().chain(interval).collect()
    }
}
