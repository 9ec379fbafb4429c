use serde_json::json;

use super::{Run, case, fields, import, retried};
use crate::mirroring::with_rows;
use crate::workspace::Workspace;

#[test]
fn the_flakiest_are_ranked_with_their_interval_their_cost_and_their_trend_and_namesakes_stay_apart()
{
    let workspace = Workspace::new();
    let run = |job, day: u64, is_rerun: bool| {
        let loses = job == "linux" && day.is_multiple_of(10) && !is_rerun;
        let cases = [
            if job == "linux" && day >= 17 {
                retried("cart", "adds", 6.0, "late")
            } else {
                case("cart", "adds", 6.0, None)
            },
            case("list", "adds", 54.0, loses.then_some("lost")),
            // It fails on one system and passes on the other, which is no flake.
            case("path", "joins", 60.0, (job == "windows").then_some("backslash")),
        ];
        Run { hour: 24 * day + u64::from(is_rerun), ..Run::daily(job, day, cases) }
    };
    let reruns = [0, 10, 20].map(|day| run("linux", day, true));
    import(
        &workspace,
        (0..30)
            .flat_map(|day| [run("linux", day, false), run("windows", day, false)])
            .chain(reruns),
    );
    let names = "classname runs flakes flake_percent low_percent high_percent failed_jobs wasted_minutes trend jobs quarantine";
    // The intervals are statsmodels' proportion_confint(method="wilson").
    assert_eq!(
        fields(&workspace.json("query run tests/flakiest -p job=linux"), names),
        json!([
            ["cart", 33, 14, 42.4, 27.2, 59.2, 0, 1.4, "rising", ["linux"], "proposed"],
            ["list", 33, 3, 9.1, 3.1, 23.6, 3, 6.0, "no clear change", ["linux"], "proposed"]
        ])
    );
    for (filter, expected) in [
        ("-p since=2026-05-25", json!([["cart", 12]])),
        ("-p until=2026-05-02 -p branch=main", json!([["list", 5]])),
        ("-p days=3", json!([["cart", 6]])),
        ("-p branch=other", json!([])),
    ] {
        assert_eq!(
            fields(
                &workspace.json(&format!("query run tests/flakiest {filter}")),
                "classname runs"
            ),
            expected,
            "{filter}"
        );
    }
    let summary = workspace.json("query run tests/summary");
    assert_eq!(
        fields(&summary, "runs failed_runs tests failing_tests flaky_tests"),
        json!([[63, 33, 3, 1, 2]])
    );
    let jobs = workspace.json("query run tests/jobs");
    assert_eq!(
        fields(&jobs, "job minutes timed_by"),
        json!([["linux", 66.0, "tests"], ["windows", 60.0, "tests"]])
    );
    let costliest = workspace.json("query run tests/costliest -p top=1");
    assert_eq!(fields(&costliest, "test minutes share_percent"), json!([["joins", 63.0, 50.0]]));
    let history = workspace.json(
        "query run tests/history -p test=adds -p classname=list -p until=2026-05-01 -p job=linux",
    );
    assert_eq!(fields(&history, "outcome"), json!([["fail"], ["pass"]]));
}

#[test]
fn mirrored_results_are_in_the_views_and_the_queries_like_imported_ones() {
    let bigquery = with_rows(0.0001, |table, day| {
        let (start, end) = (format!("{day}T10:00:00"), format!("{day}T11:30:00"));
        let case = |test, success: &str, flakes: &str| {
            json!({"prowjob_build_id": day, "prowjob_name": "e2e", "release": "4.22", "file_path": "a.xml", "testsuite": "s", "test_name": test,
                "success_val": success, "flake_count": flakes, "duration_ms": "30000", "modified_time": start,
                "failure_message": (success == "0").then_some("pod web-x2k9p is gone"), "failure_content": (success == "0").then_some("trace")})
        };
        match table {
            "junit" => vec![
                case("wobbles", "0", "1"),
                case("wobbles", "1", "0"),
                case("breaks", "0", "0"),
                case("holds", "1", "0"),
            ],
            "jobs" => vec![
                json!({"prowjob_build_id": day, "prowjob_job_name": "e2e", "prowjob_state": "failure", "prowjob_start": start, "prowjob_completion": end}),
            ],
            _ => Vec::new(),
        }
    });
    let workspace = bigquery.workspace();
    workspace
        .line("fetch ci --release 4.22 --since 2026-04-01 --until 2026-04-02 --detail messages")
        .exits(0);
    let results = workspace.sql("SELECT test, outcome, job, tags['Release'] AS release, count(*) AS n FROM test_results JOIN runs USING (run_id) GROUP BY ALL ORDER BY ALL");
    assert_eq!(
        fields(&results, "test outcome job release n"),
        json!([
            ["breaks", "fail", "e2e", "4.22", 2],
            ["holds", "pass", "e2e", "4.22", 2],
            ["wobbles", "flake", "e2e", "4.22", 2]
        ])
    );
    for (query, names, expected) in [
        ("flakiest", "test flakes wasted_minutes", json!([["wobbles", 2, 1.0]])),
        ("failures", "signature failures retried", json!([["pod web-<id> is gone", 2, 2]])),
        (
            "jobs -p since=2026-04-01",
            "job minutes failed timed_by",
            json!([["e2e", 180.0, 2, "service"]]),
        ),
    ] {
        assert_eq!(
            fields(&workspace.json(&format!("query run tests/{query}")), names),
            expected,
            "{query}"
        );
    }
}
