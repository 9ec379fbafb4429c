//! Running two builds in turn.

use std::time::{Duration, Instant};

use driftbook_analysis::{
    Rules, Side, Thresholds,
    paired::{self, MAX_PAIRS, Standing},
};
use driftbook_model::{Measurements, Outcome, Result, Signal, Work, units::count};

use crate::{
    compare::Measured,
    execution::{Built, Execution, Executor},
    reading::ReadRun,
    workspace::recipe::TimeLimit,
};

/// Enough to tell a test that always fails from one that often does.
const PAIRS_OF_TESTS: usize = 10;
/// Enough to show how much profiles of one revision vary.
const PAIRS_OF_PROFILES: usize = 3;

pub(super) struct Pairs<'a> {
    executor: &'a Executor,
    builds: [Built; 2],
    measured: Measured,
}

fn random_order() -> [usize; 2] {
    if fastrand::bool() { [0, 1] } else { [1, 0] }
}

fn in_seconds(duration: Duration) -> TimeLimit {
    TimeLimit(Duration::from_secs(duration.as_secs_f64().round().max(1.0) as u64))
}

fn has_failed_test(read: &ReadRun) -> bool {
    let Measurements::Tests(reports) = &read.run.data else { return false };
    reports.iter().flat_map(|report| &report.results).any(|own| own.outcome == Outcome::Fail)
}

impl<'a> Pairs<'a> {
    pub fn new(executor: &'a Executor, builds: [Built; 2]) -> Self {
        let side = |built: &Built| Side { label: built.revision.label.clone(), runs: Vec::new() };
        let measured = Measured {
            sides: builds.each_ref().map(side),
            provenances: Default::default(),
            notes: builds.iter().flat_map(|built| built.notes.clone()).collect(),
        };
        Self { executor, builds, measured }
    }

    /// A command may fail only by reporting a test that fails.
    fn run(&self, side: usize, work: &Work) -> Result<Execution> {
        let execution = self.executor.run(&self.builds[side], work).and_then(|execution| {
            match execution.finished.succeeded() || execution.runs.iter().any(has_failed_test) {
                true => Ok(execution),
                false => Err(execution.finished.error()),
            }
        });
        work.check()?;
        execution.map_err(|error| error.within(&self.builds[side].revision.label))
    }

    fn keep(&mut self, side: usize, Execution { runs, warnings, .. }: Execution) {
        let Measured { sides, provenances, notes } = &mut self.measured;
        for ReadRun { run, provenance } in runs {
            provenances[side].insert(run.info.run_id.clone(), provenance);
            sides[side].runs.push(run);
        }
        for warning in warnings {
            let note = format!("At {}, {warning}.", sides[side].label);
            notes.extend((!notes.contains(&note)).then_some(note));
        }
    }

    pub fn measure(
        &mut self,
        max_time: TimeLimit,
        (thresholds, rules): (&Thresholds, &Rules),
        work: &Work,
    ) -> Result<()> {
        let start = Instant::now();
        for side in [0, 1] {
            work.doing(&format!("Warming up {}", self.builds[side].revision.label));
            self.run(side, work)?;
        }
        work.doing("Measuring the first pair");
        let (warm, mut pairs) = (Instant::now(), 0);
        let ending = loop {
            for side in random_order() {
                let execution = self.run(side, work)?;
                self.keep(side, execution);
            }
            pairs += 1;
            let [base, new] = &self.measured.sides;
            let Standing { settled, total, pairs_needed } =
                paired::standing(base, new, thresholds, rules);
            let has_tests = new.runs.iter().any(|run| run.info.signal == Signal::Test);
            let needed = pairs_needed.max(if has_tests { PAIRS_OF_TESTS } else { 0 });
            let each = warm.elapsed() / pairs as u32;
            let allowed = max_time.0.saturating_sub(start.elapsed());
            if settled == total && pairs >= needed {
                break String::new();
            } else if pairs == MAX_PAIRS {
                break ", which is the limit. A longer benchmark or a larger --min-effect settles sooner".into();
            } else if each > allowed {
                break format!(", and stopped at the --max-time of {max_time}");
            }
            let left = in_seconds(allowed.min(each * needed.saturating_sub(pairs) as u32));
            let activity = format!("Measuring pair {}, about {left} left", pairs + 1);
            match total {
                0 => work.advanced(&activity, pairs, needed),
                _ => work.advanced(&format!("{activity}. Settled"), settled, total),
            }
        };
        let (pairs, took) = (count(pairs, "pair"), in_seconds(start.elapsed()));
        self.measured.notes.insert(0, format!("Measured {pairs} in {took}{ending}."));
        Ok(())
    }

    pub fn profile(&mut self, work: &Work) -> Result<()> {
        let rounds = if self.executor.recipe().profile.is_some() { PAIRS_OF_PROFILES } else { 0 };
        for (done, side) in (0..rounds).flat_map(|_| random_order()).enumerate() {
            let label = &self.builds[side].revision.label;
            work.advanced(&format!("Profiling {label}"), done, 2 * rounds);
            let profiled = self.executor.profile(&self.builds[side], work);
            work.check()?;
            if let Some(execution) = profiled.map_err(|error| error.within(label))? {
                self.keep(side, execution);
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Measured {
        self.measured
    }
}
