//! A trend, and the measurements behind a finding.

use driftbook_model::{
    Change, Chart, Finding, TestTrend, Tick, Trend, TrendPoint,
    units::{count, number, quantity},
};

use super::{Axis, BETTER, INK, MUTED, NEUTRAL, Paint, Plot, WORSE, clipped};

fn paint(change: Change) -> Paint {
    match change {
        Change::Regression => WORSE,
        Change::Improvement => BETTER,
        _ => MUTED,
    }
}

pub fn trend_svg(trend: &Trend) -> String {
    let points = &trend.points;
    let x = Axis::places(points.len(), 7, |place| points[place].run.time.day().to_string());
    let y = Axis::enclosing(
        points.iter().flat_map(|point| {
            [point.value, point.adjusted.unwrap_or(point.value), point.low, point.high]
        }),
        &trend.unit,
    );
    let mut plot = Plot::new(
        &clipped(
            &format!("{} {}", trend.title, trend.of.metric.as_deref().unwrap_or_default()),
            90,
        ),
        x,
        y,
    );
    let along = |value: fn(&TrendPoint) -> f64| {
        points.iter().enumerate().flat_map(move |(place, point)| {
            [-0.5, 0.5].map(|side| (place as f64 + side, value(point)))
        })
    };
    let band: Vec<_> = along(|point| point.high).chain(along(|point| point.low).rev()).collect();
    plot.area(&band, NEUTRAL, 0.18, "The normal band: p05 to p95");
    for (place, point) in points.iter().enumerate() {
        let commit = point.run.commit_headline().unwrap_or_else(|| point.run.source.clone());
        let tip = |value: f64, which: &str| {
            let (value, time) = (quantity(value, &trend.unit), point.run.time.to_minute());
            format!("{value}{which} · {commit} · {time}")
        };
        let measured = (place as f64, point.value);
        match point.adjusted {
            Some(adjusted) => {
                plot.ring(measured, NEUTRAL, &tip(point.value, " as measured"));
                let tip = tip(adjusted, " adjusted for the machine");
                plot.dot((place as f64, adjusted), NEUTRAL, &tip);
            }
            None => plot.dot(measured, NEUTRAL, &tip(point.value, "")),
        }
    }
    if points.iter().any(|point| point.adjusted.is_some()) {
        plot.text((plot.right, 18.0), "end", MUTED, "● adjusted for the machine  ○ as measured");
    }
    plot.line(&along(|point| point.level).collect::<Vec<_>>(), INK, "");
    let mut free_from = f64::MIN;
    for mark in &trend.marks {
        let place = mark.point as f64 - 0.5;
        let has_room = plot.at((place, 0.0)).0 >= free_from;
        plot.mark(place, paint(mark.change), if has_room { &mark.label } else { "" });
        free_from = if has_room { plot.at((place, 0.0)).0 + 48.0 } else { free_from };
    }
    plot.finish()
}

pub fn test_trend_svg(trend: &TestTrend) -> String {
    let days = &trend.days;
    let y = Axis::enclosing(days.iter().map(|day| day.pass_rate).chain([90.0, 100.0]), "%");
    let mut plot = Plot::new(
        &format!("{}: pass rate by day. A red day had a failure or a flake", trend.of.subject),
        Axis::places(days.len(), 7, |place| days[place].day.to_string()),
        y,
    );
    plot.line(
        &days
            .iter()
            .enumerate()
            .map(|(place, day)| (place as f64, day.pass_rate))
            .collect::<Vec<_>>(),
        NEUTRAL,
        "",
    );
    for (place, day) in days.iter().enumerate() {
        let tip = format!(
            "{}: {}% of {}, with {}",
            day.day,
            number(day.pass_rate),
            count(day.runs, "run"),
            count(day.flakes, "flake")
        );
        plot.dot(
            (place as f64, day.pass_rate),
            if day.failures + day.flakes > 0 { WORSE } else { NEUTRAL },
            &tip,
        );
    }
    plot.finish()
}

pub fn finding_svg(finding: &Finding, chart: &Chart) -> String {
    let ends =
        [chart.ticks.first(), chart.ticks.last()].map(|tick| tick.map_or(0.0, |tick| tick.value));
    let labels = [(0.5, &chart.before), (1.5, &chart.after)]
        .map(|(value, side)| Tick { value, label: clipped(&side.label, 55) });
    let y = Axis { low: ends[0], high: ends[1], ticks: chart.ticks.clone() };
    let mut plot = Plot::new(
        &format!("{}. {}", finding.title, chart.caption),
        Axis { low: 0.0, high: 2.0, ticks: labels.into() },
        y,
    );
    for (left, side, paint) in
        [(0.0, &chart.before, NEUTRAL), (1.0, &chart.after, paint(finding.change))]
    {
        if let Some((low, high)) = side.interval {
            plot.block([left, left + 1.0], [low, high], paint, 0.16, "The interval");
        }
        if let Some(level) = side.level {
            plot.line(&[(left, level), (left + 1.0, level)], paint, "");
        }
        for (place, point) in side.points.iter().enumerate() {
            plot.dot(
                (left + (place as f64 + 0.5) / side.points.len() as f64, point.value),
                paint,
                &point.label,
            );
        }
    }
    plot.mark(
        1.0 + chart.changed_at,
        paint(finding.change),
        &format!("{} {}", chart.changed_by.as_deref().unwrap_or_default(), finding.delta_text),
    );
    plot.finish()
}
