//! Findings to events: those that one cause fits are one thing that happened.

mod bisected;
mod cause;
mod gathering;
mod grouping;
mod ids;
mod machine;
mod member;
mod order;
mod signatures;
mod source_names;
mod summary;
mod suspects;
mod title;
mod triage;

use std::{collections::BTreeMap, sync::Arc};

pub use bisected::join_bisections;
use driftbook_model::{
    CommitRange, Event, EventSection, Finding, RangeChanges, RunInfo, Time, Tone, Unlisted,
};
use grouping::Group;
pub use ids::EventIds;
use member::{Direction, Fate, Member};
use order::CommitOrder;
pub use triage::{Decision, covered};

/// An event of this age, in days, counts half as much as a new one of its cost.
const HALF_WEIGHT_DAYS: f64 = 30.0;

/// A finding, and whether a scan of history made it.
pub type Found<'a> = (&'a Finding, bool);

/// What git says of ranges of commits.
pub trait Git {
    fn changes(&self, range: &CommitRange) -> Result<Arc<RangeChanges>, Unlisted>;

    /// The files that the range changes, and that have this text at its end.
    fn changed_files_with(&self, range: &CommitRange, text: &str) -> Vec<String>;
}

/// For events whose commits nobody will read.
pub struct WithoutGit;

impl Git for WithoutGit {
    fn changes(&self, _: &CommitRange) -> Result<Arc<RangeChanges>, Unlisted> {
        Err(Unlisted::NoRepository)
    }

    fn changed_files_with(&self, _: &CommitRange, _: &str) -> Vec<String> {
        Vec::new()
    }
}

/// All that events are made from, besides findings.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub runs: &'a [RunInfo],
    pub git: &'a dyn Git,
    /// By the id of the finding.
    pub decisions: &'a BTreeMap<String, Decision>,
    pub earlier_ids: &'a EventIds,
}

/// Each finding is in one of them. They are in the order of their sections, and there what is recent and still
/// costs most comes first.
pub fn events(findings: &[Found], context: Context) -> Vec<Event> {
    let order = CommitOrder::of(context.runs);
    let members = findings.iter().map(|found| Member::of(*found, &order)).collect();
    let groups = grouping::groups(members, &order, context.git);
    let times = context.runs.iter().map(RunInfo::time);
    let newest = times.chain(findings.iter().map(|(finding, _)| finding.at.time)).max();
    let groups = gathering::gather_small(groups, |group| weight(group, newest));
    let ids = ids::assign(&groups, context.earlier_ids);
    let mut weighed: Vec<_> = (groups.iter().zip(ids))
        .map(|(group, id)| (event(group, id, &order, context), weight(group, newest)))
        .collect();
    weighed.sort_by(|(one, one_weight), (other, other_weight)| {
        (one.section.cmp(&other.section))
            .then(other_weight.total_cmp(one_weight))
            .then_with(|| (other.at.time, &one.id).cmp(&(one.at.time, &other.id)))
    });
    weighed.into_iter().map(|(event, _)| event).collect()
}

fn weight(group: &Group, newest: Option<Time>) -> f64 {
    // Two changes cost more than one, and one large change more than several small ones.
    let cost = group.changes().iter().map(|member| member.cost().powi(2)).sum::<f64>().sqrt();
    let age = newest.map_or(0, |newest| newest.day().days_since(group.at.time.day()));
    cost / (1.0 + age as f64 / HALF_WEIGHT_DAYS)
}

fn section(group: &Group) -> EventSection {
    let lead = group.lead();
    match lead.fate {
        Fate::Over => EventSection::Over,
        _ if group.machine.is_some() => EventSection::Machine,
        Fate::Unconfirmed => EventSection::Unconfirmed,
        Fate::Holds if lead.direction == Direction::Better => EventSection::Improvement,
        Fate::Holds => EventSection::Attention,
    }
}

fn event(group: &Group, id: String, order: &CommitOrder, context: Context) -> Event {
    let section = section(group);
    let cause = cause::of(group, order, context.git);
    let findings: Vec<_> = group.members.iter().map(|member| member.finding.id.clone()).collect();
    let triage = triage::of(&findings, context.decisions);
    let covers = covered(&findings, context.decisions, false);
    let title = title::title(group);
    let [place_text, subtitle] = title::subtitle(group, &cause.commits);
    Event {
        id,
        heading: title::heading(group, &title),
        title,
        at: group.at.clone(),
        triage: triage.state,
        triage_note: triage.note,
        triage_link: triage.link,
        section,
        severity: group.lead().finding.severity,
        subtitle,
        place_text,
        size_text: title::size(group),
        tone: match section {
            EventSection::Attention if group.lead().direction == Direction::Worse => Tone::Worse,
            EventSection::Improvement => Tone::Better,
            _ => Tone::Neutral,
        },
        summary: summary::summary(group),
        next_step: summary::next_step(group, &cause),
        evidence: summary::evidence(group),
        cause_text: cause.text,
        commits: cause.commits,
        covers_text: triage::covers_text(covers.len(), findings.len()),
        covers,
        change_text: summary::what_happened(group),
        bisection: None,
        owners: Vec::new(),
        quarantined: 0,
        findings,
    }
}
