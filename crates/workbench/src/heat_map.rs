//! The suites that there are, and the heat map of one.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap, HashSet},
    ops::Range,
};

use driftbook_analysis::heat_map::Suite;
use driftbook_model::{
    Error, HeatMap, HeatMapOf, Result, RunId, RunInfo, RunRole, SuiteEntry, Tags, Work,
    units::count,
};
use driftbook_store::StoredMeasure;

use crate::{
    Workbench,
    scan::{BenchmarkRuns, variants},
};

const MAX_COLUMNS: usize = 300;
const DEFAULT_ROWS: usize = 120;
const MAX_ROWS: usize = 400;
/// Of the suites that a place could mean.
const MAX_NAMED: usize = 8;

fn in_words(place: &Tags) -> String {
    let tags: Vec<_> = place.iter().map(|(key, value)| format!("{key}={value}")).collect();
    if tags.is_empty() { "no branch, job or tag".into() } else { tags.join(" ") }
}

/// The position of the one place that is `wanted`, or else has all its tags.
fn place_meant(places: &[Tags], wanted: &Tags) -> Result<usize> {
    let has_all =
        |at: &usize| wanted.iter().all(|(key, value)| places[*at].get(key) == Some(value));
    let fitting: Vec<_> = (0..places.len()).filter(has_all).collect();
    match (places.iter().position(|place| place == wanted), &fitting[..]) {
        (Some(only), _) | (None, &[only]) => Ok(only),
        _ if places.is_empty() => Err(Error::input("no benchmark results are stored")),
        (None, []) => Err(Error::input(format!("no benchmark run has {}", in_words(wanted)))),
        (None, several) => {
            let own = variants(&several.iter().map(|at| &places[*at]).collect::<Vec<_>>());
            let names: Vec<_> = own.iter().take(MAX_NAMED).map(in_words).collect();
            let message = format!("there are {} suites: {}", several.len(), names.join("; "));
            Err(Error::input(message).help("say which by its branch, job or tags"))
        }
    }
}

/// The newest runs, unless the request names a last run or an event that they would not show.
fn columns_shown(runs: &[&RunInfo], of: &HeatMapOf) -> Range<usize> {
    let position =
        |id: &Option<RunId>| runs.iter().position(|run| Some(&run.run_id) == id.as_ref());
    let end = match (position(&of.until), position(&of.event)) {
        (Some(last), _) => last + 1,
        (None, Some(event)) => (event + MAX_COLUMNS * 2 / 3).max(MAX_COLUMNS).min(runs.len()),
        (None, None) => runs.len(),
    };
    end.saturating_sub(MAX_COLUMNS)..end
}

/// The measures to draw and how many of them are `first`. Others keep a third of the rows, to show the machine.
fn rows_shown<'a>(
    measures: &[&'a StoredMeasure],
    first: &[String],
    max_rows: usize,
) -> (Vec<&'a StoredMeasure>, usize) {
    let ranks: HashMap<_, _> = first.iter().enumerate().rev().map(|(at, own)| (own, at)).collect();
    let rank = |stored: &StoredMeasure| {
        let benchmark = &stored.measure.benchmark;
        let names = [benchmark.to_string(), benchmark.name.clone(), benchmark.title().into()];
        names.iter().find_map(|name| ranks.get(name).copied())
    };
    let (mut rows, others): (Vec<_>, Vec<_>) =
        measures.iter().copied().partition(|stored| rank(stored).is_some());
    rows.sort_by_cached_key(|stored| rank(stored));
    rows.truncate(max_rows - others.len().min(max_rows / 3));
    let (emphasised, room) = (rows.len(), others.len().min(max_rows - rows.len()));
    rows.extend((0..room).map(|index| others[index * others.len() / room]));
    (rows, emphasised)
}

impl Workbench {
    /// Those of the main line first, and then those with the most measurements.
    pub fn suites(&self, work: &Work) -> Result<Vec<SuiteEntry>> {
        let settings = self.workspace.settings()?;
        let runs = BenchmarkRuns::of(&self.index.read(work)?, &settings.series, |_| true)?;
        let mut by_place = BTreeMap::new();
        for (run, place) in runs.infos.iter().zip(&runs.place_of) {
            let (total, items, last) = by_place.entry(*place).or_insert((0, 0, run));
            (*total, *items, *last) = (*total + 1, *items + run.items, run);
        }
        let mut suites: Vec<_> = by_place.into_iter().collect();
        suites.sort_by_key(|(_, (_, items, last))| {
            (last.role == RunRole::PullRequest, Reverse((*items, last.time())))
        });
        let variants = variants(&runs.places.iter().collect::<Vec<_>>());
        let entry = |(place, (total, _, last)): (usize, (usize, _, &RunInfo))| SuiteEntry {
            place: runs.places[place].clone(),
            variant: variants[place].clone(),
            runs: total,
            last_run: last.time(),
        };
        Ok(suites.into_iter().map(entry).collect())
    }

    /// It reads only the rows and the runs that it shows, and its notes say what it left out.
    pub fn heat_map(&self, of: &HeatMapOf, work: &Work) -> Result<HeatMap> {
        let (settings, session) = (self.workspace.settings()?, self.index.read(work)?);
        let all = BenchmarkRuns::having(&session, &settings.series, &of.place)?;
        let place = place_meant(&all.places, &of.place)?;
        let own = all.infos.iter().zip(&all.place_of).filter(|(_, own)| **own == place);
        let own: Vec<_> = own.map(|(run, _)| run).collect();
        let columns = columns_shown(&own, of);
        let shown: HashSet<_> = own[columns.clone()].iter().map(|run| &run.run_id).collect();
        let runs = BenchmarkRuns::of(&session, &all.settings, |run| shown.contains(&run.run_id))?;

        let stored = session.measures()?;
        let stored: Vec<_> = stored.iter().collect();
        let present = session.series(&stored, &runs.keys, &runs.place_of)?;
        let mut measures: Vec<_> = present.iter().map(|[measure, ..]| stored[*measure]).collect();
        let metrics = metrics_of(&measures);
        let metric = of.metric.as_ref().or(metrics.first()).cloned().unwrap_or_default();
        if !metrics.contains(&metric) {
            return Err(Error::input(format!("these runs have no metric \"{metric}\""))
                .help(format!("they have {}", metrics.join(", "))));
        }
        let search = of.search.as_deref().unwrap_or_default().to_lowercase();
        measures.retain(|stored| {
            let name = format!("{} {metric}", stored.measure.benchmark).to_lowercase();
            stored.measure.metric == metric
                && search.split_whitespace().all(|word| name.contains(word))
        });
        let max_rows = of.max_rows.unwrap_or(DEFAULT_ROWS).clamp(1, MAX_ROWS);
        let (rows, emphasised) =
            rows_shown(&measures, of.first.as_deref().unwrap_or_default(), max_rows);
        let samples = rows.iter().zip(session.samples(&rows, &runs.keys)?);
        let histories: Vec<_> =
            samples.flat_map(|(measure, samples)| runs.histories(measure, samples)).collect();
        let suite = Suite::new(&runs.infos, &histories, of.event.as_ref());

        let rows_note = (rows.len() < measures.len()).then(|| {
            let how = match emphasised {
                0 => "evenly spread by name".into(),
                _ => format!("the {emphasised} in bold, and others evenly spread by name"),
            };
            format!("Showing {} of {}: {how}.", rows.len(), count(measures.len(), "benchmark"))
        });
        let columns_note = (columns.len() < own.len()).then(|| {
            let all = count(own.len(), "run");
            match own.len() - columns.end {
                0 => format!("Showing the newest {} of {all}.", columns.len()),
                later => format!("Showing {} of {all}, without the newest {later}.", columns.len()),
            }
        });
        let notes = [rows_note, columns_note, suite.unknown_directions(&settings.rules)];
        Ok(HeatMap {
            place: all.places[place].clone(),
            metric,
            metrics,
            columns: suite.columns(),
            rows: suite.rows(emphasised, &settings.rules),
            benchmarks: measures.len(),
            marks: suite.marks(),
            earlier: columns.start.checked_sub(1).map(|last| own[last].run_id.clone()),
            caption: suite.caption(),
            notes: notes.into_iter().flatten().collect(),
        })
    }
}

/// `time` first, and then those that most benchmarks have.
fn metrics_of(measures: &[&StoredMeasure]) -> Vec<String> {
    let mut counts = BTreeMap::<_, usize>::new();
    measures.iter().for_each(|stored| *counts.entry(&stored.measure.metric).or_default() += 1);
    let mut metrics: Vec<_> = counts.into_iter().collect();
    metrics.sort_by_key(|(metric, total)| (*metric != "time", Reverse(*total)));
    metrics.into_iter().map(|(metric, _)| metric.clone()).collect()
}
