//! What the mirror holds, against what is wanted of it.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use driftbook_model::{Day, Error, Result, Slice, Time};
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
        Detail::Messages => " with failure_message",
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
        portion.table,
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

    /// When the slice was last fetched in enough detail.
    fn fetched(&self, portion: &Portion, slice: &Slice) -> Option<Time> {
        let held = self.0.get(&(portion.table, slice.day)).into_iter().flatten();
        let fitting = held.filter(|held| {
            held.dataset == portion.dataset
                && held.detail >= portion.detail
                && held.slice.contains(slice)
        });
        fitting.map(|held| held.fetched_at).max()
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
            let parts = Self::parts(portion, |slice| !self.is_whole(portion, slice, last));
            for (part, slice) in parts
                .iter()
                .flat_map(|part| part.slices().into_iter().map(move |slice| (part, slice)))
            {
                let planned = HeldSlice {
                    dataset: part.dataset.clone(),
                    table: part.table,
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
            let help = "fetch just that with --fetch-missing, or ask the source itself with --on; \
                        `driftbook mirror` lists what is held";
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
        Ok(partial
            .into_iter()
            .chain(undated.map(|time| format!("The mirror has this from {}.", time.age())))
            .collect())
    }

    pub fn listed(&self) -> Vec<Held> {
        let mut groups = BTreeMap::<_, (Vec<Day>, Time)>::new();
        for held in self.0.values().flatten() {
            let is_partial = held.slice.day.is_some_and(|day| held.fetched_at.day() <= day);
            let only = limits(&held.slice.only.clone().map(Vec::from_iter));
            let group = groups
                .entry((format!("{}.{}", held.dataset, held.table), only, held.detail, is_partial))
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

#[cfg(test)]
mod tests {
    use super::*;

    fn portion(table: CiTable, days: [&str; 2], releases: &[&str]) -> Portion {
        let [first, last] = days.map(|day| format!("2026-05-{day}").parse().unwrap());
        let only = [releases.iter().map(ToString::to_string).collect(), Vec::new(), Vec::new()];
        Portion {
            dataset: "us".into(),
            table,
            days: Some((first, last)),
            only,
            detail: table.detail_of(""),
        }
    }

    fn holding(portion: &Portion, fetched_at: &str) -> Holdings {
        let fetched_at = format!("2026-05-{fetched_at}").parse().unwrap();
        let held = |slice| HeldSlice {
            dataset: "us".into(),
            table: portion.table,
            slice,
            detail: portion.detail,
            fetched_at,
        };
        Holdings::new(portion.slices().into_iter().map(held).collect())
    }

    #[test]
    fn only_the_missing_days_and_releases_are_fetched_and_a_day_that_was_not_over_is_missing() {
        let held = holding(&portion(CiTable::Junit, ["03", "06"], &["4.22"]), "06 23:59");
        let wanted = portion(CiTable::Junit, ["01", "07"], &["4.21", "4.22"]);
        assert!(
            held.vouch_for(&[portion(CiTable::Junit, ["03", "06"], &["4.22"])])
                .unwrap_err()
                .message
                .ends_with("for 2026-05-06 (release 4.22)")
        );
        let both: &[&str] = &["4.21", "4.22"];
        let expected = [(["01", "02"], both), (["03", "05"], &["4.21"]), (["06", "07"], both)];
        assert_eq!(
            held.missing(&[wanted.clone(), wanted]),
            expected.map(|(days, releases)| portion(CiTable::Junit, days, releases))
        );
    }

    #[test]
    fn runs_that_may_have_ended_since_are_fetched_again_when_the_range_grows() {
        let held = || holding(&portion(CiTable::Jobs, ["01", "05"], &[]), "06 00:30");
        assert_eq!(held().missing(&[portion(CiTable::Jobs, ["01", "05"], &[])]), []);
        assert_eq!(
            held().missing(&[portion(CiTable::Jobs, ["01", "07"], &[])]),
            [portion(CiTable::Jobs, ["04", "07"], &[])]
        );
    }
}
