//! The benchmark formats that may give one value for each benchmark.

use std::collections::BTreeMap;

use driftbook_model::Measurements;
use proptest::{collection::btree_map, prelude::*};
use serde_json::{Value, json};

use crate::{lines, list, read_back};

/// Nanoseconds or counts, by benchmark.
type Values = BTreeMap<String, u32>;
type Writer = fn(&Values) -> String;

fn scaled(nanos: &u32, per_unit: f64) -> f64 {
    f64::from(*nanos) / per_unit
}

/// Each with the metric that it writes.
pub const WRITERS: [(&str, &str, Writer); 17] = [
    ("asv", "time", |all| {
        let result = |(name, time)| (format!("b.time_{name}"), json!([[scaled(time, 1e9)], []]));
        let results: Value = all.iter().map(result).collect();
        json!({"commit_hash": "c1", "result_columns": ["result", "params"], "results": results})
            .to_string()
    }),
    ("benchmarkdotnet", "time", |all| {
        let row = |(name, time)| json!({"Method": name, "Statistics": {"OriginalValues": [time]}});
        json!({"HostEnvironmentInfo": {}, "Benchmarks": list(all, row)}).to_string()
    }),
    ("benchmarkdotnet-csv", "time", |all| {
        let rows = lines(all, |(name, time)| format!("{name};DefaultJob;{time}.00 ns;1.00 ns"));
        format!("Method;Job;Mean;Error\n{rows}")
    }),
    ("benchmarkjs", "throughput", |all| {
        lines(all, |(name, rate)| format!("{name} x {rate} ops/sec ±0.50% (90 runs sampled)"))
    }),
    ("catch2", "time", |all| {
        let results = lines(all, |(name, time)| {
            format!("<BenchmarkResults name=\"{name}\"><mean value=\"{time}\"/></BenchmarkResults>")
        });
        format!("<Catch2TestRun><TestCase name=\"t\">{results}</TestCase></Catch2TestRun>")
    }),
    ("catch2-text", "time", |all| {
        let rows = lines(all, |(name, time)| {
            format!("{name}  100  1  5 ms\n  {time} ns  1 ns  9 s\n  2 ns  1 ns  3 ns\n")
        });
        format!("benchmark name  samples  iterations  est run time\n{}\n{rows}", "-".repeat(79))
    }),
    ("criterion-text", "time", |all| {
        lines(all, |(name, time)| {
            format!("{name}  time:   [1.0 ps {} µs 9.0 s]", scaled(time, 1e3))
        })
    }),
    ("divan", "time", |all| {
        let rows =
            lines(all, |(name, time)| format!("├─ {name}  1 ns │ 9 s │ {time} ns │ 2 s │ 9 │ 9"));
        format!("shop  fastest │ slowest │ median │ mean │ samples │ iters\n{rows}")
    }),
    ("google-csv", "time", |all| {
        let rows = lines(all, |(name, time)| format!("\"{name}\",10,{},1,us", scaled(time, 1e3)));
        format!("name,iterations,real_time,cpu_time,time_unit\n{rows}")
    }),
    ("google-text", "time", |all| {
        let rows = lines(all, |(name, time)| format!("{name}  {} ms  1 ms  10", scaled(time, 1e6)));
        format!("Benchmark  Time  CPU  Iterations\n{rows}")
    }),
    ("gungraun", "instructions", |all| {
        lines(all, |(name, count)| format!("shop::cart::{name}\n  Instructions:  {count}|7  (+1%)"))
    }),
    ("hyperfine-csv", "time", |all| {
        let rows = lines(all, |(name, time)| format!("{name},1,0,{},0,0,0,9", scaled(time, 1e9)));
        format!("command,mean,stddev,median,user,system,min,max\n{rows}")
    }),
    ("jmh-csv", "time", |all| {
        let rows = lines(all, |(name, time)| format!("B.{name},avgt,1,5,{time}.000000,NaN,ns/op"));
        format!("Benchmark,Mode,Threads,Samples,Score,Score Error (99.9%),Unit\n{rows}")
    }),
    ("jmh-text", "time", |all| {
        lines(all, |(name, time)| {
            format!(
                "# Benchmark mode: Average time, time/op\n# Benchmark: B.{name}\n\
                 # Warmup Iteration   1: 1,000 ns/op\nIteration   1: {time},000 ns/op"
            )
        })
    }),
    ("k6", "time", |all| {
        let trend = |time| json!({"contains": "time", "values": {"med": scaled(time, 1e6)}});
        let metrics: Value = all.iter().map(|(name, time)| (name, trend(time))).collect();
        json!({"root_group": {}, "metrics": metrics}).to_string()
    }),
    ("pyperf", "time", |all| {
        let row = |(name, time)| json!({"metadata": {"name": name}, "runs": [{"values": [scaled(time, 1e9)]}]});
        json!({"benchmarks": list(all, row)}).to_string()
    }),
    ("vitest", "time", |all| {
        let rows = list(all, |(name, time)| json!({"name": name, "mean": scaled(time, 1e6)}));
        json!({"files": [{"filepath": "a", "groups": [{"fullName": "a", "benchmarks": rows}]}]})
            .to_string()
    }),
];

proptest! {
    #[test]
    fn each_benchmarks_value_comes_back(all in btree_map("b_[a-zé]{1,6}", 1..u32::MAX, 1..5)) {
        for (format, metric, write) in WRITERS {
            let parsed = read_back(format, write(&all));
            let Measurements::Benchmarks(series) = &parsed.runs[0].data else { panic!("{parsed:?}") };
            let series: Vec<_> = series.iter().filter(|own| own.measure.metric == metric).collect();
            prop_assert_eq!(series.len(), all.len(), "{}", format);
            for (series, (name, value)) in series.into_iter().zip(&all) {
                let scale = if metric == "time" { 1e9 } else { 1.0 };
                let values: Vec<_> = series.values.iter().map(|own| (own * scale).round()).collect();
                prop_assert!(series.measure.benchmark.name.contains(name), "{}: {:?}", format, series);
                prop_assert_eq!(values, [f64::from(*value)], "{}", format);
                prop_assert_eq!(series.higher_is_better, Some(metric == "throughput"), "{}", format);
            }
        }
    }
}
