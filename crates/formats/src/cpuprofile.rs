//! V8's `.cpuprofile`, from Chrome, Node.js, Deno and Bun.

use std::collections::HashMap;

use driftbook_model::{Measurements, ProfileBuilder, SampleType, Signal, Tags};
use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use crate::{
    Content, Fault, Format, Parsed,
    call_tree::CallTree,
    json::{self, Part, dangling},
};

pub const FORMAT: Format = Format {
    name: "cpuprofile",
    title: "V8 .cpuprofile",
    signal: Signal::Profile,
    recognise: |content| {
        json::has_keys(content, &["nodes", "callFrame"])
            .max(json::has_keys(content, &["head", "functionName"]))
    },
    parse,
};

/// A profile's nodes and its lists of numbers. A trace has each list in several pieces.
#[derive(Default)]
pub struct Lists<'a> {
    pub nodes: Vec<Part<'a>>,
    pub samples: Vec<Part<'a>>,
    pub deltas: Vec<Part<'a>>,
    /// An old file's, in place of the deltas.
    pub timestamps: Option<Part<'a>>,
}

/// An anonymous function is told from others by where it is.
fn name(frame: &Value) -> String {
    match (frame["functionName"].as_str(), frame["url"].as_str()) {
        (Some(name), _) if !name.is_empty() => name.into(),
        (_, Some(url)) if !url.is_empty() => format!(
            "(anonymous) {url}:{}",
            frame["lineNumber"].as_i64().unwrap_or(0).saturating_add(1)
        ),
        _ => "(anonymous)".into(),
    }
}

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let document = json::open(content)?;
    let file = document.root().fields();
    let lists = Lists {
        // An old file nests its nodes under `head`.
        nodes: (file.get("nodes").items())
            .chain(Some(file.get("head")).filter(|head| !head.is_null()))
            .collect(),
        samples: vec![file.get("samples")],
        deltas: vec![file.get("timeDeltas")],
        timestamps: Some(file.get("timestamps")),
    };
    let mut profile = ProfileBuilder::new(vec![
        SampleType::new("time", "microseconds"),
        SampleType::new("samples", "count"),
    ]);
    add_samples(lists, &mut CallTree::default(), &mut profile, 0)?;
    Ok(Parsed::single(Measurements::Profile(profile.finish(0)), None, Vec::new()))
}

/// The microseconds go to the sample type at `position`, and the count to the next.
pub fn add_samples(
    Lists { mut nodes, samples, deltas, timestamps }: Lists,
    tree: &mut CallTree,
    profile: &mut ProfileBuilder,
    position: usize,
) -> Result<(), Fault> {
    let (mut functions, mut parents) = (HashMap::new(), HashMap::new());
    while let Some(node) = nodes.pop().map(Part::fields) {
        let (id, frame) = (node.get("id"), node.get("callFrame"));
        let name = name(&if frame.is_null() { node.without(&["children"]) } else { frame.value() });
        functions.insert(id, (name != "(root)").then(|| profile.function(&name)));
        parents.extend(Some((id, node.get("parent"))).filter(|(_, parent)| !parent.is_null()));
        for child in node.get("children").items() {
            parents.insert(if child.is_object() { child.field("id") } else { child }, id);
            nodes.extend(child.is_object().then_some(child));
        }
    }

    let mut clock = 0.0;
    let accumulated = deltas.into_iter().flat_map(Part::values).map(|delta| {
        clock += delta.as_f64().unwrap_or(0.0);
        clock
    });
    let stamped = timestamps.into_iter().flat_map(Part::values).filter_map(|own| own.as_f64());
    let (mut times, mut ids) = (accumulated.chain(stamped), IndexSet::new());
    let samples = samples.into_iter().flat_map(Part::items);
    let count = samples.clone().count();
    let mut timed = Vec::with_capacity(count);
    for ((number, id), time) in (0u32..).zip(samples).zip(times.by_ref()) {
        timed.push((time, number, ids.insert_full(id).0 as u32));
    }
    let time_count = timed.len() + times.count();
    if count == 0 || time_count != count {
        return Err(Fault::new(format!("it has {count} samples and {time_count} times")));
    }
    // A delta can be negative, so samples are put in order before each is given the time up to the next.
    timed.sort_unstable_by(|one, other| one.0.total_cmp(&other.0).then(one.1.cmp(&other.1)));
    let mut leaves = IndexMap::<Part, [f64; 2]>::new();
    for (position, &(time, _, leaf)) in timed.iter().enumerate() {
        let [spent, count] = leaves.entry(ids[leaf as usize]).or_default();
        *spent += timed.get(position + 1).map_or(0.0, |next| next.0 - time);
        *count += 1.0;
    }

    let mut placed = HashMap::new();
    for &leaf in leaves.keys() {
        let path: Vec<_> = std::iter::successors(Some(leaf), |id| parents.get(id).copied())
            .take_while(|id| !placed.contains_key(id))
            .take(functions.len() + 1)
            .collect();
        if path.len() > functions.len() {
            return Err(Fault::new(format!("node {leaf} is its own ancestor, or is not there")));
        }
        for id in path.into_iter().rev() {
            let caller = parents.get(&id).and_then(|parent| *placed.get(parent)?);
            let function = functions.get(&id).ok_or_else(|| dangling("node", id))?;
            placed.insert(id, function.map(|function| tree.add(caller, function)).or(caller));
        }
        tree.admit(placed[&leaf])?;
    }
    for (leaf, values) in leaves {
        let values = [vec![0.0; position], values.into()].concat();
        profile.add(&tree.stack(placed[&leaf]), Tags::new(), &values);
    }
    Ok(())
}
