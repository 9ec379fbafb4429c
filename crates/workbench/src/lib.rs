//! Everything that people ask of Driftbook, each as one typed function of [`Workbench`].
//!
//! This is the only crate that joins the others. The command line and the window both call it, and
//! neither decides anything for itself.

pub mod api;

mod bisect;
mod ci;
mod compare;
mod demo;
mod events;
mod execution;
mod export;
mod findings;
mod heat_map;

mod import;
mod index;

mod maintenance;
mod measure;

mod notebook;
mod opening;
mod order;
mod owners;
mod parquet_folder;
mod quarantine;

mod query;
mod ranges;
mod reading;
mod records;
mod remembered;
mod review;
mod row_counts;
mod runs;
mod saved_queries;
mod scan;
mod selection;
mod sharing;
mod sources;
mod sync;
mod syncing;

mod status;
mod tables;
mod test_health;
mod thresholds;
mod trends;
mod triaged;
mod verdict;
mod workspace;

pub use bisect::BisectRequest;
pub use ci::{CiOutcome, CiRequest, CiService, CiVerdict, Publication, Published, Workflow};
pub use compare::{
    CompareRequest, Comparison, ComparisonReport, Flame, FullComparison, ProfilePair,
};
pub use demo::Demo;
pub use driftbook_analysis::{Better, FunctionRow, Neighbours, Rule};
pub use driftbook_clickhouse_review::{RowFilter, perf_ci};
pub use driftbook_formats::{DateOrder, Decimal, FORMATS, Role, TableOptions};
pub use driftbook_model::*;
pub use driftbook_notebook::{
    Cell, EXCEL_MARK, Excerpt, Investigation, Report, SavedQuery, TableFormat, write_failed,
};
pub use driftbook_openshift::{Held, WantedDays};
pub use driftbook_remote::{Auth, Price, ServiceKind, Source, SourceKind, SourceSettings};
pub use driftbook_sql::{Level, Remark};
pub use driftbook_store::{Arrangement, Cached, PastQuery};
pub use driftbook_zstack::RegressionCheck;
pub use execution::{RecipeChoice, RecipeEntry};
pub use export::{Export, ExportRequest};
pub use findings::{ChartedFinding, EventPage, EventsDecided, Inbox, ListedFinding};
pub use import::{ImportReport, ImportRequest, TablePreview};
pub use maintenance::{Checkup, Downloads, Space, Treatment};
pub use measure::MeasureRequest;
pub use notebook::{
    CellPlan, CellResult, Exported, FilledProse, InvestigationEntry, NotebookPrice,
    OpenInvestigation, PinChange, RemoteCells, RemovedInvestigation, ReportOptions, Shown,
    Template, Unpacked,
};
pub use opening::remembered_workspaces;
pub use parquet_folder::WrittenTable;
pub use quarantine::{
    QuarantineChange, QuarantineRequest, QuarantineState, QuarantinedTest, RunnerFilter, TestPick,
    TestRunner,
};
pub use query::{
    Answer, Ask, CachePick, Confirm, EarlierAnswer, FetchPlan, FetchRequest, FetchSize, Fetched,
    FollowUp, LibraryEntry, MirrorOffer, Narrower, Period, Preview, QueryDraft, QueryText,
    Question, Spending, Wanted, query_name,
};
pub use reading::RunDetails;
pub use records::{
    cache_table, charges_table, findings_table, findings_with_events_table, mirror_table,
    runs_table, table_of,
};
pub use remembered::{NamedRequest, Remembered};
pub use review::{ReviewRequest, Reviewed};
pub use runs::{PastChange, Removal};
pub use saved_queries::QueryUses;
pub use scan::{AlwaysFlaky, ScanRequest, Scanned};
pub use selection::Selection;
pub use sharing::{PullRequest, PushRequest, Transfer};
pub use sources::SourceEntry;
pub use status::WorkspaceStatus;
pub use sync::{
    FetchOptions, FetchOutcome, MergeRequest, RunsRequest, ZStackAnswer, ZStackRequest,
};
pub use syncing::{Age, AgeKind, SyncOptions, SyncReport, SyncState, SyncStatus, SyncStep};
pub use tables::TableEntry;
pub use test_health::HealthRows;
pub use thresholds::ThresholdOverrides;
pub use trends::{SeriesEntry, SeriesPage};
pub use triaged::TriagedFinding;
pub use workspace::{
    quarantine::QuarantineEntry,
    recipe::{Recipe, TimeLimit},
};

/// The name under which [`RunsRequest`] was released.
pub type HarvestRequest = RunsRequest;

/// What is known of the OpenShift CI tables in BigQuery, and of the parts of them that a mirror holds.
pub mod openshift {
    pub use driftbook_model::Slice;
    pub use driftbook_openshift::{
        CiTable, DATASETS, Detail, HeldSlice, LEGACY_COLUMNS, PROJECT, Portion,
    };
}

/// One workspace. It holds nothing open, so it is cheap to keep and safe to share.
#[derive(Clone)]
pub struct Workbench {
    workspace: workspace::Workspace,
    index: index::Index,
    http: driftbook_remote::Http,
    trees: compare::Trees,
    shown: compare::ShownComparisons,
    ranges: ranges::KnownRanges,
    allows_stale: bool,
    is_for_excel: bool,
}
