//! Everything that leaves the machine. It opens no database: what must be remembered goes to a
//! [`Ledger`](driftbook_model::Ledger) that it is given.

mod artifact;
mod bigquery;
mod bucket;
mod clickhouse;
mod comments;
mod credentials;
mod gate;
mod github;
mod gitlab;
mod google;
mod http;

mod profiling;
mod prow;
mod secrets;
mod service_kind;
mod source;

pub use artifact::Download;
pub use bigquery::{BigQuery, TableFacts};
pub use bucket::Bucket;
pub use clickhouse::ClickHouse;
pub use comments::{Forge, Thread};
pub use credentials::Connection;
pub use gate::{Approval, BoundQuery, Estimate, Policy, Price, PriceUnit, ROUNDING};
pub use github::{GitHub, RunFilter, WorkflowArtifact, WorkflowJob, WorkflowRun};
pub use gitlab::{GitLab, GitLabJob, JobArchive, Pipeline, PipelineFilter, ReportSuite};
pub use http::{Http, Reply, Request, refused, unreachable};
pub use profiling::Pyroscope;
pub use prow::Prow;
pub use secrets::Keyring;
pub use service_kind::{ServiceKind, SourceSettings};
pub use source::{Auth, Source, SourceKind, below};
