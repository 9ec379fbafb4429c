//! Tar and zip archives. Their members are read in memory, so no name in one is ever a path on disk.

use std::io::{self, Cursor, Read};

use crate::{Fault, MAX_BYTES};

const MOST_MEMBERS: usize = 200_000;

fn is_zip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"PK\x05\x06")
}

pub fn is_archive(bytes: &[u8]) -> bool {
    is_zip(bytes) || bytes.get(257..262) == Some(b"ustar")
}

#[derive(Default)]
struct Members {
    files: Vec<(String, Vec<u8>)>,
    bytes: u64,
}

impl Members {
    /// An archive may lie about a size, so no more than that is read.
    fn add(&mut self, name: &str, size: u64, member: impl Read) -> io::Result<()> {
        self.bytes = self.bytes.saturating_add(size);
        if self.bytes > MAX_BYTES || self.files.len() == MOST_MEMBERS {
            return Err(io::Error::other(format!(
                "it holds more than the limit of {MAX_BYTES} bytes or {MOST_MEMBERS} files"
            )));
        }
        let mut content = Vec::new();
        if member.take(size + 1).read_to_end(&mut content)? as u64 != size {
            return Err(io::Error::other(format!("{name} is cut short")));
        }
        // macOS adds a file of its own for each of the user's.
        if !name.starts_with("__MACOSX/") {
            self.files.push((name.replace('\\', "/").trim_start_matches("./").into(), content));
        }
        Ok(())
    }

    fn of_tar(&mut self, bytes: &[u8]) -> io::Result<()> {
        for entry in tar::Archive::new(bytes).entries()? {
            let entry = entry?;
            if entry.header().entry_type().is_file() {
                let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
                self.add(&name, entry.size(), entry)?;
            }
        }
        Ok(())
    }

    fn of_zip(&mut self, bytes: &[u8]) -> io::Result<()> {
        let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
        for index in 0..archive.len() {
            let member = archive.by_index(index)?;
            if member.is_file() {
                let name = String::from_utf8_lossy(member.name_raw()).into_owned();
                self.add(&name, member.size(), member)?;
            }
        }
        Ok(())
    }
}

/// The name and the bytes of each ordinary file, by name.
pub fn members(bytes: &[u8]) -> Result<Vec<(String, Vec<u8>)>, Fault> {
    let mut members = Members::default();
    let read = if is_zip(bytes) { members.of_zip(bytes) } else { members.of_tar(bytes) };
    read.map_err(|cause| Fault::new(format!("the archive is damaged or too large: {cause}")))?;
    members.files.sort_by(|one, other| one.0.cmp(&other.0));
    Ok(members.files)
}
