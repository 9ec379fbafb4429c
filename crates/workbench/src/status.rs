use std::path::PathBuf;

use driftbook_model::{Result, Work};
use serde::Serialize;
use ts_rs::TS;

use crate::{
    Workbench,
    workspace::{
        files::{self, stamp},
        settings, user_settings,
    },
};

/// What the window asks every few seconds. It opens no database.
#[derive(Clone, Debug, Serialize, TS)]
pub struct WorkspaceStatus {
    pub name: String,
    pub path: PathBuf,
    /// Changes whenever what SQL can see may have changed.
    pub data_stamp: String,
    /// Changes whenever a file that people write may have changed.
    pub files_stamp: String,
    /// Changes whenever the ledger, the history, the sources, the limits or what is synced may have changed.
    pub ledger_stamp: String,
    pub offline: bool,
}

impl Workbench {
    pub fn status(&self, _: &Work) -> Result<WorkspaceStatus> {
        let written = [
            (self.workspace.investigations_folder(), "md"),
            (self.workspace.queries_folder(), "sql"),
        ];
        let written = written
            .iter()
            .flat_map(|(folder, extension)| files::list(folder, extension))
            .map(|(_, path)| path);
        let limits = [
            self.workspace.data_folder().join("catalog.sqlite"),
            self.workspace.sync_log_path(),
            self.root().join(settings::FILE),
        ];
        Ok(WorkspaceStatus {
            name: self.root().file_name().unwrap_or_default().to_string_lossy().into(),
            path: self.root().into(),
            data_stamp: self.index.stamp()
                + &stamp(
                    self.workspace
                        .decision_paths()
                        .chain([self.root().join(settings::FILE)])
                        .chain(self.workspace.quarantine_paths())
                        .chain(self.table_files().into_iter().map(|table| table.path))
                        .chain(self.codeowners_file().map(|(_, file)| file))
                        .chain(self.workspace.results().queryable()),
                ),
            ledger_stamp: stamp(limits.into_iter().chain(user_settings::path())),
            offline: self.is_offline(),
            files_stamp: stamp(written),
        })
    }
}
