//! The log of `cargo bench`, in which each target may use another harness.

use driftbook_model::Measurements;

use super::{Results, criterion_text, divan, gungraun, libtest};
use crate::{Content, Fault, Match, Parsed};

/// Reads the results of every harness, whichever the log was known by.
pub fn parse(content: &Content) -> Result<Parsed, Fault> {
    let mut results = Results::default();
    criterion_text::add(content, &mut results)?;
    divan::add(content, &mut results)?;
    gungraun::add(content, &mut results);
    let mut warnings = Vec::new();
    if (libtest::FORMAT.recognise)(content) != Match::No {
        let parsed = (libtest::FORMAT.parse)(content)?;
        warnings = parsed.warnings;
        for run in parsed.runs {
            let Measurements::Benchmarks(all) = run.data else { continue };
            for series in all {
                (results.series.entry(series.measure.clone()))
                    .and_modify(|own| own.values.extend(&series.values))
                    .or_insert(series);
            }
        }
    }
    let mut parsed = results.finish(|_| ())?;
    parsed.warnings.extend(warnings);
    Ok(parsed)
}
