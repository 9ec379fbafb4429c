//! Makes sure, with DuckDB's own parser, that a text is one query and nothing else.

use driftbook_model::{Error, Remedy, Result};
use serde_json::Value;

use crate::engine::{Engine, OrFail};

/// Other table functions read files, run SQL of their own, or change the instance from inside a
/// query, as `enable_logging` does.
const TABLE_FUNCTIONS: [&str; 16] = [
    "duckdb_columns",
    "duckdb_functions",
    "duckdb_keywords",
    "duckdb_tables",
    "duckdb_types",
    "duckdb_views",
    "generate_series",
    "histogram",
    "histogram_values",
    "json_each",
    "json_tree",
    "pragma_table_info",
    "range",
    "read_parquet",
    "repeat",
    "unnest",
];

enum Parse {
    Queries(Vec<Value>),
    /// It parses, but has no tree to show: it is no query, or it holds a `PIVOT`.
    Opaque,
    Invalid(Error),
}

fn parse(engine: &Engine, sql: &str) -> Result<Parse> {
    let serialise = "SELECT json_serialize_sql(?::VARCHAR)::VARCHAR";
    let tree: String = engine.query_row(serialise, [sql], |row| row.get(0)).or_fail()?;
    // A tree too deep for the JSON reader is checked by its words instead.
    let Ok(mut tree) = serde_json::from_str::<Value>(&tree) else { return Ok(Parse::Opaque) };
    Ok(match tree["statements"].take() {
        Value::Array(statements) => Parse::Queries(statements),
        _ if tree["error_type"] == "not implemented" => Parse::Opaque,
        _ => Parse::Invalid(
            Error::input(tree["error_message"].as_str().unwrap_or("the SQL cannot be read"))
                .at(tree["position"].as_str().and_then(|position| position.parse().ok())),
        ),
    })
}

/// The query in `sql`, without a closing semicolon. It is safe to put between parentheses:
/// text that parses alone closes none that it did not open, and text that also parses between them
/// holds no second statement.
pub fn single_query<'a>(engine: &Engine, sql: &'a str) -> Result<&'a str> {
    if sql.contains('\0') {
        return Err(Error::input("the SQL holds a NUL character"));
    }
    let called = match parse(engine, sql)? {
        Parse::Invalid(error) => return Err(error),
        Parse::Queries(statements) if statements.is_empty() => {
            return Err(Error::input("there is no query").help("try: SELECT * FROM runs"));
        }
        Parse::Queries(statements) => statements.iter().flat_map(table_functions).collect(),
        Parse::Opaque => table_function_words(engine, sql)?,
    };
    let query = without_terminator(engine, sql)?;
    if matches!(parse(engine, &format!("FROM (\n{query}\n)"))?, Parse::Invalid(_)) {
        return Err(Error::input("only one query can run here, and nothing that changes data")
            .help("write a single SELECT, WITH, FROM, PIVOT, DESCRIBE or SUMMARIZE"));
    }
    match called.iter().find(|name| !TABLE_FUNCTIONS.contains(&name.as_str())) {
        Some(name) => Err(reaches_outside(&format!("{name}()"))),
        None => Ok(query),
    }
}

pub fn reaches_outside(what: &str) -> Error {
    Error::input(format!("{what} is not allowed: SQL reaches the store, and no file or network"))
        .help(Remedy::ImportFirst)
}

/// Cuts at the first semicolon that has a whole statement before it and nothing after it.
fn without_terminator<'a>(engine: &Engine, sql: &'a str) -> Result<&'a str> {
    for (at, _) in sql.match_indices(';') {
        if matches!(parse(engine, &sql[at..])?, Parse::Queries(rest) if rest.is_empty())
            && !matches!(parse(engine, &sql[..at])?, Parse::Invalid(_))
        {
            return Ok(&sql[..at]);
        }
    }
    Ok(sql)
}

fn table_functions(node: &Value) -> Vec<String> {
    let own = (node["type"] == "TABLE_FUNCTION")
        .then(|| node["function"]["function_name"].as_str().unwrap_or_default().to_lowercase());
    let children = node.as_object().into_iter().flat_map(|fields| fields.values());
    let children = children.chain(node.as_array().into_iter().flatten());
    own.into_iter().chain(children.flat_map(table_functions)).collect()
}

/// Every word of `sql` that names a table function, whether or not it is a call.
fn table_function_words(engine: &Engine, sql: &str) -> Result<Vec<String>> {
    let list =
        "SELECT DISTINCT function_name FROM duckdb_functions() WHERE function_type LIKE 'table%'";
    let mut names: Vec<String> = engine.all(list, [], |row| row.get(0))?;
    let words = || sql.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    // `summary` is also a column of `findings`, and as a function it only reads its argument.
    names.retain(|name| name != "summary" && words().any(|word| word.eq_ignore_ascii_case(name)));
    Ok(names)
}
