//! Profiling a culprit and its parent, to name the function.

use driftbook_analysis::{Rules, Side, Thresholds};
use driftbook_formats::TableOptions;
use driftbook_model::{
    Change, Culprit, Finding, MovedFunction, Result, RunId, Signal, short_commit,
};

use super::bench::Checkouts;
use crate::{
    import::Importer,
    index::Transaction,
    reading::{Batch, ReadRun},
};

/// Enough to show how much the profiles of one commit vary.
const PAIRS: usize = 3;
const MAX_FUNCTIONS: usize = 5;

/// Those of the parent, and those of the culprit.
pub(super) type Profiles = [Vec<ReadRun>; 2];

fn record(commits: [&str; 2], bench: &mut Checkouts) -> Result<Profiles> {
    bench.build(commits[0], commits[1])??;
    bench.build(commits[1], commits[0])??;
    let mut profiles = Profiles::default();
    for (done, side) in [0, 1, 1, 0].into_iter().cycle().take(2 * PAIRS).enumerate() {
        bench.work.advanced(&format!("Profiling {}", short_commit(commits[side])), done, 2 * PAIRS);
        let profiled = bench.executor.profile(bench.checkout(commits[side])?, bench.work)?;
        profiles[side].extend(profiled.into_iter().flat_map(|execution| execution.runs));
    }
    Ok(profiles)
}

fn moved(
    profiles: &Profiles,
    change: Change,
    usual: Thresholds,
    rules: &Rules,
) -> Result<Vec<Finding>> {
    let side = |label: &str, runs: &[ReadRun]| Side {
        label: label.into(),
        runs: runs.iter().map(|read| read.run.clone()).collect(),
    };
    let (base, new) = (side("its parent", &profiles[0]), side("the commit", &profiles[1]));
    // The change is known to be real, so a function that carries a small one is worth naming.
    let thresholds =
        Thresholds { function_delta: usual.function_delta.min(usual.min_effect), ..usual };
    let compared = driftbook_analysis::compare(&base, &new, &thresholds, rules)?;
    let findings = compared.findings.into_iter().map(|(finding, _)| finding);
    let mut findings = Vec::from_iter(
        findings.filter(|own| own.signal == Signal::Profile && own.change == change),
    );
    let size = |own: &Finding| (own.after.unwrap_or(0.0) - own.before.unwrap_or(0.0)).abs();
    findings.sort_by(|one, other| size(other).total_cmp(&size(one)));
    Ok(findings)
}

/// Fills in the culprit's functions, if the recipe has a profiler. One that fails costs only a note.
pub(super) fn name(
    culprit: &mut Culprit,
    is_worse: bool,
    bench: &mut Checkouts,
    (thresholds, rules): (Thresholds, &Rules),
) -> Result<Option<Profiles>> {
    if bench.executor.recipe().profile.is_none() {
        return Ok(None);
    }
    let change = if is_worse { Change::Regression } else { Change::Improvement };
    let compared = record([&culprit.parent, &culprit.commit.commit], bench)
        .and_then(|profiles| Ok((moved(&profiles, change, thresholds, rules)?, profiles)));
    bench.work.check()?;
    let commit = short_commit(&culprit.commit.commit);
    let (findings, profiles) = match compared {
        Ok(compared) => compared,
        Err(error) => {
            let help =
                error.help.as_ref().map(|help| format!("\n  help: {help}")).unwrap_or_default();
            bench.notes.push(format!(
                "No function is named, since profiling {commit} failed: {error}{help}"
            ));
            return Ok(None);
        }
    };
    if findings.is_empty() {
        bench
            .notes
            .push(format!("In the profiles of {commit} and its parent, no function stands out."));
    }
    let described = findings.into_iter().take(MAX_FUNCTIONS).map(|finding| {
        let Finding { subject, title, levels_text, summary, .. } = finding;
        MovedFunction { function: subject, title, levels_text, summary }
    });
    culprit.functions = described.collect();
    Ok(Some(profiles))
}

/// Gives their ids. As sides of a comparison, they are in no history.
pub(super) fn store(
    profiles: Profiles,
    transaction: &mut Transaction,
) -> Result<(Vec<RunId>, Vec<RunId>)> {
    let [parent, own] = profiles.map(|runs| -> Result<Vec<RunId>> {
        let batch = Batch { runs, commits: Vec::new() };
        let stored = Importer::default().store(transaction, batch, &TableOptions::default())?;
        Ok(stored.into_iter().map(|(run, _)| run.run_id).collect())
    });
    Ok((parent?, own?))
}
