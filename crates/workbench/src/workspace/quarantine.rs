//! `quarantine/`: a file for each test that fails no gate, so that two people's additions never meet in a merge.

use std::path::PathBuf;

use driftbook_model::{Day, Digest, Finding, Result, Signal, TestName};
use serde::{Deserialize, Deserializer, Serialize, de::Error};
use toml_edit::{Datetime, value};
use ts_rs::TS;

use super::{Workspace, decisions::set_text, files};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct QuarantineEntry {
    pub test: String,
    /// None stands for any, as in the next.
    pub suite: Option<String>,
    pub classname: Option<String>,
    pub reason: Option<String>,
    pub link: Option<String>,
    #[serde(deserialize_with = "day")]
    pub added: Day,
    /// Its last day, in UTC.
    #[serde(deserialize_with = "day")]
    pub until: Day,
}

/// With quotes or without.
fn day<'de, D: Deserializer<'de>>(from: D) -> std::result::Result<Day, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a day such as 2026-05-18")]
    enum Written {
        Text(String),
        Date(Datetime),
    }
    match Written::deserialize(from)? {
        Written::Text(text) => text.parse(),
        Written::Date(date) => date.to_string().parse(),
    }
    .map_err(D::Error::custom)
}

/// Whether `test` is its own name or its whole name, and it has the suite and the class as far as those are given.
pub fn is_named(name: &TestName, test: &str, [suite, class]: [&Option<String>; 2]) -> bool {
    let fits =
        |given: &Option<String>, own: &String| given.as_ref().is_none_or(|given| given == own);
    // Jest puts a space before the name of a test that is in no group.
    let (test, own) = (test.trim(), name.name.trim());
    test.ends_with(own)
        && (test == own || test == name.to_string().trim())
        && fits(suite, &name.suite)
        && fits(class, &name.class)
}

impl QuarantineEntry {
    pub fn is_expired(&self) -> bool {
        self.until < Day::today()
    }

    pub(crate) fn covers(&self, name: &TestName) -> bool {
        is_named(name, &self.test, [&self.suite, &self.classname])
    }

    pub(crate) fn name(&self) -> TestName {
        let [suite, class] =
            [&self.suite, &self.classname].map(|own| own.clone().unwrap_or_default());
        TestName { suite, class, name: self.test.clone() }
    }

    pub(crate) fn covers_finding(&self, finding: &Finding) -> bool {
        match &finding.test {
            _ if finding.signal != Signal::Test || finding.is_of_job() => false,
            Some(facts) => self.covers(&facts.name),
            // Version 0.1 stored only the name that it showed.
            None => finding.subject == self.name().to_string(),
        }
    }
}

impl Workspace {
    pub fn quarantine_paths(&self) -> impl Iterator<Item = PathBuf> + use<> {
        files::list(&self.root().join("quarantine"), "toml").into_iter().map(|(_, path)| path)
    }

    /// Each entry after its file.
    pub fn quarantine(&self) -> Result<Vec<(PathBuf, QuarantineEntry)>> {
        self.quarantine_paths().map(|path| files::read_toml(&path).map(|own| (path, own))).collect()
    }

    /// Into `file`, whose comments stay, or else into a new one.
    pub fn write_quarantine(&self, file: Option<PathBuf>, entry: &QuarantineEntry) -> Result<()> {
        let TestName { suite, class, name } = entry.name();
        let id = Digest::of("quarantine").and_all([&suite, &class, &name]).id();
        let new = format!("quarantine/{}-{}.toml", files::slug(&name, "-"), &id[..8]);
        let path = file.unwrap_or(self.root().join(new));
        files::edit_toml::<serde::de::IgnoredAny>(&path, |document| {
            document["test"] = value(name);
            for (key, text) in [("classname", &entry.classname), ("suite", &entry.suite)] {
                text.iter().for_each(|text| document[key] = value(text));
            }
            set_text(document, "reason", entry.reason.as_ref());
            set_text(document, "link", entry.link.as_ref());
            document["added"] = value(entry.added.to_string());
            document["until"] = value(entry.until.to_string());
        })
    }
}
