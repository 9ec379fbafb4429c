//! What to bisect: the range that a finding, an event or the user names, and its commits.

use std::collections::HashMap;

use driftbook_git::Repository;
use driftbook_model::{
    Commit, CommitRange, Error, Finding, FindingKind, Remedy, Result, Signal, Work, short_commit,
};
use driftbook_runner::bisect::Graph;

use crate::Workbench;

pub(super) struct Target {
    pub range: CommitRange,
    /// The finding whose benchmark or test is followed.
    pub finding: Option<Finding>,
}

/// Whether running one commit against another can show it.
fn can_be_followed(finding: &Finding) -> bool {
    use FindingKind::{NoiseRise, StoppedRunning};
    let is_time_of_job = finding.is_of_job() && finding.unit == "s";
    finding.signal != Signal::Profile
        && !is_time_of_job
        && ![NoiseRise, StoppedRunning].contains(&finding.kind)
}

impl Workbench {
    pub(super) fn bisect_target(&self, name: &str, work: &Work) -> Result<Target> {
        if let Some((from, to)) = name.split_once("..") {
            if to.starts_with('.') {
                return Err(Error::input(format!("{name} is no range of commits to bisect"))
                    .help("write it as BASE..NEW, with two dots and two commits"));
            }
            let [from, to] = [from, to].map(|end| if end.is_empty() { "HEAD" } else { end }.into());
            return Ok(Target { range: CommitRange { from, to }, finding: None });
        }
        let inbox = self.listing(work)?;
        let (named, page) = match inbox.event(name)? {
            Some(page) => (None, Some(page)),
            None => {
                let found = self
                    .finding(name, work)
                    .map_err(|error| error.help(Remedy::GiveFindingOrRange))?;
                let finding = found.finding.finding;
                let event = inbox.events.iter().find(|own| own.findings.contains(&finding.id));
                (Some(finding), event.map(|own| inbox.event(&own.id)).transpose()?.flatten())
            }
        };
        let others = page.into_iter().flat_map(|page| page.findings).map(|own| own.finding);
        let all = Vec::from_iter(named.into_iter().chain(others));
        // A function's cost is followed through a benchmark: one of its event, or else any that got worse.
        let finding = all.iter().find(|own| can_be_followed(own));
        if finding.is_none() && all.iter().all(|own| own.signal != Signal::Profile) {
            return Err(Error::input(format!(
                "{name} is no change in a time, a count or a failure rate"
            ))
            .help("give a range as BASE..NEW, and a command that fails where the change is"));
        }
        let range = finding.into_iter().chain(&all).find_map(|own| own.at.range.clone());
        let range = range.ok_or_else(|| {
            Error::input(format!("the runs of {name} do not name a commit before it and one after"))
                .help(Remedy::GiveCommits)
        })?;
        Ok(Target { range, finding: finding.cloned() })
    }
}

pub(super) struct Commits {
    pub graph: Graph,
    ends: [String; 2],
    /// The base is no ancestor of the newer end, so the search starts where they parted.
    pub starts_at_fork: bool,
    by_id: HashMap<String, Commit>,
}

impl Commits {
    pub fn of(repository: &Repository, CommitRange { from, to }: &CommitRange) -> Result<Self> {
        let shallow = |what: String| {
            Error::input(format!("this is a shallow clone, and it lacks {what}")).help(
                "run `git fetch --unshallow`. In GitHub Actions, check out with fetch-depth: 0",
            )
        };
        let resolve = |name: &str| {
            repository.resolve(name).ok_or_else(|| match repository.is_shallow() {
                true => shallow(format!("the commit {}", short_commit(name))),
                false => {
                    Error::input(format!("the repository has no commit {}", short_commit(name)))
                        .help("run this in the repository that was measured, after `git fetch`")
                }
            })
        };
        let (base, new) = (resolve(from)?, resolve(to)?);
        let range = format!("{}..{}", short_commit(from), short_commit(to));
        let all = repository.commits_between(&base, &new);
        let all = all.ok_or_else(|| Error::input(format!("git cannot list {range}")))?;
        if all.is_empty() {
            return Err(Error::input(format!("{range} holds no commit"))
                .help("give the older commit first, and the newer one after it"));
        } else if repository.is_shallow() && all.iter().any(|commit| commit.parents.is_none()) {
            return Err(shallow(format!("some commits of {range}")));
        }
        let parents =
            all.iter().map(|own| (own.id.clone(), own.parents.clone().unwrap_or_default()));
        let graph = Graph::new(&base, parents.collect());
        let by_id: HashMap<_, _> = all.into_iter().map(|own| (own.id.clone(), own)).collect();
        let start = graph.main_line().first().map(|start| start.to_string());
        let start = start.filter(|start| !by_id.contains_key(start));
        let start =
            start.ok_or_else(|| Error::input(format!("the ends of {range} share no history")))?;
        Ok(Self { graph, starts_at_fork: start != base, ends: [start, new], by_id })
    }

    pub fn ends(&self) -> [&str; 2] {
        self.ends.each_ref().map(String::as_str)
    }

    /// Of a commit before the range, only the hash is known.
    pub fn get(&self, id: &str) -> Commit {
        self.by_id.get(id).cloned().unwrap_or_else(|| Commit::named(id))
    }
}
