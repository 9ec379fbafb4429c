//! Units as `go test -bench` prints them.

use super::{
    Metric,
    scale::{Scale, bytes, seconds},
};

const STANDARD: [&str; 6] = ["ns/op", "sec/op", "MB/s", "B/s", "B/op", "allocs/op"];
/// benchstat scales only these. Any other stays as it is printed.
const SCALED: [&str; 5] = ["ns", "sec", "MB", "B", "bytes"];

impl Metric {
    /// A unit that the benchmark chose names its metric.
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
        Self::new(printed, unit, direction(printed), scale)
    }
}

/// Of a rate, a time or a size. Words may come before the unit, as in `p99-ms` and `peak-RSS-bytes`.
fn direction(printed: &str) -> Option<bool> {
    let (what, per) = printed.split_once('/').unwrap_or((printed, ""));
    let word = what.rsplit(['-', '_']).next()?;
    // Time by the second, as `gc-ns/s`, is a share and no rate.
    if seconds(word).and(seconds(per)).is_some() {
        return None;
    }
    // Without anything to be counted by, `min` and `h` are as likely a minimum and a height.
    if per.is_empty() && ["min", "h"].contains(&word) {
        return None;
    }
    [printed, word].into_iter().find_map(|unit| Metric::of_unit(unit).higher_is_better)
}
