//! The four thresholds on self share, and nothing else: no test of noise or of absolute cost.

use driftbook_model::{Error, FindingKind, Result, Run, Severity};

use super::{
    crossed,
    pool::{Pools, default_types},
};
use crate::{Side, Thresholds, pairing::Sides, thresholds::tidy};

/// The functions whose self share crosses a threshold between two sides.
pub struct Crossings {
    /// The same for the same two sides.
    pub id: String,
    pub sample_type: String,
    /// The greatest rise first.
    pub functions: Vec<Crossing>,
}

pub struct Crossing {
    pub function: String,
    pub kind: FindingKind,
    pub severity: Severity,
    /// In percent.
    pub before: f64,
    pub after: f64,
    /// In points.
    pub delta: f64,
}

pub fn crossings(base: &Side, new: &Side, thresholds: &Thresholds) -> Result<Crossings> {
    let [base_runs, new_runs] = [base, new].map(|side| side.runs.iter().collect::<Vec<&Run>>());
    let pooled = default_types(&base_runs, &new_runs)
        .into_iter()
        .map(|kind| Pools::new(&base_runs, &new_runs, kind, true));
    let pools =
        pooled.into_iter().find(|pools| pools.sides().iter().all(|pool| pool.flaw().is_none()));
    let pools = pools.ok_or_else(|| {
        Error::input(format!("{} and {} have no profiles to compare", base.label, new.label))
    })?;
    let [before, after] = pools.sides();
    let mut functions: Vec<_> = (pools.names.iter().enumerate())
        .filter_map(|(function, name)| {
            let (before, after) = (tidy(before.share(function)), tidy(after.share(function)));
            let (kind, _, severity) = crossed(before, after, thresholds)?;
            Some(Crossing {
                function: name.clone(),
                kind,
                severity,
                before,
                after,
                delta: tidy(after - before),
            })
        })
        .collect();
    functions.sort_by(|one, other| {
        other.delta.total_cmp(&one.delta).then_with(|| one.function.cmp(&other.function))
    });
    Ok(Crossings {
        id: Sides::new(base, new).id,
        sample_type: pools.sample_type.name.clone(),
        functions,
    })
}
