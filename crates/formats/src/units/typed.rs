//! Units as people type them.

use super::Metric;

fn is_known(unit: &str) -> bool {
    Metric::of_unit(unit).higher_is_better.is_some()
}

/// With full-width letters as plain ones, and without the period of an abbreviation.
pub fn plain(unit: &str) -> String {
    let narrow = |letter: char| match letter {
        '！'..='～' => char::from_u32(u32::from(letter) - 0xfee0).unwrap_or(letter),
        _ => letter,
    };
    let unit: String = unit.chars().map(narrow).collect();
    unit.strip_suffix('.').filter(|stem| is_known(stem)).unwrap_or(&unit).into()
}

/// `latency (ms)` is `latency` in `ms`.
pub fn split(name: &str) -> (&str, &str) {
    let split = |(open, close): (char, char)| {
        let (stem, unit) = name.strip_suffix(close)?.rsplit_once(open)?;
        // `fib(20)` and `sort[list]` are names. A full-width bracket has its space built in.
        let is_apart = stem.ends_with(char::is_whitespace)
            || !open.is_ascii() && !stem.is_empty() && is_known(&plain(unit));
        (is_apart && !unit.contains(char::is_numeric)).then(|| (stem.trim(), unit.trim()))
    };
    let brackets = [('(', ')'), ('[', ']'), ('（', '）'), ('［', '］'), ('【', '】')];
    brackets.into_iter().find_map(split).unwrap_or((name, ""))
}

/// Whether a heading without a unit is that of a rate, as `ops_per_sec` is and `latency at 100 rps` is not.
pub fn names_a_rate(heading: &str) -> bool {
    const COSTS: [&str; 7] = ["at", "time", "latency", "errors", "failures", "allocs", "faults"];
    let heading = heading.to_lowercase();
    let words: Vec<_> = heading.split(|letter: char| !letter.is_alphanumeric()).collect();
    let is_rate = match words[..] {
        [.., "per", "s" | "sec" | "second"] | [.., "throughput"] | ["throughput", ..] => true,
        [.., last] => Metric::of_unit(last).higher_is_better == Some(true),
        [] => false,
    };
    is_rate && !words.iter().any(|word| COSTS.contains(word))
}
