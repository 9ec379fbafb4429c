//! hyperfine's `--export-csv`.

use std::collections::{HashMap, HashSet};

use driftbook_model::Signal;

use super::{Metric, Results, in_brackets, named};
use crate::{Content, Fault, Format, Parsed, table::Sheet};

pub const FORMAT: Format = Format {
    name: "hyperfine-csv",
    title: "hyperfine CSV",
    signal: Signal::Benchmark,
    recognise: |content| Sheet::recognise(content, &COLUMNS),
    parse,
};

const COLUMNS: [&str; 7] = ["command", "mean", "stddev", "user", "system", "min", "max"];

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let sheet = Sheet::read(content, &COLUMNS)?
        .with_numbers_in(|name| name == "median" || COLUMNS[1..].contains(&name))?;
    let parameters = |row| {
        let pairs = sheet.columns().filter_map(|(column, heading)| {
            Some((heading.strip_prefix("parameter_")?, sheet.cell(row, column)))
        });
        in_brackets(&[], pairs)
    };
    let mut variants = HashMap::<_, HashSet<_>>::new();
    for row in sheet.rows() {
        variants.entry(sheet.text(row, "command")).or_default().insert(parameters(row));
    }
    // Old versions have no median.
    let middle = if sheet.column("median").is_some() { "median" } else { "mean" };
    let mut results = Results::default();
    for row in sheet.rows() {
        let mut benchmark = named(sheet.text(row, "command"));
        if benchmark.name.is_empty() {
            return Err(sheet.fault(row, "it has no command"));
        }
        // As in the JSON, a parameter is added only where the command does not show it.
        if variants[&*benchmark.name].len() > 1 {
            benchmark.name += &parameters(row);
        }
        for (column, name) in [(middle, "time"), ("user", "user_time"), ("system", "system_time")] {
            let metric = Metric::of_unit("s").named(name);
            results.summary(&benchmark, &metric, sheet.number(row, column)?);
        }
    }
    results.finish(|_| ())
}
