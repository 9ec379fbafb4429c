//! What git knows of the commits that an import names.

use std::{
    collections::{BTreeSet, HashMap},
    mem,
    path::{Path, PathBuf},
};

use driftbook_git::Repository;
use driftbook_model::{Commit, abbreviates, is_hash};

/// Results seldom lie in more repositories, and each takes a process to ask.
const MAX_FOLDERS: usize = 4;

/// Asks the repositories around some folders, and about each commit only once.
#[derive(Default)]
pub struct CommitLookup {
    repositories: Vec<Repository>,
    answers: HashMap<String, Option<Commit>>,
    learnt: Vec<Commit>,
}

impl CommitLookup {
    /// The current folder is asked first.
    pub fn around(paths: &[PathBuf]) -> Self {
        let mut folders = vec![Path::new(".")];
        for path in paths {
            let folder = if path.is_dir() { Some(path.as_path()) } else { path.parent() };
            folders.extend(folder.filter(|folder| folder.is_dir() && !folders.contains(folder)));
        }
        let repositories = folders.into_iter().take(MAX_FOLDERS).map(Repository::around).collect();
        Self { repositories, ..Self::default() }
    }

    pub fn ask(&mut self, names: impl IntoIterator<Item = String>) {
        let is_new = |name: &String| is_hash(name) && !self.answers.contains_key(name);
        let mut wanted = Vec::from_iter(names.into_iter().filter(is_new).collect::<BTreeSet<_>>());
        for repository in &self.repositories {
            if wanted.is_empty() {
                break;
            }
            let mut found = repository.commits(&Vec::from_iter(wanted.iter().map(String::as_str)));
            found.sort_by(|one, other| one.id.cmp(&other.id));
            wanted.retain(|name| {
                let lower = name.to_ascii_lowercase();
                let next = found.get(found.partition_point(|commit| commit.id < lower));
                let commit = next.filter(|commit| abbreviates(name, &commit.id));
                self.answers.insert(name.clone(), commit.cloned());
                commit.is_none()
            });
            self.learnt.append(&mut found);
        }
    }

    /// Only one that was asked for.
    pub fn get(&self, name: &str) -> Option<&Commit> {
        self.answers.get(name)?.as_ref()
    }

    /// All that git has said since the last call.
    pub fn take_learnt(&mut self) -> Vec<Commit> {
        mem::take(&mut self.learnt)
    }
}
