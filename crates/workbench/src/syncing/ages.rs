//! How old each thing is. Nothing here reaches the network.

use driftbook_model::{Error, ErrorKind, Result, Time, Work};
use serde::Serialize;
use ts_rs::TS;

use crate::{
    NamedRequest, Remembered, Workbench,
    query::Target,
    remembered::{Entry, HISTORY},
    workspace::{
        sync_log::{LastSync, history_key},
        user_settings::UserSettings,
    },
};

/// Data is old when it has missed a daily sync.
const OLD_AFTER: i64 = 2 * Time::MICROS_A_DAY;
const MAX_NAMED: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum AgeKind {
    History,
    /// A table under `[sync]`.
    Remembered,
    /// One that has been fetched from, and that no remembered fetch names.
    Source,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Age {
    pub name: String,
    pub kind: AgeKind,
    /// In words.
    pub request: String,
    pub remembered: Option<Remembered>,
    /// When it was last brought up to date. For a query or an investigation, the time of its oldest answer.
    pub updated_at: Option<Time>,
    /// It was never synced, or not for two days; or today's answer is not held.
    pub is_old: bool,
    pub is_approved: bool,
    /// What else to know, such as the days that a held answer covers.
    pub note: Option<String>,
    /// Why it cannot be synced, or why its last sync failed.
    pub problem: Option<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct SyncStatus {
    pub items: Vec<Age>,
    /// What the inbox says where its data is old.
    pub warning: Option<String>,
    /// None unless the window syncs what is free on opening. It then does so every so many minutes, unless that is 0.
    pub auto_sync_minutes: Option<u32>,
}

fn is_old(time: Option<Time>) -> bool {
    time.is_none_or(|time| Time::now().micros() - time.micros() > OLD_AFTER)
}

impl Age {
    fn new(kind: AgeKind, NamedRequest { name, request }: NamedRequest, last: LastSync) -> Self {
        Self {
            name,
            kind,
            request,
            remembered: None,
            updated_at: last.at,
            is_old: is_old(last.at),
            is_approved: true,
            note: None,
            problem: last.problem,
        }
    }

    fn feeds_findings(&self) -> bool {
        self.kind == AgeKind::History
            || self.remembered.as_ref().is_some_and(Remembered::feeds_findings)
    }
}

fn warning(items: &[Age]) -> Option<String> {
    let mut old: Vec<_> = items.iter().filter(|own| own.is_old && own.feeds_findings()).collect();
    old.sort_by_key(|own| own.updated_at);
    let named = old.iter().take(MAX_NAMED).map(|own| match own.updated_at {
        Some(time) => format!("{} was last synced {}", own.name, time.age()),
        None if own.kind == AgeKind::History => "the shared history has never been pulled".into(),
        None => format!("{} has never been synced", own.name),
    });
    let more = (old.len() > MAX_NAMED).then(|| format!("and {} more", old.len() - MAX_NAMED));
    let listed = Vec::from_iter(named.chain(more)).join(", ");
    (!old.is_empty()).then(|| format!("This data may be out of date: {listed}."))
}

impl Workbench {
    /// The history and each remembered request, as the record of syncs has them.
    fn logged_ages(&self, work: &Work) -> Result<Vec<Age>> {
        let log = self.workspace.sync_log();
        let last = |key: &str| log.get(key).cloned().unwrap_or_default();
        let history = self.history_remote(work)?.map(|remote| {
            let named = NamedRequest { name: HISTORY.into(), request: format!("pull {remote}") };
            Age::new(AgeKind::History, named, last(&history_key(&remote)))
        });
        let of_entry = |entry: Entry| {
            let age = Age::new(AgeKind::Remembered, entry.named(), last(&entry.digest));
            match entry.request {
                Ok(own) => Age { remembered: Some(own), is_approved: entry.is_approved, ..age },
                Err(error) => Age { updated_at: None, problem: Some(error.message), ..age },
            }
        };
        Ok(history.into_iter().chain(self.sync_entries()?.into_iter().map(of_entry)).collect())
    }

    /// The cache and the mirror know best, since an answer can be removed, or asked for without a sync.
    fn date_answers(&self, age: &mut Age, request: &Remembered, work: &Work) -> Result<()> {
        let (mut times, mut notes) = (Vec::new(), Vec::new());
        for (ask, prepared) in self.kept_questions(request, work)? {
            let held = match &prepared.target {
                Target::Local => continue,
                Target::Mirror if self.mirror_answers(&prepared, work)? => {
                    Some(self.mirror_time(work)?)
                }
                Target::Mirror => None,
                Target::Source { name, source } => {
                    self.cached(&prepared.bound(name, source).key, work)?.map(|own| own.ran_at)
                }
            };
            let earlier = match held {
                Some(_) => None,
                None => self.earlier(&ask, &prepared, work)?,
            };
            times.push(held.or(earlier.as_ref().map(|own| own.time)));
            notes.extend(
                held.is_none()
                    .then(|| earlier.map_or("No answer is cached.".into(), |own| own.sentence)),
            );
        }
        age.updated_at = times.iter().copied().min().flatten();
        age.is_old = !notes.is_empty() || !times.is_empty() && is_old(age.updated_at);
        let is_local =
            times.is_empty().then(|| "It reads only local data, so it needs no sync.".into());
        age.note = notes.into_iter().next().or(is_local);
        Ok(())
    }

    /// What to tell the reader of findings where what is synced has not been for a while.
    pub fn old_data_warning(&self, work: &Work) -> Result<Option<String>> {
        Ok(warning(&self.logged_ages(work)?))
    }

    pub fn sync_status(&self, work: &Work) -> Result<SyncStatus> {
        let mut items = self.logged_ages(work)?;
        for age in &mut items {
            let Some(request) = age.remembered.clone().filter(|own| !own.feeds_findings()) else {
                continue;
            };
            match self.date_answers(age, &request, work) {
                Err(error) if error.kind == ErrorKind::Cancelled => return Err(error),
                Err(Error { message, .. }) => (age.is_old, age.problem) = (true, Some(message)),
                Ok(()) => (),
            }
        }
        for source in self.sources(work)? {
            let is_remembered = items.iter().any(|own| {
                matches!(&own.remembered, Some(Remembered::Fetch { source: name, .. }) if *name == source.name)
            });
            if source.state.fetched_at.is_some() && !is_remembered {
                let request = format!("{} source", source.service);
                let last = LastSync { at: source.state.fetched_at, problem: None };
                let named = NamedRequest { name: source.name, request };
                let note = Some("No fetch from it is remembered.".into());
                items.push(Age { note, ..Age::new(AgeKind::Source, named, last) });
            }
        }
        let auto_sync_minutes = UserSettings::read()?.auto_sync(self.root());
        Ok(SyncStatus { warning: warning(&items), items, auto_sync_minutes })
    }
}
