//! Everything that people ask of Driftbook, each as one typed function of [`Workbench`].
//!
//! This is the only crate that joins the others. The command line and the window both call it, and
//! neither decides anything for itself.

pub mod api;
mod asking;
mod cache;
mod compare;
mod demo;
mod export;
mod findings;
mod grid;
mod harvest;
mod import;
mod index;
mod investigations;
mod library;
mod maintenance;
mod mirror;
mod notebook;
mod opening;
mod order;
mod profiling;
mod reading;
mod records;
mod review;
mod runs;
mod scan;
mod selection;
mod sources;
mod spending;
mod status;
mod thresholds;
mod trends;
mod triaged;
mod workspace;

pub use asking::{Answer, Ask, Confirm, FollowUp, MirrorOffer, Narrower, Preview, Question};
pub use cache::CachePick;
pub use compare::{CompareRequest, Comparison, ComparisonReport, Flame, ProfilePair};
pub use demo::Demo;
pub use driftbook_analysis::{Better, FunctionRow, Neighbours, RegressionCheck, Rule};
pub use driftbook_formats::{DateOrder, Decimal, FORMATS, Role, TableOptions};
pub use driftbook_model::*;
pub use driftbook_notebook::{
    Cell, Excerpt, Investigation, Report, SavedQuery, TableFormat, write_failed,
};
pub use driftbook_remote::{Auth, Price, Source, SourceKind};
pub use driftbook_sql::{Level, Remark};
pub use driftbook_store::{Arrangement, Cached, PastQuery};
pub use export::{Export, Exported};
pub use findings::{ChartedFinding, Inbox, ListedFinding};
pub use harvest::HarvestRequest;
pub use import::{ImportReport, ImportRequest, TablePreview};
pub use investigations::{InvestigationEntry, OpenInvestigation};
pub use library::LibraryEntry;
pub use maintenance::{Checkup, Downloads, Space, Treatment};
pub use mirror::{FetchPlan, FetchRequest, Fetched, Held, Wanted, WantedDays};
pub use notebook::{
    CellPlan, CellResult, NotebookPrice, PinChange, RemoteCells, ReportOptions, Shown, Template,
    Unpacked,
};
pub use opening::remembered_workspaces;
pub use profiling::{MergeRequest, ZStackAnswer, ZStackRequest};
pub use reading::RunDetails;
pub use records::{cache_table, charges_table, findings_table, mirror_table, runs_table, table_of};
pub use review::{ReviewRequest, Reviewed, RowFilter};
pub use runs::{PastChange, Removal};
pub use scan::{AlwaysFlaky, ScanRequest, Scanned};
pub use selection::Selection;
pub use sources::SourceEntry;
pub use spending::{Period, Spending};
pub use status::WorkspaceStatus;
pub use thresholds::ThresholdOverrides;
pub use trends::SeriesEntry;
pub use triaged::TriagedFinding;

/// One workspace. It holds nothing open, so it is cheap to keep and safe to share.
#[derive(Clone)]
pub struct Workbench {
    workspace: workspace::Workspace,
    index: index::Index,
    http: driftbook_remote::Http,
    trees: compare::Trees,
    recent: notebook::Recent,
}
