use driftbook_model::Day;
use serde_json::json;

use crate::{
    comparing::two_releases,
    stand_in::bigquery::{BigQuery, parameter},
    workspace::{Workspace, column},
};

pub const TYPED: &str = "-- param: text string = plain\n-- param: n int = 1\n-- param: x float = 0.5\n-- param: yes bool = no\n\
    -- param: day date = -7d\n-- param: moment datetime = 2026-05-01T12:00:00+02:00\n-- param: pick choice(a, b) = a\n-- param: names string[] = a,b\n";
pub const HOSTILE: &str = "'); DROP TABLE runs; -- \"\\ \t@n {n:Int64}\n%é";

#[test]
fn values_are_bound_with_their_types_and_text_stays_text() {
    let workspace = Workspace::new();
    workspace.write("queries/team/typed.sql", format!("{TYPED}SELECT @text AS text, @n + 1 AS n, @x AS x, @yes AS yes, @day + 1 AS day, @moment AS moment, @pick AS pick, @names AS names, '@n' AS quoted"));
    let arguments = [
        "query",
        "run",
        "team/typed",
        "-p",
        &format!("text={HOSTILE}"),
        "-p",
        "N=-5",
        "-p",
        "pick=B",
        "-p",
        r#"names=["x,y"]"#,
        "-p",
        "names=z",
        "--format",
        "json",
    ];
    let expected = json!([{
        "text": HOSTILE, "n": -4, "x": 0.5, "yes": false, "day": Day::today().plus(-6), "moment": "2026-05-01 10:00:00",
        "pick": "b", "names": ["x,y", "z"], "quoted": "@n",
    }]);
    assert_eq!(workspace.run(&arguments).exits(0).json(), expected);
    for (given, cause) in [
        ("n=1.5", "n: \"1.5\" is not a whole number"),
        ("day=01/02/2026", "is not a day"),
        ("pick=c", "not one of a, b"),
        ("nn=1", "no parameter nn"),
    ] {
        workspace.run(&["query", "run", "team/typed", "-p", given]).exits(2).says(cause);
    }
}

#[test]
fn bigquery_gets_values_apart_from_the_sql() {
    let bigquery = BigQuery::start(1000);
    let workspace = bigquery.workspace();
    let sql = "SELECT @text, @moment, @names";
    workspace.write("queries/typed.sql", format!("-- engine: bigquery\n{TYPED}{sql}"));
    workspace.run(&["query", "run", "typed", "-p", &format!("text={HOSTILE}")]).exits(0);
    let query = bigquery.state().jobs.values().next().unwrap().query.clone();
    let sent = ["text", "moment", "names"].map(|name| parameter(&query, name).unwrap().clone());
    assert_eq!(
        sent,
        [
            json!({"value": HOSTILE}),
            json!({"value": "2026-05-01T10:00:00"}),
            json!({"arrayValues": [{"value": "a"}, {"value": "b"}]})
        ]
    );
    assert_eq!((query["query"].as_str(), parameter(&query, "n")), (Some(sql), None));
}

#[test]
fn an_undeclared_parameter_is_never_taken_for_an_absolute_value() {
    let workspace = Workspace::new();
    workspace
        .run(&["sql", "SELECT @x FROM (SELECT -1 AS x)"])
        .exits(2)
        .says("line 1, column 8: the parameter x needs a value");
    let given = workspace.run(&[
        "sql",
        "SELECT @release AS r, @n + @x AS sum",
        "-p",
        "release=4.20",
        "-p",
        "n=2",
        "-p",
        "x:float=0.5",
        "--format",
        "json",
    ]);
    assert_eq!(given.exits(0).json(), json!([{"r": "4.20", "sum": 2.5}]));
    workspace.run(&["sql", "SELECT @n, oops", "-p", "n=1"]).exits(2).says("column 12");
}

#[test]
fn the_workspace_shadows_the_library_and_a_broken_file_hides_no_other() {
    let workspace = Workspace::new();
    workspace.write("queries/tests/slowest.sql", "-- title: Mine\nSELECT 1 AS mine");
    workspace.write("queries/broken.sql", "-- title: Broken\n-- param: n number\nSELECT 1");
    workspace.write("queries/circle.sql", "-- with: again = circle\nFROM again");
    assert_eq!(workspace.json("query run tests/slowest"), json!([{"mine": 1}]));
    workspace.line("query list").exits(0).says("broken.sql: line 2").says("ci/worst-jobs");
    workspace.line("query run circle").exits(2).says("reads itself");
    workspace
        .line("query show ci/worst-jobs")
        .exits(0)
        .says("-- param: since date = -7d | First day");
}

#[test]
fn a_query_is_saved_with_its_values_as_defaults_and_overwrites_nothing() {
    let workspace = Workspace::new();
    let save = [
        "sql",
        "SELECT @day AS day, @word AS word",
        "-p",
        "day=-1d",
        "-p",
        "word=a | b",
        "--save-as",
        "team/mine",
    ];
    workspace.run(&save).exits(0);
    workspace.run(&save).exits(2).says("is there already");
    assert!(workspace.read("queries/team/mine.sql").contains("-- param: day date = -1d\n"));
    assert_eq!(
        workspace.json("query run team/mine"),
        json!([{"day": Day::today().plus(-1), "word": "a | b"}])
    );
    assert_eq!(column(&workspace.json("query history"), "name"), json!(["team/mine"]));
}

#[test]
fn every_ci_query_passes_its_own_checks_and_names_follow_ups_that_exist() {
    let bigquery = BigQuery::start(1000);
    let workspace = bigquery.workspace();
    let library = workspace.json("query list");
    let names = column(&library, "name");
    for query in library.as_array().unwrap() {
        let next = query["next"].as_array().unwrap();
        assert!(
            !next.is_empty() && next.iter().all(|name| names.as_array().unwrap().contains(name)),
            "{query}"
        );
        if query["engine"] == "bigquery" {
            let needs_test =
                column(&query["parameters"], "name").as_array().unwrap().contains(&json!("test"));
            let cost = workspace.json(&format!(
                "query cost {} -p dataset=ci_analysis_qe{}",
                query["name"].as_str().unwrap(),
                if needs_test { " -p test=x" } else { "" }
            ));
            assert_eq!(cost["remarks"], json!([]), "{}", query["name"]);
            assert!(!cost["sql"].as_str().unwrap().contains("ci_analysis_us"));
        }
    }
    let asked = workspace
        .run(&["query", "run", "ci/test-summary", "-p", "test=it's slow", "-p", "since=-3d"])
        .exits(0);
    asked
        .says("Next: driftbook query run ci/test-by-day -p test=\"it's slow\" -p since=-3d")
        .says("table ci_test_summary_it_s_slow_20");
}

#[test]
fn the_local_queries_answer_from_imported_runs() {
    let workspace = two_releases();
    for (side, day) in [("old", 1), ("new", 2)] {
        workspace.line(&format!("import {side} --label {side} --time 2026-05-0{day}")).exits(0);
    }
    for (query, field, expected) in [
        (
            "benchmarks/slowest -p label=new",
            "benchmark",
            json!(["BenchmarkSort", "BenchmarkSame", "BenchmarkFresh"]),
        ),
        ("benchmarks/noisiest -p top=1", "spread_percent", json!([0.4])),
        ("benchmarks/history -p benchmark=Sort", "samples", json!([10, 10])),
        ("profiles/top-functions -p label=old -p top=1", "self_percent", json!([9.68])),
        ("profiles/function-history -p function=lookup", "self_percent", json!([3.2, 8.7])),
        ("tests/most-failing", "failures", json!([1])),
        ("tests/history -p test=adds", "outcome", json!(["pass", "fail"])),
        ("tests/slowest", "test", json!([])),
    ] {
        assert_eq!(
            column(&workspace.json(&format!("query run {query}")), field),
            expected,
            "{query}"
        );
    }
}
