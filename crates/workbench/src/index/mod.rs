//! The store as an index of the archive. Every job reads and writes through here, so none sees a store that lags.

mod admission;
mod adoption;
mod catch_up;
mod facts;
mod format1;
mod lacking;
mod restore;
mod searched;
mod transaction;

use std::{
    mem,
    sync::{Arc, Mutex, PoisonError},
};

pub use admission::Arrival;
pub use catch_up::Restored;
use driftbook_archive::{Archive, ContentId};
use driftbook_model::{Result, Work};
use driftbook_store::{Sandbox, Session, Store, Surroundings};
pub use lacking::Lacking;
pub use searched::{SearchKind, Searched};
pub use transaction::{Change, Transaction};

use crate::workspace::{Workspace, files};

#[derive(Clone)]
pub struct Index {
    workspace: Workspace,
    pub store: Store,
    pub archive: Archive,
    /// What the user should know of the store's state, whatever they asked for.
    notices: Arc<Mutex<Vec<String>>>,
}

impl Index {
    pub fn new(workspace: &Workspace) -> Self {
        let folder = workspace.data_folder();
        Self {
            workspace: workspace.clone(),
            store: Store::new(&folder),
            archive: Archive::new(&folder.join("archive")),
            notices: Arc::default(),
        }
    }

    pub fn notice(&self, text: String) {
        let mut notices = self.notices.lock().unwrap_or_else(PoisonError::into_inner);
        if !notices.contains(&text) {
            notices.push(text);
        }
    }

    pub fn take_notices(&self) -> Vec<String> {
        mem::take(&mut self.notices.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Changes whenever what is stored may have. It opens no database.
    pub fn stamp(&self) -> String {
        files::stamp([self.store.path(), self.archive.entries_folder()])
    }

    /// Whether the store holds exactly the archive's entries.
    fn is_current(&self, session: &Session) -> Result<bool> {
        let entries = self.archive.entry_ids()?;
        Ok(session.indexed()?.iter().eq(entries.iter().map(ContentId::as_str))
            && !self.has_journal())
    }

    /// What `open` gives once the store is current. If that cannot be brought about, it is an error and never a part of the history.
    fn current<T>(
        &self,
        open: impl Fn() -> Result<T>,
        session: fn(&T) -> &Session,
        work: &Work,
    ) -> Result<T> {
        loop {
            let opened = open()?;
            if self.is_current(session(&opened))? {
                Lacking::of(session(&opened))?
                    .notice()
                    .into_iter()
                    .for_each(|text| self.notice(text));
                return Ok(opened);
            }
            drop(opened);
            self.catch_up(work)?;
        }
    }

    pub fn read(&self, work: &Work) -> Result<Session> {
        self.current(|| self.store.read(work), |session| session, work)
    }

    /// Unlike [`Self::read`], it gives no notice of it.
    pub fn lacking(&self, work: &Work) -> Result<Lacking> {
        self.catch_up(work)?;
        Lacking::of(&self.store.read(work)?)
    }

    pub fn sandbox(&self, surroundings: &Surroundings, work: &Work) -> Result<Sandbox> {
        self.current(|| self.store.sandbox(surroundings, work), Sandbox::session, work)
    }
}
