//! The parts of the tables that a mirror holds.

use driftbook_model::{Day, Error, MirrorUpdate, MirroredSlice, Result, Slice, Time};
use serde::{Deserialize, Serialize};

use crate::{CiTable, Detail};

/// Some rows and columns of one table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Portion {
    pub dataset: String,
    pub table: CiTable,
    /// The first and the last. None for a table without days.
    pub days: Option<(Day, Day)>,
    /// Releases, jobs and tests. An empty list stands for all.
    pub only: [Vec<String>; 3],
    pub detail: Detail,
}

/// A slice that the mirror holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HeldSlice {
    pub dataset: String,
    pub table: CiTable,
    pub slice: Slice,
    pub detail: Detail,
    pub fetched_at: Time,
}

impl Portion {
    pub fn columns(&self) -> Vec<&'static str> {
        self.table.columns().filter(|name| self.table.detail_of(name) <= self.detail).collect()
    }

    /// By day.
    pub fn slices(&self) -> Vec<Slice> {
        let days =
            self.days.map_or(vec![None], |(first, last)| first.through(last).map(Some).collect());
        let mut slices: Vec<_> =
            days.into_iter().map(|day| Slice { day, only: Default::default() }).collect();
        for (index, values) in self.only.iter().enumerate().filter(|(_, values)| !values.is_empty())
        {
            let narrowed = |slice: &Slice, value: &String| {
                let mut slice = slice.clone();
                slice.only[index] = Some(value.clone());
                slice
            };
            slices = slices
                .iter()
                .flat_map(|slice| values.iter().map(move |value| narrowed(slice, value)))
                .collect();
        }
        slices
    }

    /// Its rows take the place of whatever the mirror had of it, but for the rows of days that the mirror holds whole
    /// and in more detail: those were paid for too.
    pub fn update(&self, stored: Vec<MirroredSlice>, fetched_at: Time) -> Result<MirrorUpdate> {
        let (slices, dataset) = (self.slices(), &self.dataset);
        let is_touched = |held: &HeldSlice| {
            held.dataset == *dataset
                && held.table == self.table
                && slices.iter().any(|slice| slice.day == held.slice.day)
        };
        let (mut kept, mut finer) = (Vec::new(), Vec::new());
        for held in HeldSlice::all(stored)?.into_iter().filter(is_touched) {
            let is_whole = held.slice.day.is_some_and(|day| held.fetched_at.day() > day);
            match held.detail > self.detail {
                true if is_whole => finer.push(held.slice.clone()),
                false if !slices.iter().any(|slice| slice.contains(&held.slice)) => (),
                _ => continue,
            }
            kept.push(held);
        }

        let mirrored = |slice: &Slice, detail: Detail, fetched_at| MirroredSlice {
            dataset: dataset.clone(),
            table: self.table.to_string(),
            slice: slice.clone(),
            detail: detail.to_string(),
            fetched_at,
        };
        let old = kept.iter().map(|held| mirrored(&held.slice, held.detail, held.fetched_at));
        let new = slices.iter().map(|slice| mirrored(slice, self.detail, fetched_at));
        Ok(MirrorUpdate {
            dataset: dataset.clone(),
            table: self.table.to_string(),
            columns: self.columns(),
            day_column: self.table.partition_column(),
            filter_columns: self.table.filter_columns(),
            held: old.chain(new).collect(),
            replaced: slices,
            spared: finer,
        })
    }
}

impl HeldSlice {
    pub fn all(stored: Vec<MirroredSlice>) -> Result<Vec<Self>> {
        let read = |MirroredSlice { dataset, table, slice, detail, fetched_at }| {
            let unknown = |_| {
                Error::other(format!("the mirror's record of {table} ({detail}) cannot be read"))
            };
            Ok(Self {
                table: table.parse().map_err(unknown)?,
                detail: detail.parse().map_err(unknown)?,
                dataset,
                slice,
                fetched_at,
            })
        };
        stored.into_iter().map(read).collect()
    }
}
