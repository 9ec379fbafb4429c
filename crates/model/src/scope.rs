use serde::{Deserialize, Serialize};

use crate::Tags;

/// The search that made a stored finding, and that replaces it when it runs again.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Scope {
    Benchmarks,
    Profiles,
    /// The rows that imported reports mark as changed.
    Reports,
    /// The tests of one line of development.
    Tests {
        line: Tags,
        selection: TestSelection,
    },
    /// A saved comparison.
    Comparison {
        id: String,
    },
    /// A service's answer, or a review of its answers. Only asking again changes it.
    Service {
        name: String,
    },
}

impl Scope {
    /// Whether its findings are changes in a series over time.
    pub fn is_of_history(&self) -> bool {
        matches!(self, Self::Benchmarks | Self::Profiles | Self::Tests { .. })
    }
}

/// Which runs a scan of tests was told to look at. The default is all of them.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TestSelection {
    pub job: Option<String>,
    pub tags: Tags,
    /// The runs with these tags are the base, in place of the weeks before.
    pub base_tags: Tags,
}
