//! The server's own regression check, as findings.

use driftbook_analysis::Thresholds;
use driftbook_model::{
    At, Change, Chart, ChartSide, Confidence, Digest, Evidence, Finding, FindingKind, Point,
    Result, RunId, Severity, Signal, Time, Work,
    units::{point_change, quantity},
};
use serde_json::{Value, json};

use crate::{
    ZStack,
    reply::{items, number, strange},
};

impl ZStack {
    /// Gives the reply that a [`Check`] reads.
    pub fn check(
        &self,
        [baseline, compare]: [&str; 2],
        limits: &Thresholds,
        work: &Work,
    ) -> Result<Value> {
        // The fields are typed as whole numbers, so one that is whole is sent as one.
        let sent =
            |limit: f64| if limit.fract() == 0.0 { json!(limit as i64) } else { json!(limit) };
        let thresholds = json!({
            "functionDeltaPct": sent(limits.function_delta),
            "newHotspotMinPct": sent(limits.new_hotspot),
            "criticalDeltaPct": sent(limits.critical_delta),
            "criticalHotspotPct": sent(limits.critical_hotspot),
        });
        let body =
            json!({ "baselineId": baseline, "compareId": compare, "thresholds": thresholds });
        self.ask(&["regression", "check"], &[], Some(&body), work)
    }
}

/// The server's reply to a regression check.
pub struct Check<'a> {
    source: &'a str,
    reply: &'a Value,
    pub group: String,
    /// Of the baseline and of what is compared with it.
    pub labels: [&'a str; 2],
    run_id: RunId,
    is_detected: bool,
    /// Its severity, in the server's words.
    pub overall: &'a str,
}

impl<'a> Check<'a> {
    pub fn read(
        source: &'a str,
        [baseline, compare]: [&'a str; 2],
        reply: &'a Value,
    ) -> Result<Self> {
        let text = |field: &str, otherwise| reply[field].as_str().unwrap_or(otherwise);
        let is_detected = reply["regressionDetected"].as_bool();
        Ok(Self {
            source,
            reply,
            group: Digest::of("zstack check").and_all([source, baseline, compare]).id(),
            labels: [text("baselineLabel", baseline), text("compareLabel", compare)],
            run_id: RunId(compare.into()),
            is_detected: is_detected.ok_or_else(|| strange(source, "regressionDetected"))?,
            overall: text("severity", "none"),
        })
    }

    /// Worst first. A function that is in several lists counts in the first.
    pub fn findings(&self, limits: &Thresholds) -> Result<Vec<(Finding, Chart)>> {
        let mut findings = Vec::<(Finding, Chart)>::new();
        for (list, kind, critical) in [
            ("changedFunctions", FindingKind::ShareChanged, limits.critical_delta),
            ("newHotspots", FindingKind::NewHotspot, limits.critical_hotspot),
            ("disappearedHotspots", FindingKind::DisappearedHotspot, limits.critical_hotspot),
        ] {
            for item in items(&self.reply[list]) {
                let (finding, chart) = self.finding(item, kind, critical)?;
                if findings.iter().all(|(other, _)| other.id != finding.id) {
                    findings.push((finding, chart));
                }
            }
        }
        findings.sort_by(|one, other| one.0.worst_first(&other.0));
        Ok(findings)
    }

    fn finding(&self, item: &Value, kind: FindingKind, critical: f64) -> Result<(Finding, Chart)> {
        let &Self { source, overall, .. } = self;
        let text = |field: &str, otherwise| self.reply[field].as_str().unwrap_or(otherwise);
        let name = item["funcName"].as_str().ok_or_else(|| strange(source, "a funcName"))?;
        let [before, after] =
            ["baselinePct", "comparePct"].map(|field| number(&item[field]).unwrap_or(0.0));
        let delta = number(&item["deltaPct"])
            .map_or(after - before, |delta| delta.abs().copysign(after - before));
        let (change, severity) = match delta {
            ..0.0 => (Change::Improvement, Severity::Info),
            _ if !self.is_detected => (Change::Changed, Severity::Info),
            _ if overall == "CRITICAL" && delta >= critical => {
                (Change::Regression, Severity::Critical)
            }
            _ => (Change::Regression, Severity::Warning),
        };
        let ([from, to], delta_text) =
            ([before, after].map(|share| quantity(share, "%")), point_change(delta));
        let verdict =
            format!("The server's own verdict, by plain thresholds; its report is {overall}.");
        let next_step =
            "Compare the two profiles themselves, which also weighs noise and absolute cost.";
        let summary =
            format!("{name} went from {from} to {to} ({delta_text}), according to {source}.");
        let time = text("createdAt", "").parse().unwrap_or_else(|_| Time::now());
        let tags = [("sample_type", text("profileType", "cpu")), ("report", text("reportId", ""))];
        let evidence = vec![
            Evidence::supports("server_report", format!("{source} lists it at {from} → {to}")),
            Evidence::missing(
                "sampling_noise",
                "The server gives no sample counts or absolute costs",
            ),
        ];
        let finding = Finding {
            id: Digest::of("finding").and(&self.group).and(name).id(),
            signal: Signal::Profile,
            subject: name.into(),
            title: name.into(),
            metric: "share".into(),
            unit: "%".into(),
            kind,
            change,
            severity,
            verdict,
            confidence: Confidence::Low,
            next_step: next_step.into(),
            origin: source.into(),
            group: self.group.clone(),
            recovered: false,
            before: Some(before),
            after: Some(after),
            delta: Some(delta),
            interval: None,
            delta_text,
            levels_text: format!("{from} → {to}"),
            compared: self.labels.join(" → "),
            at: At { run_id: self.run_id.clone(), commit: None, time, range: None },
            tags: tags.map(|(key, value)| (key.into(), value.into())).into(),
            summary,
            evidence,
            group_range: None,
            history: None,
            test: None,
            commit_details: Vec::new(),
            reach: None,
        };
        Ok((finding, self.chart(before, after)))
    }

    fn chart(&self, before: f64, after: f64) -> Chart {
        let side = |label: &str, value: f64| ChartSide {
            label: label.into(),
            points: vec![Point { value, label: quantity(value, "%") }],
            count: 1,
            level: Some(value),
            interval: None,
            runs: Vec::new(),
        };
        let (before, after) = (side(self.labels[0], before), side(self.labels[1], after));
        Chart::new("The shares that the server reports", "%", before, after)
    }
}
