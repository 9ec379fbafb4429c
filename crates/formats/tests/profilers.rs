//! JFR, trace events, Callgrind, pstats and speedscope's events. `samples/profiles` says where its values are from.
#![allow(clippy::unwrap_used)]

use std::collections::BTreeMap;

use driftbook_formats::{Conversion, Detection, Format, HEAD_BYTES, expand, may_be_result, read};
use driftbook_model::{Measurements, Profile};
use proptest::prelude::*;
use serde_json::{Value, json};

const CALLGRIND: &str = include_str!("samples/profiles/shop.callgrind");
const JFR: &[u8] = include_bytes!("samples/profiles/shop.jfr.gz");
const CPROFILE: &[u8] = include_bytes!("samples/profiles/shop.pstats");
const PURE_PROFILE: &[u8] = include_bytes!("samples/profiles/pure.pstats");

/// With its warnings.
fn parse(bytes: impl AsRef<[u8]>) -> (Profile, String) {
    let bytes = bytes.as_ref();
    assert!(may_be_result(&bytes[..bytes.len().min(HEAD_BYTES)]));
    let read = read(bytes, Detection::Strict).map_err(|broken| broken.fault.in_file("sample"));
    let mut parsed = read.unwrap().expect("it is recognised").1;
    let Measurements::Profile(profile) = parsed.runs.remove(0).data else { panic!() };
    (profile, parsed.warnings.join("\n"))
}

#[track_caller]
fn assert_refused(bytes: impl AsRef<[u8]>, said: &str) {
    let broken = read(bytes.as_ref(), Detection::Strict).err().expect("it is refused");
    let message = broken.fault.in_file("sample").message;
    assert!(message.contains(said), "{message}");
}

/// Folded, in order of their names.
fn stacks(profile: &Profile, sample_type: usize) -> Vec<String> {
    let mut sums = BTreeMap::<_, f64>::new();
    for sample in profile.samples.iter().filter(|sample| sample.values[sample_type] != 0.0) {
        let frames = profile.stacks[sample.stack as usize].iter();
        let names: Vec<_> = frames.map(|frame| &*profile.functions[*frame as usize]).collect();
        *sums.entry(names.join(";")).or_default() += sample.values[sample_type];
    }
    sums.iter().map(|(stack, sum)| format!("{stack} {sum}")).collect()
}

/// Self and total.
fn cost(profile: &Profile, name: &str) -> (f64, f64) {
    let cost = profile.costs(0)[profile.functions.iter().position(|own| own == name).unwrap()];
    (cost.own, cost.total)
}

fn callers<'a>(profile: &'a Profile, name: &str) -> Vec<(&'a str, Vec<Option<f64>>)> {
    let calls = profile.call_graph.as_ref().unwrap().calls.iter();
    let calls = calls.filter(|call| profile.functions[call.callee as usize] == name);
    calls.map(|call| (&*profile.functions[call.caller as usize], call.values.clone())).collect()
}

#[test]
fn callgrind_gives_costs_and_callers_and_no_stacks() {
    let (profile, warnings) = parse(CALLGRIND);
    assert!(warnings.contains("no call stacks"), "{warnings}");
    assert!(profile.stacks.iter().all(|stack| stack.len() == 1));
    assert_eq!((&*profile.sample_types[0].name, profile.total(0)), ("Ir", 4717.0));
    assert_eq!(cost(&profile, "lookup"), (3624.0, 3624.0));
    assert_eq!(cost(&profile, "cart"), (12.0, 1991.0));
    // `fib` has 21 and `fib'2` has 1,046.
    assert_eq!(cost(&profile, "fib"), (1067.0, 1067.0));
    assert_eq!(cost(&profile, "(below main)"), (0.0, 4717.0));
    let expected = [("cart", vec![Some(912.0)]), ("checkout", vec![Some(2712.0)])];
    assert_eq!(callers(&profile, "lookup"), expected);
}

#[test]
fn callgrind_skips_positions_and_jumps_and_counts_recursion_once() {
    let text = "positions: instr line\nevents: Ir Dr\nfn=walk\n0x10 3 5 0x2\njump=1 +2 *\n* *\n\
                cfn=walk\ncalls=1 0x10 3\n+1 * 4\ncfn=leaf\ncalls=1 0x20 9\n+1 * 7 1\nfn=leaf\n0x20 9 7 1\n";
    let (profile, _) = parse(text);
    assert_eq!((cost(&profile, "walk"), profile.total(1)), ((5.0, 12.0), 3.0));
}

#[test]
fn callgrind_that_lost_lines_is_refused() {
    assert_refused(&CALLGRIND[..CALLGRIND.find("fn=(540)\n3").unwrap()], "cut short");
    assert_refused(CALLGRIND.replace("3 3624\n", ""), "add up to 1093, and it states 4717");
    assert_refused(CALLGRIND.replace("3 3624", "3 36x"), "the cost \"36x\" is no number");
    assert_refused("events: Ir\nfn=(1)\n1 1\n", "line 2: it refers to function (1)");
}

#[test]
fn pstats_gives_times_calls_and_callers() {
    let (profile, warnings) = parse(CPROFILE);
    assert!(warnings.contains("no call stacks"), "{warnings}");
    assert!((profile.total(0) - 0.034340442).abs() < 1e-12);
    assert_eq!(profile.total(1), 80476.0);
    assert_eq!(cost(&profile, "shop.py:2(lookup)"), (2.2222000000000002e-05, 0.034048586));
    assert!(profile.functions.contains(&"{built-in method builtins.sum}".into()));
    let expected = [("shop.py:3(cart)", vec![Some(0.000258555), Some(1.0)])];
    assert_eq!(callers(&profile, "shop.py:1(fib)"), expected);
    assert_refused(&CPROFILE[..500], "cut short");
}

#[test]
fn the_pure_python_profiler_has_no_time_by_caller() {
    let (profile, _) = parse(PURE_PROFILE);
    assert_eq!(profile.total(1), 80477.0);
    assert_eq!(callers(&profile, "shop.py:1(fib)"), [("shop.py:3(cart)", vec![None, Some(1.0)])]);
}

#[test]
fn pstats_of_endless_depth_or_length_is_refused() {
    let start = b"{)\x03z\x01a";
    assert_refused([&start[..], &b")\x01".repeat(100_000)].concat(), "nested over 100 deep");
    assert_refused([&start[..], b"(\xff\xff\xff\x7fN"].concat(), "cut short");
}

#[test]
fn jfr_gives_the_stacks_that_javas_own_reader_prints() {
    let bytes = expand(JFR).unwrap();
    let (profile, warnings) = parse(&bytes);
    let types: Vec<_> = profile.sample_types.iter().map(|kind| &*kind.name).collect();
    assert_eq!((types, &*warnings), (vec!["cpu", "allocations"], ""));
    let above = "Shop.main;Shop$$Lambda$65.run;Shop.lambda$main$0;Shop.checkout";
    let expected = [format!("{above};Shop.lookup 54"), format!("{above};Shop.wrap 24")];
    assert_eq!(stacks(&profile, 0), expected);
    assert_eq!(profile.total(1), 1288.0 + 309_649_224.0 + 16_055_264.0);
    assert!(
        profile.labels.iter().any(|labels| labels.get("thread").is_some_and(|own| own == "main"))
    );

    assert_eq!(parse(bytes.repeat(3)).0.total(0), 3.0 * 78.0);
    assert_refused(&bytes[..bytes.len() - 1], "cut short");
}

#[test]
fn jfr_of_a_killed_process_is_read_as_far_as_it_was_flushed() {
    let mut bytes = [&expand(JFR).unwrap()[..], b"\x09half"].concat();
    assert_refused(&bytes, "no chunk of a recording starts here");
    bytes[64] = 3;
    let (profile, warnings) = parse(bytes);
    assert!(profile.total(0) == 78.0 && warnings.contains("not finished"), "{warnings}");
}

fn span(name: &str, at: f64, duration: f64) -> Value {
    json!({"ph": "X", "pid": 1, "tid": 1, "name": name, "ts": at, "dur": duration})
}

fn trace(events: &[Value]) -> (Vec<String>, String) {
    let (profile, warnings) = parse(json!({"traceEvents": events}).to_string());
    (stacks(&profile, profile.default_type), warnings)
}

#[test]
fn spans_nest_by_their_times_whichever_end_they_were_written_at() {
    let mut events = [span("main", 0., 10.), span("pay", 2., 3.), span("tax", 2., 3.)];
    let expected = (vec!["main 7".into(), "main;pay;tax 3".into()], String::new());
    assert_eq!(trace(&events), expected);
    events.reverse();
    assert_eq!(trace(&events), expected);
}

#[test]
fn rounding_moves_no_span_and_a_true_overlap_is_no_nesting() {
    let rounded = [span("main", 0., 20.), span("a", 0., 10.), span("b", 9., 12.)];
    assert_eq!(trace(&rounded), (vec!["main;a 9".into(), "main;b 11".into()], String::new()));
    let (stacks, warnings) = trace(&[span("a", 0., 10.), span("b", 5., 10.)]);
    assert_eq!(stacks, ["a 5", "b 10"]);
    assert!(warnings.contains("1 span cut short"), "{warnings}");
}

#[test]
fn threads_are_apart_and_what_is_left_out_is_said() {
    let event =
        |phase, thread, at| json!({"ph": phase, "pid": 1, "tid": thread, "name": "io", "ts": at});
    let mut sum = span("Total main", 0., 10.);
    (sum["tid"], sum["args"]) = (json!(9), json!({"count": 1, "avg ms": 0}));
    let paired = [event("E", 2, 1), event("B", 2, 2), event("E", 2, 5), event("B", 2, 9)];
    let (stacks, warnings) =
        trace(&[&[span("main", 0., 10.), sum, event("b", 1, 1)], &paired[..]].concat());
    assert_eq!(stacks, ["io 4", "main 10"]);
    for said in ["1 span with no end", "1 span with no beginning", "1 span of asynchronous"] {
        assert!(warnings.contains(said), "{warnings}");
    }
}

#[test]
fn a_bare_list_of_events_needs_no_closing_bracket() {
    let event = span("main", 0., 10.);
    for end in ["]", "", ",\n", ",\n]"] {
        assert_eq!(stacks(&parse(format!("[{event}{end}")).0, 0), ["main 10"]);
    }
    assert_refused(format!("[{event},{{\"ph\":"), "cut short");
    assert_refused(
        r#"{"traceEvents": [{"ph": "B", "name": "a"}]}"#,
        "event 1: its ts is no number",
    );
}

#[test]
fn the_cpu_samples_in_a_trace_are_its_default() {
    let node =
        |id, name, parent| json!({"id": id, "parent": parent, "callFrame": {"functionName": name}});
    let chunk = |nodes, samples, deltas| {
        let data =
            json!({"cpuProfile": {"nodes": nodes, "samples": samples}, "timeDeltas": deltas});
        json!({"ph": "P", "name": "ProfileChunk", "pid": 1, "id": "0x1", "args": {"data": data}})
    };
    let root = json!({"id": 1, "callFrame": {"functionName": "(root)"}});
    let events = [
        span("RunTask", 0., 50.),
        chunk(json!([root, node(2, "main", 1)]), json!([2]), json!([5])),
        chunk(json!([node(3, "pay", 2)]), json!([3, 2]), json!([1, 3])),
    ];
    assert_eq!(trace(&events).0, ["main 1", "main;pay 3"]);
}

/// Each event is `O` or `C`, a frame from `a` to `c`, and a time.
fn speedscope(events: &str) -> String {
    let events = events.split(' ').map(|event| {
        let at: f64 = event[2..].parse().unwrap();
        json!({"type": event[..1], "frame": event.as_bytes()[1] - b'a', "at": at})
    });
    let frames = ["a", "b", "c"].map(|name| json!({"name": name}));
    let profile = json!({"type": "evented", "events": Vec::from_iter(events)});
    json!({"shared": {"frames": frames}, "profiles": [profile]}).to_string()
}

#[test]
fn speedscope_events_a_tick_out_of_order_keep_their_stacks() {
    for (events, expected) in [
        ("Oa0 Ob2 Oc4 Cb10 Cc10 Ca10", &["a 2", "a;b 2", "a;b;c 6"][..]),
        ("Oa0 Ob2 Oc4 Cb4 Cc10 Ca10", &["a 2", "a;b 2", "a;c 6"]),
        ("Oa0 Ob4 Oc3 Cc10 Cb10 Ca10", &["a 4", "a;b;c 6"]),
        ("Oa0 Ob4 Cb10 Ca9.999", &["a 4", "a;b 6"]),
        ("Oa0 Cb4 Ob4 Ca10", &["a 10"]),
    ] {
        let (profile, warnings) = parse(speedscope(events));
        assert_eq!(stacks(&profile, 0), expected, "{events}");
        assert!(warnings.contains("1 event out of order"), "{warnings}");
    }
    assert_refused(speedscope("Oa0 Ob8 Cb2 Ca10"), "the event at 2 comes after one at 8");
    assert_refused(speedscope("Oa0 Cb2 Ca10"), "the event at 2 closes a frame that is not open");
}

#[test]
fn a_profile_that_needs_its_own_tool_is_known_by_its_first_bytes() {
    let command = |head: &[u8]| Conversion::of(head).map(|conversion| conversion.command("f"));
    assert_eq!(command(b"PERFILE2h\0\0").unwrap(), "perf script -i f > profile.txt");
    assert!(command(b"go 1.22 trace\0\0\0").unwrap().starts_with("go tool trace"));
    assert_eq!(
        [b"go 1.22 trace\n", b"MOJO;main 1234", b"Nettrace;a 123"].map(|head| command(head)),
        [None, None, None]
    );
}

proptest! {
    #[test]
    fn damage_never_gives_a_profile_that_does_not_hold_together(
        sample in 0..4_usize,
        edits in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..4),
    ) {
        let samples = [("callgrind", CALLGRIND.as_bytes()), ("pstats", CPROFILE), ("pstats", PURE_PROFILE), ("jfr", JFR)];
        let (format, mut bytes) = (samples[sample].0, expand(samples[sample].1).unwrap().to_vec());
        for (position, byte) in edits {
            *position.get_mut(&mut bytes) = byte;
        }
        if let Ok(Some((_, parsed))) = read(&bytes, Detection::Given(Format::named(format).unwrap())) {
            let Measurements::Profile(profile) = &parsed.runs[0].data else { panic!() };
            prop_assert!(profile.costs(0).iter().all(|cost| cost.own.is_finite() && cost.total.is_finite()));
        }
    }
}
