//! The shape of a range of commits.

use driftbook_model::Commit;

use crate::{FORMAT, Repository, commit};

impl Repository {
    /// All of git's `from..to`, where both are full hashes, with parents before their children. None if git cannot say.
    pub fn commits_between(&self, from: &str, to: &str) -> Option<Vec<Commit>> {
        let arguments =
            ["rev-list", "--stdin", "--topo-order", "--reverse", "--encoding=UTF-8", FORMAT];
        let (listed, web) =
            (self.ask(&arguments, &[format!("^{from}"), to.into()])?, self.web_address());
        let linked = |own: Commit| Commit {
            url: web.as_ref().map(|web| format!("{web}/commit/{}", own.id)),
            ..own
        };
        Some(listed.lines().filter_map(commit).map(linked).collect())
    }
}
