//! Whether two commits differ at all, and in which subject.

use std::collections::BTreeSet;

use super::{Difference, Goal, Kind, Record, differences::evidence};

/// Equal commits pass for different at most once in so many searches.
const MIN_EVIDENCE: f64 = 60.0;
/// A difference that so many pairs cannot show is too small to bisect on this machine.
const MAX_PAIRS: usize = 70;
const MAX_TEST_PAIRS: usize = 200;

/// How hard to look.
#[derive(Clone, Copy)]
pub(super) struct Care {
    min_pairs: usize,
    /// A change is ruled out when it is so many standard errors below what matters.
    errors: f64,
}

impl Care {
    /// Where a change is expected.
    pub const THOROUGH: Self = Self { min_pairs: 10, errors: 2.5 };
    /// Where nothing so far speaks for one.
    pub const QUICK: Self = Self { min_pairs: 4, errors: 1.3 };
}

pub(super) enum Verdict {
    Differs(Difference),
    Same,
    Open,
}

/// Whether a subject has moved in the direction of `sign` by about `floor` or more. `rivals` is how many such
/// questions are asked at once.
pub(super) fn verdict(
    record: &Record,
    commits: [&str; 2],
    subject: &str,
    (sign, floor): (f64, f64),
    (care, rivals): (Care, f64),
) -> Verdict {
    let Some(difference) = record.difference(commits, subject) else { return Verdict::Open };
    let (estimate, tried) = (difference.estimate, record.pairs(commits).len());
    let size = sign * estimate.size;
    let max_pairs = if difference.kind == Kind::Failure { MAX_TEST_PAIRS } else { MAX_PAIRS };
    let is_sure = || evidence(&record.samples(commits, subject), sign) >= MIN_EVIDENCE * rivals;
    if estimate.pairs >= care.min_pairs && size + care.errors * estimate.error < floor {
        Verdict::Same
    } else if size >= floor / 2.0 && is_sure() {
        Verdict::Differs(difference)
    } else if tried >= max_pairs {
        Verdict::Same
    } else {
        Verdict::Open
    }
}

impl Goal {
    /// On the scale of an estimate.
    pub(super) fn floor(&self, kind: Kind) -> f64 {
        if kind == Kind::Failure { self.min_failure_rate } else { self.min_effect.ln_1p() }
    }
}

fn worse(kind: Kind) -> f64 {
    if kind == Kind::HigherIsBetter { -1.0 } else { 1.0 }
}

/// Every subject that both commits have given, from the one that got most worse.
pub(super) fn differences(record: &Record, commits: [&str; 2]) -> Vec<Difference> {
    let subjects: BTreeSet<_> =
        record.pairs(commits).iter().flat_map(|own| own[0].keys()).collect();
    let all = subjects.into_iter().filter_map(|subject| record.difference(commits, subject));
    let mut all = Vec::from_iter(all);
    // A failure comes before a slowdown, and a test that did not change after everything.
    let harm = |own: &Difference| match (own.kind, worse(own.kind) * own.estimate.size) {
        (Kind::Failure, size) if size > 0.0 => (1, size),
        (Kind::Failure, size) => (-1, size),
        (_, size) => (0, size),
    };
    all.sort_by(|one, other| {
        harm(other).partial_cmp(&harm(one)).unwrap_or(std::cmp::Ordering::Equal)
    });
    all
}

/// Of all subjects at once. An improvement is taken only when nothing got worse.
pub(super) fn verdict_of_any(record: &Record, commits: [&str; 2], goal: &Goal) -> Verdict {
    let all = differences(record, commits);
    let turns = if goal.rose.is_some() { &[1.0][..] } else { &[1.0, -1.0] };
    for turn in turns {
        let mut is_open = all.is_empty() && record.pairs(commits).len() < Care::QUICK.min_pairs;
        for Difference { subject, kind, .. } in &all {
            let sign = goal.rose.map_or(turn * worse(*kind), |rose| if rose { 1.0 } else { -1.0 });
            let rivals = (all.iter().filter(|own| own.kind == *kind).count() * turns.len()) as f64;
            let (wanted, care) = ((sign, goal.floor(*kind)), (Care::THOROUGH, rivals));
            match verdict(record, commits, subject, wanted, care) {
                Verdict::Differs(difference) => return Verdict::Differs(difference),
                Verdict::Open => is_open = true,
                Verdict::Same => (),
            }
        }
        if is_open {
            return Verdict::Open;
        }
    }
    Verdict::Same
}
