//! What `sync` repeats: keeping it in `driftbook.toml`, approving it, and forgetting it.

mod request;

use std::path::Path;

use driftbook_model::{Digest, Error, IoContext, Remedy, Result, Work};
use driftbook_remote::Source;
use serde::Serialize;
use serde_json::Value;
use toml_edit::Item;
use ts_rs::TS;

use crate::{
    Question, Workbench,
    workspace::{
        files,
        settings::{self, Settings},
        user_settings::UserSettings,
    },
};
pub use request::Remembered;
use request::compact;

/// What `sync` and `status` call the team's history.
pub(crate) const HISTORY: &str = "history";

/// A table under `[sync]`. Anyone may have written it.
pub(crate) struct Entry {
    pub name: String,
    /// One that cannot be read stops no other, and no other command.
    pub request: Result<Remembered>,
    /// Of the request, and of the source that it fetches from. Approvals and ages are kept under it.
    pub digest: String,
    /// This user remembered it or approved it, or it is a free fetch from a host that they trust.
    pub is_approved: bool,
}

/// A request under its name.
#[derive(Clone, Debug, Serialize, TS)]
pub struct NamedRequest {
    pub name: String,
    /// In words.
    pub request: String,
}

impl Entry {
    pub fn named(&self) -> NamedRequest {
        let request = self.request.as_ref().map_or("cannot be read".into(), Remembered::described);
        NamedRequest { name: self.name.clone(), request }
    }
}

fn source_of(request: &Remembered, settings: &Settings) -> Option<Source> {
    match request {
        Remembered::Fetch { source, .. } => settings.sources.get(source).cloned(),
        _ => None,
    }
}

fn digest(request: &Remembered, source: Option<&Source>) -> String {
    Digest::of("sync").and(compact(request).to_string()).and(compact(&source).to_string()).id()
}

fn read(name: &str, table: &Value, settings: &Settings) -> Result<Remembered> {
    let read = || {
        let request: Remembered = serde_json::from_value(table.clone()).map_err(|cause| {
            Error::input(cause).help("check its keys, and put days and releases in quotes")
        })?;
        request.check()?;
        match &request {
            Remembered::Fetch { source, .. } if !settings.sources.contains_key(source) => {
                Err(Error::input(format!("there is no source \"{source}\""))
                    .help("add that source again, or forget this request"))
            }
            _ => Ok(request),
        }
    };
    read().map_err(|error| error.within(format!("{}, [sync.{name}]", settings::FILE)))
}

fn table(request: &Remembered) -> Result<Item> {
    let document = toml_edit::ser::to_document(&compact(request)).map_err(Error::other)?;
    Ok(Item::Table(document.as_table().clone().into_iter().collect()))
}

impl Workbench {
    /// By name.
    pub(crate) fn sync_entries(&self) -> Result<Vec<Entry>> {
        let (settings, user) = (self.workspace.settings()?, UserSettings::read()?);
        let entry = |(name, table): (&String, &Value)| {
            let request = read(name, table, &settings);
            let source = request.as_ref().ok().and_then(|own| source_of(own, &settings));
            let digest =
                request.as_ref().map(|own| digest(own, source.as_ref())).unwrap_or_default();
            let is_harmless = match &source {
                Some(own) if own.kind.engine().is_none() => own.is_trusted(user.approves(own)?)?,
                _ => false,
            };
            let is_approved = is_harmless || user.approves_sync(&digest, self.root());
            Ok(Entry { name: name.clone(), request, digest, is_approved })
        };
        settings.sync.iter().map(entry).collect()
    }

    fn named_entries(&self, names: &[String]) -> Result<Vec<Entry>> {
        let mut entries = self.sync_entries()?;
        if let Some(name) = names.iter().find(|name| entries.iter().all(|own| own.name != **name)) {
            let help = match name == HISTORY {
                true => {
                    "to stop pulling the history, remove remote under [history] in driftbook.toml"
                }
                false => Remedy::ListRequests.on_command_line(),
            };
            return Err(Error::input(format!("nothing is remembered as \"{name}\"")).help(help));
        }
        entries.retain(|entry| names.contains(&entry.name));
        Ok(entries)
    }

    /// The name by which to remember the investigation in this file.
    pub fn name_in_workspace(&self, investigation: &Path) -> Result<String> {
        let path = investigation.canonicalize().cannot("open", investigation)?;
        let folder = self.workspace.investigations_folder().canonicalize().ok();
        let folder = folder.filter(|folder| path.starts_with(folder)).ok_or_else(|| {
            Error::input(format!("{} is outside the workspace's investigations", path.display()))
                .help("move it to investigations/ to keep it ready")
        })?;
        Ok(files::relative_name(&path.with_extension(""), &folder))
    }

    /// Refuses what could not be remembered. It writes and sends nothing.
    pub fn check_remembered(&self, request: &Remembered) -> Result<()> {
        request.check()?;
        match request {
            Remembered::Fetch { source, options } => self.check_fetch(source, options),
            Remembered::Import { .. } => Ok(()),
            Remembered::Query { name, .. } => {
                self.whole_query(&Question::Saved { name: name.clone() }).map(drop)
            }
            Remembered::Investigation { name, .. } => {
                match self.workspace.investigation_path(name).is_ok_and(|path| path.is_file()) {
                    true => Ok(()),
                    false => Err(Error::input(format!("there is no investigation \"{name}\""))),
                }
            }
        }
    }

    /// Keeps it in `driftbook.toml`, unless it is there, and approves it for this user. Gives its name.
    pub fn remember(&self, request: &Remembered, work: &Work) -> Result<String> {
        self.check_remembered(request)?;
        let _turn = self.workspace.take_turn("remember", work)?;
        let (settings, entries) = (self.workspace.settings()?, self.sync_entries()?);
        let digest = digest(request, source_of(request, &settings).as_ref());
        UserSettings::set_sync_approval(&digest, self.root(), true)?;
        if let Some(same) = entries.iter().find(|entry| entry.digest == digest) {
            return Ok(same.name.clone());
        }
        let (usual, table) = (request.usual_name(), table(request)?);
        let (mut name, mut number) = (usual.clone(), 1);
        while name == HISTORY || settings.sync.contains_key(&name) {
            number += 1;
            name = format!("{usual}-{number}");
        }
        self.workspace.edit_settings("sync", |all| drop(all.insert(&name, table)))?;
        Ok(name)
    }

    /// As [`Self::remember`], for a request that has just been carried out, and so is up to date.
    pub fn remember_done(&self, request: &Remembered, work: &Work) -> Result<String> {
        let name = self.remember(request, work)?;
        for entry in self.named_entries(std::slice::from_ref(&name))? {
            self.workspace.record_sync(&entry.digest, None)?;
        }
        Ok(name)
    }

    /// Forgets nothing unless every name is found. What was fetched stays.
    pub fn forget_requests(&self, names: &[String], _: &Work) -> Result<Vec<NamedRequest>> {
        let entries = self.named_entries(names)?;
        self.workspace
            .edit_settings("sync", |all| names.iter().for_each(|name| drop(all.remove(name))))?;
        for entry in entries.iter().filter(|entry| entry.is_approved) {
            UserSettings::set_sync_approval(&entry.digest, self.root(), false)?;
        }
        Ok(entries.iter().map(Entry::named).collect())
    }

    /// Lets `sync` repeat requests that someone else wrote down. It holds for their present text, in this workspace.
    pub fn approve_requests(&self, names: &[String], _: &Work) -> Result<Vec<NamedRequest>> {
        let entries = self.named_entries(names)?;
        entries.iter().try_for_each(|entry| entry.request.clone().map(drop))?;
        for entry in &entries {
            UserSettings::set_sync_approval(&entry.digest, self.root(), true)?;
        }
        Ok(entries.iter().map(Entry::named).collect())
    }

    /// An investigation that was kept ready stays so under its new name.
    pub(crate) fn follow_rename(&self, from: &str, to: &str) -> Result<()> {
        self.rename_in_requests(to, |request| match request {
            Remembered::Investigation { name, parameters } if name == from => {
                Some(Remembered::Investigation { name: to.into(), parameters })
            }
            _ => None,
        })
    }

    /// Likewise for a saved query.
    pub(crate) fn follow_query(&self, from: &str, to: &str) -> Result<()> {
        self.rename_in_requests(to, |request| match request {
            Remembered::Query { name, on, parameters } if name == from => {
                Some(Remembered::Query { name: to.into(), on, parameters })
            }
            _ => None,
        })
    }

    fn rename_in_requests(
        &self,
        to: &str,
        rename: impl Fn(Remembered) -> Option<Remembered>,
    ) -> Result<()> {
        for entry in self.sync_entries()? {
            let Some(renamed) = entry.request.ok().and_then(&rename) else { continue };
            self.workspace.edit_settings("sync", |all| {
                if let Some(own) = all.get_mut(&entry.name).and_then(Item::as_table_like_mut) {
                    own.insert("name", toml_edit::value(to));
                }
            })?;
            if entry.is_approved {
                UserSettings::set_sync_approval(&digest(&renamed, None), self.root(), true)?;
            }
        }
        Ok(())
    }
}
