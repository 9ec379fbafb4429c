//! Starts a benchmark's commands, times them, and sees that none outlives Driftbook. It also decides which
//! commits a bisection runs.

pub mod bisect;
mod process;
pub mod simulation;

pub use process::{Captured, Ending, Finished, ShellCommand, Usage};
