use std::{io::Read, process::Stdio};

use serde_json::json;

use crate::workspace::{Ran, Workspace};

#[test]
fn values_keep_their_types_and_digits_in_json() {
    let row = Workspace::new().sql("SELECT 9007199254740993 AS big, 0.5 AS half, '7' AS text, NULL AS nothing, [1, 2] AS list, true AS yes");
    assert_eq!(
        row,
        json!([{"big": 9_007_199_254_740_993_u64, "half": 0.5, "text": "7", "nothing": null, "list": [1, 2], "yes": true}])
    );
}

#[test]
fn text_stays_text_in_every_format() {
    let workspace = Workspace::new();
    let printed = |format| {
        workspace.run(&["--format", format, "sql", "SELECT '=a|<b>' || chr(27) AS t"]).exits(0).out
    };
    assert_eq!(printed("csv"), "t\r\n'=a|<b>\u{1b}\r\n");
    assert_eq!(printed("md"), "| t |\n| --- |\n| =a\\|\\<b\\>\\\\u{1b} |\n");
    assert!(printed("table").contains("=a|<b>\\u{1b}"));
}

#[test]
fn a_mistake_is_pointed_at_and_nothing_but_a_query_runs() {
    let workspace = Workspace::new();
    workspace
        .run(&["sql", "-- first\nSELECT nonsense FROM runs"])
        .exits(2)
        .says("line 2, column 8");
    for sql in [
        "DROP VIEW runs",
        "FROM read_text('driftbook.toml')",
        "COPY (SELECT 1) TO 'out.csv'",
        "SELECT 1; SELECT 2",
    ] {
        workspace.run(&["sql", sql]).exits(2);
    }
    assert!(!workspace.root().join("out.csv").exists());
}

#[test]
fn the_terminal_says_when_it_cuts_a_table_and_csv_is_whole() {
    let workspace = Workspace::new();
    workspace.run(&["sql", "FROM range(5000)"]).exits(0).says("The first 1000 of 5,000 rows.");
    assert_eq!(
        workspace.run(&["sql", "FROM range(5000)", "--format", "csv"]).exits(0).out.lines().count(),
        5001
    );
}

#[test]
fn a_reader_that_stops_early_causes_no_error() {
    let workspace = Workspace::new();
    let mut command = workspace.command(&["sql", "FROM range(1000000)", "--format", "csv"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 5]).unwrap();
    assert_eq!(Ran::from(child.wait_with_output().unwrap()).exits(0).err, "");
}
