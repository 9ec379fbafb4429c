//! From a unit as some tool spells it to a base unit, and the direction that it implies.

use driftbook_model::{Benchmark, Measure};

use super::scale::{Scale, bytes, seconds};

#[derive(Clone, Debug, PartialEq)]
pub struct Metric {
    name: String,
    unit: String,
    pub higher_is_better: Option<bool>,
    scale: Scale,
}

fn is_operation(word: &str) -> bool {
    [
        "op",
        "ops",
        "iter",
        "iters",
        "it",
        "iteration",
        "iterations",
        "operation",
        "operations",
        "call",
    ]
    .contains(&word.to_lowercase().as_str())
}

/// As `mbps` and `gflops`, which are kept as they are written.
fn is_scaled_rate(unit: &str) -> bool {
    let is_rate = |unit: &str| ["bps", "flops", "ips", "pps"].contains(&unit);
    is_rate(unit) || unit.strip_prefix(['k', 'm', 'g', 't']).is_some_and(is_rate)
}

/// Whether fewer are better, even by the second, as of `errors` and `cache-misses`.
fn is_unwanted(what: &str) -> bool {
    const UNWANTED: [&str; 12] = [
        "err", "error", "fail", "failure", "fault", "miss", "drop", "timeout", "retry", "retries",
        "alloc", "gc",
    ];
    what.to_lowercase().split(['-', '_', '.', ' ']).any(|word| {
        let ending = |stem| word.strip_prefix(stem);
        UNWANTED
            .into_iter()
            .filter_map(ending)
            .any(|end| ["", "s", "es", "ed", "ped"].contains(&end))
    })
}

impl Metric {
    /// A time is the metric `time`, a rate is `throughput`, and anything else is named by its unit.
    pub fn of_unit(printed: &str) -> Self {
        let printed = printed.trim();
        let (what, per) = match printed.to_lowercase().as_str() {
            "hz" => ("ops", "s"),
            rate @ ("rps" | "qps" | "tps" | "fps" | "iops") => {
                return Self::new("throughput", rate, Some(true), Scale::ONE);
            }
            rate if is_scaled_rate(rate) => {
                return Self::new("throughput", printed, Some(true), Scale::ONE);
            }
            _ => printed.split_once('/').or(printed.split_once(" per ")).unwrap_or((printed, "op")),
        };
        let (what, per) = (what.trim(), per.trim());
        match (seconds(what), bytes(what), seconds(per)) {
            (Some(scale), _, _) if is_operation(per) => Self::new("time", "s", Some(false), scale),
            (Some(scale), _, None) => Self::new(printed, "s", Some(false), scale),
            (None, Some(size), Some(time)) => {
                Self::new("throughput", "B/s", Some(true), size.per(time))
            }
            (None, None, Some(time)) => {
                let unit = format!("{}/s", if is_operation(what) { "ops" } else { what });
                Self::new("throughput", &unit, Some(!is_unwanted(what)), Scale::ONE.per(time))
            }
            (None, Some(size), None) => {
                Self::new(if what == printed { "size" } else { printed }, "B", Some(false), size)
            }
            _ => {
                let is_cost = ["allocs", "cycles", "instructions"].contains(&what);
                let name = if printed.is_empty() { "value" } else { printed };
                Self::new(name, printed, is_cost.then_some(false), Scale::ONE)
            }
        }
    }

    pub(super) fn new(
        name: &str,
        unit: &str,
        higher_is_better: Option<bool>,
        scale: Scale,
    ) -> Self {
        Self { name: name.into(), unit: unit.into(), higher_is_better, scale }
    }

    #[must_use]
    pub fn named(self, name: &str) -> Self {
        Self { name: name.into(), ..self }
    }

    #[must_use]
    pub fn better(self, higher_is_better: Option<bool>) -> Self {
        Self { higher_is_better, ..self }
    }

    /// Where the unit does not tell the direction.
    #[must_use]
    pub fn or_better(self, higher_is_better: bool) -> Self {
        Self { higher_is_better: self.higher_is_better.or(Some(higher_is_better)), ..self }
    }

    pub fn is_time(&self) -> bool {
        self.unit == "s"
    }

    pub fn in_base_unit(&self, value: f64) -> f64 {
        self.scale.apply(value)
    }

    pub fn of(&self, benchmark: &Benchmark) -> Measure {
        Measure { benchmark: benchmark.clone(), metric: self.name.clone(), unit: self.unit.clone() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_unit_comes_to_its_base() {
        for (printed, name, unit, of_two, higher) in [
            ("ns/iter", "time", "s", 2e-9, Some(false)),
            ("Milliseconds", "time", "s", 0.002, Some(false)),
            ("µs", "time", "s", 2e-6, Some(false)),
            ("min/op", "time", "s", 120.0, Some(false)),
            ("ops/ms", "throughput", "ops/s", 2000.0, Some(true)),
            ("iter/sec", "throughput", "ops/s", 2.0, Some(true)),
            ("req/min", "throughput", "req/s", 2.0 / 60.0, Some(true)),
            ("errors/s", "throughput", "errors/s", 2.0, Some(false)),
            ("MiB/s", "throughput", "B/s", 2_097_152.0, Some(true)),
            ("Mb/s", "throughput", "Mb/s", 2.0, Some(true)),
            ("Mbps", "throughput", "Mbps", 2.0, Some(true)),
            ("GFLOPS", "throughput", "GFLOPS", 2.0, Some(true)),
            ("kB", "size", "B", 2000.0, Some(false)),
            ("cycles/iter", "cycles/iter", "cycles/iter", 2.0, Some(false)),
            ("points", "points", "points", 2.0, None),
            ("", "value", "", 2.0, None),
        ] {
            let metric = Metric::of_unit(printed);
            let read = (
                metric.name.as_str(),
                metric.unit.as_str(),
                metric.in_base_unit(2.0),
                metric.higher_is_better,
            );
            assert_eq!(read, (name, unit, of_two, higher), "{printed}");
        }
    }
}
