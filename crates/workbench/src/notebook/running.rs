//! Running a cell, after those that it reads.

use std::sync::LazyLock;

use driftbook_model::{
    Day, Digest, Engine, Error, ErrorKind, HeatMapOf, Result, Signal, Time, Work,
};
use driftbook_notebook::{Cell, Investigation, KeptFrame, draw_chart_with, draw_heat_map};
use driftbook_sql::SqlText;
use driftbook_store::Results;

use super::{CellResult, LOCAL_STORE, Shown, is_fatal, reading::Reading, remote};
use crate::{
    Answer, Cached, ProfilePair, Workbench,
    query::{Earlier, HeldIn, Prepared, Target, check_chart_rows, listed},
};

/// A table that another cell reads.
struct Input {
    name: String,
    answer: Answer,
    parameters: Vec<(String, String)>,
    stale: Option<String>,
}

impl Input {
    fn content(&self) -> String {
        Results::content_of(&self.answer.result).into()
    }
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
    pub(super) fn result(&self, index: usize) -> Result<CellResult> {
        self.results[index].get_or_init(|| self.pinned_or_live(index)).clone()
    }

    /// With what a reader should know of how it fits its fence, and the cells that it reads.
    pub(super) fn annotated(&self, index: usize, mut result: CellResult) -> CellResult {
        if let Shown::Table { answer } = &result.shown {
            let (cell, columns) = (&self.cells[index], &answer.columns);
            result.notes.extend(cell.formats().unused(columns).map(|name| {
                format!("The format of {name} is not used: no column of numbers has that name.")
            }));
        }
        let reads = self.inputs(index).ok().filter(|_| result.is_pinned && result.stale.is_none());
        for (other, then) in reads.into_iter().flatten().zip(&result.inputs) {
            if let Some(now) = self.input(*other).ok().filter(|now| now.content() != *then) {
                result.notes.push(format!("It was made from an earlier result of {}.", now.name));
            }
        }
        result
    }

    fn pinned_or_live(&self, index: usize) -> Result<CellResult> {
        let Some(pin) = self.cells[index].option("pin") else { return self.live(index) };
        match self.workbench.pinned(pin)? {
            Some(pinned) => {
                let stale = (pinned.question != self.question(index)).then(|| {
                    "It was pinned before the cell, one that it reads or a parameter changed."
                        .into()
                });
                Ok(CellResult { is_pinned: true, stale: stale.or(pinned.stale.clone()), ..pinned })
            }
            None => {
                let mut live = self.live(index)?;
                live.notes.push(
                    "Its pinned result is not in this workspace, so this is a new one.".into(),
                );
                Ok(live)
            }
        }
    }

    fn input(&self, index: usize) -> Result<Input> {
        let name = self.label(index);
        match self.result(index) {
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

    pub(super) fn live(&self, index: usize) -> Result<CellResult> {
        let (workbench, work, reads) = (self.workbench, self.work, self.inputs(index)?);
        let inputs = reads.iter().map(|other| self.input(*other)).collect::<Result<Vec<_>>>()?;
        let made = |shown| CellResult {
            shown,
            source: LOCAL_STORE.into(),
            sql: None,
            parameters: inherited(Vec::new(), &inputs),
            time: Time::now(),
            usd: 0.0,
            question: self.question(index),
            is_pinned: false,
            stale: inputs.iter().find_map(|input| input.stale.clone()),
            notes: Vec::new(),
            inputs: inputs.iter().map(Input::content).collect(),
        };
        let shown = match self.resolved(index)? {
            Cell::Prose { .. } => return Err(Error::input("prose has no result")),
            Cell::Sql { .. } | Cell::Query { .. } => {
                return self.answered(index, &inputs, made);
            }
            Cell::Chart { spec, .. } => {
                let Input { answer, .. } = inputs.first().ok_or_else(|| {
                    Error::input(format!("no SQL or query cell is named \"{}\"", spec.of))
                        .help("name a cell, and pick it here")
                })?;
                check_chart_rows(answer.rows, &spec.of)?;
                Shown::Chart {
                    chart: draw_chart_with(
                        &spec,
                        &answer.columns,
                        &workbench.page(&answer.result, &(0..answer.rows), work)?,
                        &self.cells[reads[0]].formats(),
                    )?,
                }
            }
            ref cell @ Cell::Findings { ref findings, .. } => {
                let shown = self.findings(cell, findings)?;
                return Ok(CellResult { parameters: self.bound_today(index), ..made(shown) });
            }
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
                let pair = ProfilePair::of_cell(&base, &new);
                let (title, svg, rows) = workbench.shown_profiles(&pair, work)?;
                let frames = workbench.flame(&pair, &0, work)?.frames.into_iter();
                let frames = frames.map(|frame| KeptFrame {
                    depth: frame.depth,
                    left: frame.left,
                    width: frame.width,
                    detail: format!("{}, {}", frame.row.shares_text, frame.row.costs_text),
                    delta: (!frame.row.is_noise).then_some(frame.row.delta),
                    name: frame.row.name,
                });
                Shown::Profile { title, svg, rows, frames: frames.collect() }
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

    /// Changes with all that a local query's rows depend on, except chance.
    fn evaluation_key(&self, prepared: &Prepared, inputs: &[Input]) -> Result<String> {
        static PROCESS: LazyLock<u64> = LazyLock::new(|| fastrand::u64(..));
        let stamp = self.stamp.get_or_init(|| Ok(self.workbench.status(self.work)?.data_stamp));
        // No stamp covers the time or git, from which events are made. One window or command still agrees with itself.
        let text = SqlText::new(&prepared.sql, Engine::Local);
        let moment = (text.reads_the_clock() || text.words().contains("events"))
            .then(|| format!("{} {}", *PROCESS, Day::today()));
        let key = Digest::of("cell")
            .and_all([env!("CARGO_PKG_VERSION"), &stamp.clone()?, &prepared.sql])
            .and(format!("{} {:?} {moment:?}", prepared.engine, prepared.bindings))
            .and_all(inputs.iter().flat_map(|input| [input.name.to_lowercase(), input.content()]));
        Ok(key.id())
    }

    fn evaluated(&self, index: usize, prepared: &Prepared, inputs: &[Input]) -> Result<Answer> {
        let results = self.workbench.workspace.results();
        let tables = inputs.iter().map(|input| (input.name.clone(), input.answer.result.clone()));
        let answer = results.once(
            &self.evaluation_key(prepared, inputs)?,
            |kept: &Answer| !self.anew.contains(&index) && results.size(&kept.result).is_some(),
            || self.workbench.ask_locally(prepared, tables.collect(), self.work),
            self.work,
        );
        answer.map_err(|error| self.explained(index, error.in_sql(&prepared.sql)))
    }

    fn answered(
        &self,
        index: usize,
        inputs: &[Input],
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
        let Target::Source { name, source } = &prepared.target else {
            let answer = self.evaluated(index, &prepared, inputs)?;
            let source = if matches!(prepared.target, Target::Mirror) {
                "local mirror"
            } else {
                LOCAL_STORE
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
        reading.anew.extend(is_fresh.then_some(*index));
        let result = reading.result(reading.checked(*index)?)?;
        Ok(reading.annotated(*index, result))
    }

    /// Gives each local SQL cell that is not pinned a new result. A cell that fails says so where it shows.
    pub fn run_cells_anew(&self, investigation: &Investigation, work: &Work) -> Result<()> {
        let mut reading = Reading::new(self, investigation, work);
        reading.takes_earlier_days = true;
        // Cells that ask the same share one result, which the first of them makes.
        let mut asked = Vec::new();
        for index in reading.asking().collect::<Vec<_>>() {
            let question = reading.question(index);
            reading.anew.extend((!asked.contains(&question)).then_some(index));
            asked.push(question);
        }
        let mut failures = reading.anew.iter().filter_map(|index| reading.result(*index).err());
        failures.find(is_fatal).map_or(Ok(()), Err)
    }
}
