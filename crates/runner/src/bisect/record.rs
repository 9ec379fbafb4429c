//! What has been measured so far. A search depends on nothing else, which is how it resumes.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{
    Difference,
    differences::{Estimate, median},
};

/// A change from or to zero counts as this ratio.
const MAX_RATIO: f64 = 1000.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    LowerIsBetter,
    HigherIsBetter,
    /// The value is 1 for a failure and 0 for a pass.
    Failure,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    pub kind: Kind,
    pub value: f64,
}

/// What one execution says of each subject that the search may follow.
pub type Readings = BTreeMap<String, Reading>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    /// The older commit is first, whichever ran first.
    Pair {
        commits: [String; 2],
        readings: [Readings; 2],
    },
    Unusable(String),
}

/// One subject in one pair.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sample {
    pub kind: Kind,
    pub old: f64,
    pub new: f64,
}

impl Sample {
    /// On the scale of an [`Estimate`]. It changes its sign when the sides are swapped.
    pub fn difference(self) -> f64 {
        let Self { kind, old, new } = self;
        match kind {
            Kind::Failure => new - old,
            _ if old == new => 0.0,
            _ if old > 0.0 && new > 0.0 => (new / old).ln(),
            _ if old < 0.0 && new < 0.0 => (old / new).ln(),
            _ => MAX_RATIO.ln().copysign(new - old),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Record {
    pairs: BTreeMap<[String; 2], Vec<[Readings; 2]>>,
    unusable: BTreeSet<String>,
}

impl FromIterator<Entry> for Record {
    fn from_iter<I: IntoIterator<Item = Entry>>(entries: I) -> Self {
        let mut record = Self::default();
        entries.into_iter().for_each(|entry| record.add(entry));
        record
    }
}

impl Record {
    pub(super) fn add(&mut self, entry: Entry) {
        match entry {
            Entry::Pair { commits, readings } => {
                self.pairs.entry(commits).or_default().push(readings);
            }
            Entry::Unusable(commit) => _ = self.unusable.insert(commit),
        }
    }

    pub(super) fn is_usable(&self, commit: &str) -> bool {
        !self.unusable.contains(commit)
    }

    /// Each two commits that have been run against each other.
    pub(super) fn compared(&self) -> impl Iterator<Item = [&str; 2]> {
        self.pairs.keys().map(|[old, new]| [old.as_str(), new.as_str()])
    }

    pub(super) fn pairs(&self, commits: [&str; 2]) -> &[[Readings; 2]] {
        self.pairs.get(&commits.map(String::from)).map_or(&[], Vec::as_slice)
    }

    /// In the order in which they were measured.
    pub(super) fn samples(&self, commits: [&str; 2], subject: &str) -> Vec<Sample> {
        let sample = |[old, new]: &[Readings; 2]| {
            let (old, new) = (old.get(subject)?, new.get(subject)?);
            Some(Sample { kind: old.kind, old: old.value, new: new.value })
        };
        self.pairs(commits).iter().filter_map(sample).collect()
    }

    pub(super) fn difference(&self, commits: [&str; 2], subject: &str) -> Option<Difference> {
        let samples = self.samples(commits, subject);
        let (kind, estimate) = (samples.first()?.kind, Estimate::of(&samples));
        let level = |side: fn(&Sample) -> f64| match kind {
            Kind::Failure => samples.iter().map(side).sum::<f64>() / samples.len() as f64,
            _ => median(samples.iter().map(side)),
        };
        let (before, mut after) = (level(|sample| sample.old), level(|sample| sample.new));
        // Two medians taken apart would bring back the drift that the pairs cancel.
        if kind != Kind::Failure && before > 0.0 && after > 0.0 {
            after = before * estimate.size.exp();
        }
        Some(Difference { subject: subject.into(), kind, before, after, estimate })
    }
}
