//! ZStack's CheckRegression response: the four thresholds on self share, and nothing else.

use driftbook_model::{Error, FindingKind, Result, Run, Severity, Time};
use serde::Serialize;

use super::{
    crossed,
    pool::{Pools, default_types},
};
use crate::{Side, Thresholds, pairing::Sides, thresholds::tidy};

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RegressionCheck {
    pub report_id: String,
    pub baseline_label: String,
    pub compare_label: String,
    pub profile_type: String,
    pub severity: String,
    pub created_at: Time,
    pub regression_detected: bool,
    pub changed_functions: Vec<CheckItem>,
    pub new_hotspots: Vec<CheckItem>,
    pub disappeared_hotspots: Vec<CheckItem>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CheckItem {
    pub func_name: String,
    pub baseline_pct: f64,
    pub compare_pct: f64,
    pub delta_pct: f64,
    pub direction: String,
}

pub fn plain_check(
    base: &Side,
    new: &Side,
    thresholds: &Thresholds,
    now: Time,
) -> Result<RegressionCheck> {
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
    let mut items: Vec<_> = (pools.names.iter().enumerate())
        .filter_map(|(function, name)| {
            let (before, after) = (tidy(before.share(function)), tidy(after.share(function)));
            let (kind, _, severity) = crossed(before, after, thresholds)?;
            let direction = if after > before { "increased" } else { "decreased" }.into();
            let item = CheckItem {
                func_name: name.clone(),
                baseline_pct: before,
                compare_pct: after,
                delta_pct: tidy(after - before),
                direction,
            };
            Some((kind, (after > before).then_some(severity), item))
        })
        .collect();
    items.sort_by(|one, other| {
        other
            .2
            .delta_pct
            .total_cmp(&one.2.delta_pct)
            .then_with(|| one.2.func_name.cmp(&other.2.func_name))
    });
    let of_kind = |wanted| {
        items.iter().filter(|(kind, ..)| *kind == wanted).map(|(.., item)| item.clone()).collect()
    };
    let severity: Option<Severity> = items.iter().filter_map(|(_, severity, _)| *severity).max();
    let name = pools.sample_type.name.as_str();
    Ok(RegressionCheck {
        report_id: Sides::new(base, new).id,
        baseline_label: base.label.clone(),
        compare_label: new.label.clone(),
        profile_type: match name {
            _ if name.starts_with("alloc") || name.starts_with("inuse") => "heap",
            "goroutine" | "goroutines" => "goroutine",
            _ => "cpu",
        }
        .into(),
        severity: severity.map_or("NONE".into(), |severity| severity.to_string().to_uppercase()),
        created_at: now,
        regression_detected: severity.is_some(),
        changed_functions: of_kind(FindingKind::ShareChanged),
        new_hotspots: of_kind(FindingKind::NewHotspot),
        disappeared_hotspots: of_kind(FindingKind::DisappearedHotspot),
    })
}
