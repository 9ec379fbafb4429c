//! What each column of a table is.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use driftbook_model::Remedy;

use super::{TableOptions, dates, grid::Grid, numbers};
use crate::{Fault, units};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "ColumnRole")]
pub enum Role {
    /// Two such columns are a date and a time of day.
    Time,
    CommitTime,
    Commit,
    Branch,
    Job,
    Url,
    Benchmark,
    Metric,
    Unit,
    /// Numbers. Without a column of benchmarks, its name is the benchmark's.
    Value,
    /// It keeps series apart, as a machine does.
    Tag,
    Ignore,
}

/// What a row is of.
const IDENTITY: [Role; 8] = [
    Role::Time,
    Role::Commit,
    Role::Branch,
    Role::Job,
    Role::Benchmark,
    Role::Metric,
    Role::Unit,
    Role::Tag,
];

/// In lower case, with one underscore between words.
pub fn plain(name: &str) -> String {
    let name = units::split(name).0.to_lowercase();
    name.split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("_")
}

impl Role {
    pub fn of_name(name: &str) -> Option<Self> {
        Some(match plain(name).as_str() {
            "time" | "date" | "timestamp" | "datetime" | "date_time" | "day" | "started_at"
            | "created_at" | "run_time" | "run_date" | "ts" => Self::Time,
            "commit_time" | "commit_date" | "committed_at" | "commit_timestamp" => Self::CommitTime,
            "commit" | "commit_sha" | "commit_id" | "commit_hash" | "sha" | "git_sha"
            | "git_commit" | "revision" | "rev" => Self::Commit,
            "branch" | "git_branch" => Self::Branch,
            "job" => Self::Job,
            "url" | "link" => Self::Url,
            "benchmark" | "benchmark_name" | "bench" | "name" | "test" | "test_name" | "series"
            | "scenario" => Self::Benchmark,
            "metric" | "measure" => Self::Metric,
            "unit" | "units" | "time_unit" => Self::Unit,
            "value" => Self::Value,
            "machine" | "host" | "hostname" | "runner" | "os" | "arch" | "architecture"
            | "platform" | "env" | "environment" | "compiler" | "config" | "variant" => Self::Tag,
            "" | "unnamed_0" | "id" | "index" | "position" | "row" | "run" | "run_id"
            | "build_id" | "build_number" | "iteration" | "iterations" | "sample" | "samples"
            | "repeat" | "stddev" | "stdev" | "std_dev" | "std_err" | "score_error" | "author"
            | "message" | "commit_message" | "note" | "notes" | "comment" | "comments"
            | "description" => Self::Ignore,
            _ => return None,
        })
    }
}

/// The column with one of these names, unless the user has given it a role.
pub fn column_named(grid: &Grid, options: &TableOptions, names: &[&str]) -> Option<usize> {
    (grid.header.iter())
        .position(|name| options.role(name).is_none() && names.contains(&plain(name).as_str()))
}

fn is_numeric(grid: &Grid, column: usize) -> bool {
    let cells = grid.filled(column).take(200).filter(|(_, cell)| !numbers::is_not_finite(cell));
    let (numbers, others): (Vec<_>, Vec<_>) =
        cells.partition(|(_, cell)| numbers::split(cell).is_some());
    !numbers.is_empty() && numbers.len() >= others.len()
}

fn has_dates(grid: &Grid, column: usize) -> bool {
    grid.filled(column).take(20).any(|(_, cell)| dates::is_date(cell))
}

/// The role of each column, and warnings for those that had to be guessed.
pub fn guess(grid: &Grid, options: &TableOptions) -> Result<(Vec<Role>, Vec<String>), Fault> {
    if let Some(name) = options
        .columns
        .keys()
        .find(|name| !grid.header.iter().any(|own| own.eq_ignore_ascii_case(name)))
    {
        return Err(Fault::new(format!(
            "it has no column {name:?}; its columns are {}",
            grid.header.join(", ")
        )));
    }
    let mut roles = by_names(grid, options);
    // With no column named as one, the only column of dates is the time.
    let undecided = |roles: &[Option<Role>]| {
        (0..roles.len()).filter(|column| roles[*column].is_none()).collect::<Vec<_>>()
    };
    let dated: Vec<_> = undecided(&roles)
        .into_iter()
        .filter(|column| has_dates(grid, *column) && !is_numeric(grid, *column))
        .collect();
    for column in &dated {
        roles[*column] = Some(if dated.len() == 1 && !roles.contains(&Some(Role::Time)) {
            Role::Time
        } else {
            Role::Ignore
        });
    }

    let is_long = roles.contains(&Some(Role::Value))
        && (roles.contains(&Some(Role::Benchmark)) || roles.contains(&Some(Role::Metric)));
    let mut warnings = Vec::new();
    for column in undecided(&roles) {
        if is_numeric(grid, column) && !is_long && !is_a_setting(grid, &roles, column) {
            roles[column] = Some(Role::Value);
        } else {
            let (role, warning) = tag_or_nothing(grid, &roles, column)?;
            roles[column] = Some(role);
            warnings.push(warning);
        }
    }
    Ok((roles.into_iter().map(|role| role.unwrap_or(Role::Ignore)).collect(), warnings))
}

/// The roles that the user gave, and those that a column's name tells and its cells bear out.
fn by_names(grid: &Grid, options: &TableOptions) -> Vec<Option<Role>> {
    let given: Vec<_> = grid.header.iter().map(|name| options.role(name)).collect();
    let mut roles = given.clone();
    let is_dated = (0..roles.len()).any(|column| {
        given[column].or(Role::of_name(&grid.header[column])) == Some(Role::Time)
            && (given[column].is_some() || has_dates(grid, column))
    });
    for (column, role) in roles.iter_mut().enumerate().filter(|(_, role)| role.is_none()) {
        let first = grid.filled(column).next().map(|(_, cell)| cell);
        *role = match (Role::of_name(&grid.header[column]), first) {
            (Some(Role::Time), Some(cell)) if dates::is_clock(cell) => Some(Role::Time),
            (Some(Role::Time), _)
                if given.contains(&Some(Role::Time)) && has_dates(grid, column) =>
            {
                Some(Role::Ignore)
            }
            // Here `time` is what was measured.
            (Some(Role::Time), Some(cell))
                if is_numeric(grid, column)
                    && !has_dates(grid, column)
                    && (is_dated || !dates::is_day_number(cell)) =>
            {
                None
            }
            (Some(own), _)
                if given.contains(&Some(own))
                    && ![Role::Tag, Role::Time, Role::Value].contains(&own) =>
            {
                Some(Role::Ignore)
            }
            (Some(Role::Benchmark), _)
                if is_numeric(grid, column) && plain(&grid.header[column]) != "benchmark" =>
            {
                None
            }
            (Some(Role::Value), _) => Some(Role::Value),
            (_, None) => Some(Role::Ignore),
            (own, _) => own,
        };
    }
    roles
}

/// For a column that holds no values of its own: its role, and the warning that says so.
fn tag_or_nothing(
    grid: &Grid,
    roles: &[Option<Role>],
    column: usize,
) -> Result<(Role, String), Fault> {
    let name = &grid.header[column];
    let distinct = grid.filled(column).map(|(_, cell)| cell).collect::<HashSet<_>>().len();
    if !is_numeric(grid, column)
        && 2 * distinct <= grid.filled(column).count()
        && recurs_across_runs(grid, roles, column)
    {
        let warning = format!(
            "the column {name:?} is a tag, so each of its values has series of its own; \
             --column {name}=ignore joins them"
        );
        return Ok((Role::Tag, warning));
    }
    if let Some(row) = tells_rows_apart(grid, roles, column) {
        let cause = "this column may keep series apart, be a measurement, or mean nothing";
        return Err(grid.fault(row, column, cause).help(Remedy::ChooseRole.of(name)));
    }
    let warning = format!(
        "the column {name:?} was left out; --column {name}=tag or --column {name}=value keeps it"
    );
    Ok((Role::Ignore, warning))
}

fn key<'a>(grid: &'a Grid, roles: &[Option<Role>], row: usize, wanted: &[Role]) -> Vec<&'a str> {
    (0..roles.len())
        .filter(|column| roles[*column].is_some_and(|role| wanted.contains(&role)))
        .map(|column| grid.cell(row, column))
        .collect()
}

/// A machine's name comes back in run after run. A commit's title does not, and a version does not once it is left.
fn recurs_across_runs(grid: &Grid, roles: &[Option<Role>], column: usize) -> bool {
    let (mut first_runs, mut last, mut has_returned) = (HashMap::new(), "", false);
    for (row, cell) in grid.filled(column) {
        let run = key(grid, roles, row, &[Role::Time, Role::Commit]);
        has_returned |=
            *first_runs.entry(cell).or_insert_with(|| run.clone()) != run && cell != last;
        last = cell;
    }
    has_returned && first_runs.len() <= 100
}

/// Whether its name is that of a setting, or run after run has a row for each of the same few numbers.
/// No measurement repeats so.
fn is_a_setting(grid: &Grid, roles: &[Option<Role>], column: usize) -> bool {
    const MIN_RUNS: usize = 3;
    if !units::split(&grid.header[column]).1.is_empty() {
        return false;
    }
    let has_other_values = || {
        (0..roles.len()).any(|other| {
            other != column
                && matches!(roles[other], None | Some(Role::Value))
                && is_numeric(grid, other)
        })
    };
    let is_named_as_one = match plain(&grid.header[column]).as_str() {
        "threads" | "num_threads" | "thread_count" | "workers" | "concurrency" | "cores"
        | "cpus" | "num_cpu" | "num_cpus" | "cpu_count" | "procs" | "pid" | "seed" | "version"
        | "exit_code" => true,
        // A binary's size is a measurement, and has one value in a run.
        "size" | "n" | "length" | "input_size" | "batch_size" | "param" | "parameter" => {
            tells_rows_apart(grid, roles, column).is_some()
        }
        _ => false,
    };
    if is_named_as_one && has_other_values() {
        return true;
    }
    let mut runs = IndexMap::<_, Vec<_>>::new();
    for (row, cell) in grid.filled(column).take(2000) {
        runs.entry(key(grid, roles, row, &IDENTITY)).or_default().push(cell);
    }
    runs.first().is_some_and(|(_, first)| {
        let alike = runs.values().filter(|own| *own == first).count();
        first.iter().any(|cell| *cell != first[0]) && alike >= MIN_RUNS && 2 * alike > runs.len()
    })
}

/// A row that differs from an earlier one of the same run and benchmark in this column.
fn tells_rows_apart(grid: &Grid, roles: &[Option<Role>], column: usize) -> Option<usize> {
    let mut seen = HashMap::new();
    grid.filled(column)
        .find(|(row, cell)| seen.entry(key(grid, roles, *row, &IDENTITY)).or_insert(*cell) != cell)
        .map(|(row, _)| row)
}
