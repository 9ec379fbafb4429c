//! A result's numbers as people read them.

use driftbook_model::{
    Column, ColumnKind, Row,
    units::{dollars, number, quantity},
};

/// A number with more digits than this was computed, and not chosen by anyone.
const MAX_KEPT_DIGITS: usize = 6;
const MAX_DECIMALS: usize = 15;

/// `[+][.DECIMALS][UNIT]`
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NumberFormat {
    has_sign: bool,
    decimals: Option<usize>,
    unit: String,
}

/// A rate that is short of 100 must not look perfect.
fn short_of_a_hundred(value: f64, rounded: String) -> String {
    if value < 100.0 - 1e-9 && rounded == "100" {
        ((value * 1000.0 + 1e-6).floor().min(99_999.0) / 1000.0).to_string()
    } else {
        rounded
    }
}

/// Whole numbers are often ids or years, so they keep every digit and get no commas.
fn sensible(exact: &str, value: f64) -> String {
    let mantissa = exact.split(['e', 'E']).next().unwrap_or_default();
    let digits = mantissa.replace(['-', '.'], "").trim_matches('0').len();
    if !exact.contains('.') || digits <= MAX_KEPT_DIGITS {
        return exact.strip_suffix(".0").unwrap_or(exact).into();
    } else if !(1e-4..1e15).contains(&value.abs()) {
        return format!("{value:.3e}");
    }
    let decimals = (3.0 - value.abs().log10().floor()).max(0.0) as usize;
    let rounded = format!("{value:.decimals$}");
    let trimmed = rounded.trim_end_matches('0').trim_end_matches('.');
    short_of_a_hundred(value, if decimals == 0 { &rounded } else { trimmed }.into())
}

fn fixed(value: f64, decimals: usize) -> String {
    let digits = format!("{:.decimals$}", value.abs());
    let (whole, fraction) = digits.split_at(digits.find('.').unwrap_or(digits.len()));
    let is_negative = value < 0.0 && digits.contains(|digit| !"0.".contains(digit));
    let whole = whole.parse().ok().filter(|whole| *whole < 1e15).map_or(whole.into(), number);
    format!("{}{whole}{fraction}", if is_negative { "-" } else { "" })
}

impl NumberFormat {
    /// Any text is a format, since any word may be a unit.
    pub fn new(text: &str) -> Self {
        let text = text.trim();
        let rest = text.strip_prefix('+').unwrap_or(text);
        let precision = rest.strip_prefix('.').and_then(|rest| {
            let unit = rest.trim_start_matches(|letter: char| letter.is_ascii_digit());
            let decimals: usize = rest[..rest.len() - unit.len()].parse().ok()?;
            Some((decimals.min(MAX_DECIMALS), unit))
        });
        Self {
            has_sign: text.starts_with('+'),
            decimals: precision.map(|(decimals, _)| decimals),
            unit: precision.map_or(rest, |(_, unit)| unit).trim().into(),
        }
    }

    pub(crate) fn with_any_decimals(&self) -> Self {
        Self { decimals: None, ..self.clone() }
    }

    pub fn of(&self, value: f64) -> String {
        let (value, unit) = match self.unit.as_str() {
            "ratio" => (value * 100.0, "%"),
            "us" => (value, "µs"),
            "bytes" => (value, "B"),
            unit => (value, unit),
        };
        let minus = if value < 0.0 { "-" } else { "" };
        let text = match (unit, self.decimals) {
            ("exact", _) => value.to_string(),
            ("usd", None) => format!("{minus}{}", dollars(value.abs())),
            ("usd", Some(decimals)) => format!("{minus}${}", fixed(value.abs(), decimals)),
            ("%", None) => short_of_a_hundred(value, number(value)) + "%",
            ("" | "%", Some(decimals)) => fixed(value, decimals) + unit,
            (_, Some(decimals)) => format!("{} {unit}", fixed(value, decimals)),
            ("ms", None) => quantity(value / 1e3, "s"),
            ("µs", None) => quantity(value / 1e6, "s"),
            ("ns", None) => quantity(value / 1e9, "s"),
            (_, None) => quantity(value, unit),
        };
        if self.has_sign && value > 0.0 { format!("+{text}") } else { text }
    }

    /// `exact` is a value of this column, as a result holds it.
    pub fn of_value(&self, column: &Column, exact: &str) -> String {
        let is_rounded = column.kind == ColumnKind::Number && self.unit != "exact";
        match exact.parse::<f64>().ok().filter(|value| is_rounded && value.is_finite()) {
            None => exact.into(),
            Some(value) if *self == Self::default() => sensible(exact, value),
            Some(value) => self.of(value),
        }
    }
}

/// `COLUMN: FORMAT, …`
#[derive(Clone, Debug, Default)]
pub struct ColumnFormats(Vec<(String, NumberFormat)>);

impl ColumnFormats {
    pub fn new(text: &str) -> Self {
        let entries = text.split(',').filter(|entry| !entry.trim().is_empty()).map(|entry| {
            let (name, format) = entry.rsplit_once(':').unwrap_or((entry, ""));
            (name.trim().into(), NumberFormat::new(format))
        });
        Self(entries.collect())
    }

    pub fn of(&self, column: &Column) -> NumberFormat {
        let own = self.0.iter().find(|(name, _)| name.eq_ignore_ascii_case(&column.name));
        own.map(|(_, format)| format.clone()).unwrap_or_default()
    }

    /// The names that are of no column of numbers.
    pub fn unused<'a>(&'a self, columns: &'a [Column]) -> impl Iterator<Item = &'a str> {
        self.0.iter().map(|(name, _)| name.as_str()).filter(|name| {
            let is_it = |column: &Column| name.eq_ignore_ascii_case(&column.name);
            !columns.iter().any(|column| is_it(column) && column.kind == ColumnKind::Number)
        })
    }

    pub fn rows(&self, columns: &[Column], rows: &[Row]) -> Vec<Row> {
        let formats: Vec<_> = columns.iter().map(|column| (column, self.of(column))).collect();
        let readable = |row: &Row| {
            let values = row.iter().zip(&formats);
            values
                .map(|(value, (column, format))| Some(format.of_value(column, value.as_ref()?)))
                .collect()
        };
        rows.iter().map(readable).collect()
    }
}
