use serde_json::json;

use super::driver::Window;
use crate::{
    cells::{cell, write_notes},
    mending::damage,
    processes::eventually,
    scanning::history,
    stand_in::{
        Reply,
        bigquery::{BigQuery, DOLLAR},
        serve,
    },
    workspace::Workspace,
};

const PLACES: [&str; 6] = ["Findings", "Trends", "Investigations", "Queries", "Data", "Sources"];

/// Each place says its words, and nothing reaches beyond the window.
#[track_caller]
fn tour(window: &Window, state: &str, words: [&str; 6]) {
    for (place, words) in PLACES.into_iter().zip(words) {
        window.go(place);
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
        [
            "Needs a look",
            "The whole suite",
            "Outline",
            "Noisiest benchmarks",
            "junit.xml",
            "Spending",
        ],
    );
    // Which investigation opened by itself depends on which the window saw first.
    window.press("Demo PR");
    window.shows("Slowdowns");
    window.press("Checkout slowdown");
    window.shows("Checkout of a large cart");
    window.shows("Supports");
    window.click("//nav[@aria-label='Outline']/button[starts-with(., 'Checkout of a large')]");
    window.screenshot("tour-full-chart");

    damage(&workspace, Vec::clear);
    let help = "repairing the workspace";
    tour(&window, "failed", [help, help, help, "Noisiest benchmarks", help, "Spending"]);
    window.press("Data");
    window.press("Check and repair");
    window.shows("Brought back 384 runs");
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
    window.press("Cached answers");
    window.press("Free space");
    window.press("All from ci");
    window.shows("Remove 2 answers? That cost $1.00");
    window.click("//button[.='Remove']");
    eventually("the removal", || (workspace.json("cache") == json!([])).then_some(()));
}

#[test]
fn eight_commands_write_at_once_while_the_window_reads() {
    let workspace = Workspace::new();
    workspace.write("history.csv", history(10));
    let window = Window::open(&workspace);
    window.press("Data");
    window.shows("No runs yet");
    let running: Vec<_> = (0..8)
        .map(|n| workspace.start(&["import", "history.csv", "--job", &n.to_string()]))
        .collect();
    for child in running {
        crate::workspace::Ran::from(child.wait_with_output().unwrap()).exits(0);
    }
    window.shows("160");
}

#[test]
fn an_import_that_never_ends_leaves_the_window_usable_and_is_cancelled() {
    let workspace = Workspace::new();
    let pipe = workspace.root().join("endless.txt");
    assert!(workspace.program("mkfifo").arg(&pipe).status().unwrap().success());
    let window = Window::open(&workspace);
    window.press("Data");
    window.press("Import files…");
    window.answer_dialog("Import", &pipe);
    window.shows("Reading files");
    window.press("Queries");
    window.shows("Noisiest benchmarks");
    window.press("Data");
    window.press("Cancel");
    eventually("the import to end", || (!window.text().contains("Reading files")).then_some(()));
}

#[test]
fn downloads_are_removed_after_a_warning() {
    let workspace = Workspace::new();
    let address = serve(|_| Reply::bytes(b"BenchmarkA-8 1 5 ns/op\n"));
    workspace.line(&format!("import {address}/a.txt")).exits(0);
    let window = Window::open(&workspace);
    window.press("Data");
    window.press("Workspace");
    window.press("Remove downloads");
    window.press("All from web");
    window.shows("Remove 1 download of 23 B?");
    window.screenshot("downloads");
    window.press("Yes, remove");
    eventually("the removal", || (!window.text().contains("1 download")).then_some(()));
    workspace.line("cache rm --downloads").exits(0).says("Removed 0 downloads");
}

#[test]
fn a_bundle_that_is_opened_from_the_desktop_is_shown_in_the_last_workspace() {
    let (sender, mut receiver) = (Workspace::new(), Workspace::new());
    write_notes(&sender, &[cell("sql name=a", "SELECT 6 * 7007 AS answer")]);
    sender.line("notebook pack notes").exits(0);
    let last = receiver.home().join("last");
    Window::open_with(&receiver, &["-w".as_ref(), &last]).shows("No findings yet");

    std::fs::remove_file(receiver.root().join("driftbook.toml")).unwrap();
    Window::open_with(&receiver, &[&sender.root().join("notes.driftbook")]).shows("42042");
    receiver.variables.push(("DRIFTBOOK_WORKSPACE", last.to_str().unwrap().into()));
    receiver.line("notebook list").exits(0).says("notes");
}

#[test]
fn a_link_that_cannot_be_opened_says_why() {
    let workspace = Workspace::new();
    write_notes(&workspace, &["See [the log](http://:80/log).\n".into()]);
    let window = Window::open(&workspace);
    window.press("Investigations");
    window.click("//a[.='the log']");
    window.shows("http://:80/log is not a web address");
    window.screenshot("stray-failure");
    window.press("Dismiss");
    eventually("it to go", || (!window.text().contains("not a web address")).then_some(()));
}
