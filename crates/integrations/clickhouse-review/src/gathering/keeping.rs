//! What was fetched, as rows, series and profiles for SQL.

use crate::perf_ci::{History, RowKey, unit_of};
use crate::verdict::RowEvidence;
use driftbook_model::{
    Benchmark, Digest, Measure, Measurements, ProfileBuilder, Record, ReviewedRow, Run, RunFile,
    RunId, RunIdentity, RunInfo, RunRole, SampleType, Series, Tags, Time,
};
use serde_json::{Value, json};

use super::{
    Gathering,
    endpoint::{Content, Endpoint, Part, SIDES},
    replies::Reply,
};

/// A record with the fields of them all.
fn joined(kind: &str, objects: &[Value]) -> Record {
    Record::of(
        kind,
        &objects.iter().filter_map(Value::as_object).flat_map(Clone::clone).collect::<Value>(),
    )
}

/// With their owner. There are none where master could not be counted.
pub fn master_records(pr: u64, case: &RowEvidence, row: &ReviewedRow) -> (String, Vec<Record>) {
    let (context, key) = (json!({ "pr": pr, "class": row.master_class }), &case.row.key);
    let record = |counts| joined("master_counts", &[context.clone(), json!(key), json!(counts)]);
    (format!("master counts of {}", row.finding.id), case.master.iter().map(record).collect())
}

fn run(id: Digest, format: &str, key: &RowKey, time: Time, tags: &Tags, data: Measurements) -> Run {
    let mut tags = tags.clone();
    tags.insert("arch".into(), key.arch.clone());
    let source = format!("{} {}", key.subject(), key.metric);
    let info = RunInfo {
        tags,
        items: data.items(),
        identity: RunIdentity {
            content: vec![id.id()],
            is_dated: true,
            is_row: true,
            ..RunIdentity::default()
        },
        ..RunInfo::new(RunId(id.id()), data.signal(), format, &source, time)
    };
    Run { info, files: vec![RunFile { name: source, digest: id.id() }], data, records: Vec::new() }
}

impl Gathering<'_> {
    /// By address. Every reply is there whole, beside what was read from it.
    pub fn records(&self, pr: u64) -> Vec<(String, Vec<Record>)> {
        let of_reply = |(address, reply): (&String, &Reply)| {
            let read = self.read.get(address);
            let problem =
                read.map_or(reply.json().err(), |(_, content)| content.as_ref().err().cloned());
            let body = if let Reply::Body(body) = reply { Some(body) } else { None };
            let name = read.map(|(endpoint, _)| endpoint.part.name());
            let mut records = vec![Record::of(
                "reply",
                &json!({ "pr": pr, "endpoint": name, "address": address, "problem": problem, "body": body }),
            )];
            if let Some((Endpoint { part, run_id, key }, Ok(content))) = read {
                let context =
                    json!({ "pr": pr, "run_id": run_id, "endpoint": name, "test": key.test });
                match (part, content) {
                    (_, Content::Rows(rows, _)) => records.extend(
                        rows.iter().map(|row| joined("review_row", &[context.clone(), json!(row)])),
                    ),
                    (Part::Coverage(set), Content::Coverage(coverage)) => {
                        let context = json!({ "pr": pr, "run_id": run_id, "test": key.test, "file_set": set });
                        records.extend(coverage.files.iter().map(|file| {
                            joined("review_coverage", &[context.clone(), json!(file)])
                        }));
                    }
                    (_, Content::History(history)) => records.extend(
                        history
                            .change_points
                            .iter()
                            .map(|change| joined("change_point", &[json!(key), json!(change)])),
                    ),
                    _ => (),
                }
            }
            (address.clone(), records)
        };
        self.replies.had.iter().map(of_reply).collect()
    }

    pub fn run_records(&self, pr: u64) -> Vec<Record> {
        self.runs
            .iter()
            .map(|run| joined("review_run", &[json!({ "pr": pr }), json!(run)]))
            .collect()
    }

    /// A run for each point, so that a history which another review fetched too adds only its new ones.
    pub fn series(&self, key: &RowKey, history: &History, tags: &Tags) -> Vec<Run> {
        let measure = Measure {
            benchmark: Benchmark { scope: String::new(), name: key.subject() },
            metric: key.metric.clone(),
            unit: unit_of(&key.metric).into(),
        };
        let mut tags = tags.clone();
        tags.remove("pr");
        let address = Part::History.of("", key).address(self.dashboard);
        let point = |&(time, value): &(Time, f64)| {
            let series = Series {
                higher_is_better: Some(false),
                is_summary: true,
                ..Series::new(measure.clone(), vec![value])
            };
            let mut run = run(
                Digest::of("history point").and(&address).and(time.to_string()),
                "perf-ci-history",
                key,
                time,
                &tags,
                Measurements::Benchmarks(vec![series]),
            );
            run.info.branch = Some("master".into());
            run
        };
        history.points.iter().map(point).collect()
    }

    /// A profile for each side and trace type: from its own flame graph, or else from the difference.
    pub fn profiles(&self, tags: &Tags) -> Vec<Run> {
        let mut sides = Vec::new();
        for (endpoint, content) in self.read.values() {
            match (endpoint.part, content) {
                (Part::Flame(kind, side), Ok(Content::Stacks(stacks))) => {
                    sides.insert(0, (endpoint, kind, side, stacks.clone()))
                }
                (Part::FlameDiff(kind), Ok(Content::Frames(frames))) => {
                    let weights = |side| {
                        frames
                            .iter()
                            .map(|frame| {
                                (
                                    frame.stack.clone(),
                                    if side == SIDES[0] { frame.baseline } else { frame.candidate },
                                )
                            })
                            .collect()
                    };
                    sides.extend(SIDES.map(|side| (endpoint, kind, side, weights(side))));
                }
                _ => (),
            }
        }
        let profile = |(Endpoint { run_id, key, .. }, kind, side, stacks): (
            &Endpoint,
            &'static str,
            &'static str,
            Vec<(String, f64)>,
        )| {
            let mut profile = ProfileBuilder::new(vec![SampleType::new(kind, "count")]);
            for (stack, weight) in stacks.iter().filter(|(_, weight)| *weight > 0.0) {
                let frames: Vec<_> = stack
                    .split(';')
                    .filter(|frame| !frame.is_empty())
                    .map(|frame| profile.function(frame))
                    .collect();
                profile.add(&frames, Tags::new(), &[*weight]);
            }
            let of = self.runs.iter().find(|run| run.run_id == *run_id)?;
            let id = Digest::of("flame graph")
                .and(Part::Flame(kind, side).of(run_id, key).address(self.dashboard));
            let mut run = run(
                id,
                "perf-ci-flame-graph",
                key,
                of.time.unwrap_or(Time::EPOCH),
                tags,
                Measurements::Profile(profile.finish(0)),
            );
            run.info.tags.extend(
                [("side", side), ("trace_type", kind)]
                    .map(|(name, value)| (name.into(), value.into())),
            );
            run.info.role = RunRole::ComparisonSide;
            run.info.source = format!("{} {kind} {side}", run.info.source);
            run.info.commit_sha =
                if side == SIDES[0] { of.old_sha.clone() } else { of.new_sha.clone() };
            run.info.url = Some(Part::Query.of(run_id, key).page(self.dashboard));
            Some(run).filter(|run| run.info.items > 0)
        };
        // Of two runs with one id the store keeps the first.
        sides.into_iter().filter_map(profile).collect()
    }
}
