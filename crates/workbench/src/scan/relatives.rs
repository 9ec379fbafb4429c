//! A benchmark may have its past under another name: it was renamed, or github-action-benchmark published it.
//!
//! Each series stays what it is, and borrows the runs that its relatives have before and after its own. A finding
//! belongs to the series that has its first run, so importing a relative changes no id.

use std::collections::{BTreeMap, HashMap};

use driftbook_model::{Benchmark, Measure, Result, RunInfo, RunRole, SeriesSettings, Tags};
use driftbook_store::Session;

use super::{BenchmarkRuns, processors::without_processor};

/// A value, with its run's position.
pub(super) type Point = (usize, f64);

/// By measure, and then by place.
pub(super) type Borrowed = HashMap<Measure, HashMap<usize, Vec<Point>>>;

/// A measure's position among the stored ones, and a place's.
type SeriesId = (usize, usize);

pub(crate) fn is_published(run: &RunInfo) -> bool {
    run.format == "data-js"
}

/// Without the `-4` by which Go says how many CPUs it had.
fn bare(name: &str) -> &str {
    let cut = name
        .rsplit_once('-')
        .filter(|(_, cpus)| name.starts_with("Benchmark") && cpus.parse::<u32>().is_ok());
    cut.map_or(name, |(name, _)| name)
}

/// The number that [`bare`] takes off. The action may have added a package after it.
fn cpus(name: &str) -> Option<u32> {
    let own = name.split(' ').next().filter(|own| own.starts_with("Benchmark"))?;
    own.rsplit_once('-')?.1.parse().ok()
}

/// The action has its own punctuation for parameters and packages.
fn words(parts: &[&str]) -> String {
    let words = parts.iter().flat_map(|part| part.split(|letter: char| !letter.is_alphanumeric()));
    Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ")
}

fn is_called(benchmark: &Benchmark, name: &str) -> bool {
    let title = Benchmark { scope: String::new(), name: bare(&benchmark.name).into() };
    [&benchmark.to_string(), &benchmark.name, benchmark.title(), &title.name, title.title()]
        .contains(&name)
}

/// A series' past, and whether that is a rate where the series is a time.
#[derive(Clone, Copy)]
pub(crate) struct Past<T> {
    pub series: T,
    pub is_inverse: bool,
}

/// The series among which a benchmark's past is looked for, each with what the caller knows it by.
pub(crate) struct Pasts<'a, T> {
    published: HashMap<String, Vec<(&'a Measure, T)>>,
    renamed: Vec<(&'a Measure, T, &'a str)>,
}

impl<'a, T: Copy> Pasts<'a, T> {
    /// Each series comes with whether it [`is_published`].
    pub fn of(
        series: impl Iterator<Item = (&'a Measure, T, bool)>,
        settings: &'a SeriesSettings,
    ) -> Self {
        let mut pasts = Self { published: HashMap::new(), renamed: Vec::new() };
        for (measure, id, is_published) in series {
            if is_published {
                let name = &measure.benchmark.name;
                let (own, added) = name.split_once(' ').unwrap_or((name, ""));
                pasts.published.entry(words(&[bare(own), added])).or_default().push((measure, id));
            }
            let names =
                settings.renamed.iter().filter(|(old, _)| is_called(&measure.benchmark, old));
            pasts.renamed.extend(names.map(|(_, new)| (measure, id, new.as_str())));
        }
        pasts
    }

    /// None where several fit, as when two suites of a `data.js` have the name.
    pub fn published(&self, own: &Measure, fits: impl Fn(T) -> bool) -> Option<Past<T>> {
        let (scope, name) = (own.benchmark.scope.as_str(), bare(&own.benchmark.name));
        let keys = [words(&[name, scope]), words(&[scope, name]), words(&[name])];
        let named = keys.iter().find_map(|key| self.published.get(key))?;
        let with = |metric: &str, unit: &str, is_inverse| {
            let alike = named
                .iter()
                .filter(|(other, id)| other.metric == metric && other.unit == unit && fits(*id));
            // `-cpu 1,2,4` gives several of one name. Go prints no number for one CPU.
            let own_cpus = cpus(&own.benchmark.name).unwrap_or(1);
            let with_as_many =
                alike.clone().filter(|(other, _)| cpus(&other.benchmark.name) == Some(own_cpus));
            only(alike)
                .or_else(|| only(with_as_many))
                .map(|(_, series)| Past { series: *series, is_inverse })
        };
        with(&own.metric, &own.unit, false)
            .or_else(|| with("throughput", "ops/s", true).filter(|_| own.metric == "time"))
    }

    pub fn renamed(&self, own: &Measure, fits: impl Fn(T) -> bool) -> Option<Past<T>> {
        let old = self.renamed.iter().filter(|(other, id, new)| {
            *other != own
                && (&other.metric, &other.unit) == (&own.metric, &own.unit)
                && is_called(&own.benchmark, new)
                && fits(*id)
        });
        let in_scope =
            only(old.clone().filter(|(other, ..)| other.benchmark.scope == own.benchmark.scope));
        in_scope.or(only(old)).map(|(_, series, _)| Past { series: *series, is_inverse: false })
    }
}

fn only<T>(mut all: impl Iterator<Item = T>) -> Option<T> {
    all.next().filter(|_| all.next().is_none())
}

/// A `data.js` names no branch, and is of the main one unless it was imported with another.
fn continues(own: &Tags, published: &Tags) -> bool {
    let is_main = own
        .get("branch")
        .is_none_or(|branch| ["main", "master", "trunk"].contains(&branch.as_str()));
    (is_main || published.contains_key("branch"))
        && published
            .iter()
            .all(|(key, value)| own.get(key).map_or(key != "branch", |own| own == value))
}

pub(super) fn borrowed(session: &Session, runs: &BenchmarkRuns) -> Result<Borrowed> {
    let published = runs.infos.iter().filter(|run| is_published(run)).count();
    if runs.settings.renamed.is_empty() && [0, runs.infos.len()].contains(&published) {
        return Ok(Borrowed::new());
    }
    let measures = session.measures()?;
    let series = session.series(&Vec::from_iter(&measures), &runs.keys, &runs.place_of)?;
    let series: BTreeMap<SeriesId, usize> =
        series.into_iter().map(|[measure, place, _, last]| ((measure, place), last)).collect();
    let described = series
        .iter()
        .map(|(id, last)| (&measures[id.0].measure, *id, is_published(&runs.infos[*last])));
    let pasts = Pasts::of(described, &runs.settings);
    let past = |(id, last): (&SeriesId, &usize)| {
        let (measure, run) = (&measures[id.0].measure, &runs.infos[*last]);
        let goes_on = |old: SeriesId| {
            !is_published(run)
                && run.role == RunRole::MainLine
                && continues(&runs.places[id.1], &runs.places[old.1])
        };
        Some((
            *id,
            pasts
                .renamed(measure, |old| old.1 == id.1)
                .or_else(|| pasts.published(measure, goes_on))?,
        ))
    };
    let mut links: Vec<_> = series.iter().filter_map(past).collect();
    // Where two jobs or systems have the name, nothing says which of them was published.
    let kind =
        |id: &SeriesId| without_processor(&runs.places[id.1]).unwrap_or(runs.places[id.1].clone());
    let mut heirs = HashMap::<_, Vec<_>>::new();
    links.iter().for_each(|(id, past)| heirs.entry(past.series).or_default().push(kind(id)));
    links.retain(|(id, past)| heirs[&past.series].iter().all(|other| *other == kind(id)));
    links.sort_by_key(|(_, past)| series[&past.series]);

    let mut needed: Vec<_> = links.iter().flat_map(|(id, past)| [id.0, past.series.0]).collect();
    needed.sort_unstable();
    needed.dedup();
    let samples =
        session.samples(&Vec::from_iter(needed.iter().map(|own| &measures[*own])), &runs.keys)?;
    let positions: HashMap<_, _> =
        runs.infos.iter().enumerate().map(|(at, run)| (&run.run_id, at)).collect();
    let mut own = HashMap::<SeriesId, Vec<Point>>::new();
    for (measure, samples) in needed.into_iter().zip(samples) {
        for history in runs.histories(&measures[measure], samples) {
            let points: Vec<_> =
                history.runs.iter().map(|run| positions[&run.run_id]).zip(history.values).collect();
            own.insert((measure, runs.place_of[points[0].0]), points);
        }
    }
    let mut whole = own.clone();
    let onwards = links.iter().map(|(id, past)| (past.series, *id, past.is_inverse, true));
    let backwards = links.iter().rev().map(|(id, past)| (*id, past.series, past.is_inverse, false));
    for (from, to, is_inverse, lends_past) in onwards.chain(backwards) {
        let (Some(lent), Some(points)) = (whole.get(&from).cloned(), whole.get_mut(&to)) else {
            continue;
        };
        let edge = &runs.infos[if lends_past { points[0].0 } else { points[points.len() - 1].0 }];
        let is_beyond = |(at, _): &Point| {
            let run = &runs.infos[*at];
            (run.order() < edge.order()) == lends_past && run.anchor() != edge.anchor()
        };
        let lent = lent
            .into_iter()
            .filter(is_beyond)
            .map(|(at, value)| (at, if is_inverse { value.recip() } else { value }));
        points.extend(lent.filter(|(_, value)| value.is_finite()));
        points.sort_by_key(|(at, _)| *at);
    }
    let mut borrowed = Borrowed::new();
    for (id, mut points) in whole {
        points.retain(|(at, _)| own[&id].binary_search_by_key(at, |(own, _)| *own).is_err());
        if !points.is_empty() {
            borrowed.entry(measures[id.0].measure.clone()).or_default().insert(id.1, points);
        }
    }
    Ok(borrowed)
}
