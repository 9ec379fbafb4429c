//! What the JSON formats share.

mod documents;
mod part;

pub use documents::{check_size, documents, has_keys, lines, open, open_from, parse, starts};
use driftbook_model::Time;
pub use part::{Document, Fields, Part};
use serde_json::Value;

use crate::Fault;

/// Nothing, where there is no array.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Nothing, where there is no object.
pub fn entries(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    value.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}

pub fn index(value: &Value) -> Option<usize> {
    value
        .as_f64()
        .filter(|number| *number >= 0.0 && number.fract() == 0.0)
        .map(|number| number as usize)
}

/// A number of cores. Producers write 0 or -1 where they do not know.
pub fn cores(value: &Value) -> Option<u32> {
    word(value)?.parse().ok().filter(|cores| *cores > 0)
}

/// A number, bare or in quotes. It may not be finite.
pub fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.parse().ok())
}

pub fn finite(value: &Value) -> Option<f64> {
    number(value).filter(|number| number.is_finite())
}

/// None unless it is a list of numbers alone.
pub fn numbers(value: &Value) -> Option<Vec<f64>> {
    value.as_array()?.iter().map(number).collect()
}

/// A text or a number as text, unless it is empty.
pub fn word(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.trim().to_owned()).filter(|text| !text.is_empty()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

pub fn time(value: &Value) -> Option<Time> {
    word(value)?.parse().ok()
}

/// A text that item `index` of `list` must have.
pub fn text<'a>(item: &'a Value, key: &str, list: &str, index: usize) -> Result<&'a str, Fault> {
    item[key]
        .as_str()
        .ok_or_else(|| Fault::at(format_args!("{list}[{index}]"), format!("it has no {key}")))
}

/// ` (avgt, size=8)`: the words, then the parameters by name. Nothing, when there are neither.
pub fn in_brackets(words: &[&str], parameters: &Value) -> String {
    let pairs = entries(parameters).map(|(name, value)| (name, word(value).unwrap_or_default()));
    crate::benchmarks::in_brackets(words, pairs)
}

pub fn dangling(what: &str, reference: impl std::fmt::Display) -> Fault {
    Fault::new(format!("it refers to {what} {reference}, which is not there"))
}
