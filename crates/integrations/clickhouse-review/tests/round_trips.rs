//! Random artifacts and replies are read back.
#![allow(clippy::unwrap_used)]

use std::collections::BTreeMap;

use driftbook_clickhouse_review::{
    artifacts::{Artifact, read_artifacts},
    dashboard,
};
use driftbook_formats::Parsed;
use driftbook_model::{Measurements, Profile};
use proptest::{
    collection::{btree_map, vec},
    prelude::*,
};
use serde_json::json;

fn lines<T>(items: impl IntoIterator<Item = T>, line: impl Fn(T) -> String) -> String {
    items.into_iter().map(|item| line(item) + "\n").collect()
}

fn list<T>(
    items: impl IntoIterator<Item = T>,
    item: impl FnMut(T) -> serde_json::Value,
) -> serde_json::Value {
    items.into_iter().map(item).collect()
}

fn weights(profile: &Profile) -> BTreeMap<String, f64> {
    let mut sums = BTreeMap::new();
    for sample in &profile.samples {
        let names = profile.stacks[sample.stack as usize].iter();
        let names: Vec<_> = names.map(|frame| &*profile.functions[*frame as usize]).collect();
        *sums.entry(names.join(";")).or_default() += sample.values[profile.default_type];
    }
    sums
}

/// What the first file gives, beside the others.
fn read(files: &[(&str, String)]) -> Parsed {
    let known =
        |(name, text): &(&str, String)| Artifact::recognise(name, text.as_bytes(), true).unwrap();
    read_artifacts(&files.iter().map(known).collect::<Vec<_>>()).remove(0).1.unwrap()
}

proptest! {
    #[test]
    fn each_servers_times_come_back_from_every_artifact_that_has_them(times in vec([1e-3..1e3_f64, 1e-3..1e3], 1..9)) {
        let queries = || times.iter().enumerate();
        let by_server = || queries().flat_map(|(query, pair)| [0, 1].map(|server| (query, server, pair[server])));
        let unnamed = lines(queries(), |(query, [old, new])| format!("client_time\t{old}\t{new}\t0\t1\t0\tjoin\t{query}\tSELECT 1"));
        let named = lines(queries(), |(query, [old, new])| format!("{new}\t{old}\tjoin\t{query}"));
        let raw = lines(by_server(), |(query, server, time)| format!("query\t{query}\tid\t{server}\t{time}"));
        let values = lines(by_server(), |(query, server, time)| format!("join\t{query}\t0\t{server}\t[{time}]"));
        for files in [
            vec![("all-query-metrics.tsv", unnamed)],
            vec![("metrics.tsv", format!("right\tleft\ttest\tquery_index\n{named}"))],
            vec![("join-raw.tsv", raw)],
            vec![("join_0.tsv", values), ("query-run-metric-names.tsv", "['client_time']".into())],
        ] {
            let parsed = read(&files);
            prop_assert_eq!(parsed.runs.len(), 2);
            for run in parsed.runs {
                let Measurements::Benchmarks(all) = &run.data else { panic!() };
                let server = usize::from(run.tags["side"] == "new");
                prop_assert!(all.iter().all(|series| series.measure.metric == "client_time"));
                let read: Vec<_> = all.iter().flat_map(|series| series.values.clone()).collect();
                prop_assert_eq!(read, times.iter().map(|pair| pair[server]).collect::<Vec<_>>(), "{}", files[0].0);
            }
        }
    }

    #[test]
    fn stacks_are_the_same_from_a_trace_log_a_stacks_file_and_the_dashboard(
        stacks in btree_map(vec(0..4_u8, 1..5), 1..4_u8, 1..6),
    ) {
        let folded = |stack: &[u8]| stack.iter().map(|frame| format!("f{frame}")).collect::<Vec<_>>().join(";");
        let expected: BTreeMap<_, _> = stacks.iter().map(|(stack, count)| (folded(stack), f64::from(*count))).collect();
        let traces = lines(&stacks, |(stack, count)| {
            format!("q\tCPU\t0\t{:?}\n", Vec::from_iter(stack.iter().rev())).repeat((*count).into())
        });
        let addresses = lines(0..4, |frame| format!("{frame}\tfile.cpp:1#f{frame}.llvm.12"));
        for files in [
            vec![("stacks.left.tsv", lines(&expected, |(stack, count)| format!("join\t0\tCPU\tq\t{stack}\t{count}")))],
            vec![
                ("left-trace-log.tsv", format!("query_id\ttrace_type\tsize\ttrace\nString\tEnum\tInt64\tArray\n{traces}")),
                ("left-addresses.tsv", format!("addr\tname\nUInt64\tString\n{addresses}")),
            ],
        ] {
            let Measurements::Profile(profile) = &read(&files).runs[0].data else { panic!() };
            prop_assert_eq!(&weights(profile), &expected);
        }
        let reply = json!({"collapsed": lines(&expected, |(stack, count)| format!("{stack} {count}"))});
        prop_assert_eq!(BTreeMap::from_iter(dashboard::collapsed(&reply).unwrap()), expected);
    }

    #[test]
    fn the_dashboards_numbers_read_the_same_bare_or_in_quotes(counts in vec(any::<[u32; 2]>(), 1..5)) {
        let frames = |write: fn(u32) -> serde_json::Value| {
            let frames = list(&counts, |[old, new]| json!({"stack": "f", "baselineSamples": write(*old), "candidateSamples": write(*new)}));
            let frames = dashboard::frames(&json!({"frames": frames})).unwrap();
            frames.iter().map(|frame| [frame.baseline as u32, frame.candidate as u32]).collect::<Vec<_>>()
        };
        prop_assert_eq!(&frames(|count| json!(count)), &counts);
        prop_assert_eq!(&frames(|count| json!(count.to_string())), &counts);
    }
}
