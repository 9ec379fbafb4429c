//! The runs that are folders of files: Criterion's, and Prow's.

use std::{
    collections::{BTreeMap, BTreeSet},
    mem,
};

use driftbook_formats::{CriterionFolder, CriterionName, PROW, ParsedRun, ProwRun};
use driftbook_model::{Digest, Error, Measurements, Time, units::count};

use super::{
    Context, ImportDiagnostics, Reader, Reports,
    inputs::Input,
    opening::{FileDigests, Reading, originals_of},
    runs::{ReadRun, joined, run},
};

/// `path` without its last `names` names.
fn above(path: &str, names: usize) -> &str {
    (0..names).fold(path, |path, _| path.rsplit_once('/').map_or("", |(rest, _)| rest))
}

type Piece = (Input, Vec<u8>);

/// The `benchmark.json` and the `sample.json` of each folder.
#[derive(Default)]
pub struct CriterionPieces(BTreeMap<String, [Option<Piece>; 2]>);

impl CriterionPieces {
    pub fn add(&mut self, input: Input, bytes: Vec<u8>) {
        let (folder, file) = input.folder_and_file();
        self.0.entry(folder).or_default()[usize::from(file == "sample.json")] =
            Some((input, bytes));
    }

    pub fn read(self) -> Vec<(Input, Reading)> {
        const STALE_MICROS: i64 = Time::MICROS_A_DAY;
        let (mut readings, mut roots) = (Vec::new(), BTreeMap::<String, Vec<_>>::new());
        for (folder, [name, sample]) in self.0 {
            // Other baselines are copies of earlier runs, and count only when the user names their folder.
            let name =
                name.filter(|(input, _)| folder.ends_with("/new") || !input.name.contains('/'));
            match (
                name.and_then(|(input, bytes)| Some((CriterionName::read(&bytes)?, input))),
                sample,
            ) {
                (Some((Ok(name), of_name)), Some((mut input, bytes))) => {
                    input.originals = Some(originals_of([&of_name, &input].into_iter()));
                    roots
                        .entry(above(&folder, name.depth + 1).into())
                        .or_default()
                        .push((name, input, bytes));
                }
                (Some((Err(fault), input)), _) => {
                    readings.push((input.clone(), Reading::broken(&input, None, fault)))
                }
                (Some((_, input)), None) => {
                    let error = Error::input(format!(
                        "{}: there is no sample.json beside it",
                        input.place()
                    ));
                    readings.push((input, Reading::Broken(None, error)));
                }
                (None, sample) => {
                    readings.extend(sample.map(|(input, _)| (input, Reading::Skipped)))
                }
            }
        }
        for benchmarks in roots.into_values() {
            let newest = benchmarks.iter().filter_map(|(_, input, _)| input.modified).max();
            let is_stale = |input: &Input| {
                input
                    .modified
                    .zip(newest)
                    .is_some_and(|(own, newest)| newest.micros() - own.micros() > STALE_MICROS)
            };
            let (mut folder, mut digest) = (CriterionFolder::default(), Digest::of("criterion"));
            let added = benchmarks.iter().try_for_each(|(name, input, bytes)| {
                digest = mem::take(&mut digest).and(&input.name).and(bytes);
                folder.add(name, bytes).map_err(|fault| (input, fault))
            });
            let (name, first, _) = &benchmarks[0];
            let mut whole = first.clone();
            whole.name = Some(above(&first.name, name.depth + 2))
                .filter(|name| !name.is_empty())
                .unwrap_or("criterion")
                .into();
            whole.modified = newest;
            whole.originals = Some(originals_of(benchmarks.iter().map(|(_, input, _)| input)));
            let reading = match added.and_then(|()| folder.finish().map_err(|fault| (first, fault)))
            {
                Ok((format, mut parsed)) => {
                    let stale = benchmarks.iter().filter(|(_, input, _)| is_stale(input)).count();
                    parsed.warnings.extend((stale > 0).then(|| format!("{} ran more than a day before the newest, and may be left from deleted code", count(stale, "benchmark"))));
                    Reading::Runs {
                        format,
                        digests: FileDigests::of_plain(digest.id()),
                        parsed,
                        has_sides: false,
                    }
                }
                Err((input, fault)) => Reading::broken(input, None, fault),
            };
            readings.push((whole, reading));
        }
        readings
    }
}

/// The folders that have one of Prow's files. Steps within a run have them too, so the outermost counts.
pub struct ProwFolders(BTreeSet<String>);

impl ProwFolders {
    pub fn among<'a>(inputs: impl Iterator<Item = &'a Input>) -> Self {
        let marks = inputs
            .filter(|input| input.was_found && input.name.ends_with(".json"))
            .map(Input::folder_and_file);
        Self(
            marks
                .filter(|(_, file)| ProwRun::FILES.contains(&file.as_str()))
                .map(|(folder, _)| folder)
                .collect(),
        )
    }

    pub fn of(&self, input: &Input) -> Option<&str> {
        let folder = (!self.0.is_empty()).then(|| input.folder_and_file().0)?;
        let ends = folder.match_indices('/').map(|(at, _)| at).chain([folder.len()]);
        ends.filter_map(|end| self.0.get(&folder[..end])).next().map(String::as_str)
    }
}

/// Takes the files of Prow runs out of `readings`. A run's test reports are one run, and any other result
/// within it gets the same job, commit and link.
pub fn take_prow_runs(
    readings: &mut Vec<(Input, Reading)>,
    reader: &Reader,
    diagnostics: &mut ImportDiagnostics,
) -> Vec<ReadRun> {
    let (folders, mut files) =
        (ProwFolders::among(readings.iter().map(|(input, _)| input)), BTreeMap::<_, Vec<_>>::new());
    for (input, reading) in mem::take(readings) {
        match folders.of(&input) {
            Some(folder) => files.entry(folder).or_default().push((input, reading)),
            None => readings.push((input, reading)),
        }
    }
    files
        .into_iter()
        .flat_map(|(folder, files)| prow_runs(folder, files, reader, diagnostics))
        .collect()
}

fn prow_runs(
    folder: &str,
    files: Vec<(Input, Reading)>,
    reader: &Reader,
    diagnostics: &mut ImportDiagnostics,
) -> Vec<ReadRun> {
    let (mut prow, mut criterion, mut marks, mut others) =
        (ProwRun::default(), CriterionPieces::default(), Vec::new(), Vec::new());
    for (input, reading) in files {
        let (own_folder, file) = input.folder_and_file();
        match reading {
            Reading::Piece(bytes) if !ProwRun::FILES.contains(&file.as_str()) => {
                criterion.add(input, bytes)
            }
            Reading::Piece(bytes) if own_folder == folder => match prow.add(&file, &bytes) {
                Ok(()) => marks.push(input),
                Err(fault) => {
                    diagnostics.broken.push(fault.in_file(input.place()));
                    return Vec::new();
                }
            },
            // It lists ci-operator's steps, which are no tests.
            _ if file == "junit_operator.xml" => others.push((input, Reading::Skipped)),
            reading => others.push((input, reading)),
        }
    }
    others.extend(criterion.read());
    let whole_path = std::path::absolute(folder)
        .map_or(folder.into(), |path| path.to_string_lossy().replace('\\', "/"));
    let (metadata, mut tags) = prow.describe(&whole_path);
    let mut details = reader.details.or(&metadata);
    tags.extend(details.tags);
    details.tags = tags;
    // A run is the same however far above it the import began.
    for (input, _) in &mut others {
        let (own_folder, file) = input.folder_and_file();
        input.name = format!("{}/{file}", own_folder.strip_prefix(folder).unwrap_or_default())
            .trim_start_matches('/')
            .into();
    }

    let own = Reader { details, ci: None, ..reader.clone() };
    let mut context = Context {
        reports: Some(BTreeMap::new()),
        diagnostics: mem::take(diagnostics),
        ..Context::default()
    };
    let mut runs = own.runs(others, &mut context);
    *diagnostics = context.diagnostics;
    let reports = context.reports.and_then(|all| all.into_values().next());
    let Reports { mut read, mut missing } = reports.unwrap_or_default();
    if metadata.state.is_none() {
        missing.insert(0, "finished.json".into());
    }
    let (job, tags) = (own.details.job.as_deref(), &own.details.tags);
    let name =
        format!("{}/{}", job.unwrap_or("prow"), tags.get("build_id").map_or("", String::as_str));
    if let Some(mark) = marks.last().filter(|_| read.is_empty()) {
        let mut mark = mark.clone();
        mark.name.clone_from(&name);
        let digests = FileDigests::of_plain(metadata.time.unwrap_or(Time::EPOCH).to_string());
        let mut bare = run(
            &mark,
            &digests,
            &PROW,
            0,
            ParsedRun::of(Measurements::Tests(Vec::new())),
            &own.details,
        );
        bare.run.files.clear();
        bare.run.info.identity.content.clear();
        bare.provenance.parts.clear();
        read.push(bare);
    }
    runs.extend(joined(read, missing).map(|mut whole| {
        whole.run.info.source = name;
        whole.provenance.originals.push(originals_of(marks.iter()));
        whole
    }));
    runs.iter_mut().for_each(|read| read.run.info.role = driftbook_openshift::role_of(job, tags));
    runs
}
