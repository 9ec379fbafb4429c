//! What a file says of the commit that it measured, and of the machine that it ran on.
#![allow(clippy::unwrap_used)]

use driftbook_formats::{Detection, ParseOptions, ParsedRun, Role, TableOptions, read, read_with};
use driftbook_model::{Commit, Machine};

fn runs(text: &str) -> Vec<ParsedRun> {
    match read(text.as_bytes(), Detection::Lenient) {
        Ok(found) => found.expect("it is recognised").1.runs,
        Err(broken) => panic!("{}", broken.fault.in_file("sample")),
    }
}

/// As `cpu|cores|system|host`, for each run.
fn machines(text: &str) -> Vec<String> {
    let describe = |run: ParsedRun| {
        let Machine { cpu, cores, system, host } = run.machine;
        [cpu, cores.map(|cores| cores.to_string()), system, host]
            .map(Option::unwrap_or_default)
            .join("|")
    };
    runs(text).into_iter().map(describe).collect()
}

const DATA_JS: &str = r#"window.BENCHMARK_DATA = {"entries": {"s": [
  {"commit": {"id": "c2", "message": "Cache prices\n\nIt was slow.", "timestamp": "2026-05-18T11:30:00+02:00",
              "author": {"name": "Ada", "username": "ada1"}, "committer": {"name": "GitHub"},
              "url": "https://example.com/c2", "parents": [{"sha": "c0"}, "c1"]},
   "date": 1779096700000, "tool": "go", "benches": [{"name": "a", "value": 2, "unit": "ns/op", "extra": "9 times\n4 procs"}]},
  {"commit": {"id": "c3", "author": {"username": "bob"}},
   "date": 1779096800000, "tool": "cargo", "benches": [{"name": "a", "value": 2, "unit": "ns", "extra": "4 procs"}]},
  {"date": 1779096900000, "tool": "go", "benches": [{"name": "a", "value": 2, "unit": "ns/op"}]}]}}"#;

#[test]
fn a_history_describes_each_of_its_commits() {
    let whole = Commit {
        id: "c2".into(),
        parents: Some(vec!["c0".into(), "c1".into()]),
        time: "2026-05-18T09:30:00Z".parse().ok(),
        subject: Some("Cache prices".into()),
        author: Some("Ada".into()),
        url: Some("https://example.com/c2".into()),
    };
    let bare = Commit { author: Some("bob".into()), ..Commit::named("c3") };
    let commits: Vec<_> = runs(DATA_JS).into_iter().map(|run| run.commit).collect();
    assert_eq!(commits, [Some(whole), Some(bare), None]);
    assert_eq!(machines(DATA_JS), ["|4||", "|||", "|||"]);
}

#[test]
fn a_table_gives_a_commits_subject_and_author_and_never_a_host() {
    let table = "commit,Commit message,author,host,parse (ms)\nc1,Cache prices,Ada,box,3\n";
    let run = runs(table).remove(0);
    let by_ada = Commit { author: Some("Ada".into()), ..Commit::named("c1") };
    assert_eq!(run.commit, Some(Commit { subject: Some("Cache prices".into()), ..by_ada }));
    assert_eq!((run.machine, run.tags["host"].as_str()), (Machine::default(), "box"));

    let columns = ["commit message", "author"].map(|name| (name.into(), Role::Ignore)).into();
    let ignoring = TableOptions { columns, ..TableOptions::default() };
    let options = ParseOptions { table: Some(&ignoring), ..ParseOptions::default() };
    let (_, parsed) =
        read_with(table.as_bytes(), options, Detection::Lenient).ok().flatten().unwrap();
    assert_eq!(parsed.runs[0].commit, None);
}

#[test]
fn go_tells_its_cores_only_where_every_benchmark_had_as_many() {
    let text = "goos: linux\ncpu: EPYC 7763\nBenchmarkA-4 1 3 ns/op\nBenchmarkB/n-10-4 1 3 ns/op\n\
                goos: darwin\ncpu: M3\nBenchmarkA 1 3 ns/op\nBenchmarkA-2 1 3 ns/op\n";
    assert_eq!(machines(text), ["EPYC 7763|4|linux|", "M3||darwin|"]);
}

#[test]
fn each_harness_tells_what_it_knows_of_its_machine() {
    let pytest = |cpu: &str| {
        format!(
            r#"{{"machine_info": {{"node": "box", "system": "Darwin", "cpu": {cpu}}}, "commit_info": {{}},
                "benchmarks": [{{"fullname": "a", "stats": {{"median": 2}}}}]}}"#
        )
    };
    for (text, expected) in [
        (pytest(r#"{"brand_raw": "M3", "count": 12}"#).as_str(), "M3|12|darwin|box"),
        (&pytest(r#"{"brand": "i7", "count": 0}"#), "i7||darwin|box"),
        (&pytest(r#"{"brand": "unknown"}"#), "||darwin|box"),
        (
            r#"{"context": {"host_name": "box", "num_cpus": 2}, "benchmarks": [{"name": "a", "real_time": 2}]}"#,
            "|2||box",
        ),
        (
            r#"{"reportFormat": "CTRF", "results": {"tests": [], "environment": {"osPlatform": "win32"}}}"#,
            "||windows|",
        ),
        (
            r#"{"meta": {"preprocessedProfileVersion": 49, "CPUName": "M3", "logicalCPUs": 12, "oscpu": "macOS 15.6"},
                "threads": [{"samples": {"stack": [0]}, "stringArray": ["f"], "stackTable": {"frame": [0], "prefix": [null]},
                "frameTable": {"func": [0]}, "funcTable": {"name": [0]}}]}"#,
            "M3|12|darwin|",
        ),
        (
            "# hostname : box\n# nrcpus online : 4\n# cpudesc : i5 @ 3.10GHz\napp 1 cycles:\n\t1 f (m)\n",
            "i5 @ 3.10GHz|4|linux|box",
        ),
    ] {
        assert_eq!(machines(text), [expected], "{text}");
    }
}

#[test]
fn a_junit_report_names_a_host_only_where_its_suites_agree_on_one() {
    let system = r#"<properties><property name="os.name" value="Mac OS X"/></properties>"#;
    for (root, hosts, expected) in [
        ("", ["box", "box"], "||darwin|box"),
        ("", ["box", "other"], "||darwin|"),
        ("", ["localhost", "localhost"], "||darwin|"),
        (r#"id="" name="""#, ["chromium", "chromium"], "||darwin|"),
    ] {
        let suites =
            hosts.map(|host| format!(r#"<testsuite hostname="{host}">{system}</testsuite>"#));
        assert_eq!(
            machines(&format!("<testsuites {root}>{}</testsuites>", suites.concat())),
            [expected]
        );
    }
}
