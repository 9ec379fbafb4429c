#![allow(clippy::unwrap_used)]

use std::collections::BTreeMap;

use driftbook_model::{Binding, Bindings, Engine, ValueType};
use driftbook_openshift::{Detail, OpenShift, portions};
use driftbook_sql::{GoogleSql, Partitioning, SqlText};

/// `$J`, `$R` and `$L` are the three partitioned tables, and `$OK` a filter that `junit` is content with.
fn expanded(sql: &str) -> String {
    let table = |name| format!("`openshift-gce-devel.ci_analysis_us.{name}`");
    let tables = sql
        .replace("$J", &table("junit"))
        .replace("$R", &table("jobs"))
        .replace("$L", &table("job_labels"));
    tables.replace("$OK", "modified_time >= '2026-05-10' AND release = '4.22'")
}

fn parsed(sql: &str) -> GoogleSql {
    let bindings = Bindings::from([
        ("since".into(), Binding::one(ValueType::Date, "2026-05-10")),
        ("job".into(), Binding::one(ValueType::String, "e2e")),
        ("test".into(), Binding::one(ValueType::String, "")),
    ]);
    GoogleSql::parse(&expanded(sql), &bindings, "2026-05-15T12:00:00Z".parse().unwrap(), &OpenShift)
        .unwrap()
        .unwrap()
}

fn checks(sql: &str) -> String {
    parsed(sql)
        .check(&BTreeMap::new())
        .iter()
        .map(|remark| remark.check.as_str())
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn only_a_sure_comparison_with_a_constant_is_a_partition_filter() {
    for (filter, counts) in [
        ("prowjob_start >= DATETIME(@since)", true),
        ("('2026-05-10' <= R.PROWJOB_START AND (org = 'a' OR org = 'b'))", true),
        (
            "DATE(prowjob_start) BETWEEN DATE_SUB(CURRENT_DATE(), INTERVAL 3 DAY) AND CURRENT_DATE",
            true,
        ),
        ("DATE(prowjob_start) IN ('2026-05-10', '2026-05-11')", true),
        ("TRUE -- AND prowjob_start >= '2026-05-10'", false),
        (
            "TRUE /* AND prowjob_start >= '2026-05-10' */ AND org = \"prowjob_start >= '2026-05-10'\"",
            false,
        ),
        ("prowjob_start >= '2026-05-10' OR org = 'a'", false),
        ("(@job = '' OR prowjob_start >= '2026-05-10')", false),
        ("NOT (prowjob_start >= '2026-05-10')", false),
        ("prowjob_start IS NOT NULL AND prowjob_start != '2026-05-10'", false),
        ("prowjob_start >= prowjob_completion", false),
        ("prowjob_start >= (SELECT DATETIME '2026-05-10')", false),
        ("EXTRACT(HOUR FROM prowjob_start) = 3", false),
    ] {
        assert_eq!(
            checks(&format!("SELECT org FROM $R r WHERE {filter}")),
            if counts { "" } else { "partition_filter" },
            "{filter}"
        );
    }
}

#[test]
fn each_table_of_a_join_or_a_subquery_needs_its_own_filter() {
    let since = "prowjob_start >= '2026-05-10'";
    for (sql, refused) in [
        (format!("SELECT 1 FROM $R r JOIN $L l USING (prowjob_build_id) WHERE r.{since}"), 1),
        (format!("SELECT 1 FROM $R r LEFT JOIN $L l ON l.{since} WHERE r.{since}"), 0),
        (format!("SELECT 1 FROM $R r LEFT JOIN $L l ON l.{since} AND r.{since}"), 1),
        (format!("SELECT 1 FROM $R r FULL JOIN $L l ON l.{since} AND r.{since}"), 2),
        (format!("SELECT 1 FROM $R r WHERE {since} AND NOT EXISTS (SELECT 1 FROM $L WHERE r.{since})"), 1),
        (format!("SELECT (SELECT MAX(label) FROM $L) FROM $R WHERE {since} UNION ALL SELECT org FROM $R"), 2),
        (format!("WITH jobs AS (SELECT * FROM $R) SELECT 1 FROM jobs WHERE {since}"), 1),
        (format!("SELECT 1 FROM $R WHERE {since} ORDER BY ARRAY_LENGTH(ARRAY(SELECT label FROM $L))"), 1),
        ("SELECT * FROM $R PIVOT (COUNT(*) FOR org IN ('a'))".into(), 1),
        ("SELECT 1 FROM openshift-gce-devel.ci_analysis_us.jobs, `openshift-gce-devel`.`ci_analysis_qe`.jobs".into(), 2),
    ] {
        assert_eq!(checks(&sql).matches("partition_filter").count(), refused, "{sql}");
    }
}

#[test]
fn a_legacy_column_is_followed_through_aliases_and_a_namesake_is_not_mistaken_for_it() {
    for (sql, expected) in [
        ("SELECT test_name FROM $J WHERE $OK AND LOWER(platform) = 'aws'", "legacy_column"),
        ("SELECT arch AS a, MAX(test_name) FROM $J WHERE $OK GROUP BY 1", "legacy_column"),
        ("SELECT arch, MAX(test_name) FROM $J WHERE $OK GROUP BY ALL", "legacy_column"),
        (
            "WITH t AS (SELECT test_name, network AS n FROM $J WHERE $OK) SELECT test_name FROM t WHERE n = 'ovn'",
            "legacy_column",
        ),
        ("SELECT DISTINCT platform, test_name FROM $J WHERE $OK", "legacy_column"),
        (
            "SELECT COUNTIF(arch = 'arm64') FROM $J WHERE $OK GROUP BY file_path, test_name",
            "legacy_column",
        ),
        ("SELECT platform, test_name FROM $J WHERE $OK", ""),
        ("SELECT test_id AS platform FROM $J WHERE $OK GROUP BY platform", ""),
        (
            "SELECT test_id FROM $J, (SELECT 'aws' AS platform) v WHERE $OK AND v.platform = 'aws'",
            "",
        ),
    ] {
        assert_eq!(checks(sql), expected, "{sql}");
    }
}

#[test]
fn counting_warns_until_one_try_of_each_test_is_kept() {
    let rank = "ROW_NUMBER() OVER (PARTITION BY file_path, test_name, testsuite ORDER BY flake_count DESC)";
    for (sql, expected) in [
        ("SELECT SUM(success_val) FROM $J WHERE $OK".into(), "retries"),
        (format!("WITH t AS (SELECT *, {rank} AS rn FROM $J WHERE $OK) SELECT COUNT(*) FROM t"), "retries"),
        (format!("WITH t AS (SELECT *, {rank} AS rn FROM $J WHERE $OK) SELECT COUNT(*) FROM t WHERE rn = 1"), ""),
        (format!("SELECT COUNTIF(success) FROM (SELECT * FROM $J WHERE $OK QUALIFY {rank} = 1)"), ""),
        ("SELECT SUM(ok) FROM (SELECT MAX(success_val) AS ok FROM $J WHERE $OK GROUP BY file_path, testsuite, test_name)".into(), ""),
        ("SELECT COUNT(DISTINCT test_name) FROM $J WHERE $OK".into(), ""),
    ] {
        assert_eq!(checks(&sql), expected, "{sql}");
    }
}

#[test]
fn each_lesser_check_fires_on_its_own_habit() {
    for (sql, expected) in [
        ("SELECT test_id FROM $J WHERE modified_time >= @since", "release_filter"),
        ("SELECT * FROM (SELECT * FROM $J WHERE $OK)", "select_star"),
        ("SELECT test_id FROM (SELECT * FROM $J WHERE $OK)", ""),
        ("SELECT test_id FROM $J WHERE $OK AND test_name LIKE '%etcd%'", "test_name_like"),
        (
            "SELECT test_id FROM $J WHERE release = '4.22' AND modified_time >= '2026-05-07'",
            "long_range",
        ),
        ("SELECT test_id FROM $J WHERE release = '4.22' AND modified_time >= '2026-05-08'", ""),
        (
            "SELECT test_id FROM $J WHERE release = '4.22' AND modified_time < '2026-05-08'",
            "first_day",
        ),
        ("SELECT test_id FROM $J WHERE $OK AND modified_time < '2026-05-02'", "empty_range"),
        ("SELECT DISTINCT prowjob_name FROM $J WHERE $OK", "jobs_would_do"),
        ("SELECT job_name FROM ci_analysis_us.job_variants", "project"),
    ] {
        assert_eq!(checks(sql), expected, "{sql}");
    }
}

#[test]
fn a_remark_points_at_its_cause_and_other_tables_go_by_their_metadata() {
    let sql = "SELECT 'é'\nFROM shop.sales.orders";
    let query = parsed(sql);
    let with =
        |partitioning| query.check(&query.tables().into_iter().zip([partitioning]).collect());
    let refusal = &with(Partitioning::By(vec!["placed".into()]))[0];
    assert_eq!((refusal.position, refusal.fix.contains("placed")), (Some(16), true));
    assert_eq!(with(Partitioning::None), []);
    assert_eq!(with(Partitioning::Unknown("denied".into()))[0].check, "unchecked");
}

#[test]
fn only_one_select_is_accepted_even_where_the_parser_is_lost() {
    let parse = |sql| {
        GoogleSql::parse(sql, &Bindings::new(), driftbook_model::Time::now(), &OpenShift)
            .map(|parsed| parsed.is_ok())
    };
    for sql in [
        "DELETE FROM a.b WHERE TRUE",
        "SELECT 1; DROP TABLE a.b",
        "WITH t AS (SELECT 1) INSERT INTO a.b SELECT 1",
        "EXPORT ?? DATA",
        "SELECT ?? ); CALL x()",
        "",
    ] {
        assert!(parse(sql).is_err(), "{sql}");
    }
    assert_eq!(
        (parse("/* a; */ (SELECT ';');"), parse("SELECT a FROM FROM ((")),
        (Ok(true), Ok(false))
    );
}

#[test]
fn a_portion_has_the_days_the_filters_and_the_columns_that_are_read() {
    let portion = |sql| portions(&parsed(sql)).unwrap().remove(0);
    let read = portion(
        "SELECT test_id FROM (SELECT * FROM $J WHERE modified_time >= DATETIME(@since) AND modified_time < DATE_ADD(@since, INTERVAL 2 DAY)
         AND release IN ('4.21', '4.22') AND (@job = '' OR prowjob_name = @job) AND (@test = '' OR test_name = @test))",
    );
    assert_eq!(
        read.days.map(|(first, last)| format!("{first} {last}")).unwrap(),
        "2026-05-10 2026-05-11"
    );
    assert_eq!(
        (read.only, read.detail),
        ([vec!["4.21".into(), "4.22".into()], vec!["e2e".to_owned()], vec![]], Detail::Rows)
    );
    assert_eq!(
        portion("SELECT test_id FROM $J WHERE $OK ORDER BY failure_message").detail,
        Detail::Messages
    );
    assert_eq!(
        portion("SELECT COUNT(*) FROM (SELECT DISTINCT * FROM $J WHERE $OK)").detail,
        Detail::All
    );
}

#[test]
fn a_range_is_narrowed_by_its_parameter_or_else_in_the_sql() {
    let by_parameter =
        parsed("SELECT org FROM $R WHERE prowjob_start >= DATETIME(@since)").narrowed(0.5).unwrap();
    assert_eq!((by_parameter.bindings["since"].value(), by_parameter.days), ("2026-05-13", 3));
    let in_sql = parsed("SELECT org FROM $R WHERE prowjob_start >= DATETIME('2026-04-01')")
        .narrowed(0.0)
        .unwrap();
    assert!(in_sql.sql.ends_with("prowjob_start >= '2026-05-15'"), "{}", in_sql.sql);
}

#[test]
fn parameters_are_found_outside_strings_and_comments_and_errors_map_back() {
    let text = SqlText::new("SELECT 'é@no', \"@no\", a<@one -- @no\n, @two, oops", Engine::Local);
    let rewritten = text.for_duckdb();
    assert_eq!(
        rewritten.sql,
        "SELECT 'é@no', \"@no\", a<getvariable('one') -- @no\n, getvariable('two'), oops"
    );
    assert_eq!(rewritten.original_position(rewritten.sql.chars().count() - 4), 44);
}

#[test]
fn only_a_choice_is_written_in_as_a_dataset() {
    let text = SqlText::new("SELECT @set FROM `p.@set.t`", Engine::BigQuery);
    let with = |kind, value| {
        text.with_datasets(&Bindings::from([("set".into(), Binding::one(kind, value))]))
    };
    assert_eq!(with(ValueType::Choice, "qe").unwrap(), "SELECT @set FROM `p.qe.t`");
    assert!(with(ValueType::String, "qe").is_err() && with(ValueType::Choice, "a`b").is_err());
}
