//! Reconciles new findings with those of earlier searches, so that ids and decisions follow their changes.

use std::collections::{HashMap, HashSet};

use driftbook_model::{Chart, Finding, Time};

/// A finding that is stored, or that someone has decided on.
#[derive(Clone, Debug)]
pub struct Earlier {
    pub id: String,
    /// Its [`Finding::change_key`] and the time of its first run, where those were written down.
    pub change: Option<(String, Time)>,
    /// Its [`Finding::start_key`], likewise.
    pub start: Option<String>,
    pub is_decided: bool,
}

#[derive(Debug, Default)]
pub struct EarlierFindings {
    /// Whether each id has a decision.
    ids: HashMap<String, bool>,
    by_change: HashMap<String, Vec<(Time, String)>>,
    by_start: HashMap<String, String>,
}

impl FromIterator<Earlier> for EarlierFindings {
    fn from_iter<I: IntoIterator<Item = Earlier>>(all: I) -> Self {
        let mut earlier = Self::default();
        for Earlier { id, change, start, is_decided } in all {
            earlier.by_start.extend(start.map(|start| (start, id.clone())));
            if let Some((key, time)) = change {
                earlier.by_change.entry(key).or_default().push((time, id.clone()));
            }
            *earlier.ids.entry(id).or_default() |= is_decided;
        }
        earlier
    }
}

impl EarlierFindings {
    /// Gives each finding the id of the earlier one that is the same change, if there is one: the same series moved
    /// the same way, within its reach. A decision counts before a mere finding, and a nearer one before a farther.
    /// No id is given twice.
    pub fn pass_on_ids(&self, findings: &mut [(Finding, Chart)]) {
        let own_ids: HashSet<_> = findings.iter().map(|(finding, _)| finding.id.clone()).collect();
        let mut claims = Vec::new();
        for (index, (finding, _)) in findings.iter().enumerate() {
            let is_free = |id: &String| *id == finding.id || !own_ids.contains(id);
            let candidates = self.candidates(finding).into_iter().filter(|(_, id)| is_free(id));
            claims.extend(candidates.map(|(distance, id)| (!self.ids[id], distance, index, id)));
        }
        claims.sort_unstable();
        let (mut settled, mut taken) = (HashSet::new(), HashSet::new());
        for (.., index, id) in claims {
            if !settled.contains(&index) && taken.insert(id) {
                settled.insert(index);
                findings[index].0.id.clone_from(id);
            }
        }
    }

    /// Each with how far it lies: by its time where that is known, and else, as less sure, by its runs.
    fn candidates(&self, finding: &Finding) -> Vec<((usize, u64), &String)> {
        let Some(reach) = finding.reach.as_ref().filter(|_| !self.ids.is_empty()) else {
            return Vec::new();
        };
        let known = |id: &String| Some(self.ids.get_key_value(id)?.0);
        let near = (2..).zip(&reach.ids).filter_map(|(rank, id)| Some(((rank, 0), known(id)?)));
        let alike = self.by_change.get(&finding.change_key()).into_iter().flatten();
        let alike = alike
            .filter(|(time, _)| (reach.from..=reach.to).contains(time))
            .map(|(time, id)| ((1, time.micros().abs_diff(finding.at.time.micros())), id));
        let amended = finding
            .start_key()
            .and_then(|start| self.by_start.get(&start))
            .map(|id| ((usize::MAX, 0), id));
        known(&finding.id)
            .map(|id| ((0, 0), id))
            .into_iter()
            .chain(alike)
            .chain(near)
            .chain(amended)
            .collect()
    }
}
