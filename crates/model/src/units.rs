//! Numbers as people read them: with a unit, and to three significant digits.

const DIGITS: u8 = 3;
const MAX_DIGITS: u8 = 7;

/// A value in a base unit, in the multiple that suits it: `412 ms`, `1.3 GB`, `8.7%`.
pub fn quantity(value: f64, unit: &str) -> String {
    quantity_to(DIGITS, value, unit)
}

/// With as many digits as it takes to tell the first from the last: `1.041 s` and `1.043 s`.
pub fn quantities_apart<const N: usize>(values: [f64; N], unit: &str) -> [String; N] {
    let shown = |digits| values.map(|value| quantity_to(digits, value, unit));
    let apart = (DIGITS..=MAX_DIGITS).map(shown).find(|texts| texts.first() != texts.last());
    apart.unwrap_or_else(|| shown(DIGITS))
}

fn quantity_to(digits: u8, value: f64, unit: &str) -> String {
    let number = |value| number_to(digits, value);
    const TIME: [(f64, &str); 4] = [(1.0, ""), (1e-3, "m"), (1e-6, "µ"), (1e-9, "n")];
    const SIZE: [(f64, &str); 5] = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k"), (1.0, "")];
    let scales: &[(f64, &str)] = match unit {
        "%" => return format!("{}%", number(value)),
        "" => return number(value),
        "s" if value != 0.0 => &TIME,
        "B" | "B/s" => &SIZE,
        _ => &[],
    };
    // 999.6 ms rounds to 1 s, not to 1000 ms.
    let fitting = scales.iter().find(|(scale, _)| value.abs() / scale >= 0.9995);
    let (scale, prefix) = fitting.or(scales.last()).unwrap_or(&(1.0, ""));
    format!("{} {prefix}{unit}", number(value / scale))
}

/// A profile's value, whose unit is spelled as in its file.
pub fn profile_quantity(value: f64, unit: &str) -> String {
    match unit {
        "nanoseconds" => quantity(value / 1e9, "s"),
        "microseconds" => quantity(value / 1e6, "s"),
        "milliseconds" => quantity(value / 1e3, "s"),
        "seconds" => quantity(value, "s"),
        "bytes" => quantity(value, "B"),
        "count" => number(value),
        _ => quantity(value, unit),
    }
}

/// Three significant digits, or every digit before the point, in groups of three.
pub fn number(value: f64) -> String {
    number_to(DIGITS, value)
}

fn number_to(digits: u8, value: f64) -> String {
    let after_first = usize::from(digits - 1);
    let size = value.abs();
    if size == 0.0 {
        return "0".into();
    }
    if !(1e-4..1e15).contains(&size) {
        return format!("{value:.after_first$e}");
    }
    let decimals = (after_first as f64 - size.log10().floor()).max(0.0) as usize;
    let digits = format!("{size:.decimals$}");
    let digits = match digits.split_once('.') {
        Some(_) => digits.trim_end_matches('0').trim_end_matches('.').to_owned(),
        None => grouped(&digits),
    };
    if value < 0.0 { format!("-{digits}") } else { digits }
}

fn grouped(digits: &str) -> String {
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

/// `1 run`, `1,200 runs`.
pub fn count(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(&count.to_string()), if count == 1 { "" } else { "s" })
}

/// To the cent. What is not free never shows as $0.00.
pub fn dollars(usd: f64) -> String {
    if usd > 0.0 && usd < 0.005 {
        "under $0.01".into()
    } else {
        format!("${:.2}", (usd.abs() * 100.0).round() / 100.0)
    }
}

/// A relative change: `+23.2%`.
pub fn percent_change(percent: f64) -> String {
    format!("{percent:+.1}%")
}

/// From this many times as much, or as little, a factor reads better than a percentage.
const MIN_FACTOR: f64 = 2.0;

/// How many times as large the larger side is, where that is the way to say it.
fn factor(percent: f64) -> Option<String> {
    let ratio = 1.0 + percent / 100.0;
    let factor = ratio.max(ratio.recip());
    (ratio > 0.0 && factor.is_finite() && factor >= MIN_FACTOR)
        .then(|| format!("{}×", rough(factor)))
}

/// Whole from 10 on, and with one decimal below: `1,173`, `23`, `9.7`.
fn rough(size: f64) -> String {
    match size {
        ..0.1 => number(size),
        ..10.0 => number((size * 10.0).round() / 10.0),
        _ => number(size.round()),
    }
}

/// A relative change for a narrow column: `+31%`, `-9.7%`, `2.1×`, `from 0`.
pub fn change_size(percent: f64) -> String {
    match factor(percent) {
        _ if !percent.is_finite() => "from 0".into(),
        Some(factor) if percent > 0.0 => factor,
        _ if (-100.0..-99.0).contains(&percent) => format!("{}%", number(percent)),
        _ => format!("{}{}%", if percent < 0.0 { "-" } else { "+" }, rough(percent.abs())),
    }
}

/// A relative change without its direction: `23%`, `2.1×`.
pub fn size_of_change(percent: f64) -> String {
    factor(percent).unwrap_or_else(|| format!("{}%", rough(percent.abs())))
}

/// Whether a unit is an amount for each second, as `B/s` and `ops/s` are.
pub fn is_rate(unit: &str) -> bool {
    ["/s", "/sec", "/second"].iter().any(|end| unit.ends_with(end))
}

/// A relative change of a metric, to follow "is", "got" or a name: `23% slower`, `1,173× slower`,
/// `9.7% less throughput`, `2.1× more allocations`. It is infinite for a change from zero.
pub fn change_words(percent: f64, metric: &str, unit: &str) -> String {
    let (rose, metric) = (percent > 0.0, metric.replace('_', " "));
    if !percent.is_finite() {
        return format!("{metric} up from 0");
    } else if percent <= -100.0 {
        return format!("{metric} down {}", if percent < -100.0 { "below 0" } else { "to 0" });
    }
    let size = size_of_change(percent);
    let is_plural = metric.ends_with('s') && !metric.ends_with("ss");
    match (unit, rose) {
        ("s", true) if metric == "time" => format!("{size} slower"),
        ("s", false) if metric == "time" => format!("{size} faster"),
        (_, true) => format!("{size} more {metric}"),
        (_, false) if is_plural => format!("{size} fewer {metric}"),
        (_, false) => format!("{size} less {metric}"),
    }
}

/// A difference of two percentages: `+5.5 pt`.
pub fn point_change(points: f64) -> String {
    format!("{points:+.1} pt").replace(".0 ", " ")
}

/// A p-value with its name: `p = 0.032`, `p < 0.001`.
pub fn probability(name: &str, value: f64) -> String {
    if value < 0.001 { format!("{name} < 0.001") } else { format!("{name} = {value:.3}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantities_pick_their_multiple() {
        for (value, unit, text) in [
            (0.412, "s", "412 ms"),
            (0.9996, "s", "1 s"),
            (3.733e-10, "s", "0.373 ns"),
            (0.0, "s", "0 s"),
            (1.3e9, "B", "1.3 GB"),
            (10_788_860_000.0, "B/s", "10.8 GB/s"),
            (-2048.0, "B", "-2.05 kB"),
            (8.7, "%", "8.7%"),
            (100.0, "%", "100%"),
            (1_234_567.0, "allocs/op", "1,234,567 allocs/op"),
        ] {
            assert_eq!(quantity(value, unit), text);
        }
    }

    #[test]
    fn close_values_get_the_digits_that_tell_them_apart() {
        assert_eq!(quantities_apart([1.0412, 1.0431], "s"), ["1.041 s", "1.043 s"]);
        assert_eq!(quantities_apart([0.41234, 0.50811], "s"), ["412 ms", "508 ms"]);
        assert_eq!(quantities_apart([1.0412, 1.0412], "s"), ["1.04 s", "1.04 s"]);
    }

    #[test]
    fn a_large_change_is_a_factor_and_a_change_says_which_way_it_went() {
        for (percent, metric, unit, size, words) in [
            (117_244.2, "time", "s", "1,173×", "1,173× slower"),
            (23.24, "time", "s", "+23%", "23% slower"),
            (-75.0, "time", "s", "-75%", "4× faster"),
            (-99.9, "time", "s", "-99.9%", "1,000× faster"),
            (-9.7, "throughput", "B/s", "-9.7%", "9.7% less throughput"),
            (110.0, "allocations", "", "2.1×", "2.1× more allocations"),
            (-5.0, "allocations", "", "-5%", "5% fewer allocations"),
            (8.0, "cpu_time", "s", "+8%", "8% more cpu time"),
            (f64::INFINITY, "allocations", "", "from 0", "allocations up from 0"),
            (-100.0, "time", "s", "-100%", "time down to 0"),
        ] {
            assert_eq!(change_size(percent), size);
            assert_eq!(change_words(percent, metric, unit), words);
        }
    }

    #[test]
    fn changes_always_carry_a_sign() {
        assert_eq!(percent_change(23.24), "+23.2%");
        assert_eq!(point_change(5.5), "+5.5 pt");
        assert_eq!(point_change(-100.0), "-100 pt");
    }
}
