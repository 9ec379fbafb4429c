//! Two sides that were measured in turn on one machine. Only the two runs of a pair are compared with each other,
//! so whatever the machine does slowly cancels out.

mod sequence;
mod wording;

use std::collections::BTreeMap;

use driftbook_model::{Measure, Result, Signal, Tags};
pub use sequence::{MAX_PAIRS, Sequence, Verdict, log_ratio};

use crate::{
    Comparison, Rule, Rules, Side, Thresholds,
    benchmarks::{Pool, list_one_sided, pools},
    compare_sides,
    pairing::{Pair, Sides},
    stats::median,
};

/// The two runs of a pair have the same number in this tag.
pub const PAIR_TAG: &str = "attempt";
/// A count that has been the same in so many pairs is taken to be exact.
const REPEATS_OF_A_COUNT: usize = 3;
/// What a process uses is judged too, but not waited for: the CPU time of a command that mostly waits never settles.
const INCIDENTAL_METRICS: [&str; 4] = ["cpu_time", "user_time", "system_time", "memory"];

/// How far measuring has come, in benchmark metrics.
#[derive(Clone, Copy, Debug)]
pub struct Standing {
    pub settled: usize,
    pub total: usize,
    /// A guess, for all of them to be settled.
    pub pairs_needed: usize,
}

/// One measure on both sides.
struct Contrast<'a> {
    measure: &'a Measure,
    base: Pool<'a>,
    new: Pool<'a>,
    /// The base's value and the new one, in each pair.
    values: Vec<[f64; 2]>,
    log_ratios: Vec<f64>,
    rule: Rule,
    thresholds: Thresholds,
    /// Each has an equal share of the tolerated chance of a false change.
    metrics: usize,
    is_waited_for: bool,
}

fn by_pair(pool: &Pool) -> BTreeMap<usize, Vec<f64>> {
    let mut values = BTreeMap::<_, Vec<_>>::new();
    for (run, series) in &pool.runs {
        if let Some(pair) = run.tags.get(PAIR_TAG).and_then(|number| number.parse().ok()) {
            values.entry(pair).or_default().extend(&series.values);
        }
    }
    values
}

fn benchmark_runs<'a>(sides: &'a Sides) -> Pair<'a> {
    let [base, new] = [sides.base, sides.new].map(|side| side.in_order(Signal::Benchmark));
    Pair { sides, variant: Tags::new(), base, new }
}

fn contrasts<'a>(pair: &Pair<'a>, thresholds: &Thresholds, rules: &Rules) -> Vec<Contrast<'a>> {
    let mut bases = pools(&pair.base);
    let contrast = |(measure, new): (&'a Measure, Pool<'a>)| {
        let (base, of_new, rule) = (bases.remove(measure)?, by_pair(&new), rules.of(measure));
        // The samples of one run share the machine's state, so they count as one.
        let paired = |(pair, own): (_, Vec<_>)| Some([median(&own), median(of_new.get(&pair)?)]);
        let values: Vec<_> = by_pair(&base).into_iter().filter_map(paired).collect();
        (!values.is_empty()).then(|| Contrast {
            log_ratios: values.iter().map(|[base, new]| log_ratio(*base, *new)).collect(),
            thresholds: rule.over(thresholds),
            is_waited_for: rule.mute != Some(true),
            metrics: 1,
            measure,
            base,
            new,
            values,
            rule,
        })
    };
    let mut all: Vec<_> = pools(&pair.new).into_iter().filter_map(contrast).collect();
    let metrics = all.len();
    for siblings in all.chunk_by_mut(|one, other| one.measure.benchmark == other.measure.benchmark)
    {
        let has_time = siblings.iter().any(|own| own.measure.metric == "time");
        for own in siblings {
            own.metrics = metrics;
            own.is_waited_for &= !(has_time && INCIDENTAL_METRICS.contains(&&*own.measure.metric));
        }
    }
    all
}

impl Contrast<'_> {
    fn sequence(&self) -> Sequence<'_> {
        let Thresholds { min_effect, alpha, .. } = self.thresholds;
        Sequence { log_ratios: &self.log_ratios, min_effect, alpha: alpha / self.metrics as f64 }
    }

    /// Its producer says so, or it is a count that never varies, as that of allocations is.
    fn is_exact(&self) -> bool {
        let unit = &self.measure.unit;
        let is_count = unit != "s"
            && !driftbook_model::units::is_rate(unit)
            && self.values[0].iter().all(|value| value.fract() == 0.0);
        let is_declared = self.new.runs.iter().any(|(_, series)| series.exact);
        self.values.iter().all(|pair| *pair == self.values[0])
            && (is_declared || is_count && self.values.len() >= REPEATS_OF_A_COUNT)
    }

    fn verdict(&self) -> Verdict {
        match self.is_exact() {
            true if self.sequence().reaches_min_effect() => Verdict::Changed { is_sure: true },
            true => Verdict::Same,
            false => self.sequence().verdict(),
        }
    }
}

pub fn standing(base: &Side, new: &Side, thresholds: &Thresholds, rules: &Rules) -> Standing {
    let sides = Sides { id: String::new(), base, new };
    let mut all = contrasts(&benchmark_runs(&sides), thresholds, rules);
    all.retain(|own| own.is_waited_for);
    let open: Vec<_> = all.iter().filter(|own| !own.verdict().is_final()).collect();
    Standing {
        settled: all.len() - open.len(),
        total: all.len(),
        pairs_needed: open.iter().map(|own| own.sequence().pairs_needed()).max().unwrap_or(0),
    }
}

/// Benchmarks are judged pair by pair. Profiles and tests are compared as any others are.
pub fn compare(
    id: &str,
    base: &Side,
    new: &Side,
    thresholds: &Thresholds,
    rules: &Rules,
) -> Result<Comparison> {
    let sides = Sides { id: id.into(), base, new };
    let pair = benchmark_runs(&sides);
    let mut comparison =
        match compare_sides(&sides, &[Signal::Profile, Signal::Test], None, thresholds, rules) {
            Ok(comparison) => comparison,
            Err(error) if pair.base.is_empty() || pair.new.is_empty() => return Err(error),
            Err(error) => {
                let notes = Vec::from_iter(error.help.filter(|notes| !notes.is_empty()));
                Comparison { id: id.into(), notes, ..Comparison::default() }
            }
        };
    list_one_sided(&pools(&pair.base), &pools(&pair.new), &mut comparison);
    let all = contrasts(&pair, thresholds, rules);
    comparison.compared.benchmark_metrics = all.len();
    comparison.notes.splice(..0, wording::notes(&all));
    comparison.gaps.extend(wording::unsettled(&all));
    comparison.findings.extend(all.iter().filter_map(|own| Some(own.draft()?.finish(&pair))));
    comparison.findings.sort_by(|(one, _), (other, _)| one.worst_first(other));
    Ok(comparison)
}
