//! A result has the values and the types that DuckDB gave, whatever Parquet makes of them.
#![allow(clippy::unwrap_used)]

use std::fs;

use driftbook_model::{ColumnKind, Result, Row, Work};
use driftbook_store::{Arrangement, Results, Store, Surroundings};
use duckdb::Connection;
use tempfile::TempDir;

struct Workspace(TempDir);

impl Workspace {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn results(&self) -> Results {
        Results::new(self.0.path())
    }

    /// `earlier` is the result that is the table `t`.
    fn run(&self, sql: &str, earlier: Option<&str>) -> Result<String> {
        let tables = Vec::from_iter(earlier.map(|name| ("t".into(), name.into())));
        let (surroundings, work) =
            (Surroundings { tables, ..Default::default() }, Work::unwatched());
        Store::new(self.0.path()).sandbox(&surroundings, &work)?.run(sql, &work)
    }

    fn rows(&self, name: &str) -> Vec<Row> {
        let mut rows = Vec::new();
        self.results().open(name).unwrap().send(0..9, &mut rows, &Work::unwatched()).unwrap();
        rows
    }

    fn texts(&self, name: &str) -> Vec<String> {
        self.rows(name).into_iter().flatten().flatten().collect()
    }
}

/// From a DuckDB with no Parquet in between.
fn directly(sql: &str) -> Vec<Row> {
    let duckdb = Connection::open_in_memory().unwrap();
    duckdb.execute_batch("SET TimeZone = 'UTC'").ok();
    let mut statement = duckdb.prepare(sql).unwrap();
    let rows = statement
        .query_map([], |row| (0..row.as_ref().column_count()).map(|at| row.get(at)).collect());
    rows.unwrap().map(Result::unwrap).collect()
}

const VALUES: [&str; 23] = [
    "INTERVAL 2000 HOUR",
    "INTERVAL '-1 month 3 days -0.000001 seconds'",
    "99999999999999999999999999999999999999::HUGEINT",
    "'-170141183460469231731687303715884105728'::HUGEINT",
    "99999999999999999999999999999999999999::UHUGEINT",
    "'340282366920938463463374607431768211455'::UHUGEINT",
    "'-123456789012345678901234567890123456789012345'::BIGNUM",
    "'00101'::BIT",
    "TIMETZ '09:30:00+05:45'",
    "'09:30:00.123456789'::TIME_NS",
    "TIMESTAMP_NS '2026-05-18 09:30:00.123456789'",
    "TIMESTAMP_S '2026-05-18 09:30:01'",
    "TIMESTAMP_S 'infinity'",
    "TIMESTAMP_MS '-infinity'",
    "TIMESTAMPTZ 'infinity'",
    "DATE '-infinity'",
    "'it''s'::ENUM('z)', 'it''s')",
    "'ffffffff-0000-0000-0000-000000000001'::UUID",
    "'\\x00\\xFF'::BLOB",
    "'{\"a\": 1}'::JSON",
    "1.10::DECIMAL(38, 20)",
    "'POINT (1 2)'::GEOMETRY",
    "'[a, \"b\"]'",
];

const SHAPES: [&str; 10] = [
    "x",
    "[x, NULL]",
    "array_value(x, x)",
    "{'a \"b': x, BIT: [[x]]}",
    "MAP {x: x}",
    "row(x, [row(1, x)])",
    "union_value(a := x)",
    "[{tag: union_value(item := MAP {union_value(k := x): [x]})}, NULL]",
    "[union_value(a := {b: union_value(c := array_value(x))}), NULL]",
    "MAP {1: {a: row(x), b: union_value(c := row(x, 1))}}",
];

#[test]
fn every_type_keeps_its_value_and_its_type_at_any_depth() {
    let workspace = Workspace::new();
    for value in VALUES {
        let columns = (0..).zip(SHAPES).map(|(at, shape)| format!("{shape} AS c{at}"));
        let columns = columns.collect::<Vec<_>>().join(", ");
        let query = format!("SELECT {columns} FROM (VALUES ({value}), ({value})) v(x)");
        let name = workspace.run(&query, None).expect(value);

        let kinds = workspace.results().open(&name).expect(value).columns;
        let printed = kinds.iter().map(|column| match column.kind {
            ColumnKind::Json => format!("to_json({})::VARCHAR", column.name),
            _ => format!("{}::VARCHAR", column.name),
        });
        let printed = printed.collect::<Vec<_>>().join(", ");
        assert_eq!(workspace.rows(&name), directly(&format!("SELECT {printed} FROM ({query})")));

        // As a later cell sees it, once it has been sorted.
        let by_first = Arrangement { sort: Some(("c0".into(), true)), filter: String::new() };
        let sorted =
            workspace.results().arranged(&name, &by_first, &Work::unwatched()).expect(value);
        let look = "SELECT typeof(COLUMNS(*)), COLUMNS(*)::VARCHAR FROM";
        let later = workspace.run(&format!("{look} t"), Some(&sorted)).expect(value);
        assert_eq!(workspace.rows(&later), directly(&format!("{look} ({query})")));
    }
}

#[test]
fn a_union_keeps_its_tag_and_a_null_stays_one() {
    let workspace = Workspace::new();
    let union = "UNION(a HUGEINT, b VARCHAR)";
    let query = format!(
        "SELECT unnest([union_value(a := 1)::{union}, union_value(b := '1'), union_value(b := NULL), NULL]) AS u"
    );
    let name = workspace.run(&query, None).unwrap();
    let tags = workspace.run("SELECT coalesce(union_tag(u)::VARCHAR, '-') FROM t", Some(&name));
    assert_eq!(workspace.texts(&tags.unwrap()), ["a", "b", "b", "-"]);
}

#[test]
fn what_cannot_be_cast_back_is_still_shown() {
    let workspace = Workspace::new();
    let name =
        workspace.run("SELECT to_hours(2000000000), [7::VARIANT], get_type(1)", None).unwrap();
    assert_eq!(workspace.texts(&name), ["2000000000:00:00", "[\"7\"]", "INTEGER"]);
}

#[test]
fn a_result_is_sorted_and_filtered_by_its_own_types() {
    let workspace = Workspace::new();
    let query = "SELECT to_hours(n) AS span, n::BIGNUM AS big FROM (VALUES (100), (9), (20)) v(n)";
    let (name, work) = (workspace.run(query, None).unwrap(), Work::unwatched());
    let arrangement = Arrangement { sort: Some(("span".into(), false)), filter: "big > 10".into() };
    let arranged = workspace.results().arranged(&name, &arrangement, &work).unwrap();
    assert_eq!(workspace.texts(&arranged), ["20:00:00", "20", "100:00:00", "100"]);
    let summaries = workspace.results().open(&name).unwrap().summaries(&work).unwrap();
    assert_eq!(summaries, ["3 distinct values", "9 to 100\nmedian about 20"]);
}

#[test]
fn other_programs_find_a_sum_as_a_number() {
    let workspace = Workspace::new();
    let name = workspace.run("SELECT sum(range) AS total FROM range(4)", None).unwrap();
    let path = workspace.0.path().join(format!("results/{name}.parquet"));
    let found = directly(&format!("SELECT typeof(total) FROM '{}'", path.display()));
    assert_eq!(found, [[Some("DECIMAL(38,0)".into())]]);
}

#[test]
fn a_pin_of_version_0_1_still_reads_and_one_with_false_types_is_refused() {
    let workspace = Workspace::new();
    let folder = workspace.0.path().join("results");
    fs::create_dir(&folder).unwrap();
    let pin = |name: &str, metadata: &str| {
        let copy = format!(
            "COPY (SELECT '2000:00:00' AS span, 7::DECIMAL(38, 0) AS total, '01' AS bits)
             TO '{}/{name}.parquet' (KV_METADATA {{{metadata}}})",
            folder.display()
        );
        Connection::open_in_memory().unwrap().execute_batch(&copy).unwrap();
    };
    pin("pinned-old", r#"intervals: '["span"]', integers: '["total"]'"#);
    assert_eq!(workspace.texts("pinned-old"), ["2000:00:00", "7", "01"]);
    let types = workspace.run("SELECT typeof(COLUMNS(*)) FROM t", Some("pinned-old")).unwrap();
    assert_eq!(workspace.texts(&types), ["INTERVAL", "HUGEINT", "VARCHAR"]);
    let now = workspace
        .run("SELECT INTERVAL 2000 HOUR AS span, sum(7) AS total, '01'::BIT AS bits", None);
    let difference =
        workspace.results().difference("pinned-old", &now.unwrap(), &Work::unwatched());
    assert!(matches!(difference, Ok((_, 0, 0))), "{difference:?}");

    pin("pinned-false", r#"types: '{"span": "BIT AS a, 1"}'"#);
    let error = workspace.results().open("pinned-false").err().unwrap();
    assert!(
        error.message.ends_with("pinned-false.parquet: its list of types is damaged"),
        "{error}"
    );
}
