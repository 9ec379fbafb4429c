//! The commits in which an event's cause may lie.

use driftbook_model::{Commit, EventCommit, RunInfo, is_same_commit, short_commit, units::count};

use super::{
    AskGit,
    grouping::Group,
    member::{Fate, Shape},
    order::CommitOrder,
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

pub fn of(group: &Group, order: &CommitOrder, git: AskGit) -> Cause {
    if group.machine.as_ref().is_some_and(|outside| outside.is_same_commit()) {
        return Cause::none("no commit, since one commit ran on both sides");
    } else if group.founder.shape == Shape::Drift && !group.is_gathered {
        return Cause::none("no single commit, since it moved little by little");
    }
    let Some(first) = &group.at.commit else {
        return Cause::none(match group.founder.finding.at.commit {
            Some(_) => "no single commit, since its findings began at different ones",
            None => "unknown, since the runs name no commit",
        });
    };
    let named = EventCommit::new(group.founder.finding.commit(first), None);
    let Some(range) = &group.at.range else {
        let text = "this commit or an earlier one, since no other is known to be good".into();
        return Cause { commits: vec![named], text, is_one_commit: false };
    };
    let measured = order.measured(range, group.founder.line).into_iter();
    let measured: Vec<_> = measured.filter_map(RunInfo::dated_commit).collect();
    // Asking git takes a process for each range, which is not spent on what is over.
    let from_git = (group.lead().fate != Fate::Over).then(|| git(range)).flatten();
    let from_git = from_git.filter(|changes| !changes.commits.is_empty());
    let (mut commits, total) = match from_git {
        Some(changes) => {
            let described = changes.commits.into_iter().map(|(commit, files)| {
                let stored = measured.iter().find(|own| is_same_commit(&own.id, &commit.id));
                EventCommit::new(commit.or(stored.cloned().unwrap_or_default()), files)
            });
            (Vec::from_iter(described), Some(changes.total))
        }
        None => {
            let newest_first = measured.iter().rev().cloned();
            (newest_first.map(|commit: Commit| EventCommit::new(commit, None)).collect(), None)
        }
    };
    let start = commits.iter().position(|own| is_same_commit(&own.commit, first));
    // The first changed run's commit, those before it from the newest on, and then those after it.
    match start {
        Some(start) => {
            commits[..start].reverse();
            commits.rotate_left(start);
        }
        None => commits.insert(0, named),
    }
    let after = short_commit(&range.from);
    let text = match (total, measured.len()) {
        (Some(1), _) => "the only commit between the last run before and the first after".into(),
        (Some(total), _) if total > commits.len() => {
            format!("one of {}, of which {} are listed", count(total, "commit"), commits.len())
        }
        (Some(total), ..=1) => format!("one of {total} commits that were not measured apart"),
        (Some(total), _) => format!("one of {total} commits that the runs cannot tell apart"),
        (None, ..=1) => format!("this commit, or one after {after} that was not measured"),
        (None, measured) => {
            format!("one of these {measured} commits, or one after {after} that was not measured")
        }
    };
    Cause { commits, text, is_one_commit: total == Some(1) }
}
