//! A tool often saves one run in several forms. In a folder only the fullest is read, so that the run counts once.

use std::{collections::HashMap, path::Path};

use driftbook_formats::{FORMATS, Format, Parsed};
use driftbook_model::Measurements;

use super::{inputs::Input, opening::Reading};

/// `jmh` of `jmh-csv`, and the format's place among that tool's. The fullest is the first.
fn tool_and_rank(format: &Format) -> (&'static str, usize) {
    let tool = ["-csv", "-text"].iter().find_map(|form| format.name.strip_suffix(form));
    let place = FORMATS.iter().position(|own| own.name == format.name);
    tool.zip(place).unwrap_or((format.name, 0))
}

/// Without their scopes, which not every form has.
fn names(parsed: &Parsed) -> impl Iterator<Item = &str> {
    let all = parsed.runs.iter().flat_map(|run| match &run.data {
        Measurements::Benchmarks(all) => all.as_slice(),
        _ => &[],
    });
    all.map(|series| series.measure.benchmark.name.as_str())
}

/// Skips each found file whose benchmarks are all in fuller files of its tool beside it.
pub fn skip_repeats(readings: &mut [(Input, Reading)]) {
    let results = || {
        readings.iter().enumerate().filter_map(|(at, (input, reading))| match reading {
            Reading::Runs { format, parsed, .. } => {
                Some((at, input, tool_and_rank(format), parsed))
            }
            _ => None,
        })
    };
    let lesser: Vec<_> =
        results().filter(|(_, input, (_, rank), _)| input.was_found && *rank > 0).collect();
    if lesser.is_empty() {
        return;
    }
    // By tool and folder, and then by benchmark: the rank and the position of the fullest file.
    let mut fullest = HashMap::<_, HashMap<_, _>>::new();
    for (at, input, (tool, rank), parsed) in results() {
        // Criterion's own files lie some folders below its log.
        let reach = if (tool, rank) == ("criterion", 0) { usize::MAX } else { 1 };
        for folder in Path::new(&input.place()).ancestors().skip(1).take(reach) {
            let known = fullest.entry((tool, folder.to_owned())).or_default();
            for name in names(parsed) {
                let best = known.entry(name).or_insert((rank, at));
                *best = (rank, at).min(*best);
            }
        }
    }
    let repeats = lesser.into_iter().filter_map(|(at, input, (tool, rank), parsed)| {
        let known = fullest.get(&(tool, Path::new(&input.place()).parent()?.to_owned()))?;
        let (best, other) = names(parsed).filter_map(|name| known.get(name)).max()?;
        let (place, other) = (input.place(), &readings[*other].0.name);
        let warning = format!(
            "{place}: it was skipped, since {other} has the same benchmarks; \
             if it is another run, import it by name"
        );
        (*best < rank).then_some((at, warning))
    });
    for (at, warning) in repeats.collect::<Vec<_>>() {
        readings[at].1 = Reading::SkippedWith(warning);
    }
}
