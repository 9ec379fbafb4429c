//! speedscope's own format, which py-spy, pyinstrument and rbspy write.

use std::collections::HashMap;

use driftbook_model::{Measurements, ProfileBuilder, SampleType, Signal, Tags};
use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use crate::{
    Content, Fault, Format, Parsed,
    call_tree::{CallTree, Node},
    json::{self, dangling, index, items},
    limits::check_sample_types,
};

pub const FORMAT: Format = Format {
    name: "speedscope",
    title: "speedscope",
    signal: Signal::Profile,
    recognise: |content| {
        json::has_keys(content, &["shared", "frames"])
            .min(json::has_keys(content, &["profiles"]).max(json::has_keys(content, &["$schema"])))
    },
    parse,
};

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let file = json::parse(content)?;
    let profiles = items(&file["profiles"]);
    let unit = |profile: &Value| profile["unit"].as_str().unwrap_or("none").to_owned();
    let units: IndexSet<_> = profiles.iter().map(unit).collect();
    if units.is_empty() {
        return Err(Fault::new("it holds no profile"));
    }
    check_sample_types(units.len())?;
    let name = |unit: &str| if unit.ends_with("seconds") { "time" } else { "weight" };
    let mut types: Vec<_> = units.iter().map(|unit| SampleType::new(name(unit), unit)).collect();
    // Only a sampler that gives each sample the same weight has kept its count.
    let is_counted = |profile: &Value| {
        profile["type"] == "sampled"
            && items(&profile["weights"]).windows(2).all(|pair| pair[0] == pair[1])
    };
    let has_counts = profiles.iter().all(is_counted);
    types.extend(has_counts.then(|| SampleType::new("samples", "count")));

    let (width, mut builder) = (types.len(), ProfileBuilder::new(types));
    let frames: Vec<_> = items(&file["shared"]["frames"])
        .iter()
        .map(|frame| builder.function(frame["name"].as_str().unwrap_or("[unknown]")))
        .collect();
    let frame = |reference: &Value| {
        index(reference)
            .and_then(|at| frames.get(at).copied())
            .ok_or_else(|| dangling("frame", reference))
    };
    let mut tree = CallTree::default();
    for (number, profile) in (1..).zip(profiles) {
        let fault = |cause: &str| Fault::at(format_args!("profile {number}"), cause);
        let labels: Tags = profile["name"]
            .as_str()
            .map(|name| ("thread".into(), name.into()))
            .into_iter()
            .collect();
        let mut add = |stack: &[u32], weight: f64| {
            let mut values = vec![0.0; width];
            values[width - 1] = f64::from(u8::from(has_counts));
            values[units.get_index_of(&unit(profile)).unwrap_or(0)] = weight;
            builder.add(stack, labels.clone(), &values);
        };
        if profile["type"] == "sampled" {
            let (samples, weights) = (items(&profile["samples"]), items(&profile["weights"]));
            if samples.len() != weights.len() {
                return Err(fault(&format!(
                    "it has {} samples and {} weights",
                    samples.len(),
                    weights.len()
                )));
            }
            for (sample, weight) in samples.iter().zip(weights) {
                add(
                    &items(sample).iter().map(frame).collect::<Result<Vec<_>, _>>()?,
                    weight.as_f64().ok_or_else(|| fault("a weight is no number"))?,
                );
            }
            continue;
        }
        let events = profile["events"].as_array();
        let events = events.ok_or_else(|| fault("it is neither sampled nor evented"))?;
        let spent = time_spent(events, &mut tree, frame, fault)?;
        spent.into_iter().for_each(|(leaf, time)| add(&tree.stack(leaf), time));
    }
    Ok(Parsed::single(Measurements::Profile(builder.finish(0)), None, Vec::new()))
}

/// The time that each stack was the open one.
fn time_spent(
    events: &[Value],
    tree: &mut CallTree,
    frame: impl Fn(&Value) -> Result<u32, Fault>,
    fault: impl Fn(&str) -> Fault,
) -> Result<IndexMap<Option<Node>, f64>, Fault> {
    // Each open frame, with its caller's node. Equal stacks share a node, and so one sum.
    let (mut open, mut node, mut last) = (Vec::new(), None, f64::MIN);
    let (mut callees, mut spent) = (HashMap::new(), IndexMap::<_, f64>::new());
    for event in events {
        let at = event["at"]
            .as_f64()
            .ok_or_else(|| fault(&format!("an event's time, {}, is no number", event["at"])))?;
        if at < last {
            return Err(fault(&format!("the event at {at} comes after a later one")));
        }
        if node.is_some() && at > last {
            if !spent.contains_key(&node) {
                tree.admit(node)?;
            }
            *spent.entry(node).or_default() += at - last;
        }
        last = at;
        let function = frame(&event["frame"])?;
        node = if event["type"] == "O" {
            open.push((function, node));
            Some(*callees.entry((node, function)).or_insert_with(|| tree.add(node, function)))
        } else {
            let closed = open.pop().filter(|(own, _)| *own == function);
            closed.map(|(_, caller)| caller).ok_or_else(|| {
                fault(&format!("the event at {at} closes a frame that is not the open one"))
            })?
        };
    }
    Ok(spent)
}
