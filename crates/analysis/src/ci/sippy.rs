//! The rule of Sippy's Component Readiness, which every regression has to pass first.

use crate::{
    stats::{Rate, fisher_greater},
    thresholds::tidy,
};

/// A pass rate has to fall by more than so many points, and is critical when by more than the second.
pub const PITY: f64 = 5.0;
pub const EXTREME: f64 = 15.0;
pub const MIN_FAILURES: u64 = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    TooFewFailures,
    TooSmall,
    NotSignificant(f64),
    /// With Fisher's p, as is the next.
    Significant(f64),
    Extreme(f64),
}

impl Verdict {
    pub fn is_regression(self) -> bool {
        matches!(self, Self::Significant(_) | Self::Extreme(_))
    }
}

/// Both rates are of failures, and neither is empty.
pub fn sippy(sample: Rate, base: Rate, alpha: f64) -> Verdict {
    let fall = tidy(sample.percent() - base.percent());
    if sample.hits < MIN_FAILURES {
        return Verdict::TooFewFailures;
    } else if fall <= PITY {
        return Verdict::TooSmall;
    }
    match fisher_greater(sample, base) {
        p if p >= alpha => Verdict::NotSignificant(p),
        p if fall > EXTREME => Verdict::Extreme(p),
        p => Verdict::Significant(p),
    }
}
