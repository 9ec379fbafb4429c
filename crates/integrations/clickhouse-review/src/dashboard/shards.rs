//! The CI reports that say where a pull request's artifacts are.

use serde_json::Value;

use super::{text, words};
use driftbook_formats::items;

/// One job of the performance comparison.
pub struct Shard {
    pub name: String,
    pub arch: Option<&'static str>,
    pub status: String,
    pub links: Vec<String>,
    /// When it started and how long it took. A rerun changes this, and leaves its files at the same addresses.
    pub version: String,
}

/// Those in a `result_pr.json`, at any depth, that were not skipped.
pub fn shards(result: &Value) -> Vec<Shard> {
    let (name, status) = (words(&result["name"]), words(&result["status"]));
    if !name.starts_with("Performance Comparison") {
        return items(&result["results"]).iter().flat_map(shards).collect();
    }
    fn links(result: &Value) -> Vec<String> {
        items(&result["links"])
            .iter()
            .filter_map(text)
            .chain(items(&result["results"]).iter().flat_map(links))
            .collect()
    }
    let arch = ["arm", "amd"].into_iter().find(|arch| name.contains(&format!("({arch}")));
    Vec::from_iter((!status.eq_ignore_ascii_case("skipped")).then(|| Shard {
        name,
        arch,
        status,
        links: links(result),
        version: format!("{} {}", result["start_time"], result["duration"]),
    }))
}

/// The newest in a `commits.json`.
pub fn last_commit(commits: &Value) -> Option<String> {
    text(&items(commits).last()?["sha"])
}
