//! Saved and typed queries.

use std::path::PathBuf;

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
    history() -> Vec<PastQuery>;
}
