//! For one test: the place and the time at which its results differ most from the base.

mod exceptions;
mod spread;

use std::{array, collections::BTreeMap};

use driftbook_model::{Outcome, Tags, Tried};

use super::{
    Windows,
    places::{OR, cost},
    sippy::{MIN_FAILURES, PITY, sippy},
    windows::SLICES,
};
use crate::{
    stats::{Rate, fisher_greater},
    thresholds::tidy,
};
pub use exceptions::{failing_since_it_came, streak, without_base};
pub use spread::told_apart;

/// The share of the chance of error that goes to the windows as they are. The rest is for earlier cuts.
const AT_THE_WINDOW: f64 = 0.6;
/// A place's base is joined with the others' only when it has so many results to show that it is like them.
const MIN_TO_JOIN: u64 = 20;
/// Under this p, a place's base differs from the others'.
const UNLIKE: f64 = 0.1;
/// Under this p, places are ranked by their likelihood, since the number runs out. The second is its −ln.
const MIN_P: f64 = 1e-250;
const MIN_P_NATS: f64 = 575.0;

/// A place that passes Sippy's rule.
#[derive(Clone)]
struct Candidate {
    terms: Tags,
    cells: Vec<usize>,
    /// The cut that fits it best, and the p of that.
    cut: usize,
    p: f64,
}

/// What is looked for a rise of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Counted {
    Failures,
    Flakes,
    /// A flake is one too.
    Passes,
}

impl Counted {
    pub fn is(self, tried: Tried) -> bool {
        match self {
            Self::Failures => tried.outcome() == Outcome::Fail,
            Self::Flakes => tried.outcome() == Outcome::Flake,
            Self::Passes => tried.outcome() != Outcome::Fail,
        }
    }

    pub fn rate<'a>(self, results: impl IntoIterator<Item = &'a Tried>) -> Rate {
        let one = |tried: &Tried| Rate { hits: u64::from(self.is(*tried)), trials: 1 };
        results.into_iter().fold(Rate::default(), |sum, tried| sum + one(tried))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Basis {
    Base,
    /// It has no base here.
    New,
    /// Its newest results failed, and are too few to move the window's rate.
    Streak,
}

#[derive(Clone)]
pub struct Suspect {
    pub counted: Counted,
    pub basis: Basis,
    pub terms: Tags,
    /// Whether each cell is within it.
    pub cells: Vec<bool>,
    pub p: f64,
    /// After allowing for every place and time that was tried.
    pub adjusted: f64,
    /// The false discovery rate, and over how many tests.
    pub rate: Option<(f64, usize)>,
}

impl Suspect {
    /// The results within it, and the others.
    pub fn split(&self, windows: &Windows, results: &[Tried]) -> (Vec<Tried>, Vec<Tried>) {
        results.iter().partition(|tried| self.cells[windows.cell_of[tried.run()]])
    }
}

/// For each cell, the results before each slice and after the last.
struct Tally(Vec<[Rate; SLICES + 2]>);

impl Tally {
    fn new(windows: &Windows, results: &[Tried], counted: Counted) -> Self {
        let mut cells = vec![[Rate::default(); SLICES + 2]; windows.cells.len()];
        for tried in results {
            cells[windows.cell_of[tried.run()]][windows.slice_of(tried.run()) + 1] +=
                Rate { hits: u64::from(counted.is(*tried)), trials: 1 };
        }
        for cell in &mut cells {
            let mut sum = Rate::default();
            for slice in cell {
                sum += *slice;
                *slice = sum;
            }
        }
        Self(cells)
    }

    fn recent(&self, cell: usize) -> Rate {
        self.0[cell][SLICES + 1] - self.0[cell][SLICES]
    }

    fn has_both_sides(&self, cell: usize, cut: usize) -> bool {
        self.0[cell][cut].trials > 0 && self.recent(cell).trials > 0
    }

    /// How well a place explains the results, in nats, less what it costs to name it.
    fn score(&self, Candidate { terms, cells, cut, p }: &Candidate) -> f64 {
        if *p >= MIN_P {
            return -p.ln() - cost(terms);
        }
        let (mut before, mut after) = (Rate::default(), Rate::default());
        for &cell in cells.iter().filter(|cell| self.has_both_sides(**cell, *cut)) {
            before += self.0[cell][*cut];
            after += self.0[cell][SLICES + 1] - self.0[cell][*cut];
        }
        let gain = before.likelihood() + after.likelihood() - (before + after).likelihood();
        MIN_P_NATS + gain - cost(terms)
    }

    /// Fisher's p for a change at `cut`, if the recent window passes Sippy's rule against what came before that.
    fn test(&self, cells: &[usize], cut: usize, whole_base: Rate, alpha: f64) -> Option<f64> {
        let (mut before, mut after, mut recent, mut expected) =
            (Rate::default(), Rate::default(), Rate::default(), 0.0);
        for &cell in cells.iter().filter(|cell| self.has_both_sides(**cell, cut)) {
            let own = &self.0[cell];
            (before, after, recent) =
                (before + own[cut], after + own[SLICES + 1] - own[cut], recent + self.recent(cell));
            expected += own[cut].percent() * self.recent(cell).trials as f64;
        }
        // More runs of a job that always failed more are no regression.
        if recent.hits < MIN_FAILURES
            || tidy(recent.percent() - expected / recent.trials as f64) <= PITY
        {
            return None;
        }
        let is_like_the_rest = whole_base.trials > before.trials
            && before.trials >= MIN_TO_JOIN
            && fisher_greater(before, whole_base - before) > UNLIKE;
        let bases = [before].into_iter().chain(is_like_the_rest.then_some(whole_base));
        bases
            .filter(|base| sippy(recent, *base, alpha).is_regression())
            .map(|base| fisher_greater(after, base))
            .reduce(f64::min)
    }
}

/// None for a test with too few such results ever to be significant, which is then no chance of a false
/// discovery. Else the place that explains the most with the fewest words, if any passes Sippy's rule.
pub fn examine(
    windows: &Windows,
    results: &[Tried],
    counted: Counted,
    alpha: f64,
) -> Option<Option<Suspect>> {
    let hits = results.iter().filter(|tried| counted.is(**tried)).count();
    let rarer = if counted == Counted::Passes { results.len() - hits } else { hits };
    if (rarer as u64) < MIN_FAILURES {
        return None;
    }
    let tally = Tally::new(windows, results, counted);
    let (found, adjusted) = candidates(windows, &tally, alpha);
    let scored = found.iter().map(|place| (tally.score(place), place));
    Some(scored.max_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, best)| {
        let narrower =
            best.terms.is_empty().then(|| confined_to(windows, results, counted, &found, alpha));
        let Candidate { terms, cells: within, cut, p } = narrower.flatten().unwrap_or(best).clone();
        let mut cells = vec![false; windows.cells.len()];
        within.into_iter().for_each(|cell| cells[cell] = tally.has_both_sides(cell, cut));
        Suspect { counted, basis: Basis::Base, terms, cells, p, adjusted, rate: None }
    }))
}

/// With the least of their p, after allowing for every place and time that was tried.
fn candidates(windows: &Windows, tally: &Tally, alpha: f64) -> (Vec<Candidate>, f64) {
    let mut recent_hits = vec![0; windows.subsets.len()];
    for (cell, subsets) in
        windows.subsets_of.iter().enumerate().filter(|(cell, _)| tally.recent(*cell).hits > 0)
    {
        subsets.iter().for_each(|subset| recent_hits[*subset] += tally.recent(cell).hits);
    }
    let cuts = if windows.has_own_base { SLICES..=SLICES } else { 1..=SLICES };
    let whole_bases: [Rate; SLICES + 1] =
        array::from_fn(|cut| tally.0.iter().fold(Rate::default(), |sum, cell| sum + cell[cut]));
    let weight = |cut| match cut {
        _ if windows.has_own_base => 1.0,
        SLICES => AT_THE_WINDOW,
        _ => (1.0 - AT_THE_WINDOW) / (SLICES - 1) as f64,
    };
    // The cut that fits some cells best, with its p, and with that after allowing for the other cuts.
    let best_cut = |cells: &[usize]| {
        let tried = cuts
            .clone()
            .filter_map(|cut| Some((cut, tally.test(cells, cut, whole_bases[cut], alpha)?)));
        tried
            .map(|(cut, p)| (cut, p, p / weight(cut)))
            .min_by(|one, other| one.2.total_cmp(&other.2))
    };

    let (mut adjusted, mut found) = (1.0_f64, Vec::new());
    let mut values = BTreeMap::<_, Vec<_>>::new();
    for (subset, _) in
        windows.subsets.iter().zip(recent_hits).filter(|(_, hits)| *hits >= MIN_FAILURES)
    {
        let Some((cut, p, weighted)) = best_cut(&subset.cells) else { continue };
        adjusted = adjusted.min(weighted / subset.weight);
        found.push(Candidate { terms: subset.terms.clone(), cells: subset.cells.clone(), cut, p });
        if let Some((key, value)) =
            subset.terms.first_key_value().filter(|_| subset.terms.len() == 1 && p < alpha / 5.0)
        {
            values.entry(key).or_default().push((value.as_str(), &subset.cells));
        }
    }
    for (key, values) in values.into_iter().filter(|(_, values)| values.len() > 1) {
        let (names, cells): (Vec<_>, Vec<_>) =
            values.into_iter().map(|(name, cells)| (name, cells.as_slice())).unzip();
        found.extend(best_cut(&cells.concat()).map(|(cut, p, _)| Candidate {
            terms: Tags::from([(key.clone(), names.join(OR))]),
            cells: cells.concat(),
            cut,
            p,
        }));
    }
    (found, adjusted)
}

/// With few runs, a place cannot pay for its name against the base alone. It is still where the change is
/// if it differs beyond chance from the other places, and those are as they were.
fn confined_to<'a>(
    windows: &Windows,
    results: &[Tried],
    counted: Counted,
    found: &'a [Candidate],
    alpha: f64,
) -> Option<&'a Candidate> {
    let contrast = |Candidate { cells, cut, .. }: &Candidate| {
        let mut within = vec![false; windows.cells.len()];
        cells.iter().for_each(|cell| within[*cell] = true);
        let is_within = |tried: &Tried| within[windows.cell_of[tried.run()]];
        let onset = results.iter().position(|tried| {
            windows.slice_of(tried.run()) >= *cut && is_within(tried) && counted.is(*tried)
        })?;
        let rate = |results: &[Tried], inside: bool| {
            counted.rate(results.iter().filter(|tried| is_within(tried) == inside))
        };
        let (earlier, since) = results.split_at(onset);
        let (usual, elsewhere) = (rate(earlier, false), rate(since, false));
        (usual.trials > 0 && elsewhere.trials > 0 && elsewhere.percent() <= usual.percent() + PITY)
            .then(|| fisher_greater(rate(since, true), elsewhere))
    };
    let places = windows.subsets.len().saturating_sub(1) as f64;
    (found.iter().filter(|place| !place.terms.is_empty()))
        .filter_map(|place| Some((contrast(place).filter(|p| p * places < alpha)?, place)))
        .map(|(p, place)| (p.ln() + cost(&place.terms), place))
        .min_by(|one, other| one.0.total_cmp(&other.0))
        .map(|(_, place)| place)
}
