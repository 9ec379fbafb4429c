//! The files of an archive as they travel to another: their names, and checking one that comes from elsewhere.

use std::{
    collections::{BTreeSet, HashSet},
    fs::{self, File},
    io::{ErrorKind, Write},
    path::PathBuf,
};

use driftbook_model::{IoContext, Result};

use crate::{Action, Archive, ChangeId, ContentId, Entry, Packed, RunData};

/// Lists the changes that came from elsewhere, one on each line.
const PULLED: &str = "pulled";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ArchiveFile {
    Object(ContentId),
    Entry(ContentId),
}

impl ArchiveFile {
    pub const OBJECTS: &str = "objects";
    pub const ENTRIES: &str = "entries";

    pub fn id(&self) -> &ContentId {
        let (Self::Object(id) | Self::Entry(id)) = self;
        id
    }

    /// Its path within an archive, with `/` between the parts.
    pub fn name(&self) -> String {
        match self {
            Self::Object(id) => {
                format!("{}/{}/{}", Self::OBJECTS, &id.as_str()[..2], id.file_name())
            }
            Self::Entry(id) => format!("{}/{}", Self::ENTRIES, id.file_name()),
        }
    }

    /// None unless it is exactly what [`Self::name`] gives.
    pub fn named(name: &str) -> Option<Self> {
        let id = ContentId::of_file(name.rsplit('/').next()?.as_ref())?;
        [Self::Object(id.clone()), Self::Entry(id)].into_iter().find(|file| file.name() == name)
    }
}

impl Entry {
    /// All that its actions name.
    pub fn objects(&self) -> BTreeSet<&ContentId> {
        let mut objects = BTreeSet::new();
        for action in &self.actions {
            match action {
                Action::Import(import) => {
                    for original in &import.originals {
                        objects.extend([&original.object].into_iter().chain(&original.symbols));
                    }
                    objects.extend(import.runs.iter().filter_map(|run| match &run.data {
                        RunData::Snapshot { object, .. } => Some(object),
                        RunData::Parts(_) => None,
                    }));
                }
                Action::Facts(facts) => _ = objects.insert(&facts.object),
                _ => (),
            }
        }
        objects
    }
}

impl Archive {
    pub fn path(&self, file: &ArchiveFile) -> PathBuf {
        self.folder.join(file.name())
    }

    /// As [`Self::append`], for an entry that keeps the bytes that its writer gave it.
    pub fn append_packed(&self, entry: &Packed) -> Result<()> {
        entry.write(&self.entry_path(&entry.id))
    }

    /// The changes that were made elsewhere.
    pub fn pulled(&self) -> Result<HashSet<ChangeId>> {
        let path = self.folder.join(PULLED);
        let text = match fs::read_to_string(&path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => String::new(),
            text => text.cannot("read", &path)?,
        };
        Ok(text.lines().map(|line| ChangeId(line.into())).collect())
    }

    pub fn mark_pulled(&self, changes: &BTreeSet<&ChangeId>) -> Result<()> {
        let path = self.folder.join(PULLED);
        fs::create_dir_all(&self.folder).cannot("create", &self.folder)?;
        // The line break comes first, since a killed writer may have left half a line.
        let lines: String = changes.iter().flat_map(|change| ["\n", &change.0]).collect();
        let mut file =
            File::options().create(true).append(true).open(&path).cannot("open", &path)?;
        file.write_all(lines.as_bytes()).cannot("write", &path)
    }
}
