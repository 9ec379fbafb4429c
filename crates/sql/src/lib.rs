//! What can be told from SQL without running it: its parameters, what it reads, what that may cost,
//! and how DuckDB would say the same. Nothing here does I/O.

mod checks;
mod depth;
mod google_sql;
mod reading;
mod text;
mod translate;
mod warehouse;

pub use checks::{Level, Partitioning, Remark};
pub use google_sql::{GoogleSql, Narrowed, TableName};
pub use reading::{Habit, Reading, Scan};
pub use text::{Rewritten, SqlText};
pub use warehouse::{KnownTable, TryColumns, Warehouse};
