//! Files whose misreading would let a regression pass.

use std::fs;

use serde_json::{Value, json};

use crate::{
    corpus::corpus,
    samples::junit,
    stand_in::ci_services::zipped,
    workspace::{Workspace, column},
};

/// `adds` fails in the project `broken`. `signs in` runs in Chromium alone.
fn playwright(projects: &[&str], broken: &str) -> String {
    let suite = |project: &&str| {
        let failure = if *project == broken { "<failure/>" } else { "" };
        let only = if *project == "chromium" { r#"<testcase name="signs in"/>"# } else { "" };
        format!(
            r#"<testsuite name="cart.spec.ts" hostname="{project}"><testcase name="adds">{failure}</testcase>{only}</testsuite>"#
        )
    };
    format!(r#"<testsuites id="">{}</testsuites>"#, projects.iter().map(suite).collect::<String>())
}

#[test]
fn a_test_that_breaks_in_one_browser_fails_the_gate_however_the_job_was_sharded() {
    let workspace = Workspace::new();
    for (side, broken) in [("base", ""), ("new", "webkit")] {
        workspace.write(format!("{side}.xml"), playwright(&["chromium", "webkit"], broken));
        for project in ["chromium", "webkit"] {
            workspace.write(format!("{side}/{project}.xml"), playwright(&[project], broken));
        }
    }
    for sides in ["base.xml new.xml", "base new", "base.xml new"] {
        let findings = workspace.json(&format!("compare {sides}"))["findings"].take();
        assert_eq!(column(&findings, "subject"), json!(["cart.spec.ts › [webkit] adds"]));
        workspace.line(&format!("compare {sides} --fail-on warning")).exits(1);
    }
}

#[test]
fn the_names_of_a_sharded_run_outlast_a_rebuild() {
    for line in ["import new --commit abc1234", "compare base.xml new --save"] {
        let workspace = Workspace::new();
        workspace.write("base.xml", playwright(&["chromium", "webkit"], ""));
        for project in ["chromium", "webkit"] {
            workspace.write(format!("new/{project}.xml"), playwright(&[project], "webkit"));
        }
        workspace.line(line).exits(0);
        let names =
            || column(&workspace.sql("SELECT DISTINCT test FROM test_results ORDER BY 1"), "test");
        let expected = json!(["[chromium] adds", "[webkit] adds", "signs in"]);
        assert_eq!(names(), expected);
        fs::remove_file(workspace.root().join(".driftbook/store.duckdb")).unwrap();
        assert_eq!(names(), expected);
    }
}

#[test]
fn a_run_that_its_time_stamp_cannot_date_says_so_unless_a_flag_dates_it() {
    let workspace = Workspace::new();
    workspace.write(
        "a.xml",
        r#"<testsuite timestamp="0001-01-01T00:00:00"><testcase name="t"/></testsuite>"#,
    );
    workspace.line("import a.xml").exits(0).says("0001-01-01T00:00:00").says("--time");
    assert_eq!(workspace.json("import a.xml --time 2026-05-18")["warnings"], json!([]));
}

#[test]
fn a_named_archive_must_hold_a_result() {
    let workspace = Workspace::new();
    let notes = || ("notes.md", "# Notes\n".to_owned());
    for (files, status, said) in [
        (vec![], 2, "it holds no result"),
        (vec![notes(), ("todo.md", "# To do\n".into())], 2, "it holds no result, among 2 files"),
        (vec![("perf.data", "PERFILE2".repeat(20))], 2, "convert it with"),
        (vec![notes()], 2, "in/job.zip/notes.md"),
        (vec![("a.xml", "<testsuite><testcase".into()), notes()], 2, "in/job.zip/a.xml, line 1"),
        (vec![("a.xml", junit(&[("adds", true)])), notes()], 0, "Imported 1 run."),
    ] {
        workspace.write("in/job.zip", zipped(&files));
        workspace.line("import in/job.zip").exits(status).says(said);
    }
    workspace.write("in/job.zip", zipped(&[notes()]));
    workspace.line("import in").exits(0).says("Skipped, with no results in them: 1 file.");
}

#[test]
#[ignore = "needs the corpus"]
fn every_fault_of_the_corpus_gives_its_value() {
    let table = fs::read_to_string(corpus("faults/expected.tsv")).unwrap();
    let rows: Vec<_> = table.lines().filter(|line| !line.starts_with('#')).skip(1).collect();
    let wrong = |row: &&str| {
        let [file, sql, expected] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        let workspace = Workspace::new();
        let import = workspace.run(&["import", corpus("faults").join(file).to_str().unwrap()]);
        let found = workspace.value(sql);
        let is_right = match &found {
            Value::String(text) => text == expected,
            Value::Number(number) => number.as_f64() == expected.parse().ok(),
            other => expected.parse().is_ok_and(|truth: bool| *other == truth),
        };
        (import.status != 0 || !is_right)
            .then(|| format!("{file}: {found}, not {expected}. {}", import.err))
    };
    assert!(!rows.is_empty());
    assert_eq!(rows.iter().filter_map(wrong).collect::<Vec<_>>(), [""; 0]);
}

/// The numbers are those of each producer's own summary, and of Python's `xml.etree` on its elements.
#[test]
#[ignore = "needs the corpus"]
fn each_further_test_report_of_the_corpus_has_its_counts() {
    for (file, outcomes, seconds) in [
        ("junit-playwright.xml", "14 2 0 0", 25.434),
        ("nunit3.xml", "13 5 0 5", 0.153364),
        ("xunit.xml", "3 3 0 0", 257.8247942),
        ("testng-retries.xml", "4 2 0 0", 1351.762),
        ("gotest-bench.jsonl", "9 0 0 0", 0.0),
    ] {
        let workspace = Workspace::new();
        workspace.run(&["import", corpus("more-formats").join(file).to_str().unwrap()]).exits(0);
        let counts = ["pass", "fail", "flake", "skip"]
            .map(|own| format!("count(*) FILTER (outcome = '{own}')"));
        let sql = format!("SELECT concat_ws(' ', {}) FROM test_results", counts.join(", "));
        assert_eq!(workspace.value(&sql), outcomes, "{file}");
        let total = workspace.value("SELECT sum(duration_s) FROM test_cases").as_f64().unwrap();
        assert!((total - seconds).abs() < 1e-6, "{file}: {total}");
        if file.starts_with("gotest") {
            let sql = "SELECT round(value * 1e9, 2) AS ns FROM benchmark_samples WHERE metric = 'time' ORDER BY 1";
            assert_eq!(column(&workspace.sql(sql), "ns"), json!([32.22, 37.51, 424.7, 613.1]));
        }
    }
}
