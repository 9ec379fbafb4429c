//! Questions that a source answers: from the cache, from a job that was sent before, or through the gate.

use driftbook_model::{
    Charge, Error, ErrorKind, Ledger, Remedy, Result, Time, Work,
    units::{dollars, quantity},
};
use driftbook_remote::{Approval, BigQuery, BoundQuery, ClickHouse, Source, SourceKind};
use driftbook_store::{Cached, ResultWriter};

use super::{Answer, Ask, Confirm, Prepared, Preview, listed, preview::for_clickhouse};
use crate::Workbench;

/// One question to one source, which no other thread or process is asking meanwhile.
pub struct Paid<'a> {
    pub workbench: &'a Workbench,
    pub name: &'a str,
    pub source: &'a Source,
    pub query: BoundQuery,
    /// What its cached result is called.
    pub table: String,
}

fn offline(source: &Source, is_cached: bool) -> Error {
    let help = if source.kind == SourceKind::BigQuery {
        Remedy::TryMirror.on_command_line()
    } else {
        "ask it once online"
    };
    let cause = if is_cached { "a refresh needs the network" } else { "this answer is not cached" };
    Error::new(ErrorKind::Unreachable, format!("{cause}, and Driftbook is offline")).help(help)
}

impl Workbench {
    /// Whoever asks the same at the same time waits here, and then finds the answer cached.
    pub(crate) fn ask_source(
        &self,
        name: &str,
        source: &Source,
        prepared: &Prepared,
        ask: &Ask,
        confirm: Confirm<Preview>,
        work: &Work,
    ) -> Result<Answer> {
        let query = prepared.bound(name, source);
        let paid =
            Paid { workbench: self, name, source, table: prepared.table_name(&query.key), query };
        let key = &paid.query.key;
        let before = self.cached(key, work)?;
        let _turn = self.workspace.take_turn(key, work)?;
        // An answer that came while this one waited is as fresh as a refresh would be.
        if let Some(cached) =
            self.cached(key, work)?.filter(|now| !ask.refresh || Some(now) != before.as_ref())
        {
            self.workspace.catalog(work)?.record_saving(cached.billed_bytes, cached.usd)?;
            return self.cached_answer(
                format!("{name} · cached, free · from {}", cached.ran_at.age()),
                0.0,
                cached,
            );
        }
        if self.is_offline() {
            let error = offline(source, before.is_some());
            let is_alike =
                |own: &Cached| own.source == name && own.sql == paid.query.sql && before.is_none();
            return Err(match self.cached_results(work)?.into_iter().find(is_alike) {
                Some(alike) => error.help(other_answer(&alike, &paid.query)),
                None => error,
            });
        }
        let earlier = self.workspace.catalog(work)?.open_charge(key)?;
        if let Some(cached) = paid.adopt(work)? {
            return self.cached_answer(
                format!("{name} · from the job of {}, not billed again", cached.ran_at.age()),
                0.0,
                cached,
            );
        }

        let (preview, estimate) = self.preview_source(name, source, prepared, ask, work)?;
        let consent = confirm(&preview).or(ask.max_cost);
        if let Some(obstacle) = preview.obstacle {
            return Err(obstacle);
        }
        let Some(estimate) = estimate else {
            let (mut writer, ran_at) = (self.workspace.results().writer()?, Time::now());
            ClickHouse(self.connect(name, source, work)?).run(
                &for_clickhouse(prepared)?,
                &prepared.bindings,
                &mut writer,
                work,
            )?;
            return self.cached_answer(
                format!("{name} · free"),
                0.0,
                paid.keep(writer, ran_at, None, work)?,
            );
        };
        let approval = self
            .policy()?
            .approve(vec![estimate], consent, self.workspace.catalog(work)?.spent(&[key])?)?
            .remove(0);
        let cached = paid.pay(approval, work)?;
        let origin = format!(
            "{name} · billed {}, {}",
            quantity(cached.billed_bytes as f64, "B"),
            dollars(cached.usd)
        );
        let notes = self.lost_job(earlier, &cached, work)?.into_iter().collect();
        Ok(Answer { notes, ..self.cached_answer(origin, cached.usd, cached)? })
    }

    /// Says so if the job that was open for an answer cost money, and a new one was paid for all the same.
    fn lost_job(
        &self,
        open: Option<Charge>,
        answer: &Cached,
        work: &Work,
    ) -> Result<Option<String>> {
        let Some(open) = open else { return Ok(None) };
        let is_lost = |charge: &Charge| {
            charge.job_id == open.job_id && charge.started_at != answer.ran_at && charge.usd > 0.0
        };
        Ok(self.workspace.catalog(work)?.charges()?.into_iter().find(is_lost).map(|lost| {
            format!(
                "The job of {} ({}) could not be taken over, so this is a new one. \
                 BigQuery keeps a result for about a day, and only for the account that asked.",
                lost.started_at.age(),
                dollars(lost.usd)
            )
        }))
    }

    pub(crate) fn cached_answer(&self, origin: String, usd: f64, cached: Cached) -> Result<Answer> {
        Ok(Answer {
            usd,
            table: Some(cached.name),
            ..self.answer(cached.file, cached.ran_at, origin)?
        })
    }
}

/// Relative dates move on each day, so yesterday's answer is that of other values.
fn other_answer(cached: &Cached, query: &BoundQuery) -> String {
    let differs = |(name, value): &&(String, String)| {
        query.bindings.get(name).is_none_or(|binding| binding.to_string() != *value)
    };
    let values =
        cached.parameters.iter().filter(differs).map(|(name, value)| format!("{name}={value}"));
    format!(
        "its answer for {} is cached, from {}: give those values, or read the local table {}",
        values.collect::<Vec<_>>().join(" and "),
        cached.ran_at.age(),
        cached.name
    )
}

impl Paid<'_> {
    fn bigquery(&self, work: &Work) -> Result<BigQuery> {
        self.workbench.connect(self.name, self.source, work).map(BigQuery)
    }

    /// The result of a job that an earlier try left behind.
    pub fn adopt(&self, work: &Work) -> Result<Option<Cached>> {
        let key = &self.query.key;
        if self.workbench.workspace.catalog(work)?.open_charge(key)?.is_none() {
            return Ok(None);
        }
        let (ledgers, mut writer) =
            (self.workbench.ledgers(work)?, self.workbench.workspace.results().writer()?);
        let charge =
            self.bigquery(work)?.adopt(key, &ledgers.policy()?, &ledgers, &mut writer, work)?;
        charge.map(|charge| self.keep(writer, charge.started_at, Some(&charge), work)).transpose()
    }

    pub fn pay(&self, approval: Approval, work: &Work) -> Result<Cached> {
        let (ledgers, mut writer) =
            (self.workbench.ledgers(work)?, self.workbench.workspace.results().writer()?);
        let charge =
            self.bigquery(work)?.run(approval, &ledgers.policy()?, &ledgers, &mut writer, work)?;
        self.keep(writer, charge.started_at, Some(&charge), work)
    }

    fn keep(
        &self,
        writer: ResultWriter,
        ran_at: Time,
        charge: Option<&Charge>,
        work: &Work,
    ) -> Result<Cached> {
        let (catalog, results) =
            (self.workbench.workspace.catalog(work)?, self.workbench.workspace.results());
        let file = writer.keep(&self.table, work)?;
        let old = catalog.cached(&self.query.key)?;
        let entry = Cached {
            key: self.query.key.clone(),
            // People's SQL may name it already.
            name: old.as_ref().map_or(self.table.clone(), |old| old.name.clone()),
            source: self.name.into(),
            sql: self.query.sql.clone(),
            parameters: listed(&self.query.bindings),
            rows: results.open(&file)?.rows,
            size: results.size(&file).unwrap_or(0),
            billed_bytes: charge.and_then(|charge| charge.billed_bytes).unwrap_or(0),
            usd: charge.map_or(0.0, |charge| charge.usd),
            ran_at,
            file,
        };
        catalog.keep(&entry)?;
        catalog.record_fetch(self.name)?;
        old.filter(|old| old.file != entry.file).map_or(Ok(()), |old| results.remove(&old.file))?;
        Ok(entry)
    }
}
