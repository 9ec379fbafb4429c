//! One parsed BigQuery query.

use std::{collections::BTreeSet, convert::Infallible, fmt, ops::ControlFlow};

use driftbook_model::{Binding, Bindings, Day, Engine, Error, Result, Time, ValueType};
use sqlparser::{
    ast::{Expr, ObjectName, Query, Statement, Value, visit_expressions_mut, visit_statements},
    dialect::BigQueryDialect,
    parser::{Parser, ParserError},
};

use crate::{
    SqlText, Warehouse,
    depth::{Depth, too_nested},
    reading::{self, Reading, Scan},
    text::Lines,
};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TableName {
    pub project: Option<String>,
    pub dataset: String,
    pub table: String,
}

impl TableName {
    pub(crate) fn of(name: &ObjectName) -> Self {
        let mut parts: Vec<_> =
            name.0.iter().filter_map(|part| Some(part.as_ident()?.value.clone())).collect();
        let (table, dataset) = (parts.pop().unwrap_or_default(), parts.pop().unwrap_or_default());
        Self { project: (!parts.is_empty()).then(|| parts.join(".")), dataset, table }
    }
}

impl fmt::Display for TableName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts =
            self.project.iter().chain([&self.dataset, &self.table]).filter(|part| !part.is_empty());
        f.write_str(&parts.cloned().collect::<Vec<_>>().join("."))
    }
}

pub struct GoogleSql {
    pub(crate) text: SqlText,
    pub(crate) lines: Lines,
    pub(crate) query: Query,
    pub(crate) reading: Reading,
    pub(crate) now: Time,
    pub(crate) depth: Depth,
    pub(crate) warehouse: &'static dyn Warehouse,
    bindings: Bindings,
}

/// The same query from a later first day.
pub struct Narrowed {
    pub sql: String,
    pub bindings: Bindings,
    pub since: Day,
    pub days: i64,
    /// The parameter that sets the first day, where one does.
    pub parameter: Option<String>,
}

fn only_select() -> Error {
    Error::input("only a single SELECT runs on BigQuery")
        .help("leave out whatever changes data, and any script")
}

impl GoogleSql {
    /// Fails for anything but one query. The inner error is why the parser cannot read it, which
    /// BigQuery may all the same.
    pub fn parse(
        sql: &str,
        bindings: &Bindings,
        now: Time,
        warehouse: &'static dyn Warehouse,
    ) -> Result<Result<Self, String>> {
        let text = SqlText::new(sql, Engine::BigQuery);
        let is_query = text
            .first_word()
            .is_some_and(|word| ["select", "with", "from"].contains(&word.as_str()));
        if !is_query || text.fingerprint().iter().any(|token| token == ";") {
            return Err(only_select());
        }
        match text.depth() {
            Ok(depth) => {
                depth.with_stack(|| Self::read(sql, text, depth, bindings, now, warehouse))
            }
            Err(cause) => Ok(Err(cause)),
        }
    }

    fn read(
        sql: &str,
        text: SqlText,
        depth: Depth,
        bindings: &Bindings,
        now: Time,
        warehouse: &'static dyn Warehouse,
    ) -> Result<Result<Self, String>> {
        let mut statements = match Parser::parse_sql(&BigQueryDialect {}, sql) {
            Ok(statements) => statements,
            Err(ParserError::RecursionLimitExceeded) => return Ok(Err(too_nested())),
            Err(cause) => return Ok(Err(cause.to_string().replace("sql parser error: ", ""))),
        };
        let changes = |statement: &Statement| match statement {
            Statement::Query(_) => ControlFlow::Continue(()),
            _ => ControlFlow::Break(()),
        };
        let is_safe = visit_statements(&statements, changes).is_continue();
        let Some(Statement::Query(query)) = statements.pop().filter(|_| is_safe) else {
            return Err(only_select());
        };
        if text.fingerprint().iter().any(|token| token == "|>") {
            return Ok(Err("pipe syntax is not followed".into()));
        }
        let lines = Lines::of(sql);
        let reading = reading::read(&query, &lines, bindings, now, warehouse);
        Ok(Ok(Self {
            text,
            lines,
            query: *query,
            reading,
            now,
            depth,
            warehouse,
            bindings: bindings.clone(),
        }))
    }

    pub fn scans(&self) -> &[Scan] {
        &self.reading.scans
    }

    /// The day on which it is asked.
    pub fn today(&self) -> Day {
        self.now.day()
    }

    pub fn tables(&self) -> BTreeSet<&TableName> {
        self.reading.scans.iter().map(|scan| &scan.table).collect()
    }

    /// Keeps at most `share` of the days, and at least the last one. None for a range that is not
    /// known or is a single day.
    pub fn narrowed(&self, share: f64) -> Option<Narrowed> {
        self.depth.with_stack(|| self.narrow(share))
    }

    fn narrow(&self, share: f64) -> Option<Narrowed> {
        let starts = self
            .reading
            .scans
            .iter()
            .flat_map(|scan| scan.conditions.iter().map(move |condition| (scan, condition)));
        let starts: Vec<_> = starts
            .filter_map(|(scan, condition)| Some((scan, condition, condition.start.as_ref()?)))
            .collect();
        let (scan, condition, _) = starts.iter().min_by_key(|(scan, ..)| scan.tries().is_none())?;
        let (first, last) = scan.days(&condition.column);
        let (first, last) = (first?, last.unwrap_or(self.now.day()).min(self.now.day()));
        let all = last.days_since(first) + 1;
        let days = ((all as f64 * share) as i64).max(1);
        if days >= all {
            return None;
        }
        let since = last.plus(1 - days);

        let mut bindings = self.bindings.clone();
        let is_first = |binding: &Binding| {
            binding.kind == ValueType::Date
                && !binding.is_list
                && binding.value() == first.to_string()
        };
        if let Some((name, binding)) = bindings.iter_mut().find(|(_, binding)| is_first(binding)) {
            *binding = Binding::one(ValueType::Date, since);
            return Some(Narrowed {
                sql: self.text.statement(),
                parameter: Some(name.clone()),
                bindings,
                since,
                days,
            });
        }
        let mut query = self.query.clone();
        let ControlFlow::<Infallible>::Continue(()) = visit_expressions_mut(&mut query, |expr| {
            if starts.iter().any(|(.., start)| *start == expr) {
                *expr = Expr::value(Value::SingleQuotedString(since.to_string()));
            }
            ControlFlow::Continue(())
        });
        Some(Narrowed { sql: query.to_string(), bindings, since, days, parameter: None })
    }
}
