use serde_json::json;

use super::{project, start};
use crate::{
    processes::{Stopped, free_address},
    saved_queries::{HOSTILE, TYPED},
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
