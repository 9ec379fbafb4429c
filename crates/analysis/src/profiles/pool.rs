//! The profiles of two sides under one set of names.

use std::{cell::OnceCell, collections::HashMap, iter};

use driftbook_model::{Measurements, Profile, Run, RunInfo, Sample, SampleType};
use indexmap::IndexSet;

use super::names::{belongs_to_caller, normalised};

/// A common divisor is a sampling period when it is so large, and so many functions share it.
const MIN_PERIOD: f64 = 1e5;
const MIN_MULTIPLES: usize = 5;

/// One run in one sample type.
pub struct Measured<'a> {
    pub run: &'a RunInfo,
    pub profile: &'a Profile,
    pub sample_type: usize,
    /// The shared number of each of the profile's functions.
    pub ids: Vec<usize>,
    /// The frames whose samples are their caller's.
    of_caller: Vec<usize>,
    /// Self cost, by function.
    pub own: Vec<f64>,
    pub total: f64,
    /// The same in samples, where the profile counts them.
    pub counts: Option<Vec<f64>>,
    /// The positions of the samples that end in each function. Only findings need them.
    samples_by_leaf: OnceCell<Vec<Vec<usize>>>,
}

#[derive(Clone)]
pub struct Pool<'p, 'a>(pub &'p [Measured<'a>]);

pub struct Pools<'a> {
    pub names: IndexSet<String>,
    pub sample_type: SampleType,
    /// In the order given.
    pub runs: Vec<Measured<'a>>,
    /// How many of them are the base's.
    pub base_runs: usize,
}

pub fn profiles<'a>(runs: &[&'a Run]) -> impl Iterator<Item = (&'a RunInfo, &'a Profile)> {
    runs.iter().filter_map(|run| {
        if let Measurements::Profile(profile) = &run.data {
            Some((&run.info, profile))
        } else {
            None
        }
    })
}

/// Each distinct default sample type, the new side's first.
pub fn default_types<'a>(base: &[&'a Run], new: &[&'a Run]) -> Vec<&'a SampleType> {
    let mut defaults = Vec::new();
    for default in profiles(new)
        .chain(profiles(base))
        .map(|(_, profile)| &profile.sample_types[profile.default_type])
    {
        defaults.extend((!defaults.contains(&default)).then_some(default));
    }
    defaults
}

impl Measured<'_> {
    /// Root first.
    pub fn frames(&self, stack: u32) -> &[u32] {
        match &*self.profile.stacks[stack as usize] {
            [callers @ .., leaf]
                if !callers.is_empty() && self.of_caller.contains(&self.ids[*leaf as usize]) =>
            {
                callers
            }
            whole => whole,
        }
    }

    pub fn samples_ending_in(&self, function: usize) -> impl Iterator<Item = &Sample> {
        let by_leaf = self.samples_by_leaf.get_or_init(|| {
            let mut by_leaf = vec![Vec::new(); self.own.len()];
            for (position, sample) in self.profile.samples.iter().enumerate() {
                if let Some(leaf) = self.frames(sample.stack).last() {
                    by_leaf[self.ids[*leaf as usize]].push(position);
                }
            }
            by_leaf
        });
        by_leaf[function].iter().map(|position| &self.profile.samples[*position])
    }

    fn by_leaf(&self, sample_type: usize, functions: usize) -> Vec<f64> {
        let mut own = vec![0.0; functions];
        for sample in &self.profile.samples {
            self.frames(sample.stack)
                .last()
                .into_iter()
                .for_each(|leaf| own[self.ids[*leaf as usize]] += sample.values[sample_type]);
        }
        own
    }

    fn counted(&self, wanted: &SampleType) -> Option<Vec<f64>> {
        // A heap's objects are estimates that were scaled up, and are no samples.
        let is_count = |kind: &SampleType| {
            (kind.name == wanted.name && kind.unit == "samples")
                || (kind.name == "samples" && kind.unit == "count")
        };
        let is_own_count = ["CPU", "Real", "REAL_TIME", "goroutine"]
            .contains(&wanted.name.as_str())
            && wanted.unit == "count";
        let position = self
            .profile
            .sample_types
            .iter()
            .position(is_count)
            .or(is_own_count.then_some(self.sample_type))?;
        let counts = self.by_leaf(position, self.own.len());
        // Folded stacks may hold periods in place of counts. Then they are all multiples of a large one.
        let gcd = |one: f64, other: f64| {
            iter::successors(Some((one, other)), |&(a, b)| (b >= 1.0).then(|| (b, a % b)))
                .last()
                .map_or(one, |pair| pair.0)
        };
        let period = Some(counts.iter().copied().fold(0.0, gcd)).filter(|period| {
            *period >= MIN_PERIOD
                && counts.iter().filter(|count| **count > 0.0).count() >= MIN_MULTIPLES
        });
        counts
            .iter()
            .all(|count| count.fract() == 0.0)
            .then(|| counts.iter().map(|count| count / period.unwrap_or(1.0)).collect())
    }
}

impl<'a> Pools<'a> {
    /// Leaves out the runs that lack the sample type. `as_recorded` leaves Go's preemptions where they are.
    pub fn new(
        base: &[&'a Run],
        new: &[&'a Run],
        sample_type: &SampleType,
        as_recorded: bool,
    ) -> Self {
        let (mut names, mut known) = (IndexSet::new(), HashMap::new());
        let mut measured = |(run, profile): (&'a RunInfo, &'a Profile)| {
            let position = profile.sample_types.iter().position(|own| own == sample_type)?;
            let ids = profile
                .functions
                .iter()
                .map(|raw| {
                    *known.entry(raw).or_insert_with(|| names.insert_full(normalised(raw)).0)
                })
                .collect();
            Some(Measured {
                run,
                profile,
                sample_type: position,
                ids,
                of_caller: Vec::new(),
                own: Vec::new(),
                total: profile.total(position),
                counts: None,
                samples_by_leaf: OnceCell::new(),
            })
        };
        let mut runs: Vec<_> = profiles(base).filter_map(&mut measured).collect();
        let base_runs = runs.len();
        runs.extend(profiles(new).filter_map(&mut measured));
        let of_caller =
            names.iter().enumerate().filter(|(_, name)| !as_recorded && belongs_to_caller(name));
        let of_caller: Vec<_> = of_caller.map(|(id, _)| id).collect();
        for run in &mut runs {
            run.of_caller.clone_from(&of_caller);
            run.own = run.by_leaf(run.sample_type, names.len());
            run.counts = run.counted(sample_type);
        }
        Self { names, sample_type: sample_type.clone(), runs, base_runs }
    }

    pub fn sides(&self) -> [Pool<'_, 'a>; 2] {
        let (base, new) = self.runs.split_at(self.base_runs);
        [Pool(base), Pool(new)]
    }
}

impl Pool<'_, '_> {
    pub fn runs(&self) -> f64 {
        self.0.len() as f64
    }

    pub fn total(&self) -> f64 {
        self.0.iter().map(|run| run.total).sum()
    }

    pub fn cost(&self, function: usize) -> f64 {
        self.0.iter().map(|run| run.own[function]).sum()
    }

    pub fn per_run(&self, function: usize) -> f64 {
        self.cost(function) / self.runs()
    }

    /// In percent.
    pub fn share(&self, function: usize) -> f64 {
        self.cost(function) / self.total() * 100.0
    }

    /// The function's samples in each run.
    pub fn counts(&self, function: usize) -> Option<Vec<f64>> {
        self.0.iter().map(|run| Some(run.counts.as_ref()?[function])).collect()
    }

    pub fn samples(&self) -> Option<f64> {
        self.0
            .iter()
            .map(|run| Some(run.counts.as_ref()?.iter().sum::<f64>()))
            .sum::<Option<f64>>()
            .filter(|samples| *samples > 0.0)
    }

    /// Why no shares can be taken of it.
    pub fn flaw(&self) -> Option<&'static str> {
        if self.0.is_empty() {
            Some("has no such sample type")
        } else if self.0.iter().flat_map(|run| &run.own).any(|cost| *cost < 0.0) {
            Some("has negative values, so it is a difference already")
        } else {
            (!(self.total() > 0.0 && self.total().is_finite())).then_some("has no usable total")
        }
    }
}
