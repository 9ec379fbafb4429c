//! V8's `.cpuprofile`, from Chrome, Node.js, Deno and Bun.

use std::collections::HashMap;

use driftbook_model::{Measurements, ProfileBuilder, SampleType, Signal, Tags};
use indexmap::IndexMap;
use serde_json::Value;

use crate::{
    Content, Fault, Format, Parsed,
    call_tree::CallTree,
    json::{self, dangling, items},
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
    let file = json::parse(content)?;
    let mut profile = ProfileBuilder::new(vec![
        SampleType::new("time", "microseconds"),
        SampleType::new("samples", "count"),
    ]);
    add_samples(&file, &mut CallTree::default(), &mut profile, 0)?;
    Ok(Parsed::single(Measurements::Profile(profile.finish(0)), None, Vec::new()))
}

/// The microseconds go to the sample type at `position`, and the count to the next.
pub fn add_samples(
    file: &Value,
    tree: &mut CallTree,
    profile: &mut ProfileBuilder,
    position: usize,
) -> Result<(), Fault> {
    let (mut functions, mut parents) = (HashMap::new(), HashMap::new());
    // An old file nests its nodes under `head`.
    let mut nodes: Vec<_> = items(&file["nodes"]).iter().chain(file.get("head")).collect();
    while let Some(node) = nodes.pop() {
        let name = name(node.get("callFrame").unwrap_or(node));
        functions.insert(&node["id"], (name != "(root)").then(|| profile.function(&name)));
        parents.extend(node.get("parent").map(|parent| (&node["id"], parent)));
        for child in items(&node["children"]) {
            parents.insert(child.get("id").unwrap_or(child), &node["id"]);
            nodes.extend(child.is_object().then_some(child));
        }
    }

    let samples = items(&file["samples"]);
    let mut clock = 0.0;
    let accumulated = items(&file["timeDeltas"]).iter().map(|delta| {
        clock += delta.as_f64().unwrap_or(0.0);
        clock
    });
    let times: Vec<_> =
        accumulated.chain(items(&file["timestamps"]).iter().filter_map(Value::as_f64)).collect();
    if samples.is_empty() || times.len() != samples.len() {
        return Err(Fault::new(format!(
            "it has {} samples and {} times",
            samples.len(),
            times.len()
        )));
    }
    // A delta can be negative, so samples are put in order before each is given the time up to the next.
    let mut timed: Vec<_> = times.into_iter().zip(samples).collect();
    timed.sort_by(|one, other| one.0.total_cmp(&other.0));
    let mut leaves = IndexMap::<&Value, [f64; 2]>::new();
    for (position, &(time, leaf)) in timed.iter().enumerate() {
        let [spent, count] = leaves.entry(leaf).or_default();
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
            let caller = parents.get(id).and_then(|parent| *placed.get(parent)?);
            let function = functions.get(id).ok_or_else(|| dangling("node", id))?;
            placed.insert(id, function.map(|function| tree.add(caller, function)).or(caller));
        }
        tree.admit(placed[leaf])?;
    }
    for (leaf, values) in leaves {
        let values = [vec![0.0; position], values.into()].concat();
        profile.add(&tree.stack(placed[leaf]), Tags::new(), &values);
    }
    Ok(())
}
