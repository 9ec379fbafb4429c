//! GoogleSQL on the local store, where DuckDB left to itself would answer otherwise. The expected values
//! are those that GoogleSQL's reference prescribes.

use serde_json::{Value, json};

use crate::workspace::{Ran, Workspace, column};

fn translated(sql: &str) -> Ran {
    Workspace::new().run(&[
        "sql",
        &format!("-- engine: bigquery\n{sql}"),
        "--on",
        "local",
        "--format",
        "json",
    ])
}

#[test]
fn expressions_keep_their_meaning() {
    let cases = [
        ("\"x\"", json!("x")),
        (r#"'it\'s' || r'\n' || """a"b""""#, json!("it's\\na\"b")),
        ("CONCAT('a', NULL)", Value::Null),
        ("GREATEST(1, NULL)", Value::Null),
        ("7 / 2", json!(3.5)),
        ("24 * 60 * 60 * 1000 * 30", json!(2_592_000_000_u64)),
        ("SAFE_DIVIDE(1, 0)", Value::Null),
        ("DIV(-7, 2) * 10 + MOD(-7, 2)", json!(-31)),
        ("0.1 + 0.2 = 0.3", json!(false)),
        ("CAST(2.5 AS INT64) + CAST('3000000000' AS INT64)", json!(3_000_000_003_u64)),
        ("SAFE_CAST('1.5' AS INT64)", Value::Null),
        (r"'a%' LIKE 'a\\%' AND NOT 'ab' LIKE 'a\\%'", json!(true)),
        ("REGEXP_REPLACE('a1b2', r'\\d', '')", json!("ab")),
        ("REGEXP_EXTRACT('ab12', r'b(\\d)')", json!("1")),
        ("REGEXP_EXTRACT('ab', r'\\d')", Value::Null),
        (r"TRIM('\t a\n')", json!("a")),
        ("DATE_ADD(DATE '2026-01-31', INTERVAL 1 MONTH)", json!("2026-02-28")),
        (
            "DATETIME_DIFF(DATETIME('2026-05-02 00:01:00'), DATETIME('2026-05-01 23:59:00'), DAY)",
            json!(1),
        ),
        ("EXTRACT(DAYOFWEEK FROM DATE '2026-05-03')", json!(1)),
        ("2 IN UNNEST([1, 2])", json!(true)),
        ("(SELECT COUNTIF(n > 0) FROM (SELECT 1 AS n) WHERE FALSE)", json!(0)),
    ];
    let list: Vec<_> = cases.iter().map(|(sql, _)| *sql).collect();
    let row =
        translated(&format!("SELECT {} FROM (SELECT 1 AS x)", list.join(", "))).exits(0).json();
    for (index, (sql, expected)) in cases.iter().enumerate() {
        assert_eq!(row[0].get(format!("f{index}_")), Some(expected), "{sql}");
    }
}

#[test]
fn nulls_sort_first_and_an_alias_groups_before_a_column() {
    let table =
        "WITH t AS (SELECT 'a' AS name, 1 AS n UNION ALL SELECT 'A', 2 UNION ALL SELECT NULL, 3) ";
    let grouped = translated(&format!(
        "{table}SELECT LOWER(name) AS name, SUM(n) AS total FROM t GROUP BY name ORDER BY name"
    ));
    assert_eq!(
        grouped.exits(0).json(),
        json!([{"name": null, "total": 3}, {"name": "a", "total": 3}])
    );
    let ranked = translated(&format!(
        "{table}SELECT * EXCEPT (name) FROM t QUALIFY ROW_NUMBER() OVER (ORDER BY name) = 1"
    ));
    assert_eq!(ranked.exits(0).json(), json!([{"n": 3}]));
    let shadowed = "SELECT IFNULL(name, 'z') AS name FROM t QUALIFY ROW_NUMBER() OVER () > 0 AND name != 'a' ORDER BY LOWER(name) DESC";
    assert_eq!(
        column(&translated(&format!("{table}{shadowed}")).exits(0).json(), "name"),
        json!(["z", "A"])
    );
    let listed = translated(&format!(
        "{table}SELECT ARRAY_AGG(name IGNORE NULLS ORDER BY name LIMIT 1) AS `order` FROM t"
    ));
    assert_eq!(column(&listed.exits(0).json(), "order"), json!([["A"]]));
}

#[test]
fn what_would_come_out_otherwise_is_refused() {
    translated("SELECT 1 / 0").exits(2).says("division by zero");
    for sql in [
        "SELECT APPROX_COUNT_DISTINCT(1)",
        "SELECT CAST(1.0 AS STRING)",
        "SELECT ROUND(27.3) || '%'",
        "SELECT CAST(1 AS NUMERIC)",
        "SELECT DATE_TRUNC(CURRENT_DATE(), WEEK)",
        "SELECT DATE(CURRENT_TIMESTAMP(), 'America/New_York')",
        "SELECT SUBSTR('abc', 0, 2)",
        "SELECT [1, 2][OFFSET(0)]",
        r"SELECT '\u00e9'",
        "SELECT n FROM UNNEST([1]) AS n",
        "SELECT AS STRUCT 1",
    ] {
        translated(sql).exits(2).says("cannot be translated");
    }
    translated("SELECT 1 FROM shop.orders").exits(2).says("does not hold shop.orders");
}
