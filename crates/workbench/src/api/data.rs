//! What is stored, and its maintenance.

use std::{collections::BTreeMap, path::PathBuf};

use crate::*;

operations! {
    status() -> WorkspaceStatus;
    demo() -> Demo;
    import(request: ImportRequest) -> ImportReport;
    preview_table(path: PathBuf, options: TableOptions) -> TablePreview;
    runs() -> Vec<RunInfo>;
    runs_of_change(id: String) -> Vec<RunId>;
    runs_as_result(ids: Vec<RunId>) -> String;
    row_counts() -> BTreeMap<String, u64>;
    remove_runs(selections: Vec<Selection>) -> Removal;
    changes() -> Vec<PastChange>;
    undo(id: Option<String>) -> PastChange;
    history_remote() -> Option<String>;
    push_history(request: PushRequest) -> Transfer;
    pull_history(request: PullRequest) -> Transfer;
    cached_results() -> Vec<Cached>;
    remove_cached(names: Vec<String>) -> Vec<Cached>;
    pick_cached(pick: CachePick) -> Vec<Cached>;
    downloads(pick: CachePick) -> Vec<Downloads>;
    remove_downloads(pick: CachePick) -> Vec<Downloads>;
    space() -> Vec<Space>;
    doctor(treatment: Treatment) -> Checkup;
}
