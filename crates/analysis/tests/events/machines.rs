use driftbook_model::{
    EventSection::{Attention, Machine},
    Finding, MachineEvidence, RunId, SuiteMove,
};

use crate::{assert_outline, made, made_with, step, with};

fn new_cpu() -> MachineEvidence {
    let machine =
        |cpu: &str| driftbook_model::Machine { cpu: Some(cpu.into()), ..Default::default() };
    MachineEvidence::MachineChanged { before: machine("Xeon"), after: machine("EPYC") }
}

fn count(finding: Finding) -> Finding {
    Finding { metric: "allocs/op".into(), unit: "allocs/op".into(), ..finding }
}

/// The suite slows by 20%, with one benchmark like it, one that triples, and a count.
fn suite_move(evidence: Option<&MachineEvidence>) -> Vec<Finding> {
    let findings = [
        step("all", 50, 20.0),
        step("along", 50, 24.0),
        step("far", 50, 200.0),
        count(step("allocations", 50, 20.0)),
    ];
    let in_move = |finding: Finding| {
        let is_common_level = finding.id == "all";
        with(finding, |own| {
            let run_id = RunId("r50".into());
            own.suite_move = Some(SuiteMove { run_id, delta: 20.0, is_common_level });
            own.machine_evidence = evidence.cloned();
        })
    };
    findings.map(in_move).into()
}

#[test]
fn a_move_of_the_suite_without_evidence_needs_a_look_and_says_what_would_settle_it() {
    let events = made(&suite_move(None));
    assert_outline(&events, &[(Attention, "far allocations"), (Attention, "all along")]);
    assert_eq!(events[1].title, "All 14 benchmarks got slower together");
    assert_eq!(events[1].next_step, "Measuring both c49 and c50 on one machine would settle it.");
}

#[test]
fn a_new_machine_explains_neither_a_count_nor_a_far_larger_change() {
    let events = made(&suite_move(Some(&new_cpu())));
    assert_outline(&events, &[(Attention, "far allocations"), (Machine, "all along")]);
    assert_eq!(events[1].subtitle, "20 Feb 1970 · the CPU model changed");
}

#[test]
fn commits_that_change_only_ci_settings_are_evidence_and_the_id_does_not_depend_on_git() {
    let suite = |files: &[&str]| {
        let events = made_with(&suite_move(None), Some(files), &Default::default());
        let event = events.into_iter().find(|event| event.findings[0] == "all").unwrap();
        (event.section, event.id)
    };
    let id = made(&suite_move(None)).remove(1).id;
    assert_eq!(suite(&[".github/workflows/bench.yml"]), (Machine, id.clone()));
    assert_eq!(suite(&[".github/workflows/bench.yml", "src/lib.rs"]), (Attention, id.clone()));
    assert_eq!(suite(&[]), (Attention, id));
}

#[test]
fn in_a_small_suite_the_machine_is_blamed_only_if_most_timings_moved() {
    let on_new_cpu = |finding| {
        with(finding, |own| (own.suite_size, own.machine_evidence) = (3, Some(new_cpu())))
    };
    let findings = [step("a", 50, 22.0), step("b", 50, 20.0), count(step("c", 50, 20.0))];
    let findings = findings.map(on_new_cpu);
    let events = made(&findings);
    assert_outline(&events, &[(Attention, "c"), (Machine, "a b")]);
    assert_ne!(events[0].id, events[1].id);
    assert_outline(&made(&findings[..1]), &[(Attention, "a")]);
}

#[test]
fn most_of_a_small_suite_without_evidence_is_also_settled_by_measuring() {
    let in_small_suite = |name| with(step(name, 50, 20.0), |own| own.suite_size = 3);
    let events = made(&["a", "b"].map(in_small_suite));
    assert_outline(&events, &[(Attention, "a b")]);
    assert_eq!(events[0].next_step, "Measuring both c49 and c50 on one machine would settle it.");
    assert_eq!(made(&[in_small_suite("a")])[0].next_step, "Bisect.");
}

#[test]
fn a_step_between_two_runs_of_one_commit_blames_no_commit() {
    let evidence = MachineEvidence::SameCommit { commit: "c50".into() };
    let events = made(&[with(step("a", 50, 20.0), |own| own.machine_evidence = Some(evidence))]);
    assert_outline(&events, &[(Machine, "a")]);
    assert_eq!(events[0].commits, []);
}
