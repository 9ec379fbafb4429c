use serde_json::json;

use super::driver::{ENTER, Window};
use crate::{
    artifacts::PICTURE, processes::eventually, reviewing::well_founded,
    stand_in::dashboard::Dashboard, workspace::Workspace,
};

#[test]
fn the_demos_review_is_walked_from_its_signal_to_its_noise_and_exported() {
    let workspace = Workspace::new();
    workspace.line("demo").exits(0);
    let window = Window::open(&workspace);
    window.press("Demo PR");
    for part in [
        "(simulated)",
        "Likely signal: hash_join #0",
        "HashTable::resize",
        "Class: new in PR",
        "SELECT count() FROM orders",
    ] {
        window.shows(part);
    }
    window.screenshot("review");
    window.press("string_sort");
    window.shows("Real improvement, with");
    window.press("date_parsing");
    window.shows("It is gone in the newest run");
    window.press("merge_parts");
    window.shows("Its direction flips");
    window.choose("Triage", "False alarm");
    eventually("the decision", || (workspace.json("findings")["hidden"] == 1).then_some(()));
    window.script("document.querySelector('.notebook').parentElement.scrollTop = 620");
    window.screenshot("review-details");
    window.press("Export Markdown");
    window.answer_dialog("Export", &workspace.root().join("comment.md"));
    window.shows("Saved comment.md");
    assert!(workspace.read("comment.md").contains("**Speedups**"));
}

#[test]
fn a_pull_request_is_reviewed_from_the_form_and_a_prebuilt_flame_graph_runs_no_script() {
    let workspace = well_founded().workspace();
    let window = Window::open(&workspace);
    window.press("Review a PR");
    window.type_in("Pull request", &format!("8{ENTER}"));
    window.shows("no run of PR 8");
    window.screenshot("review-form");
    window.type_in("Pull request", &format!("\u{e003}7{ENTER}"));
    window.shows("Real regression, with high confidence");

    workspace.write("graph.svg", PICTURE);
    workspace.line("import graph.svg").exits(0);
    window.press("Data");
    window.click("//table//button[@title='graph.svg']");
    let shown = "return [document.querySelector('img')?.naturalWidth > 0, document.title]";
    eventually("the picture", || {
        (window.script(shown) == json!([true, "Driftbook"])).then_some(())
    });
}

#[test]
fn fetching_again_keeps_the_master_and_the_artifacts_and_never_turns_to_another_dashboard() {
    let (dashboard, unused) = (well_founded(), Dashboard::start());
    let workspace = dashboard.workspace();
    workspace.line(&format!("source add clickhouse other --url {}/sql", unused.origin)).exits(0);
    workspace.line("review 7 --master counts --artifacts").exits(0);
    dashboard.state().requests.clear();
    let window = Window::open(&workspace);
    window.press("PR 7");
    window.shows("Real regression");
    window.press("Fetch again");
    for path in ["/sql", "/files"] {
        let is_it = |request: &crate::stand_in::Request| request.path.starts_with(path);
        eventually(path, || dashboard.state().requests.iter().any(is_it).then_some(()));
    }
    assert!(unused.state().requests.is_empty());

    window.press("Offline");
    window.shows("○ Offline");
    window.press("Fetch again");
    window.shows("Driftbook is offline, so this is as of");
    workspace.line("source remove perf").exits(0);
    window.press("Fetch again");
    window.shows("whose source has been removed");
}
