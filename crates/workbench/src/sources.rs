//! The services that a workspace names, and signing in to them.

use driftbook_model::{Engine, Error, Remedy, Result, Work};
use driftbook_openshift::PROJECT;
use driftbook_remote::{Auth, Connection, Keyring, ServiceKind, Source, SourceKind};
use driftbook_store::SourceState;
use serde::Serialize;
use ts_rs::TS;

use crate::{Workbench, workspace::user_settings::UserSettings};

#[derive(Clone, Debug, Serialize, TS)]
pub struct SourceEntry {
    pub name: String,
    /// The nearest of the released kinds.
    #[serde(skip)]
    pub kind: SourceKind,
    #[serde(rename = "kind")]
    pub service: ServiceKind,
    pub url: String,
    pub project: Option<String>,
    /// Whether this user's credentials may go there.
    pub trusted: bool,
    #[serde(flatten)]
    pub state: SourceState,
}

impl Workbench {
    pub(crate) fn source(&self, name: &str) -> Result<Source> {
        let unknown =
            || Error::input(format!("there is no source \"{name}\"")).help(Remedy::ListSources);
        self.workspace.settings()?.sources.remove(name).ok_or_else(unknown)
    }

    pub(crate) fn only_source(&self, engine: Engine) -> Result<(String, Source)> {
        let mut fitting: Vec<_> = self
            .workspace
            .settings()?
            .sources
            .into_iter()
            .filter(|(_, source)| source.kind.engine() == Some(engine))
            .collect();
        let names: Vec<_> = fitting.iter().map(|(name, _)| name.as_str()).collect();
        let adding = match engine {
            Engine::BigQuery => Remedy::AddBigQuery.of(PROJECT),
            _ => Remedy::AddSource.of(engine),
        };
        match names.len() {
            1 => Ok(fitting.remove(0)),
            0 => {
                Err(Error::input(format!("there is no {engine} source to run this on"))
                    .help(adding))
            }
            _ => Err(Error::input(format!("this could run on {}", names.join(" or ")))
                .help(Remedy::ChooseWhere)),
        }
    }

    pub fn source_kind(&self, name: &str) -> Result<SourceKind> {
        Ok(self.source(name)?.kind)
    }

    pub(crate) fn source_of_kind(&self, name: &str, kind: SourceKind) -> Result<Source> {
        let source = self.source(name)?;
        if source.kind == kind {
            Ok(source)
        } else {
            Err(Error::input(format!(
                "{name} is a {} source, and this needs a {kind} one",
                source.service()
            )))
        }
    }

    /// None when the workspace has none of the kind. With several, the error names the `option` that picks one.
    pub(crate) fn sole_source(
        &self,
        kind: SourceKind,
        option: &str,
    ) -> Result<Option<Result<(String, Source)>>> {
        let mut fitting = self
            .workspace
            .settings()?
            .sources
            .into_iter()
            .filter(|(_, source)| source.kind == kind);
        let several = || {
            Error::input(format!("the workspace has several {kind} sources"))
                .help(Remedy::ChooseSource.of(option))
        };
        Ok(fitting
            .next()
            .map(|first| if fitting.next().is_some() { Err(several()) } else { Ok(first) }))
    }

    pub(crate) fn connect(&self, name: &str, source: &Source, work: &Work) -> Result<Connection> {
        Connection::open(&self.http, name, source, UserSettings::read()?.approves(source)?, work)
    }

    /// It reaches neither the network nor the keyring.
    pub fn sources(&self, work: &Work) -> Result<Vec<SourceEntry>> {
        let (catalog, user) = (self.workspace.catalog(work)?, UserSettings::read()?);
        let entry = |(name, source): (String, Source)| {
            Ok(SourceEntry {
                state: catalog.source_state(&name)?,
                url: source.base()?.into(),
                trusted: source.kind == SourceKind::PerfCi
                    || source.is_trusted(user.approves(&source)?)?,
                kind: source.kind,
                service: source.service(),
                project: source.project,
                name,
            })
        };
        self.workspace.settings()?.sources.into_iter().map(entry).collect()
    }

    /// Also removes its secret, even offline: the keyring is on this machine. What was fetched from it stays.
    pub fn remove_source(&self, name: &str, work: &Work) -> Result<()> {
        let source = self.source(name)?;
        // Only the source's name and address lead to its secret, so the source stays as long as the secret does.
        let has_keyring = Keyring::of(name, &source)?.remove().map_err(|error| {
            error.help(format!("{name} was not removed. Unlock the keyring, and try again"))
        })?;
        if !has_keyring && source.auth != Some(Auth::None) {
            self.index.notice(format!(
                "No keyring answers here. If you kept a secret for {name} in one, it is still there, under \"driftbook\"."
            ));
        }
        self.workspace.edit_settings("sources", |sources| drop(sources.remove(name)))?;
        self.workspace.catalog(work)?.forget_source(name)
    }

    /// Approves the source's host, and keeps the secret, if there is one, in the system's keyring.
    pub fn log_in(&self, name: &str, secret: &Option<String>, _: &Work) -> Result<()> {
        let source = self.source(name)?;
        match secret.as_deref().map(|secret| secret.trim_start_matches('\u{feff}').trim()) {
            Some("") => return Err(Error::input("the secret is empty")),
            Some(secret) => Keyring::of(name, &source)?.set(name, secret)?,
            None => (),
        }
        UserSettings::approve(&source)
    }
}
