//! Which runs are compared with which.

use std::collections::{BTreeMap, BTreeSet};

use driftbook_model::{Digest, Run, SeriesKey, SeriesSettings, Signal, Tags, units::count};

/// The runs on one side of a comparison, and what the user called them.
#[derive(Clone)]
pub struct Side {
    pub label: String,
    pub runs: Vec<Run>,
}

impl Side {
    /// Its commits where every run has one, so that more runs of a commit change no id.
    /// Otherwise its files' content, wherever they lie and whatever they are called.
    fn identity(&self) -> BTreeSet<&str> {
        let commits =
            self.runs.iter().map(|run| run.info.commit_sha.as_ref().map(|_| run.info.anchor()));
        commits.collect::<Option<_>>().unwrap_or_else(|| {
            self.runs.iter().flat_map(|run| &run.files).map(|file| file.digest.as_str()).collect()
        })
    }

    pub(crate) fn in_order(&self, signal: Signal) -> Vec<&Run> {
        let mut runs: Vec<_> = self.runs.iter().filter(|run| run.info.signal == signal).collect();
        runs.sort_by_key(|run| run.info.order());
        runs
    }
}

pub(crate) struct Sides<'a> {
    pub id: String,
    pub base: &'a Side,
    pub new: &'a Side,
}

/// Runs of one signal and one variant, pooled on each side, in the order of history.
pub(crate) struct Pair<'a> {
    pub sides: &'a Sides<'a>,
    /// What sets this pair apart from the others of its signal.
    pub variant: Tags,
    pub base: Vec<&'a Run>,
    pub new: Vec<&'a Run>,
}

impl<'a> Sides<'a> {
    pub fn new(base: &'a Side, new: &'a Side) -> Self {
        let id = Digest::of("comparison").and_all(base.identity()).and("").and_all(new.identity());
        Self { id: id.id(), base, new }
    }

    pub fn partial_runs(&self) -> impl Iterator<Item = String> {
        let runs = self.base.runs.iter().chain(&self.new.runs).map(|run| &run.info);
        runs.filter(|run| !run.missing_files.is_empty()).map(|run| {
            format!("Run {} is partial: it lacks {}.", run.run_id, run.missing_files.join(", "))
        })
    }

    /// Runs that differ in a tag, such as an architecture, are not pooled: like meets like.
    /// A tag whose values never recur on the other side, such as a build number, divides nothing.
    pub fn pairs(&'a self, signal: Signal, notes: &mut Vec<String>) -> Vec<Pair<'a>> {
        let (base, new) = (self.base.in_order(signal), self.new.in_order(signal));
        let (in_base, in_new) = (tag_values(&base), tag_values(&new));
        let divides = |key: &String| match (in_base.get(key), in_new.get(key)) {
            (Some(base), Some(new)) => base.len().max(new.len()) > 1 && !base.is_disjoint(new),
            _ => false,
        };
        let mut variants = BTreeMap::<Tags, [Vec<&Run>; 2]>::new();
        for (side, runs) in [base, new].into_iter().enumerate() {
            for run in runs {
                let variant = tags(run).into_iter().filter(|(key, _)| divides(key)).collect();
                variants.entry(variant).or_default()[side].push(run);
            }
        }

        let mut pairs = Vec::new();
        for (variant, [base, new]) in variants {
            if base.is_empty() || new.is_empty() {
                let owner = if new.is_empty() { self.base } else { self.new };
                let runs = count(base.len() + new.len(), &format!("{signal} run"));
                let (label, variant) = (&owner.label, in_brackets(&variant));
                notes.push(format!("{label} has {runs}{variant}, and the other side has none."));
            } else {
                pairs.push(Pair { sides: self, variant, base, new });
            }
        }
        pairs
    }
}

/// ` (arch=arm64)`, or nothing.
pub(crate) fn in_brackets(tags: &Tags) -> String {
    let pairs: Vec<_> = tags.iter().map(|(key, value)| format!("{key}={value}")).collect();
    if pairs.is_empty() { String::new() } else { format!(" ({})", pairs.join(", ")) }
}

/// A run's tags, its job among them.
fn tags(run: &Run) -> Tags {
    // Hosts that ran both sides are compared like with like, whether or not they have series of their own.
    let settings = SeriesSettings {
        hosts: Vec::from_iter(run.info.machine.host.clone()),
        ..SeriesSettings::default()
    };
    SeriesKey::of(&run.info, &settings).variant()
}

pub(crate) fn tag_values(runs: &[&Run]) -> BTreeMap<String, BTreeSet<String>> {
    let mut values = BTreeMap::<_, BTreeSet<_>>::new();
    for (key, value) in runs.iter().flat_map(|run| tags(run)) {
        values.entry(key).or_default().insert(value);
    }
    values
}

impl Pair<'_> {
    /// The tags that every run of the new side has.
    pub fn shared_tags(&self) -> Tags {
        let agree = |mut shared: Tags, other: Tags| {
            shared.retain(|key, value| other.get(key) == Some(value));
            shared
        };
        self.new.iter().map(|run| tags(run)).reduce(agree).unwrap_or_default()
    }
}
