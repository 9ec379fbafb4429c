//! A saved query is a `.sql` file whose first comments say what it is and what it takes.

use driftbook_model::{Day, Engine, Error, Parameter, Result, ValueType};
use serde::Serialize;
use ts_rs::TS;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, TS)]
pub struct SavedQuery {
    pub title: String,
    /// The header's other comments.
    pub description: String,
    pub engine: Option<Engine>,
    pub parameters: Vec<Parameter>,
    /// Other saved queries that this one reads as tables: each table's name, and the query's.
    pub with: Vec<(String, String)>,
    /// The queries worth asking after this one.
    pub next: Vec<String>,
    pub sql: String,
}

impl SavedQuery {
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let (mut query, mut header_length, mut notes) = (Self::default(), 0, Vec::new());
        for (index, line) in text.split_inclusive('\n').enumerate() {
            match line.trim().strip_prefix("--") {
                Some(comment) => {
                    let is_known = query
                        .read(comment.trim())
                        .map_err(|error| error.within(format!("line {}", index + 1)))?;
                    notes.extend((!is_known).then(|| comment.trim()));
                }
                None if line.trim().is_empty() => (),
                None => break,
            }
            header_length += line.len();
        }
        query.description = notes.join(" ").trim().into();
        query.sql = text[header_length..].trim_end().into();
        Ok(query)
    }

    /// Says whether the comment was one of the header's entries.
    fn read(&mut self, comment: &str) -> Result<bool> {
        let Some((key, value)) = comment.split_once(':') else { return Ok(false) };
        let value = value.trim();
        match key.trim().to_lowercase().as_str() {
            "title" => self.title = value.into(),
            "engine" => {
                let unknown = |_| {
                    Error::input(format!("there is no engine \"{value}\""))
                        .help("the engines are local, bigquery and clickhouse")
                };
                self.engine = Some(value.parse().map_err(unknown)?);
            }
            "param" => {
                let parameter = parameter(value)?;
                if self
                    .parameters
                    .iter()
                    .any(|other| other.name.eq_ignore_ascii_case(&parameter.name))
                {
                    return Err(Error::input(format!(
                        "the parameter {} is declared twice",
                        parameter.name
                    )));
                }
                self.parameters.push(parameter);
            }
            "with" => {
                let parts = value.split_once('=').filter(|(table, _)| is_name(table.trim()));
                let (table, query) =
                    parts.ok_or_else(|| Error::input("write it as: -- with: TABLE = QUERY"))?;
                self.with.push((table.trim().into(), query.trim().into()));
            }
            "next" => self.next.extend(listed(value)),
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub fn to_text(&self) -> String {
        let entries = [
            format!("title: {}", self.title),
            self.description.clone(),
            format!("engine: {}", self.engine.unwrap_or_default()),
        ];
        let with = self.with.iter().map(|(table, query)| format!("with: {table} = {query}"));
        let next = (!self.next.is_empty()).then(|| format!("next: {}", self.next.join(", ")));
        let entries = entries
            .into_iter()
            .chain(with)
            .chain(
                self.parameters
                    .iter()
                    .map(|own| format!("param: {} {}", own.name, declaration(own))),
            )
            .chain(next);
        let lines = entries
            .filter(|entry| !entry.is_empty())
            .map(|entry| format!("-- {}\n", entry.replace(['\n', '\r'], " ")));
        format!("{}{}\n", lines.collect::<String>(), self.sql.trim_end())
    }
}

pub(crate) fn is_name(text: &str) -> bool {
    text.starts_with(|letter: char| !letter.is_ascii_digit())
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}

fn listed(text: &str) -> impl Iterator<Item = String> {
    text.split([',', '|']).map(str::trim).filter(|item| !item.is_empty()).map(String::from)
}

/// `NAME TYPE [= DEFAULT] [| LABEL]`
pub(crate) fn parameter(text: &str) -> Result<Parameter> {
    let malformed = |cause: String| {
        Error::input(cause).help("write NAME TYPE = DEFAULT | LABEL. The types are string, int, float, bool, date, datetime and choice(a, b); string[] is a list")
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

    let (default, label) = match rest.strip_prefix('=').map(str::trim_start) {
        None => (None, rest),
        Some(rest) => {
            let mut quoted = serde_json::Deserializer::from_str(rest).into_iter::<String>();
            match quoted.next() {
                Some(Ok(default)) => (Some(default), &rest[quoted.byte_offset()..]),
                _ => {
                    let (default, label) = rest.split_at(rest.find('|').unwrap_or(rest.len()));
                    let unquoted =
                        default.trim().strip_prefix('\'').and_then(|text| text.strip_suffix('\''));
                    (Some(unquoted.unwrap_or(default.trim()).into()), label)
                }
            }
        }
    };
    let label = label.trim().strip_prefix('|').unwrap_or(label).trim().into();
    let parameter =
        Parameter { name: name.into(), kind, is_list: element.is_some(), choices, default, label };
    if parameter.default.is_some() {
        parameter.bind(&[], Day::today())?;
    }
    Ok(parameter)
}

/// What follows the name.
pub(crate) fn declaration(parameter: &Parameter) -> String {
    let Parameter { default, label, .. } = parameter;
    let default = default.as_deref().map(|default| {
        let is_plain = !default.is_empty()
            && default.trim() == default
            && !default.contains(['|', '"', '\'', '\n', '\r']);
        format!(
            " = {}",
            if is_plain { default.into() } else { serde_json::Value::from(default).to_string() }
        )
    });
    let label = if label.is_empty() { String::new() } else { format!(" | {label}") };
    format!("{}{}{label}", parameter.written_type(), default.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_reads_whatever_its_case_and_line_ends_and_is_written_back_the_same() {
        let text = "\u{feff}-- Title: Worst\r\n--engine: BigQuery\r\n\r\n-- Counts runs: all.\r\n-- param: since date = -7d | First day\r\n\
                    -- param: os choice(a, b)[] = a,b\r\n-- param: name string = \"x | \\\"y\\\"\" | A name\r\n-- param: n list<int>\r\nSELECT 1\r\n";
        let query = SavedQuery::parse(text).unwrap();
        assert_eq!(
            (query.title.as_str(), query.engine, query.description.as_str()),
            ("Worst", Some(Engine::BigQuery), "Counts runs: all.")
        );
        let declared: Vec<_> = query
            .parameters
            .iter()
            .map(|one| (one.kind, one.is_list, one.default.as_deref(), one.label.as_str()))
            .collect();
        let expected = [
            (ValueType::Date, false, Some("-7d"), "First day"),
            (ValueType::Choice, true, Some("a,b"), ""),
            (ValueType::String, false, Some("x | \"y\""), "A name"),
            (ValueType::Int, true, None, ""),
        ];
        assert_eq!(declared, expected);
        assert_eq!(SavedQuery::parse(&query.to_text()), Ok(query));
    }

    #[test]
    fn a_mistake_names_its_line_and_its_cause() {
        for (line, cause) in [
            ("param: n integer", "no type \"integer\""),
            ("param: n int = many", "\"many\" is not a whole number"),
            ("param: n choice", "lists its values"),
            ("engine: oracle", "no engine \"oracle\""),
        ] {
            let message = SavedQuery::parse(&format!("-- title: x\n-- {line}\nSELECT 1"))
                .unwrap_err()
                .message;
            assert!(message.starts_with("line 2: ") && message.contains(cause), "{message}");
        }
    }
}
