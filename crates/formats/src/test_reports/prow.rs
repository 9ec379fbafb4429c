//! The JSON files that describe a Prow run.

use driftbook_model::{JobState, Measurements, Signal, Tags};
use serde_json::Value;

use crate::{Content, Fault, FileMetadata, Format, Match, Parsed, json};

/// The format of a run that left no report of its own.
pub const PROW: Format = Format {
    name: "prow",
    title: "Prow run folders",
    signal: Signal::Test,
    recognise: |_| Match::No,
    parse: |_| Ok(Parsed::single(Measurements::Tests(Vec::new()), None, Vec::new())),
};

#[derive(Default)]
pub struct ProwRun([Value; 3]);

impl ProwRun {
    pub const FILES: [&str; 3] = ["started.json", "finished.json", "prowjob.json"];

    /// `name` is one of [`Self::FILES`].
    pub fn add(&mut self, name: &str, bytes: &[u8]) -> Result<(), Fault> {
        if let Some(at) = Self::FILES.iter().position(|own| *own == name) {
            self.0[at] = json::parse(&Content::new(bytes))?;
        }
        Ok(())
    }

    /// How long it ran, and how long it waited before that, in seconds.
    pub fn times(&self) -> [Option<f64>; 2] {
        let [started, finished, job] = &self.0;
        let status = &job["status"];
        let start = json::time(&started["timestamp"]).or(json::time(&status["pendingTime"]));
        let end = json::time(&finished["timestamp"]).or(json::time(&status["completionTime"]));
        [end.zip(start), start.zip(json::time(&status["startTime"]))]
            .map(|ends| ends.and_then(|(end, start)| end.seconds_since(start)))
    }

    /// The folder's last two names are the job and the build, should the files not say. Its state is None
    /// while it runs.
    pub fn describe(&self, folder: &str) -> (FileMetadata, Tags) {
        let [started, finished, job] = &self.0;
        let (spec, status) = (&job["spec"], &job["status"]);
        let refs = if spec["refs"].is_object() { &spec["refs"] } else { &spec["extra_refs"][0] };
        let pull = &refs["pulls"][0];
        // As `main:abc123,42:def456`.
        let cloned = json::entries(&started["repos"])
            .next()
            .and_then(|(_, refs)| refs.as_str())
            .unwrap_or_default();
        let (branch, last_ref) = (
            cloned.split([':', ',']).next(),
            cloned.rsplit(',').next().and_then(|last| last.split_once(':')),
        );
        let hash = |value: &Value| {
            json::word(value)
                .filter(|text| text.len() >= 7 && text.bytes().all(|byte| byte.is_ascii_hexdigit()))
        };
        let state = |value: &Value| value.as_str()?.to_lowercase().parse().ok();
        let passed = finished["passed"]
            .as_bool()
            .map(|passed| if passed { JobState::Success } else { JobState::Failure });
        let mut names =
            folder.rsplit('/').filter(|name| !name.is_empty() && !name.starts_with('.'));
        let (build, job_name) = (names.next(), names.next());
        let known = FileMetadata {
            commit: (json::word(&pull["sha"])
                .or(json::word(&refs["base_sha"]))
                .or(last_ref.map(|(_, sha)| sha.into())))
            .or([&started["repo-commit"], &started["repo-version"], &finished["revision"]]
                .into_iter()
                .find_map(hash)),
            commit_time: None,
            branch: json::word(&refs["base_ref"])
                .or(branch.filter(|name| !name.is_empty()).map(String::from)),
            time: json::time(&started["timestamp"]).or(json::time(&status["startTime"])),
            job: json::word(&spec["job"]).or(job_name.map(String::from)),
            url: json::word(&status["url"]),
            state: state(&finished["result"]).or(state(&status["state"])).or(passed),
        };
        let tags = [
            ("build_id", json::word(&status["build_id"]).or(build.map(String::from))),
            ("pr", json::word(&pull["number"]).or(json::word(&started["pull"]))),
        ];
        (known, tags.into_iter().filter_map(|(key, value)| Some((key.into(), value?))).collect())
    }
}
