//! What the flame graphs say of a row.

use std::collections::BTreeMap;

use crate::perf_ci::Frame;
use driftbook_model::{Evidence, Section, units::number};

use super::{
    RowEvidence,
    evidence::{Part, only},
    missing,
};

const TITLE: &str = "Flame graph";
const TOP_FRAMES: usize = 5;
/// A total that moves by less than this fraction is flat.
const FLAT: f64 = 0.05;

/// Positive when the total moved the way that the row did.
fn growth(frames: &[Frame], sign: f64) -> f64 {
    let (baseline, candidate) = frames.iter().fold((0.0, 0.0), |(baseline, candidate), frame| {
        (baseline + frame.baseline, candidate + frame.candidate)
    });
    sign * (candidate - baseline) / f64::max(baseline, 1.0)
}

pub fn weigh(case: &RowEvidence) -> Part {
    let (evidence, section) = part(case);
    (evidence, Section { link: case.links[2].clone(), ..section })
}

fn part(case: &RowEvidence) -> Part {
    let key = &case.row.key;
    let of_type = |wanted: &str| {
        case.flames.iter().find(|(kind, _)| *kind == wanted).map(|(kind, frames)| (*kind, frames))
    };
    let fitting: &[_] = match key.metric.as_str() {
        "cpu_time" => &["CPU"],
        metric if metric.starts_with("memory") => &["MEMORY"],
        _ => &["REAL_TIME", "CPU"],
    };
    let found = fitting.iter().filter_map(|kind| of_type(kind));
    let Some((kind, frames)) =
        found.clone().find_map(|(kind, frames)| Some((kind, frames.as_ref().ok()?)))
    else {
        let why = found.filter_map(|(_, frames)| frames.as_ref().err()).next();
        return only(
            TITLE,
            missing(
                "flame_graph",
                "frames, which is evidence for nothing",
                why.map_or("none were fetched", String::as_str),
            ),
        );
    };

    let mut leaves = BTreeMap::<&str, (f64, f64)>::new();
    for frame in frames {
        let leaf = leaves.entry(frame.stack.rsplit(';').next().unwrap_or_default()).or_default();
        *leaf = (leaf.0 + frame.baseline, leaf.1 + frame.candidate);
    }
    let mut leaves: Vec<_> = leaves
        .into_iter()
        .map(|(leaf, (baseline, candidate))| (leaf, baseline, candidate, candidate - baseline))
        .collect();
    leaves.sort_by(|one, other| other.3.abs().total_cmp(&one.3.abs()));
    let sign = if case.row.is_slower { 1.0 } else { -1.0 };
    let mover =
        leaves.iter().find(|leaf| sign * leaf.3 > 0.0).filter(|_| growth(frames, sign) >= FLAT);
    let is_cpu_flat = matches!(of_type("CPU"), Some((_, Ok(cpu))) if growth(cpu, sign) < FLAT);
    let way = if case.row.is_slower { "more" } else { "less" };
    let meaning = match kind {
        "MEMORY" => format!("it allocates {way}"),
        "REAL_TIME" if is_cpu_flat => format!("with CPU flat, it waits {way}, on locks or I/O"),
        "REAL_TIME" => format!("it spends {way} wall time there"),
        _ => format!("it computes {way}"),
    };
    let detail = match mover {
        Some((leaf, baseline, candidate, _)) => format!(
            "{leaf} went from {} to {} {kind} samples, which fits {}: {meaning}",
            number(*baseline),
            number(*candidate),
            key.metric
        ),
        None => format!(
            "The {kind} samples of {} do not move with {}, so they do not explain it",
            key.subject(),
            key.metric
        ),
    };
    let (evidence, section) =
        only(TITLE, Evidence::weighed("flame_graph", mover.is_some(), detail));
    let row = |&(leaf, baseline, candidate, delta): &(&str, f64, f64, f64)| {
        vec![
            leaf.into(),
            number(baseline),
            number(candidate),
            format!("{}{}", if delta > 0.0 { "+" } else { "" }, number(delta)),
        ]
    };
    (
        evidence,
        Section::new(
            TITLE,
            &["Leaf", "Baseline", "Candidate", "Delta"],
            leaves.iter().filter(|leaf| leaf.3 != 0.0).take(TOP_FRAMES).map(row).collect(),
            section.sentences,
        ),
    )
}
