//! A report's way to the job's summary and to the pull request.

use std::{env, fs::File, io::Write, path::PathBuf};

use driftbook_model::{Digest, Error, IoContext, Result, Work};
use driftbook_remote::{Forge, Thread};

use crate::{Workbench, reading::CiJob};

#[derive(Clone, Debug, Default)]
pub struct Publication {
    /// The report is added to this file, or else to the one that the job's variables name for a summary.
    pub summary: Option<PathBuf>,
    /// Keeps a comment on the job's pull request. Reports under one name take each other's place.
    pub comment: Option<String>,
}

/// A failure here never costs the verdict.
#[derive(Clone, Debug, Default)]
pub struct Published {
    pub has_commented: bool,
    pub warnings: Vec<Error>,
}

fn variable(names: &[&str]) -> Result<String> {
    let found = names.iter().find_map(|name| env::var(name).ok().filter(|own| !own.is_empty()));
    found.ok_or_else(|| Error::input(format!("{} is not set", names[0])))
}

/// None on the main line.
fn thread() -> Result<Option<Thread>> {
    let job = CiJob::from_variables().ok_or_else(|| Error::input("this is no CI job"))?;
    let Some(pull) = job.pull_request else { return Ok(None) };
    let (forge, [api, project, token]): (_, [&[&str]; 3]) = match job.variable {
        "GITHUB_SHA" => (
            Forge::GitHub,
            [&["GITHUB_API_URL"], &["GITHUB_REPOSITORY"], &["GITHUB_TOKEN", "GH_TOKEN"]],
        ),
        "CI_COMMIT_SHA" if variable(&["CI_MERGE_REQUEST_IID"]).is_ok() => (
            Forge::GitLab,
            [
                &["CI_API_V4_URL"],
                &["CI_MERGE_REQUEST_PROJECT_ID", "CI_PROJECT_ID"],
                &["GITLAB_TOKEN"],
            ],
        ),
        _ => {
            return Err(Error::input(
                "only jobs of GitHub Actions and of GitLab's merge requests can comment",
            ));
        }
    };
    let number =
        pull.number.parse().map_err(|_| Error::input("the pull request's number is unknown"))?;
    let (api, project, token) = (variable(api)?, variable(project)?, variable(token)?);
    Ok(Some(Thread { forge, api, project, number, token }))
}

impl Workbench {
    pub fn publish(&self, markdown: &str, to: &Publication, work: &Work) -> Published {
        let mut published = Published::default();
        if let Some(path) =
            to.summary.clone().or(variable(&["GITHUB_STEP_SUMMARY"]).ok().map(PathBuf::from))
        {
            let file = File::options().create(true).append(true).open(&path);
            let written =
                file.and_then(|mut file| writeln!(file, "{markdown}")).cannot("write", &path);
            published.warnings.extend(written.err().map(|error| error.within("no summary")));
        }
        let comment = |name: &String| -> Result<bool> {
            let Some(thread) = thread()? else { return Ok(false) };
            let job = variable(&["GITHUB_JOB", "CI_JOB_NAME"]).unwrap_or_default();
            let key = Digest::of("comment").and(name).and(job).id();
            thread.keep_comment(&self.http, &key, markdown, work).map(|()| true)
        };
        match to.comment.as_ref().map_or(Ok(false), comment) {
            Ok(has_commented) => published.has_commented = has_commented,
            Err(error) => published.warnings.push(error.within("no comment")),
        }
        published
    }
}
