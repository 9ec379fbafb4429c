use std::collections::BTreeMap;

use driftbook_formats::ProwRun;
use driftbook_model::{JobState, Measurements, Outcome};
use proptest::{collection::btree_map, prelude::*, sample::select};
use quick_xml::escape::escape;
use serde_json::json;

use crate::{lines, list, read_back};

/// By name: the outcome, and the milliseconds of a try.
type Tests = BTreeMap<String, (Outcome, u16)>;
type Writer = fn(&Tests) -> String;

/// The name, `pass`, `fail` or `skip`, and the seconds of each try.
fn tries(tests: &Tests) -> impl Iterator<Item = (&str, &str, f64)> {
    tests.iter().flat_map(|(name, (outcome, millis))| {
        let endings: &[_] = match outcome {
            Outcome::Pass => &["pass"],
            Outcome::Flake => &["fail", "pass"],
            Outcome::Fail => &["fail", "fail"],
            _ => &["skip"],
        };
        endings.iter().map(|ending| (name.as_str(), *ending, f64::from(*millis) / 1e3))
    })
}

pub const WRITERS: [(&str, Writer); 3] = [
    ("junit", |tests| {
        let cases = lines(tries(tests), |(name, ending, time)| {
            let child = match ending {
                "fail" => "<failure/>",
                "skip" => "<skipped/>",
                _ => "",
            };
            format!(r#"<testcase name="{}" time="{time}">{child}</testcase>"#, escape(name))
        });
        format!("<testsuite name=\"s\">{cases}</testsuite>")
    }),
    ("go-test", |tests| {
        lines(tries(tests), |(name, ending, time)| {
            json!({"Action": ending, "Package": "s", "Test": name, "Elapsed": time}).to_string()
        })
    }),
    ("ctrf", |tests| {
        let tests = list(tests, |(name, (outcome, millis))| {
            let status = match outcome {
                Outcome::Pass | Outcome::Flake => "passed",
                Outcome::Fail => "failed",
                _ => "skipped",
            };
            json!({"name": name, "status": status, "duration": millis, "flaky": *outcome == Outcome::Flake})
        });
        json!({"reportFormat": "CTRF", "results": {"tests": tests}}).to_string()
    }),
];

fn outcome() -> impl Strategy<Value = Outcome> {
    select(vec![Outcome::Pass, Outcome::Flake, Outcome::Fail, Outcome::Skip])
}

proptest! {
    #[test]
    fn names_outcomes_and_durations_come_back_from_every_format(
        tests in btree_map("T[ -~é]{0,8}x", (outcome(), any::<u16>()), 1..8),
    ) {
        for (format, write) in WRITERS {
            let Measurements::Tests(reports) = &read_back(format, write(&tests)).runs[0].data else { panic!() };
            let read = reports[0].cases.iter().map(|case| {
                let result = &reports[0].results[case.test as usize];
                (result.test.name.clone(), (result.outcome, (case.duration_s.unwrap() * 1e3).round() as u16))
            });
            prop_assert_eq!(&read.collect::<Tests>(), &tests, "{}", format);
        }
    }

    #[test]
    fn a_prow_run_is_the_same_from_its_job_or_from_its_other_files(
        job in "[a-z][a-z0-9.-]{0,20}", branch in "[a-z][a-z0-9./-]{0,9}", commit in "[0-9a-f]{40}",
        second in 1_000_000_000..2_000_000_000_i64, passed: bool,
    ) {
        let (mut whole, mut parts) = (ProwRun::default(), ProwRun::default());
        let state = if passed { JobState::Success } else { JobState::Failure };
        let file = json!({
            "spec": {"job": job, "refs": {"base_ref": branch, "base_sha": commit}},
            "status": {"state": state.to_string(), "startTime": jiff::Timestamp::from_second(second).unwrap().to_string()},
        });
        whole.add("prowjob.json", file.to_string().as_bytes()).unwrap();
        let started = json!({"timestamp": second, "repos": {"org/repo": format!("{branch}:{commit}")}});
        parts.add("started.json", started.to_string().as_bytes()).unwrap();
        parts.add("finished.json", json!({"passed": passed}).to_string().as_bytes()).unwrap();

        let known = whole.describe("elsewhere/1").0;
        prop_assert_eq!(&known, &parts.describe(&format!("logs/{job}/1")).0);
        prop_assert_eq!((known.commit, known.branch, known.state), (Some(commit), Some(branch), Some(state)));
    }
}
