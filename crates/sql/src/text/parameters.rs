//! Where a query says `@name`, and what each engine is given in its place.

use std::ops::Range;

use driftbook_model::{Binding, Bindings, Error, Result, ValueType};

use super::{Rewritten, SqlText, is_word};

struct Use {
    name: String,
    range: Range<usize>,
    /// It stands where a dataset's name does.
    is_dataset: bool,
}

impl SqlText {
    /// Each `@name` outside strings and comments.
    fn parameters(&self) -> Vec<Use> {
        let mut found = Vec::new();
        for (_, range) in &self.tokens {
            let is_path = self.letters[range.start] == '`';
            if !is_path && self.letters[range.clone()].iter().any(|letter| "'\"$".contains(*letter))
            {
                continue;
            }
            for at in range
                .clone()
                .filter(|&at| self.letters[at] == '@' && (at == 0 || self.letters[at - 1] != '@'))
            {
                let name: String =
                    self.letters[at + 1..].iter().take_while(|letter| is_word(**letter)).collect();
                let end = at + 1 + name.len();
                let starts_part = at > 0 && "`.".contains(self.letters[at - 1]);
                if name.starts_with(|letter: char| !letter.is_ascii_digit())
                    && (!is_path || starts_part)
                {
                    let is_dataset = is_path || self.letters.get(end) == Some(&'.');
                    found.push(Use { name, range: at..end, is_dataset });
                }
            }
        }
        found
    }

    /// The name and the position of each use of a parameter.
    pub fn parameter_uses(&self) -> Vec<(String, usize)> {
        self.parameters().into_iter().map(|Use { name, range, .. }| (name, range.start)).collect()
    }

    /// Writes in the names of datasets, which no engine can bind. Only a choice from the header is written in.
    pub fn with_datasets(&self, bindings: &Bindings) -> Result<String> {
        let edit = |Use { name, range, .. }| {
            let choice = bindings
                .get(&name)
                .filter(|binding| binding.kind == ValueType::Choice && !binding.is_list);
            match choice.map(Binding::value).filter(|value| value.chars().all(is_word)) {
                Some(value) => Ok((range, value.into())),
                None => Err(no_choice(&name).at(Some(range.start))),
            }
        };
        let edits = self.parameters().into_iter().filter(|used| used.is_dataset).map(edit);
        Ok(self.replacing(edits.collect::<Result<_>>()?).sql)
    }

    /// Puts the engine's own way of naming a bound value in the place of each `@name`.
    pub fn with_placeholders(&self, placeholder: impl Fn(&str) -> String) -> Rewritten {
        self.replacing(
            self.parameters()
                .into_iter()
                .map(|Use { name, range, .. }| (range, placeholder(&name)))
                .collect(),
        )
    }

    /// DuckDB would read `@x` as the absolute value of a column.
    pub fn for_duckdb(&self) -> Rewritten {
        self.with_placeholders(variable)
    }
}

fn no_choice(name: &str) -> Error {
    Error::input(format!("@{name} names a dataset, so it must be a choice among plain names"))
        .help(format!("declare it as: -- param: {name} choice(one, other) = one"))
}

/// How DuckDB reads a value that was bound under this name.
pub fn variable(name: &str) -> String {
    format!("getvariable('{name}')")
}
