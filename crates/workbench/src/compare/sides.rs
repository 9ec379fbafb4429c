//! The runs on each side of a comparison, from files or from the store.

use std::{
    collections::{BTreeSet, HashMap},
    fs,
    io::Read,
    path::{Path, PathBuf},
};

use driftbook_analysis::{Side, paired::PAIR_TAG};
use driftbook_formats::{Format, is_compressed};
use driftbook_model::{Error, Result, Run, RunId, RunInfo, RunRole, Signal, Work, units::count};

use super::{CompareRequest, flame::svg_of_sides, history};
use crate::{
    Workbench,
    reading::{Provenance, Reader, join_shards},
    selection::Selection,
    workspace::files,
};

/// Of the runs that were read from files.
type Provenances = HashMap<RunId, Provenance>;

pub(super) struct Sides {
    /// Against a branch, its newest profiles and test reports.
    pub base: Side,
    pub new: Side,
    /// Against a branch, all its runs of benchmarks and tests. Only their medians and outcomes are ever loaded.
    pub history: Option<Vec<RunId>>,
    pub provenances: [Provenances; 2],
}

impl Workbench {
    /// Reads each side once, since one may be standard input, and writes the flame graph if that is wanted.
    pub(super) fn both_sides(
        &self,
        request: &CompareRequest,
        notes: &mut Vec<String>,
        work: &Work,
    ) -> Result<Sides> {
        let reader = Reader {
            format: request.format.as_deref().map(Format::named).transpose()?,
            table: request.table.clone(),
            keeps_originals: request.save,
            ..Reader::default()
        };
        let is_piped = |side: &Selection| matches!(side, Selection::Named(name) if name == "-");
        if is_piped(&request.base) && is_piped(&request.new) {
            return Err(Error::input("only one side can be standard input"));
        }
        let mut later_notes = Vec::new();
        let mut read_base =
            || (!request.is_history).then(|| self.side(&request.base, &reader, notes, work));
        let mut read_new = || self.side(&request.new, &reader, &mut later_notes, work);
        let (base, new) = match is_large(&request.base) || is_large(&request.new) {
            true => (read_base(), read_new()),
            false => rayon::join(read_base, read_new),
        };
        let (base, (new, of_new)) = (base.transpose()?, new?);
        notes.append(&mut later_notes);
        let mut sides = match base {
            Some((base, of_base)) => {
                Sides { base, new, history: None, provenances: [of_base, of_new] }
            }
            None => {
                let (base, history) = history::of_branch(&self.index.read(work)?, request, &new)?;
                Sides { base, new, history: Some(history), provenances: [HashMap::new(), of_new] }
            }
        };
        notes.extend([&mut sides.base, &mut sides.new].into_iter().filter_map(drop_copies));
        if sides.base.runs.iter().map(|run| &run.files).eq(sides
            .new
            .runs
            .iter()
            .map(|run| &run.files))
        {
            notes.push("The two sides are the same files.".into());
        }
        if let Some(to) = &request.flame {
            files::replace(to, &svg_of_sides(&sides.base, &sides.new)?)?;
        }
        Ok(sides)
    }

    fn side(
        &self,
        selection: &Selection,
        reader: &Reader,
        notes: &mut Vec<String>,
        work: &Work,
    ) -> Result<(Side, Provenances)> {
        if let Selection::Named(name) = selection
            && (name == "-" || Path::new(name).exists())
        {
            return side_from_files(name, reader, notes, work);
        }
        Ok((self.stored_side(selection, work)?, HashMap::new()))
    }

    pub(super) fn stored_side(&self, selection: &Selection, work: &Work) -> Result<Side> {
        let session = self.index.read(work)?;
        let (label, mut picked) = selection.pick(&session.runs()?, self.root())?;
        // A commit's own results are not pooled with what `measure` saw of it on another machine.
        let is_measured =
            |run: &RunInfo| run.role == RunRole::ComparisonSide && run.tags.contains_key(PAIR_TAG);
        if matches!(selection, Selection::Named(_)) && !picked.iter().all(is_measured) {
            picked.retain(|run| !is_measured(run));
        }
        work.doing("Loading runs");
        Ok(Side { label, runs: session.cancellable(work, || session.load_all(picked))? })
    }
}

/// A file is held whole while it is read, so two such are not read side by side.
fn is_large(side: &Selection) -> bool {
    const LARGE_BYTES: u64 = 300_000_000;
    const DEFAULT_COMPRESSION: u64 = 20;
    let Selection::Named(name) = side else { return false };
    let Some(file) = fs::metadata(name).ok().filter(fs::Metadata::is_file) else { return false };
    let mut head = [0; 4];
    fs::File::open(name).and_then(|mut file| file.read_exact(&mut head)).ok();
    file.len() * if is_compressed(&head) { DEFAULT_COMPRESSION } else { 1 } > LARGE_BYTES
}

/// A side with a broken file fails, since what is left of it would pass for the whole.
fn side_from_files(
    name: &str,
    reader: &Reader,
    notes: &mut Vec<String>,
    work: &Work,
) -> Result<(Side, Provenances)> {
    let (runs, mut diagnostics) = reader.read_all(&[PathBuf::from(name)], work)?;
    if let Some(first) = diagnostics.broken.first() {
        let messages: Vec<_> =
            diagnostics.broken.iter().map(|error| error.message.as_str()).collect();
        return Err(Error { message: messages.join("\n"), ..first.clone() });
    }
    let skipped = count(diagnostics.skipped.len(), "file");
    if runs.is_empty() {
        let cause = format!("{name} holds no results, among {skipped}");
        return Err(Error::input([vec![cause], diagnostics.warnings].concat().join("\n")));
    }
    if !diagnostics.skipped.is_empty() {
        notes.push(format!("Skipped {skipped} in {name} that hold no results."));
    }
    notes.append(&mut diagnostics.warnings);
    let (runs, provenances): (Vec<_>, Vec<_>) =
        join_shards(runs).into_iter().map(|read| (read.run, read.provenance)).unzip();
    let provenances = runs.iter().map(|run| run.info.run_id.clone()).zip(provenances).collect();
    Ok((Side { label: if name == "-" { "stdin" } else { name }.into(), runs }, provenances))
}

/// The same measurements twice are no more evidence than once. Test reports can be alike and both real.
pub(super) fn drop_copies(side: &mut Side) -> Option<String> {
    let (all, mut seen) = (side.runs.len(), BTreeSet::new());
    side.runs.retain(|Run { info, files, .. }| {
        let digests: Vec<_> = files.iter().map(|file| file.digest.clone()).collect();
        info.signal == Signal::Test
            || seen.insert((digests, info.commit_sha.clone(), info.job.clone(), info.tags.clone()))
    });
    let copies = all - side.runs.len();
    (copies > 0).then(|| {
        format!(
            "{} has {} whose bytes repeat another's, and which count once.",
            side.label,
            count(copies, "run")
        )
    })
}
