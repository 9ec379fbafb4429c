//! GoogleSQL as DuckDB's SQL. Only what is listed here is translated, and the rest is refused: DuckDB
//! accepts much of GoogleSQL and means something else by it.

mod aliases;
mod expressions;
mod functions;

use std::ops::ControlFlow;

use driftbook_model::{Error, Result, units::quantity};
use sqlparser::ast::{
    ExcludeSelectItem, Expr, Ident, JoinConstraint, JoinOperator, NamedWindowExpr, ObjectName,
    OrderByExpr, OrderByKind, OrderBySort, Query, Select, SelectItem,
    SelectItemQualifiedWildcardKind, SetExpr, SetQuantifier, Spanned, TableFactor, TableWithJoins,
    VisitMut, VisitorMut, WildcardAdditionalOptions,
};

use crate::{GoogleSql, TableName};
use aliases::Aliases;

/// Some translations repeat an argument, so calls within calls can double the text each time.
const MAX_EXPRESSION_BYTES: usize = 10_000_000;

impl GoogleSql {
    /// The same query on the mirror's views.
    pub fn to_duckdb(&self) -> Result<String> {
        let is_raw = |text: &str| text.starts_with(['r', 'R']);
        let has_code = |text: &str| {
            text.replace("\\\\", "")
                .split('\\')
                .skip(1)
                .any(|rest| !rest.starts_with(['n', 't', 'r', '\'', '"']))
        };
        if let Some((position, text)) =
            self.text.quoted().find(|(_, text)| !is_raw(text) && has_code(text))
        {
            return Err(untranslatable(format!("the escape in {text}")).at(Some(position)));
        }
        self.depth.with_stack(|| {
            let mut query = self.query.clone();
            name_outputs(&mut query.body);
            match query.visit(&mut Translator { source: self, starts: Vec::new() }) {
                ControlFlow::Break(error) => Err(error),
                ControlFlow::Continue(()) => Ok(query.to_string()),
            }
        })
    }
}

fn untranslatable(what: impl std::fmt::Display) -> Error {
    Error::input(format!("{what} cannot be translated faithfully for the local store"))
        .help("run it on BigQuery, or write it in DuckDB's SQL on the views under ci_analysis_us")
}

/// BigQuery calls unnamed columns `f0_`, `f1_` and so on.
fn name_outputs(body: &mut SetExpr) {
    match body {
        SetExpr::Query(query) => name_outputs(&mut query.body),
        SetExpr::SetOperation { left, .. } => name_outputs(left),
        SetExpr::Select(select) => {
            let mut number = 0;
            for item in &mut select.projection {
                let SelectItem::UnnamedExpr(expr) = item else { continue };
                if !matches!(expr, Expr::CompoundIdentifier(_))
                    && !matches!(expr, Expr::Identifier(name) if !name.value.starts_with('@'))
                {
                    *item = SelectItem::ExprWithAlias {
                        expr: expr.clone(),
                        alias: Ident::new(format!("f{number}_")),
                    };
                    number += 1;
                }
            }
        }
        _ => (),
    }
}

/// Finished SQL, which prints as it is.
fn finished(sql: String) -> Ident {
    Ident::new(sql)
}

/// Every name is quoted, since DuckDB reserves other words than BigQuery does.
fn quote(name: &mut Ident) {
    *name = finished(format!("\"{}\"", name.value.replace('"', "\"\"")));
}

fn quote_all(name: &mut ObjectName) {
    let mut parts: Vec<_> = name.0.iter().filter_map(|part| part.as_ident().cloned()).collect();
    parts.iter_mut().for_each(quote);
    *name = parts.into();
}

/// BigQuery sorts NULL as the least value.
fn place_nulls(keys: &mut [OrderByExpr]) {
    for key in keys {
        key.options.nulls_first.get_or_insert(key.options.sort != Some(OrderBySort::Desc));
    }
}

struct Translator<'a> {
    source: &'a GoogleSql,
    /// Where each enclosing expression starts. A translated one no longer knows.
    starts: Vec<Option<usize>>,
}

impl Translator<'_> {
    fn refuse(&self, what: &str, node: &impl Spanned) -> ControlFlow<Error> {
        ControlFlow::Break(untranslatable(what).at(self.source.lines.position(node.span().start)))
    }
}

fn has_only_plain_sets(body: &SetExpr) -> bool {
    match body {
        SetExpr::SetOperation { left, right, set_quantifier, .. } => {
            matches!(set_quantifier, SetQuantifier::All | SetQuantifier::Distinct)
                && has_only_plain_sets(left)
                && has_only_plain_sets(right)
        }
        other => matches!(other, SetExpr::Select(_) | SetExpr::Query(_)),
    }
}

fn quote_using(from: &mut TableWithJoins) {
    for join in &mut from.joins {
        use JoinOperator::{FullOuter, Inner, Join, Left, LeftOuter, Right, RightOuter};
        if let Join(on) | Inner(on) | Left(on) | LeftOuter(on) | Right(on) | RightOuter(on)
        | FullOuter(on) = &mut join.join_operator
            && let JoinConstraint::Using(names) = on
        {
            names.iter_mut().for_each(quote_all);
        }
    }
}

fn translate_star(options: &mut WildcardAdditionalOptions) {
    options.opt_exclude = options.opt_except.take().map(|except| {
        let mut names: Vec<_> = [except.first_element]
            .into_iter()
            .chain(except.additional_elements)
            .map(|name| vec![name].into())
            .collect();
        names.iter_mut().for_each(quote_all);
        ExcludeSelectItem::Multiple(names)
    });
    options
        .opt_replace
        .iter_mut()
        .flat_map(|replace| &mut replace.items)
        .for_each(|item| quote(&mut item.column_name));
}

impl VisitorMut for Translator<'_> {
    type Break = Error;

    fn pre_visit_query(&mut self, query: &mut Query) -> ControlFlow<Error> {
        if !has_only_plain_sets(&query.body) {
            return self.refuse("this kind of UNION, EXCEPT or INTERSECT", &*query.body);
        }
        query
            .with
            .iter_mut()
            .flat_map(|with| &mut with.cte_tables)
            .for_each(|table| quote(&mut table.alias.name));
        if let Some(OrderByKind::Expressions(keys)) =
            query.order_by.as_mut().map(|order_by| &mut order_by.kind)
        {
            if let SetExpr::Select(select) = &*query.body {
                Aliases::of(select).in_order(keys);
            }
            place_nulls(keys);
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_select(&mut self, select: &mut Select) -> ControlFlow<Error> {
        if select.value_table_mode.is_some() {
            return self.refuse("SELECT AS STRUCT or AS VALUE", select);
        }
        Aliases::of(select).in_clauses(select);
        for item in &mut select.projection {
            match item {
                SelectItem::ExprWithAlias { alias, .. } => quote(alias),
                SelectItem::Wildcard(options) => translate_star(options),
                SelectItem::QualifiedWildcard(
                    SelectItemQualifiedWildcardKind::ObjectName(name),
                    options,
                ) => {
                    quote_all(name);
                    translate_star(options);
                }
                SelectItem::UnnamedExpr(_) => (),
                other => return self.refuse("this kind of output", other),
            }
        }
        select.from.iter_mut().for_each(quote_using);
        for window in &mut select.named_window {
            if let NamedWindowExpr::WindowSpec(window) = &mut window.1 {
                place_nulls(&mut window.order_by);
            }
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_table_factor(&mut self, factor: &mut TableFactor) -> ControlFlow<Error> {
        let alias = match factor {
            TableFactor::Table { name, alias, args: None, version: None, sample: None, .. } => {
                let table = TableName::of(name);
                if self.source.warehouse.table(&table).is_some() {
                    *name = vec![Ident::new(table.dataset), Ident::new(table.table)].into();
                } else if name.0.len() > 1 {
                    return self.refuse(&format!("the table {name}"), name);
                }
                quote_all(name);
                alias
            }
            TableFactor::Derived { alias, sample: None, .. } => alias,
            TableFactor::NestedJoin { table_with_joins, alias } => {
                quote_using(table_with_joins);
                alias
            }
            other => return self.refuse(&format!("FROM {other}"), other),
        };
        alias.iter_mut().for_each(|alias| quote(&mut alias.name));
        ControlFlow::Continue(())
    }

    fn pre_visit_expr(&mut self, expr: &mut Expr) -> ControlFlow<Error> {
        // Finding the start of a chain of operators takes as long as the chain is.
        let start = if matches!(expr, Expr::BinaryOp { .. }) {
            None
        } else {
            self.source.lines.position(expr.span().start)
        };
        self.starts.push(start);
        ControlFlow::Continue(())
    }

    fn post_visit_expr(&mut self, expr: &mut Expr) -> ControlFlow<Error> {
        let start = self.starts.pop().flatten();
        match expressions::translate(expr, self.source.now) {
            Ok(sql) if sql.len() > MAX_EXPRESSION_BYTES => {
                let limit = quantity(MAX_EXPRESSION_BYTES as f64, "B");
                let cause = format!("an expression translates to more than the limit of {limit}");
                return ControlFlow::Break(
                    Error::input(cause).help("run it on BigQuery").at(start),
                );
            }
            Ok(sql) => *expr = Expr::Identifier(finished(sql)),
            Err(what) => return ControlFlow::Break(untranslatable(what).at(start)),
        }
        ControlFlow::Continue(())
    }
}
