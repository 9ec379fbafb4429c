//! Which runs belong together. Every grouping of runs starts from a [`SeriesKey`].

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{RunInfo, Tags};

/// `[series]` in the settings.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SeriesSettings {
    /// The hosts, as result files name them, that have series of their own. All others share theirs.
    pub hosts: Vec<String>,
    /// Tags that divide no series.
    pub ignore_tags: Vec<String>,
    /// The new name of each benchmark that was renamed, by its old one.
    pub renamed: BTreeMap<String, String>,
}

/// A run's branch, job and tags. It depends on that one run and the settings, so no other import changes it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SeriesKey(pub Tags);

impl SeriesKey {
    /// The tag with the name of a machine.
    pub const HOST: &str = "host";
    /// The tags that all runs of one line of development share.
    const LINE: [&str; 4] = ["branch", "release", "repo", "dataset"];

    pub fn of(run: &RunInfo, settings: &SeriesSettings) -> Self {
        let divides = |key: &String, value: &String| {
            let is_recorded_host = key == Self::HOST && run.machine.host.as_ref() == Some(value);
            !RunInfo::NUMBERING_TAGS.contains(&key.as_str())
                && !settings.ignore_tags.contains(key)
                && (!is_recorded_host || settings.hosts.contains(value))
        };
        let tags = run.tags.iter().filter(|(key, value)| divides(key, value));
        let own = [("branch", &run.branch), ("job", &run.job)];
        let own = own.into_iter().filter_map(|(key, value)| Some((key.into(), value.clone()?)));
        Self(tags.map(|(key, value)| (key.clone(), value.clone())).chain(own).collect())
    }

    /// Its branch, release and repository. A test has one history across the jobs and variants of a line.
    pub fn line(mut self) -> Tags {
        self.0.retain(|key, _| Self::LINE.contains(&key.to_lowercase().as_str()));
        self.0
    }

    /// All but its branch, since two branches are what a comparison compares.
    pub fn variant(mut self) -> Tags {
        self.0.remove("branch");
        self.0
    }
}
