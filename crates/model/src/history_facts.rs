//! What a benchmark's history, and those of its suite, say about a finding.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Machine, RunId};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct HistoryFacts {
    /// How many runs have had the change, up to the newest or until it was undone.
    pub runs_held: usize,
    /// Why it no longer matters.
    pub ending: Option<Ending>,
    /// Both levels as measured. Only where the finding's own levels are adjusted for the machine.
    pub measured: Option<(f64, f64)>,
    /// How many benchmarks its suite timed on both sides of the change, itself included.
    pub suite_size: usize,
    /// The move of the whole suite that it is a part of.
    pub suite_move: Option<SuiteMove>,
    /// What the runs themselves say for a cause outside the code.
    pub machine_evidence: Option<MachineEvidence>,
}

impl HistoryFacts {
    /// Whether it is over, or came with another machine. Neither is a reason to stop a CI job.
    pub fn is_excused(&self) -> bool {
        self.ending.is_some()
            || matches!(self.machine_evidence, Some(MachineEvidence::MachineChanged { .. }))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// A later level went back.
    Undone,
    /// The suite has gone on without this benchmark, or is no longer run.
    Retired,
    /// It is itself the way back from a few odd runs, or from zeros.
    Return,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct SuiteMove {
    /// The first run of the move. All findings of one move have the same.
    pub run_id: RunId,
    /// The change of the suite's common level, in percent of the time.
    pub delta: f64,
    /// The finding is about the common level itself, and no single benchmark.
    pub is_common_level: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum MachineEvidence {
    /// The runs record another processor, number of cores or system than before.
    MachineChanged { before: Machine, after: Machine },
    /// One commit ran on both sides.
    SameCommit { commit: String },
}
