//! The artifacts that hold stacks. Each trace type is a profile, whose labels say which query a sample is of.

use std::collections::{BTreeMap, HashMap};

use driftbook_model::{Measurements, ProfileBuilder, SampleType, Tags, units::count};

use super::{reading::run, tsv};
use driftbook_formats::{Fault, MAX_DEPTH, Parsed};

#[derive(Default)]
struct Profiles(BTreeMap<String, ProfileBuilder>);

impl Profiles {
    /// `frames` is root first.
    fn add<'a>(
        &mut self,
        trace_type: &str,
        frames: impl Iterator<Item = &'a str>,
        query: Option<(String, String)>,
        weight: f64,
    ) {
        let unit = if is_memory(trace_type) { "bytes" } else { "count" };
        let profile = self
            .0
            .entry(trace_type.into())
            .or_insert_with(|| ProfileBuilder::new(vec![SampleType::new(trace_type, unit)]));
        // One frame too many is enough for the profile to be refused.
        let stack: Vec<_> =
            frames.take(MAX_DEPTH + 1).map(|frame| profile.function(frame)).collect();
        let labels: Tags = query
            .into_iter()
            .flat_map(|(test, index)| [("test".into(), test), ("query_index".into(), index)])
            .collect();
        profile.add(&stack, labels, &[weight]);
    }

    fn parsed(self, side: &str, warnings: Vec<String>) -> Result<Parsed, Fault> {
        let runs = self.0.into_iter().map(|(kind, profile)| {
            run(Measurements::Profile(profile.finish(0)), &[("side", side), ("trace_type", &kind)])
        });
        Parsed { runs: runs.collect(), warnings }.checked()
    }
}

fn is_memory(trace_type: &str) -> bool {
    trace_type.starts_with("Memory") || trace_type.starts_with("Jemalloc")
}

/// Without the file and line in front of it, or the suffix of link-time optimisation.
fn function_name(written: &str) -> String {
    let name = written.rsplit('#').next().unwrap_or(written);
    let suffixed = name
        .rsplit_once(".llvm.")
        .filter(|(_, number)| number.bytes().all(|byte| byte.is_ascii_digit()));
    suffixed.map_or(name, |(name, _)| name).into()
}

/// Where the named columns stand, and the lines below the names and the types.
fn table<'a, const N: usize>(
    text: &'a str,
    names: [&str; N],
) -> ([usize; N], impl Iterator<Item = tsv::Line<'a>>) {
    let mut lines = tsv::lines(text);
    let header = lines.next();
    (
        names.map(|name| {
            header.as_ref().and_then(|header| header.position(&[name])).unwrap_or(usize::MAX - 1)
        }),
        lines.skip(1),
    )
}

pub fn trace_log(
    text: &str,
    side: &str,
    addresses: Option<&str>,
    query_profiles: Option<&str>,
) -> Result<Parsed, Fault> {
    let within = |file: &'static str| move |fault: Fault| Fault::new(fault.in_file(file));
    let ([address, name], lines) = table(addresses.unwrap_or_default(), ["addr", "name"]);
    let names = lines.map(|line| Ok((line.text(address)?, function_name(&line.text(name)?))));
    let names: HashMap<_, _> =
        names.collect::<Result<_, Fault>>().map_err(within("its addresses file"))?;
    let queries = tsv::lines(query_profiles.unwrap_or_default())
        .map(|line| Ok((line.text(2)?, (line.text(0)?, line.text(1)?))));
    let queries: HashMap<_, _> =
        queries.collect::<Result<_, Fault>>().map_err(within("query-profiles.tsv"))?;

    let ([query_id, trace_type, size, trace], lines) =
        table(text, ["query_id", "trace_type", "size", "trace"]);
    let (mut profiles, mut unnamed) = (Profiles::default(), 0);
    for line in lines {
        let kind = line.text(trace_type)?;
        let weight = if is_memory(&kind) { line.number(size)?.unwrap_or(0.0) } else { 1.0 };
        // A negative size is memory that was freed.
        if weight > 0.0 && weight.is_finite() {
            let named =
                |address| names.get(address).map(String::as_str).filter(|name| !name.is_empty());
            let addresses = line.array(trace)?;
            unnamed += usize::from(addresses.iter().any(|address| named(*address).is_none()));
            let frames =
                addresses.into_iter().rev().map(|address| named(address).unwrap_or(address));
            profiles.add(&kind, frames, queries.get(line.field(query_id)?).cloned(), weight);
        }
    }
    let warning = (unnamed > 0).then(|| {
        format!(
            "{} have addresses without a name; import the addresses file with it",
            count(unnamed, "sample")
        )
    });
    profiles.parsed(side, Vec::from_iter(warning))
}

pub fn stacks(text: &str, side: &str) -> Result<Parsed, Fault> {
    let mut profiles = Profiles::default();
    for line in tsv::lines(text) {
        if let Some(weight) = line.number(5)?.filter(|weight| *weight > 0.0 && weight.is_finite()) {
            let stack = line.text(4)?;
            profiles.add(
                &line.text(2)?,
                stack.split(';').filter(|frame| !frame.is_empty()),
                Some((line.text(0)?, line.text(1)?)),
                weight,
            );
        }
    }
    profiles.parsed(side, Vec::new())
}
