#![no_main]

use driftbook_formats::{CriterionFolder, CriterionName, FORMATS};
use driftbook_fuzz::{assert_sound, read_as};
use driftbook_model::Signal;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let bytes = text.as_bytes();
    let formats = FORMATS.iter().filter(|format| format.signal == Signal::Benchmark);
    let names: Vec<_> = formats.map(|format| format.name).filter(|name| *name != "table").collect();
    read_as(bytes, &names);

    let own = CriterionName::read(bytes).and_then(Result::ok);
    let name = own.or_else(|| CriterionName::read(br#"{"group_id": "a"}"#)?.ok()).unwrap();
    let mut folder = CriterionFolder::default();
    if let Ok((_, parsed)) = folder.add(&name, bytes).and_then(|()| folder.finish()) {
        assert_sound(&parsed);
    }
});
