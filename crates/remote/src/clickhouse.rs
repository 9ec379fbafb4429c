//! ClickHouse over HTTP.

use std::io::BufRead;

use driftbook_model::{
    Binding, Bindings, Error, Field, FieldType, RecordSink, Result, Time, ValueType, Work,
};
use jiff::{civil::DateTime, tz::TimeZone};
use serde_json::Value;

use crate::{
    Connection,
    http::{Reply, Request, unreachable},
};

const LIMITS: &str =
    "SELECT toString(getSetting('readonly')), toString(getSetting('result_overflow_mode')),
    toString(getSetting('max_result_rows')), toString(getSetting('max_result_bytes'))";

/// Without these, NaN and infinity come as null, and decimals as floats.
const EXACT_NUMBERS: [(&str, &str); 2] =
    [("output_format_json_quote_denormals", "1"), ("output_format_json_quote_decimals", "1")];

pub struct ClickHouse(pub Connection);

impl RecordSink for Collected {
    fn fields(&mut self, fields: Vec<Field>) {
        self.0 = fields;
    }

    fn record(&mut self, values: Vec<Value>) -> Result<()> {
        self.1.push(values);
        Ok(())
    }
}

#[derive(Default)]
struct Collected(Vec<Field>, Vec<Vec<Value>>);

fn number(value: &Value) -> u64 {
    value.as_str().and_then(|text| text.parse().ok()).or(value.as_u64()).unwrap_or(0)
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
            Err(error) if error.kind == driftbook_model::ErrorKind::Input => Ok(None),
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
        let limits =
            self.optional(LIMITS, &Bindings::new(), work)?.and_then(|mut limits| limits.1.pop());
        let [read_only, overflow, most_rows, most_bytes] =
            limits.and_then(|limits| <[Value; 4]>::try_from(limits).ok()).unwrap_or_default();
        // A user who is read-only at level 1 may change no setting.
        let settings: &[_] =
            if read_only == "0" || read_only == "2" { &EXACT_NUMBERS } else { &[] };
        let (rows, bytes) = self.stream(sql, bindings, settings, sink, work)?;
        let reaches = |amount: u64, limit: &Value| number(limit) > 0 && amount >= number(limit);
        if overflow == "break" && (reaches(rows, &most_rows) || reaches(bytes, &most_bytes)) {
            let message = format!(
                "{} cuts large results short without saying so, and this one of {rows} rows reached its limit",
                self.0.name
            );
            return Err(Error::input(message).help("ask for fewer rows"));
        }
        Ok(())
    }

    /// Gives the rows and the bytes that came.
    fn stream(
        &self,
        sql: &str,
        bindings: &Bindings,
        settings: &[(&str, &str)],
        sink: &mut dyn RecordSink,
        work: &Work,
    ) -> Result<(u64, u64)> {
        let mut reply = self.send(sql, bindings, settings, work)?;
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
            None if trouble.is_some() || columns.is_none() => Err(unreachable(format!(
                "{} did not answer with a whole table. {}",
                self.0.name,
                reply.described()
            ))
            .help("check the url, and leave out any FORMAT clause")),
            None => Ok((rows, bytes)),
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
        request.most_bytes = crate::http::MOST_STREAMED_BYTES;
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
            Some("192" | "193" | "194" | "516") => {
                Err(unreachable(message)
                    .help(format!("run `driftbook source login {}`", self.0.name)))
            }
            Some("201" | "202") | None => Err(unreachable(message)),
            Some(_) => Err(Error::input(message)),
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

struct Column {
    field: Field,
    /// That of its times.
    zone: Option<TimeZone>,
}

impl Column {
    fn of(name: &Value, kind: &Value, server_zone: &str) -> Self {
        let kind = kind.as_str().unwrap_or_default();
        let zone = TimeZone::get(kind.split('\'').nth(1).unwrap_or(server_zone))
            .ok()
            .filter(|_| kind.contains("DateTime"));
        Self {
            field: Field { name: name.as_str().unwrap_or_default().into(), kind: field_type(kind) },
            zone,
        }
    }

    fn value(&self, value: Value) -> Value {
        match (value, &self.zone) {
            (Value::Array(items), Some(_)) => {
                items.into_iter().map(|item| self.value(item)).collect()
            }
            (Value::String(text), Some(zone)) => {
                let instant =
                    text.parse::<DateTime>().ok().and_then(|time| zone.to_timestamp(time).ok());
                instant
                    .and_then(|instant| Time::from_micros(instant.as_microsecond()))
                    .map_or(text, Time::to_sql)
                    .into()
            }
            (other, _) => other,
        }
    }
}

fn field_type(kind: &str) -> FieldType {
    let (name, inner) =
        kind.strip_suffix(')').and_then(|kind| kind.split_once('(')).unwrap_or((kind, ""));
    let digits = || {
        inner
            .split_once(", ")
            .and_then(|(all, after)| Some((all.parse::<u8>().ok()?, after.parse().ok()?)))
    };
    match name {
        "Nullable" | "LowCardinality" => field_type(inner),
        "Array" => FieldType::List(Box::new(field_type(inner))),
        "Int8" | "Int16" | "Int32" | "Int64" | "UInt8" | "UInt16" | "UInt32" => FieldType::Int,
        "UInt64" => FieldType::UnsignedInt,
        "Float32" | "Float64" => FieldType::Float,
        "Bool" => FieldType::Bool,
        "Decimal" => digits()
            .filter(|(all, _)| *all <= 38)
            .map_or(FieldType::Text, |(all, after)| FieldType::Decimal(all, after)),
        "Date" | "Date32" => FieldType::Date,
        "DateTime" | "DateTime64" => FieldType::Timestamp,
        "Tuple" | "Map" | "JSON" => FieldType::Json,
        _ => FieldType::Text,
    }
}
