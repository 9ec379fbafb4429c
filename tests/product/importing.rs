use std::{fs, io::Write};

use serde_json::json;

use crate::{
    samples::{folded, go, junit},
    workspace::{Ran, Workspace, column},
};

#[test]
fn a_folder_is_read_by_content_and_a_broken_file_stops_no_other() {
    let workspace = Workspace::new();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(go(&[("Sort", 100.0)]).as_bytes()).unwrap();
    workspace.write("in/a.xml", gzip.finish().unwrap());
    workspace
        .write("in/deep/b.txt", zstd::encode_all(junit(&[("adds", true)]).as_bytes(), 1).unwrap());
    workspace.write("in/c", folded(320));
    workspace.write("in/README.md", "# Results\nThey are from 2026\n");
    workspace.write("in/logo.png", b"\x89PNG\r\n\x1a\n\0\0");
    workspace.write("in/broken.xml", "<testsuite>\n<testcase name=\"a\">\n</testsuite>");

    workspace
        .line("import in")
        .exits(2)
        .says("in/broken.xml, line 3")
        .says("Imported 3 runs.")
        .says("Skipped, with no results in them: 2 files.");
    let stored = workspace.sql("SELECT source, format FROM runs ORDER BY source");
    assert_eq!(column(&stored, "source"), json!(["a.xml", "c", "deep/b.txt"]));
    assert_eq!(column(&stored, "format"), json!(["go", "folded", "junit"]));
}

#[test]
fn the_same_bytes_name_and_flags_add_nothing_wherever_the_folder_lies() {
    let workspace = Workspace::new();
    for folder in ["here", "there"] {
        workspace.write(format!("{folder}/bench.txt"), go(&[("Sort", 100.0)]));
    }
    workspace.line("import here --label one").exits(0).says("Imported 1 run.");
    workspace
        .line("import there --label one")
        .exits(0)
        .says("Imported 0 runs. Already stored: 1 run.");
    workspace.line("import there --label two").exits(0).says("Imported 1 run.");
    assert_eq!(workspace.sql("SELECT count(*) AS n FROM benchmark_samples"), json!([{"n": 20}]));
}

#[test]
fn standard_input_is_imported_with_every_flag() {
    let workspace = Workspace::new();
    let flags = "import - --commit abc123 --commit-time 2026-05-01 --branch main --time 2026-05-02T10:00:00+02:00 --job nightly --tag arch=arm=64";
    let file = fs::File::open(workspace.write("bench", go(&[("Sort", 100.0)]))).unwrap();
    Ran::from(
        workspace.command(&flags.split(' ').collect::<Vec<_>>()).stdin(file).output().unwrap(),
    )
    .exits(0);
    let run = workspace
        .sql("SELECT source, commit_sha, commit_time, branch, started_at, job, tags FROM runs");
    let expected = json!([{
        "source": "stdin", "commit_sha": "abc123", "commit_time": "2026-05-01 00:00:00", "branch": "main",
        "started_at": "2026-05-02 08:00:00", "job": "nightly", "tags": {"arch": "arm=64", "goos": "linux"},
    }]);
    assert_eq!(run, expected);
}

#[test]
fn a_named_file_that_is_no_result_or_is_missing_is_an_error() {
    let workspace = Workspace::new();
    workspace.write("notes.txt", "Dear diary.\n");
    workspace.line("import notes.txt").exits(2).says("notes.txt: it is in no format");
    workspace.line("import absent.txt").exits(2).says("cannot read absent.txt");
    workspace.line("import notes.txt --as yaml").exits(2).says("the formats are");
    assert_eq!(workspace.json("runs"), json!([]));
}

#[test]
fn reports_of_one_job_are_one_run_which_is_partial_until_its_broken_file_is_mended() {
    let workspace = Workspace::new();
    workspace.write("job/a.xml", junit(&[("adds", true)]));
    workspace.write("job/b.xml", "<testsuite><testcase name=");
    workspace.line("import job --commit abc123").exits(2).says("is partial");
    assert_eq!(column(&workspace.json("runs"), "missing_files"), json!([["b.xml"]]));

    workspace.write("job/b.xml", junit(&[("subtracts", false)]));
    workspace.line("import job --commit abc123").exits(0);
    assert_eq!(column(&workspace.json("runs list"), "missing_files"), json!([[]]));
    let results = workspace.sql("SELECT file, outcome FROM test_results ORDER BY file");
    assert_eq!(
        results,
        json!([{"file": "a.xml", "outcome": "pass"}, {"file": "b.xml", "outcome": "fail"}])
    );
}

#[test]
fn commands_that_run_at_once_all_succeed() {
    let workspace = Workspace::new();
    workspace.write("bench.txt", go(&[("Sort", 100.0)]));
    let start = |arguments: &[&str]| workspace.start(arguments);
    let running = ["a", "b", "c", "d"].map(|label| {
        [start(&["import", "bench.txt", "--label", label]), start(&["sql", "FROM runs"])]
    });
    for child in running.into_iter().flatten() {
        Ran::from(child.wait_with_output().unwrap()).exits(0);
    }
    assert_eq!(workspace.sql("SELECT count(*) AS n FROM benchmark_samples"), json!([{"n": 40}]));
}

#[test]
fn the_workspace_is_the_flag_then_the_variable_then_the_nearest_then_the_users_own() {
    let workspace = Workspace::new();
    let deep = workspace.write("deep/er/bench.txt", go(&[("Sort", 100.0)]));
    let import =
        |label: &str| workspace.command(&["import", deep.to_str().unwrap(), "--label", label]);
    for command in [
        import("flag").args(["-w", "flagged"]).env("DRIFTBOOK_WORKSPACE", "named"),
        import("variable").env("DRIFTBOOK_WORKSPACE", "named"),
        import("nearest").current_dir(deep.parent().unwrap()),
        import("own").current_dir(workspace.home()),
    ] {
        Ran::from(command.output().unwrap()).exits(0);
    }
    let labels = |folder: &str| column(&workspace.json(&format!("-w {folder} runs")), "label");
    assert_eq!(
        ["flagged", "named", "."].map(labels),
        [json!(["flag"]), json!(["variable"]), json!(["nearest"])]
    );
    let own = Ran::from(
        workspace
            .command(&["runs", "--format", "json"])
            .current_dir(workspace.home())
            .output()
            .unwrap(),
    );
    assert_eq!(column(&own.json(), "label"), json!(["own"]));
}

#[test]
fn a_go_name_may_go_on_in_lower_case_and_prose_about_benchmarks_is_no_result() {
    let workspace = Workspace::new();
    workspace.write(
        "sizes.txt",
        "Benchmarking 3 packages in ns/op\nBenchmarkminio_text 1 2048 text-bytes\n",
    );
    workspace.line("import sizes.txt").exits(0);
    let samples = workspace.sql("SELECT benchmark, value, unit FROM benchmark_samples");
    assert_eq!(
        samples,
        json!([{"benchmark": "Benchmarkminio_text", "value": 2048.0, "unit": "B"}])
    );
}
