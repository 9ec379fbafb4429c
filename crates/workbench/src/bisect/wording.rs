//! A search's conclusion as the result that is shown and kept.

use std::time::Duration;

use driftbook_analysis::Thresholds;
use driftbook_model::{
    BisectOutcome, Bisection, CommitRange, Culprit, Finding, Severity, Time, short_commit,
    units::{change_size, change_words, count, percent_change, point_change, quantity},
};
use driftbook_runner::bisect::{self, Conclusion, Difference, Kind, Obstacle};

use super::{bench::Checkouts, target::Commits};

pub(super) fn roughly(duration: Duration) -> String {
    match duration.as_secs_f64() {
        seconds if seconds < 90.0 => format!("{:.0} s", seconds.max(1.0)),
        seconds if seconds < 5400.0 => format!("{:.0} min", seconds / 60.0),
        seconds => format!("{:.1} h", seconds / 3600.0),
    }
}

/// An estimate in percent, or for a test in points.
fn scaled(kind: Kind, size: f64) -> f64 {
    100.0 * if kind == Kind::Failure { size } else { size.exp_m1() }
}

/// Infinite from zero.
fn percent(Difference { kind, before, after, estimate, .. }: &Difference) -> f64 {
    match *kind == Kind::Failure || before == after || *before > 0.0 && *after > 0.0 {
        true => scaled(*kind, estimate.size),
        false => 100.0 * (after - before) / before.abs(),
    }
}

fn interval(difference: &Difference) -> Option<(f64, f64)> {
    let Difference { kind, before, after, estimate, .. } = difference;
    let (low, high) = estimate.interval();
    let limit = if *kind == Kind::Failure { 100.0 } else { f64::INFINITY };
    let [low, high] = [low, high].map(|own| scaled(*kind, own).clamp(-100.0, limit));
    (*kind == Kind::Failure || *before > 0.0 && *after > 0.0).then_some((low, high))
}

pub(super) fn is_worse(difference: &Difference) -> bool {
    (difference.estimate.size > 0.0) != (difference.kind == Kind::HigherIsBetter)
}

fn failures(difference: &Difference) -> [usize; 2] {
    let pairs = difference.estimate.pairs as f64;
    [difference.before, difference.after].map(|rate| (rate * pairs).round() as usize)
}

pub(super) struct Account<'a> {
    pub conclusion: &'a Conclusion,
    pub commits: &'a Commits,
    /// What the history showed.
    pub finding: Option<&'a Finding>,
    pub thresholds: &'a Thresholds,
}

impl Account<'_> {
    pub fn culprit(&self, found: &bisect::Culprit, bench: &Checkouts) -> Culprit {
        let (difference, delta) = (&found.difference, percent(&found.difference));
        let (pairs, [before, after]) = (difference.estimate.pairs, failures(difference));
        let subject = bench.wanted.subjects.get(&difference.subject);
        let level = |value| quantity(value, subject.map_or("", |own| &own.measure.unit));
        let (delta_text, levels_text) = match difference.kind {
            Kind::Failure => {
                (point_change(delta), format!("{before} → {after} failures in {pairs} runs"))
            }
            _ => (
                change_size(delta),
                format!("{} → {}", level(difference.before), level(difference.after)),
            ),
        };
        Culprit {
            commit: self.commits.get(&found.commit).into(),
            parent: found.parent.clone(),
            delta: Some(delta).filter(|delta| delta.is_finite()),
            interval: interval(difference),
            delta_text,
            levels_text,
            pairs,
            functions: Vec::new(),
            profiles: None,
        }
    }

    pub fn bisection(
        &self,
        culprits: Vec<Culprit>,
        bench: &Checkouts,
        took: Duration,
    ) -> Bisection {
        let Conclusion { ends, is_reproduced, candidates, obstacle, .. } = self.conclusion;
        let subjects = &bench.wanted.subjects;
        let subject = ends.as_ref().and_then(|ends| subjects.get(&ends.subject));
        let subject = subject.or(subjects.values().next());
        let [from, to] = self.commits.ends().map(String::from);
        let severity =
            |ends: &Difference| match percent(ends).abs() >= self.thresholds.critical_effect {
                true => Severity::Critical,
                false => Severity::Warning,
            };
        let commands = bench.executor.recipe().parts().into_iter();
        let mut bisection = Bisection {
            outcome: match (culprits.len(), candidates.len()) {
                (0, 0) => BisectOutcome::NotReproduced,
                (_, 0) => BisectOutcome::Found,
                _ => BisectOutcome::Range,
            },
            culprits,
            candidates: candidates.iter().map(|id| self.commits.get(id).into()).collect(),
            executions: bench.executions.times + 2 * bench.journal.resumed_pairs,
            range: CommitRange { from, to },
            finding: None,
            subject: subject.map(|own| own.measure.benchmark.to_string()).unwrap_or_default(),
            metric: subject.map(|own| own.measure.metric.clone()).unwrap_or_default(),
            delta: ends.as_ref().map(percent).filter(|delta| delta.is_finite()),
            severity: ends.as_ref().filter(|own| *is_reproduced && is_worse(own)).map(severity),
            is_ruled_out: !is_reproduced && obstacle.is_none() && self.is_ruled_out(),
            is_out_of_time: *obstacle == Some(Obstacle::OutOfTime),
            summary: String::new(),
            next_step: String::new(),
            notes: Vec::new(),
            commands: commands.map(|(name, text)| (name.into(), text)).collect(),
            finished_at: Time::now(),
        };
        let names = subject.map_or(["it", ""], |own| [&own.title, &own.measure.unit]);
        bisection.summary = self.summary(&bisection, names);
        bisection.next_step = self.next_step(&bisection, bench);
        bisection.notes = self.notes(&bisection, bench, took);
        bisection
    }

    /// Whether the ends differ by clearly less than the finding said, or without one than twice the minimum effect.
    fn is_ruled_out(&self) -> bool {
        let Some(ends) = &self.conclusion.ends else { return false };
        let (low, high) = interval(ends).unwrap_or_default();
        let least =
            if ends.kind == Kind::Failure { 10.0 } else { 2.0 * self.thresholds.min_effect };
        let expected = self.finding.and_then(|finding| finding.delta);
        expected.map_or(least, |delta| 0.75 * delta.abs()) > low.abs().max(high.abs())
    }

    fn summary(&self, bisection: &Bisection, [title, unit]: [&str; 2]) -> String {
        let words = |difference: &Difference| match (difference.kind, failures(difference)) {
            (Kind::Failure, [before, after]) => {
                let pairs = difference.estimate.pairs;
                format!("{title} fails in {after} of {pairs} runs, against {before} before")
            }
            _ => {
                let verb = if bisection.metric == "time" { "is" } else { "has" };
                format!(
                    "{title} {verb} {}",
                    change_words(percent(difference), &bisection.metric, unit)
                )
            }
        };
        let [from, to] = self.commits.ends().map(short_commit);
        let steps = bisection.culprits.iter().zip(&self.conclusion.culprits).enumerate();
        let mut sentences = Vec::from_iter(steps.map(|(index, (culprit, found))| {
            let function = culprit.functions.first().map(|own| {
                let side = if is_worse(&found.difference) { "grew" } else { "shrank" };
                format!(", and the function that {side} most is {}", own.title)
            });
            let (also, commit) = (if index > 0 { "also " } else { "" }, culprit.commit.describe());
            let (words, function) = (words(&found.difference), function.unwrap_or_default());
            format!("Bisecting {also}found {commit}: with it, {words}{function}.")
        }));
        let candidates = count(bisection.candidates.len(), "commit");
        let reason = match self.conclusion.obstacle {
            Some(Obstacle::Unusable) => "those in between do not build or run",
            Some(Obstacle::NoClearStep) => {
                "none stands out of the noise, so several may each add a little"
            }
            _ => "the time ran out",
        };
        let ends = self.conclusion.ends.as_ref();
        sentences.extend(match (bisection.outcome, ends) {
            (BisectOutcome::Found, _) => None,
            (BisectOutcome::Range, _) if !bisection.culprits.is_empty() => {
                Some(format!("More of the change may lie in {candidates} that it could not tell apart: {reason}."))
            }
            (BisectOutcome::Range, Some(ends)) if self.conclusion.is_reproduced => Some(format!(
                "Bisecting confirmed that {}, and left {candidates} that it could not tell apart: {reason}.",
                words(ends)
            )),
            (BisectOutcome::Range, _) => {
                let reason = if bisection.is_out_of_time { reason } else { "an end gave no results" };
                Some(format!("Bisecting stopped before it could tell whether {from} and {to} differ: {reason}."))
            }
            (BisectOutcome::NotReproduced, ends) => {
                let measured = ends.map(|ends| match (ends.kind, failures(ends), interval(ends)) {
                    (Kind::Failure, [before, after], _) => {
                        format!(": {title} failed {before} and {after} times in {} runs of each", ends.estimate.pairs)
                    }
                    (_, _, Some((low, high))) => {
                        format!(": {title} differs by {} to {}", percent_change(low), percent_change(high))
                    }
                    _ => String::new(),
                });
                let meaning = match bisection.is_ruled_out {
                    true => "That points to the machine or its environment, and not to the code",
                    false => "The machine may be the cause, but this one was too noisy to rule out the code",
                };
                Some(format!(
                    "The change was not reproduced with {from} and {to} run in turn on one machine{}. {meaning}.",
                    measured.unwrap_or_default()
                ))
            }
        });
        sentences.join(" ")
    }

    fn next_step(&self, bisection: &Bisection, bench: &Checkouts) -> String {
        let is_timing = bisection.metric == "time" && bench.executor.recipe().profile.is_none();
        match (self.conclusion.obstacle, bisection.culprits.first()) {
            (Some(Obstacle::OutOfTime), _) => "Bisect again with the same commands, and it goes on from here.".into(),
            (Some(Obstacle::Unusable), _) => "Read the commits that are left, or make the build command work on them.".into(),
            (Some(Obstacle::NoClearStep), _) => "Compare the profiles of the two ends, or bisect on a quieter machine.".into(),
            (None, Some(culprit)) => {
                let commit = short_commit(&culprit.commit.commit);
                match culprit.functions.first() {
                    Some(function) => format!("Check how {commit} affects {}.", function.title),
                    None if is_timing => format!("Read {commit}, or bisect with a profiler to name the function."),
                    None => format!("Read {commit}."),
                }
            }
            (None, None) if bisection.is_ruled_out => {
                "Look at what changed on the machine, such as its hardware, image or toolchain. If the code \
                 may be slow only there, bisect there.".into()
            }
            (None, None) => "Bisect on a quieter machine, or with a longer benchmark.".into(),
        }
    }

    fn notes(&self, bisection: &Bisection, bench: &Checkouts, took: Duration) -> Vec<String> {
        let [from, to] = self.commits.ends();
        let commits = count(self.commits.graph.between(from, to).len(), "commit");
        let [from, to] = [from, to].map(short_commit);
        let (runs, took) = (count(bisection.executions, "run"), roughly(took));
        let mut notes = vec![format!("Searched {commits} in {from}..{to} with {runs}, in {took}.")];
        if bench.journal.resumed_pairs > 0 {
            let earlier = count(2 * bench.journal.resumed_pairs, "run");
            notes.push(format!("It resumed an earlier search, which had made {earlier} of those."));
        }
        if self.commits.starts_at_fork {
            notes.push(format!(
                "The base is no ancestor of {to}, so the search began where they parted."
            ));
        }
        let unusable = Vec::from_iter(bench.journal.unusable.iter().map(|own| short_commit(own)));
        if !unusable.is_empty() {
            notes.push(format!(
                "Stepped round what does not build or run: {}.",
                unusable.join(", ")
            ));
            notes.extend(bench.last_failure.as_ref().map(|error| error.message.clone()));
        }
        notes.extend(bench.notes.iter().cloned());
        notes
    }
}
