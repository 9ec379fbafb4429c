//! What came before a commit.

use crate::Repository;

impl Repository {
    /// The newest commit that both revisions have.
    pub fn merge_base(&self, one: &str, other: &str) -> Option<String> {
        let (one, other) = (self.resolve(one)?, self.resolve(other)?);
        Some(self.ask(&["merge-base", &one, &other], &[""; 0])?.trim().into())
    }

    /// The full hashes of the revision and of all that it descends from.
    pub fn ancestors(&self, revision: &str) -> Option<Vec<String>> {
        let hashes = self.ask(&["rev-list", "--stdin"], &[self.resolve(revision)?])?;
        Some(hashes.lines().map(String::from).collect())
    }

    /// Whether the revision has this file, whose path starts at the folder around which the repository is.
    pub fn has_file(&self, revision: &str, path: &str) -> Option<bool> {
        let arguments = ["ls-tree", "--name-only", &self.resolve(revision)?, "--", path];
        Some(!self.ask(&arguments, &[""; 0])?.is_empty())
    }
}
