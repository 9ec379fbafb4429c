//! A trial as a finding.

use driftbook_model::{
    Change, Chart, Confidence, Digest, Effect, Evidence, Finding, FindingKind, HistoryFacts,
    MachineEvidence, Measure, Signal, SuiteMove,
    units::{change_words, count, number, probability},
};

use super::{MIN_RUNS, trial::Trial};
use crate::{
    draft::{Draft, Judgement, Level, Placement, change_text, name_of, onset_at, severity},
    stats::median,
    thresholds::reaches,
};

/// A level of fewer runs is so new that the result may be from before it.
const SETTLED_RUNS: usize = 10;

/// What the other trials of a comparison add to one.
pub(super) struct Context {
    /// The false discovery rate, among so many tests.
    pub q: Option<f64>,
    pub tests: usize,
    pub related: Option<Evidence>,
    /// In so many of so many runs, some benchmark of the suite spiked as far. None where that is rare.
    pub suite_spikes: Option<(usize, usize)>,
    /// Its benchmark's own earlier spikes do not explain it.
    pub is_rare: bool,
    /// The move of the whole suite that it goes along with.
    pub suite_move: Option<SuiteMove>,
    /// The new runs record a machine that the branch has not run on.
    pub is_on_new_machine: bool,
}

impl Trial<'_> {
    fn significance(&self, Context { q, tests, .. }: &Context) -> Evidence {
        let Some((p, q)) = self.p.zip(*q) else {
            return Evidence::missing(
                "significance",
                format!("No test: it takes {MIN_RUNS} runs of history"),
            );
        };
        let detail = format!(
            "Against the noise between runs, {}, and {} after allowing for {}",
            probability("p", p),
            probability("q", q),
            count(*tests, "test")
        );
        Evidence::weighed("significance", q <= self.studied.thresholds.alpha, detail)
    }

    fn branch_change(&self) -> Option<Evidence> {
        let (history, start) = (&self.studied.history, self.baseline.start);
        let detail = match self.inherited {
            Some((run, newest)) => format!(
                "The branch itself moved to {} at {}. Only what goes beyond that is counted",
                history.shown(newest),
                name_of(history.runs[run])
            ),
            None => {
                let is_fresh = start > 0 && self.baseline.len() < SETTLED_RUNS;
                let run = self.studied.shape.unusual_from.or(is_fresh.then_some(start))?;
                format!(
                    "The branch itself moved at {}, which this run may inherit or lack",
                    name_of(history.runs[run])
                )
            }
        };
        Some(Evidence::weakens("branch_change", detail))
    }

    fn spikes(&self, is_rare: bool) -> Evidence {
        let how = match (self.studied.history.measure.metric.as_str(), self.size() > 0.0) {
            ("time", true) => "slow",
            ("time", false) => "fast",
            (_, true) => "high",
            (_, false) => "low",
        };
        let runs = count(self.strays.len(), "run");
        let detail = match self.as_far() {
            0 => format!("None of the last {runs} was this {how}"),
            1 => format!("1 of the last {runs} was about as {how}"),
            many => format!("{many} of the last {runs} were about as {how}"),
        };
        Evidence::weighed("spikes", is_rare, detail)
    }

    fn confirmation(&self, is_cleared: bool) -> Evidence {
        let nearest = self.studied.history.shown(self.confirmed);
        match self.new.len() {
            ..=1 => {
                Evidence::missing("confirmation", "It is one run, and no second one confirms it")
            }
            runs if is_cleared => Evidence::weakens(
                "confirmation",
                format!("One of the {runs} new runs measured {nearest}, which is normal"),
            ),
            runs => Evidence::supports(
                "confirmation",
                format!("The {runs} new runs confirm each other, down to {nearest}"),
            ),
        }
    }

    /// Whether a rerun lies where the branch's own runs do.
    fn is_cleared(&self) -> bool {
        self.new.len() > 1
            && (!self.is_confirmed() || self.p.is_some_and(|p| p > self.studied.thresholds.alpha))
    }

    fn facts(&self, context: &Context) -> HistoryFacts {
        let (run, tip) = (self.new[0].run, self.studied.history.runs[self.baseline.end - 1]);
        let measured = |values: &[f64]| {
            (
                median(&values[self.baseline.clone()]),
                median(&Vec::from_iter(self.new.iter().map(|own| own.measured))),
            )
        };
        HistoryFacts {
            runs_held: self.new.len(),
            ending: None,
            measured: self.studied.measured.map(measured),
            suite_size: run.items.min(tip.items),
            suite_move: context.suite_move.clone(),
            machine_evidence: (context.is_on_new_machine && context.suite_move.is_some()).then(
                || MachineEvidence::MachineChanged {
                    before: tip.machine.clone(),
                    after: run.machine.clone(),
                },
            ),
        }
    }

    fn of_machine(&self, context: &Context, facts: &HistoryFacts) -> Vec<Evidence> {
        let adjusted = facts.measured.map(|(before, after)| {
            let [before, after] = [before, after].map(|value| self.studied.history.shown(value));
            let detail = format!("The figures are adjusted for the speed of each run's machine. As measured, they are {before} and {after}");
            Evidence::supports("adjusted", detail)
        });
        let suite = context.suite_move.as_ref().filter(|own| !own.is_common_level).map(|own| {
            Evidence::weakens(
                "suite",
                format!(
                    "The whole suite is {}, so the machine may be the cause",
                    change_words(own.delta, "time", "s")
                ),
            )
        });
        let machine = context.is_on_new_machine.then(|| {
            Evidence::weakens(
                "machine_change",
                format!("It ran on {}, and the branch has not", self.new[0].run.machine),
            )
        });
        [adjusted, suite, machine].into_iter().flatten().collect()
    }

    fn evidence(&self, context: &Context, facts: &HistoryFacts) -> Vec<Evidence> {
        let history = &self.studied.history;
        let (moved, least) = (change_text(self.size()), number(self.studied.thresholds.min_effect));
        let size = format!("It is {moved} from the usual value; the minimum effect is {least}%");
        let mut evidence = vec![
            Evidence::supports("effect_size", size),
            self.significance(context),
            self.spikes(context.is_rare),
            self.confirmation(self.is_cleared()),
        ];
        evidence.extend(history.against(&self.baseline, self.value));
        evidence.extend(context.suite_spikes.map(|(spiked, runs)| {
            let detail = format!(
                "In {spiked} of the last {}, some benchmark of the suite spiked as far",
                count(runs, "run")
            );
            Evidence::weakens("suite_spikes", detail)
        }));
        evidence.extend(context.related.clone());
        evidence.extend(self.of_machine(context, facts));
        let tick = history.tick(self.baseline.clone(), self.level, self.value);
        evidence.extend(tick.map(|tick| history.resolution(tick)));
        evidence.extend(self.branch_change());
        evidence
    }

    fn judge(&self, context: &Context, facts: &HistoryFacts, evidence: &[Evidence]) -> Judgement {
        let thresholds = &self.studied.thresholds;
        let (change, verdict, next_step) = match self.p.zip(context.q) {
            None => (
                Change::Inconclusive,
                "The history is too short to know its noise.",
                "Wait until the history has 5 runs, or compare two runs with their samples.",
            ),
            _ if self.is_cleared() => {
                (Change::Noise, "A rerun measured it as normal.", "Nothing to do.")
            }
            Some((p, _)) if p > thresholds.alpha => {
                (Change::Noise, "The branch's own runs vary as much.", "Nothing to do.")
            }
            Some((_, q))
                if q > thresholds.alpha || !context.is_rare || context.suite_spikes.is_some() =>
            {
                (
                    Change::Inconclusive,
                    "It is unusual, but the branch's own runs are as far out at times.",
                    "Run it again, and compare both runs together.",
                )
            }
            _ if facts.machine_evidence.is_some() => (
                Change::Inconclusive,
                "The whole suite moved, on a machine that the branch has not run on.",
                "Measure the branch and this change on one machine.",
            ),
            _ if facts.suite_move.is_some() => (
                self.direction(),
                "The whole suite lies well outside the branch's usual range. The cause may be the machine, or code that all benchmarks use.",
                "Run it again, and compare both runs together.",
            ),
            Some(_) => (
                self.direction(),
                "It lies well outside the branch's usual range.",
                "Compare profiles of this run and the branch to see where the cost went.",
            ),
        };
        let severity = severity(change, reaches(self.size(), thresholds.critical_effect));
        let confidence = match change {
            Change::Inconclusive => Confidence::Low,
            _ if evidence.iter().all(|one| one.effect == Effect::Supports) => Confidence::High,
            _ => Confidence::Medium,
        };
        let (verdict, next_step) = (verdict.into(), next_step.into());
        Judgement { kind: FindingKind::Step, change, severity, confidence, verdict, next_step }
    }

    pub(super) fn finding(&self, context: &Context, labels: [String; 2]) -> (Finding, Chart) {
        let (history, size, facts) = (&self.studied.history, self.size(), self.facts(context));
        let Measure { benchmark, metric, unit } = history.measure;
        let evidence = self.evidence(context, &facts);
        let [low, _, high] = history.band(&self.baseline);
        let points = self.new.iter().map(|own| (own.run, own.value)).collect();
        let draft = Draft {
            signal: Signal::Benchmark,
            subject: benchmark.to_string(),
            title: benchmark.title().into(),
            identity: Vec::new(),
            metric,
            unit,
            judgement: self.judge(context, &facts, &evidence),
            before: history.level(self.level, self.baseline.clone(), Some((low, high))),
            after: Level { value: Some(self.value), interval: None, points },
            delta: size.is_finite().then_some(size),
            delta_text: change_text(size),
            happened: self.studied.went(size, [self.level, self.value]),
            caption: match self.studied.measured {
                _ if self.studied.is_common_level() => {
                    "A point is the typical benchmark's time in one run; the band is the branch's p05 to p95"
                }
                Some(_) => {
                    "A point is one run's median, adjusted for its machine; the band is the branch's p05 to p95"
                }
                None => "A point is one run's median; the band is the branch's p05 to p95",
            },
            evidence,
        };
        let (run, tip) = (self.new[0].run, history.runs[self.baseline.end - 1]);
        let comparison = Digest::of("against history").and(&labels[0]).and(run.anchor());
        let id = comparison
            .clone()
            .and_all([&benchmark.scope, &benchmark.name, metric, unit])
            .and_all(history.place.values())
            .id();
        let (mut finding, mut chart) = draft.placed(Placement {
            id,
            reach: None,
            at: onset_at(&[tip, run], 1, 1..2),
            variant: history.variant.clone(),
            labels,
            tags: run.place(),
            group: comparison.id(),
        });
        finding.history = Some(facts);
        chart.trend = Some(history.selector());
        (finding, chart)
    }
}
