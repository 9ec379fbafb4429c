//! One `SELECT`: its tables, its filters, and its output.

use std::ops::Range;

use sqlparser::ast::{
    Expr, GroupByExpr, JoinConstraint, JoinOperator, ObjectName, OrderBy, Select, SelectItem,
    TableAlias, TableFactor, TableWithJoins, WildcardAdditionalOptions,
};

use super::{Habit, Origins, RANK, Reader, Relation, expressions::Facts};

/// A filter, and the relations of its `SELECT` whose rows it can remove.
type Filter<'a> = (&'a Expr, Range<usize>);

impl Reader<'_> {
    fn scope(&self) -> &[Relation] {
        self.scopes.last().map_or(&[], Vec::as_slice)
    }

    pub(super) fn select(&mut self, select: &Select, order_by: Option<&OrderBy>) -> Relation {
        self.scopes.push(Vec::new());
        let mut filters = Vec::new();
        select.from.iter().for_each(|from| self.joined(from, &mut filters));
        filters.extend(select.selection.iter().map(|filter| (filter, 0..self.scope().len())));
        let mut filtered_on = Origins::new();
        for (filter, relations) in filters {
            self.restrict(filter, relations);
            filtered_on.extend(self.keys(filter, &[]).origins);
        }

        let (mut output, mut counting, mut plain) = (Relation::default(), None, Origins::new());
        for item in &select.projection {
            let facts = self.project(item, &mut output);
            counting = counting.or(facts.counts_at);
            if !facts.aggregates {
                plain.extend(facts.origins);
            }
        }
        let grouped_by = self.grouping(select, &output, &plain);
        for filter in select.having.iter().chain(&select.qualify) {
            let facts = self.keys(filter, &output.columns);
            counting = counting.or(facts.counts_at);
            filtered_on.extend(facts.origins.into_iter().filter(|_| select.qualify.is_some()));
        }
        self.facts(&select.named_window, &output.columns);
        if let Some(order_by) = order_by {
            self.facts(order_by, &output.columns);
        }
        if select.distinct.is_some() {
            self.note_legacy(&plain, self.lines.position(select.select_token.0.span.start));
            self.use_all(&output);
        }

        let keeps_one_try = filtered_on.iter().any(|(_, column)| *column == RANK)
            || self.names_each_test(&grouped_by);
        let has_retries =
            self.scope().iter().any(|relation| relation.has_retries) && !keeps_one_try;
        if let Some(position) = counting.filter(|_| has_retries) {
            self.reading.habits.insert((Habit::CountsRetries, position));
        }
        self.scopes.pop();
        Relation {
            has_retries: has_retries
                && counting.is_none()
                && grouped_by.is_empty()
                && select.distinct.is_none(),
            ..output
        }
    }

    /// `plain` is what the output takes from outside its aggregates.
    fn grouping(&mut self, select: &Select, output: &Relation, plain: &Origins) -> Origins {
        let keys = match &select.group_by {
            GroupByExpr::Expressions(keys, _) => keys,
            GroupByExpr::All(_) => {
                self.note_legacy(plain, self.lines.position(select.select_token.0.span.start));
                return plain.clone();
            }
        };
        let mut origins = Origins::new();
        for key in keys {
            let ordinal = key
                .to_string()
                .parse::<usize>()
                .ok()
                .and_then(|number| output.columns.get(number.checked_sub(1)?));
            match ordinal {
                Some((_, own)) => {
                    self.note_legacy(own, self.position(key));
                    origins.extend(own);
                }
                None => origins.extend(self.keys(key, &output.columns).origins),
            }
        }
        origins
    }

    fn joined<'a>(&mut self, from: &'a TableWithJoins, filters: &mut Vec<Filter<'a>>) {
        let first = self.scope().len();
        self.factor(&from.relation, filters);
        for join in &from.joins {
            let middle = self.scope().len();
            self.factor(&join.relation, filters);
            let end = self.scope().len();
            // An outer join keeps the rows of one side whatever its condition says.
            let (constraint, restricted) = match &join.join_operator {
                JoinOperator::Join(constraint) | JoinOperator::Inner(constraint) => {
                    (constraint, first..end)
                }
                JoinOperator::Left(constraint) | JoinOperator::LeftOuter(constraint) => {
                    (constraint, middle..end)
                }
                JoinOperator::Right(constraint) | JoinOperator::RightOuter(constraint) => {
                    (constraint, first..middle)
                }
                JoinOperator::FullOuter(constraint) => (constraint, end..end),
                _ => continue,
            };
            match constraint {
                JoinConstraint::On(filter) => filters.push((filter, restricted)),
                JoinConstraint::Using(names) => {
                    let names = names.iter().filter_map(|name| name.0.last()?.as_ident().cloned());
                    names.for_each(|name| drop(self.keys(&Expr::Identifier(name), &[])));
                }
                _ => (),
            }
        }
    }

    fn factor<'a>(&mut self, factor: &'a TableFactor, filters: &mut Vec<Filter<'a>>) {
        let (relation, alias): (_, &Option<TableAlias>) = match factor {
            TableFactor::NestedJoin { table_with_joins, .. } => {
                return self.joined(table_with_joins, filters);
            }
            TableFactor::Table { name, alias, args: None, .. } => (self.table(name), alias),
            TableFactor::Derived { subquery, alias, .. } => (self.query(subquery), alias),
            TableFactor::Pivot { table, alias, .. } | TableFactor::Unpivot { table, alias, .. } => {
                let before = self.scope().len();
                self.factor(table, filters);
                let inner =
                    self.scopes.last_mut().map(|scope| scope.split_off(before)).unwrap_or_default();
                inner.iter().for_each(|relation| self.use_all(relation));
                (Relation { is_open: true, ..Relation::default() }, alias)
            }
            other => {
                self.facts(other, &[]);
                (Relation { is_open: true, ..Relation::default() }, &None)
            }
        };
        let alias =
            alias.as_ref().map_or(relation.alias.clone(), |alias| alias.name.value.to_lowercase());
        if let Some(scope) = self.scopes.last_mut() {
            scope.push(Relation { alias, ..relation });
        }
    }

    fn table(&mut self, name: &ObjectName) -> Relation {
        self.visited.insert(self.position(name));
        let first = name
            .0
            .first()
            .and_then(|part| part.as_ident())
            .map(|part| part.value.to_lowercase())
            .unwrap_or_default();
        // One part is a WITH query, perhaps a recursive one. An alias in front is a column that holds an array.
        if name.0.len() == 1
            || (name.0.len() == 2
                && self.scopes.iter().flatten().any(|relation| relation.alias == first))
        {
            let named =
                self.named.iter().rfind(|relation| relation.alias == first && name.0.len() == 1);
            return named.cloned().unwrap_or(Relation {
                alias: first,
                is_open: true,
                ..Relation::default()
            });
        }
        self.scan(name)
    }

    fn restrict(&mut self, filter: &Expr, restricted: Range<usize>) {
        for condition in self.constants.conditions(filter) {
            let has_it = |relation: &Relation| {
                relation.columns.iter().any(|(name, _)| *name == condition.column)
            };
            let is_known = self.scope().iter().any(has_it);
            let is_meant = |relation: &&Relation| match &condition.qualifier {
                Some(alias) => relation.alias == *alias,
                None => has_it(relation) || !is_known,
            };
            let scans: Vec<_> = self.scope()[restricted.clone()]
                .iter()
                .filter(is_meant)
                .filter_map(|relation| relation.scan)
                .collect();
            for scan in scans {
                self.reading.scans[scan].conditions.push(condition.clone());
            }
        }
    }

    fn project(&mut self, item: &SelectItem, output: &mut Relation) -> Facts {
        let (expr, name) = match item {
            SelectItem::ExprWithAlias { expr, alias } => (expr, Some(alias)),
            SelectItem::UnnamedExpr(expr @ Expr::Identifier(name)) => (expr, Some(name)),
            SelectItem::UnnamedExpr(expr @ Expr::CompoundIdentifier(parts)) => (expr, parts.last()),
            SelectItem::UnnamedExpr(expr) | SelectItem::ExprWithAliases { expr, .. } => {
                (expr, None)
            }
            SelectItem::Wildcard(options) => return self.expand(None, options, output),
            SelectItem::QualifiedWildcard(kind, options) => {
                let alias = kind.to_string().trim_end_matches(".*").replace('`', "").to_lowercase();
                return self.expand(Some(&alias), options, output);
            }
        };
        let facts = self.facts(expr, &[]);
        output.columns.push((
            name.map(|name| name.value.to_lowercase()).unwrap_or_default(),
            facts.origins.clone(),
        ));
        facts
    }

    /// A column that `*` brings is used only if something further on uses it.
    fn expand(
        &mut self,
        alias: Option<&str>,
        options: &WildcardAdditionalOptions,
        output: &mut Relation,
    ) -> Facts {
        let except = options.opt_except.iter().flat_map(|except| {
            [&except.first_element].into_iter().chain(&except.additional_elements)
        });
        let except: Vec<_> = except.map(|name| name.value.to_lowercase()).collect();
        let position = self.lines.position(options.wildcard_token.0.span.start);
        let mut facts = self.facts(&options.opt_replace, &[]);
        for relation in
            self.scope().iter().filter(|relation| alias.is_none_or(|alias| relation.alias == alias))
        {
            let has_tries =
                relation.scan.is_some_and(|scan| self.reading.scans[scan].tries().is_some());
            output.star = output.star.or(position.filter(|_| has_tries || relation.star.is_some()));
            output.is_open |= relation.is_open;
            for column in relation.columns.iter().filter(|(name, _)| !except.contains(name)) {
                facts.origins.extend(&column.1);
                output.columns.push(column.clone());
            }
        }
        facts
    }
}
