//! Bringing the ledger in line with what BigQuery billed. Asking for a job is free.

use driftbook_model::{Charge, Digest, Ledger, Result, Time, Work};
use serde_json::Value;

use super::{BigQuery, Fault, number};
use crate::Policy;

const MINUTE_MICROS: i64 = 60 * 1_000_000;
/// BigQuery keeps a result for about a day.
const RESULT_LIFE_MICROS: i64 = 23 * 60 * MINUTE_MICROS;
/// A request that has not arrived by then never will.
const REQUEST_LIFE_MICROS: i64 = 10 * MINUTE_MICROS;

fn age_micros(charge: &Charge) -> i64 {
    Time::now().micros() - charge.started_at.micros()
}

pub(super) fn has_expired(charge: &Charge) -> bool {
    age_micros(charge) > RESULT_LIFE_MICROS
}

pub(super) fn has_ended(job: &Value) -> bool {
    job["status"]["state"] == "DONE"
}

impl BigQuery {
    /// Stands for the address and the project, which a source can change while it keeps its name.
    fn place(&self) -> String {
        let url = self.0.source.url.as_deref().unwrap_or_default();
        Digest::of("place").and(url).and(self.project()).id()
    }

    pub(super) fn new_job_id(&self, key: &str) -> String {
        let unique =
            Digest::of("job").and(Time::now().to_string()).and(fastrand::u64(..).to_string());
        format!("driftbook_{key}_{}_{}", unique.id(), self.place())
    }

    /// Asks what became of a job that was not seen to end. Its result stays there for whoever asks the query next.
    pub fn reconcile(
        &self,
        mut charge: Charge,
        policy: &Policy,
        ledger: &dyn Ledger,
        work: &Work,
    ) -> Result<()> {
        // Another project would not know the job, though it was billed. Version 0.1 names no place in an id.
        if charge.job_id.split('_').nth(3).is_some_and(|place| place != self.place()) {
            return Ok(());
        }
        match self.look_up(&charge, work)? {
            Ok(Some(job)) if has_ended(&job) => settle(&job, &mut charge, policy, ledger).map(drop),
            Ok(Some(_)) => Ok(()),
            Ok(None) => release(&charge, ledger),
            Err(fault) if fault.is_denial() && has_expired(&charge) => ledger.close(&charge.job_id),
            Err(fault) => Err(self.explain(&fault, "")),
        }
    }
}

/// For a job that BigQuery does not know, which costs nothing. While its request may yet arrive, it stays open: it
/// is then asked for again, and its id is used again.
pub(super) fn release(charge: &Charge, ledger: &dyn Ledger) -> Result<()> {
    if age_micros(charge) > REQUEST_LIFE_MICROS {
        ledger.settle(&charge.job_id, 0, 0.0)?;
        ledger.close(&charge.job_id)
    } else if charge.usd > 0.0 {
        ledger.reserve(&Charge { usd: 0.0, ..charge.clone() }, &|_| Ok(()))
    } else {
        Ok(())
    }
}

/// Writes down the bill of a job that has ended. One that failed is closed, and gives its fault.
pub(super) fn settle(
    job: &Value,
    charge: &mut Charge,
    policy: &Policy,
    ledger: &dyn Ledger,
) -> Result<Option<Fault>> {
    let (statistics, fault) = (&job["statistics"]["query"], Fault::of_job(job));
    let is_free = statistics["cacheHit"] == true
        || fault.as_ref().is_some_and(|fault| fault.reason != "stopped");
    // A bill that is not stated is not taken for none.
    let assumed = number(&statistics["totalBytesProcessed"])
        .or(charge.estimated_bytes)
        .unwrap_or(charge.max_bytes);
    let billed =
        number(&statistics["totalBytesBilled"]).unwrap_or(if is_free { 0 } else { assumed });
    (charge.billed_bytes, charge.usd) = (Some(billed), policy.usd(billed));
    ledger.settle(&charge.job_id, billed, charge.usd)?;
    if fault.is_some() {
        ledger.close(&charge.job_id)?;
    }
    Ok(fault)
}
