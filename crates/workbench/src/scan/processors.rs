//! A file that names its processor tags its run with it, so each processor has its own series. Where one processor
//! takes over from another, only the series joined can show what that did.

use std::collections::{BTreeMap, HashSet};

use driftbook_model::{RunId, RunInfo, SeriesSettings, Tags};

use super::BenchmarkRuns;

const TAG: &str = "cpu";
/// A processor has taken over when so many runs before and after have none in common.
const NEAR_RUNS: usize = 10;

/// The runs of the places at which a processor took over, and the first run after each change.
#[derive(Default)]
pub(super) struct Handovers<'a> {
    pub runs: HashSet<&'a RunId>,
    pub first_runs: HashSet<&'a RunId>,
}

pub(super) fn across_processors(settings: &SeriesSettings) -> SeriesSettings {
    let mut settings = settings.clone();
    settings.ignore_tags.push(TAG.into());
    settings
}

/// None where no processor divides the place.
pub(super) fn without_processor(place: &Tags) -> Option<Tags> {
    let mut place = place.clone();
    place.remove(TAG).map(|_| place)
}

impl<'a> Handovers<'a> {
    pub fn of(runs: &'a BenchmarkRuns) -> Self {
        let joined: Vec<_> = runs.places.iter().map(without_processor).collect();
        let mut by_place = BTreeMap::<_, Vec<&RunInfo>>::new();
        for (run, place) in
            runs.infos.iter().zip(&runs.place_of).filter(|(run, _)| run.machine.cpu.is_some())
        {
            if let Some(place) = &joined[*place] {
                by_place.entry(place).or_default().push(run);
            }
        }
        let mut handovers = Self::default();
        for runs in by_place.into_values() {
            let is_handover = |first: &usize| {
                let (before, after) = runs.split_at(*first);
                let is_new = |run: &&RunInfo| {
                    before
                        .iter()
                        .rev()
                        .take(NEAR_RUNS)
                        .all(|old| old.machine.cpu != run.machine.cpu)
                };
                after.iter().take(NEAR_RUNS).all(is_new)
            };
            let firsts: Vec<_> = (1..runs.len()).filter(is_handover).collect();
            if !firsts.is_empty() {
                handovers.first_runs.extend(firsts.into_iter().map(|first| &runs[first].run_id));
                handovers.runs.extend(runs.iter().map(|run| &run.run_id));
            }
        }
        handovers
    }
}
