//! How to build and measure a revision.

use std::{fmt, str::FromStr, time::Duration};

use driftbook_model::{Digest, Error, Result};
use jiff::SignedDuration;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Each command is text for `sh`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Recipe {
    /// Runs once for each revision.
    pub build: Option<String>,
    pub command: String,
    /// The file or folder to which the command writes its results.
    pub output: Option<String>,
    /// Records a profile.
    pub profile: Option<String>,
    /// For one run of the command, or of the profiler.
    pub timeout: Option<TimeLimit>,
    pub build_timeout: Option<TimeLimit>,
}

/// Written as `90s`, `10m` or `1h30m`. A bare number is seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(try_from = "String", into = "String")]
pub struct TimeLimit(#[ts(type = "string")] pub Duration);

impl FromStr for TimeLimit {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let duration = match text.trim().parse() {
            Ok(seconds) => SignedDuration::try_from_secs_f64(seconds).ok(),
            Err(_) => text.trim().parse().ok(),
        };
        let limit = duration.filter(SignedDuration::is_positive).map(|own| own.unsigned_abs());
        limit.map(Self).ok_or_else(|| {
            Error::input(format!("\"{text}\" is no length of time; write it as 90s, 10m or 1h"))
        })
    }
}

impl TryFrom<String> for TimeLimit {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl fmt::Display for TimeLimit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#}", SignedDuration::try_from(self.0).unwrap_or(SignedDuration::MAX))
    }
}

impl From<TimeLimit> for String {
    fn from(limit: TimeLimit) -> Self {
        limit.to_string()
    }
}

impl Recipe {
    pub const DEFAULT_TIMEOUT: TimeLimit = TimeLimit(Duration::from_secs(10 * 60));
    pub const DEFAULT_BUILD_TIMEOUT: TimeLimit = TimeLimit(Duration::from_secs(60 * 60));

    /// All that it says, each part with its key in `driftbook.toml`.
    pub fn parts(&self) -> Vec<(&'static str, String)> {
        let parts = [
            ("build", self.build.clone()),
            ("command", Some(self.command.clone()).filter(|text| !text.trim().is_empty())),
            ("output", self.output.clone()),
            ("profile", self.profile.clone()),
            ("timeout", self.timeout.map(String::from)),
            ("build_timeout", self.build_timeout.map(String::from)),
        ];
        parts.into_iter().filter_map(|(key, text)| Some((key, text?))).collect()
    }

    /// Its parts, indented, each after a line break.
    pub fn listing(&self) -> String {
        let line =
            |(key, text): (_, String)| format!("\n  {key}: {}", text.replace('\n', "\n    "));
        self.parts().into_iter().map(line).collect()
    }

    /// Of its whole text. It is twice as long as an id, so that nobody can write two recipes that share it.
    pub fn digest(&self) -> String {
        let parts = self.parts();
        let texts = || parts.iter().flat_map(|(key, text)| [*key, text.as_str()]);
        ["recipe", "recipe, again"].map(|half| Digest::of(half).and_all(texts()).id()).concat()
    }

    /// It has a command, and shows on a screen as it will run.
    pub fn check(&self) -> Result<()> {
        if self.command.trim().is_empty() {
            return Err(Error::input("there is no command to measure")
                .help("give it after --, or name a recipe that has a `command`"));
        }
        for (key, text) in self.parts() {
            if let Some(letter) =
                text.chars().find(|letter| driftbook_model::text::is_hidden(*letter))
            {
                let letter = letter.escape_unicode();
                return Err(Error::input(format!("{key} has the control character {letter}")));
            }
        }
        Ok(())
    }

    /// With the parts of `usual` that it lacks.
    pub(crate) fn or(self, usual: Self) -> Self {
        Self {
            build: self.build.or(usual.build),
            command: if self.command.is_empty() { usual.command } else { self.command },
            output: self.output.or(usual.output),
            profile: self.profile.or(usual.profile),
            timeout: self.timeout.or(usual.timeout),
            build_timeout: self.build_timeout.or(usual.build_timeout),
        }
    }
}
