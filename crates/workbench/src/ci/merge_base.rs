//! Where a pull request leaves its target. What the target has gained since is not in the code that was measured.

use std::{collections::HashSet, env, path::Path};

use driftbook_git::Repository;
use driftbook_model::{RunInfo, is_same_commit};

use crate::reading::github_event;

pub(super) struct MergeBase {
    pub commit: Option<String>,
    /// Why the history may reach beyond it.
    pub doubt: Option<String>,
}

/// GitLab names the target's tip only where it has merged that in.
fn told_by_gitlab() -> Option<String> {
    let names = ["CI_MERGE_REQUEST_TARGET_BRANCH_SHA", "CI_MERGE_REQUEST_DIFF_BASE_SHA"];
    names.into_iter().find_map(|name| env::var(name).ok().filter(|own| !own.is_empty()))
}

impl MergeBase {
    /// Takes from `runs` those that come after it. Git is asked in the current folder, and then in `workspace`.
    pub fn cut(workspace: &Path, branch: &str, runs: &mut Vec<RunInfo>) -> Self {
        let told = told_by_gitlab()
            .or_else(|| Some(github_event()?["pull_request"]["base"]["sha"].as_str()?.into()));
        // On GitLab, origin may be a fork that is behind. On GitHub, it is the event that may be.
        let tips =
            [told_by_gitlab(), Some(format!("origin/{branch}")), told.clone(), Some(branch.into())];
        let found = [Path::new("."), workspace].into_iter().find_map(|folder| {
            let git = Some(Repository::around(folder)).filter(|git| !git.is_shallow())?;
            let base = tips.iter().flatten().find_map(|tip| git.merge_base("HEAD", tip))?;
            Some((git.ancestors(&base)?, base, git))
        });
        if let Some((ancestors, base, git)) = found {
            let ancestors: HashSet<_> = ancestors.into_iter().collect();
            let time = git
                .commits(&[&base])
                .into_iter()
                .find(|own| own.id == base)
                .and_then(|own| own.time);
            let hashes: Vec<_> =
                runs.iter().map(|run| run.commit_sha.as_deref().unwrap_or_default()).collect();
            let mut known = git.full_hashes(&hashes).into_iter();
            runs.retain(|run| match known.next().flatten() {
                Some(hash) => ancestors.contains(&hash),
                // Git has not fetched it yet, or it is of a history that was rewritten.
                None => time.is_some_and(|time| run.time() < time),
            });
            return Self { commit: Some(base), doubt: None };
        }
        let is_at_base = |run: &&RunInfo| {
            run.commit_sha
                .as_ref()
                .zip(told.as_ref())
                .is_some_and(|(own, base)| is_same_commit(own, base))
        };
        if let Some(end) = runs.iter().filter(is_at_base).map(|run| run.order().0).max() {
            runs.retain(|run| run.order().0 <= end);
            return Self { commit: told, doubt: None };
        }
        let doubt = format!(
            "The merge base is unknown, so all the history of {branch} counts, also what this change lacks. \
             Check out every commit, as with fetch-depth: 0."
        );
        Self { commit: None, doubt: (!runs.is_empty()).then_some(doubt) }
    }
}
