//! Running a cell, after those that it reads.

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use driftbook_model::{
    Digest, Error, ErrorKind, HeatMapOf, Result, Signal, Time, Work, units::count,
};
use driftbook_notebook::{Cell, FindingRef, Investigation, draw_chart, draw_heat_map};

use super::{CellResult, Shown, reading::Reading, remote};
use crate::{
    Answer, Cached, EventPage, ProfilePair, Workbench,
    query::{Earlier, HeldIn, Target, listed},
};

const MAX_CHARTED_ROWS: usize = 200_000;
const MAX_FINDINGS: usize = 50;
const MAX_RECENT: usize = 500;

/// The tables that local cells gave lately, so that a cell which reads others does not run them again.
#[derive(Clone, Default)]
pub(crate) struct Recent(Arc<Mutex<HashMap<String, Answer>>>);

impl Recent {
    fn answers(&self) -> MutexGuard<'_, HashMap<String, Answer>> {
        let mut answers = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if answers.len() > MAX_RECENT {
            answers.clear();
        }
        answers
    }
}

/// A table that another cell reads.
struct Input {
    name: String,
    answer: Answer,
    parameters: Vec<(String, String)>,
    stale: Option<String>,
}

/// A result's own parameters, and then those that reach it through the cells that it reads.
fn inherited(mut own: Vec<(String, String)>, inputs: &[Input]) -> Vec<(String, String)> {
    for parameter in inputs.iter().flat_map(|input| &input.parameters) {
        if !own.contains(parameter) {
            own.push(parameter.clone());
        }
    }
    own
}

impl Reading<'_> {
    /// Its pinned result where there is one.
    pub(super) fn result(&self, index: usize, is_fresh: bool) -> Result<CellResult> {
        let Some(pin) = self.cells[index].option("pin") else { return self.live(index, is_fresh) };
        match self.workbench.pinned(pin)? {
            Some(pinned) => {
                let stale = (pinned.question != self.question(index)).then(|| {
                    "It was pinned before the cell, one that it reads or a parameter changed."
                        .into()
                });
                Ok(CellResult { is_pinned: true, stale: stale.or(pinned.stale.clone()), ..pinned })
            }
            None => {
                let mut live = self.live(index, is_fresh)?;
                live.notes.push(
                    "Its pinned result is not in this workspace, so this is a new one.".into(),
                );
                Ok(live)
            }
        }
    }

    fn input(&self, index: usize) -> Result<Input> {
        let name = self.label(index);
        match self.result(index, false) {
            Ok(CellResult { shown: Shown::Table { answer }, stale, parameters, .. }) => {
                let stale = stale.map(|_| format!("It reads {name}, which is stale."));
                Ok(Input { name, answer, parameters, stale })
            }
            Ok(_) => Err(Error::input(format!("{name} is no table"))),
            Err(error) if error.kind == ErrorKind::Cancelled => Err(error),
            Err(error) => Err(Error::new(
                error.kind,
                format!("it reads the cell {name}, which has no result"),
            )),
        }
    }

    pub(super) fn live(&self, index: usize, is_fresh: bool) -> Result<CellResult> {
        let (workbench, work, reads) = (self.workbench, self.work, self.inputs(index)?);
        let inputs = reads.iter().map(|other| self.input(*other)).collect::<Result<Vec<_>>>()?;
        let made = |shown| CellResult {
            shown,
            source: "local store".into(),
            sql: None,
            parameters: inherited(Vec::new(), &inputs),
            time: Time::now(),
            usd: 0.0,
            question: self.question(index),
            is_pinned: false,
            stale: inputs.iter().find_map(|input| input.stale.clone()),
            notes: Vec::new(),
        };
        let shown = match self.resolved(index)? {
            Cell::Prose { .. } => return Err(Error::input("prose has no result")),
            Cell::Sql { .. } | Cell::Query { .. } => {
                return self.answered(index, &inputs, is_fresh, made);
            }
            Cell::Chart { spec, .. } => {
                let Input { answer, .. } = inputs.first().ok_or_else(|| {
                    Error::input(format!("no SQL or query cell is named \"{}\"", spec.of))
                        .help("name a cell, and pick it here")
                })?;
                if answer.rows > MAX_CHARTED_ROWS {
                    return Err(Error::input(format!(
                        "a chart takes {}, and {} has more",
                        count(MAX_CHARTED_ROWS, "row"),
                        spec.of
                    ))
                    .help("group or sample them in SQL"));
                }
                Shown::Chart {
                    chart: draw_chart(
                        &spec,
                        &answer.columns,
                        &workbench.page(&answer.result, &(0..answer.rows), work)?,
                    )?,
                }
            }
            Cell::Findings { findings, .. } => self.findings(findings)?,
            Cell::Trend { of, .. } if self.cells[index].is_heat_map() => {
                let mut suite = HeatMapOf::default();
                (suite.place, suite.metric) = (of.place, of.metric);
                suite.first = Some(vec![of.subject]);
                Shown::Chart { chart: draw_heat_map(&workbench.heat_map(&suite, work)?) }
            }
            Cell::Trend { of, .. } if of.signal == Signal::Test => {
                Shown::TestTrend { trend: workbench.test_trend(&of, &None, work)? }
            }
            Cell::Trend { of, .. } => Shown::Trend { trend: workbench.trend(&of, work)? },
            Cell::Profile { base, new, .. } => {
                let (title, svg, rows) =
                    workbench.shown_profiles(&ProfilePair::of_cell(&base, &new), work)?;
                Shown::Profile { title, svg, rows }
            }
            Cell::Review { pr, options } => {
                let pr = pr.parse().map_err(|_| {
                    Error::input(format!("\"{pr}\" is not a pull request's number"))
                })?;
                let reviewed = workbench.stored_review(&pr, &options, work)?;
                return Ok(CellResult {
                    source: "performance dashboard".into(),
                    time: reviewed.review.made_at,
                    ..made(Shown::Review { reviewed })
                });
            }
        };
        Ok(made(shown))
    }

    /// A cell may name an event, which stands for its findings.
    fn findings(&self, named: Vec<FindingRef>) -> Result<Shown> {
        let (mut findings, mut missing, mut open) = (Vec::new(), Vec::new(), None);
        let inbox = self.workbench.listing(self.work)?;
        let refer = |id: &String| FindingRef { id: id.clone(), note: String::new() };
        let mut wanted = Vec::new();
        if named.is_empty() {
            let listed = inbox.findings.iter().filter(|listed| !listed.closed);
            let ids: HashSet<_> = listed.map(|listed| &listed.finding.finding.id).collect();
            open = Some(ids.len());
            // Every event gets its worst finding in before any gets its second.
            let ranked = inbox.events.iter().flat_map(|event| {
                let own = event.findings.iter().filter(|id| ids.contains(id));
                own.enumerate().map(|(rank, id)| (event.section, rank, id))
            });
            let mut ranked: Vec<_> = ranked.collect();
            ranked.sort_by_key(|(section, rank, _)| (*section, *rank));
            wanted.extend(ranked.into_iter().take(MAX_FINDINGS).map(|(.., id)| refer(id)));
        }
        for reference in named {
            match inbox.event(&reference.id) {
                Ok(Some(page)) => {
                    wanted.extend(page.event.findings.iter().take(MAX_FINDINGS).map(refer));
                }
                Ok(None) | Err(_) => wanted.push(reference),
            }
        }
        let session = self.workbench.current_findings(self.work)?;
        for reference in wanted {
            match self.workbench.finding_in(&session, &reference.id) {
                Ok(found) => findings.push(found),
                Err(error) if error.kind == ErrorKind::Input => missing.push(reference),
                Err(error) => return Err(error),
            }
        }
        let pages = EventPage::all(&inbox.events, findings.iter().map(|own| &own.finding));
        let events = pages.into_iter().map(|page| page.event).collect();
        Ok(Shown::Findings { findings, missing, open, events })
    }

    fn answered(
        &self,
        index: usize,
        inputs: &[Input],
        is_fresh: bool,
        made: impl Fn(Shown) -> CellResult,
    ) -> Result<CellResult> {
        let (workbench, work, (ask, mut prepared)) =
            (self.workbench, self.work, self.prepared(index)?);
        let (mut stale, mut earlier_answer) = (None, None);
        if (self.takes_earlier_days || !matches!(prepared.target, Target::Mirror))
            && let Some(Earlier { held, sentence, .. }) =
                workbench.earlier(&ask, &prepared, work)?
        {
            stale = Some(sentence);
            match held {
                HeldIn::Cache(cached) => earlier_answer = Some(cached),
                HeldIn::Mirror(earlier) => prepared = *earlier,
            }
        }
        let parameters = inherited(listed(&prepared.bindings), inputs);
        let tables: Vec<_> =
            inputs.iter().map(|input| (input.name.clone(), input.answer.result.clone())).collect();
        let Target::Source { name, source } = &prepared.target else {
            let key = Digest::of("cell")
                .and(format!(
                    "{} {parameters:?} {tables:?} {}",
                    prepared.sql,
                    workbench.status(work)?.data_stamp
                ))
                .id();
            let known = workbench.recent.answers().get(&key).cloned().filter(|answer| {
                !is_fresh && workbench.workspace.results().size(&answer.result).is_some()
            });
            let answer = known
                .map_or_else(|| workbench.ask_locally(&prepared, tables, work), Ok)
                .map_err(|error| self.explained(index, error.in_sql(&prepared.sql)))?;
            workbench.recent.answers().insert(key, answer.clone());
            let source = if matches!(prepared.target, Target::Mirror) {
                "local mirror"
            } else {
                "local store"
            };
            let (time, result) = (answer.ran_at, made(Shown::Table { answer }));
            return Ok(CellResult {
                source: source.into(),
                sql: Some(prepared.sql),
                parameters,
                time,
                stale: stale.or(result.stale.clone()),
                ..result
            });
        };
        let current = workbench.cached(&prepared.bound(name, source).key, work)?;
        let mut cached = current.or(earlier_answer);
        // A report that takes stale answers must not take that of another question.
        if cached.is_none() && !workbench.allows_stale {
            let is_alike = |own: &Cached| own.source == *name && own.sql == prepared.sql;
            cached = workbench.cached_results(work)?.into_iter().find(is_alike);
            stale =
                Some("It is the answer for other parameters. Run the cell for a new one.".into());
        }
        let cached = cached.ok_or_else(|| remote::not_run(name, workbench.is_offline()))?;
        let answer =
            workbench.cached_answer(format!("{name} · cached, free"), 0.0, cached.clone())?;
        Ok(CellResult {
            source: cached.source,
            sql: Some(cached.sql),
            parameters: cached.parameters,
            time: cached.ran_at,
            usd: cached.usd,
            stale,
            ..made(Shown::Table { answer })
        })
    }
}

impl Workbench {
    /// Runs one cell, and first those that it reads. With `is_fresh`, a local one runs even if it has just done so.
    pub fn run_cell(
        &self,
        investigation: &Investigation,
        index: &usize,
        is_fresh: &bool,
        work: &Work,
    ) -> Result<CellResult> {
        let mut reading = Reading::new(self, investigation, work);
        reading.takes_earlier_days = true;
        reading.result(reading.checked(*index)?, *is_fresh)
    }
}
