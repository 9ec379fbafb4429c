//! Which columns an expression is made from, and whether it counts or ranks.

use std::{convert::Infallible, ops::ControlFlow};

use sqlparser::ast::{
    DuplicateTreatment, Expr, Function, FunctionArguments, Ident, Query, Visit, Visitor, WindowType,
};

use super::{Habit, Origins, RANK, Reader, Relation, constant::call};

#[derive(Default)]
pub struct Facts {
    pub origins: Origins,
    /// Where it adds up rows, to which a retry would add.
    pub counts_at: Option<Option<usize>>,
    pub aggregates: bool,
}

/// The output's names, which `GROUP BY`, `HAVING`, `QUALIFY` and `ORDER BY` see before the tables' own.
type Aliases<'a> = &'a [(String, Origins)];

impl Reader<'_> {
    pub(super) fn facts(&mut self, node: &impl Visit, aliases: Aliases) -> Facts {
        self.walk(node, aliases, false)
    }

    /// For what filters or groups.
    pub(super) fn keys(&mut self, node: &impl Visit, aliases: Aliases) -> Facts {
        self.walk(node, aliases, true)
    }

    fn walk(&mut self, node: &impl Visit, aliases: Aliases, is_key: bool) -> Facts {
        let mut walk = Walk { reader: self, aliases, is_key, depth: 0, facts: Facts::default() };
        let ControlFlow::Continue(()) = node.visit(&mut walk);
        let facts = walk.facts;
        self.use_origins(&facts.origins);
        facts
    }

    /// Whether rows that agree in these columns are tries of one test in one run.
    pub(super) fn names_each_test(&self, origins: &Origins) -> bool {
        let has = |names: &[&str]| origins.iter().any(|(_, column)| names.contains(column));
        let mut tables = self.reading.scans.iter().filter_map(|scan| scan.tries());
        tables.any(|tries| has(&[tries.test_name, tries.test_id]) && has(tries.run))
    }

    fn is_test_name(&self, column: &str) -> bool {
        self.reading
            .scans
            .iter()
            .filter_map(|scan| scan.tries())
            .any(|tries| tries.test_name == column)
    }

    pub(super) fn note_legacy(&mut self, origins: &Origins, position: Option<usize>) {
        let scans = &self.reading.scans;
        let legacy = origins.iter().filter(|(scan, column)| {
            scans[*scan].known.as_ref().is_some_and(|table| table.legacy_columns.contains(column))
        });
        self.reading
            .habits
            .extend(legacy.map(|(_, column)| (Habit::FiltersOnLegacy(column), position)));
    }

    fn resolve(&mut self, parts: &[Ident], aliases: Aliases) -> Origins {
        let names: Vec<_> = parts.iter().map(|part| part.value.to_lowercase()).collect();
        let column = |columns: Aliases, name: &String| {
            columns
                .iter()
                .filter(|(own, _)| own == name)
                .map(|(_, origins)| origins.clone())
                .reduce(|all, more| &all | &more)
        };
        let whole = |relation: &Relation| {
            relation.columns.iter().flat_map(|(_, origins)| origins.clone()).collect()
        };
        let Some(first) = names.first() else { return Origins::new() };
        if let Some(origins) = column(aliases, first).filter(|_| names.len() == 1) {
            return origins;
        }
        for scope in self.scopes.iter().rev() {
            let in_tables = scope
                .iter()
                .filter_map(|relation| column(&relation.columns, first))
                .reduce(|all, more| &all | &more);
            match (scope.iter().find(|relation| relation.alias == *first), names.get(1), in_tables)
            {
                (Some(relation), Some(name), _) => {
                    let origins = column(&relation.columns, name);
                    if let Some(scan) =
                        relation.scan.filter(|_| origins.is_none() && !relation.is_open)
                    {
                        self.reading.scans[scan].unknown_column = Some(name.clone());
                    }
                    return origins.unwrap_or_default();
                }
                (_, _, Some(origins)) => return origins,
                (Some(relation), None, None) => return whole(relation),
                (None, _, None) => (),
            }
        }
        Origins::new()
    }
}

struct Walk<'a, 'b> {
    reader: &'a mut Reader<'b>,
    aliases: Aliases<'a>,
    is_key: bool,
    /// Above zero within a subquery, which has been read with its own tables.
    depth: usize,
    facts: Facts,
}

impl Walk<'_, '_> {
    fn function(&mut self, function: &Function, position: Option<usize>) {
        const COUNTERS: [&str; 4] = ["count", "countif", "sum", "avg"];
        const OTHER_AGGREGATES: [&str; 7] =
            ["min", "max", "any_value", "array_agg", "string_agg", "logical_or", "logical_and"];
        let (name, arguments) = call(function);
        if let ("countif", [filter]) = (name.as_str(), arguments.as_slice())
            && !filter.to_string().contains("SELECT")
        {
            self.reader.keys(*filter, self.aliases);
        }
        let is_distinct = matches!(&function.args, FunctionArguments::List(list)
            if list.duplicate_treatment == Some(DuplicateTreatment::Distinct));
        match &function.over {
            Some(WindowType::WindowSpec(window)) => {
                let partition = self.reader.keys(&window.partition_by, self.aliases).origins;
                if name == "row_number" && self.reader.names_each_test(&partition) {
                    self.facts.origins.extend(partition.iter().map(|(scan, _)| (*scan, RANK)));
                }
            }
            Some(WindowType::NamedWindow(_)) => (),
            None => {
                let counts = COUNTERS.contains(&name.as_str());
                self.facts.aggregates |= counts || OTHER_AGGREGATES.contains(&name.as_str());
                self.facts.counts_at =
                    self.facts.counts_at.or((counts && !is_distinct).then_some(position));
            }
        }
    }

    fn like(&mut self, subject: &Expr) {
        // A subquery is read once, where the walk reaches it.
        if !subject.to_string().contains("SELECT")
            && self
                .reader
                .facts(subject, self.aliases)
                .origins
                .iter()
                .any(|(_, column)| self.reader.is_test_name(column))
        {
            self.reader
                .reading
                .habits
                .insert((Habit::SearchesTestNames, self.reader.position(subject)));
        }
    }

    fn column(&mut self, parts: &[Ident], position: Option<usize>) {
        let origins = self.reader.resolve(parts, self.aliases);
        if self.is_key {
            self.reader.note_legacy(&origins, position);
        }
        self.facts.origins.extend(origins);
    }
}

impl Visitor for Walk<'_, '_> {
    type Break = Infallible;

    fn pre_visit_query(&mut self, query: &Query) -> ControlFlow<Infallible> {
        if self.depth == 0 {
            let result = self.reader.query(query);
            // `EXISTS (SELECT * …)` reads none of those columns.
            self.facts.origins.extend(
                result
                    .columns
                    .into_iter()
                    .filter(|_| result.star.is_none())
                    .flat_map(|(_, origins)| origins),
            );
        }
        self.depth += 1;
        ControlFlow::Continue(())
    }

    fn post_visit_query(&mut self, _: &Query) -> ControlFlow<Infallible> {
        self.depth -= 1;
        ControlFlow::Continue(())
    }

    fn pre_visit_expr(&mut self, expr: &Expr) -> ControlFlow<Infallible> {
        match expr {
            _ if self.depth > 0 => (),
            Expr::Identifier(name) => {
                self.column(std::slice::from_ref(name), self.reader.position(expr))
            }
            Expr::CompoundIdentifier(parts) => self.column(parts, self.reader.position(expr)),
            Expr::Function(function) => {
                self.function(function, self.reader.position(&function.name))
            }
            Expr::Like { expr: subject, .. } if self.is_key => self.like(subject),
            _ => (),
        }
        ControlFlow::Continue(())
    }
}
