//! Finds the commits at which a benchmark or a test changed. It does no I/O: a [`Bench`] runs the commits.
//!
//! Commits are only ever compared in pairs, run one after the other in random order. A drifting machine so cancels
//! out, and between equal commits either sign of the difference is as likely, which is all that the tests assume.

mod differences;
mod graph;
mod posterior;
mod record;
mod reproduce;
mod search;

pub use differences::Estimate;
use driftbook_model::Result;
pub use graph::Graph;
pub use record::{Entry, Kind, Reading, Readings, Record};
pub use search::search;

/// What a search needs from the world.
pub trait Bench {
    /// Builds a commit and warms it up, unless it is ready. `other` has to stay ready. False if it does not build or run.
    fn prepare(&mut self, commit: &str, other: &str) -> Result<bool>;

    /// One execution of a prepared commit. None if it gave no result.
    fn execute(&mut self, commit: &str) -> Result<Option<Readings>>;

    /// Stores an entry, so that a later search can start from it.
    fn keep(&mut self, entry: &Entry) -> Result<()>;

    fn is_out_of_time(&self) -> bool;

    /// Called before each pair.
    fn report(&mut self, status: &Status);
}

/// What to look for.
#[derive(Clone, Copy, Debug)]
pub struct Goal {
    /// The least change of a benchmark that matters, as a fraction.
    pub min_effect: f64,
    /// The least change of a test's failure rate that matters, as a fraction.
    pub min_failure_rate: f64,
    /// Whether the value is known to have risen or fallen. Otherwise a change for the worse is preferred.
    pub rose: Option<bool>,
    /// For the order within pairs.
    pub seed: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Status {
    pub stage: Stage,
    /// How many pairs and builds are likely still needed.
    pub pairs_left: usize,
    pub builds_left: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Stage {
    Reproducing,
    /// So many commits hold nearly all of the probability.
    Narrowing(usize),
    Confirming(String),
    EnteringMerge(String),
    CheckingTheRest,
}

/// How one subject differs between two commits.
#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    pub subject: String,
    pub kind: Kind,
    /// The usual value on each side, or the failure rate.
    pub before: f64,
    pub after: f64,
    /// The logarithm of the ratio, or the difference of the failure rates.
    pub estimate: Estimate,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Culprit {
    pub commit: String,
    pub parent: String,
    pub difference: Difference,
}

/// Why a change was not narrowed to one commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// The commits in between do not build or run.
    Unusable,
    /// No one commit stands out of the noise, as when many add a little each.
    NoClearStep,
    OutOfTime,
}

/// All that a search found.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Conclusion {
    /// Between the two ends. None if they were never both measured.
    pub ends: Option<Difference>,
    pub is_reproduced: bool,
    /// Oldest first.
    pub culprits: Vec<Culprit>,
    /// The commits that may hold a change which no culprit explains, oldest first.
    pub candidates: Vec<String>,
    pub obstacle: Option<Obstacle>,
}
