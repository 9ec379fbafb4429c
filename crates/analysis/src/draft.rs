//! What every detector's finding has in common: its id, its place in history, its summary.

use std::ops::Range;

use driftbook_model::{
    At, Change, Chart, ChartSide, CommitRange, Confidence, Digest, Evidence, Finding, FindingKind,
    Point, Reach, RunInfo, Severity, Signal, Tags, short_commit,
    units::{change_size, change_words, percent_change, quantities_apart, quantity},
};

use crate::pairing::{Pair, in_brackets};

/// A detector's conclusion about one subject.
pub(crate) struct Judgement {
    pub kind: FindingKind,
    pub change: Change,
    pub severity: Severity,
    pub confidence: Confidence,
    pub verdict: String,
    pub next_step: String,
}

/// What one side measured: its level, and the values behind it with their runs.
pub(crate) struct Level<'a> {
    pub value: Option<f64>,
    pub interval: Option<(f64, f64)>,
    pub points: Vec<(&'a RunInfo, f64)>,
}

pub(crate) struct Draft<'a> {
    pub signal: Signal,
    pub subject: String,
    pub title: String,
    /// What tells this subject from others that are shown by the same name. A history makes its own ids, and has none.
    pub identity: Vec<&'a str>,
    pub metric: &'a str,
    pub unit: &'a str,
    pub judgement: Judgement,
    pub before: Level<'a>,
    pub after: Level<'a>,
    pub delta: Option<f64>,
    pub delta_text: String,
    /// What happened, completing a sentence that starts with the subject.
    pub happened: String,
    /// What one point of the chart is.
    pub caption: &'a str,
    pub evidence: Vec<Evidence>,
}

/// Where a finding stands, and what it is known by.
pub(crate) struct Placement {
    pub id: String,
    pub reach: Option<Reach>,
    pub at: At,
    /// What its title needs to tell it from others of its subject.
    pub variant: Tags,
    /// Of the old side and the new.
    pub labels: [String; 2],
    pub tags: Tags,
    /// Its group, should it have no range of commits.
    pub group: String,
}

pub(crate) fn direction(higher_is_better: Option<bool>, rose: bool) -> Change {
    match higher_is_better {
        Some(higher) if higher == rose => Change::Improvement,
        Some(_) => Change::Regression,
        None => Change::Changed,
    }
}

/// `is_large` says whether the change would be critical as a regression.
pub(crate) fn severity(change: Change, is_large: bool) -> Severity {
    match change {
        Change::Regression if is_large => Severity::Critical,
        Change::Regression | Change::Unstable => Severity::Warning,
        _ => Severity::Info,
    }
}

/// `+23.2%`, `1,173×` from twice as much on, or `from 0` for a change that is infinite.
pub(crate) fn change_text(percent: f64) -> String {
    if (f64::MIN..100.0).contains(&percent) {
        percent_change(percent)
    } else {
        change_size(percent)
    }
}

/// What follows a benchmark's name: `got 23% slower (412 ms → 508 ms)`, `has 9.7% less throughput (…)`.
pub(crate) fn went(percent: f64, metric: &str, unit: &str, levels: [f64; 2]) -> String {
    went_noting(percent, metric, unit, levels, "")
}

/// `note` follows the levels.
pub(crate) fn went_noting(
    percent: f64,
    metric: &str,
    unit: &str,
    [before, after]: [f64; 2],
    note: &str,
) -> String {
    let [from, to] = quantities_apart([before, after], unit);
    // A share of zero or of a negative value says nothing.
    if before <= 0.0 || after <= 0.0 {
        return format!("{metric} went from {from} to {to}{note}");
    }
    let verb = if (metric, unit) == ("time", "s") { "got" } else { "has" };
    format!("{verb} {} ({from} → {to}{note})", change_words(percent, metric, unit))
}

/// `near` has the runs at which the change could as well have begun, nearest first, and `id_at` gives the ids
/// that it may have had at one.
pub(crate) fn reach<'a, Ids: IntoIterator<Item = String>>(
    near: impl Iterator<Item = &'a RunInfo>,
    id_at: impl Fn(&str) -> Ids,
) -> Option<Reach> {
    let near: Vec<_> = near.collect();
    let times = || near.iter().map(|run| run.time());
    Some(Reach {
        from: times().min()?,
        to: times().max()?,
        ids: near.iter().flat_map(|run| id_at(run.anchor())).collect(),
    })
}

/// The runs at most `distance` from `runs[middle]`, nearest first.
pub(crate) fn around<'a>(
    runs: &[&'a RunInfo],
    middle: usize,
    distance: usize,
) -> impl Iterator<Item = &'a RunInfo> {
    let others =
        (1..=distance).flat_map(move |away| [middle.checked_sub(away), Some(middle + away)]);
    [middle].into_iter().chain(others.flatten()).filter_map(|run| runs.get(run).copied())
}

/// Where the commit of `runs[first]` may not be the first of those that share its time.
pub(crate) fn order_in_doubt(runs: &[&RunInfo], first: usize) -> Option<Evidence> {
    let detail = "Several commits have the same time and their order is unknown, so any commit in the range may be the cause";
    runs.iter()
        .any(|run| run.is_tied_with(runs[first]))
        .then(|| Evidence::weakens("commit_order", detail))
}

/// Its commit, else its file.
pub(crate) fn origin_of(run: &RunInfo) -> &str {
    run.commit_sha.as_deref().map_or(run.source.as_str(), short_commit)
}

/// Its commit, else its time.
pub(crate) fn name_of(run: &RunInfo) -> String {
    run.commit_sha
        .as_deref()
        .map_or_else(|| run.time().to_minute(), |commit| short_commit(commit).into())
}

/// A change that most likely began with the run `first`, and may have with any of `plausible`.
pub(crate) fn onset_at(runs: &[&RunInfo], first: usize, plausible: Range<usize>) -> At {
    let plausible = with_ties(runs, plausible);
    let to = runs[plausible.end - 1].commit_sha.as_ref();
    let earliest = runs[plausible.start].commit_sha.as_ref();
    let from = runs[..plausible.start]
        .iter()
        .rev()
        .filter_map(|run| run.commit_sha.as_ref())
        .find(|from| ![to, earliest].contains(&Some(from)));
    At {
        run_id: runs[first].run_id.clone(),
        commit: runs[first].commit_sha.clone(),
        time: runs[first].time(),
        range: from.zip(to).map(|(from, to)| CommitRange { from: from.clone(), to: to.clone() }),
    }
}

/// Commits of an unknown order are in a range all together, which then ends at the run after them.
fn with_ties(runs: &[&RunInfo], plausible: Range<usize>) -> Range<usize> {
    let tied = |own: usize| {
        let day = runs.iter().enumerate().filter(move |(_, run)| run.is_tied_with(runs[own]));
        day.map(|(at, _)| at)
    };
    let start = tied(plausible.start).fold(plausible.start, usize::min);
    let last = tied(plausible.end - 1).map(|at| at.max(plausible.end - 1) + 1).max();
    start..last.map_or(plausible.end, |last| runs.len().min(last + 1))
}

impl Draft<'_> {
    /// For a change that `commit` did not cause, since it ran both before and after.
    pub fn clear_commit(&mut self, commit: &str, at: &mut At) {
        (at.commit, at.range) = (None, None);
        let detail = format!(
            "The commit {} ran both before and after the change, so it is not the cause",
            short_commit(commit)
        );
        self.evidence.push(Evidence::weakens("same_commit", detail));
        if self.judgement.change != Change::Improvement {
            self.judgement.next_step =
                "Look outside the code: at the runner, a service, a dependency that is not pinned, or the date.".into();
        }
    }

    pub fn finish(self, pair: &Pair) -> (Finding, Chart) {
        let at = self.locate(pair);
        self.finish_at(pair, at)
    }

    pub fn finish_at(self, pair: &Pair, at: At) -> (Finding, Chart) {
        let sides = pair.sides;
        let id = Digest::of("finding").and(&sides.id).and(self.signal.to_string());
        let placement = Placement {
            id: id
                .and_all(&self.identity)
                .and(self.metric)
                .and(self.unit)
                .and(in_brackets(&pair.variant))
                .id(),
            reach: None,
            at,
            variant: pair.variant.clone(),
            labels: [sides.base.label.clone(), sides.new.label.clone()],
            tags: pair.shared_tags(),
            group: sides.id.clone(),
        };
        self.placed(placement)
    }

    pub fn placed(
        mut self,
        Placement { id, reach, at, variant, labels, tags, group }: Placement,
    ) -> (Finding, Chart) {
        let variant = in_brackets(&variant);
        let is_of_history = self.identity.is_empty();
        let runs = self.after.points.iter().map(|(run, _)| *run);
        let first = runs.filter(|run| run.run_id == at.run_id).find_map(RunInfo::dated_commit);
        let since = match first.filter(|commit| commit.subject.is_some() && at.commit.is_some()) {
            Some(commit) => Some(format!(" at {}", commit.describe())),
            None => at.commit.as_deref().map(|commit| format!(" at {}", short_commit(commit))),
        };
        let since = since.or_else(|| is_of_history.then(|| format!(" on {}", at.time.day())));
        let shown = |level: &Level| level.value.map_or("none".into(), |v| quantity(v, self.unit));
        let levels_text = match self.before.value.zip(self.after.value) {
            Some(levels) => quantities_apart::<2>(levels.into(), self.unit).join(" → "),
            None => format!("{} → {}", shown(&self.before), shown(&self.after)),
        };
        let mut chart = Chart::new(
            self.caption,
            self.unit,
            self.chart_side(&labels[0], &self.before),
            self.chart_side(&labels[1], &self.after),
        );
        let unchanged = self.after.points.iter().position(|(run, _)| run.run_id == at.run_id);
        chart.changed_at =
            unchanged.map_or(0.0, |points| points as f64 / self.after.points.len() as f64);
        chart.changed_by = at.commit.as_deref().map(|commit| short_commit(commit).into());
        self.evidence.sort_by_key(|evidence| evidence.effect);
        let Judgement { kind, change, severity, confidence, verdict, next_step } = self.judgement;
        let doubt = match change {
            Change::Inconclusive => ", but the evidence is inconclusive",
            Change::Noise => ", which is within its noise",
            _ => "",
        };
        let (subject, happened, since) = (self.subject, self.happened, since.unwrap_or_default());
        let finding = Finding {
            id,
            signal: self.signal,
            summary: format!("{subject}{variant} {happened}{since}{doubt}."),
            subject,
            title: format!("{}{variant}", self.title),
            metric: self.metric.into(),
            unit: self.unit.into(),
            kind,
            change,
            severity,
            verdict,
            confidence,
            next_step,
            origin: "driftbook".into(),
            group: match &at.range {
                Some(range) => format!("{}..{}", range.from, range.to),
                None => group,
            },
            recovered: false,
            before: self.before.value,
            after: self.after.value,
            delta: self.delta,
            delta_text: self.delta_text,
            levels_text,
            compared: labels.join(" → "),
            at,
            tags,
            interval: None,
            evidence: self.evidence,
            group_range: None,
            history: None,
            test: None,
            commit_details: Vec::new(),
            reach,
        };
        (finding, chart)
    }

    fn chart_side(&self, label: &str, level: &Level) -> ChartSide {
        let point = |&(run, value): &(&RunInfo, f64)| {
            let (shown, time) = (quantity(value, self.unit), run.started_at.to_minute());
            Point { value, label: format!("{shown} · {} · {time}", origin_of(run)) }
        };
        ChartSide {
            label: label.into(),
            points: level.points.iter().map(point).collect(),
            count: level.points.len(),
            level: level.value,
            interval: level.interval,
            runs: Vec::new(),
        }
    }

    /// The new side may span commits. The change is put where its runs stop fitting the old level.
    pub fn locate(&self, pair: &Pair) -> At {
        let points = &self.after.points;
        let gain = |&(_, value): &(&RunInfo, f64)| match (self.before.value, self.after.value) {
            (Some(before), Some(after)) => (value - after).abs() - (value - before).abs(),
            _ => 0.0,
        };
        let intermittent = self.judgement.kind == FindingKind::NewlyFlaky;
        let (mut first, mut best, mut sum) = (0, 0.0, 0.0);
        for (index, step) in points.windows(2).enumerate() {
            sum += gain(&step[0]);
            if step[0].0.run_id != step[1].0.run_id && sum > best {
                (first, best) = (index + 1, sum);
            }
        }
        if intermittent {
            first =
                points.iter().position(|&(_, value)| Some(value) != self.before.value).unwrap_or(0);
        }

        let run = points.get(first).map_or(&pair.new[0].info, |&(run, _)| run);
        // A pass proves little about a test that fails only at times, so its range starts at the base.
        let unchanged = if intermittent { &[][..] } else { &points[..first] };
        let earlier = pair.base.iter().map(|run| &run.info).chain(unchanged.iter().map(|p| p.0));
        let from = earlier.filter_map(|run| run.commit_sha.as_ref());
        let from = from.rev().find(|&commit| Some(commit) != run.commit_sha.as_ref());
        let range = from.zip(run.commit_sha.as_ref());
        At {
            run_id: run.run_id.clone(),
            commit: run.commit_sha.clone(),
            time: run.time(),
            range: range.map(|(from, to)| CommitRange { from: from.clone(), to: to.clone() }),
        }
    }
}
