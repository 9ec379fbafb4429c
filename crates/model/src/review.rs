//! A judged pull request, in the words that the terminal, the window and the comment all show.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Chart, Finding, Time};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct PrRun {
    pub run_id: String,
    pub old_sha: Option<String>,
    pub new_sha: Option<String>,
    pub time: Option<Time>,
    pub arches: Vec<String>,
}

impl PrRun {
    pub fn covers(&self, arch: &str) -> bool {
        self.arches.is_empty() || self.arches.iter().any(|own| own == arch)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Review {
    pub pr: u64,
    pub title: String,
    /// The likely signal, in a sentence.
    pub headline: String,
    pub notes: Vec<String>,
    /// What could not be had, and why.
    pub missing: Vec<String>,
    /// Newest first.
    pub runs: Vec<PrRun>,
    /// Worst first.
    pub rows: Vec<ReviewedRow>,
    /// Noisy rows under their threshold, which are context and no findings.
    pub noisy: Section,
    /// Prebuilt flame graphs: each one's name, and the id of its run.
    pub pictures: Vec<(String, String)>,
    /// When the dashboard was last asked.
    pub made_at: Time,
    /// The reports and files that the dashboard names for the current candidate.
    #[serde(default)]
    pub reports: Section,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum RowGroup {
    Slowdowns,
    Speedups,
    /// CI lists it as noisy, and yet it passes its threshold.
    Noisy,
}

impl RowGroup {
    pub const ALL: [Self; 3] = [Self::Slowdowns, Self::Speedups, Self::Noisy];

    pub fn title(self) -> &'static str {
        match self {
            Self::Slowdowns => "Slowdowns",
            Self::Speedups => "Speedups",
            Self::Noisy => "Noisy rows that pass their threshold",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ReviewedRow {
    pub group: RowGroup,
    pub finding: Finding,
    pub chart: Chart,
    pub query: String,
    pub master_class: String,
    pub sections: Vec<Section>,
}

impl ReviewedRow {
    /// Its query, metric, change, levels, verdict, confidence and class on master, as a table shows them.
    pub fn cells(&self) -> [String; 7] {
        let it = &self.finding;
        [
            &it.title,
            &it.metric,
            &it.delta_text,
            &it.levels_text,
            &it.verdict,
            &it.confidence.to_string(),
            &self.master_class,
        ]
        .map(String::clone)
    }
}

/// A link, then a table, then sentences. Any of them may be absent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Section {
    pub title: String,
    pub link: Option<String>,
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
    pub sentences: Vec<String>,
}

impl Section {
    /// The cells of a column with this heading are web addresses, and are shown as links.
    pub const ADDRESS: &str = "Address";

    pub fn new(
        title: &str,
        header: &[&str],
        rows: Vec<Vec<String>>,
        sentences: Vec<String>,
    ) -> Self {
        Self {
            title: title.into(),
            link: None,
            header: header.iter().map(ToString::to_string).collect(),
            rows,
            sentences,
        }
    }
}
