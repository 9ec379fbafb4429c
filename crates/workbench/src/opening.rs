//! Finding a workspace, and making one.

use std::{
    env, fs,
    path::{self, Path, PathBuf},
};

use driftbook_model::{Error, IoContext, Remedy, Result, Work};
use driftbook_remote::Http;

use crate::{
    Workbench,
    index::Index,
    workspace::{Workspace, files, settings, user_settings},
};

const MAX_REMEMBERED: usize = 10;

fn nearest() -> Option<PathBuf> {
    let here = env::current_dir().ok()?;
    here.ancestors().find(|folder| folder.join(settings::FILE).is_file()).map(PathBuf::from)
}

fn users_own() -> Option<PathBuf> {
    Some(dirs::data_dir()?.join("driftbook").join("default"))
}

fn remembered_path() -> Option<PathBuf> {
    Some(user_settings::path()?.with_file_name("workspaces.json"))
}

/// Those that the window has shown and that are still there, the last first.
pub fn remembered_workspaces() -> Vec<PathBuf> {
    let text = remembered_path().and_then(|path| fs::read_to_string(path).ok()).unwrap_or_default();
    let folders: Vec<PathBuf> = serde_json::from_str(&text).unwrap_or_default();
    folders.into_iter().filter(|folder| folder.join(settings::FILE).is_file()).collect()
}

impl Workbench {
    /// As [`Self::open`], but the last one that the window showed comes before the user's own.
    pub fn open_for_window(folder: Option<&Path>) -> Result<Self> {
        let mut remembered = remembered_workspaces();
        let folder = folder
            .map(PathBuf::from)
            .or_else(Self::named_by_environment)
            .or_else(nearest)
            .or(remembered.first().cloned());
        let workbench = Self::open(folder.as_deref())?;
        workbench.set_offline(workbench.offline_marker().exists());
        remembered.retain(|other| *other != workbench.root());
        remembered.insert(0, workbench.root().into());
        remembered.truncate(MAX_REMEMBERED);
        // A home that cannot be written keeps nobody from working.
        if let Some((path, text)) = remembered_path().zip(serde_json::to_string(&remembered).ok()) {
            files::replace(&path, &text).ok();
        }
        Ok(workbench)
    }

    pub fn workspaces(&self, _: &Work) -> Result<Vec<PathBuf>> {
        Ok(remembered_workspaces())
    }

    /// Opens `folder`, else `DRIFTBOOK_WORKSPACE`, else the nearest workspace above the current
    /// folder, else the user's own. It is made if it is not there.
    pub fn open(folder: Option<&Path>) -> Result<Self> {
        let root = (folder.map(PathBuf::from))
            .or_else(Self::named_by_environment)
            .or_else(nearest)
            .or_else(users_own)
            .ok_or_else(|| {
                Error::input("there is no home folder to keep a workspace in")
                    .help(Remedy::NameWorkspace)
            })?;
        let workspace = Workspace::open(path::absolute(&root).cannot("open", &root)?)?;
        Ok(Self {
            index: Index::new(&workspace),
            workspace,
            http: Http::default(),
            trees: Default::default(),
            shown: Default::default(),
            ranges: Default::default(),
            allows_stale: false,
            is_for_excel: false,
        })
    }

    pub fn named_by_environment() -> Option<PathBuf> {
        env::var_os("DRIFTBOOK_WORKSPACE").filter(|name| !name.is_empty()).map(PathBuf::from)
    }

    /// While it is offline, nothing opens a socket, and requests under way are given up.
    pub fn set_offline(&self, offline: bool) {
        self.http.set_offline(offline);
    }

    pub fn is_offline(&self) -> bool {
        self.http.is_offline()
    }

    fn offline_marker(&self) -> PathBuf {
        self.workspace.data_folder().join("window-is-offline")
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

    /// The one that is used where none is named or found.
    pub fn is_users_own(&self) -> bool {
        users_own().is_some_and(|own| own == self.root())
    }

    pub fn root(&self) -> &Path {
        self.workspace.root()
    }

    /// What the user should know of the workspace, whatever they asked for: that it was upgraded or rebuilt, that it
    /// lacks runs, or that its findings could not be brought up to date. Each is given once for each time that it is met.
    pub fn take_notices(&self) -> Vec<String> {
        self.index.take_notices()
    }
}
