//! Where everything in the store came from, kept outside it, a file for each step.
//!
//! A step is written while its transaction is open. So the journal may have one that the store lacks, and never the reverse.

use std::{
    path::{self, PathBuf},
    process,
};

use driftbook_formats::{FileMetadata, TableOptions};
use driftbook_model::{Error, IoContext, Result, Run, RunId, RunInfo, Time, openshift::Portion};
use serde::{Deserialize, Serialize};

use super::Answered;
use crate::{ReviewRequest, RunDetails, Workbench, files, import::Reader, mirror::load_key};

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Step {
    Imported(Box<Imported>),
    Removed {
        runs: Vec<RunId>,
    },
    /// Fetches into the mirror and reviews, by their keys, that could not be brought back and were given up.
    GivenUp {
        keys: Vec<String>,
    },
    /// `file` names a result.
    Mirrored {
        portion: Portion,
        file: String,
        fetched_at: Time,
    },
    Answered(Box<Answered>),
    /// As its cell names it.
    Reviewed {
        pr: u64,
        options: Vec<String>,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Imported {
    /// Those in the workspace are relative to it, so that it can be moved.
    pub paths: Vec<PathBuf>,
    pub format: Option<String>,
    pub details: RunDetails,
    pub table: TableOptions,
    /// What a CI job's variables said, on which the runs' ids depend.
    pub ci: Option<FileMetadata>,
    /// With what came from the clock, the files' times or a CI job's variables.
    pub runs: Vec<RunInfo>,
}

impl Step {
    /// What the store calls a fetch into the mirror, a review or an answer, once it has it.
    pub(super) fn key(&self) -> Option<String> {
        match self {
            Self::Mirrored { portion, file, fetched_at } => {
                Some(load_key(portion, file, *fetched_at))
            }
            Self::Reviewed { pr, options } => Some(ReviewRequest::of_cell(*pr, options).key()),
            Self::Answered(answer) => Some(answer.key()),
            Self::Imported(_) | Self::Removed { .. } | Self::GivenUp { .. } => None,
        }
    }
}

impl Workbench {
    fn journal_folder(&self) -> PathBuf {
        self.data_folder().join("journal")
    }

    /// Call it while writing to the store, whose lock keeps the steps in order.
    pub(crate) fn note_step(&self, step: &Step) -> Result<()> {
        let name = format!("{:020}-{}.json", Time::now().micros(), process::id());
        files::replace(
            &self.journal_folder().join(name),
            &serde_json::to_string(step).map_err(Error::other)?,
        )
    }

    /// `are_new` has an entry for each run.
    pub(crate) fn note_import(
        &self,
        reader: &Reader,
        paths: &[PathBuf],
        runs: &[Run],
        are_new: &[bool],
    ) -> Result<()> {
        let runs: Vec<_> = runs
            .iter()
            .zip(are_new)
            .filter(|(_, is_new)| **is_new)
            .map(|(run, _)| run.info.clone())
            .collect();
        if runs.is_empty() {
            return Ok(());
        }
        let kept = |given: &PathBuf| {
            let whole = path::absolute(given).cannot("open", given)?;
            Ok(whole.strip_prefix(self.root()).map_or(whole.clone(), PathBuf::from))
        };
        let can_be_read_again = |path: &&PathBuf| path.to_str().is_some_and(|path| path != "-");
        self.note_step(&Step::Imported(Box::new(Imported {
            paths: paths.iter().filter(can_be_read_again).map(kept).collect::<Result<_>>()?,
            format: reader.format.map(|format| format.name.into()),
            details: reader.details.clone(),
            table: reader.table.clone(),
            ci: reader.ci.clone().map(|(_, known)| known),
            runs,
        })))
    }

    /// Oldest first, and why each of the others cannot be read.
    pub(super) fn steps(&self) -> (Vec<Step>, Vec<Error>) {
        let (mut steps, mut failures) = (Vec::new(), Vec::new());
        for (_, path) in files::list(&self.journal_folder(), "json") {
            let parse = |text: Option<String>| {
                serde_json::from_str(&text.unwrap_or_default()).map_err(|cause| {
                    Error::input(format!("{} is damaged: {cause}", path.display()))
                })
            };
            match files::read(&path).and_then(parse) {
                Ok(step) => steps.push(step),
                Err(error) => failures.push(error),
            }
        }
        (steps, failures)
    }
}
