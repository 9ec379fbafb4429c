//! Go's results among other output, and as github-action-benchmark publishes them.
#![allow(clippy::unwrap_used)]

use driftbook_formats::{Detection, Parsed, read};
use driftbook_model::{Measurements, Series};
use serde_json::{Value, json};

fn parse(text: &str) -> Parsed {
    match read(text.as_bytes(), Detection::Strict) {
        Ok(found) => found.expect("it is recognised").1,
        Err(broken) => panic!("{}", broken.fault.in_file("sample")),
    }
}

fn series(parsed: &Parsed) -> impl Iterator<Item = &Series> {
    parsed.runs.iter().flat_map(|run| match &run.data {
        Measurements::Benchmarks(all) => all.as_slice(),
        _ => &[],
    })
}

/// Each benchmark's times, in nanoseconds.
fn times(parsed: &Parsed) -> Vec<String> {
    let line = |own: &Series| {
        let values: Vec<_> = own.values.iter().map(|value| (value * 1e9).round()).collect();
        format!("{} {values:?}", own.measure.benchmark)
    };
    series(parsed).filter(|own| own.measure.metric == "time").map(line).collect()
}

#[test]
fn a_result_is_found_whatever_its_benchmark_printed() {
    for log in [
        "BenchmarkA-8 \t2026/03/01 10:00:00 warm\nlevel: info\n     100\t  5 ns/op\t 8 B/op\n",
        "BenchmarkA-8 \t\nBenchmarkA\n     100\t  5 ns/op\n",
        "BenchmarkA-8 \t100 rows loaded\n     100\t  5 ns/op\n",
        "BenchmarkA-8 \tstart\nBenchmarkA started\nBenchmarkA: warm\n7\t9 rows\n     100\t  5 ns/op\n",
        "BenchmarkA-8 \t......     100\t  5 ns/op\n",
        "BenchmarkA-8 \twarm\n...1000000000\t  5 ns/op\n",
        "...BenchmarkA-8 \t     100\t  5 ns/op\n",
        "BenchmarkA-8    warm\n     100    5 ns/op\n",
        "BenchmarkA\nwarm\nBenchmarkA-8 \t     100\t  5 ns/op\n# BenchmarkA-8 \t 100\t 9 ns/op\n",
        "\x1b[32mBenchmarkA-8\x1b[0m \t100\t\x1b[33m5 ns/op\x1b[0m\n",
    ] {
        let plain = format!("pkg: m\n{log}BenchmarkB-8 \t100\t6 ns/op\nPASS\n");
        let stamped = plain.lines().map(|line| format!("2026-03-01T10:00:00.1234567Z {line}\n"));
        for text in [stamped.collect(), plain] {
            let parsed = parse(&text);
            assert_eq!(times(&parsed), ["m.BenchmarkA-8 [5.0]", "m.BenchmarkB-8 [6.0]"], "{text}");
            assert_eq!(parsed.warnings, [""; 0], "{text}");
        }
    }
}

#[test]
fn figures_never_go_to_a_benchmark_that_ended_without_any() {
    let parsed = parse(
        "pkg: m\nBenchmarkA \twarm\n--- FAIL: BenchmarkA\nBenchmarkB \t\nBenchmarkB is warm\n100\t6 ns/op\n100\t7 ns/op\n",
    );
    assert_eq!(times(&parsed), ["m.BenchmarkB [6.0]"]);
    assert_eq!(
        parsed.warnings[0],
        "left out 2 results that other output cut into, the first on line 2"
    );
}

#[test]
fn source_code_that_quotes_a_result_is_none() {
    let source = "package m\n\n// BenchmarkA-8 \t100\t5 ns/op\nfunc BenchmarkA(b *testing.B) {}\n";
    assert!(matches!(read(source.as_bytes(), Detection::Strict), Ok(None)));
}

#[test]
fn an_older_go_prints_benchmarks_under_the_last_tests_name() {
    let event = |action, output| {
        json!({"Action": action, "Package": "m", "Test": "TestA", "Output": output}).to_string()
    };
    let parsed = parse(
        &[
            event("run", ""),
            event("output", "BenchmarkFixture-8 \t1\t9 ns/op\n"),
            event("output", "--- PASS: TestA (0.00s)\n"),
            event("output", "pkg: m\n"),
            event("output", "BenchmarkA-8 \t"),
            event("output", "100\t5 ns/op\n"),
            event("output", "BenchmarkB-8 \tpanic\n"),
            event("pass", ""),
        ]
        .join("\n"),
    );
    assert_eq!(times(&parsed), ["m.BenchmarkA-8 [5.0]"]);
    assert_eq!(parsed.runs[0].data.items(), 1);
    assert_eq!(
        parsed.warnings,
        ["left out 1 result that other output cut into, the first on line 7"]
    );
}

fn published(tool: &str, benches: Value) -> Parsed {
    let entry = json!({"date": 1_779_096_600_000_i64, "tool": tool, "benches": benches});
    parse(&format!("window.BENCHMARK_DATA = {}", json!({"entries": {"s": [entry]}})))
}

#[test]
fn a_custom_tools_direction_counts_before_the_units() {
    for (tool, unit, higher) in [
        ("customSmallerIsBetter", "req/s", false),
        ("customBiggerIsBetter", "ms", true),
        ("jmh", "ops/s", true),
        ("go", "points", false),
    ] {
        let parsed = published(tool, json!([{"name": "a", "value": 2, "unit": unit}]));
        assert_eq!(series(&parsed).next().unwrap().higher_is_better, Some(higher), "{tool}");
    }
}

#[test]
fn only_a_benchmark_that_ran_with_several_numbers_of_cpus_is_named_for_them() {
    let bench = |name, value, procs| json!({"name": name, "value": value, "unit": "ns/op", "extra": format!("9 times{procs}")});
    let benches = json!([
        bench("BenchmarkA (m)", 8, ""),
        bench("BenchmarkA (m)", 4, "\n2 procs"),
        bench("BenchmarkB", 5, "\n2 procs"),
        bench("BenchmarkB", 6, "\n2 procs"),
    ]);
    assert_eq!(
        times(&published("go", benches)),
        ["s.BenchmarkA-1 (m) [8.0]", "s.BenchmarkA-2 (m) [4.0]", "s.BenchmarkB [5.0, 6.0]"]
    );
}
