//! Carries DuckDB's types through Parquet, which lacks some and would round others.
//!
//! A value of such a type is stored as another that loses nothing, at whatever depth it lies. The file's
//! metadata has the column's own type, to which it is cast when it is read.

use std::{collections::BTreeMap, path::Path};

use driftbook_model::{Error, Result};

use super::{
    exact_path, parquet_source,
    sql_type::{SqlType, with_names},
    unions::{Direction, has_union},
};
use crate::engine::{Engine, identifier, json, literal, path_literal};

/// The metadata's key for each changed column's name and type.
const TYPES_KEY: &str = "types";
/// Under these keys, version 0.1 lists the columns that have these types.
const LISTED_TYPES: [(&str, &str); 2] = [("intervals", "INTERVAL"), ("integers", "HUGEINT")];

/// Parquet gives these back as they were.
const NATIVE: [&str; 22] = [
    "BOOLEAN",
    "TINYINT",
    "SMALLINT",
    "INTEGER",
    "BIGINT",
    "UTINYINT",
    "USMALLINT",
    "UINTEGER",
    "UBIGINT",
    "FLOAT",
    "DOUBLE",
    "DECIMAL",
    "VARCHAR",
    "JSON",
    "BLOB",
    "UUID",
    "DATE",
    "TIME",
    "TIME_NS",
    "TIMESTAMP",
    "TIMESTAMP_NS",
    "TIMESTAMP WITH TIME ZONE",
];
/// Their text cannot be cast back to what they were, so they stay text.
const ONLY_TEXT: [&str; 2] = ["TYPE", "VARIANT"];
/// Parquet's widest number. Other programs read an exported sum as a number, as long as it fits.
const WIDEST_NUMBER: &str = "DECIMAL(38,0)";
const TEXT: &str = "VARCHAR";

fn base_name(scalar: &str) -> &str {
    scalar.split('(').next().unwrap_or(scalar)
}

/// `huge` is what stands for an integer of 128 bits.
fn stored_type(own: &SqlType, huge: &str) -> SqlType {
    own.rewritten(&|part| match part {
        SqlType::Scalar(name) => SqlType::scalar(match base_name(&name) {
            "HUGEINT" | "UHUGEINT" => huge,
            "TIMESTAMP_S" | "TIMESTAMP_MS" => "TIMESTAMP",
            base if NATIVE.contains(&base) => &name,
            _ => TEXT,
        }),
        SqlType::List(item, _) => SqlType::List(item, None),
        SqlType::Struct(members) => SqlType::Struct(with_names(members)),
        other => other,
    })
}

fn is_native(own: &SqlType) -> bool {
    // Parquet holds a variant as a whole column only.
    *own == SqlType::scalar("VARIANT") || stored_type(own, TEXT) == *own && !has_union(own)
}

/// Writes the result of `query`. `explain` is given DuckDB's complaint, and the SQL in front of the query.
pub fn write(
    engine: &Engine,
    query: &str,
    to: &Path,
    explain: &dyn Fn(&duckdb::Error, &str) -> Error,
) -> Result<()> {
    let before = "DESCRIBE FROM (\n";
    let columns: Vec<(String, String)> = engine
        .prepare(&format!("{before}{query}\n)"))
        .and_then(|mut statement| statement.query_map([], |row| row.try_into())?.collect())
        .map_err(|cause| explain(&cause, before))?;
    let (mut changed, mut types) = (Vec::new(), BTreeMap::new());
    for (name, text) in &columns {
        let own = SqlType::parse(text).ok_or_else(|| {
            Error::input(format!("a result cannot hold the type of the column {name}"))
                .help("cast it to VARCHAR or JSON")
        })?;
        if !is_native(&own) {
            changed.push((identifier(name), own));
            types.insert(name, text);
        }
    }
    let metadata = format!("KV_METADATA {{{TYPES_KEY}: {}}}", literal(&json(&types)?));
    let copy = |huge: &str| {
        let casts = changed.iter().map(|(name, own)| {
            let stored = stored_type(own, huge);
            format!("{} AS {name}", Direction::ToStructs.convert(&stored.cast(name), &stored))
        });
        let before = format!("COPY (SELECT {} FROM (\n", replacing(casts));
        let to = path_literal(to);
        let sql =
            format!("{before}{query}\n)) TO {to} (FORMAT parquet, USE_TMP_FILE false, {metadata})");
        engine.execute_batch(&sql).map_err(|cause| explain(&cause, &before))
    };
    match copy(WIDEST_NUMBER) {
        Err(error) if error.message.contains(WIDEST_NUMBER) => copy(TEXT),
        other => other,
    }
}

fn replacing(casts: impl Iterator<Item = String>) -> String {
    match casts.collect::<Vec<_>>().join(", ") {
        casts if casts.is_empty() => "*".into(),
        casts => format!("* REPLACE ({casts})"),
    }
}

/// A result's file, and the types of the columns that it holds as others.
pub struct TypedFile {
    source: String,
    types: BTreeMap<String, SqlType>,
}

impl TypedFile {
    /// For a file that was not written here.
    pub fn plain(path: &Path) -> Self {
        Self { source: parquet_source(path), types: BTreeMap::new() }
    }

    pub fn open(engine: &Engine, path: &Path) -> Result<Self> {
        let sql = format!(
            "SELECT try(decode(key)), try(decode(value)) FROM parquet_kv_metadata({})",
            exact_path(path)
        );
        let damaged = || Error::input(format!("{}: its list of types is damaged", path.display()));
        let mut texts = BTreeMap::<String, String>::new();
        for entry in
            engine.all(&sql, [], |row| <(Option<String>, Option<String>)>::try_from(row))?
        {
            let (Some(key), Some(value)) = entry else { continue };
            if key == TYPES_KEY {
                texts.append(&mut serde_json::from_str(&value).map_err(|_| damaged())?);
            } else if let Some((_, own)) = LISTED_TYPES.iter().find(|(listed, _)| key == *listed) {
                let names: Vec<String> = serde_json::from_str(&value).map_err(|_| damaged())?;
                texts.extend(names.into_iter().map(|name| (name, own.to_string())));
            }
        }
        let types = texts.into_iter().map(|(name, text)| Some((name, SqlType::parse(&text)?)));
        Ok(Self { types: types.collect::<Option<_>>().ok_or_else(damaged)?, ..Self::plain(path) })
    }

    /// A table in which each column has its own type.
    pub fn table(&self) -> String {
        self.restoring(&|name| !ONLY_TEXT.contains(&name))
    }

    /// The same for turning into text. Intervals are that already, and DuckDB cannot parse the longest that it prints.
    pub fn printable_table(&self) -> String {
        self.restoring(&|name| !ONLY_TEXT.contains(&name) && name != "INTERVAL")
    }

    fn restoring(&self, is_restored: &dyn Fn(&str) -> bool) -> String {
        let casts = self.types.iter().map(|(name, own)| {
            let wanted = own.rewritten(&|part| match part {
                SqlType::Scalar(name) if !is_restored(&name) => SqlType::scalar(TEXT),
                other => other,
            });
            let name = identifier(name);
            let value = Direction::ToUnions.convert(&name, &stored_type(own, TEXT));
            format!("{} AS {name}", wanted.cast(&value))
        });
        format!("(SELECT {} FROM {})", replacing(casts), self.source)
    }
}
