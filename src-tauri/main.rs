//! The window. It passes requests to the workbench, and decides nothing.
#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod commands;

use std::{env, path::PathBuf, process::ExitCode};

use clap::Parser;
use driftbook_workbench::{Error, Result, Workbench};
use tauri::{Url, WebviewUrl, WebviewWindowBuilder};

fn main() -> ExitCode {
    avoid_blank_window();
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

/// Driftbook's window.
#[derive(Parser)]
#[command(
    name = "driftbook-desktop",
    version,
    after_help = "Example:\n  driftbook-desktop -w perf checkout.driftbook"
)]
struct Arguments {
    /// The workspace [default: as for driftbook, else the last one]
    #[arg(short, long, value_name = "DIR")]
    workspace: Option<PathBuf>,
    /// .driftbook files to unpack and show
    bundles: Vec<PathBuf>,
}

fn run(Arguments { workspace, bundles }: Arguments) -> Result<()> {
    let bundles = serde_json::to_string(&bundles).map_err(Error::input)?;
    tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .manage(commands::Shell::new(Workbench::open_for_window(workspace.as_deref())))
        .invoke_handler(tauri::generate_handler![
            commands::call,
            commands::cancel,
            commands::pick,
            commands::switch_workspace,
            commands::export,
            commands::export_parquet,
            commands::open_link
        ])
        .setup(move |app| {
            WebviewWindowBuilder::new(app, "main", WebviewUrl::default())
                .title("Driftbook")
                .inner_size(1400.0, 860.0)
                .min_inner_size(900.0, 560.0)
                .initialization_script(format!("window.openedWith = {bundles}"))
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
