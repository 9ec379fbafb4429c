//! Bringing in a CI service's runs. Each is stored as it arrives, so a fetch that stops carries on next time.

mod github;
mod prow;

use std::{collections::HashSet, mem, path::PathBuf};

use driftbook_model::{Day, Error, Record, Result, Time, Work, units::count};
use driftbook_remote::SourceKind;
use serde::Deserialize;
use ts_rs::TS;

use crate::{ImportReport, ImportRequest, RunDetails, Workbench, upkeep::Answered};

/// The kind of record that says how a job's run ended, and the kind that says that something was fetched.
pub(crate) const JOB_RECORD: &str = "job_run";
const FETCHED: &str = "fetched";
const MAX_UNWRITTEN: usize = 100;

#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct HarvestRequest {
    pub source: String,
    /// A day, or days ago as in `-7d`.
    pub since: Option<String>,
    pub until: Option<String>,
    /// Prow's jobs, or the files of GitHub's workflows.
    pub jobs: Vec<String>,
    pub branch: Option<String>,
    pub event: Option<String>,
    /// A pattern for the names of GitHub's artifacts.
    pub artifact: Option<String>,
    /// Only so many of the newest runs of each job.
    pub limit: Option<usize>,
    pub max_megabytes: Option<u64>,
}

/// One fetch, as it goes.
struct Harvest<'a> {
    workbench: &'a Workbench,
    request: &'a HarvestRequest,
    since: Option<Time>,
    until: Option<Time>,
    fetched: HashSet<String>,
    unwritten: Vec<(String, Vec<Record>)>,
    report: ImportReport,
    /// Sentences for the summary.
    remarks: Vec<String>,
    work: &'a Work,
}

impl Harvest<'_> {
    /// Says whether the path held a result.
    fn import(&mut self, path: PathBuf, details: RunDetails) -> Result<bool> {
        let own = self.workbench.import(
            &ImportRequest { paths: vec![path], details, ..ImportRequest::default() },
            self.work,
        )?;
        let has_results =
            own.imported.len() + own.already_stored.len() + own.leftovers.broken.len() > 0;
        self.report.imported.extend(own.imported);
        self.report.already_stored.extend(own.already_stored);
        self.report.leftovers.broken.extend(own.leftovers.broken);
        self.report.leftovers.warnings.extend(own.leftovers.warnings);
        Ok(has_results)
    }

    /// The key comes with what else is to be kept under it. Should it never be written, the next fetch finds
    /// the files in `originals/`.
    fn remember(&mut self, key: String, more: Option<Record>) -> Result<()> {
        self.fetched.insert(key.clone());
        self.unwritten.push((key, [Record::of(FETCHED, &true)].into_iter().chain(more).collect()));
        if self.unwritten.len() < MAX_UNWRITTEN { Ok(()) } else { self.write() }
    }

    /// Also after the work was cancelled.
    fn write(&mut self) -> Result<()> {
        let (unwritten, work) = (mem::take(&mut self.unwritten), Work::unwatched());
        // A rebuilt store forgets what was fetched, so that runs whose downloads are gone are fetched again.
        let jobs: Vec<_> = (unwritten.iter())
            .filter(|(_, records)| records.len() > 1)
            .map(|(key, records)| (key.clone(), records[1..].to_vec()))
            .collect();
        if !jobs.is_empty() {
            self.workbench.keep_answer(Answered::records(jobs), &work)?;
        }
        let owners: Vec<_> =
            unwritten.iter().map(|(key, records)| (key.as_str(), records.as_slice())).collect();
        if owners.is_empty() {
            return Ok(());
        }
        self.workbench.store().write(&work, |session| session.put_records(&owners))
    }

    fn remark(&mut self, number: usize, what: &str, noun: &str) {
        self.remarks.extend((number > 0).then(|| format!(" {what}: {}.", count(number, noun))));
    }
}

impl Workbench {
    pub fn fetch_runs(&self, request: &HarvestRequest, work: &Work) -> Result<ImportReport> {
        let time = |text: &String| {
            Day::relative(text, Day::today()).map_or(text.clone(), String::from).parse::<Time>()
        };
        let [since, until] =
            [&request.since, &request.until].map(|text| text.as_ref().map(time).transpose());
        let source = self.source(&request.source)?;
        let connection = self.connect(&request.source, &source, work)?;
        let fetched = self
            .store()
            .read(work)?
            .records::<bool>(FETCHED, None)?
            .into_iter()
            .map(|(key, _)| key)
            .collect();
        let mut harvest = Harvest {
            workbench: self,
            request,
            since: since?,
            until: until?,
            fetched,
            report: ImportReport::default(),
            remarks: Vec::new(),
            unwritten: Vec::new(),
            work,
        };
        let outcome = match source.kind {
            SourceKind::GitHub => github::fetch(&mut harvest, connection, source.repository()?),
            SourceKind::Prow => prow::fetch(&mut harvest, connection),
            other => Err(Error::input(format!(
                "{} is a {other} source, which has no runs to fetch",
                request.source
            ))),
        };
        let outcome = outcome.and(harvest.write());
        let Harvest { mut report, remarks, .. } = harvest;
        outcome.map_err(|error| match report.imported.len() {
            0 => error,
            done => {
                let help = error.help.iter().map(|help| format!("{help}; ")).collect::<String>();
                error.help(format!(
                    "{help}{done} runs were stored first, and fetching again carries on"
                ))
            }
        })?;
        self.catalog(work)?.record_fetch(&request.source)?;
        report.summary = report.sentence() + &remarks.concat();
        Ok(report)
    }
}
