#![no_main]

use driftbook_formats::FORMATS;
use driftbook_model::Signal;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let formats = FORMATS.iter().filter(|format| format.signal == Signal::Profile);
    driftbook_fuzz::read_as(bytes, &formats.map(|format| format.name).collect::<Vec<_>>());
});
