//! From a grid's rows to runs and their series.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use driftbook_model::{Commit, Measure, Measurements, Remedy, Series, Time, units::count};
use indexmap::{IndexMap, IndexSet};

use super::{
    Decimal, Role, TableOptions, dates, doubts,
    grid::{Grid, is_missing},
    numbers, roles,
};
use crate::{
    Fault, FileMetadata, Parsed, ParsedRun,
    benchmarks::named,
    excerpt,
    units::{self, Metric},
};

pub fn of(grid: Grid, options: &TableOptions) -> Result<Parsed, Fault> {
    if grid.rows() == 0 {
        return Err(Fault::new("the table has no rows"));
    }
    doubts::check_header(&grid, options)?;
    let (roles, mut warnings) = roles::guess(&grid, options)?;
    warnings.extend(grid.notes.iter().cloned());
    doubts::check_roles(&grid, &roles, options)?;
    let message = roles::column_named(&grid, options, &["commit_message", "message"]);
    let author = roles::column_named(&grid, options, &["author"]);
    let table =
        Table { grid, roles, message, author, unit: options.unit.as_deref().unwrap_or_default() };
    let times = |role| match table.columns(role)[..] {
        [] => Ok(Vec::new()),
        ref columns => dates::column(&table.grid, columns, options.dates),
    };
    let (times, commit_times) = (times(Role::Time)?, times(Role::CommitTime)?);
    let values = table.columns(Role::Value);
    let marks = numbers::marks(&table.grid, &values, options.decimal)?;
    let values: Vec<_> = values.into_iter().zip(marks).collect();

    let describing: Vec<_> = [Role::Commit, Role::Branch, Role::Job, Role::Tag]
        .into_iter()
        .flat_map(|role| table.columns(role))
        .collect();
    let mut rows_of_runs = IndexMap::<_, Vec<usize>>::new();
    for row in 0..table.grid.rows() {
        let cells: Vec<_> = describing.iter().map(|column| table.grid.cell(row, *column)).collect();
        rows_of_runs.entry((times.get(row), commit_times.get(row), cells)).or_default().push(row);
    }
    let (mut runs, mut measures) = (Vec::new(), Measures::new());
    for ((time, commit_time, _), rows) in rows_of_runs {
        let series = table.series(&rows, &values, &mut measures)?;
        if !series.is_empty() {
            let mut run = table.run(rows[0], series);
            (run.metadata.time, run.metadata.commit_time) =
                (time.or(commit_time).copied(), commit_time.copied());
            run.commit = table.commit(rows[0], &run.metadata);
            runs.push(run);
        }
    }
    if runs.is_empty() {
        return Err(Fault::new("the table has no values"));
    }
    warnings.extend(table.lacking_units(&measures));
    warnings.extend(table.not_finite());
    keep_order_of_ties(&mut runs);
    Ok(Parsed { runs, warnings })
}

/// History is ordered by time, so the commits of one day are set a microsecond apart, in the table's order.
fn keep_order_of_ties(runs: &mut [ParsedRun]) {
    if runs.first().map(|run| run.metadata.time) > runs.last().map(|run| run.metadata.time) {
        runs.reverse();
    }
    let mut commits_at = HashMap::<_, IndexSet<_>>::new();
    for known in runs.iter_mut().map(|run| &mut run.metadata) {
        let Some(time) = known.time else { continue };
        let earlier =
            commits_at.entry(time.micros()).or_default().insert_full(known.commit.clone()).0;
        known.time = Time::from_micros(time.micros() + earlier as i64);
    }
}

/// By the column, and the texts of the benchmark, the metric and the unit. Each has the row it was first met in.
type Measures<'a> = HashMap<(usize, &'a str, &'a str, &'a str), ((Arc<Measure>, Metric), usize)>;

struct Table<'a> {
    grid: Grid,
    roles: Vec<Role>,
    /// The columns that describe a row's commit.
    message: Option<usize>,
    author: Option<usize>,
    unit: &'a str,
}

impl Table<'_> {
    fn columns(&self, role: Role) -> Vec<usize> {
        (0..self.roles.len()).filter(|column| self.roles[*column] == role).collect()
    }

    fn cell(&self, row: usize, role: Role) -> Option<&str> {
        self.roles.iter().position(|own| *own == role).map(|column| self.grid.cell(row, column))
    }

    fn run(&self, row: usize, series: Vec<Series>) -> ParsedRun {
        let mut run = ParsedRun::of(Measurements::Benchmarks(series));
        let text = |role| {
            self.cell(row, role)
                .filter(|cell| !is_missing(cell))
                .map(|cell| cell.trim_start_matches('\'').to_owned())
        };
        (run.metadata.commit, run.metadata.branch) = (text(Role::Commit), text(Role::Branch));
        (run.metadata.job, run.metadata.url) = (text(Role::Job), text(Role::Url));
        for column in self.columns(Role::Tag) {
            run.tag(&self.grid.header[column].to_lowercase(), &self.grid.cell(row, column).into());
        }
        run.machine.cpu = run.tags.get("cpu").cloned();
        run.is_of_history = [Role::Time, Role::Commit, Role::CommitTime]
            .iter()
            .any(|role| self.roles.contains(role));
        run
    }

    fn commit(&self, row: usize, metadata: &FileMetadata) -> Option<Commit> {
        let [message, author] = [self.message, self.author]
            .map(|column| Some(self.grid.cell(row, column?)).filter(|cell| !is_missing(cell)));
        message.or(author)?;
        Some(Commit {
            time: metadata.commit_time,
            subject: message.and_then(Commit::subject_of),
            author: author.map(String::from),
            ..Commit::named(metadata.commit.as_ref()?)
        })
    }

    fn series<'a>(
        &'a self,
        rows: &[usize],
        values: &[(usize, Decimal)],
        measures: &mut Measures<'a>,
    ) -> Result<Vec<Series>, Fault> {
        let (mut all, mut places) = (Vec::<Series>::new(), HashMap::<Arc<Measure>, usize>::new());
        for &row in rows {
            let [benchmark, metric, unit] =
                [Role::Benchmark, Role::Metric, Role::Unit].map(|role| self.cell(row, role));
            for &(column, mark) in values {
                let cell = self.grid.cell(row, column);
                if is_missing(cell) || numbers::is_not_finite(cell) {
                    continue;
                }
                let (value, own_unit) = self.value(row, column, mark)?;
                if benchmark == Some("") {
                    return Err(self.grid.fault(row, column, "the value belongs to no benchmark"));
                }
                let unit = if own_unit.is_empty() {
                    unit.filter(|unit| !is_missing(unit)).unwrap_or_default()
                } else {
                    own_unit
                };
                let key = (column, benchmark.unwrap_or_default(), metric.unwrap_or_default(), unit);
                let ((measure, metric), _) =
                    measures.entry(key).or_insert_with(|| (self.measure(key, values.len()), row));
                let value = metric.in_base_unit(value).clamp(f64::MIN, f64::MAX);
                // One row cannot name a measure twice.
                let place = if rows.len() == 1 {
                    all.len()
                } else {
                    *places.entry(measure.clone()).or_insert(all.len())
                };
                match all.get_mut(place) {
                    Some(series) => series.values.push(value),
                    None => all.push(Series {
                        higher_is_better: metric.higher_is_better,
                        ..Series::new(measure.clone(), vec![value])
                    }),
                }
            }
        }
        Ok(all)
    }

    /// A cell's number, and the unit that follows it there.
    fn value(&self, row: usize, column: usize, mark: Decimal) -> Result<(f64, &str), Fault> {
        const HELP: Remedy = Remedy::MendNumber;
        let cell = self.grid.cell(row, column);
        let with_unit = || {
            let (number, unit) = numbers::split(cell)?;
            Some((numbers::read(number, mark)?, unit))
        };
        numbers::read(cell, mark).map(|value| (value, "")).or_else(with_unit).ok_or_else(|| {
            let mark = if mark == Decimal::Point { "point" } else { "comma" };
            let cause = format!("{} is not a number with a decimal {mark}", excerpt(cell));
            self.grid.fault(row, column, cause).help(HELP)
        })
    }

    fn not_finite(&self) -> Option<String> {
        let cells = self.columns(Role::Value).into_iter().flat_map(|column| {
            let own = self.grid.filled(column).filter(|(_, cell)| numbers::is_not_finite(cell));
            own.map(move |(row, _)| (row, column))
        });
        let cells: Vec<_> = cells.collect();
        let (row, column) = *cells.iter().min()?;
        Some(format!(
            "left out {} without a finite number, the first in {}, column {:?}",
            count(cells.len(), "cell"),
            self.grid.place(row),
            self.grid.header[column]
        ))
    }

    /// Values without a unit are a series of their own, which is seldom meant where their like have one.
    fn lacking_units(&self, measures: &Measures) -> Option<String> {
        let with_unit = measures.keys().filter(|(.., unit)| !unit.is_empty());
        let named: HashSet<_> = with_unit.map(|key| (key.0, key.1, key.2)).collect();
        let columns: HashSet<_> = named.iter().map(|key| key.0).collect();
        let bare = measures.iter().filter(|&(&(column, benchmark, metric, _), ((own, _), _))| {
            own.unit.is_empty()
                && (named.contains(&(column, benchmark, metric))
                    || metric.is_empty() && columns.contains(&column))
        });
        let (row, measure) = bare.map(|(_, ((measure, _), row))| (*row, measure)).min()?;
        Some(format!(
            "{} has no unit where other rows have one, so its value is kept apart and unscaled, \
             as the metric {:?} of {}; fill it in, or give --unit for all such rows",
            self.grid.place(row),
            measure.metric,
            measure.benchmark
        ))
    }

    fn measure(
        &self,
        (column, benchmark, metric, unit): (usize, &str, &str, &str),
        value_columns: usize,
    ) -> (Arc<Measure>, Metric) {
        let (heading, heading_unit) = units::split(&self.grid.header[column]);
        let under_heading = self.grid.units.get(column).map_or("", String::as_str);
        let unit = [unit, heading_unit, under_heading, self.unit]
            .into_iter()
            .find(|unit| !unit.is_empty());
        let is_generic = value_columns == 1 && Role::of_name(heading) == Some(Role::Value);
        let is_rate = unit.is_none() && [heading, metric].into_iter().any(units::names_a_rate);
        let (benchmark, name) = match (benchmark, metric) {
            ("", metric) if is_generic && !metric.is_empty() => (metric, String::new()),
            ("", metric) => (heading, metric.into()),
            (benchmark, metric) if is_generic || value_columns == 1 && !metric.is_empty() => {
                (benchmark, metric.into())
            }
            (benchmark, metric) => (benchmark, format!("{metric} {heading}").trim().into()),
        };
        let metric = Metric::of_unit(&units::plain(unit.unwrap_or_default())).or_better(is_rate);
        let metric = if name.is_empty() { metric } else { metric.named(&name) };
        (Arc::new(metric.of(&named(benchmark))), metric)
    }
}
