//! What a result's columns hold, and which chart suits them.

use driftbook_model::{Column, ColumnKind, Error, Result, Row, Time};
use indexmap::IndexSet;

use super::{ChartSpec, Mark};

/// A spec with its guesses made, by the columns' positions. A histogram has only `x`.
pub struct Choice {
    pub mark: Mark,
    pub x: usize,
    pub y: Option<usize>,
    pub by: Option<usize>,
}

pub struct Data<'a> {
    pub columns: &'a [Column],
    pub rows: &'a [Row],
    pub notes: Vec<String>,
}

pub fn as_time(text: &str) -> Option<f64> {
    text.get(4..5)
        .filter(|dash| *dash == "-")
        .and_then(|_| text.parse::<Time>().ok())
        .map(|time| time.micros() as f64)
}

impl<'a> Data<'a> {
    fn texts(&self, column: usize) -> impl Iterator<Item = &'a str> + use<'a> {
        self.rows.iter().filter_map(move |row| row[column].as_deref())
    }

    pub fn is_number(&self, column: usize) -> bool {
        self.columns[column].kind == ColumnKind::Number
    }

    pub fn is_time(&self, column: usize) -> bool {
        !self.is_number(column)
            && self.texts(column).next().is_some()
            && self.texts(column).take(100).all(|text| as_time(text).is_some())
    }

    fn distinct(&self, column: usize) -> usize {
        self.texts(column).collect::<IndexSet<_>>().len()
    }

    pub fn value(&self, row: &Row, column: usize) -> Option<f64> {
        let text = row[column].as_deref()?;
        if self.is_number(column) {
            text.parse().ok().filter(|value: &f64| value.is_finite())
        } else {
            as_time(text)
        }
    }

    fn named(&self, name: &Option<String>) -> Result<Option<usize>> {
        let find = |name: &String| {
            let names: Vec<_> = self.columns.iter().map(|column| column.name.as_str()).collect();
            let unknown = || {
                Error::input(format!("the result has no column {name}"))
                    .help(format!("it has {}", names.join(", ")))
            };
            names.iter().position(|own| own.eq_ignore_ascii_case(name)).ok_or_else(unknown)
        };
        name.as_ref().filter(|name| !name.is_empty()).map(find).transpose()
    }

    /// A time makes a line, words make bars, two numbers a scatter and one a histogram.
    pub fn guess(&self, spec: &ChartSpec) -> Result<Choice> {
        let (given_x, given_y, given_by) =
            (self.named(&spec.x)?, self.named(&spec.y)?, self.named(&spec.by)?);
        let free = || {
            (0..self.columns.len())
                .filter(|column| ![given_x, given_y, given_by].contains(&Some(*column)))
        };
        let numbers = || free().filter(|column| self.is_number(*column));
        let no_numbers = || Error::input("a chart needs a column of numbers");
        let other = free()
            .find(|column| self.is_time(*column))
            .or_else(|| free().find(|column| !self.is_number(*column)));
        let x = match spec.mark {
            Some(Mark::Histogram) => given_x.or(given_y).or(numbers().next()),
            Some(Mark::Scatter) if numbers().count() + usize::from(given_y.is_some()) > 1 => {
                given_x.or(numbers().next())
            }
            _ => given_x.or(other).or(numbers().next()).or(given_y),
        };
        let x = x.ok_or_else(no_numbers)?;
        let y = given_y.or(numbers().find(|column| *column != x));
        let mark = spec.mark.unwrap_or(match y {
            None if self.is_number(x) => Mark::Histogram,
            _ if self.is_time(x) => Mark::Line,
            _ if self.is_number(x) => Mark::Scatter,
            _ => Mark::Bar,
        });
        if !(if mark == Mark::Histogram { Some(x) } else { y })
            .is_some_and(|column| self.is_number(column))
        {
            return Err(no_numbers().help("pick one for y, or count the rows in SQL"));
        }
        let splits = |column: &usize| {
            *column != x
                && Some(*column) != y
                && (mark == Mark::Heatmap
                    || !self.is_number(*column)
                        && self.distinct(x) < self.rows.len()
                        && (2..=self.rows.len() / 2).contains(&self.distinct(*column)))
        };
        let by = given_by
            .or_else(|| free().find(splits).filter(|_| spec.by.is_none() || mark == Mark::Heatmap));
        let [y, by] = [y, by].map(|column| column.filter(|_| mark != Mark::Histogram));
        Ok(Choice { mark, x, y, by })
    }
}
