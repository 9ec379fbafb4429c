use serde_json::json;

use super::{Run, case, fields, import, report};
use crate::workspace::Workspace;

fn cases(fails: bool) -> [String; 2] {
    [
        case("tests.test_cart.TestAdd", "test_one", 1.0, fails.then_some("no")),
        case("tests.test_list", "test_one", 1.0, None),
    ]
}

#[test]
fn a_quarantined_test_fails_no_gate_stays_visible_and_is_proposed_for_release() {
    let workspace = Workspace::new();
    import(&workspace, (0..37).map(|day| Run::daily("unit", day, cases(day >= 30))));
    workspace.write("old.xml", report(cases(false)));
    workspace.write("new.xml", report(cases(true)));
    let gates = |status| {
        ["scan", "compare old.xml new.xml"]
            .map(|line| workspace.line(&format!("{line} --fail-on warning")).exits(status))
    };
    gates(1);
    workspace.line("quarantine add test_one").exits(2).says("2 tests are named test_one");
    let add = "quarantine add test_one --class tests.test_cart.TestAdd";
    workspace.line(&format!("{add} --link ticket")).exits(2).says("not a web address");
    workspace
        .line(&format!("{add} --reason races --link https://example.com/7 --until 2w"))
        .exits(0);
    gates(0).into_iter().for_each(|ran| _ = ran.says("(quarantined)"));
    workspace
        .line("compare old.xml new.xml --format md")
        .says("No open regression; 1 in quarantine");
    assert_eq!(
        fields(&workspace.json("findings")["events"], "section quarantined"),
        json!([["attention", 1]])
    );
    assert_eq!(workspace.value("SELECT until - added FROM quarantine"), 14);

    let listed = || fields(&workspace.json("quarantine list"), "state steady_runs reason");
    assert_eq!(listed(), json!([["active", 0, "races"]]));
    workspace.line(&format!("{add} --until -1d")).exits(0).says("That day is past");
    assert_eq!(listed(), json!([["expired", 0, "races"]]));
    gates(1);
    assert_eq!(workspace.line("quarantine list --for pytest").exits(0).out, "");

    workspace.line(add).exits(0);
    import(&workspace, (37..47).map(|day| Run::daily("unit", day, cases(false))));
    assert_eq!(listed(), json!([["steady", 10, "races"]]));
    workspace.line("quarantine").says("It has passed its last 10 runs: release it.");
    workspace.line("quarantine rm test_one").exits(0);
    workspace.line("quarantine rm test_one").exits(2).says("is not in quarantine");
    workspace.line("compare old.xml new.xml --fail-on warning").exits(1);
}

#[test]
fn the_list_is_read_as_people_write_it_and_prints_as_each_runner_takes_it() {
    let workspace = Workspace::new();
    workspace.line("quarantine add TestPay/a_(b)").exits(0).says("Check its spelling");
    let entry = "\u{feff}test = \"test_one[1,2]\"\r\nclassname = \"tests.test_cart.TestAdd\"\r\nadded = 2026-01-01\r\nuntil = 2999-01-01\r\n";
    workspace.write("quarantine/mine.toml", entry);
    for (runner, expected) in [
        (
            "pytest",
            "--deselect=TestPay/a_(b)\n--deselect=tests/test_cart.py::TestAdd::test_one[1,2]",
        ),
        ("go", r"^TestPay$/^a_\(b\)$|^test_one\[1,2\]$"),
        ("nextest", r"not (test(=TestPay/a_(b\u{29}) | test(=test_one[1\u{2c}2]))"),
        ("jest", r"^(?!(?:TestPay/a_\(b\)|test_one\[1,2\])$)"),
        ("jest --only", r"^(?:TestPay/a_\(b\)|test_one\[1,2\])$"),
    ] {
        assert_eq!(
            workspace.line(&format!("quarantine list --for {runner}")).exits(0).out.trim_end(),
            expected
        );
    }
    workspace.write(
        "junit.xml",
        report([
            case("other", "TestPay/a_(b)", 1.0, None),
            case("other", "test_one[1,2]", 1.0, None),
        ]),
    );
    workspace.line("import junit.xml").exits(0);
    workspace
        .line("quarantine list --for go")
        .exits(0)
        .says("leaves them out too: other › test_one[1,2].");
    workspace.write("quarantine/mine.toml", entry.replace("2999-01-01", "\"soon\""));
    workspace.line("quarantine").exits(2).says("mine.toml, line 4");
}
