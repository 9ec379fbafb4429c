//! Editing, renaming and deleting saved queries, and what follows from that.

use serde_json::json;

use crate::workspace::{Workspace, column};

const BASE: &str = "-- param: n int = 1\nSELECT @n AS n\n";
const TOP: &str = "\u{feff}-- Reads base.\r\n-- With: b = base\r\n-- next: based, base\r\nSELECT n + 1 AS n FROM b\r\n-- next: base\r\n";

/// `base`, with a query, an investigation and a sync that use it.
fn with_users() -> Workspace {
    let workspace = Workspace::new();
    workspace.write("queries/base.sql", BASE);
    workspace.write("queries/top.sql", TOP);
    workspace.write("investigations/notes.md", "The  base:\n\n```query name=b\nbase\nn: 5\n```\n");
    workspace.line("query run base --remember").exits(0);
    workspace
}

#[test]
fn all_that_names_a_query_follows_its_rename() {
    let workspace = with_users();
    let notes = workspace.read("investigations/notes.md");
    workspace
        .line("query rename base.sql team/first.SQL")
        .exits(0)
        .says("Renamed base to team/first. It is used by 1 other saved query, 1 investigation and 1 synced request.");

    assert_eq!(workspace.read("queries/team/first.sql"), BASE);
    let header = TOP.replace("= base", "= team/first").replace(", base", ", team/first");
    assert_eq!(workspace.read("queries/top.sql"), header);
    assert_eq!(workspace.read("investigations/notes.md"), notes.replace("\nbase", "\nteam/first"));
    assert_eq!(column(&workspace.json("query history"), "name"), json!(["team/first"]));
    assert_eq!(workspace.json("query run top"), json!([{"n": 2}]));
    workspace.line("sync").exits(0).says("Synced 1 of 1");

    for (line, cause) in [
        ("team/first top", "there is a query top already"),
        ("team/first ci/runs", "there is a query ci/runs already"),
        ("team/first ../out", "is not a name within"),
        ("team/first team/", "names a folder"),
        ("ci/runs mine", "ci/runs is built in"),
        ("base other", "there is no saved query"),
    ] {
        workspace.line(&format!("query rename {line}")).exits(2).says(cause);
    }
    assert_eq!(workspace.read("queries/team/first.sql"), BASE);
}

#[test]
fn a_pin_stays_current_and_a_cells_sql_follows_when_its_query_is_renamed() {
    let workspace = with_users();
    let cells = "```query name=b\nbase\n```\n\n```sql name=c\n-- with: x = base\nSELECT n + 41 AS n FROM x\n```\n";
    workspace.write("investigations/notes.md", cells);
    workspace.line("notebook pin notes").exits(0);
    let report = || workspace.json("notebook run notes")["report"].as_str().unwrap().to_owned();
    workspace.line("query rename base first").exits(0);
    let pinned = report();
    assert!(pinned.contains("Pinned, as of") && !pinned.contains("pinned before"), "{pinned}");
    workspace.line("notebook unpin notes").exits(0);
    assert!(report().contains("| 42 |"));
}

#[test]
fn a_removal_and_an_edit_can_be_undone_and_a_broken_edit_changes_nothing() {
    let workspace = with_users();
    let removed = workspace.json("query rm base");
    assert_eq!(
        (&removed["queries"], &removed["investigations"]),
        (&json!(["top"]), &json!(["notes"]))
    );
    workspace.line("query run base").exits(2);
    workspace.line("query restore base").exits(0);
    workspace.line("query restore base").exits(2).says("no earlier text of base is kept");

    let edit = |text| workspace.with_input(&["query", "edit", "base", "--from", "-"], text);
    for (text, cause) in [
        ("-- param: n integer\nSELECT 1", "base.sql: line 1"),
        ("-- with: t = top\nFROM t", "base would read itself through top"),
        ("-- with: t = gone\nFROM t", "no saved query \"gone\""),
        ("", "would have no SQL"),
    ] {
        edit(text).exits(2).says(cause);
    }
    assert_eq!(workspace.read("queries/base.sql"), BASE);
    edit("SELECT 7 AS n").exits(0);
    assert_eq!(workspace.json("query run top"), json!([{"n": 8}]));
    workspace.line("query restore base").exits(0);
    assert_eq!(workspace.read("queries/base.sql"), BASE);
}

#[cfg(unix)]
#[test]
fn an_editor_changes_a_copy_which_is_kept_when_the_file_changed_meanwhile() {
    let mut workspace = with_users();
    workspace.line("query edit base").exits(2).says("set EDITOR");
    workspace.variables.push(("EDITOR", "/bin/sh editor.sh".into()));
    workspace.write("editor.sh", "echo 'WHERE n > 0' >> \"$1\"");
    workspace.line("query edit base").exits(0);
    assert_eq!(workspace.read("queries/base.sql"), format!("{BASE}WHERE n > 0\n"));

    workspace.write("editor.sh", "echo 'SELECT 2' > \"$1\"; echo 'SELECT 3' > queries/base.sql");
    let refused = workspace.line("query edit base").exits(2).says("changed on disk");
    assert_eq!(workspace.read("queries/base.sql"), "SELECT 3\n");
    assert_eq!(workspace.read(refused.err.split_once("is in ").unwrap().1.trim()), "SELECT 2\n");
}

#[test]
fn taking_a_built_in_querys_place_is_said_with_what_reads_it_and_can_be_undone() {
    let workspace = Workspace::new();
    workspace.write("queries/near.sql", "-- with: s = benchmarks/slowest\nFROM s");
    workspace.write("queries/far.sql", "-- with: n = near\nFROM n");
    let built_in = workspace.json("query show benchmarks/slowest");
    workspace
        .line("sql VALUES(1) --save-as benchmarks/slowest")
        .exits(0)
        .says("takes the place of the built-in query benchmarks/slowest. It is used by 2 other saved queries.");
    workspace.line("query rm benchmarks/slowest").exits(0).says("The built-in query is back.");
    assert_eq!(workspace.json("query show benchmarks/slowest"), built_in);
    workspace.line("query rm benchmarks/slowest").exits(2).says("is built in");

    assert_eq!(workspace.json("sql VALUES(1) --save-as weekly.sql")["name"], "weekly");
    assert!(workspace.read("queries/weekly.sql").starts_with("-- title: weekly\n"));
}
