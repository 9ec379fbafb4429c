//! An investigation's cells and their results. Nothing here reaches a source: a remote cell shows what is cached.

mod bundle;
mod bundled_tables;
mod exporting;
mod findings_cell;
mod investigations;
mod pins;
mod prose;
mod reading;
mod remote;
mod renaming;
mod report;
mod running;
mod showing;
mod starting;
mod trash;
mod unsaved;

use driftbook_model::{Error, ErrorKind, Event, Row, TestTrend, Time, Trend};
use driftbook_notebook::{DrawnChart, FindingRef, KeptFrame};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Answer, ChartedFinding, Reviewed};
pub use bundle::Unpacked;
pub use exporting::Exported;
pub use exporting::ReportOptions;
pub use investigations::{InvestigationEntry, OpenInvestigation};
pub use pins::PinChange;
pub use prose::FilledProse;
pub use reading::CellPlan;
pub use remote::{NotebookPrice, RemoteCells};
pub(crate) use renaming::{BeforeRename, queries_named_by};
pub use starting::Template;
pub(crate) use starting::findings_cell;
pub use trash::RemovedInvestigation;

const LOCAL_STORE: &str = "local store";

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Shown {
    Table {
        answer: Answer,
    },
    Chart {
        chart: DrawnChart,
    },
    /// `open` counts the inbox, for a cell that names no finding.
    Findings {
        findings: Vec<ChartedFinding>,
        missing: Vec<FindingRef>,
        open: Option<usize>,
        /// Those that these findings are in. A result that was pinned without them has none.
        #[serde(default)]
        events: Vec<Event>,
        /// Of a table of events: which those are, and how many there are in all.
        #[serde(default)]
        caption: Option<String>,
    },
    Trend {
        trend: Trend,
    },
    TestTrend {
        trend: TestTrend,
    },
    /// Each row is a function, its share, its change and its cost.
    Profile {
        title: String,
        svg: String,
        rows: Vec<Row>,
        /// A result that was pinned without them has only its picture.
        #[serde(default)]
        frames: Vec<KeptFrame>,
    },
    Review {
        reviewed: Reviewed,
    },
}

/// What a cell shows, and where that came from.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct CellResult {
    pub shown: Shown,
    /// A source's name, `local store` or `local mirror`.
    pub source: String,
    pub sql: Option<String>,
    /// As they were bound.
    pub parameters: Vec<(String, String)>,
    pub time: Time,
    /// What it cost when it was made.
    pub usd: f64,
    /// Stands for the cell and the parameters that it was made for.
    pub question: String,
    pub is_pinned: bool,
    /// Why it is not what the cell would give now.
    pub stale: Option<String>,
    pub notes: Vec<String>,
    /// Stands for the rows of each cell that it read.
    #[serde(default)]
    pub inputs: Vec<String>,
}

/// A failure that is no fault of one cell, and so ends the work on all of them.
fn is_fatal(error: &Error) -> bool {
    matches!(error.kind, ErrorKind::Cancelled | ErrorKind::Other)
}
