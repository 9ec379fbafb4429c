//! This test sets the panic hook, so it has a process to itself.
#![allow(clippy::unwrap_used)]

use std::{
    panic,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use driftbook_formats::{TableHead, TableOptions};
use parquet::{
    data_type::Int64Type, file::writer::SerializedFileWriter, schema::parser::parse_message_type,
};

fn parquet() -> Vec<u8> {
    let schema = Arc::new(parse_message_type("message m { optional int64 value; }").unwrap());
    let mut file = SerializedFileWriter::new(Vec::new(), schema, Arc::default()).unwrap();
    let mut group = file.next_row_group().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    column.typed::<Int64Type>().write_batch(&[1, 2, 3], Some(&[1, 0, 1, 1]), None).unwrap();
    column.close().unwrap();
    group.close().unwrap();
    file.into_inner().unwrap()
}

#[test]
fn damage_that_makes_the_library_panic_is_an_error_and_prints_nothing() {
    static PRINTED: AtomicUsize = AtomicUsize::new(0);
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        PRINTED.fetch_add(1, Ordering::Relaxed);
        print(info);
    }));

    let clean = parquet();
    let panics = |&(at, byte): &(usize, u8)| {
        let mut bytes = clean.clone();
        bytes[at] = byte;
        TableHead::read(&bytes, &TableOptions::default())
            .is_err_and(|fault| fault.in_file("it").message == "it: the Parquet data is damaged")
    };
    let mut damages = (0..clean.len()).flat_map(|at| (0..=u8::MAX).map(move |byte| (at, byte)));
    assert!(damages.any(|damage| panics(&damage)), "no damage makes the library panic");
    assert_eq!(PRINTED.load(Ordering::Relaxed), 0);

    panic::catch_unwind(|| panic!("any other panic")).unwrap_err();
    assert_eq!(PRINTED.load(Ordering::Relaxed), 1);
}
