//! Tables, and the detection of every format, in which a table is the last resort.
#![no_main]

use driftbook_formats::{Detection, TableHead, TableOptions};
use driftbook_fuzz::{read, read_as};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    read_as(bytes, &["table"]);
    read(bytes, Detection::Lenient);
    if let Ok(head) = TableHead::read(bytes, &TableOptions::default()) {
        assert!(head.rows.iter().all(|row| row.len() == head.columns.len()));
    }
});
