//! The changes in the stored benchmarks.

use std::collections::{BTreeMap, BTreeSet};

use driftbook_analysis::history::{self, History, MIN_RUNS};
use driftbook_model::{
    Benchmark, Chart, Finding, FindingKind, Result, RunInfo, Scope, units::count,
};
use driftbook_store::StoredMeasure;
use rayon::prelude::*;

use super::{
    BenchmarkRuns, Found, Search,
    processors::{Handovers, across_processors},
};
use crate::reading::PULL_REQUEST_TAG;

/// So many samples are held at a time.
const MAX_SAMPLES: usize = 16_000_000;

/// A note, where hosts that come back run after run share a series, or where a tag leaves each series too short.
fn series_note(runs: &BenchmarkRuns) -> Option<String> {
    const RUNS_A_HOST: usize = 3;
    let mut hosts = BTreeMap::<_, BTreeMap<_, usize>>::new();
    for (run, place) in runs.infos.iter().zip(&runs.place_of) {
        if let Some(host) = &run.machine.host {
            *hosts.entry(place).or_default().entry(host).or_default() += 1;
        }
    }
    let recur =
        |own: &&BTreeMap<_, usize>| own.len() > 1 && own.values().all(|runs| *runs >= RUNS_A_HOST);
    if let Some(own) = hosts.values().find(recur) {
        let names = Vec::from_iter(own.keys());
        return Some(format!(
            "Runs of {} share a series. If their speeds differ, give each its own in driftbook.toml: [series] hosts = {names:?}",
            count(names.len(), "host")
        ));
    }
    let mut values = BTreeMap::<_, BTreeSet<_>>::new();
    runs.places
        .iter()
        .flatten()
        .for_each(|(key, value)| _ = values.entry(key).or_default().insert(value));
    let is_changing = |(key, own): &(&String, BTreeSet<_>)| {
        !["branch", "job", PULL_REQUEST_TAG].contains(&key.as_str())
            && own.len() >= MIN_RUNS
            && 2 * own.len() > runs.infos.len()
    };
    values.into_iter().find(is_changing).map(|(key, _)| {
        format!("The tag {key} has another value in most runs, and each is a series. To join them, set in driftbook.toml: [series] ignore_tags = [{key:?}]")
    })
}

struct Searched<'a> {
    findings: Vec<(Finding, Chart)>,
    /// The number of runs of each series.
    lengths: Vec<usize>,
    /// Those whose results of one commit lie far apart.
    mixed: Vec<&'a Benchmark>,
    /// A note on each change of unit.
    split: Vec<String>,
}

/// `metrics` are those of one benchmark at one place. One that ends where another begins, in another unit, has become that.
fn change_of_unit(metrics: &[History]) -> Option<String> {
    let pairs = metrics.iter().flat_map(|old| metrics.iter().map(move |new| (old, new)));
    let (old, new) =
        pairs.filter(|(old, new)| old.measure.unit != new.measure.unit).find(|(old, new)| {
            old.runs
                .last()
                .zip(new.runs.first())
                .is_some_and(|(last, first)| last.order() < first.order())
        })?;
    Some(format!(
        "{} changed its unit from {} to {} on {}. That starts a new series, and a change at that run is not seen.",
        new.measure.benchmark,
        old.measure.unit,
        new.measure.unit,
        new.runs[0].time().day()
    ))
}

fn search_series<'a>(
    &Search { session, request, config, work, .. }: &Search,
    runs: &'a BenchmarkRuns,
    measures: &'a [StoredMeasure],
) -> Result<Searched<'a>> {
    let benchmarks: Vec<_> =
        measures.chunk_by(|one, other| one.measure.benchmark == other.measure.benchmark).collect();
    let (mut held, mut done, mut mixed) = (0, 0, Vec::new());
    work.doing("Modelling the machines");
    let suites = runs.suites(session, measures, |_| true, config, request.until)?;
    let of_suites = suites.iter().flat_map(|(place, suite)| {
        suite
            .scan(config)
            .into_iter()
            .filter(|(finding, _)| runs.place_of_run(&finding.at.run_id) == Some(*place))
    });
    let (mut findings, mut lengths, mut split) =
        (Vec::from_iter(of_suites), Vec::new(), Vec::new());
    for batch in benchmarks.chunk_by(|last, _| {
        held += last.iter().map(|measure| measure.samples).sum::<usize>();
        held < MAX_SAMPLES || std::mem::take(&mut held) == 0
    }) {
        work.advanced("Scanning benchmarks", done, benchmarks.len());
        done += batch.len();
        let mut samples = session
            .samples(&batch.iter().copied().flatten().collect::<Vec<_>>(), &runs.keys)?
            .into_iter();
        let loaded: Vec<Vec<_>> =
            batch.iter().map(|metrics| metrics.iter().zip(samples.by_ref()).collect()).collect();
        let scanned = loaded.into_par_iter().map(|metrics| {
            work.check()?;
            let mut histories: Vec<_> = metrics
                .into_iter()
                .flat_map(|(measure, samples)| runs.histories(measure, samples))
                .collect();
            histories.sort_by_key(|history| history.place);
            let by_place = || histories.chunk_by(|one, other| one.place == other.place);
            let findings = by_place().flat_map(|metrics| {
                let mut findings = history::scan(metrics, &suites[metrics[0].place], config);
                findings.retain(|(finding, _)| {
                    !metrics.iter().any(|own| {
                        own.measure.metric == finding.metric
                            && runs.is_borrowed(own, &finding.at.run_id)
                    })
                });
                findings
            });
            let (findings, split) = (Vec::from_iter(findings), by_place().find_map(change_of_unit));
            let lengths: Vec<_> = histories.iter().map(|history| history.values.len()).collect();
            let mixed = histories.iter().filter(|history| history.is_mixed());
            Ok((
                findings,
                lengths,
                split,
                mixed.map(|own| &own.measure.benchmark).collect::<Vec<_>>(),
            ))
        });
        for (own, own_lengths, own_split, own_mixed) in scanned.collect::<Result<Vec<_>>>()? {
            findings.extend(own);
            lengths.extend(own_lengths);
            mixed.extend(own_mixed);
            split.extend(own_split);
        }
    }

    Ok(Searched { findings, lengths, mixed, split })
}

fn at_changes_of_processor(
    search: &Search,
    runs: &BenchmarkRuns,
    measures: &[StoredMeasure],
) -> Result<Vec<(Finding, Chart)>> {
    let handovers = Handovers::of(runs);
    if handovers.runs.is_empty() {
        return Ok(Vec::new());
    }
    let is_admitted = |run: &RunInfo| handovers.runs.contains(&run.run_id);
    let joined = BenchmarkRuns::of(search.session, &across_processors(search.series), is_admitted)?;
    let mut findings = search_series(search, &joined, measures)?.findings;
    findings.retain(|(finding, _)| {
        finding.kind == FindingKind::Step && handovers.first_runs.contains(&finding.at.run_id)
    });
    Ok(findings)
}

pub(super) fn scan(search: &Search, found: &mut Found) -> Result<()> {
    let &Search { session, request, series, .. } = search;
    let runs = BenchmarkRuns::of(session, series, |run| request.admits(run))?;
    let scanned: BTreeSet<_> = runs.infos.iter().map(|run| &run.run_id).collect();
    found.replace(|stored| {
        stored.scope == Scope::Benchmarks
            && (request.is_of_all_runs() || scanned.contains(&stored.finding.at.run_id))
    });
    if runs.keys.is_empty() {
        return Ok(());
    }
    let measures = session.measures()?;
    let Searched { mut findings, lengths, mixed, split } = search_series(search, &runs, &measures)?;
    findings.extend(at_changes_of_processor(search, &runs, &measures)?);
    history::tell_namesakes_apart(
        measures.iter().map(|stored| &stored.measure.benchmark),
        findings.iter_mut().map(|(finding, _)| finding),
    );
    let short = lengths.iter().filter(|length| **length < MIN_RUNS).count();
    found.summary.searched.push(format!("{} benchmark series", lengths.len() - short));
    found.summary.notes.extend((short > 0).then(|| {
        format!(
            "Not searched: {} with fewer than {MIN_RUNS} runs on one branch, job and set of tags.",
            count(short, "benchmark metric")
        )
    }));
    found.summary.notes.extend(mixed.first().map(|first| {
        format!(
            "Results of one commit lie far apart in {} series, such as {first}, which can hide a step. \
             If they are from several machines or settings, import each with a --tag of its own.",
            mixed.len()
        )
    }));
    found.summary.notes.extend(split.first().map(|first| match split.len() - 1 {
        0 => first.clone(),
        more => format!("{first} The same applies to {}.", count(more, "other benchmark")),
    }));
    found.summary.is_any_searched |= lengths.len() > short;
    found.summary.notes.extend(series_note(&runs));
    found.earlier.pass_on_ids(&mut findings);
    found.add(Scope::Benchmarks, findings);
    Ok(())
}
