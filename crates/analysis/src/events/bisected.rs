//! What a bisection adds to the event of its change.

use driftbook_model::{
    BisectOutcome, BisectedCommit, Bisection, Commit, CommitRange, Culprit, Event, EventCommit,
    EventSection, Evidence, Finding, Signal, Tone, is_same_commit, short_commit, units::count,
    without_cpus,
};

use super::Found;

/// Gives each event its newest bisection. The events stay in the order of their sections.
pub fn join_bisections(events: &mut [Event], findings: &[Found], bisections: &[Bisection]) {
    if bisections.is_empty() {
        return;
    }
    for event in events.iter_mut() {
        let own = findings.iter().map(|(finding, _)| *finding);
        let own = Vec::from_iter(own.filter(|finding| event.findings.contains(&finding.id)));
        let fitting = bisections.iter().filter(|bisection| {
            own.iter().any(|finding| is_of(bisection, finding, &event.commits))
        });
        // An answer counts for more than a later search that gave none.
        let rank =
            |own: &&Bisection| (!own.is_out_of_time, !own.culprits.is_empty(), own.finished_at);
        if let Some(bisection) = fitting.max_by_key(rank) {
            join(event, bisection);
        }
    }
    events.sort_by_key(|event| event.section);
}

/// It was started from the finding, or it followed the same subject over the same commits.
fn is_of(bisection: &Bisection, finding: &Finding, suspects: &[EventCommit]) -> bool {
    let is_same_range = |CommitRange { from, to }: &CommitRange| {
        is_same_commit(from, &bisection.range.from) && is_same_commit(to, &bisection.range.to)
    };
    let is_suspect = |commit: &str| suspects.iter().any(|own| is_same_commit(&own.commit, commit));
    bisection.finding.as_ref() == Some(&finding.id)
        || without_cpus(&bisection.subject) == without_cpus(&finding.subject)
            && (bisection.metric == finding.metric || finding.signal == Signal::Test)
            && (finding.at.range.as_ref().is_some_and(is_same_range)
                || bisection.culprits.iter().any(|culprit| is_suspect(&culprit.commit.commit)))
}

fn join(event: &mut Event, bisection: &Bisection) {
    let Bisection { outcome, culprits, candidates, is_ruled_out, .. } = bisection;
    let suspect = |BisectedCommit { commit, subject, author, url }: &BisectedCommit| {
        let known = event.commits.iter().find(|own| is_same_commit(&own.commit, commit)).cloned();
        let (subject, author, url) = (subject.clone(), author.clone(), url.clone());
        let described = Commit { subject, author, url, ..Commit::named(commit) };
        known.unwrap_or(EventCommit { is_measured: false, ..EventCommit::measured(described) })
    };
    let mut left = Vec::from_iter(candidates.iter().map(suspect));
    let rank = |own: &EventCommit| event.commits.iter().position(|known| known == own);
    left.sort_by_key(|own| rank(own).unwrap_or(usize::MAX));
    let named =
        culprits.iter().map(|own| EventCommit { is_measured: true, ..suspect(&own.commit) });
    let commits = Vec::from_iter(named.chain(left));

    let is_open = event.section != EventSection::Over;
    if *outcome != BisectOutcome::NotReproduced {
        event.commits = commits;
        event.cause_text = cause(bisection);
    } else if *is_ruled_out {
        event.cause_text =
            "probably none of these commits, since bisecting did not reproduce it".into();
    }
    if *is_ruled_out && is_open {
        (event.section, event.tone) = (EventSection::Machine, Tone::Neutral);
    } else if bisection.severity.is_some()
        && [EventSection::Machine, EventSection::Unconfirmed].contains(&event.section)
    {
        (event.section, event.tone) = (EventSection::Attention, Tone::Worse);
    }
    if is_open {
        event.next_step = bisection.next_step.clone();
    }
    let is_settled = *is_ruled_out || !culprits.is_empty();
    // What the history alone suggests of the machine is outdated by a measurement.
    let before = if is_settled { &event.change_text } else { &event.summary };
    event.summary = format!("{before} {}", bisection.summary);
    let remark = match (&culprits[..], candidates.len()) {
        ([], 0) => is_ruled_out.then(|| "not reproduced".into()),
        ([], left) => bisection.severity.map(|_| format!("one of {}", count(left, "commit"))),
        ([Culprit { commit: own, .. }], _) => {
            Some(Commit { subject: own.subject.clone(), ..Commit::named(&own.commit) }.headline())
        }
        (several, _) => Some(count(several.len(), "commit")),
    };
    if let Some(remark) = remark.filter(|_| is_open) {
        event.subtitle = format!("{} · {remark}", event.place_text);
    }
    let confirmations = culprits.iter().map(|own| {
        let (commit, pairs) = (short_commit(&own.commit.commit), count(own.pairs, "pair"));
        let detail =
            format!("{commit} against its parent, in {pairs} on one machine: {}", own.levels_text);
        Evidence::supports("bisection", detail)
    });
    let refutation =
        Evidence::weakens("bisection", "The commits before and after do not differ on one machine");
    event.evidence.extend(confirmations.chain(is_ruled_out.then_some(refutation)));
    event.evidence.sort_by_key(|evidence| evidence.effect);
    event.bisection = Some(bisection.clone());
}

fn cause(Bisection { culprits, candidates, .. }: &Bisection) -> String {
    let named = culprits.iter().map(|own| {
        let function = own.functions.first().map(|function| format!(" in {}", function.title));
        format!("{}{}", short_commit(&own.commit.commit), function.unwrap_or_default())
    });
    let (named, left) = (Vec::from_iter(named).join(" and "), count(candidates.len(), "commit"));
    match (culprits.len(), candidates.len()) {
        (_, 0) => format!("{named}, found by bisecting"),
        (0, _) => format!("among {left} that bisecting could not tell apart"),
        _ => format!("{named}, found by bisecting, and perhaps one of {left} more"),
    }
}
