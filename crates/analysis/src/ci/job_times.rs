//! Steps in how long jobs run and wait, and the tests that account for a slower job.

use std::collections::BTreeMap;

use driftbook_model::{
    Chart, CiJob, Evidence, Finding, JobState, Result, RunInfo, Tags, TestName, TestSubject,
    units::{count, number, quantity},
};

use super::{
    Windows,
    time_steps::{TimeSeries, TimeStep},
    windows::against,
};
use crate::changes::MIN_RUNS;

/// The tests of so many runs on each side of a step are compared.
const MAX_COMPARED: usize = 20;
const MAX_NAMED: usize = 3;
/// A test is named from this share of the job's rise, in percent.
const MIN_SHARE: f64 = 10.0;

/// How many seconds more each test takes in the reports of the second jobs than in those of the first,
/// the largest first. It is empty where a side has no report.
pub type Growth<'a> = &'a dyn Fn([&[&CiJob]; 2]) -> Result<Vec<(TestName, f64)>>;

/// `jobs` are of one line, in order. Their whole history is searched, as a benchmark's is.
pub fn job_times(line: &Tags, jobs: &[&CiJob], growth: Growth) -> Result<Vec<(Finding, Chart)>> {
    let (mut by_title, mut findings) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    jobs.iter().for_each(|job| by_title.entry(job.title()).or_default().push(*job));
    for (title, jobs) in by_title.iter().filter(|(_, jobs)| jobs.len() >= MIN_RUNS) {
        let runs: Vec<_> = jobs.iter().map(|job| &job.run).collect();
        let (windows, place) = (&Windows::of(line.clone(), &[], &runs, false), &Tags::new());
        for about in [TestSubject::JobDuration, TestSubject::JobQueue] {
            // A job that fails may end early, or wait for a time limit. Services count whole seconds.
            let seconds = |job: &CiJob| match about {
                TestSubject::JobQueue => job.queued_s,
                _ => job.duration_s.filter(|_| job.run.state == Some(JobState::Success)),
            };
            let timed =
                jobs.iter().enumerate().filter_map(|(at, job)| Some((at, seconds(job)?.max(1.0))));
            let (positions, multiples): (Vec<_>, Vec<_>) = timed.unzip();
            if positions.len() < MIN_RUNS {
                continue;
            }
            let name = TestName::bare(title);
            let series =
                TimeSeries { windows, name, about, place, runs: positions, multiples, scale: 1.0 };
            let steps = series.steps();
            let is_way_back =
                |step: &&TimeStep| steps.iter().any(|own| own.undone_at == Some(step.new.start));
            for step in steps.iter().filter(|step| !is_way_back(step)) {
                let (mut finding, chart) = series.finding(step);
                let [old, new] = [&step.old, &step.new].map(|side| {
                    Vec::from_iter(series.runs[side.clone()].iter().map(|at| jobs[*at]))
                });
                let [old_runs, new_runs]: [Vec<&RunInfo>; 2] =
                    [&old, &new].map(|side| side.iter().map(|job| &job.run).collect());
                finding.compared = against(&new_runs, &old_runs);
                if about == TestSubject::JobDuration && step.is_rise() {
                    let near = [
                        &old[old.len().saturating_sub(MAX_COMPARED)..],
                        &new[..new.len().min(MAX_COMPARED)],
                    ];
                    account(&mut finding, step.after - step.before, &growth(near)?);
                }
                findings.push((finding, chart));
            }
        }
    }
    Ok(findings)
}

/// Says how much of a rise of so many seconds lies in tests, and in which.
fn account(finding: &mut Finding, rise: f64, growth: &[(TestName, f64)]) {
    let total: f64 = growth.iter().map(|(_, seconds)| seconds).sum();
    let share = |seconds: f64| 100.0 * seconds / rise;
    let named = growth.iter().take(MAX_NAMED).filter(|(_, seconds)| share(*seconds) >= MIN_SHARE);
    let named: Vec<_> =
        named.map(|(test, seconds)| format!("{test} (+{})", quantity(*seconds, "s"))).collect();
    let [rise, total_text] = [rise, total].map(|seconds| quantity(seconds, "s"));
    let sentence = match &named[..] {
        _ if growth.is_empty() => {
            let detail = "No test reports of this job are stored from before and after, so no test can be named";
            return finding.evidence.push(Evidence::missing("tests", detail));
        }
        _ if share(total) < MIN_SHARE => {
            "Its tests take no longer, so the time goes to its other steps".into()
        }
        [] => {
            let slower = growth.iter().filter(|(_, seconds)| *seconds > 0.0).count();
            format!("Its tests take {total_text} more, spread over {}", count(slower, "test"))
        }
        // Tests that run side by side can grow by more than their job.
        _ => format!(
            "Its tests take {total_text} more, which is {}% of the job's {rise}. The most: {}",
            number(share(total).round()),
            named.join(", ")
        ),
    };
    finding.summary = format!("{} {sentence}.", finding.summary);
    finding.evidence.insert(0, Evidence::supports("tests", sentence));
}
