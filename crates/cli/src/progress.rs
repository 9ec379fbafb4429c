//! Progress on standard error, and Ctrl+C.

use std::{
    io::{self, IsTerminal},
    process, thread,
    time::Duration,
};

use driftbook_workbench::{Error, Work};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::Exit;

/// Work that ends sooner shows no progress.
const QUIET: Duration = Duration::from_millis(300);
const TICK: Duration = Duration::from_millis(100);

/// From the time that there is something to say. One long step says it only once.
fn spin(bar: &ProgressBar) {
    thread::sleep(QUIET);
    while bar.message().is_empty() {
        thread::sleep(TICK);
    }
    if !bar.is_finished() {
        bar.set_style(ProgressStyle::with_template("{spinner} {wide_msg}").unwrap_or(bar.style()));
        bar.set_draw_target(ProgressDrawTarget::stderr());
        bar.enable_steady_tick(TICK);
    }
}

/// The bar draws only on a terminal. Waiting is said in any case.
pub fn watch() -> (Work, ProgressBar) {
    let bar = ProgressBar::with_draw_target(None, ProgressDrawTarget::hidden());
    let (shown, is_terminal) = (bar.clone(), io::stderr().is_terminal());
    let work = Work::new(move |progress| {
        if progress.waiting && !is_terminal {
            eprintln!("{}…", progress.activity);
        }
        let steps = progress.steps.map(|(done, total)| format!(": {done} of {total}"));
        shown.set_message(format!("{}{}", progress.activity, steps.unwrap_or_default()));
    });
    if is_terminal {
        let shown = bar.clone();
        thread::spawn(move || spin(&shown));
    }
    let (interrupted, shown) = (work.clone(), bar.clone());
    let stop = move || {
        interrupted.cancel();
        thread::sleep(Work::GRACE);
        shown.finish_and_clear();
        eprintln!("error: {}", Error::cancelled());
        process::exit(Exit::Other as i32);
    };
    // Without a handler, Ctrl+C ends the process at once.
    ctrlc::set_handler(stop).ok();
    (work, bar)
}
