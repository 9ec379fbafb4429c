//! Where the measured commits stand, and which runs each has.

use std::collections::HashMap;

use driftbook_model::{CommitRange, RunId, RunInfo, RunRole, Signal, Tags, Time};

use crate::groups::first_runs;

/// A branch, a repository and a pull request. No cause reaches from one line into another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Line<'a>(pub [Option<&'a String>; 3]);

impl<'a> Line<'a> {
    pub fn of_run(run: &'a RunInfo) -> Self {
        Self([run.branch.as_ref(), run.tags.get("repo"), run.tags.get("pr")])
    }

    pub fn of_tags(tags: &'a Tags) -> Self {
        Self(["branch", "repo", "pr"].map(|key| tags.get(key)))
    }
}

pub struct CommitOrder<'a> {
    runs: HashMap<&'a RunId, &'a RunInfo>,
    ranks: HashMap<&'a str, usize>,
    /// The runs of the commit at each rank.
    runs_at: Vec<Vec<&'a RunInfo>>,
    /// In order, and each once.
    benchmark_times: HashMap<Line<'a>, Vec<Time>>,
}

impl<'a> CommitOrder<'a> {
    pub fn of(runs: &'a [RunInfo]) -> Self {
        let mut firsts = Vec::from_iter(first_runs(runs));
        firsts.sort_by_key(|(_, run)| run.order());
        let ranks: HashMap<_, _> = firsts.iter().map(|(commit, _)| *commit).zip(0..).collect();
        let mut runs_at = vec![Vec::new(); ranks.len()];
        let mut benchmark_times = HashMap::<_, Vec<_>>::new();
        for run in runs {
            if let Some(rank) = run.commit_sha.as_deref().and_then(|commit| ranks.get(commit)) {
                runs_at[*rank].push(run);
            }
            if run.signal == Signal::Benchmark {
                benchmark_times.entry(Line::of_run(run)).or_default().push(run.time());
            }
        }
        for times in benchmark_times.values_mut() {
            times.sort_unstable();
            times.dedup();
        }
        let runs = runs.iter().map(|run| (&run.run_id, run)).collect();
        Self { runs, ranks, runs_at, benchmark_times }
    }

    pub fn run(&self, id: &RunId) -> Option<&'a RunInfo> {
        self.runs.get(id).copied()
    }

    pub fn rank(&self, commit: &str) -> Option<usize> {
        self.ranks.get(commit).copied()
    }

    /// The ranks of the first and the last measured commit that it holds.
    pub fn span(&self, range: &CommitRange) -> Option<(usize, usize)> {
        let (from, to) = (self.rank(&range.from)?, self.rank(&range.to)?);
        (from < to).then_some((from + 1, to))
    }

    /// Whether the series of `run` measured a commit from the rank `from` on, before its own.
    pub fn measured_since(&self, run: &RunInfo, from: usize) -> bool {
        let own = run.commit_sha.as_deref().and_then(|commit| self.rank(commit));
        let between = own.and_then(|own| self.runs_at.get(from..own)).unwrap_or_default();
        let place = run.place();
        between.iter().flatten().any(|other| other.signal == run.signal && other.place() == place)
    }

    /// A run of each commit of the range that was measured on this line, oldest first.
    pub fn measured(&self, range: &CommitRange, line: Line) -> Vec<&'a RunInfo> {
        let within = self.span(range).map_or(&[][..], |(first, last)| &self.runs_at[first..=last]);
        let is_own =
            |run: &&RunInfo| Line::of_run(run) == line && run.role != RunRole::ComparisonSide;
        within.iter().filter_map(|runs| runs.iter().copied().find(is_own)).collect()
    }

    /// How many times the line's benchmarks had run before `time`.
    pub fn benchmark_runs_before(&self, line: Line<'a>, time: Time) -> usize {
        self.benchmark_times.get(&line).map_or(0, |times| times.partition_point(|own| *own < time))
    }
}
