//! `{{ cell.column }}` and `{{ @name }}` in prose.

use std::ops::Range;

use driftbook_model::{Error, Result};
use pulldown_cmark::{Event, Parser, Tag};

use crate::{
    NumberFormat,
    markdown::{inline, paragraph},
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ValueSource<'a> {
    Parameter(&'a str),
    Column { cell: &'a str, column: &'a str },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProseValue<'a> {
    pub source: ValueSource<'a>,
    pub format: Option<NumberFormat>,
    /// With its braces.
    range: Range<usize>,
}

/// What is within the braces. In a table the bar before a format has a backslash.
fn read(text: &str, range: Range<usize>) -> Option<ProseValue<'_>> {
    let (name, format) = text.split_once('|').map_or((text, None), |(name, format)| {
        (name.trim_end_matches('\\'), Some(NumberFormat::new(format)))
    });
    let is_name = |name: &&str| {
        !name.is_empty() && name.chars().all(|own| own.is_alphanumeric() || "_-".contains(own))
    };
    let source = match name.trim().strip_prefix('@') {
        Some(name) => ValueSource::Parameter(Some(name).filter(is_name)?),
        None => {
            let (cell, column) = name.trim().split_once('.')?;
            let column = column.trim_matches('"');
            ValueSource::Column { cell: Some(cell).filter(is_name)?, column }
        }
    };
    Some(ProseValue { source, format, range })
}

/// Those outside code. `${{ matrix.os }}` is a CI service's own, unless a cell has that name.
fn values_in<'a>(text: &'a str, is_cell: &dyn Fn(&str) -> bool) -> Vec<ProseValue<'a>> {
    let code = Parser::new(text).into_offset_iter().filter_map(|(event, range)| {
        matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_))).then_some(range)
    });
    let code: Vec<_> = code.collect();
    let value = |(start, _): (usize, &str)| {
        let rest = &text[start + 2..];
        let within = &rest[..rest.find(['{', '}', '\n'])?];
        let is_value = rest[within.len()..].starts_with("}}")
            && !text[..start].ends_with('\\')
            && !code.iter().any(|code| code.contains(&start));
        read(within, start..start + within.len() + 4).filter(|value| match value.source {
            ValueSource::Column { cell, .. } if text[..start].ends_with('$') => {
                is_value && is_cell(cell)
            }
            _ => is_value,
        })
    };
    text.match_indices("{{").filter_map(value).collect()
}

/// The prose with each value in its place, as text, and why some have none.
pub fn with_values(
    text: &str,
    is_cell: &dyn Fn(&str) -> bool,
    look_up: &dyn Fn(&ProseValue) -> Result<String>,
) -> (String, Vec<Error>) {
    let (mut filled, mut failures, mut done) = (String::new(), Vec::new(), 0);
    for value in values_in(text, is_cell) {
        filled += &text[done..value.range.start];
        done = value.range.end;
        let line = filled.rsplit('\n').next().unwrap_or_default();
        let starts_a_block = !line.contains(char::is_alphabetic);
        match look_up(&value) {
            Ok(shown) if starts_a_block => filled += &paragraph(&shown),
            Ok(shown) => filled += &inline(&shown),
            Err(error) => {
                let written = &text[value.range];
                filled += &format!("**{}**", inline(&format!("[no value for {written}]")));
                failures.push(error.within(written));
            }
        }
    }
    (filled + &text[done..], failures)
}

/// The prose, reading the cell `to` wherever it read `from`.
pub fn with_cell_renamed(text: &str, from: &str, to: &str) -> String {
    let is_it = |cell: &str| cell.to_lowercase() == from.to_lowercase();
    let mut renamed = text.to_owned();
    for ProseValue { source, range, .. } in values_in(text, &is_it).into_iter().rev() {
        if let ValueSource::Column { cell, .. } = source
            && is_it(cell)
        {
            renamed.replace_range(range.clone(), &text[range].replacen(cell, to, 1));
        }
    }
    renamed
}
