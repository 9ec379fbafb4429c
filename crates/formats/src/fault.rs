use std::fmt;

use driftbook_model::Error;

/// Why a result file cannot be read.
#[derive(Debug)]
pub struct Fault {
    /// Such as `line 14`.
    place: Option<String>,
    pub(crate) cause: String,
    help: Option<String>,
}

impl Fault {
    pub fn new(cause: impl fmt::Display) -> Self {
        Self { place: None, cause: cause.to_string(), help: None }
    }

    pub fn at(place: impl fmt::Display, cause: impl fmt::Display) -> Self {
        Self { place: Some(place.to_string()), ..Self::new(cause) }
    }

    /// `line` counts from 1.
    pub fn on_line(line: usize, cause: impl fmt::Display) -> Self {
        Self::at(format_args!("line {line}"), cause)
    }

    pub(crate) fn placed(self, place: impl fmt::Display) -> Self {
        Self { place: Some(place.to_string()), ..self }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub fn in_file(self, file: impl fmt::Display) -> Error {
        let place = self.place.map(|place| format!(", {place}")).unwrap_or_default();
        let error = Error::input(format!("{file}{place}: {}", self.cause));
        Error { help: self.help, ..error }
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self { place: None, cause: error.message, help: error.help }
    }
}

/// The start of `text` in quotes, for a message.
pub fn excerpt(text: &str) -> String {
    let start: String = text.chars().take(60).collect();
    format!("{start:?}{}", if start.len() < text.len() { "…" } else { "" })
}
