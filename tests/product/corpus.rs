//! Real public files against the values that other tools read from them.
//!
//! The corpus is not part of the project. `./x test` runs these when `DRIFTBOOK_CORPUS` names it.

use std::{
    collections::HashMap,
    env, fs,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};

use crate::workspace::Workspace;

pub fn corpus(path: &str) -> PathBuf {
    Path::new(&env::var_os("DRIFTBOOK_CORPUS").expect("DRIFTBOOK_CORPUS names no corpus"))
        .join(path)
}

type Expected = HashMap<String, String>;

/// Imports the files that `folder` has expected values for, each labelled with its own name.
fn imported(folder: &str) -> (Workspace, Vec<Expected>) {
    let table = fs::read_to_string(corpus(folder).join("expected.tsv")).unwrap();
    let mut lines = table
        .lines()
        .filter(|line| !line.starts_with('#'))
        .map(|line| line.split('\t').map(String::from));
    let header: Vec<_> = lines.next().unwrap().collect();
    let rows = lines.map(|line| header.iter().cloned().zip(line).collect::<Expected>());
    let rows: Vec<_> = rows.collect();
    assert!(!rows.is_empty());

    let workspace = Workspace::new();
    for of_file in rows.chunk_by(|one, other| one["file"] == other["file"]) {
        let file = &of_file[0]["file"];
        workspace
            .run(&[
                "import",
                corpus(folder).join(file).to_str().unwrap(),
                "--label",
                file,
                "--job",
                file,
            ])
            .exits(0);
    }
    (workspace, rows)
}

fn of_file<'a>(records: &'a Value, row: &'a Expected) -> impl Iterator<Item = &'a Value> {
    records.as_array().unwrap().iter().filter(|record| record["label"] == row["file"])
}

fn is_close(found: &Value, expected: &str) -> bool {
    let expected: f64 = expected.parse().unwrap();
    found.as_f64().is_some_and(|found| (found - expected).abs() <= 1e-9 * expected.abs())
}

#[test]
#[ignore = "needs the corpus"]
fn every_junit_file_has_its_counts() {
    let (workspace, rows) = imported("junit");
    let counts = workspace.sql(
        "SELECT label, status, count(*) AS n FROM test_cases JOIN runs USING (run_id) GROUP BY ALL",
    );
    for row in &rows {
        let count = |column: &str| -> u64 {
            let counted = of_file(&counts, row)
                .filter(|record| column == "testcase_elements" || record["status"] == column);
            counted.map(|record| record["n"].as_u64().unwrap()).sum()
        };
        for column in ["testcase_elements", "passed", "failed", "errored", "skipped"] {
            assert_eq!(count(column).to_string(), row[column], "{column} of {}", row["file"]);
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_profile_has_its_total_and_its_top_function() {
    let (workspace, rows) = imported("profiles");
    let tops = workspace.sql(
        "SELECT label, sample_type, unit, any_value(total) AS total, max(self_value) AS top, list(function) AS functions
         FROM (SELECT *, sum(self_value) OVER profile AS total FROM profile_functions
               WINDOW profile AS (PARTITION BY run_id, sample_type, unit)
               QUALIFY self_value = max(self_value) OVER profile) JOIN runs USING (run_id)
         GROUP BY ALL",
    );
    let stacks = workspace.sql("SELECT label, sample_type, unit, sum(value) AS total FROM profile_stacks JOIN runs USING (run_id) GROUP BY ALL");
    for row in &rows {
        let is_type = |record: &&Value| {
            let [name, unit] = ["sample_type", "unit"].map(|field| record[field].as_str().unwrap());
            match row["sample_type"].as_str() {
                "count (second column)" => name == "after",
                "samples" => name == "samples",
                expected => expected == unit || expected == format!("{name}/{unit}"),
            }
        };
        let nothing = json!({"total": 0});
        let [top, summed] =
            [&tops, &stacks].map(|records| of_file(records, row).find(is_type).unwrap_or(&nothing));
        assert!(
            is_close(&top["total"], &row["total"]) && is_close(&summed["total"], &row["total"]),
            "{top} {summed} {row:?}"
        );
        if row["top_self_function"] != "-" {
            let is_top = |name: &str| top["functions"].as_array().unwrap().contains(&name.into());
            assert!(
                is_close(&top["top"], &row["top_self_value"])
                    && row["top_self_function"].split(" | ").all(is_top),
                "{top} {row:?}"
            );
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_benchmark_file_has_its_benchmarks_and_its_median() {
    let (workspace, rows) = imported("benchmarks");
    let medians = workspace.sql(
        "SELECT label, scope, name, metric, unit, median(value) AS median, count(*) AS samples, bool_and(is_summary) AS is_summary,
                count(DISTINCT (scope, name)) OVER (PARTITION BY label) AS benchmarks
         FROM benchmark_samples JOIN runs USING (run_id) GROUP BY label, scope, name, metric, unit",
    );
    for row in &rows {
        let (name, scope) = match (row["format"].as_str(), row["scope"].as_str()) {
            ("jmh", variant) => (format!("{} ({})", row["name"], variant.replace(' ', ", ")), ""),
            (_, scope) => (row["name"].clone(), scope),
        };
        let metric = match row["metric"].as_str() {
            "MB/s" | "primary" if row["unit"] != "s" => "throughput",
            "ns/op" | "ns/iter" | "real_time" | "primary" | "latency" => "time",
            other => other.trim_start_matches('·'),
        };
        let is_it = |record: &&Value| {
            record["name"] == name
                && record["metric"] == metric
                && (scope.is_empty() || record["scope"] == scope)
        };
        let found = of_file(&medians, row).find(is_it).unwrap_or_else(|| panic!("{row:?}"));
        let has_its_samples = if row["samples"] == "0" {
            found["is_summary"] == true && found["samples"] == 1
        } else {
            is_close(&found["samples"], &row["samples"])
        };
        assert!(
            has_its_samples
                && found["unit"] == row["unit"].replace("none", "")
                && ["median", "benchmarks"]
                    .iter()
                    .all(|field| is_close(&found[field], &row[*field])),
            "{found} {row:?}"
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_labelled_changes_of_firefoxs_histories_are_found() {
    let mut table = String::new();
    std::io::Read::read_to_string(
        &mut flate2::read::GzDecoder::new(
            fs::File::open(corpus("change-points/talos/series.csv.gz")).unwrap(),
        ),
        &mut table,
    )
    .unwrap();
    let rows = table.lines().skip(1).map(|line| line.split(',').collect::<Vec<_>>());
    let rows = rows.map(|row| {
        format!(
            "{},{},{},{}\n",
            1_300_000_000 + 60 * row[1].parse::<u64>().unwrap(),
            row[1],
            row[0],
            row[3]
        )
    });
    let workspace = Workspace::new();
    workspace
        .write("talos.csv", format!("time,commit,benchmark,value\n{}", rows.collect::<String>()));
    workspace.line("import talos.csv").exits(0);
    let mut predicted = String::from("series,position\n");
    for finding in workspace.json("scan")["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|finding| finding["kind"] == "step")
    {
        predicted += &format!(
            "{},{}\n",
            finding["subject"].as_str().unwrap(),
            finding["at"]["commit"].as_str().unwrap()
        );
    }
    let mut scorer = std::process::Command::new(corpus("../tools/score-change-points"));
    let scored = scorer
        .arg(corpus("change-points/talos/labels.csv"))
        .arg(workspace.write("predicted.csv", predicted))
        .output()
        .unwrap();
    let scored = String::from_utf8(scored.stdout).unwrap();
    assert!(scored.split(['=', ' ']).nth(3).unwrap().parse::<f64>().unwrap() >= 0.85, "{scored}");
}

#[test]
#[ignore = "needs the corpus"]
fn the_crc_files_differ_and_a_file_does_not_differ_from_itself() {
    let workspace = Workspace::new();
    let [old, new] = ["old", "new"]
        .map(|side| corpus(&format!("benchmarks/go/crc-{side}.txt")).display().to_string());
    let findings = |base: &str, new: &str| {
        workspace.run(&["compare", base, new, "--format", "json"]).exits(0).json()["findings"]
            .clone()
    };
    assert_eq!(findings(&old, &old), json!([]));
    let found = findings(&old, &new);
    let told = |name: &str| {
        let is_it = |finding: &&Value| {
            finding["metric"] == "time" && finding["subject"].as_str().unwrap().contains(name)
        };
        found.as_array().unwrap().iter().find(is_it).map(|finding| {
            ["change", "delta_text"].map(|field| finding[field].as_str().unwrap()).join(" ")
        })
    };
    // Medians from Python's statistics module. SciPy's Mann-Whitney test sees no change in the last.
    assert_eq!(told("IEEE/size=1kB/align=0").as_deref(), Some("improvement -79.0%"));
    assert_eq!(told("Koopman/size=1kB/align=1").as_deref(), Some("regression +9.6%"));
    assert_eq!(told("Castagnoli/size=32kB/align=0"), None);
}

#[test]
#[ignore = "needs the corpus"]
fn profile_pairs_raise_few_false_alarms_and_most_true_regressions_are_named() {
    let table = fs::read_to_string(corpus("profile-pairs/truth.tsv")).unwrap();
    let pairs: Vec<Vec<_>> = table.lines().skip(1).map(|line| line.split('\t').collect()).collect();
    let mut unchanged: Vec<_> = pairs.iter().map(|pair| pair[0]).collect();
    unchanged.sort_unstable();
    unchanged.dedup();
    let (workspace, path) = (Workspace::new(), |file: &str| corpus("profile-pairs").join(file));
    for runs in [1, 5] {
        let (mut false_alarms, mut named) = (0, 0);
        for pair in &pairs {
            let [base, new, truth, function, ..] = pair[..] else { panic!("{pair:?}") };
            let pool = unchanged
                .iter()
                .cycle()
                .skip_while(|file| **file != base)
                .filter(|file| **file != new);
            for (place, file) in pool.take(runs).enumerate() {
                workspace.write(format!("base/{place}"), fs::read(path(file)).unwrap());
            }
            let report = workspace
                .run(&["compare", "base", path(new).to_str().unwrap(), "--format", "json"])
                .exits(0)
                .json();
            let findings = report["findings"].as_array().unwrap().iter();
            let blamed: Vec<_> = findings
                .filter(|finding| finding["change"] == "regression")
                .map(|finding| finding["subject"].as_str().unwrap())
                .collect();
            false_alarms += usize::from(truth == "none" && !blamed.is_empty());
            named += usize::from(truth == "regression" && blamed.contains(&function));
            assert!(function != "*" || blamed.is_empty(), "{blamed:?} in {pair:?}");
        }
        let quiet = pairs.iter().filter(|pair| pair[2] == "none").count();
        assert!(false_alarms * 50 <= quiet, "{false_alarms} false alarms against {runs} runs");
        assert!(runs == 1 || named >= 106, "{named} named");
    }
}
