//! Writers of JFR and trace events, and of the formats that have no stacks.

use driftbook_model::Measurements;
use proptest::{collection::vec, prelude::*};
use prost::encoding::encode_varint;
use serde_json::json;

use crate::{
    lines,
    profiles::{NAMES, Stacks},
    read_back,
};

pub fn trace_events(stacks: &Stacks) -> Vec<u8> {
    let (mut events, mut at) = (Vec::new(), 0);
    for (stack, weight) in stacks {
        let span =
            |frame: &usize| json!({"ph": "X", "name": NAMES[*frame], "ts": at, "dur": weight});
        events.extend(stack.iter().map(span));
        at += weight;
    }
    json!({"traceEvents": events}).to_string().into()
}

fn integers(all: impl IntoIterator<Item = usize>) -> Vec<u8> {
    let mut out = Vec::new();
    all.into_iter().for_each(|integer| encode_varint(integer as u64, &mut out));
    out
}

fn string(text: &str) -> Vec<u8> {
    [integers([3, text.len()]), text.into()].concat()
}

/// Java pads a size to four bytes.
fn event(body: Vec<u8>) -> Vec<u8> {
    let size = body.len() + 4;
    let size = [size | 0x80, size >> 7 | 0x80, size >> 14 | 0x80, size >> 21];
    [size.map(|byte| byte as u8).into(), body].concat()
}

/// A type's id is its place here, from 2. A field's `*` makes it a constant, and `[` a list.
const JFR_TYPES: [(&str, &[[&str; 3]]); 6] = [
    ("long", &[]),
    ("java.lang.String", &[]),
    ("jdk.types.Method", &[["name", "3", ""]]),
    ("jdk.types.StackFrame", &[["method", "4", "*"]]),
    ("jdk.types.StackTrace", &[["frames", "5", "["]]),
    ("jdk.ObjectAllocationSample", &[["stackTrace", "6", "*"], ["weight", "2", ""]]),
];

fn jfr_metadata() -> Vec<u8> {
    let (mut strings, mut tree) = (indexmap::IndexSet::<String>::new(), Vec::new());
    let mut element = |name: &str, attributes: &[&str], children: usize| {
        let mut number = |text: &str| strings.insert_full(text.into()).0;
        tree.extend([number(name), attributes.len() / 2]);
        tree.extend(attributes.iter().map(|text| number(text)).chain([children]));
    };
    element("root", &[], JFR_TYPES.len());
    for (id, (name, fields)) in (2..).zip(JFR_TYPES) {
        element("class", &["name", name, "id", &format!("{id}")], fields.len());
        for [name, class, mark] in fields {
            let more = match *mark {
                "*" => ["constantPool", "true"],
                "[" => ["dimension", "1"],
                _ => ["dimension", "0"],
            };
            element("field", &["name", name, "class", class, more[0], more[1]], 0);
        }
    }
    let texts = strings.iter().flat_map(|text| string(text)).collect();
    event([integers([0, 0, 0, 0, strings.len()]), texts, integers(tree)].concat())
}

pub fn jfr(stacks: &Stacks) -> Vec<u8> {
    let mut pools = integers([1, 0, 0, 0, 0, 2, 4, NAMES.len()]);
    pools.extend((0..).zip(NAMES).flat_map(|(id, name)| [integers([id]), string(name)].concat()));
    pools.extend(integers([6, stacks.len()]));
    let mut body = jfr_metadata();
    for (id, (stack, weight)) in stacks.iter().enumerate() {
        pools.extend(integers([id, stack.len()].into_iter().chain(stack.iter().rev().copied())));
        body.extend(event(integers([7, id, *weight as usize])));
    }
    body.extend(event(pools));
    let header = [68 + body.len() as u64, 0, 68, 0, 0, 0, 1].map(u64::to_be_bytes);
    [b"FLR\0\0\x02\0\x01", header.as_flattened(), &[0, 0, 0, 1], &body].concat()
}

/// From each function's self cost, in the order of `NAMES`.
type Writer = fn(&[u32]) -> Vec<u8>;

pub const WRITERS: [(&str, Writer); 2] = [
    ("callgrind", |costs| {
        let function = |(cost, name)| format!("fn={name}\n1 {cost}");
        format!("events: Ir\n{}", lines(costs.iter().zip(NAMES), function)).into()
    }),
    ("pstats", |costs| {
        let function = |(cost, name): (&u32, &str)| {
            let key =
                [b")\x03z\x01~i\0\0\0\0u", &(name.len() as u32).to_le_bytes()[..], name.as_bytes()];
            let time = [b"g", &f64::from(*cost).to_le_bytes()[..]].concat();
            [&key.concat()[..], b")\x05i\x01\0\0\0i\x01\0\0\0", &time, &time, b"{0"].concat()
        };
        [vec![b'{'], costs.iter().zip(NAMES).flat_map(function).collect(), vec![b'0']].concat()
    }),
];

proptest! {
    #[test]
    fn each_function_has_its_cost_in_the_formats_without_stacks(costs in vec(0..1000_u32, NAMES.len())) {
        for (format, write) in WRITERS {
            let Measurements::Profile(profile) = &read_back(format, write(&costs)).runs[0].data else { panic!() };
            prop_assert_eq!(&profile.functions, &NAMES);
            let found: Vec<_> = profile.costs(0).iter().map(|cost| cost.own as u32).collect();
            prop_assert_eq!(&found, &costs, "{}", format);
        }
    }
}
