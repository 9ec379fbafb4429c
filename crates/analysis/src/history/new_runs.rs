//! What the benchmarks of a new run say about its machine.

use std::collections::HashMap;

use driftbook_model::{Measure, RunInfo};

use super::{Studied, Suite, suite::time_sign};
use crate::suite::{
    MIN_BENCHMARKS, Scores, differ,
    rows::{median, present},
};

/// A machine is new when none of so many runs had it.
const RECENT_RUNS: usize = 100;

pub(super) struct NewRun<'a> {
    pub info: &'a RunInfo,
    /// The median of each measure.
    pub values: HashMap<&'a Measure, f64>,
}

/// A new run, as one suite's history sees it.
pub(super) struct Reading {
    /// How much slower than its level the typical benchmark is, as a logarithm.
    pub common_shift: Option<f64>,
    scores: Option<Scores>,
    kind: Option<usize>,
    pub is_on_new_machine: bool,
}

/// One measure in one new run.
#[derive(Clone, Copy)]
pub(super) struct NewValue<'a> {
    pub run: &'a RunInfo,
    pub measured: f64,
    /// Adjusted for the machine, where the history is.
    pub value: f64,
    /// The variance of that adjustment, as a share of the value.
    pub doubt: f64,
    /// How much its whole run scatters, as a multiple of the usual.
    pub scatter: f64,
}

impl<'a> NewValue<'a> {
    pub fn as_measured(run: &'a RunInfo, value: f64) -> Self {
        Self { run, measured: value, value, doubt: 0.0, scatter: 1.0 }
    }
}

impl Reading {
    /// For a run in which the whole suite moved further than machines have moved it.
    pub fn forget_stripes(&mut self) {
        self.scores = None;
    }
}

impl Suite<'_> {
    pub(super) fn read(&self, run: &NewRun) -> Reading {
        let kind = self.machines.kind_of(&run.info.machine);
        let cell = |(measure, offsets): (&Measure, &Vec<f64>)| {
            let value = run.values.get(measure).filter(|value| **value > 0.0)?;
            Some(
                time_sign(measure)? * value.ln()
                    - kind.and_then(|kind| offsets.get(kind)).unwrap_or(&0.0),
            )
        };
        let column: Vec<_> = self
            .sampled
            .iter()
            .zip(&self.offsets)
            .map(|own| cell(own).unwrap_or(f64::NAN))
            .collect();
        let rests = self.stripes.as_ref().map(|stripes| (stripes, stripes.rests_of(&column)));
        let rests = rests.filter(|(_, rests)| present(rests).count() >= MIN_BENCHMARKS);
        let mut recent = self.runs.iter().rev().take(RECENT_RUNS);
        Reading {
            common_shift: rests.as_ref().and_then(|(_, rests)| median(present(rests))),
            scores: rests.and_then(|(stripes, rests)| stripes.score(&rests)),
            kind,
            is_on_new_machine: recent.all(|own| differ(&own.machine, &run.info.machine)),
        }
    }
}

impl Studied<'_> {
    pub(super) fn new_value<'a>(
        &self,
        run: &'a RunInfo,
        measured: f64,
        reading: &Reading,
    ) -> NewValue<'a> {
        let plain = NewValue::as_measured(run, measured);
        let Some(sign) = time_sign(self.history.measure) else { return plain };
        let scatter = reading.scores.as_ref().map_or(1.0, |scores| scores.scatter);
        let Some(adjustment) = &self.adjustment else { return NewValue { scatter, ..plain } };
        let stripe = adjustment.effect.as_ref().zip(reading.scores.as_ref());
        let (stripe, doubt) =
            stripe.and_then(|(effect, scores)| effect.of_new_run(scores)).unwrap_or_default();
        let offset = reading.kind.map_or(0.0, |kind| adjustment.offsets[kind]);
        let value =
            Some(measured * (-sign * (stripe + offset)).exp()).filter(|own| own.is_normal());
        NewValue { value: value.unwrap_or(measured), doubt, scatter, ..plain }
    }
}
