//! The words that every other crate speaks: runs, their measurements, findings and units.
//!
//! Nothing here reads or writes anything.

mod address;
mod benchmark;
mod bisection;
mod call_graph;
mod charge;
mod chart;
mod commit;
mod day;
mod digest;
mod error;
mod event;
mod field;
mod finding;
mod heat_map;
mod history_facts;
mod identity;
mod machine;
mod mirror;
mod numbering;

mod parameter;

mod profile;
mod remedy;
mod review;
mod run;
mod scope;
mod series;
pub mod signature;
mod table;
mod test_facts;
mod test_report;
pub mod text;
mod time;
mod timeline;
mod trend;
mod triage;
pub mod units;
mod work;

pub use address::without_password;
pub use benchmark::{Benchmark, Measure, Series, without_cpus};
pub use bisection::{BisectOutcome, BisectedCommit, Bisection, Culprit, MovedFunction};
pub use call_graph::{Call, CallGraph};
pub use charge::{Charge, Ledger, Spent};
pub use chart::{Chart, ChartSide, Point, Tick, ticks};
pub use commit::{
    Commit, CommitChanges, RangeChanges, Unlisted, abbreviates, is_hash, is_same_commit,
    short_commit,
};
pub use day::Day;
pub use digest::Digest;
pub use error::{Error, ErrorKind, IoContext, Result};
pub use event::{Event, EventCommit, EventSection, ReasonKind, SuspectReason, Tone};
pub use field::{Field, FieldType, RecordSink, TextColumn};
pub use finding::{
    At, Change, CommitRange, Confidence, Effect, Evidence, Finding, FindingKind, Reach, Severity,
};
pub use heat_map::{HeatColumn, HeatMap, HeatMapOf, HeatMark, HeatMarkKind, HeatRow, SuiteEntry};
pub use history_facts::{Ending, HistoryFacts, MachineEvidence, SuiteMove};
pub use identity::{RunIdentity, benchmarks_digest};
pub use machine::Machine;
pub use mirror::{MirrorUpdate, MirroredSlice, Slice};
pub use numbering::{NumberedMap, NumberedSet};
pub use parameter::{Binding, Bindings, Engine, Parameter, ValueType};
pub use profile::{FunctionCost, Profile, ProfileBuilder, SYMBOL_ADVICE, Sample, SampleType};
pub use remedy::{Remedy, with_phrase_replaced};
pub use review::{PrRun, Review, ReviewedRow, RowGroup, Section};
pub use run::{
    JobState, Measurements, Record, Run, RunFile, RunId, RunInfo, RunRole, Signal, Tags,
};
pub use scope::{Scope, TestSelection};
pub use series::{SeriesKey, SeriesSettings};
pub use table::{Column, ColumnKind, Row, RowSink};
pub use test_facts::{CiJob, TestFacts, TestSubject};
pub use test_report::{
    CaseExtras, Outcome, Status, TestCase, TestName, TestRecords, TestReport, TestResult,
    TestSource, Tried,
};
pub use time::Time;
pub use timeline::Timeline;
pub use trend::{
    MessageGroup, RunLink, TestDay, TestRow, TestTrend, Trend, TrendMark, TrendOf, TrendPoint,
};
pub use triage::{Triage, TriageState};
pub use work::{Progress, Work};
