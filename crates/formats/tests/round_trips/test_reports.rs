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

fn word(outcome: Outcome, [pass, fail, skip]: [&str; 3]) -> &str {
    match outcome {
        Outcome::Pass | Outcome::Flake => pass,
        Outcome::Fail => fail,
        Outcome::Skip => skip,
    }
}

fn seconds(millis: u16) -> f64 {
    f64::from(millis) / 1e3
}

/// These write a test that passed on a later try like any that passed.
const WITHOUT_RETRIES: [&str; 4] = ["trx", "nunit", "xunit", "rspec"];

pub const WRITERS: [(&str, Writer); 11] = [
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
    ("trx", |tests| {
        let results = lines(tests, |(name, (outcome, millis))| {
            let (outcome, name) =
                (word(*outcome, ["Passed", "Failed", "NotExecuted"]), escape(name));
            let span = format!(
                "00:{:02}:{:02}.{:03}0000",
                millis / 60_000,
                millis / 1000 % 60,
                millis % 1000
            );
            format!(r#"<UnitTestResult testName="{name}" outcome="{outcome}" duration="{span}"/>"#)
        });
        format!("<TestRun><Results>{results}</Results></TestRun>")
    }),
    ("nunit", |tests| {
        let cases = lines(tests, |(name, (outcome, millis))| {
            let (result, time) =
                (word(*outcome, ["Passed", "Failed", "Skipped"]), seconds(*millis));
            format!(r#"<test-case name="{}" result="{result}" duration="{time}"/>"#, escape(name))
        });
        format!(r#"<test-run><test-suite name="s">{cases}</test-suite></test-run>"#)
    }),
    ("xunit", |tests| {
        let cases = lines(tests, |(name, (outcome, millis))| {
            let (result, time) = (word(*outcome, ["Pass", "Fail", "Skip"]), seconds(*millis));
            format!(r#"<test name="{}" result="{result}" time="{time}"/>"#, escape(name))
        });
        format!(
            r#"<assemblies><assembly run-date="2026-05-18"><collection>{cases}</collection></assembly></assemblies>"#
        )
    }),
    ("testng", |tests| {
        let methods = lines(tests, |(name, (outcome, millis))| {
            let method = |rest: &str| {
                format!(r#"<test-method name="{}" duration-ms="{millis}" {rest}/>"#, escape(name))
            };
            let first = if *outcome == Outcome::Flake {
                method(r#"status="SKIP" retried="true""#)
            } else {
                String::new()
            };
            first + &method(&format!("status='{}'", word(*outcome, ["PASS", "FAIL", "SKIP"])))
        });
        format!(
            "<testng-results><suite><test><class>{methods}</class></test></suite></testng-results>"
        )
    }),
    ("libtest-json", |tests| {
        let events = lines(tests, |(name, (outcome, millis))| {
            let name =
                format!("shop::api${name}{}", if *outcome == Outcome::Flake { "#2" } else { "" });
            let event = word(*outcome, ["ok", "failed", "ignored"]);
            json!({"type": "test", "name": name, "event": event, "exec_time": seconds(*millis)})
                .to_string()
        });
        format!(
            "{}\n{events}",
            json!({"type": "suite", "event": "started", "test_count": tests.len()})
        )
    }),
    ("dart", |tests| {
        let events = lines(tests.iter().enumerate(), |(id, (name, (outcome, millis)))| {
            let start = json!({"type": "testStart", "time": 7, "test": {"id": id, "name": name, "suiteID": 0}});
            let error = json!({"type": if *outcome == Outcome::Flake { "error" } else { "print" }, "testID": id});
            let result = word(*outcome, ["success", "failure", "success"]);
            let end = json!({"type": "testDone", "time": 7 + u32::from(*millis), "testID": id, "result": result, "skipped": *outcome == Outcome::Skip});
            format!("{start}\n{error}\n{end}")
        });
        let start = json!({"type": "start", "protocolVersion": "0.1.1", "runnerVersion": null});
        format!("{start}\n{}\n{events}", json!({"type": "suite", "suite": {"id": 0}}))
    }),
    ("mocha", |tests| {
        let mut file = json!({"stats": {"suites": 1}, "passes": [], "failures": [], "pending": []});
        for (name, (outcome, millis)) in tests {
            let retry = u8::from(*outcome == Outcome::Flake);
            let test = json!({"title": name, "fullTitle": format!("s {name}"), "duration": millis, "currentRetry": retry});
            file[word(*outcome, ["passes", "failures", "pending"])]
                .as_array_mut()
                .unwrap()
                .push(test);
        }
        file.to_string()
    }),
    ("rspec", |tests| {
        let examples = list(tests, |(name, (outcome, millis))| {
            let status = word(*outcome, ["passed", "failed", "pending"]);
            json!({"full_description": name, "status": status, "file_path": "./a_spec.rb", "run_time": seconds(*millis)})
        });
        json!({"examples": examples}).to_string()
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
            let mut expected = tests.clone();
            for (outcome, _) in expected.values_mut().filter(|own| own.0 == Outcome::Flake && WITHOUT_RETRIES.contains(&format)) {
                *outcome = Outcome::Pass;
            }
            prop_assert_eq!(read.collect::<Tests>(), expected, "{}", format);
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
