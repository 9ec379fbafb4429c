//! ZStack's own verdicts, baselines and trends. It gives no whole profile, so none is made of them.

use driftbook_analysis::Thresholds;
use driftbook_model::{
    At, Change, Chart, ChartSide, Confidence, Digest, Error, ErrorKind, Evidence, Finding,
    FindingKind, Point, Record, Result, RunId, Scope, Severity, Signal, Time, Work,
    units::{count, point_change, quantity},
};
use driftbook_remote::{SourceKind, ZStack};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ts_rs::TS;

use crate::{ThresholdOverrides, TriagedFinding, Workbench, index};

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
            let fields = json!({
                "source": source,
                "kind": kind,
                "id": id,
                "label": own("baselineLabel"),
                "created_at": created_at,
                "function": item.get("funcName").unwrap_or(&json!(id)),
                "package": item["package"],
                "self_pct": number(item.get("selfPct").unwrap_or(&item["value"])),
                "cumulative_pct": number(&item["cumulativePct"]),
                "sample_count": number(&item["sampleCount"]),
            });
            Record::of("zstack_function", &fields)
        };
        let rows: Vec<_> =
            items(reply.get(list).ok_or_else(|| strange(source, list))?).map(row).collect();
        let stored = count(rows.len(), "row");
        let records = vec![(format!("zstack {source} {kind} {id}"), rows)];
        self.index.write(&index::Change::untitled(), work, |transaction| {
            transaction.put_records(records)
        })?;
        self.workspace.catalog(work)?.record_fetch(source)?;
        Ok(ZStackAnswer {
            findings: Vec::new(),
            summary: format!("Stored {stored} in the view zstack_functions."),
        })
    }

    fn check_on(
        &self,
        zstack: &ZStack,
        source: &str,
        [baseline, compare]: [&str; 2],
        overrides: ThresholdOverrides,
        work: &Work,
    ) -> Result<ZStackAnswer> {
        let limits = overrides.over(self.workspace.settings()?.thresholds)?;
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
        let reply = zstack.ask(&["regression", "check"], &[], Some(&body), work)?;
        let check = Check::read(source, [baseline, compare], &reply)?;
        let findings = check.findings(&limits)?;
        let scope = Scope::Service { name: check.group.clone() };
        self.index.write(&index::Change::untitled(), work, |transaction| {
            transaction.put_findings(&scope, &findings)
        })?;
        self.workspace.catalog(work)?.record_fetch(source)?;
        let summary = format!(
            "{source} says {} of {}: {} saved to the inbox.",
            check.overall,
            check.labels.join(" → "),
            count(findings.len(), "finding")
        );
        let decisions = self.workspace.decisions()?;
        let findings =
            findings.into_iter().map(|(finding, _)| TriagedFinding::new(finding, &decisions));
        Ok(ZStackAnswer { findings: findings.collect(), summary })
    }
}

/// The server's reply to a regression check.
struct Check<'a> {
    source: &'a str,
    reply: &'a Value,
    group: String,
    /// Of the baseline and of what is compared with it.
    labels: [&'a str; 2],
    run_id: RunId,
    is_detected: bool,
    /// Its severity, in the server's words.
    overall: &'a str,
}

impl<'a> Check<'a> {
    fn read(source: &'a str, [baseline, compare]: [&'a str; 2], reply: &'a Value) -> Result<Self> {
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
    fn findings(&self, limits: &Thresholds) -> Result<Vec<(Finding, Chart)>> {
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
