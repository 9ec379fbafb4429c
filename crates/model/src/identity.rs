//! What tells one run from another, beyond what people see of it.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use crate::{Digest, Series, Tags};

/// How a run is recognised when it is imported again.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunIdentity {
    /// A digest of what each of its files measured, in the order of the files.
    pub content: Vec<String>,
    /// What stands for it in findings' ids: its commit as that was first written, else a digest of its first import.
    pub anchor: Option<String>,
    /// Its time was given by someone, and is not merely that of a file.
    pub is_dated: bool,
    /// It is one of many in a history, which has an order of its own and may be corrected.
    pub is_row: bool,
    /// A digest of where its file lay.
    pub path: Option<String>,
    /// Signs of which CI run it came from, for reports that are alike from run to run.
    pub hints: Tags,
}

/// The same for the same samples, in whatever order their benchmarks come.
pub fn benchmarks_digest(all: &[Series]) -> String {
    let mut bytes = Vec::new();
    let hash = |Series { measure, values, .. }: &Series| {
        bytes.clear();
        let benchmark = &measure.benchmark;
        for text in [&benchmark.scope, &benchmark.name, &measure.metric, &measure.unit] {
            bytes.extend_from_slice(text.as_bytes());
            bytes.push(0xff);
        }
        values.iter().for_each(|value| bytes.extend_from_slice(&value.to_le_bytes()));
        xxh3_128(&bytes)
    };
    Digest::of("benchmarks")
        .and(all.iter().map(hash).fold(0, u128::wrapping_add).to_le_bytes())
        .id()
}
