//! What was asked before, with the days that it then meant.

use std::collections::HashMap;

use driftbook_model::{Result, Work};
use driftbook_store::PastQuery;

use super::{Ask, Question, Target};
use crate::Workbench;

const MAX_PAST_QUERIES: usize = 100;
/// The catalog has a row for each day on which a query was asked.
const MAX_ROWS: u32 = 2000;

impl Workbench {
    /// Newest first. A question with relative days is listed once for each range that a source or the mirror was asked for.
    pub fn history(&self, work: &Work) -> Result<Vec<PastQuery>> {
        let (mut listed, mut known) = (Vec::<PastQuery>::new(), HashMap::new());
        for mut past in self.workspace.catalog(work)?.query_history(MAX_ROWS)? {
            let identity = |own: &PastQuery| {
                (own.name.clone(), own.sql.clone(), own.on.clone(), own.parameters.clone())
            };
            if listed.len() == MAX_PAST_QUERIES && !known.contains_key(&identity(&past)) {
                continue;
            }
            let prepared = known.entry(identity(&past)).or_insert_with(|| {
                let PastQuery { name, sql, on, parameters, .. } = past.clone();
                let question = name.map_or(Question::Text { sql }, |name| Question::Saved { name });
                let prepared = self.prepare(&Ask { on, parameters, ..Ask::new(question) }).ok();
                prepared.filter(|own| !matches!(own.target, Target::Local))
            });
            past.days = prepared.iter().flat_map(|own| own.days_on(past.ran_at.day())).collect();
            let is_full = listed.len() == MAX_PAST_QUERIES;
            let is_same = |own: &&mut PastQuery| {
                (&own.name, &own.sql, &own.on, &own.parameters, &own.days)
                    == (&past.name, &past.sql, &past.on, &past.parameters, &past.days)
            };
            match listed.iter_mut().find(is_same) {
                Some(later) => later.usd += past.usd,
                None if is_full => (),
                None => listed.push(past),
            }
        }
        Ok(listed)
    }
}
