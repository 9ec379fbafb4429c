//! What a query takes, and the values that it is given.

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};
use ts_rs::TS;

use crate::{Day, Error, Remedy, Result, Time};

/// Whose SQL a query is written in.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS, Display, EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Engine {
    #[default]
    Local,
    BigQuery,
    ClickHouse,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS, Display, EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum ValueType {
    String,
    Int,
    Float,
    Bool,
    Date,
    Datetime,
    Choice,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Parameter {
    pub name: String,
    pub kind: ValueType,
    pub is_list: bool,
    pub choices: Vec<String>,
    /// As a person would write it. Without one, a value must be given.
    pub default: Option<String>,
    pub label: String,
}

/// A parameter's value, in the one spelling that every engine reads and that the cache is keyed by.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binding {
    pub kind: ValueType,
    pub is_list: bool,
    /// Exactly one, unless it is a list.
    pub values: Vec<String>,
}

pub type Bindings = BTreeMap<String, Binding>;

impl Binding {
    pub fn one(kind: ValueType, value: impl ToString) -> Self {
        Self { kind, is_list: false, values: vec![value.to_string()] }
    }

    pub fn value(&self) -> &str {
        self.values.first().map_or("", String::as_str)
    }
}

impl fmt::Display for Binding {
    /// As text that binds to the same value again.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_plain = |value: &String| {
            !value.is_empty() && value.trim() == value && !value.contains([',', '['])
        };
        if !self.is_list || self.values.iter().all(is_plain) {
            return f.write_str(&self.values.join(","));
        }
        f.write_str(&serde_json::to_string(&self.values).map_err(|_| fmt::Error)?)
    }
}

impl Parameter {
    /// For a parameter that no header declares. A decimal must be a number, or SQL would round it to fit an integer beside it.
    /// But `4.20` would then equal `4.2`, so it stays text, and so does any value of a release or a version.
    pub fn inferred(name: &str, text: &str) -> Self {
        let is_version =
            ["release", "version"].iter().any(|word| name.to_lowercase().contains(word));
        let is_decimal = text.contains('.')
            && text.parse::<f64>().is_ok_and(|number| format!("{number:?}") == text);
        let is_commit =
            matches!(name.to_lowercase().rsplit('_').next(), Some("commit" | "sha" | "hash"));
        let kind = match text {
            _ if is_commit => ValueType::String,
            "true" | "false" => ValueType::Bool,
            _ if text.parse::<i64>().is_ok_and(|number| number.to_string() == text) => {
                ValueType::Int
            }
            _ if is_decimal && !is_version => ValueType::Float,
            _ if text.contains('-') && Day::read(text, Day::today()).is_ok() => ValueType::Date,
            _ => ValueType::String,
        };
        Self {
            name: name.into(),
            kind,
            is_list: false,
            choices: Vec::new(),
            default: None,
            label: String::new(),
        }
    }

    /// As a header declares it: `date`, `choice(a, b)[]`.
    pub fn written_type(&self) -> String {
        let choices = if self.choices.is_empty() {
            String::new()
        } else {
            format!("({})", self.choices.join(", "))
        };
        format!("{}{choices}{}", self.kind, if self.is_list { "[]" } else { "" })
    }

    /// Whether it is required text that may stay empty, because `NAME_id` or `NAME_like` is given in its place.
    pub fn is_replaced_by(&self, given: &[(String, String)]) -> bool {
        let replaces = |(name, value): &(String, String)| {
            matches!(name.strip_prefix(&self.name), Some("_id" | "_like")) && !value.is_empty()
        };
        self.kind == ValueType::String && self.default.is_none() && given.iter().any(replaces)
    }

    /// A list is written with commas or as a JSON array, and may be given several times.
    pub fn bind(&self, given: &[&str], today: Day) -> Result<Binding> {
        let Self { name, kind, is_list, .. } = self;
        let texts = match (given, self.default.as_deref()) {
            ([], Some(default)) => vec![default],
            ([], None) => {
                let label = if self.label.is_empty() {
                    String::new()
                } else {
                    format!(" ({})", self.label)
                };
                return Err(Error::input(format!("the parameter {name}{label} needs a value"))
                    .help(Remedy::GiveParameter.of(name)));
            }
            ([_, _, ..], _) if !is_list => {
                return Err(Error::input(format!(
                    "the parameter {name} takes one value, and was given {}",
                    given.len()
                )));
            }
            _ => given.to_vec(),
        };
        let items = texts
            .into_iter()
            .flat_map(|text| if *is_list { items(text) } else { vec![text.into()] });
        let values = items.map(|item| self.canonical(&item, today)).collect::<Result<_>>();
        Ok(Binding {
            kind: *kind,
            is_list: *is_list,
            values: values.map_err(|error| error.within(format!("the parameter {name}")))?,
        })
    }

    fn canonical(&self, text: &str, today: Day) -> Result<String> {
        let word = text.trim().to_lowercase();
        let not = |expected: &str| Error::input(format!("\"{text}\" is not {expected}"));
        match self.kind {
            ValueType::String => Ok(text.into()),
            // An empty default makes a day optional, for SQL that uses it under `/* if @name */`.
            ValueType::Date if word.is_empty() && self.default.as_deref() == Some("") => Ok(word),
            ValueType::Int => word
                .parse::<i64>()
                .map(|number| number.to_string())
                .map_err(|_| not("a whole number")),
            ValueType::Float => {
                let number = word.parse::<f64>().ok().filter(|number| number.is_finite());
                number.map(|number| number.to_string()).ok_or_else(|| not("a number such as 0.5"))
            }
            ValueType::Bool => match word.as_str() {
                "true" | "yes" | "1" => Ok("true".into()),
                "false" | "no" | "0" => Ok("false".into()),
                _ => Err(not("true or false")),
            },
            ValueType::Date => Day::read(text, today).map(String::from),
            ValueType::Datetime => match Day::read(text, today) {
                Ok(day) => Ok(format!("{day} 00:00:00")),
                Err(_) => text.parse().map(Time::to_sql),
            },
            ValueType::Choice => {
                let exact = self.choices.iter().find(|choice| *choice == text);
                let choice = exact
                    .or_else(|| self.choices.iter().find(|choice| choice.to_lowercase() == word));
                choice.cloned().ok_or_else(|| not(&format!("one of {}", self.choices.join(", "))))
            }
        }
    }
}

fn items(text: &str) -> Vec<String> {
    let item =
        |value: serde_json::Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    match serde_json::from_str::<Vec<_>>(text) {
        Ok(values) => values.into_iter().map(item).collect(),
        Err(_) => text
            .split(',')
            .map(str::trim)
            .filter(|item| !item.is_empty())
            .map(String::from)
            .collect(),
    }
}
