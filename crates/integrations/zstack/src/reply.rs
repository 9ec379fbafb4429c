//! Reading the JSON that the server sends.

use driftbook_model::{Error, ErrorKind};
use serde_json::Value;

/// Its numbers come as numbers or as text.
pub fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.parse().ok()).filter(|number| number.is_finite())
}

pub fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

pub fn strange(name: &str, lacks: &str) -> Error {
    Error::new(
        ErrorKind::Unreachable,
        format!("{name} did not answer as ZStack does: its reply lacks {lacks}"),
    )
}
