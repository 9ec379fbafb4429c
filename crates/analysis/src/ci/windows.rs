//! Which runs are recent, and which are their base.

use std::collections::{BTreeMap, HashMap, HashSet};

use driftbook_model::{JobState, RunInfo, RunRole, Tags, Time, units::count};

use super::places::{self, Subset};

const DEFAULT_RECENT_DAYS: f64 = 7.0;
const DEFAULT_BASE_DAYS: f64 = 30.0;
/// Where runs are rare, the usual windows grow until they hold so many.
const MIN_RECENT: usize = 10;
const MIN_BASE: usize = 30;
const MIN_RUNS: usize = 6;
/// The base is cut into so many slices, since a change may have begun within it.
pub const SLICES: usize = 8;

#[derive(Clone, Debug, Default)]
pub struct WindowOptions {
    pub recent_days: Option<f64>,
    pub base_days: Option<f64>,
    /// Where the recent window ends: at the newest run unless it is given.
    pub until: Option<Time>,
}

/// The runs of one branch and release, in order: the base, then the recent ones.
pub struct Windows<'a> {
    /// What they all have of branch, release and repository.
    pub line: Tags,
    pub runs: Vec<&'a RunInfo>,
    pub first_recent: usize,
    /// The base is of other runs, such as another release's, and no earlier part of this history.
    pub(super) has_own_base: bool,
    /// Each distinct place, and the one of each run.
    pub(super) cells: Vec<Tags>,
    pub cell_of: Vec<usize>,
    pub(super) subsets: Vec<Subset>,
    /// For each cell, the subsets that it is in.
    pub(super) subsets_of: Vec<Vec<usize>>,
}

/// Infrastructure failures say nothing of the code, and an aggregated job repeats other jobs' results.
pub fn is_left_out(run: &RunInfo) -> bool {
    matches!(run.state, Some(JobState::Error | JobState::Aborted)) || run.role == RunRole::Aggregate
}

/// A service's record of how an attempt ended is no further run where that attempt left reports.
pub fn without_repeats<'a>(runs: &[&'a RunInfo]) -> Vec<&'a RunInfo> {
    let reported = runs.iter().filter(|run| run.items > 0).filter_map(|run| run.attempt());
    let reported: HashSet<_> = reported.collect();
    let is_repeat =
        |run: &RunInfo| run.items == 0 && run.attempt().is_some_and(|own| reported.contains(&own));
    runs.iter().copied().filter(|run| !is_repeat(run)).collect()
}

/// Puts each such record of `all` back, before the first report of its attempt. A job's pass rate is of the records.
fn with_repeats<'a>(runs: &[&'a RunInfo], all: &[&'a RunInfo]) -> Vec<&'a RunInfo> {
    let records = all.iter().filter(|run| run.items == 0);
    let mut records: HashMap<_, _> =
        records.filter_map(|run| Some((run.attempt()?, *run))).collect();
    let with_record = |run: &&'a RunInfo| {
        let record = run.attempt().filter(|_| run.items > 0).and_then(|own| records.remove(&own));
        record.into_iter().chain([*run])
    };
    runs.iter().flat_map(with_record).collect()
}

/// The first of these runs that is less than `days` before `end`.
fn first_within(runs: &[&RunInfo], end: Time, days: f64) -> usize {
    runs.partition_point(|run| {
        (end.micros() - run.time().micros()) as f64 >= days * Time::MICROS_A_DAY as f64
    })
}

impl<'a> Windows<'a> {
    /// One for each line of history that has runs enough, and how many runs those others have.
    pub fn all(
        runs: Vec<&'a RunInfo>,
        mut own_base: Option<Vec<&'a RunInfo>>,
        options: &WindowOptions,
    ) -> (Vec<Self>, usize) {
        let mut lines = BTreeMap::<_, Vec<_>>::new();
        for run in
            runs.into_iter().filter(|run| options.until.is_none_or(|until| run.time() <= until))
        {
            lines.entry(run.series().line()).or_default().push(run);
        }
        own_base
            .iter_mut()
            .chain(lines.values_mut())
            .for_each(|runs| runs.sort_by_key(|run| run.order()));
        let (mut all, mut unused) = (Vec::new(), 0);
        for (line, runs) in lines {
            match Self::new(line, &runs, own_base.as_deref(), options) {
                Some(windows) => all.push(windows),
                None => unused += without_repeats(&runs).len(),
            }
        }
        (all, unused)
    }

    fn new(
        line: Tags,
        all: &[&'a RunInfo],
        whole_base: Option<&[&'a RunInfo]>,
        options: &WindowOptions,
    ) -> Option<Self> {
        let (runs, own_base) = (without_repeats(all), whole_base.map(without_repeats));
        let (runs, own_base) = (runs.as_slice(), own_base.as_deref());
        let end = options.until.or(runs.last().map(|run| run.time()))?;
        let recent_days = options.recent_days.unwrap_or(DEFAULT_RECENT_DAYS);
        let mut first_recent = first_within(runs, end, recent_days);
        if options.recent_days.is_none() {
            first_recent = match (own_base, first_recent) {
                (Some(_), first) => first.min(runs.len().saturating_sub(MIN_RECENT)),
                // A history that is hardly longer than the window is its own base.
                (None, first) if first < MIN_BASE.min(runs.len() / 3) => {
                    runs.len() - (runs.len() / 3).max(MIN_RECENT.min(runs.len() / 2))
                }
                (None, first) => first.min(runs.len() - MIN_RECENT.min(runs.len() / 2)),
            };
        }
        let (earlier, recent) = runs.split_at(first_recent);
        let (base, days) =
            (own_base.unwrap_or(earlier), options.base_days.unwrap_or(DEFAULT_BASE_DAYS));
        let mut first_base = match own_base {
            Some(base) => first_within(base, base.last()?.time(), days),
            None => first_within(base, end, recent_days + days),
        };
        if options.base_days.is_none() {
            first_base = first_base.min(base.len().saturating_sub(MIN_BASE));
        }
        let base = &base[first_base..];
        if recent.is_empty() || base.len() + recent.len() < MIN_RUNS {
            return None;
        }
        let (base, recent) =
            (with_repeats(base, whole_base.unwrap_or(all)), with_repeats(recent, all));
        Some(Self::of(line, &base, &recent, own_base.is_some()))
    }

    pub(super) fn of(
        line: Tags,
        base: &[&'a RunInfo],
        recent: &[&'a RunInfo],
        has_own_base: bool,
    ) -> Self {
        let (cells, cell_of) = places::cells(base, recent, has_own_base);
        let subsets = places::subsets(&cells);
        let mut subsets_of = vec![Vec::new(); cells.len()];
        for (index, subset) in subsets.iter().enumerate() {
            subset.cells.iter().for_each(|cell| subsets_of[*cell].push(index));
        }
        Self {
            line,
            runs: [base, recent].concat(),
            first_recent: base.len(),
            has_own_base,
            cells,
            cell_of,
            subsets,
            subsets_of,
        }
    }

    /// The recent window is the slice after the base's last.
    pub(super) fn slice_of(&self, run: usize) -> usize {
        if run >= self.first_recent { SLICES } else { run * SLICES / self.first_recent }
    }

    pub fn describe(&self) -> String {
        let (base, recent) = self.runs.split_at(self.first_recent);
        against(&without_repeats(recent), &without_repeats(base))
    }
}

pub(super) fn against(runs: &[&RunInfo], base: &[&RunInfo]) -> String {
    let period = |runs: &[&RunInfo]| match runs.first().zip(runs.last()) {
        Some((first, last)) => format!(
            "{} from {} to {}",
            count(runs.len(), "run"),
            first.time().day(),
            last.time().day()
        ),
        None => "no base".into(),
    };
    format!("{} against {}", period(runs), period(base))
}
