//! What the mirror holds, against what is wanted of it.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use driftbook_model::{Day, Error, Remedy, Result, Slice, Time};
use serde::Serialize;
use ts_rs::TS;

use crate::{CiTable, Detail, HeldSlice, Portion};

/// A run is written when it ends, which is at most this many days after the day on which it started.
pub const RUN_DAYS: i64 = 2;

pub struct Holdings(BTreeMap<(CiTable, Option<Day>), Vec<HeldSlice>>);

/// Days of one table that are held alike.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Held {
    pub table: String,
    pub days: String,
    /// The release, job and test that it is limited to.
    pub only: String,
    pub detail: Detail,
    pub fetched_at: Time,
}

/// The last day that any of them reads.
fn last_day(portions: &[Portion]) -> Option<Day> {
    portions.iter().filter_map(|portion| portion.days).map(|(_, last)| last).max()
}

fn limits(only: &[Vec<String>; 3]) -> String {
    let named =
        ["release", "job", "test"].into_iter().zip(only).filter(|(_, values)| !values.is_empty());
    named
        .map(|(name, values)| format!("{name} {}", values.join(", ")))
        .collect::<Vec<_>>()
        .join("; ")
}

pub fn described(portion: &Portion) -> String {
    let days = portion.days.map(|(first, last)| {
        format!(" for {}", Day::spans(&first.through(last).collect::<Vec<_>>()))
    });
    let columns = match portion.detail {
        Detail::Messages => " with failure_message and failure_content",
        Detail::All => " with every column",
        _ => "",
    };
    let limits = Some(limits(&portion.only)).filter(|limits| !limits.is_empty());
    let limits = limits
        .or(portion.table.filter_columns().map(|_| "every release, job and test".into()))
        .map(|limits| format!(" ({limits})"));
    format!(
        "{}.{}{columns}{}{}",
        portion.dataset,
        portion.table_name(),
        days.unwrap_or_default(),
        limits.unwrap_or_default()
    )
}

impl Holdings {
    pub fn new(held: Vec<HeldSlice>) -> Self {
        let mut holdings = Self(BTreeMap::new());
        held.into_iter()
            .for_each(|one| holdings.0.entry((one.table, one.slice.day)).or_default().push(one));
        holdings
    }

    /// What holds the slice in enough detail.
    fn holding(&self, portion: &Portion, slice: &Slice) -> impl Iterator<Item = &HeldSlice> {
        let held = self.0.get(&(portion.table, slice.day)).into_iter().flatten();
        held.filter(move |held| {
            held.dataset == portion.dataset
                && held.of_presubmits == portion.of_presubmits
                && held.detail >= portion.detail
                && held.slice.contains(slice)
        })
    }

    /// When the slice was last fetched in enough detail.
    fn fetched(&self, portion: &Portion, slice: &Slice) -> Option<Time> {
        self.holding(portion, slice).map(|held| held.fetched_at).max()
    }

    fn lacks_content(&self, portion: &Portion, slice: &Slice) -> bool {
        portion.detail == Detail::Messages
            && self.holding(portion, slice).all(|held| held.lacks_content)
    }

    /// Whether nothing that matters up to `last` could still be added to the slice when it was fetched.
    fn is_whole(&self, portion: &Portion, slice: &Slice, last: Option<Day>) -> bool {
        let must_be_over = match portion.table {
            CiTable::Junit | CiTable::JunitDaily => slice.day,
            CiTable::Jobs | CiTable::JobLabels => slice.day.map(|day| day.plus(RUN_DAYS)).min(last),
            CiTable::JobVariants => last,
        };
        self.fetched(portion, slice).is_some_and(|time| Some(time.day()) > must_be_over)
    }

    /// The parts of `portion` for which `lacks` holds: as few as there are runs of days that lack the same.
    fn parts(portion: &Portion, lacks: impl Fn(&Slice) -> bool) -> Vec<Portion> {
        let mut parts: Vec<Portion> = Vec::new();
        let missing: Vec<_> = portion.slices().into_iter().filter(lacks).collect();
        for of_day in missing.chunk_by(|one, other| one.day == other.day) {
            let values = |index: usize| {
                of_day.iter().filter_map(|slice| slice.only[index].clone()).collect::<BTreeSet<_>>()
            };
            let (day, only) = (of_day[0].day, [0, 1, 2].map(|index| Vec::from_iter(values(index))));
            match (parts.last_mut(), day) {
                (Some(Portion { days: Some((_, last)), only: own, .. }), Some(day))
                    if last.plus(1) == day && *own == only =>
                {
                    *last = day
                }
                _ => {
                    parts.push(Portion { days: day.map(|day| (day, day)), only, ..portion.clone() })
                }
            }
        }
        parts
    }

    /// What has to be fetched for all of `wanted` to be held whole. No two of the parts repeat each other.
    pub fn missing(mut self, wanted: &[Portion]) -> Vec<Portion> {
        let (last, mut missing) = (last_day(wanted), Vec::<Portion>::new());
        let mut wanted = wanted.to_vec();
        wanted.sort_by_key(|portion| (Reverse(portion.detail), portion.days));
        for portion in &wanted {
            let parts = Self::parts(portion, |slice| {
                !self.is_whole(portion, slice, last) || self.lacks_content(portion, slice)
            });
            for (part, slice) in parts
                .iter()
                .flat_map(|part| part.slices().into_iter().map(move |slice| (part, slice)))
            {
                let planned = HeldSlice {
                    dataset: part.dataset.clone(),
                    table: part.table,
                    of_presubmits: part.of_presubmits,
                    lacks_content: false,
                    slice,
                    detail: part.detail,
                    fetched_at: Time::LAST,
                };
                self.0.entry((part.table, planned.slice.day)).or_default().push(planned);
            }
            missing.extend(parts);
        }
        missing
    }

    /// Fails unless the mirror gives the whole answer. Only today may be held in part, and a note says so.
    pub fn vouch_for(&self, wanted: &[Portion]) -> Result<Vec<String>> {
        let (last, today) = (last_day(wanted), Day::today());
        let (mut lacking, mut partial_since) = (Vec::new(), None::<Time>);
        for portion in wanted {
            let is_unfinished = |slice: &Slice| !self.is_whole(portion, slice, last);
            let fetched_today =
                |slice: &Slice| self.fetched(portion, slice).filter(|time| time.day() >= today);
            lacking.extend(
                Self::parts(portion, |slice| {
                    is_unfinished(slice) && fetched_today(slice).is_none()
                })
                .iter()
                .map(described),
            );
            partial_since = portion
                .slices()
                .iter()
                .filter(|slice| is_unfinished(slice))
                .filter_map(fetched_today)
                .chain(partial_since)
                .min();
        }
        if !lacking.is_empty() {
            lacking.dedup();
            let help = Remedy::FillMirror;
            let message = format!("the mirror lacks {}", lacking.join("; and "));
            return Err(Error::input(message).help(help));
        }
        let undated = wanted
            .iter()
            .filter(|_| last.is_none())
            .filter_map(|portion| self.fetched(portion, portion.slices().first()?))
            .min();
        let partial = partial_since.map(|time| {
            format!("Today is not over: the mirror has it only as of {} UTC.", time.to_minute())
        });
        let blank = wanted
            .iter()
            .flat_map(|portion| Self::parts(portion, |slice| self.lacks_content(portion, slice)));
        let blank = blank.map(|part| {
            format!(
                "Messages may be empty: the mirror was filled without failure_content, which has their text. \
                 --fetch-missing gets {}.",
                described(&part)
            )
        });
        Ok(partial
            .into_iter()
            .chain(blank)
            .chain(undated.map(|time| format!("The mirror has this from {}.", time.age())))
            .collect())
    }

    pub fn listed(&self) -> Vec<Held> {
        let mut groups = BTreeMap::<_, (Vec<Day>, Time)>::new();
        for held in self.0.values().flatten() {
            let is_partial = held.slice.day.is_some_and(|day| held.fetched_at.day() <= day);
            let only = limits(&held.slice.only.clone().map(Vec::from_iter));
            let group = groups
                .entry((
                    format!("{}.{}", held.dataset, held.table.name(held.of_presubmits)),
                    only,
                    held.detail,
                    is_partial,
                ))
                .or_insert((Vec::new(), held.fetched_at));
            group.0.extend(held.slice.day);
            group.1 = group.1.max(held.fetched_at);
        }
        let held =
            |((table, only, detail, is_partial), (days, fetched_at)): (_, (Vec<Day>, _))| Held {
                days: Day::spans(&days) + if is_partial { " (in part)" } else { "" },
                table,
                only,
                detail,
                fetched_at,
            };
        groups.into_iter().map(held).collect()
    }

    /// For DuckDB's own SQL on the mirror's views, whose needs are not worked out.
    pub fn caveat(&self, dataset: &str, words: &BTreeSet<String>) -> String {
        let is_named = |held: &Held| {
            held.table
                .split_once('.')
                .is_some_and(|(own, table)| own == dataset && words.contains(table))
        };
        let parts = self.listed().into_iter().filter(is_named).map(|held| {
            let columns = if matches!(held.detail, Detail::Rows | Detail::Messages) {
                "with the columns that were not fetched as NULL"
            } else {
                ""
            };
            [held.table.as_str(), &held.days, &held.only, columns]
                .into_iter()
                .filter(|part| !part.is_empty())
                .collect::<Vec<_>>()
                .join(", ")
        });
        match parts.collect::<Vec<_>>().join("; and ") {
            parts if parts.is_empty() => {
                format!("The mirror holds none of these tables of {dataset}.")
            }
            parts => format!("This covers only what the mirror holds: {parts}."),
        }
    }
}
