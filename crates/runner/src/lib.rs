//! Starts a benchmark's commands, times them, and sees that none outlives Driftbook.

mod process;
pub mod simulation;

pub use process::{Captured, Ending, Finished, ShellCommand, Usage};
