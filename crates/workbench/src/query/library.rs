//! Saved queries: the built-in ones, and the workspace's, which shadow them.

use std::{collections::BTreeSet, path::PathBuf};

use driftbook_model::{Day, Error, Remedy, Result, Work};
use driftbook_notebook::SavedQuery;
use include_dir::{Dir, include_dir};
use serde::Serialize;
use ts_rs::TS;

use crate::{Ask, Question, Workbench, query::values_of, workspace::files};

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../queries");

#[derive(Clone, Debug, Serialize, TS)]
pub struct LibraryEntry {
    /// The path under `queries/`, without `.sql`.
    pub name: String,
    pub built_in: bool,
    /// It is the workspace's, and takes the place of a built-in one.
    pub replaces_built_in: bool,
    #[serde(flatten)]
    pub query: SavedQuery,
    /// Why it cannot be read.
    pub problem: Option<String>,
}

fn built_in_names(folder: &Dir) -> Vec<String> {
    let own = folder
        .files()
        .map(|file| files::relative_name(&file.path().with_extension(""), "".as_ref()));
    own.chain(folder.dirs().flat_map(built_in_names)).collect()
}

pub(crate) fn is_built_in(name: &str) -> bool {
    BUILT_IN.get_file(format!("{name}.sql")).is_some()
}

/// A query's name, from what may also be its file's.
pub fn query_name(written: &str) -> &str {
    let name = written.trim();
    match name.rsplit_once('.') {
        Some((stem, extension)) if extension.eq_ignore_ascii_case("sql") => query_name(stem),
        _ => name,
    }
}

impl Workbench {
    pub(crate) fn query_names(&self) -> BTreeSet<String> {
        let own = files::list(&self.workspace.queries_folder(), "sql").into_iter();
        own.map(|(name, _)| name).chain(built_in_names(&BUILT_IN)).collect()
    }

    /// Where the workspace's file of this name is, or would be.
    pub(crate) fn query_path(&self, name: &str) -> Result<PathBuf> {
        let (name, folder) = (query_name(name), self.workspace.queries_folder());
        if name.ends_with('/') {
            return Err(Error::input(format!("\"{name}\" names a folder, and no query in it")));
        }
        files::named(&folder, name, "sql")
    }

    /// By name. Each has the parameters and the SQL of the queries that it reads.
    pub fn queries(&self, _: &Work) -> Result<Vec<LibraryEntry>> {
        let entry = |name: String| {
            let (query, problem) = match self.whole_query(&Question::Saved { name: name.clone() }) {
                Ok(query) => (query, None),
                Err(error) => (
                    SavedQuery { title: name.clone(), ..SavedQuery::default() },
                    Some(error.message),
                ),
            };
            let is_own = self.workspace.queries_folder().join(format!("{name}.sql")).is_file();
            LibraryEntry {
                built_in: !is_own,
                replaces_built_in: is_own && is_built_in(&name),
                name,
                query,
                problem,
            }
        };
        Ok(self.query_names().into_iter().map(entry).collect())
    }

    pub(crate) fn query_text(&self, name: &str) -> Result<String> {
        let built_in =
            || Some(BUILT_IN.get_file(format!("{name}.sql"))?.contents_utf8()?.to_owned());
        files::read(&files::named(&self.workspace.queries_folder(), name, "sql")?)?
            .or_else(built_in)
            .ok_or_else(|| {
                Error::input(format!("there is no saved query \"{name}\""))
                    .help(Remedy::ListQueries)
            })
    }

    /// As its file has it.
    pub(crate) fn saved_query(&self, name: &str) -> Result<SavedQuery> {
        let name = name.strip_suffix(".sql").unwrap_or(name);
        let path = files::named(&self.workspace.queries_folder(), name, "sql")?;
        let query = SavedQuery::parse(&self.query_text(name)?)
            .map_err(|error| error.within(path.display()))?;
        Ok(SavedQuery {
            title: if query.title.is_empty() { name.into() } else { query.title },
            ..query
        })
    }

    /// The question as a saved query, with the given values as its defaults.
    pub(crate) fn with_defaults(&self, ask: &Ask) -> Result<SavedQuery> {
        let mut query = match &ask.question {
            Question::Saved { name } => self.saved_query(name)?,
            Question::Text { sql } => SavedQuery::parse(sql)?,
        };
        let (whole, given) = self.declared(self.whole_query(&ask.question)?, ask)?;
        query.engine = Some(self.engine_of(&whole, ask.on.as_deref())?.0);
        for mut parameter in whole.parameters {
            let values = values_of(&given, &parameter);
            if !values.is_empty() {
                let bound = parameter.bind(&values, Day::today())?;
                // A relative day stays relative.
                parameter.default =
                    Some(if let [only] = values[..] { only.into() } else { bound.to_string() });
            }
            match query.parameters.iter().position(|own| own.name == parameter.name) {
                Some(at) => query.parameters[at] = parameter,
                None if values.is_empty() && !query.with.is_empty() => (),
                None => query.parameters.push(parameter),
            }
        }
        Ok(query)
    }

    /// Writes the question under `queries/`, with the given values as its defaults. It overwrites no file.
    /// Under a built-in query's name it takes that one's place, which [`Self::query_uses`] tells beforehand.
    pub fn save_query(&self, name: &str, title: &str, ask: &Ask, _: &Work) -> Result<PathBuf> {
        let (name, path) = (query_name(name), self.query_path(name)?);
        let mut query = self.with_defaults(ask)?;
        let title = [title, &query.title].into_iter().find(|title| !title.trim().is_empty());
        query.title = title.unwrap_or(name).to_owned();
        if !files::create_unless_present(&path, &query.to_text())? {
            return Err(Error::input(format!("{} is there already", path.display()))
                .help("choose another name, or edit that query"));
        }
        Ok(path)
    }
}
