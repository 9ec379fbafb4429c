use std::collections::BTreeMap;

use driftbook_formats::{CriterionFolder, CriterionName, Parsed};
use driftbook_model::Measurements;
use proptest::{
    collection::{btree_map, vec},
    prelude::*,
};
use serde_json::{Value, json};

use crate::{lines, list, read_back};

/// Nanoseconds, by benchmark.
type Times = BTreeMap<String, Vec<u32>>;
type Writer = fn(&Times) -> Vec<u8>;

fn times() -> impl Strategy<Value = Times> {
    btree_map("Benchmark[A-Z][a-zé/=]{0,6}", vec(1..u32::MAX, 1..5), 1..5)
}

fn samples(times: &Times) -> impl Iterator<Item = (&String, u32)> {
    times.iter().flat_map(|(name, all)| all.iter().map(move |time| (name, *time)))
}

fn seconds(nanos: &[u32]) -> Value {
    list(nanos, |nanos| json!(f64::from(*nanos) / 1e9))
}

fn bytes(text: impl ToString) -> Vec<u8> {
    text.to_string().into_bytes()
}

pub const WRITERS: [(&str, Writer); 12] = [
    ("go", |all| bytes(lines(samples(all), |(name, time)| format!("{name} \t10\t{time} ns/op")))),
    ("libtest", |all| {
        bytes(lines(samples(all), |(name, time)| {
            format!("test {name} ... bench: {time} ns/iter (+/- 1)")
        }))
    }),
    ("google", |all| {
        let row = |(name, time)| json!({"name": name, "real_time": f64::from(time) / 1e3, "time_unit": "us"});
        bytes(json!({"benchmarks": list(samples(all), row)}))
    }),
    ("hyperfine", |all| {
        bytes(
            json!({"results": list(all, |(name, times)| json!({"command": name, "mean": 1, "times": seconds(times)}))}),
        )
    }),
    ("pytest", |all| {
        let rows = list(
            all,
            |(name, times)| json!({"fullname": name, "stats": {"rounds": times.len(), "data": seconds(times)}}),
        );
        bytes(json!({"benchmarks": rows}))
    }),
    ("jmh", |all| {
        bytes(list(
            all,
            |(name, times)| json!({"benchmark": name, "mode": "avgt", "primaryMetric": {"scoreUnit": "s/op", "rawData": [seconds(times)]}}),
        ))
    }),
    ("criterion", |all| {
        bytes(lines(all, |(name, times)| {
            let totals = list(times, |time| json!(8.0 * f64::from(*time)));
            json!({"reason": "benchmark-complete", "id": name, "iteration_count": vec![8; times.len()], "measured_values": totals}).to_string()
        }))
    }),
    ("bmf", |all| {
        let variants =
            |times: &[u32]| list(times, |time| json!({"measures": {"latency": {"value": time}}}));
        bytes(all.iter().map(|(name, times)| (name, variants(times))).collect::<Value>())
    }),
    ("data-js", |all| {
        let benches = list(
            samples(all),
            |(name, time)| json!({"name": name, "value": time, "unit": "ns/op"}),
        );
        let file = json!({"entries": {"s": [{"date": 1_779_096_600_000_i64, "benches": benches}]}});
        bytes(format!("window.BENCHMARK_DATA = {file}"))
    }),
    ("table", |all| {
        let rows = lines(samples(all), |(name, time)| format!("c1,{name},{time},ns"));
        bytes(format!("commit,benchmark,value,unit\n{rows}"))
    }),
    ("table", |all| {
        let row = |(name, time)| format!("{time},0 ns;\"{name}\";c1\r");
        bytes(format!("Value;Benchmark;Commit\r\n{}", lines(samples(all), row)))
    }),
    ("table", |all| {
        let row = |(name, time)| {
            json!({"commit": "c1", "benchmark": name, "value": time, "unit": "ns"}).to_string()
        };
        bytes(lines(samples(all), row))
    }),
];

/// It holds one run of one command, and so has a test of its own.
pub const TIMING: &str = "timing";

fn nanos(parsed: &Parsed) -> Times {
    let [run] = &parsed.runs[..] else { panic!("{parsed:?}") };
    let Measurements::Benchmarks(all) = &run.data else { panic!("{run:?}") };
    let read = all.iter().map(|series| {
        let measure = &series.measure;
        assert_eq!(
            (&*measure.metric, &*measure.unit, series.higher_is_better),
            ("time", "s", Some(false))
        );
        let name = measure.benchmark.name.trim_end_matches(" (avgt, threads=1)");
        (name.into(), series.values.iter().map(|value| (value * 1e9).round() as u32).collect())
    });
    read.collect()
}

proptest! {
    #[test]
    fn times_come_back_in_seconds_from_every_format(times in times()) {
        for (format, write) in WRITERS {
            prop_assert_eq!(&nanos(&read_back(format, write(&times))), &times, "{}", format);
        }
    }

    #[test]
    fn a_commands_times_and_memory_come_back(values in [1..u32::MAX, 1..u32::MAX, 1..u32::MAX]) {
        let file = json!({"timed_command": "make", "seconds": values[0], "cpu_seconds": values[1], "peak_bytes": values[2]});
        let parsed = read_back(TIMING, bytes(file));
        let Measurements::Benchmarks(all) = &parsed.runs[0].data else { panic!("{parsed:?}") };
        for (metric, value) in ["time", "cpu_time", "memory"].into_iter().zip(values) {
            let series = all.iter().find(|series| series.measure.metric == metric).unwrap();
            prop_assert_eq!(&series.values, &[f64::from(value)]);
        }
    }

    #[test]
    fn times_come_back_from_a_criterion_folder(times in times(), batch in 1..1000_u32) {
        let mut folder = CriterionFolder::default();
        for (name, times) in &times {
            let name = CriterionName::read(&bytes(json!({"group_id": name}))).unwrap().unwrap();
            let totals = list(times, |time| json!(f64::from(*time) * f64::from(batch)));
            folder.add(&name, &bytes(json!({"iters": vec![batch; times.len()], "times": totals}))).unwrap();
        }
        prop_assert_eq!(nanos(&folder.finish().unwrap().1), times);
    }

    #[test]
    fn a_tables_time_reads_the_same_in_each_spelling(second in 1_000_000_000..2_000_000_000_i64) {
        let time = jiff::Timestamp::from_second(second).unwrap();
        for pattern in ["%FT%TZ", "%F %T", "%Y/%m/%d %T", "%d.%m.%Y %T", "%b %d, %Y %I:%M:%S %p", "%s", "%s000"] {
            let parsed = read_back("table", format!("time,commit,a\n\"{}\",c1,5\n", time.strftime(pattern)));
            prop_assert_eq!(parsed.runs[0].metadata.time.unwrap().micros(), time.as_microsecond(), "{}", pattern);
        }
    }
}
