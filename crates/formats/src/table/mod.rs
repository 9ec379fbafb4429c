//! A table of one's own, long or wide, as benchmark history.

mod dates;
mod delimited;
mod doubts;
mod grid;
mod margins;
mod numbers;
mod parquet;
mod roles;
mod runs;
mod sheet;
mod typed;

use std::collections::BTreeMap;

pub use dates::DateOrder;
use driftbook_model::Signal;
use grid::Grid;
pub use numbers::Decimal;
pub use roles::Role;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
pub use typed::TypedTable;

pub use self::parquet::{ParquetReader, check_parquet};
pub(crate) use self::{parquet::is_parquet, sheet::Sheet};
use crate::{Content, Fault, Format, Match, ParseOptions, Parsed};

pub const FORMAT: Format = Format {
    name: "table",
    title: "tables in CSV, TSV, JSON Lines and Parquet",
    signal: Signal::Benchmark,
    recognise,
    parse,
};

const RECOGNISING_ROWS: usize = 50;

/// What the user says of a table that could be read in more than one way.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct TableOptions {
    pub decimal: Option<Decimal>,
    pub dates: Option<DateOrder>,
    /// By a column's name, in any letter case.
    pub columns: BTreeMap<String, Role>,
    /// Of values that have none.
    pub unit: Option<String>,
}

impl TableOptions {
    fn role(&self, name: &str) -> Option<Role> {
        self.columns.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, role)| *role)
    }

    /// What the user says that a column is, or else what its name does.
    fn role_by_name(&self, name: &str) -> Option<Role> {
        self.role(name).or_else(|| Role::of_name(name))
    }
}

/// A table's first rows, and what each column is taken to be.
#[derive(Clone, Debug, Serialize, TS)]
pub struct TableHead {
    pub columns: Vec<(String, Role)>,
    pub rows: Vec<Vec<String>>,
}

impl TableHead {
    const ROWS: usize = 6;

    pub fn read_with(bytes: &[u8], options: ParseOptions) -> Result<Self, Fault> {
        let content = Content::with(bytes, options);
        let options = &options.table.cloned().unwrap_or_default();
        let grid = read_grid(&content, usize::MAX, options)?;
        let by_name = || {
            grid.header
                .iter()
                .map(|name| options.role_by_name(name).unwrap_or(Role::Ignore))
                .collect()
        };
        let roles = roles::guess(&grid, options).map_or_else(|_| by_name(), |(roles, _)| roles);
        let row =
            |row| (0..grid.header.len()).map(|column| grid.cell(row, column).into()).collect();
        Ok(Self {
            rows: (0..grid.rows().min(Self::ROWS)).map(row).collect(),
            columns: grid.header.iter().cloned().zip(roles).collect(),
        })
    }
}

fn read_grid(content: &Content, most_rows: usize, options: &TableOptions) -> Result<Grid, Fault> {
    let mut grid = Grid::read(content, most_rows, &|name| options.role(name).is_some())?;
    margins::trim(&mut grid, options);
    Ok(grid)
}

fn recognise(content: &Content) -> Match {
    let options = content.table.cloned().unwrap_or_default();
    match read_grid(content, RECOGNISING_ROWS, &options) {
        Ok(grid) if grid.rows() > 0 => fit(&grid, &options),
        _ => recognise_broken(content, &options),
    }
}

/// Recognises and parses in one pass, since opening a Parquet file is costly. None where it fits less than `least`.
pub(crate) fn read_parquet(content: &Content, least: Match) -> Option<Result<Parsed, Fault>> {
    let options = content.table.cloned().unwrap_or_default();
    let trimmed = |mut grid| {
        margins::trim(&mut grid, &options);
        grid
    };
    let is_wanted = |head: &Grid| {
        let head = trimmed(head.clone());
        head.rows() == 0 || fit(&head, &options) >= least
    };
    let grid = parquet::read(content, &is_wanted).transpose()?;
    Some(grid.and_then(|grid| runs::of(trimmed(grid), &options)))
}

fn fit(grid: &Grid, options: &TableOptions) -> Match {
    let by_name: Vec<_> =
        grid.header.iter().filter_map(|name| options.role_by_name(name)).collect();
    let roles = roles::guess(grid, options).map_or(by_name.clone(), |(roles, _)| roles);
    let has = |role| roles.contains(&role) && by_name.contains(&role);
    // A log has times and numbers too, but in lines of JSON and among text.
    let is_plain = grid.separator.is_some() && roles.iter().all(|role| *role != Role::Ignore);
    let is_history = has(Role::Commit)
        || has(Role::Time) && (has(Role::Benchmark) && has(Role::Value) || is_plain);
    match roles.contains(&Role::Value) {
        true if doubts::is_foreign(grid, &roles, options) => Match::Possible,
        true if is_history => Match::Certain,
        _ if grid.rows() > 1 || !by_name.is_empty() && grid.separator.is_some() => Match::Possible,
        _ => Match::No,
    }
}

/// A table that cannot be read is still known by the names in its first line.
fn recognise_broken(content: &Content, options: &TableOptions) -> Match {
    const MAX_HEADER_BYTES: usize = 4096;
    let names_history = |line: &str| {
        ["commit", "benchmark"].iter().any(|name| line.contains(name))
            && ["time", "date"].iter().any(|name| line.contains(name))
            && line.contains([',', ';', '\t'])
    };
    let first = content.lines().map(|(_, line)| line).find(|line| !line.is_empty());
    let first = first.filter(|line| line.len() < MAX_HEADER_BYTES);
    if !first.is_some_and(|line| names_history(&line.to_lowercase())) {
        Match::No
    } else if read_grid(content, 1, options).is_ok_and(|grid| grid.rows() > 0) {
        Match::Certain
    } else {
        Match::Possible
    }
}

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let options = content.table.cloned().unwrap_or_default();
    runs::of(read_grid(content, usize::MAX, &options)?, &options)
}
