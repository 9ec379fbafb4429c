//! Billed jobs. A job's id is in the ledger before it is sent, and whoever asks the same question
//! next takes that job over, so nothing is paid for twice.

use std::time::{Duration, Instant};

use driftbook_model::{Charge, Error, ErrorKind, Ledger, RecordSink, Result, Time, Work};
use serde_json::{Value, json};

use super::{
    BigQuery, Fault,
    pages::PAID,
    settlement::{has_ended, has_expired, release, settle},
};
use crate::{Approval, BoundQuery, Policy, http::unreachable};

/// Before each try to find a job.
const FIND_PAUSES_MILLIS: [u64; 4] = [0, 100, 300, 900];
/// How long a cancelled job is watched for its bill. It is within [`Work::GRACE`].
const CANCEL_PATIENCE: Duration = Duration::from_millis(750);

impl BigQuery {
    /// Sends the job, waits for it, and streams its rows. The charge stays open until the caller,
    /// having kept the rows, closes it.
    pub fn run(
        &self,
        approval: Approval,
        policy: &Policy,
        ledger: &dyn Ledger,
        sink: &mut dyn RecordSink,
        work: &Work,
    ) -> Result<Charge> {
        self.0.http.check(work)?;
        let Approval { estimate, max_bytes } = approval;
        let (query, started_at) = (&estimate.query, Time::now());
        let estimated_bytes = estimate.bytes();
        let mut charge = Charge {
            // A request that never arrived may yet, so its id is used again.
            job_id: ledger
                .open_charge(&query.key)?
                .map_or(self.new_job_id(&query.key), |open| open.job_id),
            key: query.key.clone(),
            source: self.0.name.clone(),
            query: query.title.clone(),
            location: estimate.location.clone(),
            started_at,
            estimated_bytes,
            max_bytes,
            billed_bytes: None,
            usd: policy.usd(estimated_bytes.unwrap_or(max_bytes)),
        };
        ledger.reserve(&charge, &|spent| policy.within_budget(spent, charge.usd))?;
        work.paying(&query.sql, &query.bindings);

        let mut request = Self::job_request(
            query,
            self.reference(Some(&charge.job_id), charge.location.as_deref()),
        );
        request["configuration"]["query"]["maximumBytesBilled"] = max_bytes.to_string().into();
        let job = self
            .submit(&request, &mut charge, ledger, work)
            .and_then(|job| self.wait(job, &charge, work));
        let job =
            job.inspect_err(|error| self.cancel_if_asked(error.kind, &charge, policy, ledger))?;
        match settle(&job, &mut charge, policy, ledger)? {
            Some(fault) => Err(self.explain(&fault, &query.sql)),
            None => self
                .download(&charge, sink, work)?
                .map(|()| charge)
                .map_err(|fault| self.unfetched(&fault)),
        }
    }

    /// Takes over the job that was sent for this key before. None when there is no result to be had from one.
    pub fn adopt(
        &self,
        key: &str,
        policy: &Policy,
        ledger: &dyn Ledger,
        sink: &mut dyn RecordSink,
        work: &Work,
    ) -> Result<Option<Charge>> {
        let Some(mut charge) = ledger.open_charge(key)? else { return Ok(None) };
        let is_old = has_expired(&charge);
        let found = match self.look_up(&charge, work)? {
            Err(fault) if fault.is_denial() => {
                return self.give_up(&charge, &fault, ledger, work).map(|()| None);
            }
            found => found.map_err(|fault| self.explain(&fault, ""))?,
        };
        let job = match found {
            Some(job) => self
                .wait(job, &charge, work)
                .inspect_err(|error| self.cancel_if_asked(error.kind, &charge, policy, ledger))?,
            None if charge.billed_bytes.is_none() => {
                return release(&charge, ledger).map(|()| None);
            }
            None if is_old => return ledger.close(&charge.job_id).map(|()| None),
            None => {
                return Err(unreachable(format!(
                    "BigQuery cannot find the job {}, which was paid for",
                    charge.job_id
                ))
                .help("ask again later"));
            }
        };
        if settle(&job, &mut charge, policy, ledger)?.is_some() {
            return Ok(None);
        }
        match self.download(&charge, sink, work)? {
            Ok(()) => Ok(Some(charge)),
            Err(fault) if fault.status == 404 && is_old => {
                ledger.close(&charge.job_id).map(|()| None)
            }
            Err(fault) if fault.is_denial() => {
                self.give_up(&charge, &fault, ledger, work).map(|()| None)
            }
            Err(fault) => Err(self.unfetched(&fault)),
        }
    }

    /// A job belongs to the account that sent it. It is given up only for an account that can send one of its own,
    /// and its cost stays in the ledger.
    fn give_up(
        &self,
        job: &Charge,
        denial: &Fault,
        ledger: &dyn Ledger,
        work: &Work,
    ) -> Result<()> {
        let probe = BoundQuery {
            key: String::new(),
            title: String::new(),
            sql: "SELECT 1".into(),
            bindings: Default::default(),
        };
        match self.dry_run(probe, true, work) {
            Ok(_) => ledger.close(&job.job_id),
            Err(_) => work.check().and(Err(self.explain(denial, ""))),
        }
    }

    fn submit(
        &self,
        request: &Value,
        charge: &mut Charge,
        ledger: &dyn Ledger,
        work: &Work,
    ) -> Result<Value> {
        work.doing("Starting the job");
        let again = "the job may have started. Asking again takes it over, and does not pay twice";
        let fault = match self
            .call(&[self.project(), "jobs"], &[], Some(request), work)
            .map_err(|error| error.help(again))?
        {
            Ok(job) => {
                if let Some(location) = job["jobReference"]["location"]
                    .as_str()
                    .filter(|own| Some(*own) != charge.location.as_deref())
                {
                    charge.location = Some(location.into());
                    ledger.reserve(charge, &|_| Ok(()))?;
                }
                return Ok(job);
            }
            Err(fault) => fault,
        };
        // An earlier try may have got through, whatever this one was told.
        match self.find(charge, work) {
            Ok(Some(job)) => Ok(job),
            _ if fault.status == 409 || fault.is_transient() => {
                Err(self.explain(&fault, "").help(again))
            }
            Ok(None) => {
                ledger.settle(&charge.job_id, 0, 0.0)?;
                ledger.close(&charge.job_id)?;
                Err(self.explain(&fault, ""))
            }
            Err(_) => work.check().and(Err(self.explain(&fault, ""))),
        }
    }

    fn find(&self, charge: &Charge, work: &Work) -> Result<Option<Value>> {
        self.look_up(charge, work)?.map_err(|fault| self.explain(&fault, ""))
    }

    /// A new job can be missing for a moment, so that is believed only after some tries.
    /// The inner error is BigQuery's own.
    pub(super) fn look_up(
        &self,
        charge: &Charge,
        work: &Work,
    ) -> Result<Result<Option<Value>, Fault>> {
        for pause in FIND_PAUSES_MILLIS {
            self.0.http.pause(Duration::from_millis(pause), work)?;
            match self.call(
                &[self.project(), "jobs", &charge.job_id],
                &[("location", charge.location.as_deref())],
                None,
                work,
            )? {
                Err(fault) if fault.status == 404 => (),
                found => return Ok(found.map(Some)),
            }
        }
        Ok(Ok(None))
    }

    fn wait(&self, mut job: Value, charge: &Charge, work: &Work) -> Result<Value> {
        work.doing("Waiting for BigQuery");
        // The reply to an insert may be done and yet lack the bill.
        let mut must_ask =
            !has_ended(&job) || job["statistics"]["query"]["totalBytesBilled"].is_null();
        let mut pause = Duration::ZERO;
        while must_ask {
            self.0.http.pause(pause, work)?;
            job = self.find(charge, work)?.ok_or_else(|| {
                unreachable(format!("BigQuery cannot find the job {}", charge.job_id))
            })?;
            must_ask = !has_ended(&job);
            pause = (pause * 2).clamp(Duration::from_millis(100), Duration::from_secs(2));
        }
        Ok(job)
    }

    /// Only asks. A job that is not seen to end stays open, and is settled by whoever asks next.
    fn cancel_if_asked(
        &self,
        kind: ErrorKind,
        charge: &Charge,
        policy: &Policy,
        ledger: &dyn Ledger,
    ) {
        if kind != ErrorKind::Cancelled {
            return;
        }
        let work = Work::until(Instant::now() + CANCEL_PATIENCE);
        let path = [self.project(), "jobs", &charge.job_id, "cancel"];
        let asked =
            self.call(&path, &[("location", charge.location.as_deref())], Some(&json!({})), &work);
        if let Ok(job) = asked.and_then(|_| self.wait(Value::Null, charge, &work)) {
            settle(&job, &mut charge.clone(), policy, ledger).ok();
        }
    }

    fn unfetched(&self, fault: &Fault) -> Error {
        unreachable(format!(
            "{}: the result could not be downloaded: {}",
            self.0.name, fault.message
        ))
        .help(PAID)
    }
}
