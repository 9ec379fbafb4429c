//! Running a git command that may take long, and may reach another repository.

use std::{
    env,
    fs::File,
    io::{self, Seek},
    path::Path,
    process::{Command, Stdio},
    thread,
    time::Duration,
};

use driftbook_model::{Error, ErrorKind, IoContext, Result, Work};

use crate::REPOSITORY_VARIABLES;

/// A name and its value.
pub type Setting = (String, String);

/// No hook runs, nothing outlives the command, and a folder of a clone never passes for a repository.
const ALWAYS: [&str; 6] = [
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "safe.bareRepository=explicit",
    "gc.autoDetach=false",
    "maintenance.autoDetach=false",
    "push.gpgSign=false",
];

/// The settings go through the environment, where other users cannot see a token among them.
pub fn git(settings: &[Setting]) -> Command {
    let mut git = Command::new("git");
    for setting in ALWAYS {
        git.args(["-c", setting]);
    }
    for name in REPOSITORY_VARIABLES {
        git.env_remove(name);
    }
    let given: usize =
        env::var("GIT_CONFIG_COUNT").ok().and_then(|count| count.parse().ok()).unwrap_or(0);
    for (at, (name, value)) in (given..).zip(settings) {
        git.env(format!("GIT_CONFIG_KEY_{at}"), name).env(format!("GIT_CONFIG_VALUE_{at}"), value);
    }
    git.env("GIT_CONFIG_COUNT", (given + settings.len()).to_string());
    git.env("GIT_TERMINAL_PROMPT", "0").stdin(Stdio::null());
    git
}

pub fn scratch_file() -> Result<File> {
    tempfile::tempfile().cannot("write to", &env::temp_dir())
}

pub fn scratch_failed(cause: io::Error) -> Error {
    Error::other(format!("cannot use a temporary file for git: {cause}"))
}

/// What it printed. Its output goes to files, so no pipe can fill.
pub fn output(git: &mut Command, work: &Work) -> Result<File> {
    let (mut out, mut err) = (scratch_file()?, scratch_file()?);
    git.stdout(out.try_clone().map_err(scratch_failed)?);
    git.stderr(err.try_clone().map_err(scratch_failed)?);
    let mut child = git.spawn().cannot("start", Path::new("git"))?;
    let status = loop {
        if let Some(status) = child.try_wait().cannot("wait for", Path::new("git"))? {
            break status;
        }
        if work.is_cancelled() {
            child.kill().and_then(|()| child.wait()).ok();
            return Err(Error::cancelled());
        }
        thread::sleep(Duration::from_millis(1));
    };
    out.rewind().and_then(|()| err.rewind()).map_err(scratch_failed)?;
    if status.success() {
        return Ok(out);
    }
    let cause = lossy(err)?;
    Err(Error::new(ErrorKind::Unreachable, format!("git failed: {}", cause.trim())))
}

pub fn text(git: &mut Command, work: &Work) -> Result<String> {
    lossy(output(git, work)?)
}

fn lossy(mut file: File) -> Result<String> {
    let mut bytes = Vec::new();
    io::copy(&mut file, &mut bytes).map_err(scratch_failed)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// In the order in which git reads them.
pub fn settings(mut git: Command, work: &Work) -> Result<Vec<Setting>> {
    let all = text(git.args(["config", "--null", "--list"]), work)?;
    let setting = |line: &str| {
        let (name, value) = line.split_once('\n').unwrap_or((line, "true"));
        (name.to_owned(), value.to_owned())
    };
    Ok(all.split_terminator('\0').map(setting).collect())
}
