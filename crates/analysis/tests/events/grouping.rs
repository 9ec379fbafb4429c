use driftbook_model::{
    Change, Ending,
    EventSection::{Attention, Improvement, Over, Unconfirmed},
    Finding, FindingKind, RunId, Severity, Signal,
};

use crate::{assert_outline, made, made_with, range, step, with};

fn within(mut finding: Finding, from: usize, to: usize) -> Finding {
    finding.at.range = Some(range(from, to));
    finding
}

#[test]
fn findings_at_one_commit_are_one_event_that_says_what_moved() {
    let names = [("checkout/large", 23.0), ("checkout/small", 9.0), ("pricing/lookup", 31.0)];
    let events = made(&names.map(|(name, percent)| step(name, 71, percent)));
    assert_outline(&events, &[(Attention, "pricing/lookup checkout/large checkout/small")]);
    let event = &events[0];
    assert_eq!(event.heading, "pricing and checkout got slower on 13 Mar 1970");
    assert_eq!([&event.subtitle, &event.size_text], ["13 Mar 1970 · 3 benchmarks", "+31%"]);
    assert_eq!(
        event.summary,
        "3 of 14 benchmarks got slower by 9% to 31%, and have stayed so for 29 runs. \
         The suite as a whole did not move, so the machine is an unlikely cause."
    );
}

#[test]
fn overlapping_ranges_other_directions_and_other_branches_make_no_event() {
    let mut elsewhere = step("elsewhere", 50, 8.0);
    elsewhere.at.run_id = RunId("side50".into());
    let findings = [
        step("parse", 50, 30.0),
        within(step("render", 52, 10.0), 47, 53),
        step("index", 50, -20.0),
        elsewhere,
    ];
    let events = made(&findings);
    assert_outline(
        &events,
        &[
            (Attention, "parse"),
            (Attention, "render"),
            (Attention, "elsewhere"),
            (Improvement, "index"),
        ],
    );
    let commits: Vec<_> = events[1].commits.iter().map(|own| own.commit.as_str()).collect();
    assert_eq!(commits, ["c52", "c51", "c50", "c49", "c48", "c53"]);
}

#[test]
fn a_finding_joins_a_commit_that_it_could_not_tell_from_its_own() {
    let mut function = within(step("lookup", 55, 9.0), 50, 55);
    (function.signal, function.at.run_id) = (Signal::Profile, RunId("p55".into()));
    let sibling = within(step("cart/small", 53, 5.0), 50, 54);
    let events = made(&[step("cart/large", 52, 30.0), sibling, function]);
    assert_outline(&events, &[(Attention, "cart/large cart/small lookup")]);
    assert_eq!(events[0].at.range, Some(range(51, 52)));
}

#[test]
fn a_time_and_its_throughput_are_one_change() {
    let throughput = Finding {
        id: "rate".into(),
        metric: "throughput".into(),
        unit: "B/s".into(),
        change: Change::Improvement,
        severity: Severity::Info,
        ..step("parse", 50, 100.0)
    };
    let events = made(&[throughput, step("parse", 50, -50.0)]);
    assert_outline(&events, &[(Improvement, "parse rate")]);
    assert!(events[0].summary.starts_with("parse got 2× faster (A → B), and has"));
}

#[test]
fn what_was_undone_retired_or_a_return_is_over_and_one_lasting_finding_keeps_an_event_open() {
    let ended = |name, day, ending| with(step(name, day, 20.0), |own| own.ending = Some(ending));
    let findings = [
        ended("undone", 30, Ending::Undone),
        ended("retired", 20, Ending::Retired),
        ended("back", 60, Ending::Return),
        ended("mended", 60, Ending::Undone),
        step("lasting", 60, 5.0),
        Finding { change: Change::Inconclusive, ..step("newest", 99, 40.0) },
    ];
    assert_outline(
        &made(&findings),
        &[
            (Attention, "lasting mended"),
            (Unconfirmed, "newest"),
            (Over, "back"),
            (Over, "undone"),
            (Over, "retired"),
        ],
    );
}

#[test]
fn what_is_recent_and_costs_most_comes_first() {
    let findings = [step("old", 5, 30.0), step("small", 95, 3.0), step("new", 90, 15.0)];
    assert_outline(
        &made(&findings),
        &[(Attention, "new"), (Attention, "old"), (Attention, "small")],
    );
}

#[test]
fn drifts_at_about_one_time_are_one_event_that_names_no_commit() {
    let drift = |name, day| Finding { kind: FindingKind::Drift, ..step(name, day, 6.0) };
    let events = made(&[drift("a", 10), drift("b", 14), drift("c", 25), drift("late", 80)]);
    assert_outline(&events, &[(Attention, "late"), (Attention, "a b c")]);
    assert_eq!((&events[1].at.commit, events[1].commits.len()), (&None, 0));
}

#[test]
fn beyond_a_dozen_events_the_lightest_small_and_old_ones_share_a_row() {
    let old = |day: usize| step(&format!("old{day}"), day, 5.0);
    let mut findings = Vec::from_iter((1..=10).map(old));
    findings.extend([step("large", 11, 12.0), step("new", 98, 2.0)]);
    assert_eq!(made(&findings).len(), 12);

    findings.extend([old(12), old(13)]);
    let events = made(&findings);
    let gathered: Vec<_> = events.iter().filter(|event| event.findings.len() > 1).collect();
    assert_eq!((events.len(), gathered.len()), (12, 1));
    assert_eq!(gathered[0].findings, ["old1", "old2", "old3"]);
    assert_eq!(
        (gathered[0].title.as_str(), &gathered[0].at.commit),
        ("3 small, older regressions", &None)
    );
}

#[test]
fn an_id_stays_when_a_finding_joins_is_confirmed_or_moves_by_a_run() {
    let first = made(&[Finding { change: Change::Inconclusive, ..step("parse", 50, 10.0) }]);
    let id = &first[0].id;
    assert_eq!(&made(&[step("parse", 50, 10.0), step("worse", 50, 40.0)])[0].id, id);

    let moved = [step("parse", 51, 10.0)];
    assert_ne!(&made(&moved)[0].id, id);
    assert_eq!(&made_with(&moved, None, &[("parse".into(), id.clone())].into())[0].id, id);
}
