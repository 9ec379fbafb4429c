//! All that is particular to ClickHouse's performance CI: its dashboard, its artifacts, and the rules by which a
//! changed row of a pull request is called real. It opens no database.

pub mod artifacts;
pub mod dashboard;
mod filter;
#[cfg(feature = "client")]
pub mod gathering;
pub mod perf_ci;
pub mod verdict;

pub use filter::{RowFilter, words};
