//! Tables, and the detection of every format, in which a table is the last resort.
#![no_main]

use driftbook_formats::{Detection, ParseOptions, TableHead};
use driftbook_fuzz::{read, read_as};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    read_as(bytes, &["table"]);
    read(bytes, Detection::Lenient);
    // A reader that sends nothing lets the check of a Parquet footer run.
    let options = ParseOptions { parquet: Some(|_, _, _, _| Ok(())), ..ParseOptions::default() };
    if let Ok(head) = TableHead::read_with(bytes, options) {
        assert!(head.rows.iter().all(|row| row.len() == head.columns.len()));
    }
});
