//! After `FROM` and `WHERE`, a name that is both an alias and a column is the alias to BigQuery, and
//! mostly the column to DuckDB. So each alias is written out as what it stands for.

use std::{convert::Infallible, ops::ControlFlow};

use sqlparser::ast::{
    Expr, GroupByExpr, OrderByExpr, Query, Select, SelectItem, VisitMut, VisitorMut,
};

pub struct Aliases {
    meanings: Vec<(String, Expr)>,
    /// Above zero within a subquery, which has aliases of its own.
    depth: usize,
}

impl Aliases {
    pub fn of(select: &Select) -> Self {
        let meanings = select.projection.iter().filter_map(|item| match item {
            // A number would be taken for a position.
            SelectItem::ExprWithAlias { expr, alias } if !matches!(expr, Expr::Value(_)) => {
                Some((alias.value.clone(), expr.clone()))
            }
            _ => None,
        });
        Self { meanings: meanings.collect(), depth: 0 }
    }

    fn write_out(&mut self, node: &mut impl VisitMut) {
        let ControlFlow::Continue(()) = node.visit(self);
    }

    pub fn in_clauses(mut self, select: &mut Select) {
        if let GroupByExpr::Expressions(keys, _) = &mut select.group_by {
            // Within an expression, GROUP BY sees only the columns.
            keys.iter_mut()
                .filter(|key| matches!(key, Expr::Identifier(_)))
                .for_each(|key| self.write_out(key));
        }
        self.write_out(&mut select.having);
        self.write_out(&mut select.qualify);
    }

    /// A name that stands alone is the alias to both.
    pub fn in_order(mut self, keys: &mut [OrderByExpr]) {
        keys.iter_mut()
            .filter(|key| !matches!(key.expr, Expr::Identifier(_)))
            .for_each(|key| self.write_out(key));
    }
}

impl VisitorMut for Aliases {
    type Break = Infallible;

    fn pre_visit_query(&mut self, _: &mut Query) -> ControlFlow<Infallible> {
        self.depth += 1;
        ControlFlow::Continue(())
    }

    fn post_visit_query(&mut self, _: &mut Query) -> ControlFlow<Infallible> {
        self.depth -= 1;
        ControlFlow::Continue(())
    }

    fn post_visit_expr(&mut self, expr: &mut Expr) -> ControlFlow<Infallible> {
        if let (Expr::Identifier(name), 0) = (&*expr, self.depth)
            && let Some((_, meaning)) =
                self.meanings.iter().find(|(alias, _)| alias.eq_ignore_ascii_case(&name.value))
        {
            *expr = meaning.clone();
        }
        ControlFlow::Continue(())
    }
}
