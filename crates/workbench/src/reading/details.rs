//! What the user says of runs.

use driftbook_formats::FileMetadata;
use driftbook_model::{Digest, JobState, Tags, Time};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// What the user says of the runs, since their files do not.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct RunDetails {
    pub commit: Option<String>,
    pub commit_time: Option<Time>,
    pub branch: Option<String>,
    pub time: Option<Time>,
    pub label: Option<String>,
    pub job: Option<String>,
    pub url: Option<String>,
    pub state: Option<JobState>,
    pub tags: Tags,
}

impl RunDetails {
    /// Fills what is not given.
    pub(crate) fn or(&self, known: &FileMetadata) -> Self {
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
    pub(super) fn digest(&self) -> Digest {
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
