use serde_json::json;

use super::driver::Window;
use crate::{
    mending::damage,
    scanning::history,
    stand_in::bigquery::{BigQuery, DOLLAR},
    workspace::Workspace,
};

const PLACES: [&str; 6] = ["Findings", "Trends", "Investigations", "Queries", "Data", "Sources"];

/// Each place says its words, and nothing reaches beyond the window.
#[track_caller]
fn tour(window: &Window, state: &str, words: [&str; 6]) {
    for (place, words) in PLACES.into_iter().zip(words) {
        window.click(&format!("//nav[@aria-label='Places']/button[span='{place}']"));
        window.shows(words);
        window.screenshot(&format!("tour-{state}-{}", place.to_lowercase()));
        assert_eq!(
            window.script("return document.documentElement.scrollWidth > innerWidth"),
            false
        );
    }
}

#[test]
fn every_place_speaks_when_empty_full_or_damaged_and_the_window_rebuilds_the_store() {
    let workspace = Workspace::new();
    let window = Window::open(&workspace);
    tour(
        &window,
        "empty",
        [
            "No findings yet",
            "demo",
            "No investigations yet",
            "Noisiest benchmarks",
            "No runs yet",
            "Add a source",
        ],
    );
    workspace.line("demo").exits(0);
    workspace.write("history.csv", history(30));
    workspace.line("import history.csv").exits(0);
    tour(
        &window,
        "full",
        ["Supports", "Zoom in", "Slowdowns", "Noisiest benchmarks", "junit.xml", "Spending"],
    );
    window.press("Checkout slowdown");
    window.shows("median_ms by day");
    window.shows("Supports");
    window.click("//nav[@aria-label='Outline']/button[starts-with(., 'Chart of')]");
    window.screenshot("tour-full-chart");

    damage(&workspace, Vec::clear);
    let help = "driftbook doctor";
    tour(&window, "failed", [help, help, help, "Noisiest benchmarks", help, "Spending"]);
    window.press("Data");
    window.press("Check and repair");
    window.shows("Brought back 60 runs");
    window.screenshot("tour-repaired");
}

#[test]
fn a_sources_answers_are_removed_after_their_cost_was_shown() {
    let bigquery = BigQuery::start(DOLLAR / 2);
    let workspace = bigquery.workspace();
    for table in ["small", "other"] {
        workspace.run(&["sql", &format!("SELECT n FROM shop.{table}"), "--on", "ci"]).exits(0);
    }
    let window = Window::open(&workspace);
    window.press("Data");
    window.press("Free space");
    window.press("All from ci");
    window.shows("Remove 2 answers? That cost $1.00");
    window.click("//button[.='Remove']");
    crate::processes::eventually("the removal", || {
        (workspace.json("cache") == json!([])).then_some(())
    });
}

#[test]
fn eight_commands_write_at_once_while_the_window_reads() {
    let workspace = Workspace::new();
    workspace.write("history.csv", history(10));
    let window = Window::open(&workspace);
    window.press("Data");
    window.shows("No runs yet");
    let running: Vec<_> = (0..8)
        .map(|n| workspace.start(&["import", "history.csv", "--label", &n.to_string()]))
        .collect();
    for child in running {
        crate::workspace::Ran::from(child.wait_with_output().unwrap()).exits(0);
    }
    window.shows("160");
}
