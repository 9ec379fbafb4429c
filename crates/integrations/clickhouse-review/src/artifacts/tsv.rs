//! ClickHouse's TSV: no quoting, backslash escapes, and arrays in brackets.

use std::borrow::Cow;

use driftbook_formats::{Fault, excerpt};

/// The rest of a line stays in the last. Every text file is tried as one of these, however long its lines.
const MAX_FIELDS: usize = 1000;

pub struct Line<'a> {
    /// From 1.
    pub number: usize,
    pub fields: Vec<&'a str>,
}

/// Those that are not empty.
pub fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let ending = if text.contains('\n') { '\n' } else { '\r' };
    let numbered = (1..)
        .zip(text.split(ending).map(|line| line.trim_end_matches('\r')))
        .filter(|(_, line)| !line.trim().is_empty());
    numbered.map(|(number, line)| Line { number, fields: line.splitn(MAX_FIELDS, '\t').collect() })
}

fn unescaped(field: &str) -> Cow<'_, str> {
    if !field.contains('\\') {
        return field.into();
    }
    let (mut text, mut letters) = (String::new(), field.chars());
    while let Some(letter) = letters.next() {
        text.push(match (letter == '\\').then(|| letters.next()).flatten() {
            None => letter,
            Some('t') => '\t',
            Some('n') => '\n',
            Some('r') => '\r',
            Some(other) => other,
        });
    }
    text.into()
}

/// For arrays of numbers and of names, neither of which holds a comma.
pub fn array(field: &str) -> Option<Vec<&str>> {
    let inner = field.trim().strip_prefix('[')?.strip_suffix(']')?;
    Some(
        inner
            .split(',')
            .map(|item| item.trim().trim_matches(['\'', '\\']))
            .filter(|item| !item.is_empty())
            .collect(),
    )
}

impl Line<'_> {
    pub fn fault(&self, cause: impl std::fmt::Display) -> Fault {
        Fault::on_line(self.number, cause)
    }

    pub fn field(&self, column: usize) -> Result<&str, Fault> {
        self.fields.get(column).copied().ok_or_else(|| {
            self.fault(format!(
                "it has {} fields, and needs at least {}",
                self.fields.len(),
                column + 1
            ))
        })
    }

    pub fn text(&self, column: usize) -> Result<String, Fault> {
        self.field(column)
            .map(|field| if field == "\\N" { String::new() } else { unescaped(field).into() })
    }

    /// None for NULL. Infinity and NaN are numbers.
    pub fn number(&self, column: usize) -> Result<Option<f64>, Fault> {
        match self.field(column)?.trim() {
            "\\N" | "" => Ok(None),
            field => field.parse().map(Some).map_err(|_| {
                self.fault(format!("{} in field {} is not a number", excerpt(field), column + 1))
            }),
        }
    }

    pub fn index(&self, column: usize) -> Result<u32, Fault> {
        let field = self.field(column)?.trim();
        field.parse().map_err(|_| {
            self.fault(format!("{} in field {} is not an index", excerpt(field), column + 1))
        })
    }

    pub fn array(&self, column: usize) -> Result<Vec<&str>, Fault> {
        array(self.field(column)?)
            .ok_or_else(|| self.fault(format!("field {} is not an array", column + 1)))
    }

    /// As a header: where the first of these names stands.
    pub fn position(&self, names: &[&str]) -> Option<usize> {
        names.iter().find_map(|name| {
            self.fields.iter().position(|field| field.trim().eq_ignore_ascii_case(name))
        })
    }
}
