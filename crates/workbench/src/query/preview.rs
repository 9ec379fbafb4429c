//! What a question would cost, and what stands in its way. Nothing here is billed.

use std::collections::BTreeMap;

use driftbook_model::{Engine, Error, ErrorKind, Ledger, Remedy, Result, Time, Work, units::count};
use driftbook_openshift::{HeldSlice, Holdings, OpenShift, portions};
use driftbook_remote::{BigQuery, BoundQuery, ClickHouse, Estimate, Price, Source, SourceKind};
use driftbook_sql::{GoogleSql, Level, Partitioning, Remark, SqlText, Warehouse};
use driftbook_store::Cached;
use serde::Serialize;
use ts_rs::TS;

use super::{Ask, Prepared, Target, local};
use crate::Workbench;

#[derive(Clone, Debug, Serialize, TS)]
pub struct Preview {
    #[serde(flatten)]
    pub price: Price,
    /// As it is sent.
    pub sql: String,
    pub parameters: Vec<(String, String)>,
    pub engine: Engine,
    /// A source, or `local`.
    pub on: String,
    pub remarks: Vec<Remark>,
    pub cached: Option<Cached>,
    /// The rows that ClickHouse expects to read.
    pub estimated_rows: Option<u64>,
    pub narrower: Option<Narrower>,
    pub mirror: Option<MirrorOffer>,
    /// Why it would not run, whatever the user agrees to.
    pub obstacle: Option<Error>,
}

/// The price of a shorter range.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Narrower {
    pub since: String,
    pub days: i64,
    /// The parameter to set to `since`, where there is one.
    pub parameter: Option<String>,
    pub price: Price,
}

/// The mirror holds some of the range, so only the rest need be paid for.
#[derive(Clone, Debug, Serialize, TS)]
pub struct MirrorOffer {
    pub sentence: String,
    pub missing_days: usize,
    /// Of what is missing. None when nothing is.
    pub price: Option<Price>,
}

impl Preview {
    pub(super) fn of(prepared: &Prepared, on: &str, price: Price) -> Self {
        let value = |name: &String| Some((name.clone(), prepared.bindings.get(name)?.to_string()));
        Self {
            price,
            sql: prepared.sql.clone(),
            parameters: prepared
                .query
                .parameters
                .iter()
                .filter_map(|parameter| value(&parameter.name))
                .collect(),
            engine: prepared.engine,
            on: on.into(),
            remarks: Vec::new(),
            cached: None,
            estimated_rows: None,
            narrower: None,
            mirror: None,
            obstacle: None,
        }
    }

    /// Keeps the failure to show beside the rest, unless the user cancelled.
    pub(super) fn note<T>(&mut self, outcome: Result<T>) -> Result<Option<T>> {
        match outcome {
            Err(error) if error.kind != ErrorKind::Cancelled => {
                self.obstacle = Some(error.in_sql(&self.sql));
                Ok(None)
            }
            outcome => outcome.map(Some),
        }
    }
}

impl Workbench {
    pub fn preview(&self, ask: &Ask, work: &Work) -> Result<Preview> {
        let prepared = self.prepare(ask)?;
        let Target::Source { name, source } = &prepared.target else {
            return self.preview_locally(&prepared, work);
        };
        let query = prepared.bound(name, source);
        if let Some(cached) = self.cached(&query.key, work)?.filter(|_| !ask.refresh) {
            let price = Price::free(
                "Cached, free",
                format!("{} from {}.", count(cached.rows, "row"), cached.ran_at.age()),
            );
            return Ok(Preview { cached: Some(cached), ..Preview::of(&prepared, name, price) });
        }
        let is_paid = self
            .workspace
            .catalog(work)?
            .open_charge(&query.key)?
            .is_some_and(|charge| charge.billed_bytes.is_some());
        if is_paid && !self.is_offline() {
            return Ok(Preview::of(
                &prepared,
                name,
                Price::free("Paid for already", "Running downloads its result."),
            ));
        }
        Ok(self.preview_source(name, source, &prepared, ask, work)?.0)
    }

    fn preview_locally(&self, prepared: &Prepared, work: &Work) -> Result<Preview> {
        let mut preview =
            Preview::of(prepared, "local", Price::free("Free", "It runs on the local store."));
        if matches!(prepared.target, Target::Mirror) {
            let vouch = |query: GoogleSql| {
                let portions = portions(&query)?;
                query.to_duckdb()?;
                Holdings::new(HeldSlice::all(self.index.read(work)?.held()?)?).vouch_for(&portions)
            };
            let notes =
                preview.note(local::parsed(&prepared.sql, &prepared.bindings).and_then(vouch))?;
            preview.price.advice = notes
                .map(|notes| format!("It runs on the mirror. {}", notes.join(" ")).trim().into())
                .unwrap_or_default();
        }
        Ok(preview)
    }

    /// There is an estimate only for a BigQuery query that nothing stands in the way of.
    pub(crate) fn preview_source(
        &self,
        name: &str,
        source: &Source,
        prepared: &Prepared,
        ask: &Ask,
        work: &Work,
    ) -> Result<(Preview, Option<Estimate>)> {
        let mut preview = Preview::of(prepared, name, Price::not_known());
        let query = prepared.bound(name, source);
        if source.kind == SourceKind::ClickHouse {
            let estimate = || {
                ClickHouse(self.connect(name, source, work)?).estimate(
                    &for_clickhouse(prepared)?,
                    &query.bindings,
                    work,
                )
            };
            if let Some(rows) = preview.note(estimate())? {
                preview.estimated_rows = rows;
                preview.price = Price::free(
                    "Free",
                    rows.map(|rows| format!("It reads about {}.", count(rows as usize, "row")))
                        .unwrap_or_default(),
                );
            }
            return Ok((preview, None));
        }

        let (policy, mut remarks) = (self.policy()?, Vec::new());
        let estimate = self.checked_estimate(
            name,
            source,
            query.clone(),
            ask.override_checks,
            &mut remarks,
            work,
        );
        preview.remarks = remarks;
        let estimate = preview.note(estimate)?;
        let parsed = GoogleSql::parse(&query.sql, &query.bindings, Time::now(), &OpenShift)
            .ok()
            .and_then(Result::ok);
        if let Some(parsed) = parsed.as_ref().filter(|parsed| parsed.to_duckdb().is_ok()) {
            preview.mirror = self.mirror_offer(name, source, parsed, estimate.is_some(), work)?;
        }
        let Some(estimate) = estimate else { return Ok((preview, None)) };

        preview.price = policy.price(std::slice::from_ref(&estimate));
        if let Some(usd) = preview.price.usd {
            preview.note(
                policy.within_budget(self.workspace.catalog(work)?.spent(&[&query.key])?, usd),
            )?;
            let share = (policy.narrow_above / usd).min(0.5);
            if let Some(narrowed) = parsed
                .filter(|_| policy.urges_narrowing(&preview.price))
                .and_then(|parsed| parsed.narrowed(share))
            {
                let shorter =
                    BoundQuery { sql: narrowed.sql, bindings: narrowed.bindings, ..query };
                // The advice stands without its example.
                let priced = self
                    .connect(name, source, work)
                    .and_then(|connection| BigQuery(connection).dry_run(shorter, true, work));
                let narrower = |shorter| Narrower {
                    since: narrowed.since.into(),
                    days: narrowed.days,
                    parameter: narrowed.parameter,
                    price: policy.price(&[shorter]),
                };
                preview.narrower = priced.ok().map(narrower);
            }
        }
        Ok((preview, Some(estimate)))
    }

    /// The checks, and then the dry run. Every estimate that is approved comes from here.
    pub(crate) fn checked_estimate(
        &self,
        name: &str,
        source: &Source,
        query: BoundQuery,
        overrides: bool,
        remarks: &mut Vec<Remark>,
        work: &Work,
    ) -> Result<Estimate> {
        let parsed = GoogleSql::parse(&query.sql, &query.bindings, Time::now(), &OpenShift)?;
        // What can be refused without the network is refused without it.
        let bigquery = self.connect(name, source, work).map(BigQuery);
        *remarks = match &parsed {
            Err(cause) => vec![Remark::unchecked(cause)],
            Ok(parsed) => {
                let mut others = BTreeMap::new();
                for (table, bigquery) in parsed
                    .tables()
                    .into_iter()
                    .filter(|table| OpenShift.table(table).is_none())
                    .zip(bigquery.iter().cycle())
                {
                    let partitioning = match bigquery.table(
                        table.project.as_deref(),
                        &table.dataset,
                        &table.table,
                        work,
                    )? {
                        Ok(facts) if facts.is_view => Partitioning::Unknown("it is a view".into()),
                        Ok(facts) if facts.partition_columns.is_empty() => Partitioning::None,
                        Ok(facts) => Partitioning::By(facts.partition_columns),
                        Err(cause) => Partitioning::Unknown(cause),
                    };
                    others.insert(table, partitioning);
                }
                parsed.check(&others)
            }
        };
        let refusals = remarks.iter().filter(|remark| remark.level == Level::Refuse).count();
        if refusals > 0 && !overrides {
            let message =
                format!("{} refused this query, and nothing was billed", count(refusals, "check"));
            return Err(Error::input(message).help(Remedy::OverrideChecks));
        }
        bigquery?.dry_run(query, parsed.is_ok(), work)
    }
}

pub fn for_clickhouse(prepared: &Prepared) -> Result<String> {
    let text = SqlText::new(&prepared.sql, Engine::ClickHouse);
    let tokens = text.fingerprint();
    let reads = text.first_word().is_some_and(|word| {
        ["select", "with", "from", "explain", "describe", "show"].contains(&word.as_str())
    });
    let inserts = tokens
        .windows(2)
        .any(|pair| pair[0].eq_ignore_ascii_case("insert") && pair[1].eq_ignore_ascii_case("into"));
    if !reads || inserts || tokens.iter().any(|token| token == ";") {
        return Err(Error::input(
            "only a single query runs on ClickHouse, and nothing that changes data",
        ));
    }
    let placeholder = |name: &str| {
        prepared
            .bindings
            .get(name)
            .map(|binding| ClickHouse::placeholder(name, binding))
            .unwrap_or_default()
    };
    Ok(SqlText::new(&text.statement(), Engine::ClickHouse).with_placeholders(placeholder).sql)
}
