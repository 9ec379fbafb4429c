//! A move in a history as a finding.

use std::ops::Range;

use driftbook_model::{
    Change, Chart, Confidence, Digest, Effect, Evidence, Finding, FindingKind, HistoryFacts,
    MachineEvidence, Measure, Reach, SeriesKey, Severity, Signal,
    units::{change_words, count, number},
};

use super::{
    History, Studied,
    baseline::RECENT_POINTS,
    evidence::interval_of_change,
    moves::{Kind, Move},
};
use crate::{
    changes::CONFIRMING_RUNS,
    draft::{
        Draft, Judgement, Placement, around, change_text, direction, name_of, onset_at,
        order_in_doubt, reach, severity, went, went_noting,
    },
    thresholds::reaches,
};

/// A finding keeps its id while its first run moves by at most so many.
const ID_REACH: usize = 6;

impl History<'_> {
    fn id(&self, own: &Move) -> (String, Option<Reach>) {
        let Measure { benchmark, metric, unit } = self.measure;
        let (kind, distance) = match own.kind {
            Kind::Step { .. } | Kind::Unusual => (
                "step",
                ID_REACH.min(own.earlier.len().min(own.runs.len().max(CONFIRMING_RUNS)) - 1),
            ),
            Kind::Drift => ("drift", own.runs.len()),
            Kind::Noise => ("noise", 3 * ID_REACH),
        };
        let series = |has_host: bool| {
            let place = self.place.iter().filter(|(key, _)| has_host || *key != SeriesKey::HOST);
            Digest::of("history")
                .and_all([&benchmark.scope, &benchmark.name, metric, unit])
                .and_all(place.flat_map(|(key, value)| [key, value]))
                .and(kind)
                .and([u8::from(own.after > own.before)])
        };
        // Format 1 left the host out of most ids, and decisions on those still hold.
        let (own_series, without_host) =
            (series(true), self.place.contains_key(SeriesKey::HOST).then(|| series(false)));
        let ids_at = |anchor: &str| {
            Vec::from_iter(
                [&own_series]
                    .into_iter()
                    .chain(&without_host)
                    .map(|series| series.clone().and(anchor).id()),
            )
        };
        let id = own_series.clone().and(self.runs[own.runs.start].anchor()).id();
        (id, reach(around(&self.runs, own.runs.start, distance), ids_at))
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

    /// What follows the benchmark's name: `got 23% slower (412 ms → 508 ms)`, saying so where that is adjusted.
    pub(super) fn went(&self, percent: f64, levels: [f64; 2]) -> String {
        let Measure { metric, unit, .. } = self.history.measure;
        match self.measured {
            _ if self.is_common_level() => {
                format!("together got {}", change_words(percent, metric, "s"))
            }
            Some(_) => went_noting(percent, metric, unit, levels, ", adjusted for the machines"),
            None => went(percent, metric, unit, levels),
        }
    }

    pub(super) fn finding(&self, own: &Move, metrics: &[Self]) -> (Finding, Chart) {
        let history = &self.history;
        let (Measure { benchmark, metric, unit }, start) = (history.measure, own.runs.start);
        let size = own.percent();
        let facts = self.facts(own);
        let [noise_before, noise_after] = [own.before, own.after].map(number);
        let went = self.went(size, [own.before, own.after]);
        let happened = match own.kind {
            Kind::Drift => {
                format!("gradually {went} over {}, starting", count(own.runs.len(), "run"))
            }
            Kind::Noise => {
                format!("{metric} got noisier, from ±{noise_before}% to ±{noise_after}%")
            }
            Kind::Step { .. } | Kind::Unusual => went,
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
        let is_step = matches!(own.kind, Kind::Step { .. } | Kind::Unusual);
        evidence.extend(is_step.then(|| order_in_doubt(&history.runs, start)).flatten());
        evidence.extend(self.of_machines(own, &facts));
        let judgement = self.judge(own, &facts, &evidence);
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
            delta: size.is_finite().then_some(size),
            delta_text: match own.kind {
                Kind::Noise => format!("±{noise_after}%"),
                _ => change_text(size),
            },
            happened,
            caption: match self.measured {
                _ if self.is_common_level() => {
                    "A point is the typical benchmark's time in one run, in percent of what it was at first"
                }
                Some(_) => {
                    "A point is one run's median, adjusted for its machine, and the line is the level"
                }
                None => "A point is one run's median, and the line is the level",
            },
            evidence,
        };
        let mut at = onset_at(&history.runs, start, own.onset());
        at.range.take_if(|_| history.is_within_one_commit(own));
        let place = name_of(history.runs[start]);
        let (id, reach) = history.id(own);
        let (mut finding, mut chart) = draft.placed(Placement {
            id,
            reach,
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
        if own.is_return && finding.change == Change::Regression {
            finding.recover("It only ends a dip, and is no slowdown from the usual level");
        }
        finding.history = Some(facts);
        finding.interval = intervals.and_then(interval_of_change);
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

    fn judge(&self, own: &Move, facts: &HistoryFacts, evidence: &[Evidence]) -> Judgement {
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
                "It changed little by little, so no single commit is to blame.",
                "Compare profiles from both ends, and look for data or state that grows.",
            ),
            _ if own.is_return => (
                FindingKind::Step,
                "Some recent runs were unusual, but it is back to normal.",
                "Nothing, unless those runs should be removed.",
            ),
            _ if self.history.is_within_one_commit(own) => (
                FindingKind::Step,
                "The change is real, but it came between two runs of one commit, so no commit caused it.",
                "Look for a change of machine, environment, dependencies or data between those runs.",
            ),
            _ if matches!(facts.machine_evidence, Some(MachineEvidence::MachineChanged { .. })) => {
                (
                    FindingKind::Step,
                    "It changed when the machine did, so the code is an unlikely cause.",
                    "Nothing, if the new machine is meant to stay. To be sure, measure both commits on one machine.",
                )
            }
            _ if facts.suite_move.is_some() => (
                FindingKind::Step,
                "The whole suite moved at once. The cause may be the machine, or code that all benchmarks use.",
                "Measure the commits before and after on one machine. That settles which it is.",
            ),
            (_, Change::Regression) => (
                FindingKind::Step,
                "It is a real change for the worse, and later runs confirm it.",
                "Bisect the commits of the range, or compare their profiles.",
            ),
            (_, Change::Improvement) => (
                FindingKind::Step,
                "It is a real change for the better, and later runs confirm it.",
                "Check that the benchmark still does the same work.",
            ),
            _ => (
                FindingKind::Step,
                "It is a real change, but nothing says whether higher or lower is better.",
                "Say which way is better: driftbook rule NAME --better lower",
            ),
        };
        let severity = match change {
            Change::Regression if matches!(own.kind, Kind::Step { since: Some(_), .. }) => {
                Severity::Info
            }
            _ => severity(change, reaches(own.percent(), self.thresholds.critical_effect)),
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
