//! Numbers as people read them: with a unit, and to three significant digits.

/// A value in a base unit, in the multiple that suits it: `412 ms`, `1.3 GB`, `8.7%`.
pub fn quantity(value: f64, unit: &str) -> String {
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
    let size = value.abs();
    if size == 0.0 {
        return "0".into();
    }
    if !(1e-4..1e15).contains(&size) {
        return format!("{value:.2e}");
    }
    let decimals = (2.0 - size.log10().floor()).max(0.0) as usize;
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
    fn changes_always_carry_a_sign() {
        assert_eq!(percent_change(23.24), "+23.2%");
        assert_eq!(point_change(5.5), "+5.5 pt");
        assert_eq!(point_change(-100.0), "-100 pt");
    }
}
