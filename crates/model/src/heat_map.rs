//! A suite's benchmarks over its runs, ready to draw.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{RunId, RunLink, Tags, Time, TrendOf};

/// The benchmarks of one branch, job and set of tags.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct SuiteEntry {
    pub place: Tags,
    /// The part of its place that tells it from the other suites.
    pub variant: Tags,
    pub runs: usize,
    pub last_run: Time,
}

/// Picks a suite, and the part of it to draw.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
#[non_exhaustive]
pub struct HeatMapOf {
    /// It need only tell the suite from the others.
    pub place: Tags,
    /// Without one it is `time`, or else the metric that most benchmarks have.
    pub metric: Option<String>,
    /// Only the benchmarks whose names have each of these words.
    pub search: Option<String>,
    /// The benchmarks that come first, and are emphasised.
    pub first: Option<Vec<String>>,
    /// The first run of an event. It is marked, and the usual level is that of the runs before it.
    pub event: Option<RunId>,
    /// The last run to draw, in place of the newest.
    pub until: Option<RunId>,
    pub max_rows: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct HeatMap {
    pub place: Tags,
    pub metric: String,
    /// All that the suite has in these runs.
    pub metrics: Vec<String>,
    /// In the order of history: a run each, or the runs of one commit that measure different benchmarks.
    pub columns: Vec<HeatColumn>,
    pub rows: Vec<HeatRow>,
    /// How many rows there would be without a limit.
    pub benchmarks: usize,
    pub marks: Vec<HeatMark>,
    /// The run before the first column, where there is one.
    pub earlier: Option<RunId>,
    /// What a colour means.
    pub caption: String,
    /// What was left out or assumed.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct HeatColumn {
    #[serde(flatten)]
    pub run: RunLink,
    /// Empty where the run records none.
    pub machine: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct HeatRow {
    pub of: TrendOf,
    pub title: String,
    /// The title, shortened where it equals its neighbours.
    pub label: String,
    pub unit: String,
    pub usual: f64,
    pub is_emphasised: bool,
    /// For each column: the value as measured and its shade, or nothing where the run lacks the benchmark.
    /// A shade goes from -7, far better than usual, to 7, far worse.
    pub cells: Vec<Option<(f64, i8)>>,
}

/// A line before a column.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct HeatMark {
    pub column: usize,
    pub kind: HeatMarkKind,
    pub label: String,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum HeatMarkKind {
    Event,
    Machine,
}

impl HeatMap {
    /// The darkest shade.
    pub const MAX_SHADE: i8 = 7;
}
