//! The two tables by which a changed row is judged. In each, the first line that fits applies.

use crate::perf_ci::MasterCounts;
use driftbook_model::Change;

/// At least 3 times, or in more than 1% of runs.
pub fn often(times: u64, runs: u64) -> bool {
    times >= 3 || times * 100 > runs
}

pub const UNSTABLE_ON_MASTER: &str = "unstable on master";
pub const NO_MASTER_DATA: &str = "no master data";
pub const TOO_LITTLE_MASTER_HISTORY: &str = "too little master history";

pub fn master_class(
    is_slower: bool,
    MasterCounts { runs, slower, faster, unstable }: MasterCounts,
) -> &'static str {
    let same_way = if is_slower { slower } else { faster };
    #[rustfmt::skip]
    let table = [
        (runs == 0,                              NO_MASTER_DATA),
        (unstable >= 5 || unstable * 100 > runs, UNSTABLE_ON_MASTER),
        (is_slower && often(slower, runs),       "flaky or slower on master"),
        (!is_slower && often(slower, runs),      "fixes known master regression"),
        (!is_slower && often(faster, runs),      "flaky or faster on master"),
        (same_way > 0,                           "rarely on master"),
        (is_slower && runs >= 50,                "new in PR"),
        (runs >= 50,                             "new improvement"),
    ];
    table.into_iter().find(|(fits, _)| *fits).map_or(TOO_LITTLE_MASTER_HISTORY, |(_, class)| class)
}

/// What the evidence comes to. None is for evidence that is missing.
#[derive(Clone, Copy, Default)]
pub struct Facts {
    pub is_local_only: bool,
    pub is_slower: bool,
    /// Whether another run shows it in the same direction. None without a second run.
    pub repeats: Option<bool>,
    pub flips: bool,
    pub is_gone: bool,
    /// It is gone, and no run of the last commit that showed it is clean.
    pub is_gone_with_a_commit: bool,
    /// Many times its threshold.
    pub is_far_over: bool,
    pub has_tier: bool,
    /// True for a tier that confirms it, and false for noise.
    pub tier_confirms: Option<bool>,
    pub is_beyond_spread: Option<bool>,
    pub is_unstable_on_master: bool,
    /// In the row's own direction.
    pub is_flaky_on_master: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    LocalOnly,
    UnstableTest,
    Fixed,
    Undone,
    LikelyNoise,
    RealRegression,
    RealImprovement,
    NotEnoughEvidence,
    NeedsRerun,
}

pub fn verdict(it: Facts) -> Verdict {
    let pillars = [it.repeats, it.tier_confirms, it.is_beyond_spread];
    let holding = pillars.iter().filter(|pillar| **pillar == Some(true)).count();
    let is_real = holding >= 2 && !pillars.contains(&Some(false)) && !it.is_flaky_on_master;
    // That later commits lack it does not speak against it, if it is they that took it away.
    let was_real = holding + usize::from(it.is_far_over) >= 2
        && ![it.tier_confirms, it.is_beyond_spread].contains(&Some(false))
        && !it.is_flaky_on_master;
    let is_mended = it.is_gone_with_a_commit && was_real;
    let is_noise = it.tier_confirms == Some(false) && it.is_beyond_spread == Some(false);
    #[rustfmt::skip]
    let table = [
        (it.is_local_only,                                                      Verdict::LocalOnly),
        (it.flips || (it.is_unstable_on_master && it.repeats != Some(true)),    Verdict::UnstableTest),
        (is_mended && it.is_slower,                                             Verdict::Fixed),
        (is_mended,                                                             Verdict::Undone),
        (it.is_gone || is_noise,                                                Verdict::LikelyNoise),
        (is_real && it.is_slower,                                               Verdict::RealRegression),
        (is_real,                                                               Verdict::RealImprovement),
        (it.repeats.is_none() && !it.has_tier && it.is_beyond_spread.is_none(), Verdict::NotEnoughEvidence),
    ];
    table.into_iter().find(|(fits, _)| *fits).map_or(Verdict::NeedsRerun, |(_, verdict)| verdict)
}

impl Verdict {
    /// Its name, its change unless the file says, and what to do next.
    pub fn meaning(self) -> (&'static str, Option<Change>, &'static str) {
        match self {
            Self::LocalOnly => {
                ("local-only evidence", None, "Check it against the dashboard, or rerun the job.")
            }
            Self::UnstableTest => (
                "unstable test",
                Some(Change::Unstable),
                "Do not hold the PR for it; report the query as unstable.",
            ),
            Self::Fixed => (
                "fixed by a later commit",
                Some(Change::Regression),
                "Nothing, as long as the later commit stays in the PR.",
            ),
            Self::Undone => (
                "undone by a later commit",
                Some(Change::Improvement),
                "Check whether the later commit was meant to give up the speedup.",
            ),
            Self::LikelyNoise => (
                "likely noise",
                Some(Change::Noise),
                "Nothing, unless it comes back in a later run.",
            ),
            Self::RealRegression => (
                "real regression",
                Some(Change::Regression),
                "Profile the query on both commits, starting from any frames and touched files listed here.",
            ),
            Self::RealImprovement => (
                "real improvement",
                Some(Change::Improvement),
                "Check that the query still does the same work.",
            ),
            Self::NotEnoughEvidence => (
                "not enough evidence",
                Some(Change::Inconclusive),
                "Rerun the job, and review again once the dashboard has history for it.",
            ),
            Self::NeedsRerun => (
                "needs rerun",
                Some(Change::Inconclusive),
                "Rerun the performance job on the same commit.",
            ),
        }
    }
}
