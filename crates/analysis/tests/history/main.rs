//! Scans of simulated histories whose truth is known.
#![allow(clippy::unwrap_used)]

mod benchmarks;
mod gate;
mod test_results;

use driftbook_model::{RunId, RunInfo, Signal, Tags, Time};

/// The run `number`, of the commit `c<day>`.
fn run(number: usize, day: usize, tags: &[(&str, String)]) -> RunInfo {
    let started_at = Time::from_micros(day as i64 * 86_400_000_000 + number as i64).unwrap();
    RunInfo {
        commit_sha: Some(format!("c{day}")),
        tags: tags.iter().map(|(key, value)| (key.to_string(), value.clone())).collect::<Tags>(),
        ..RunInfo::new(
            RunId(format!("r{number}")),
            Signal::Benchmark,
            "simulated",
            "simulated",
            started_at,
        )
    }
}
