//! Eight weeks of an invented shop's nightly results, from a fixed seed.

use std::{fmt::Write, ops::Range};

use driftbook_model::{Digest, Error, Result, Time};
use fastrand::Rng;

const RELEASES: [&str; 3] = ["simulated-1.3", "simulated-1.4", "simulated-1.5"];

/// One commit for each working day, counted from the first of release 1.4. Those before it have only benchmarks.
const COMMITS: Range<i64> = -10..30;
const LAST_RELEASE: i64 = 16;
/// Slows a benchmark, grows a function and breaks a test.
pub const CULPRIT: i64 = 18;

/// Slows one of the integration tests, and so their job.
pub const LONGER_EXPORT: i64 = 21;

const CPUS: [&str; 2] = ["Simulated CPU A1", "Simulated CPU A2"];
/// From here on the runners have the second processor, and everything is 9% faster.
const NEW_MACHINES: i64 = 0;
/// The commits that got a faster or a slower runner of the same model.
const ODD_RUNNERS: [(i64, f64); 5] = [(-7, 0.93), (6, 0.92), (11, 1.07), (23, 0.92), (27, 1.07)];

const OTHER_SUBJECTS: [&str; 5] = [
    "Update the translations",
    "Show the tax on receipts",
    "Tidy the admin pages",
    "Log refused payments",
    "Add a test of gift cards",
];

pub struct Commit {
    /// Counted as in [`COMMITS`].
    pub index: i64,
    pub sha: String,
    pub time: Time,
    pub release: &'static str,
    pub subject: &'static str,
    pub files: Vec<(&'static str, String)>,
}

pub fn commits() -> Result<Vec<Commit>> {
    let first_monday: Time = "2026-04-20T02:00:00Z".parse()?;
    let (mut earlier_rng, mut rng) = (Rng::with_seed(2025), Rng::with_seed(2026));
    let commit = |index: i64| {
        let day = index.div_euclid(5) * 7 + index.rem_euclid(5);
        let digest = Digest::of("demo commit").and(index.to_string());
        Ok(Commit {
            index,
            sha: (digest.id() + &digest.clone().and("b").id() + &digest.and("c").id())[..40].into(),
            time: Time::from_micros(first_monday.micros() + day * Time::MICROS_A_DAY)
                .ok_or(Error::other("no such day"))?,
            subject: match index {
                CULPRIT => "Apply each discount to each line of the cart",
                LONGER_EXPORT => "Export the orders with their receipts",
                LAST_RELEASE => "Store the search index in blocks",
                _ => OTHER_SUBJECTS[index.unsigned_abs() as usize % OTHER_SUBJECTS.len()],
            },
            release: RELEASES[usize::from(index >= 0) + usize::from(index >= LAST_RELEASE)],
            files: match index {
                ..0 => vec![("bench.txt", benchmarks(index, &mut earlier_rng))],
                _ => vec![
                    ("bench.txt", benchmarks(index, &mut rng)),
                    ("cpu.folded", profile(index, &mut rng)),
                    ("junit.xml", tests(index, &mut rng)),
                ],
            },
        })
    };
    COMMITS.map(commit).collect()
}

/// Roughly normal around 1, with the standard deviation `spread`.
pub fn jitter(rng: &mut Rng, spread: f64) -> f64 {
    1.0 + spread * ((0..12).map(|_| rng.f64()).sum::<f64>() - 6.0)
}

/// A name, milliseconds, noise, and the commit from which it takes so many times as long.
type Benchmark = (&'static str, f64, f64, i64, f64);

/// Those that the story is about.
const LEADING: [Benchmark; 6] = [
    ("Checkout/large_cart", 412.0, 0.02, CULPRIT, 1.235),
    ("Checkout/small_cart", 31.0, 0.02, 0, 1.0),
    ("Search/prefix", 2.4, 0.012, LAST_RELEASE, 1.064),
    ("Index/rebuild", 1840.0, 0.02, LAST_RELEASE, 0.69),
    ("Cart/merge", 0.85, 0.15, 0, 1.0),
    ("Render/receipt", 5.2, 0.015, 0, 1.0),
];

/// Those that move only with the machine.
const STEADY: [Benchmark; 8] = [
    ("Auth/token", 0.21, 0.012, 0, 1.0),
    ("Auth/password", 64.0, 0.01, 0, 1.0),
    ("Cart/add", 0.034, 0.015, 0, 1.0),
    ("Catalog/list", 12.6, 0.015, 0, 1.0),
    ("Index/merge", 230.0, 0.018, 0, 1.0),
    ("Render/email", 3.1, 0.015, 0, 1.0),
    ("Search/fuzzy", 18.5, 0.015, 0, 1.0),
    ("Tax/rate", 0.0072, 0.012, 0, 1.0),
];

/// How many times as long everything takes on the runner that this commit got.
fn runner_factor(commit: i64) -> f64 {
    let model = if commit < NEW_MACHINES { 1.0 / 0.91 } else { 1.0 };
    model * ODD_RUNNERS.iter().find(|(own, _)| *own == commit).map_or(1.0, |(_, factor)| *factor)
}

fn results(benchmarks: &[Benchmark], commit: i64, rng: &mut Rng) -> String {
    let mut text = String::new();
    for &(name, milliseconds, noise, from, factor) in benchmarks {
        let factor = runner_factor(commit) * if commit >= from { factor } else { 1.0 };
        for _ in 0..3 {
            let nanoseconds = 1e6 * milliseconds * jitter(rng, noise) * factor;
            let iterations = (1e9 / nanoseconds).ceil();
            writeln!(text, "Benchmark{name}-8\t{iterations}\t{nanoseconds:.0} ns/op").ok();
        }
    }
    text
}

fn benchmarks(commit: i64, rng: &mut Rng) -> String {
    let cpu = CPUS[usize::from(commit >= NEW_MACHINES)];
    let leading = results(&LEADING, commit, rng);
    // A seed of their own lets this list change without changing any other file of the story.
    let steady = results(&STEADY, commit, &mut Rng::with_seed(commit as u64));
    format!("goos: linux\ngoarch: arm64\npkg: shop\ncpu: {cpu}\n{leading}{steady}PASS\n")
}

fn profile(commit: i64, rng: &mut Rng) -> String {
    let lookup = if commit >= CULPRIT { 3150.0 } else { 820.0 };
    let stacks = [
        ("checkout.Total;pricing.Apply;pricing.LookupPrice", lookup),
        ("checkout.Total;pricing.Apply;pricing.Round", 900.0),
        ("checkout.Total;pricing.Apply", 610.0),
        ("checkout.Total;tax.Rate;hash.Sum", 1250.0),
        ("checkout.Total;tax.Rate", 830.0),
        ("checkout.Total;cart.Sum", 1300.0),
        ("checkout.Total", 540.0),
        ("render.Receipt;json.Write", 1400.0),
        ("render.Receipt", 1050.0),
        ("log.Print", 1300.0),
    ];
    let line = |(stack, samples): (&str, f64)| {
        format!("main.serve;{stack} {:.0}\n", samples * jitter(rng, 0.04))
    };
    stacks.map(line).concat()
}

fn tests(commit: i64, rng: &mut Rng) -> String {
    const TIMED_OUT: &str = r#"<failure message="the checkout missed its time limit">TimeLimit: the checkout missed its time limit
    at pricing.LookupPrice (pricing/lookup.go:88)
    at checkout.Total (checkout/total.go:31)</failure>"#;
    const RETRIED: &str = r#"<flakyFailure message="the token was still valid"/>"#;
    let flakes = commit > LAST_RELEASE && commit % 4 != 0;
    let tests = [
        ("checkout", "finishes in time", if commit >= CULPRIT { TIMED_OUT } else { "" }),
        ("checkout", "applies a coupon once", ""),
        ("checkout", "refuses an empty cart", ""),
        ("search", "ranks exact matches first", ""),
        ("search", "ignores accents", ""),
        ("auth", "token expires on logout", if flakes { RETRIED } else { "" }),
        ("auth", "signs in with a hardware key", "<skipped/>"),
    ];
    let case = |(class, name, result)| {
        let seconds = if result == TIMED_OUT { 0.52 } else { 0.2 } * jitter(rng, 0.03);
        test_case([class, name], seconds, result)
    };
    report(&tests.map(case))
}

/// Each class has a team of its name.
pub fn test_case([class, name]: [&str; 2], seconds: f64, result: &str) -> String {
    let owner =
        format!(r#"<properties><property name="owner" value="@shop/{class}"/></properties>"#);
    format!(
        r#"  <testcase classname="{class}" name="{name}" time="{seconds:.3}">{owner}{result}</testcase>"#
    )
}

pub fn report(cases: &[String]) -> String {
    format!(
        "<?xml version=\"1.0\"?>\n<testsuite name=\"shop\">\n{}\n</testsuite>\n",
        cases.join("\n")
    )
}
