use std::{fmt, io, path::Path};

use serde::Serialize;
use ts_rs::TS;

use crate::Remedy;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Who can put the failure right. It decides the exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    /// A file, an argument or a query is wrong.
    Input,
    /// A file changed on disk since it was read.
    Conflict,
    /// The cost needs a yes.
    Approval,
    /// The cost is over a budget, which no yes lifts.
    Budget,
    /// The network, the credentials or the service failed, or Driftbook is offline.
    Unreachable,
    Cancelled,
    Other,
}

/// What went wrong and where, and what to do about it, in words for the user.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[ts(rename = "Failure")]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    pub help: Option<String>,
    /// Where in `sql`, in characters from its start.
    pub position: Option<usize>,
    pub sql: Option<String>,
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self { kind, message: message.to_string(), help: None, position: None, sql: None }
    }

    pub fn input(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Input, message)
    }

    pub fn other(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Other, message)
    }

    pub fn cancelled() -> Self {
        Self::new(ErrorKind::Cancelled, "cancelled")
    }

    #[must_use]
    pub fn help(self, help: impl fmt::Display) -> Self {
        Self { help: Some(help.to_string()), ..self }
    }

    #[must_use]
    pub fn at(self, position: Option<usize>) -> Self {
        Self { position, ..self }
    }

    /// Says which text the position is in, unless that is known.
    #[must_use]
    pub fn in_sql(self, sql: &str) -> Self {
        Self { sql: self.position.and(self.sql.or_else(|| Some(sql.into()))), ..self }
    }

    /// Puts the name of what was being read in front of the message.
    #[must_use]
    pub fn within(self, place: impl fmt::Display) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Gives a file system failure the name of its file.
pub trait IoContext<T> {
    /// `action` completes "cannot …", as in `read` or `create`.
    fn cannot(self, action: &str, path: &Path) -> Result<T>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn cannot(self, action: &str, path: &Path) -> Result<T> {
        use io::ErrorKind::{
            InvalidData, IsADirectory, NotADirectory, NotFound, PermissionDenied, QuotaExceeded,
            ReadOnlyFilesystem, StorageFull,
        };
        self.map_err(|cause| {
            let kind = match cause.kind() {
                NotFound | InvalidData | IsADirectory | NotADirectory => ErrorKind::Input,
                _ => ErrorKind::Other,
            };
            let help = match cause.kind() {
                PermissionDenied | ReadOnlyFilesystem if !["read", "start"].contains(&action) => {
                    Some("the folder is read-only for you: change that, or work in a copy of it")
                }
                StorageFull | QuotaExceeded => Some(Remedy::MakeRoom.on_command_line()),
                _ => None,
            };
            let error = Error::new(kind, format!("cannot {action} {}: {cause}", path.display()));
            Error { help: help.map(String::from), ..error }
        })
    }
}
