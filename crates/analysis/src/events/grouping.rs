//! Which findings one cause fits.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, HashSet},
};

use driftbook_model::{At, CommitRange, FindingKind, Signal, TestSubject};

use super::{
    Git,
    machine::{Outside, moved_with_suite},
    member::{Direction, Fate, Member, Shape},
    order::CommitOrder,
    signatures,
};
use crate::stats::median;

/// Drifts and rises of noise have no sharp start. Those that begin within so many runs of each other are one event.
const NEAR_RUNS: usize = 25;
/// So many subjects that begin at one commit draw in any finding whose range holds it.
const CONSENSUS: usize = 3;

/// The findings of one event.
pub struct Group<'a> {
    /// Worst first, and never empty.
    pub members: Vec<Member<'a>>,
    /// The one whose start is the event's.
    pub founder: Member<'a>,
    pub at: At,
    pub machine: Option<Outside>,
    /// Its findings have several causes, and are only listed together.
    pub is_gathered: bool,
    /// The message with which its tests fail. They come first among its members.
    pub signature: Option<&'a str>,
}

impl<'a> Group<'a> {
    fn new(mut members: Vec<Member<'a>>) -> Option<Self> {
        members.sort_by(Member::worst_first);
        let founder = *members.first()?;
        let at = founder.finding.at.clone();
        Some(Self { members, founder, at, machine: None, is_gathered: false, signature: None })
    }

    /// It starts with its earliest finding, and names a commit only if all of them do.
    fn from_earliest(members: Vec<Member<'a>>) -> Option<Self> {
        let founder = *members.iter().min_by_key(|own| own.finding.at.time)?;
        let mut group = Self { founder, at: founder.finding.at.clone(), ..Self::new(members)? };
        if !group.has_one_start() {
            (group.at.commit, group.at.range) = (None, None);
        }
        Some(group)
    }

    pub fn gathered(members: Vec<Member<'a>>) -> Option<Self> {
        Some(Self { is_gathered: true, ..Self::from_earliest(members)? })
    }

    /// It starts with the first test that failed so.
    pub fn with_signature(members: Vec<Member<'a>>, signature: Option<&'a str>) -> Option<Self> {
        let founder = *members.iter().min_by_key(|own| own.finding.at.time)?;
        let at = founder.finding.at.clone();
        let mut group = Self { founder, at, signature, ..Self::new(members)? };
        group.narrow();
        Some(group)
    }

    pub fn lead(&self) -> &Member<'a> {
        &self.members[0]
    }

    /// Those as lively as the lead, without a throughput that only repeats its benchmark's time.
    pub fn changes(&self) -> Vec<&Member<'a>> {
        let lively = || self.members.iter().filter(|own| own.fate == self.lead().fate);
        let series = |own: &Member<'a>| (&own.finding.subject, &own.finding.tags);
        let timed: HashSet<_> =
            lively().filter(|own| own.finding.unit == "s").map(series).collect();
        lively().filter(|own| !own.is_throughput() || !timed.contains(&series(own))).collect()
    }

    /// Whether the suite's common level moved.
    pub fn is_of_suite(&self) -> bool {
        self.lead().is_common_level()
    }

    pub fn has_sharp_start(&self) -> bool {
        !self.is_gathered && ![Shape::Drift, Shape::Noise].contains(&self.founder.shape)
    }

    /// Whether all its findings most likely began at one place.
    pub fn has_one_start(&self) -> bool {
        self.members.iter().all(|own| own.start() == self.founder.start())
    }

    /// Narrows its range to the commits that the ranges of all findings hold, of those that hold its own commit.
    fn narrow(&mut self) {
        let Some(rank) = self.founder.rank else { return };
        let holding = self.members.iter().filter(|own| holds(own, rank));
        let ranges: Vec<_> =
            holding.filter_map(|own| own.span.zip(own.finding.at.range.as_ref())).collect();
        let from = ranges.iter().max_by_key(|((first, _), _)| *first);
        if let Some((from, to)) = from.zip(ranges.iter().min_by_key(|((_, last), _)| *last)) {
            self.at.range = Some(CommitRange { from: from.1.from.clone(), to: to.1.to.clone() });
        }
    }
}

fn holds(member: &Member, rank: usize) -> bool {
    member.span.is_some_and(|(first, last)| (first..=last).contains(&rank))
}

/// How many benchmarks, functions and tests they are about.
pub fn subjects<'m, 'a: 'm>(members: impl IntoIterator<Item = &'m Member<'a>>) -> usize {
    let subjects = members.into_iter().map(|own| (own.finding.signal, &own.finding.subject));
    subjects.collect::<BTreeSet<_>>().len()
}

/// What stands before the last part of a name: `checkout` of `checkout/large_cart`. None for a name of one part.
pub fn family(name: &str) -> Option<&str> {
    let end = name.find('/').or_else(|| name.rfind(" › "))?;
    Some(&name[..end]).filter(|family| !family.is_empty())
}

pub fn groups<'a>(
    mut members: Vec<Member<'a>>,
    order: &CommitOrder<'a>,
    git: &dyn Git,
) -> Vec<Group<'a>> {
    members.sort_by(Member::worst_first);
    let mut groups = suite_moves(&mut members, git);
    let mut alike = BTreeMap::<_, Vec<_>>::new();
    for member in members {
        alike.entry((member.line, member.direction, member.shape)).or_default().push(member);
    }
    for ((.., shape), mut members) in alike {
        match shape {
            Shape::Drift | Shape::Noise => groups.extend(at_about_one_time(members, order)),
            _ => {
                let shared = signatures::shared(&mut members);
                let others = at_one_commit(members, order).into_iter();
                let others = others
                    .flat_map(|own| split_by_cause(own, git))
                    .map(|own| of_slower_job(own, git));
                groups.extend(signatures::join(shared, others.collect()));
            }
        }
    }
    groups
}

/// Takes out each common level, with the benchmarks that only moved along with it.
fn suite_moves<'a>(members: &mut Vec<Member<'a>>, git: &dyn Git) -> Vec<Group<'a>> {
    let levels: Vec<_> = members.extract_if(.., |own| own.is_common_level()).collect();
    let mut moves = BTreeMap::<_, (Vec<_>, _)>::new();
    for level in levels {
        let Some(suite) = level.suite_move() else { continue };
        let range = level.finding.at.range.as_ref().filter(|_| level.fate != Fate::Over);
        let outside = Outside::of(&level, range, git);
        let is_part = |own: &mut Member| {
            own.suite_move().is_some_and(|other| other.run_id == suite.run_id)
                && own.shape != Shape::Noise
                && [level.direction, Direction::Unknown].contains(&own.direction)
                // What outlasts the suite's move was not caused by it.
                && own.fate >= level.fate
                && moved_with_suite(own, (suite.delta / 100.0).ln_1p(), outside.is_some())
        };
        let parts: Vec<_> = members.extract_if(.., is_part).collect();
        // The suites of several jobs that moved at one commit, for one reason, are one event.
        let key = (level.line, level.direction, level.shape, level.start(), outside.is_some());
        moves
            .entry(key)
            .or_insert((Vec::new(), outside))
            .0
            .extend([level].into_iter().chain(parts));
    }
    let group = |(members, machine)| Some(Group { machine, ..Group::new(members)? });
    moves.into_values().filter_map(group).collect()
}

/// Findings that most likely began at one commit are a group. The best attested groups then draw in those that
/// could not tell that commit from their own.
fn at_one_commit<'a>(members: Vec<Member<'a>>, order: &CommitOrder) -> Vec<Group<'a>> {
    let mut by_start = BTreeMap::<_, Vec<_>>::new();
    members.into_iter().for_each(|own| by_start.entry(own.start()).or_default().push(own));
    let mut candidates: Vec<_> = by_start.into_values().filter_map(Group::new).collect();
    candidates.sort_by_cached_key(|group| {
        let widths = group.members.iter().filter_map(|own| own.span).map(|span| span.1 - span.0);
        (widths.min().unwrap_or(usize::MAX), Reverse(subjects(&group.members)), group.founder.rank)
    });
    let mut groups = Vec::<Group>::new();
    for mut candidate in candidates {
        // Findings that agree on a commit stay together, so they join only if all of them fit.
        let fits = |group: &&mut Group| {
            (group.lead().fate == Fate::Over) == (candidate.lead().fate == Fate::Over)
                && candidate.members.iter().all(|own| fits(own, group, order))
        };
        let distance = |group: &&mut Group| {
            group.founder.rank.zip(candidate.founder.rank).map(|(one, other)| one.abs_diff(other))
        };
        match groups.iter_mut().filter(fits).min_by_key(distance) {
            Some(group) => group.members.append(&mut candidate.members),
            None => groups.push(candidate),
        }
    }
    for group in &mut groups {
        group.members.sort_by(Member::worst_first);
        group.narrow();
    }
    groups
}

/// Whether the group's commit explains a finding that most likely began at another. Its range must hold that
/// commit, and more than time must speak for it.
fn fits(member: &Member, group: &Group, order: &CommitOrder) -> bool {
    let Some(rank) = group.founder.rank.filter(|rank| holds(member, *rank)) else { return false };
    let is_first_chance =
        member.rank > Some(rank) && member.run.is_some_and(|run| !order.measured_since(run, rank));
    let own = member.finding;
    let is_related = |other: &Member| {
        other.finding.signal == own.signal
            && (other.finding.subject == own.subject
                || [own, other.finding].iter().all(|one| one.kind == FindingKind::Slower)
                    && (own.is_of_job() || other.finding.is_of_job())
                || family(&own.title).is_some_and(|own| Some(own) == family(&other.finding.title)))
    };
    let at_start = group.members.iter().filter(|other| other.rank == Some(rank));
    is_first_chance
        || group.members.iter().any(is_related)
        || subjects(at_start.filter(|other| other.finding.signal == own.signal)) >= CONSENSUS
}

/// A suite too small to have a common level can still change its machine. Then most of its timings move, and
/// what else moved at that commit is an event of its own.
fn split_by_cause<'a>(group: Group<'a>, git: &dyn Git) -> Vec<Group<'a>> {
    let is_candidate = |own: &Member| own.is_timing() && own.suite_move().is_none();
    let timings: Vec<_> = group.members.iter().filter(|own| is_candidate(own)).collect();
    let Some((first, history)) = timings.iter().find_map(|own| Some((*own, own.history()?))) else {
        return vec![group];
    };
    let is_most = 2 * subjects(timings.iter().copied()) > history.suite_size;
    let range = group.at.range.as_ref().filter(|_| is_most && first.fate != Fate::Over);
    let Some(outside) =
        Outside::of(first, range, git).filter(|outside| is_most || outside.is_same_commit())
    else {
        return vec![group];
    };
    let sizes = timings.iter().map(|own| own.measured_slowdown()).filter(|size| size.is_finite());
    let sizes: Vec<_> = sizes.collect();
    // Of two, the smaller one is what the machine surely explains.
    let usual = match sizes[..] {
        [] => return vec![group],
        [one, other] => std::cmp::min_by(one, other, |a, b| a.abs().total_cmp(&b.abs())),
        _ => median(&sizes),
    };
    let has_evidence = |own: &Member| match &outside {
        Outside::Recorded(_) => own.history().is_some_and(|own| own.machine_evidence.is_some()),
        Outside::CiSettings(_) => true,
    };
    let (moved, others): (Vec<_>, Vec<_>) = group.members.iter().partition(|own| {
        is_candidate(own)
            && has_evidence(own)
            && (outside.is_same_commit() || moved_with_suite(own, usual, true))
    });
    let parts = [(moved, Some(outside)), (others, None)].into_iter();
    let part = |(members, machine)| {
        let mut part = Group { machine, ..Group::new(members)? };
        part.narrow();
        Some(part)
    };
    parts.filter_map(part).collect()
}

/// A job whose tests slowed together, and did nothing else, may have changed its runner.
fn of_slower_job<'a>(mut group: Group<'a>, git: &dyn Git) -> Group<'a> {
    let is_slower = |own: &Member| own.finding.kind == FindingKind::Slower;
    let is_pace = |own: &&Member| own.about() == Some(TestSubject::Job) && own.fate != Fate::Over;
    if let Some(pace) =
        group.members.iter().find(is_pace).filter(|_| group.members.iter().all(is_slower))
    {
        group.machine = Outside::of(pace, group.at.range.as_ref(), git);
    }
    group
}

fn at_about_one_time<'a>(mut members: Vec<Member<'a>>, order: &CommitOrder<'a>) -> Vec<Group<'a>> {
    let place = |own: &Member<'a>| order.benchmark_runs_before(own.line, own.finding.at.time);
    members.sort_by_key(|own| (own.fate, own.finding.at.time));
    let spells = members.chunk_by(|one, next| {
        one.fate == next.fate
            && one.finding.signal == Signal::Benchmark
            && place(next) - place(one) <= NEAR_RUNS
    });
    spells.filter_map(|spell| Group::from_earliest(spell.into())).collect()
}
