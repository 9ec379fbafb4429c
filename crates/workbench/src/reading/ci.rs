//! What a CI job's variables say of the code that it runs, and of its machine.

use std::env;

use driftbook_formats::FileMetadata;
use driftbook_model::{Machine, RunInfo, RunRole};

use super::PULL_REQUEST_TAG;

/// One service's variables. In each list, the first that is set counts.
struct Service {
    commit: &'static [&'static str],
    branch: &'static [&'static str],
    /// Set only for a pull request.
    pull_request: &'static [&'static str],
    /// The branch that a pull request is to be merged into.
    target: &'static [&'static str],
    /// Together they name this run of the job.
    run: &'static [&'static str],
}

const SERVICES: [Service; 8] = [
    Service {
        commit: &["GITHUB_SHA"],
        branch: &["GITHUB_HEAD_REF", "GITHUB_REF_NAME", "GITHUB_REF"],
        pull_request: &["GITHUB_HEAD_REF"],
        target: &["GITHUB_BASE_REF"],
        run: &["GITHUB_RUN_ID", "GITHUB_RUN_ATTEMPT"],
    },
    Service {
        commit: &["CI_COMMIT_SHA"],
        branch: &["CI_COMMIT_BRANCH", "CI_COMMIT_REF_NAME"],
        pull_request: &["CI_MERGE_REQUEST_IID", "CI_EXTERNAL_PULL_REQUEST_IID"],
        target: &[
            "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
            "CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME",
        ],
        run: &["CI_PIPELINE_ID"],
    },
    Service {
        commit: &["BUILDKITE_COMMIT"],
        branch: &["BUILDKITE_BRANCH"],
        pull_request: &["BUILDKITE_PULL_REQUEST"],
        target: &["BUILDKITE_PULL_REQUEST_BASE_BRANCH"],
        run: &["BUILDKITE_BUILD_ID", "BUILDKITE_RETRY_COUNT"],
    },
    Service {
        commit: &["CIRCLE_SHA1"],
        branch: &["CIRCLE_BRANCH"],
        pull_request: &["CIRCLE_PR_NUMBER"],
        target: &[],
        run: &["CIRCLE_WORKFLOW_ID"],
    },
    Service {
        commit: &["BUILD_SOURCEVERSION"],
        branch: &["SYSTEM_PULLREQUEST_SOURCEBRANCH", "BUILD_SOURCEBRANCH"],
        pull_request: &["SYSTEM_PULLREQUEST_PULLREQUESTNUMBER", "SYSTEM_PULLREQUEST_PULLREQUESTID"],
        target: &["SYSTEM_PULLREQUEST_TARGETBRANCH"],
        run: &["BUILD_BUILDID", "SYSTEM_JOBATTEMPT"],
    },
    Service {
        commit: &["TRAVIS_COMMIT"],
        branch: &["TRAVIS_PULL_REQUEST_BRANCH", "TRAVIS_BRANCH"],
        pull_request: &["TRAVIS_PULL_REQUEST"],
        target: &["TRAVIS_BRANCH"],
        run: &["TRAVIS_BUILD_ID"],
    },
    Service {
        commit: &["PULL_PULL_SHA", "PULL_BASE_SHA"],
        branch: &["PULL_HEAD_REF", "PULL_BASE_REF"],
        pull_request: &["PULL_NUMBER"],
        target: &["PULL_BASE_REF"],
        run: &["BUILD_ID"],
    },
    Service {
        commit: &["GIT_COMMIT"],
        branch: &["CHANGE_BRANCH", "BRANCH_NAME", "GIT_BRANCH"],
        pull_request: &["CHANGE_ID"],
        target: &["CHANGE_TARGET"],
        run: &["BUILD_TAG"],
    },
];

/// A fork's branch of such a name is not the project's, whatever the pull request's target is.
const MAIN_BRANCHES: [&str; 3] = ["main", "master", "trunk"];

#[derive(Clone, Default)]
pub struct CiJob {
    /// The name of the variable that has the commit.
    pub variable: &'static str,
    pub metadata: FileMetadata,
    pub pull_request: Option<PullRequest>,
    pub machine: Machine,
    pub run: Option<String>,
}

#[derive(Clone)]
pub struct PullRequest {
    pub number: String,
    /// As its author named it.
    pub branch: Option<String>,
    /// The branch that it is to be merged into.
    pub target: Option<String>,
}

/// What started a job on GitHub.
pub fn github_event() -> Option<serde_json::Value> {
    serde_json::from_slice(&std::fs::read(value("GITHUB_EVENT_PATH")?).ok()?).ok()
}

fn value(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !["", "HEAD", "false"].contains(&value.as_str()))
}

fn first_value(names: &[&str]) -> Option<String> {
    names.iter().copied().find_map(value)
}

fn branch(names: &[&str]) -> Option<String> {
    first_value(names)
        .map(|name| name.trim_start_matches("refs/heads/").trim_start_matches("origin/").into())
}

impl Service {
    /// GitHub has the number only in its event and in a reference, as `refs/pull/12/merge`.
    fn pull_request(&self) -> Option<PullRequest> {
        let told = [
            github_event()
                .and_then(|event| Some(event["pull_request"]["number"].as_u64()?.to_string())),
            first_value(&["GITHUB_REF", "GITHUB_REF_NAME"]),
            Some(first_value(self.pull_request)?),
        ];
        let mut words = told.iter().flatten().flat_map(|text| text.split('/'));
        let number = words.find(|word| word.parse::<u64>().is_ok()).unwrap_or("unknown");
        Some(PullRequest {
            number: number.into(),
            branch: branch(self.branch),
            target: branch(self.target),
        })
    }
}

/// GitLab writes `linux/amd64`.
fn machine() -> Machine {
    let system =
        first_value(&["RUNNER_OS", "AGENT_OS", "TRAVIS_OS_NAME", "CI_RUNNER_EXECUTABLE_ARCH"]);
    Machine {
        system: system.and_then(|name| Machine::system_named(name.split('/').next()?)),
        ..Machine::default()
    }
}

impl CiJob {
    /// Adds what this job says of a run that it made. A branch that was given for it, other than the pull
    /// request's own, says that it measured something else.
    pub(super) fn describe(&self, run: &mut RunInfo, given_branch: Option<&String>) {
        run.machine = std::mem::take(&mut run.machine).or(self.machine.clone());
        run.identity.hints.extend(self.run.clone().map(|id| ("ci_run".into(), id)));
        if let Some(PullRequest { number, branch, .. }) = &self.pull_request
            && given_branch.is_none_or(|given| Some(given) == branch.as_ref())
        {
            run.role = RunRole::PullRequest;
            run.tags.entry(PULL_REQUEST_TAG.into()).or_insert(number.clone());
        }
    }

    pub fn from_variables() -> Option<Self> {
        let (service, variable) = SERVICES.iter().find_map(|service| {
            Some((service, *service.commit.iter().find(|name| value(name).is_some())?))
        })?;
        let (pull_request, own) = (service.pull_request(), branch(service.branch));
        let is_taken = |name: &String| {
            MAIN_BRANCHES.contains(&name.as_str()) || Some(name) == branch(service.target).as_ref()
        };
        let metadata = FileMetadata {
            commit: value(variable),
            commit_time: value("CI_COMMIT_TIMESTAMP").and_then(|time| time.parse().ok()),
            branch: match &pull_request {
                Some(PullRequest { number, .. }) if own.as_ref().is_none_or(is_taken) => {
                    Some(format!("pull/{number}"))
                }
                _ => own,
            },
            ..FileMetadata::default()
        };
        let run: Vec<_> = service.run.iter().copied().filter_map(value).collect();
        Some(Self {
            variable,
            metadata,
            pull_request,
            machine: machine(),
            run: (!run.is_empty()).then(|| run.join(" ")),
        })
    }
}
