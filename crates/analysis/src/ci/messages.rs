//! Failures that say the same, apart from what differs in every run.

use std::sync::LazyLock;

use driftbook_model::{MessageGroup, RunInfo, RunLink, signature::STEPS};
use indexmap::IndexMap;
use regex::Regex;

const EXAMPLES: usize = 3;
/// In this library, those classes know every script unless they are spelled so.
const AS_IN_RE2: [(&str, &str); 4] =
    [(r"\b", r"(?-u:\b)"), (r"\d", "[0-9]"), (r"\s", r"[\t\n\f\r ]"), (r"\w", "[0-9A-Za-z_]")];

/// A run's position, and what a test that failed in it said.
pub type FailureMessage = (usize, String);

/// The same as the column `signature` of `test_failures`.
pub fn signature(text: &str) -> String {
    static COMPILED: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
        let compiled = |(pattern, replacement): &(&str, &'static str)| {
            let respell = |pattern: String, (from, to): &(&str, &str)| pattern.replace(from, to);
            let pattern = AS_IN_RE2.iter().fold(pattern.to_string(), respell);
            Some((Regex::new(&pattern).ok()?, *replacement))
        };
        STEPS.iter().filter_map(compiled).collect()
    });
    COMPILED.iter().fold(text.into(), |text: String, (pattern, replacement)| {
        pattern.replace_all(&text, *replacement).into()
    })
}

/// The most frequent first. `said` is in the order of `runs`.
pub fn grouped<'a>(
    said: impl DoubleEndedIterator<Item = &'a FailureMessage>,
    runs: &[&RunInfo],
) -> Vec<MessageGroup> {
    let mut groups = IndexMap::<String, MessageGroup>::new();
    for (run, message) in said.rev() {
        let group = groups.entry(signature(message)).or_insert_with_key(|message| MessageGroup {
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
                "<time>: <address> lost <id>",
            ),
            (
                "=== RUN   TestPay\n    pay_test.go:41: no stock\n--- FAIL: TestPay (0.02s)",
                "<place>: no stock",
            ),
            (
                "thread 'cart::pays' (71) panicked at src/cart.rs:9:5:\nno stock\nnote: …",
                "panicked at <place>: no stock",
            ),
            (
                "Traceback (most recent call last):\n  File \"a.py\", line 3\n    load()\nOSError: /tmp/tmpq1x/a is gone",
                "OSError: <temp> is gone",
            ),
            (&"é".repeat(300), &("é".repeat(240) + "…")),
        ] {
            assert_eq!(signature(message), expected);
        }
    }
}
