//! Two sides that were just measured in turn, as a saved comparison.

use std::collections::HashMap;

use driftbook_analysis::Side;
use driftbook_formats::TableOptions;
use driftbook_model::{Result, RunId, Work};

use super::{Comparison, Options, sides::Sides};
use crate::{Workbench, reading::Provenance, thresholds::ThresholdOverrides};

/// The base first. The two runs of a pair have the same number in the tag `attempt`.
pub(crate) struct Measured {
    pub sides: [Side; 2],
    pub provenances: [HashMap<RunId, Provenance>; 2],
    pub notes: Vec<String>,
}

impl Workbench {
    /// It takes the place of a saved comparison with the same `id`.
    pub(crate) fn compare_measured(
        &self,
        id: &str,
        Measured { sides: [base, new], provenances, notes }: Measured,
        thresholds: ThresholdOverrides,
        work: &Work,
    ) -> Result<Comparison> {
        let sides = Sides { base, new, history: None, provenances };
        let options = Options { thresholds, is_paired: true, ..Options::default() };
        self.compare_sides(sides, &options, Some(id), Some(&TableOptions::default()), notes, work)
    }
}
