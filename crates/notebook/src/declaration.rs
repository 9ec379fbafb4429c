//! A parameter's declaration, as a saved query and an investigation both write it.

use driftbook_model::{Day, Error, Parameter, Result, ValueType};
use serde_json::{Deserializer, Value};

pub fn is_name(text: &str) -> bool {
    text.starts_with(|letter: char| !letter.is_ascii_digit())
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}

pub fn listed(text: &str) -> impl Iterator<Item = String> {
    text.split([',', '|']).map(str::trim).filter(|item| !item.is_empty()).map(String::from)
}

/// `NAME TYPE [= DEFAULT] [| LABEL]`
pub fn parameter(text: &str) -> Result<Parameter> {
    let malformed = |cause: String| {
        Error::input(cause).help(
            "write NAME TYPE = DEFAULT | LABEL. The types are string, int, float, bool, date, \
             datetime and choice(a, b); string[] is a list",
        )
    };
    let (name, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    if !is_name(name) {
        return Err(malformed(format!("\"{name}\" cannot name a parameter")));
    }
    let type_end =
        rest.find(['=', '|', '(']).map_or(rest.len(), |at| match rest[at..].split_once(')') {
            Some((within, after)) if within.starts_with('(') => {
                rest.len() - after.trim_start_matches("[]").len()
            }
            _ => at,
        });
    let (written, rest) = (rest[..type_end].trim(), rest[type_end..].trim_start());
    let element =
        written.strip_suffix("[]").or_else(|| written.strip_prefix("list<")?.strip_suffix('>'));
    let (kind, choices) =
        element.unwrap_or(written).split_once('(').unwrap_or((element.unwrap_or(written), ""));
    let kind = kind
        .trim()
        .parse()
        .map_err(|_| malformed(format!("the parameter {name} has no type \"{written}\"")))?;
    let choices: Vec<_> = listed(choices.trim_end_matches(')')).collect();
    if (kind == ValueType::Choice) == choices.is_empty() {
        return Err(malformed(format!(
            "the parameter {name}: a choice, and nothing else, lists its values"
        )));
    }

    let (default, label) = split_default(rest);
    let label = label.trim().strip_prefix('|').unwrap_or(label).trim().into();
    let parameter =
        Parameter { name: name.into(), kind, is_list: element.is_some(), choices, default, label };
    if parameter.default.is_some() {
        parameter.bind(&[], Day::today())?;
    }
    Ok(parameter)
}

/// The default in `[= DEFAULT] [| LABEL]`, and what follows it.
fn split_default(text: &str) -> (Option<String>, &str) {
    let Some(rest) = text.strip_prefix('=').map(str::trim_start) else { return (None, text) };
    let mut json = Deserializer::from_str(rest).into_iter::<String>();
    if let Some(Ok(default)) = json.next() {
        return (Some(default), &rest[json.byte_offset()..]);
    }
    let (default, label) = rest.split_at(rest.find('|').unwrap_or(rest.len()));
    let unquoted = default.trim().strip_prefix('\'').and_then(|text| text.strip_suffix('\''));
    (Some(unquoted.unwrap_or(default.trim()).into()), label)
}

/// As it is, or else as a string of JSON, which YAML reads too.
pub fn quoted_unless(is_plain: bool, text: &str) -> String {
    if is_plain { text.into() } else { Value::from(text).to_string() }
}

/// What follows the name.
pub fn declaration(parameter: &Parameter) -> String {
    let Parameter { default, label, .. } = parameter;
    let default = default.as_deref().map(|default| {
        let is_plain = !default.is_empty()
            && default.trim() == default
            && !default.contains(['|', '"', '\'', '\n', '\r']);
        format!(" = {}", quoted_unless(is_plain, default))
    });
    let label = if label.is_empty() { String::new() } else { format!(" | {label}") };
    format!("{}{}{label}", parameter.written_type(), default.unwrap_or_default())
}
