//! The artifacts that measure nothing: logs, and flame graphs that are already drawn.

use driftbook_model::{Measurements, Record};
use serde_json::json;

use super::reading::run;
use driftbook_formats::Parsed;

const LINES_IN_RECORD: usize = 2000;
const MAX_WARNINGS: usize = 1000;

/// A server's lines start as `2026.05.18 09:30:00.123456 [ 42 ]`. The job's log has only its name.
pub fn is_log(file: &str, head: &str) -> bool {
    let is_servers = |line: &str| {
        let shape: String = line
            .chars()
            .take(20)
            .map(|letter| if letter.is_ascii_digit() { '0' } else { letter })
            .collect();
        shape == "0000.00.00 00:00:00." && line.contains("> ")
    };
    file.starts_with("job.log") || head.lines().take(20).any(is_servers)
}

pub fn is_picture(file: &str, head: &str) -> bool {
    let start = head.trim_start();
    let lower = head.to_lowercase();
    let is_flame_graph = ["flame graph", "flamegraph"].iter().any(|mark| lower.contains(mark));
    let is_of_side = [".left.", ".right.", ".diff."].iter().any(|side| file.contains(side));
    (start.starts_with("<?xml") || start.starts_with("<svg"))
        && head.contains("<svg")
        && !lower.contains("<testsuite")
        && (is_flame_graph || is_of_side)
}

pub fn log(text: &str, side: &str) -> Parsed {
    let lines: Vec<_> = text.lines().collect();
    let value_after = |labels: &[&str]| {
        lines.iter().find_map(|line| {
            let lower = line.to_ascii_lowercase();
            let rest = labels
                .iter()
                .find_map(|label| lower.find(label).map(|at| &line[at + label.len()..]))?;
            let value = rest
                .trim_start_matches([':', ' ', '='])
                .split(|letter: char| !letter.is_ascii_alphanumeric())
                .next()?;
            (value.len() >= 4 && value.bytes().all(|byte| byte.is_ascii_hexdigit()))
                .then(|| value.to_owned())
        })
    };
    let is_warning = |line: &&&str| {
        ["<Warning>", "<Error>", "<Fatal>", "WARNING"].iter().any(|level| line.contains(level))
    };
    let warnings = || lines.iter().filter(is_warning);
    let facts = json!({
        "side": (!side.is_empty()).then_some(side),
        "revision": value_after(&["revision"]),
        "git_hash": value_after(&["git hash"]),
        "build_id": value_after(&["build id", "build_id"]),
        "warning_count": warnings().count(),
        "warnings": warnings().take(MAX_WARNINGS).collect::<Vec<_>>(),
    });
    let chunks = lines.chunks(LINES_IN_RECORD).enumerate();
    let chunks = chunks.map(|(index, lines)| {
        Record::of("log_lines", &json!({ "first": index * LINES_IN_RECORD + 1, "lines": lines }))
    });
    let mut run = run(Measurements::Artifact(lines.len()), &[("side", side)]);
    run.records = [Record::of("log", &facts)].into_iter().chain(chunks).collect();
    Parsed { runs: vec![run], warnings: Vec::new() }
}

pub fn picture(svg: &str) -> Parsed {
    let mut run = run(Measurements::Artifact(svg.lines().count()), &[]);
    run.records = vec![Record::of("picture", &svg)];
    Parsed { runs: vec![run], warnings: Vec::new() }
}
