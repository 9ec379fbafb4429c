use std::{fs, path::PathBuf};

use driftbook_model::{Digest, Result, Work};
use serde::Serialize;
use ts_rs::TS;

use crate::{Workbench, files};

/// What the window asks every few seconds. It opens no database.
#[derive(Clone, Debug, Serialize, TS)]
pub struct WorkspaceStatus {
    pub name: String,
    pub path: PathBuf,
    /// Changes whenever what SQL can see may have changed.
    pub data_stamp: String,
    /// Changes whenever a file that people write may have changed.
    pub files_stamp: String,
}

impl Workbench {
    pub fn status(&self, _: &Work) -> Result<WorkspaceStatus> {
        let written =
            files::list(&self.investigations_folder(), "md").into_iter().map(|(_, path)| path);
        Ok(WorkspaceStatus {
            name: self.root().file_name().unwrap_or_default().to_string_lossy().into(),
            path: self.root().into(),
            data_stamp: stamp([self.store().path(), self.triage_path()]),
            files_stamp: stamp(written),
        })
    }
}

fn stamp(paths: impl IntoIterator<Item = PathBuf>) -> String {
    let state = |path: PathBuf| {
        let metadata = fs::metadata(&path).ok();
        format!(
            "{path:?} {:?}",
            metadata.map(|metadata| (metadata.len(), metadata.modified().ok()))
        )
    };
    Digest::of("stamp").and_all(paths.into_iter().map(state)).id()
}
