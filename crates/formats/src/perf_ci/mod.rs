//! ClickHouse's performance CI: the dashboard's replies, and a job's artifacts.
//!
//! Artifacts are the one place where a file's name counts, since only the name tells the old server's
//! file from the new one's, and several have to be read together.

mod artifacts;
pub mod dashboard;
mod logs;
mod measurements;
mod traces;
mod tsv;

pub use artifacts::{Artifact, read_artifacts};
