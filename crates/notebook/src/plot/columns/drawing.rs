//! From rows to the marks of a chart.

use driftbook_model::{
    Row, Time,
    units::{count, number},
};
use indexmap::{IndexMap, IndexSet};

use super::{
    Mark,
    data::{Data, as_time},
};
use crate::plot::{
    Axis, BETTER, LETTER_WIDTH, NEUTRAL, Paint, Plot, WIDTH,
    labels::{ends, told_apart},
};

const MAX_BARS: usize = 40;
const MAX_PLACES: usize = 400;
/// A longer line has no dots.
const MAX_DOTS: usize = 120;
const MAX_POINTS: usize = 3000;
const MAX_HEAT_ROWS: usize = 16;
const SERIES: [Paint; 6] = [
    BETTER,
    Paint("second", "#d9822b"),
    Paint("third", "#1c8a66"),
    Paint("fourth", "#a04fb5"),
    Paint("fifth", "#8a6d1f"),
    NEUTRAL,
];

struct Point {
    series: usize,
    /// A number, a time, or the position of a place.
    at: f64,
    value: f64,
}

/// What stands along x.
enum Along<'a> {
    Numbers,
    Times,
    /// Side by side, whatever they are.
    Places(IndexSet<&'a str>),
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

    pub(super) fn histogram(&self, x: usize) -> Plot {
        let values: Vec<_> = self.rows.iter().filter_map(|row| self.value(row, x)).collect();
        let axis = Axis::enclosing(values.iter().copied(), "");
        let bins = (axis.ticks.len() - 1) * if values.len() > 200 { 10 } else { 5 };
        let (low, width, mut counts) =
            (axis.low, (axis.high - axis.low) / bins as f64, vec![0; bins]);
        values
            .iter()
            .for_each(|value| counts[(((value - low) / width) as usize).min(bins - 1)] += 1);
        let mut plot = Plot::new(
            &format!("Rows by {}", self.columns[x].name),
            axis,
            Axis::enclosing(counts.iter().map(|count| *count as f64).chain([0.0, 3.0]), ""),
        );
        for (bin, rows) in counts.into_iter().enumerate().filter(|(_, rows)| *rows > 0) {
            let start = low + width * bin as f64;
            plot.block(
                [start, start + 0.95 * width],
                [0.0, rows as f64],
                BETTER,
                0.85,
                &format!(
                    "{} from {} to {}",
                    count(rows, "row"),
                    number(start),
                    number(start + width)
                ),
            );
        }
        plot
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

    pub(super) fn plot(&mut self, mark: Mark, x: usize, y: usize, by: Option<usize>) -> Plot {
        let series =
            self.places(by, if mark == Mark::Heatmap { MAX_HEAT_ROWS } else { SERIES.len() });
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
        let title = format!("{} by {}", self.columns[y].name, self.columns[x].name);
        let has_legend = by.is_some() && mark != Mark::Heatmap;
        Drawing { mark, along, series, points, has_legend }.plot(title)
    }
}

impl Along<'_> {
    fn axis(&self, points: &[Point]) -> Axis {
        let values = points.iter().map(|point| point.at);
        match self {
            Self::Numbers => Axis::of_numbers(values),
            Self::Times => Axis::of_times(values),
            Self::Places(places) => {
                let named = places.len().clamp(1, 10);
                let letters = ((WIDTH - 120.0) / named as f64 / LETTER_WIDTH) as usize;
                Axis::places(places.len(), named, |place| {
                    told_apart(places[place], places, letters)
                })
            }
        }
    }

    fn name(&self, at: f64) -> String {
        match self {
            Self::Numbers => number(at),
            Self::Times => Time::from_micros(at as i64).map(Time::to_minute).unwrap_or_default(),
            Self::Places(places) => places[at as usize].into(),
        }
    }
}

struct Drawing<'a> {
    mark: Mark,
    along: Along<'a>,
    series: IndexSet<&'a str>,
    /// By series, and then along x.
    points: Vec<Point>,
    has_legend: bool,
}

impl Drawing<'_> {
    fn plot(&self, mut title: String) -> Plot {
        let Self { mark, along, series, points, .. } = self;
        let values = points.iter().map(|point| point.value);
        let (low, high) = ends(values.clone());
        let up = if *mark == Mark::Heatmap {
            title += &format!(", from {} (faint) to {}", number(low), number(high));
            Axis::places(series.len(), MAX_HEAT_ROWS, |row| {
                told_apart(series[series.len() - 1 - row], series, 28)
            })
        } else {
            Axis::enclosing(values.chain((*mark == Mark::Bar).then_some(0.0)), "")
        };
        let mut plot = Plot::new(&title, along.axis(points), up);
        let heat = Axis { low, high, ticks: Vec::new() };
        for own in points.chunk_by(|one, other| one.series == other.series) {
            self.draw_series(&mut plot, own, &heat);
        }
        plot
    }

    fn draw_series(&self, plot: &mut Plot, points: &[Point], heat: &Axis) {
        let (index, all) = (points[0].series, &self.series);
        let paint = SERIES[index % SERIES.len()];
        if self.mark == Mark::Line {
            let line: Vec<_> = points.iter().map(|point| (point.at, point.value)).collect();
            plot.line(&line, paint, r#"stroke-width="1.5""#);
        }
        if self.has_legend {
            let place = (plot.left + 125.0 * index as f64, Plot::TOP - 9.0);
            plot.text(place, "start", paint, &format!("● {}", told_apart(all[index], all, 17)));
        }
        for &Point { at, value, .. } in points {
            let tip = format!("{} {}: {}", all[index], self.along.name(at), number(value));
            let tip = tip.trim();
            match self.mark {
                Mark::Bar => {
                    let width = 0.8 / all.len() as f64;
                    let edges = [index, index + 1].map(|edge| at - 0.4 + width * edge as f64);
                    plot.block(edges, [0.0, value], paint, 0.85, tip);
                }
                Mark::Heatmap => {
                    let row = (all.len() - 1 - index) as f64;
                    let opacity = 0.1 + 0.9 * heat.share(value);
                    plot.block(
                        [at - 0.48, at + 0.48],
                        [row - 0.46, row + 0.46],
                        BETTER,
                        opacity,
                        tip,
                    );
                }
                Mark::Line if points.len() > MAX_DOTS => (),
                _ => plot.dot((at, value), paint, tip),
            }
        }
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
