//! A CI job's whole part: the team's history, this job's results, the verdict and its report.

mod accepted;
mod merge_base;
mod publishing;
mod workflow;

use std::path::PathBuf;

use driftbook_formats::TableOptions;
use driftbook_model::{
    Error, Event, Result, RunInfo, RunRole, Severity, Signal, Tags, Time, Work, short_commit,
};
use driftbook_notebook::VerdictReport;
use merge_base::MergeBase;
pub use publishing::{Publication, Published};
use serde::Serialize;
pub use workflow::{CiService, Workflow};

use crate::{
    Workbench,
    compare::{CompareRequest, ComparisonReport},
    import::ImportRequest,
    reading::{CiJob, PULL_REQUEST_TAG, RunDetails},
    scan::{ScanRequest, Scanned, has_tags},
    selection::Selection,
    sharing::{PullRequest, PushRequest, Transfer},
    thresholds::ThresholdOverrides,
    triaged::TriagedFinding,
    verdict::short_paths,
};

#[derive(Clone, Debug, Default)]
pub struct CiRequest {
    /// The files and folders that this job has measured.
    pub paths: Vec<PathBuf>,
    pub format: Option<String>,
    pub table: TableOptions,
    /// With the tags, it tells this job's history from those of other jobs.
    pub job: Option<String>,
    pub tags: Tags,
    /// In place of that in `driftbook.toml`.
    pub remote: Option<String>,
    /// The branch whose history judges a pull request, in place of its target.
    pub branch: Option<String>,
    /// On the main line, only changes from this time on.
    pub since: Option<Time>,
    pub thresholds: ThresholdOverrides,
    /// What the report calls a failure.
    pub fail_on: Option<Severity>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum CiVerdict {
    MainLine(Scanned),
    PullRequest(Box<ComparisonReport>),
    /// A pull request with nothing to be judged against. The lists are empty, and there for those who read the JSON.
    NoHistory {
        summary: String,
        events: Vec<Event>,
        findings: Vec<TriagedFinding>,
        notes: Vec<String>,
    },
}

#[derive(Clone, Debug, Serialize)]
pub struct CiOutcome {
    #[serde(flatten)]
    pub verdict: CiVerdict,
    pub pull_request: Option<String>,
    pub merge_base: Option<String>,
    pub pulled: Option<Transfer>,
    pub pushed: Option<Transfer>,
    /// The verdict stands, but the team lacks this job's results.
    pub push_error: Option<Error>,
    pub markdown: String,
}

impl CiRequest {
    /// What picks this job's runs from a history.
    fn place(&self) -> Tags {
        self.tags
            .clone()
            .into_iter()
            .chain(self.job.clone().map(|job| ("job".into(), job)))
            .collect()
    }

    /// Each job of a pull request keeps a comment of its own.
    pub fn comment_name(&self) -> String {
        format!("ci {:?}", self.place())
    }

    fn markdown(&self, mut report: VerdictReport) -> String {
        report
            .paths
            .extend(short_paths(&Vec::from_iter(self.paths.iter().filter_map(|own| own.to_str()))));
        let place = self.place().into_iter().map(|(key, value)| format!("{key}={value}"));
        if let place @ [_, ..] = &*Vec::from_iter(place) {
            report.verdict += &format!(" ({})", place.join(", "));
        }
        report.into_markdown()
    }
}

/// What a job has done before it judges.
struct Prepared {
    runs: Vec<RunInfo>,
    pulled: Option<Transfer>,
    notes: Vec<String>,
}

impl Workbench {
    /// On the main line it pulls, imports, scans and pushes. On a pull request it pulls, imports and compares.
    pub fn ci(&self, request: &CiRequest, work: &Work) -> Result<CiOutcome> {
        let job = CiJob::from_variables().ok_or_else(|| {
            Error::input("this is no CI job: no variable such as GITHUB_SHA or CI_COMMIT_SHA names a commit")
                .help("on your own machine, use `driftbook history pull` and `driftbook compare RESULTS --history main`")
        })?;
        request.thresholds.over(self.workspace.settings()?.thresholds)?;
        let prepared = self.pull_and_import(request, &job, work)?;
        match &job.pull_request {
            Some(pull) => {
                let branch = request.branch.as_ref().or(pull.target.as_ref()).ok_or_else(|| {
                    Error::input("the job's variables do not name the pull request's target")
                        .help("name it with --branch")
                })?;
                self.judge_pull_request(request, (&pull.number, branch), prepared, work)
            }
            None => self.scan_and_push(request, job.metadata.branch, prepared, work),
        }
    }

    fn pull_and_import(&self, request: &CiRequest, job: &CiJob, work: &Work) -> Result<Prepared> {
        let remote = request.remote.clone().or(self.history_remote(work)?);
        let pull = PullRequest { remote: remote.clone(), ..PullRequest::default() };
        let pulled = remote.map(|_| self.pull_history(&pull, work)).transpose()?;
        let mut notes = Vec::from_iter(match &pulled {
            None => {
                Some("No remote is set, so the history is only what this machine has kept.".into())
            }
            Some(pulled) => (!pulled.problems.is_empty()).then(|| {
                "A part of the history could not be pulled. The job's log says which.".to_owned()
            }),
        });
        let mut details = RunDetails {
            commit: job.metadata.commit.clone(),
            branch: job.metadata.branch.clone(),
            job: request.job.clone(),
            tags: request.tags.clone(),
            ..RunDetails::default()
        };
        details.tags.extend(
            job.pull_request.iter().map(|own| (PULL_REQUEST_TAG.into(), own.number.clone())),
        );
        let import = ImportRequest {
            paths: request.paths.clone(),
            format: request.format.clone(),
            details,
            table: request.table.clone(),
            reads_ci_variables: true,
        };
        let mut report = self.import(&import, work)?;
        // What is left would pass for the whole.
        if let Some(first) = report.leftovers.broken.first() {
            let messages: Vec<_> =
                report.leftovers.broken.iter().map(|own| &*own.message).collect();
            return Err(Error { message: messages.join("\n"), ..first.clone() });
        }
        notes.append(&mut report.leftovers.warnings);
        let runs = [report.imported, report.already_stored].concat();
        if runs.iter().all(|run| run.signal == Signal::Artifact) {
            return Err(Error::input("the given files hold no results"));
        }
        Ok(Prepared { runs, pulled, notes })
    }

    fn scan_and_push(
        &self,
        request: &CiRequest,
        branch: Option<String>,
        Prepared { pulled, notes, .. }: Prepared,
        work: &Work,
    ) -> Result<CiOutcome> {
        let scan = ScanRequest {
            since: request.since,
            branch: branch.clone(),
            job: request.job.clone(),
            tags: request.tags.clone(),
            thresholds: request.thresholds,
            ..ScanRequest::default()
        };
        let scanned = self.scan(&scan, work);
        // The results are worth keeping whatever the scan made of them.
        let push = PushRequest { remote: request.remote.clone() };
        let pushed = pulled.as_ref().map(|_| self.push_history(&push, work)).transpose();
        let mut scanned = scanned?;
        scanned.notes.splice(0..0, notes);
        if pushed.is_err() {
            let note =
                "These results could not be pushed to the team's history. The job's log says why.";
            scanned.notes.insert(0, note.into());
        }
        let (events, findings) = (&mut scanned.events, &mut scanned.findings);
        scanned.notes.extend(self.carry_decisions(events, findings, branch.as_deref(), None)?);
        Ok(CiOutcome {
            markdown: request.markdown(self.scan_verdict(&scanned, request.fail_on)),
            verdict: CiVerdict::MainLine(scanned),
            pull_request: None,
            merge_base: None,
            pulled,
            push_error: pushed.clone().err(),
            pushed: pushed.ok().flatten(),
        })
    }

    fn judge_pull_request(
        &self,
        request: &CiRequest,
        (number, branch): (&str, &str),
        Prepared { runs, pulled, mut notes }: Prepared,
        work: &Work,
    ) -> Result<CiOutcome> {
        let (stored, tags) = (self.index.read(work)?.runs()?, request.place());
        // Earlier attempts of this job, if the workspace was kept.
        let is_attempt = |run: &&RunInfo| {
            runs.iter().any(|own| {
                own.run_id == run.run_id
                    || (own.commit_sha == run.commit_sha
                        && own.source == run.source
                        && own.place() == run.place())
            })
        };
        let attempts = stored.iter().filter(is_attempt).map(|run| run.run_id.clone()).collect();
        let mut past = stored;
        past.retain(|run| {
            run.role == RunRole::MainLine
                && run.branch.as_deref() == Some(branch)
                && has_tags(run, &tags)
        });
        let base = MergeBase::cut(self.root(), branch, &mut past);
        notes.extend(base.doubt);

        let commit = runs.iter().find_map(|run| run.commit_sha.as_deref()).unwrap_or_default();
        let label = format!("pull request {number} at {}", short_commit(commit));
        let compare = CompareRequest {
            base: Selection::Named(branch.into()),
            new: Selection::Runs(attempts),
            is_history: true,
            tags,
            flame: None,
            table: request.table.clone(),
            save: true,
            with_noise: false,
            by_share: false,
            format: None,
            thresholds: request.thresholds,
        };
        let until = base
            .commit
            .as_deref()
            .map(|own| format!(" up to the merge base {}", short_commit(own)));
        let until = until.unwrap_or_default();
        let (markdown, verdict) = match self.compare_proposed(
            &compare,
            label.clone(),
            &past,
            work,
        )? {
            Some(mut report) => {
                report.base.label += &until;
                report.notes.splice(0..0, notes);
                if let Some(base) = &base.commit {
                    let (events, findings) = (&mut report.events, &mut report.findings);
                    let carried =
                        self.carry_decisions(events, findings, Some(branch), Some(base))?;
                    report.notes.splice(0..0, carried);
                }
                let verdict = VerdictReport {
                    acceptance: accepted::commands(&report.findings),
                    ..self.comparison_verdict(&report, request.fail_on)
                };
                (request.markdown(verdict), CiVerdict::PullRequest(Box::new(report)))
            }
            None => {
                let summary = format!(
                    "There is no history of {branch}{until} yet, so {label} was not judged. Each job on {branch} adds to it."
                );
                let verdict = VerdictReport {
                    verdict: "No history to judge by yet".into(),
                    sides: summary.clone(),
                    notes: notes.clone(),
                    ..VerdictReport::default()
                };
                let (events, findings) = Default::default();
                (
                    request.markdown(verdict),
                    CiVerdict::NoHistory { summary, events, findings, notes },
                )
            }
        };
        Ok(CiOutcome {
            verdict,
            pull_request: Some(number.into()),
            merge_base: base.commit,
            pulled,
            pushed: None,
            push_error: None,
            markdown,
        })
    }
}
