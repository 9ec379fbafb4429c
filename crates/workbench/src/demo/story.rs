//! Six weeks of an invented shop's nightly results, from a fixed seed.

use std::fmt::Write;

use driftbook_model::{Digest, Error, Result, Time};
use fastrand::Rng;

const RELEASES: [&str; 2] = ["simulated-1.4", "simulated-1.5"];

/// One commit for each working day.
const COMMITS: usize = 30;
const SECOND_RELEASE: usize = 16;
/// Slows a benchmark, grows a function and breaks a test.
const CULPRIT: usize = 18;

const OTHER_SUBJECTS: [&str; 5] = [
    "Update the translations",
    "Show the tax on receipts",
    "Tidy the admin pages",
    "Log refused payments",
    "Add a test of gift cards",
];

pub struct Commit {
    pub sha: String,
    pub time: Time,
    pub release: &'static str,
    pub subject: &'static str,
    pub files: [(&'static str, String); 3],
}

pub fn commits() -> Result<Vec<Commit>> {
    let first_monday: Time = "2026-04-20T02:00:00Z".parse()?;
    let mut rng = Rng::with_seed(2026);
    let commit = |index: usize| {
        let day = (index / 5 * 7 + index % 5) as i64;
        let digest = Digest::of("demo commit").and(index.to_string());
        Ok(Commit {
            sha: (digest.id() + &digest.clone().and("b").id() + &digest.and("c").id())[..40].into(),
            time: Time::from_micros(first_monday.micros() + day * Time::MICROS_A_DAY)
                .ok_or(Error::other("no such day"))?,
            subject: match index {
                CULPRIT => "Apply each discount to each line of the cart",
                SECOND_RELEASE => "Store the search index in blocks",
                _ => OTHER_SUBJECTS[index % OTHER_SUBJECTS.len()],
            },
            release: RELEASES[usize::from(index >= SECOND_RELEASE)],
            files: [
                ("bench.txt", benchmarks(index, &mut rng)),
                ("cpu.folded", profile(index, &mut rng)),
                ("junit.xml", tests(index, &mut rng)),
            ],
        })
    };
    (0..COMMITS).map(commit).collect()
}

/// Roughly normal around 1, with the standard deviation `spread`.
pub fn jitter(rng: &mut Rng, spread: f64) -> f64 {
    1.0 + spread * ((0..12).map(|_| rng.f64()).sum::<f64>() - 6.0)
}

fn benchmarks(commit: usize, rng: &mut Rng) -> String {
    // Name, milliseconds, noise, and the commit from which it takes so many times as long.
    let benchmarks = [
        ("Checkout/large_cart", 412.0, 0.02, CULPRIT, 1.235),
        ("Checkout/small_cart", 31.0, 0.02, 0, 1.0),
        ("Search/prefix", 2.4, 0.012, SECOND_RELEASE, 1.064),
        ("Index/rebuild", 1840.0, 0.02, SECOND_RELEASE, 0.69),
        ("Cart/merge", 0.85, 0.15, 0, 1.0),
        ("Render/receipt", 5.2, 0.015, 0, 1.0),
    ];
    let mut text = String::from("goos: linux\ngoarch: arm64\npkg: shop\n");
    for (name, milliseconds, noise, from, factor) in benchmarks {
        for _ in 0..3 {
            let nanoseconds =
                1e6 * milliseconds * jitter(rng, noise) * if commit >= from { factor } else { 1.0 };
            let iterations = (1e9 / nanoseconds).ceil();
            writeln!(text, "Benchmark{name}-8\t{iterations}\t{nanoseconds:.0} ns/op").ok();
        }
    }
    text + "PASS\n"
}

fn profile(commit: usize, rng: &mut Rng) -> String {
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

fn tests(commit: usize, rng: &mut Rng) -> String {
    const TIMED_OUT: &str = r#"<failure message="took longer than 500 ms"/>"#;
    const RETRIED: &str = r#"<flakyFailure message="the token was still valid"/>"#;
    let flakes = commit >= SECOND_RELEASE && commit % 2 == 1;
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
        format!(
            "  <testcase classname=\"{class}\" name=\"{name}\" time=\"{seconds:.3}\">{result}</testcase>\n"
        )
    };
    format!(
        "<?xml version=\"1.0\"?>\n<testsuite name=\"shop\">\n{}</testsuite>\n",
        tests.map(case).concat()
    )
}
