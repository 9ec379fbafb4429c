//! What is done around the reader of Parquet, for which these tests have a stand-in.
#![allow(clippy::unwrap_used)]

use std::cell::Cell;

use driftbook_formats::{Detection, Format, ParquetReader, ParseOptions, TableHead, read_with};
use driftbook_model::{Error, Result, RowSink};

thread_local! {
    static ROWS_SENT: Cell<usize> = const { Cell::new(0) };
}

/// A file that is only a footer, whose schema has so many groups within each other.
fn file(groups: u8) -> Vec<u8> {
    let schema = b"\x48\x01g\x15\x02\x00".repeat(groups.into());
    let footer = [&[0x29, 0xfc, groups], &*schema, &[0]].concat();
    [b"PAR1", &*footer, &(footer.len() as u32).to_le_bytes(), b"PAR1"].concat()
}

fn send(first_column: &str, sink: &mut dyn RowSink) -> Result<()> {
    sink.row(&[Some(first_column), Some("parse (ms)")])?;
    (0..200).try_for_each(|row| {
        ROWS_SENT.set(ROWS_SENT.get() + 1);
        sink.row(&[Some(&format!("c{row}")), Some("3")])
    })
}

const HISTORY: ParquetReader = |_, _, _, sink| send("commit", sink);
const OTHER: ParquetReader = |_, _, _, sink| send("name", sink);

/// How many runs it has, and how many rows were read to find them.
fn read(bytes: &[u8], reader: ParquetReader, detection: Detection) -> Result<(usize, usize)> {
    let options = ParseOptions { parquet: Some(reader), ..ParseOptions::default() };
    let found =
        read_with(bytes, options, detection).map_err(|broken| broken.fault.in_file("sample"))?;
    Ok((found.map_or(0, |(_, parsed)| parsed.runs.len()), ROWS_SENT.take()))
}

#[test]
fn a_file_is_read_once_and_only_its_start_where_it_is_no_result() {
    let given = Detection::Given(Format::named("parquet").unwrap());
    for detection in [Detection::Strict, Detection::Lenient, given] {
        assert_eq!(read(&file(1), HISTORY, detection), Ok((200, 200)));
    }
    assert_eq!(read(&file(1), OTHER, Detection::Lenient), Ok((1, 200)));
    assert_eq!(read(&file(1), OTHER, Detection::Strict), Ok((0, 50)));
}

#[test]
fn a_preview_uses_the_reader() {
    let options = ParseOptions { parquet: Some(HISTORY), ..ParseOptions::default() };
    assert_eq!(TableHead::read_with(&file(1), options).unwrap().rows[5], ["c5", "3"]);
}

#[test]
fn a_refusal_names_the_file_and_the_cause() {
    let failing: ParquetReader = |_, _, _, _| Err(Error::input("too large").help("split it"));
    let refusal = |bytes: &[u8]| read(bytes, failing, Detection::Strict).unwrap_err();
    assert_eq!(refusal(&file(100)), Error::input("sample: too large").help("split it"));
    assert!(refusal(&file(101)).message.ends_with("more than the limit of 100 nested groups"));
    assert!(refusal(&file(1)[..12]).message.ends_with("cut short (it has no footer)"));
}
