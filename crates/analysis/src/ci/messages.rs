//! Failures that say the same, apart from what differs in every run.

use std::sync::LazyLock;

use driftbook_model::{MessageGroup, RunInfo, RunLink};
use indexmap::IndexMap;
use regex::Regex;

const MAX_LETTERS: usize = 240;
const EXAMPLES: usize = 3;

/// A run's position, and what a test that failed in it said.
pub type FailureMessage = (usize, String);

/// In the order in which they are applied.
const MASKS: [(&str, &str); 9] = [
    (r"\x1b\[[0-9;]*m", ""),
    (
        r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d([.,]\d+)?)?( ?(Z|UTC|[+-]\d\d:?\d\d))*)?|\b([A-Z][a-z]{2} +\d+ )?\d\d?:\d\d:\d\d([.,]\d+)?",
        "<time>",
    ),
    (r"(?i)\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", "<id>"),
    (
        r"(?i)\b\d{1,3}([.-]\d{1,3}){3}(:\d+)?\b|\[[0-9a-f]*:[0-9a-f:]+\](:\d+)?|\b([0-9a-f]{1,4}:){2,}[0-9a-f:]*[0-9a-f]\b|\b0x[0-9a-f]+\b|\blocalhost:\d+",
        "<address>",
    ),
    (r"\b(\d+(\.\d+)? ?(ns|µs|us|ms|s|m|h|seconds?|minutes?))+\b", "<duration>"),
    (r"(?i)\b(\d+[a-f][0-9a-f]{4,}|[a-f]+\d[0-9a-f]{4,}|[0-9a-f]{12,})\b", "<id>"),
    // What Kubernetes puts after a name has no vowels.
    (r"-[bcdfghj-np-tv-xz0-9]{5,10}\b", "-<id>"),
    (r"([a-zA-Z][-_#])\d+\b", "$1<id>"),
    (r"\b\d{4,}\b", "<id>"),
];

/// Its first lines, masked. Small numbers stay, since a status of 500 is not one of 404.
fn masked(message: &str) -> String {
    static COMPILED: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
        MASKS
            .iter()
            .filter_map(|(pattern, mask)| Some((Regex::new(pattern).ok()?, *mask)))
            .collect()
    });
    let start = message[..message.floor_char_boundary(8 * MAX_LETTERS)]
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty());
    let start = start.take(2).collect::<Vec<_>>().join(" ");
    let masked = COMPILED
        .iter()
        .fold(start, |text, (pattern, mask)| pattern.replace_all(&text, *mask).into());
    let kept: String = masked.chars().take(MAX_LETTERS).collect();
    if kept.len() < masked.len() { kept + "…" } else { kept }
}

/// The most frequent first. `said` is in the order of `runs`.
pub fn grouped<'a>(
    said: impl DoubleEndedIterator<Item = &'a FailureMessage>,
    runs: &[&RunInfo],
) -> Vec<MessageGroup> {
    let mut groups = IndexMap::<String, MessageGroup>::new();
    for (run, message) in said.rev() {
        let group = groups.entry(masked(message)).or_insert_with_key(|message| MessageGroup {
            message: message.clone(),
            count: 0,
            examples: Vec::new(),
        });
        group.count += 1;
        if group.examples.len() < EXAMPLES {
            group.examples.push(RunLink::of(runs[*run]));
        }
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|group| std::cmp::Reverse(group.count));
    groups
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_differs_in_every_run_is_masked_and_the_rest_is_kept() {
        for (message, expected) in [
            (
                "\x1b[31m2026-05-18T09:30:01.5Z dial tcp 10.0.3.7:6443: timed out after 1m30.2s",
                "<time> dial tcp <address>: timed out after <duration>",
            ),
            (
                "pod web-7d9c8b6f4-x2k9p in e2e-4821 is gone",
                "pod web-<id>-<id> in e2e-<id> is gone",
            ),
            (
                "request 123e4567-e89b-12d3-a456-426614174000 at 0x7ffe12 got 503",
                "request <id> at <address> got 503",
            ),
            (
                "May 18 09:30:01.123: [fd00::1]:80 lost 9f3c1ab\n\n  at Cart::add\n at main",
                "<time>: <address> lost <id> at Cart::add",
            ),
        ] {
            assert_eq!(masked(message), expected);
        }
    }
}
