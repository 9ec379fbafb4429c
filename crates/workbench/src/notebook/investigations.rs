//! The files under `investigations/`.

use std::{
    cmp::Reverse,
    fs,
    path::{Path, PathBuf},
};

use driftbook_model::{Digest, Error, ErrorKind, IoContext, Remedy, Result, Time, Work};
use driftbook_notebook::Investigation;
use serde::Serialize;
use ts_rs::TS;

use crate::{Workbench, workspace::files};

#[derive(Clone, Debug, Serialize, TS)]
pub struct InvestigationEntry {
    /// The path under `investigations/`, without `.md`.
    pub name: String,
    pub title: String,
    pub modified: Option<Time>,
    /// The first line that has a word of the search.
    pub line: Option<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct OpenInvestigation {
    pub name: String,
    pub path: PathBuf,
    /// Stands for the file's text, so that a save can tell whether someone else has changed it.
    pub revision: String,
    pub investigation: Investigation,
    /// Edits that could not be saved, and on which nobody has decided since.
    pub unsaved: Option<Investigation>,
}

fn revision(text: &str) -> String {
    Digest::of("revision").and(text).id()
}

fn missing(path: &Path) -> Error {
    Error::input(format!("there is no investigation {}", path.display()))
        .help(Remedy::ListInvestigations)
}

fn open(name: &str, path: &Path) -> Result<OpenInvestigation> {
    let text = files::read(path)?.ok_or_else(|| missing(path))?;
    Ok(OpenInvestigation {
        name: name.into(),
        path: path.into(),
        revision: revision(&text),
        investigation: Investigation::parse(&text),
        unsaved: None,
    })
}

/// It overwrites nothing.
pub(super) fn move_file(from: &Path, to: &Path) -> Result<()> {
    if !from.is_file() {
        return Err(missing(from));
    } else if to.exists() {
        return Err(
            Error::input(format!("{} is there already", to.display())).help("choose another name")
        );
    }
    to.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::rename(from, to))
        .cannot("move", from)
}

impl Workbench {
    /// Those whose text has every word of `search`, most recently changed first. One that cannot be read is listed,
    /// and says why when it is opened.
    pub fn investigations(&self, search: &str, _: &Work) -> Result<Vec<InvestigationEntry>> {
        let words: Vec<_> = search.split_whitespace().map(str::to_lowercase).collect();
        let entries = files::list(&self.workspace.investigations_folder(), "md")
            .into_iter()
            .filter_map(|(name, path)| {
                let text = files::read(&path).ok().flatten().unwrap_or_default();
                let (title, whole) =
                    (Investigation::parse(&text).title, format!("{name}\n{text}").to_lowercase());
                let line = text
                    .lines()
                    .find(|line| words.iter().any(|word| line.to_lowercase().contains(word)));
                words.iter().all(|word| whole.contains(word)).then(|| InvestigationEntry {
                    title: if title.is_empty() { name.clone() } else { title },
                    modified: fs::metadata(&path)
                        .and_then(|metadata| metadata.modified())
                        .ok()
                        .and_then(Time::from_system),
                    line: line.map(|line| line.trim().chars().take(200).collect()),
                    name,
                })
            });
        let mut entries: Vec<_> = entries.collect();
        entries.sort_by_key(|entry| Reverse(entry.modified));
        Ok(entries)
    }

    pub fn investigation(&self, name: &str, _: &Work) -> Result<OpenInvestigation> {
        let opened = open(name, &self.workspace.investigation_path(name)?)?;
        let unsaved = self.recovered(name, &opened.investigation)?.map(|(_, edits)| edits);
        Ok(OpenInvestigation { unsaved, ..opened })
    }

    /// `file` is a path, or the name of one of the workspace's investigations.
    pub fn find_investigation(&self, file: &str, work: &Work) -> Result<OpenInvestigation> {
        match [PathBuf::from(file), self.root().join(file)].iter().find(|path| path.is_file()) {
            Some(path) => open(&path.file_stem().unwrap_or_default().to_string_lossy(), path),
            None if Path::new(file).is_absolute() => open(file, Path::new(file)),
            None => self.investigation(file.strip_suffix(".md").unwrap_or(file), work),
        }
    }

    /// Refuses when the file is no longer at `expected`. Without that, it overwrites. Gives the new revision.
    pub(crate) fn write_investigation(
        &self,
        path: &Path,
        investigation: &Investigation,
        expected: Option<&String>,
    ) -> Result<String> {
        self.workspace.editing(|| {
            let previous = files::read(path)?;
            if expected.is_some() && expected != previous.as_deref().map(revision).as_ref() {
                let (file, happened) = (
                    path.file_name().unwrap_or_default().display(),
                    if previous.is_some() { "changed" } else { "was removed" },
                );
                return Err(Error::new(
                    ErrorKind::Conflict,
                    format!("{file} {happened} on disk while it was edited here"),
                ));
            }
            let text = investigation.to_text(previous.as_deref().unwrap_or_default());
            if previous.as_ref() != Some(&text) {
                files::rewrite(path, &text)?;
            }
            Ok(revision(&text))
        })
    }

    /// What cannot be saved is kept aside, so that a crash before the user decides loses nothing.
    pub fn save_investigation(
        &self,
        name: &str,
        investigation: &Investigation,
        expected: &Option<String>,
        work: &Work,
    ) -> Result<String> {
        let saved = self.write_investigation(
            &self.workspace.investigation_path(name)?,
            investigation,
            expected.as_ref(),
        );
        match &saved {
            // A save that overwrites is the user's decision on what was kept aside.
            Ok(_) if expected.is_none() => self.discard_unsaved(name, work)?,
            Ok(_) => (),
            Err(_) => drop(self.put_aside(name, investigation)),
        }
        saved
    }

    /// Writes a new file, under a name that no other has.
    pub(crate) fn add_investigation_file(
        &self,
        stem: &str,
        text: &str,
        work: &Work,
    ) -> Result<OpenInvestigation> {
        let stem = if stem.is_empty() { "untitled" } else { stem };
        let (mut name, mut number) = (stem.to_owned(), 1);
        while !files::create_unless_present(&self.workspace.investigation_path(&name)?, text)? {
            number += 1;
            name = format!("{stem}-{number}");
        }
        self.investigation(&name, work)
    }

    pub fn add_investigation(
        &self,
        investigation: &Investigation,
        work: &Work,
    ) -> Result<OpenInvestigation> {
        self.add_investigation_file(
            &files::slug(&investigation.title, "-"),
            &investigation.to_text(""),
            work,
        )
    }

    /// Only its title differs.
    pub fn copy_investigation(&self, name: &str, work: &Work) -> Result<OpenInvestigation> {
        let OpenInvestigation { path, mut investigation, .. } = self.investigation(name, work)?;
        investigation.title = format!(
            "{} (copy)",
            if investigation.title.is_empty() { name } else { &investigation.title }
        );
        self.add_investigation_file(
            &format!("{name}-copy"),
            &investigation.to_text(&files::read(&path)?.unwrap_or_default()),
            work,
        )
    }

    pub fn rename_investigation(
        &self,
        name: &str,
        to: &str,
        work: &Work,
    ) -> Result<OpenInvestigation> {
        let to = to.trim().strip_suffix(".md").unwrap_or(to.trim());
        self.workspace.editing(|| {
            move_file(
                &self.workspace.investigation_path(name)?,
                &self.workspace.investigation_path(to)?,
            )
        })?;
        self.move_unsaved(name, to)?;
        self.follow_rename(name, to)?;
        self.investigation(to, work)
    }
}
