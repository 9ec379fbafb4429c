//! New results from old ones: sorted and filtered, or the difference of two.

use driftbook_model::{
    Column, ColumnKind, Error, Result, Work,
    units::{count, number},
};
use serde::Deserialize;
use ts_rs::TS;

use crate::{
    ResultFile, Results,
    engine::{OrFail, failure, identifier},
};

#[derive(Clone, Debug, Default, Deserialize, TS)]
pub struct Arrangement {
    /// A column's name, and whether the largest comes first.
    pub sort: Option<(String, bool)>,
    /// Words that a row must have, or comparisons such as `seconds > 2`.
    pub filter: String,
}

impl ResultFile {
    pub fn summaries(&self, work: &Work) -> Result<Vec<String>> {
        let summary = |column: &Column| {
            let name = identifier(&column.name);
            let figures = match column.kind {
                ColumnKind::Number => format!(
                    "min({name})::DOUBLE,
                     approx_quantile({name}::DOUBLE, 0.5) FILTER (isfinite({name}::DOUBLE)),
                     max({name})::DOUBLE, 0"
                ),
                _ => format!("NULL, NULL, NULL, count(DISTINCT {name})"),
            };
            let sql = format!("SELECT count(*) - count({name}), {figures} FROM {}", self.printable);
            let (nulls, low, middle, high, distinct): (usize, _, _, _, _) =
                self.engine.query_row(&sql, [], |row| row.try_into()).or_fail()?;
            let spread = match (low, middle, high) {
                (Some(low), Some(middle), Some(high)) => {
                    format!("{} to {}\nmedian about {}", number(low), number(high), number(middle))
                }
                _ => count(distinct, "distinct value"),
            };
            Ok(if nulls > 0 { format!("{spread}\n{nulls} NULL") } else { spread })
        };
        self.engine.cancellable(work, || self.columns.iter().map(summary).collect())
    }
}

impl Results {
    fn derived(&self, file: &ResultFile, query: &str, work: &Work) -> Result<String> {
        self.keep_query(&file.engine, query, work, &|cause, _| failure(cause))
    }

    pub fn arranged(
        &self,
        name: &str,
        Arrangement { sort, filter }: &Arrangement,
        work: &Work,
    ) -> Result<String> {
        let file = self.open(name)?;
        let order = match sort {
            Some((name, _)) if file.columns.iter().all(|column| column.name != *name) => {
                return Err(Error::input(format!("the result has no column {name}")));
            }
            Some((name, descends)) => format!(
                "ORDER BY {} {} NULLS LAST",
                identifier(name),
                if *descends { "DESC" } else { "ASC" }
            ),
            None => String::new(),
        };
        self.derived(
            &file,
            &format!("FROM {} WHERE {} {order}", file.source, file.condition(filter)?),
            work,
        )
    }

    /// Of two results with the same columns: the rows that only one has, and how many went and came.
    pub fn difference(&self, old: &str, new: &str, work: &Work) -> Result<(String, usize, usize)> {
        let (old, new) = (self.open(old)?, self.open(new)?);
        let only = |word: &str, own: &str, other: &str| {
            format!("SELECT '{word}' AS \"±\", * FROM (FROM {own} EXCEPT ALL FROM {other})")
        };
        let (went, came) =
            (only("went", &old.source, &new.source), only("came", &new.source, &old.source));
        let name = self.derived(
            &old,
            &format!("FROM ({went} UNION ALL {came}) ORDER BY 2, 1 DESC"),
            work,
        )?;
        let all = self.open(&name)?.rows;
        let gone = (all + old.rows - new.rows) / 2;
        Ok((name, gone, all - gone))
    }
}
