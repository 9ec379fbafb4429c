//! Local copies of parts of a warehouse's tables.

use crate::{Day, Time};

/// The least piece of a table: at most one day, release, job and test.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slice {
    pub day: Option<Day>,
    pub only: [Option<String>; 3],
}

impl Slice {
    pub fn contains(&self, other: &Self) -> bool {
        self.day == other.day
            && self.only.iter().zip(&other.only).all(|(own, other)| own.is_none() || own == other)
    }
}

/// A slice that the mirror holds. Only the warehouse's integration knows what the names stand for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MirroredSlice {
    pub dataset: String,
    pub table: String,
    pub slice: Slice,
    pub detail: String,
    pub fetched_at: Time,
}

/// How fetched rows take the place of what the mirror had of one table.
#[derive(Clone, Debug)]
pub struct MirrorUpdate {
    pub dataset: String,
    pub table: String,
    pub columns: Vec<&'static str>,
    /// The columns that a slice's day and its `only` are about.
    pub day_column: Option<&'static str>,
    pub filter_columns: Option<[&'static str; 3]>,
    /// Rows in these slices are replaced, unless they are in `spared` too.
    pub replaced: Vec<Slice>,
    pub spared: Vec<Slice>,
    /// All that is held afterwards, on the days of `replaced`.
    pub held: Vec<MirroredSlice>,
}
