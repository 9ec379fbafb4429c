//! What stands behind a query's name, and what would notice a change to it.

use std::collections::BTreeSet;

use driftbook_model::{Result, Work, units::count};
use driftbook_notebook::Cell;
use serde::Serialize;
use ts_rs::TS;

use crate::{
    Remembered, Workbench,
    notebook::queries_named_by,
    query::{is_built_in, query_name},
};

#[derive(Clone, Debug, Serialize, TS)]
#[non_exhaustive]
pub struct QueryUses {
    /// Without `.sql`.
    pub name: String,
    /// The workspace has a file of this name.
    pub is_own: bool,
    /// So has Driftbook, whether or not the workspace's takes its place.
    pub is_built_in: bool,
    /// Those that read it as a table, at any remove.
    pub queries: Vec<String>,
    pub investigations: Vec<String>,
    /// The requests that keep its answer ready.
    pub requests: Vec<String>,
    /// All three as a sentence, which is empty when nothing uses it.
    pub summary: String,
}

impl Workbench {
    /// The name need not be taken.
    pub fn query_uses(&self, name: &str, work: &Work) -> Result<QueryUses> {
        let name = query_name(name);
        let is_own = self.query_path(name)?.is_file();
        let queries = Vec::from_iter(self.readers_of(name));
        let asks_it = |cell: &Cell| queries_named_by(cell).iter().any(|own| own == name);
        let mut investigations: Vec<_> =
            self.investigations(name, work)?.into_iter().map(|entry| entry.name).collect();
        investigations.retain(|own| {
            self.investigation(own, work)
                .is_ok_and(|own| own.investigation.cells.iter().any(asks_it))
        });
        let requests = self.sync_entries()?.into_iter().filter(
            |entry| matches!(&entry.request, Ok(Remembered::Query { name: own, .. }) if own == name),
        );
        let requests: Vec<_> = requests.map(|entry| entry.name).collect();

        let users = [
            (&queries, "other saved query"),
            (&investigations, "investigation"),
            (&requests, "synced request"),
        ];
        let users = users.iter().filter(|(names, _)| !names.is_empty());
        let users: Vec<_> = users
            .map(|(names, noun)| count(names.len(), noun).replace("querys", "queries"))
            .collect();
        let summary = match users.as_slice() {
            [] => String::new(),
            [only] => format!("It is used by {only}."),
            [first @ .., last] => format!("It is used by {} and {last}.", first.join(", ")),
        };
        let (name, is_built_in) = (name.into(), is_built_in(name));
        Ok(QueryUses { name, is_own, is_built_in, queries, investigations, requests, summary })
    }

    /// The queries that read this one, at any remove.
    pub(super) fn readers_of(&self, name: &str) -> BTreeSet<String> {
        let all = self.query_names().into_iter();
        let all: Vec<_> =
            all.filter_map(|own| Some((self.saved_query(&own).ok()?.with, own))).collect();
        let (mut found, mut next) = (BTreeSet::new(), vec![name]);
        while let Some(read) = next.pop() {
            for (with, own) in &all {
                let reads = with.iter().any(|(_, other)| query_name(other) == read);
                if reads && own != name && found.insert(own.clone()) {
                    next.push(own);
                }
            }
        }
        found
    }
}
