use std::{fmt, sync::Arc};

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Benchmark {
    /// What keeps equal names apart, such as a Go package. It may be empty.
    pub scope: String,
    /// As its producer printed it.
    pub name: String,
}

impl Benchmark {
    /// Without its scope, and without the word that starts every name in Go.
    pub fn title(&self) -> &str {
        self.name
            .strip_prefix("Benchmark")
            .filter(|rest| rest.starts_with(|first: char| !first.is_lowercase() && first != ' '))
            .unwrap_or(&self.name)
    }
}

/// Go ends a name in the number of CPUs, which differs from machine to machine.
pub fn without_cpus(name: &str) -> &str {
    let split = name.rsplit_once('-').filter(|(_, cpus)| cpus.parse::<u16>().is_ok());
    split.map_or(name, |(start, _)| start)
}

impl fmt::Display for Benchmark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.scope.is_empty() {
            self.name.fmt(f)
        } else {
            write!(f, "{}.{}", self.scope, self.name)
        }
    }
}

/// One thing measured about one benchmark. Only equal measures are compared.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Measure {
    pub benchmark: Benchmark,
    /// Wall time per operation is `time`.
    pub metric: String,
    /// A base unit (`s`, `B`, `B/s`) wherever the file's unit has one.
    pub unit: String,
}

/// The samples of one measure in one run. Every value is finite.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Series {
    /// Shared by the runs of a history.
    pub measure: Arc<Measure>,
    pub higher_is_better: Option<bool>,
    /// The producer declared it free of noise, so any difference is real.
    pub exact: bool,
    /// Each value is a median or a mean that the producer gave in place of samples.
    pub is_summary: bool,
    pub values: Vec<f64>,
}

impl Series {
    /// Samples of which no direction is known to be better.
    pub fn new(measure: impl Into<Arc<Measure>>, values: Vec<f64>) -> Self {
        Self {
            measure: measure.into(),
            higher_is_better: None,
            exact: false,
            is_summary: false,
            values,
        }
    }
}
