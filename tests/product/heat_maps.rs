//! A suite's heat map, from the command line and as a cell.

use serde_json::{Value, json};

use crate::{
    scanning::with_history,
    workspace::{Workspace, column},
};

/// A table with a run an hour, whose columns are `names`. An empty text is a missing value.
fn imported(names: &[String], runs: usize, value: impl Fn(usize, usize) -> String) -> Workspace {
    let row = |run: usize| {
        let values: Vec<_> = (0..names.len()).map(|name| value(name, run)).collect();
        format!("{},c{run},{}\n", 1_777_000_000 + run * 3600, values.join(","))
    };
    let workspace = Workspace::new();
    let rows: String = (0..runs).map(row).collect();
    workspace.write("history.csv", format!("time,commit,{}\n{rows}", names.join(",")));
    workspace.line("import history.csv --branch main").exits(0);
    workspace
}

fn shades(row: &Value) -> Value {
    row["cells"].as_array().unwrap().iter().map(|cell| cell[1].clone()).collect()
}

#[test]
fn worse_is_positive_whichever_way_is_better_and_a_missing_value_is_no_shade() {
    let names = ["<b>parse (ns)", "sort (ns)"].map(String::from);
    let values = [["100", "100", "", "100", "140"], ["50", "55", "50", "50", "50"]];
    let workspace = imported(&names, 5, |name, run| values[name][run].into());
    let map = workspace.json("trend --heat-map suite.svg");
    assert_eq!(shades(&map["rows"][0]), json!([0, 0, null, 0, 7]));
    assert_eq!(shades(&map["rows"][1]), json!([0, 4, 0, 0, 0]));
    assert_eq!(map["notes"], json!([]));
    assert!(workspace.read("suite.svg").contains(">&lt;b&gt;parse<"));

    workspace.line("rule sort --better higher").exits(0);
    let map = workspace.json("trend sort --heat-map suite.svg");
    assert_eq!(column(&map["rows"], "title"), json!(["sort"]));
    assert_eq!(shades(&map["rows"][0]), json!([0, -4, 0, 0, 0]));
    workspace.line("trend nothing --heat-map none.svg").exits(2).says("fits no benchmark");
    workspace.line("trend --metric bytes --heat-map none.svg").exits(2).says("they have time");
    assert!(!workspace.root().join("none.svg").exists());
}

#[test]
fn a_large_suite_is_cut_to_the_newest_runs_and_says_what_is_left_out() {
    let names: Vec<_> = (0..130).map(|name| format!("b{name:03} (ns)")).collect();
    let workspace = imported(&names, 310, |name, run| (100 + name + run % 3).to_string());
    let map = workspace.json("trend --heat-map suite.svg");
    assert_eq!([&map["columns"][0]["commit"], &map["columns"][299]["commit"]], ["c10", "c309"]);
    assert_eq!(map["rows"].as_array().unwrap().len(), 120);
    let svg = workspace.read("suite.svg");
    assert!(svg.contains("120 of 130 benchmarks") && svg.contains("300 of 310 runs"));
}

#[test]
fn files_of_one_commit_share_a_column_unless_they_measure_the_same() {
    let workspace = Workspace::new();
    let files = [("c1", "A"), ("c1", "B"), ("c2", "A"), ("c2", "B"), ("c2", "B")];
    for (run, (commit, name)) in files.into_iter().enumerate() {
        workspace.write(format!("{run}.txt"), format!("Benchmark{name} 1 10{run} ns/op\n"));
        let details = format!("--commit {commit} --time 2026-05-0{}", run + 1);
        workspace.line(&format!("import {run}.txt {details}")).exits(0);
    }
    let map = workspace.json("trend --heat-map suite.svg");
    assert_eq!(column(&map["columns"], "commit"), json!(["c1", "c2", "c2"]));
    assert_eq!(shades(&map["rows"][0]), json!([0, 0, null]));
}

#[test]
fn among_several_suites_one_must_be_named() {
    let workspace = with_history(10);
    workspace.line("trend --heat-map a.svg").exits(2).says("2 suites: machine=m0; machine=m1");
    workspace
        .line("trend --heat-map a.svg --tag machine=m1")
        .exits(0)
        .says("2 benchmarks in 10 columns");
    Workspace::new().line("trend --heat-map a.svg").exits(2).says("no benchmark results");
}

#[test]
fn the_cell_is_drawn_in_a_report_and_a_bundle_carries_it() {
    let (author, reader) = (with_history(10), Workspace::new());
    let text = "```heat-map\nwhere: machine=m0\nbenchmark: sort\n```\n";
    author.write("investigations/suite.md", text);
    author.line("notebook pack suite").exits(0);
    let bundle = author.root().join("suite.driftbook");
    reader.run(&["notebook", "unpack", bundle.to_str().unwrap()]).exits(0);
    assert!(reader.read("investigations/suite.md").contains("```heat-map pin="));
    let [own, theirs] = [&author, &reader].map(|workspace| {
        let files = workspace.json("notebook export suite --to report.md")["files"].clone();
        workspace.read(files[1].as_str().unwrap())
    });
    assert!(own.find(">sort<").unwrap() < own.find(">parse<").unwrap());
    assert_eq!(own, theirs);
}

#[test]
fn the_demo_is_one_suite_with_one_change_of_machine() {
    let workspace = Workspace::new();
    workspace.line("demo").exits(0);
    let map = workspace.json("trend --heat-map suite.svg --branch main");
    assert_eq!(map["rows"].as_array().unwrap().len(), 14);
    assert_eq!(column(&map["marks"], "column"), json!([10]));
}
