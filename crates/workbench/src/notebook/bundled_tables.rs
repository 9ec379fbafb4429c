//! The files of `tables/` that travel in a bundle. A received one never replaces one's own.

use std::{collections::BTreeSet, fs, path::PathBuf};

use driftbook_model::{Engine, Error, IoContext, Result};
use driftbook_sql::SqlText;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    Workbench,
    tables::{TableFile, ending},
    workspace::{files, settings::TableSettings},
};

const SCHEMA: &str = "tables";

/// As the manifest lists it.
#[derive(Serialize, Deserialize)]
pub(super) struct BundledTable {
    /// Its name in `tables/`.
    pub file: String,
    #[serde(default)]
    settings: TableSettings,
}

/// Where a received table goes.
pub(super) struct Placement {
    /// What the bundle's SQL may call it.
    names: Vec<String>,
    target: TableFile,
    bytes: Vec<u8>,
    settings: TableSettings,
}

impl Placement {
    fn is_renamed(&self) -> bool {
        self.target.names[0] != self.names[0]
    }

    pub fn note(&self) -> Option<String> {
        let (own, new) = (&self.names[0], &self.target.names[0]);
        self.is_renamed().then(|| {
            format!(
                "Your tables.{own} differs from the bundle's, and stays. Its cells read tables.{new}."
            )
        })
    }
}

/// SQL that reads each table where it was placed.
pub(super) fn with_tables_renamed(sql: &str, placements: &[Placement]) -> String {
    let renamed = placements.iter().filter(|own| own.is_renamed());
    let pairs = renamed.flat_map(|own| own.names.iter().map(|from| (from, &own.target.names[0])));
    pairs.fold(sql.into(), |sql, (from, to)| {
        SqlText::new(&sql, Engine::Local).with_renamed_in(SCHEMA, from, to)
    })
}

impl Workbench {
    /// Those that any of this SQL reads, each with its path.
    pub(super) fn tables_read_by<'a>(
        &self,
        texts: impl Iterator<Item = &'a String>,
    ) -> Result<Vec<(BundledTable, PathBuf)>> {
        let read: BTreeSet<_> =
            texts.flat_map(|sql| SqlText::new(sql, Engine::Local).tables_in(SCHEMA)).collect();
        let settings = self.workspace.settings()?.tables;
        let is_read = |table: &TableFile| table.names.iter().any(|name| read.contains(name));
        let bundled = |TableFile { names, path }| {
            let file = files::relative_name(&path, &self.workspace.tables_folder());
            let settings = settings.get(&names[0]).copied().unwrap_or_default();
            (BundledTable { file, settings }, path)
        };
        Ok(self.table_files().into_iter().filter(is_read).map(bundled).collect())
    }

    /// Under its own name, unless another table has that.
    pub(super) fn place_table(&self, table: &BundledTable, bytes: Vec<u8>) -> Result<Placement> {
        let (folder, file) = (self.workspace.tables_folder(), &table.file);
        let sent = TableFile::at(folder.join(file)).filter(|_| !file.contains(['/', '\\', ':']));
        let sent = sent.ok_or_else(|| Error::input(format!("\"{file}\" cannot name a table")))?;
        let (stored, settings) = (self.table_files(), self.workspace.settings()?.tables);
        let (names, ending) = (sent.names.clone(), ending(&sent.path));
        let (mut target, mut number) = (sent, 1);
        let differs = |own: &TableFile| {
            fs::read(&own.path).ok().as_ref() != Some(&bytes)
                || settings.get(&own.names[0]).copied().unwrap_or_default() != table.settings
        };
        while let Some(own) = stored.iter().find(|own| own.names[0] == target.names[0]) {
            if !differs(own) {
                target.path = own.path.clone();
                break;
            }
            number += 1;
            let name = format!("{}_{number}", names[0]);
            target = TableFile { path: folder.join(format!("{name}.{ending}")), names: vec![name] };
        }
        Ok(Placement { names, target, bytes, settings: table.settings })
    }

    pub(super) fn unpack_table(&self, placement: &Placement) -> Result<()> {
        let Placement { target: TableFile { names, path }, bytes, settings, .. } = placement;
        if self.checked_inside(path)?.exists() {
            return Ok(());
        }
        if *settings != TableSettings::default() {
            let (given, mut own) = (json!(settings), toml_edit::Table::new());
            for (key, value) in given.as_object().into_iter().flatten() {
                own.extend(value.as_str().map(|text| (key, text)));
            }
            self.workspace.edit_settings(SCHEMA, |all| drop(all.insert(&names[0], own.into())))?;
        }
        files::replace_with(path, |out| out.write_all(bytes).cannot("write", path))
    }
}
