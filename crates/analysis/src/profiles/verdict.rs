//! One function's finding.

use driftbook_model::{
    Change, Chart, Confidence, Effect, Evidence, Finding, FindingKind, Severity, Signal,
    units::{count, number, point_change, probability, profile_quantity, quantity},
};

use super::{
    crossed, moves,
    names::is_unnamed,
    noise::Chance,
    pool::{Pool, Pools},
};
use crate::{
    Thresholds,
    draft::{Draft, Judgement, Level, change_text},
    pairing::Pair,
    stats::z_of,
    thresholds::tidy,
};

/// A cost that moves by less than this fraction has held.
const HELD: f64 = 0.1;

pub struct Contrast<'p, 'a> {
    pub pools: &'p Pools<'a>,
    pub base: Pool<'p, 'a>,
    pub new: Pool<'p, 'a>,
    pub chances: Option<&'p [Chance]>,
    pub thresholds: &'p Thresholds,
}

impl<'p> Contrast<'p, '_> {
    /// None for a function that crosses no threshold, or has no name to be blamed by.
    pub fn finding(&self, function: usize, pair: &Pair) -> Option<(Finding, Chart)> {
        if is_unnamed(&self.pools.names[function]) {
            return None;
        }
        let (mut finding, mut chart) = self.draft(function)?.finish(pair);
        finding.tags.insert("sample_type".into(), self.pools.sample_type.name.clone());
        [chart.before.runs, chart.after.runs] = [&self.base, &self.new]
            .map(|pool| pool.0.iter().map(|own| own.run.run_id.clone()).collect());
        Some((finding, chart))
    }

    fn draft(&self, function: usize) -> Option<Draft<'p>> {
        let (before, after) = (self.base.share(function), self.new.share(function));
        let (mut kind, least, severity) = crossed(before, after, self.thresholds)?;
        let (delta, name, sample_type) =
            (tidy(after - before), self.pools.names[function].as_str(), &self.pools.sample_type);
        let (went, delta_text) = (
            format!("went from {} to {}", quantity(before, "%"), quantity(after, "%")),
            point_change(delta),
        );
        let mut evidence = vec![Evidence::supports(
            "self_share",
            format!(
                "Its self share {went} ({delta_text}), and the threshold is {} points",
                number(least)
            ),
        )];
        let has_moved = self.absolute_cost(function, delta, &mut evidence);
        let doubt = self.sampling_noise(function, &mut evidence);
        let explanation = moves::explanation(
            function,
            &self.base,
            &self.new,
            &self.pools.names,
            self.thresholds.by_share,
        );
        evidence.extend(explanation.iter().map(|how| Evidence::weakens("moved_code", how)));

        let is_plain = evidence.iter().all(|one| one.effect == Effect::Supports);
        let if_real = if is_plain { Confidence::High } else { Confidence::Medium };

        let (change, confidence, verdict, next_step) = match (has_moved, doubt, explanation) {
            (false, ..) => (
                Change::Noise,
                Confidence::Medium,
                "Its share changed only because other functions did. Its own cost did not.",
                "Nothing. If the runs did not do the same amount of work, compare by share.".into(),
            ),
            (_, Some((change, next_step)), _) => {
                let verdict = "It crossed the threshold, but sampling can do that by chance.";
                (change, Confidence::Low, verdict, next_step)
            }
            (_, _, Some(how)) => {
                kind = FindingKind::Moved;
                let next_step = format!("Nothing: {how}.");
                (Change::Changed, Confidence::Medium, "The code only moved.", next_step)
            }
            _ if delta < 0.0 => {
                let verdict = if after == 0.0 {
                    "A hotspot of the base is gone."
                } else {
                    "The function got cheaper."
                };
                let next_step =
                    "Check that the cost is gone, and has not moved to another function.";
                (Change::Improvement, if_real, verdict, next_step.into())
            }
            _ => {
                let next_step = self.place_of_growth(function, &mut evidence);
                let verdict = if before == 0.0 {
                    "A new hotspot: the base spends nothing here."
                } else {
                    "The function got slower."
                };
                (Change::Regression, if_real, verdict, next_step)
            }
        };
        let severity = if change == Change::Regression { severity } else { Severity::Info };
        let judgement =
            Judgement { kind, change, severity, confidence, verdict: verdict.into(), next_step };
        let level = |pool: &Pool<'p, '_>| {
            let points = pool
                .0
                .iter()
                .filter(|own| own.total > 0.0)
                .map(|own| (own.run, own.own[function] / own.total * 100.0));
            Level {
                value: Some(tidy(pool.share(function))),
                interval: None,
                points: points.collect(),
            }
        };
        Some(Draft {
            signal: Signal::Profile,
            subject: name.into(),
            title: name.into(),
            identity: vec![name, &sample_type.name, &sample_type.unit],
            metric: "self_share",
            unit: "%",
            judgement,
            before: level(&self.base),
            after: level(&self.new),
            delta: Some(delta),
            happened: format!("{went} of {} ({delta_text})", sample_type.name),
            delta_text,
            caption: "A point is the function's self share in one profile; the line pools them",
            evidence,
        })
    }

    /// Whether its own cost moved with its share. A share also rises when everything else gets cheaper.
    fn absolute_cost(&self, function: usize, delta: f64, evidence: &mut Vec<Evidence>) -> bool {
        if self.thresholds.by_share {
            evidence.push(Evidence::missing(
                "absolute_cost",
                "The runs did different amounts of work, so only shares are compared",
            ));
            return true;
        }
        let [before, after] = [&self.base, &self.new].map(|pool| pool.per_run(function));
        let whole = self.new.total() / self.new.runs() / (self.base.total() / self.base.runs());
        let [from, to] =
            [before, after].map(|cost| profile_quantity(cost, &self.pools.sample_type.unit));
        let has_moved = (after - before) * delta.signum() > before * HELD;
        let detail = format!(
            "Its own cost per run went from {from} to {to}, while the whole profile moved {}",
            change_text((whole - 1.0) * 100.0)
        );
        evidence.push(Evidence::weighed("absolute_cost", has_moved, detail));
        has_moved
    }

    /// What the change is, and what would settle it, when noise could explain it.
    fn sampling_noise(
        &self,
        function: usize,
        evidence: &mut Vec<Evidence>,
    ) -> Option<(Change, String)> {
        let Some((chances, samples)) =
            self.chances.zip(self.base.samples().zip(self.new.samples()))
        else {
            evidence.push(Evidence::missing(
                "sampling_noise",
                "The profiles have no sample counts, which would show the sampling noise",
            ));
            return self.between_runs(function, evidence);
        };
        let (Chance { p, q, of_share, dispersion }, alpha) =
            (chances[function], self.thresholds.alpha);
        let [before, after] = [&self.base, &self.new]
            .map(|pool| number(pool.counts(function).iter().flatten().sum()));
        let (alone, tests) =
            (p.max(of_share), chances.iter().filter(|chance| chance.p < 1.0).count().max(1));
        let relation = if alone <= alpha { "beyond" } else { "within" };
        let detail = format!(
            "{before} of {} samples, then {after} of {}: {relation} sampling noise ({})",
            number(samples.0),
            number(samples.1),
            probability("p", alone)
        );
        evidence.push(Evidence::weighed("sampling_noise", alone <= alpha, detail));
        evidence.push(Evidence::weighed(
            "false_discovery",
            q <= alpha,
            format!(
                "{} after allowing for the other functions; the limit is {}",
                probability("q", q),
                number(alpha)
            ),
        ));
        if self.base.0.len().max(self.new.0.len()) > 1 {
            let spread = if dispersion > 1.0 {
                format!(
                    "{} times as much as sampling explains, which is allowed for",
                    number(dispersion.sqrt())
                )
            } else {
                "no more than sampling explains".into()
            };
            evidence.push(Evidence::weighed(
                "between_runs",
                dispersion <= 1.0 || q <= alpha,
                format!("The runs vary {spread}"),
            ));
        }
        if alone <= alpha && q <= alpha {
            return None;
        }
        // The evidence grows with the root of the samples.
        let times = (z_of(alpha / tests as f64) / z_of(alone).max(0.1)).powi(2).max(1.5);
        let needed = (samples.0.min(samples.1) * times / 100.0).ceil() as usize * 100;
        let next_step = format!(
            "About {} on each side would settle it: profile for longer, or pool more runs.",
            count(needed, "sample")
        );
        Some((if alone <= alpha { Change::Inconclusive } else { Change::Noise }, next_step))
    }

    /// Without counts, several runs are the only measure of noise: the two sides must not overlap.
    fn between_runs(
        &self,
        function: usize,
        evidence: &mut Vec<Evidence>,
    ) -> Option<(Change, String)> {
        let range = |pool: &Pool| {
            let levels = pool.0.iter().map(|run| {
                run.own[function] / if self.thresholds.by_share { run.total } else { 1.0 }
            });
            levels.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), level| {
                (low.min(level), high.max(level))
            })
        };
        let (base, new) = (range(&self.base), range(&self.new));
        let are_apart = base.1 < new.0 || new.1 < base.0;
        if self.base.0.len().max(self.new.0.len()) > 1 {
            evidence.push(Evidence::weighed(
                "between_runs",
                are_apart,
                format!(
                    "The two sides' runs {}",
                    if are_apart { "do not overlap" } else { "overlap" }
                ),
            ));
        }
        (!are_apart).then(|| (Change::Inconclusive, "Profile more runs on each side.".into()))
    }
}
