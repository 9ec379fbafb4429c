use serde_json::json;

use super::{project, start};
use crate::{
    processes::{Stopped, free_address},
    saved_queries::{HOSTILE, TYPED},
    stand_in::dashboard::{Dashboard, row},
    workspace::Workspace,
};

/// The real engine as the source `db`, after `statements`.
pub fn clickhouse(workspace: &Workspace, statements: &[&str]) -> Stopped {
    let (address, script) = (free_address(), project("tests/product/engines/serve_clickhouse.py"));
    let server = start(
        workspace,
        "python",
        &[&[script.to_str().unwrap(), &address.port().to_string()], statements].concat(),
        address,
    );
    workspace.line(&format!("source add clickhouse db --url http://{address}")).exits(0);
    server
}

#[test]
#[ignore = "needs ./x test --all"]
fn values_are_bound_rows_are_estimated_and_the_answer_is_cached_with_its_types() {
    let workspace = Workspace::new();
    let _server = clickhouse(
        &workspace,
        &["CREATE TABLE t ENGINE = MergeTree ORDER BY number AS SELECT number FROM numbers(1000)"],
    );
    let list = "@text AS text, @n + 1 AS n, @x AS x, @yes AS yes, @moment AS moment, @names AS names, max(number) + 18446744073709550000 AS big,
                toDateTime('2026-05-01 09:00:00', 'Asia/Tokyo') AS zoned, -1 / 0 AS odd, NULL AS nothing";
    workspace.write(
        "queries/typed.sql",
        format!("-- engine: clickhouse\n{TYPED}SELECT {list} FROM t WHERE number % 2 = 1"),
    );
    let run = |more: &str| {
        workspace
            .run(&[
                "query",
                "run",
                "typed",
                "-p",
                &format!("text={HOSTILE}"),
                "-p",
                "names=it's,\\",
                "--format=json",
                more,
            ])
            .exits(0)
    };
    let expected = json!([{
        "text": HOSTILE, "n": 2, "x": 0.5, "yes": false, "moment": "2026-05-01 10:00:00", "names": ["it's", "\\"],
        "big": 18_446_744_073_709_550_999_u64, "zoned": "2026-05-01 00:00:00", "odd": "-inf", "nothing": null,
    }]);
    assert_eq!(run("--refresh").says("about 1,000 rows").json(), expected);
    assert_eq!(run("--offline").says("cached, free").json(), expected);
    workspace.run(&["sql", "SELECT oops FROM t", "--on", "db"]).exits(2).says("oops");
    workspace
        .run(&["sql", "DROP TABLE t", "--on", "db"])
        .exits(2)
        .says("nothing that changes data");
}

#[test]
#[ignore = "needs ./x test --all"]
fn a_limit_that_would_cut_the_answer_silently_fails_it() {
    let workspace = Workspace::new();
    let _server =
        clickhouse(&workspace, &["SET max_rows_to_read = 100000, read_overflow_mode = 'break'"]);
    let sum = "SELECT sum(number) FROM numbers(10000000)";
    workspace.run(&["sql", sum, "--on", "db"]).exits(2).says("max_rows_to_read");
    assert_eq!(workspace.json("cache"), json!([]));
}

#[test]
#[ignore = "needs ./x test --all"]
fn the_master_query_gives_each_row_its_class() {
    // The change, then master's runs, and how many of those were slower, faster and unstable.
    let cases = [
        (0.3, [0, 0, 0, 0], "no master data"),
        (0.3, [1000, 9, 0, 5], "unstable on master"),
        (-0.3, [99, 0, 0, 1], "unstable on master"),
        (0.3, [1000, 3, 0, 4], "flaky or slower on master"),
        (0.3, [99, 1, 0, 0], "flaky or slower on master"),
        (0.3, [200, 2, 9, 0], "rarely on master"),
        (0.3, [50, 0, 9, 0], "new in PR"),
        (-0.3, [1000, 3, 3, 0], "fixes known master regression"),
        (-0.3, [1000, 2, 3, 0], "flaky or faster on master"),
        (-0.3, [100, 0, 1, 0], "rarely on master"),
        (-0.3, [100, 1, 0, 0], "new improvement"),
        (0.3, [49, 0, 0, 0], "too little master history"),
    ];
    let check = |pr: u8, arch: &str, days: u8, name: &str, status: &str, times: u32| {
        format!(
            "INSERT INTO default.checks SELECT {pr}, 'Performance Comparison ({arch}_release, master_head, 1/3)', now() - INTERVAL {days} DAY, '{name}', {status} FROM numbers({times})"
        )
    };
    let mut statements = vec!["CREATE TABLE default.checks (pull_request_number UInt32, check_name String, check_start_time DateTime, test_name String, test_status String) ENGINE = Memory".to_owned()];
    for (index, (_, [runs, slower, faster, unstable], _)) in cases.iter().enumerate() {
        let status = format!(
            "multiIf(number < {slower}, 'slower', number < {slower} + {faster}, 'faster', number < {slower} + {faster} + {unstable}, 'unstable', 'success')"
        );
        statements.push(check(0, "arm", 29, &format!("t{index} #0::new"), &status, *runs));
    }
    // None of these is the first row on master on arm in the last 30 days.
    let others = [
        (7, "arm", 1, "t0 #0::new"),
        (0, "amd", 1, "t0 #0::new"),
        (0, "arm", 31, "t0 #0::new"),
        (0, "arm", 1, "t0 #0::old"),
        (0, "arm", 1, "t0 #01::new"),
    ];
    statements
        .extend(others.map(|(pr, arch, days, name)| check(pr, arch, days, name, "'slower'", 60)));

    let dashboard = Dashboard::start();
    dashboard.run(
        "r1",
        "a",
        "arm",
        &cases
            .iter()
            .enumerate()
            .map(|(index, (diff, ..))| row(&format!("t{index}"), *diff))
            .collect::<Vec<_>>(),
    );
    let workspace = dashboard.workspace();
    let _server =
        clickhouse(&workspace, &statements.iter().map(String::as_str).collect::<Vec<_>>());
    let reviewed = workspace.json("review 7 --master db");
    for (index, (.., class)) in cases.iter().enumerate() {
        let finding = reviewed["findings"]
            .as_array()
            .unwrap()
            .iter()
            .find(|finding| finding["subject"] == format!("t{index} #0"))
            .unwrap();
        assert_eq!(finding["tags"]["master_class"], *class, "{finding}");
    }
}
