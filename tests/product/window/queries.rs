use driftbook_model::Day;
use serde_json::json;

use super::driver::{CONTROL, ENTER, Window};
use crate::{
    mirroring::daily_failures, paying::priced_by_days, processes::eventually,
    stand_in::bigquery::Step,
};

const RUN: &str = "//button[not(@disabled) and .='Run']";
/// The display has no window manager, so this tells the page what the close button would.
const CLOSE: &str = "
    const listeners = window.__internal_unstable_listeners_object_id__['tauri://close-requested'];
    for (const id of Object.getOwnPropertyNames(listeners))
        window.__TAURI_INTERNALS__.runCallback(listeners[id].handlerId, { id: Number(id) });
";

fn replace(window: &Window, label: &str, text: &str) {
    window.type_in(label, &format!("{CONTROL}a"));
    window.keys(text);
}

#[test]
fn from_form_to_preview_to_approval_to_result_and_then_offline_to_the_same_result_and_a_csv() {
    let bigquery = daily_failures(2.0);
    let workspace = bigquery.workspace();
    let window = Window::open(&workspace);
    window.press("Queries");
    window.type_in("Search queries", "passes flakes");
    window.press("A test's passes");
    window.shows("Fill in test.");
    window.type_in("test", "t");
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
    window.shows("ci · billed 320 GB, $2.00");
    assert_eq!(workspace.json("spend")["saved_usd"], 0.0);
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
    window.press("Queries");
    window.press("ci/test-summary");
    window.shows("Cached, free");
    window.click(RUN);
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
    window.click("//button[.='Test']");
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
    window.press("Mirror CI data");
    replace(&window, "daily budget", &format!("-5{ENTER}"));
    window.shows("\"-5\" is not an amount of dollars");
    window.screenshot("sources-ledger");

    window.press("Queries");
    window.press("Tests that fail most");
    window.shows("5 of these 7 days are already stored.");
    window.screenshot("query-offer");
    window.press("Fetch 2 days · $0.56");
    window.shows("1 row · local mirror, after a fetch billed $0.56");

    window.press("Save as query");
    window.type_in("Name", &format!("mine{ENTER}"));
    window.shows("queries / mine.sql");
    eventually("the copy", || {
        (workspace.json("query run mine --on local")[0]["failures"] == 7).then_some(())
    });

    window.press("New query");
    window.choose("Where it runs", "On ci");
    replace(&window, "SQL", "select test_name from `openshift-gce-devel.ci_analysis_us.junit`");
    window.shows("without a filter on its partition column");
    window.screenshot("query-refused");
    window.press("Data");
    window.shows("release 4.22");
    window.screenshot("data-mirror");
}

#[test]
fn typed_sql_is_charted_saved_edited_renamed_and_deleted_and_outlives_the_window() {
    let bigquery = daily_failures(0.1);
    let workspace = bigquery.workspace();
    let window = Window::open(&workspace);
    window.press("Queries");
    window.press("New query");
    window.type_in("SQL", "select range as n, range * @k as square from range(40)");
    window.type_in("k", "3");
    window.click(RUN);
    window.shows("40 rows");
    window.press("Chart");
    window.click("//*[@aria-label='Chart of square by n']");
    window.press("Add to an investigation");
    window.press("A new investigation");
    window.shows("Added to Untitled");
    window.screenshot("query-chart");
    workspace.line("notebook run untitled").exits(0).says("117");
    assert!(workspace.read("investigations/untitled.md").contains("```chart"));

    window.press("Save as query");
    window.type_in("Name", &format!("ci/runs{ENTER}"));
    window.shows("ci/runs is a built-in query");
    window.screenshot("query-built-in");
    replace(&window, "Name", &format!("weekly.sql{ENTER}"));
    window.shows("queries / weekly.sql\n");
    window.press("Edit");
    window.shows("You are editing weekly.sql");
    window.keys("limit 2");
    window.screenshot("query-editing");
    window.click("//button[not(@disabled) and .='Save']");
    window.shows("Saved weekly.sql");
    assert_eq!(workspace.json("query run weekly")[1], json!({"n": 1, "square": 3}));
    window.press("File");
    window.press("Rename");
    replace(&window, "New name", &format!("team/daily{ENTER}"));
    window.shows("queries / team/daily.sql");
    window.press("File");
    window.press("Delete");
    window.press("Delete team/daily");
    window.shows("Deleted team/daily.sql");
    assert!(!workspace.root().join("queries/team/daily.sql").exists());
    window.press("Undo");
    window.shows("queries / team/daily.sql");

    // The price rises between the preview and the click.
    window.press("Tests that fail most");
    window.shows("Run for $0.70");
    window.click("//button[starts-with(@aria-label, 'Pick a day for since')]");
    window.screenshot("query-calendar");
    window.press(&Day::today().plus(-7).in_words());
    window.shows("Run for $0.70");
    priced_by_days(&bigquery, 0.2);
    window.press("Run for $0.70");
    window.shows("Run for $1.40");
    assert!(!window.text().contains("--max-cost") && bigquery.billed_jobs() == 0);
    window.screenshot("query-repriced");

    bigquery.state().is_slow = true;
    window.press("Run for $1.40");
    window.shows("Waiting for BigQuery");
    window.press("New query");
    window.type_in("SQL", "select 'never run'");
    window.script(CLOSE);
    window.shows("Work is still running");
    window.screenshot("query-leaving");
    window.script(
        "setTimeout(() => document.querySelector('dialog .button:last-child').click(), 200)",
    );
    eventually("the job to be cancelled", || {
        bigquery.state().requests.iter().find(|(step, _)| *step == Step::Cancel).map(drop)
    });
    drop(window);

    let window = Window::open(&workspace);
    window.press("Queries");
    window.shows("select 'never run'");
    window.shows("ci/most-failing-tests\n");
}
