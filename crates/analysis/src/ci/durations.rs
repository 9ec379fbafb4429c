//! Tests that got slower.

use std::ops::Range;

use driftbook_model::{
    Change, Chart, Confidence, Evidence, Finding, FindingKind, Severity, Signal, TestName,
    units::{change_words, count, quantity},
};

use super::{
    Search,
    places::{self, Subset},
};
use crate::{
    changes::{Shape, Stretch},
    draft::{Draft, Judgement, Level, change_text, name_of, onset_at},
    stats::{median, quantile},
    thresholds::percent,
};

/// A test is slower when it takes so many times as long, and so many seconds more.
pub const MIN_RATIO: f64 = 1.2;
pub const MIN_SECONDS: f64 = 0.1;
/// In standard errors. It is high because every test and place is tried.
const SURE: f64 = 5.0;
/// A job's usual time is the median of so many of its first.
const DEFAULT_RUNS: usize = 20;
/// A finding keeps its id while its first run moves by at most so many.
const ID_REACH: usize = 10;

/// How long a test took in the runs where it passed, each by its position, in order.
pub struct Timed {
    pub name: TestName,
    pub seconds: Vec<(usize, f64)>,
}

impl Search<'_> {
    /// The place where it slowed most clearly, and its usual time in each cell that has both windows.
    fn slowest_place(&self, timed: &Timed) -> Option<(&Subset, Vec<Option<f64>>)> {
        let windows = self.windows;
        let mut cells = vec![[Vec::new(), Vec::new()]; windows.cells.len()];
        for (run, seconds) in &timed.seconds {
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

    pub(super) fn slower(&self, timed: &Timed) -> Option<(Finding, Chart)> {
        let (windows, (subset, usual)) = (self.windows, self.slowest_place(timed)?);
        let own: Vec<_> = (timed.seconds.iter())
            .filter_map(|(run, seconds)| {
                Some((
                    *run,
                    *seconds,
                    usual[windows.cell_of[*run]]
                        .filter(|_| subset.cells.contains(&windows.cell_of[*run]))?,
                ))
            })
            .collect();
        let multiples: Vec<_> = own.iter().map(|(_, seconds, usual)| seconds / usual).collect();
        let shape = Shape::of(&multiples);
        let scale = median(&own.iter().map(|(.., usual)| *usual).collect::<Vec<_>>());
        let is_rise = |pair: &&[Stretch]| {
            pair[1].start >= MIN_RATIO * pair[0].end
                && (pair[1].start - pair[0].end) * scale >= MIN_SECONDS
        };
        let (old, new, step) = shape
            .stretches
            .windows(2)
            .rev()
            .filter(is_rise)
            .find_map(|pair| Some((&pair[0], &pair[1], pair[1].step.as_ref()?)))?;
        let mut earlier = multiples[old.runs.clone()].to_vec();
        let spread = (quantile(&mut earlier, 0.84) / quantile(&mut earlier, 0.16)).ln() / 2.0;
        if (new.start / old.end).ln()
            < SURE * spread * (1.0 / old.runs.len() as f64 + 1.0 / new.runs.len() as f64).sqrt()
        {
            return None;
        }

        let runs: Vec<_> = own.iter().map(|(run, ..)| windows.runs[*run]).collect();
        let (before, after, start) = (old.end * scale, new.start * scale, new.runs.start);
        let level = |value: f64, results: Range<usize>| Level {
            value: Some(value),
            interval: None,
            points: results.map(|at| (runs[at], multiples[at] * scale)).collect(),
        };
        let ([from, to], size) =
            ([before, after].map(|seconds| quantity(seconds, "s")), percent(before, after));
        let draft = Draft {
            signal: Signal::Test,
            subject: timed.name.to_string(),
            title: timed.name.title(),
            identity: Vec::new(),
            metric: "duration",
            unit: "s",
            judgement: Judgement {
                kind: FindingKind::Slower,
                change: Change::Regression,
                severity: Severity::Warning,
                confidence: Confidence::Medium,
                verdict: "Its passing runs take longer, by more than they usually vary.".into(),
                next_step: "Check whether the job's other tests slowed too. If not, profile it."
                    .into(),
            },
            before: level(before, old.runs.clone()),
            after: level(after, new.runs.clone()),
            delta: Some(size),
            delta_text: change_text(size),
            happened: format!(
                "got {} ({from} → {to}){}, starting",
                change_words(size, "time", "s"),
                places::in_words(&subset.terms)
            ),
            caption: "A point is one passing run, scaled to the usual speed of its job",
            evidence: vec![
                Evidence::supports(
                    "base_results",
                    format!(
                        "Before, it took {from} in the median of {}",
                        count(old.runs.len(), "passing run")
                    ),
                ),
                Evidence::supports(
                    "new_results",
                    format!(
                        "Then it took {to} in the median of {}",
                        count(new.runs.len(), "passing run")
                    ),
                ),
            ],
        };
        let near = &runs[start.saturating_sub(ID_REACH)..runs.len().min(start + ID_REACH)];
        let id = self.id(&timed.name, "slower", runs[start], near.iter().copied());
        let (mut finding, chart) =
            self.place(draft, id, onset_at(&runs, start, step.onset.clone()), &subset.terms);
        if let Some(back) = shape.stretches.iter().find(|later| {
            later.runs.start > start && later.end - old.end < (new.start - old.end) / 4.0
        }) {
            finding.recover(&format!("It went back at {}", name_of(runs[back.runs.start])));
        }
        Some((finding, chart))
    }
}
