//! The archive: immutable, compressed files, each named by a digest of its content.
//!
//! `objects/` has the originals, and `entries/` a small record of each change. [`Contents`] is what the entries add
//! up to. It depends only on which files there are, so two archives are united by copying files.

mod contents;
mod copying;
mod entry;
mod files;

use std::{
    collections::BTreeSet,
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
    thread,
};

pub use contents::{Contents, LiveRun};
pub use copying::ArchiveFile;
use driftbook_model::{Error, IoContext, Result};
pub use entry::{
    Action, ArchivedRun, ChangeId, Described, Download, Entry, Facts, Import, Original, PartKey,
    RunData,
};
pub use files::{ContentId, Lost, Packed};
use serde::Deserialize;

const WRITERS: usize = 8;

#[derive(Clone, Debug)]
pub struct Archive {
    folder: PathBuf,
}

impl Archive {
    /// It is made when the first thing is kept.
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.into() }
    }

    fn object_path(&self, id: &ContentId) -> PathBuf {
        self.path(&ArchiveFile::Object(id.clone()))
    }

    fn entry_path(&self, id: &ContentId) -> PathBuf {
        self.entries_folder().join(id.file_name())
    }

    pub fn entries_folder(&self) -> PathBuf {
        self.folder.join(ArchiveFile::ENTRIES)
    }

    pub fn keep(&self, object: &Packed) -> Result<()> {
        object.write(&self.object_path(&object.id))
    }

    /// Each write mostly waits for the disk, which serves several in one flush. So they get threads of their own.
    pub fn keep_all(&self, objects: &[&Packed]) -> Result<()> {
        thread::scope(|scope| {
            let shares = objects.chunks(objects.len().div_ceil(WRITERS).max(1));
            let keep = |share: &[&Packed]| share.iter().try_for_each(|object| self.keep(object));
            let writers: Vec<_> = shares.map(|share| scope.spawn(move || keep(share))).collect();
            writers.into_iter().try_for_each(|writer| {
                writer.join().map_err(|_| Error::other("archiving the files failed"))?
            })
        })
    }

    pub fn object(&self, id: &ContentId) -> Result<Result<Vec<u8>, Lost>> {
        files::read(&self.object_path(id), id)
    }

    /// The objects that it names must have been kept first.
    pub fn append(&self, entry: &Entry) -> Result<ContentId> {
        let packed = Packed::json(entry)?;
        packed.write(&self.entry_path(&packed.id)).map(|()| packed.id)
    }

    /// For an entry whose change failed before anyone else could see it.
    pub fn retract(&self, id: &ContentId) -> Result<()> {
        fs::remove_file(self.entry_path(id)).cannot("remove", &self.entry_path(id))
    }

    /// Renames an entry that cannot be read, so that it no longer counts.
    pub fn set_aside(&self, id: &ContentId) -> Result<()> {
        let path = self.entry_path(id);
        fs::rename(&path, path.with_added_extension("damaged")).cannot("move", &path)
    }

    /// It opens no entry, so it is cheap enough to ask before every use of the store.
    pub fn entry_ids(&self) -> Result<BTreeSet<ContentId>> {
        let folder = self.entries_folder();
        let files = match fs::read_dir(&folder) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(BTreeSet::new()),
            files => files.cannot("read", &folder)?,
        };
        let mut ids = BTreeSet::new();
        for file in files {
            ids.extend(ContentId::of_file(&file.cannot("read", &folder)?.file_name()));
        }
        Ok(ids)
    }

    /// An entry of a later format is an error, since leaving it out could bring removed runs back.
    pub fn entry(&self, id: &ContentId) -> Result<Result<Entry, Lost>> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }

        let path = self.entry_path(id);
        let bytes = match files::read(&path, id)? {
            Ok(bytes) => bytes,
            Err(lost) => return Ok(Err(lost)),
        };
        if let Ok(Versioned { version }) = serde_json::from_slice(&bytes)
            && version > Entry::VERSION
        {
            let (path, latest) = (path.display(), Entry::VERSION);
            return Err(Error::other(format!(
                "{path} has format version {version}, and this Driftbook reads up to {latest}"
            ))
            .help("use a newer Driftbook; the file was not changed"));
        }
        Ok(serde_json::from_slice(&bytes).map_err(|_| Lost::Damaged(path)))
    }

    pub fn contents(&self) -> Result<Contents> {
        let (mut entries, mut unreadable) = (Vec::new(), Vec::new());
        for id in self.entry_ids()? {
            match self.entry(&id)? {
                Ok(entry) => entries.push((id, entry)),
                Err(lost) => unreadable.push((id, lost)),
            }
        }
        Ok(Contents::new(entries, unreadable))
    }
}
