//! Small result files whose every number is known.

/// Ten samples of each benchmark, from its given nanoseconds up in steps of one thousandth.
pub fn go(benchmarks: &[(&str, f64)]) -> String {
    let lines = benchmarks.iter().flat_map(|(name, least)| {
        (0..10).map(move |step| {
            format!("Benchmark{name} 100 {} ns/op\n", least * f64::from(1000 + step) / 1000.0)
        })
    });
    format!("goos: linux\n{}PASS\n", lines.collect::<String>())
}

/// Each test's name, and whether it passes.
pub fn junit(tests: &[(&str, bool)]) -> String {
    let cases = tests.iter().map(|(name, passes)| {
        format!(
            "<testcase name=\"{name}\">{}</testcase>\n",
            if *passes { "" } else { "<failure message=\"no\"/>" }
        )
    });
    format!("<testsuite name=\"suite\">\n{}</testsuite>\n", cases.collect::<String>())
}

/// 10,000 samples, of which `lookup` has the given number and ten others share the rest.
pub fn folded(lookup: u32) -> String {
    let others = (0..10).map(|index| format!("main;other{index} {}\n", (10_000 - lookup) / 10));
    format!("main;lookup {lookup}\n{}", others.collect::<String>())
}

/// A short hash that is another for each number.
pub fn hash(number: usize) -> String {
    format!("{:x}bc{number:04}", 15 - number % 6)
}

/// The results of one day, which are 30% slower from the day `step` on. No two days' are equal.
pub fn encode(day: usize, step: usize) -> String {
    let level = if day < step { 100.0 } else { 130.0 };
    go(&[("Encode", level + (day * 7 % 11) as f64 / 10.0 + day as f64 / 1000.0)])
}

/// In Unix seconds. Day 0 is 2026-04-24.
pub fn noon(day: usize) -> usize {
    1_777_032_000 + day * 86_400
}
