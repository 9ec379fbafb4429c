use driftbook_model::Day;

use super::driver::{ENTER, Window};
use crate::{
    mirroring::daily_failures,
    processes::eventually,
    syncing::{WEEKLY, append_settings, on_day, site, week_before},
};

const SYNC: &str = "//nav[@aria-label='Places']/button[span='Sync']";

#[test]
fn three_days_after_a_sync_the_window_works_offline_and_says_how_old_its_data_is() {
    let (bigquery, (url, _)) = (daily_failures(0.1), site(32));
    let workspace = bigquery.workspace();
    workspace.write("investigations/weekly.md", WEEKLY);
    for line in [&format!("import {url}"), "fetch ci --release 4.22", "notebook run weekly"] {
        on_day(&workspace, -3, &format!("{line} --remember")).exits(0);
    }
    let (requests, days) = (bigquery.state().requests.len(), week_before(-3));
    let window = Window::open(&workspace);
    window.press("Offline");
    window.shows("○ Offline");
    window.shows("Encode got slower");
    window.shows("nightly-csv was last synced 3 days ago");
    window.shows("Synced 3 days ago");
    window.screenshot("sync-inbox-old");
    window.press("Open Sync");
    window.shows("Go online to sync.");
    window.screenshot("sync-offline");

    window.press("Queries");
    window.press("Tests that fail most");
    window.shows(&format!("It covers {days}. Go online"));
    window.shows("from the warehouse");
    window.screenshot("sync-query-stale");
    window.choose("Where it runs", "On the local store");
    window.shows(&format!("days asked for. It covers {days}."));
    window.screenshot("sync-mirror-stale");

    window.press("Weekly");
    window.shows(&format!("(3 days ago). It covers {days}."));
    window.shows(&format!("days asked for. It covers {days}."));
    window.screenshot("sync-notebook-stale");
    window.press("Export Markdown");
    window.answer_dialog("Export", &workspace.root().join("report.md"));
    window.shows("Saved report.md");
    let report = workspace.read("report.md");
    assert!(report.contains("| 14 |") && report.contains(&days), "{report}");
    assert_eq!(bigquery.state().requests.len(), requests);
}

#[test]
fn history_reopens_the_days_that_were_paid_for() {
    let bigquery = daily_failures(0.1);
    let workspace = bigquery.workspace();
    for day in [-5, -3] {
        on_day(&workspace, day, "query run ci/worst-jobs").exits(0);
    }
    let window = Window::open(&workspace);
    window.press("Offline");
    window.press("Queries");
    window.choose("List", "History");
    window.press(&format!("ci/worst-jobs since={}", Day::today().plus(-12)));
    window.shows("Cached, free 1 row from 5 days ago");
    window.click("//button[not(@disabled) and .='Run']");
    window.shows("from the warehouse");
    window.screenshot("sync-history");
    assert_eq!(bigquery.billed_jobs(), 2);
}

#[test]
fn the_window_syncs_what_is_free_by_itself_tells_of_a_new_event_and_pays_only_at_a_click() {
    let (bigquery, (url, site)) = (daily_failures(0.1), site(15));
    let workspace = bigquery.workspace();
    let window = Window::open(&workspace);
    window.click(SYNC);
    window.shows("Nothing is synced yet");
    window.press("Add a request");
    window.type_in("Releases", "4.22");
    window.screenshot("sync-add");
    window.press("Remember");
    window.shows("fetch ci (releases=4.22)");
    window.press("Add a request");
    window.choose("From", "From a web address");
    window.type_in("Address", &format!("{url}{ENTER}"));
    window.shows("nightly-csv");
    window.choose("When to sync", "Sync what is free every hour");
    window.shows("15 new runs");
    window.press("Queries");
    window.press("Tests that fail most");
    window.press("Keep ready");
    window.shows("Stop keeping ready");
    window.shows("Run for $0.70");
    drop(window);

    site.lock().unwrap().days = 32;
    append_settings(&workspace, "[sync.theirs]\nkind = \"query\"\nname = \"ci/worst-jobs\"");
    let requests = bigquery.state().requests.len();
    let window = Window::open(&workspace);
    window.shows("1 new event");
    window.screenshot("sync-notice");
    assert_eq!(bigquery.state().requests.len(), requests);
    window.press("Show it");

    window.click(SYNC);
    window.shows("Sync all for $1.40");
    window.screenshot("sync-priced");
    window.press("Approve theirs");
    eventually("the approval", || (!window.text().contains("not approved")).then_some(()));
    window.press("Forget theirs");
    eventually("forgetting", || {
        (!workspace.read("driftbook.toml").contains("theirs")).then_some(())
    });
    assert_eq!(bigquery.billed_jobs(), 0);
    window.press("Sync all for $1.40");
    window.shows("Synced 3 of 3. No new runs or events. Billed $1.40.");
    window.screenshot("sync-done");
}
