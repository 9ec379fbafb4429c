//! What stands along an axis.

use driftbook_model::{Tick, Time};
use indexmap::IndexSet;

use super::{Axis, clipped};
use crate::NumberFormat;

const SECOND: f64 = 1e6;
const DAY: f64 = 86_400.0;
/// In seconds.
const TIME_STEPS: [f64; 13] = [
    1.0,
    5.0,
    15.0,
    60.0,
    300.0,
    900.0,
    3600.0,
    10_800.0,
    21_600.0,
    43_200.0,
    DAY,
    2.0 * DAY,
    7.0 * DAY,
];
const MAX_TICKS: f64 = 6.0;

/// A name cut to so many letters. Where others start the same way, what they share is cut first.
pub fn told_apart(name: &str, all: &IndexSet<&str>, letters: usize) -> String {
    let length = name.chars().count();
    let shared = |other: &&str| {
        name.chars().zip(other.chars()).take_while(|(own, other)| own == other).count()
    };
    match all.iter().filter(|other| **other != name).map(shared).max() {
        Some(shared) if length > letters && shared + 2 > letters => {
            let skipped = shared.saturating_sub(letters / 4).min(length + 1 - letters);
            clipped(&format!("…{}", name.chars().skip(skipped).collect::<String>()), letters)
        }
        _ => clipped(name, letters),
    }
}

/// Each name cut to so many letters, and no two alike.
pub fn distinct(all: &IndexSet<&str>, letters: usize) -> Vec<String> {
    let cut: Vec<_> = all.iter().map(|name| told_apart(name, all, letters)).collect();
    // Names may differ from some others early on, and from the rest only at their ends.
    let with_both_parts = |(name, label): (&&str, &String)| {
        let alike = all.iter().zip(&cut).filter(|(_, other)| *other == label);
        let alike: IndexSet<_> = alike.map(|(name, _)| *name).collect();
        if alike.len() == 1 {
            return label.clone();
        }
        let end = label.chars().skip(letters / 2);
        told_apart(name, &alike, letters / 2).chars().chain(end).collect()
    };
    let labels: Vec<String> = all.iter().zip(&cut).map(with_both_parts).collect();
    let numbered = |(at, label): (usize, &String)| match labels[..at]
        .iter()
        .filter(|other| *other == label)
        .count()
    {
        0 => label.clone(),
        earlier => format!("{} ({})", clipped(label, letters.saturating_sub(4)), earlier + 1),
    };
    labels.iter().enumerate().map(numbered).collect()
}

impl Axis {
    /// A format's decimals give way where they would make two labels alike.
    pub(super) fn formatted(mut self, format: &NumberFormat) -> Self {
        if *format != NumberFormat::default() {
            let labels: IndexSet<_> = self.ticks.iter().map(|tick| format.of(tick.value)).collect();
            let are_distinct = labels.len() == self.ticks.len();
            let format = if are_distinct { format } else { &format.with_any_decimals() };
            self.ticks.iter_mut().for_each(|tick| tick.label = format.of(tick.value));
        }
        self
    }

    /// Ticks at the multiples of `step`, with a margin around the values.
    fn stepped((low, high): (f64, f64), step: f64, label: impl Fn(f64) -> String) -> Self {
        let multiples =
            (0..=MAX_TICKS as u8).map(|index| ((low / step).ceil() + f64::from(index)) * step);
        let mut values: Vec<_> = multiples.take_while(|value| *value <= high).collect();
        values.extend(values.is_empty().then_some(low));
        let margin = (high - low) / 25.0;
        Self {
            low: low - margin,
            high: high + margin,
            ticks: values.into_iter().map(|value| Tick { value, label: label(value) }).collect(),
        }
    }

    /// Of microseconds. Each tick is exactly the time that it names.
    pub(super) fn of_times(values: impl Iterator<Item = f64> + Clone) -> Self {
        let (low, high) = ends(values.clone());
        let are_days = values.into_iter().all(|value| value % (DAY * SECOND) == 0.0);
        let least = ((high - low) / SECOND / MAX_TICKS).max(if are_days { DAY } else { 0.0 });
        let step = TIME_STEPS
            .into_iter()
            .find(|step| *step >= least)
            .unwrap_or((least / DAY / 7.0).ceil() * 7.0 * DAY);
        let letters = if step >= DAY {
            10
        } else if step >= 60.0 {
            16
        } else {
            19
        };
        let label = |value: f64| {
            Time::from_micros(value as i64)
                .map(Time::to_sql)
                .unwrap_or_default()
                .replace('T', " ")
                .chars()
                .take(letters)
                .collect()
        };
        Self::stepped((low, high), step * SECOND, label)
    }

    /// Whole numbers that lie close together, such as years or build numbers, are written out.
    pub(super) fn of_numbers(values: impl Iterator<Item = f64> + Clone) -> Self {
        let (low, high) = ends(values.clone());
        match values.clone().all(|value| value.fract() == 0.0) && high - low < low / 10.0 {
            true => {
                Self::stepped((low, high), ((high - low) / MAX_TICKS).ceil().max(1.0), |value| {
                    format!("{value:.0}")
                })
            }
            false => Self::enclosing(values, ""),
        }
    }
}

/// The least and the greatest, or zeros.
pub fn ends(values: impl Iterator<Item = f64> + Clone) -> (f64, f64) {
    (values.clone().reduce(f64::min).unwrap_or(0.0), values.reduce(f64::max).unwrap_or(0.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ticks(times: [&str; 2]) -> Vec<String> {
        let micros = |text: &str| text.parse::<Time>().unwrap().micros() as f64;
        let ticks = Axis::of_times(times.map(micros).into_iter()).ticks;
        assert!(ticks.iter().all(|tick| tick.value == micros(&tick.label)));
        ticks.into_iter().map(|tick| tick.label).collect()
    }

    #[test]
    fn a_tick_is_at_the_time_that_it_names() {
        assert_eq!(ticks(["2026-01-01", "2026-01-03"]), ["2026-01-01", "2026-01-02", "2026-01-03"]);
        assert_eq!(ticks(["2026-01-01 03:00", "2026-01-10"]).len(), 4);
        assert_eq!(ticks(["2026-01-01 10:00:00", "2026-01-01 10:00:45"])[1], "2026-01-01 10:00:15");
    }

    #[test]
    fn years_are_written_out() {
        let labels: Vec<_> = Axis::of_numbers([2021.0, 2023.0].into_iter())
            .ticks
            .into_iter()
            .map(|tick| tick.label)
            .collect();
        assert_eq!(labels, ["2021", "2022", "2023"]);
    }

    #[test]
    fn long_names_keep_what_tells_them_apart() {
        let all = IndexSet::from([
            "shop.Checkout/large",
            "shop.Checkout/small",
            "another long name here",
        ]);
        let labels: Vec<_> = all.iter().map(|name| told_apart(name, &all, 10)).collect();
        assert_eq!(labels, ["…out/large", "…out/small", "another l…"]);
        let crossed = IndexSet::from([
            "arm.Checkout/cart/large",
            "arm.Checkout/cart/small",
            "x86.Checkout/cart/large",
            "x86.Checkout/cart/small",
        ]);
        assert_eq!(
            distinct(&crossed, 10),
            ["arm.…large", "arm.…small", "x86.…large", "x86.…small"]
        );
    }
}
