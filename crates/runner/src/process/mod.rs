//! One shell command, from its start to its end.

mod capture;
#[cfg(unix)]
mod group;
#[cfg(unix)]
mod unix;

use std::{
    ffi::OsString,
    fmt,
    path::{Path, PathBuf},
    time::Duration,
};

pub use capture::Captured;
use driftbook_model::{Error, Remedy, Result, Work, units::quantity};

/// A command for `sh`. It has no standard input, and whatever it has started ends with it.
pub struct ShellCommand {
    pub text: String,
    pub folder: PathBuf,
    pub timeout: Duration,
    /// Changes to the environment. A variable without a value is removed.
    pub environment: Vec<(&'static str, Option<OsString>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
    TimedOut(Duration),
}

/// Of the command and of the processes that it waited for.
#[derive(Clone, Copy, Debug)]
pub struct Usage {
    pub wall: Duration,
    /// In user and in kernel mode.
    pub cpu: Duration,
    /// The resident memory of the largest process.
    pub peak_bytes: u64,
}

#[derive(Clone, Debug)]
pub struct Finished {
    pub command: String,
    pub ending: Ending,
    pub usage: Usage,
    pub stdout: Captured,
    pub stderr: Captured,
}

impl ShellCommand {
    pub fn new(text: &str, folder: &Path, timeout: Duration) -> Self {
        Self { text: text.into(), folder: folder.into(), timeout, environment: Vec::new() }
    }

    /// A command that fails or times out is no error here. Cancelling is.
    pub fn run(&self, work: &Work) -> Result<Finished> {
        work.check()?;
        #[cfg(unix)]
        let finished = unix::run(self, work);
        #[cfg(not(unix))]
        let finished = Err(std::io::Error::other("commands are run only on Linux and macOS"));
        work.check()?;
        finished.map_err(|cause| Error::other(format!("cannot run `{}`: {cause}", self.text)))
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exited(status) => write!(f, "exited with {status}"),
            Self::Signalled(signal) => write!(f, "was ended by signal {signal}"),
            Self::TimedOut(limit) => {
                write!(f, "timed out after {}", quantity(limit.as_secs_f64(), "s"))
            }
        }
    }
}

impl Finished {
    pub fn succeeded(&self) -> bool {
        self.ending == Ending::Exited(0)
    }

    /// The end of what it printed, indented, each line after a line break.
    pub fn last_output(&self) -> String {
        let lines = [&self.stdout, &self.stderr].into_iter().flat_map(Captured::last_lines);
        lines.map(|line| format!("\n  {line}")).collect()
    }

    /// How it ended, with the end of what it printed.
    pub fn error(&self) -> Error {
        let error =
            Error::input(format!("`{}` {}{}", self.command, self.ending, self.last_output()));
        match self.ending {
            Ending::TimedOut(_) => error.help(Remedy::RaiseTimeout),
            _ => error,
        }
    }
}
