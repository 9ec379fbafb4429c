//! The commits in which an event's cause may lie.

use driftbook_model::{
    Commit, EventCommit, RunInfo, TestSubject, Unlisted, is_same_commit, short_commit, units::count,
};

use super::{
    Git,
    grouping::Group,
    member::{Fate, Shape},
    order::CommitOrder,
    suspects::{self, Leads},
};

pub struct Cause {
    pub commits: Vec<EventCommit>,
    pub text: String,
    /// Git has said that the range is this one commit.
    pub is_one_commit: bool,
}

impl Cause {
    fn none(text: &str) -> Self {
        Self { commits: Vec::new(), text: text.into(), is_one_commit: false }
    }
}

pub fn of(group: &Group, order: &CommitOrder, git: &dyn Git) -> Cause {
    if group.machine.as_ref().is_some_and(|outside| outside.is_same_commit()) {
        return Cause::none("no commit, since one commit ran on both sides");
    } else if group.founder.shape == Shape::Drift && !group.is_gathered {
        return Cause::none("no single commit, since it moved little by little");
    } else if let Some(commit) = group.founder.same_commit() {
        return Cause::none(&format!(
            "no commit, since {} ran both before and after",
            short_commit(commit)
        ));
    } else if group.founder.about() == Some(TestSubject::JobQueue) {
        return Cause::none("no commit, since a job waits before any of its code runs");
    }
    let Some(first) = &group.at.commit else {
        return Cause::none(match group.founder.finding.at.commit {
            Some(_) => "no single commit, since its findings began at different ones",
            None => "unknown, since the runs name no commit",
        });
    };
    let named = EventCommit::measured(group.founder.finding.commit(first));
    let Some(range) = &group.at.range else {
        let text = "this commit or an earlier one, since no other is known to be good".into();
        return Cause { commits: vec![named], text, is_one_commit: false };
    };
    let measured = order.measured(range, group.founder.line).into_iter();
    let measured: Vec<_> = measured.filter_map(RunInfo::dated_commit).collect();
    // Asking git takes a process for each range, which is not spent on what is over.
    let from_git = (group.lead().fate != Fate::Over).then(|| git.changes(range));
    let changes =
        from_git.clone().and_then(Result::ok).filter(|changes| !changes.commits.is_empty());
    let mut commits: Vec<_> = match &changes {
        Some(changes) => {
            let leads = Leads::of(group, range, git);
            let described = changes.commits.iter().map(|own| {
                let stored =
                    measured.iter().find(|stored| is_same_commit(&stored.id, &own.commit.id));
                let is_merge = own.commit.parents.as_ref().is_some_and(|parents| parents.len() > 1);
                let commit = EventCommit {
                    files: own.files.as_ref().map(Vec::len),
                    lines: own.lines,
                    is_measured: stored.is_some() || is_same_commit(first, &own.commit.id),
                    reasons: leads.reasons(own),
                    ..EventCommit::measured(
                        own.commit.clone().or(stored.cloned().unwrap_or_default()),
                    )
                };
                (commit, is_merge)
            });
            described.collect()
        }
        None => measured
            .iter()
            .rev()
            .map(|commit: &Commit| (EventCommit::measured(commit.clone()), false))
            .collect(),
    };
    // Among equals: the first changed run's commit, those before it from the newest on, and then those after it.
    match commits.iter().position(|(own, _)| is_same_commit(&own.commit, first)) {
        Some(start) => {
            commits[..start].reverse();
            commits.rotate_left(start);
        }
        None => commits.insert(0, (named, false)),
    }
    commits.sort_by_key(|(own, is_merge)| suspects::rank(&own.reasons, *is_merge));
    let commits: Vec<_> = commits.into_iter().map(|(commit, _)| commit).collect();
    let total = changes.map(|changes| changes.total);
    let text = match total {
        Some(total) => listed(total, &commits),
        None => unlisted(measured.len(), &range.from, from_git.and_then(Result::err)),
    };
    let text = match group.machine {
        Some(_) => format!("probably the machine; otherwise {text}"),
        None => text,
    };
    Cause { commits, text, is_one_commit: total == Some(1) }
}

fn listed(total: usize, commits: &[EventCommit]) -> String {
    let all = count(total, "commit");
    match commits.iter().filter(|commit| !commit.is_measured).count() {
        _ if total == 1 => "the only commit between the last run before and the first after".into(),
        _ if total > commits.len() => {
            format!("one of {all}, of which {} are listed", commits.len())
        }
        0 => format!("one of {all} that the runs cannot tell apart"),
        1 => format!("one of {all}, of which 1 was not measured"),
        unmeasured => format!("one of {all}, of which {unmeasured} were not measured"),
    }
}

fn unlisted(measured: usize, from: &str, why: Option<Unlisted>) -> String {
    let these = if measured > 1 {
        format!("one of these {measured} commits")
    } else {
        "this commit".into()
    };
    let why = match why {
        Some(Unlisted::NoRepository) => {
            " (no git repository here has these commits, so those cannot be listed)"
        }
        Some(Unlisted::ShallowClone) => {
            " (this clone is shallow, so those cannot be listed until its history is fetched)"
        }
        Some(Unlisted::NoHashes) | None => "",
    };
    format!("{these}, or one after {} that was not measured{why}", short_commit(from))
}
