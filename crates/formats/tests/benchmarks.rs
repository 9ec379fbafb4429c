#![allow(clippy::unwrap_used)]

use driftbook_formats::{
    DateOrder, Decimal, Detection, FORMATS, ParseOptions, Parsed, Role, TableOptions, read_with,
};
use driftbook_model::{Error, Measurements};
use proptest::prelude::*;

const GOOGLE: &str = r#"{"context": {"date": "2026-05-18T09:30:00+02:00", "num_cpus": 2}, "benchmarks": [
  {"name": "a", "run_name": "a", "run_type": "iteration", "real_time": 2, "time_unit": "us", "hits": NaN, "bytes_per_second": 8},
  {"name": "a", "run_name": "a", "run_type": "iteration", "real_time": 4, "time_unit": "us"},
  {"name": "a_median", "run_name": "a", "run_type": "aggregate", "aggregate_name": "median", "real_time": 3, "time_unit": "us"},
  {"name": "NaN_cv", "run_name": "NaN", "run_type": "aggregate", "aggregate_name": "cv", "real_time": 0.1, "time_unit": "ms"},
  {"name": "NaN_median", "run_name": "NaN", "run_type": "aggregate", "aggregate_name": "median", "real_time": 5, "time_unit": "ms"},
  {"name": "c", "run_type": "iteration", "error_occurred": true, "real_time": 0}]}"#;
const CRITERION: &str = "   Compiling x\n{\"reason\":\"group-complete\"}\n{\"reason\":\"benchmark-complete\",\"id\":\"sort/8\",\"unit\":\"ns\",\"iteration_count\":[10,20],\"measured_values\":[100,400]}\n";
const LIBTEST: &str = "test a b ... bench:   1,250.50 ns/iter (+/- 3) = 12 MB/s\ntest loud ... hello\nbench: 7 ns/iter (+/- 0)\ntest c ... FAILED\n";
const HYPERFINE: &str = r#"{"results": [{"command": "x", "mean": 1, "median": 1, "user": 0.5, "times": [2, 0.001, 3], "exit_codes": [0, 1, 0]}]}"#;
const PYTEST: &str = r#"{"machine_info": {}, "commit_info": {"id": "abc", "branch": "main"}, "datetime": "2026-05-18T09:30:00", "benchmarks": [
  {"fullname": "t::a", "stats": {"median": 2, "rounds": 3, "data": [1, 2, 4]}}, {"fullname": "t::b", "stats": {"median": 5, "rounds": 9, "data": [1]}}]}"#;
const JMH: &str = r#"[{"benchmark": "B.a", "mode": "sample", "threads": 2, "params": {"n": "8"},
  "primaryMetric": {"score": 9, "scoreUnit": "ms/op", "rawDataHistogram": [[[[1, 3], [5, 1]], [[4, 2]]]]},
  "secondaryMetrics": {"·gc.alloc.rate": {"score": "NaN", "scoreUnit": "MB/sec", "rawData": [[1]]}}},
  {"benchmark": "B.a", "mode": "thrpt", "primaryMetric": {"score": 3, "scoreUnit": "ops/ms", "rawData": []}}]"#;
const BMF: &str = r#"{"a": [{"parameters": {"n": 1}, "measures": {"latency": {"value": 5}, "hits": {"value": 2}}}]}"#;
const DATA_JS: &str = r#"window.BENCHMARK_DATA = {"entries": {"s": [
  {"commit": {"id": "c1"}, "date": 1779096600000, "tool": "go", "benches": [{"name": "a", "value": 2, "unit": "ns/op\t 3 MB/s"}]},
  {"commit": {"id": "c2"}, "date": 1779096700000, "tool": "go", "benches": [{"name": "a", "value": 2, "unit": "us"}]}]}};"#;
const WIDE: &str =
    "time,commit,parse (ms),hits\n2026-05-13 09:30,c1,1234.5,7\n2026-05-14 09:30,c2,2.25,\n";
const GO_TEST: &str = r#"{"Action":"run","Package":"p","Test":"TestA"}
{"Action":"output","Package":"p","Test":"TestA","Output":"    a_test.go:9: no\n"}
{"Action":"fail","Package":"p","Test":"TestA","Elapsed":0.5}
{"Action":"pass","Package":"p","Test":"TestA"}
{"Action":"run","Package":"q","Test":"TestHangs"}
{"Action":"output","Package":"q","Output":"panic: test timed out\n"}
{"Action":"fail","Package":"q"}
{"Action":"build-output","ImportPath":"r [r.test]","Output":"r.go:1: undefined\n"}
{"Action":"fail","Package":"r","FailedBuild":"r [r.test]"}
{"Action":"output","Package":"s","Test":"BenchmarkB","Output":"BenchmarkB-2 \t"}
{"Action":"output","Package":"s","Test":"BenchmarkB","Output":"10\t5 ns/op\n"}
"#;
const CTRF: &str = r#"{"reportFormat": "CTRF", "results": {"tests": [{"name": "a", "status": "passed", "duration": 1500, "suite": ["x", "y"], "retries": 1},
  {"name": "b", "status": "failed", "duration": 1, "message": "no"}, {"name": "c", "status": "pending", "duration": 0}]}}"#;

fn with(text: &str, table: &TableOptions) -> Result<Parsed, Error> {
    let read = read_with(
        text.as_bytes(),
        ParseOptions { table: Some(table), ..ParseOptions::default() },
        Detection::Lenient,
    );
    Ok(read.map_err(|broken| broken.fault.in_file("sample"))?.expect("it is recognised").1)
}

/// A line for each series or test: `~` marks a summary, and an arrow the better direction.
fn lines(parsed: &Parsed) -> Vec<String> {
    let of_run = |run: &driftbook_formats::ParsedRun| -> Vec<String> {
        let known = [run.metadata.time.map(|time| time.to_minute()), run.metadata.commit.clone()]
            .into_iter()
            .flatten()
            .map(|part| part + " ")
            .collect::<String>();
        match &run.data {
            Measurements::Benchmarks(all) => (all.iter())
                .map(|one| {
                    let (summary, way) = (
                        if one.is_summary { "~" } else { "" },
                        one.higher_is_better.map_or("?", |higher| if higher { "↑" } else { "↓" }),
                    );
                    format!(
                        "{known}{} {} {summary}{:?} {}{way}",
                        one.measure.benchmark, one.measure.metric, one.values, one.measure.unit
                    )
                })
                .collect(),
            Measurements::Tests(reports) => (0..)
                .zip(&reports[0].results)
                .map(|(at, result)| {
                    let first = reports[0].cases.iter().find(|case| case.test == at).unwrap();
                    format!(
                        "{} {:?} {:?} {}",
                        result.test,
                        result.outcome,
                        first.duration_s,
                        first.message.as_deref().unwrap_or("-")
                    )
                })
                .collect(),
            _ => panic!(),
        }
    };
    parsed.runs.iter().flat_map(of_run).collect()
}

fn read(text: &str) -> Vec<String> {
    lines(&with(text, &TableOptions::default()).unwrap())
}

#[test]
fn each_format_gives_base_units_directions_and_no_summary_as_a_sample() {
    assert_eq!(
        read(GOOGLE),
        [
            "2026-05-18 07:30 a time [2e-6, 4e-6] s↓",
            "2026-05-18 07:30 a throughput [8.0] B/s↑",
            "2026-05-18 07:30 NaN time ~[0.005] s↓"
        ]
    );
    assert_eq!(read(CRITERION), ["sort/8 time [1e-8, 2e-8] s↓"]);
    assert_eq!(
        read(LIBTEST),
        ["a b time ~[1.2505e-6] s↓", "a b throughput ~[12000000.0] B/s↑", "loud time ~[7e-9] s↓"]
    );
    assert_eq!(read(HYPERFINE), ["x time [2.0, 3.0] s↓"]);
    assert_eq!(
        read(PYTEST),
        [
            "2026-05-18 09:30 abc t::a time [1.0, 2.0, 4.0] s↓",
            "2026-05-18 09:30 abc t::b time ~[5.0] s↓"
        ]
    );
    assert_eq!(
        read(JMH),
        [
            "B.a (sample, threads=2, n=8) time [0.002, 0.004] s↓",
            "B.a (sample, threads=2, n=8) gc.alloc.rate [1000000.0] B/s?",
            "B.a (thrpt, threads=1) throughput ~[3000.0] ops/s↑"
        ]
    );
    assert_eq!(read(BMF), ["a (n=1) time ~[5e-9] s↓", "a (n=1) hits ~[2.0] ?"]);
    assert_eq!(
        read(DATA_JS),
        [
            "2026-05-18 09:30 c1 s.a time ~[2e-9] s↓",
            "2026-05-18 09:30 c1 s.a throughput ~[3000000.0] B/s↑",
            "2026-05-18 09:31 c2 s.a time ~[2e-6] s↓"
        ]
    );
    for left_out in [GOOGLE, LIBTEST, HYPERFINE] {
        assert!(with(left_out, &TableOptions::default()).unwrap().warnings[0].contains("failed"));
    }
}

#[test]
fn go_events_and_ctrf_give_outcomes_after_retries() {
    let expected = [
        "p › TestA Flake Some(0.5) a_test.go:9: no",
        "q › TestHangs Fail None panic: test timed out",
        "r › [build failed] Fail None r.go:1: undefined",
        "BenchmarkB-2 time [5e-9] s↓",
    ];
    assert_eq!(read(GO_TEST), expected);
    assert_eq!(
        read(CTRF),
        ["x › y › a Flake Some(1.5) -", "b Fail Some(0.001) no", "c Skip Some(0.0) -"]
    );
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let clean = read(WIDE);
    assert_eq!(
        clean,
        [
            "2026-05-13 09:30 c1 parse time [1.2345] s↓",
            "2026-05-13 09:30 c1 hits value [7.0] ↓",
            "2026-05-14 09:30 c2 parse time [0.00225] s↓"
        ]
    );
    for saved in [
        "\u{feff}Nightly results;;;\r\n\r\nTIME;Commit;parse (ms);hits\r\n13.05.2026 09:30;c1;1.234,5;7\r\n;;;\r\n14.05.2026 09:30;c2;2,25;n/a\r\n",
        "Date\tTime\tsha\tparse [ms]\thits\r5/14/26\t9:30 AM\tc2\t2.25\r5/13/26\t9:30 AM\tc1\t1,234.5\t7\r",
        "sep=,\n\"time\", \"commit\", \"parse (ms)\", \"hits\",\n\"May 13, 2026 11:30 +0200\",c1,\"1 234,5\",7,\n1778751000000,c2,\"2,25\",\n",
        "{\"time\": 1778664600, \"commit\": \"c1\", \"parse (ms)\": 1234.5, \"hits\": 7}\n{\"time\": \"14-May-26 09:30\", \"commit\": \"c2\", \"parse (ms)\": 2.25}",
        "time,commit,benchmark,value,unit\n46155.3958333,c1,parse,1234.5,ms\n46155.3958333,c1,hits,7,\n46156.3958333,c2,parse,2.25 ms,\n",
    ] {
        assert_eq!(read(saved), clean, "{saved}");
    }
}

#[test]
fn what_is_ambiguous_in_a_table_names_its_place_and_the_flag_that_settles_it() {
    let of = |change: fn(&mut TableOptions)| {
        let mut options = TableOptions::default();
        change(&mut options);
        options
    };
    for (text, said, flag, options, first) in [
        (
            "time,a\n\n01/02/2026,1\n",
            "line 3, column \"time\": \"01/02/2026\" could be 2026-02-01 or 2026-01-02",
            "--dates",
            of(|own| own.dates = Some(DateOrder::Mdy)),
            "2026-01-02 00:00 a value [1.0] ↓",
        ),
        (
            "time;a\n2026-01-02;1,234\n",
            "line 2, column \"a\": \"1,234\" could mean 1234 or 1.234",
            "--decimal",
            of(|own| own.decimal = Some(Decimal::Comma)),
            "2026-01-02 00:00 a value [1.234] ↓",
        ),
        (
            "built,a\nx1,1\nx2,2\n",
            "line 3, column \"built\"",
            "--column",
            of(|own| own.columns = [("BUILT".into(), Role::Commit)].into()),
            "x1 a value [1.0] ↓",
        ),
        (
            "commit,benchmark,threads,value\nc,a,1,5\nc,a,2,3\n",
            "line 3, column \"threads\"",
            "--column threads=tag",
            of(|own| own.columns = [("threads".into(), Role::Tag)].into()),
            "c a value [5.0] ↓",
        ),
    ] {
        let error = with(text, &TableOptions::default()).unwrap_err();
        assert!(
            error.message.contains(said) && error.help.as_ref().unwrap().contains(flag),
            "{error:?}"
        );
        assert_eq!(lines(&with(text, &options).unwrap())[0], first);
    }
    for (text, said) in [
        ("time,commit,a\n2026-01-02,c,1,5\n", "line 2: it has 4 values"),
        ("time,a\n2026-01-02,1\n2026-01-03,2\n2026-01-04,oops\n", "line 4, column \"a\""),
    ] {
        assert!(with(text, &TableOptions::default()).unwrap_err().message.contains(said), "{text}");
    }
}

#[test]
fn a_unit_is_read_however_it_was_typed_and_wherever_it_stands() {
    for text in [
        "commit,parse （ms）\nc1,5\n",
        "commit,parse（ｍｓ）\nc1,5\n",
        "commit,benchmark,value,unit\nc1,parse,5,ms.\n",
        "commit,benchmark,value,unit\nc1,parse,5,ｍｓ\n",
        "commit,parse\n,ms\nc1,5\n",
        "commit,parse\nUnits,[ms]\nc1,5\n",
    ] {
        assert_eq!(read(text), ["c1 parse time [0.005] s↓"], "{text}");
    }
}

#[test]
fn a_row_that_is_left_out_or_lacks_its_unit_is_named_in_a_warning() {
    let row =
        |unit: &str| format!("{{\"commit\": \"c1\", \"benchmark\": \"a\", \"value\": 5{unit}}}\n");
    let lacking = |unit: &str| row(", \"unit\": \"ms\"") + &row(unit);
    for (text, series, said) in [
        ("date,commit,a\n2026-01-02,c1,5\nTotal,,5\n".into(), 1, "line 3 was left out"),
        ("commit,benchmark,value\nc1,total,5\n,Sum:,5\n".into(), 1, "line 3 was left out"),
        ("commit,a (ms)\n,s\nc1,5\n".into(), 1, "\"s\" under its name"),
        (lacking(""), 2, "line 2 has no unit"),
        (lacking(", \"unit\": null"), 2, "line 2 has no unit"),
    ] {
        let parsed = with(&text, &TableOptions::default()).unwrap();
        assert_eq!((lines(&parsed).len(), parsed.warnings.len()), (series, 1), "{text}");
        assert!(parsed.warnings[0].contains(said), "{:?}", parsed.warnings);
    }
    assert_eq!(read("benchmark,value\nparse,1\ntotal,5\n").len(), 2);
}

#[test]
fn a_duration_in_quotes_is_a_duration() {
    assert_eq!(read(&GO_TEST.replace("0.5", "\"0.5\"")), read(GO_TEST));
    assert_eq!(read(&CTRF.replace("1500", "\"1500\"")), read(CTRF));
}

proptest! {
    #[test]
    fn damage_gives_a_fault_or_finite_values(
        sample in prop::sample::select(vec![GOOGLE, CRITERION, LIBTEST, HYPERFINE, PYTEST, JMH, BMF, DATA_JS, WIDE, GO_TEST, CTRF]),
        edits in prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(&b"09e-.,;:\"\n\r\t x\xe2/("[..])), 0..4),
    ) {
        let mut bytes = sample.as_bytes().to_vec();
        edits.into_iter().for_each(|(position, byte)| *position.get_mut(&mut bytes) = byte);
        for detection in FORMATS.iter().map(Detection::Given).chain([Detection::Lenient]) {
            for run in read_with(&bytes, ParseOptions::default(), detection).ok().flatten().into_iter().flat_map(|(_, parsed)| parsed.runs) {
                if let Measurements::Benchmarks(all) = run.data {
                    prop_assert!(all.iter().all(|one| !one.values.is_empty() && one.values.iter().all(|value| value.is_finite())));
                }
            }
        }
    }
}
