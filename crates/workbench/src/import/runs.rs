//! From what a file holds, and what the user says of it, to a run with its id.

use driftbook_formats::{Format, ParsedRun};
use driftbook_model::{Digest, Measurements, Run, RunFile, RunId, RunInfo, Time};

use super::{RunDetails, inputs::Input};

pub fn run(
    input: &Input,
    file: &RunFile,
    format: &Format,
    index: usize,
    part: ParsedRun,
    details: &RunDetails,
) -> Run {
    // A file that tells architectures apart knows better than a tag for all of it.
    let own_arch = part.tags.get("arch").map(|arch| ("arch".to_owned(), arch.clone()));
    let mut tags = part.tags;
    tags.extend(details.tags.clone().into_iter().chain(own_arch));
    let info = RunInfo {
        run_id: RunId(
            details
                .digest()
                .and_all([&file.name, &file.digest, format.name, &index.to_string()])
                .id(),
        ),
        signal: part.data.signal(),
        format: format.name.into(),
        source: file.name.clone(),
        label: details.label.clone(),
        commit_sha: details.commit.clone(),
        commit_time: details.commit_time,
        branch: details.branch.clone(),
        started_at: details.time.or(part.time).or(input.modified).unwrap_or_else(Time::now),
        job: details.job.clone(),
        url: details.url.clone(),
        tags,
        items: part.data.items(),
        missing_files: Vec::new(),
    };
    Run { info, files: vec![file.clone()], data: part.data, records: part.records }
}

/// The test reports of one CI job, as one run.
pub fn joined(mut parts: Vec<Run>, missing_files: Vec<String>) -> Option<Run> {
    parts.sort_by(|one, other| {
        (&one.info.source, &one.info.run_id).cmp(&(&other.info.source, &other.info.run_id))
    });
    parts.dedup_by(|one, other| one.info.run_id == other.info.run_id);
    if parts.len() < 2 && missing_files.is_empty() {
        return parts.pop();
    }
    let ids = parts.iter().map(|part| &part.info.run_id.0);
    let mut info = RunInfo {
        run_id: RunId(Digest::of("joined run").and_all(ids.chain(&missing_files)).id()),
        started_at: parts.iter().map(|part| part.info.started_at).min()?,
        items: parts.iter().map(|part| part.info.items).sum(),
        missing_files,
        ..parts.first()?.info.clone()
    };
    if parts.len() > 1 {
        info.source = format!("{} and {} more", info.source, parts.len() - 1);
    }
    let (mut files, mut reports) = (Vec::new(), Vec::new());
    for part in parts {
        files.extend(part.files);
        if let Measurements::Tests(own) = part.data {
            reports.extend(own);
        }
    }
    Some(Run { info, files, data: Measurements::Tests(reports), records: Vec::new() })
}

impl RunDetails {
    /// Only what was given counts, so a detail that a later release adds changes no id.
    fn digest(&self) -> Digest {
        let time = |time: Option<Time>| time.map(|time| time.micros().to_string());
        let given = [
            ("commit", self.commit.clone()),
            ("commit_time", time(self.commit_time)),
            ("branch", self.branch.clone()),
            ("time", time(self.time)),
            ("label", self.label.clone()),
            ("job", self.job.clone()),
            ("url", self.url.clone()),
        ];
        let given = given.into_iter().filter_map(|(name, value)| Some([name.into(), value?]));
        let tags = self.tags.iter().map(|(key, value)| [format!("tag {key}"), value.clone()]);
        Digest::of("run").and_all(given.chain(tags).flatten())
    }
}
