//! What the JSON formats share.

use driftbook_model::Time;
use serde_json::Value;

use crate::{Content, Fault, Match, limits::past};

/// That of `serde_json`.
const MAX_NESTING: usize = 127;
/// A value of two bytes takes 72 once it is parsed.
const MAX_VALUES: usize = 50_000_000;

/// By its keys as text, so that a file which is cut short is still known, and reported as broken.
pub fn has_keys(content: &Content, keys: &[&str]) -> Match {
    let text = content.text().trim_start();
    Match::when(
        text.starts_with('{') && keys.iter().all(|key| text.contains(&format!("\"{key}\""))),
    )
}

pub fn parse(content: &Content) -> Result<Value, Fault> {
    parse_text(content.text())
}

pub fn parse_text(text: &str) -> Result<Value, Fault> {
    check_size(text)?;
    parse_leniently(text).map_err(|cause| damaged(cause.line(), &cause))
}

fn parse_leniently(text: &str) -> serde_json::Result<Value> {
    serde_json::from_str(text).or_else(|cause| {
        if is_too_deep(&cause) || !text.contains("NaN") && !text.contains("Infinity") {
            return Err(cause);
        }
        serde_json::from_str(&quoting_non_finite(text)).map_err(|_| cause)
    })
}

/// Counts the values without parsing them: each follows a comma or an opening bracket.
pub fn check_size(text: &str) -> Result<(), Fault> {
    if text.len() > MAX_VALUES && has_more_values(text, MAX_VALUES) {
        return Err(past("the JSON holds more", MAX_VALUES, "values").help("split it"));
    }
    Ok(())
}

fn has_more_values(text: &str, most: usize) -> bool {
    let (mut values, mut in_string, mut is_escaped) = (0, false, false);
    for &byte in text.as_bytes() {
        match byte {
            b'"' if !is_escaped => in_string = !in_string,
            // No string goes on past its line, so other output among lines of JSON hides nothing.
            b'\n' => in_string = false,
            b',' | b'[' | b'{' if !in_string && values == most => return true,
            b',' | b'[' | b'{' if !in_string => values += 1,
            _ => (),
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    false
}

fn is_too_deep(cause: &serde_json::Error) -> bool {
    cause.to_string().starts_with("recursion limit")
}

fn damaged(line: usize, cause: &serde_json::Error) -> Fault {
    let (text, place) = (cause.to_string(), format!("line {line}, column {}", cause.column()));
    if is_too_deep(cause) {
        return Fault::at(place, past("the JSON is nested deeper", MAX_NESTING, "levels").cause);
    }
    Fault::at(
        place,
        format_args!(
            "the JSON is damaged or cut short ({})",
            text.split(" at line").next().unwrap_or_default()
        ),
    )
}

/// The objects of a file with one to a line, each with its line's number. Other lines are other output.
pub fn lines<'a>(content: &'a Content) -> impl Iterator<Item = Result<(usize, Value), Fault>> + 'a {
    let objects =
        content.lines().filter(|(_, line)| line.starts_with("{\"") || line.starts_with("{ \""));
    objects.map(|(number, line)| {
        check_size(line)?;
        Ok((number, parse_leniently(line).map_err(|cause| damaged(number, &cause))?))
    })
}

/// C++ and Python write `NaN` and `Infinity` bare, which JSON does not allow.
fn quoting_non_finite(text: &str) -> String {
    let (mut quoted, mut rest) = (String::with_capacity(text.len()), text);
    let (mut in_string, mut is_escaped) = (false, false);
    while let Some(letter) = rest.chars().next() {
        let word = ["NaN", "-NaN", "Infinity", "-Infinity"]
            .into_iter()
            .find(|word| !in_string && rest.starts_with(word));
        match word {
            Some(word) => quoted.extend(["\"", word, "\""]),
            None => quoted.push(letter),
        }
        in_string ^= letter == '"' && !is_escaped;
        is_escaped = letter == '\\' && !is_escaped;
        rest = &rest[word.map_or(letter.len_utf8(), str::len)..];
    }
    quoted
}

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
    let mut pairs: Vec<_> = entries(parameters)
        .map(|(name, value)| format!("{name}={}", word(value).unwrap_or_default()))
        .collect();
    pairs.sort();
    let parts: Vec<_> = words.iter().copied().chain(pairs.iter().map(String::as_str)).collect();
    if parts.is_empty() { String::new() } else { format!(" ({})", parts.join(", ")) }
}

pub fn dangling(what: &str, reference: &Value) -> Fault {
    Fault::new(format!("it refers to {what} {reference}, which is not there"))
}

#[cfg(test)]
mod tests {
    use super::has_more_values;

    #[test]
    fn what_stands_in_a_string_is_no_value() {
        let text = r#"{"a,\"[": [1, 2], "b\\": 3}"#;
        assert!(has_more_values(text, 3) && !has_more_values(text, 4));
    }
}
