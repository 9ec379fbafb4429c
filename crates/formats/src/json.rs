//! What the JSON formats share.

use serde_json::Value;

use crate::{Content, Fault, Match};

/// By its keys as text, so that a file which is cut short is still known, and reported as broken.
pub fn has_keys(content: &Content, keys: &[&str]) -> Match {
    let text = content.text().trim_start();
    let fits = text.starts_with('{') && keys.iter().all(|key| text.contains(&format!("\"{key}\"")));
    if fits { Match::Certain } else { Match::No }
}

pub fn parse(content: &Content) -> Result<Value, Fault> {
    serde_json::from_str(content.text()).map_err(|cause| {
        let text = cause.to_string();
        let place = format!("line {}, column {}", cause.line(), cause.column());
        Fault::at(
            place,
            format_args!(
                "the JSON is damaged or cut short ({})",
                text.split(" at line").next().unwrap_or_default()
            ),
        )
    })
}

/// Nothing, where there is no array.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn index(value: &Value) -> Option<usize> {
    value
        .as_f64()
        .filter(|number| *number >= 0.0 && number.fract() == 0.0)
        .map(|number| number as usize)
}

pub fn dangling(what: &str, reference: &Value) -> Fault {
    Fault::new(format!("it refers to {what} {reference}, which is not there"))
}
