//! Edits that could not be saved. Those of one open window replace each other, and never those of an earlier one.

use std::{fs, path::PathBuf};

use driftbook_model::{Error, IoContext, Result, Time, Work};
use driftbook_notebook::Investigation;

use super::investigations::move_file;
use crate::{Workbench, workspace::files};

impl Workbench {
    fn unsaved_path(&self, name: &str) -> Result<PathBuf> {
        files::named(&self.workspace.data_folder().join("unsaved"), name, "json")
    }

    fn earlier_unsaved(&self, name: &str) -> Result<PathBuf> {
        Ok(self.unsaved_path(name)?.with_extension("earlier"))
    }

    pub(super) fn put_aside(&self, name: &str, edits: &Investigation) -> Result<()> {
        let json = serde_json::to_string(edits).map_err(Error::other)?;
        files::replace(&self.unsaved_path(name)?, &json)
    }

    /// The oldest edits that differ from what is `saved`, after their file.
    pub(super) fn recovered(
        &self,
        name: &str,
        saved: &Investigation,
    ) -> Result<Option<(PathBuf, Investigation)>> {
        let earlier = files::list(&self.earlier_unsaved(name)?, "json").into_iter();
        let mut paths = earlier.map(|(_, path)| path).chain([self.unsaved_path(name)?]);
        Ok(paths.find_map(|path| {
            let edits = serde_json::from_slice(&fs::read(&path).ok()?).ok()?;
            (edits != *saved).then_some((path, edits))
        }))
    }

    /// For whoever starts to edit: what was put aside so far is safe from their own failed saves.
    pub fn keep_unsaved(&self, name: &str, _: &Work) -> Result<()> {
        let path = self.unsaved_path(name)?;
        let kept = self.earlier_unsaved(name)?.join(format!("{}.json", Time::now().micros()));
        if path.exists() { move_file(&path, &kept) } else { Ok(()) }
    }

    /// Drops what the last failed save put aside.
    pub fn discard_unsaved(&self, name: &str, _: &Work) -> Result<()> {
        let path = self.unsaved_path(name)?;
        if path.exists() { fs::remove_file(&path).cannot("remove", &path) } else { Ok(()) }
    }

    /// Drops the edits that opening the investigation offers, and gives the next.
    pub fn discard_recovered(&self, name: &str, work: &Work) -> Result<Option<Investigation>> {
        let saved = self.investigation(name, work)?.investigation;
        if let Some((path, _)) = self.recovered(name, &saved)? {
            fs::remove_file(&path).cannot("remove", &path)?;
        }
        Ok(self.recovered(name, &saved)?.map(|(_, edits)| edits))
    }

    pub(super) fn move_unsaved(&self, name: &str, to: &str) -> Result<()> {
        move_file(&self.unsaved_path(name)?, &self.unsaved_path(to)?).ok();
        for (stem, path) in files::list(&self.earlier_unsaved(name)?, "json") {
            move_file(&path, &files::named(&self.earlier_unsaved(to)?, &stem, "json")?)?;
        }
        Ok(())
    }
}
