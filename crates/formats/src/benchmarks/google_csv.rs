//! Google Benchmark's `--benchmark_format=csv`.

use driftbook_model::Signal;

use super::{
    Metric, Results,
    google::{self, Row},
    named,
};
use crate::{Content, Fault, Format, Parsed, excerpt, table::Sheet};

pub const FORMAT: Format = Format {
    name: "google-csv",
    title: "Google Benchmark CSV",
    signal: Signal::Benchmark,
    recognise: |content| Sheet::recognise(content, &COLUMNS),
    parse,
};

const COLUMNS: [&str; 5] = ["name", "iterations", "real_time", "cpu_time", "time_unit"];
const TEXTS: [&str; 6] = ["", "name", "time_unit", "label", "error_occurred", "error_message"];

fn numbers(sheet: &Sheet, row: usize) -> Result<Vec<(Metric, f64)>, Fault> {
    let unit = sheet.text(row, "time_unit");
    let time = Metric::of_unit(unit);
    if !time.is_time() {
        return Err(sheet.fault(row, format!("{} is no unit of time", excerpt(unit))));
    }
    let mut numbers = vec![
        (time.clone(), sheet.number(row, "real_time")?),
        (time.named("cpu_time"), sheet.number(row, "cpu_time")?),
    ];
    for (column, name) in sheet.columns() {
        let lower = name.to_lowercase();
        if !COLUMNS.contains(&&*lower) && !TEXTS.contains(&&*lower) {
            let name = if lower.ends_with("s_per_second") { &lower } else { name };
            numbers.extend(sheet.quantity(row, column)?.map(|own| (google::counter(name), own.0)));
        }
    }
    Ok(numbers)
}

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let sheet = Sheet::read(content, &COLUMNS)?.with_numbers_in(|name| !TEXTS.contains(&name))?;
    let (mut results, mut rows) = (Results::default(), Vec::new());
    for row in sheet.rows() {
        let [name, iterations, error] =
            ["name", "iterations", "error_occurred"].map(|column| sheet.text(row, column));
        let is_no_time = ["_cv", "_BigO", "_RMS"].iter().any(|end| name.ends_with(end))
            && !Metric::of_unit(sheet.text(row, "time_unit")).is_time();
        if error.eq_ignore_ascii_case("true") || !sheet.text(row, "error_message").is_empty() {
            results.leave_out(&named(name), google::FAILED);
        } else if !is_no_time && !name.starts_with("Load Average:") {
            let numbers = numbers(&sheet, row)?;
            rows.push((Row { name: name.into(), aggregate: None, numbers }, iterations));
        }
    }
    google::add(&mut results, google::mark_aggregates(rows));
    results.finish(|run| google::describe_from_preamble(run, content))
}
