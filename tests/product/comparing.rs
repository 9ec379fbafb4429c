use serde_json::{Value, json};

use crate::{
    samples::{folded, go, junit},
    workspace::{Workspace, column},
};

/// `Sort` gets 10% slower, `lookup` grows from 3.2% to 8.7%, and `adds` breaks.
pub fn two_releases() -> Workspace {
    let workspace = Workspace::new();
    workspace.write("old/bench.txt", go(&[("Sort", 100.0), ("Same", 50.0), ("Gone", 1.0)]));
    workspace.write("new/bench.txt", go(&[("Sort", 110.0), ("Same", 50.0), ("Fresh", 1.0)]));
    workspace.write("old/cpu.folded", folded(320));
    workspace.write("new/cpu.folded", folded(870));
    workspace.write("old/junit.xml", junit(&[("adds", true)]));
    workspace.write("new/junit.xml", junit(&[("adds", false)]));
    workspace
}

fn of_signal<'a>(report: &'a Value, signal: &str) -> &'a Value {
    report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .find(|finding| finding["signal"] == signal)
        .unwrap()
}

#[test]
fn two_folders_give_a_finding_of_each_signal_and_nothing_is_stored() {
    let workspace = two_releases();
    let report = workspace.json("compare old new");
    assert_eq!(
        column(&report["findings"], "change"),
        json!(["regression", "regression", "regression"])
    );
    let told = |signal| {
        ["subject", "severity", "delta_text"]
            .map(|field| of_signal(&report, signal)[field].as_str().unwrap())
    };
    assert_eq!(told("benchmark"), ["BenchmarkSort", "warning", "+10.0%"]);
    assert_eq!(told("profile"), ["lookup", "warning", "+5.5 pt"]);
    assert_eq!(of_signal(&report, "test")["kind"], "newly_failing");
    assert_eq!(
        [&report["added"], &report["removed"]].map(|list| column(list, "subject")),
        [json!(["BenchmarkFresh"]), json!(["BenchmarkGone"])]
    );
    assert_eq!(
        (workspace.json("runs"), workspace.json("findings list")["findings"].clone()),
        (json!([]), json!([]))
    );
}

#[test]
fn a_finding_has_every_field_of_the_contract() {
    let report = two_releases().json("compare old new");
    let fields = "/id /signal /subject /metric /unit /kind /change /severity /verdict /confidence /next_step /origin /group \
                  /recovered /before /after /at/run_id /at/commit /at/time /at/range /tags /summary \
                  /evidence/0/check /evidence/0/effect /evidence/0/detail";
    for finding in report["findings"].as_array().unwrap() {
        for field in fields.split_whitespace() {
            assert!(finding.pointer(field).is_some(), "no {field} in {finding}");
        }
    }
}

#[test]
fn fail_on_counts_regressions_of_that_severity_unless_they_are_accepted() {
    let workspace = two_releases();
    workspace.line("compare old/bench.txt new/bench.txt --fail-on critical").exits(0);
    workspace.line("compare new/bench.txt old/bench.txt --fail-on warning").exits(0);
    let report = workspace
        .line("compare old/bench.txt new/bench.txt --fail-on warning --save --format json")
        .exits(1)
        .json();
    workspace
        .line(&format!(
            "findings triage {} expected",
            report["findings"][0]["id"].as_str().unwrap()
        ))
        .exits(0);
    workspace
        .line("compare old/bench.txt new/bench.txt --fail-on warning")
        .exits(0)
        .says("regression (expected)");
}

#[test]
fn thresholds_come_from_the_workspace_and_then_from_flags() {
    let workspace = two_releases();
    let found = |flags: &str| {
        column(
            &workspace.json(&format!("compare old/bench.txt new/bench.txt{flags}"))["findings"],
            "severity",
        )
    };
    workspace.write("driftbook.toml", "\u{feff}[thresholds]\r\nmin_effect = 15\r\n");
    assert_eq!(
        (found(""), found(" --min-effect 5 --critical-effect 10")),
        (json!([]), json!(["critical"]))
    );
    workspace.write("driftbook.toml", "[thresholds]\nmin_efect = 15\n");
    workspace
        .line("compare old new")
        .exits(2)
        .says("driftbook.toml, line 2: unknown field `min_efect`");
}

#[test]
fn a_side_is_a_run_a_label_or_a_commit_and_an_ambiguous_name_is_refused() {
    let workspace = two_releases();
    let imported = workspace.json("import old/bench.txt --label before --commit 1111aaaa2222bbbb");
    workspace.line("import new/bench.txt --label after --commit 1111cccc3333dddd").exits(0);
    let run = imported["imported"][0]["run_id"].as_str().unwrap();
    for sides in ["before after", "1111aaa 1111cccc3333dddd", &format!("{run} label:after")] {
        let finding = &workspace.json(&format!("compare {sides}"))["findings"][0];
        assert_eq!(
            finding["at"]["range"],
            json!({"from": "1111aaaa2222bbbb", "to": "1111cccc3333dddd"}),
            "{sides}"
        );
    }
    workspace
        .line("compare 1111 after")
        .exits(2)
        .says("could mean commit:1111aaaa2222bbbb or commit:1111cccc3333dddd");
    workspace.line("compare before later").exits(2).says("no file, run, label or commit \"later\"");
}

#[test]
fn a_side_with_a_broken_file_is_not_compared() {
    let workspace = two_releases();
    workspace.write("new/more.xml", "<testsuite><testcase");
    assert_eq!(workspace.line("compare old new").exits(2).says("new/more.xml").out, "");
}

#[test]
fn triage_sticks_when_the_runs_are_removed_and_compared_again() {
    let workspace = two_releases();
    workspace.write("triage.toml", "# Reviewed on Mondays.\n");
    let id = of_signal(&workspace.json("compare old new --save"), "profile")["id"]
        .as_str()
        .unwrap()
        .to_owned();
    workspace
        .run(&["findings", "triage", &id[..6], "false-alarm", "--note", "a \"warm\"\nmachine"])
        .exits(0);
    assert!(workspace.read("triage.toml").contains("# Reviewed on Mondays."));

    let runs = column(&workspace.json("runs"), "run_id");
    let runs: Vec<_> = runs.as_array().unwrap().iter().map(|id| id.as_str().unwrap()).collect();
    workspace
        .line(&format!("runs rm {}", runs.join(" ")))
        .exits(0)
        .says("Removed 6 runs and 3 findings.");
    workspace.line("compare old new --save").exits(0);
    assert_eq!(workspace.json("findings")["hidden"], 1);
    let decided =
        workspace.sql("SELECT id, triage, triage_note FROM findings WHERE triage != 'open'");
    assert_eq!(
        decided,
        json!([{"id": id, "triage": "false_alarm", "triage_note": "a \"warm\"\nmachine"}])
    );
}

#[test]
fn the_demo_shows_three_signals_at_one_commit_and_asking_again_changes_nothing() {
    let workspace = Workspace::new();
    workspace.line("demo").exits(0).says("simulated");
    let agreeing = "SELECT list(signal ORDER BY signal) AS signals FROM findings
                    WHERE change = 'regression' AND tags['data'] = 'simulated' GROUP BY at_commit HAVING count(DISTINCT signal) > 1";
    assert_eq!(workspace.sql(agreeing), json!([{"signals": ["benchmark", "profile", "test"]}]));
    assert_eq!(
        workspace.sql("SELECT subject FROM findings WHERE change = 'unstable' AND signal = 'test'"),
        json!([{"subject": "auth › token expires on logout"}])
    );
    assert_eq!(workspace.sql("FROM findings WHERE subject LIKE '%Cart/merge%'"), json!([]));
    workspace.line("notebook run checkout-slowdown").exits(0).says("| pricing.LookupPrice |");

    let before = (workspace.json("runs"), workspace.json("findings"));
    workspace.write("investigations/checkout-slowdown.md", "Mine.");
    workspace.line("demo").exits(0);
    assert_eq!((workspace.json("runs"), workspace.json("findings")), before);
    assert_eq!(workspace.read("investigations/checkout-slowdown.md"), "Mine.");
}

#[test]
fn a_gate_that_compared_nothing_does_not_pass_and_a_crashed_run_is_named() {
    let workspace = two_releases();
    workspace.write("renamed.txt", go(&[("Sort-4", 200.0)]) + "panic: boom\n");
    let ran = workspace.line("compare old/bench.txt renamed.txt --fail-on warning").exits(2);
    ran.says("nothing was compared").says("the run failed on line 13");
}

#[test]
fn a_copy_of_a_file_is_no_more_evidence() {
    let workspace = Workspace::new();
    for (side, nanoseconds) in [("old", 100), ("new", 200)] {
        let text: String =
            (0..3).map(|step| format!("BenchmarkSort 1 {} ns/op\n", nanoseconds + step)).collect();
        for name in ["bench.txt", "copy.txt"] {
            workspace.write(format!("{side}/{name}"), &text);
        }
    }
    workspace
        .line("compare old new --fail-on warning")
        .exits(0)
        .says("1 inconclusive")
        .says("count once");
}

#[test]
fn a_gate_says_when_it_passes_only_for_want_of_samples() {
    let workspace = Workspace::new();
    workspace.write("old.txt", "BenchmarkA-8 1 100 ns/op\n");
    workspace.write("new.txt", "BenchmarkA-8 1 900 ns/op\n");
    workspace
        .line("compare old.txt new.txt --fail-on warning")
        .exits(0)
        .says("1 change could not be confirmed or ruled out");
}
