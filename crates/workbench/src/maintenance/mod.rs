//! Checking a workspace, rebuilding its store, and what takes its space.

mod doctor;
mod downloads;
mod space;

pub use doctor::{Checkup, Treatment};
pub use downloads::Downloads;
pub use space::Space;
