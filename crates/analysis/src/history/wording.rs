//! A move in a history as a finding, with its evidence.

use std::{collections::HashSet, ops::Range};

use driftbook_model::{
    Change, Chart, Confidence, Digest, Effect, Evidence, Finding, FindingKind, Measure, RunInfo,
    Severity, Signal, short_commit,
    units::{count, number, percent_change, probability, quantity},
};

use super::{
    History, Studied,
    moves::{Kind, Move},
};
use crate::{
    changes::CONFIRMING_RUNS,
    draft::{Draft, Judgement, Level, Placement, direction, name_of, onset_at},
    stats::{Median, quantile},
    thresholds::{percent, reaches},
};

pub(super) const RECENT_POINTS: usize = 30;
/// A finding keeps its id while its first run moves by at most so many.
const ID_REACH: usize = 6;

impl<'a> History<'a> {
    pub(super) fn shown(&self, value: f64) -> String {
        quantity(value, &self.measure.unit)
    }

    pub(super) fn period(&self, runs: &Range<usize>) -> String {
        let [first, last] = [runs.start, runs.end - 1].map(|run| self.runs[run].order().0.day());
        format!("{}, {first} to {last}", count(runs.len(), "run"))
    }

    /// The p05, the p50 and the p95.
    pub(super) fn band(&self, runs: &Range<usize>) -> [f64; 3] {
        let mut values = self.values[runs.clone()].to_vec();
        [0.05, 0.5, 0.95].map(|share| quantile(&mut values, share))
    }

    /// A new level against the whole of the old one, and against its last points.
    pub(super) fn against(&self, earlier: &Range<usize>, new: f64) -> [Evidence; 2] {
        let recent = earlier.start.max(earlier.end.saturating_sub(RECENT_POINTS))..earlier.end;
        let ([low, _, high], [p05, p50, p95]) = (self.band(earlier), self.band(&recent));
        let is_outside = |low: f64, high: f64| !(low..=high).contains(&new);
        let (edge, name) = if new > p50 { (p95, "p95") } else { (p05, "p05") };
        let times = |of: f64, name: &str| {
            let by = match new / of {
                ratio if ratio.is_finite() && new > 0.0 && of > 0.0 => {
                    format!("{}×", number(ratio))
                }
                _ if new > of => format!("{} above", self.shown(new - of)),
                _ if new < of => format!("{} below", self.shown(of - new)),
                _ => "equal to".into(),
            };
            format!("{by} their {name} of {}", self.shown(of))
        };
        let (shown, lies) =
            (self.shown(new), if is_outside(low, high) { "outside" } else { "within" });
        let whole = format!(
            "Before ({}), p05 to p95 was {} to {}; {shown} lies {lies} that",
            self.period(earlier),
            self.shown(low),
            self.shown(high)
        );
        let last = format!(
            "Of the last {} before, {shown} is {} and {}",
            count(recent.len(), "point"),
            times(p50, "p50"),
            times(edge, name)
        );
        [
            Evidence::weighed("history", is_outside(low, high), whole),
            Evidence::weighed("recent_history", is_outside(p05, p95), last),
        ]
    }

    pub(super) fn level(
        &self,
        value: f64,
        runs: Range<usize>,
        interval: Option<(f64, f64)>,
    ) -> Level<'a> {
        Level {
            value: Some(value),
            interval,
            points: runs.map(|run| (self.runs[run], self.values[run])).collect(),
        }
    }

    /// A level is known no better than to half a tick.
    fn interval(&self, runs: &Range<usize>, tick: Option<f64>) -> Option<(f64, f64)> {
        let (low, high) = Median::of(&self.values[runs.clone()])?.interval?;
        let half = tick.unwrap_or_default() / 2.0;
        Some(((low - half).max(low.min(0.0)), high + half))
    }

    fn id(&self, own: &Move, known: &HashSet<String>) -> String {
        let Measure { benchmark, metric, unit } = self.measure;
        let (kind, reach) = match own.kind {
            Kind::Step { .. } | Kind::Unusual => (
                "step",
                ID_REACH.min(own.earlier.len().min(own.runs.len().max(CONFIRMING_RUNS)) - 1),
            ),
            Kind::Drift => ("drift", own.runs.len()),
            Kind::Noise => ("noise", 3 * ID_REACH),
        };
        let series =
            Digest::of("history").and_all([&benchmark.scope, &benchmark.name, metric, unit]);
        let series = series
            .and_all(self.place.iter().flat_map(|(key, value)| [key, value]))
            .and(kind)
            .and([u8::from(own.after > own.before)]);
        let at = |run: &RunInfo| {
            series.clone().and(run.commit_sha.as_ref().unwrap_or(&run.run_id.0)).id()
        };
        let start = own.runs.start;
        let near =
            (0..=reach).flat_map(|away| [start.checked_sub(away), Some(start + away)]).flatten();
        let mut earlier = near
            .filter(|_| !known.is_empty())
            .filter_map(|run| self.runs.get(run))
            .map(|run| at(run));
        earlier.find(|id| known.contains(id)).unwrap_or_else(|| at(self.runs[start]))
    }
}

impl Studied<'_> {
    fn change(&self, own: &Move) -> Change {
        match own.kind {
            Kind::Noise => Change::Unstable,
            Kind::Unusual => Change::Inconclusive,
            _ => direction(self.higher_is_better, own.after > own.before),
        }
    }

    pub(super) fn finding(
        &self,
        own: &Move,
        metrics: &[Self],
        known: &HashSet<String>,
    ) -> (Finding, Chart) {
        let history = self.history;
        let (Measure { benchmark, metric, unit }, start) = (history.measure, own.runs.start);
        let size = Some(own.percent()).filter(|size| size.is_finite());
        let by = size.map(|size| format!(" ({})", percent_change(size))).unwrap_or_default();
        let [before, after] = [own.before, own.after].map(|level| history.shown(level));
        let [noise_before, noise_after] = [own.before, own.after].map(number);
        let happened = match own.kind {
            Kind::Drift => format!(
                "{metric} drifted from {before} to {after}{by} over {}, starting",
                count(own.runs.len(), "run")
            ),
            Kind::Noise => {
                format!("{metric} got noisier, from ±{noise_before}% to ±{noise_after}%")
            }
            _ => format!("{metric} went from {before} to {after}{by}"),
        };
        let shown_before = start.saturating_sub(RECENT_POINTS).max(own.earlier.start)..start;
        let shown_after = start..if matches!(own.kind, Kind::Drift) {
            own.runs.end
        } else {
            own.runs.end.min(start + RECENT_POINTS)
        };
        let tick = history.tick_of(own);
        let intervals = matches!(own.kind, Kind::Step { .. })
            .then(|| history.interval(&own.earlier, tick).zip(history.interval(&own.runs, tick)))
            .flatten();
        let level_of = |level: f64, runs: &Range<usize>| {
            if matches!(own.kind, Kind::Noise) { history.band(runs)[1] } else { level }
        };
        let mut evidence = self.evidence(own, intervals);
        evidence.extend(self.going_back(own));
        evidence.extend(tick.map(|tick| history.resolution(tick)));
        let judgement = self.judge(own, &evidence);
        evidence.extend(self.related(own, metrics));
        let draft = Draft {
            signal: Signal::Benchmark,
            subject: benchmark.to_string(),
            title: benchmark.title().into(),
            identity: Vec::new(),
            metric,
            unit,
            judgement,
            before: history.level(
                level_of(own.before, &own.earlier),
                shown_before,
                intervals.map(|both| both.0),
            ),
            after: history.level(
                level_of(own.after, &own.runs),
                shown_after,
                intervals.map(|both| both.1),
            ),
            delta: size,
            delta_text: match own.kind {
                Kind::Noise => format!("±{noise_after}%"),
                _ => size.map_or("from 0".into(), percent_change),
            },
            happened,
            caption: "A point is one run's median, and the line is the level",
            evidence,
        };
        let mut at = onset_at(&history.runs, start, own.onset());
        at.range.take_if(|_| history.is_within_one_commit(own));
        let place = name_of(history.runs[start]);
        let (mut finding, mut chart) = draft.placed(Placement {
            id: history.id(own, known),
            at,
            variant: history.variant.clone(),
            labels: [
                format!("{} {place}", if start == 0 { "at" } else { "before" }),
                format!("from {place}"),
            ],
            tags: history.place.clone(),
            group: format!("run {}", history.runs[start].run_id),
        });
        if matches!(own.kind, Kind::Noise) {
            finding.levels_text = format!("±{noise_before}% → ±{noise_after}%");
        }
        if matches!(own.kind, Kind::Drift) {
            finding.compared = format!("{place} → {}", name_of(history.runs[own.runs.end - 1]));
        }
        if let Some(run) = own.undone {
            finding.recover(&format!(
                "It was {} at {}",
                self.ended(own),
                name_of(history.runs[run])
            ));
        }
        finding.interval = intervals
            .map(|(before, after)| (percent(before.1, after.0), percent(before.0, after.1)))
            .filter(|ends| ends.0.is_finite() && ends.1.is_finite());
        chart.trend = Some(history.selector());
        (finding, chart)
    }

    /// How a move that is over came to its end.
    fn ended(&self, own: &Move) -> &'static str {
        let next = self.shape.stretches.iter().find(|next| Some(next.runs.start) == own.undone);
        match next.is_some_and(|next| own.is_outweighed_by(next.end)) {
            true if !matches!(own.kind, Kind::Noise) => "outweighed by a larger change",
            _ => "undone",
        }
    }

    fn evidence(&self, own: &Move, intervals: Option<((f64, f64), (f64, f64))>) -> Vec<Evidence> {
        let (history, least) = (self.history, number(self.thresholds.min_effect));
        let supports = |check, detail: String| Evidence::new(check, Effect::Supports, detail);
        let moved =
            if own.percent().is_finite() { percent_change(own.percent()) } else { "from 0".into() };
        let mut evidence = Vec::new();
        match &own.kind {
            Kind::Noise => {
                let band = |runs| {
                    let [low, _, high] = history.band(runs).map(|value| history.shown(value));
                    format!(
                        "p05 to p95 {} {low} to {high} ({})",
                        if runs == &own.runs { "became" } else { "was" },
                        history.period(runs)
                    )
                };
                return vec![
                    supports("history", format!("Before, {}", band(&own.earlier))),
                    supports("spread", format!("Then {}", band(&own.runs))),
                ];
            }
            Kind::Drift => {
                evidence.push(supports(
                    "effect_size",
                    format!(
                        "The level moved {moved} ({}); the minimum effect is {least}%",
                        history.period(&own.runs)
                    ),
                ));
                evidence.push(supports(
                    "shape",
                    "It moved little by little: no single step explains it".into(),
                ));
            }
            Kind::Unusual => {
                let detail = format!(
                    "Only {} so far; it takes {CONFIRMING_RUNS} or more, by the noise, to make a level",
                    count(own.runs.len(), "run")
                );
                evidence.push(Evidence::new("confirmation", Effect::Missing, detail));
            }
            Kind::Step { step, since } => {
                let within = intervals
                    .map(|(before, after)| [percent(before.1, after.0), percent(before.0, after.1)])
                    .filter(|ends| ends.iter().all(|end| end.is_finite()));
                let within = within.map(|[low, high]| {
                    format!(" (95% interval {} to {})", percent_change(low), percent_change(high))
                });
                evidence.push(supports("effect_size", match since {
                    None => format!("The level moved {moved}{}; the minimum effect is {least}%", within.clone().unwrap_or_default()),
                    Some((run, level)) => format!(
                        "The level moved {moved}, which makes {} with the steps since {}; the minimum effect is {least}%",
                        percent_change(percent(*level, own.after)),
                        name_of(history.runs[*run])
                    ),
                }));
                evidence.extend(within.is_none().then(|| {
                    Evidence::new(
                        "intervals",
                        Effect::Missing,
                        "No 95% interval: it takes 6 runs at each level, and none at 0",
                    )
                }));
                evidence.push(supports(
                    "confirmation",
                    format!(
                        "The new level held for {}; so clean a division has {}",
                        history.period(&self.held(own)),
                        probability("p", step.p)
                    ),
                ));
                let [last, first] = [own.runs.start - 1, own.runs.start]
                    .map(|run| history.runs[run].commit_sha.as_deref());
                evidence.extend(first.filter(|_| first == last).map(|commit| {
                    Evidence::new(
                        "same_commit",
                        Effect::Weakens,
                        format!(
                            "{} gave both levels, so the cause may lie outside the code",
                            short_commit(commit)
                        ),
                    )
                }));
                let undoes = self.moves.iter().filter(|other| {
                    other.undone == Some(own.runs.start)
                        && !matches!(other.kind, Kind::Noise)
                        && !other.is_outweighed_by(own.after)
                });
                evidence.extend(undoes.map(|other| {
                    supports(
                        "undoes",
                        format!(
                            "It undoes the change at {}",
                            name_of(history.runs[other.runs.start])
                        ),
                    )
                }));
            }
        }
        if !own.earlier.is_empty() {
            evidence.extend(history.against(&own.earlier, own.after));
        }
        evidence
    }

    fn related(&self, own: &Move, metrics: &[Self]) -> Option<Evidence> {
        if matches!(own.kind, Kind::Noise) {
            return None;
        }
        let others: Vec<_> = metrics.iter().filter(|other| !std::ptr::eq(*other, self)).collect();
        let runs = &self.history.runs;
        let near = &runs[own.runs.start.saturating_sub(2)..runs.len().min(own.runs.start + 3)];
        let way =
            |studied: &Self, of: &Move| direction(studied.higher_is_better, of.after > of.before);
        let moved = |other: &Self| {
            let is_near = |theirs: &&Move| {
                !matches!(theirs.kind, Kind::Noise)
                    && near
                        .iter()
                        .any(|run| std::ptr::eq(*run, other.history.runs[theirs.runs.start]))
            };
            let theirs = other.moves.iter().find(is_near)?;
            let agrees = way(other, theirs) == way(self, own)
                || [way(other, theirs), way(self, own)].contains(&Change::Changed);
            let size = if theirs.percent().is_finite() {
                percent_change(theirs.percent())
            } else {
                "from 0".into()
            };
            agrees.then(|| format!("{} {size}", other.history.measure.metric))
        };
        let agreeing: Vec<_> = others.iter().filter_map(|other| moved(other)).collect();
        let names: Vec<_> =
            others.iter().map(|other| other.history.measure.metric.as_str()).collect();
        Some(match (agreeing.is_empty(), names.is_empty()) {
            (_, true) => Evidence::new(
                "related_metrics",
                Effect::Missing,
                "The benchmark has no other metric to agree with it",
            ),
            (true, _) => Evidence::new(
                "related_metrics",
                Effect::Weakens,
                format!("No other metric moved with it: {}", names.join(", ")),
            ),
            _ => Evidence::new(
                "related_metrics",
                Effect::Supports,
                format!("Other metrics moved with it: {}", agreeing.join(", ")),
            ),
        })
    }

    fn judge(&self, own: &Move, evidence: &[Evidence]) -> Judgement {
        let change = self.change(own);
        let (kind, verdict, next_step) = match (&own.kind, change) {
            (Kind::Noise, _) => (
                FindingKind::NoiseRise,
                "The runs scatter more than they did, which hides small changes.",
                "Look for a change of machine, or for new waiting or contention in the code.",
            ),
            (Kind::Unusual, _) => (
                FindingKind::Step,
                "The newest results are unusual, and may be a spike.",
                "Rerun the newest commit, or scan again after the next runs.",
            ),
            (Kind::Drift, _) => (
                FindingKind::Drift,
                "A slow drift, with no one commit to blame.",
                "Compare profiles from both ends, and look for data or state that grows.",
            ),
            _ if self.history.is_within_one_commit(own) => (
                FindingKind::Step,
                "A real step between two runs of one commit, so no commit brought it.",
                "Look for a change of machine, environment, dependencies or data between those runs.",
            ),
            (_, Change::Regression) => (
                FindingKind::Step,
                "A real step for the worse, confirmed by the runs after it.",
                "Bisect the commits of the range, or compare their profiles.",
            ),
            (_, Change::Improvement) => (
                FindingKind::Step,
                "A real step for the better, confirmed by the runs after it.",
                "Check that the benchmark still does the same work.",
            ),
            _ => (
                FindingKind::Step,
                "A real step, in a metric with no known better direction.",
                "Say which way is better: driftbook rule NAME --better lower",
            ),
        };
        let severity = match change {
            Change::Regression if matches!(own.kind, Kind::Step { since: Some(_), .. }) => {
                Severity::Info
            }
            Change::Regression if reaches(own.percent(), self.thresholds.critical_effect) => {
                Severity::Critical
            }
            Change::Regression | Change::Unstable => Severity::Warning,
            _ => Severity::Info,
        };
        let confidence = match own.kind {
            Kind::Unusual => Confidence::Low,
            Kind::Step { .. } if evidence.iter().all(|one| one.effect == Effect::Supports) => {
                Confidence::High
            }
            _ => Confidence::Medium,
        };
        Judgement {
            kind,
            change,
            severity,
            confidence,
            verdict: verdict.into(),
            next_step: next_step.into(),
        }
    }
}
