//! The files that people write, and the tables and reports that they take away.
//!
//! Everything here turns text into values or values into text. It opens no file and runs no query.

mod flame_graph;
mod investigation;
pub mod markdown;
mod report;
mod review;
mod saved_query;
mod table;

pub use flame_graph::{DrawnFrame, flame_svg};
pub use investigation::{Cell, FindingRef, Investigation};
pub use report::{Excerpt, Report};
pub use saved_query::SavedQuery;
pub use table::{TableFormat, write_failed};
