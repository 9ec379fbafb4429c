//! Tables that must not be stored as they were guessed. Naming a column as a value settles a doubt.

use std::collections::HashSet;

use driftbook_model::Remedy;

use super::{
    Role, TableOptions, dates,
    grid::Grid,
    numbers,
    roles::{column_named, plain},
};
use crate::{Fault, units};

const NAME_VALUES: &str = Remedy::NameValueIfAny.on_command_line();

/// Tables that hold numbers but no benchmark results, or none that would be read rightly: some of their
/// columns, and what they are.
const FOREIGN: &[(&[&str], &str)] = &[
    (&["run_id", "suite", "test"], "Driftbook's export of test results"),
    (&["day", "runs", "failures", "flakes"], "Driftbook's export of a test's history"),
    (&["signal", "subject", "severity"], "Driftbook's export of findings"),
    (&["run_id", "signal", "format"], "Driftbook's export of runs"),
    (&["commit_sha", "parents", "runs"], "Driftbook's export of commits"),
    (&["sample_type", "function"], "Driftbook's export of a profile"),
    (&["sample_type", "stack"], "Driftbook's export of a profile"),
    (&["sample_type", "callee"], "Driftbook's export of a profile"),
    (&["value", "level", "low", "high", "run_id"], "Driftbook's export of a trend"),
    (&["role", "commit", "subject", "delta"], "Driftbook's export of a bisection"),
    (&["billed_bytes", "usd"], "Driftbook's export of paid queries"),
    (&["sample_measured_value", "iteration_count"], "Criterion's raw.csv, whose folder is read"),
    (&["measurement_iterationmode"], "BenchmarkDotNet's log of iterations, whose report is read"),
    (&["name", "iqr", "outliers", "rounds"], "pytest-benchmark's CSV, whose JSON is read"),
    (&["metric_name", "metric_value", "scenario"], "k6's log of requests, whose summary is read"),
    (&["type", "metric", "contains"], "k6's log of requests, whose summary is read"),
    (&["timestamp", "elapsed", "responsecode"], "JMeter's log of requests"),
    (&["request_count", "failure_count"], "Locust's statistics"),
    (&["total_request_count", "total_failure_count"], "Locust's statistics"),
];

fn is_settled(options: &TableOptions) -> bool {
    options.columns.values().any(|role| *role == Role::Value)
}

fn foreign_kind(grid: &Grid) -> Option<&'static str> {
    let names: HashSet<_> = grid.header.iter().map(|name| plain(name)).collect();
    let has_all = |columns: &[&str]| columns.iter().all(|name| names.contains(*name));
    FOREIGN.iter().find(|(columns, _)| has_all(columns)).map(|(_, kind)| *kind)
}

/// The columns that are values only because they hold numbers.
fn guessed_values(grid: &Grid, roles: &[Role], options: &TableOptions) -> Vec<usize> {
    let is_guessed = |column: &usize| {
        roles[*column] == Role::Value
            && options.role_by_name(&grid.header[*column]) != Some(Role::Value)
    };
    (0..roles.len()).filter(is_guessed).collect()
}

/// A cell that is a JSON list or object with numbers in it. Those are more likely the results than what lies around them.
fn nested_numbers(grid: &Grid) -> Option<(usize, usize)> {
    let is_nested = |cell: &str| {
        cell.starts_with(['[', '{'])
            && (cell.as_bytes().windows(2))
                .any(|pair| b"[,:".contains(&pair[0]) && pair[1].is_ascii_digit())
    };
    (0..grid.header.len()).filter(|_| grid.separator.is_none()).find_map(|column| {
        let (row, _) = grid.filled(column).take(20).find(|(_, cell)| is_nested(cell))?;
        Some((row, column))
    })
}

/// Whether it is some other program's file, which an import of its folder passes over.
pub fn is_foreign(grid: &Grid, roles: &[Role], options: &TableOptions) -> bool {
    let is_document = || {
        grid.rows() == 1
            && !guessed_values(grid, roles, options).is_empty()
            && nested_numbers(grid).is_some()
    };
    foreign_kind(grid).is_some() || is_document()
}

pub fn check_header(grid: &Grid, options: &TableOptions) -> Result<(), Fault> {
    match foreign_kind(grid).filter(|_| !is_settled(options)) {
        Some(kind) => {
            Err(Fault::new(format!("it is no table of benchmarks, but looks like {kind}"))
                .help(NAME_VALUES))
        }
        None => Ok(()),
    }
}

pub fn check_roles(grid: &Grid, roles: &[Role], options: &TableOptions) -> Result<(), Fault> {
    check_shape(grid, roles)?;
    let is_history =
        [Role::Time, Role::Commit, Role::CommitTime].iter().any(|role| roles.contains(role));
    if !is_history {
        check_one_run(grid, options)?;
    }
    let guessed = guessed_values(grid, roles, options);
    if guessed.is_empty() || is_settled(options) {
        return Ok(());
    }
    if let Some((row, column)) = nested_numbers(grid) {
        let cause = "it holds numbers of its own, so this may be the JSON of a tool that Driftbook does not read";
        return Err(grid.fault(row, column, cause).help(NAME_VALUES));
    }
    if let Some(column) = outcomes(grid, options) {
        let cause = "it holds the outcomes of tests, so this may be no table of benchmarks";
        return Err(grid.fault(0, column, cause).help(NAME_VALUES));
    }
    let bare: Vec<_> = guessed.iter().filter(|column| !has_unit(grid, **column)).collect();
    let names: Vec<_> = bare.iter().map(|column| grid.header[**column].as_str()).collect();
    let has_units = roles.contains(&Role::Unit);
    let is_of_benchmarks = grid.header.iter().any(|name| plain(name).starts_with("bench"));
    let cause = if names.iter().all(|name| is_statistic(name)) {
        return Ok(());
    } else if has_units && names.len() > 1 {
        "its unit could be that of any of these columns"
    } else if !is_history
        && !is_of_benchmarks
        && !has_units
        && options.unit.is_none()
        && names.len() == guessed.len()
        && names.len() > 2
    {
        "it has no time, commit or unit, so nothing shows that these columns are measurements"
    } else {
        return Ok(());
    };
    Err(Fault::new(format!("{cause}: {}", names.join(", "))).help(Remedy::NameValues))
}

/// Without a time or a commit, the rows of several runs would become samples of one.
fn check_one_run(grid: &Grid, options: &TableOptions) -> Result<(), Fault> {
    let Some(column) = column_named(grid, options, &["run_id", "build_id", "build_number"]) else {
        return Ok(());
    };
    let Some((row, _)) = grid.filled(column).find(|(_, cell)| *cell != grid.cell(0, column)) else {
        return Ok(());
    };
    let name = &grid.header[column];
    Err(grid
        .fault(row, column, "it names a second run, but the table has no time or commit")
        .help(Remedy::SeparateRuns.of(name)))
}

/// The column that says of each test whether it passed.
fn outcomes(grid: &Grid, options: &TableOptions) -> Option<usize> {
    const WORDS: [&str; 6] = ["pass", "fail", "flak", "skip", "error", "ok"];
    column_named(grid, options, &["test", "test_name", "testcase", "test_case", "classname"])?;
    let column = column_named(grid, options, &["status", "outcome", "result"])?;
    let is_outcome = |cell: &str| WORDS.iter().any(|word| cell.to_lowercase().starts_with(word));
    grid.filled(column).next().is_some_and(|(_, cell)| is_outcome(cell)).then_some(column)
}

fn has_unit(grid: &Grid, column: usize) -> bool {
    let name = &grid.header[column];
    let last_word = plain(name).rsplit_once('_').map(|(_, word)| units::Metric::of_unit(word));
    let in_cell = grid.filled(column).next().and_then(|(_, cell)| numbers::split(cell));
    !units::split(name).1.is_empty()
        || last_word.is_some_and(|unit| unit.higher_is_better.is_some())
        || grid.units.get(column).is_some_and(|unit| !unit.is_empty())
        || in_cell.is_some_and(|(_, unit)| !unit.is_empty())
}

/// Statistics of one quantity share its unit.
fn is_statistic(name: &str) -> bool {
    let name = plain(name);
    ["mean", "avg", "average", "median", "min", "max"].contains(&name.as_str())
        || name.strip_prefix('p').is_some_and(|rank| rank.starts_with(char::is_numeric))
}

/// Refuses roles that make no history.
fn check_shape(grid: &Grid, roles: &[Role]) -> Result<(), Fault> {
    let names = |role: Role| {
        grid.header
            .iter()
            .zip(roles)
            .filter(|(_, own)| **own == role)
            .map(|(name, _)| format!("{name:?}"))
            .collect::<Vec<_>>()
    };
    let single = [
        (Role::Commit, "commit"),
        (Role::CommitTime, "commit-time"),
        (Role::Branch, "branch"),
        (Role::Job, "job"),
        (Role::Url, "url"),
        (Role::Benchmark, "benchmark"),
        (Role::Metric, "metric"),
        (Role::Unit, "unit"),
    ];
    let dated = (0..roles.len()).filter(|column| {
        roles[*column] == Role::Time
            && !grid.filled(*column).next().is_some_and(|(_, cell)| dates::is_clock(cell))
    });
    let repeated = (single.into_iter().find(|(role, _)| names(*role).len() > 1))
        .or((dated.count() > 1).then_some((Role::Time, "time")));
    if let Some((role, word)) = repeated {
        return Err(Fault::new(format!(
            "each of {} could be the {word}",
            names(role).join(" and ")
        ))
        .help(Remedy::ChooseColumn.of(word)));
    }
    let values = names(Role::Value);
    if let Some(twice) =
        values.iter().enumerate().find(|(index, name)| values[..*index].contains(name))
    {
        return Err(
            Fault::new(format!("two columns are named {}", twice.1)).help("rename one of them")
        );
    }
    let columns = grid.header.join(", ");
    if values.is_empty() {
        return Err(Fault::new(format!("none of its columns holds numbers: {columns}"))
            .help(Remedy::NameValue));
    }
    if ![Role::Time, Role::Commit, Role::CommitTime, Role::Benchmark]
        .iter()
        .any(|role| roles.contains(role))
    {
        return Err(Fault::new(format!(
            "none of its columns is known to be a time, a commit or a benchmark: {columns}"
        ))
        .help(Remedy::NameKey));
    }
    Ok(())
}
