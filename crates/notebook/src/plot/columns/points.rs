//! From rows to the points of a chart.

use driftbook_model::Row;
use indexmap::{IndexMap, IndexSet};

use super::{
    Mark,
    data::{Data, as_time},
};

const MAX_BARS: usize = 40;
const MAX_PLACES: usize = 400;
const MAX_POINTS: usize = 3000;
const MAX_HEAT_ROWS: usize = 16;
pub const MAX_SERIES: usize = 6;

pub struct Point {
    pub series: usize,
    /// A number, a time, or the position of a place.
    pub at: f64,
    pub value: f64,
}

/// What stands along x.
pub enum Along<'a> {
    Numbers,
    Times,
    /// Side by side, whatever they are.
    Places(IndexSet<&'a str>),
}

pub struct Points<'a> {
    pub along: Along<'a>,
    /// The places are numbers or times, so a reader can tell those that have no label.
    pub is_ordered: bool,
    pub series: IndexSet<&'a str>,
    pub has_series: bool,
    /// By series, and then along x.
    pub all: Vec<Point>,
}

impl<'a> Data<'a> {
    /// The distinct values of a column in their order, at most `most` of them.
    fn places(&mut self, column: Option<usize>, most: usize) -> IndexSet<&'a str> {
        let all: IndexSet<_> = self.rows.iter().map(|row| label(row, column)).collect();
        if let Some(column) = column.filter(|_| all.len() > most) {
            self.notes.push(format!(
                "Only the first {most} of {} values of {} are drawn.",
                all.len(),
                self.columns[column].name
            ));
        }
        all.into_iter().take(most).collect()
    }

    fn along(&mut self, mark: Mark, x: usize) -> Along<'a> {
        match mark {
            Mark::Line | Mark::Scatter if self.is_number(x) => return Along::Numbers,
            Mark::Line | Mark::Scatter if self.is_time(x) => return Along::Times,
            _ => (),
        }
        let places = self.places(Some(x), if mark == Mark::Bar { MAX_BARS } else { MAX_PLACES });
        if self.is_time(x) && has_gaps(places.iter().filter_map(|place| as_time(place))) {
            self.notes
                .push("Times are drawn side by side, though the gaps between them differ.".into());
        }
        Along::Places(places)
    }

    /// One point for each place of each series.
    fn means(&mut self, points: Vec<Point>) -> Vec<Point> {
        let mut means = IndexMap::<_, (f64, f64)>::new();
        for Point { series, at, value } in points {
            let (mean, count) = means.entry((series, at.to_bits())).or_default();
            *count += 1.0;
            *mean += (value - *mean) / *count;
        }
        if means.values().any(|(_, count)| *count > 1.0) {
            self.notes.push("Rows at the same place are averaged.".into());
        }
        let point = |((series, at), (value, _))| Point { series, at: f64::from_bits(at), value };
        means.into_iter().map(point).collect()
    }

    pub(super) fn points(
        &mut self,
        mark: Mark,
        x: usize,
        y: usize,
        by: Option<usize>,
    ) -> Points<'a> {
        let series =
            self.places(by, if mark == Mark::Heatmap { MAX_HEAT_ROWS } else { MAX_SERIES });
        let along = self.along(mark, x);
        let point = |row: &Row| {
            let at = match &along {
                Along::Places(places) => places.get_index_of(label(row, Some(x)))? as f64,
                _ => self.value(row, x)?,
            };
            Some(Point {
                series: series.get_index_of(label(row, by))?,
                at,
                value: self.value(row, y)?,
            })
        };
        let mut points: Vec<_> = self.rows.iter().filter_map(point).collect();
        if mark != Mark::Scatter {
            points = self.means(points);
        }
        points
            .sort_by(|one, other| one.series.cmp(&other.series).then(one.at.total_cmp(&other.at)));
        let every = points.len().div_ceil(MAX_POINTS);
        if every > 1 && !matches!(along, Along::Places(_)) {
            self.notes.push(format!("One point in {every} is drawn."));
            points = points.into_iter().step_by(every).collect();
        }
        let is_ordered = self.is_number(x) || self.is_time(x);
        Points { along, is_ordered, series, has_series: by.is_some(), all: points }
    }
}

fn has_gaps(times: impl Iterator<Item = f64>) -> bool {
    let times: Vec<_> = times.collect();
    let gaps = || times.windows(2).map(|pair| (pair[1] - pair[0]).abs());
    gaps().fold(0.0, f64::max) > 1.5 * gaps().fold(f64::MAX, f64::min)
}

fn label(row: &Row, column: Option<usize>) -> &str {
    column.map_or("", |column| row[column].as_deref().unwrap_or("NULL"))
}
