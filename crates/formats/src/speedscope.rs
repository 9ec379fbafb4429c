//! speedscope's own format, which py-spy, pyinstrument and rbspy write.

use driftbook_model::{Measurements, ProfileBuilder, SampleType, Signal, Tags, units::count};
use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use crate::{
    Content, Fault, Format, Parsed,
    call_tree::CallTree,
    json::{self, Fields, Part, dangling, index, items},
    limits::check_sample_types,
    open_frames::OpenFrames,
};

/// As a fraction of a profile's length.
const MAX_STEP_BACK: f64 = 0.01;
/// Frames that were still open when one around them closed. Each makes a new stack.
const MAX_REOPENED: usize = 1_000_000;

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
    let document = json::open(content)?;
    let file = document.root().fields();
    let profiles: Vec<_> = file.get("profiles").items().map(Part::fields).collect();
    let unit = |profile: &Fields| profile.value("unit").as_str().unwrap_or("none").to_owned();
    let units: IndexSet<_> = profiles.iter().map(unit).collect();
    if units.is_empty() {
        return Err(Fault::new("it holds no profile"));
    }
    check_sample_types(units.len())?;
    let name = |unit: &str| if unit.ends_with("seconds") { "time" } else { "weight" };
    let mut types: Vec<_> = units.iter().map(|unit| SampleType::new(name(unit), unit)).collect();
    // Only a sampler that gives each sample the same weight has kept its count.
    let is_counted = |profile: &Fields| {
        let mut weights = profile.get("weights").values();
        let first = weights.next();
        profile.value("type") == "sampled" && weights.all(|own| Some(own) == first)
    };
    let has_counts = profiles.iter().all(is_counted);
    types.extend(has_counts.then(|| SampleType::new("samples", "count")));

    let (width, mut builder) = (types.len(), ProfileBuilder::new(types));
    let frames: Vec<_> = file
        .get("shared")
        .field("frames")
        .values()
        .map(|frame| builder.function(frame["name"].as_str().unwrap_or("[unknown]")))
        .collect();
    let frame = |reference: &Value| {
        index(reference)
            .and_then(|at| frames.get(at).copied())
            .ok_or_else(|| dangling("frame", reference))
    };
    let (mut tree, mut out_of_order) = (CallTree::default(), 0);
    for (number, profile) in (1..).zip(&profiles) {
        let fault = |cause: &str| Fault::at(format_args!("profile {number}"), cause);
        let labels: Tags = profile
            .value("name")
            .as_str()
            .map(|name| ("thread".into(), name.into()))
            .into_iter()
            .collect();
        let position = units.get_index_of(&unit(profile)).unwrap_or(0);
        let mut add = |stack: &[u32], weight: f64| {
            let mut values = vec![0.0; width];
            values[width - 1] = f64::from(u8::from(has_counts));
            values[position] = weight;
            builder.add(stack, labels.clone(), &values);
        };
        if profile.value("type") == "sampled" {
            let [samples, weights] = ["samples", "weights"].map(|key| profile.get(key));
            let lengths = [samples, weights].map(|list| list.items().count());
            if lengths[0] != lengths[1] {
                return Err(fault(&format!(
                    "it has {} samples and {} weights",
                    lengths[0], lengths[1]
                )));
            }
            for (sample, weight) in samples.values().zip(weights.values()) {
                add(
                    &items(&sample).iter().map(frame).collect::<Result<Vec<_>, _>>()?,
                    weight.as_f64().ok_or_else(|| fault("a weight is no number"))?,
                );
            }
            continue;
        }
        let events = Some(profile.get("events")).filter(|own| own.is_list());
        let events = events.ok_or_else(|| fault("it is neither sampled nor evented"))?;
        let mut open = OpenFrames::new(&mut tree);
        out_of_order += replay(events, &mut open, frame, fault)?;
        open.finish(add);
    }
    let warning = (out_of_order > 0).then(|| {
        let events = count(out_of_order, "event");
        format!("it has {events} out of order; each moment counts once, for the frame opened last")
    });
    Ok(Parsed::single(Measurements::Profile(builder.finish(0)), None, Vec::from_iter(warning)))
}

/// How far back an event's time may step and be put down to the clock: one unit of a clock that counts in whole
/// ones, or a small part of the profile.
fn tick(times: &[f64]) -> f64 {
    let (first, last) = (times.iter())
        .fold((f64::MAX, f64::MIN), |(first, last), at| (first.min(*at), last.max(*at)));
    let unit = f64::from(u8::from(times.iter().all(|at| at.fract() == 0.0)));
    unit.max((last - first) * MAX_STEP_BACK)
}

/// The file's order says what is within what. Gives how many events were out of order.
fn replay(
    events: Part,
    frames: &mut OpenFrames,
    frame: impl Fn(&Value) -> Result<u32, Fault>,
    fault: impl Fn(&str) -> Fault,
) -> Result<usize, Fault> {
    let time = |event: Value| {
        let at = &event["at"];
        at.as_f64().ok_or_else(|| fault(&format!("an event's time, {at}, is no number")))
    };
    let times = events.values().map(time).collect::<Result<Vec<_>, _>>()?;
    let not_open = |at: f64| fault(&format!("the event at {at} closes a frame that is not open"));
    let (tick, mut out_of_order, mut reopened) = (tick(&times), 0, 0);
    // The frames that closed before they opened, and when.
    let mut closed_early = IndexMap::new();
    for (event, at) in events.values().zip(times) {
        if at < frames.now() - tick {
            return Err(fault(&format!("the event at {at} comes after one at {}", frames.now())));
        }
        let mut is_in_order = at >= frames.now();
        frames.advance(at)?;
        let function = frame(&event["frame"])?;
        if event["type"] == "O" {
            match closed_early.swap_remove(&function) {
                None => frames.open(function),
                Some(closed) if at - closed <= tick => (),
                Some(closed) => return Err(not_open(closed)),
            }
        } else {
            // Those that opened after it stay open.
            let (mut later, mut closed) = (Vec::new(), frames.close());
            while let Some(other) = closed.filter(|own| *own != function) {
                later.push(other);
                closed = frames.close();
            }
            if closed.is_none() && closed_early.insert(function, at).is_some() {
                return Err(not_open(at));
            }
            is_in_order &= later.is_empty() && closed.is_some();
            reopened += later.len();
            if reopened > MAX_REOPENED {
                return Err(fault("its frames do not close in the order in which they opened"));
            }
            later.into_iter().rev().for_each(|function| frames.open(function));
        }
        out_of_order += usize::from(!is_in_order);
    }
    closed_early.first().map_or(Ok(out_of_order), |(_, at)| Err(not_open(*at)))
}
