//! Stored benchmarks as series and suites.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use driftbook_analysis::{
    history::{self, History, MIN_RUNS, ScanConfig, Suite, SuiteRuns},
    stats::median,
};
use driftbook_model::{
    Measure, Result, RunId, RunInfo, RunRole, SeriesKey, SeriesSettings, Signal, Tags, Time,
};
use driftbook_store::{RunKey, Samples, Session, StoredMeasure};
use rayon::prelude::*;

use super::{
    processors::{across_processors, without_processor},
    relatives::{self, Borrowed},
};

/// A suite is retired when other jobs of its branch have gone on for so long without it.
const RETIRED_AFTER_DAYS: i64 = 90;

/// Some runs of benchmarks, in order, and the place of each.
#[derive(Default)]
pub(crate) struct BenchmarkRuns {
    pub keys: Vec<RunKey>,
    pub infos: Vec<RunInfo>,
    pub place_of: Vec<usize>,
    pub places: Vec<Tags>,
    /// Those that made the places.
    pub settings: SeriesSettings,
    /// The times of the runs, admitted or not, of each place without its job.
    times: HashMap<Tags, Vec<Time>>,
    borrowed: Borrowed,
}

impl BenchmarkRuns {
    pub fn of(
        session: &Session,
        settings: &SeriesSettings,
        admits: impl Fn(&RunInfo) -> bool,
    ) -> Result<Self> {
        Self::among(session.keyed_runs(Signal::Benchmark)?, session, settings, admits)
    }

    /// `all` are the store's runs of benchmarks.
    pub fn among(
        mut all: Vec<(RunKey, RunInfo)>,
        session: &Session,
        settings: &SeriesSettings,
        admits: impl Fn(&RunInfo) -> bool,
    ) -> Result<Self> {
        all.retain(|(_, run)| run.role != RunRole::ComparisonSide);
        let (mut runs, mut known) =
            (Self { settings: settings.clone(), ..Self::default() }, HashMap::new());
        for (key, info) in all {
            let SeriesKey(place) = SeriesKey::of(&info, settings);
            runs.times.entry(without_job(&place)).or_default().push(info.time());
            if !admits(&info) {
                continue;
            }
            runs.place_of.push(*known.entry(place).or_insert_with_key(|place| {
                runs.places.push(place.clone());
                runs.places.len() - 1
            }));
            runs.keys.push(key);
            runs.infos.push(info);
        }
        runs.borrowed = relatives::borrowed(session, &runs)?;
        Ok(runs)
    }

    /// Whether a series has this run only from a relative, which then has any finding that begins there.
    pub fn is_borrowed(&self, history: &History, run: &RunId) -> bool {
        let places = self.borrowed.get(history.measure).into_iter().flatten();
        let mut own = places
            .filter(|(place, _)| self.places[**place] == *history.place)
            .flat_map(|(_, points)| points);
        own.any(|(at, _)| self.infos[*at].run_id == *run)
    }

    pub fn place_of_run(&self, run: &RunId) -> Option<&Tags> {
        Some(&self.places[self.place_of[self.infos.iter().position(|own| own.run_id == *run)?]])
    }

    /// All runs. Where `place` is that of a finding at a change of processor, the processors share their series.
    pub fn having(session: &Session, settings: &SeriesSettings, place: &Tags) -> Result<Self> {
        let runs = Self::of(session, settings, |_| true)?;
        let joined =
            runs.places.iter().filter(|own| without_processor(own).as_ref() == Some(place));
        match !runs.places.contains(place) && joined.count() > 1 {
            true => Self::of(session, &across_processors(settings), |_| true),
            false => Ok(runs),
        }
    }

    /// The model of each place that `is_wanted`, as things stood `until` some time.
    pub fn suites<'a>(
        &'a self,
        session: &Session,
        measures: &[StoredMeasure],
        is_wanted: impl Fn(&Tags) -> bool,
        config: ScanConfig,
        until: Option<Time>,
    ) -> Result<BTreeMap<&'a Tags, Suite<'a>>> {
        let mut positions = vec![BTreeSet::new(); self.places.len()];
        self.place_of.iter().enumerate().for_each(|(at, place)| _ = positions[*place].insert(at));
        for (place, points) in self.borrowed.values().flatten() {
            positions[*place].extend(points.iter().map(|(at, _)| *at));
        }
        let runs = positions
            .into_iter()
            .map(|own| Vec::from_iter(own.into_iter().map(|at| &self.infos[at])));
        let runs: Vec<_> = runs.collect();
        let is_modelled =
            |place: usize| is_wanted(&self.places[place]) && runs[place].len() >= MIN_RUNS;
        let chosen = self.sampled(session, measures, is_modelled)?;
        let needed: BTreeSet<_> = chosen.iter().map(|(_, measure)| *measure).collect();
        let needed: Vec<_> =
            measures.iter().filter(|stored| needed.contains(&stored.measure)).collect();
        let mut sampled = BTreeMap::<_, Vec<_>>::new();
        for (stored, samples) in needed.iter().zip(session.samples(&needed, &self.keys)?) {
            let own = self.histories(stored, samples).into_iter();
            own.filter(|history| chosen.contains(&(history.place, history.measure)))
                .for_each(|history| sampled.entry(history.place).or_default().push(history));
        }
        // An event names its branch, so a suite needs telling apart only from the others of that.
        let mut by_branch = BTreeMap::<_, Vec<_>>::new();
        self.places
            .iter()
            .for_each(|place| by_branch.entry(place.get("branch")).or_default().push(place));
        let mut variants: HashMap<_, _> = by_branch
            .values()
            .flat_map(|places| places.iter().copied().zip(variants(places)))
            .collect();
        let wanted = self.places.iter().zip(runs).filter(|(place, _)| is_wanted(place));
        let wanted = wanted.map(|(place, runs)| {
            let is_retired =
                runs.last().is_some_and(|last| self.has_gone_on(place, last.time(), until));
            SuiteRuns {
                place,
                variant: variants.remove(place).unwrap_or_default(),
                runs,
                is_retired,
            }
        });
        let fit = |own: SuiteRuns<'a>| {
            let sampled = Vec::from_iter(sampled.get(own.place).into_iter().flatten());
            (own.place, Suite::fit(own, &sampled, config))
        };
        Ok(Vec::from_iter(wanted).into_par_iter().map(fit).collect())
    }

    /// The measures that each modelled place's model is fitted to.
    fn sampled<'m>(
        &self,
        session: &Session,
        measures: &'m [StoredMeasure],
        is_modelled: impl Fn(usize) -> bool,
    ) -> Result<BTreeSet<(&Tags, &'m Measure)>> {
        let mut by_place = vec![Vec::new(); self.places.len()];
        for [measure, place, ..] in
            session.series(&Vec::from_iter(measures), &self.keys, &self.place_of)?
        {
            by_place[place].push(&measures[measure].measure);
        }
        let modelled = by_place.into_iter().enumerate().filter(|(place, _)| is_modelled(*place));
        let chosen = modelled.flat_map(|(place, own)| {
            history::sample(own.into_iter())
                .into_iter()
                .map(move |measure| (&self.places[place], measure))
        });
        Ok(chosen.collect())
    }

    fn has_gone_on(&self, place: &Tags, last: Time, until: Option<Time>) -> bool {
        let is_later = |time: &Time| {
            time.micros() - last.micros() > RETIRED_AFTER_DAYS * Time::MICROS_A_DAY
                && until.is_none_or(|until| *time <= until)
        };
        self.times.get(&without_job(place)).is_some_and(|times| times.iter().any(is_later))
    }

    /// A history for each place that has the measure.
    pub fn histories<'a>(
        &'a self,
        stored: &'a StoredMeasure,
        mut samples: Samples,
    ) -> Vec<History<'a>> {
        samples.sort_by_key(|(run, ..)| *run);
        let mut histories = BTreeMap::<usize, History>::new();
        for of_run in samples.chunk_by(|one, other| one.0 == other.0) {
            let (run, direction, only) = (of_run[0].0 as usize, of_run[0].1, of_run[0].2);
            let history = histories.entry(self.place_of[run]).or_insert_with_key(|place| History {
                measure: &stored.measure,
                place: &self.places[*place],
                variant: Tags::new(),
                higher_is_better: None,
                runs: Vec::new(),
                values: Vec::new(),
            });
            let info = &self.infos[run];
            // The same result, imported again under another name, is no new evidence.
            let value = if of_run.len() == 1 {
                only
            } else {
                median(&of_run.iter().map(|sample| sample.2).collect::<Vec<_>>())
            };
            let is_copy = history.values.last() == Some(&value)
                && history.runs.last().is_some_and(|last| {
                    last.commit_sha.is_some()
                        && (&last.commit_sha, last.started_at)
                            == (&info.commit_sha, info.started_at)
                });
            if !is_copy {
                history.higher_is_better = direction.or(history.higher_is_better);
                history.runs.push(info);
                history.values.push(value);
            }
        }
        for (place, points) in self.borrowed.get(&stored.measure).into_iter().flatten() {
            let Some(history) = histories.get_mut(place) else { continue };
            let lent = points.iter().map(|(at, value)| (&self.infos[*at], *value));
            let mut all: Vec<_> = history
                .runs
                .iter()
                .copied()
                .zip(history.values.iter().copied())
                .chain(lent)
                .collect();
            all.sort_by_key(|(run, _)| run.order());
            (history.runs, history.values) = all.into_iter().unzip();
        }
        let variants =
            variants(&histories.values().map(|history| history.place).collect::<Vec<_>>());
        histories
            .into_values()
            .zip(variants)
            .map(|(history, variant)| History { variant, ..history })
            .collect()
    }
}

fn without_job(place: &Tags) -> Tags {
    place
        .iter()
        .filter(|(key, _)| *key != "job")
        .map(|(key, value)| (key.clone(), value.clone()))
        .collect()
}

/// Each place without what they all have.
pub(crate) fn variants(places: &[&Tags]) -> Vec<Tags> {
    let shared: BTreeSet<_> = places
        .iter()
        .take(1)
        .flat_map(|first| first.iter())
        .filter(|(key, value)| places.iter().all(|other| other.get(*key) == Some(value)))
        .map(|(key, _)| key)
        .collect();
    places
        .iter()
        .map(|place| {
            place
                .iter()
                .filter(|(key, _)| !shared.contains(key))
                .map(|(key, value)| (key.clone(), value.clone()))
                .collect()
        })
        .collect()
}
