//! One zip file with an investigation, its saved queries and tables, and every cell's result.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::Display,
    fs::File,
    io::{self, Read, Seek, Write},
    path::{Path, PathBuf},
};

use driftbook_formats::MAX_BYTES;
use driftbook_model::{Error, IoContext, Remedy, Result, Work};
use driftbook_notebook::{Cell, Investigation};
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use zip::{CompressionMethod, ZipArchive, ZipWriter, write::SimpleFileOptions};

use super::{
    CellResult, Shown,
    bundled_tables::{BundledTable, with_tables_renamed},
    is_fatal,
    pins::pin_id,
    reading::Reading,
    renaming::{queries_named_by, read_by, rename_queries, with_queries_renamed},
};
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
    #[serde(default)]
    tables: Vec<BundledTable>,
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

    /// A file of more than `most` bytes is refused.
    fn read<T>(
        &mut self,
        name: &str,
        most: u64,
        read: impl FnOnce(&mut dyn Read) -> io::Result<T>,
    ) -> Result<T> {
        let content = match self.archive.by_name(name) {
            Ok(file) if file.size() > most => Err(io::Error::other("it is too large")),
            file => file.map_err(io::Error::other).and_then(|file| read(&mut file.take(most))),
        };
        content.map_err(|cause| self.damaged(format!("{name}: {cause}")))
    }

    /// None where it has no such file.
    fn text(&mut self, name: &str) -> Result<Option<String>> {
        let found = self.archive.index_for_name(name);
        found.map(|_| self.read(name, MAX_TEXT_BYTES, |file| io::read_to_string(file))).transpose()
    }

    fn own_table(&mut self, table: &BundledTable) -> Result<Vec<u8>> {
        let (name, mut bytes) = (format!("tables/{}", table.file), Vec::new());
        self.read(&name, MAX_BYTES, |file| file.read_to_end(&mut bytes)).map(|_| bytes)
    }

    fn needed(&mut self, name: &str) -> Result<String> {
        self.text(name)?.ok_or_else(|| self.damaged(format!("it lacks {name}")))
    }
}

impl Workbench {
    fn queries_of(&self, investigation: &Investigation) -> BTreeMap<String, String> {
        let named = investigation.cells.iter().flat_map(queries_named_by);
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
        let cells = open.investigation.cells.iter().filter_map(|cell| match cell {
            Cell::Sql { sql, .. } => Some(sql),
            _ => None,
        });
        let (own_tables, paths): (Vec<_>, Vec<_>) =
            self.tables_read_by(cells.chain(queries.values()))?.into_iter().unzip();
        let copied =
            own_tables.iter().map(|own| format!("tables/{}", own.file)).zip(paths).collect();
        let manifest = Manifest {
            version: VERSION,
            name: open.name.clone(),
            queries: queries.keys().cloned().collect(),
            tables: own_tables,
        };
        texts.extend(queries.into_iter().map(|(name, text)| (format!("queries/{name}.sql"), text)));
        texts.insert(
            MANIFEST.into(),
            serde_json::to_string_pretty(&manifest).map_err(Error::other)?,
        );
        texts.insert(TEXT.into(), packed.to_text(&files::read(&open.path)?.unwrap_or_default()));

        files::replace_with(to, |out| self.zip(&texts, &copied, &tables, out).cannot("write", to))?;
        Ok(Exported { files: vec![to.into()], failures })
    }

    /// `texts` and the `copied` files are by their names in the bundle.
    fn zip(
        &self,
        texts: &BTreeMap<String, String>,
        copied: &BTreeMap<String, PathBuf>,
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
        for (name, path) in copied {
            archive.start_file(name, options)?;
            io::copy(&mut File::open(path)?, &mut archive)?;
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
        let place = |table| {
            let placed = self.place_table(table, bundle.own_table(table)?);
            placed.map_err(|error| error.within(path.display()))
        };
        let placements = manifest.tables.iter().map(place).collect::<Result<Vec<_>>>()?;
        let mut notes: Vec<_> = placements.iter().filter_map(|own| own.note()).collect();
        let query = |name: &String| {
            self.query_path(name).map_err(|error| error.within(path.display()))?;
            let text = bundle.needed(&format!("queries/{name}.sql"))?;
            Ok((name.clone(), with_tables_renamed(&text, &placements)))
        };
        let queries = manifest.queries.iter().map(query).collect::<Result<BTreeMap<_, _>>>()?;

        let sent = Investigation::parse(&text);
        for id in sent.cells.iter().filter_map(|cell| cell.option("pin")) {
            work.check()?;
            self.unpack_pin(&mut bundle, id)?;
        }
        placements.iter().try_for_each(|placement| self.unpack_table(placement))?;
        let aside = self.unpack_queries(&queries, &stem)?;
        let mut received = sent.clone();
        for cell in &mut received.cells {
            if let Cell::Sql { sql, .. } = cell {
                *sql = with_tables_renamed(sql, &placements);
            }
        }
        rename_queries(&mut received, &aside);
        let reading = Reading::new(self, &sent, work);
        let is_redirected: Vec<_> = (0..sent.cells.len())
            .map(|at| {
                reading.with_upstream(at).any(|cell| received.cells[cell] != sent.cells[cell])
            })
            .collect();
        // A pin that was stale when it was packed says so itself.
        self.carry_pins(
            &mut received,
            &|index, _| is_redirected[index] || !notes.is_empty(),
            work,
        )?;

        self.checked_inside(&self.workspace.investigations_folder())?;
        let made = self.add_investigation_file(&stem, &received.to_text(&text), work)?;
        notes.extend(aside.iter().map(|(name, aside)| {
            format!(
                "Your query {name} differs from the bundle's, and stays. Its cells read {aside}."
            )
        }));
        Ok(Unpacked { name: made.name, path: made.path, notes })
    }

    fn has_other_query(&self, name: &str, text: &str) -> bool {
        match self.query_text(name) {
            Ok(known) => known != text,
            Err(_) => self.query_path(name).is_ok_and(|path| path.exists()),
        }
    }

    /// A query that differs from the one here, or reads one that does, goes into a folder. Gives those, with their new names.
    fn unpack_queries(
        &self,
        queries: &BTreeMap<String, String>,
        stem: &str,
    ) -> Result<BTreeMap<String, String>> {
        let mut differing = BTreeSet::new();
        while let Some((name, _)) = queries.iter().find(|(name, text)| {
            !differing.contains(*name)
                && (self.has_other_query(name, text)
                    || read_by(text).iter().any(|other| differing.contains(other)))
        }) {
            differing.insert(name.clone());
        }
        let (mut folder, mut number) = (format!("{stem}-bundle"), 1);
        loop {
            let aside: BTreeMap<_, _> =
                differing.iter().map(|name| (name.clone(), format!("{folder}/{name}"))).collect();
            let placed = queries.iter().map(|(name, text)| {
                (aside.get(name).unwrap_or(name), with_queries_renamed(text, &aside))
            });
            // An earlier version of the bundle may have the folder.
            if placed
                .clone()
                .any(|(name, text)| name.starts_with(&folder) && self.has_other_query(name, &text))
            {
                number += 1;
                folder = format!("{stem}-{number}-bundle");
                continue;
            }
            for (name, text) in placed.filter(|(name, _)| self.query_text(name).is_err()) {
                files::create_unless_present(self.checked_inside(&self.query_path(name)?)?, &text)?;
            }
            return Ok(aside);
        }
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
    pub(super) fn checked_inside<'a>(&self, path: &'a Path) -> Result<&'a Path> {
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
