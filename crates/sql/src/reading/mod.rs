//! What a query reads: each table, the conditions on it, and where its columns end up.

mod condition;
pub(crate) mod constant;
mod expressions;
mod select;

use std::{collections::BTreeSet, convert::Infallible, ops::ControlFlow};

use driftbook_model::{Bindings, Day, Time};
use sqlparser::ast::{ObjectName, Query, SetExpr, SetQuantifier, Spanned, visit_relations};

use crate::{KnownTable, TableName, TryColumns, Warehouse, text::Lines};
use condition::Condition;
use constant::Constants;

/// One place where a table is read.
pub struct Scan {
    pub table: TableName,
    pub known: Option<KnownTable>,
    pub position: Option<usize>,
    /// Only those of its own `SELECT`: BigQuery does not promise to push others down to it.
    pub conditions: Vec<Condition>,
    /// Of a known table, those that the answer depends on.
    pub columns: BTreeSet<&'static str>,
    /// A column that the query takes from a known table, and that the table is not known to have.
    pub unknown_column: Option<String>,
}

impl Scan {
    pub(crate) fn tries(&self) -> Option<TryColumns> {
        self.known.as_ref()?.tries
    }

    pub fn on<'a>(&'a self, column: &'a str) -> impl Iterator<Item = &'a Condition> {
        self.conditions
            .iter()
            .filter(move |condition| condition.column.eq_ignore_ascii_case(column))
    }

    /// The first and the last day that can pass.
    pub fn days(&self, column: &str) -> (Option<Day>, Option<Day>) {
        (
            self.on(column).filter_map(|one| one.first).max(),
            self.on(column).filter_map(|one| one.last).min(),
        )
    }

    /// Every value that can pass, or nothing when that is not known.
    pub fn values(&self, column: &str) -> Vec<String> {
        self.on(column)
            .filter_map(|one| one.values.clone())
            .min_by_key(Vec::len)
            .unwrap_or_default()
    }
}

/// Something about the use of a known table that its warehouse may remark on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Habit {
    FiltersOnLegacy(&'static str),
    CountsRetries,
    SelectsEverything,
    SearchesTestNames,
}

#[derive(Default)]
pub struct Reading {
    pub scans: Vec<Scan>,
    pub habits: BTreeSet<(Habit, Option<usize>)>,
}

/// The columns of known tables that a value is made from, each by its scan and its name.
type Origins = BTreeSet<(usize, &'static str)>;

/// Stands among the origins of a number that ranks the tries of each test.
const RANK: &str = "#rank";

/// A table, a subquery or a `WITH` query, as the `SELECT` that reads it sees it.
#[derive(Clone, Default)]
struct Relation {
    alias: String,
    columns: Vec<(String, Origins)>,
    /// It may have columns beyond `columns`.
    is_open: bool,
    scan: Option<usize>,
    /// It still has a row for each try of a test.
    has_retries: bool,
    /// Where a `*` over a table of tries brought its columns.
    star: Option<usize>,
}

struct Reader<'a> {
    lines: &'a Lines,
    warehouse: &'a dyn Warehouse,
    constants: Constants<'a>,
    reading: Reading,
    named: Vec<Relation>,
    /// The relations of each enclosing `SELECT`, innermost last.
    scopes: Vec<Vec<Relation>>,
    visited: BTreeSet<Option<usize>>,
}

pub fn read(
    query: &Query,
    lines: &Lines,
    bindings: &Bindings,
    now: Time,
    warehouse: &dyn Warehouse,
) -> Reading {
    let constants = Constants { bindings, now };
    let mut reader = Reader {
        lines,
        warehouse,
        constants,
        reading: Reading::default(),
        named: Vec::new(),
        scopes: Vec::new(),
        visited: BTreeSet::new(),
    };
    let result = reader.query(query);
    reader.use_all(&result);
    reader.reading.habits.extend(result.star.map(|at| (Habit::SelectsEverything, Some(at))));
    // A table in a construct that was not followed counts as read whole.
    let ControlFlow::<Infallible>::Continue(()) = visit_relations(query, |name| {
        if name.0.len() > 1 && !reader.visited.contains(&reader.position(name)) {
            let relation = reader.scan(name);
            reader.use_all(&relation);
        }
        ControlFlow::Continue(())
    });
    reader.reading
}

impl Reader<'_> {
    fn position(&self, node: &impl Spanned) -> Option<usize> {
        self.lines.position(node.span().start)
    }

    fn use_origins(&mut self, origins: &Origins) {
        for &(scan, column) in origins.iter().filter(|(_, column)| *column != RANK) {
            self.reading.scans[scan].columns.insert(column);
        }
    }

    fn use_all(&mut self, relation: &Relation) {
        relation.columns.iter().for_each(|(_, origins)| self.use_origins(origins));
    }

    fn query(&mut self, query: &Query) -> Relation {
        let outer_names = self.named.len();
        for table in query.with.iter().flat_map(|with| &with.cte_tables) {
            let relation = self.query(&table.query);
            self.named.push(Relation { alias: table.alias.name.value.to_lowercase(), ..relation });
        }
        let result = self.body(&query.body, Some(query));
        self.named.truncate(outer_names);
        result
    }

    /// `whole` is the query whose `ORDER BY` sees this body's tables.
    fn body(&mut self, body: &SetExpr, whole: Option<&Query>) -> Relation {
        match body {
            SetExpr::Select(select) => {
                self.select(select, whole.and_then(|query| query.order_by.as_ref()))
            }
            SetExpr::Query(query) => self.query(query),
            SetExpr::SetOperation { left, right, set_quantifier, .. } => {
                let (mut left, right) = (self.body(left, None), self.body(right, None));
                left.columns
                    .iter_mut()
                    .zip(&right.columns)
                    .for_each(|((_, own), (_, more))| own.extend(more));
                if *set_quantifier != SetQuantifier::All || left.is_open || right.is_open {
                    self.use_all(&left);
                    self.use_all(&right);
                }
                Relation {
                    has_retries: left.has_retries || right.has_retries,
                    star: left.star.or(right.star),
                    ..left
                }
            }
            _ => Relation { is_open: true, ..Relation::default() },
        }
    }

    fn scan(&mut self, name: &ObjectName) -> Relation {
        let (table, index) = (TableName::of(name), self.reading.scans.len());
        let (known, alias) = (self.warehouse.table(&table), table.table.to_lowercase());
        let columns = known.iter().flat_map(|table| &table.columns);
        let columns = columns.map(|&name| (name.into(), Origins::from([(index, name)]))).collect();
        let scan = Scan {
            table,
            known,
            position: self.position(name),
            conditions: Vec::new(),
            columns: BTreeSet::new(),
            unknown_column: None,
        };
        let relation = Relation {
            alias,
            columns,
            is_open: scan.known.is_none(),
            scan: Some(index),
            has_retries: scan.tries().is_some(),
            star: None,
        };
        self.reading.scans.push(scan);
        relation
    }
}
