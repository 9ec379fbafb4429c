//! The parts of the tables that a mirror holds.

use driftbook_model::{Column, Day, Error, MirrorUpdate, MirroredSlice, Result, Slice, Time};
use serde::{Deserialize, Serialize};

use crate::{CiTable, Detail};

/// How the store spells [`Detail::Messages`]. Its plain name there stands for what version 0.1 fetched.
const WITH_CONTENT: &str = "messages_and_content";
const CONTENT: &str = "failure_content";
/// A range longer than this has several days in a job.
const MAX_JOBS: usize = 400;

/// Some rows and columns of one table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Portion {
    pub dataset: String,
    pub table: CiTable,
    /// It is `junit_pr` in place of `junit`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub of_presubmits: bool,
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
    pub of_presubmits: bool,
    pub slice: Slice,
    pub detail: Detail,
    /// Version 0.1 fetched messages without `failure_content`, which has their text.
    pub lacks_content: bool,
    pub fetched_at: Time,
}

impl Portion {
    pub fn columns(&self) -> Vec<&'static str> {
        self.table.columns().filter(|name| self.table.detail_of(name) <= self.detail).collect()
    }

    pub fn table_name(&self) -> String {
        self.table.name(self.of_presubmits)
    }

    /// What each job fetches. Tests come a day at a time, since BigQuery limits the size of one result.
    pub fn jobs(&self) -> Vec<Self> {
        let has_tests = matches!(self.table, CiTable::Junit | CiTable::JunitDaily);
        let Some((first, last)) = self.days.filter(|_| has_tests) else {
            return vec![self.clone()];
        };
        let days: Vec<_> = first.through(last).collect();
        let job =
            |days: &[Day]| Self { days: Some((days[0], days[days.len() - 1])), ..self.clone() };
        days.chunks(days.len().div_ceil(MAX_JOBS).max(1)).map(job).collect()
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
    /// and in more detail: those were paid for too. `fetched` are the columns that its rows have.
    pub fn update(
        &self,
        stored: Vec<MirroredSlice>,
        fetched: &[Column],
        fetched_at: Time,
    ) -> Result<MirrorUpdate> {
        let lacks_content =
            self.detail == Detail::Messages && fetched.iter().all(|column| column.name != CONTENT);
        let mut columns = self.columns();
        columns.retain(|name| !lacks_content || *name != CONTENT);
        let (slices, dataset) = (self.slices(), &self.dataset);
        let is_touched = |held: &HeldSlice| {
            held.dataset == *dataset
                && (held.table, held.of_presubmits) == (self.table, self.of_presubmits)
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

        let mirrored =
            |slice: &Slice, detail: Detail, lacks_content: bool, fetched_at| MirroredSlice {
                dataset: dataset.clone(),
                table: self.table_name(),
                slice: slice.clone(),
                detail: match detail {
                    Detail::Messages if !lacks_content => WITH_CONTENT.into(),
                    _ => detail.to_string(),
                },
                fetched_at,
            };
        let old = kept
            .iter()
            .map(|held| mirrored(&held.slice, held.detail, held.lacks_content, held.fetched_at));
        let new =
            slices.iter().map(|slice| mirrored(slice, self.detail, lacks_content, fetched_at));
        Ok(MirrorUpdate {
            dataset: dataset.clone(),
            table: self.table_name(),
            columns,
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
            let unknown = || {
                Error::other(format!("the mirror's record of {table} ({detail}) cannot be read"))
            };
            let (table, of_presubmits) = CiTable::named(&table).ok_or_else(unknown)?;
            let plain = detail.parse().ok();
            let with_content = (detail == WITH_CONTENT).then_some(Detail::Messages);
            Ok(Self {
                table,
                of_presubmits,
                detail: plain.or(with_content).ok_or_else(unknown)?,
                lacks_content: plain == Some(Detail::Messages),
                dataset,
                slice,
                fetched_at,
            })
        };
        stored.into_iter().map(read).collect()
    }
}
