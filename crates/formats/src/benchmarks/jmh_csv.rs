//! JMH's `-rf csv` and `-rf scsv`.

use driftbook_model::Signal;

use super::{Results, jmh};
use crate::{Content, Fault, Format, Parsed, excerpt, table::Sheet};

pub const FORMAT: Format = Format {
    name: "jmh-csv",
    title: "JMH CSV",
    signal: Signal::Benchmark,
    recognise: |content| Sheet::recognise(content, &COLUMNS),
    parse,
};

const COLUMNS: [&str; 5] = ["benchmark", "mode", "threads", "score", "unit"];

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let sheet =
        Sheet::read(content, &COLUMNS)?.with_numbers_in(|name| name.starts_with("score"))?;
    let mut results = Results::default();
    for row in sheet.rows() {
        let [name, mode, _, _, unit] = COLUMNS.map(|column| sheet.text(row, column));
        if let Some(column) = COLUMNS.iter().find(|column| sheet.text(row, column).is_empty()) {
            return Err(sheet.fault(row, format!("it has no {column}")));
        }
        let known = jmh::MODES.iter().find(|(own, _)| own.eq_ignore_ascii_case(mode));
        let (mode, _) = known
            .ok_or_else(|| sheet.fault(row, format!("{} is no mode of JMH's", excerpt(mode))))?;
        let threads = sheet.number(row, "threads")?.to_string();
        // A parameter of another benchmark has an empty cell.
        let parameters = sheet.columns().filter_map(|(column, heading)| {
            let (word, name) = heading.split_once(':')?;
            let value = sheet.cell(row, column);
            (word.eq_ignore_ascii_case("param") && !value.is_empty()).then(|| (name.trim(), value))
        });
        let (name, secondary) = jmh::split_secondary(name);
        let benchmark = jmh::benchmark(name, mode, Some(&threads), parameters);
        results.summary(&benchmark, &jmh::metric(secondary, unit), sheet.number(row, "score")?);
    }
    results.finish(|_| ())
}
