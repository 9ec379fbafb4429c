//! What a profiler knows of callers when it records no stacks.

use serde::{Deserialize, Serialize};

/// Who called whom, one step at a time. Stacks do not follow from it: it does not say on whose behalf a call was made.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CallGraph {
    /// The cost with callees, by function and then by sample type.
    pub totals: Vec<Vec<f64>>,
    pub calls: Vec<Call>,
}

/// All calls from one function to another. Both are positions in the profile's functions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub caller: u32,
    pub callee: u32,
    /// The cost of these calls with their callees, for each sample type that the profiler splits by caller.
    pub values: Vec<Option<f64>>,
}

impl CallGraph {
    /// Whether it suits a profile with so many functions and sample types.
    pub fn fits(&self, functions: usize, sample_types: usize) -> bool {
        let is_total = |total: &Vec<f64>| {
            total.len() == sample_types && total.iter().all(|value| value.is_finite())
        };
        let is_call = |Call { caller, callee, values }: &Call| {
            (*caller.max(callee) as usize) < functions
                && values.len() == sample_types
                && values.iter().flatten().all(|value| value.is_finite())
        };
        self.totals.len() == functions
            && self.totals.iter().all(is_total)
            && self.calls.iter().all(is_call)
    }
}
