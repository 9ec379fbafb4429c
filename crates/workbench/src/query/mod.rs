//! Asking a question in SQL, of the local store, the mirror or a source.

mod cache;
mod chart;
mod drafts;
mod earlier;
mod grid;
mod hints;
mod history;
mod ledgers;
mod library;
mod local;
mod mirror;
mod paid;
mod prepared;
mod preview;
mod spending;
mod surroundings;

use std::ops::Range;

use driftbook_model::{Column, Day, Result, Row, RowSink, Time, Work};
use driftbook_store::PastQuery;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Workbench;
pub use cache::CachePick;
pub(crate) use chart::check_chart_rows;
pub use drafts::{QueryDraft, QueryText};
pub use earlier::EarlierAnswer;
pub(crate) use earlier::{Earlier, HeldIn};
pub(crate) use library::is_built_in;
pub use library::{LibraryEntry, query_name};
pub(crate) use local::parsed;
pub use mirror::{FetchPlan, FetchRequest, FetchSize, Fetched, Wanted};
pub(crate) use paid::Paid;
pub(crate) use prepared::{Prepared, Target, bound, listed, table_name, values_of};
pub use preview::{MirrorOffer, Narrower, Preview};
pub use spending::{Period, Spending};

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Question {
    Saved {
        name: String,
    },
    /// It may start with a saved query's header.
    Text {
        sql: String,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Ask {
    pub question: Question,
    /// A source, or `local`. Without one, the only source of the query's engine.
    pub on: Option<String>,
    /// A name may carry a type, as in `limit:float`, where no header declares it.
    pub parameters: Vec<(String, String)>,
    /// The most dollars that the user agrees to.
    pub max_cost: Option<f64>,
    /// Asks anew, though the answer is cached.
    pub refresh: bool,
    /// Goes on in spite of a check's refusal. Nothing lets anything but a `SELECT` run.
    pub override_checks: bool,
}

impl Ask {
    pub fn new(question: Question) -> Self {
        Self {
            question,
            on: None,
            parameters: Vec::new(),
            max_cost: None,
            refresh: false,
            override_checks: false,
        }
    }
}

/// A whole result, whose rows are read by its name.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Answer {
    pub result: String,
    pub columns: Vec<Column>,
    pub rows: usize,
    pub ran_at: Time,
    /// Where it came from, and what it cost or how old it is.
    pub origin: String,
    /// What was paid for it just now.
    pub usd: f64,
    /// Its name as a table in local SQL, where it is cached.
    pub table: Option<String>,
    pub notes: Vec<String>,
    pub next: Vec<FollowUp>,
}

/// A query worth asking next, with the parameters that carry over.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct FollowUp {
    pub name: String,
    pub title: String,
    pub parameters: Vec<(String, String)>,
    /// The parameters that it still needs.
    pub needs: Vec<String>,
}

/// Shown what is about to be sent, it may agree to an amount of dollars.
pub type Confirm<'a, T> = &'a dyn Fn(&T) -> Option<f64>;

impl Workbench {
    /// Spends only what the policy allows unasked, or what `ask.max_cost` agrees to.
    pub fn ask(&self, ask: &Ask, work: &Work) -> Result<Answer> {
        self.ask_confirming(ask, &|_| None, work)
    }

    pub fn ask_confirming(
        &self,
        ask: &Ask,
        confirm: Confirm<Preview>,
        work: &Work,
    ) -> Result<Answer> {
        if self.allows_stale
            && !ask.refresh
            && let Some(EarlierAnswer { mut answer, sentence }) = self.earlier_answer(ask, work)?
        {
            answer.notes.insert(0, sentence);
            return Ok(answer);
        }
        let prepared = self.prepare(ask)?;
        let answer = match &prepared.target {
            Target::Source { name, source } => {
                self.ask_source(name, source, &prepared, ask, confirm, work)
            }
            Target::Local | Target::Mirror => self.ask_locally(&prepared, Vec::new(), work),
        };
        let mut answer = answer.map_err(|error| error.in_sql(&prepared.sql))?;
        answer.next = self.follow_ups(&prepared);
        answer.notes.extend(self.hint_if_empty(&prepared, &answer, work)?);
        let (name, sql) = match ask.question.clone() {
            Question::Saved { name } => (Some(name), prepared.sql),
            Question::Text { sql } => (None, sql),
        };
        let past = PastQuery {
            ran_at: Time::now(),
            name,
            sql,
            on: ask.on.clone(),
            parameters: ask.parameters.clone(),
            rows: answer.rows,
            usd: answer.usd,
            days: Vec::new(),
        };
        self.workspace.catalog(work)?.record_query(&past)?;
        Ok(answer)
    }

    pub(crate) fn answer(&self, result: String, ran_at: Time, origin: String) -> Result<Answer> {
        let file = self.workspace.results().open(&result)?;
        Ok(Answer {
            result,
            columns: file.columns,
            rows: file.rows,
            ran_at,
            origin,
            usd: 0.0,
            table: None,
            notes: Vec::new(),
            next: Vec::new(),
        })
    }

    fn follow_ups(&self, prepared: &Prepared) -> Vec<FollowUp> {
        let follow_up = |name: &String| {
            let next = self.whole_query(&Question::Saved { name: name.clone() }).ok()?;
            let (mut parameters, mut needs) = (Vec::new(), Vec::new());
            for parameter in next.parameters {
                let given =
                    prepared.given.iter().filter(|(name, _)| *name == parameter.name).cloned();
                let default = prepared
                    .query
                    .parameters
                    .iter()
                    .find(|own| own.name == parameter.name)
                    .and_then(|own| own.default.clone());
                let differing = default
                    .filter(|own| Some(own) != parameter.default.as_ref())
                    .map(|own| (parameter.name.clone(), own));
                let mut carried: Vec<_> = given.collect();
                carried.extend(differing.filter(|_| carried.is_empty()));
                // Empty stands for "all" in one query, and would be no value in another.
                carried.retain(|(_, value)| !value.is_empty() || parameter.default.is_some());
                let is_optional =
                    parameter.default.is_some() || parameter.is_replaced_by(&prepared.given);
                if carried.is_empty() && !is_optional {
                    needs.push(parameter.name);
                }
                parameters.extend(carried);
            }
            Some(FollowUp { name: name.clone(), title: next.title, parameters, needs })
        };
        prepared.query.next.iter().filter_map(follow_up).collect()
    }

    /// The day that text such as `-7d` stands for today.
    pub fn day_of(&self, text: &str, _: &Work) -> Result<Day> {
        Day::read(text, Day::today())
    }

    pub fn page(&self, result: &str, rows: &Range<usize>, work: &Work) -> Result<Vec<Row>> {
        let mut page = Vec::new();
        self.workspace.results().open(result)?.send(rows.clone(), &mut page, work)?;
        Ok(page)
    }

    pub fn stream(&self, result: &str, sink: &mut dyn RowSink, work: &Work) -> Result<()> {
        self.workspace.results().open(result)?.send(0..usize::MAX, sink, work)
    }
}
