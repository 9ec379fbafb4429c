//! An event's id comes from where and how it began, and follows its findings if that moves.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashSet},
};

use driftbook_model::{Digest, abbreviates};

use super::grouping::Group;

/// The id of the event that each finding was last in, by the finding's id.
pub type EventIds = BTreeMap<String, String>;

/// So much of a hash is in every spelling of it.
const HASH_DIGITS: usize = 7;

fn on_line(purpose: &str, group: &Group) -> Digest {
    Digest::of(purpose).and_all(group.founder.line.0.map(|part| part.map_or("", String::as_str)))
}

/// A line has one row of gathered findings, whatever is in it.
fn of_gathered(group: &Group) -> Digest {
    on_line("gathered findings", group)
}

fn derived(group: &Group) -> Digest {
    if group.is_gathered {
        return of_gathered(group);
    }
    let founder = group.founder;
    // A run without a commit may be dated by its file, which differs between machines.
    let run = founder.run.filter(|_| founder.is_of_history && founder.finding.at.commit.is_none());
    let start = run.map_or_else(|| founder.start(), |run| run.anchor().into());
    let short = start.get(..HASH_DIGITS).filter(|short| abbreviates(short, &start));
    on_line("event", group)
        .and_all(group.signature)
        .and([founder.direction as u8, founder.shape as u8, u8::from(founder.is_common_level())])
        .and(short.map_or(start.clone(), str::to_ascii_lowercase))
}

/// One for each group, and none twice.
pub fn assign(groups: &[Group], earlier: &EventIds) -> Vec<String> {
    let own_ids: Vec<_> = groups.iter().map(|group| derived(group).id()).collect();
    let mut claims = Vec::new();
    for (index, group) in groups.iter().enumerate().filter(|(_, group)| !group.is_gathered) {
        let mut counts = BTreeMap::<_, usize>::new();
        // Only a history's start moves. A comparison that was saved first must not decide the id, or a rebuild would change it.
        let of_history = group.members.iter().filter(|own| own.is_of_history);
        for id in of_history.filter_map(|own| earlier.get(&own.finding.id)) {
            *counts.entry(id).or_default() += 1;
        }
        counts.remove(&of_gathered(group).id());
        for (id, count) in counts {
            claims.push((*id != own_ids[index], Reverse(count), index, id));
        }
    }
    claims.sort_unstable();
    let inherited = claims.into_iter().map(|(.., index, id)| (index, id));
    let (mut ids, mut taken) = (vec![None; groups.len()], HashSet::new());
    for (index, id) in inherited.chain(own_ids.iter().enumerate()) {
        if ids[index].is_none() && taken.insert(id) {
            ids[index] = Some(id.clone());
        }
    }
    // A second event that began in the same way is told apart by its first finding.
    let apart = |group: &Group| derived(group).and(&group.founder.finding.id).id();
    ids.into_iter().zip(groups).map(|(id, group)| id.unwrap_or_else(|| apart(group))).collect()
}
