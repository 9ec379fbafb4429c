//! Checking a workspace, rebuilding its store, and what takes its space.

mod answers;
mod doctor;
mod downloads;
mod journal;
mod rebuild;
mod space;

pub(crate) use answers::Answered;
pub use doctor::{Checkup, Treatment};
pub use downloads::Downloads;
pub(crate) use downloads::{REVIEWS, WEB, folder_name};
use journal::Imported;
pub(crate) use journal::Step;
pub use space::Space;
