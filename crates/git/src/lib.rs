//! Asks git about commits, and checks them out elsewhere. It only reads the repository, uses plumbing commands that run no hook, and fetches nothing.
//! A [`Branch`] alone fetches and pushes, in a repository of its own.
//!
//! Git is optional. Without it, or outside a repository, every question has an empty answer.

mod ancestry;
mod branch;
mod changes;
mod checkout;
mod graph;
mod link;
mod patch;
mod scratch;

use std::{
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    thread,
};

pub use branch::{Address, Branch};
pub use checkout::{Checkout, REPOSITORY_VARIABLES};
use driftbook_model::{Commit, Time, is_hash};
pub use scratch::Scratch;

/// A walk through history ends after so many commits.
const MAX_WALKED: usize = 50_000;
/// A commit may be dated this much before its parent, by a wrong clock.
const CLOCK_SKEW_SECONDS: i64 = 24 * 60 * 60;
/// No field can hold a NUL, and a subject is one line.
const FORMAT: &str = "--format=%H%x00%P%x00%ct%x00%an%x00%s";

/// The repository around a folder, if there is one.
pub struct Repository {
    folder: PathBuf,
}

impl Repository {
    pub fn around(folder: &Path) -> Self {
        Self { folder: folder.into() }
    }

    /// None if git is missing or fails.
    fn ask(&self, arguments: &[&str], lines: &[impl AsRef<str> + Sync]) -> Option<String> {
        let mut git = Command::new("git");
        git.args(["-c", "protocol.allow=never", "-c", "log.showSignature=false"]).args(arguments);
        git.current_dir(&self.folder).env("GIT_NO_LAZY_FETCH", "1").env("GIT_TERMINAL_PROMPT", "0");
        git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = git.spawn().ok()?;
        let mut input = child.stdin.take()?;
        let text: String = lines.iter().flat_map(|line| [line.as_ref(), "\n"]).collect();
        // It answers while it reads, so writing all first could fill both pipes.
        let output = thread::scope(|scope| {
            scope.spawn(move || input.write_all(text.as_bytes()));
            child.wait_with_output().ok()
        })?;
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
    }

    /// The full hash of each revision, such as `main~3` or `v1.2`.
    fn resolve_all(&self, revisions: &[&str]) -> Vec<Option<String>> {
        let question = |revision: &&str| match revision.contains(char::is_whitespace) {
            true => String::new(),
            false => format!("{revision}^{{commit}}"),
        };
        let questions: Vec<_> = revisions.iter().map(question).collect();
        let answers =
            self.ask(&["cat-file", "--batch-check=%(objectname)"], &questions).unwrap_or_default();
        let mut hashes = answers.lines().map(|line| is_hash(line).then(|| line.to_owned()));
        revisions.iter().map(|_| hashes.next().flatten()).collect()
    }

    pub fn resolve(&self, revision: &str) -> Option<String> {
        self.resolve_all(&[revision]).pop().flatten()
    }

    /// The hashes of git's `from..to`, newest first. None if either end is unknown.
    pub fn range(&self, from: &str, to: &str) -> Option<Vec<String>> {
        let [from, to] =
            [from, to].map(|end| self.resolve(if end.is_empty() { "HEAD" } else { end }));
        let hashes = self.ask(&["rev-list", "--stdin"], &[format!("^{}", from?), to?])?;
        Some(hashes.lines().map(String::from).collect())
    }

    /// Those of these hashes, short or full, that the repository has, and the commits that lie between them.
    /// Of the latter, only the parents are kept: they are there for the order.
    pub fn commits(&self, hashes: &[&str]) -> Vec<Commit> {
        let mut wanted: Vec<_> = self.full_hashes(hashes).into_iter().flatten().collect();
        wanted.sort_unstable();
        if wanted.is_empty() {
            return Vec::new();
        }
        let listed = |options: &[&str]| {
            let arguments =
                [&["rev-list", "--stdin", "--encoding=UTF-8", FORMAT], options].concat();
            let text = self.ask(&arguments, &wanted).unwrap_or_default();
            text.lines().filter_map(commit).collect::<Vec<_>>()
        };
        let (mut commits, web) = (listed(&["--no-walk"]), self.web_address());
        for commit in &mut commits {
            commit.url = web.as_ref().map(|web| format!("{web}/commit/{}", commit.id));
        }
        let oldest = commits.iter().filter_map(|commit| commit.time).min().unwrap_or(Time::EPOCH);
        let since = (oldest.micros() / 1_000_000 - CLOCK_SKEW_SECONDS).max(0);
        let between =
            listed(&[&format!("--max-age={since}"), &format!("--max-count={MAX_WALKED}")]);
        let between =
            between.into_iter().filter(|commit| wanted.binary_search(&commit.id).is_err());
        commits.extend(
            between.map(|Commit { id, parents, .. }| Commit { parents, ..Commit::named(id) }),
        );
        commits
    }

    /// The files that it tracks, by their paths from this folder.
    pub fn files(&self) -> Vec<String> {
        let listed = self.ask(&["-c", "core.fsmonitor=false", "ls-files", "-z"], &[""; 0]);
        listed.unwrap_or_default().split_terminator('\0').map(String::from).collect()
    }

    /// The page of its origin on the web.
    pub fn web_address(&self) -> Option<String> {
        link::web_address(self.ask(&["config", "--get", "remote.origin.url"], &[""; 0])?.trim())
    }
}

/// One line in [`FORMAT`].
fn commit(line: &str) -> Option<Commit> {
    let [id, parents, seconds, author, subject] = line.split('\0').collect::<Vec<_>>()[..] else {
        return None;
    };
    let parents: Vec<_> = parents.split_whitespace().map(String::from).collect();
    Some(Commit {
        id: id.into(),
        // A shallow clone shows none for its oldest commit.
        parents: (!parents.is_empty()).then_some(parents),
        time: seconds
            .parse::<i64>()
            .ok()
            .and_then(|seconds| Time::from_micros(seconds.checked_mul(1_000_000)?)),
        subject: Commit::subject_of(subject),
        author: (!author.is_empty()).then(|| author.into()),
        url: None,
    })
}
