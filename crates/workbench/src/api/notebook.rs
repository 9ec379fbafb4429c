//! Investigations, their results, and reviews.

use std::{ops::Range, path::PathBuf};

use crate::*;

operations! {
    review(request: ReviewRequest) -> Reviewed;
    stored_review(pr: u64, options: Vec<String>) -> Reviewed;
    review_again(pr: u64, options: Vec<String>, artifacts: bool) -> Reviewed;
    review_markdown(pr: u64, options: Vec<String>) -> String;
    picture(run: String) -> String;
    plan_cells(investigation: Investigation) -> Vec<CellPlan>;
    run_cell(investigation: Investigation, index: usize, is_fresh: bool) -> CellResult;
    run_cells_anew(investigation: Investigation) -> ();
    fill_prose(investigation: Investigation, text: String) -> FilledProse;
    rename_cell(investigation: Investigation, index: usize, to: String) -> Investigation;
    price_cells(investigation: Investigation, wanted: RemoteCells) -> NotebookPrice;
    ask_cells(investigation: Investigation, wanted: RemoteCells) -> ();
    pin_cell(investigation: Investigation, index: usize) -> String;
    pin_change(investigation: Investigation, index: usize) -> PinChange;
    cell_markdown(name: String, investigation: Investigation, index: Option<usize>) -> String;
    arrange(result: String, arrangement: Arrangement) -> Answer;
    summaries(result: String) -> Vec<String>;
    copy_result(result: String, as_markdown: bool) -> String;
    page(result: String, rows: Range<usize>) -> Vec<Row>;
    readable_rows(columns: Vec<Column>, rows: Vec<Row>, formats: String) -> Vec<Row>;
    workspaces() -> Vec<PathBuf>;
    start_from(template: Template, title: Option<String>, parameters: Vec<(String, String)>) -> OpenInvestigation;
    copy_investigation(name: String) -> OpenInvestigation;
    rename_investigation(name: String, to: String) -> OpenInvestigation;
    remove_investigation(name: String) -> ();
    restore_investigation(name: String) -> OpenInvestigation;
    removed_investigations() -> Vec<RemovedInvestigation>;
    discard_unsaved(name: String) -> ();
    keep_unsaved(name: String) -> ();
    discard_recovered(name: String) -> Option<Investigation>;
    unpack(path: PathBuf) -> Unpacked;
    investigations(search: String) -> Vec<InvestigationEntry>;
    investigation(name: String) -> OpenInvestigation;
    new_investigation(title: Option<String>, findings: Vec<String>) -> OpenInvestigation;
    add_investigation(investigation: Investigation) -> OpenInvestigation;
    save_investigation(name: String, investigation: Investigation, expected: Option<String>) -> String;
}
