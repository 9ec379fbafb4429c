//! What every format's reader gives.

use driftbook_model::{
    Commit, JobState, Machine, Measurements, Profile, Record, SYMBOL_ADVICE, Tags, Time,
};
use serde_json::Value;

use crate::{Fault, Projects, json, limits};

/// What one file holds.
#[derive(Debug)]
pub struct Parsed {
    pub runs: Vec<ParsedRun>,
    /// What was left out or could not be understood, though the file could be read.
    pub warnings: Vec<String>,
}

#[derive(Debug)]
pub struct ParsedRun {
    pub data: Measurements,
    pub metadata: FileMetadata,
    /// What the file says of the commit in `metadata`, beyond its id and its time.
    pub commit: Option<Commit>,
    pub machine: Machine,
    pub tags: Tags,
    pub records: Vec<Record>,
    /// It is one of a file that grows, so its own content identifies it, and not the file's.
    pub is_of_history: bool,
    /// A time stamp in the file that could not date the run.
    pub ignored_time: Option<String>,
    pub projects: Projects,
}

/// What is known of a run from one place, such as its file.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct FileMetadata {
    pub commit: Option<String>,
    pub commit_time: Option<Time>,
    pub branch: Option<String>,
    /// When it ran.
    pub time: Option<Time>,
    pub job: Option<String>,
    pub url: Option<String>,
    pub state: Option<JobState>,
}

impl ParsedRun {
    pub fn of(data: Measurements) -> Self {
        Self {
            data,
            metadata: FileMetadata::default(),
            commit: None,
            machine: Machine::default(),
            tags: Tags::new(),
            records: Vec::new(),
            is_of_history: false,
            ignored_time: None,
            projects: Projects::default(),
        }
    }

    /// Unless the file has no such value.
    pub(crate) fn tag(&mut self, key: &str, value: &Value) {
        self.tags.extend(json::word(value).map(|value| (key.into(), value)));
    }
}

impl Parsed {
    pub fn single(data: Measurements, time: Option<Time>, mut warnings: Vec<String>) -> Self {
        if let Measurements::Profile(Profile { functions, .. }) = &data {
            let addresses = functions.iter().filter(|name| name.starts_with("0x")).count();
            warnings.extend((2 * addresses > functions.len()).then(|| {
                format!("it is unsymbolised: most of its frames are addresses. {SYMBOL_ADVICE}")
            }));
        }
        Self {
            runs: vec![ParsedRun {
                metadata: FileMetadata { time, ..FileMetadata::default() },
                ..ParsedRun::of(data)
            }],
            warnings,
        }
    }

    pub(crate) fn on_machine(mut self, machine: &Machine) -> Self {
        self.runs.iter_mut().for_each(|run| run.machine = machine.clone());
        self
    }

    /// Refuses a profile that nothing could be done with, whichever format it came in.
    pub fn checked(self) -> Result<Self, Fault> {
        for run in &self.runs {
            let Measurements::Profile(profile) = &run.data else { continue };
            profile.stacks.iter().try_for_each(|stack| limits::check_depth(stack.len()))?;
            if !(0..profile.sample_types.len()).all(|kind| profile.total(kind).is_finite()) {
                return Err(Fault::new("its values add up to more than a number can hold"));
            }
        }
        Ok(self)
    }
}
