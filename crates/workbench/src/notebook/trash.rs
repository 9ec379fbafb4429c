//! Deleted investigations, which stay under `.driftbook/trash/`.

use std::{cmp::Reverse, path::PathBuf};

use driftbook_model::{Error, Remedy, Result, Time, Work};
use driftbook_notebook::Investigation;
use serde::Serialize;
use ts_rs::TS;

use super::investigations::move_file;
use crate::{OpenInvestigation, Workbench, workspace::files};

#[derive(Clone, Debug, Serialize, TS)]
pub struct RemovedInvestigation {
    /// Tells it from others that had its name.
    pub id: String,
    pub name: String,
    pub title: String,
    pub removed: Time,
}

impl Workbench {
    fn trash(&self) -> PathBuf {
        self.workspace.data_folder().join("trash")
    }

    pub fn remove_investigation(&self, name: &str, _: &Work) -> Result<()> {
        let path = self.workspace.investigation_path(name)?;
        let trashed =
            files::named(&self.trash(), &format!("{name}/{}", Time::now().micros()), "md")?;
        self.workspace.editing(|| move_file(&path, &trashed))
    }

    /// The last one first.
    pub fn removed_investigations(&self, _: &Work) -> Result<Vec<RemovedInvestigation>> {
        let entries = files::list(&self.trash(), "md").into_iter().filter_map(|(id, path)| {
            let (name, micros) = id.rsplit_once('/')?;
            let text = files::read(&path).ok().flatten().unwrap_or_default();
            let title = Some(Investigation::parse(&text).title).filter(|title| !title.is_empty());
            Some(RemovedInvestigation {
                name: name.into(),
                title: title.unwrap_or(name.into()),
                removed: Time::from_micros(micros.parse().ok()?)?,
                id,
            })
        });
        let mut entries: Vec<_> = entries.collect();
        entries.sort_by_key(|entry| Reverse(entry.removed));
        Ok(entries)
    }

    /// Brings back the last that was removed under this name, or the one with this id, which gets a number if its name is taken.
    pub fn restore_investigation(&self, name: &str, work: &Work) -> Result<OpenInvestigation> {
        let mut all = self.removed_investigations(work)?.into_iter();
        let removed = all.find(|own| own.name == name || own.id == name).ok_or_else(|| {
            Error::input(format!("no investigation {name} was removed")).help(Remedy::ListRemoved)
        })?;
        let restored = self.workspace.editing(|| {
            let (mut free, mut number) = (removed.name.clone(), 1);
            while removed.id == name && self.workspace.investigation_path(&free)?.exists() {
                number += 1;
                free = format!("{}-{number}", removed.name);
            }
            let path = self.workspace.investigation_path(&free)?;
            if path.exists() {
                return Err(Error::input(format!("{} is there already", path.display()))
                    .help(format!("restore {} to get it under another name", removed.id)));
            }
            move_file(&files::named(&self.trash(), &removed.id, "md")?, &path).map(|()| free)
        })?;
        self.investigation(&restored, work)
    }
}
