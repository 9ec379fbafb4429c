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
mod files;
mod findings;
mod grid;
mod harvest;
mod import;
mod investigations;
mod library;
mod mirror;
mod notebook;
mod profiling;
mod records;
mod review;
mod runs;
mod scan;
mod settings;
mod sources;
mod spending;
mod status;
mod trends;
mod triage;
mod upkeep;
mod user_settings;
mod workspace;

pub use asking::{Answer, Ask, Confirm, FollowUp, MirrorOffer, Narrower, Preview, Question};
pub use cache::CachePick;
pub use compare::{CompareRequest, Comparison, ComparisonReport, ThresholdOverrides};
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
pub use findings::{ChartedFinding, ListedFinding, TriagedFinding};
pub use harvest::HarvestRequest;
pub use import::{ImportReport, ImportRequest, RunDetails, TablePreview};
pub use investigations::{InvestigationEntry, OpenInvestigation};
pub use library::LibraryEntry;
pub use mirror::{FetchPlan, FetchRequest, Fetched, Held, Wanted, WantedDays};
pub use notebook::{
    CellPlan, CellResult, NotebookPrice, PinChange, RemoteCells, ReportOptions, Shown, Template,
    Unpacked,
};
pub use profiling::{Flame, MergeRequest, ProfilePair, ZStackAnswer, ZStackRequest};
pub use records::{cache_table, charges_table, findings_table, mirror_table, runs_table, table_of};
pub use review::{ReviewRequest, Reviewed, RowFilter};
pub use runs::{Removal, Selection};
pub use scan::{AlwaysFlaky, ScanRequest, Scanned};
pub use sources::SourceEntry;
pub use spending::{Period, Spending};
pub use status::WorkspaceStatus;
pub use trends::SeriesEntry;
pub use upkeep::{Checkup, Downloads, Space, Treatment};
pub use workspace::{Workbench, remembered_workspaces};
