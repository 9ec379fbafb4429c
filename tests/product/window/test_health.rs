use serde_json::json;

use super::driver::Window;
use crate::{
    processes::eventually,
    workspace::{Workspace, column},
};

#[test]
fn tests_lead_from_the_overview_to_one_runs_trace_and_into_quarantine() {
    let workspace = Workspace::new();
    workspace.line("demo").exits(0);
    let window = Window::open(&workspace);
    window.go("Tests");
    for part in
        ["1 test failing", "token expires on logout", "integration", "exports a year of orders"]
    {
        window.shows(part);
    }
    window.screenshot("tests");
    window.press("dial tcp <address>: connection refused");
    window.shows("at db.Open (db/open.go:19)");
    window.screenshot("tests-message");

    window.press("Flakiest");
    window.choose("Only the owner", "@shop/auth");
    window.press("auth › token expires on logout");
    window.shows("Median duration");
    window.type_in("Reason", "the cache keeps the token");
    window.press("Put in quarantine");
    let reasons = || column(&workspace.json("quarantine"), "reason");
    eventually("the entry", || (reasons() == json!(["the cache keeps the token"])).then_some(()));
    window.shows("passes in a row");
    window.screenshot("tests-test");
    window.press("Quarantine");
    window.shows("--deselect=");
    window.screenshot("tests-quarantine");
    window.press("Release auth › token expires on logout");
    window.shows("fails gates again");
    assert_eq!(reasons(), json!([]));

    window.go("Findings");
    window.choose("Owner", "@shop/orders");
    window.shows("The job integration got slower");
    window.screenshot("findings-of-owner");

    let teams = workspace.write("teams.csv", "test,team\nadds,cart\npays,bank\n");
    window.go("Data");
    window.press("Import files…");
    window.answer_dialog("Import", &teams);
    window.shows("SQL can read it as it is");
    window.screenshot("keep-table");
    window.press("Keep as a table");
    window.shows("tables/teams.csv");
    let folder = workspace.write("out/notes.txt", "").with_file_name("");
    window.press("Export as Parquet…");
    window.answer_dialog("Export", &folder);
    window.shows("files to");
    window.screenshot("own-tables");
    assert!(folder.join("tables.teams.parquet").is_file());
}
