//! Checking a workspace, rebuilding its store, and what takes its space.

mod doctor;
mod journal;
mod rebuild;
mod space;

pub use doctor::{Checkup, Treatment};
use journal::Imported;
pub(crate) use journal::Step;
pub use space::Space;
