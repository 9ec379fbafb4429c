use serde::Serialize;
use ts_rs::TS;

use crate::{Result, Time};

/// One job that was approved, and so may cost money.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Charge {
    pub job_id: String,
    /// The same for the same source, SQL and parameters.
    #[serde(skip)]
    pub key: String,
    pub source: String,
    pub query: String,
    pub location: Option<String>,
    pub started_at: Time,
    /// None when the dry run could not tell.
    pub estimated_bytes: Option<u64>,
    pub max_bytes: u64,
    /// None until the job has been seen to end.
    pub billed_bytes: Option<u64>,
    /// Of the billed bytes. Until those are known, of the estimate or else the cap.
    pub usd: f64,
}

/// Dollars charged in the current day and month, in UTC.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, TS)]
pub struct Spent {
    pub today: f64,
    pub month: f64,
}

/// Where charges are kept, so that they outlive a crash.
pub trait Ledger {
    /// The job for this key whose result has been neither kept nor given up.
    fn open_charge(&self, key: &str) -> Result<Option<Charge>>;

    /// Writes the charge down if `allow` accepts what all the others add up to. No other process
    /// writes in between.
    fn reserve(&self, charge: &Charge, allow: &dyn Fn(Spent) -> Result<()>) -> Result<()>;

    fn settle(&self, job_id: &str, billed_bytes: u64, usd: f64) -> Result<()>;

    /// Nothing more will come of this job.
    fn close(&self, job_id: &str) -> Result<()>;
}
