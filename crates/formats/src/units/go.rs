//! Units as `go test -bench` prints them.

use super::{
    Metric,
    scale::{Scale, bytes, seconds},
};

const STANDARD: [&str; 6] = ["ns/op", "sec/op", "MB/s", "B/s", "B/op", "allocs/op"];
/// benchstat scales only these. Any other is a benchmark's own, whose meaning is not known.
const SCALED: [&str; 5] = ["ns", "sec", "MB", "B", "bytes"];

impl Metric {
    /// A unit that the benchmark chose names its metric, and tells no direction.
    pub fn of_go_unit(printed: &str) -> Self {
        if STANDARD.contains(&printed) {
            return Self::of_unit(printed);
        }
        let (what, per) = printed.split_once('/').unwrap_or((printed, ""));
        // As `gc-ns/op`.
        let what = what.rsplit('-').next().filter(|what| SCALED.contains(what)).unwrap_or_default();
        let (unit, scale) = match (seconds(what), bytes(what)) {
            (Some(scale), _) => ("s", scale),
            (_, Some(scale)) => (if per == "s" { "B/s" } else { "B" }, scale),
            _ => (printed, Scale::ONE),
        };
        Self::new(printed, unit, None, scale)
    }
}
