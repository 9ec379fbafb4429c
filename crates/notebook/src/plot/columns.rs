//! A chart of a result's columns.

use driftbook_model::{
    Column, ColumnKind, Error, Result, Row, Time,
    units::{count, number},
};
use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};
use ts_rs::TS;

use super::{Axis, BETTER, LETTER_WIDTH, Paint, Plot, WIDTH, labels::told_apart};

const MOST_BARS: usize = 40;
const MOST_POINTS: usize = 3000;
const MOST_HEAT_ROWS: usize = 16;
const SERIES: [Paint; 6] = [
    BETTER,
    Paint("second", "#d9822b"),
    Paint("third", "#1c8a66"),
    Paint("fourth", "#a04fb5"),
    Paint("fifth", "#8a6d1f"),
    Paint("neutral", "#858ea0"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS, Display, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
#[ts(rename = "ChartKind")]
pub enum Mark {
    Line,
    Bar,
    Scatter,
    Histogram,
    Heatmap,
}

/// What is left out is guessed from the columns.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct ChartSpec {
    /// The name of a cell.
    pub of: String,
    pub mark: Option<Mark>,
    pub x: Option<String>,
    /// The numbers. In a heat map they are the colour.
    pub y: Option<String>,
    /// A series for each of its values, or the rows of a heat map. Empty for none.
    pub by: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct DrawnChart {
    /// With every guess filled in.
    pub spec: ChartSpec,
    pub columns: Vec<String>,
    pub svg: String,
    /// What was averaged or left out.
    pub notes: Vec<String>,
}

struct Data<'a> {
    columns: &'a [Column],
    rows: &'a [Row],
    notes: Vec<String>,
}

fn as_time(text: &str) -> Option<f64> {
    text.get(4..5)
        .filter(|dash| *dash == "-")
        .and_then(|_| text.parse::<Time>().ok())
        .map(|time| time.micros() as f64)
}

impl<'a> Data<'a> {
    fn texts(&self, column: usize) -> impl Iterator<Item = &'a str> + use<'a> {
        self.rows.iter().filter_map(move |row| row[column].as_deref())
    }

    fn is_number(&self, column: usize) -> bool {
        self.columns[column].kind == ColumnKind::Number
    }

    fn is_time(&self, column: usize) -> bool {
        !self.is_number(column)
            && self.texts(column).next().is_some()
            && self.texts(column).take(100).all(|text| as_time(text).is_some())
    }

    fn distinct(&self, column: usize) -> usize {
        self.texts(column).collect::<IndexSet<_>>().len()
    }

    fn value(&self, row: &Row, column: usize) -> Option<f64> {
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
    fn guess(&self, spec: &ChartSpec) -> Result<(Mark, usize, Option<usize>, Option<usize>)> {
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
        Ok((mark, x, y.filter(|_| mark != Mark::Histogram), by.filter(|_| mark != Mark::Histogram)))
    }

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

    /// For each place along x and each series, the mean of y. `place` gives a row's place.
    fn means(
        &mut self,
        place: impl Fn(&Self, &Row) -> Option<f64>,
        y: usize,
        by: Option<usize>,
        series: &IndexSet<&str>,
    ) -> Vec<(usize, f64, f64)> {
        let mut sums = IndexMap::<_, (f64, f64)>::new();
        for row in self.rows {
            if let (Some(own), Some(x), Some(y)) =
                (series.get_index_of(label(row, by)), place(self, row), self.value(row, y))
            {
                let (mean, count) = sums.entry((own, x.to_bits())).or_default();
                *count += 1.0;
                *mean += (y - *mean) / *count;
            }
        }
        self.notes.extend(
            sums.values()
                .any(|(_, count)| *count > 1.0)
                .then(|| "Rows at the same place are averaged.".into()),
        );
        sums.into_iter().map(|((own, x), (mean, _))| (own, f64::from_bits(x), mean)).collect()
    }

    fn histogram(&mut self, x: usize) -> Plot {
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

    fn plot(&mut self, mark: Mark, x: usize, y: usize, by: Option<usize>) -> Plot {
        let series =
            self.places(by, if mark == Mark::Heatmap { MOST_HEAT_ROWS } else { SERIES.len() });
        let is_continuous =
            matches!(mark, Mark::Line | Mark::Scatter) && (self.is_number(x) || self.is_time(x));
        let places = if is_continuous {
            IndexSet::new()
        } else {
            self.places(Some(x), if mark == Mark::Bar { MOST_BARS } else { 10 * MOST_BARS })
        };
        let is_spaced_evenly = !is_continuous
            && self.is_time(x)
            && has_gaps(places.iter().filter_map(|place| as_time(place)));
        self.notes.extend(
            is_spaced_evenly.then(|| {
                "Times are drawn side by side, though the gaps between them differ.".into()
            }),
        );
        let place = |data: &Self, row: &Row| {
            if is_continuous {
                data.value(row, x)
            } else {
                places.get_index_of(label(row, Some(x))).map(|place| place as f64)
            }
        };
        let mut points = match mark {
            Mark::Scatter => self
                .rows
                .iter()
                .filter_map(|row| {
                    Some((
                        series.get_index_of(label(row, by))?,
                        place(self, row)?,
                        self.value(row, y)?,
                    ))
                })
                .collect(),
            _ => self.means(place, y, by, &series),
        };
        points.sort_by(|one, other| one.0.cmp(&other.0).then(one.1.total_cmp(&other.1)));
        let every = if is_continuous { points.len().div_ceil(MOST_POINTS).max(1) } else { 1 };
        self.notes.extend((every > 1).then(|| format!("One point in {every} is drawn.")));
        let points: Vec<_> = points.into_iter().step_by(every).collect();

        let named = places.len().clamp(1, 10);
        let along = match is_continuous {
            true if self.is_number(x) => Axis::of_numbers(points.iter().map(|point| point.1)),
            true => Axis::of_times(points.iter().map(|point| point.1)),
            false => Axis::places(places.len(), named, |place| {
                told_apart(
                    places[place],
                    &places,
                    ((WIDTH - 120.0) / named as f64 / LETTER_WIDTH) as usize,
                )
            }),
        };
        let values = || points.iter().map(|point| point.2);
        let up = match mark {
            Mark::Heatmap => Axis::places(series.len(), MOST_HEAT_ROWS, |row| {
                told_apart(series[series.len() - 1 - row], &series, 28)
            }),
            _ => Axis::enclosing(values().chain((mark == Mark::Bar).then_some(0.0)), ""),
        };
        let (low, high) =
            (values().reduce(f64::min).unwrap_or(0.0), values().reduce(f64::max).unwrap_or(0.0));
        let scale = if mark == Mark::Heatmap {
            format!(", from {} (faint) to {}", number(low), number(high))
        } else {
            String::new()
        };
        let mut plot = Plot::new(
            &format!("{} by {}{scale}", self.columns[y].name, self.columns[x].name),
            along,
            up,
        );
        for own in points.chunk_by(|one, other| one.0 == other.0) {
            let (index, paint) = (own[0].0, SERIES[own[0].0 % SERIES.len()]);
            if mark == Mark::Line {
                plot.line(
                    &own.iter().map(|point| (point.1, point.2)).collect::<Vec<_>>(),
                    paint,
                    r#"stroke-width="1.5""#,
                );
            }
            if by.is_some() && mark != Mark::Heatmap {
                plot.text(
                    (plot.left + 125.0 * index as f64, Plot::TOP - 9.0),
                    "start",
                    paint,
                    &format!("● {}", told_apart(series[index], &series, 17)),
                );
            }
            for &(_, at, value) in own {
                let place = match places.get_index(at as usize) {
                    Some(name) => name.to_string(),
                    None if self.is_number(x) => number(at),
                    None => Time::from_micros(at as i64).map(Time::to_minute).unwrap_or_default(),
                };
                let (tip, width, row) = (
                    format!("{} {place}: {}", series[index], number(value)),
                    0.8 / series.len() as f64,
                    (series.len() - 1 - index) as f64,
                );
                match mark {
                    Mark::Bar => plot.block(
                        [index, index + 1].map(|edge| at - 0.4 + width * edge as f64),
                        [0.0, value],
                        paint,
                        0.85,
                        tip.trim(),
                    ),
                    Mark::Heatmap => plot.block(
                        [at - 0.48, at + 0.48],
                        [row - 0.46, row + 0.46],
                        BETTER,
                        0.1 + 0.9 * Axis { low, high, ticks: Vec::new() }.share(value),
                        tip.trim(),
                    ),
                    Mark::Line if own.len() > 120 => (),
                    _ => plot.dot((at, value), paint, tip.trim()),
                }
            }
        }
        plot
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

pub fn draw_chart(spec: &ChartSpec, columns: &[Column], rows: &[Row]) -> Result<DrawnChart> {
    let mut data = Data { columns, rows, notes: Vec::new() };
    let (mark, x, y, by) = data.guess(spec)?;
    let plot = match y {
        Some(y) => data.plot(mark, x, y, by),
        None => data.histogram(x),
    };
    let empty = rows.iter().filter(|row| data.value(row, y.unwrap_or(x)).is_none()).count();
    data.notes
        .extend((empty > 0).then(|| format!("Left out, with no number: {}.", count(empty, "row"))));
    let name = |column: Option<usize>| column.map(|column| columns[column].name.clone());
    Ok(DrawnChart {
        spec: ChartSpec {
            of: spec.of.clone(),
            mark: Some(mark),
            x: name(Some(x)),
            y: name(y),
            by: name(by),
        },
        columns: columns.iter().map(|column| column.name.clone()).collect(),
        svg: plot.finish(),
        notes: data.notes,
    })
}
