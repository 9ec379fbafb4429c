use serde_json::json;

use super::{Run, case, fields, import, report};
use crate::workspace::{Workspace, column};

#[test]
fn a_runner_that_slows_is_one_finding_and_a_test_that_slowed_further_is_named_beside_it() {
    let (workspace, mut random) = (Workspace::new(), fastrand::Rng::with_seed(1));
    let mut run = |job, day| {
        let runner = if job == "arm" && (31..40).contains(&day) { 1.5 } else { 1.0 };
        let own = |test| if test == 7 && job == "arm" && day >= 31 { 3.0 } else { 1.0 };
        let seconds =
            |test: u32| f64::from(1 + test % 5) * runner * own(test) * (0.97 + 0.06 * random.f64());
        let seconds: Vec<_> = (0..40).map(seconds).collect();
        Run::daily(
            job,
            day,
            (0..).zip(seconds).map(|(test, seconds)| case("", &format!("t{test}"), seconds, None)),
        )
    };
    let mut days = |days: std::ops::Range<u64>| {
        Vec::from_iter(days.flat_map(|day| [run("arm", day), run("x86", day)]))
    };
    import(&workspace, days(0..37));
    let scanned = workspace.json("scan");
    assert_eq!(
        fields(&scanned["findings"], "title metric at/commit"),
        json!([["t7 (job=arm)", "duration", "c31"], ["arm", "pace", "c31"]])
    );
    for (finding, percent) in [(0, 200.0), (1, 50.0)] {
        assert!(
            (scanned["findings"][finding]["delta"].as_f64().unwrap() / percent - 1.0).abs() < 0.08,
            "{scanned}"
        );
    }
    assert_eq!(column(&scanned["events"], "title"), json!(["The job arm got slower"]));
    workspace.line("trend t7 --job arm --format csv").exits(0).says("pass_rate,duration_s");

    import(&workspace, days(37..50));
    assert_eq!(
        fields(&workspace.findings(), "title recovered"),
        json!([["t7 (job=arm)", false], ["arm", true]])
    );
}

#[test]
fn tests_that_fail_with_one_message_are_one_event_which_is_over_when_they_pass_again() {
    let workspace = Workspace::new();
    let run = |day: u64| {
        let refused = |test: u64| {
            let message = format!("dial 10.0.{day}.{test}:5432: connection refused");
            case(
                "db",
                &format!("t{test}"),
                1.0,
                (30 + test % 2..36).contains(&day).then_some(&*message),
            )
        };
        let other = case("cart", "adds", 1.0, (day >= 30).then_some("KeyError: 'price'"));
        let steady = (0..5).map(|test| case("web", &format!("w{test}"), 1.0, None));
        Run::daily("unit", day, (0..8).map(refused).chain([other]).chain(steady))
    };
    import(&workspace, (0..36).map(run));
    let events = || {
        let events = workspace.json("scan")["events"].take();
        let event = |own: &serde_json::Value| {
            json!([own["title"], own["section"], own["findings"].as_array().unwrap().len()])
        };
        Vec::from_iter(events.as_array().unwrap().iter().map(event))
    };
    let refused = r#"8 tests began to fail with "dial <address>: connection refused""#;
    assert_eq!(
        events(),
        [json!([refused, "attention", 8]), json!(["adds began to fail", "attention", 1])]
    );
    assert_eq!(
        fields(&workspace.json("query run tests/failures"), "signature failures tests"),
        json!([["dial <address>: connection refused", 44, 8], ["KeyError: 'price'", 6, 1]])
    );
    import(&workspace, (36..39).map(run));
    assert_eq!(
        events(),
        [json!(["adds began to fail", "attention", 1]), json!([refused, "over", 8])]
    );
}

#[test]
fn a_commit_on_which_a_test_passed_and_later_failed_is_not_blamed() {
    let workspace = Workspace::new();
    let run = |day: u64| Run {
        commit: day.min(28),
        ..Run::daily("unit", day, [case("", "pays", 1.0, (day >= 31).then_some("expired"))])
    };
    import(&workspace, (0..37).map(run));
    let scanned = workspace.line("scan --fail-on critical --format json").exits(1).json();
    assert_eq!(
        fields(&scanned["findings"], "at/commit at/range at/time"),
        json!([[null, null, "2026-06-01T00:00:00Z"]])
    );
    assert_eq!(
        fields(&scanned["events"], "commits cause_text"),
        json!([[[], "no commit, since c28 ran both before and after"]])
    );
}

#[test]
fn a_failures_trace_place_and_properties_reach_sql_and_its_signature_is_the_one_that_a_trend_shows()
{
    let workspace = Workspace::new();
    let texts = [
        "=== RUN   TestPay\n    pay_test.go:41: no stock after 1.5s\n--- FAIL: TestPay (0.02s)",
        "Traceback (most recent call last):\n  File \"a.py\", line 3\nOSError: /tmp/q1/a is gone at 09:30:01",
        "größe 12345é ٤٥٦٧ of web-x2k9p\n\n  at Cart.add (cart.js:3:9)\nsecond\nthird",
        &"long ".repeat(80),
    ];
    let failing = (0..).zip(texts).map(|(at, text)| {
        format!("<testcase name=\"t{at}\"><failure message=\"Failed\">{text}</failure></testcase>")
    });
    let placed = r#"<testcase name="pays" file="tests\pay.py" line="12"><properties><property name="owner" value="@a"/>
        <property name="owner">@b</property></properties><error message="no card">Trace&#10;line 2</error></testcase>"#;
    workspace.write("junit.xml", report(failing.chain([placed.into()])));
    workspace.line("import junit.xml").exits(0);
    assert_eq!(
        workspace.sql("SELECT message, details, source_file, line, properties FROM test_failures WHERE test = 'pays'"),
        json!([{"message": "no card", "details": "Trace\nline 2", "source_file": "tests/pay.py", "line": 12, "properties": {"owner": "@a, @b"}}])
    );
    let signatures = column(
        &workspace.sql("SELECT signature FROM test_failures WHERE test <> 'pays' ORDER BY test"),
        "signature",
    );
    assert_eq!(
        [&signatures[0], &signatures[1]],
        ["<place>: no stock after <duration>", "OSError: <temp> is gone at <time>"]
    );
    for at in 0..texts.len() {
        assert_eq!(
            workspace.json(&format!("trend t{at}"))["messages"][0]["message"],
            signatures[at]
        );
    }
}
