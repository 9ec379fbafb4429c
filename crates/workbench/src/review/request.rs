use driftbook_clickhouse_review::{RowFilter, gathering::METRICS, words};
use driftbook_model::{Error, Record, Result};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, Default, Deserialize, TS)]
pub struct ReviewRequest {
    pub pr: u64,
    /// A `perf-ci` source. Without one, the workspace's only such, or else the public dashboard.
    pub source: Option<String>,
    /// A `clickhouse` source for master's counts, found likewise.
    pub master: Option<String>,
    pub filter: RowFilter,
    pub artifacts: bool,
    /// Also asks again for what has been fetched.
    pub refresh: bool,
}

/// What a review was last made with, beyond what its cell says. Fetching it again keeps to these.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Choices {
    pub master: Option<String>,
    pub artifacts: bool,
}

impl Choices {
    pub const RECORD: &str = "review_choices";

    /// Of the review with this key.
    pub fn owner(key: &str) -> String {
        format!("choices of {key}")
    }

    pub fn record(&self, key: &str) -> (String, Vec<Record>) {
        (Self::owner(key), vec![Record::of(Self::RECORD, self)])
    }
}

impl ReviewRequest {
    /// The artifacts have metrics of any name, and the dashboard only a few.
    pub(super) fn check_metric(&self) -> Result<()> {
        match &self.filter.metric {
            Some(metric) if !self.artifacts && METRICS.split(',').all(|known| known != metric) => {
                Err(Error::input(format!("the dashboard has no metric \"{metric}\""))
                    .help(format!("it has {}", METRICS.replace(',', ", "))))
            }
            _ => Ok(()),
        }
    }

    /// What sets this review apart from others of the same pull request. Its cell has these after `pr=`.
    pub(super) fn options(&self) -> Vec<String> {
        [words([("source", &self.source)]), self.filter.words()].concat()
    }

    pub(crate) fn key(&self) -> String {
        format!("review {} {}", self.pr, self.options().join(" "))
    }

    pub(crate) fn of_cell(pr: u64, options: &[String]) -> Self {
        let option = |name: &str| {
            let value =
                options.iter().find_map(|option| option.strip_prefix(name)?.strip_prefix('='))?;
            Some(value.replace("%20", " ").replace("%60", "`").replace("%25", "%"))
        };
        let filter = RowFilter {
            arch: option("arch"),
            metric: option("metric"),
            test: option("test"),
            run: option("run"),
        };
        Self { pr, source: option("source"), master: option("master"), filter, ..Self::default() }
    }
}
