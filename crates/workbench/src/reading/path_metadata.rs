//! Where a run stands in history, when neither its file nor the user says: what its path and git tell.
//!
//! A copied folder has modification times that mean nothing.

use std::{collections::BTreeSet, sync::LazyLock};

use driftbook_model::{RunInfo, Time, units::count};
use regex_lite::Regex;

use super::{commits::CommitLookup, inputs::Input};

/// A day, perhaps with a time, that is no part of a longer word.
static DATE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let day = r"(20\d\d)[-_.]?([01]\d)[-_.]?([0-3]\d)";
    let time = r"[T_ -]([0-2]\d)[-:.]?([0-5]\d)[-:.]?([0-5]\d)Z?";
    Regex::new(&format!("(?:^|[^0-9A-Za-z]){day}(?:{time})?(?:$|[^0-9A-Za-z])")).ok()
});

/// The time in the name of a file or a folder, and the name without it.
fn dated(name: &str) -> Option<(Time, String)> {
    let found = DATE.as_ref()?.captures(name)?;
    let [year, month, day, hour, minute, second] =
        [1, 2, 3, 4, 5, 6].map(|part| found.get(part).map_or("00", |part| part.as_str()));
    let time = format!("{year}-{month}-{day}T{hour}:{minute}:{second}").parse().ok()?;
    Some((time, name.replacen(&found[0], "-", 1)))
}

fn is_hex(word: &str) -> bool {
    word.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

/// The one word of a name that has the length of git's hashes. A UUID has two.
fn hash_in(name: &str) -> Option<String> {
    let name = dated(name).map_or(name.into(), |(_, rest)| rest);
    let words = name.split(|letter: char| !letter.is_ascii_alphanumeric());
    let mut hashes = words.filter(|word| matches!(word.len(), 7..=12 | 40) && is_hex(word));
    hashes.next().filter(|_| hashes.next().is_none()).map(String::from)
}

fn names(input: &Input) -> Vec<String> {
    input.place().split(['/', '\\']).map(String::from).collect()
}

pub struct PathMetadata {
    /// How many folders all paths start with. Those tell no run from another.
    shared: usize,
    /// Of the hashes in the paths, if those name several commits. A number counts only at such a length.
    hash_lengths: BTreeSet<usize>,
    commits: usize,
    has_dates: bool,
}

impl PathMetadata {
    pub fn of(inputs: &[Input]) -> Self {
        let paths: Vec<_> = inputs.iter().map(names).collect();
        let in_common = |path: &Vec<String>| {
            path.iter().zip(&paths[0]).take_while(|(one, other)| one == other).count()
        };
        let shared = paths.iter().map(in_common).min().unwrap_or(0);
        let own = || paths.iter().flat_map(|path| &path[shared..]);
        let has_letter = |hash: &String| hash.contains(|letter: char| letter.is_ascii_alphabetic());
        let hashes: BTreeSet<_> =
            own().filter_map(|name| hash_in(name)).filter(has_letter).collect();
        let dates: BTreeSet<_> = own().filter_map(|name| Some(dated(name)?.0)).collect();
        Self {
            shared,
            hash_lengths: hashes.iter().map(String::len).filter(|_| hashes.len() > 1).collect(),
            commits: hashes.len(),
            has_dates: dates.len() > 1,
        }
    }

    pub fn overruled(&self) -> Option<String> {
        (self.commits > 1).then(|| {
            let commits = count(self.commits, "commit");
            format!("the paths seem to name {commits}, and --commit gives all their runs the same")
        })
    }

    /// The words in a path that may be hashes.
    pub fn hashes_in(input: &Input) -> Vec<String> {
        names(input).iter().filter_map(|name| hash_in(name)).collect()
    }

    fn own_names(&self, input: &Input) -> Vec<String> {
        names(input).into_iter().skip(self.shared).collect()
    }

    /// The commit that its path names, or else the time, where those differ between the files.
    pub fn run_of(&self, input: &Input) -> (Option<String>, Option<Time>) {
        let own = self.own_names(input);
        let mut hashes = own.iter().rev().filter_map(|name| hash_in(name));
        let commit = hashes.find(|hash| self.hash_lengths.contains(&hash.len()));
        let time = own
            .iter()
            .rev()
            .find_map(|name| dated(name))
            .filter(|_| self.has_dates && commit.is_none());
        (commit, time.map(|(time, _)| time))
    }

    /// Gives what the user should know of it.
    pub fn place(&self, input: &Input, run: &mut RunInfo, git: &CommitLookup) -> Vec<&'static str> {
        let (path, (commit, time), mut remarks) = (names(input), self.run_of(input), Vec::new());
        if run.commit_sha.is_none() {
            // One path alone shows no pattern, so the hash in its last two names counts only if git knows it.
            let last_two = || path.iter().rev().take(2);
            let hashes = || last_two().filter_map(|name| hash_in(name));
            run.commit_sha = commit.or_else(|| hashes().find(|hash| git.get(hash).is_some()));
            if run.commit_sha.is_some() {
                remarks.push("the commits were read from the paths; --commit overrules that");
            } else {
                let hint = hashes()
                    .next()
                    .or_else(|| Some(last_two().find_map(|name| dated(name))?.0.to_string()));
                run.identity.hints.extend(hint.map(|hint| ("path".into(), hint)));
            }
        }
        if run.identity.is_dated || run.commit_time.is_some() {
            return remarks;
        }
        let Some(commit) = &run.commit_sha else {
            if let Some(time) = time {
                (run.started_at, run.identity.is_dated) = (time, true);
                remarks.push(DATES_FROM_PATHS);
            }
            return remarks;
        };
        run.commit_time = git.get(commit).and_then(|commit| commit.time).or_else(|| {
            let names_it = |name: &String| {
                hash_in(name)
                    .is_some_and(|hash| hash.starts_with(commit) || commit.starts_with(&hash))
            };
            let telling = match path.iter().rposition(names_it) {
                _ if self.has_dates => path.get(self.shared..).unwrap_or_default(),
                Some(at) => &path[at..=at],
                None => &[],
            };
            let (time, _) = telling.iter().rev().find_map(|name| dated(name))?;
            remarks.push(DATES_FROM_PATHS);
            Some(time)
        });
        remarks
    }
}

const DATES_FROM_PATHS: &str = "the dates were read from the paths; --time overrules that";

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_gives_its_date_and_its_one_hash() {
        for (name, time, hash) in [
            ("2026-05-01-9f3c1ab", Some("2026-05-01 00:00"), Some("9f3c1ab")),
            ("bench_20260501T101500Z_9f3c1ab0.json", Some("2026-05-01 10:15"), Some("9f3c1ab0")),
            ("20260501-1234567", Some("2026-05-01 00:00"), Some("1234567")),
            ("a20260501b.json", None, Some("a20260501b")),
            ("2026-13-01.txt", None, None),
            ("3fa85f64-5717-4562-b3fc-2c963f66afa6.xml", None, None),
            ("parse-1a2b3c4d5e6f7a8b", None, None),
        ] {
            assert_eq!(dated(name).map(|(time, _)| time.to_minute()).as_deref(), time, "{name}");
            assert_eq!(hash_in(name).as_deref(), hash, "{name}");
        }
    }
}
