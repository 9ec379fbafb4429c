//! All that SQL can see, as files for pandas or a warehouse.

use std::path::{Path, PathBuf};

use driftbook_model::{Error, Result, Work};
use serde::Serialize;
use ts_rs::TS;

use crate::{Workbench, workspace::files};

#[derive(Clone, Debug, Serialize, TS)]
pub struct WrittenTable {
    /// As SQL has it.
    pub name: String,
    pub file: PathBuf,
}

impl Workbench {
    /// Writes each view, table and cached answer as `NAME.parquet`, or `only` some. All are of one state of the store.
    pub fn export_parquet(
        &self,
        folder: &Path,
        only: &[String],
        work: &Work,
    ) -> Result<Vec<WrittenTable>> {
        let only: Vec<_> = only.iter().map(|name| name.to_lowercase()).collect();
        let is_used = |word: &str| {
            only.is_empty() || only.iter().any(|name| name.split('.').any(|own| own == word))
        };
        let (mut surroundings, notes) = self.surroundings(&is_used, work)?;
        notes.into_iter().for_each(|note| self.index.notice(note));
        surroundings.own_tables.iter_mut().for_each(|table| table.names.truncate(1));
        let sandbox = self.index.sandbox(&surroundings, work)?;
        let mut names: Vec<_> = sandbox.views()?.into_iter().map(|view| view.name).collect();
        if let Some(unknown) = only.iter().find(|name| !names.contains(name)) {
            return Err(Error::input(format!(
                "there is no view, table or cached answer named {unknown}"
            ))
            .help(format!("the views are {}", names.join(", "))));
        }
        names.retain(|name| only.is_empty() || only.contains(name));
        let write = |(done, name): (usize, &String)| {
            work.advanced("Writing Parquet files", done, names.len());
            let file = files::named(folder, name, "parquet")?;
            files::replace_with(&file, |out| sandbox.write_view(name, out, work))?;
            Ok(WrittenTable { name: name.clone(), file })
        };
        names.iter().enumerate().map(write).collect()
    }
}
