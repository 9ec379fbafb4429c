//! Progress on standard error, and Ctrl+C.

use std::{
    process, thread,
    time::{Duration, Instant},
};

use driftbook_workbench::{Error, Work};
use indicatif::ProgressBar;

use crate::Exit;

/// Work that ends sooner shows no progress.
const QUIET: Duration = Duration::from_millis(300);

/// The bar draws only on a terminal. Waiting is said in any case.
pub fn watch() -> (Work, ProgressBar) {
    let (bar, started) = (ProgressBar::new_spinner(), Instant::now());
    let shown = bar.clone();
    let work = Work::new(move |progress| {
        if progress.waiting && shown.is_hidden() {
            eprintln!("{}…", progress.activity);
        } else if started.elapsed() > QUIET {
            let steps = progress.steps.map(|(done, total)| format!(": {done} of {total}"));
            shown.set_message(format!("{}{}", progress.activity, steps.unwrap_or_default()));
            shown.enable_steady_tick(Duration::from_millis(100));
        }
    });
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
