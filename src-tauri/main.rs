//! The window. It passes requests to the workbench, and decides nothing.
#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod commands;

use std::{env, path::PathBuf, process::ExitCode};

use driftbook_workbench::{Error, Result, Workbench};
use tauri::{Url, WebviewUrl, WebviewWindowBuilder};

fn main() -> ExitCode {
    avoid_blank_window();
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

fn run() -> Result<()> {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let folder = match arguments.as_slice() {
        [] => None,
        [flag, folder] if flag == "-w" || flag == "--workspace" => Some(PathBuf::from(folder)),
        _ => return Err(Error::input("usage: driftbook-desktop [--workspace DIR]")),
    };
    tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .manage(commands::Shell::new(Workbench::open_for_window(folder.as_deref())))
        .invoke_handler(tauri::generate_handler![
            commands::call,
            commands::cancel,
            commands::pick,
            commands::switch_workspace,
            commands::export,
            commands::open_link
        ])
        .setup(|app| {
            WebviewWindowBuilder::new(app, "main", WebviewUrl::default())
                .title("Driftbook")
                .inner_size(1400.0, 860.0)
                .min_inner_size(900.0, 560.0)
                .on_navigation(is_own_page)
                .build()?;
            Ok(())
        })
        .run(tauri::generate_context!())
        .map_err(Error::other)
}

fn is_own_page(url: &Url) -> bool {
    url.scheme() == "tauri" || (cfg!(windows) && url.host_str() == Some("tauri.localhost"))
}

/// Some graphics drivers draw nothing with WebKit's default renderer.
#[allow(unsafe_code)]
fn avoid_blank_window() {
    const SWITCH: &str = "WEBKIT_DISABLE_DMABUF_RENDERER";
    if cfg!(target_os = "linux") && env::var_os(SWITCH).is_none() {
        // SAFETY: this is the first thing that `main` does, so no other thread reads the environment.
        unsafe { env::set_var(SWITCH, "1") };
    }
}
