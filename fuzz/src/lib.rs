//! What must hold of whatever a reader accepts. The rest of Driftbook relies on it without checking.

use std::collections::HashSet;

use driftbook_formats::{Detection, Format, Parsed};
use driftbook_model::Measurements;

/// Guessing an encoding would take most of the time, so text is made UTF-8 first. [`read`] guesses.
pub fn read_as(bytes: &[u8], formats: &[&str]) {
    let text = String::from_utf8_lossy(bytes);
    for name in formats {
        let is_binary = ["jfr", "pprof", "pstats", "table"].contains(name);
        let bytes = if is_binary { bytes } else { text.as_bytes() };
        read(bytes, Detection::Given(Format::named(name).unwrap()));
    }
}

pub fn read(bytes: &[u8], detection: Detection) {
    if let Ok(Some((_, parsed))) = driftbook_formats::read(bytes, detection) {
        assert_sound(&parsed);
    }
}

pub fn assert_sound(parsed: &Parsed) {
    for run in &parsed.runs {
        match &run.data {
            Measurements::Benchmarks(all) => {
                for series in all {
                    assert!(!series.values.is_empty(), "{series:?}");
                    assert!(series.values.iter().all(|value| value.is_finite()), "{series:?}");
                }
            }
            Measurements::Profile(profile) => {
                assert!(profile.default_type < profile.sample_types.len());
                for sample in &profile.samples {
                    let stack = &profile.stacks[sample.stack as usize];
                    assert!(!stack.is_empty() && (sample.labels as usize) < profile.labels.len());
                    assert!(stack.iter().all(|frame| (*frame as usize) < profile.functions.len()));
                    assert_eq!(sample.values.len(), profile.sample_types.len());
                    assert!(sample.values.iter().all(|value| value.is_finite()), "{sample:?}");
                }
            }
            Measurements::Tests(reports) => {
                for report in reports {
                    assert!(report.cases.len() >= report.results.len());
                    let names: HashSet<_> = report.results.iter().map(|own| &own.test).collect();
                    assert_eq!(names.len(), report.results.len());
                    for case in &report.cases {
                        assert!((case.test as usize) < report.results.len());
                        assert!(case.duration_s.is_none_or(f64::is_finite), "{case:?}");
                    }
                }
            }
            Measurements::Artifact(_) => (),
        }
    }
}
