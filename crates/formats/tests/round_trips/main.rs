//! Random measurements, written as each producer writes them, are detected and read back.
#![allow(clippy::unwrap_used)]

mod archives;
mod benchmarks;
mod harnesses;
mod profilers;
mod profiles;
mod test_reports;

use driftbook_formats::{Detection, FORMATS, Parsed, read};

/// It must be known for what it is without being told.
fn read_back(format: &str, bytes: impl AsRef<[u8]>) -> Parsed {
    match read(bytes.as_ref(), Detection::Strict) {
        Ok(found) => {
            let (found, parsed) = found.unwrap_or_else(|| panic!("{format} is not detected"));
            assert_eq!(found.name, format);
            parsed
        }
        Err(broken) => panic!("{}", broken.fault.in_file(format)),
    }
}

fn lines<T>(items: impl IntoIterator<Item = T>, line: impl Fn(T) -> String) -> String {
    items.into_iter().map(|item| line(item) + "\n").collect()
}

fn list<T>(
    items: impl IntoIterator<Item = T>,
    item: impl FnMut(T) -> serde_json::Value,
) -> serde_json::Value {
    items.into_iter().map(item).collect()
}

#[test]
fn every_format_has_a_round_trip() {
    let written = [
        benchmarks::WRITERS.map(|(name, _)| name).as_slice(),
        &[benchmarks::TIMING],
        &harnesses::WRITERS.map(|(name, ..)| name),
        &profilers::WRITERS.map(|(name, _)| name),
        &profiles::WRITERS.map(|(name, _)| name),
        &test_reports::WRITERS.map(|(name, _)| name),
    ]
    .concat();
    for format in FORMATS {
        assert!(written.contains(&format.name), "{}", format.name);
    }
}
