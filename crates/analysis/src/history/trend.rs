//! A history with its levels, its normal band and its findings.

use driftbook_model::{RunLink, Trend, TrendMark, TrendPoint, units::quantities_apart};

use super::{History, MIN_RUNS, ScanConfig, Studied, Suite};
use crate::{EarlierFindings, pairing::in_brackets, stats::quantile};

/// `history` has at least one run.
pub fn trend<'a>(
    history: &'a History<'a>,
    suite: &'a Suite<'a>,
    judge: ScanConfig,
    earlier: &EarlierFindings,
) -> Trend {
    let studied = Studied::new(history, suite, judge);
    let judged = &studied.history.values;
    let mut points = Vec::new();
    for stretch in &studied.shape.stretches {
        let mut offsets: Vec<_> =
            stretch.runs.clone().map(|run| judged[run] - stretch.at(run)).collect();
        let [below, above] = [0.05, 0.95].map(|share| quantile(&mut offsets, share));
        points.extend(stretch.runs.clone().map(|run| TrendPoint {
            run: RunLink::of(history.runs[run]),
            value: history.values[run],
            adjusted: studied.measured.map(|_| judged[run]),
            level: stretch.at(run),
            low: stretch.at(run) + below,
            high: stretch.at(run) + above,
        }));
    }
    let mut findings: Vec<_> = studied.reported().map(|own| studied.finding(own, &[])).collect();
    earlier.pass_on_ids(&mut findings);
    let marks = studied.reported().zip(findings).map(|(own, (finding, _))| TrendMark {
        point: own.runs.start,
        finding: finding.id,
        change: finding.change,
        label: finding.delta_text,
        summary: finding.summary,
    });
    let now = points.last().map(|last| {
        let [low, level, high] =
            quantities_apart([last.low, last.level, last.high], &history.measure.unit);
        let band =
            if low == high { String::new() } else { format!(", and normally {low} to {high}") };
        let which =
            if studied.measured.is_some() { "Adjusted for the machines, the" } else { "The" };
        format!(" {which} level is {level}{band}.")
    });
    let short = if points.len() < MIN_RUNS {
        format!(" It takes {MIN_RUNS} runs to look for changes.")
    } else {
        String::new()
    };
    Trend {
        of: history.selector(),
        title: format!("{}{}", history.measure.benchmark.title(), in_brackets(&history.variant)),
        unit: history.measure.unit.clone(),
        summary: format!(
            "{}.{}{short}",
            history.period(&(0..points.len())),
            now.unwrap_or_default()
        ),
        marks: marks.collect(),
        points,
    }
}
