//! Sample data. The story is simulated; its files, the import and the detectors are the real ones.

mod ci_jobs;
mod pull_request;
mod story;

use driftbook_clickhouse_review::dashboard::PerfCi;
use driftbook_model::{Change, Commit, Record, Result, Signal, Tags, Work};
use driftbook_notebook::{Cell, Investigation};
use driftbook_remote::{Source, SourceKind};
use driftbook_store::TIMED_JOB_RECORD;
use serde::Serialize;
use ts_rs::TS;

use crate::{
    ReviewRequest, Reviewed, RunDetails, ScanRequest, Workbench,
    import::Importer,
    index,
    notebook::findings_cell,
    reading::{Batch, Reader},
    review::Services,
    workspace::files,
};

const INVESTIGATION: &str = "checkout-slowdown";

#[derive(Clone, Debug, Serialize, TS)]
pub struct Demo {
    pub runs: usize,
    pub findings: usize,
    pub investigation: String,
}

fn simulated() -> Tags {
    Tags::from([("data".into(), "simulated".into())])
}

impl Workbench {
    /// Asking again adds nothing, and leaves the investigation as the user has edited it.
    pub fn demo(&self, work: &Work) -> Result<Demo> {
        let (mut batch, change) = (Batch::default(), index::Change::titled("demo"));
        let mut timings = Vec::new();
        for commit in story::commits()? {
            let jobs = ci_jobs::of(&commit);
            let folder = self.workspace.data_folder().join("demo").join(&commit.sha[..7]);
            for (name, text) in &commit.files {
                files::create_unless_present(&folder.join(name), text)?;
            }
            batch.commits.push(Commit {
                time: Some(commit.time),
                subject: Some(commit.subject.into()),
                ..Commit::named(&commit.sha)
            });
            let details = RunDetails {
                commit: Some(commit.sha),
                commit_time: Some(commit.time),
                time: Some(commit.time),
                branch: Some("main".into()),
                label: Some(commit.release.into()),
                tags: simulated(),
                ..RunDetails::default()
            };
            let mut read = |details: RunDetails, folder| {
                let reader = Reader { details, keeps_originals: true, ..Reader::default() };
                let (mut runs, diagnostics) = reader.read_all(&[folder], work)?;
                for info in runs.iter_mut().map(|read| &mut read.run.info) {
                    // The shop keeps one series across processors, as `ignore_tags = ["cpu"]` would.
                    info.tags.remove("cpu");
                    if info.signal == Signal::Test {
                        info.job.get_or_insert(ci_jobs::UNIT.into());
                    }
                }
                batch.runs.extend(runs);
                diagnostics.broken.into_iter().try_for_each(Err)
            };
            for ci_jobs::Job { timed, report } in jobs {
                timings.push(Record::of(TIMED_JOB_RECORD, &timed));
                let (run, Some(report)) = (timed.run, report) else { continue };
                let own = folder.with_file_name(&run.run_id.0);
                files::create_unless_present(&own.join("junit.xml"), &report)?;
                let (time, job, tags) = (Some(run.started_at), run.job, run.tags);
                read(RunDetails { time, job, tags, label: None, ..details.clone() }, own)?;
            }
            read(details, folder)?;
        }
        self.index.write(&change, work, |transaction| {
            transaction.put_records(vec![("simulated jobs".into(), timings)])?;
            Importer::default().store(transaction, batch, &Default::default())
        })?;
        let findings = self
            .scan(
                &ScanRequest {
                    tags: simulated(),
                    branch: Some("main".into()),
                    ..ScanRequest::default()
                },
                work,
            )?
            .findings;

        let regressions =
            findings.iter().map(|one| &one.finding).filter(|one| one.change == Change::Regression);
        let worst_group = regressions.clone().next().map(|worst| &worst.group);
        let together: Vec<_> =
            regressions.filter(|one| Some(&one.group) == worst_group).cloned().collect();
        let template = include_str!("checkout-slowdown.md");
        let mut investigation = Investigation::parse(template);
        for cell in
            investigation.cells.iter_mut().filter(|cell| matches!(cell, Cell::Findings { .. }))
        {
            *cell = findings_cell(&together);
        }
        files::create_unless_present(
            &self.workspace.investigation_path(INVESTIGATION)?,
            &investigation.to_text(template),
        )?;
        let reviewed = self.review_simulated_pull_request(&change, work)?;
        Ok(Demo {
            runs: self
                .runs(work)?
                .iter()
                .filter(|run| run.tags.get("data") == simulated().get("data"))
                .count(),
            findings: findings.len() + reviewed.findings.len(),
            investigation: INVESTIGATION.into(),
        })
    }

    fn review_simulated_pull_request(
        &self,
        change: &index::Change,
        work: &Work,
    ) -> Result<Reviewed> {
        let source =
            Source { url: Some(pull_request::ADDRESS.into()), ..Source::usual(SourceKind::PerfCi) };
        let services = Services {
            dashboard: PerfCi::new(&self.http, &source)?,
            get: &pull_request::get,
            master: Ok(("the simulation".into(), &pull_request::count)),
            is_offline: false,
            change,
            tags: simulated(),
        };
        let request = ReviewRequest {
            pr: pull_request::NUMBER,
            source: Some("simulated".into()),
            ..ReviewRequest::default()
        };
        self.review_with(&request, services, work)
    }
}
