//! Starting a command, and waiting for it.

use std::{
    io::{self, BufRead, BufReader, Write},
    os::{
        fd::OwnedFd,
        unix::{
            net::UnixStream,
            process::{CommandExt, ExitStatusExt},
        },
    },
    process::{Child, Command},
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

use driftbook_model::Work;
use wait4::ResUse;

use super::{Ending, Finished, ShellCommand, Usage, capture::Capture, group::Group};

const MAX_STDOUT: usize = 256 << 20;
const MAX_STDERR: usize = 1 << 20;
const PAUSE: Duration = Duration::from_millis(25);
/// A killed process may be stuck in the kernel, or belong to another user.
const AFTER_KILL: Duration = Duration::from_secs(5);

/// The shell gives its id and waits for the word to begin, so that starting it is no part of the time.
const SHELL: &str = r#"echo $$ >&0; read -r _ || exit; exec </dev/null; eval "shift; $1""#;

pub(super) fn run(command: &ShellCommand, work: &Work) -> io::Result<Finished> {
    let group = Group::new()?;
    let ((mut control, input), stdout, stderr) = (UnixStream::pair()?, io::pipe()?, io::pipe()?);
    let child = {
        let mut shell = Command::new("/bin/sh");
        shell.args(LAUNCHER).args(["-c", SHELL, "sh", &command.text]);
        shell.current_dir(&command.folder).env("PWD", &command.folder).process_group(group.id());
        for (name, value) in &command.environment {
            match value {
                Some(value) => shell.env(name, value),
                None => shell.env_remove(name),
            };
        }
        shell.stdin(OwnedFd::from(input)).stdout(stdout.1).stderr(stderr.1).spawn()?
    };
    let captures = [Capture::start(stdout.0, MAX_STDOUT), Capture::start(stderr.0, MAX_STDERR)];
    let mut line = String::new();
    BufReader::new(&control).read_line(&mut line)?;
    let id = line.trim().parse().map_err(|_| io::Error::other("the shell did not start"))?;
    let wait = waiter(child, id)?;

    let (sender, ended) = mpsc::channel();
    thread::spawn(move || sender.send(wait()).ok());
    let start = Instant::now();
    control.write_all(b"\n")?;
    let (outcome, is_stopped) = loop {
        match ended.recv_timeout(PAUSE) {
            Ok(outcome) => {
                group.close();
                break (outcome, false);
            }
            Err(RecvTimeoutError::Timeout)
                if !work.is_cancelled() && start.elapsed() < command.timeout => {}
            Err(_) => {
                drop(group);
                let outcome = ended.recv_timeout(AFTER_KILL);
                break (outcome.map_err(|_| io::Error::other("it could not be stopped"))?, true);
            }
        }
    };
    let (end, ResUse { status, rusage }) = outcome?;
    let ending = match status.code() {
        _ if is_stopped => Ending::TimedOut(command.timeout),
        Some(code) => Ending::Exited(code),
        None => Ending::Signalled(status.signal().unwrap_or_default()),
    };
    let usage =
        Usage { wall: end - start, cpu: rusage.utime + rusage.stime, peak_bytes: rusage.maxrss };
    let [stdout, stderr] = captures.map(Capture::finish);
    Ok(Finished { command: command.text.clone(), ending, usage, stdout, stderr })
}

/// Linux counts the memory of a process's parent into its peak. So a small shell starts the real one.
#[cfg(target_os = "linux")]
const LAUNCHER: &[&str] = &["-c", r#"/bin/sh "$@"; :"#, "sh"];

/// Ends the launcher and adopts its child, since only a parent is told what a process has used.
#[cfg(target_os = "linux")]
fn waiter(
    mut launcher: Child,
    id: u32,
) -> io::Result<impl FnOnce() -> io::Result<(Instant, ResUse)>> {
    use std::sync::{Mutex, PoisonError};

    use rustix::{
        io::retry_on_intr,
        process::{Pid, WaitId, WaitIdOptions, getpid, set_child_subreaper, waitid},
    };

    static ADOPTING: Mutex<()> = Mutex::new(());
    let _turn = ADOPTING.lock().unwrap_or_else(PoisonError::into_inner);
    set_child_subreaper(Some(getpid()))?;
    let ended = launcher.kill().and_then(|()| launcher.wait());
    set_child_subreaper(None)?;
    ended?;
    let lost = || io::Error::other("the shell was lost");
    let pid = Pid::from_raw(id.cast_signed()).ok_or_else(lost)?;
    Ok(move || {
        retry_on_intr(|| waitid(WaitId::Pid(pid), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT))?;
        Ok((Instant::now(), wait4::try_wait4_pid(id)?.ok_or_else(lost)?))
    })
}

#[cfg(not(target_os = "linux"))]
const LAUNCHER: &[&str] = &[];

#[cfg(not(target_os = "linux"))]
fn waiter(shell: Child, _: u32) -> io::Result<impl FnOnce() -> io::Result<(Instant, ResUse)>> {
    Ok(move || wait4::Wait4::wait4(shell).map(|used| (Instant::now(), used)))
}
