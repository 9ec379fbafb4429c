//! Scans of simulated histories whose truth is known.
#![allow(clippy::unwrap_used)]

mod benchmarks;
mod test_results;

use driftbook_model::{RunId, RunInfo, Signal, Tags, Time};

/// The run `number`, of the commit `c<day>`.
fn run(number: usize, day: usize, tags: &[(&str, String)]) -> RunInfo {
    RunInfo {
        run_id: RunId(format!("r{number}")),
        signal: Signal::Benchmark,
        format: "simulated".into(),
        source: "simulated".into(),
        label: None,
        commit_sha: Some(format!("c{day}")),
        commit_time: None,
        branch: None,
        started_at: Time::from_micros(day as i64 * 86_400_000_000 + number as i64).unwrap(),
        job: None,
        url: None,
        state: None,
        tags: tags.iter().map(|(key, value)| (key.to_string(), value.clone())).collect::<Tags>(),
        items: 0,
        missing_files: Vec::new(),
    }
}
