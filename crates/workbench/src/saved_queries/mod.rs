//! Changing the workspace's saved queries, with regard to what names them: other queries, investigations and syncs.

mod as_cell;
mod uses;

use std::{fs, path::PathBuf};

use driftbook_model::{Error, ErrorKind, IoContext, Result, Time, Work};
use driftbook_notebook::SavedQuery;

use crate::{
    QueryText, Workbench,
    notebook::BeforeRename,
    query::{is_built_in, query_name},
    workspace::files,
};
pub use uses::QueryUses;

impl Workbench {
    pub fn query_file(&self, name: &str, _: &Work) -> Result<QueryText> {
        let name = query_name(name);
        Ok(QueryText { name: name.into(), text: self.query_text(name)? })
    }

    /// A built-in query gets a file in the workspace, which takes its place. Refuses when the text is no longer `expected`.
    /// The earlier file goes to the trash.
    pub fn edit_query(
        &self,
        name: &str,
        text: &str,
        expected: &Option<String>,
        _: &Work,
    ) -> Result<PathBuf> {
        let (name, path) = (query_name(name), self.query_path(name)?);
        let query = SavedQuery::parse(text).map_err(|error| error.within(path.display()))?;
        if query.sql.trim().is_empty() {
            return Err(Error::input(format!("{} would have no SQL", path.display())));
        }
        for (_, other) in &query.with {
            let other = query_name(other);
            self.saved_query(other)?;
            if other == name || self.readers_of(name).contains(other) {
                return Err(Error::input(format!("{name} would read itself through {other}")));
            }
        }
        self.workspace.editing(|| {
            let before = self.query_text(name)?;
            if expected.as_ref().is_some_and(|expected| *expected != before) {
                let message = format!("{name}.sql changed on disk while it was edited here");
                return Err(Error::new(ErrorKind::Conflict, message));
            } else if before == text {
                return Ok(());
            }
            self.copy_to_trash(name)?;
            files::rewrite(&path, text)
        })?;
        Ok(path)
    }

    /// Whatever names it follows, unless a built-in query of the old name is there for them again. Gives the new name.
    pub fn rename_query(&self, name: &str, to: &str, work: &Work) -> Result<String> {
        let (uses, to) = (self.query_uses(name, work)?, query_name(to));
        let (from, target) = (self.own_query_path(&uses.name, "renamed")?, self.query_path(to)?);
        let investigations = uses.investigations.iter().map(|name| self.before_rename(name, work));
        let investigations = investigations.collect::<Result<_>>()?;
        self.workspace.editing(|| {
            if target.exists() || is_built_in(to) {
                return Err(Error::input(format!("there is a query {to} already"))
                    .help("choose another name"));
            }
            let made = target.parent().map_or(Ok(()), fs::create_dir_all);
            made.and_then(|()| fs::rename(&from, &target)).cannot("move", &from)
        })?;
        if !uses.is_built_in {
            self.follow_query_rename(&uses, investigations, to, work).map_err(|error| {
                error.within(format!("it is now {to}, but not all that names it could follow"))
            })?;
        }
        Ok(to.into())
    }

    fn follow_query_rename(
        &self,
        uses: &QueryUses,
        investigations: Vec<BeforeRename>,
        to: &str,
        work: &Work,
    ) -> Result<()> {
        let is_old = |name: &str| query_name(name) == uses.name;
        self.workspace.editing(|| {
            for (_, path) in files::list(&self.workspace.queries_folder(), "sql") {
                let text = files::read(&path).ok().flatten().unwrap_or_default();
                let renamed = SavedQuery::with_renamed(&text, is_old, to);
                if renamed != text {
                    files::rewrite(&path, &renamed)?;
                }
            }
            Ok(())
        })?;
        for before in investigations {
            self.follow_in_investigation(before, [&uses.name, to], work)?;
        }
        self.follow_query(&uses.name, to)?;
        self.workspace.catalog(work)?.rename_query(&uses.name, to)
    }

    /// It goes to the trash. Gives what used it.
    pub fn remove_query(&self, name: &str, work: &Work) -> Result<QueryUses> {
        let uses = self.query_uses(name, work)?;
        let path = self.own_query_path(&uses.name, "deleted")?;
        self.workspace.editing(|| {
            self.copy_to_trash(&uses.name)?;
            fs::remove_file(&path).cannot("remove", &path)
        })?;
        Ok(uses)
    }

    /// Brings back the text that was last deleted or overwritten under this name. The present text takes its place in the trash.
    pub fn restore_query(&self, name: &str, _: &Work) -> Result<PathBuf> {
        let (name, path) = (query_name(name), self.query_path(name)?);
        self.workspace.editing(|| {
            let kept = files::list(&self.query_trash(name)?, "sql");
            let (_, last) = (kept.into_iter().rfind(|(own, _)| !own.contains('/')))
                .ok_or_else(|| Error::input(format!("no earlier text of {name} is kept")))?;
            self.copy_to_trash(name)?;
            let bytes = fs::read(&last).cannot("read", &last)?;
            files::replace_with(&path, |out| out.write_all(&bytes).cannot("write", &path))?;
            fs::remove_file(&last).cannot("remove", &last)
        })?;
        Ok(path)
    }

    /// `action` completes "cannot be …".
    fn own_query_path(&self, name: &str, action: &str) -> Result<PathBuf> {
        let path = self.query_path(name)?;
        if path.is_file() {
            return Ok(path);
        }
        self.query_text(name)?;
        Err(Error::input(format!("{name} is built in, so it cannot be {action}")))
    }

    fn query_trash(&self, name: &str) -> Result<PathBuf> {
        files::named(&self.workspace.data_folder().join("trash"), name, "sql")
    }

    fn copy_to_trash(&self, name: &str) -> Result<()> {
        let (path, trash) = (self.query_path(name)?, self.query_trash(name)?);
        if path.is_file() {
            let copy = trash.join(format!("{}.sql", Time::now().micros()));
            fs::create_dir_all(&trash)
                .and_then(|()| fs::copy(&path, &copy))
                .cannot("write", &copy)?;
        }
        Ok(())
    }
}
