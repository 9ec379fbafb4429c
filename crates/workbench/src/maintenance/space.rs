//! What takes the space under `.driftbook/`.

use driftbook_model::{Result, Work};
use serde::Serialize;
use ts_rs::TS;
use walkdir::WalkDir;

use crate::{Workbench, workspace::files};

/// How a path starts, what such files are, and what frees them. The first that fits counts.
const PARTS: [(&[&str], &str, &str); 9] = [
    (
        &["store.duckdb.v", "catalog.sqlite.v", "journal.v", "damaged-"],
        "backups and damaged stores",
        "delete the files",
    ),
    (&["store.duckdb"], "store", "runs rm"),
    (&["archive/"], "archive", "nothing"),
    (&["results/local-"], "local results", "they go after a day"),
    (&["results/pin"], "pinned results", "nothing"),
    (&["originals/", "results/mirrored-"], "downloads", "cache rm --downloads"),
    (&["results/"], "cached answers", "cache rm"),
    (&["trash/", "unsaved/"], "deleted and unsaved investigations", "delete the files"),
    (&[""], "ledger and other files", "nothing"),
];

#[derive(Clone, Debug, Serialize, TS)]
pub struct Space {
    pub part: &'static str,
    pub bytes: u64,
    pub freed_by: &'static str,
}

impl Workbench {
    /// Largest first.
    pub fn space(&self, work: &Work) -> Result<Vec<Space>> {
        let (folder, mut parts) = (
            self.workspace.data_folder(),
            PARTS.map(|(_, part, freed_by)| Space { part, bytes: 0, freed_by }),
        );
        for entry in
            WalkDir::new(&folder).into_iter().flatten().filter(|entry| entry.file_type().is_file())
        {
            work.check()?;
            let name = files::relative_name(entry.path(), &folder);
            let fits = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
            if let Some((own, _)) =
                parts.iter_mut().zip(PARTS).find(|(_, (starts, ..))| fits(starts))
            {
                own.bytes += entry.metadata().map_or(0, |metadata| metadata.len());
            }
        }
        parts.sort_by_key(|own| std::cmp::Reverse(own.bytes));
        Ok(parts.into_iter().filter(|own| own.bytes > 0).collect())
    }
}
