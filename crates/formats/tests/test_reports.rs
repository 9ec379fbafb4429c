//! The samples in `samples/reports/` are made up, in the shapes that their producers write.
#![allow(clippy::unwrap_used)]

use driftbook_formats::{Detection, Parsed, name_projects, read};
use driftbook_model::{Measurements, TestResult};

const SAMPLES: [(&str, &str); 9] = [
    ("trx", include_str!("samples/reports/trx.xml")),
    ("nunit", include_str!("samples/reports/nunit3.xml")),
    ("nunit", include_str!("samples/reports/nunit2.xml")),
    ("xunit", include_str!("samples/reports/xunit.xml")),
    ("testng", include_str!("samples/reports/testng.xml")),
    ("libtest-json", include_str!("samples/reports/libtest.jsonl")),
    ("dart", include_str!("samples/reports/dart.jsonl")),
    ("mocha", include_str!("samples/reports/mocha.json")),
    ("rspec", include_str!("samples/reports/rspec.json")),
];
const TRX: &str = SAMPLES[0].1;

fn parse(text: &str) -> Parsed {
    match read(text.as_bytes(), Detection::Strict) {
        Ok(found) => found.expect("it is recognised").1,
        Err(broken) => panic!("{}", broken.fault.in_file("sample")),
    }
}

/// Suite, class, name and outcome, and the seconds and the message of the first case that has any.
fn lines(parsed: &Parsed) -> Vec<String> {
    let Measurements::Tests(reports) = &parsed.runs[0].data else { panic!() };
    let line = |(at, TestResult { test, outcome }): (u32, &TestResult)| {
        let mut cases = reports[0].cases.iter().filter(|case| case.test == at);
        let seconds = cases.clone().find_map(|case| Some(format!(" {}s", case.duration_s?)));
        let message = cases.find_map(|case| Some(format!(": {}", case.message.as_ref()?)));
        let more: String = [seconds, message].into_iter().flatten().collect();
        format!("{}|{}|{} {outcome:?}{more}", test.suite, test.class, test.name)
    };
    (0..).zip(&reports[0].results).map(line).collect()
}

fn tests(text: &str) -> Vec<String> {
    lines(&parse(text))
}

fn playwright(root: &str, projects: &[(&str, &str)]) -> String {
    let suite = |(project, child): &(&str, &str)| {
        format!(
            r#"<testsuite name="a.spec.ts" hostname="{project}"><testcase name="adds">{child}</testcase></testsuite>"#
        )
    };
    format!("<testsuites {root}>{}</testsuites>", projects.iter().map(suite).collect::<String>())
}

#[test]
fn a_test_of_several_playwright_projects_is_named_for_each() {
    for (root, [one, other]) in [
        ("id=''", ["phone", "desk"]),
        ("id='e2e'", ["phone", "desk"]),
        ("", ["chromium", "webkit"]),
    ] {
        assert_eq!(
            tests(&playwright(root, &[(one, ""), (other, "<failure/>")])),
            [format!("a.spec.ts||[{one}] adds Pass"), format!("a.spec.ts||[{other}] adds Fail")]
        );
        assert_eq!(tests(&playwright(root, &[(one, "")])), ["a.spec.ts||adds Pass"]);
    }
}

#[test]
fn another_producers_hostname_tells_no_tests_apart() {
    let retried = playwright("", &[("runner-7", "<failure/>"), ("runner-9", "")]);
    assert_eq!(tests(&retried), ["a.spec.ts||adds Flake"]);
}

#[test]
fn shards_name_their_projects_as_one_report_would() {
    let shards = [&[("chromium", ""), ("firefox", "")][..], &[("webkit", "<failure/>")]];
    let mut shards = shards.map(|projects| parse(&playwright("id=''", projects)));
    name_projects(
        shards.iter_mut().flat_map(|own| &mut own.runs).map(|run| (&mut run.data, &run.projects)),
    );
    assert_eq!(
        shards.iter().flat_map(lines).collect::<Vec<_>>(),
        [
            "a.spec.ts||[chromium] adds Pass",
            "a.spec.ts||[firefox] adds Pass",
            "a.spec.ts||[webkit] adds Fail"
        ]
    );
}

#[test]
fn only_namesakes_are_named_for_their_outer_suites() {
    let report = r#"<testsuites name="build 7">
        <testsuite name="cart"><testsuite name="empty"><testcase name="works"/><testcase name="alone"/></testsuite></testsuite>
        <testsuite name="shop"><testsuite name="empty"><testcase name="works"><failure/></testcase></testsuite></testsuite></testsuites>"#;
    assert_eq!(
        tests(report),
        [
            "empty||cart › empty › works Pass",
            "empty||alone Pass",
            "empty||shop › empty › works Fail"
        ]
    );
}

#[test]
fn namesakes_are_named_for_their_files_without_the_checkouts_folder() {
    let report = |files: [&str; 2]| {
        let [one, other] = files;
        tests(&format!(
            r#"<testsuite><testcase name="t" file="{one}"/><testcase name="t" file="{other}"><error/></testcase></testsuite>"#
        ))
    };
    assert_eq!(
        report([r"C:\ci\7\a\x.js", r"C:\ci\7\b\x.js"]),
        ["||a/x.js › t Pass", "||b/x.js › t Fail"]
    );
    assert_eq!(report(["x.js", "x.js"]), ["||t Flake"]);
    assert_eq!(report(["", "x.js"]), ["||t Flake"]);

    let of_suites = r#"<testsuites><testsuite name="s" file="a.js"><testcase name="t"/></testsuite>
        <testsuite name="s" file="b.js"><testcase name="t"/></testsuite></testsuites>"#;
    assert_eq!(tests(of_suites), ["s||a.js › t Pass", "s||b.js › t Pass"]);
    let ctrf = r#"{"reportFormat": "CTRF", "results": {"tests": [{"name": "t", "suite": "s", "status": "passed", "browser": "firefox"},
        {"name": "t", "suite": "s", "status": "failed", "browser": "webkit"}]}}"#;
    assert_eq!(tests(ctrf), ["s||[firefox] t Pass", "s||[webkit] t Fail"]);
}

#[test]
fn nodes_repeated_name_is_no_retry_and_its_todo_no_failure() {
    let report = r#"<testsuites><testcase name="t"/><testcase name="t"><failure/></testcase>
        <testcase name="u"><skipped type="todo"/><failure/></testcase><!-- duration_ms 5.5 --></testsuites>"#;
    assert_eq!(tests(report), ["||t Fail", "||u Skip"]);
}

#[test]
fn a_failure_that_only_nodes_summary_has_fails_the_run() {
    let report = |failed| {
        tests(&format!("<testsuites><testcase name='t'/><!-- fail {failed} --></testsuites>"))
    };
    assert_eq!(report(0), ["||t Pass"]);
    assert!(report(1)[1].starts_with("||[run failed] Fail"));
}

#[test]
fn a_failure_outside_any_test_is_a_failed_test() {
    let parsed = parse(
        r#"<testsuites><error>no config</error><testsuite name="a"><error message="setup">trace</error></testsuite>
        <testsuite name="b"><testcase name="t"/><failure>teardown</failure></testsuite><testsuite name="c" errors="1"/></testsuites>"#,
    );
    assert_eq!(
        lines(&parsed),
        [
            "||[run failed] Fail: no config",
            "a||[suite failed] Fail: setup",
            "b||t Pass",
            "b||[suite failed] Fail: teardown"
        ]
    );
    assert_eq!(
        parsed.warnings,
        [
            "no failure is stored for 1 suite with failures in the counts and no test case, such as \"c\""
        ]
    );
}

#[test]
fn an_attribute_gives_the_status_where_no_child_does() {
    for (attributes, outcome) in [
        ("status='run' result='skipped'", "Skip"),
        ("status='notrun' result='suppressed'", "Skip"),
        ("status='run' result='completed'", "Pass"),
        ("status='FAILED'", "Fail"),
    ] {
        assert_eq!(
            tests(&format!("<testsuite><testcase name='t' {attributes}/></testsuite>")),
            [format!("||t {outcome}")]
        );
    }
}

#[test]
fn a_time_stamp_that_stands_for_no_time_is_set_aside() {
    for stamp in ["0001-01-01T00:00:00Z", "1970-01-01T01:00:00", "9999-01-01T00:00:00", "Tuesday"] {
        let run = parse(&format!("<testsuite timestamp='{stamp}'/>")).runs.remove(0);
        assert_eq!((run.metadata.time, run.ignored_time.as_deref()), (None, Some(stamp)));
    }
    let run = parse(
        "<testsuites timestamp='0001-01-01'><testsuite timestamp='2026-05-18'/></testsuites>",
    )
    .runs
    .remove(0);
    assert_eq!((run.metadata.time, run.ignored_time), ("2026-05-18".parse().ok(), None));
}

#[test]
fn each_sample_gives_its_names_outcomes_durations_and_messages() {
    let expected: [&[&str]; 9] = [
        &[
            "Shop.dll|Shop.Cart|Adds(price: 1.5) Pass 62.5s",
            "Shop.dll|Shop.Till|Pays Fail 86400s: 1 < 2",
            "Shop.dll|Shop.Cart|Pays Skip",
            "Shop.dll|Shop.Till|Rows (café) Pass",
            "Shop.dll|Shop.Till|Rows (2) Fail",
        ],
        &[
            "Shop.dll|Shop.Cart(5)|Adds(1.5) Pass 0.25s",
            "Shop.dll|Shop.Cart(5)|Pays Fail: no café",
            "Shop.dll|Shop.Cart(5)|Later Skip: slow",
            "Shop.dll|Shop.Till|Opens Pass",
            "Shop.dll|Shop.Till|[suite failed] Fail: TearDown : locked",
        ],
        &[
            "Shop.dll||Shop.Cart.Adds Pass 0.25s",
            "Shop.dll||Shop.Cart.Pays Fail 1.5s: no",
            "Shop.dll||Shop.Cart.Later Skip",
        ],
        &[
            "Shop.dll|Shop.Cart|net8.0/Shop.dll › Adds Pass 0.25s",
            "Shop.dll|Shop.Cart|a café opens later Skip 0s: slow",
            "Shop.dll|Shop.Till|[suite failed] Fail: locked",
            "Shop.dll|Shop.Cart|net9.0/Shop.dll › Adds Fail 0.5s: no",
        ],
        &[
            "All|shop.Cart|close Fail: locked",
            "All|shop.Cart|[chrome] adds Flake 0.25s: once",
            "All|shop.Cart|pays(1, café) Pass",
            "All|shop.Cart|pays(2, tea) Fail",
            "All|shop.Cart|ships Fail",
            "All|shop.Cart|[firefox] adds Skip",
        ],
        &[
            "||shop › adds Pass 61.5s",
            "||café Skip: slow",
            "||aborts Fail: The run ended before this test did",
            "||api › adds Fail 0.25s: no",
        ],
        &[
            "test/till_test.dart||[suite failed] Fail 0.01s: Failed to load",
            "test/cart_test.dart||café adds Pass 0.25s",
            "test/cart_test.dart||pays Fail 0.5s: too late",
        ],
        &[
            "café||a.js › adds Flake 0.25s",
            "café||b.js › adds Fail 0.001s: no",
            "till||\"before all\" hook Fail: locked",
            "||later Skip",
        ],
        &[
            "spec/cart_spec.rb||Café adds Pass 0.25s",
            "spec/cart_spec.rb||Café pays Fail: no",
            "spec/cart_spec.rb||Café ships Skip: slow",
            "||[run failed] Fail: An error occurred in an `after(:suite)` hook.",
        ],
    ];
    for ((format, text), expected) in SAMPLES.into_iter().zip(expected) {
        let (found, parsed) =
            read(text.as_bytes(), Detection::Strict).ok().flatten().expect(format);
        assert_eq!(found.name, format);
        assert_eq!(lines(&parsed), expected);
        assert_eq!(parsed.warnings, [""; 0]);
        let run = &parsed.runs[0];
        assert_eq!(run.machine.host.is_some(), ["trx", "nunit", "xunit"].contains(&format));
        let is_dated = !["libtest-json", "dart", "rspec"].contains(&format);
        assert_eq!(
            run.metadata.time.map(|time| time.to_minute()).as_deref(),
            is_dated.then_some("2026-05-18 09:30")
        );
    }
}

#[test]
fn each_sample_reads_the_same_from_a_ci_log() {
    for (_, text) in SAMPLES {
        let log: String = text
            .lines()
            .map(|line| format!("2026-05-18T09:31:00.1234567Z \x1b[0m{line}\r\n"))
            .collect();
        assert_eq!(tests(&log), tests(text));
    }
}

#[test]
fn a_sample_that_is_cut_short_is_broken() {
    for (format, text) in SAMPLES {
        let broken =
            read(&text.as_bytes()[..text.len() - 9], Detection::Strict).err().expect(format);
        assert!(broken.fault.in_file("sample").message.starts_with("sample, line "), "{format}");
    }
}

#[test]
fn an_outcome_that_is_not_known_is_refused_where_it_stands() {
    for (sample, word, said) in [
        (0, "NotExecuted", "line 9: \"Odd\" is no outcome"),
        (1, "Inconclusive", "line 10: \"Odd\" is no result"),
        (3, "Skip", "line 6: \"Odd\" is no result"),
        (4, "SKIP", "line 7: \"Odd\" is no status"),
        (5, "ignored", "line 6: \"Odd\" is no event"),
        (6, "success", "line 4: \"Odd\" is no result"),
        (8, "passed", "examples[0]: \"Odd\" is no status"),
    ] {
        let broken = read(SAMPLES[sample].1.replace(word, "Odd").as_bytes(), Detection::Strict)
            .err()
            .unwrap();
        let message = broken.fault.in_file("sample").message;
        assert!(message.contains(said), "{message}");
    }
}

#[test]
fn a_crashed_test_host_fails_the_run() {
    let crash = r#"<RunInfos><RunInfo outcome="Error"><Text>The active test run was aborted.</Text></RunInfo></RunInfos>"#;
    let crashed = tests(&TRX.replace("</ResultSummary>", &format!("{crash}</ResultSummary>")));
    assert_eq!(crashed[5], "||[run failed] Fail: The active test run was aborted.");
    let passed = TRX.replace("Timeout", "Passed").replace("Failed\">\n", "Passed\">\n");
    assert_eq!(tests(&passed)[5], "||[run failed] Fail");
}

#[test]
fn libtests_benchmarks_are_summaries_without_the_tests_that_it_passed_over() {
    let parsed = parse(
        r#"{ "type": "suite", "event": "started", "test_count": 2 }
        { "type": "test", "name": "adds", "event": "ignored" }
        { "type": "test", "event": "started", "name": "sum" }
        { "type": "bench", "name": "sum", "median": 1000.0, "deviation": 9, "mib_per_second": 800 }"#,
    );
    let [run] = &parsed.runs[..] else { panic!() };
    let Measurements::Benchmarks(all) = &run.data else { panic!() };
    let values: Vec<_> =
        all.iter().map(|own| (&*own.measure.unit, own.values[0], own.is_summary)).collect();
    assert_eq!(values, [("s", 1e-6, true), ("B/s", 8e8, true)]);
}

#[test]
fn other_files_with_such_roots_or_keys_are_no_result() {
    for text in [
        "<assembly><id>bin</id></assembly>",
        "<TestRun><Owner>Ann</Owner></TestRun>",
        "<test-results><blood type='A'/></test-results>",
        r#"{"stats": {"suites": 1, "passes": 1, "pending": 0, "failures": 0, "passPercent": 100}, "results": []}"#,
    ] {
        assert!(matches!(read(text.as_bytes(), Detection::Strict), Ok(None)), "{text}");
    }
}
