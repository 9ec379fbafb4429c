//! An event's row in a list: its title, its second line and its size.

use driftbook_model::{
    Commit, Ending, EventCommit, FindingKind, Signal, TestSubject,
    units::{change_size, count},
};
use indexmap::IndexSet;

use super::{
    grouping::{Group, family, subjects},
    member::{Fate, Member, Shape},
    signatures::signature,
};
use crate::ci::WHOLE_SUITE;

/// The changes that the title is about: those of the lead's signal and kind of metric.
pub fn main_changes<'g, 'a>(group: &'g Group<'a>) -> Vec<&'g Member<'a>> {
    let mut changes = group.changes();
    let Some(&lead) = changes.first() else { return changes };
    changes.retain(|own| {
        own.finding.signal == lead.finding.signal
            && match lead.finding.signal {
                Signal::Test if group.signature.is_some() => signature(own) == group.signature,
                Signal::Test => {
                    test_verb(own) == test_verb(lead) && is_of_job(own) == is_of_job(lead)
                }
                _ if lead.is_timing() => own.is_timing(),
                _ => own.finding.metric == lead.finding.metric,
            }
    });
    changes
}

pub fn noun(signal: Signal) -> &'static str {
    match signal {
        Signal::Benchmark | Signal::Artifact => "benchmark",
        Signal::Profile => "function",
        Signal::Test => "test",
    }
}

fn is_of_job(member: &Member) -> bool {
    member.finding.is_of_job()
}

/// A job's name alone would pass for a test's.
fn is_of_timed_job(member: &Member) -> bool {
    member.finding.unit == "s" && is_of_job(member) && member.finding.subject != WHOLE_SUITE
}

/// `parse`, `checkout and pricing`, or `parse and 4 more`, and whether that is one thing.
fn names(changes: &[&Member]) -> (String, bool) {
    let titles: IndexSet<_> = changes.iter().map(|own| own.finding.title.as_str()).collect();
    let families: IndexSet<_> = titles.iter().map(|own| family(own).unwrap_or(own)).collect();
    let names = if titles.len() > 2 && families.len() <= 2 { &families } else { &titles };
    match Vec::from_iter(names)[..] {
        [] => (String::new(), true),
        [only] => ((*only).into(), true),
        [one, other] => (format!("{one} and {other}"), false),
        [first, ..] => (format!("{first} and {} more", names.len() - 1), false),
    }
}

/// The start of a message, which is enough to know it by.
fn quoted(signature: &str) -> String {
    const MAX_LETTERS: usize = 60;
    let start: String = signature.chars().take(MAX_LETTERS).collect();
    format!("\"{}{}\"", start.trim_end(), if start.len() < signature.len() { "…" } else { "" })
}

fn test_verb(member: &Member) -> &'static str {
    let is_queue = member.about() == Some(TestSubject::JobQueue);
    match member.finding.kind {
        FindingKind::Slower if is_queue => "began to wait longer for a runner",
        FindingKind::Step if is_queue => "began to wait less for a runner",
        FindingKind::Step => "got faster",
        FindingKind::NewlyFlaky => "became flaky",
        FindingKind::FailingMore | FindingKind::JobFailing => "began to fail more often",
        FindingKind::Fixed => "began to pass more often",
        FindingKind::StoppedRunning => "stopped running",
        FindingKind::MassFailure => "failed nearly every test",
        FindingKind::Slower => "got slower",
        _ => "began to fail",
    }
}

/// `slower` or `faster`.
pub fn pace(member: &Member) -> &'static str {
    if member.rose() == member.is_throughput() { "faster" } else { "slower" }
}

pub fn title(group: &Group) -> String {
    if group.is_gathered {
        return count(group.changes().len(), "small, older regression");
    }
    let changes = main_changes(group);
    let lead = changes[0];
    let finding = lead.finding;
    let (names, is_one) = match lead.history().filter(|_| group.is_of_suite()) {
        Some(history) => (format!("All {}", count(history.suite_size, "benchmark")), false),
        None if group.signature.is_some()
            || finding.signal == Signal::Test && subjects(changes.iter().copied()) > 2 =>
        {
            let noun = if is_of_job(lead) { "job" } else { "test" };
            (count(subjects(changes.iter().copied()), noun), false)
        }
        None if is_of_timed_job(lead) && subjects(changes.iter().copied()) == 1 => {
            (format!("The job {}", finding.title), true)
        }
        None => names(&changes),
    };
    let together = if group.is_of_suite() { " together" } else { "" };
    let metric = finding.metric.replace('_', " ");
    let [rose, more] = if lead.rose() { ["rose", "more"] } else { ["fell", "less"] };
    match (finding.signal, lead.shape) {
        (Signal::Test, _) => match group.signature {
            Some(signature) => format!("{names} {} with {}", test_verb(lead), quoted(signature)),
            None => format!("{names} {}", test_verb(lead)),
        },
        (Signal::Profile, Shape::Gone) => format!("The cost of {names} moved"),
        (Signal::Profile, _) if lead.rose() => format!("{names} got more costly"),
        (Signal::Profile, _) => format!("{names} got cheaper"),
        (_, Shape::Noise) => format!("{names} got noisier"),
        (_, Shape::Return) => format!("{names} returned to normal after a few outlier runs"),
        (_, Shape::Drift) if lead.is_timing() => format!("{names} slowly got {}", pace(lead)),
        (_, Shape::Drift) => format!("{metric} of {names} slowly {rose}"),
        _ if lead.is_timing() => format!("{names} got {}{together}", pace(lead)),
        _ if metric == "B/op" || metric.starts_with("alloc") => {
            format!("{names} allocate{} {more}", if is_one { "s" } else { "" })
        }
        _ => format!("{metric} of {names} {rose}"),
    }
}

pub fn heading(group: &Group, title: &str) -> String {
    let day = group.at.time.day().in_words();
    match group.founder.is_of_history {
        false => title.into(),
        true if group.has_sharp_start() => format!("{title} on {day}"),
        true => format!("{title} from about {day}"),
    }
}

/// As `5 benchmarks, 1 function, 1 test`.
fn contents(group: &Group) -> String {
    let kind = |own: &Member| if is_of_job(own) { "job" } else { noun(own.finding.signal) };
    let parts = ["benchmark", "function", "test", "job"].into_iter().filter_map(|noun| {
        let number = subjects(group.changes().into_iter().filter(|own| kind(own) == noun));
        (number > 0).then(|| count(number, noun))
    });
    Vec::from_iter(parts).join(", ")
}

/// Without its remark on the cause, and whole.
pub fn subtitle(group: &Group, commits: &[EventCommit]) -> [String; 2] {
    let lead = group.lead();
    let when = match lead.is_of_history {
        true => group.at.time.day().in_words(),
        false => lead.finding.compared.clone(),
    };
    let contents = (subjects(group.changes()) > 1 && !group.is_of_suite()).then(|| contents(group));
    let ending = lead.history().and_then(|history| history.ending);
    let remark = match (ending, &group.machine) {
        (Some(Ending::Retired), _) => Some("no longer measured".into()),
        _ if lead.fate == Fate::Over && ![Shape::Return, Shape::Gone].contains(&lead.shape) => {
            Some("undone".into())
        }
        (_, Some(outside)) => Some(outside.in_short().into()),
        _ if group.is_of_suite() => Some("the code or the machine".into()),
        _ if contents.is_some() || !group.has_one_start() => None,
        // The measured commit is no likelier than those before it.
        _ if commits.iter().any(|own| !own.is_measured) => {
            Some(format!("one of {}", count(commits.len(), "commit")))
        }
        _ => commits.first().map(|own| {
            let subject = own.subject.clone();
            Commit { subject, ..Commit::named(&own.commit) }.headline()
        }),
    };
    let branch = lead.line.0[0].filter(|branch| !["main", "master"].contains(&branch.as_str()));
    let parts = [Some(when), branch.filter(|_| lead.is_of_history).cloned(), contents, remark];
    [&parts[..3], &parts].map(|own| Vec::from_iter(own.iter().flatten().cloned()).join(" · "))
}

pub fn size(group: &Group) -> String {
    let changes = main_changes(group);
    let (lead, number) = (changes[0], subjects(changes.iter().copied()));
    match lead.finding.signal {
        Signal::Test if number > 1 && lead.finding.unit != "s" => {
            count(number, if is_of_job(lead) { "job" } else { "test" })
        }
        _ if lead.shape == Shape::Noise
            || lead.finding.signal != Signal::Benchmark && lead.finding.unit == "%" =>
        {
            lead.finding.delta_text.clone()
        }
        _ => lead.finding.delta.map_or_else(|| lead.finding.delta_text.clone(), change_size),
    }
}
