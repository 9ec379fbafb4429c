//! Tests that fail no gate for a while.

mod filters;

use std::fs;

use driftbook_analysis::ci::is_left_out;
use driftbook_model::{
    Day, Error, IoContext, Outcome, Result, RunRole, TestName, Tried, Work, units::count,
};
pub use filters::{RunnerFilter, TestRunner};
use serde::{Deserialize, Serialize};
use strum::Display;
use ts_rs::TS;

use crate::{
    Workbench,
    findings::check_link,
    scan::ci_history,
    workspace::quarantine::{QuarantineEntry, is_named},
};

const DEFAULT_DAYS: i64 = 30;
/// A test is steady after so many passes in a row that it would have had them with less than this chance before.
const LUCK: f64 = 0.01;
const MIN_PASSES: usize = 10;
const MAX_PASSES: usize = 200;
const MAX_NAMED: usize = 3;

/// A test's own name or its whole name. Its suite and its class tell it from others of that name.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct TestPick {
    pub test: String,
    pub suite: Option<String>,
    pub classname: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct QuarantineRequest {
    pub pick: TestPick,
    /// Without one, a test that is there already keeps its own, as with the link.
    pub reason: Option<String>,
    pub link: Option<String>,
    /// A day, or days or weeks from today, as in `14d`.
    pub until: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum QuarantineState {
    Active,
    /// It is still in quarantine, and has passed for long enough to be released.
    Steady,
    /// It fails gates again.
    Expired,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct QuarantinedTest {
    #[serde(flatten)]
    pub entry: QuarantineEntry,
    /// Its whole name.
    pub subject: String,
    pub owners: Vec<String>,
    pub state: QuarantineState,
    /// How many of its newest runs passed without a retry, and how many would make it steady.
    pub steady_runs: usize,
    pub needed_runs: usize,
    /// What to do about it, in a sentence.
    pub advice: String,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct QuarantineChange {
    /// Those that were written or removed.
    pub entries: Vec<QuarantineEntry>,
    pub summary: String,
    pub warnings: Vec<String>,
}

/// How many of the newest results are passes, and how many it takes to be steady.
fn steadiness(results: &[Tried]) -> (usize, usize) {
    let has_passed = |tried: &&Tried| tried.outcome() == Outcome::Pass;
    let steady = results.iter().rev().take_while(has_passed).count();
    // Its rate is that from its first failure to its last.
    let earlier = &results[..results.len() - steady];
    let unsteady = &earlier[earlier.iter().take_while(has_passed).count()..];
    let pass_rate =
        unsteady.iter().filter(has_passed).count() as f64 / unsteady.len().max(1) as f64;
    (steady, ((LUCK.ln() / pass_rate.ln()).ceil() as usize).clamp(MIN_PASSES, MAX_PASSES))
}

fn last_day(text: Option<&str>) -> Result<Day> {
    let (today, Some(text)) = (Day::today(), text.map(str::trim)) else {
        return Ok(Day::today().plus(DEFAULT_DAYS));
    };
    Day::relative(&format!("+{text}"), today).map_or_else(|| Day::read(text, today), Ok).map_err(
        |_| {
            Error::input(format!(
                "\"{text}\" is not a day such as 2026-05-18, or a time from today such as 14d"
            ))
        },
    )
}

impl TestPick {
    fn fits(&self, name: &TestName) -> bool {
        is_named(name, &self.test, [&self.suite, &self.classname])
    }

    /// None where no test fits, and an error where several do.
    fn among<'a>(&self, names: impl Iterator<Item = &'a TestName>) -> Result<Option<&'a TestName>> {
        let mut fitting: Vec<_> = names.filter(|name| self.fits(name)).collect();
        fitting.sort();
        fitting.dedup();
        if fitting.len() < 2 {
            return Ok(fitting.pop());
        }
        let place =
            |own: &&TestName| format!("the class \"{}\" of the suite \"{}\"", own.class, own.suite);
        let places: Vec<_> = fitting.iter().take(MAX_NAMED).map(place).collect();
        Err(Error::input(format!("{} tests are named {}", fitting.len(), self.test)).help(format!(
            "give its class or its suite too. One is in {}",
            places.join(", and one in ")
        )))
    }
}

impl Workbench {
    /// An entry that fits several stored tests is there once for each.
    pub fn quarantine(&self, work: &Work) -> Result<Vec<QuarantinedTest>> {
        let entries = self.workspace.quarantine()?;
        if entries.is_empty() {
            return Ok(Vec::new());
        }
        let (owners, session) = (self.owners()?, self.index.read(work)?);
        let history = ci_history(&session)?;
        let is_covered = |name: &&TestName| entries.iter().any(|(_, entry)| entry.covers(name));
        let names: Vec<_> = history.names().filter(is_covered).collect();
        // A pull request's failures may be its author's.
        let runs = history
            .runs
            .iter()
            .filter(|(_, run)| !is_left_out(run) && run.role != RunRole::PullRequest);
        let records = history.results(&Vec::from_iter(runs.map(|(key, _)| *key)), Some(&names))?;
        let (sources, mut listed) = (history.sources(&names)?, Vec::new());
        for (_, entry) in &entries {
            let mut tests: Vec<_> =
                names.iter().filter(|name| entry.covers(name)).map(|name| Some(*name)).collect();
            tests.extend(tests.is_empty().then_some(None));
            for stored in tests {
                let name = stored.cloned().unwrap_or(entry.name());
                let results =
                    records.iter().find(|own| own.name == name).map_or(&[][..], |own| &own.results);
                let (steady_runs, needed_runs) = steadiness(results);
                let passed = format!("It has passed its last {}", count(steady_runs, "run"));
                let (state, advice) = match (entry.is_expired(), steady_runs >= needed_runs) {
                    (true, true) => (QuarantineState::Expired, format!("{passed}: release it.")),
                    (true, _) => (
                        QuarantineState::Expired,
                        "It fails gates again: mend it, or extend its time.".into(),
                    ),
                    (_, true) => (QuarantineState::Steady, format!("{passed}: release it.")),
                    _ if results.is_empty() => {
                        (QuarantineState::Active, "No stored run of a branch has it.".into())
                    }
                    _ => (
                        QuarantineState::Active,
                        format!(
                            "It has {steady_runs} of the {needed_runs} passes in a row that would show it steady."
                        ),
                    ),
                };
                let source = sources.get(&name).cloned().unwrap_or_default();
                listed.push(QuarantinedTest {
                    entry: stored.map_or(entry.clone(), |name| pinned(entry.clone(), name)),
                    subject: name.to_string(),
                    owners: owners.of_test(&name, &source).map(|(own, _)| own).unwrap_or_default(),
                    state,
                    steady_runs,
                    needed_runs,
                    advice,
                });
            }
        }
        listed.sort_by(|one, other| one.subject.cmp(&other.subject));
        Ok(listed)
    }

    /// For a test that is there already, it changes what is given, and starts its time anew.
    pub fn add_to_quarantine(
        &self,
        request: &QuarantineRequest,
        work: &Work,
    ) -> Result<QuarantineChange> {
        let QuarantineRequest { pick, reason, link, until } = request.clone();
        if pick.test.trim().is_empty() {
            return Err(Error::input("the test's name is empty"));
        }
        check_link(&link)?;
        let (added, until) = (Day::today(), last_day(until.as_deref())?);
        let stored = pick.among(ci_history(&self.index.read(work)?)?.names())?.cloned();
        let TestPick { test, suite, classname } = pick;
        let mut entry = QuarantineEntry { test, suite, classname, reason, link, added, until };
        if let Some(name) = &stored {
            entry = pinned(entry, name);
        }
        self.workspace.editing(|| {
            let old = self
                .workspace
                .quarantine()?
                .into_iter()
                .find(|(_, old)| old.name() == entry.name());
            if let Some((_, old)) = &old {
                entry.reason = entry.reason.take().or(old.reason.clone());
                entry.link = entry.link.take().or(old.link.clone());
                entry.added = old.added;
            }
            self.workspace.write_quarantine(old.map(|(file, _)| file), &entry)
        })?;
        let warnings = [
            stored
                .is_none()
                .then(|| "No stored run has a test of this name. Check its spelling.".to_owned()),
            entry
                .is_expired()
                .then(|| "That day is past, so the test still fails gates.".to_owned()),
        ];
        Ok(QuarantineChange {
            summary: format!(
                "{} is in quarantine until {until}. Commit the folder quarantine/ to share that.",
                entry.name()
            ),
            entries: vec![entry],
            warnings: warnings.into_iter().flatten().collect(),
        })
    }

    pub fn release_from_quarantine(
        &self,
        pick: &TestPick,
        work: &Work,
    ) -> Result<QuarantineChange> {
        let listed: Vec<_> =
            self.quarantine(work)?.into_iter().map(|own| own.entry.name()).collect();
        let name = pick
            .among(listed.iter())?
            .ok_or_else(|| Error::input(format!("{} is not in quarantine", pick.test)))?;
        let entries = self.workspace.editing(|| {
            let own =
                self.workspace.quarantine()?.into_iter().filter(|(_, entry)| entry.covers(name));
            own.map(|(file, entry)| fs::remove_file(&file).cannot("remove", &file).map(|()| entry))
                .collect()
        })?;
        Ok(QuarantineChange {
            entries,
            summary: format!("{name} fails gates again."),
            warnings: Vec::new(),
        })
    }
}

/// For this test, and no other of its name.
fn pinned(entry: QuarantineEntry, name: &TestName) -> QuarantineEntry {
    let TestName { suite, class, name } = name.clone();
    QuarantineEntry { test: name, suite: Some(suite), classname: Some(class), ..entry }
}
