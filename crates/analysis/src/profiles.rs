//! Which functions take a larger or smaller share of a profile, by four plain thresholds.

use std::collections::{BTreeMap, BTreeSet};

use driftbook_model::{
    Change, Confidence, Effect, Evidence, FindingKind, Measurements, Profile, Run, RunInfo,
    SampleType, Severity, Signal,
    units::{count, number, percent_change, point_change, probability, profile_quantity, quantity},
};

use crate::{
    Comparison, Thresholds,
    draft::{Draft, Judgement, Level},
    pairing::Pair,
    stats::share_gap,
    thresholds::{reaches, tidy},
};

/// One run's self costs in one sample type.
struct Costs<'a> {
    run: &'a RunInfo,
    profile: &'a Profile,
    sample_type: usize,
    by_function: BTreeMap<&'a str, f64>,
    total: f64,
}

/// The runs of one side that have a sample type.
struct Pool<'a>(Vec<Costs<'a>>);

fn profiles<'a>(runs: &[&'a Run]) -> impl Iterator<Item = (&'a RunInfo, &'a Profile)> {
    runs.iter().filter_map(|run| match &run.data {
        Measurements::Profile(profile) => Some((&run.info, profile)),
        _ => None,
    })
}

impl<'a> Pool<'a> {
    fn of(runs: impl Iterator<Item = (&'a RunInfo, &'a Profile)>, wanted: &SampleType) -> Self {
        let costs = runs.filter_map(|(run, profile)| {
            let sample_type = profile.sample_types.iter().position(|known| known == wanted)?;
            let own = profile.costs(sample_type).into_iter().map(|cost| cost.own);
            let by_function = profile.functions.iter().map(String::as_str).zip(own).collect();
            Some(Costs {
                run,
                profile,
                sample_type,
                by_function,
                total: profile.total(sample_type),
            })
        });
        Self(costs.collect())
    }

    /// The same runs as counts of samples, if every one of them has those.
    fn counted(&self) -> Option<Self> {
        let runs = self.0.iter().map(|costs| (costs.run, costs.profile));
        let counted = Self::of(runs, &SampleType::new("samples", "count"));
        (counted.0.len() == self.0.len() && counted.total() > 0.0).then_some(counted)
    }

    fn total(&self) -> f64 {
        self.0.iter().map(|costs| costs.total).sum()
    }

    fn cost(&self, function: &str) -> f64 {
        self.0.iter().filter_map(|costs| costs.by_function.get(function)).fold(0.0, |a, b| a + b)
    }

    fn share(&self, function: &str) -> f64 {
        self.cost(function) / self.total() * 100.0
    }

    /// Why no shares can be taken of it.
    fn flaw(&self) -> Option<&'static str> {
        if self.0.is_empty() {
            Some("has no such sample type")
        } else if self.0.iter().flat_map(|costs| costs.by_function.values()).any(|cost| *cost < 0.0)
        {
            Some("has negative values, so it is a difference already")
        } else if !(self.total() > 0.0 && self.total().is_finite()) {
            Some("has no usable total")
        } else {
            None
        }
    }

    fn level(&self, function: &str) -> Level<'a> {
        let point = |costs: &Costs<'a>| {
            let own = costs.by_function.get(function).unwrap_or(&0.0);
            (costs.run, own / costs.total * 100.0)
        };
        let points = self.0.iter().filter(|costs| costs.total > 0.0).map(point).collect();
        Level { value: Some(tidy(self.share(function))), interval: None, points }
    }

    /// The caller through which the function costs most, and its share of that cost.
    fn main_caller(&self, function: &str) -> Option<(&'a str, f64)> {
        let mut by_caller = BTreeMap::<&str, f64>::new();
        for Costs { profile, sample_type, .. } in &self.0 {
            let name = |&index: &u32| profile.functions[index as usize].as_str();
            for sample in &profile.samples {
                let mut frames = profile.stacks[sample.stack as usize].iter().rev().map(name);
                if frames.next() == Some(function)
                    && let Some(caller) = frames.find(|&caller| caller != function)
                {
                    *by_caller.entry(caller).or_default() += sample.values[*sample_type];
                }
            }
        }
        let (caller, cost) =
            by_caller.into_iter().max_by(|one, other| one.1.total_cmp(&other.1))?;
        (cost > 0.0).then(|| (caller, cost / self.cost(function) * 100.0))
    }
}

/// Both sides in one sample type.
struct Contrast<'a> {
    sample_type: &'a SampleType,
    base: Pool<'a>,
    new: Pool<'a>,
    counted: Option<(Pool<'a>, Pool<'a>)>,
    /// How many functions are tested, any one of which could stand out by chance.
    functions: usize,
}

/// Compares in each file's default sample type. Returns whether there were any runs to compare.
pub(crate) fn compare(pairs: &[Pair], thresholds: &Thresholds, into: &mut Comparison) -> bool {
    let mut any = false;
    for pair in pairs {
        let mut defaults = Vec::new();
        for (_, profile) in profiles(&pair.new).chain(profiles(&pair.base)) {
            let default = &profile.sample_types[profile.default_type];
            defaults.extend((!defaults.contains(&default)).then_some(default));
        }
        for sample_type in defaults {
            let base = Pool::of(profiles(&pair.base), sample_type);
            let new = Pool::of(profiles(&pair.new), sample_type);
            let flawed = [(&base, pair.sides.base), (&new, pair.sides.new)].into_iter();
            if let Some((flaw, side)) =
                flawed.filter_map(|(pool, side)| Some((pool.flaw()?, side))).next()
            {
                let (name, label) = (&sample_type.name, &side.label);
                into.notes.push(format!("\"{name}\" was not compared: {label} {flaw}."));
                continue;
            }
            any = true;
            let costs = base.0.iter().chain(&new.0).flat_map(|costs| &costs.by_function);
            let functions: BTreeSet<_> =
                costs.filter(|cost| *cost.1 > 0.0).map(|cost| *cost.0).collect();
            into.compared.functions += functions.len();
            let counted = base.counted().zip(new.counted());
            let contrast = Contrast { sample_type, base, new, counted, functions: functions.len() };
            for draft in
                functions.into_iter().filter_map(|function| contrast.draft(function, thresholds))
            {
                let (mut finding, chart) = draft.finish(pair);
                finding.tags.insert("sample_type".into(), sample_type.name.clone());
                into.findings.push((finding, chart));
            }
        }
    }
    any
}

impl<'a> Contrast<'a> {
    fn draft(&self, function: &'a str, thresholds: &Thresholds) -> Option<Draft<'a>> {
        let (before, after) = (self.base.share(function), self.new.share(function));
        let delta = tidy(after - before);
        let (kind, least, critical) = if before == 0.0 {
            (FindingKind::NewHotspot, thresholds.new_hotspot, thresholds.critical_hotspot)
        } else if after == 0.0 {
            (FindingKind::DisappearedHotspot, thresholds.new_hotspot, thresholds.critical_hotspot)
        } else {
            (FindingKind::ShareChanged, thresholds.function_delta, thresholds.critical_delta)
        };
        if !reaches(delta, least) {
            return None;
        }

        let (change, severity) = match delta {
            _ if delta < 0.0 => (Change::Improvement, Severity::Info),
            _ if reaches(delta, critical) => (Change::Regression, Severity::Critical),
            _ => (Change::Regression, Severity::Warning),
        };
        let went = format!("went from {} to {}", quantity(before, "%"), quantity(after, "%"));
        let delta_text = point_change(delta);
        let share =
            format!("Its self share {went}, {delta_text}; the threshold is {}", number(least));
        let evidence = vec![
            Evidence::new("self_share", Effect::Supports, share),
            self.sampling_noise(function, thresholds.alpha),
            self.absolute_cost(function, delta),
        ];
        let worst = evidence.iter().map(|evidence| evidence.effect);
        let confidence = match worst.filter(|effect| *effect != Effect::Supports).min() {
            None => Confidence::High,
            Some(Effect::Missing) => Confidence::Medium,
            Some(_) => Confidence::Low,
        };
        let verdict = match (kind, change) {
            (FindingKind::NewHotspot, _) => "A new hotspot: the base spends nothing here",
            (FindingKind::DisappearedHotspot, _) => "A hotspot of the base is gone",
            (_, Change::Regression) => "The function takes a larger share of the profile",
            _ => "The function takes a smaller share of the profile",
        };
        let doubt = if confidence == Confidence::Low { ", but see what weakens that" } else { "" };
        let next_step = match self.new.main_caller(function) {
            _ if confidence == Confidence::Low => {
                "Profile both sides again, for longer and on the same amount of work.".into()
            }
            Some((caller, share)) if change == Change::Regression => {
                let share = quantity(share, "%");
                format!("Look at its calls from {caller}, which bring {share} of its cost.")
            }
            _ if change == Change::Regression => "Look at what changed in the function.".into(),
            _ => "Check that the cost is gone, and has not moved to another function.".into(),
        };
        let SampleType { name, unit } = self.sample_type;
        let verdict = format!("{verdict}{doubt}.");
        Some(Draft {
            signal: Signal::Profile,
            subject: function.into(),
            title: function.into(),
            identity: vec![function, name, unit],
            metric: "self_share",
            unit: "%",
            judgement: Judgement { kind, change, severity, confidence, verdict, next_step },
            before: self.base.level(function),
            after: self.new.level(function),
            delta: Some(delta),
            happened: format!("{went} of {name} ({delta_text})"),
            delta_text,
            caption: "A point is the function's self share in one profile; the line pools them",
            evidence,
        })
    }

    fn sampling_noise(&self, function: &str, alpha: f64) -> Evidence {
        let Some((base, new)) = &self.counted else {
            let detail = "The profiles do not count their samples, so sampling noise is unknown";
            return Evidence::new("sampling_noise", Effect::Missing, detail);
        };
        let counts = |pool: &Pool| (pool.cost(function), pool.total());
        let shown = |(own, total)| format!("{} of {}", number(own), number(total));
        let p = (share_gap(counts(base), counts(new)) * self.functions as f64).min(1.0);
        let detail = format!(
            "{} samples, then {}: {} sampling noise ({}, allowing for {})",
            shown(counts(base)),
            shown(counts(new)),
            if p <= alpha { "beyond" } else { "within" },
            probability("p", p),
            count(self.functions, "function"),
        );
        Evidence::weighed("sampling_noise", p <= alpha, detail)
    }

    /// A share also rises when everything else gets cheaper.
    fn absolute_cost(&self, function: &str, delta: f64) -> Evidence {
        /// In percent. Less than this, and the function's own cost has held.
        const MOVED: f64 = 10.0;
        let per_run = |pool: &Pool, value: f64| value / pool.0.len() as f64;
        let [before, after] =
            [&self.base, &self.new].map(|pool| per_run(pool, pool.cost(function)));
        let [whole_before, whole_after] =
            [&self.base, &self.new].map(|pool| per_run(pool, pool.total()));
        let detail = format!(
            "Its own cost per run went from {} to {}, while the whole profile moved {}",
            profile_quantity(before, &self.sample_type.unit),
            profile_quantity(after, &self.sample_type.unit),
            percent_change((whole_after / whole_before - 1.0) * 100.0),
        );
        Evidence::weighed(
            "absolute_cost",
            (after - before) * delta.signum() > before * MOVED / 100.0,
            detail,
        )
    }
}
