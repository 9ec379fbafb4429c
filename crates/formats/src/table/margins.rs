//! The rows of a spreadsheet that are no measurements: units under the header, and totals at the end.

use super::{
    Decimal, Role, TableOptions, dates,
    grid::{Grid, is_missing},
    numbers,
};
use crate::{
    excerpt,
    units::{self, Metric},
};

const TOTALS: [&str; 11] = [
    "total",
    "totals",
    "grand total",
    "subtotal",
    "sum",
    "average",
    "avg",
    "mean",
    "median",
    "min",
    "max",
];

/// Takes them out of the grid, and says in its notes what was left out.
pub fn trim(grid: &mut Grid, options: &TableOptions) {
    if let Some(units) = units_row(grid) {
        for (name, unit) in grid.header.iter().zip(&units) {
            let own = units::split(name).1;
            let [one, other] = [own, unit].map(|unit| Metric::of_unit(&units::plain(unit)));
            grid.notes.extend((!own.is_empty() && !unit.is_empty() && one != other).then(|| {
                format!(
                    "the column {name:?} has the unit {unit:?} under its name, which was ignored"
                )
            }));
        }
        grid.units = units;
        grid.drop_first();
    }
    while let Some(label) = total_row(grid, options) {
        let note =
            format!("{} was left out, as its {label} is no run", grid.place(grid.rows() - 1));
        grid.notes.push(note);
        grid.drop_last();
    }
}

/// It names no run, and has words only over numbers.
pub fn units_row(grid: &Grid) -> Option<Vec<String>> {
    let label = (grid.rows() > 1 && grid.header.len() > 1).then(|| grid.cell(0, 0))?;
    if !is_missing(label) && Role::of_name(label) != Some(Role::Unit) {
        return None;
    }
    let unit = |column: usize| match grid.cell(0, column) {
        cell if column == 0 || is_missing(cell) => Some(String::new()),
        cell if cell.contains(char::is_numeric) => None,
        cell => {
            let below = grid.filled(column).nth(1);
            below
                .is_none_or(|(_, below)| numbers::split(below).is_some())
                .then(|| cell.trim_matches(|letter| "()[]（）".contains(letter)).to_owned())
        }
    };
    let units: Vec<_> = (0..grid.header.len()).map(unit).collect::<Option<_>>()?;
    units.iter().any(|unit| !unit.is_empty()).then_some(units)
}

fn names_a_total(label: &str) -> bool {
    TOTALS.iter().any(|word| label.trim_end_matches(':').eq_ignore_ascii_case(word))
}

/// Whether the last row is labelled as a total, and each of its numbers is the sum or the mean of those above.
pub fn ends_in_sums(grid: &Grid) -> bool {
    let Some(last) = grid.rows().checked_sub(1).filter(|last| *last > 1) else { return false };
    let number = |row, column| {
        let (number, _) = numbers::split(grid.cell(row, column))?;
        numbers::read(number, Decimal::Point).or(numbers::read(number, Decimal::Comma))
    };
    let is_sum = |column| {
        let (own, sum) = (number(last, column)?, (0..last).filter_map(|row| number(row, column)));
        let sum: f64 = sum.sum();
        Some([sum, sum / last as f64].iter().any(|total| (own - total).abs() <= 1e-3 * own.abs()))
    };
    let mut sums = (1..grid.header.len()).filter_map(is_sum).peekable();
    names_a_total(grid.cell(last, 0)) && sums.peek().is_some() && sums.all(|is_sum| is_sum)
}

/// The last row's label, if that stands in place of a time or a commit. A benchmark may be named `total`.
fn total_row(grid: &Grid, options: &TableOptions) -> Option<String> {
    let last = grid.rows().checked_sub(1).filter(|last| *last > 0)?;
    let columns = 0..grid.header.len();
    let label =
        columns.clone().map(|column| grid.cell(last, column)).find(|cell| !is_missing(cell))?;
    if !names_a_total(label) {
        return None;
    }
    let names_a_run = |column: &usize| {
        let (name, first) = (&grid.header[*column], grid.cell(0, *column));
        match options.role_by_name(name) {
            Some(role) => matches!(role, Role::Time | Role::Commit | Role::CommitTime),
            None => dates::is_date(first) && numbers::split(first).is_none(),
        }
    };
    let cells: Vec<_> = columns.filter(names_a_run).map(|column| grid.cell(last, column)).collect();
    let is_total =
        cells.contains(&label) || !cells.is_empty() && cells.iter().all(|cell| is_missing(cell));
    is_total.then(|| excerpt(label))
}
