//! Tests that got slower: alone, or together with their job's others.

use std::collections::{BTreeSet, HashMap};

use driftbook_model::{Chart, Evidence, Finding, TestName, TestSubject};
use rayon::prelude::*;

use super::{
    Search, WHOLE_SUITE,
    places::{self, Subset},
    time_steps::{SURE, TimeSeries, TimeStep, is_undone},
};
use crate::{changes::CONFIRMING_RUNS, stats::median};

/// It takes so many tests to tell a job's pace.
pub const MIN_TOGETHER: usize = 5;
/// A job's usual time is the median of so many of its first.
const DEFAULT_RUNS: usize = 20;
/// What a time is now is the median of so many of its newest.
const NEWEST_RUNS: usize = 2 * CONFIRMING_RUNS - 1;

/// How long a test took in the runs where it passed, each by its position, in order.
pub struct Timed {
    pub name: TestName,
    pub seconds: Vec<(usize, f64)>,
}

#[derive(Default)]
pub struct Times {
    /// Of the tests that may have got slower.
    pub tests: Vec<Timed>,
    /// How long all of a job's tests take at the pace of each run's median test. It is empty where few got slower.
    pub paces: Vec<(usize, f64)>,
}

impl Search<'_> {
    /// The place where it slowed most clearly, and its usual time in each cell that has both windows.
    fn slowest_place(&self, seconds: &[(usize, f64)]) -> Option<(&Subset, Vec<Option<f64>>)> {
        let windows = self.windows;
        let mut cells = vec![[Vec::new(), Vec::new()]; windows.cells.len()];
        for (run, seconds) in seconds {
            cells[windows.cell_of[*run]][usize::from(*run >= windows.first_recent)].push(*seconds);
        }
        // Each job has its own speed, so a time counts as a multiple of the job's usual one at the start.
        let usual: Vec<_> = cells
            .iter()
            .map(|[base, recent]| {
                (!base.is_empty() && !recent.is_empty())
                    .then(|| median(&base[..base.len().min(DEFAULT_RUNS)]))
            })
            .collect();
        let z_score = |within: &[usize]| {
            let [base, recent] = [0, 1].map(|side| {
                let logs = within
                    .iter()
                    .filter_map(|cell| Some((&cells[*cell][side], usual[*cell]?)))
                    .flat_map(|(times, usual)| times.iter().map(move |time| (time / usual).ln()));
                logs.fold((0.0, 0.0, 0.0), |(count, sum, squares), log| {
                    (count + 1.0, sum + log, squares + log * log)
                })
            });
            let variance = (base.2 - base.1 * base.1 / base.0 + recent.2
                - recent.1 * recent.1 / recent.0)
                / (base.0 + recent.0 - 2.0);
            (recent.1 / recent.0 - base.1 / base.0)
                / (variance.max(1e-6) * (1.0 / base.0 + 1.0 / recent.0)).sqrt()
        };
        let scored = windows
            .subsets
            .iter()
            .map(|subset| (z_score(&subset.cells), subset))
            .filter(|(z, _)| *z > SURE / 2.0);
        let (_, subset) = scored
            .map(|(z, subset)| (z * z / 2.0 - places::cost(&subset.terms), subset))
            .max_by(|one, other| one.0.total_cmp(&other.0))?;

        Some((subset, usual))
    }

    /// Its newest rise, in the place where that is clearest.
    fn rise(
        &self,
        name: &TestName,
        about: TestSubject,
        seconds: &[(usize, f64)],
    ) -> Option<(TimeSeries<'_>, TimeStep)> {
        let (windows, (subset, usual)) = (self.windows, self.slowest_place(seconds)?);
        let (mut runs, mut multiples, mut scales) = (Vec::new(), Vec::new(), Vec::new());
        for (run, seconds) in seconds {
            let cell = windows.cell_of[*run];
            if let Some(usual) = usual[cell].filter(|_| subset.cells.contains(&cell)) {
                runs.push(*run);
                multiples.push(seconds / usual);
                scales.push(usual);
            }
        }
        let (name, place, scale) = (name.clone(), &subset.terms, median(&scales));
        let series = TimeSeries { windows, name, about, place, runs, multiples, scale };
        let step = series.steps().into_iter().rfind(TimeStep::is_rise)?;
        Some((series, step))
    }

    /// A job whose tests slowed together is one finding. Its tests are then judged against its pace.
    pub(super) fn slower(&self, Times { tests, paces }: &Times) -> Vec<(Finding, Chart)> {
        let (mut findings, mut unexplained) = (Vec::new(), paces.clone());
        let (mut slowed_cells, mut factors) = (BTreeSet::new(), HashMap::new());
        let suite = TestName::bare(WHOLE_SUITE);
        while let Some((mut series, step)) = self.rise(&suite, TestSubject::Job, &unexplained) {
            let jobs: BTreeSet<_> =
                series.runs.iter().map(|run| &self.windows.runs[*run].job).collect();
            if let [Some(job)] = Vec::from_iter(jobs)[..] {
                series.name = TestName::bare(job);
            }
            findings.push(series.finding(&step));
            slowed_cells.extend(series.runs.iter().map(|run| self.windows.cell_of[*run]));
            factors.extend(series.runs.into_iter().zip(series.multiples));
            unexplained.retain(|(run, _)| !factors.contains_key(run));
        }
        let own = tests.par_iter().filter_map(|Timed { name, seconds }| {
            let adjusted = seconds.iter().filter_map(|(run, seconds)| {
                match slowed_cells.contains(&self.windows.cell_of[*run]) {
                    true => Some((*run, seconds / factors.get(run)?)),
                    false => Some((*run, *seconds)),
                }
            });
            let (series, step) = self.rise(name, TestSubject::Test, &Vec::from_iter(adjusted))?;
            let (mut finding, chart) = series.finding(&step);
            if series.runs.iter().any(|run| factors.contains_key(run)) {
                let detail = "These times are without the slowdown that its job's tests share";
                finding.evidence.insert(0, Evidence::supports("pace", detail));
            }
            Some((finding, chart))
        });
        findings.par_extend(own);
        findings
    }

    /// For a finding that no search makes again, since its rise is no longer between the two windows.
    pub fn recover_if_faster(&self, finding: &mut Finding, seconds: &[(usize, f64)]) {
        let since = seconds.iter().rev().filter(|(run, _)| self.is_since(finding, *run));
        let newest: Vec<_> = since.take(NEWEST_RUNS).map(|(_, seconds)| *seconds).collect();
        if let (Some(before), Some(after), NEWEST_RUNS) =
            (finding.before, finding.after, newest.len())
            && is_undone([before, after], median(&newest))
        {
            finding.recover(&format!("Its last {NEWEST_RUNS} runs are back to normal"));
        }
    }
}
