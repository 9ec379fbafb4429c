//! The commits of a range, as the lines of history that a search walks along.

use std::collections::{HashMap, HashSet};

/// Git's `base..new`.
#[derive(Clone, Debug)]
pub struct Graph {
    base: String,
    /// Parents before their children, so the last is the newer end.
    commits: Vec<(String, Vec<String>)>,
    positions: HashMap<String, usize>,
}

impl Graph {
    /// `commits` has each commit with its parents, and parents before their children.
    pub fn new(base: &str, commits: Vec<(String, Vec<String>)>) -> Self {
        let positions = commits.iter().enumerate().map(|(index, (id, _))| (id.clone(), index));
        Self { base: base.into(), positions: positions.collect(), commits }
    }

    fn parents(&self, commit: &str) -> &[String] {
        self.positions.get(commit).map_or(&[], |index| &self.commits[*index].1)
    }

    /// From the base to the newer end, along first parents wherever those lead to the base. If the base is no
    /// ancestor, it starts where the two branches parted.
    pub fn main_line(&self) -> Vec<&str> {
        let mut descendants = HashSet::from([self.base.as_str()]);
        for (id, parents) in &self.commits {
            if parents.iter().any(|parent| descendants.contains(parent.as_str())) {
                descendants.insert(id);
            }
        }
        let mut line = Vec::from_iter(self.commits.last().map(|(id, _)| id.as_str()));
        while let Some(parents) = line.last().map(|commit| self.parents(commit))
            && let Some(first) = parents.first()
        {
            let leads_to_base = |parent: &&String| descendants.contains(parent.as_str());
            line.push(parents.iter().find(leads_to_base).unwrap_or(first));
        }
        line.reverse();
        line
    }

    /// The commit and its ancestors, as far as they are in the range.
    fn ancestry<'a>(&'a self, commit: &'a str) -> HashSet<&'a str> {
        let (mut seen, mut open) = (HashSet::new(), vec![commit]);
        while let Some(commit) = open.pop() {
            if self.positions.contains_key(commit) && seen.insert(commit) {
                open.extend(self.parents(commit).iter().map(String::as_str));
            }
        }
        seen
    }

    /// Git's `old..new`, oldest first.
    pub fn between(&self, old: &str, new: &str) -> Vec<&str> {
        let (old, new) = (self.ancestry(old), self.ancestry(new));
        let ids = self.commits.iter().map(|(id, _)| id.as_str());
        ids.filter(|id| new.contains(id) && !old.contains(id)).collect()
    }

    /// Each branch that `merge` brought to `parent`, from the commit that it forked from to its tip.
    pub(super) fn merged_lines(&self, parent: &str, merge: &str) -> Vec<Vec<&str>> {
        let brought: HashSet<_> = self.between(parent, merge).into_iter().collect();
        let tips = self.parents(merge).iter().filter(|tip| brought.contains(tip.as_str()));
        let lines = tips.map(|tip| {
            let mut line = vec![tip.as_str()];
            while let Some(last) = line.last().filter(|last| brought.contains(*last))
                && let Some(first) = self.parents(last).first()
            {
                line.push(first);
            }
            line.reverse();
            line
        });
        lines.collect()
    }

    /// Sorts commits from the oldest to the newest.
    pub(super) fn position(&self, commit: &str) -> Option<usize> {
        self.positions.get(commit).copied()
    }
}
