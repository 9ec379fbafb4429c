//! Query results as Parquet files, which are read without holding the store.

mod evaluations;
mod filter;
mod sql_type;
mod typing;
mod unions;

use std::{
    fs::{self, File},
    io::{self, Read},
    ops::Range,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use driftbook_model::{Column, ColumnKind, Error, IoContext, Result, RowSink, Work};
use duckdb::arrow::array::{Array, AsArray};
use tempfile::TempPath;

pub(crate) use self::sql_type::SqlType;
use self::typing::TypedFile;
use crate::engine::{Engine, OrFail, identifier, path_literal};

pub(crate) const FOLDER: &str = "results";
/// Starts the name of a result that is free to compute again.
pub(crate) const DISPOSABLE: &str = "local-";
const PINNED: &str = "pinned-";
const MIRRORED: &str = "mirrored-";
const DISPOSABLE_LIFE: Duration = Duration::from_secs(24 * 60 * 60);

/// The folder of results.
#[derive(Clone)]
pub struct Results {
    pub(crate) folder: PathBuf,
}

impl Results {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.join(FOLDER) }
    }

    /// It spills beside the store, where no file is taken for a result.
    pub(crate) fn engine(&self) -> Result<Engine> {
        Engine::start(self.folder.parent().unwrap_or(&self.folder))
    }

    /// A place to write a result, which is removed unless it is kept.
    pub(crate) fn scratch(&self) -> Result<TempPath> {
        fs::create_dir_all(&self.folder).cannot("create", &self.folder)?;
        let file =
            tempfile::Builder::new().prefix(DISPOSABLE).suffix(".tmp").tempfile_in(&self.folder);
        Ok(file.cannot("write in", &self.folder)?.into_temp_path())
    }

    /// Runs `query` to its end, and gives the name of its result, which lasts a day from then.
    /// `explain` is given DuckDB's complaint, and the SQL in front of the query.
    pub(crate) fn keep_query(
        &self,
        engine: &Engine,
        query: &str,
        work: &Work,
        explain: &dyn Fn(&duckdb::Error, &str) -> Error,
    ) -> Result<String> {
        self.keep(self.write_query(engine, query, work, explain)?, DISPOSABLE)
    }

    /// The same into a file that is not kept.
    pub(crate) fn write_query(
        &self,
        engine: &Engine,
        query: &str,
        work: &Work,
        explain: &dyn Fn(&duckdb::Error, &str) -> Error,
    ) -> Result<TempPath> {
        let scratch = self.scratch()?;
        engine.cancellable(work, || typing::write(engine, query, &scratch, explain))?;
        Ok(scratch)
    }

    /// Only local SQL lists types. A source's answer has the name of its table in front.
    pub(crate) fn typed(&self, engine: &Engine, name: &str) -> Result<TypedFile> {
        let path = self.path(name)?;
        if name.starts_with(DISPOSABLE) || name.starts_with(PINNED) {
            TypedFile::open(engine, &path)
        } else {
            Ok(TypedFile::plain(&path))
        }
    }

    /// Names a result by its content, and gives that name.
    pub(crate) fn keep(&self, scratch: TempPath, prefix: &str) -> Result<String> {
        let name = name_of(&scratch, prefix)?;
        self.place(scratch, &name).map(|()| name)
    }

    fn place(&self, scratch: TempPath, name: &str) -> Result<()> {
        let path = self.path(name)?;
        scratch.persist(&path).map_err(|failure| failure.error).cannot("write", &path)?;
        self.sweep();
        Ok(())
    }

    pub fn bytes(&self, name: &str) -> Result<File> {
        let path = self.path(name)?;
        File::open(&path).cannot("read", &path)
    }

    fn copied(&self, bytes: &mut dyn Read) -> Result<TempPath> {
        let scratch = self.scratch()?;
        File::create(&scratch)
            .and_then(|mut file| io::copy(bytes, &mut file).and_then(|_| file.sync_all()))
            .cannot("write", &scratch)?;
        Ok(scratch)
    }

    /// A copy that nothing removes, and its name.
    pub fn pin(&self, name: &str) -> Result<String> {
        self.keep(self.copied(&mut self.bytes(name)?)?, PINNED)
    }

    /// A copy from which the mirror can be filled again, and its name.
    pub fn keep_for_mirror(&self, name: &str, source: &str) -> Result<String> {
        self.keep(self.copied(&mut self.bytes(name)?)?, &format!("{MIRRORED}{source}-"))
    }

    /// The files of those copies, each after its source.
    pub fn mirrored(&self) -> impl Iterator<Item = (String, PathBuf)> + use<> {
        self.lasting().into_iter().filter_map(|path| {
            let name = path.file_name()?.to_str()?.strip_prefix(MIRRORED)?;
            Some((name.rsplit_once('-')?.0.to_owned(), path))
        })
    }

    /// Whether a result's bytes are the ones that its name stands for.
    pub fn is_intact(path: &Path) -> Result<bool> {
        Ok(path.file_stem().unwrap_or_default().to_string_lossy().ends_with(&name_of(path, "-")?))
    }

    /// Keeps a pinned result from elsewhere, if its bytes are the ones that its name stands for.
    pub fn receive(&self, name: &str, bytes: &mut dyn Read) -> Result<()> {
        let scratch = self.copied(bytes)?;
        if name_of(&scratch, PINNED)? != name {
            return Err(Error::input(format!("the result {name} was changed")));
        }
        self.place(scratch, name)
    }

    /// Failures are ignored: a file that stays is tried again after the next query.
    fn sweep(&self) {
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let modified = entry.metadata().and_then(|metadata| metadata.modified());
            let is_old = modified.is_ok_and(|time| time + DISPOSABLE_LIFE < SystemTime::now());
            if is_old && entry.file_name().to_string_lossy().starts_with(DISPOSABLE) {
                fs::remove_file(entry.path()).ok();
            }
        }
    }

    /// In bytes. None for a result that is not there.
    pub fn size(&self, name: &str) -> Option<u64> {
        Some(fs::metadata(self.path(name).ok()?).ok()?.len())
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        let path = self.path(name)?;
        if path.exists() { fs::remove_file(&path).cannot("remove", &path) } else { Ok(()) }
    }

    /// The files of the results that are not disposable.
    pub fn lasting(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let names = entries.filter(|entry| {
            entry.path().is_file() && !entry.file_name().to_string_lossy().starts_with(DISPOSABLE)
        });
        let mut paths: Vec<_> = names.map(|entry| entry.path()).collect();
        paths.sort();
        paths
    }

    /// Those of them that SQL can read. A pin is read only by the cells around it.
    pub fn queryable(&self) -> impl Iterator<Item = PathBuf> + use<> {
        let is_pin = |path: &PathBuf| {
            path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(PINNED))
        };
        self.lasting().into_iter().filter(move |path| !is_pin(path))
    }

    /// The same for a result and for its pinned copy.
    pub fn content_of(name: &str) -> &str {
        [DISPOSABLE, PINNED].iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name)
    }

    pub(crate) fn path(&self, name: &str) -> Result<PathBuf> {
        if !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte)) {
            return Err(Error::input(format!("\"{name}\" is not the name of a result")));
        }
        Ok(self.folder.join(name).with_extension("parquet"))
    }

    pub fn open(&self, name: &str) -> Result<ResultFile> {
        let path = self.path(name)?;
        if !path.is_file() {
            return Err(Error::input("this result is no longer kept").help("run the query again"));
        }
        let engine = self.engine()?;
        engine.use_utc();
        let file = self.typed(&engine, name)?;
        let (source, printable) = (file.table(), file.printable_table());
        let describe = format!("DESCRIBE FROM {source}");
        let columns = engine.all(&describe, [], |row| {
            Ok(Column { name: row.get(0)?, kind: kind(&row.get::<_, String>(1)?) })
        })?;
        let count = format!("SELECT count(*) FROM {source}");
        let rows = engine.query_row(&count, [], |row| row.get(0)).or_fail()?;
        Ok(ResultFile { engine, source, printable, columns, rows })
    }
}

fn name_of(path: &Path, prefix: &str) -> Result<String> {
    let mut hasher = blake3::Hasher::new();
    File::open(path).and_then(|file| hasher.update_reader(file).map(drop)).cannot("read", path)?;
    Ok(format!("{prefix}{}", &hasher.finalize().to_hex()[..16]))
}

/// A literal that DuckDB's readers take for exactly this file, whatever the folders above it are called.
pub(crate) fn exact_path(path: &Path) -> String {
    // A pattern is split at a backslash and so matches nothing. DuckDB then takes it for a file's name.
    if cfg!(unix) && path.to_string_lossy().contains('\\') {
        return path_literal(path);
    }
    let pattern: String = (path.to_string_lossy().chars())
        .map(|letter| if "*?[".contains(letter) { format!("[{letter}]") } else { letter.into() })
        .collect();
    path_literal(pattern.as_ref())
}

pub(crate) fn parquet_source(path: &Path) -> String {
    format!("read_parquet({}, hive_partitioning = false)", exact_path(path))
}

fn kind(sql_type: &str) -> ColumnKind {
    let name = sql_type.split('(').next().unwrap_or_default();
    match name {
        _ if sql_type.ends_with(']') => ColumnKind::Json,
        "STRUCT" | "MAP" | "JSON" => ColumnKind::Json,
        "BOOLEAN" => ColumnKind::Boolean,
        "FLOAT" | "DOUBLE" | "DECIMAL" => ColumnKind::Number,
        "BIGNUM" => ColumnKind::Number,
        _ if name.ends_with("INT") || name.ends_with("INTEGER") => ColumnKind::Number,
        _ => ColumnKind::Text,
    }
}

/// One whole result.
pub struct ResultFile {
    pub(crate) engine: Engine,
    /// SQL for it as a table, and the same for values that only become text.
    pub(crate) source: String,
    pub(crate) printable: String,
    pub columns: Vec<Column>,
    pub rows: usize,
}

impl ResultFile {
    /// Streams the rows in `range` to `sink`, and finishes it.
    pub fn send(&self, range: Range<usize>, sink: &mut dyn RowSink, work: &Work) -> Result<()> {
        let as_text = self.columns.iter().map(|column| match column.kind {
            ColumnKind::Json => format!("to_json({})::VARCHAR", identifier(&column.name)),
            _ => format!("{}::VARCHAR", identifier(&column.name)),
        });
        let list = as_text.collect::<Vec<_>>().join(", ");
        let (skip, take) = (range.start.min(self.rows), range.len().min(self.rows));
        // Without a limit, and with room to run ahead, the other threads turn values into text.
        let limit = if (skip, take) == (0, self.rows) {
            String::new()
        } else {
            format!("LIMIT {take} OFFSET {skip}")
        };
        self.engine.run("SET streaming_buffer_size = '32MB'")?;
        let sql = format!("SELECT {list} FROM {} {limit}", self.printable);
        let mut statement = self.engine.prepare(&sql).or_fail()?;
        drop(statement.stream_arrow([]).or_fail()?);
        let mut sent = 0;
        while let Some(batch) = statement.step().or_fail()? {
            work.check()?;
            let columns: Vec<_> = batch.columns().iter().map(AsArray::as_string::<i32>).collect();
            let mut values = Vec::with_capacity(columns.len());
            for row in 0..batch.len() {
                values.clear();
                values.extend(
                    columns.iter().map(|column| column.is_valid(row).then(|| column.value(row))),
                );
                sink.row(&values)?;
            }
            sent += batch.len();
        }
        if sent != take.min(self.rows - skip) {
            return Err(Error::other(format!("the result's file ended after {sent} rows")));
        }
        sink.finish()
    }
}
