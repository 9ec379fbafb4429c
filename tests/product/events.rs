//! Events on the command line: in lists, in SQL, in reports, with git, and under triage.

use driftbook_workbench::Time;
use serde_json::{Value, json};

use crate::{
    samples::{go, hash, noon},
    workspace::{Workspace, column},
};

fn results(day: usize, slow: &[&str]) -> String {
    let level = |name: &'static str, turn: usize| {
        let level = if slow.contains(&name) { 130.0 } else { 100.0 };
        (name, level + (day * turn % 11) as f64 / 10.0 + day as f64 / 1000.0)
    };
    go(&[level("Parse", 7), level("Render", 5), level("Sort", 3)])
}

/// 40 days. Parse and Render are 30% slower from day 15 on, and Sort from day 28.
fn three_steps() -> Workspace {
    let workspace = Workspace::new();
    for day in 0..40 {
        let slow = &["Parse", "Render", "Sort"]
            [..[0, 2, 3][usize::from(day >= 15) + usize::from(day >= 28)]];
        let date = Time::from_micros(noon(day) as i64 * 1_000_000).unwrap().day();
        workspace.write(format!("r/{date}-{}.txt", hash(day)), results(day, slow));
    }
    workspace.line("import r --branch main").exits(0);
    workspace
}

/// The event of Parse and Render.
fn pair(workspace: &Workspace) -> Value {
    let events = workspace.json("findings --all")["events"].take();
    let mut events = events.as_array().unwrap().iter();
    events.find(|event| event["findings"].as_array().unwrap().len() == 2).unwrap().clone()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

#[test]
fn every_way_of_listing_shows_the_same_events() {
    let workspace = three_steps();
    let events = workspace.json("scan")["events"].take();
    assert_eq!(column(&events, "section"), json!(["attention", "attention"]));
    assert_eq!(workspace.json("findings")["events"], events);
    assert_eq!(three_steps().json("findings")["events"], events);
    let rows = workspace.sql("FROM events ORDER BY position");
    for field in ["id", "title", "findings", "triage"] {
        assert_eq!(column(&rows, field), column(&events, field), "{field}");
    }

    let event = pair(&workspace);
    let (id, title) = (text(&event["id"]), text(&event["title"]));
    assert_eq!(column(&event["commits"], "commit"), json!([hash(15)]));
    for line in ["findings", "scan", "scan -e", "findings --format md", "findings --format csv"] {
        workspace.line(line).exits(0).says(title).says(&id[..8]);
    }
    workspace.line(&format!("findings show {}", &id[..8])).exits(0).says("on 9 May 2026");
    let path = workspace.json(&format!("notebook new --finding {id}"))["path"].take();
    workspace.line(&format!("notebook run {}", text(&path))).exits(0).says(&format!("## {title}"));

    let recent = workspace.json("findings --since 2026-05-15");
    assert_eq!(column(&recent["events"], "title"), json!(["Sort got slower"]));
    assert_eq!(recent["hidden"], 2);
}

#[test]
fn deciding_on_an_event_leaves_a_findings_own_decision_alone_also_when_it_is_reopened() {
    let workspace = three_steps();
    let event = pair(&workspace);
    let [id, first, second] =
        [&event["id"], &event["findings"][0], &event["findings"][1]].map(text);
    let decision = |id: &str| {
        let finding = workspace.json(&format!("findings show {id}"));
        json!([finding["triage"], finding["triage_note"]])
    };
    workspace.line(&format!("findings triage {first} false_alarm --note mine")).exits(0);
    assert_eq!(pair(&workspace)["covers"], json!([second]));
    workspace
        .line(&format!("findings triage {id} expected --note ours"))
        .exits(0)
        .says("Marked 1 finding as expected. 1 keeps its earlier decision.");
    assert_eq!(decision(first), json!(["false_alarm", "mine"]));
    assert_eq!(decision(second), json!(["expected", "ours"]));
    assert_eq!(column(&workspace.json("findings")["events"], "title"), json!(["Sort got slower"]));

    let reopened = &workspace.json(&format!("findings triage {id} open"))["events"][0];
    assert_eq!([&reopened["triage"], &reopened["triage_note"]], ["open", "ours"]);
    assert_eq!(decision(first), json!(["false_alarm", "mine"]));
}

#[test]
fn an_open_findings_note_outlasts_its_events_and_an_unknown_id_decides_nothing() {
    let workspace = three_steps();
    let event = pair(&workspace);
    let [id, first] = [&event["id"], &event["findings"][0]].map(text);
    workspace.line(&format!("findings triage {id} nosuchid fixed")).exits(2);
    assert_eq!(pair(&workspace), event);
    workspace.line(&format!("findings triage {first} open --note mine")).exits(0);
    workspace.line(&format!("findings triage {id} fixed --note ours")).exits(0);
    let page = workspace.json(&format!("findings show {id}"));
    assert_eq!(column(&page["findings"], "triage"), json!(["fixed", "fixed"]));
    assert_eq!(column(&page["findings"], "triage_note"), json!(["mine", "ours"]));
}

/// Every second commit is measured, and everything is slower from the 24th, which with the 23rd changes `file`.
#[cfg(unix)]
fn slower_after_a_change_of(file: &str) -> Value {
    let workspace = Workspace::new();
    workspace.git(&["init", "--initial-branch=main"]);
    for number in 0..44 {
        let path = if [23, 24].contains(&number) { file } else { "src/lib.rs" };
        workspace.write(path, number.to_string());
        workspace.git(&["add", path]);
        workspace.git(&["commit", "--message", &format!("Change {number}")]);
        if number % 2 == 0 {
            let slow: &[&str] = if number >= 24 { &["Parse", "Render", "Sort"] } else { &[] };
            let hash = workspace.git(&["rev-parse", "HEAD"]);
            workspace.write(format!("r/{}.txt", &hash[..9]), results(number, slow));
        }
    }
    let workspace = workspace.with_git();
    workspace.line("import r --branch main").exits(0);
    workspace.json("findings")["events"].take()
}

#[test]
#[cfg(unix)]
fn git_names_the_unmeasured_commits_and_tells_ci_settings_from_code() {
    let events = slower_after_a_change_of("src/cart.rs");
    assert_eq!(column(&events, "section"), json!(["attention"]));
    assert_eq!(column(&events[0]["commits"], "subject"), json!(["Change 24", "Change 23"]));
    assert_eq!(column(&events[0]["commits"], "files"), json!([1, 1]));
    assert_eq!(events[0]["cause_text"], "one of 2 commits, of which 1 was not measured");

    let events = slower_after_a_change_of(".github/workflows/bench.yml");
    assert_eq!(column(&events, "section"), json!(["machine"]));
}
