//! What a CI job's variables say of the code that it runs.

use std::env;

use driftbook_formats::FileMetadata;

/// For each service: the variables with its commit, and those with its branch. The first that is set counts.
const SERVICES: [(&[&str], &[&str]); 8] = [
    (&["GITHUB_SHA"], &["GITHUB_HEAD_REF", "GITHUB_REF_NAME", "GITHUB_REF"]),
    (&["CI_COMMIT_SHA"], &["CI_COMMIT_BRANCH", "CI_COMMIT_REF_NAME"]),
    (&["BUILDKITE_COMMIT"], &["BUILDKITE_BRANCH"]),
    (&["CIRCLE_SHA1"], &["CIRCLE_BRANCH"]),
    (&["BUILD_SOURCEVERSION"], &["SYSTEM_PULLREQUEST_SOURCEBRANCH", "BUILD_SOURCEBRANCH"]),
    (&["TRAVIS_COMMIT"], &["TRAVIS_PULL_REQUEST_BRANCH", "TRAVIS_BRANCH"]),
    (&["PULL_PULL_SHA", "PULL_BASE_SHA"], &["PULL_HEAD_REF", "PULL_BASE_REF"]),
    (&["GIT_COMMIT"], &["CHANGE_BRANCH", "BRANCH_NAME", "GIT_BRANCH"]),
];

fn first_set(names: &[&'static str]) -> Option<(&'static str, String)> {
    names.iter().find_map(|name| {
        Some((*name, env::var(name).ok().filter(|value| !value.is_empty() && value != "HEAD")?))
    })
}

/// With the name of the variable that has the commit.
pub fn from_variables() -> Option<(&'static str, FileMetadata)> {
    let ((variable, commit), branches) =
        SERVICES.iter().find_map(|(commits, branches)| Some((first_set(commits)?, branches)))?;
    let branch = first_set(branches).map(|(_, branch)| {
        branch.trim_start_matches("refs/heads/").trim_start_matches("origin/").into()
    });
    let commit_time = first_set(&["CI_COMMIT_TIMESTAMP"]).and_then(|(_, time)| time.parse().ok());
    Some((
        variable,
        FileMetadata { commit: Some(commit), branch, commit_time, ..FileMetadata::default() },
    ))
}
