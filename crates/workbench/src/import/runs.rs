//! From what a file holds, and what the user says of it, to a run with its id.

use driftbook_formats::{FileMetadata, Format, ParsedRun};
use driftbook_model::{Digest, Measurements, Run, RunFile, RunId, RunInfo, Time};

use super::{RunDetails, inputs::Input};

/// `index` is the run's place in its file.
pub fn run(
    input: &Input,
    file: &RunFile,
    format: &Format,
    index: usize,
    part: ParsedRun,
    details: &RunDetails,
) -> Run {
    let (file, id) = match part.is_of_history {
        true => {
            let digest = content_digest(&part);
            (
                RunFile { name: file.name.clone(), digest: digest.clone() },
                details.digest().and_all([&digest, format.name]),
            )
        }
        false => (
            file.clone(),
            details.digest().and_all([&file.name, &file.digest, format.name, &index.to_string()]),
        ),
    };
    // A file that tells architectures apart knows better than a tag for all of it.
    let own_arch = part
        .tags
        .get("arch")
        .filter(|_| format.name.starts_with("clickhouse"))
        .map(|arch| ("arch".to_owned(), arch.clone()));
    let mut tags = part.tags;
    tags.extend(details.tags.clone().into_iter().chain(own_arch));
    let RunDetails { commit, commit_time, branch, time, label, job, url, state, .. } =
        details.or(&part.metadata);
    // Rows without a time keep their order.
    let after = if part.is_of_history { index as i64 } else { 0 };
    let modified = || Time::from_micros(input.modified.unwrap_or_else(Time::now).micros() + after);
    let info = RunInfo {
        run_id: RunId(id.id()),
        signal: part.data.signal(),
        format: format.name.into(),
        source: file.name.clone(),
        label,
        commit_sha: commit,
        commit_time,
        branch,
        started_at: time.or_else(modified).unwrap_or_else(Time::now),
        job,
        url,
        state,
        tags,
        items: part.data.items(),
        missing_files: Vec::new(),
    };
    Run { info, files: vec![file], data: part.data, records: part.records }
}

/// The same for a run of a history however the file has grown, and however it was saved.
fn content_digest(part: &ParsedRun) -> String {
    let own = RunDetails { tags: part.tags.clone(), ..RunDetails::default() }.or(&part.metadata);
    let mut bytes = Vec::new();
    if let Measurements::Benchmarks(all) = &part.data {
        for series in all {
            let (measure, count) = (&series.measure, series.values.len() as u64);
            for text in
                [&measure.benchmark.scope, &measure.benchmark.name, &measure.metric, &measure.unit]
            {
                bytes.extend(text.bytes().chain([0xff]));
            }
            bytes.extend(
                count
                    .to_le_bytes()
                    .into_iter()
                    .chain(series.values.iter().flat_map(|value| value.to_le_bytes())),
            );
        }
    }
    own.digest().and(bytes).id()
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
    /// Fills what is not given.
    pub(super) fn or(&self, known: &FileMetadata) -> Self {
        let (own, known) = (self.clone(), known.clone());
        // The time of another commit is not this one's.
        let is_same = own
            .commit
            .as_ref()
            .zip(known.commit.as_ref())
            .is_none_or(|(one, other)| one.starts_with(other) || other.starts_with(one));
        Self {
            commit: own.commit.or(known.commit),
            commit_time: own.commit_time.or(known.commit_time.filter(|_| is_same)),
            branch: own.branch.or(known.branch),
            time: own.time.or(known.time),
            job: own.job.or(known.job),
            url: own.url.or(known.url),
            state: own.state.or(known.state),
            ..own
        }
    }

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
            ("state", self.state.map(|state| state.to_string())),
        ];
        let given = given.into_iter().filter_map(|(name, value)| Some([name.into(), value?]));
        let tags = self.tags.iter().map(|(key, value)| [format!("tag {key}"), value.clone()]);
        Digest::of("run").and_all(given.chain(tags).flatten())
    }
}
