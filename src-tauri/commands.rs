//! All that the page can ask for. It never names a file to write: the user does, in a dialog.

use std::{
    collections::HashMap,
    path::PathBuf,
    sync::{Mutex, MutexGuard, PoisonError},
};

use driftbook_workbench::{
    Error, ExportRequest, Exported, Progress, Result, Work, Workbench, WrittenTable, api,
    remembered_workspaces,
};
use serde_json::Value;
use tauri::{State, Url, Window, async_runtime::spawn_blocking, ipc::Channel};
use tauri_plugin_dialog::DialogExt;

pub struct Shell {
    /// A workspace that cannot be opened answers every request with the reason.
    workbench: Mutex<Result<Workbench>>,
    running: Mutex<HashMap<u32, Work>>,
}

impl Shell {
    pub fn new(workbench: Result<Workbench>) -> Self {
        Self { workbench: Mutex::new(workbench), running: Mutex::default() }
    }

    fn workbench(&self) -> MutexGuard<'_, Result<Workbench>> {
        self.workbench.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn running(&self) -> MutexGuard<'_, HashMap<u32, Work>> {
        self.running.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs `job` off the window's thread. The id of its channel is the name by which to cancel it.
    async fn run<T: Send + 'static>(
        &self,
        progress: Channel<Progress>,
        job: impl FnOnce(&Workbench, &Work) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (workbench, id) = (self.workbench().clone()?, progress.id());
        let work = Work::new(move |step| drop(progress.send(step)));
        self.running().insert(id, work.clone());
        let result =
            spawn_blocking(move || work.supervise(move |work| job(&workbench, work))).await;
        self.running().remove(&id);
        result.map_err(Error::other)?
    }
}

#[tauri::command]
pub async fn call(
    shell: State<'_, Shell>,
    operation: String,
    request: Value,
    progress: Channel<Progress>,
) -> Result<Value, Value> {
    let job =
        move |workbench: &Workbench, work: &Work| api::call(workbench, &operation, request, work);
    api::for_window(shell.run(progress, job).await)
}

#[tauri::command]
pub fn cancel(shell: State<'_, Shell>, id: u32) {
    if let Some(work) = shell.running().get(&id) {
        work.cancel();
    }
}

/// Empty when the user picks nothing.
#[tauri::command]
pub async fn pick(window: Window, folders: bool) -> Result<Vec<PathBuf>> {
    let dialog = window.dialog().file().set_parent(&window).set_title("Import");
    let picked = spawn_blocking(move || {
        if folders { dialog.blocking_pick_folders() } else { dialog.blocking_pick_files() }
    });
    let picked = picked.await.map_err(Error::other)?.unwrap_or_default();
    picked.into_iter().map(|path| path.into_path().map_err(Error::other)).collect()
}

/// Goes to a workspace that was open before, or to a folder that the user picks, which becomes one. False when none is picked.
#[tauri::command]
pub async fn switch_workspace(
    window: Window,
    shell: State<'_, Shell>,
    known: Option<PathBuf>,
) -> Result<bool> {
    let dialog = window
        .dialog()
        .file()
        .set_parent(&window)
        .set_title("Workspace")
        .set_can_create_directories(true);
    let open = move || {
        let known = known.filter(|folder| remembered_workspaces().contains(folder));
        let folder = known.or_else(|| dialog.blocking_pick_folder()?.into_path().ok());
        folder.map(|folder| Workbench::open_for_window(Some(&folder))).transpose()
    };
    let Some(workbench) = spawn_blocking(open).await.map_err(Error::other)?? else {
        return Ok(false);
    };
    shell.running().values().for_each(Work::cancel);
    *shell.workbench() = Ok(workbench);
    Ok(true)
}

/// None when the user picks no file.
#[tauri::command]
pub async fn export(
    window: Window,
    shell: State<'_, Shell>,
    what: ExportRequest,
    progress: Channel<Progress>,
) -> Result<Option<Exported>> {
    let dialog = window
        .dialog()
        .file()
        .set_parent(&window)
        .set_title("Export")
        .set_file_name(what.what.file_name());
    let job = move |workbench: &Workbench, work: &Work| {
        let Some(to) = dialog.set_directory(workbench.root()).blocking_save_file() else {
            return Ok(None);
        };
        workbench.export_shown(&what, &to.into_path().map_err(Error::other)?, work).map(Some)
    };
    shell.run(progress, job).await
}

/// None when the user picks no folder.
#[tauri::command]
pub async fn export_parquet(
    window: Window,
    shell: State<'_, Shell>,
    progress: Channel<Progress>,
) -> Result<Option<Vec<WrittenTable>>> {
    let dialog = window.dialog().file().set_parent(&window).set_title("Export");
    let job = move |workbench: &Workbench, work: &Work| {
        let Some(folder) = dialog.set_can_create_directories(true).blocking_pick_folder() else {
            return Ok(None);
        };
        workbench.export_parquet(&folder.into_path().map_err(Error::other)?, &[], work).map(Some)
    };
    shell.run(progress, job).await
}

#[tauri::command]
pub async fn open_link(url: String) -> Result<()> {
    let web_address = Url::parse(&url).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
    let web_address =
        web_address.ok_or_else(|| Error::input(format!("{url} is not a web address")))?;
    open::that_detached(web_address.as_str())
        .map_err(|cause| Error::other(format!("cannot open a browser: {cause}")))
}
