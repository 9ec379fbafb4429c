//! From what a file holds, and what the user says of it, to a run with its id.

use std::collections::HashSet;

use driftbook_archive::PartKey;
use driftbook_formats::{Format, ParsedRun, Projects, name_projects};
use driftbook_model::{
    Commit, Digest, Measurements, Run, RunFile, RunId, RunIdentity, RunInfo, RunRole, Tags, Time,
    benchmarks_digest, short_commit,
};

use super::{RunDetails, inputs::Input, opening::FileDigests, originals::KeptFiles};

/// The tag by which a user, like a CI service, says which pull request a run tested.
pub const PULL_REQUEST_TAG: &str = "pr";

/// A run, and where it was read from.
pub struct ReadRun {
    pub run: Run,
    pub provenance: Provenance,
}

pub struct Provenance {
    pub parts: Vec<PartKey>,
    pub originals: Vec<KeptFiles>,
    /// What its file says of its commit.
    pub commit: Option<Commit>,
    /// The id that format 1 gave such an import. Findings without a commit are still named after it.
    pub format1_id: RunId,
    /// Of the one test report that it was read from.
    pub projects: Projects,
}

/// `index` is the run's place in its file. It gets its own id from [`name_runs`].
pub fn run(
    input: &Input,
    digests: &FileDigests,
    format: &Format,
    index: usize,
    part: ParsedRun,
    details: &RunDetails,
) -> ReadRun {
    let (digest, format1_id) = match part.is_of_history {
        true => {
            let digest = row_digest(&part);
            let id = details.digest().and_all([&digest, format.name]);
            (digest, id)
        }
        false => (
            digests.packed.clone(),
            details.digest().and_all([
                &input.name,
                &digests.packed,
                format.name,
                &index.to_string(),
            ]),
        ),
    };
    let format1_id = RunId(format1_id.id());
    let mut tags = part.tags;
    tags.extend(details.tags.clone());
    let RunDetails { commit, commit_time, branch, time, label, job, url, state, .. } =
        details.or(&part.metadata);
    // Rows without a time keep their order.
    let after = if part.is_of_history { index as i64 } else { 0 };
    let modified = || Time::from_micros(input.modified.unwrap_or_else(Time::now).micros() + after);
    let started_at = time.or_else(modified).unwrap_or_else(Time::now);
    let content = match &part.data {
        Measurements::Benchmarks(series) => benchmarks_digest(series),
        _ => digests.unpacked.clone(),
    };
    let identity = RunIdentity {
        content: vec![content],
        is_dated: time.is_some(),
        is_row: part.is_of_history,
        path: input.path_digest(),
        ..RunIdentity::default()
    };
    let described = part.commit.filter(|own| commit.as_ref() == Some(&own.id));
    let info = RunInfo {
        role: role_by_tags(&tags),
        label,
        commit_sha: commit,
        commit_time,
        branch,
        job,
        url,
        state,
        tags,
        items: part.data.items(),
        machine: part.machine,
        identity,
        ..RunInfo::new(format1_id.clone(), part.data.signal(), format.name, &input.name, started_at)
    };
    let files = vec![RunFile { name: input.name.clone(), digest }];
    ReadRun {
        run: Run { info, files, data: part.data, records: part.records },
        provenance: Provenance {
            parts: vec![PartKey { path: input.place(), index }],
            originals: Vec::from_iter(input.originals.clone()),
            commit: described,
            format1_id,
            projects: part.projects,
        },
    }
}

/// The same for a run of a history however the file has grown, and however it was saved.
fn row_digest(part: &ParsedRun) -> String {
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
pub fn joined(mut parts: Vec<ReadRun>, missing_files: Vec<String>) -> Option<ReadRun> {
    let key = |part: &ReadRun| (part.run.info.source.clone(), part.provenance.format1_id.clone());
    parts.sort_by_cached_key(key);
    parts.dedup_by(|one, other| key(one) == key(other));
    name_projects(parts.iter_mut().map(|part| (&mut part.run.data, &part.provenance.projects)));
    let (count, mut parts) = (parts.len(), parts.into_iter());
    let mut whole = parts.next()?;
    if count == 1 && missing_files.is_empty() {
        return Some(whole);
    }
    let mut id = Digest::of("joined run").and(&whole.provenance.format1_id.0);
    for ReadRun { run, provenance } in parts {
        let info = &mut whole.run.info;
        info.started_at = info.started_at.min(run.info.started_at);
        info.items += run.info.items;
        info.identity.content.extend(run.info.identity.content);
        whole.run.files.extend(run.files);
        if let (Measurements::Tests(all), Measurements::Tests(own)) =
            (&mut whole.run.data, run.data)
        {
            all.extend(own);
        }
        whole.provenance.parts.extend(provenance.parts);
        whole.provenance.originals.extend(provenance.originals);
        id = id.and(provenance.format1_id.0);
    }
    if count > 1 {
        whole.run.info.source += &format!(" and {} more", count - 1);
    }
    whole.provenance.format1_id = RunId(id.and_all(&missing_files).id());
    whole.run.info.missing_files = missing_files;
    Some(whole)
}

/// Reports that ran one test in different projects, and say nothing else of themselves, become one run.
pub fn join_shards(mut runs: Vec<ReadRun>) -> Vec<ReadRun> {
    let is_shard = |read: &ReadRun| {
        let info = &read.run.info;
        !read.provenance.projects.is_empty() && info.commit_sha.is_none() && info.job.is_none()
    };
    let shards = runs.iter_mut().filter(|read| is_shard(read));
    if name_projects(shards.map(|read| (&mut read.run.data, &read.provenance.projects))) {
        let shards = runs.extract_if(.., |read| is_shard(read)).collect();
        let mut whole = Vec::from_iter(joined(shards, Vec::new()));
        name_runs(&mut whole, &mut HashSet::new());
        runs.append(&mut whole);
    }
    runs
}

/// Whether equal measurements may well come from two runs, which only their details then tell apart.
pub fn may_repeat(run: &Run) -> bool {
    run.data.may_repeat() || run.info.role == RunRole::ComparisonSide
}

/// From its content, its commit and its job, and from whatever else would make an equal one another run.
fn id(run: &Run) -> RunId {
    let (info, may_repeat) = (&run.info, may_repeat(run));
    let mut content: Vec<_> = info.identity.content.iter().collect();
    content.sort();
    let commit = info.commit_sha.as_deref().map(|commit| short_commit(commit).to_lowercase());
    let time = info.identity.is_dated.then(|| info.started_at.to_string());
    let tags = info
        .tags
        .iter()
        .filter(|(key, _)| may_repeat || RunInfo::NUMBERING_TAGS.contains(&key.as_str()));
    let details = [
        (true, &commit),
        (true, &info.job),
        (may_repeat || commit.is_none(), &info.label),
        (may_repeat || commit.is_none(), &time),
        (may_repeat, &info.branch),
        (may_repeat, &info.url),
    ];
    let details =
        details.map(|(counts, detail)| detail.as_deref().filter(|_| counts).unwrap_or_default());
    let hints = info.identity.hints.iter().filter(|_| may_repeat);
    let digest =
        Digest::of("run of content").and(info.signal.to_string()).and_all(details).and_all(content);
    RunId(digest.and_all(tags.chain(hints).flat_map(|(key, value)| [key, value])).id())
}

/// `id` itself unless it is taken, and else the first of its successors that is not. It is then taken.
pub fn free_id(id: &RunId, taken: &mut HashSet<RunId>) -> RunId {
    let mut id = id.clone();
    while !taken.insert(id.clone()) {
        id = RunId(Digest::of("another run").and(&id.0).id());
    }
    id
}

/// Gives finished runs their ids and their anchors. `taken` has those of the same import.
pub fn name_runs(runs: &mut [ReadRun], taken: &mut HashSet<RunId>) {
    for ReadRun { run, provenance } in runs {
        run.info.run_id = free_id(&id(run), taken);
        run.info.identity.anchor =
            Some(run.info.commit_sha.clone().unwrap_or(provenance.format1_id.0.clone()));
    }
}

pub fn role_by_tags(tags: &Tags) -> RunRole {
    if tags.contains_key(PULL_REQUEST_TAG) { RunRole::PullRequest } else { RunRole::MainLine }
}
