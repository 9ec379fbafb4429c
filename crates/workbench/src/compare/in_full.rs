//! A comparison with what made no finding: the other benchmark metrics, and the profiles.

use std::{
    collections::HashSet,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use driftbook_analysis::{Side, every_metric};
use driftbook_model::{Change, Chart, Error, Finding, Result, Signal, Work};
use serde::Serialize;
use ts_rs::TS;

use super::{CompareRequest, Comparison, ProfilePair};
use crate::{Workbench, selection::Selection, thresholds::ThresholdOverrides};

/// Of comparisons, and of measurements. The window shows one of each, and a cancelled one may end after it.
const KEPT: usize = 2;

#[derive(Clone, Debug, Serialize, TS)]
pub struct FullComparison {
    /// By which its charts are asked for.
    pub id: String,
    pub comparison: Comparison,
    /// The benchmark metrics of both sides that made no finding, by name. A branch's history has none.
    pub other_metrics: Vec<OtherMetric>,
    /// The two sides of its flame graph, where both have profiles.
    pub profiles: Option<[String; 2]>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct OtherMetric {
    pub id: String,
    pub subject: String,
    pub title: String,
    pub metric: String,
    pub levels_text: String,
    pub delta_text: String,
    /// Why it is no finding.
    pub verdict: String,
}

/// What is asked for after a comparison. Its sides may be files, which are neither stored nor read again.
pub(super) struct ShownComparison {
    id: String,
    is_paired: bool,
    charts: Vec<(String, Chart)>,
    pub profiles: [Side; 2],
}

impl ShownComparison {
    fn side_names(&self) -> [String; 2] {
        ["base", "new"].map(|side| format!("the {side} side of comparison {}", self.id))
    }
}

/// The newest first.
#[derive(Clone, Default)]
pub(crate) struct ShownComparisons(Arc<Mutex<Vec<Arc<ShownComparison>>>>);

impl ShownComparisons {
    fn all(&self) -> MutexGuard<'_, Vec<Arc<ShownComparison>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn profiles(&self, pair: &ProfilePair) -> Option<Arc<ShownComparison>> {
        let is_named = |shown: &&Arc<ShownComparison>| {
            let [base, new] = shown.side_names().map(Selection::Named);
            base == pair.base && new == pair.new
        };
        self.all().iter().find(is_named).cloned()
    }
}

/// What is taken from two sides before they are judged, which uses them up.
pub(crate) struct Details {
    metrics: Vec<(OtherMetric, Chart)>,
    profiles: [Side; 2],
    is_paired: bool,
}

fn verdict(metric: &Finding, is_muted: bool, is_paired: bool) -> &'static str {
    match metric.change {
        _ if metric.before == metric.after => "No change",
        _ if is_muted => "Muted by a rule",
        // Pairs are judged by another test than that of the medians.
        _ if is_paired => "No finding",
        Change::Noise => "Within noise",
        _ => "Below the threshold",
    }
}

impl Workbench {
    pub fn compare_in_full(&self, request: &CompareRequest, work: &Work) -> Result<FullComparison> {
        let mut notes = Vec::new();
        let sides = self.both_sides(request, &mut notes, work)?;
        let details = self.details([&sides.base, &sides.new], request.thresholds, false)?;
        let saving = request.save.then_some(&request.table);
        let comparison =
            self.compare_sides(sides, &request.options(), None, saving, notes, work)?;
        Ok(self.with_details(comparison, details))
    }

    pub(crate) fn details(
        &self,
        sides: [&Side; 2],
        thresholds: ThresholdOverrides,
        is_paired: bool,
    ) -> Result<Details> {
        let (thresholds, rules) = thresholds.with_rules(self.workspace.settings()?)?;
        let listed = |(found, chart): (Finding, Chart)| {
            let verdict = verdict(&found, rules.mutes(&found), is_paired).into();
            let Finding { id, subject, title, metric, levels_text, delta_text, .. } = found;
            (OtherMetric { id, subject, title, metric, levels_text, delta_text, verdict }, chart)
        };
        let metrics = every_metric(sides[0], sides[1], &thresholds, &rules);
        let profiles = sides.map(|Side { label, runs }| Side {
            label: label.clone(),
            runs: runs.iter().filter(|run| run.info.signal == Signal::Profile).cloned().collect(),
        });
        Ok(Details { metrics: metrics.into_iter().map(listed).collect(), profiles, is_paired })
    }

    pub(crate) fn with_details(&self, comparison: Comparison, details: Details) -> FullComparison {
        let Details { mut metrics, profiles, is_paired } = details;
        // A measurement's findings have other ids, so the names decide.
        let found: HashSet<_> = (comparison.report.findings.iter())
            .map(|one| (&one.finding.subject, &one.finding.title, &one.finding.metric))
            .collect();
        metrics.retain(|(own, _)| !found.contains(&(&own.subject, &own.title, &own.metric)));
        let (other_metrics, charts) =
            metrics.into_iter().map(|(own, chart)| (own.clone(), (own.id, chart))).unzip();
        let id = format!("{:016x}", fastrand::u64(..));
        let shown = ShownComparison { id: id.clone(), is_paired, charts, profiles };
        let has_profiles = shown.profiles.iter().all(|side| !side.runs.is_empty());
        let profiles = has_profiles.then(|| shown.side_names());
        let mut all = self.shown.all();
        all.insert(0, Arc::new(shown));
        let mut counts = [0; 2];
        all.retain(|own| {
            counts[usize::from(own.is_paired)] += 1;
            counts[usize::from(own.is_paired)] <= KEPT
        });
        FullComparison { id, comparison, other_metrics, profiles }
    }

    /// Of one of a [`FullComparison`]'s other metrics.
    pub fn metric_chart(&self, comparison: &str, metric: &str, _: &Work) -> Result<Chart> {
        let all = self.shown.all();
        let mut charts = all.iter().filter(|own| own.id == comparison).flat_map(|own| &own.charts);
        let chart = charts.find(|(id, _)| id == metric).map(|(_, chart)| chart.clone());
        chart.ok_or_else(|| {
            Error::input("this comparison is no longer in memory").help("compare again")
        })
    }
}
