//! The one order of history: ancestry first, and time second.

use std::collections::{BTreeMap, HashMap};

use crate::{Commit, RunInfo, Time, abbreviates, is_hash};

/// The known commits, each under one id, and where each stands.
#[derive(Debug, Default)]
pub struct Timeline {
    /// Only the names that are short for another.
    full_ids: HashMap<String, String>,
    commits: BTreeMap<String, Commit>,
    /// Of the commits that are related to another.
    positions: HashMap<String, Time>,
}

impl Timeline {
    /// `measured` has commits' names, each with the time of one of its runs.
    pub fn new(commits: Vec<Commit>, measured: Vec<(String, Time)>) -> Self {
        let names = commits.iter().map(|commit| &commit.id);
        let mut timeline = Self {
            full_ids: full_ids(names.chain(measured.iter().map(|(name, _)| name)).collect()),
            ..Self::default()
        };
        for commit in commits {
            let id = timeline.resolve(&commit.id).to_owned();
            let known = timeline.commits.remove(&id).unwrap_or_else(|| Commit::named(&id));
            timeline.commits.insert(id, known.or(commit));
        }
        let mut first_runs = HashMap::<&str, Time>::new();
        for (name, time) in &measured {
            let first = first_runs.entry(timeline.resolve(name)).or_insert(*time);
            *first = (*first).min(*time);
        }
        timeline.positions = timeline.positions(&first_runs);
        timeline
    }

    /// The longest known spelling of a commit's name.
    pub fn resolve<'a>(&'a self, name: &'a str) -> &'a str {
        self.full_ids.get(name).map_or(name, String::as_str)
    }

    /// Each name that is short for another, with that other.
    pub fn abbreviations(&self) -> impl Iterator<Item = (&String, &String)> {
        self.full_ids.iter()
    }

    pub fn commit(&self, name: &str) -> Option<&Commit> {
        self.commits.get(self.resolve(name))
    }

    pub fn commits(&self) -> impl Iterator<Item = &Commit> {
        self.commits.values()
    }

    /// Gives a run its commit's full id and details, and its position in [`RunInfo::order`].
    pub fn place(&self, run: &mut RunInfo) {
        let Some(name) = &run.commit_sha else { return };
        let id = self.resolve(name).to_owned();
        let own = Commit { time: run.commit_time, ..Commit::named(&id) };
        run.commit = Some(own.or(self.commits.get(&id).cloned().unwrap_or_default()));
        run.position = self.positions.get(&id).copied();
        run.commit_sha = Some(id);
    }

    /// A commit stands at the time of its first run, or just after its parents if that is later.
    /// Git corrects commit dates in the same way. One that was never measured only passes that on.
    fn positions(&self, first_runs: &HashMap<&str, Time>) -> HashMap<String, Time> {
        let parents_of = |id: &str| {
            let parents = self.commits.get(id).and_then(|commit| commit.parents.as_ref());
            parents.into_iter().flatten().map(|parent| self.resolve(parent))
        };
        let mut positions = HashMap::<&str, Option<Time>>::new();
        let related = self.commits.keys().filter(|id| parents_of(id).next().is_some());
        let mut pending: Vec<_> = related.map(|id| (id.as_str(), false)).collect();
        while let Some((id, has_parents_placed)) = pending.pop() {
            if has_parents_placed {
                let latest = parents_of(id).filter_map(|parent| *positions.get(parent)?).max();
                let after = latest.and_then(|time| Time::from_micros(time.micros() + 1));
                positions.insert(id, after.max(first_runs.get(id).copied()));
            } else if !positions.contains_key(id) {
                // Entering it now also ends a circle, which only a forged history has.
                positions.insert(id, None);
                pending.push((id, true));
                pending.extend(parents_of(id).map(|parent| (parent, false)));
            }
        }
        positions.into_iter().filter_map(|(id, time)| Some((id.into(), time?))).collect()
    }
}

/// A short hash that starts two different hashes stays a commit of its own.
fn full_ids(mut names: Vec<&String>) -> HashMap<String, String> {
    names.retain(|name| is_hash(name));
    // A name comes just before those that it starts, and lower case, which git writes, comes last.
    names.sort_by_cached_key(|name| (name.to_ascii_lowercase(), *name));
    names.dedup();
    let full_id = |(at, name): (usize, &&String)| {
        let longer = &names[at + 1..];
        let longer = &longer[..longer.iter().take_while(|other| abbreviates(name, other)).count()];
        let longest = longer.last()?;
        let is_alone = longer.iter().all(|other| abbreviates(other, longest));
        is_alone.then(|| ((*name).clone(), (*longest).clone()))
    };
    names.iter().enumerate().filter_map(full_id).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{RunId, Signal};

    fn time(seconds: i64) -> Time {
        Time::from_micros(seconds * 1_000_000).unwrap()
    }

    /// The commits of these runs, in the order of history. Each pair is a commit and its parent.
    fn ordered(parents: &[(&str, &str)], measured: &[(&str, i64)]) -> Vec<String> {
        let commit = |(id, parent): &(&str, &str)| Commit {
            parents: Some(vec![parent.to_string()]),
            ..Commit::named(*id)
        };
        let timeline = Timeline::new(
            parents.iter().map(commit).collect(),
            measured.iter().map(|(id, seconds)| (id.to_string(), time(*seconds))).collect(),
        );
        let run = |(id, seconds): &(&str, i64)| {
            let new = RunInfo::new(RunId(id.to_string()), Signal::Test, "", id, time(*seconds));
            let mut run = RunInfo { commit_sha: Some(id.to_string()), ..new };
            timeline.place(&mut run);
            run
        };
        let mut runs: Vec<_> = measured.iter().map(run).collect();
        runs.sort_by(|one, other| one.order().cmp(&other.order()));
        runs.into_iter().filter_map(|run| run.commit_sha).collect()
    }

    #[test]
    fn commits_that_share_a_time_follow_their_ancestry_through_unmeasured_ones() {
        let parents = [("a", "unmeasured"), ("unmeasured", "b"), ("b", "c")];
        assert_eq!(ordered(&parents, &[("a", 5), ("b", 5), ("c", 5)]), ["c", "b", "a"]);
    }

    #[test]
    fn a_late_rerun_stays_with_its_commit_and_unrelated_commits_go_by_time() {
        let measured = [("old", 1), ("other", 2), ("new", 3), ("old", 9)];
        assert_eq!(ordered(&[("new", "old")], &measured), ["old", "old", "other", "new"]);
    }

    #[test]
    fn a_circle_of_parents_ends() {
        assert_eq!(ordered(&[("a", "b"), ("b", "a")], &[("a", 1), ("b", 2)]).len(), 2);
    }

    #[test]
    fn a_short_hash_resolves_unless_it_starts_two() {
        let names = ["9F3C1AB", "9f3c1ab04", "9f3c1ab04d", "abcdef1", "abcdef12", "abcdef13"];
        let timeline = Timeline::new(names.map(Commit::named).into(), Vec::new());
        assert_eq!(
            names.map(|name| timeline.resolve(name)),
            ["9f3c1ab04d", "9f3c1ab04d", "9f3c1ab04d", "abcdef1", "abcdef12", "abcdef13"]
        );
    }
}
