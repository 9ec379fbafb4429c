//! What a range of commits changes.

use driftbook_model::{CommitChanges, RangeChanges, abbreviates};

use crate::{
    FORMAT, Repository, commit,
    patch::{Patch, patches},
};

/// Of a longer range, only the newest commits are described.
const MAX_DESCRIBED: usize = 100;

/// The patch of a commit with more files is not read, and a search for a name covers no more.
const MAX_FILES: usize = 200;

impl Repository {
    pub fn is_shallow(&self) -> bool {
        self.ask(&["rev-parse", "--is-shallow-repository"], &[""; 0])
            .is_some_and(|answer| answer.trim() == "true")
    }

    /// Those of these files that have the text, at a commit given by its full hash.
    pub fn files_with(&self, commit: &str, files: &[String], text: &str) -> Vec<String> {
        let options = [
            "--literal-pathspecs",
            "-C",
            &self.top_folder(),
            "grep",
            "--no-color",
            "--no-textconv",
            "-lIFwz",
            "-e",
            text,
            commit,
            "--",
        ];
        let arguments = Vec::from_iter(
            options.into_iter().chain(files.iter().take(MAX_FILES).map(String::as_str)),
        );
        let found =
            self.ask(&arguments, &[""; 0]).filter(|_| !files.is_empty()).unwrap_or_default();
        found.split('\0').filter_map(|line| Some(line.split_once(':')?.1.to_owned())).collect()
    }

    /// From the folder that git runs in.
    fn top_folder(&self) -> String {
        format!(
            "./{}",
            self.ask(&["rev-parse", "--show-cdup"], &[""; 0]).unwrap_or_default().trim()
        )
    }

    /// One for each pair of commits, unless git lacks the files' content, as a partial clone does.
    fn patches(&self, pairs: &[&String]) -> Vec<Patch> {
        let arguments = [
            "-c",
            "core.bigFileThreshold=500k",
            "diff-tree",
            "--stdin",
            "-r",
            "--always",
            "--unified=60",
            "--no-renames",
            "--no-ext-diff",
            "--no-textconv",
        ];
        let patches = self.ask(&arguments, pairs).map(|output| patches(&output));
        patches.filter(|patches| patches.len() == pairs.len()).unwrap_or_default()
    }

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
        let small = pairs.iter().zip(&changed).filter(|(_, files)| files.len() <= MAX_FILES);
        let mut patches = self.patches(&Vec::from_iter(small.map(|(pair, _)| pair))).into_iter();
        let commits = commits.into_iter().zip(changed).map(|(mut commit, files)| {
            commit.url = web.map(|web| format!("{web}/commit/{}", commit.id));
            let patch = (files.len() <= MAX_FILES)
                .then(|| patches.next())
                .flatten()
                .filter(|_| commit.parents.is_some());
            CommitChanges {
                files: commit.parents.is_some().then_some(files),
                lines: patch.as_ref().map(|patch| patch.lines),
                edited_blocks: patch.map(|patch| Vec::from_iter(patch.blocks)).unwrap_or_default(),
                commit,
            }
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
