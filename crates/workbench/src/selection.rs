//! The names by which people pick runs.

use std::{collections::BTreeSet, path::Path};

use driftbook_git::Repository;
use driftbook_model::{
    Error, Remedy, Result, RunId, RunInfo, is_hash, is_same_commit, short_commit, units::count,
};
use serde::Deserialize;
use ts_rs::TS;

/// Some runs.
#[derive(Clone, Debug, PartialEq, Deserialize, TS)]
#[serde(untagged)]
pub enum Selection {
    /// A run id, a label, a commit, or a revision or range that git knows. `run:`, `label:` or `commit:` in front says which.
    Named(String),
    Runs(Vec<RunId>),
}

/// An id or a commit may be cut this short.
const SHORTEST_PREFIX: usize = 4;

impl Selection {
    /// The two ends of `A..B`. As in git, an end that is left out is `HEAD`.
    pub fn ends_of(range: &str) -> Option<[Self; 2]> {
        let (from, to) =
            range.split_once("..").filter(|(_, to)| !to.starts_with(['.', '/', '\\']))?;
        Some([from, to].map(|end| Self::Named(if end.is_empty() { "HEAD" } else { end }.into())))
    }

    /// What to call the runs, and the runs. There is at least one. Git is asked in the current folder, and then in `workspace`.
    pub(crate) fn pick(
        &self,
        stored: &[RunInfo],
        workspace: &Path,
    ) -> Result<(String, Vec<RunInfo>)> {
        match self {
            Self::Named(name) => {
                named(name, stored)?.map_or_else(|| by_revision(name, stored, workspace), Ok)
            }
            Self::Runs(ids) => {
                let find = |id: &RunId| {
                    stored
                        .iter()
                        .find(|run| run.run_id == *id)
                        .cloned()
                        .ok_or_else(|| unknown(&id.0))
                };
                let runs = ids
                    .iter()
                    .collect::<BTreeSet<_>>()
                    .into_iter()
                    .map(find)
                    .collect::<Result<Vec<_>>>()?;
                match runs.as_slice() {
                    [] => Err(Error::input("no run was picked")),
                    [only] => Ok((only.source.clone(), runs)),
                    _ => Ok((count(runs.len(), "run"), runs)),
                }
            }
        }
    }
}

/// Whether `start` is a stored id or hash cut short. A number such as 10015 is no hash, so 1001 is not short for it.
fn is_cut_short(start: &str, whole: &str) -> bool {
    let is_number = whole.len() < 16 && whole.bytes().all(|byte| byte.is_ascii_digit());
    start.len() >= SHORTEST_PREFIX
        && whole.starts_with(start)
        && whole.bytes().all(|byte| byte.is_ascii_hexdigit())
        && !is_number
}

fn named(text: &str, stored: &[RunInfo]) -> Result<Option<(String, Vec<RunInfo>)>> {
    let (kind, name) = match text.split_once(':') {
        Some((kind @ ("run" | "label" | "commit"), name)) => (Some(kind), name),
        _ => (None, text),
    };
    let lower = name.to_lowercase();
    let id = |run: &RunInfo| Some(run.run_id.0.clone());
    let label = |run: &RunInfo| run.label.clone();
    let commit = |run: &RunInfo| run.commit_sha.clone();
    type Key<'a> = (&'a str, &'a dyn Fn(&RunInfo) -> Option<String>);
    let keys: [Key; 3] = [("run", &id), ("label", &label), ("commit", &commit)];

    // A whole name is taken before one that was cut short.
    for is_whole in [true, false] {
        let mut meanings = Vec::new();
        for (own_kind, key) in keys.iter().filter(|(own, _)| kind.is_none_or(|kind| kind == *own)) {
            let fits = |value: &String| {
                let own = value.to_lowercase();
                value == name
                    || (!is_whole
                        && *own_kind != "label"
                        && (is_cut_short(&lower, &own)
                            || *own_kind == "commit" && is_cut_short(&own, &lower)))
            };
            for value in stored.iter().filter_map(key).filter(fits).collect::<BTreeSet<_>>() {
                let runs: Vec<_> = stored
                    .iter()
                    .filter(|run| key(run).as_ref() == Some(&value))
                    .cloned()
                    .collect();
                meanings.push((format!("{own_kind}:{value}"), *own_kind, runs));
            }
        }
        meanings.dedup_by(|one, other| one.2 == other.2);
        if meanings.len() > 1 {
            let names: Vec<_> = meanings.iter().map(|(name, ..)| name.as_str()).collect();
            return Err(Error::input(format!("\"{text}\" could mean {}", names.join(" or ")))
                .help("write one of those"));
        }
        if let Some((_, kind, runs)) = meanings.pop() {
            let shown = match kind {
                "run" => &runs[0].source,
                "commit" => short_commit(name),
                _ => name,
            };
            return Ok(Some((shown.into(), runs)));
        }
    }
    Ok(None)
}

/// The runs of a revision such as `main~3`, or of all commits in a range such as `v1.2..main`.
fn by_revision(text: &str, stored: &[RunInfo], workspace: &Path) -> Result<(String, Vec<RunInfo>)> {
    let revision = text.strip_prefix("commit:").unwrap_or(text);
    let ask = |folder: &Path| match revision.split_once("..") {
        _ if revision.contains(':') => None,
        Some((from, to)) => Repository::around(folder).range(from, to),
        None => Repository::around(folder).resolve(revision).map(|hash| vec![hash]),
    };
    let mut hashes =
        [Path::new("."), workspace].into_iter().find_map(ask).ok_or_else(|| unknown(text))?;
    hashes.sort_unstable();
    let is_among = |commit: &String| {
        let next = hashes.get(hashes.partition_point(|hash| *hash < commit.to_lowercase()));
        is_hash(commit) && next.is_some_and(|hash| is_same_commit(commit, hash))
    };
    let runs: Vec<_> = stored
        .iter()
        .filter(|run| run.commit_sha.as_ref().is_some_and(is_among))
        .cloned()
        .collect();
    if runs.is_empty() {
        let message = match &hashes[..] {
            [only] => format!(
                "{revision} is the commit {}, and no run of it is stored",
                short_commit(only)
            ),
            _ => format!(
                "{revision} has {}, and no run of any is stored",
                count(hashes.len(), "commit")
            ),
        };
        return Err(Error::input(message).help(Remedy::ListRuns));
    }
    Ok((revision.into(), runs))
}

fn unknown(name: &str) -> Error {
    Error::input(format!("there is no file, run, label or commit \"{name}\""))
        .help(Remedy::ListRuns)
}
