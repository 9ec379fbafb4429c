//! Pyroscope, which merges the profiles of a period into one.

use driftbook_model::{Digest, Error, Remedy, Result, Tags, Time, Work};
use driftbook_remote::{Pyroscope, SourceKind};
use serde::Deserialize;
use ts_rs::TS;

use super::{FetchOptions, FetchOutcome, Flag, Service, Visit};
use crate::{
    Confirm, FetchPlan, ImportReport, ImportRequest, RunDetails, Workbench, workspace::files,
};

const HOUR: i64 = 60 * 60 * 1_000_000;

#[derive(Clone, Debug, Deserialize, TS)]
pub struct MergeRequest {
    pub source: String,
    /// As `{service_name="shop"}`.
    pub selector: String,
    /// CPU unless it is named.
    pub profile_type: Option<String>,
    /// A time, `now`, or so long before now, as in `-90m`, `-2h` and `-1d`.
    pub since: String,
    pub until: String,
    pub label: Option<String>,
    pub commit: Option<String>,
}

pub(super) struct PyroscopeService;

impl Service for PyroscopeService {
    fn settings(&self) -> &'static [Flag] {
        &[Flag::Tenant, Flag::User]
    }

    fn options(&self) -> &'static [Flag] {
        &[Flag::Selector, Flag::Since, Flag::Until, Flag::ProfileType, Flag::Label, Flag::Commit]
    }

    fn probe(&self, visit: &Visit) -> Result<Option<String>> {
        visit.probe(|connection| Pyroscope(connection).profile_types(visit.work).map(drop))
    }

    fn fetch(
        &self,
        visit: &Visit,
        options: &FetchOptions,
        _: Confirm<FetchPlan>,
    ) -> Result<FetchOutcome> {
        let FetchOptions { selector, profile_type, since, until, label, commit, .. } =
            options.clone();
        let selector = selector.ok_or_else(|| {
            Error::input("say which profiles to merge").help(Remedy::GiveSelector)
        })?;
        let (since, until) = (since.unwrap_or("-1h".into()), until.unwrap_or("now".into()));
        let request = MergeRequest {
            source: visit.name.into(),
            selector,
            profile_type,
            since,
            until,
            label,
            commit,
        };
        visit.workbench.fetch_merged(&request, visit.work).map(FetchOutcome::Runs)
    }
}

/// `read` is for a day or a time.
fn time(text: &str, now: Time, read: fn(&str) -> Result<Time>) -> Result<Time> {
    let ago = text.trim().trim_start_matches("now").strip_prefix('-').and_then(|length| {
        let units = [('m', HOUR / 60), ('h', HOUR), ('d', 24 * HOUR)];
        units.into_iter().find_map(|(unit, micros)| {
            length.strip_suffix(unit)?.parse::<i64>().ok()?.checked_mul(micros)
        })
    });
    match ago.and_then(|ago| Time::from_micros(now.micros().checked_sub(ago)?)) {
        Some(time) => Ok(time),
        None if text.trim() == "now" => Ok(now),
        None => read(text),
    }
}

impl Workbench {
    /// Fetches one merged profile, and stores it as a run.
    pub fn fetch_merged(&self, request: &MergeRequest, work: &Work) -> Result<ImportReport> {
        let MergeRequest { source: name, selector, .. } = request;
        let (source, now) = (self.source_of_kind(name, SourceKind::Pyroscope)?, Time::now());
        let (start, end) = (
            time(&request.since, now, Time::read_start)?,
            time(&request.until, now, Time::read_end)?,
        );
        if start >= end {
            return Err(Error::input(format!(
                "the range starts at {start}, which is not before its end at {end}"
            )));
        }
        let profile_type = request
            .profile_type
            .as_deref()
            .unwrap_or("process_cpu:cpu:nanoseconds:cpu:nanoseconds");
        let profile = Pyroscope(self.connect(name, &source, work)?).merged(
            profile_type,
            selector,
            [start, end],
            work,
        )?;
        if profile["sample"].as_array().is_none_or(Vec::is_empty) {
            return Err(Error::input(format!(
                "{name} has no {profile_type} samples for {selector} from {start} to {end}"
            ))
            .help("check the selector, and how long the server keeps profiles"));
        }
        let text = profile.to_string();
        let path = self
            .workspace
            .originals(name)
            .join(Digest::of("profile").and(&text).id())
            .join(format!("{name}.json"));
        files::replace(&path, &text)?;
        let tags = Tags::from([("selector".into(), selector.clone())]);
        let details = RunDetails {
            time: Some(start),
            label: request.label.clone(),
            commit: request.commit.clone(),
            tags,
            ..RunDetails::default()
        };
        let mut report = self.import(
            &ImportRequest { paths: vec![path], details, ..ImportRequest::default() },
            work,
        )?;
        let is_old = now.micros() - start.micros() > 7 * 24 * HOUR;
        let is_long = end.micros() - start.micros() > 24 * HOUR;
        let limits = [
            is_old.then_some("Pyroscope silently leaves out what is older than 7 days"),
            is_long.then_some("a Pyroscope query covers at most 24 hours"),
        ];
        let warning = |limit| format!("the range may have been clipped: by default {limit}");
        report.leftovers.warnings.extend(limits.into_iter().flatten().map(warning));
        self.workspace.catalog(work)?.record_fetch(name)?;
        Ok(report)
    }
}
