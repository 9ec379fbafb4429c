//! Histories that go on under other names, and comparisons that lack a part.

use serde_json::{Value, json};

use crate::{
    samples::{hash, noon},
    workspace::{Workspace, column},
};

fn wobble(day: usize) -> f64 {
    1.0 + (day * 7 % 11) as f64 / 2000.0
}

fn published(tool: &str, benches: impl Fn(usize) -> Value) -> Workspace {
    let entry = |day| json!({"commit": {"id": hash(day)}, "date": noon(day) * 1000, "tool": tool, "benches": benches(day)});
    let file = json!({"lastUpdate": 1, "repoUrl": "https://example.com/shop/cart", "entries": {"Benchmark": Vec::from_iter((0..20).map(entry))}});
    let workspace = Workspace::new();
    workspace.write("data.js", format!("window.BENCHMARK_DATA = {file}"));
    workspace.line("import data.js --branch main").exits(0);
    workspace
}

fn go(lines: &[(&str, f64)]) -> String {
    let lines = lines.iter().map(|(name, time)| format!("Benchmark{name}-4 100 {time} ns/op\n"));
    ["goos: linux\npkg: example.com/cart\n".into()].into_iter().chain(lines).collect()
}

fn of_go() -> Workspace {
    let bench =
        |name: &str, day| json!({"name": name, "value": 100.0 * wobble(day), "unit": "ns/op"});
    published("go", |day| json!([bench("BenchmarkParse", day), bench("BenchmarkSort", day)]))
}

fn import_days(workspace: &Workspace, days: std::ops::Range<usize>, name: &str, time: f64) {
    for day in days.clone() {
        let date =
            driftbook_workbench::Time::from_micros(noon(day) as i64 * 1_000_000).unwrap().day();
        workspace.write(
            format!("r{}/{date}-{}.txt", days.start, hash(day)),
            go(&[(name, time * wobble(day)), ("Sort", 100.0 * wobble(day))]),
        );
    }
    workspace.line(&format!("import r{} --branch main", days.start)).exits(0);
}

#[test]
fn a_published_history_goes_on_with_the_harnesss_own_output() {
    let workspace = of_go();
    workspace.write("bench.txt", go(&[("Parse", 130.0), ("Sort", 100.0)]));
    let gate = "compare bench.txt --history main --fail-on warning --strict";
    workspace.line(gate).exits(1).says("Compared 2 benchmark metrics: 1 regression");

    import_days(&workspace, 20..24, "Parse", 130.0);
    let findings = workspace.json("scan")["findings"].take();
    assert_eq!(column(&findings, "subject"), json!(["example.com/cart.BenchmarkParse-4"]));
    assert_eq!(findings[0]["at"]["range"], json!({"from": hash(19), "to": hash(20)}));
    workspace.line(gate).exits(0);
}

#[test]
fn each_number_of_cpus_goes_on_from_its_own_published_history() {
    let bench = |time: f64, procs| json!({"name": "BenchmarkPut", "value": time, "unit": "ns/op", "extra": format!("9 times{procs}")});
    let workspace = published("go", |day| {
        json!([bench(400.0 * wobble(day), ""), bench(100.0 * wobble(day), "\n4 procs")])
    });
    workspace.write("bench.txt", "BenchmarkPut 9 400 ns/op\nBenchmarkPut-4 9 130 ns/op\n");
    let gate = "compare bench.txt --history main --fail-on warning --strict";
    workspace.line(gate).exits(1).says("Compared 2 benchmark metrics: 1 regression");
}

#[test]
fn a_history_whose_numbers_of_cpus_were_pooled_is_replaced_and_not_doubled() {
    let bench = |time: f64, procs| json!({"name": "BenchmarkPut", "value": time, "unit": "ns/op", "extra": procs});
    let workspace = published("go", |day| {
        json!([bench(400.0 * wobble(day), "1 cpus"), bench(100.0, "4 cpus")])
    });
    workspace.write("data.js", workspace.read("data.js").replace(" cpus", " procs"));
    workspace
        .line("import data.js --branch main")
        .exits(0)
        .says("Replaced an earlier version: 20 runs");
    assert_eq!(workspace.count_runs(), 20);
}

#[test]
fn pytests_times_are_judged_against_its_published_rates() {
    let name = "bench.py::test_parse";
    let workspace = published(
        "pytest",
        |day| json!([{"name": name, "value": 1000.0 * wobble(day), "unit": "iter/sec"}]),
    );
    for (seconds, status) in [(0.001, 0), (0.0013, 1)] {
        let stats = json!({"rounds": 2, "data": [seconds, seconds]});
        workspace.write("out.json", json!({"machine_info": {}, "commit_info": {}, "benchmarks": [{"fullname": name, "stats": stats}]}).to_string());
        workspace.line("compare out.json --history main --fail-on warning --strict").exits(status);
    }
}

#[test]
fn a_rule_joins_a_renamed_benchmark_to_its_past() {
    let workspace = Workspace::new();
    import_days(&workspace, 0..12, "Parse", 100.0);
    workspace.write("bench.txt", go(&[("Decode", 130.0), ("Sort", 100.0)]));
    let gate = "compare bench.txt --history main --fail-on warning";
    workspace.line(gate).exits(0).says("Missing from bench.txt: 1 benchmark.");
    workspace.line("rule Decode --was Parse").exits(0);
    workspace.line(gate).exits(1);

    import_days(&workspace, 12..16, "Decode", 130.0);
    assert_eq!(column(&workspace.findings(), "title"), json!(["Decode-4"]));
    workspace.line("rule Decode --was Parse --remove").exits(0);
    assert_eq!(workspace.findings(), json!([]));
}

#[test]
fn a_change_of_unit_is_said_to_split_a_series() {
    let bench = |day| json!([{"name": "load", "value": wobble(day), "unit": if day < 10 { "ms" } else { "ops/s" }}]);
    published("customSmallerIsBetter", bench)
        .line("scan")
        .exits(0)
        .says("Benchmark.load changed its unit from s to ops/s");
}

#[test]
fn what_a_comparison_lacks_is_said_first_and_only_strict_fails_for_it() {
    let workspace = of_go();
    workspace.write("half.txt", go(&[("Parse", 100.0)]));
    workspace.write("zeros.txt", go(&[("Parse", 0.0), ("Sort", 0.0)]));
    for (file, start) in [
        ("half.txt", "Missing from half.txt: 1 benchmark."),
        ("zeros.txt", "2 benchmarks took no time at all"),
    ] {
        let gate = format!("compare {file} --history main --fail-on warning");
        let report = workspace.json(&gate);
        assert!(report["summary"].as_str().unwrap().starts_with(start), "{report}");
        assert!(!report["findings"].to_string().contains(r#""change":"improvement""#));
        workspace.line(&format!("{gate} --strict")).exits(2).says(start);
    }
    assert_eq!(
        column(&workspace.json("compare half.txt --history main")["removed"], "subject"),
        json!(["Benchmark.BenchmarkSort"])
    );

    workspace.write("other.txt", go(&[("Parse", 101.0)]));
    workspace.line("compare half.txt other.txt --fail-on warning").exits(0);
    workspace
        .line("compare half.txt other.txt --fail-on warning --strict")
        .exits(2)
        .says("Too few samples");
    workspace.line("scan --fail-on warning --strict").exits(0);
    let empty = Workspace::new();
    empty.line("scan --fail-on warning").exits(0);
    empty.line("scan --fail-on warning --strict").exits(2);
}

#[test]
fn a_name_mentions_nobody_and_reorders_nothing_in_any_report() {
    let name = "ask @team \u{1b}[31m\u{202e}red";
    let workspace = published(
        "customSmallerIsBetter",
        |day| json!([{"name": name, "value": wobble(day) * if day < 10 { 1.0 } else { 2.0 }, "unit": "ms"}]),
    );
    let id = workspace.findings()[0]["id"].as_str().unwrap().to_owned();
    workspace.line(&format!("notebook new why --finding {id}")).exits(0);
    workspace.line("notebook export why --to why.html").exits(0);
    workspace.line("trend ask --svg trend.svg").exits(0);
    let markdown = workspace.line("scan --format md").out;
    assert!(markdown.contains("team") && !markdown.contains("@team"), "{markdown}");
    for text in [
        markdown,
        workspace.line("scan").out,
        workspace.read("why.html"),
        workspace.read("trend.svg"),
    ] {
        assert!(!text.contains(['\u{1b}', '\u{202e}']) && !text.contains("&#27;"), "{text}");
    }
}
