//! The invented shop's CI: its jobs' times, and integration tests that run twice a day.

use driftbook_model::{CiJob, Digest, JobState, RunId, RunInfo, Signal, Time};
use fastrand::Rng;

use super::story::{CULPRIT, Commit, LONGER_EXPORT, jitter, report, test_case};

/// The job of the story's own test reports.
pub const UNIT: &str = "unit";
const INTEGRATION: &str = "integration";
/// The database refuses connections in these runs, which are counted two to a commit.
const OUTAGE: std::ops::Range<i64> = 51..55;
/// In these, a test loses a race. The commit's other run passes.
const RACES: [i64; 7] = [9, 18, 27, 36, 47, 55, 58];

/// A class, a name, seconds, and whether it needs the database.
const TESTS: [(&str, &str, f64, bool); 8] = [
    ("orders", "exports a year of orders", 80.0, false),
    ("orders", "stores an order", 14.0, true),
    ("orders", "cancels an order", 11.0, true),
    ("search", "rebuilds the index", 52.0, true),
    ("checkout", "reserves the stock", 9.0, true),
    ("checkout", "merges two carts", 21.0, false),
    ("auth", "resets a password", 17.0, false),
    ("search", "suggests while typing", 6.0, false),
];

/// With its report, unless it has none or the story has that.
pub struct Job {
    pub timed: CiJob,
    pub report: Option<String>,
}

/// The report, its seconds, and whether a test failed.
fn integration_tests(run: i64, rng: &mut Rng) -> (String, f64, bool) {
    let (mut total, mut has_failed) = (0.0, false);
    let cases = TESTS.map(|(class, name, seconds, needs_database)| {
        let is_longer = name.starts_with("exports") && run / 2 >= LONGER_EXPORT;
        let seconds = seconds * jitter(rng, 0.03) * if is_longer { 1.8 } else { 1.0 };
        let failure = if needs_database && OUTAGE.contains(&run) {
            let message = format!("dial tcp 10.0.{run}.{}:5432: connection refused", rng.u8(2..));
            format!(
                "<failure message=\"{message}\">{message}\n    at db.Open (db/open.go:19)</failure>"
            )
        } else if name.starts_with("merges") && RACES.contains(&run) {
            r#"<failure message="the cart has 2 items, and should have 3"/>"#.into()
        } else {
            String::new()
        };
        (total, has_failed) = (total + seconds, has_failed || !failure.is_empty());
        test_case([class, name], seconds, &failure)
    });
    (report(&cases), total, has_failed)
}

/// None for the commits before the shop kept them.
pub fn of(commit: &Commit) -> Vec<Job> {
    let Ok(seed) = u64::try_from(commit.index) else { return Vec::new() };
    let rng = &mut Rng::with_seed(seed);
    let mut jobs = vec![
        ("build", 0, 190.0 * jitter(rng, 0.05), false, None),
        (UNIT, 0, 45.0 * jitter(rng, 0.05), commit.index >= CULPRIT, None),
    ];
    for turn in [0, 1] {
        let (report, seconds, has_failed) = integration_tests(2 * commit.index + turn, rng);
        jobs.push((
            INTEGRATION,
            turn,
            seconds + 70.0 * jitter(rng, 0.05),
            has_failed,
            Some(report),
        ));
    }
    let job = |(name, turn, seconds, has_failed, report): (&str, i64, f64, bool, _)| {
        let build = (100 + 2 * commit.index + turn).to_string();
        let id = RunId(Digest::of("demo job").and(name).and(&build).id());
        let start = Time::from_micros(commit.time.micros() + turn * Time::MICROS_A_DAY / 2);
        let mut run = RunInfo {
            commit_sha: Some(commit.sha.clone()),
            commit_time: Some(commit.time),
            branch: Some("main".into()),
            job: Some(name.into()),
            state: Some(if has_failed { JobState::Failure } else { JobState::Success }),
            tags: super::simulated(),
            ..RunInfo::new(id, Signal::Test, "simulated", name, start.unwrap_or(commit.time))
        };
        run.tags.insert("build_id".into(), build);
        let [duration_s, queued_s] =
            [seconds, 20.0 * jitter(rng, 0.2)].map(|own| Some(own.round()));
        Job { timed: CiJob { run, name: name.into(), duration_s, queued_s, runner: None }, report }
    };
    jobs.into_iter().map(job).collect()
}
