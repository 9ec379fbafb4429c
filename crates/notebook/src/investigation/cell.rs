use driftbook_model::{Error, Result, TrendOf};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{ChartSpec, ColumnFormats};

/// The fence of a heat map, and the value of its option `view`.
pub(super) const HEAT_MAP: &str = "heat-map";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS, strum::IntoStaticStr)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Cell {
    Prose {
        text: String,
    },
    Sql {
        name: Option<String>,
        sql: String,
        /// The fence's other words, which are kept as they are.
        options: Vec<String>,
    },
    /// A saved query, with the parameters that it does not take from the investigation.
    Query {
        name: Option<String>,
        query: String,
        parameters: Vec<(String, String)>,
        options: Vec<String>,
    },
    Chart {
        spec: ChartSpec,
        options: Vec<String>,
    },
    /// The findings that it names, or every open one when it names none.
    Findings {
        findings: Vec<FindingRef>,
        options: Vec<String>,
    },
    /// The difference of two stored sides' profiles.
    Profile {
        base: String,
        new: String,
        options: Vec<String>,
    },
    /// One benchmark or test over time. With the option `view=heat-map` it is the whole suite at that
    /// place, and the benchmark, which may be empty, is its first row.
    Trend {
        of: TrendOf,
        options: Vec<String>,
    },
    /// A pull request's review, as it was last made.
    Review {
        /// A number, or a parameter.
        pr: String,
        options: Vec<String>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct FindingRef {
    pub id: String,
    /// What the finding said, for whoever reads the file without the store.
    pub note: String,
}

/// What a reader does not get to see of a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hidden {
    Nothing,
    Code,
    All,
}

impl Cell {
    pub fn kind(&self) -> &'static str {
        self.into()
    }

    /// Whether it is a trend that shows its whole suite.
    pub fn is_heat_map(&self) -> bool {
        matches!(self, Self::Trend { .. }) && self.option("view") == Some(HEAT_MAP)
    }

    /// By which other cells read it as a table.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Sql { name, .. } | Self::Query { name, .. } => {
                name.as_deref().filter(|name| !name.is_empty())
            }
            _ => None,
        }
    }

    pub(super) fn options(&self) -> &[String] {
        match self {
            Self::Prose { .. } => &[],
            Self::Sql { options, .. }
            | Self::Query { options, .. }
            | Self::Chart { options, .. }
            | Self::Findings { options, .. }
            | Self::Profile { options, .. }
            | Self::Trend { options, .. }
            | Self::Review { options, .. } => options,
        }
    }

    /// The value of a word such as `on=ci` on its fence.
    pub fn option(&self, key: &str) -> Option<&str> {
        self.options().iter().find_map(|word| word.strip_prefix(key)?.strip_prefix('='))
    }

    pub fn hidden(&self) -> Result<Hidden> {
        match self.option("hide") {
            None => Ok(Hidden::Nothing),
            Some("code") => Ok(Hidden::Code),
            Some("all") => Ok(Hidden::All),
            Some(other) => Err(Error::input(format!("hide={other} is not understood"))
                .help("write hide=code or hide=all")),
        }
    }

    /// How many rows or events it shows at most.
    pub fn limit(&self) -> Result<Option<usize>> {
        let read = |text: &str| {
            let limit = text.parse().ok().filter(|limit| *limit > 0);
            limit.ok_or_else(|| Error::input(format!("limit={text} is not a whole number above 0")))
        };
        self.option("limit").map(read).transpose()
    }

    pub fn formats(&self) -> ColumnFormats {
        ColumnFormats::new(self.option("format").unwrap_or_default())
    }

    #[must_use]
    pub fn with_option(mut self, key: &str, value: Option<&str>) -> Self {
        if let Self::Sql { options, .. }
        | Self::Query { options, .. }
        | Self::Chart { options, .. }
        | Self::Findings { options, .. }
        | Self::Profile { options, .. }
        | Self::Trend { options, .. }
        | Self::Review { options, .. } = &mut self
        {
            options.retain(|word| word.split_once('=').is_none_or(|(own, _)| own != key));
            options.extend(value.map(|value| format!("{key}={value}")));
        }
        self
    }
}
