//! A new result against a branch's history.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use driftbook_analysis::{
    Comparison, Side, Subject,
    history::{History, ScanConfig, against_history, tell_namesakes_apart},
};
use driftbook_model::{
    Digest, Error, Measure, Remedy, Result, RunId, RunInfo, RunRole, SeriesKey, SeriesSettings,
    Signal, Tags,
};
use driftbook_store::Session;

use super::{
    CompareRequest,
    former_names::{in_stored_names, series_of},
    recent::recent_runs,
    sides::Sides,
    test_record,
};
use crate::{
    reading::PULL_REQUEST_TAG,
    scan::{has_tags, is_published},
    selection::Selection,
};

/// Profiles and tests are compared with so many of the branch's newest runs at each place. A failure is then weighed by all.
const RECENT_RUNS: [(Signal, usize); 2] = [(Signal::Profile, 10), (Signal::Test, 30)];

fn branch(request: &CompareRequest) -> Result<&str> {
    match &request.base {
        Selection::Named(branch) => Ok(branch),
        Selection::Runs(_) => Err(Error::input("a history is named by its branch")),
    }
}

/// The stored runs that are the new side's own files. Bytes that are stored more often are those of an exact
/// metric, and test reports can be alike and both real.
fn imported_already(session: &Session, new: &Side) -> Result<HashSet<RunId>> {
    let measured = new.runs.iter().filter(|run| run.info.signal != Signal::Test);
    let mut digests = BTreeMap::<_, usize>::new();
    for file in measured.filter_map(|run| run.files.first()) {
        *digests.entry(&file.digest).or_default() += 1;
    }
    let mut own = HashSet::new();
    for (digest, runs) in digests {
        own.extend(
            Some(session.runs_of_file(digest)?).filter(|ids| ids.len() <= runs).unwrap_or_default(),
        );
    }
    Ok(own)
}

/// A tag that both have and in which they differ, as the run's and as the history's. The branch and the pull request
/// are what is being compared, and a tag that was `picked` counts in place of the run's own.
fn difference(
    history: &History,
    run: &RunInfo,
    (picked, series): (&Tags, &SeriesSettings),
) -> Option<[String; 2]> {
    SeriesKey::of(run, series).0.into_iter().find_map(|(key, value)| {
        let is_free = ["branch", PULL_REQUEST_TAG].contains(&key.as_str())
            || picked.keys().any(|own| own.eq_ignore_ascii_case(&key));
        let other = history.place.get(&key).filter(|other| !is_free && **other != value)?;
        Some([&value, other].map(|value| format!("{key}={value}")))
    })
}

/// Where no series is like any of the new runs, why not.
fn unlike(
    histories: &[History],
    new: &Side,
    picked: (&Tags, &SeriesSettings),
) -> Option<[String; 2]> {
    let runs = new.runs.iter().filter(|run| run.info.signal == Signal::Benchmark);
    let pairs = runs.flat_map(|run| histories.iter().map(|own| difference(own, &run.info, picked)));
    pairs.collect::<Option<Vec<_>>>()?.pop()
}

/// The branch's newest profiles and test reports, of the signals that the new side has, and all its runs of benchmarks and tests.
/// Where the new side is itself on the branch, only what came before it is its history.
pub(super) fn of_branch(
    session: &Session,
    request: &CompareRequest,
    new: &Side,
) -> Result<(Side, Vec<RunId>)> {
    let (branch, own, all) = (branch(request)?, imported_already(session, new)?, session.runs()?);
    let is_on_branch = |run: &&RunInfo| run.branch.as_deref() == Some(branch);
    let first = new.runs.iter().map(|run| &run.info).filter(is_on_branch).map(RunInfo::order).min();
    let is_before = |run: &&RunInfo| {
        has_tags(run, &request.tags)
            && !own.contains(&run.run_id)
            && first.is_none_or(|first| run.order() < first)
    };
    let mut runs: Vec<_> = all.iter().filter(is_on_branch).filter(is_before).collect();
    if runs.is_empty() {
        let branches: BTreeSet<_> = all.iter().filter_map(|run| run.branch.as_deref()).collect();
        let help = match Vec::from_iter(branches).join(", ") {
            names if names.is_empty() => Remedy::ImportWith.of("branch"),
            names => format!("the stored branches are {names}"),
        };
        return Err(Error::input(format!(
            "no stored run of the branch {branch} comes before {}",
            new.label
        ))
        .help(help));
    }
    // A pull request's runs are the history only of its own branch, which has no others.
    let has_main_line = runs.iter().any(|run| run.role == RunRole::MainLine);
    runs.retain(|run| {
        run.role == RunRole::MainLine || run.role == RunRole::PullRequest && !has_main_line
    });
    let mut taken = BTreeMap::new();
    let is_recent = |run: &&&RunInfo| {
        let count = taken.entry((run.signal, run.place())).or_insert(0);
        *count += 1;
        RECENT_RUNS.iter().any(|(signal, most)| *signal == run.signal && *count <= *most)
            && new.runs.iter().any(|own| own.info.signal == run.signal)
    };
    let recent =
        session.load_all(runs.iter().filter(is_recent).map(|run| (*run).clone()).collect())?;
    let has_tests = new.runs.iter().any(|own| own.info.signal == Signal::Test);
    let whole = runs
        .iter()
        .filter(|run| run.signal == Signal::Benchmark || run.signal == Signal::Test && has_tests);
    Ok((
        Side { label: format!("the history of {branch}"), runs: recent },
        whole.map(|run| run.run_id.clone()).collect(),
    ))
}

/// The benchmarks of the branch's newest commit that the new side lacks. A `data.js` has many suites, of which only
/// those count that the new side has a part of.
fn missing(
    stored: &[(&Measure, &RunInfo)],
    measured: &HashSet<&Measure>,
    is_like: impl Fn(&RunInfo) -> bool,
) -> Vec<Subject> {
    let benchmarks: HashSet<_> = measured.iter().map(|measure| &measure.benchmark).collect();
    let scopes: HashSet<_> = benchmarks.iter().map(|benchmark| &benchmark.scope).collect();
    let is_expected = |(measure, run): &&(&Measure, &RunInfo)| {
        // The action repeats each of Go's metrics as a benchmark of its own, named `BenchmarkX - ns/op`.
        let is_repeat = measure.benchmark.name.starts_with("Benchmark")
            && measure.benchmark.name.contains(" - ");
        is_like(run)
            && (!is_published(run) || scopes.contains(&measure.benchmark.scope) && !is_repeat)
    };
    let expected: Vec<_> = stored.iter().filter(is_expected).collect();
    let newest =
        expected.iter().map(|(_, run)| *run).max_by_key(|run| run.order()).map(RunInfo::anchor);
    let lacking = expected.iter().filter(|(measure, run)| {
        Some(run.anchor()) == newest && !benchmarks.contains(&measure.benchmark)
    });
    lacking
        .map(|(measure, _)| Subject {
            signal: Signal::Benchmark,
            subject: measure.benchmark.to_string(),
        })
        .collect()
}

/// A note, where a benchmark and its history have no measure in common.
fn change_of_unit(stored: &[(&Measure, &RunInfo)], new: &Side, branch: &str) -> Option<String> {
    let known: HashSet<_> = stored.iter().map(|(measure, _)| *measure).collect();
    let compared: HashSet<_> = series_of(new)
        .filter(|own| known.contains(&*own.measure))
        .map(|own| &own.measure.benchmark)
        .collect();
    let mut apart =
        series_of(new).map(|own| &own.measure).filter(|own| !compared.contains(&own.benchmark));
    apart.find_map(|own| {
        let (old, _) = stored
            .get(stored.partition_point(|(old, _)| old.benchmark < own.benchmark))
            .filter(|(old, _)| old.benchmark == own.benchmark)?;
        Some(format!(
            "{} is in {} here and in {} in {branch}, so it was not compared.",
            own.benchmark, own.unit, old.unit
        ))
    })
}

/// `picked` has the tags that say which of the branch's series is like the new side, and the settings for series.
pub(super) fn compare(
    session: &Session,
    Sides { base, new, .. }: &Sides,
    history: &[RunId],
    picked: (&Tags, &SeriesSettings),
    config: ScanConfig,
) -> Result<Comparison> {
    let history: HashSet<_> = history.iter().collect();
    let mut comparison = match base.runs.is_empty() {
        true => Comparison::default(),
        false => test_record::compare(session, [base, new], &history, config)?,
    };
    comparison.id = Digest::of("against history")
        .and(&base.label)
        .and_all(new.runs.iter().map(|run| &run.info.run_id.0))
        .id();
    let measures = session.measures()?;
    let measured = series_of(new).map(|series| &*series.measure).collect();
    let (runs, stored) = recent_runs(session, picked.1, &history, &measures, &measured)?;
    let stored: Vec<_> = stored
        .into_iter()
        .map(|[measure, .., last]| (&measures[measure].measure, &runs.infos[last]))
        .collect();
    let new = &*in_stored_names(new, &stored, picked.1);
    let series = series_of(new);
    let wanted: HashSet<_> = series.map(|series| &*series.measure).collect();
    let (all, measures) = (
        &measures,
        Vec::from_iter(measures.iter().filter(|stored| wanted.contains(&stored.measure))),
    );
    let samples = session.samples(&measures, &runs.keys)?;
    let histories: Vec<_> = measures
        .iter()
        .zip(samples)
        .flat_map(|(measure, samples)| runs.histories(measure, samples))
        .collect();
    if let Some([own, other]) = unlike(&histories, new, picked) {
        let cause = format!("{} has {own}, and {} has {other}", new.label, base.label);
        if base.runs.is_empty() {
            let help = Remedy::AcceptMachine.of(other);
            return Err(Error::input(cause).help(help));
        }
        comparison.notes.push(format!("No benchmark was compared: {cause}."));
    }
    let is_like = |history: &History, run: &RunInfo| difference(history, run, picked).is_none();
    for own in
        histories.chunk_by(|one, other| one.measure == other.measure).filter(|own| own.len() > 1)
    {
        for run in new.runs.iter().filter(|run| run.info.signal == Signal::Benchmark) {
            if let [one, other, ..] =
                own.iter().filter(|history| is_like(history, &run.info)).collect::<Vec<_>>()[..]
            {
                let [one, other] = [one, other].map(|history| {
                    Vec::from_iter(
                        history.variant.iter().map(|(key, value)| format!("{key}={value}")),
                    )
                    .join(" ")
                });
                let message = format!(
                    "{} has several series in {}, such as [{one}] and [{other}]",
                    own[0].measure.benchmark, base.label
                );
                return Err(Error::input(message).help(Remedy::ChooseTags));
            }
        }
    }
    let mut by_place = BTreeMap::<_, Vec<_>>::new();
    for history in
        histories.into_iter().filter(|own| new.runs.iter().any(|run| is_like(own, &run.info)))
    {
        by_place.entry(history.place).or_default().push(history);
    }
    let places: Vec<_> = by_place.keys().copied().collect();
    comparison
        .removed
        .extend(missing(&stored, &wanted, |run| places.contains(&&SeriesKey::of(run, picked.1).0)));
    comparison.notes.extend(change_of_unit(&stored, new, &base.label));
    let suites = runs.suites(session, all, |place| by_place.contains_key(place), config, None)?;
    let suites: Vec<_> = suites.into_values().zip(by_place.into_values()).collect();
    against_history(&base.label, &suites, new, is_like, config, &mut comparison);
    tell_namesakes_apart(
        measures.iter().map(|stored| &stored.measure.benchmark),
        comparison.findings.iter_mut().map(|(finding, _)| finding),
    );
    comparison.findings.sort_by(|(one, _), (other, _)| one.worst_first(other));
    Ok(comparison)
}
