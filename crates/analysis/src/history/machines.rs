//! What speaks for the machine as the cause of a move, and what against.

use driftbook_model::{
    Ending, Evidence, HistoryFacts, MachineEvidence, SuiteMove,
    units::{change_words, count},
};

use super::{
    COMMON_LEVEL, History, Studied,
    moves::{Kind, Move},
    suite::time_sign,
    suite_moves::CommonMove,
};
use crate::{stats::median, suite::differ};

/// A machine has changed when none of so many runs after a move had that of any of as many before.
const NEAR_RUNS: usize = 10;

/// A benchmark that moved further, without its suite, is not put down to the machine.
const MAX_FACTOR: f64 = 2.5;

impl History<'_> {
    pub(super) fn machine_evidence(&self, own: &Move) -> Option<MachineEvidence> {
        let commit =
            self.runs[own.runs.start].commit_sha.clone().filter(|_| self.is_within_one_commit(own));
        self.change_of_machine(own).or(commit.map(|commit| MachineEvidence::SameCommit { commit }))
    }

    fn change_of_machine(&self, own: &Move) -> Option<MachineEvidence> {
        let is_plausible = time_sign(self.measure).is_some()
            && (1.0 / MAX_FACTOR..=MAX_FACTOR).contains(&(own.after / own.before));
        if !(is_plausible || *self.measure == *COMMON_LEVEL) || matches!(own.kind, Kind::Drift) {
            return None;
        }
        own.onset().filter(|first| *first > 0).find_map(|first| {
            let before = &self.runs
                [first.saturating_sub(NEAR_RUNS).max(own.earlier.start).min(first - 1)..first];
            let after = &self.runs[first..(first + NEAR_RUNS).min(own.runs.end).max(first + 1)];
            let is_apart = before
                .iter()
                .all(|one| after.iter().all(|other| differ(&one.machine, &other.machine)));
            is_apart.then(|| MachineEvidence::MachineChanged {
                before: self.runs[first - 1].machine.clone(),
                after: self.runs[first].machine.clone(),
            })
        })
    }
}

impl Studied<'_> {
    /// The suite's move, where it has been taken out of this series and this is what was left.
    fn change_it_stands_out_from(&self, own: &Move) -> Option<&CommonMove> {
        self.common_move(own).filter(|common| common.is_taken_out && !self.is_common_level())
    }

    pub(super) fn facts(&self, own: &Move) -> HistoryFacts {
        let (history, start) = (&self.history, own.runs.start);
        let stands_out = self.change_it_stands_out_from(own).is_some();
        let common = self.common_move(own).filter(|_| !stands_out);
        let own_evidence = history.machine_evidence(own).filter(|evidence| {
            !stands_out || matches!(evidence, MachineEvidence::SameCommit { .. })
        });
        let is_levels = matches!(own.kind, Kind::Step { .. } | Kind::Unusual);
        let measured = self.measured.filter(|_| is_levels);
        let endings = [
            (own.is_return, Ending::Return),
            (own.undone.is_some(), Ending::Undone),
            (self.suite.has_retired(history), Ending::Retired),
        ];
        HistoryFacts {
            runs_held: own.undone.unwrap_or(history.runs.len()) - start,
            ending: endings.into_iter().find_map(|(holds, ending)| holds.then_some(ending)),
            measured: measured.map(|values| {
                (median(&values[own.earlier.clone()]), median(&values[own.runs.clone()]))
            }),
            suite_size: history.runs[start].items.min(history.runs[start.saturating_sub(1)].items),
            suite_move: common.map(|common| SuiteMove {
                run_id: common.run_id.clone(),
                delta: common.percent,
                is_common_level: self.is_common_level(),
            }),
            machine_evidence: common
                .and_then(|common| common.machine_evidence.clone())
                .or(own_evidence),
        }
    }

    pub(super) fn of_machines(&self, own: &Move, facts: &HistoryFacts) -> Vec<Evidence> {
        let mut evidence = Vec::from_iter(facts.measured.map(|(before, after)| {
            let [before, after] = [before, after].map(|level| self.history.shown(level));
            let detail = format!("The levels are adjusted for the speed of each run's machine. As measured, they are {before} and {after}");
            Evidence::supports("adjusted", detail)
        }));
        if let Some(MachineEvidence::MachineChanged { before, after }) = &facts.machine_evidence {
            evidence.push(Evidence::weakens(
                "machine_change",
                format!("The machine changed here, from {before} to {after}"),
            ));
        }
        let Some(CommonMove { percent, moved: (moved, timed), .. }) = self.common_move(own) else {
            return evidence;
        };
        let words = change_words(*percent, "time", "s");
        let detail = if self.is_common_level() {
            let which = if *timed < facts.suite_size && *timed > super::MAX_SAMPLED / 2 {
                " that were sampled"
            } else {
                ""
            };
            format!(
                "{moved} of {}{which} moved together, as they do when the machine changes",
                count(*timed, "benchmark")
            )
        } else if self.change_it_stands_out_from(own).is_some() {
            format!(
                "The machine made the whole suite {words} here. That is taken out, but this benchmark may respond to it more than the others"
            )
        } else {
            format!("The whole suite got {words} here, so the machine may be the cause")
        };
        evidence.push(Evidence::weakens("suite", detail));
        evidence
    }
}
