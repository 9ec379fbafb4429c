//! What a range of commits changes.

use driftbook_model::{RangeChanges, abbreviates};

use crate::{FORMAT, Repository, commit};

/// Of a longer range, only the newest commits are described.
const MAX_DESCRIBED: usize = 100;

impl Repository {
    /// The full hash of each of these hashes that it has.
    pub fn full_hashes(&self, hashes: &[&str]) -> Vec<Option<String>> {
        let found = hashes.iter().zip(self.resolve_all(hashes));
        // A branch may be named like a hash.
        found.map(|(hash, full)| full.filter(|full| abbreviates(hash, full))).collect()
    }

    /// Of git's `from..to`, where both are full hashes. `web` is the repository's page. None if git cannot say.
    pub fn changes(&self, from: &str, to: &str, web: Option<&str>) -> Option<RangeChanges> {
        let arguments = ["rev-list", "--stdin", "--topo-order", "--encoding=UTF-8", FORMAT];
        let listed = self.ask(&arguments, &[format!("^{from}"), to.into()])?;
        let mut commits: Vec<_> = listed.lines().filter_map(commit).collect();
        let total = commits.len();
        commits.truncate(MAX_DESCRIBED);
        // A second hash on a line stands in for the parents, so a merge shows what it brought to its branch.
        let pairs = commits.iter().map(|own| match own.parents.iter().flatten().next() {
            Some(parent) => format!("{} {parent}", own.id),
            None => own.id.clone(),
        });
        let pairs: Vec<_> = pairs.chain([format!("{to} {from}")]).collect();
        let mut changed = self.changed_files(&pairs)?;
        let files = changed.pop()?;
        let commits = commits.into_iter().zip(changed).map(|(mut commit, files)| {
            commit.url = web.map(|web| format!("{web}/commit/{}", commit.id));
            let files = commit.parents.is_some().then_some(files.len());
            (commit, files)
        });
        Some(RangeChanges { commits: commits.collect(), total, files })
    }

    /// The paths that differ within each pair of commits.
    fn changed_files(&self, pairs: &[String]) -> Option<Vec<Vec<String>>> {
        let arguments = [
            "diff-tree",
            "--stdin",
            "-r",
            "--always",
            "--name-status",
            "--no-renames",
            "--no-ext-diff",
            "--ignore-submodules=none",
        ];
        let mut changed = Vec::<Vec<String>>::new();
        // Git quotes a path that has a tab or a line break, and a line without a tab starts the next pair.
        for line in self.ask(&arguments, pairs)?.lines() {
            match line.split_once('\t') {
                Some((_, path)) => changed.last_mut()?.push(path.trim_matches('"').into()),
                None => changed.push(Vec::new()),
            }
        }
        (changed.len() == pairs.len()).then_some(changed)
    }
}
