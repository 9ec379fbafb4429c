//! Tar archives. Their members are read in memory, so no name in one is ever a path on disk.

use std::io::{self, Read};

use crate::Fault;

pub fn is_archive(bytes: &[u8]) -> bool {
    bytes.get(257..262) == Some(b"ustar")
}

/// The name and the bytes of each ordinary file.
pub fn members(bytes: &[u8]) -> Result<Vec<(String, Vec<u8>)>, Fault> {
    let (mut archive, mut members) = (tar::Archive::new(bytes), Vec::new());
    let mut read = || {
        for entry in archive.entries()? {
            let mut entry = entry?;
            if entry.header().entry_type().is_file() {
                let (name, mut content) =
                    (String::from_utf8_lossy(&entry.path_bytes()).into_owned(), Vec::new());
                if entry.read_to_end(&mut content)? as u64 != entry.size() {
                    return Err(io::Error::other(format!("{name} is cut short")));
                }
                members.push((name.trim_start_matches("./").into(), content));
            }
        }
        Ok(())
    };
    read().map_err(|cause: io::Error| Fault::new(format!("the archive is damaged: {cause}")))?;
    Ok(members)
}
