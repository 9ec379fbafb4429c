//! What people type into a result's filter, as a condition in SQL.

use driftbook_model::{Column, ColumnKind, Error, Result};

use super::ResultFile;
use crate::engine::{identifier, literal};

/// Each as it is typed and as it is meant. A longer one comes before its own start.
const SIGNS: [(&str, &str); 8] = [
    ("==", "="),
    ("!=", "<>"),
    ("<>", "<>"),
    (">=", ">="),
    ("<=", "<="),
    ("=", "="),
    (">", ">"),
    ("<", "<"),
];

/// From here on a double no longer holds every whole number.
const MAX_EXACT: u128 = 1 << 53;

fn unquoted(text: &str) -> Option<String> {
    ["'", "\""].iter().find_map(|quote| {
        Some(text.strip_prefix(quote)?.strip_suffix(quote)?.replace(&quote.repeat(2), quote))
    })
}

/// The name, the sign and the value.
fn split(text: &str) -> Option<(String, &'static str, &str)> {
    let (name, rest) = text.split_at(text.find(['=', '!', '<', '>'])?);
    let (typed, sign) = SIGNS.iter().find(|(typed, _)| rest.starts_with(typed))?;
    let name = unquoted(name.trim()).unwrap_or(name.trim().into());
    Some((name, sign, rest[typed.len()..].trim()))
}

/// The parts between each `and` that is outside quotes.
fn conjuncts(filter: &str) -> Vec<&str> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for (at, and) in filter.to_ascii_lowercase().match_indices(" and ") {
        if ['\'', '"'].iter().all(|quote| filter[..at].matches(*quote).count().is_multiple_of(2)) {
            parts.push(&filter[start..at]);
            start = at + and.len();
        }
    }
    parts.push(&filter[start..]);
    parts
}

/// A number also equals what it is shown as, which is four digits of one that has more than six.
fn of_numbers(column: &Column, sign: &str, text: &str) -> Result<String> {
    let name = identifier(&column.name);
    if let Some(whole) = text.parse::<i128>().ok().filter(|own| own.unsigned_abs() > MAX_EXACT) {
        return Ok(format!("{name} {sign} {whole}"));
    }
    let value = text.parse::<f64>().ok().filter(|value| value.is_finite()).ok_or_else(|| {
        Error::input(format!(
            "the filter compares {} with \"{text}\", which is no number",
            column.name
        ))
        .help("write the number without its unit, as in seconds > 0.5")
    })?;
    // Through its text, a float of 32 bits is the number that it prints as.
    let (own, typed) = (format!("{name}::VARCHAR::DOUBLE"), format!("'{value}'::DOUBLE"));
    let decimals = (3.0 - value.abs().log10().floor()).clamp(0.0, 300.0);
    let equals = format!(
        "({own} = {typed} OR printf('%.6g', {own})::DOUBLE <> {own} AND round({own}, {decimals}) = {typed})"
    );
    Ok(match sign {
        "=" => equals,
        "<>" => format!("NOT {equals}"),
        _ => format!("{own} {sign} {typed}"),
    })
}

fn comparison(column: &Column, sign: &str, typed: &str) -> Result<String> {
    let (name, value) = (identifier(&column.name), unquoted(typed).unwrap_or(typed.into()));
    Ok(match sign {
        "=" if typed.eq_ignore_ascii_case("null") => format!("{name} IS NULL"),
        "<>" if typed.eq_ignore_ascii_case("null") => format!("{name} IS NOT NULL"),
        _ if column.kind == ColumnKind::Number => of_numbers(column, sign, &value)?,
        "=" | "<>" => format!("lower({name}::VARCHAR) {sign} lower({})", literal(&value)),
        _ => format!("{name}::VARCHAR {sign} {}", literal(&value)),
    })
}

impl ResultFile {
    /// None for words. `arch=arm64` may be words that a row has, but `arch = arm64` is meant as a comparison.
    fn compared(&self, text: &str) -> Result<Option<String>> {
        let Some((name, sign, value)) = split(text) else { return Ok(None) };
        let is_spaced = SIGNS.iter().any(|(typed, _)| text.contains(&format!(" {typed} ")));
        match self.columns.iter().find(|column| column.name.eq_ignore_ascii_case(&name)) {
            Some(column) => comparison(column, sign, value).map(Some),
            None if is_spaced && !name.contains(' ') => {
                let names: Vec<_> = self.columns.iter().map(|column| &*column.name).collect();
                Err(Error::input(format!("the filter names no column of the result: {name}"))
                    .help(format!("it has {}", names.join(", "))))
            }
            None => Ok(None),
        }
    }

    pub(crate) fn condition(&self, filter: &str) -> Result<String> {
        let parts = conjuncts(filter).into_iter().map(|part| self.compared(part));
        if let Some(all) = parts.collect::<Result<Option<Vec<_>>>>()? {
            return Ok(all.join(" AND "));
        } else if let Some(whole) = self.compared(filter)? {
            return Ok(whole);
        }
        let texts =
            self.columns.iter().map(|column| format!("{}::VARCHAR", identifier(&column.name)));
        let row = format!("lower(concat_ws(' ', {}))", texts.collect::<Vec<_>>().join(", "));
        let words = filter.split_whitespace();
        let words = words.map(|word| format!(" AND contains({row}, lower({}))", literal(word)));
        Ok(format!("true{}", words.collect::<String>()))
    }
}
