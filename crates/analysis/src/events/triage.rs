//! Decisions are kept by finding. This is what they make of an event, and what a decision on an event changes.

use std::collections::BTreeMap;

use driftbook_model::{Triage, TriageState, units::count};

/// What was decided about one finding.
#[derive(Clone, Debug, Default)]
pub struct Decision {
    pub triage: Triage,
    /// The decision on an event from which it has its state. None where the finding was decided by itself.
    pub of_event: Option<Triage>,
}

type Decisions = BTreeMap<String, Decision>;

fn state_of(id: &String, decisions: &Decisions) -> TriageState {
    decisions.get(id).map(|own| own.triage.state).unwrap_or_default()
}

/// Which of an event's findings a decision on it changes.
///
/// It is about what is unsettled: the open findings, and those that were acknowledged with the event. Where there
/// are none, or where it reopens, it revises what was decided with the event. A finding's own decision stays,
/// unless all the findings have the same one, which then is the event's.
pub fn covered(findings: &[String], decisions: &Decisions, is_reopening: bool) -> Vec<String> {
    let state = |id: &String| state_of(id, decisions);
    let follows = |id: &String| decisions.get(id).is_some_and(|own| own.of_event.is_some());
    let is_unsettled = |id: &String| {
        state(id) == TriageState::Open || follows(id) && (is_reopening || !state(id).is_closed())
    };
    let is_unanimous = findings.windows(2).all(|pair| state(&pair[0]) == state(&pair[1]));
    let rules: [&dyn Fn(&String) -> bool; 3] = [&is_unsettled, &follows, &|_| is_unanimous];
    let picks = rules.map(|rule| Vec::from_iter(findings.iter().filter(|id| rule(id)).cloned()));
    picks.into_iter().find(|picked| !picked.is_empty()).unwrap_or_default()
}

/// The state of the least settled finding, with the note and the link that were given for the event.
pub fn of(findings: &[String], decisions: &Decisions) -> Triage {
    let decided = || findings.iter().filter_map(|id| decisions.get(id));
    let states = || findings.iter().map(|id| state_of(id, decisions));
    let of_event = || decided().filter_map(|own| own.of_event.as_ref());
    let state = [TriageState::Open, TriageState::Acknowledged]
        .into_iter()
        .find(|unsettled| states().any(|state| state == *unsettled))
        .or_else(|| Some(of_event().next()?.state))
        .or_else(|| states().next())
        .unwrap_or_default();
    let text = |field: fn(&Triage) -> &Option<String>| {
        let own = |id| decisions.get(id).and_then(|own| field(&own.triage).as_ref());
        let shared = (findings.first().and_then(own))
            .filter(|first| findings.iter().all(|id| own(id) == Some(first)));
        let given = of_event().filter(|own| own.state == state).chain(of_event());
        given.filter_map(|own| field(own).as_ref()).next().or(shared).cloned()
    };
    Triage { state, note: text(|own| &own.note), link: text(|own| &own.link) }
}

pub fn covers_text(covered: usize, all: usize) -> String {
    match (covered, all - covered) {
        (1, 0) => "A decision on this event covers its only finding.".into(),
        (_, 0) => format!("A decision covers all {}.", count(all, "finding")),
        (0, _) => "Each of its findings has a decision of its own. Change those one by one.".into(),
        (_, 1) => format!(
            "A decision covers {covered} of its {all} findings. The other keeps its earlier decision."
        ),
        (_, kept) => format!(
            "A decision covers {covered} of its {all} findings. The other {kept} keep their earlier decisions."
        ),
    }
}
