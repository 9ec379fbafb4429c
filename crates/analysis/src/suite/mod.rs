//! What the machines did to a suite's timings, as numbers alone. `history::Suite` applies it to runs.
//!
//! Runners of different speed move all benchmarks of a run together, each by its own measure. So the other
//! benchmarks of a run predict a part of each one's noise, and that part can be taken out.

mod common;
mod factors;
mod recorded;
mod response;
pub mod rows;
mod small_matrix;
mod stripes;

pub use common::common_level;
pub use factors::Scores;
pub use recorded::{RecordedMachines, differ};
pub use stripes::{Effect, Stripes};

/// Fewer benchmarks cannot tell a change of one from a change of their machine.
pub const MIN_BENCHMARKS: usize = 4;
