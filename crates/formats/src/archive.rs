//! Tar and zip archives. Their members are read in memory, so no name in one is ever a path on disk.

use std::{
    borrow::Cow,
    fmt,
    io::{Cursor, Read},
};

use crate::{
    Fault, MAX_BYTES,
    compression::expand_in,
    limits::{Room, past, past_bytes},
};

/// Archives are opened this many deep, the outermost included.
pub const MAX_NESTED: usize = 2;
const MAX_MEMBERS: usize = 200_000;
/// Of a long name or other extension in a tar, which its library reads whole.
const MAX_HEADER_BYTES: u64 = 1_000_000;
/// No file system has a longer path.
const MAX_NAME_BYTES: usize = 4096;

fn is_zip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"PK\x05\x06")
}

pub fn is_archive(bytes: &[u8]) -> bool {
    is_zip(bytes) || bytes.get(257..262) == Some(b"ustar")
}

fn damaged(cause: impl fmt::Display) -> Fault {
    Fault::new(format!("the archive is damaged or cut short ({cause})"))
}

fn name_of(path: &[u8]) -> Result<String, Fault> {
    match path.len() {
        ..=MAX_NAME_BYTES => Ok(String::from_utf8_lossy(path).into_owned()),
        _ => Err(past("a member's name is longer", MAX_NAME_BYTES, "bytes")),
    }
}

type Files<'a> = Vec<(String, Cow<'a, [u8]>)>;

/// One archive's share of the limits, which those within it use up too.
struct Unpacking {
    room: Room,
    members: usize,
}

impl Unpacking {
    fn count(&mut self, members: usize) -> Result<(), Fault> {
        self.members += members;
        self.check()
    }

    fn check(&self) -> Result<(), Fault> {
        if self.members > MAX_MEMBERS {
            return Err(past("it holds more", MAX_MEMBERS, "files")
                .help("unpack it, and import the folder"));
        }
        self.room.check()
    }

    fn tar<'a>(&mut self, bytes: &'a [u8]) -> Result<Files<'a>, Fault> {
        let mut archive = tar::Archive::new(Cursor::new(bytes));
        for entry in archive.entries_with_seek().map_err(damaged)?.raw(true).map_while(Result::ok) {
            let kind = entry.header().entry_type();
            let is_header =
                kind.is_gnu_longname() || kind.is_gnu_longlink() || kind.is_pax_local_extensions();
            if is_header && entry.size() > MAX_HEADER_BYTES {
                return Err(past_bytes("a member's header is larger", MAX_HEADER_BYTES));
            }
        }
        let mut files = Vec::new();
        for entry in tar::Archive::new(bytes).entries().map_err(damaged)? {
            let entry = entry.map_err(damaged)?;
            if entry.header().entry_type().is_file() {
                let name = name_of(&entry.path_bytes())?;
                self.room.take(name.len() as u64)?;
                self.count(1)?;
                let content = (bytes.get(entry.raw_file_position() as usize..))
                    .and_then(|rest| rest.get(..entry.size() as usize))
                    .ok_or_else(|| damaged(format_args!("{name} ends early")))?;
                files.push((name, content.into()));
            }
        }
        Ok(files)
    }

    fn zip(&mut self, bytes: &[u8]) -> Result<Files<'static>, Fault> {
        // The library reads the whole directory before it can be asked how long that is.
        if memchr::memmem::find_iter(bytes, b"PK\x01\x02").nth(MAX_MEMBERS).is_some() {
            return self.count(MAX_MEMBERS + 1).map(|()| Vec::new());
        }
        let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        self.count(archive.len())?;
        for index in 0..archive.len() {
            self.room.take(archive.by_index_raw(index).map_err(damaged)?.size())?;
        }
        let mut files = Vec::new();
        for index in 0..archive.len() {
            let member = archive.by_index(index).map_err(damaged)?;
            if member.is_file() {
                let name = name_of(member.name_raw())?;
                // An archive may lie about a size, so no more than that is read.
                let size = member.size();
                let mut content = Vec::with_capacity(size as usize);
                if member.take(size + 1).read_to_end(&mut content).map_err(damaged)? as u64 != size
                {
                    return Err(damaged(format_args!("{name} is not of its stated size")));
                }
                files.push((name, content.into()));
            }
        }
        Ok(files)
    }

    /// Each member is also unpacked once and let go, to learn what all come to before any is read.
    fn open<'a>(&mut self, bytes: &'a [u8], depth: usize) -> Result<Files<'a>, Fault> {
        let files = if is_zip(bytes) { self.zip(bytes) } else { self.tar(bytes) }?;
        for (_, content) in &files {
            // Damage is the member's own, and is reported when it is read.
            if let Ok(content) = expand_in(content, &mut self.room)
                && is_archive(&content)
                && depth < MAX_NESTED
            {
                drop(self.open(&content, depth + 1));
            }
            self.check()?;
        }
        Ok(files)
    }
}

/// The name and the bytes of each ordinary file, by name. It fails if those, once they are unpacked in
/// their turn, would pass a limit together.
pub fn members(bytes: &[u8]) -> Result<Vec<(String, Vec<u8>)>, Fault> {
    let mut unpacking = Unpacking { room: Room::of(MAX_BYTES), members: 0 };
    unpacking.room.take(bytes.len() as u64)?;
    let mut files: Vec<(String, _)> = (unpacking.open(bytes, 1)?.into_iter())
        // macOS adds a file of its own for each of the user's.
        .filter(|(name, _)| !name.starts_with("__MACOSX/"))
        .map(|(name, content)| {
            (name.replace('\\', "/").trim_start_matches("./").into(), content.into_owned())
        })
        .collect();
    files.sort_by(|one, other| one.0.cmp(&other.0));
    Ok(files)
}
