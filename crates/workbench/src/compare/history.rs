//! A new result against a branch's history.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use driftbook_analysis::{
    Comparison, Rules, Side, Thresholds,
    history::{History, ScanConfig, against_history, tell_namesakes_apart},
};
use driftbook_model::{Digest, Error, Measurements, Result, RunId, RunInfo, Signal, Tags, Work};
use driftbook_store::Session;

use crate::{
    CompareRequest, Selection, Workbench,
    scan::{BenchmarkRuns, has_tags},
};

/// Profiles and tests are compared with so many of the branch's newest runs at each place.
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

/// Where the new side is itself on the branch, only what came before it is its history.
fn is_before<'a>(
    session: &Session,
    request: &'a CompareRequest,
    new: &'a Side,
) -> Result<impl Fn(&RunInfo) -> bool + use<'a>> {
    let (branch, own) = (branch(request)?, imported_already(session, new)?);
    let is_on_branch = move |run: &RunInfo| run.branch.as_deref() == Some(branch);
    let first = new
        .runs
        .iter()
        .map(|run| &run.info)
        .filter(|run| is_on_branch(run))
        .map(RunInfo::order)
        .min();
    Ok(move |run: &RunInfo| {
        is_on_branch(run)
            && has_tags(run, &request.tags)
            && !own.contains(&run.run_id)
            && first.is_none_or(|first| run.order() < first)
    })
}

/// A tag that both have and in which they differ, as the run's and as the history's. The branch and the pull request
/// are what is being compared, and a tag that was `picked` counts in place of the run's own.
fn difference(history: &History, run: &RunInfo, picked: &Tags) -> Option<[String; 2]> {
    run.place().into_iter().find_map(|(key, value)| {
        let is_free = ["branch", "pr"].contains(&key.as_str())
            || picked.keys().any(|own| own.eq_ignore_ascii_case(&key));
        let other = history.place.get(&key).filter(|other| !is_free && **other != value)?;
        Some([&value, other].map(|value| format!("{key}={value}")))
    })
}

/// Where no series is like any of the new runs, why not.
fn unlike(histories: &[History], new: &Side, picked: &Tags) -> Option<[String; 2]> {
    let runs = new.runs.iter().filter(|run| run.info.signal == Signal::Benchmark);
    let pairs = runs.flat_map(|run| histories.iter().map(|own| difference(own, &run.info, picked)));
    pairs.collect::<Option<Vec<_>>>()?.pop()
}

impl Workbench {
    /// The branch's newest profiles and test reports, of the signals that the new side has.
    pub(super) fn recent_side(
        &self,
        request: &CompareRequest,
        new: &Side,
        work: &Work,
    ) -> Result<Side> {
        let session = self.store().read(work)?;
        let is_before = is_before(&session, request, new)?;
        let (all, branch) = (session.runs()?, branch(request)?);
        if !all.iter().any(&is_before) {
            let branches: BTreeSet<_> =
                all.iter().filter_map(|run| run.branch.as_deref()).collect();
            let help = match Vec::from_iter(branches).join(", ") {
                names if names.is_empty() => "import its runs with --branch".into(),
                names => format!("the stored branches are {names}"),
            };
            return Err(Error::input(format!(
                "no stored run of the branch {branch} comes before {}",
                new.label
            ))
            .help(help));
        }
        let mut taken = BTreeMap::new();
        let is_recent = |run: &RunInfo| {
            let count = taken.entry((run.signal, run.place())).or_insert(0);
            *count += 1;
            RECENT_RUNS.iter().any(|(signal, most)| *signal == run.signal && *count <= *most)
                && new.runs.iter().any(|own| own.info.signal == run.signal)
        };
        let runs = all
            .into_iter()
            .filter(|run| is_before(run) && !run.tags.contains_key("pr"))
            .filter(is_recent)
            .map(|run| session.load(run));
        Ok(Side { label: format!("the history of {branch}"), runs: runs.collect::<Result<_>>()? })
    }

    /// Also gives the number of runs in the history.
    pub(super) fn compare_with_history(
        &self,
        request: &CompareRequest,
        base: &Side,
        new: &Side,
        (thresholds, rules): (&Thresholds, &Rules),
        work: &Work,
    ) -> Result<(Comparison, usize)> {
        let mut comparison = if base.runs.is_empty() {
            Comparison::default()
        } else {
            driftbook_analysis::compare(base, new, thresholds, rules)?
        };
        comparison.notes.retain(|note| !note.contains("benchmark run"));
        comparison.id = Digest::of("against history")
            .and(&base.label)
            .and_all(new.runs.iter().map(|run| &run.info.run_id.0))
            .id();
        let session = self.store().read(work)?;
        let is_before = is_before(&session, request, new)?;
        let (runs, measures) = (
            BenchmarkRuns::of(&session, |run| is_before(run) && !run.tags.contains_key("pr"))?,
            session.measures()?,
        );
        let series = new.runs.iter().flat_map(|run| match &run.data {
            Measurements::Benchmarks(series) => series.as_slice(),
            _ => &[],
        });
        let wanted: HashSet<_> = series.map(|series| &*series.measure).collect();
        let measures: Vec<_> =
            measures.iter().filter(|stored| wanted.contains(&stored.measure)).collect();
        let samples = session.samples(&measures, &runs.keys)?;
        let histories: Vec<_> = measures
            .iter()
            .zip(samples)
            .flat_map(|(measure, samples)| runs.histories(measure, samples))
            .collect();
        if let Some([own, other]) = unlike(&histories, new, &request.tags) {
            let cause = format!("{} has {own}, and {} has {other}", new.label, base.label);
            if base.runs.is_empty() {
                let help = format!(
                    "results of two machines seldom compare. If these do, give --tag '{other}'"
                );
                return Err(Error::input(cause).help(help));
            }
            comparison.notes.push(format!("No benchmark was compared: {cause}."));
        }
        let is_like =
            |history: &History, run: &RunInfo| difference(history, run, &request.tags).is_none();
        for own in histories
            .chunk_by(|one, other| one.measure == other.measure)
            .filter(|own| own.len() > 1)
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
                    return Err(Error::input(message)
                        .help("say which is like the new run with --tag KEY=VALUE"));
                }
            }
        }
        against_history(
            &base.label,
            &histories,
            new,
            is_like,
            ScanConfig { thresholds, rules, known: &HashSet::new() },
            &mut comparison,
        );
        tell_namesakes_apart(
            measures.iter().map(|stored| &stored.measure.benchmark),
            comparison.findings.iter_mut().map(|(finding, _)| finding),
        );
        comparison.findings.sort_by(|(one, _), (other, _)| one.worst_first(other));
        Ok((comparison, base.runs.len() + runs.keys.len()))
    }
}
