//! What was fetched and is kept as it came, so that it need not be fetched again. Only the mirror is rebuilt from it.

use std::{fs, path::PathBuf};

use driftbook_model::{IoContext, Result, Time, Work};
use driftbook_remote::SourceKind;
use serde::Serialize;
use ts_rs::TS;
use walkdir::WalkDir;

use crate::{
    CachePick, Workbench,
    workspace::{REVIEWS, files, folder_name},
};

#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct Downloads {
    pub source: String,
    pub files: usize,
    pub bytes: u64,
}

struct Download {
    source: String,
    path: PathBuf,
    bytes: u64,
}

fn by_source(mut all: Vec<Download>) -> Vec<Downloads> {
    all.sort_by(|one, other| one.source.cmp(&other.source));
    let sum = |own: &[Download]| Downloads {
        source: own[0].source.clone(),
        files: own.len(),
        bytes: own.iter().map(|download| download.bytes).sum(),
    };
    all.chunk_by(|one, other| one.source == other.source).map(sum).collect()
}

impl Workbench {
    fn pick_downloads(&self, pick: &CachePick, work: &Work) -> Result<Vec<Download>> {
        let is_dashboard = |name: &str| self.source_of_kind(name, SourceKind::PerfCi).is_ok();
        let wanted =
            pick.source.as_deref().map(|name| if is_dashboard(name) { REVIEWS } else { name });
        let (folder, wanted) = (self.workspace.all_originals(), wanted.map(folder_name));
        let originals = WalkDir::new(&folder).min_depth(2).into_iter().flatten();
        let originals = originals.filter(|entry| entry.file_type().is_file()).map(|entry| {
            let name = files::relative_name(entry.path(), &folder);
            (name.split('/').next().unwrap_or_default().to_owned(), entry.into_path())
        });
        let mut picked = Vec::new();
        for (source, path) in originals.chain(self.workspace.results().mirrored()) {
            work.check()?;
            let metadata = fs::metadata(&path).cannot("read", &path)?;
            let fetched = metadata.modified().ok().and_then(Time::from_system);
            if wanted.as_ref().is_none_or(|wanted| *wanted == source)
                && pick.is_old_enough(fetched.unwrap_or_else(Time::now))
            {
                picked.push(Download { source, path, bytes: metadata.len() });
            }
        }
        Ok(picked)
    }

    /// By source.
    pub fn downloads(&self, pick: &CachePick, work: &Work) -> Result<Vec<Downloads>> {
        self.pick_downloads(pick, work).map(by_source)
    }

    pub fn remove_downloads(&self, pick: &CachePick, work: &Work) -> Result<Vec<Downloads>> {
        let picked = self.pick_downloads(pick, work)?;
        for Download { path, .. } in &picked {
            work.check()?;
            fs::remove_file(path).cannot("remove", path)?;
        }
        Ok(by_source(picked))
    }
}
