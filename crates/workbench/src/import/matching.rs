//! Which stored run an imported one is, if any.
//!
//! A run is known by its content, its commit and its job. Any other detail amends it, unless the content is of a kind
//! that two runs may well share; then the details are all that tells them apart.

use std::collections::{HashMap, HashSet};

use driftbook_model::{Run, RunFile, RunId, RunInfo, RunRole, Signal, Tags, Time, is_same_commit};

use crate::reading::may_repeat;

pub struct StoredRun {
    pub info: RunInfo,
    pub files: Vec<RunFile>,
}

/// What an imported run is to the stored ones. The numbers are positions among those.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Match {
    New,
    /// It may bring new details.
    Same(usize),
    /// It adds nothing: it is some of that run's reports, or a copy of what this import has had already.
    Within(usize),
    /// It is a copy of the imported run at this position.
    Copy(usize),
    /// It is their corrected or completed form.
    Replaces(Vec<usize>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Agreement {
    /// Wherever both have a detail, it is the same.
    Full,
    /// They differ in what a correction would change.
    Amendable,
    None,
}

fn differ<T: PartialEq>(one: Option<T>, other: Option<T>) -> bool {
    one.zip(other).is_some_and(|(one, other)| one != other)
}

fn differ_in_a_tag(one: &Tags, other: &Tags) -> bool {
    one.iter().any(|(key, value)| differ(Some(value), other.get(key)))
}

/// To the second, since rows that share a time are set microseconds apart.
pub fn given_time(run: &RunInfo) -> Option<i64> {
    run.identity.is_dated.then(|| run.started_at.micros().div_euclid(1_000_000))
}

/// Whether they differ in where they ran or in what they are called.
pub fn differ_in_place(new: &RunInfo, old: &RunInfo) -> bool {
    differ_in_job_or_tag(new, old)
        || differ(new.branch.as_ref(), old.branch.as_ref())
        || differ(new.label.as_ref(), old.label.as_ref())
}

pub fn differ_in_job_or_tag(new: &RunInfo, old: &RunInfo) -> bool {
    differ(new.job.as_ref(), old.job.as_ref()) || differ_in_a_tag(&new.tags, &old.tags)
}

fn agreement(new: &RunInfo, old: &RunInfo, may_repeat: bool) -> Agreement {
    let commits = new.commit_sha.as_ref().zip(old.commit_sha.as_ref());
    let (other_time, other_label) =
        (differ(given_time(new), given_time(old)), differ(new.label.as_ref(), old.label.as_ref()));
    let is_dated = new.identity.is_dated && old.identity.is_dated;
    // A row has its own commit and time, so flags that are given for its whole file only ever amend it.
    let is_row = new.identity.is_row;
    let is_other_run = new.signal != old.signal
    || commits.is_some_and(|(one, other)| !is_same_commit(one, other))
    || differ(new.job.as_ref(), old.job.as_ref())
    || RunInfo::NUMBERING_TAGS.iter().any(|key| differ(new.tags.get(*key), old.tags.get(*key)))
    // Without a commit, a time or else a label is all that says which run is meant.
    || other_time && (may_repeat || is_row || commits.is_none())
    || other_label && commits.is_none() && !is_dated;
    let is_elsewhere = differ_in_place(new, old) || differ(new.url.as_ref(), old.url.as_ref());
    let is_repetition = may_repeat
        && (is_elsewhere && !is_row
            || differ_in_a_tag(&new.tags, &old.tags)
            || differ_in_a_tag(&new.identity.hints, &old.identity.hints));
    match is_elsewhere || other_time {
        _ if is_other_run || is_repetition => Agreement::None,
        true => Agreement::Amendable,
        false => Agreement::Full,
    }
}

/// `old` with every detail that `new` gives. What `new` leaves out stays.
pub fn amended(old: &RunInfo, new: &RunInfo) -> RunInfo {
    let (mut run, new) = (old.clone(), new.clone());
    if run.commit_sha.is_none() && new.commit_sha.is_some() {
        (run.commit_sha, run.identity.anchor) = (new.commit_sha, new.identity.anchor);
    }
    // A day in a path says less than the time that git gave.
    let says_less = |time: &Time| {
        time.micros() % Time::MICROS_A_DAY == 0
            && old.commit_time.is_some_and(|own| own.day() == time.day())
    };
    run.commit_time = new.commit_time.filter(|time| !says_less(time)).or(run.commit_time);
    if new.identity.is_dated {
        (run.started_at, run.identity.is_dated) = (new.started_at, true);
    }
    if new.role != RunRole::MainLine || differ(new.branch.as_ref(), run.branch.as_ref()) {
        run.role = new.role;
        run.tags.retain(|key, _| {
            new.role == RunRole::PullRequest || key != crate::reading::PULL_REQUEST_TAG
        });
    }
    run.tags.extend(new.tags);
    RunInfo {
        label: new.label.or(run.label),
        branch: new.branch.or(run.branch),
        job: new.job.or(run.job),
        url: new.url.or(run.url),
        state: new.state.or(run.state),
        missing_files: new.missing_files,
        machine: run.machine.or(new.machine),
        ..run
    }
}

/// For each file of a run, the digests of its measurements and of its bytes.
struct Contents<'a>(Vec<[&'a str; 2]>);

impl<'a> Contents<'a> {
    fn of(info: &'a RunInfo, files: &'a [RunFile]) -> Self {
        Self(
            info.identity
                .content
                .iter()
                .zip(files)
                .map(|(content, file)| [content.as_str(), &file.digest])
                .collect(),
        )
    }

    /// Whether each of its files has one of its own in `other` that is equal by the digest at `by`.
    fn is_within(&self, other: &Self, by: usize) -> bool {
        let mut left = HashMap::<_, usize>::new();
        other.0.iter().for_each(|file| *left.entry(file[by]).or_default() += 1);
        self.0.iter().all(|file| {
            left.get_mut(file[by]).filter(|left| **left > 0).map(|left| *left -= 1).is_some()
        })
    }

    fn is_part_of(&self, other: &Self) -> bool {
        self.0.len() < other.0.len() && (self.is_within(other, 0) || self.is_within(other, 1))
    }

    fn equals(&self, other: &Self, by: usize) -> bool {
        self.0.len() == other.0.len()
            && if let ([own], [other]) = (&self.0[..], &other.0[..]) {
                own[by] == other[by]
            } else {
                self.is_within(other, by)
            }
    }

    /// A run without a file is found under the empty digest.
    fn digests(&self) -> impl Iterator<Item = &'a str> {
        self.0.iter().flatten().copied().chain(self.0.is_empty().then_some(""))
    }
}

/// Finds runs by a digest and a commit, so that thousands of equal reports are not all tried against each other.
#[derive(Default)]
struct Finder<'a> {
    by_digest: HashMap<&'a str, Vec<usize>>,
    by_commit: HashMap<(&'a str, Option<String>), Vec<usize>>,
}

fn commit_key(run: &RunInfo) -> Option<String> {
    run.commit_sha.as_ref().map(|commit| commit.chars().take(7).collect::<String>().to_lowercase())
}

impl<'a> Finder<'a> {
    fn add(&mut self, position: usize, run: &RunInfo, contents: &Contents<'a>) {
        for digest in contents.digests() {
            self.by_digest.entry(digest).or_default().push(position);
            self.by_commit.entry((digest, commit_key(run))).or_default().push(position);
        }
    }

    /// Those that share a digest with it, and whose commit may be its own. Those that have its commit come first.
    fn candidates(&self, run: &RunInfo, digests: impl Iterator<Item = &'a str>) -> Vec<usize> {
        let digests: HashSet<_> = digests.collect();
        let list = |lists: &mut dyn Iterator<Item = &Vec<usize>>| {
            let mut found: Vec<_> = lists.flatten().copied().collect();
            found.sort_unstable();
            found.dedup();
            found
        };
        match commit_key(run) {
            None => list(&mut digests.iter().filter_map(|digest| self.by_digest.get(digest))),
            commit => [commit, None]
                .iter()
                .flat_map(|key| {
                    list(
                        &mut digests
                            .iter()
                            .filter_map(|digest| self.by_commit.get(&(*digest, key.clone()))),
                    )
                })
                .collect(),
        }
    }
}

/// `claimed` has the stored runs that this import has matched or added. Each stands for one imported run only, so
/// twenty equal reports in a folder are twenty runs, the first time and the second.
pub fn match_runs(
    imported: &[&Run],
    stored: &[StoredRun],
    claimed: &mut HashSet<RunId>,
) -> Vec<Match> {
    let old: Vec<_> = stored.iter().map(|run| Contents::of(&run.info, &run.files)).collect();
    let new: Vec<_> = imported
        .iter()
        .map(|run| (&run.info, Contents::of(&run.info, &run.files), may_repeat(run)))
        .collect();
    let (mut finder, mut matches) = (Finder::default(), vec![Match::New; imported.len()]);
    stored
        .iter()
        .zip(&old)
        .enumerate()
        .for_each(|(at, (run, contents))| finder.add(at, &run.info, contents));

    // Surer matches are made first, for all runs, so that none takes a stored run that another fits better.
    for (wanted, by) in [(Agreement::Full, 0), (Agreement::Amendable, 0), (Agreement::Full, 1)] {
        for ((info, contents, may_repeat), matched) in
            new.iter().zip(&mut matches).filter(|(_, own)| **own == Match::New)
        {
            let fits = |at: &usize| {
                agreement(info, &stored[*at].info, *may_repeat) == wanted
                    && !claimed.contains(&stored[*at].info.run_id)
                    && contents.equals(&old[*at], by)
            };
            if let Some(at) = finder.candidates(info, contents.digests()).into_iter().find(fits) {
                claimed.insert(stored[at].info.run_id.clone());
                // The same bytes with other values were read with other options, or by a mended parser.
                *matched = if by == 1 && info.signal == Signal::Benchmark {
                    Match::Replaces(vec![at])
                } else {
                    Match::Same(at)
                };
            }
        }
    }

    let mut earlier = Finder::default();
    for (position, (info, contents, may_repeat)) in new.iter().enumerate() {
        let agrees = |other: &RunInfo| agreement(info, other, *may_repeat) == Agreement::Full;
        let is_copy_of = |other: &RunInfo, theirs: &Contents| {
            let is_same_file =
                info.identity.path.is_some() && info.identity.path == other.identity.path;
            (!may_repeat || is_same_file)
                && agrees(other)
                && info.tags == other.tags
                && contents.equals(theirs, 0)
        };
        if matches[position] == Match::New {
            let candidates = finder.candidates(info, contents.digests().chain([""]));
            // A run without a file is a part of another only as the same build.
            let is_part = |part: &Contents, whole: &Contents, other: &RunInfo| {
                part.is_part_of(whole)
                    && agrees(other)
                    && (!part.0.is_empty()
                        || other.tags.contains_key("build_id")
                            && info.tags.contains_key("build_id"))
            };
            let (mut parts, mut taken) = (Vec::new(), Contents(Vec::new()));
            for at in
                candidates.iter().copied().filter(|at| !claimed.contains(&stored[*at].info.run_id))
            {
                let with_it = Contents([&taken.0[..], &old[at].0].concat());
                if is_part(&old[at], contents, &stored[at].info)
                    && (with_it.is_within(contents, 0) || with_it.is_within(contents, 1))
                {
                    parts.push(at);
                    taken = with_it;
                }
            }
            claimed.extend(parts.iter().map(|at| stored[*at].info.run_id.clone()));
            let holds_it = |at: &usize| {
                is_part(contents, &old[*at], &stored[*at].info)
                    || is_copy_of(&stored[*at].info, &old[*at])
            };
            let copied = || {
                earlier
                    .candidates(info, contents.digests())
                    .into_iter()
                    .find(|at| is_copy_of(new[*at].0, &new[*at].1))
            };
            matches[position] = match candidates.into_iter().find(holds_it) {
                _ if !parts.is_empty() => Match::Replaces(parts),
                Some(at) => Match::Within(at),
                None => copied().map_or(Match::New, Match::Copy),
            };
        }
        if matches!(matches[position], Match::New | Match::Replaces(_)) {
            earlier.add(position, info, contents);
        }
    }
    matches
}
