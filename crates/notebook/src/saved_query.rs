//! A saved query is a `.sql` file whose first comments say what it is and what it takes.

use driftbook_model::{Engine, Error, Parameter, Result};
use serde::Serialize;
use ts_rs::TS;

use crate::declaration::{declaration, is_name, listed, parameter};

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

    /// A file's text, in which `with` and `next` name `to` for each query that `is_old`. All else keeps its bytes.
    pub fn with_renamed(text: &str, is_old: impl Fn(&str) -> bool, to: &str) -> String {
        let mut is_header = true;
        let renamed = |line: &str| {
            let bare = line.trim_start_matches('\u{feff}').trim();
            is_header &= bare.is_empty() || bare.starts_with("--");
            let key = bare.strip_prefix("--").and_then(|comment| comment.split_once(':'));
            let names_start = match key.map(|(key, _)| key.trim().to_lowercase()).as_deref() {
                Some("with") if is_header => line.find('='),
                Some("next") if is_header => line.find(':'),
                _ => None,
            };
            let (start, names) = line.split_at(names_start.map_or(line.len(), |at| at + 1));
            let names = names.split_inclusive([',', '|']).map(|part| {
                let name = part.trim_end_matches([',', '|']).trim();
                if is_old(name) { part.replacen(name, to, 1) } else { part.into() }
            });
            format!("{start}{}", names.collect::<String>())
        };
        text.split_inclusive('\n').map(renamed).collect()
    }

    pub fn to_text(&self) -> String {
        let entries = [
            if self.title.is_empty() { String::new() } else { format!("title: {}", self.title) },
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

#[cfg(test)]
mod tests {
    use driftbook_model::ValueType;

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
