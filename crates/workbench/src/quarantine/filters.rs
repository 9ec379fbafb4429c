//! The list, as the filters that test runners take.

use driftbook_model::{Result, TestName, Work};
use regex_lite::escape;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::MAX_NAMED;
use crate::{Workbench, owners::python_module, scan::ci_history};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum TestRunner {
    Pytest,
    Go,
    Nextest,
    Jest,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct RunnerFilter {
    pub text: String,
    /// Which other tests it cannot tell from the quarantined ones.
    pub warnings: Vec<String>,
}

/// A character that has a meaning in a pattern, or would end a line, as its code.
fn literal(text: &str) -> String {
    let letter = |letter: char| match letter {
        '\n' | '\r' => format!("\\x{:02x}", u32::from(letter)),
        // JavaScript may refuse a backslash before these.
        '-' | '#' | '&' | '~' => letter.into(),
        _ => escape(letter.encode_utf8(&mut [0; 4])),
    };
    text.chars().map(letter).collect()
}

impl TestRunner {
    /// What the runner knows the test by.
    fn id(self, TestName { class, name, .. }: &TestName) -> String {
        match self {
            Self::Pytest if !class.is_empty() => {
                let (file, classes) = python_module(class);
                [&[file.as_str()], &classes[..], &[name]].concat().join("::")
            }
            // jest-junit repeats the name as the class. Vitest parts the titles so.
            Self::Jest => name.trim().replace(" > ", " "),
            _ => name.clone(),
        }
    }

    /// Whether a filter for the test `id` also takes the test `other`.
    fn also_takes(self, id: &str, other: &str) -> bool {
        match self {
            // A test's cases, as `test_a[1]`, are meant with it.
            Self::Pytest => other.strip_prefix(id).is_some_and(|rest| !rest.starts_with('[')),
            Self::Jest => other.eq_ignore_ascii_case(id),
            Self::Go | Self::Nextest => other == id,
        }
    }

    /// It leaves these tests out, or with `only` all others.
    fn filter(self, ids: &[String], only: bool) -> String {
        let joined = |form: &dyn Fn(&str) -> String, between| {
            Vec::from_iter(ids.iter().map(|id| form(id))).join(between)
        };
        match (self, only) {
            (Self::Pytest, true) if ids.is_empty() => "-k=none_is_in_quarantine".into(),
            // A line that starts as an option would be taken for one.
            (Self::Pytest, true) => joined(
                &|id| {
                    if id.starts_with(['-', '@']) { format!("./{id}") } else { id.into() }
                        .replace(['\n', '\r'], " ")
                },
                "\n",
            ),
            (Self::Pytest, false) => {
                joined(&|id| format!("--deselect={}", id.replace(['\n', '\r'], " ")), "\n")
            }
            (Self::Go, _) if ids.is_empty() => "^$".into(),
            (Self::Go, _) => joined(
                &|id| {
                    Vec::from_iter(id.split('/').map(|part| format!("^{}$", literal(part))))
                        .join("/")
                },
                "|",
            ),
            (Self::Nextest, _) => {
                let letter = |letter: char| match letter {
                    '\\' | ')' | ',' | '\n' | '\r' => letter.escape_unicode().to_string(),
                    _ => letter.into(),
                };
                let any = joined(
                    &|id| format!("test(={})", String::from_iter(id.chars().map(letter))),
                    " | ",
                );
                let any = if ids.is_empty() { "none()".into() } else { any };
                if only { any } else { format!("not ({any})") }
            }
            (Self::Jest, true) => format!("^(?:{})$", joined(&literal, "|")),
            (Self::Jest, false) => format!("^(?!(?:{})$)", joined(&literal, "|")),
        }
    }
}

impl Workbench {
    /// It leaves out the tests that are in quarantine now, or with `only` all others.
    pub fn quarantine_filter(
        &self,
        runner: &TestRunner,
        only: &bool,
        work: &Work,
    ) -> Result<RunnerFilter> {
        let listed = self.quarantine(work)?.into_iter().filter(|own| !own.entry.is_expired());
        let names: Vec<_> = listed.map(|own| own.entry.name()).collect();
        let mut ids: Vec<_> = names.iter().map(|name| runner.id(name)).collect();
        ids.sort();
        ids.dedup();
        let mut others = Vec::new();
        if !ids.is_empty() && !only {
            let is_taken = |name: &&TestName| {
                let own = runner.id(name);
                !names.contains(name) && ids.iter().any(|id| runner.also_takes(id, &own))
            };
            others.extend(
                ci_history(&self.index.read(work)?)?
                    .names()
                    .filter(is_taken)
                    .map(ToString::to_string),
            );
            others.sort();
        }
        let more = if others.len() > MAX_NAMED {
            format!(", and {} more", others.len() - MAX_NAMED)
        } else {
            String::new()
        };
        others.truncate(MAX_NAMED);
        let warning = (!others.is_empty()).then(|| {
            format!("The runner cannot tell these from a quarantined test, and leaves them out too: {}{more}.", others.join(", "))
        });
        Ok(RunnerFilter { text: runner.filter(&ids, *only), warnings: Vec::from_iter(warning) })
    }
}
