//! Why a comparison may have passed a regression that it could not see.

use std::collections::BTreeSet;

use driftbook_analysis::Comparison;
use driftbook_model::{Change, Confidence, Evidence, Signal, units::count};

/// Nothing takes no time, so a time of 0 is a broken measurement and no improvement. Gives how many benchmarks had one.
pub(super) fn doubt_zeros(comparison: &mut Comparison) -> usize {
    let findings = comparison.findings.iter_mut().map(|(finding, _)| finding);
    let mut subjects = BTreeSet::new();
    for finding in findings
        .filter(|own| own.signal == Signal::Benchmark && own.unit == "s" && own.after == Some(0.0))
    {
        if finding.change == Change::Improvement {
            (finding.change, finding.confidence) = (Change::Inconclusive, Confidence::Low);
            finding.verdict = "A time of 0 is a broken measurement.".into();
            finding.next_step =
                "Check that the benchmark ran, and that its work was not optimised away.".into();
            finding
                .evidence
                .push(Evidence::missing("measurement", "The new side has no time above 0"));
        }
        subjects.insert(finding.subject.clone());
    }
    subjects.len()
}

/// What the reader must know before the result. `new` names that side.
pub(super) fn of_new_side(comparison: &Comparison, zeros: usize, new: &str) -> Vec<String> {
    let missing = |signal: Signal| {
        let removed = comparison.removed.iter().filter(|own| own.signal == signal).count();
        (removed > 0)
            .then(|| format!("Missing from {new}: {}.", count(removed, &signal.to_string())))
    };
    let zeros = (zeros > 0).then(|| {
        format!(
            "{} took no time at all in {new}, so that run is probably broken.",
            count(zeros, "benchmark")
        )
    });
    [missing(Signal::Benchmark), missing(Signal::Test), zeros].into_iter().flatten().collect()
}
