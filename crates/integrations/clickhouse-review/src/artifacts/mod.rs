//! The files that a job of ClickHouse's performance CI leaves.
//!
//! Artifacts are the one place where a file's name counts, since only the name tells the old server's
//! file from the new one's, and several have to be read together.

mod logs;
mod measurements;
mod reading;
mod traces;
mod tsv;

pub use reading::{Artifact, read_artifacts};
