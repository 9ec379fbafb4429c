//! Which files an import covers, and their bytes.

use std::{
    collections::HashSet,
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
};

use driftbook_archive::Original;
use driftbook_formats::{Conversion, HEAD_BYTES, MAX_BYTES, is_archive, may_be_result};
use driftbook_model::{Digest, Error, IoContext, Result, Time, Work, units::quantity};
use walkdir::WalkDir;

use super::{ImportDiagnostics, originals::KeptFiles};
use crate::workspace::files::relative_name;

#[derive(Clone, Default)]
pub struct Input {
    /// None is standard input.
    path: Option<PathBuf>,
    /// Its name within what was imported.
    pub name: String,
    /// Whether it was met in a folder, and not named by the user.
    pub was_found: bool,
    pub size: u64,
    pub modified: Option<Time>,
    /// Once it has been read for storing.
    pub originals: Option<KeptFiles>,
    symbols: Symbols,
}

#[derive(Clone, Default)]
enum Symbols {
    #[default]
    Beside,
    Archived(Option<Vec<u8>>),
}

/// In the order given, and by name within a folder.
pub fn list(
    paths: &[PathBuf],
    diagnostics: &mut ImportDiagnostics,
    work: &Work,
) -> Result<Vec<Input>> {
    let mut inputs = Vec::new();
    for path in paths {
        if path == Path::new("-") {
            inputs.push(Input { name: "stdin".into(), ..Input::default() });
            continue;
        }
        let is_private = |entry: &walkdir::DirEntry| {
            entry.depth() > 0 && (entry.file_name() == ".git" || entry.file_name() == ".driftbook")
        };
        for entry in WalkDir::new(path)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(|entry| !is_private(entry))
        {
            work.check()?;
            let (file, was_found) = match entry {
                Ok(entry) if entry.file_type().is_dir() => continue,
                Ok(entry) => (entry.path().to_owned(), entry.depth() > 0),
                Err(cause) => {
                    let place = cause.path().unwrap_or(path).display().to_string();
                    let cause = cause.io_error().map_or(cause.to_string(), ToString::to_string);
                    diagnostics.broken.push(Error::input(format!("cannot read {place}: {cause}")));
                    continue;
                }
            };
            let metadata = fs::metadata(&file).ok();
            if !was_found && metadata.as_ref().is_some_and(fs::Metadata::is_dir) {
                continue;
            }
            // A pipe that the user names is read. One met in a folder could wait for ever.
            if was_found && !metadata.as_ref().is_some_and(fs::Metadata::is_file) {
                diagnostics.skipped.push(file.display().to_string());
                continue;
            }
            inputs.push(Input {
                name: relative_name(
                    &file,
                    if was_found { path } else { path.parent().unwrap_or(path) },
                ),
                was_found,
                size: metadata.as_ref().map_or(0, fs::Metadata::len),
                modified: metadata
                    .and_then(|metadata| Time::from_system(metadata.modified().ok()?)),
                path: Some(file),
                ..Input::default()
            });
        }
    }
    tell_namesakes_apart(&mut inputs);
    Ok(inputs)
}

/// A shell's pattern such as `results/*/junit.xml` gives files of one name. They get the names that they would have
/// in their common folder.
fn tell_namesakes_apart(inputs: &mut Vec<Input>) {
    let mut paths = HashSet::new();
    inputs.retain(|input| paths.insert(input.path.clone()));
    if inputs.iter().map(|input| &input.name).collect::<HashSet<_>>().len() == inputs.len() {
        return;
    }
    let first = paths.iter().flatten().next().cloned().unwrap_or_default();
    let holds_all = |folder: &&Path| paths.iter().flatten().all(|path| path.starts_with(folder));
    let common = first.ancestors().skip(1).find(holds_all).unwrap_or(Path::new(""));
    for input in inputs {
        if let Some(path) = &input.path {
            input.name = relative_name(path, common);
        }
    }
}

impl Input {
    pub fn archived(original: &Original, symbols: Option<Vec<u8>>) -> Self {
        Self {
            path: Some(original.path.clone().into()),
            name: original.name.clone(),
            was_found: original.was_found,
            symbols: Symbols::Archived(symbols),
            ..Self::default()
        }
    }

    pub fn path_digest(&self) -> Option<String> {
        let path = std::path::absolute(self.path.as_ref()?).ok()?;
        Some(Digest::of("path").and(path.as_os_str().as_encoded_bytes()).id())
    }

    /// A file within this archive. It has no bytes of its own to read.
    pub fn member(&self, name: &str) -> Self {
        let path = Some(format!("{}/{name}", self.place()).into());
        Self { path, name: format!("{}/{name}", self.name), was_found: true, ..self.clone() }
    }

    /// What samply writes beside `profile.json.gz`: `profile.json.syms.json`, or `profile.syms.json`.
    pub fn symbols(&self) -> Option<Vec<u8>> {
        if let Symbols::Archived(symbols) = &self.symbols {
            return symbols.clone();
        }
        let once = self.path.as_ref().filter(|_| self.name.contains(".json"))?.with_extension("");
        [once.with_added_extension("syms.json"), once.with_extension("syms.json")]
            .iter()
            .find_map(|path| fs::read(path).ok())
    }

    pub fn is_standard_input(&self) -> bool {
        self.path.is_none()
    }

    /// As the user would look for it.
    pub fn place(&self) -> String {
        self.path.as_ref().map_or("standard input".into(), |path| path.display().to_string())
    }

    /// The folder that holds it, with forward slashes, and its own name.
    pub fn folder_and_file(&self) -> (String, String) {
        let place = self.place().replace('\\', "/");
        let (folder, file) = place.rsplit_once('/').unwrap_or(("", &place));
        (folder.into(), file.into())
    }

    /// None for a found file whose first bytes show that it is no result. Of a file that must be converted, only those.
    pub fn bytes(&self) -> Result<Option<Vec<u8>>> {
        let place = PathBuf::from(self.place());
        let mut source: Box<dyn Read> = match &self.path {
            Some(path) => Box::new(File::open(path).cannot("read", path)?),
            None => Box::new(io::stdin()),
        };
        let mut bytes = Vec::new();
        source.by_ref().take(HEAD_BYTES as u64).read_to_end(&mut bytes).cannot("read", &place)?;
        if Conversion::of(&bytes).is_some() && !is_archive(&bytes) {
            return Ok(Some(bytes));
        }
        if self.was_found && !may_be_result(&bytes) {
            return Ok(None);
        }
        let most = MAX_BYTES;
        if self.size <= most {
            bytes.reserve(self.size as usize);
            source.take(most).read_to_end(&mut bytes).cannot("read", &place)?;
        }
        if self.size.max(bytes.len() as u64) > most {
            let message = format!(
                "{} is larger than the limit of {}",
                place.display(),
                quantity(most as f64, "B")
            );
            return Err(Error::input(message).help("split it, or move it out of the folder"));
        }
        Ok(Some(bytes))
    }
}
