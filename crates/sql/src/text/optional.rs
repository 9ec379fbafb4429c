//! Lines that count only for some values of a parameter. A filter that is left out this way names no column to be
//! billed, and one that stays is outside any `OR`, where BigQuery is sure to skip data by it.

use driftbook_model::{Binding, Bindings, Error, Result};

use super::{SqlText, is_word};

/// `/* if @name */` or `/* unless @name = value */`, at the start of a line.
struct Mark<'a> {
    is_if: bool,
    name: &'a str,
    value: Option<&'a str>,
    /// What follows it on the line.
    rest: &'a str,
}

impl<'a> Mark<'a> {
    fn of(line: &'a str) -> Option<Self> {
        let (comment, rest) = line.trim_start().strip_prefix("/*")?.split_once("*/")?;
        let (word, name, value) = match comment.split_whitespace().collect::<Vec<_>>()[..] {
            [word, name] => (word, name, None),
            [word, name, "=", value] => (word, name, Some(value)),
            _ => return None,
        };
        let name = name.strip_prefix('@').filter(|name| name.chars().all(is_word))?;
        let rest = rest.strip_prefix(' ').unwrap_or(rest);
        matches!(word, "if" | "unless").then_some(Self { is_if: word == "if", name, value, rest })
    }

    fn keeps_line(&self, binding: &Binding) -> bool {
        let fits = |own: &String| self.value.map_or(!own.is_empty(), |value| own == value);
        binding.values.iter().any(fits) == self.is_if
    }
}

impl SqlText {
    /// Drops each marked line that does not count with these values, and the marks of the others.
    pub fn with_optional_lines(&self, bindings: &Bindings) -> Result<String> {
        let (mut edits, mut start) = (Vec::new(), 0);
        for letters in self.letters.split_inclusive(|letter| *letter == '\n') {
            let (line, whole) = (String::from_iter(letters), start..start + letters.len());
            start = whole.end;
            let Some(mark) = Mark::of(&line) else { continue };
            let [at, rest] =
                [line.trim_start(), mark.rest].map(|tail| whole.end - tail.chars().count());
            let is_in_string = self.tokens.iter().any(|(_, token)| token.contains(&at));
            if is_in_string {
                continue;
            }
            let binding = bindings.get(mark.name).ok_or_else(|| {
                Error::input(format!("the query has no parameter {}", mark.name))
                    .help(format!("declare it as: -- param: {} string = \"\"", mark.name))
                    .at(Some(at))
            })?;
            edits.push((if mark.keeps_line(binding) { at..rest } else { whole }, String::new()));
        }
        Ok(self.replacing(edits).sql)
    }
}
