//! Parquet files that other programs wrote.
#![allow(clippy::unwrap_used)]

use std::fs;

use driftbook_model::{ErrorKind, Result, Row};
use driftbook_store::read_parquet;

fn written(query: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("table.parquet");
    let copy = format!("COPY ({query}) TO '{}' (COMPRESSION uncompressed)", path.display());
    duckdb::Connection::open_in_memory().unwrap().execute_batch(&copy).unwrap();
    fs::read(path).unwrap()
}

/// The header and then each row, with `|` between cells.
fn read(bytes: &[u8], max_cells: usize, max_text_bytes: u64) -> Result<Vec<String>> {
    let mut rows = Vec::<Row>::new();
    read_parquet(bytes, max_cells, max_text_bytes, &mut rows)?;
    let joined =
        |row: Row| Vec::from_iter(row.into_iter().map(Option::unwrap_or_default)).join("|");
    Ok(rows.into_iter().map(joined).collect())
}

#[test]
fn each_type_has_one_spelling() {
    let cells = [
        ("TIMESTAMP '2026-05-18 09:30:00.123456'", "2026-05-18T09:30:00.123456Z"),
        ("TIMESTAMPTZ '2026-05-18 11:30:00+02'", "2026-05-18T09:30:00Z"),
        ("TIMESTAMP_NS '2026-05-18 09:30:00.123456789'", "1779096600123456789"),
        ("DATE '2026-05-18'", "2026-05-18T00:00:00Z"),
        ("DATE 'infinity'", "a time out of range"),
        ("TIME '09:30:01'", "09:30:01.000000"),
        ("0.1::FLOAT", "0.1"),
        ("4::DOUBLE", "4"),
        ("-0.05::DECIMAL(9, 3)", "-0.050"),
        ("18446744073709551615::UBIGINT", "18446744073709551615"),
        ("true", "true"),
        ("NULL", ""),
        ("'caf\\xC3\\xA9'::BLOB", "café"),
        ("{a: ['x', NULL], b: MAP {'k': 1::DOUBLE}}", r#"{a: ["x", null], b: {"k" -> 1.0}}"#),
        ("'last'", "last"),
    ];
    let bytes = written(&format!("SELECT {}", cells.map(|(sql, _)| sql).join(", ")));
    assert_eq!(read(&bytes, 100, 100).unwrap()[1], cells.map(|(_, text)| text).join("|"));
}

#[test]
fn names_stay_as_written_and_sparks_times_are_in_milliseconds() {
    // From pyarrow, with 2026-05-18 09:30:00.123456789 as an INT96.
    let rows = read(include_bytes!("samples/int96.parquet"), 100, 100).unwrap();
    assert_eq!(rows, ["time|a|A|", "2026-05-18T09:30:00.123Z|1|2|3"]);
}

#[test]
fn a_table_is_limited_in_cells_and_in_the_text_that_it_repeats() {
    let numbers = written("SELECT range AS a, [1, 2] AS b FROM range(3000)");
    assert_eq!(read(&numbers, 9000, 0).unwrap()[3000], "2999|[1, 2]");
    let refusal = read(&numbers, 8999, 0).unwrap_err().message;
    assert_eq!(refusal, "the table is larger than the limit of 8,999 cells");

    for cell in ["'0123456789'", "{a: ['01234', '56789'::BLOB]}", "MAP {'01234': '56789'}"] {
        let texts = written(&format!("SELECT {cell} AS a FROM range(3000)"));
        assert_eq!(read(&texts, 9000, 30_000).unwrap().len(), 3001);
        let refusal = read(&texts, 9000, 29_999).unwrap_err().message;
        assert_eq!(refusal, "the table's text is larger than the limit of 30 kB", "{cell}");
    }
}

#[test]
fn damage_is_an_error_in_the_input_that_names_no_temporary_file() {
    let clean = written("SELECT range AS a, 'text' AS b FROM range(3)");
    let mut pages = clean.clone();
    pages[4..24].fill(0xff);
    for bytes in [&pages, &clean[..clean.len() / 2], b"PAR1"] {
        let error = read(bytes, 100, 100).unwrap_err();
        assert_eq!(error.kind, ErrorKind::Input);
        assert!(error.message.starts_with("the Parquet data is damaged"), "{error}");
        assert!(!error.message.contains("driftbook-"), "{error}");
    }
}
