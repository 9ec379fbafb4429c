//! Tables of which more is known than their metadata says.

use crate::{Reading, Remark, TableName};

/// An integration describes its tables with this, and brings the checks that are its own.
pub trait Warehouse: Sync {
    fn table(&self, name: &TableName) -> Option<KnownTable>;

    fn remarks(&self, reading: &Reading) -> Vec<Remark>;
}

#[derive(Clone, Debug)]
pub struct KnownTable {
    pub columns: Vec<&'static str>,
    pub partition_column: Option<&'static str>,
    /// Those that are unmaintained, so that filtering on them misleads.
    pub legacy_columns: &'static [&'static str],
    /// For the large table, which has a row for each try of a test.
    pub tries: Option<TryColumns>,
}

/// Rows that agree in one column of the test and in one of the run are tries of one test.
#[derive(Clone, Copy, Debug)]
pub struct TryColumns {
    pub test_name: &'static str,
    pub test_id: &'static str,
    pub run: &'static [&'static str],
}
