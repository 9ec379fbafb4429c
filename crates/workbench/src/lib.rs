//! Everything that people ask of Driftbook, each as one typed function of [`Workbench`].
//!
//! This is the only crate that joins the others. The command line and the window both call it, and
//! neither decides anything for itself.

pub mod api;
mod compare;
mod demo;
mod export;
mod files;
mod findings;
mod import;
mod investigations;
mod records;
mod runs;
mod settings;
mod sql;
mod status;
mod triage;
mod workspace;

pub use compare::{CompareRequest, Comparison, ComparisonReport, ThresholdOverrides};
pub use demo::Demo;
pub use driftbook_formats::FORMATS;
pub use driftbook_model::*;
pub use driftbook_notebook::{Cell, Excerpt, Investigation, Report, TableFormat, write_failed};
pub use export::{Export, Exported};
pub use findings::{ChartedFinding, ListedFinding, TriagedFinding};
pub use import::{ImportReport, ImportRequest, RunDetails};
pub use investigations::{InvestigationEntry, OpenInvestigation};
pub use records::{findings_table, runs_table, table_of};
pub use runs::{Removal, Selection};
pub use sql::Answer;
pub use status::WorkspaceStatus;
pub use workspace::Workbench;
