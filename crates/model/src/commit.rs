//! A commit, and the ways in which its id is written.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Time;

/// A shorter string of hexadecimal digits is as likely a build number or a word.
const MIN_HASH_DIGITS: usize = 7;

/// What git, a history file or a service says of one commit. Only the id is always there.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Commit {
    /// The longest known spelling of its hash, or any other name that it was given.
    pub id: String,
    /// None where nobody has said, as at the edge of a shallow clone.
    pub parents: Option<Vec<String>>,
    /// When it was committed.
    pub time: Option<Time>,
    /// The first line of its message.
    pub subject: Option<String>,
    pub author: Option<String>,
    /// Its page on the web.
    pub url: Option<String>,
}

impl Commit {
    const MAX_SUBJECT_CHARACTERS: usize = 200;
    const SHOWN_SUBJECT_CHARACTERS: usize = 72;
    const LISTED_SUBJECT_CHARACTERS: usize = 40;

    pub fn named(id: impl Into<String>) -> Self {
        Self { id: id.into(), ..Self::default() }
    }

    /// The first line of a commit's message that is not blank.
    pub fn subject_of(message: &str) -> Option<String> {
        let line = message.lines().map(str::trim).find(|line| !line.is_empty())?;
        Some(shortened(line, Self::MAX_SUBJECT_CHARACTERS))
    }

    /// Takes from `other` whatever this one lacks.
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        Self {
            id: self.id,
            parents: self.parents.or(other.parents),
            time: self.time.or(other.time),
            subject: self.subject.or(other.subject),
            author: self.author.or(other.author),
            url: self.url.or(other.url),
        }
    }

    /// As `9f3c1ab Cache the price list`, for a table that has the date in another column.
    pub fn headline(&self) -> String {
        let subject = self
            .subject
            .as_deref()
            .map(|subject| shortened(subject, Self::LISTED_SUBJECT_CHARACTERS));
        format!("{} {}", short_commit(&self.id), subject.unwrap_or_default()).trim_end().into()
    }

    /// As `9f3c1ab (2026-05-01, Cache the price list)`, with as much of that as is known.
    pub fn describe(&self) -> String {
        let day = self.time.map(|time| time.day().to_string());
        let subject = self.subject.as_deref();
        let subject = subject.map(|subject| shortened(subject, Self::SHOWN_SUBJECT_CHARACTERS));
        match Vec::from_iter(day.into_iter().chain(subject)).join(", ") {
            details if details.is_empty() => short_commit(&self.id).into(),
            details => format!("{} ({details})", short_commit(&self.id)),
        }
    }
}

/// What git says of the commits of a range.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RangeChanges {
    /// Newest first. Of a long range, only the newest.
    pub commits: Vec<CommitChanges>,
    /// How many commits the range has.
    pub total: usize,
    /// The paths that differ between its two ends.
    pub files: Vec<String>,
}

/// A commit against its first parent.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CommitChanges {
    pub commit: Commit,
    /// None where its parent is unknown.
    pub files: Option<Vec<String>>,
    /// Added and removed. None for a commit of very many files, whose patch is not read.
    pub lines: Option<usize>,
    /// Each file with a line that is changed, or that opens a block around one.
    pub edited_blocks: Vec<(String, String)>,
}

/// Why git cannot list a range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unlisted {
    /// Its ends are not named by hashes.
    NoHashes,
    NoRepository,
    ShallowClone,
}

fn shortened(text: &str, max_characters: usize) -> String {
    match text.char_indices().nth(max_characters) {
        Some((end, _)) => format!("{}…", text[..end].trim_end()),
        None => text.into(),
    }
}

/// Whether a commit's name can be a git hash, whole or cut short.
pub fn is_hash(name: &str) -> bool {
    name.len() >= MIN_HASH_DIGITS && name.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Whether `start` is `hash` cut short. Numbers such as 1000001 and 10000015 are two commits, and no hashes.
pub fn abbreviates(start: &str, hash: &str) -> bool {
    is_hash(start)
        && is_hash(hash)
        && hash.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start))
        && (hash.len() >= 40 || hash.bytes().any(|byte| byte.is_ascii_alphabetic()))
}

/// Whether two names stand for one commit.
pub fn is_same_commit(one: &str, other: &str) -> bool {
    one == other || abbreviates(one, other) || abbreviates(other, one)
}

/// A hash cut to the length at which git shows it. Any other name for a commit stays whole.
pub fn short_commit(commit: &str) -> &str {
    if commit.len() >= 12 && is_hash(commit) { &commit[..MIN_HASH_DIGITS] } else { commit }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_and_a_full_hash_are_one_commit_and_two_numbers_are_not() {
        let full = "9f3c1ab04d1e2f3a4b5c6d7e8f9012345678abcd";
        assert!(is_same_commit("9f3c1ab", full) && is_same_commit(full, "9F3C1AB04"));
        for (one, other) in [("1001", "10015"), ("1000001", "10000015"), ("9f3c1a", full)] {
            assert!(!is_same_commit(one, other), "{one} {other}");
        }
    }

    #[test]
    fn a_commit_is_described_with_what_is_known_of_it() {
        let bare = Commit::named("9f3c1ab04d1e2f3a");
        assert_eq!(bare.describe(), "9f3c1ab");
        let subject = Commit::subject_of("\n Cache the price list\n\nIt was slow.");
        let whole = Commit { time: "2026-05-01T09:30Z".parse().ok(), subject, ..bare };
        assert_eq!(whole.describe(), "9f3c1ab (2026-05-01, Cache the price list)");
    }
}
