use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Benchmark {
    /// What keeps equal names apart, such as a Go package. It may be empty.
    pub scope: String,
    /// As its producer printed it.
    pub name: String,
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
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Measure {
    pub benchmark: Benchmark,
    /// Wall time per operation is `time`.
    pub metric: String,
    /// A base unit (`s`, `B`, `B/s`) wherever the file's unit has one.
    pub unit: String,
}

/// The samples of one measure in one run. Every value is finite.
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    pub measure: Measure,
    pub higher_is_better: Option<bool>,
    /// The producer declared it free of noise, so any difference is real.
    pub exact: bool,
    pub values: Vec<f64>,
}
