use std::collections::BTreeMap;

use driftbook_model::{Measurements, Profile};
use indexmap::IndexSet;
use proptest::{collection::vec, prelude::*};
use prost::encoding::{bytes, uint64};
use serde_json::json;

use crate::{lines, list, profilers, read_back};

pub const NAMES: [&str; 5] = ["main", "a::b<T>", "café", "read file", "f(int)"];

/// Positions in `NAMES` from the root, and a weight.
pub type Stacks = [(Vec<usize>, u32)];
type Writer = fn(&Stacks) -> Vec<u8>;

fn folded(stack: &[usize]) -> String {
    stack.iter().map(|frame| NAMES[*frame]).collect::<Vec<_>>().join(";")
}

/// Every start of a stack, each after its own starts.
fn calls(stacks: &Stacks) -> IndexSet<&[usize]> {
    stacks.iter().flat_map(|(stack, _)| (1..=stack.len()).map(|depth| &stack[..depth])).collect()
}

fn cpuprofile(stacks: &Stacks) -> Vec<u8> {
    let calls = calls(stacks);
    let id = |call: &[usize]| calls.get_index_of(call).map_or(0, |at| at + 1);
    let nodes = list([&[][..]].iter().chain(&calls), |call| {
        let callees = calls.iter().filter(|other| other[..other.len() - 1] == **call);
        let name = call.last().map_or("(root)", |frame| NAMES[*frame]);
        json!({"id": id(call), "callFrame": {"functionName": name}, "children": list(callees, |callee| json!(id(callee)))})
    });
    // A sample lasts until the next, so one more ends the last.
    let samples = list(stacks.iter().chain(&stacks[..1]), |(stack, _)| json!(id(stack)));
    let deltas =
        list([0].into_iter().chain(stacks.iter().map(|(_, weight)| *weight)), |delta| json!(delta));
    json!({"nodes": nodes, "samples": samples, "timeDeltas": deltas}).to_string().into()
}

fn firefox(stacks: &Stacks) -> Vec<u8> {
    let (calls, each) = (calls(stacks), Vec::from_iter(0..NAMES.len()));
    let thread = json!({
        "stringArray": NAMES, "funcTable": {"name": each}, "frameTable": {"func": each},
        "stackTable": {
            "frame": list(&calls, |call| json!(call.last())),
            "prefix": list(&calls, |call| json!(calls.get_index_of(&call[..call.len() - 1]))),
        },
        "samples": {
            "stack": list(stacks, |(stack, _)| json!(calls.get_index_of(&stack[..]))),
            "weight": list(stacks, |(_, weight)| json!(weight)),
        },
    });
    json!({"meta": {"preprocessedProfileVersion": 49}, "threads": [thread]}).to_string().into()
}

fn speedscope(profile: serde_json::Value) -> Vec<u8> {
    let frames = list(NAMES, |name| json!({"name": name}));
    json!({"shared": {"frames": frames}, "profiles": [profile]}).to_string().into()
}

fn evented(stacks: &Stacks) -> Vec<u8> {
    let (mut events, mut at) = (Vec::new(), 0);
    for (stack, weight) in stacks {
        events.extend(stack.iter().map(|frame| json!({"type": "O", "frame": frame, "at": at})));
        at += weight;
        events
            .extend(stack.iter().rev().map(|frame| json!({"type": "C", "frame": frame, "at": at})));
    }
    speedscope(json!({"type": "evented", "events": events}))
}

fn pprof(stacks: &Stacks) -> Vec<u8> {
    let message = |numbers: &[(u32, usize)]| {
        let mut out = Vec::new();
        numbers.iter().for_each(|(tag, number)| uint64::encode(*tag, &(*number as u64), &mut out));
        out
    };
    let mut out = Vec::new();
    bytes::encode(1, &message(&[]), &mut out);
    for (stack, weight) in stacks {
        let fields = stack.iter().rev().map(|frame| (1, frame + 1)).chain([(2, *weight as usize)]);
        bytes::encode(2, &message(&Vec::from_iter(fields)), &mut out);
    }
    for id in 1..=NAMES.len() {
        let mut location = message(&[(1, id)]);
        bytes::encode(4, &message(&[(1, id + 7)]), &mut location);
        bytes::encode(4, &location, &mut out);
        bytes::encode(5, &message(&[(1, id + 7), (2, id)]), &mut out);
    }
    [""].into_iter().chain(NAMES).for_each(|text| bytes::encode(6, &Vec::from(text), &mut out));
    out
}

fn pprof_json(stacks: &Stacks) -> Vec<u8> {
    let ids = || 1..=NAMES.len();
    let file = json!({
        "sampleType": [{}],
        "sample": list(stacks, |(stack, weight)| {
            json!({"locationId": list(stack.iter().rev(), |frame| json!((frame + 1).to_string())), "value": [weight]})
        }),
        "location": list(ids(), |id| json!({"id": id, "line": [{"functionId": id}]})),
        "function": list(ids(), |id| json!({"id": id, "name": id})),
        "stringTable": list([""].into_iter().chain(NAMES), |text| json!(text)),
    });
    file.to_string().into()
}

pub const WRITERS: [(&str, Writer); 11] = [
    ("folded", |all| lines(all, |(stack, weight)| format!("{} {weight}", folded(stack))).into()),
    ("folded-diff", |all| {
        lines(all, |(stack, weight)| format!("{} 3 {weight}", folded(stack))).into()
    }),
    ("perf-script", |all| {
        let frame = |frame: &usize| format!("\t4f{frame} {}+0x1c (/bin/app)", NAMES[*frame]);
        lines(all, |(stack, weight)| {
            format!("my app 12 [001] 1.5: {weight} cycles:\n{}", lines(stack.iter().rev(), frame))
        })
        .into()
    }),
    ("speedscope", |all| {
        let (samples, weights): (Vec<_>, Vec<_>) = all.iter().cloned().unzip();
        speedscope(json!({"type": "sampled", "samples": samples, "weights": weights}))
    }),
    ("speedscope", evented),
    ("cpuprofile", cpuprofile),
    ("firefox", firefox),
    ("chrome-trace", profilers::trace_events),
    ("jfr", profilers::jfr),
    ("pprof", pprof),
    ("pprof-json", pprof_json),
];

fn weights(profile: &Profile) -> BTreeMap<String, f64> {
    let mut sums = BTreeMap::new();
    for sample in &profile.samples {
        let names = profile.stacks[sample.stack as usize].iter();
        let names: Vec<_> = names.map(|frame| &*profile.functions[*frame as usize]).collect();
        *sums.entry(names.join(";")).or_default() += sample.values[profile.default_type];
    }
    sums
}

proptest! {
    #[test]
    fn each_stack_has_the_sum_of_its_weights_in_every_format(
        stacks in vec((vec(0..NAMES.len(), 2..6), 1..1000_u32), 1..12),
    ) {
        let mut expected = BTreeMap::new();
        for (stack, weight) in &stacks {
            *expected.entry(folded(stack)).or_default() += f64::from(*weight);
        }
        for (format, write) in WRITERS {
            let Measurements::Profile(profile) = &read_back(format, write(&stacks)).runs[0].data else { panic!() };
            prop_assert_eq!(&weights(profile), &expected, "{}", format);
        }
    }
}
