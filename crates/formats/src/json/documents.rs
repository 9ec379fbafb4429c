//! From text to JSON values, within limits and among other output.

use serde_json::Value;

use super::Document;
use crate::{Content, Fault, Match, limits::past};

/// That of `serde_json`.
const MAX_NESTING: usize = 127;
/// A value of two bytes takes 72 once it is parsed.
const MAX_VALUES: usize = 50_000_000;
/// Of other output before a document.
const MAX_PREAMBLE_BYTES: usize = 1 << 18;
/// C++ and Python write these bare, which JSON does not allow. Each may have a minus sign.
const NON_FINITE: [&str; 5] = ["NaN", "nan(ind)", "nan", "Infinity", "inf"];

/// By its keys as text, so that a file which is cut short is still known, and reported as broken.
pub fn has_keys(content: &Content, keys: &[&str]) -> Match {
    let text = content.text().trim_start();
    // An object may follow its tool's other output, but a document that quotes one is no result.
    let (object, fit) = match after_other_output(text) {
        Some(start) => (&text[start..], Match::Possible),
        None if text.starts_with('{') => (text, Match::Certain),
        None => return Match::No,
    };
    if keys.iter().all(|key| object.contains(&format!("\"{key}\""))) { fit } else { Match::No }
}

/// Where the first line that opens an object starts, in text that does not start as JSON.
fn after_other_output(text: &str) -> Option<usize> {
    let start = text.trim_start();
    let in_list = start.strip_prefix('[').map(str::trim_start);
    if in_list.unwrap_or(start).starts_with(['{', '[']) {
        return None;
    }
    text[..text.floor_char_boundary(MAX_PREAMBLE_BYTES)].find("\n{").map(|end| end + 1)
}

/// The one document of a file. Other output may surround an object.
pub fn open<'a>(content: &'a Content) -> Result<Document<'a>, Fault> {
    let text = content.text();
    let Some(start) = after_other_output(text) else { return open_from(text, 0) };
    check_size(text)?;
    match first_document(&text[start..]) {
        Ok((document, false)) => Ok(document),
        Ok((_, true)) => Err(Fault::new("it holds more than one JSON document").help("split it")),
        Err(cause) => Err(damaged_after(&text[..start], &cause)),
    }
}

/// For a file that is always small.
pub fn parse(content: &Content) -> Result<Value, Fault> {
    Ok(open(content)?.root().value())
}

/// Where each object starts that has one of these as its first key.
pub fn starts<'a>(text: &'a str, keys: &'a [&str]) -> impl Iterator<Item = usize> + 'a {
    text.match_indices('{').map(|(at, _)| at).filter(move |at| {
        let key = text[at + 1..].trim_start().strip_prefix('"').unwrap_or_default();
        keys.iter().any(|own| key.strip_prefix(own).is_some_and(|rest| rest.starts_with('"')))
    })
}

/// The objects that one or more programs printed among other output, known by their first keys.
pub fn documents<'a>(
    content: &'a Content,
    first_keys: &[&str],
) -> Result<Vec<Document<'a>>, Fault> {
    let text = content.text();
    let whole = match open_from(text, 0) {
        Ok(document) => return Ok(vec![document]),
        Err(fault) => fault,
    };
    check_size(text)?;
    let bounds: Vec<_> = starts(text, first_keys).chain([text.len()]).collect();
    let document = |pair: &[usize]| match first_document(&text[pair[0]..pair[1]]) {
        Ok((document, _)) => Ok(document),
        Err(cause) => Err(damaged_after(&text[..pair[0]], &cause)),
    };
    if bounds.len() == 1 { Err(whole) } else { bounds.windows(2).map(document).collect() }
}

/// The value that `text` starts with, and whether another object follows it.
fn first_document(text: &str) -> serde_json::Result<(Document<'_>, bool)> {
    fn first(text: &str) -> serde_json::Result<(Document<'_>, bool)> {
        let (document, rest) = Document::first_of(text)?;
        Ok((document, rest.lines().any(|line| line.starts_with('{'))))
    }
    first(text).or_else(|cause| {
        let mended = mended(text, cause)?;
        first(&mended).map(|(document, has_more)| (document.into_owned(), has_more))
    })
}

/// The document that fills `text` from `start` on.
pub fn open_from(text: &str, start: usize) -> Result<Document<'_>, Fault> {
    let (before, text) = text.split_at(start);
    check_size(text)?;
    let document = Document::of(text).or_else(|cause| Document::of_owned(mended(text, cause)?));
    document.map_err(|cause| damaged_after(before, &cause))
}

/// The text to try again with, where it failed for a number that is not finite.
fn mended(text: &str, cause: serde_json::Error) -> serde_json::Result<String> {
    if is_too_deep(&cause) || cause.is_eof() || !NON_FINITE.iter().any(|word| text.contains(word)) {
        return Err(cause);
    }
    Ok(quoting_non_finite(text))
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

/// `before` is the part of the file that precedes the JSON.
fn damaged_after(before: &str, cause: &serde_json::Error) -> Fault {
    let on_same_line = before.rsplit('\n').next().filter(|_| cause.line() == 1);
    let column = on_same_line.map_or(0, str::len) + cause.column();
    damaged(before.matches('\n').count() + cause.line(), column, cause)
}

fn damaged(line: usize, column: usize, cause: &serde_json::Error) -> Fault {
    let (text, place) = (cause.to_string(), format!("line {line}, column {column}"));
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
        let object =
            serde_json::from_str(line).or_else(|cause| serde_json::from_str(&mended(line, cause)?));
        Ok((number, object.map_err(|cause| damaged(number, cause.column(), &cause))?))
    })
}

fn quoting_non_finite(text: &str) -> String {
    let (mut quoted, mut rest) = (String::with_capacity(text.len() + text.len() / 16), text);
    let (mut in_string, mut is_escaped) = (false, false);
    while let Some(letter) = rest.chars().next() {
        let sign = usize::from(letter == '-');
        let word = (NON_FINITE.iter().find(|word| !in_string && rest[sign..].starts_with(**word)))
            .map(|word| &rest[..sign + word.len()]);
        match word {
            Some(word) => quoted.extend(["\"", word.trim_end_matches("(ind)"), "\""]),
            None => quoted.push(letter),
        }
        in_string ^= letter == '"' && !is_escaped;
        is_escaped = letter == '\\' && !is_escaped;
        rest = &rest[word.map_or(letter.len_utf8(), str::len)..];
    }
    quoted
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
