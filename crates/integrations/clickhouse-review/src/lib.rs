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

/// No pull request has this number, so the demo's review is never mixed with a real one.
pub const DEMO_PULL_REQUEST: u64 = 0;

/// As `PR 1234`.
pub fn pull_request_name(number: u64) -> String {
    if number == DEMO_PULL_REQUEST { "Demo PR".into() } else { format!("PR {number}") }
}
