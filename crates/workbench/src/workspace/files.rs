//! Reading and writing the files that people keep, so that a crash never leaves half of one.

use std::{
    fs::{self, File},
    io::{BufWriter, ErrorKind, Write},
    path::{Component, Path, PathBuf},
};

use driftbook_formats::{DecodedText, decode_text};
use driftbook_model::{Digest, Error, IoContext, Result};
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;
use toml_edit::DocumentMut;
use walkdir::WalkDir;

/// `None` where there is no such file. UTF-16 is read too, when it has its byte order mark.
pub fn read(path: &Path) -> Result<Option<String>> {
    let bytes = match fs::read(path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
        bytes => bytes.cannot("read", path)?,
    };
    let DecodedText { text, encoding, has_bom, is_damaged } = decode_text(&bytes);
    // These files are written back, and a wrong guess at the encoding would then stay in them.
    if is_damaged || !(has_bom || encoding == "UTF-8") {
        let (text, encoding) =
            if has_bom { (text, encoding) } else { (String::from_utf8_lossy(&bytes), "UTF-8") };
        let line = text.split('\u{fffd}').next().unwrap_or_default().matches('\n').count() + 1;
        let message = format!("{}, line {line}: this is not {encoding}", path.display());
        return Err(Error::input(message).help("save the file as UTF-8"));
    }
    Ok(Some(if has_bom { format!("\u{feff}{text}") } else { text.into() }))
}

/// A missing file reads as an empty one.
pub fn read_toml<T: DeserializeOwned>(path: &Path) -> Result<T> {
    parse_toml(path, &read(path)?.unwrap_or_default())
}

/// Changes a file that reads as a `T`, and keeps its comments and its layout.
pub fn edit_toml<T: DeserializeOwned>(
    path: &Path,
    change: impl FnOnce(&mut DocumentMut),
) -> Result<()> {
    let text = read(path)?.unwrap_or_default();
    parse_toml::<T>(path, &text)?;
    let text = text.trim_start_matches('\u{feff}');
    let (heading, rest) = text.split_at(heading_length(text));
    let mut document: DocumentMut = rest.parse().map_err(Error::input)?;
    change(&mut document);
    let parts = [heading.trim_end().to_owned(), document.to_string().trim_start().to_owned()];
    let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    rewrite(path, &format!("{}\n", parts.join("\n\n").trim_end()))
}

/// Of the comments that open a file and stand apart from its first entry. They must not go when that entry does.
fn heading_length(text: &str) -> usize {
    let (mut end, mut heading) = (0, 0);
    for line in text.split_inclusive('\n') {
        end += line.len();
        match line.trim() {
            "" => heading = end,
            line if line.starts_with('#') => (),
            _ => return heading,
        }
    }
    end
}

fn parse_toml<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T> {
    toml_edit::de::from_str(text).map_err(|cause| {
        let before = cause.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        let line = before.matches('\n').count() + 1;
        Error::input(format!("{}, line {line}: {}", path.display(), cause.message().trim()))
    })
}

fn staged(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<NamedTempFile> {
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    fs::create_dir_all(folder).cannot("create", folder)?;
    // Made like any other file, so that it gets the usual permissions and not a temporary file's.
    let file = tempfile::Builder::new()
        .prefix(".driftbook-")
        .make_in(folder, |path| File::create_new(path));
    let file = file.cannot("write", path)?;
    let mut out = BufWriter::with_capacity(1 << 16, file.as_file());
    fill(&mut out)?;
    out.flush().and_then(|()| file.as_file().sync_all()).cannot("write", path)?;
    drop(out);
    Ok(file)
}

/// The file changes all at once, or not at all.
pub fn replace_with(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let file = staged(path, fill)?;
    if let Ok(old) = fs::metadata(path) {
        if !old.is_file() {
            return Err(Error::input(format!("cannot write {}: it is not a file", path.display())));
        }
        file.as_file().set_permissions(old.permissions()).cannot("write", path)?;
    }
    file.persist(path).map(drop).map_err(|failure| failure.error).cannot("write", path)
}

pub fn replace(path: &Path, text: &str) -> Result<()> {
    replace_with(path, |out| out.write_all(text.as_bytes()).cannot("write", path))
}

/// For a file that was read and edited. A link to it stays a link.
pub fn rewrite(path: &Path, text: &str) -> Result<()> {
    let linked = path.is_symlink().then(|| path.canonicalize().ok()).flatten();
    replace(linked.as_deref().unwrap_or(path), text)
}

/// Says whether it made the file.
pub fn create_unless_present(path: &Path, text: &str) -> Result<bool> {
    if path.exists() {
        return Ok(false);
    }
    let file = staged(path, |out| out.write_all(text.as_bytes()).cannot("write", path))?;
    match file.persist_noclobber(path) {
        Err(failure) if failure.error.kind() == ErrorKind::AlreadyExists => Ok(false),
        made => made.map(|_| true).map_err(|failure| failure.error).cannot("write", path),
    }
}

/// The file that `name` stands for within `folder`.
pub fn named(folder: &Path, name: &str, extension: &str) -> Result<PathBuf> {
    within(folder, name).map(|_| folder.join(format!("{name}.{extension}")))
}

/// No name leads out of the folder.
pub fn within(folder: &Path, name: &str) -> Result<PathBuf> {
    let is_inside = Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
    if name.is_empty() || !is_inside {
        return Err(Error::input(format!("\"{name}\" is not a name within {}", folder.display())));
    }
    Ok(folder.join(name))
}

/// The name and path of every file under `folder` that has this extension, by name.
pub fn list(folder: &Path, extension: &str) -> Vec<(String, PathBuf)> {
    let paths = WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .flatten()
        .map(|entry| entry.into_path());
    let paths =
        paths.filter(|path| path.is_file() && path.extension().is_some_and(|own| own == extension));
    paths.map(|path| (relative_name(&path.with_extension(""), folder), path)).collect()
}

/// With forward slashes on every system.
pub fn relative_name(path: &Path, folder: &Path) -> String {
    let parts = path.strip_prefix(folder).unwrap_or(path).iter().map(|part| part.to_string_lossy());
    parts.collect::<Vec<_>>().join("/")
}

/// A file name made from any text: its words in lower case, joined by `separator`.
pub fn slug(text: &str, separator: &str) -> String {
    let text: String = text.to_lowercase().chars().take(60).collect();
    let words =
        text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(separator)
}

/// Changes whenever one of these files may have.
pub fn stamp(paths: impl IntoIterator<Item = PathBuf>) -> String {
    let state = |path: PathBuf| {
        let metadata = fs::metadata(&path).ok();
        format!(
            "{path:?} {:?}",
            metadata.map(|metadata| (metadata.len(), metadata.modified().ok()))
        )
    };
    Digest::of("stamp").and_all(paths.into_iter().map(state)).id()
}
