//! Saved and typed queries.

use std::path::PathBuf;

use driftbook_notebook::{ChartSpec, DrawnChart};
use driftbook_store::View;

use crate::*;

operations! {
    views() -> Vec<View>;
    queries() -> Vec<LibraryEntry>;
    describe(ask: Ask) -> SavedQuery;
    preview(ask: Ask) -> Preview;
    ask(ask: Ask) -> Answer;
    earlier_answer(ask: Ask) -> Option<EarlierAnswer>;
    save_query(name: String, title: String, ask: Ask) -> PathBuf;
    query_file(name: String) -> QueryText;
    query_uses(name: String) -> QueryUses;
    edit_query(name: String, text: String, expected: Option<String>) -> PathBuf;
    rename_query(name: String, to: String) -> String;
    remove_query(name: String) -> QueryUses;
    restore_query(name: String) -> PathBuf;
    query_drafts() -> Vec<QueryDraft>;
    keep_query_draft(draft: QueryDraft) -> ();
    discard_query_draft(id: String) -> ();
    chart_result(result: String, spec: ChartSpec) -> DrawnChart;
    add_to_investigation(name: Option<String>, ask: Ask, chart: Option<ChartSpec>) -> OpenInvestigation;
    day_of(text: String) -> Day;
    history() -> Vec<PastQuery>;
}
