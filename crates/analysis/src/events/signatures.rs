//! Tests that began to fail with one message are one event, even where their first failures lie a little apart.

use std::collections::BTreeMap;

use driftbook_model::{FindingKind, Time, signature::EMPTY_MESSAGES};

use super::{
    grouping::{Group, subjects},
    member::{Fate, Member},
};

/// Failures that begin within this time of each other may have one cause.
const NEAR_MICROS: i64 = 2 * Time::MICROS_A_DAY;

/// Unless it says nothing of a cause.
pub fn signature<'a>(member: &Member<'a>) -> Option<&'a str> {
    let signature = member.finding.test.as_ref()?.signature.as_deref();
    signature.filter(|own| !EMPTY_MESSAGES.contains(&own.to_lowercase().as_str()))
}

fn are_near(one: &Member, next: &Member) -> bool {
    let overlap =
        one.span.zip(next.span).is_some_and(|(one, next)| one.0 <= next.1 && next.0 <= one.1);
    let gap = next.finding.at.time.micros() - one.finding.at.time.micros();
    one.start() == next.start()
        || one.is_of_history && next.is_of_history && (overlap || gap <= NEAR_MICROS)
}

/// Takes out the tests that share a signature, and the jobs that began to fail with them.
/// `members` are of one line, direction and shape.
pub fn shared<'a>(members: &mut Vec<Member<'a>>) -> Vec<Group<'a>> {
    let mut alike = BTreeMap::<_, Vec<_>>::new();
    for member in members.extract_if(.., |own| signature(own).is_some()) {
        alike.entry((signature(&member), member.fate == Fate::Over)).or_default().push(member);
    }
    let mut groups = Vec::new();
    for ((signature, _), mut own) in alike {
        own.sort_by_cached_key(|own| (own.is_of_history, own.finding.at.time, own.start()));
        for near in own.chunk_by(are_near) {
            match subjects(near) {
                1 => members.extend(near),
                _ => groups.extend(Group::with_signature(near.into(), signature)),
            }
        }
    }
    groups.sort_by_key(|group| std::cmp::Reverse(group.members.len()));
    members.sort_by(Member::worst_first);
    for group in &mut groups {
        let is_its_job = |own: &mut Member| {
            own.finding.kind == FindingKind::JobFailing
                && (own.fate == Fate::Over) == (group.lead().fate == Fate::Over)
                && group.members.iter().any(|test| test.start() == own.start())
        };
        let jobs: Vec<_> = members.extract_if(.., is_its_job).collect();
        group.members.extend(jobs);
    }
    groups
}

/// What else began at a signature's commit joins it, unless tests fail there in some other way too.
pub fn join<'a>(mut shared: Vec<Group<'a>>, others: Vec<Group<'a>>) -> Vec<Group<'a>> {
    let mut apart = Vec::new();
    for mut other in others {
        let is_beside = |group: &&mut Group| {
            group.founder.start() == other.founder.start()
                && (group.lead().fate == Fate::Over) == (other.lead().fate == Fate::Over)
        };
        let can_join =
            other.machine.is_none() && other.members.iter().all(|own| signature(own).is_none());
        match &mut Vec::from_iter(shared.iter_mut().filter(is_beside))[..] {
            [only] if can_join => only.members.append(&mut other.members),
            _ => apart.push(other),
        }
    }
    shared.append(&mut apart);
    shared
}
