//! The workspace's folder: where each thing lies, and the files that people write.

mod decisions;
pub mod files;
pub mod quarantine;
pub mod recipe;
pub mod settings;
pub mod sync_log;
pub mod user_settings;

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

pub use decisions::{Acceptance, Decisions};
use driftbook_model::{IoContext, Result, Work};
use driftbook_store::{Catalog, Lock, Results};

/// These stand for the source of what was imported from a web address, and of what a review needed.
pub const WEB: &str = "web";
pub const REVIEWS: &str = "reviews";

#[derive(Clone)]
pub struct Workspace {
    root: PathBuf,
}

/// A source's name as a part of a path, whatever a cloned workspace calls it.
pub fn folder_name(source: &str) -> String {
    let name = files::slug(&source.replace(|letter: char| !letter.is_ascii(), " "), "-");
    if name.is_empty() { "source".into() } else { name }
}

impl Workspace {
    /// It is made if it is not there.
    pub fn open(root: PathBuf) -> Result<Self> {
        let workspace = Self { root };
        let data = workspace.data_folder();
        fs::create_dir_all(&data).cannot("create", &data)?;
        files::create_unless_present(&data.join(".gitignore"), "*\n")?;
        files::create_unless_present(&workspace.root.join(settings::FILE), settings::TEMPLATE)?;
        Ok(workspace)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn data_folder(&self) -> PathBuf {
        self.root.join(".driftbook")
    }

    pub fn all_originals(&self) -> PathBuf {
        self.data_folder().join("originals")
    }

    /// Where a source's downloads are kept as they came.
    pub fn investigation_path(&self, name: &str) -> Result<PathBuf> {
        files::named(&self.investigations_folder(), name, "md")
    }

    pub fn originals(&self, source: &str) -> PathBuf {
        self.all_originals().join(folder_name(source))
    }

    pub fn investigations_folder(&self) -> PathBuf {
        self.root.join("investigations")
    }

    pub fn queries_folder(&self) -> PathBuf {
        self.root.join("queries")
    }

    pub fn tables_folder(&self) -> PathBuf {
        self.root.join("tables")
    }

    pub fn results(&self) -> Results {
        Results::new(&self.data_folder())
    }

    pub fn catalog(&self, work: &Work) -> Result<Catalog> {
        Catalog::open(&self.data_folder(), work)
    }

    /// Lets one process at a time do the work that `key` names.
    pub fn take_turn(&self, key: &str, work: &Work) -> Result<Lock> {
        let folder = self.data_folder().join("locks");
        fs::create_dir_all(&folder).cannot("create", &folder)?;
        Lock::exclusive(&folder.join(key), work)
    }

    /// Keeps other Driftbook processes from writing between the reading and the writing in `edit`.
    pub fn editing<T>(&self, edit: impl FnOnce() -> Result<T>) -> Result<T> {
        let path = self.data_folder().join("files.lock");
        let lock = File::options().create(true).append(true).open(&path).cannot("open", &path)?;
        lock.lock().cannot("lock", &path)?;
        edit()
    }
}
