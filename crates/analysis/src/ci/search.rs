//! For one test: the place and the time at which its results differ most from the base.

use std::collections::BTreeMap;

use driftbook_model::{Outcome, Tags, Tried};

use super::{
    Windows,
    places::{OR, cost},
    sippy::{LEAST_FAILURES, PITY, sippy},
    windows::SLICES,
};
use crate::{
    stats::{Rate, fisher_greater},
    thresholds::tidy,
};

/// The share of the chance of error that goes to the windows as they are. The rest is for earlier cuts.
const AT_THE_WINDOW: f64 = 0.6;
/// A place's base is joined with the others' only when it has so many results to show that it is like them.
const LEAST_TO_JOIN: u64 = 20;
/// A test that has no base fails when it has so many results, and passes less often than this.
const LEAST_NEW_RESULTS: u64 = 6;
const NEW_PASS_RATE: f64 = 95.0;

/// A test came later than its jobs when it is absent from so many of their first runs.
const LEAST_MISSED: usize = 5;

/// A place that passes Sippy's rule: its terms, its cells, the cut that fits it best, and the p of that.
type Candidate = (Tags, Vec<usize>, usize, f64);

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
        if recent.hits < LEAST_FAILURES
            || tidy(recent.percent() - expected / recent.trials as f64) <= PITY
        {
            return None;
        }
        let is_like_the_rest = whole_base.trials > before.trials
            && before.trials >= LEAST_TO_JOIN
            && fisher_greater(before, whole_base - before) > 0.1;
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
    if (rarer as u64) < LEAST_FAILURES {
        return None;
    }
    let tally = Tally::new(windows, results, counted);
    let mut recent_hits = vec![0; windows.subsets.len()];
    for (cell, subsets) in
        windows.subsets_of.iter().enumerate().filter(|(cell, _)| tally.recent(*cell).hits > 0)
    {
        subsets.iter().for_each(|subset| recent_hits[*subset] += tally.recent(cell).hits);
    }
    let cuts = if windows.has_own_base { SLICES..=SLICES } else { 1..=SLICES };
    let whole_bases: [Rate; SLICES + 1] = std::array::from_fn(|cut| {
        tally.0.iter().fold(Rate::default(), |sum, cell| sum + cell[cut])
    });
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
        windows.subsets.iter().zip(recent_hits).filter(|(_, hits)| *hits >= LEAST_FAILURES)
    {
        let Some((cut, p, weighted)) = best_cut(&subset.cells) else { continue };
        adjusted = adjusted.min(weighted / subset.weight);
        found.push((subset.terms.clone(), subset.cells.clone(), cut, p));
        if let Some((key, value)) =
            subset.terms.first_key_value().filter(|_| subset.terms.len() == 1 && p < alpha / 5.0)
        {
            values.entry(key).or_default().push((value.as_str(), &subset.cells));
        }
    }
    for (key, values) in values.into_iter().filter(|(_, values)| values.len() > 1) {
        let (names, cells): (Vec<_>, Vec<_>) =
            values.into_iter().map(|(name, cells)| (name, cells.as_slice())).unzip();
        found.extend(best_cut(&cells.concat()).map(|(cut, p, _)| {
            (Tags::from([(key.clone(), names.join(OR))]), cells.concat(), cut, p)
        }));
    }
    // Where p is too small for a number, the likelihood still tells places apart.
    let gain = |cells: &[usize], cut: usize| {
        let sides = cells
            .iter()
            .filter(|cell| tally.has_both_sides(**cell, cut))
            .map(|cell| (tally.0[*cell][cut], tally.0[*cell][SLICES + 1] - tally.0[*cell][cut]));
        let (before, after) = sides
            .fold(Default::default(), |sums: (Rate, Rate), (before, after)| {
                (sums.0 + before, sums.1 + after)
            });
        before.likelihood() + after.likelihood() - (before + after).likelihood()
    };
    let scored = found.iter().map(|found| {
        (
            if found.3 < 1e-250 { 575.0 + gain(&found.1, found.2) } else { -found.3.ln() }
                - cost(&found.0),
            found,
        )
    });
    Some(scored.max_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, best)| {
        let narrower =
            best.0.is_empty().then(|| confined_to(windows, results, counted, &found, alpha));
        let (terms, within, cut, p) = narrower.flatten().unwrap_or(best).clone();
        let mut cells = vec![false; windows.cells.len()];
        within.into_iter().for_each(|cell| cells[cell] = tally.has_both_sides(cell, cut));
        Suspect { counted, basis: Basis::Base, terms, cells, p, adjusted, rate: None }
    }))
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
    let contrast = |(_, cells, cut, _): &Candidate| {
        let mut within = vec![false; windows.cells.len()];
        cells.iter().for_each(|cell| within[*cell] = true);
        let is_within = |tried: &Tried| within[windows.cell_of[tried.run()]];
        let onset = results.iter().position(|tried| {
            windows.slice_of(tried.run()) >= *cut && is_within(tried) && counted.is(*tried)
        })?;
        let rate = |results: &[Tried], inside: bool| {
            let own = results.iter().filter(|tried| is_within(tried) == inside);
            own.fold(Rate::default(), |sum, tried| {
                sum + Rate { hits: u64::from(counted.is(*tried)), trials: 1 }
            })
        };
        let (earlier, since) = results.split_at(onset);
        let (usual, elsewhere) = (rate(earlier, false), rate(since, false));
        (usual.trials > 0 && elsewhere.trials > 0 && elsewhere.percent() <= usual.percent() + PITY)
            .then(|| fisher_greater(rate(since, true), elsewhere))
    };
    let places = windows.subsets.len().saturating_sub(1) as f64;
    (found.iter().filter(|place| !place.0.is_empty()))
        .filter_map(|place| Some((contrast(place).filter(|p| p * places < alpha)?, place)))
        .map(|(p, place)| (p.ln() + cost(&place.0), place))
        .min_by(|one, other| one.0.total_cmp(&other.0))
        .map(|(_, place)| place)
}

/// A test that first ran within the base, and has mostly failed since: its base is only its own failures.
/// `sizes` has the number of results in each run first.
pub fn failing_since_it_came(
    windows: &Windows,
    results: &[Tried],
    sizes: &[(u32, u32)],
) -> Option<Suspect> {
    let mostly_fails = |results: &[Tried]| {
        2 * results.iter().filter(|tried| Counted::Failures.is(**tried)).count() > results.len()
    };
    let recent = &results[results.partition_point(|tried| tried.run() < windows.first_recent)..];
    if windows.has_own_base
        || (results.len() as u64) < LEAST_NEW_RESULTS
        || !(mostly_fails(results) && mostly_fails(recent))
    {
        return None;
    }
    let mut cells = vec![false; windows.cells.len()];
    results.iter().for_each(|tried| cells[windows.cell_of[tried.run()]] = true);
    let chances = |runs: std::ops::Range<usize>| {
        runs.filter(|run| cells[windows.cell_of[*run]] && sizes[*run].0 > 0).count()
    };
    let first = results.first()?.run();
    let (missed, since) = (chances(0..first), chances(first..sizes.len()));
    // A test that runs only now and then may have been there all along.
    let p = (1.0 - results.len() as f64 / since as f64).max(0.0).powi(missed as i32);
    (missed >= LEAST_MISSED && p < 1e-3).then_some(Suspect {
        counted: Counted::Failures,
        basis: Basis::New,
        terms: Tags::new(),
        cells,
        p,
        adjusted: p,
        rate: None,
    })
}

/// Sippy's rule for a new test, in the places where it has no base. Where it has one elsewhere, it must
/// also fail more than there.
pub fn without_base(windows: &Windows, results: &[Tried], alpha: f64) -> Option<Suspect> {
    let tally = Tally::new(windows, results, Counted::Failures);
    let cells: Vec<_> = tally
        .0
        .iter()
        .map(|cell| cell[SLICES].trials == 0 && cell[SLICES + 1].trials > 0)
        .collect();
    let sum = |is_new: bool| {
        tally
            .0
            .iter()
            .zip(&cells)
            .filter(|(_, own)| **own == is_new)
            .fold(Rate::default(), |sum, (cell, _)| sum + cell[SLICES + 1])
    };
    let (new, known) = (sum(true), sum(false));
    if windows.first_recent == 0
        || new.trials < LEAST_NEW_RESULTS
        || tidy(100.0 - new.percent()) >= NEW_PASS_RATE
    {
        return None;
    }
    let p = if known.trials == 0 { 0.0 } else { fisher_greater(new, known) };
    let holds = |subset: &&super::places::Subset| {
        (0..cells.len()).all(|cell| {
            cells[cell] == subset.cells.contains(&cell) || tally.0[cell][SLICES + 1].trials == 0
        })
    };
    let terms =
        windows.subsets.iter().find(holds).map(|subset| subset.terms.clone()).unwrap_or_default();
    (p < alpha / 1000.0).then_some(Suspect {
        counted: Counted::Failures,
        basis: Basis::New,
        terms,
        cells,
        p,
        adjusted: p,
        rate: None,
    })
}

/// A test that had never failed, and whose newest results all did.
pub fn streak(windows: &Windows, results: &[Tried]) -> Option<Suspect> {
    let passed = results.iter().rposition(|tried| tried.outcome() != Outcome::Fail)? + 1;
    let (failed, earlier) = ((results.len() - passed) as u64, &results[..passed]);
    let is_streak = failed >= LEAST_FAILURES
        && earlier.len() as u64 >= LEAST_TO_JOIN
        && earlier.iter().all(|tried| tried.outcome() != Outcome::Fail);
    let p = fisher_greater(
        Rate { hits: failed, trials: failed },
        Rate { hits: 0, trials: passed as u64 },
    );
    is_streak.then(|| Suspect {
        counted: Counted::Failures,
        basis: Basis::Streak,
        terms: Tags::new(),
        cells: vec![true; windows.cells.len()],
        p,
        adjusted: p,
        rate: None,
    })
}
