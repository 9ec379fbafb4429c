//! Prow: the runs that its jobs leave in a bucket.

use std::path::Path;

use driftbook_formats::ProwRun;
use driftbook_model::{CiJob, Digest, Error, IoContext, Remedy, Result};
use driftbook_remote::{Connection, Prow, ServiceKind};

use super::{FetchOptions, FetchOutcome, Flag, Service, Visit, ci_runs::RunFetch, job_records};
use crate::{Confirm, FetchPlan, RunDetails, workspace::files};

/// Without a first day or a limit, so many of each job's newest runs are fetched.
const DEFAULT_RUNS: usize = 200;

pub(super) struct ProwService;

impl Service for ProwService {
    fn settings(&self) -> &'static [Flag] {
        &[Flag::Bucket]
    }

    fn options(&self) -> &'static [Flag] {
        &[Flag::Since, Flag::Until, Flag::Job, Flag::Limit]
    }

    fn probe(&self, visit: &Visit) -> Result<Option<String>> {
        visit.probe(|connection| Prow(connection).probe(visit.work))
    }

    fn fetch(
        &self,
        visit: &Visit,
        options: &FetchOptions,
        _: Confirm<FetchPlan>,
    ) -> Result<FetchOutcome> {
        RunFetch::run(visit, options, fetch)
    }
}

fn fetch(fetching: &mut RunFetch, connection: Connection) -> Result<()> {
    let (prow, request, work) = (Prow(connection), fetching.request, fetching.work);
    if request.jobs.is_empty() {
        return Err(Error::input("a prow source is fetched by job").help(Remedy::GiveJob));
    }
    let most =
        request.limit.unwrap_or(if fetching.since.is_some() { usize::MAX } else { DEFAULT_RUNS });
    let (mut known, mut running, mut older) = (0, 0, 0);
    for job in &request.jobs {
        let builds = prow.builds(job, work)?;
        let place = format!("{}/{}/{job}", prow.0.origin()?, prow.bucket());
        older += builds.len().saturating_sub(most);
        for (done, build) in builds.iter().take(most).enumerate() {
            work.advanced(&format!("Fetching {job}"), done, builds.len().min(most));
            let key = format!("{place}/{}", build.id);
            if fetching.has(&key, &build.id) {
                known += 1;
                continue;
            }
            let (folder, mut run, mut own_files) =
                (prow.folder(build, work)?, ProwRun::default(), Vec::new());
            for name in ProwRun::FILES {
                own_files.extend(
                    prow.read(&format!("{folder}{name}"), work)?
                        .map(|bytes| (name.to_owned(), bytes)),
                );
            }
            // A file that is damaged is reported by the import.
            let is_damaged = own_files.iter().any(|(name, bytes)| run.add(name, bytes).is_err());
            let (about, tags) = run.describe(&folder);
            if about.time.zip(fetching.since).is_some_and(|(time, since)| time < since) {
                break;
            } else if about
                .time
                .zip(fetching.until)
                .is_some_and(|(time, until)| time.day() > until.day())
            {
                continue;
            } else if about.state.is_none() && !is_damaged {
                running += 1;
                continue;
            }

            let originals = fetching.workbench.workspace.originals(&fetching.request.source);
            let kept = originals.join(Digest::of("prow job").and(&place).id()).join(&build.id);
            own_files.iter().try_for_each(|(name, bytes)| keep(&kept, name, bytes))?;
            for name in prow.reports(&folder, work)? {
                if !files::within(&kept, &name)?.exists() {
                    prow.read(&format!("{folder}{name}"), work)?
                        .map_or(Ok(()), |bytes| keep(&kept, &name, &bytes))?;
                }
            }
            let details = RunDetails { job: Some(job.clone()), ..RunDetails::default() };
            fetching.import(kept, details.clone(), &[])?;
            let details = RunDetails { tags, ..details }.or(&about);
            let mut attempt = job_records::attempt(&key, ServiceKind::Prow, details);
            attempt.role = driftbook_openshift::role_of(Some(job), &attempt.tags);
            let [duration_s, queued_s] = run.times();
            let timed =
                CiJob { run: attempt, name: job.clone(), duration_s, queued_s, runner: None };
            fetching.remember(key, duration_s.map(|_| job_records::timing(&timed)))?;
        }
    }
    fetching.remark(known, "Fetched before", "run");
    fetching.remark(running, "Not finished yet", "run");
    fetching.remark(older, "Older, and left until --since or --limit asks for them", "run");
    Ok(())
}

/// Compressed, under its own name.
fn keep(folder: &Path, name: &str, bytes: &[u8]) -> Result<()> {
    let path = files::within(folder, name)?;
    files::replace_with(&path, |out| {
        zstd::stream::copy_encode(bytes, out, 0).cannot("write", &path)
    })
}
