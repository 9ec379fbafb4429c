//! The values that prose and a report's header show.

use driftbook_model::{Day, Error, Parameter, Result, ValueType, Work};
use driftbook_notebook::{Investigation, ProseValue, ValueSource, with_values};
use serde::Serialize;
use ts_rs::TS;

use super::{Shown, is_fatal, reading::Reading};
use crate::Workbench;

#[derive(Clone, Debug, Serialize, TS)]
pub struct FilledProse {
    /// Markdown, with each value in its place.
    pub text: String,
    /// Why some have none.
    pub failures: Vec<Error>,
}

/// With a relative day as the date that it is today.
fn today(parameter: &Parameter) -> Option<String> {
    let is_day = matches!(parameter.kind, ValueType::Date | ValueType::Datetime);
    let bound = parameter.bind(&[], Day::today()).ok().filter(|_| is_day);
    bound.map(|bound| bound.to_string()).or(parameter.default.clone())
}

impl Reading<'_> {
    /// The parameters that a cell names, with their values.
    pub(super) fn bound_today(&self, index: usize) -> Vec<(String, String)> {
        let own = self.parameters_of(index).into_iter();
        own.filter_map(|own| Some((own.name.clone(), today(own)?))).collect()
    }

    /// A relative day that only pinned cells use is the date that it was for them.
    pub(super) fn shown_value(&self, parameter: &Parameter) -> Option<String> {
        let pinned_value = |index: usize| {
            let pinned = self.is_pinned(index).then(|| self.result(index).ok())??;
            let mut values = pinned.parameters.into_iter().filter(|_| pinned.stale.is_none());
            Some(values.find(|(name, _)| name.eq_ignore_ascii_case(&parameter.name))?.1)
        };
        let now = today(parameter);
        if now == parameter.default {
            return now;
        }
        let users = self.runnable().filter(|index| self.parameters_of(*index).contains(&parameter));
        let mut then: Vec<_> = users.map(pinned_value).collect();
        then.dedup();
        if let [Some(then)] = then.as_slice() { Some(then.clone()) } else { now }
    }

    fn look_up(&self, ProseValue { source, format, .. }: &ProseValue) -> Result<String> {
        let (cell, column) = match *source {
            ValueSource::Column { cell, column } => (cell, column),
            ValueSource::Parameter(name) => {
                let name = name.replace('-', "_");
                let own = self.parameter(&name).ok_or_else(|| {
                    Error::input(format!("the investigation has no parameter {name}"))
                })?;
                let text =
                    self.shown_value(own).map_or_else(|| self.value(&format!("@{name}")), Ok)?;
                let formatted = format.as_ref().zip(text.parse().ok());
                return Ok(formatted.map_or(text, |(format, number)| format.of(number)));
            }
        };
        let index = self.named(cell).ok_or_else(|| {
            Error::input(format!("no SQL or query cell is named {cell}"))
                .help("to show the braces as they are, put them in backticks")
        })?;
        let result = self.current(index).map_err(|error| match is_fatal(&error) {
            true => error,
            false => Error::new(error.kind, format!("the cell {cell} has no result")),
        })?;
        let Shown::Table { answer } = &result.shown else {
            return Err(Error::input(format!("{cell} is no table")));
        };
        let names: Vec<_> = answer.columns.iter().map(|own| own.name.as_str()).collect();
        let at =
            names.iter().position(|own| own.eq_ignore_ascii_case(column)).ok_or_else(|| {
                Error::input(format!("the cell {cell} has no column {column}"))
                    .help(format!("it has {}", names.join(", ")))
            })?;
        let column = &answer.columns[at];
        let format = format.clone().unwrap_or_else(|| self.cells[index].formats().of(column));
        let first = self.workbench.page(&answer.result, &(0..1), self.work)?.pop();
        let value = first.and_then(|mut row| row[at].take());
        let shown = value.map_or("n/a".into(), |exact| format.of_value(column, &exact));
        Ok(shown + if result.stale.is_some() { " (stale)" } else { "" })
    }

    pub(super) fn filled(&self, text: &str) -> Result<FilledProse> {
        let (text, failures) =
            with_values(text, &|name| self.named(name).is_some(), &|value| self.look_up(value));
        match failures.iter().find(|error| is_fatal(error)) {
            Some(error) => Err(error.clone()),
            None => Ok(FilledProse { text, failures }),
        }
    }
}

impl Workbench {
    /// Prose as a report from the window would have it.
    pub fn fill_prose(
        &self,
        investigation: &Investigation,
        text: &str,
        work: &Work,
    ) -> Result<FilledProse> {
        Reading::new(&self.allowing_stale(), investigation, work).filled(text)
    }
}
