//! Everything that leaves the machine. It opens no database: what must be remembered goes to a
//! [`Ledger`](driftbook_model::Ledger) that it is given.

mod bigquery;
mod clickhouse;
mod credentials;
mod gate;
mod google;
mod http;
mod perf_ci;
mod profiling;
mod source;

pub use bigquery::{BigQuery, TableFacts};
pub use clickhouse::ClickHouse;
pub use credentials::{Connection, Keyring};
pub use gate::{Approval, BoundQuery, Estimate, Policy, Price, PriceUnit};
pub use http::Http;
pub use perf_ci::PerfCi;
pub use profiling::{Pyroscope, ZStack};
pub use source::{Auth, Source, SourceKind};
