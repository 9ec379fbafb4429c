//! When each thing was last synced on this machine.

use std::{collections::BTreeMap, fs, path::PathBuf};

use driftbook_model::{Error, Result, Time};
use serde::{Deserialize, Serialize};

use super::{Workspace, files};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct LastSync {
    /// Of the last try that succeeded.
    pub at: Option<Time>,
    /// Why the last try failed.
    pub problem: Option<String>,
}

/// The key of the history at this remote.
pub fn history_key(remote: &str) -> String {
    format!("history {remote}")
}

impl Workspace {
    pub fn sync_log_path(&self) -> PathBuf {
        self.data_folder().join("synced.json")
    }

    /// Without the file, or with a damaged one, nothing counts as synced.
    pub fn sync_log(&self) -> BTreeMap<String, LastSync> {
        let bytes = fs::read(self.sync_log_path()).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    pub fn record_sync(&self, key: &str, problem: Option<&str>) -> Result<()> {
        self.editing(|| {
            let mut log = self.sync_log();
            let last = log.entry(key.into()).or_default();
            last.problem = problem.map(String::from);
            if problem.is_none() {
                last.at = Some(Time::now());
            }
            files::replace(
                &self.sync_log_path(),
                &serde_json::to_string(&log).map_err(Error::other)?,
            )
        })
    }
}
