use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{RunId, TrendOf, units};

/// The measurements behind a finding, ready to draw.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Chart {
    /// What one point is.
    pub caption: String,
    /// From the bottom of the axis to its top. They enclose every point.
    pub ticks: Vec<Tick>,
    pub before: ChartSide,
    pub after: ChartSide,
    /// Where the change is, as a fraction of the way through `after`.
    pub changed_at: f64,
    /// The commit there.
    pub changed_by: Option<String>,
    /// The whole history that it is a part of.
    pub trend: Option<TrendOf>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ChartSide {
    pub label: String,
    /// In the order of history.
    pub points: Vec<Point>,
    /// How many points there were before any were left out.
    pub count: usize,
    pub level: Option<f64>,
    /// The 95% interval of the level.
    pub interval: Option<(f64, f64)>,
    /// For a profile's finding, the runs to draw its flame graph from.
    pub runs: Vec<RunId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Point {
    pub value: f64,
    /// The value in words, and its run.
    pub label: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Tick {
    pub value: f64,
    pub label: String,
}

impl Chart {
    const MAX_POINTS: usize = 300;
    const SPARK_POINTS: usize = 14;

    pub fn new(caption: &str, unit: &str, mut before: ChartSide, mut after: ChartSide) -> Self {
        before.points = evenly(&before.points, Self::MAX_POINTS);
        after.points = evenly(&after.points, Self::MAX_POINTS);
        let values = || {
            [&before, &after].into_iter().flat_map(|side| {
                let ends = side.interval.into_iter().flat_map(|(low, high)| [low, high]);
                side.points.iter().map(|point| point.value).chain(side.level).chain(ends)
            })
        };
        let low = values().reduce(f64::min).unwrap_or(0.0);
        let high = values().reduce(f64::max).unwrap_or(0.0);
        Self {
            caption: caption.into(),
            ticks: ticks(low, high, unit),
            before,
            after,
            changed_at: 0.0,
            changed_by: None,
            trend: None,
        }
    }

    /// A few values from each side, for a sparkline.
    pub fn spark(&self) -> Vec<f64> {
        let side = |side: &ChartSide| match evenly(&side.points, Self::SPARK_POINTS).as_slice() {
            [only] => vec![only.value; 2],
            points => points.iter().map(|point| point.value).collect(),
        };
        [side(&self.before), side(&self.after)].concat()
    }
}

fn evenly(points: &[Point], most: usize) -> Vec<Point> {
    let kept = points.len().min(most);
    (0..kept).map(|index| points[index * points.len() / kept].clone()).collect()
}

/// Round values, 1, 2 or 5 times a power of ten apart, from at most `low` to at least `high`.
pub fn ticks(low: f64, high: f64, unit: &str) -> Vec<Tick> {
    // A narrower axis would repeat its labels, which have three significant digits.
    let span = (high - low).max(high.abs().max(low.abs()) / 30.0);
    let rough = if span.is_normal() { span / 3.0 } else { 1.0 };
    let power = 10_f64.powf(rough.log10().floor());
    let multiple = [1.0, 2.0, 5.0].into_iter().find(|multiple| multiple * power >= rough);
    let step = multiple.unwrap_or(10.0) * power;
    let first = (low / step).floor();
    let count = ((high / step).ceil() - first).clamp(1.0, 8.0) as u8;
    (0..=count)
        .map(|index| (first + f64::from(index)) * step)
        .map(|value| Tick { value, label: units::quantity(value, unit) })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(low: f64, high: f64, unit: &str) -> Vec<String> {
        ticks(low, high, unit).into_iter().map(|tick| tick.label).collect()
    }

    #[test]
    fn ticks_are_round_and_enclose_the_values() {
        assert_eq!(labels(0.402, 0.531, "s"), ["400 ms", "450 ms", "500 ms", "550 ms"]);
        assert_eq!(labels(0.0, 100.0, "%"), ["0%", "50%", "100%"]);
    }

    #[test]
    fn a_flat_chart_still_has_an_axis() {
        assert_eq!(labels(0.0, 0.0, "B"), ["0 B", "1 B"]);
    }
}
