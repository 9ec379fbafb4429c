//! Ways to kill the program that show whether it was writing at the time.

use std::{
    env,
    fs::{self, File},
    os::unix::process::ExitStatusExt,
    path::{Path, PathBuf},
    process::{Child, Command},
    thread,
    time::{Duration, Instant},
};

use crate::workspace::{Workspace, files};

const KINDS_OF_WORK: u32 = 8;
const SIGXFSZ: i32 = 25;

/// For each round, a share of the time that the work takes. They spread evenly, a few beyond its end.
pub fn moments() -> impl Iterator<Item = (u32, f64)> {
    let kills: u32 = env::var("DRIFTBOOK_KILLS").map_or(32, |text| text.parse().unwrap());
    (1..=kills / KINDS_OF_WORK).map(|round| (round, 0.1 + (f64::from(round) * 0.618_034).fract()))
}

fn is_writing(workspace: &Workspace) -> bool {
    let lock = File::open(workspace.root().join(".driftbook/store.lock"));
    lock.is_ok_and(|file| file.try_lock_shared().is_err())
}

fn has_ended(child: &mut Child) -> bool {
    child.try_wait().unwrap().is_some()
}

/// Runs a command to its end, and gives for how long it held the store for writing.
pub fn time_of_writing(workspace: &Workspace, arguments: &[&str]) -> Duration {
    let (mut child, mut time) = (workspace.start(arguments), Duration::ZERO);
    while !has_ended(&mut child) {
        let started = Instant::now();
        thread::sleep(Duration::from_millis(1));
        time += if is_writing(workspace) { started.elapsed() } else { Duration::ZERO };
    }
    assert!(child.wait().unwrap().success());
    time
}

/// Counts the kills that landed while the program held the store for writing.
#[derive(Default)]
pub struct Killer {
    landed: u32,
}

impl Killer {
    /// Kills it once it has been writing for so long in all. Says whether it had reported success by then.
    pub fn kill(&mut self, workspace: &Workspace, arguments: &[&str], after: Duration) -> bool {
        // The machine's load moves any timing, so until one has landed it strikes early.
        let mut left = if self.landed == 0 { after / 8 } else { after };
        let mut child = workspace.start(arguments);
        while !has_ended(&mut child) {
            let started = Instant::now();
            thread::sleep(Duration::from_millis(1));
            if is_writing(workspace) {
                left = left.saturating_sub(started.elapsed());
                if left.is_zero() {
                    // It is frozen first, so what the lock says is still true when it dies.
                    let stop = format!("kill -STOP {}", child.id());
                    Command::new("sh").args(["-c", &stop]).status().unwrap();
                    self.landed += u32::from(is_writing(workspace));
                    child.kill().unwrap();
                    break;
                }
            }
        }
        child.wait().unwrap().success()
    }

    #[track_caller]
    pub fn has_landed(self) {
        assert!(self.landed > 0, "no kill landed during a write");
    }
}

/// The kernel kills it as a file reaches so many blocks of 512 bytes. That file must be under `folder`.
#[track_caller]
pub fn kill_within_file(workspace: &Workspace, arguments: &[&str], blocks: u32, folder: &Path) {
    let script = format!("ulimit -c 0; ulimit -f {blocks}; exec \"$0\" \"$@\"");
    let mut shell = workspace.program("sh");
    let ended = shell.args(["-c", &script, env!("CARGO_BIN_EXE_driftbook")]).args(arguments);
    let ended = ended.output().unwrap();
    assert_eq!(ended.status.signal(), Some(SIGXFSZ), "{ended:?}");
    let is_torn = |file: &PathBuf| fs::metadata(file).unwrap().len() == u64::from(blocks) * 512;
    assert!(files(folder).iter().any(is_torn), "no file in {} was cut short", folder.display());
}
