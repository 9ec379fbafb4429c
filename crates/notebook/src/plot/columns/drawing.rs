//! From points to the marks of a chart.

use std::collections::HashMap;

use driftbook_model::{Time, units::count};
use indexmap::IndexSet;

use super::{
    ChartSpec, Mark,
    points::{Along, MAX_SERIES, Point, Points},
};
use crate::{
    NumberFormat,
    plot::{
        Axis, BETTER, LETTER_WIDTH, Layout, NEUTRAL, Paint, Plot,
        labels::{distinct, ends},
    },
};

/// A longer line has no dots.
const MAX_DOTS: usize = 120;
/// What the upright axis and the margins take of the width, at most.
const MARGINS: f64 = 120.0;
const MIN_LETTERS: usize = 8;
const MAX_LETTERS: usize = 24;
const SERIES: [Paint; MAX_SERIES] = [
    BETTER,
    Paint("second", "#d9822b"),
    Paint("third", "#1c8a66"),
    Paint("fourth", "#a04fb5"),
    Paint("fifth", "#8a6d1f"),
    NEUTRAL,
];

pub struct Style<'a> {
    pub spec: &'a ChartSpec,
    pub title: &'a str,
    pub x_format: NumberFormat,
    pub y_format: NumberFormat,
}

impl Style<'_> {
    fn layout(&self, width: f64) -> Layout<'_> {
        let [below, beside] =
            [&self.spec.x_label, &self.spec.y_label].map(|own| own.as_deref().unwrap_or_default());
        Layout { width, below, beside, ..Layout::new(self.title) }
    }

    pub fn histogram(&self, values: Vec<f64>, width: f64) -> String {
        let axis = Axis::enclosing(values.iter().copied(), "").formatted(&self.x_format);
        let bins = (axis.ticks.len() - 1) * if values.len() > 200 { 10 } else { 5 };
        let (low, step, mut counts) =
            (axis.low, (axis.high - axis.low) / bins as f64, vec![0; bins]);
        for value in values {
            counts[(((value - low) / step) as usize).min(bins - 1)] += 1;
        }
        let up = Axis::enclosing(counts.iter().map(|count| *count as f64).chain([0.0, 3.0]), "");
        let mut plot = Plot::laid_out(&self.layout(width), axis, up);
        for (bin, rows) in counts.into_iter().enumerate().filter(|(_, rows)| *rows > 0) {
            let start = low + step * bin as f64;
            let [from, to] = [start, start + step].map(|edge| self.x_format.of(edge));
            let tip = format!("{} from {from} to {to}", count(rows, "row"));
            plot.block([start, start + 0.95 * step], [0.0, rows as f64], BETTER, 0.85, &tip);
        }
        plot.finish()
    }
}

fn longest(names: &IndexSet<&str>) -> usize {
    names.iter().map(|name| name.chars().count()).max().unwrap_or(0)
}

pub struct Drawing<'a> {
    pub mark: Mark,
    pub points: &'a Points<'a>,
    pub style: &'a Style<'a>,
    pub width: f64,
}

impl Drawing<'_> {
    /// How many letters fit under each of so many places.
    fn room(&self, places: usize) -> usize {
        (((self.width - MARGINS) / places.max(1) as f64 / LETTER_WIDTH) as usize).saturating_sub(1)
    }

    fn is_stacked(&self) -> bool {
        self.mark == Mark::Bar && self.style.spec.stacked == Some(true)
    }

    /// The names of the bars, if those lie horizontally.
    fn horizontal_bars(&self) -> Option<&IndexSet<&str>> {
        let Along::Places(places) = &self.points.along else { return None };
        let is_crowded = !self.points.is_ordered && longest(places) > self.room(places.len());
        (self.mark == Mark::Bar && self.style.spec.horizontal.unwrap_or(is_crowded))
            .then_some(places)
    }

    /// A row for each name, the first at the top.
    fn rows(&self, names: &IndexSet<&str>) -> Axis {
        let labels = distinct(names, (0.42 * self.width / LETTER_WIDTH) as usize);
        let axis = Axis::places(names.len(), names.len().max(1), |row| labels[row].clone());
        Axis { low: axis.high, high: axis.low, ..axis }
    }

    fn across(&self) -> Axis {
        let values = self.points.all.iter().map(|point| point.at);
        match &self.points.along {
            Along::Numbers => Axis::of_numbers(values).formatted(&self.style.x_format),
            Along::Times => Axis::of_times(values),
            Along::Places(places) => {
                let must_name_all = self.mark == Mark::Bar && !self.points.is_ordered;
                let letters = self.room(places.len());
                let letters = letters.max(if must_name_all { MIN_LETTERS } else { MAX_LETTERS });
                let mut labels = distinct(places, letters);
                for (label, place) in labels.iter_mut().zip(places) {
                    *label = self.formatted(place).unwrap_or(label.clone());
                }
                let most = (self.room(1) + 1) / (longest(places).min(letters) + 1);
                Axis::places(places.len(), most.max(1), |place| labels[place].clone())
            }
        }
    }

    /// A place that is a number, where x has a format.
    fn formatted(&self, place: &str) -> Option<String> {
        let format = Some(&self.style.x_format).filter(|own| **own != NumberFormat::default())?;
        Some(format.of(place.parse().ok()?))
    }

    fn tip(&self, &Point { series, at, value }: &Point) -> String {
        let place = match &self.points.along {
            Along::Numbers => self.style.x_format.of(at),
            Along::Times => Time::from_micros(at as i64).map(Time::to_minute).unwrap_or_default(),
            Along::Places(places) => places[at as usize].into(),
        };
        let tip =
            format!("{} {place}: {}", self.points.series[series], self.style.y_format.of(value));
        tip.trim().into()
    }

    /// Where each point's bar starts and ends. Negative values are stacked below zero.
    fn spans(&self) -> Vec<[f64; 2]> {
        let mut totals = HashMap::<_, f64>::new();
        let span = |point: &Point| {
            let total = totals.entry((point.at.to_bits(), point.value < 0.0)).or_default();
            let start = if self.is_stacked() { *total } else { 0.0 };
            *total = start + point.value;
            [start, *total]
        };
        self.points.all.iter().map(span).collect()
    }

    fn frame(&self, spans: &[[f64; 2]], heat: &Axis) -> Plot {
        let (Points { series, has_series, .. }, format) = (self.points, &self.style.y_format);
        let mut layout = self.style.layout(self.width);
        if self.mark == Mark::Heatmap {
            let [low, high] = [heat.low, heat.high].map(|end| format.of(end));
            layout.legend.push((BETTER, format!("from {low} (faint) to {high}")));
            return Plot::laid_out(&layout, self.across(), self.rows(series));
        } else if *has_series {
            let names = distinct(series, 32).into_iter().map(|name| format!("● {name}"));
            layout.legend = SERIES.into_iter().zip(names).collect();
        }
        let reach =
            spans.iter().map(|[_, end]| *end).chain((self.mark == Mark::Bar).then_some(0.0));
        let numbers = Axis::enclosing(reach, "").formatted(format);
        let Some(names) = self.horizontal_bars() else {
            return Plot::laid_out(&layout, self.across(), numbers);
        };
        let bars = if self.is_stacked() { 1 } else { series.len() };
        let layout = Layout {
            inner_height: names.len().max(1) as f64 * (14.0 + 6.0 * bars as f64),
            below: layout.beside,
            beside: layout.below,
            is_horizontal: true,
            ..layout
        };
        Plot::laid_out(&layout, numbers, self.rows(names))
    }

    pub fn plot(&self) -> Plot {
        let (all, spans) = (&self.points.all, self.spans());
        let (low, high) = ends(all.iter().map(|point| point.value));
        let heat = Axis { low, high, ticks: Vec::new() };
        let (mut plot, is_horizontal) =
            (self.frame(&spans, &heat), self.horizontal_bars().is_some());
        let mut spans = spans.into_iter();
        for points in all.chunk_by(|one, other| one.series == other.series) {
            let series = points[0].series;
            let paint = SERIES[series % MAX_SERIES];
            if self.mark == Mark::Line {
                let line: Vec<_> = points.iter().map(|point| (point.at, point.value)).collect();
                plot.line(&line, paint, r#"stroke-width="1.5""#);
            }
            let (slot, slots) =
                if self.is_stacked() { (0, 1) } else { (series, self.points.series.len()) };
            for (point, span) in points.iter().zip(&mut spans) {
                let (&Point { at, value, .. }, tip) = (point, self.tip(point));
                let edges =
                    [slot, slot + 1].map(|edge| at - 0.4 + 0.8 * edge as f64 / slots as f64);
                match self.mark {
                    Mark::Bar if is_horizontal => plot.block(span, edges, paint, 0.85, &tip),
                    Mark::Bar => plot.block(edges, span, paint, 0.85, &tip),
                    Mark::Heatmap => {
                        let (row, opacity) = (series as f64, 0.1 + 0.9 * heat.share(value));
                        let edges = [at - 0.48, at + 0.48];
                        plot.block(edges, [row - 0.46, row + 0.46], BETTER, opacity, &tip);
                    }
                    Mark::Line if points.len() > MAX_DOTS => (),
                    _ => plot.dot((at, value), paint, &tip),
                }
            }
        }
        plot
    }
}
