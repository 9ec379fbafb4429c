//! The rows and the stacks that the artifacts have, and the dashboard lacks.

use driftbook_clickhouse_review::perf_ci::{Frame, PrRun, RowKey, TRACE_TYPES, unit_of};
use driftbook_clickhouse_review::{
    RowFilter,
    gathering::{Gathering, Part, paired},
    verdict::RowEvidence,
};
use driftbook_model::{Measurements, Result, RunInfo, Signal, Tags, Work};

use super::artifacts::Artifacts;
use crate::Workbench;

impl Workbench {
    /// Adds the rows and the stacks that only the artifacts have. Gives a note on those that the dashboard overrules.
    pub(super) fn fill_gaps(
        &self,
        gathering: &mut Gathering,
        artifacts: &Artifacts,
        cases: &mut Vec<RowEvidence>,
        (scope, tags): (&str, &Tags),
        filter: &RowFilter,
    ) -> Result<Option<String>> {
        let is_wanted = |key: &RowKey| {
            filter.admits(key) && (filter.metric.is_some() || !unit_of(&key.metric).is_empty())
        };
        let extra: Vec<_> = artifacts
            .rows
            .values()
            .filter(|row| {
                row.is_changed
                    && is_wanted(&row.key)
                    && cases.iter().all(|known| known.row.key != row.key)
            })
            .collect();
        let runs = gathering.runs.clone();
        let run_of = |key: &RowKey| {
            runs.iter().find(|run| run.new_sha == artifacts.commit && run.covers(&key.arch))
        };
        gathering.ask(
            "Checking the artifacts' rows",
            extra
                .iter()
                .filter_map(|row| Some(Part::Query.of(&run_of(&row.key)?.run_id, &row.key)))
                .collect(),
        )?;
        let mut overruled = Vec::new();
        for row in extra {
            let is_in = |part, run| {
                gathering
                    .rows(part, run, &row.key)
                    .is_ok_and(|rows| rows.iter().any(|own| own.key == row.key))
            };
            if run_of(&row.key).is_some_and(|run| is_in(Part::Query, run) || is_in(Part::Run, run))
            {
                overruled.push(row.key.to_string());
                continue;
            }
            let unlisted = PrRun {
                run_id: "artifacts".into(),
                old_sha: None,
                new_sha: artifacts.commit.clone(),
                time: None,
                arches: Vec::new(),
            };
            cases.push(RowEvidence::local(
                scope.into(),
                tags.clone(),
                run_of(&row.key).cloned().unwrap_or(unlisted),
                row.clone(),
            ));
        }
        for case in cases
            .iter_mut()
            .filter(|case| !artifacts.runs.is_empty() && case.run.new_sha == artifacts.commit)
        {
            for kind in TRACE_TYPES {
                let is_had = case.flames.iter().any(|(own, frames)| *own == kind && frames.is_ok());
                if !is_had
                    && let Some(frames) =
                        self.artifact_frames(artifacts, &case.row.key, kind, gathering.work)?
                {
                    case.flames.insert(0, (kind, Ok(frames)));
                }
            }
        }
        let note =
            "The artifacts mark these as changed, and the dashboard, which decides, does not";
        Ok((!overruled.is_empty()).then(|| format!("{note}: {}.", overruled.join("; "))))
    }

    /// One query's stacks of one of the dashboard's trace types, if both servers have some.
    fn artifact_frames(
        &self,
        artifacts: &Artifacts,
        key: &RowKey,
        kind: &str,
        work: &Work,
    ) -> Result<Option<Vec<Frame>>> {
        let trace_type = match kind {
            "REAL_TIME" => "Real",
            "MEMORY" => "MemorySample",
            other => other,
        };
        let labels = Tags::from([
            ("test".into(), key.test.clone()),
            ("query_index".into(), key.query_index.to_string()),
        ]);
        let side = |side: &str| -> Result<Vec<(String, f64)>> {
            let has = |run: &RunInfo, name: &str, value: &str| {
                run.tags.get(name).is_some_and(|own| own == value)
            };
            let fits = |run: &&RunInfo| {
                run.signal == Signal::Profile
                    && has(run, "side", side)
                    && has(run, "trace_type", trace_type)
                    && has(run, "arch", &key.arch)
            };
            for run in artifacts.runs.iter().filter(fits) {
                let Some(Measurements::Profile(profile)) =
                    self.index.read(work)?.load_all(vec![run.clone()])?.pop().map(|run| run.data)
                else {
                    continue;
                };
                let named = |stack: u32| {
                    profile.stacks[stack as usize]
                        .iter()
                        .map(|&frame| profile.functions[frame as usize].as_str())
                        .collect::<Vec<_>>()
                        .join(";")
                };
                let own = profile
                    .samples
                    .iter()
                    .filter(|sample| profile.labels[sample.labels as usize] == labels);
                let stacks: Vec<_> =
                    own.map(|sample| (named(sample.stack), sample.values[0])).collect();
                if !stacks.is_empty() {
                    return Ok(stacks);
                }
            }
            Ok(Vec::new())
        };
        let (old, new) = (side("old")?, side("new")?);
        Ok((!old.is_empty() && !new.is_empty()).then(|| paired(&old, &new)))
    }
}
