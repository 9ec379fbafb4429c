//! A comparison of our own, in the shape of the server's CheckRegression response.

use driftbook_analysis::{Crossing, Crossings, Side, Thresholds, crossings};
use driftbook_model::{FindingKind, Result, Time};
use serde::Serialize;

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
    let Crossings { id, sample_type, functions } = crossings(base, new, thresholds)?;
    let has_grown = |crossing: &Crossing| crossing.after > crossing.before;
    let item = |crossing: &Crossing| CheckItem {
        func_name: crossing.function.clone(),
        baseline_pct: crossing.before,
        compare_pct: crossing.after,
        delta_pct: crossing.delta,
        direction: if has_grown(crossing) { "increased" } else { "decreased" }.into(),
    };
    let of_kind =
        |kind| functions.iter().filter(|crossing| crossing.kind == kind).map(item).collect();
    let severity = functions
        .iter()
        .filter(|crossing| has_grown(crossing))
        .map(|crossing| crossing.severity)
        .max();
    let name = sample_type.as_str();
    Ok(RegressionCheck {
        report_id: id,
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
