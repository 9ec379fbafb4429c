//! A filter that fits no run is a mistake, and must not pass a gate as "nothing found".

use std::collections::BTreeSet;

use driftbook_model::{Error, Remedy, Result, RunInfo, Tags};
use driftbook_store::Session;

use super::{ScanRequest, ci_history, has_tags};

const MAX_NAMES: usize = 20;

pub(super) fn check(session: &Session, request: &ScanRequest) -> Result<()> {
    let own = [("branch", &request.branch), ("job", &request.job)];
    let own = own.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value.clone()?)));
    let wanted: Tags = request.tags.clone().into_iter().chain(own).collect();
    if wanted.is_empty() && request.base_tags.is_empty() {
        return Ok(());
    }
    let mut runs = session.runs()?;
    // The mirror's runs are costly to list.
    fits(request, &wanted, &runs).or_else(|_| {
        runs.extend(ci_history(session)?.runs.into_iter().map(|(_, run)| run));
        fits(request, &wanted, &runs)
    })
}

fn fits(request: &ScanRequest, wanted: &Tags, runs: &[RunInfo]) -> Result<()> {
    if !wanted.is_empty() && !runs.iter().any(|run| request.selects(run)) {
        let pairs: Vec<_> = wanted.iter().map(|(key, value)| format!("{key}={value}")).collect();
        let signal = request.signal.map(|signal| format!("{signal} ")).unwrap_or_default();
        let message = format!("no stored {signal}run has {}", pairs.join(" with "));
        return Err(Error::input(message).help(stored(wanted, runs)));
    }
    if !request.base_tags.is_empty() && !runs.iter().any(|run| has_tags(run, &request.base_tags)) {
        return Err(Error::input("no run of tests has the base's tags")
            .help(stored(&request.base_tags, runs)));
    }
    Ok(())
}

/// What there is in place of the first of these tags that no run has.
fn stored(wanted: &Tags, runs: &[RunInfo]) -> String {
    let values = |key: &str| -> BTreeSet<String> {
        let tags = runs.iter().flat_map(|run| run.place().into_iter().chain(run.tags.clone()));
        tags.filter(|(own, _)| own.eq_ignore_ascii_case(key)).map(|(_, value)| value).collect()
    };
    let mut known = wanted.iter().map(|(key, value)| (key, value, values(key)));
    let Some((key, _, values)) = known.find(|(_, value, values)| !values.contains(*value)) else {
        return Remedy::ListDetails.into();
    };
    let more = if values.len() > MAX_NAMES { ", …" } else { "" };
    let names = Vec::from_iter(values.into_iter().take(MAX_NAMES)).join(", ") + more;
    match (key.as_str(), names.is_empty()) {
        ("branch" | "job", true) => Remedy::ImportWith.of(key),
        (_, true) => Remedy::ListOtherTags.of(key),
        ("branch", _) => format!("the stored branches are {names}"),
        ("job", _) => format!("the stored jobs are {names}"),
        _ => format!("the stored values of {key} are {names}"),
    }
}
