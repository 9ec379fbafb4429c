//! All that is particular to OpenShift's CI: its tables in BigQuery, the checks on queries of them, and the parts of
//! them that a mirror holds. Nothing here does I/O.

mod checks;
mod holdings;
mod needs;
mod portion;
mod row_count;
mod runs;
mod tables;
mod wanted;

pub use checks::{OpenShift, names_ci_table};
pub use holdings::{Held, Holdings, described};
pub use needs::portions;
pub use portion::{HeldSlice, Portion};
pub use row_count::{RowCount, row_count};
pub use runs::{describe_mirrored, role_of};
pub use tables::{CiTable, DATASETS, Detail, LEGACY_COLUMNS, PROJECT};
pub use wanted::{WantedDays, query_for};
