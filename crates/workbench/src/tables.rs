//! `tables/`: files of one's own that SQL reads as `tables.NAME`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use driftbook_formats::{MAX_BYTES, TableOptions, TypedTable, check_parquet};
use driftbook_model::{Error, IoContext, Result, Work, units::quantity};
use driftbook_store::{OwnTable, Surroundings, TableContent};
use serde::Serialize;
use ts_rs::TS;

use crate::{
    Workbench,
    workspace::{files, settings::TableSettings},
};

const ENDINGS: [&str; 7] = ["csv", "tsv", "txt", "jsonl", "ndjson", "json", "parquet"];

#[derive(Clone, Debug, Serialize, TS)]
pub struct TableEntry {
    /// As SQL has it: `tables.teams`.
    pub name: String,
    /// Within the workspace.
    pub file: String,
    /// Each column's name and SQL type.
    pub columns: Vec<(String, String)>,
    /// Why a column was left as text, or a row was left out.
    pub notes: Vec<String>,
    /// Why it cannot be read.
    pub problem: Option<Error>,
}

pub(crate) struct TableFile {
    /// Its file's name as a word of SQL, and then as it is written, where that differs.
    pub names: Vec<String>,
    pub path: PathBuf,
}

pub(crate) fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

impl TableFile {
    /// None for a file that is no table, such as a README or an editor's lock.
    pub fn at(path: PathBuf) -> Option<Self> {
        let stem = path.file_stem()?.to_string_lossy().to_lowercase();
        let is_word = stem.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
        let mut names = vec![if is_word { stem.clone() } else { files::slug(&stem, "_") }, stem];
        names.dedup();
        let is_table = ENDINGS.contains(&&*ending(&path)) && !names[0].is_empty();
        (is_table && !names.iter().any(|name| name.starts_with(['.', '~'])))
            .then_some(Self { names, path })
    }

    /// With its notes.
    fn read(
        &self,
        TableSettings { decimal, dates }: TableSettings,
    ) -> Result<(OwnTable, Vec<String>)> {
        let (path, names) = (&self.path, self.names.clone());
        if fs::metadata(path).cannot("read", path)?.len() > MAX_BYTES {
            let limit = quantity(MAX_BYTES as f64, "B");
            return Err(Error::input(format!(
                "{}: the table is larger than {limit}",
                path.display()
            ))
            .help("split it"));
        }
        let (bytes, in_file) =
            (fs::read(path).cannot("read", path)?, |fault: driftbook_formats::Fault| {
                fault.in_file(path.display())
            });
        if ending(path) == "parquet" {
            check_parquet(&bytes).map_err(in_file)?;
            return Ok((
                OwnTable { names, content: TableContent::Parquet(path.clone()) },
                Vec::new(),
            ));
        }
        let options = TableOptions { decimal, dates, ..TableOptions::default() };
        let TypedTable { columns, doubts, notes } =
            TypedTable::read(&bytes, &options).map_err(in_file)?;
        let note = |doubt| {
            format!(
                "{}, so the column is text. Under [tables.{}] in driftbook.toml, set decimal to \"comma\" or \"point\", or dates to \"dmy\" or \"mdy\".",
                in_file(doubt).message,
                names[0]
            )
        };
        let notes = notes.into_iter().map(|note| in_file(note).message);
        let notes = notes.chain(doubts.into_iter().map(note)).collect();
        Ok((OwnTable { names, content: TableContent::Columns(columns) }, notes))
    }
}

impl Workbench {
    /// By name.
    pub(crate) fn table_files(&self) -> Vec<TableFile> {
        let entries = fs::read_dir(self.workspace.tables_folder()).into_iter().flatten().flatten();
        let paths = entries.map(|entry| entry.path()).filter(|path| path.is_file());
        let mut tables: Vec<_> = paths.filter_map(TableFile::at).collect();
        tables.sort_by(|one, other| (&one.names, &one.path).cmp(&(&other.names, &other.path)));
        tables
    }

    pub(crate) fn read_table(&self, table: &TableFile) -> Result<(OwnTable, Vec<String>)> {
        let is_twin =
            |other: &TableFile| other.names[0] == table.names[0] && other.path != table.path;
        if let Some(twin) = self.table_files().into_iter().find(is_twin) {
            let [one, other] = [&table.path, &twin.path].map(|path| path.display());
            return Err(Error::input(format!(
                "{one} and {other} are both tables.{}",
                table.names[0]
            ))
            .help("rename one of them"));
        }
        table.read(self.workspace.settings()?.tables.remove(&table.names[0]).unwrap_or_default())
    }

    fn describe_table(&self, table: &TableFile, work: &Work) -> TableEntry {
        let name = format!("tables.{}", table.names[0]);
        let read = self.read_table(table).and_then(|(own, notes)| {
            let surroundings = Surroundings { own_tables: vec![own], ..Surroundings::default() };
            let view = self
                .index
                .sandbox(&surroundings, work)?
                .views()?
                .into_iter()
                .find(|view| view.name == name);
            Ok((view.map(|view| view.columns).unwrap_or_default(), notes))
        });
        let problem = read.as_ref().err().cloned();
        let (columns, notes) = read.unwrap_or_default();
        TableEntry {
            name,
            file: files::relative_name(&table.path, self.root()),
            columns,
            notes,
            problem,
        }
    }

    pub fn tables(&self, work: &Work) -> Result<Vec<TableEntry>> {
        Ok(self.table_files().iter().map(|table| self.describe_table(table, work)).collect())
    }

    /// Copies a file into `tables/`, once it is known to read as a table. It overwrites nothing.
    pub fn add_table(&self, path: &Path, name: &Option<String>, work: &Work) -> Result<TableEntry> {
        let stem =
            name.clone().unwrap_or(path.file_stem().unwrap_or_default().to_string_lossy().into());
        let to = self.workspace.tables_folder().join(format!(
            "{}.{}",
            files::slug(&stem, "_"),
            ending(path)
        ));
        let table = TableFile::at(to).ok_or_else(|| {
            Error::input(format!("{} cannot be a table named \"{stem}\"", path.display())).help(
                format!(
                    "a name has letters or digits, and the file ends in .{}",
                    ENDINGS.join(", .")
                ),
            )
        })?;
        TableFile { names: table.names.clone(), path: path.into() }
            .read(TableSettings::default())?;
        let bytes = fs::read(path).cannot("read", path)?;
        self.workspace.editing(|| {
            match self.table_files().iter().find(|own| own.names[0] == table.names[0]) {
                Some(own)
                    if own.path == table.path
                        && fs::read(&own.path).is_ok_and(|old| old == bytes) =>
                {
                    Ok(())
                }
                Some(own) => Err(Error::input(format!(
                    "tables.{} is there already, as {}",
                    own.names[0],
                    own.path.display()
                ))
                .help("choose another name, or save over that file")),
                None => files::replace_with(&table.path, |out| {
                    out.write_all(&bytes).cannot("write", &table.path)
                }),
            }
        })?;
        Ok(self.describe_table(&table, work))
    }
}
