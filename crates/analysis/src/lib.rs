//! Runs in, findings out. Every function is pure: the same runs always give the same findings.

mod benchmarks;
mod changes;
pub mod ci;
mod draft;
mod earlier;
pub mod events;
mod groups;
pub mod heat_map;
pub mod history;
pub mod paired;
mod pairing;
mod profiles;

mod rules;
pub mod stats;
mod suite;
mod test_results;
mod thresholds;

use std::collections::BTreeSet;

use driftbook_model::{Chart, Error, Finding, Result, Signal};
use serde::Serialize;
use ts_rs::TS;

pub use benchmarks::every_metric;
pub use earlier::{Earlier, EarlierFindings};
pub use groups::regroup;
pub use pairing::Side;
use pairing::Sides;
pub use profiles::{
    CostChange, Crossing, Crossings, Difference, FlameFrame, FunctionRow, Neighbours, crossings,
    scan as scan_profiles,
};
pub use rules::{Better, Rule, Rules};
pub use test_results::TestHistory;
pub use thresholds::{Thresholds, reaches, tidy};

/// Everything that comparing two sides showed.
#[derive(Debug, Default)]
pub struct Comparison {
    /// The same for the same two sides, on any machine.
    pub id: String,
    /// Worst first.
    pub findings: Vec<(Finding, Chart)>,
    /// How many benchmark metrics, functions and tests were on both sides.
    pub compared: Compared,
    pub added: BTreeSet<Subject>,
    pub removed: BTreeSet<Subject>,
    /// What could not be compared or judged, and why.
    pub notes: Vec<String>,
    /// Those of the notes that say why a regression may have gone unseen.
    pub gaps: Vec<String>,
    /// Only against a history.
    pub detectable: Option<Detectable>,
}

impl Comparison {
    fn note_gap(&mut self, note: String) {
        self.gaps.push(note.clone());
        self.notes.push(note);
    }
}

/// The smallest regressions that a comparison's benchmark metrics would show four times in five, in percent.
#[derive(Clone, Copy, Debug, Serialize, TS)]
pub struct Detectable {
    pub least: f64,
    pub median: f64,
    pub most: f64,
}

#[derive(Clone, Copy, Debug, Default, Serialize, TS)]
pub struct Compared {
    pub benchmark_metrics: usize,
    pub functions: usize,
    pub tests: usize,
}

/// A benchmark or test that only one side has.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, TS)]
pub struct Subject {
    pub signal: Signal,
    pub subject: String,
}

const SIGNALS: [Signal; 3] = [Signal::Benchmark, Signal::Profile, Signal::Test];

/// Compares each signal that both sides have.
pub fn compare(
    base: &Side,
    new: &Side,
    thresholds: &Thresholds,
    rules: &Rules,
) -> Result<Comparison> {
    compare_sides(&Sides::new(base, new), &SIGNALS, None, thresholds, rules)
}

/// Says nothing of the runs of any other signal. The base is the newest part of `tests`, where that is given.
pub fn compare_signals(
    signals: &[Signal],
    base: &Side,
    new: &Side,
    tests: Option<&TestHistory>,
    config: history::ScanConfig,
) -> Result<Comparison> {
    compare_sides(&Sides::new(base, new), signals, tests, config.thresholds, config.rules)
}

/// Compares again under the id of an earlier comparison, so that its findings keep theirs when a side loses a run.
pub fn compare_as(
    id: &str,
    base: &Side,
    new: &Side,
    thresholds: &Thresholds,
    rules: &Rules,
) -> Result<Comparison> {
    compare_sides(&Sides { id: id.into(), base, new }, &SIGNALS, None, thresholds, rules)
}

fn compare_sides(
    sides: &Sides,
    signals: &[Signal],
    tests: Option<&TestHistory>,
    thresholds: &Thresholds,
    rules: &Rules,
) -> Result<Comparison> {
    let Sides { base, new, .. } = sides;
    let mut comparison = Comparison { id: sides.id.clone(), ..Comparison::default() };
    comparison.notes.extend(sides.partial_runs());
    let [of_benchmarks, of_profiles, of_tests] = SIGNALS.map(|signal| {
        if signals.contains(&signal) {
            sides.pairs(signal, &mut comparison.notes)
        } else {
            Vec::new()
        }
    });
    let paired = benchmarks::compare(&of_benchmarks, thresholds, rules, &mut comparison)
        | profiles::compare(&of_profiles, thresholds, &mut comparison)
        | test_results::compare(&of_tests, tests, thresholds, &mut comparison);
    if !paired {
        let message = format!("{} and {} have nothing to compare", base.label, new.label);
        return Err(Error::input(message).help(comparison.notes.join(" ")));
    }
    comparison.findings.sort_by(|(one, _), (other, _)| one.worst_first(other));
    Ok(comparison)
}
