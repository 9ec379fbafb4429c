//! ClickHouse over HTTP.

mod columns;
mod limits;

use std::{io::BufRead, time::Instant};

use driftbook_model::{
    Binding, Bindings, Error, ErrorKind, Field, RecordSink, Remedy, Result, ValueType, Work,
};
use serde_json::Value;

use crate::{
    Connection,
    http::{MAX_STREAMED_BYTES, Reply, Request, unreachable},
};
use columns::Column;
use limits::{Limits, Usage};

/// An unknown user, or a wrong or missing password.
const SIGN_IN_CODES: [&str; 4] = ["192", "193", "194", "516"];
/// Over a quota, or too many queries at once.
const BUSY_CODES: [&str; 2] = ["201", "202"];

pub struct ClickHouse(pub Connection);

#[derive(Default)]
struct Collected(Vec<Field>, Vec<Vec<Value>>);

impl RecordSink for Collected {
    fn fields(&mut self, fields: Vec<Field>) {
        self.0 = fields;
    }

    fn record(&mut self, values: Vec<Value>) -> Result<()> {
        self.1.push(values);
        Ok(())
    }
}

fn number(value: &Value) -> u64 {
    value.as_str().and_then(|text| text.parse().ok()).or(value.as_u64()).unwrap_or(0)
}

/// After an error in mid-stream the server writes it, and then leaves out the last chunk.
fn ends_in_exception(tail: &[u8]) -> bool {
    let tail = String::from_utf8_lossy(tail);
    tail.contains("__exception__") || tail.contains("Code: ") && tail.contains("Exception")
}

impl ClickHouse {
    /// How its SQL names a bound value.
    pub fn placeholder(name: &str, binding: &Binding) -> String {
        let kind = match binding.kind {
            ValueType::String | ValueType::Choice => "String",
            ValueType::Int => "Int64",
            ValueType::Float => "Float64",
            ValueType::Bool => "Bool",
            ValueType::Date => "Date",
            ValueType::Datetime => "DateTime64(6, 'UTC')",
        };
        if binding.is_list {
            format!("{{{name}:Array({kind})}}")
        } else {
            format!("{{{name}:{kind}}}")
        }
    }

    /// The rows that it would read. None where the server cannot say.
    pub fn estimate(&self, sql: &str, bindings: &Bindings, work: &Work) -> Result<Option<u64>> {
        let Some(Collected(fields, tables)) =
            self.optional(&format!("EXPLAIN ESTIMATE {sql}"), bindings, work)?
        else {
            return Ok(None);
        };
        let column =
            fields.iter().position(|field| field.name == "rows").filter(|_| !tables.is_empty());
        Ok(column.map(|column| tables.iter().map(|table| number(&table[column])).sum()))
    }

    /// For a question that the server is free to refuse.
    fn optional(&self, sql: &str, bindings: &Bindings, work: &Work) -> Result<Option<Collected>> {
        let mut collected = Collected::default();
        match self.stream(sql, bindings, &[], &mut collected, work) {
            Err(error) if error.kind == ErrorKind::Input => Ok(None),
            done => done.map(|_| Some(collected)),
        }
    }

    pub fn run(
        &self,
        sql: &str,
        bindings: &Bindings,
        sink: &mut dyn RecordSink,
        work: &Work,
    ) -> Result<()> {
        if let Some(mode) = limits::silent_mode_in(sql) {
            let message =
                format!("the query sets {mode}, so a part of its answer could pass for the whole");
            return Err(Error::input(message).help("take that setting out, and use LIMIT"));
        }
        let settings = self.optional(limits::SETTINGS, &Bindings::new(), work)?;
        let limits = Limits::read(&settings.unwrap_or_default().1);
        let usage = self.stream(sql, bindings, &limits.options(), sink, work)?;
        let Some(limit) = limits.reached(&usage) else { return Ok(()) };
        let message = format!(
            "{} cuts large results short without saying so, and this one may have reached its limit {limit}",
            self.0.name
        );
        Err(Error::input(message).help("narrow the query, so that it reads and returns fewer rows"))
    }

    fn stream(
        &self,
        sql: &str,
        bindings: &Bindings,
        settings: &[(&str, &str)],
        sink: &mut dyn RecordSink,
        work: &Work,
    ) -> Result<Usage> {
        let started = Instant::now();
        let mut reply = self.send(sql, bindings, settings, work)?;
        let seconds = started.elapsed().as_secs_f64();
        let summary = reply.header("x-clickhouse-summary").map(serde_json::from_str::<Value>);
        let summary = summary.and_then(|summary| summary.ok()).unwrap_or_default();
        let zone = reply.header("x-clickhouse-timezone").unwrap_or("UTC").to_owned();
        let (mut names, mut columns, mut rows, mut bytes) = (None, None::<Vec<Column>>, 0, 0);
        let mut lines =
            reply.reader().split(b'\n').map(|line| line.map_err(Error::other)).peekable();
        let mut trouble = None;
        while let Some(line) = lines.next().transpose()? {
            work.check()?;
            bytes += line.len() as u64;
            let line = String::from_utf8_lossy(&line);
            let values = serde_json::from_str::<Vec<Value>>(&line).ok();
            // An error can follow status 200, as text or as a last row of one value.
            let is_error = |values: &Vec<Value>| {
                values.len() == 1 && line.starts_with("[\"Code: ") && line.contains("DB::Exception")
            };
            let values = values.filter(|values| !(lines.peek().is_none() && is_error(values)));
            match (values, &names, &columns) {
                (Some(values), None, _) => names = Some(values),
                (Some(types), Some(names), None) => {
                    let made = columns.insert(
                        names
                            .iter()
                            .zip(&types)
                            .map(|(name, kind)| Column::of(name, kind, &zone))
                            .collect(),
                    );
                    sink.fields(made.iter().map(|column| column.field.clone()).collect());
                }
                (Some(values), _, Some(columns)) if values.len() == columns.len() => {
                    sink.record(
                        columns
                            .iter()
                            .zip(values)
                            .map(|(column, value)| column.value(value))
                            .collect(),
                    )?;
                    rows += 1;
                }
                _ => {
                    let rest = lines
                        .by_ref()
                        .take(20)
                        .flatten()
                        .map(|line| String::from_utf8_lossy(&line).into_owned());
                    trouble = Some(
                        [line.into_owned()].into_iter().chain(rest).collect::<Vec<_>>().join("\n"),
                    );
                    break;
                }
            }
        }
        drop(lines);
        match trouble.as_deref().and_then(|text| text[text.find("Code: ")?..].lines().next()) {
            Some(exception) => {
                Err(Error::input(format!("{}: {}", self.0.name, reply.without_secrets(exception)))
                    .help("the rows that came first were not kept"))
            }
            None if trouble.is_some() || columns.is_none() || reply.is_cut => Err(unreachable(
                format!("{} did not answer with a whole table. {}", self.0.name, reply.described()),
            )
            .help("check the url, and leave out any FORMAT clause")),
            None => Ok(Usage { rows, bytes, seconds, summary }),
        }
    }

    fn send(
        &self,
        sql: &str,
        bindings: &Bindings,
        settings: &[(&str, &str)],
        work: &Work,
    ) -> Result<Reply> {
        work.doing("Asking ClickHouse");
        let base = self.0.source.base()?;
        let user = self.0.source.user.clone().or_else(|| {
            base.query_pairs().find(|(name, _)| name == "user").map(|(_, user)| user.into())
        });
        let mut url = base.clone();
        // ClickHouse refuses a user in the address beside a key in a header.
        let kept = base.query_pairs().filter(|(name, _)| name != "user" && name != "query");
        url.query_pairs_mut().clear().extend_pairs(kept).extend_pairs(settings);
        url.query_pairs_mut().append_pair("default_format", "JSONCompactEachRowWithNamesAndTypes");
        url.query_pairs_mut().extend_pairs(
            bindings.iter().map(|(name, binding)| (format!("param_{name}"), parameter(binding))),
        );
        let mut request = Request::post(url, "text/plain; charset=utf-8", sql.into());
        request.most_bytes = MAX_STREAMED_BYTES;
        request.is_ended_on_purpose = ends_in_exception;
        request.headers.push(("x-clickhouse-user", user.unwrap_or("default".into()).into()));

        let is_exception = |reply: &Reply| reply.header("x-clickhouse-exception-code").is_some();
        let mut reply = self.0.send(
            &request,
            |reply| reply.is_transient() && (!is_exception(reply) || reply.status == 429),
            work,
        )?;
        if reply.is_success() && !is_exception(&reply) {
            return Ok(reply);
        }
        let message = format!("{}: {}", self.0.name, reply.described());
        match reply.header("x-clickhouse-exception-code") {
            Some(code) if SIGN_IN_CODES.contains(&code) => {
                Err(unreachable(message).help(Remedy::SignIn.of(&self.0.name)))
            }
            Some(code) if !BUSY_CODES.contains(&code) => Err(Error::input(message)),
            _ => Err(unreachable(message)),
        }
    }
}

/// The server reads a parameter as it reads a field of its TSV.
fn parameter(binding: &Binding) -> String {
    let escaped = |value: &str| {
        value.replace('\\', "\\\\").replace('\'', "\\'").replace('\t', "\\t").replace('\n', "\\n")
    };
    if !binding.is_list {
        return escaped(binding.value());
    }
    let quote = if matches!(binding.kind, ValueType::Int | ValueType::Float | ValueType::Bool) {
        ""
    } else {
        "'"
    };
    let items: Vec<_> =
        binding.values.iter().map(|value| format!("{quote}{}{quote}", escaped(value))).collect();
    format!("[{}]", items.join(","))
}
