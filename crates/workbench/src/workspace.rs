//! Finding a workspace, and making one.

use std::{
    env, fs,
    path::{self, Path, PathBuf},
};

use driftbook_model::{Error, IoContext, Result, Work};
use driftbook_remote::Http;
use driftbook_store::{Catalog, Results, Store};

use crate::{files, profiling::Trees, settings};

/// One workspace. It holds nothing open, so it is cheap to keep and safe to share.
#[derive(Clone)]
pub struct Workbench {
    root: PathBuf,
    pub(crate) http: Http,
    pub(crate) trees: Trees,
}

impl Workbench {
    /// Opens `folder`, else `DRIFTBOOK_WORKSPACE`, else the nearest workspace above the current
    /// folder, else the user's own. It is made if it is not there.
    pub fn open(folder: Option<&Path>) -> Result<Self> {
        let nearest = || {
            let here = env::current_dir().ok()?;
            here.ancestors().find(|folder| folder.join(settings::FILE).is_file()).map(PathBuf::from)
        };
        let root = (folder.map(PathBuf::from))
            .or_else(Self::named_by_environment)
            .or_else(nearest)
            .or_else(|| Some(dirs::data_dir()?.join("driftbook").join("default")))
            .ok_or_else(|| {
                Error::input("there is no home folder to keep a workspace in")
                    .help("name one with --workspace")
            })?;
        let workbench = Self {
            root: path::absolute(&root).cannot("open", &root)?,
            http: Http::default(),
            trees: Trees::default(),
        };
        workbench.create()?;
        Ok(workbench)
    }

    pub fn named_by_environment() -> Option<PathBuf> {
        env::var_os("DRIFTBOOK_WORKSPACE").filter(|name| !name.is_empty()).map(PathBuf::from)
    }

    fn create(&self) -> Result<()> {
        let data = self.data_folder();
        fs::create_dir_all(&data).cannot("create", &data)?;
        files::create_unless_present(&data.join(".gitignore"), "*\n")?;
        files::create_unless_present(&self.root.join(settings::FILE), settings::TEMPLATE).map(drop)
    }

    /// While it is offline, nothing opens a socket, and requests under way are given up.
    pub fn set_offline(&self, offline: bool) {
        self.http.set_offline(offline);
    }

    pub fn is_offline(&self) -> bool {
        self.http.is_offline()
    }

    fn offline_marker(&self) -> PathBuf {
        self.data_folder().join("window-is-offline")
    }

    /// The window's switch, which it finds as it was left. The command line has its own flag.
    pub fn switch_offline(&self, offline: &bool, _: &Work) -> Result<()> {
        self.set_offline(*offline);
        let marker = self.offline_marker();
        match offline {
            true => files::create_unless_present(&marker, "").map(drop),
            false if marker.exists() => fs::remove_file(&marker).cannot("remove", &marker),
            false => Ok(()),
        }
    }

    pub fn restore_offline_switch(&self) {
        self.set_offline(self.offline_marker().exists());
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub(crate) fn data_folder(&self) -> PathBuf {
        self.root.join(".driftbook")
    }

    pub(crate) fn store(&self) -> Store {
        Store::new(&self.data_folder())
    }

    pub(crate) fn results(&self) -> Results {
        Results::new(&self.data_folder())
    }

    pub(crate) fn catalog(&self, work: &Work) -> Result<Catalog> {
        Catalog::open(&self.data_folder(), work)
    }
}
