use super::driver::{CONTROL, ENTER, Window};
use crate::{mirroring::daily_failures, processes::eventually};

fn replace(window: &Window, label: &str, text: &str) {
    window.type_in(label, &format!("{CONTROL}a"));
    window.keys(text);
}

#[test]
fn from_form_to_preview_to_approval_to_result_and_then_offline_to_the_same_result_and_a_csv() {
    let bigquery = daily_failures(2.0);
    let workspace = bigquery.workspace();
    let window = Window::open(&workspace);
    let ask = |window: &Window| {
        window.press("Queries");
        window.type_in("Search queries", "passes flakes");
        window.press("A test's passes");
        window.shows("Fill in test.");
        window.type_in("test", "t");
    };
    ask(&window);
    window.shows("2.24 TB · $14.00");
    window.shows("The last 3 days would be 960 GB · $6.00.");
    window.screenshot("query-dear");
    replace(&window, "since", "-1d");
    window.shows("320 GB · $2.00 Over $1.00, so it needs your approval.");
    window.type_in("Final SQL", &format!("{CONTROL}{ENTER}"));
    assert_eq!(window.script("return document.activeElement.innerText"), "Run for $2.00");
    assert_eq!(bigquery.billed_jobs(), 0);

    window.double_press("Run for $2.00");
    window.shows("from the warehouse");
    window.shows("BigQuery this month $2.00");
    window.screenshot("query-result");
    window.press("A test by day");
    window.shows("test-by-day.sql");
    window.shows("Run for $2.00");
    window.press("Offline");
    window.shows("Driftbook is offline");
    drop(window);

    let requests = bigquery.state().requests.len();
    let window = Window::open(&workspace);
    window.shows("○ Offline");
    ask(&window);
    replace(&window, "since", "-1d");
    window.shows("Cached, free");
    window.click("//button[not(@disabled) and .='Run']");
    window.shows("from the warehouse");
    window.press("Export CSV");
    window.answer_dialog("Export", &workspace.root().join("answer.csv"));
    window.shows("Saved answer.csv");
    assert_eq!(workspace.read("answer.csv"), "test_name,failures\r\nfrom the warehouse,7\r\n");
    assert_eq!((bigquery.billed_jobs(), bigquery.state().requests.len()), (1, requests));
}

#[test]
fn a_source_is_added_and_mirrored_and_a_query_then_fetches_only_the_rest() {
    let bigquery = daily_failures(0.28);
    let workspace = bigquery.workspace();
    workspace.line("source remove ci").exits(0);
    let window = Window::open(&workspace);
    window.press("Sources");
    window.press("Add a source");
    for (label, text) in [("Name", "ci"), ("Project", "payer"), ("Address", &bigquery.url)] {
        window.type_in(label, text);
    }
    window.press("Save source");
    window.press("Test");
    window.shows("ci answers");
    window.type_in("monthly budget", &format!("50{ENTER}"));
    window.press("Mirror CI data");
    replace(&window, "First day", "-5d");
    window.shows("the rows may not fit");
    window.shows("to download");
    window.shows("Use daily counts");
    window.screenshot("mirror-size");
    window.press("Fetch for $1.40");
    window.shows("Fetched 5 rows");
    window.shows("BigQuery this month $1.40 of $50.00");
    window.screenshot("sources");

    window.press("Queries");
    window.press("Tests that fail most");
    window.shows("5 of these 7 days are already stored.");
    window.screenshot("query-offer");
    window.press("Fetch 2 days · $0.56");
    window.shows("1 row · local mirror");

    window.press("Save as query");
    window.type_in("Name", &format!("mine{ENTER}"));
    window.shows("queries / mine.sql");
    eventually("the copy", || {
        (workspace.json("query run mine --on local")[0]["failures"] == 7).then_some(())
    });

    window.press("SQL");
    window.choose("Where it runs", "On ci");
    replace(&window, "SQL", "select test_name from `openshift-gce-devel.ci_analysis_us.junit`");
    window.shows("without a filter on its partition column");
    window.screenshot("query-refused");
    window.press("Data");
    window.shows("release 4.22");
    window.screenshot("data-mirror");
}
