//! The files that people write, and the values in them.
#![no_main]

use driftbook_model::{Day, Parameter, Time};
use driftbook_notebook::{Investigation, SavedQuery, unread_cells};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let investigation = Investigation::parse(text);
    assert_eq!(investigation.to_text(text), text);
    let retitled = Investigation { title: "Another".into(), ..investigation };
    assert_eq!(Investigation::parse(&retitled.to_text(text)).title, "Another");
    let _ = (retitled.to_text(""), unread_cells(text));

    if let Ok(query) = SavedQuery::parse(text) {
        let again = SavedQuery::parse(&query.to_text()).unwrap();
        assert_eq!((again.title, again.parameters), (query.title, query.parameters));
    }

    let today = "2026-05-15".parse().unwrap();
    for line in text.lines().take(3) {
        if let Ok(time) = line.parse::<Time>() {
            assert_eq!(time.to_string().parse(), Ok(time));
        }
        if let Ok(day) = Day::read(line, today) {
            assert_eq!(day.to_string().parse(), Ok(day));
        }
        Parameter::inferred("value", line).bind(&[line], today).unwrap();
    }
});
