//! ZStack's own verdicts, baselines and trends. It gives no whole profile, so none is made of them.

use driftbook_model::{
    At, Change, Chart, ChartSide, Confidence, Digest, Effect, Error, ErrorKind, Evidence, Finding,
    FindingKind, Point, Record, Result, RunId, Severity, Signal, Tags, Time, Work,
    units::{count, point_change, quantity},
};
use driftbook_remote::{SourceKind, ZStack};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ts_rs::TS;

use crate::{ThresholdOverrides, TriagedFinding, Workbench};

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ZStackRequest {
    Check {
        baseline: String,
        compare: String,
        #[serde(skip)]
        thresholds: ThresholdOverrides,
    },
    Baseline {
        id: String,
    },
    Top {
        session: String,
    },
    Trend {
        function: String,
        profile_type: String,
    },
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct ZStackAnswer {
    pub findings: Vec<TriagedFinding>,
    pub summary: String,
}

/// Its numbers come as numbers or as text.
fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.parse().ok()).filter(|number| number.is_finite())
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn strange(name: &str, lacks: &str) -> Error {
    Error::new(
        ErrorKind::Unreachable,
        format!("{name} did not answer as ZStack does: its reply lacks {lacks}"),
    )
}

impl Workbench {
    pub fn fetch_zstack(
        &self,
        source: &str,
        request: &ZStackRequest,
        work: &Work,
    ) -> Result<ZStackAnswer> {
        let zstack = ZStack(self.connect(
            source,
            &self.source_of_kind(source, SourceKind::ZStack)?,
            work,
        )?);
        let (kind, id, reply, list) = match request {
            ZStackRequest::Check { baseline, compare, thresholds } => {
                return self.check_on(&zstack, source, [baseline, compare], *thresholds, work);
            }
            ZStackRequest::Baseline { id } => {
                ("baseline", id, zstack.ask(&["baselines", id], &[], None, work)?, "topFunctions")
            }
            ZStackRequest::Top { session } => (
                "top",
                session,
                zstack.ask(&["flame", session, "top"], &[("n", "100")], None, work)?,
                "items",
            ),
            ZStackRequest::Trend { function, profile_type } => {
                let query = [
                    ("profileType", profile_type.as_str()),
                    ("metric", "self_pct"),
                    ("funcName", function),
                    ("limit", "100"),
                ];
                ("trend", function, zstack.ask(&["trend"], &query, None, work)?, "items")
            }
        };
        let row = |item: &Value| {
            let own = |field: &str| item.get(field).unwrap_or(&reply[field]);
            let created_at = own("createdAt").as_str().and_then(|time| time.parse::<Time>().ok());
            Record::of(
                "zstack_function",
                &json!({
                    "source": source, "kind": kind, "id": id, "label": own("baselineLabel"), "created_at": created_at,
                    "function": item.get("funcName").unwrap_or(&json!(id)), "package": item["package"],
                    "self_pct": number(item.get("selfPct").unwrap_or(&item["value"])), "cumulative_pct": number(&item["cumulativePct"]), "sample_count": number(&item["sampleCount"]),
                }),
            )
        };
        let rows: Vec<_> =
            items(reply.get(list).ok_or_else(|| strange(source, list))?).map(row).collect();
        self.store().write(work, |session| {
            session.put_records(&[(&format!("zstack {source} {kind} {id}"), &rows)])
        })?;
        self.catalog(work)?.record_fetch(source)?;
        Ok(ZStackAnswer {
            findings: Vec::new(),
            summary: format!("Stored {} in the view zstack_functions.", count(rows.len(), "row")),
        })
    }

    fn check_on(
        &self,
        zstack: &ZStack,
        source: &str,
        [baseline, compare]: [&String; 2],
        overrides: ThresholdOverrides,
        work: &Work,
    ) -> Result<ZStackAnswer> {
        let limits = overrides.over(self.settings()?.thresholds)?;
        // The fields are typed as whole numbers, so one that is whole is sent as one.
        let sent =
            |limit: f64| if limit.fract() == 0.0 { json!(limit as i64) } else { json!(limit) };
        let thresholds = json!({
            "functionDeltaPct": sent(limits.function_delta), "newHotspotMinPct": sent(limits.new_hotspot),
            "criticalDeltaPct": sent(limits.critical_delta), "criticalHotspotPct": sent(limits.critical_hotspot),
        });
        let report = zstack.ask(
            &["regression", "check"],
            &[],
            Some(
                &json!({ "baselineId": baseline, "compareId": compare, "thresholds": thresholds }),
            ),
            work,
        )?;
        let is_detected = report["regressionDetected"]
            .as_bool()
            .ok_or_else(|| strange(source, "regressionDetected"))?;
        let text =
            |field: &str, otherwise: &str| report[field].as_str().unwrap_or(otherwise).to_owned();
        let (labels, overall) = (
            [text("baselineLabel", baseline), text("compareLabel", compare)],
            text("severity", "none"),
        );
        let group = Digest::of("zstack check").and_all([source, baseline, compare]).id();
        let lists = [
            ("changedFunctions", FindingKind::ShareChanged, limits.critical_delta),
            ("newHotspots", FindingKind::NewHotspot, limits.critical_hotspot),
            ("disappearedHotspots", FindingKind::DisappearedHotspot, limits.critical_hotspot),
        ];
        let mut findings = Vec::<(Finding, Chart)>::new();
        for (kind, critical, item) in lists.into_iter().flat_map(|(list, kind, critical)| {
            items(&report[list]).map(move |item| (kind, critical, item))
        }) {
            let name = item["funcName"].as_str().ok_or_else(|| strange(source, "a funcName"))?;
            let [before, after] =
                ["baselinePct", "comparePct"].map(|field| number(&item[field]).unwrap_or(0.0));
            let delta = number(&item["deltaPct"])
                .map_or(after - before, |delta| delta.abs().copysign(after - before));
            let (change, severity) = match delta {
                ..0.0 => (Change::Improvement, Severity::Info),
                _ if !is_detected => (Change::Changed, Severity::Info),
                _ => (
                    Change::Regression,
                    if overall == "CRITICAL" && delta >= critical {
                        Severity::Critical
                    } else {
                        Severity::Warning
                    },
                ),
            };
            let (levels_text, delta_text) = (
                format!("{} → {}", quantity(before, "%"), quantity(after, "%")),
                point_change(delta),
            );
            let side = |label: &str, value: f64| ChartSide {
                label: label.into(),
                points: vec![Point { value, label: quantity(value, "%") }],
                count: 1,
                level: Some(value),
                interval: None,
                runs: Vec::new(),
            };
            let finding = Finding {
interval: None,
                id: Digest::of("finding").and(&group).and(name).id(),
                signal: Signal::Profile,
                subject: name.into(),
                title: name.into(),
                metric: "share".into(),
                unit: "%".into(),
                kind,
                change,
                severity,
                verdict: format!("The server's own verdict, by plain thresholds; its report is {overall}."),
                confidence: Confidence::Low,
                next_step: "Compare the two profiles themselves, which also weighs noise and absolute cost.".into(),
                origin: source.into(),
                group: group.clone(),
                recovered: false,
                before: Some(before),
                after: Some(after),
                delta: Some(delta),
                compared: labels.join(" → "),
                at: At { run_id: RunId(compare.clone()), commit: None, time: text("createdAt", "").parse().unwrap_or_else(|_| Time::now()), range: None },
                tags: Tags::from([("sample_type".into(), text("profileType", "cpu")), ("report".into(), text("reportId", ""))]),
                summary: format!("{name} went from {} ({delta_text}), according to {source}.", levels_text.replace('→', "to")),
                evidence: vec![
                    Evidence::new("server_report", Effect::Supports, format!("{source} lists it at {levels_text}")),
                    Evidence::new("sampling_noise", Effect::Missing, "The server gives no sample counts or absolute costs"),
                ],
                delta_text,
                levels_text,
            };
            if findings.iter().all(|(other, _)| other.id != finding.id) {
                findings.push((
                    finding,
                    Chart::new(
                        "The shares that the server reports",
                        "%",
                        side(&labels[0], before),
                        side(&labels[1], after),
                    ),
                ));
            }
        }
        findings.sort_by(|one, other| one.0.worst_first(&other.0));
        self.store().write(work, |session| session.save_findings(&group, &[], &findings))?;
        self.catalog(work)?.record_fetch(source)?;
        let (summary, decisions) = (
            format!(
                "{source} says {overall} of {}: {} saved to the inbox.",
                labels.join(" → "),
                count(findings.len(), "finding")
            ),
            self.decisions()?,
        );
        Ok(ZStackAnswer {
            findings: findings
                .into_iter()
                .map(|(finding, _)| TriagedFinding::new(finding, &decisions))
                .collect(),
            summary,
        })
    }
}
