//! `review`, against a stand-in dashboard. The traps are numbered as in the dashboard's contract.

use serde_json::{Value, json};

use crate::{
    stand_in::dashboard::{Dashboard, row, with},
    workspace::{Workspace, column},
};

/// Its p05 is 0.91, and its p95 1.09.
const STEADY: [f64; 11] = [0.9, 0.92, 0.94, 0.96, 0.98, 1.0, 1.02, 1.04, 1.06, 1.08, 1.1];
const WILD: [f64; 3] = [0.5, 1.0, 2.0];
const QUERY: &str = "/runs/r2/tests/t/queries/0";

/// `t #0` is 30% slower in two runs, with every kind of evidence for it.
pub fn well_founded() -> Dashboard {
    let dashboard = Dashboard::start();
    dashboard.run("r1", "a", "arm", &[row("t", 0.28)]);
    dashboard.run("r2", "b", "arm", &[row("t", 0.3)]);
    dashboard.tier("r2", "t", json!({"tier": "confirmed_regression"}));
    dashboard.history("t", &STEADY);
    dashboard.state().master = vec![("t #0::new".into(), [100, 0, 0, 0])];
    dashboard.put(QUERY, json!({"queryText": "SELECT sum(x) FROM t", "metrics": [row("t", 0.3), with(row("t", 0.25), json!({"metric": "real_time"}))]}));
    let file = json!({"path": "src/Join.cpp", "patch": "@@ -1,2 +10,4 @@\n kept\n+new\n-old\n+new\n+new", "coverageRanges": [{"startLine": 12, "endLine": 30}]});
    dashboard
        .put("/runs/r2/tests/t/coverage", json!({"totals": {"touchedFiles": 4}, "files": [file]}));
    let frames = |lock| json!({"frames": [{"stack": "main;lock", "baselineSamples": 10, "candidateSamples": lock}, {"stack": "main;sum", "baselineSamples": 90, "candidateSamples": 90}]});
    dashboard.put(&format!("{QUERY}/flamegraph-diff?traceType=REAL_TIME"), frames(40));
    dashboard.put(&format!("{QUERY}/flamegraph-diff?traceType=CPU"), frames(10));
    dashboard.put(
        &format!("{QUERY}/flamegraph?traceType=MEMORY"),
        json!({"collapsed": "main;alloc 5\n"}),
    );
    for run in ["r1", "r2"] {
        dashboard.put(&format!("/runs/{run}/confidence"), json!({"slowdowns": []}));
    }
    dashboard.put("/runs/r1/tests/t/queries/0", json!({"metrics": []}));
    dashboard.put("/runs/r2/tests/t", json!({"rows": [row("t", 0.3)]}));
    dashboard.put("/runs/r2/tests/t/trend", json!({"points": []}));
    dashboard
}

fn one_run(rows: &[Value]) -> Dashboard {
    let dashboard = Dashboard::start();
    dashboard.run("r2", "b", "arm", rows);
    dashboard
}

fn reviewed(dashboard: &Dashboard) -> Value {
    dashboard.workspace().json("review 7")
}

fn comment(dashboard: &Dashboard) -> String {
    dashboard.workspace().line("review 7 --format md").exits(0).out
}

pub fn evidence<'a>(finding: &'a Value, check: &str) -> [&'a str; 2] {
    let found =
        finding["evidence"].as_array().unwrap().iter().find(|one| one["check"] == check).unwrap();
    ["effect", "detail"].map(|field| found[field].as_str().unwrap())
}

#[test]
fn a_real_regression_has_all_eight_kinds_of_evidence_and_lands_in_the_store() {
    let dashboard = well_founded();
    let workspace = dashboard.workspace();
    let review = workspace.line("review https://github.com/ClickHouse/ClickHouse/pull/7/files --fail-on critical --format json").exits(1).json();
    let finding = &review["findings"][0];
    assert_eq!(
        ["subject", "verdict", "change", "confidence"]
            .map(|field| finding[field].as_str().unwrap()),
        ["t #0", "real regression", "regression", "high"]
    );
    assert_eq!(
        (column(&finding["evidence"], "effect"), &review["review"]["missing"]),
        (json!(vec!["supports"; 8]), &json!([]))
    );
    assert!(
        evidence(finding, "coverage")[1]
            .contains("1 of the 4 files that the PR touches, and 2 touched lines")
    );
    assert!(
        evidence(finding, "flame_graph")[1]
            .ends_with("with CPU flat, it waits more, on locks or I/O")
    );

    let report = workspace.line("notebook run pr-7").exits(0).out;
    for part in [
        "**Likely signal: `t #0` client_time on arm went from 1 s to 1.3 s (+30.0%): real regression.",
        "SELECT sum(x) FROM t",
        "| aaaaaaa | 2026-05-20 00:00 | 1 s | 1.28 s | +28.0% | changed |",
        "| All 11 | 2026-05-01 to 2026-05-11 | 910 ms | 950 ms | 1 s | 1.05 s | 1.09 s |",
        "The new value is 1.3× the recent p50 and 1.19× the recent p95.",
        &format!(
            "[dashboard](<{}{QUERY}?metrics=client_time>)\n\n| Leaf | Baseline | Candidate | Delta |",
            dashboard.origin
        ),
        "| lock | 10 | 40 | +30 |",
    ] {
        assert!(report.contains(part), "no {part} in {report}");
    }
    let stored = workspace.sql(
        "SELECT (SELECT count(*) FROM benchmark_samples WHERE benchmark = 't #0') AS points, (SELECT count(*) FROM runs WHERE signal = 'profile') AS profiles,
                (SELECT list(DISTINCT file_set ORDER BY file_set) FROM review_coverage) AS sets, (SELECT class FROM review_master_counts) AS class,
                (SELECT count(*) FROM review_replies WHERE problem = 'not available') AS absent, (SELECT count(*) FROM findings) AS findings",
    );
    assert_eq!(
        stored,
        json!([{"points": 11, "profiles": 6, "sets": ["all", "covered", "intersecting", "pr"], "class": "new in PR", "absent": 5, "findings": 1}])
    );
    assert_eq!(
        column(&workspace.json("query run clickhouse/reviewed-rows -p pr=7"), "percent"),
        json!([28.0, 30.0])
    );
}

#[test]
fn each_verdict_is_reached_by_its_line_of_the_table() {
    // The change in the older and the newer run, the tier, the history, and master's slower and unstable runs of 100.
    type Case = (Option<f64>, f64, &'static str, &'static [f64], [u32; 2], [&'static str; 2]);
    let cases: [Case; 12] = [
        (Some(-0.3), 0.3, "confirmed_regression", &STEADY, [0, 0], ["unstable test", "unstable"]),
        (None, 0.3, "confirmed_regression", &STEADY, [0, 9], ["unstable test", "unstable"]),
        (Some(0.3), 0.3, "confirmed_regression", &[], [0, 9], ["real regression", "regression"]),
        (Some(0.3), 0.0, "", &STEADY, [0, 0], ["likely noise", "noise"]),
        (None, 0.3, "noise", &WILD, [0, 0], ["likely noise", "noise"]),
        (None, 0.3, "confirmed_regression", &STEADY, [1, 0], ["real regression", "regression"]),
        (Some(-0.3), -0.3, "", &STEADY, [0, 0], ["real improvement", "improvement"]),
        (None, 0.3, "", &[], [0, 0], ["not enough evidence", "inconclusive"]),
        (Some(0.3), 0.3, "confirmed_regression", &STEADY, [3, 0], ["needs rerun", "inconclusive"]),
        (Some(0.3), 0.3, "noise", &STEADY, [0, 0], ["needs rerun", "inconclusive"]),
        (Some(0.0), 0.3, "confirmed_regression", &STEADY, [0, 0], ["needs rerun", "inconclusive"]),
        (None, 0.3, "a_new_tier", &[], [0, 0], ["needs rerun", "inconclusive"]),
    ];
    for (older, newer, tier, history, [slower, unstable], expected) in cases {
        let dashboard = Dashboard::start();
        older.into_iter().for_each(|diff| dashboard.run("r1", "a", "arm", &[row("t", diff)]));
        dashboard.run("r2", "b", "arm", &[row("t", newer)]);
        dashboard.tier("r2", "t", json!({"tier": tier}));
        dashboard.history("t", history);
        dashboard.state().master = vec![("t #0::new".into(), [100, slower, 0, unstable])];
        let finding = &reviewed(&dashboard)["findings"][0];
        assert_eq!(
            ["verdict", "change"].map(|field| finding[field].as_str().unwrap()),
            expected,
            "{finding}"
        );
        assert!(finding["next_step"].as_str().unwrap().contains("Missing: "));
    }
}

#[test]
fn trap_1_a_search_also_finds_other_pull_requests() {
    let dashboard = one_run(&[row("t", 0.3)]);
    dashboard.run("r70", "c", "arm", &[row("other", 0.9)]);
    dashboard.state().replies.get_mut("/runs").unwrap()["items"][0]["identity"]["prNumber"] =
        70.into();
    assert_eq!(column(&reviewed(&dashboard)["findings"], "subject"), json!(["t #0"]));
    dashboard.workspace().line("review 8").exits(2).says("no run of PR 8");
}

#[test]
fn trap_2_a_difference_is_a_fraction_however_large_and_is_checked_against_the_values() {
    let dashboard =
        one_run(&[row("huge", 22.0), with(row("scaled", 0.232), json!({"diffPercent": 23.2}))]);
    assert_eq!(
        column(&reviewed(&dashboard)["findings"], "delta_text"),
        json!(["+2200.0%", "+23.2%"])
    );
}

#[test]
fn traps_3_and_4_a_noisy_row_is_a_change_only_from_its_threshold_on() {
    let dashboard = one_run(&[]);
    let noisy = [row("at", 0.099_999_5), row("under", 0.0999)];
    dashboard.put(
        "/runs/r2",
        json!({"summaryCards": [{"label": "Unstable", "value": 0}], "unstableQueries": noisy}),
    );
    let review = reviewed(&dashboard);
    assert_eq!(
        (column(&review["findings"], "subject"), column(&review["review"]["rows"], "group")),
        (json!(["at #0"]), json!(["noisy"]))
    );
    assert_eq!(
        review["review"]["noisy"]["rows"],
        json!([["under #0", "client_time", "arm", "+10.0%", "±10.0%"]])
    );
    assert!(!dashboard.state().requests.iter().any(|request| request.path.contains("under")));
}

#[test]
fn trap_5_the_selected_point_is_a_marker_and_the_values_are_the_querys() {
    let dashboard = one_run(&[row("t", 0.3)]);
    let points: Vec<_> = (1..)
        .zip([1.0, 1.0, 1.0, 0.0])
        .map(|(day, value)| json!({"time": format!("2026-05-0{day}"), "value": value}))
        .collect();
    dashboard.put(
        "/runs/r2/tests/t/trend",
        json!({"points": points, "selectedRunPoint": {"time": "2026-05-04", "value": 0}}),
    );
    dashboard.put(QUERY, json!({"metrics": [row("t", 0.31)]}));
    let review = reviewed(&dashboard);
    assert_eq!(
        (
            review["findings"][0]["after"].as_f64(),
            &review["review"]["rows"][0]["chart"]["before"]["interval"]
        ),
        (Some(1.31), &json!([1.0, 1.0]))
    );
}

#[test]
fn trap_6_without_a_total_the_files_are_counted() {
    let dashboard = one_run(&[row("t", 0.3)]);
    dashboard.put(
        "/runs/r2/tests/t/coverage?fileSet=intersecting",
        json!({"totals": {}, "files": [{"path": "a"}, {"path": "b"}]}),
    );
    assert!(
        evidence(&reviewed(&dashboard)["findings"][0], "coverage")[1]
            .starts_with("The test runs 2 files")
    );
}

#[test]
fn trap_7_what_is_not_available_is_evidence_for_nothing() {
    let dashboard = Dashboard::start();
    dashboard.run("r1", "a", "arm", &[]);
    dashboard.run("r2", "b", "arm", &[row("t", 0.3)]);
    dashboard.state().replies.remove("/runs/r1");
    dashboard.put(&format!("{QUERY}/flamegraph-diff?traceType=CPU"), json!({"frames": []}));
    let finding = &reviewed(&dashboard)["findings"][0];
    assert_eq!(
        [
            evidence(finding, "flame_graph")[0],
            evidence(finding, "other_runs")[0],
            finding["verdict"].as_str().unwrap()
        ],
        ["missing", "missing", "not enough evidence"]
    );
}

#[test]
fn trap_8_a_change_point_is_listed_once() {
    let dashboard = well_founded();
    let point = |sha: &str| json!({"time": "2026-05-19", "direction": "slowdown", "causalSha": sha, "magnitude": 0.2, "disparity": 3});
    dashboard.state().replies.get_mut("/history/t/0").unwrap()["changePoints"] =
        json!([point("abc"), point("def"), point("abc")]);
    let comment = comment(&dashboard);
    assert!(
        comment.contains("change points: 2026-05-19 slowdown def; 2026-05-19 slowdown abc.")
            && comment.contains("may only inherit"),
        "{comment}"
    );
}

#[test]
fn trap_9_a_speedup_is_never_a_regression_and_is_stable_only_on_evidence() {
    let dashboard = one_run(&[row("t", -0.3)]);
    dashboard.tier(
        "r2",
        "t",
        json!({"tier": "confirmed_regression", "reason": "The regression is a clear slowdown"}),
    );
    assert!(!comment(&dashboard).contains("stable speedup"));
    dashboard.history("t", &STEADY);
    let comment = comment(&dashboard).to_lowercase();
    assert!(
        comment.contains("a stable speedup")
            && !comment.contains("regression")
            && !comment.contains("slowdown"),
        "{comment}"
    );
}

#[test]
fn trap_10_module_codes_are_never_shown_and_the_tier_decides() {
    let dashboard = well_founded();
    let module = json!({"code": "M1", "title": "Variation", "status": "downgrade", "interpretation": "See M2.", "rows": [{"label": "Runs", "value": 40}]});
    dashboard.tier(
        "r2",
        "t",
        json!({"tier": "confirmed_regression", "reason": "M1 saw noise", "modules": [module]}),
    );
    let comment = comment(&dashboard);
    for part in [
        "| Supports | Its tier is confirmed regression: Variation saw noise |",
        "| Variation | downgrade | See a check. | Runs: 40 |",
    ] {
        assert!(
            comment.contains(part) && !comment.contains("M1") && !comment.contains("M2"),
            "{comment}"
        );
    }
}

#[test]
fn trap_11_runs_of_one_commit_are_the_candidate_together_and_a_clean_one_supersedes() {
    let dashboard = Dashboard::start();
    let on_amd = with(row("t", 0.3), json!({"arch": "amd"}));
    dashboard.run("r1", "a", "arm", &[row("t", 0.3)]);
    dashboard.run("r2", "b", "amd", &[on_amd]);
    dashboard.run("r3", "b", "arm", &[row("t", 0.0)]);
    let review = reviewed(&dashboard);
    assert_eq!(column(&review["findings"], "title"), json!(["t #0 on amd", "t #0 on arm"]));
    assert_eq!(column(&review["findings"], "recovered"), json!([false, true]));
    let notes = json!([
        "The current candidate is bbbbbbb on amd and arm: 2 of the PR's 3 runs.",
        "Gone in the newest run, which supersedes 1 changed row of an older one: t #0 on arm."
    ]);
    assert_eq!(review["review"]["notes"], notes);
    for (filter, titles) in [
        ("--arch amd", json!(["t #0 on amd"])),
        ("--run r1", json!(["t #0 on arm"])),
        ("--metric memory", json!([])),
        ("--test other", json!([])),
    ] {
        assert_eq!(
            column(&dashboard.workspace().json(&format!("review 7 {filter}"))["findings"], "title"),
            titles
        );
    }
}

#[test]
fn a_review_is_the_same_offline_and_online_asks_only_for_new_runs() {
    let dashboard = well_founded();
    let workspace = dashboard.workspace();
    workspace.line("--offline review 7").exits(4).says("offline");
    let first = workspace.json("review 7")["findings"].clone();
    dashboard.state().requests.clear();
    assert_eq!(
        (&workspace.json("--offline review 7")["findings"], dashboard.state().requests.len()),
        (&first, 0)
    );
    assert_eq!(workspace.json("review 7")["findings"], first);
    assert_eq!(
        dashboard.state().requests.iter().map(|request| request.path.clone()).collect::<Vec<_>>(),
        ["/api/v1/runs"]
    );
}

#[test]
fn with_any_one_endpoint_failing_the_review_names_it_and_the_next_takes_up_only_that() {
    let endpoints = [
        ("/runs/r1", "The run endpoint"),
        ("/r2/confidence", "run confidence"),
        ("/tests/t", "The test endpoint"),
        ("/t/confidence", "test confidence"),
        ("/r2/tests/t/queries/0", "The query endpoint"),
        ("/trend", "trend"),
        ("/history/t/0", "history"),
        ("/coverage", "coverage"),
        ("/flamegraph", "flame graph endpoint"),
        ("/flamegraph-diff", "flame graph difference"),
        ("/sql", "Master counts"),
    ];
    for (end, name) in endpoints {
        let dashboard = well_founded();
        let workspace = dashboard.workspace();
        let names_it = |workspace: &Workspace, ran: &str| {
            let review = workspace.json(ran);
            assert!(
                review["review"]["missing"].to_string().contains(name)
                    && review["findings"][0]["subject"] == "t #0",
                "{end}: {}",
                review["review"]["missing"]
            );
        };
        dashboard.state().fault = Some((end, 400, "no"));
        names_it(&workspace, "review 7");
        names_it(&workspace, "review 7 --offline");
        dashboard.state().fault = None;
        dashboard.state().requests.clear();
        assert_eq!(workspace.json("review 7")["review"]["missing"], json!([]));
        assert!(
            dashboard
                .state()
                .requests
                .iter()
                .all(|request| request.path.ends_with(end) || request.path == "/api/v1/runs"),
            "{end}"
        );
        dashboard.state().fault = Some((end, 200, "[{\"surprise\": 1}]"));
        names_it(&dashboard.workspace(), "review 7");
    }
}

#[test]
fn names_stay_text_in_addresses_and_in_the_comment_which_always_fits() {
    let rows: Vec<_> = (0..60)
        .map(|index| {
            with(
                row(&format!("a/b <i>|{index}"), 0.3),
                json!({"queryDisplayName": "``` ".repeat(300)}),
            )
        })
        .collect();
    let dashboard = one_run(&rows);
    let comment = comment(&dashboard);
    assert!(
        comment.chars().count() < 65_536
            && comment.contains("left out to fit a comment")
            && !comment.contains("<i>|")
    );
    assert!(comment.contains("| a/b \\<i\\>\\|`59 #0` on arm |"));
    assert!(
        dashboard
            .state()
            .requests
            .iter()
            .any(|request| request.path == "/api/v1/history/a%2Fb%20%3Ci%3E|7/0")
    );
}

#[test]
fn a_filter_finds_master_counts_offline_and_one_that_fits_nothing_is_no_clean_bill() {
    let dashboard = one_run(&[row("t", 0.3), row("u", 0.3)]);
    dashboard.state().master = vec![("u #0::new".into(), [100, 9, 0, 0])];
    let workspace = dashboard.workspace();
    workspace.line("review 7").exits(0);
    workspace.line("review 7 --test u --offline").exits(0).says("flaky or slower on master");
    workspace.line("review 7 --test nope").exits(0).says("leaves out 2 changed rows");
    workspace.line("review 7 --metric cpu").exits(2).says("no metric \"cpu\"");
}

#[test]
fn a_row_that_cannot_be_read_is_named_and_hides_no_other() {
    let review =
        reviewed(&one_run(&[row("t", 0.3), with(row("u", 0.3), json!({"queryIndex": null}))]));
    assert_eq!(column(&review["findings"], "subject"), json!(["t #0"]));
    assert!(review["review"]["missing"].to_string().contains("some of its rows cannot be read"));
}
