//! The workspace's two databases, and the sandbox in which people's SQL runs.
//!
//! Nothing is held open between operations, so the window and any number of commands can share a
//! workspace. This crate knows no statistic, and no file format but Parquet, which DuckDB decodes.

mod catalog;

mod ci;
mod columns;
mod commits;
mod damage;
mod engine;
mod findings;
mod history;
mod lock;
mod migration;
mod mirror;
mod parquet;
mod records;
mod result_views;
mod result_writer;
mod results;
mod runs;
mod sandbox;
mod session;
mod signature;
mod state;

pub use catalog::{Cached, Catalog, PastQuery, SourceState, UserLedger};
pub use ci::{CiHistory, JOB_RECORD, TIMED_JOB_RECORD};
pub use findings::StoredFinding;
pub use history::{RunKey, Samples, StoredMeasure};
pub use lock::Lock;
pub use parquet::read_parquet;
pub use result_views::Arrangement;
pub use result_writer::ResultWriter;
pub use results::{ResultFile, Results};
pub use sandbox::{OwnTable, Sandbox, Surroundings, TableContent, View};
pub use session::{Session, Store};
