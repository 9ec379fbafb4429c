use driftbook_analysis::events::{Decision, covered};
use driftbook_model::{
    Triage,
    TriageState::{self, Acknowledged, Expected, FalseAlarm},
};

const OWN: bool = false;
const WITH_EVENT: bool = true;

/// Of the findings `a`, `b` and `c`, given the decisions on the first of them.
fn covers(decided: &[(TriageState, bool)], is_reopening: bool) -> String {
    let ids = ["a", "b", "c"].map(String::from);
    let decision = |&(state, with_event): &(TriageState, bool)| {
        let triage = Triage { state, ..Triage::default() };
        Decision { of_event: with_event.then(|| triage.clone()), triage }
    };
    let decisions = ids.iter().cloned().zip(decided.iter().map(decision)).collect();
    covered(&ids, &decisions, is_reopening).concat()
}

#[test]
fn a_findings_own_decision_is_left_alone_the_first_time_and_the_second() {
    assert_eq!(covers(&[(Acknowledged, OWN)], false), "bc");
    let later = [(Acknowledged, OWN), (Expected, WITH_EVENT), (Expected, WITH_EVENT)];
    assert_eq!([covers(&later, false), covers(&later, true)], ["bc", "bc"]);
}

#[test]
fn a_finding_that_joins_a_closed_event_is_decided_alone_and_reopening_takes_all() {
    let closed = [(Expected, WITH_EVENT); 2];
    assert_eq!([covers(&closed, false), covers(&closed, true)], ["c", "abc"]);
    assert_eq!(covers(&[(Acknowledged, WITH_EVENT); 2], false), "abc");
}

#[test]
fn findings_that_were_all_decided_alike_can_be_changed_together() {
    assert_eq!(covers(&[(Expected, OWN); 3], true), "abc");
    assert_eq!(covers(&[(Expected, OWN), (Expected, OWN), (FalseAlarm, OWN)], false), "");
}
