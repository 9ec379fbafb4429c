//! One zip file with an investigation, its saved queries and every cell's result.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::Display,
    fs::File,
    io::{self, Read, Seek, Write},
    path::{Path, PathBuf},
};

use driftbook_model::{Error, IoContext, Remedy, Result, Work};
use driftbook_notebook::{Cell, Investigation, SavedQuery};
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use zip::{CompressionMethod, ZipArchive, ZipWriter, result::ZipError, write::SimpleFileOptions};

use super::{CellResult, Shown, is_fatal, pins::pin_id, reading::Reading};
use crate::{Exported, OpenInvestigation, Workbench, workspace::files};

const VERSION: u32 = 1;
const MANIFEST: &str = "driftbook.json";
const TEXT: &str = "investigation.md";
const MAX_TEXT_BYTES: u64 = 200_000_000;
const MAX_TABLE_BYTES: u64 = 8_000_000_000;

#[derive(Serialize, Deserialize)]
struct Manifest {
    version: u32,
    #[serde(default)]
    name: String,
    #[serde(default)]
    queries: Vec<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Unpacked {
    pub name: String,
    pub path: PathBuf,
    pub notes: Vec<String>,
}

struct Bundle<'a> {
    archive: ZipArchive<File>,
    path: &'a Path,
}

impl Bundle<'_> {
    fn damaged(&self, cause: impl Display) -> Error {
        Error::input(format!("{} is no whole bundle: {cause}", self.path.display()))
            .help(Remedy::Pack)
    }

    /// None where it has no such file.
    fn text(&mut self, name: &str) -> Result<Option<String>> {
        let text = match self.archive.by_name(name) {
            Err(ZipError::FileNotFound) => return Ok(None),
            Ok(file) if file.size() > MAX_TEXT_BYTES => Err(io::Error::other("it is too large")),
            file => file
                .map_err(io::Error::other)
                .and_then(|file| io::read_to_string(file.take(MAX_TEXT_BYTES))),
        };
        text.map(Some).map_err(|cause| self.damaged(format!("{name}: {cause}")))
    }

    fn needed(&mut self, name: &str) -> Result<String> {
        self.text(name)?.ok_or_else(|| self.damaged(format!("it lacks {name}")))
    }
}

impl Workbench {
    fn queries_of(&self, investigation: &Investigation) -> BTreeMap<String, String> {
        let read_by = |text: &str| {
            SavedQuery::parse(text)
                .map_or(Vec::new(), |query| query.with.into_iter().map(|(_, name)| name).collect())
        };
        let named = investigation.cells.iter().flat_map(|cell| match cell {
            Cell::Query { query, .. } => vec![query.clone()],
            Cell::Sql { sql, .. } => read_by(sql),
            _ => Vec::new(),
        });
        let (mut wanted, mut texts): (Vec<_>, _) = (named.collect(), BTreeMap::new());
        while let Some(name) = wanted.pop() {
            if let Some(text) = self.query_text(&name).ok().filter(|_| !texts.contains_key(&name)) {
                wanted.extend(read_by(&text));
                texts.insert(name, text);
            }
        }
        texts
    }

    /// In the bundle every cell is pinned. It pays for nothing, and a cell that has no result is reported.
    pub fn pack(&self, open: &OpenInvestigation, to: &Path, work: &Work) -> Result<Exported> {
        self.check_target(open, to)?;
        let (reading, mut packed) =
            (Reading::new(self, &open.investigation, work), open.investigation.clone());
        let (mut texts, mut tables, mut failures) = (BTreeMap::new(), BTreeSet::new(), Vec::new());
        for index in reading.runnable() {
            match reading.current(index) {
                Ok(result) => {
                    failures.extend(reading.gaps(open, index, &result));
                    let (id, json) = reading.frozen(result)?;
                    tables.extend(table_of(&json)?);
                    packed.cells[index] = packed.cells[index].clone().with_option("pin", Some(&id));
                    texts.insert(format!("pins/{id}.json"), json);
                }
                Err(error) if is_fatal(&error) => {
                    return Err(error);
                }
                Err(error) => failures.push(reading.in_cell(error, open, index)),
            }
        }
        let queries = self.queries_of(&open.investigation);
        let manifest = Manifest {
            version: VERSION,
            name: open.name.clone(),
            queries: queries.keys().cloned().collect(),
        };
        texts.extend(queries.into_iter().map(|(name, text)| (format!("queries/{name}.sql"), text)));
        texts.insert(
            MANIFEST.into(),
            serde_json::to_string_pretty(&manifest).map_err(Error::other)?,
        );
        texts.insert(TEXT.into(), packed.to_text(&files::read(&open.path)?.unwrap_or_default()));

        files::replace_with(to, |out| self.zip(&texts, &tables, out).cannot("write", to))?;
        Ok(Exported { files: vec![to.into()], failures })
    }

    /// `texts` are by their names in the bundle.
    fn zip(
        &self,
        texts: &BTreeMap<String, String>,
        tables: &BTreeSet<String>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let (mut archive, options) = (
            ZipWriter::new(tempfile::tempfile_in(self.workspace.data_folder())?),
            SimpleFileOptions::default(),
        );
        for (name, text) in texts {
            archive.start_file(name, options)?;
            archive.write_all(text.as_bytes())?;
        }
        for table in tables {
            archive.start_file(
                format!("results/{table}.parquet"),
                options.compression_method(CompressionMethod::Stored).large_file(true),
            )?;
            io::copy(
                &mut self.workspace.results().bytes(table).map_err(io::Error::other)?,
                &mut archive,
            )?;
        }
        let mut whole = archive.finish()?;
        whole.rewind()?;
        io::copy(&mut whole, out).map(drop)
    }

    /// It overwrites nothing, and reads only the files that the investigation names, each checked against its own name.
    /// The investigation is written last, so a bundle that is refused shows nowhere.
    pub fn unpack(&self, path: &Path, work: &Work) -> Result<Unpacked> {
        let archive = ZipArchive::new(File::open(path).cannot("read", path)?);
        let archive = archive.map_err(|cause| {
            Error::input(format!("{} is no whole bundle: {cause}", path.display()))
        })?;
        let mut bundle = Bundle { archive, path };
        let manifest: Manifest = serde_json::from_str(&bundle.needed(MANIFEST)?)
            .map_err(|cause| bundle.damaged(cause))?;
        if manifest.version > VERSION {
            return Err(Error::input(format!(
                "{} has format version {}, from a newer Driftbook",
                path.display(),
                manifest.version
            ))
            .help("upgrade to open it"));
        }
        let (text, stem) = (bundle.needed(TEXT)?, files::slug(&manifest.name, "-"));
        let query = |name: &String| {
            Ok((
                files::named(&self.workspace.queries_folder(), name, "sql")
                    .map_err(|error| error.within(path.display()))?,
                bundle.needed(&format!("queries/{name}.sql"))?,
            ))
        };
        let queries = manifest.queries.iter().map(query).collect::<Result<Vec<_>>>()?;

        for id in Investigation::parse(&text).cells.iter().filter_map(|cell| cell.option("pin")) {
            work.check()?;
            self.unpack_pin(&mut bundle, id)?;
        }
        let mut notes = Vec::new();
        for (name, (own_path, text)) in manifest.queries.iter().zip(queries) {
            let path = match self.query_text(name) {
                Ok(known) if known == text => continue,
                Ok(_) => {
                    let aside = format!("{stem}-bundle/{name}");
                    notes.push(format!(
                        "The query {name} here differs, and stays. The bundle's is {aside}, \
                         but a cell that is run again or compared with its pin takes yours."
                    ));
                    files::named(&self.workspace.queries_folder(), &aside, "sql")?
                }
                Err(_) => own_path,
            };
            files::create_unless_present(self.checked_inside(&path)?, &text)?;
        }
        self.checked_inside(&self.workspace.investigations_folder())?;
        let made = self.add_investigation_file(&stem, &text, work)?;
        Ok(Unpacked { name: made.name, path: made.path, notes })
    }

    /// With its table. A pin that the bundle lacks is passed over.
    fn unpack_pin(&self, bundle: &mut Bundle, id: &str) -> Result<()> {
        let Some(json) = bundle.text(&format!("pins/{id}.json"))? else { return Ok(()) };
        if pin_id(&json) != id {
            return Err(bundle.damaged(format!("the pinned result {id} was changed")));
        }
        if let Some(table) = table_of(&json).map_err(|error| bundle.damaged(error))? {
            let file =
                bundle.archive.by_name(&format!("results/{table}.parquet")).map_err(Error::input);
            let received = file.and_then(|file| {
                self.workspace.results().receive(&table, &mut file.take(MAX_TABLE_BYTES))
            });
            received.map_err(|error| bundle.damaged(error))?;
        }
        files::create_unless_present(&self.pin_path(id)?, &json).map(drop)
    }

    /// A cloned workspace may have a link where a folder is expected.
    fn checked_inside<'a>(&self, path: &'a Path) -> Result<&'a Path> {
        let root = self.root().canonicalize().cannot("open", self.root())?;
        match path
            .ancestors()
            .find_map(|part| part.canonicalize().ok())
            .is_some_and(|real| real.starts_with(root))
        {
            true => Ok(path),
            false => Err(Error::input(format!(
                "{} leads out of the workspace, so nothing is unpacked there",
                path.display()
            ))),
        }
    }
}

fn table_of(pin: &str) -> Result<Option<String>> {
    match serde_json::from_str::<CellResult>(pin).map_err(Error::input)?.shown {
        Shown::Table { answer } => Ok(Some(answer.result)),
        _ => Ok(None),
    }
}
