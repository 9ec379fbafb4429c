//! One file of the archive: its name, and writing and reading it.

use std::{
    ffi::OsStr,
    fmt,
    fs::{self, File},
    io::{self, ErrorKind, Read, Write},
    path::{Path, PathBuf},
};

use driftbook_model::{Error, IoContext, Result, units::quantity};
use serde::{Deserialize, Serialize};

const ID_DIGITS: usize = 32;
const EXTENSION: &str = ".zst";
/// The fastest of zstd's usual levels. An import waits for it.
const LEVEL: i32 = 1;

/// The first 32 hexadecimal digits of the BLAKE3 digest of a file's bytes before compression.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct ContentId(String);

impl ContentId {
    fn of(bytes: &[u8]) -> Self {
        Self(blake3::hash(bytes).to_hex()[..ID_DIGITS].into())
    }

    pub(crate) fn of_file(name: &OsStr) -> Option<Self> {
        name.to_str()?.strip_suffix(EXTENSION)?.to_owned().try_into().ok()
    }

    pub(crate) fn file_name(&self) -> String {
        format!("{}{EXTENSION}", self.0)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for ContentId {
    type Error = &'static str;

    /// An id becomes a path, so nothing else may pass for one.
    fn try_from(text: String) -> Result<Self, Self::Error> {
        let is_id = text.len() == ID_DIGITS && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_id.then_some(Self(text)).ok_or("an id has 32 hexadecimal digits")
    }
}

/// A file that is compressed and named, and not written yet.
#[derive(Debug)]
pub struct Packed {
    pub id: ContentId,
    compressed: Vec<u8>,
}

impl Packed {
    pub fn new(bytes: &[u8]) -> Result<Self> {
        let mut compressed = zstd::bulk::compress(bytes, LEVEL).map_err(Error::other)?;
        compressed.shrink_to_fit();
        Ok(Self { id: ContentId::of(bytes), compressed })
    }

    pub fn json(value: &impl Serialize) -> Result<Self> {
        Self::new(&serde_json::to_vec(value).map_err(Error::other)?)
    }

    /// A file from elsewhere, which may unpack to `limit` bytes. The error completes a sentence that starts with its name.
    pub fn checked(id: &ContentId, compressed: Vec<u8>, limit: u64) -> Result<Self, String> {
        let mut digest = blake3::Hasher::new();
        let length = zstd::Decoder::with_buffer(compressed.as_slice())
            .and_then(|content| io::copy(&mut content.take(limit + 1), &mut digest));
        match length {
            _ if compressed.len() as u64 > limit => Err(Self::too_large(limit)),
            Ok(length) if length > limit => Err(Self::too_large(limit)),
            Ok(_) if digest.finalize().to_hex()[..ID_DIGITS] == id.0 => {
                Ok(Self { id: id.clone(), compressed })
            }
            _ => Err("does not match its digest".into()),
        }
    }

    pub fn too_large(limit: u64) -> String {
        format!("is over the limit of {}", quantity(limit as f64, "B"))
    }

    pub fn unpack(&self) -> Result<Vec<u8>, String> {
        zstd::decode_all(self.compressed.as_slice())
            .map_err(|cause| format!("cannot be unpacked: {cause}"))
    }

    /// In bytes, compressed.
    pub fn size(&self) -> u64 {
        self.compressed.len() as u64
    }

    /// The file is there whole or not at all. A damaged one is replaced.
    pub(crate) fn write(&self, path: &Path) -> Result<()> {
        if fs::read(path).is_ok_and(|bytes| bytes == self.compressed) {
            return Ok(());
        }
        let folder = path.parent().unwrap_or(path);
        fs::create_dir_all(folder).cannot("create", folder)?;
        // Made like any other file, so that it gets the usual permissions and not a temporary file's.
        let file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path));
        let mut file = file.cannot("write", path)?;
        let written = file.as_file_mut().write_all(&self.compressed);
        written.and_then(|()| file.as_file().sync_data()).cannot("write", path)?;
        file.persist(path).map(drop).map_err(|failure| failure.error).cannot("write", path)
    }
}

/// A file that will never read again. Any other failure, such as a lack of permission, is an ordinary error.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Lost {
    Missing(PathBuf),
    Damaged(PathBuf),
}

impl fmt::Display for Lost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing(path) => write!(f, "{} is missing", path.display()),
            Self::Damaged(path) => write!(f, "{} is damaged", path.display()),
        }
    }
}

pub(crate) fn read(path: &Path, id: &ContentId) -> Result<Result<Vec<u8>, Lost>> {
    let compressed = match fs::read(path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => {
            return Ok(Err(Lost::Missing(path.into())));
        }
        bytes => bytes.cannot("read", path)?,
    };
    let bytes = zstd::decode_all(compressed.as_slice()).ok();
    Ok(bytes.filter(|bytes| ContentId::of(bytes) == *id).ok_or_else(|| Lost::Damaged(path.into())))
}
