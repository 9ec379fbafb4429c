use serde_json::json;

use super::driver::Window;
use crate::{
    ci_history::{import_nightly, with_github},
    gitlab::{benchmarking, on_main, with_gitlab},
    processes::eventually,
    scanning::with_history,
    workspace::Workspace,
};

const LEFT: &str = "\u{e012}";

#[test]
fn a_history_is_scanned_browsed_zoomed_and_ruled() {
    let workspace = with_history(30);
    let window = Window::open(&workspace);
    window.press("Scan");
    window.shows("as measured");
    window.screenshot("history-finding");
    window.press("Triage…");
    window.choose("Decision", "Expected");
    window.type_in("Link", "https://example.com/1");
    window.press("Save");
    eventually("the decisions", || (workspace.json("findings")["hidden"] == 2).then_some(()));

    window.press("Trends");
    window.press("parse");
    window.shows("c29");
    window.click("//*[@role='slider']");
    window.shows("c14");
    window.keys(LEFT);
    window.shows("c13");
    window.press("Zoom in");
    window.shows("Show all");
    window.type_in("Finding from %", "45");
    window.screenshot("trends");
    window.press("Save the rule");
    window.shows("a finding from 45%");
    eventually("the mark to go", || (!window.text().contains("Evidence")).then_some(()));
    window.press("history.csv");
    window.shows("This is its time in Trends");

    window.go("Compare");
    window.press("Against history");
    window.type_in("Tags", "machine=m0");
    window.type_in("Branch", "main");
    window.type_in("New", "c21");
    window.click("//button[@type='submit' and .='Compare']");
    window.shows("Compared 2 benchmark metrics");
}

#[test]
fn an_ambiguous_table_is_previewed_and_its_columns_are_mapped() {
    let workspace = Workspace::new();
    let file = workspace.write(
        "mine.csv",
        "Nightly\n\nday;build;parse\n01/02/2026;a1;1,500\n01/03/2026;b2;1,750\n",
    );
    let window = Window::open(&workspace);
    window.press("Data");
    window.press("Import files…");
    window.answer_dialog("Import", &file);
    window.choose("Role of build", "Commit");
    window.choose("Dates", "Month first");
    window.shows("could mean 1500 or 1.5");
    window.screenshot("table-preview");
    window.choose("Decimal mark", "Decimal comma");
    window.shows("2 runs of 1 benchmark, from 2026-01-02 to 2026-01-03.");
    window.press("Import the table");
    window.shows("Imported 2 runs");
    assert_eq!(
        workspace.sql(
            "SELECT value FROM benchmark_samples JOIN runs USING (run_id) WHERE commit_sha = 'b2'"
        ),
        json!([{"value": 1.75}])
    );
}

#[test]
fn ci_runs_are_fetched_and_a_tests_history_shows_its_runs_and_messages() {
    let (workspace, _) = with_github(5);
    import_nightly(&workspace, 0..37, 99);
    let window = Window::open(&workspace);
    window.press("Sources");
    window.press("Fetch");
    window.press("Fetch the runs");
    window.shows("Imported 4 runs");
    window.press("Data");
    window.press("Scan the history");
    window.type_in("Recent days of tests", "5");
    window.click("//button[@type='submit' and .='Scan']");
    window.press("Show the findings");
    window.click("//*[@aria-label='What moved']/button[contains(., 'pay (Platform=aws)')]");
    window.choose("Rows", "Platform");
    window.press("failed at 2026-06-06 00:00");
    window.shows("c36");
    window.script("document.querySelector('.run-grid').scrollIntoView({ block: 'end' })");
    window.screenshot("test-history");
    window.press("Investigate");
    window.shows("Pass rate by day");
}

#[test]
fn a_gitlab_project_is_fetched_from_its_card() {
    let (workspace, _) = with_gitlab(vec![on_main(vec![benchmarking(5.0)])]);
    let window = Window::open(&workspace);
    window.press("Sources");
    window.shows("GitLab CI");
    window.press("Fetch");
    window.type_in("Jobs", "ben*");
    window.press("Fetch the runs");
    window.shows("Imported 1 run");
    window.screenshot("gitlab");
}
