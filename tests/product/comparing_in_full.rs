//! What the window shows of a comparison besides its findings.

use serde_json::{Value, json};

use crate::{
    samples::go,
    workspace::{Workspace, column},
};

fn of_files(workspace: &Workspace, [base, new]: [String; 2]) -> Value {
    let [base, new] = [workspace.write("old.txt", base), workspace.write("new.txt", new)];
    let request =
        json!({"base": base, "new": new, "save": false, "with_noise": false, "by_share": false});
    json!({"request": request})
}

#[test]
fn every_metric_has_one_row_and_a_chart_whether_or_not_it_is_a_finding() {
    let workspace = Workspace::new();
    workspace.write("driftbook.toml", "[rules.BenchmarkMuted]\nmute = true\n");
    let sides = [[100.0, 50.0, 10_410.0, 10.0], [120.0, 50.0, 10_430.0, 20.0]]
        .map(|[a, b, c, d]| go(&[("Sort", a), ("Same", b), ("Close", c), ("Muted", d)]));
    let call = workspace.operations();
    let full = call("compare_in_full", of_files(&workspace, sides));
    assert_eq!(
        column(&full["comparison"]["report"]["findings"], "subject"),
        json!(["BenchmarkSort"])
    );
    let others = &full["other_metrics"];
    assert_eq!(
        column(others, "subject"),
        json!(["BenchmarkClose", "BenchmarkMuted", "BenchmarkSame"])
    );
    assert_eq!([&others[1]["verdict"], &others[2]["verdict"]], ["Muted by a rule", "No change"]);
    let (from, to) = others[0]["levels_text"].as_str().unwrap().split_once(" → ").unwrap();
    assert_ne!(from, to);
    let chart = call("metric_chart", json!({"comparison": full["id"], "metric": others[2]["id"]}));
    assert_eq!([&chart["before"]["count"], &chart["after"]["count"]], [10, 10]);
    assert_eq!((&full["profiles"], workspace.count_runs()), (&Value::Null, 0));
}

#[test]
fn files_whose_shares_hold_have_a_flame_graph_that_shows_their_cost() {
    let workspace = Workspace::new();
    let profile = |times: u32| {
        let [lookup, browse, rare] = [1000, 9000, 2].map(|samples| samples * times);
        format!("main;pay;lookup {lookup}\nmain;browse {browse}\nmain;rare {rare}\n")
    };
    let call = workspace.operations();
    let full = call("compare_in_full", of_files(&workspace, [profile(1), profile(3)]));
    assert_eq!(full["comparison"]["report"]["findings"], json!([]));
    std::fs::remove_file(workspace.root().join("old.txt")).unwrap();

    let pair = json!({"base": full["profiles"][0], "new": full["profiles"][1], "inverted": false});
    let root = &call("flame", json!({"pair": pair, "focus": 0}))["frames"][0];
    assert_eq!(root["cost"], json!({"delta": 200.0, "is_noise": false, "delta_text": "3×"}));
    let functions = |search: &str| {
        let request =
            json!({"pair": pair, "search": search, "with_callees": false, "by_cost": true});
        call("ranked_functions", request)
    };
    let all = functions("");
    assert_eq!(column(&all, "name"), json!(["browse", "lookup", "rare"]));
    assert_eq!(column(&all, "is_noise"), json!([true, true, true]));
    assert_eq!(column(&column(&all, "cost"), "is_noise"), json!([false, false, true]));

    let caller = &functions("pay")[0];
    assert_eq!(caller["is_callees_only"], true);
    assert_eq!(caller["costs_text"], "1,000 → 3,000");
}

#[test]
#[ignore = "needs the corpus"]
fn a_heap_with_nothing_in_use_is_drawn_in_a_type_that_has_a_total() {
    let workspace = Workspace::new();
    let file = crate::corpus::corpus("profiles/pprof/go-heap-zero-inuse.pprof");
    workspace.run(&["import", file.to_str().unwrap(), "--label", "heap"]).exits(0);
    let pair = json!({"base": "heap", "new": "heap", "inverted": false});
    let flame = workspace.operations()("flame", json!({"pair": pair, "focus": 0}));
    assert!(flame["sample_type"].as_str().unwrap().starts_with("alloc_"), "{flame}");
    assert_eq!(flame["sample_types"].as_array().unwrap().len(), 4);
}
