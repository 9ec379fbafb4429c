//! What an event's page says: what happened, what speaks for it, and what to do.

use driftbook_model::{
    Ending, Evidence, Signal, short_commit,
    units::{change_words, count, size_of_change},
};

use super::{
    cause::Cause,
    grouping::{Group, subjects},
    machine::Outside,
    member::{Direction, Fate, Member, Shape},
    title::{main_changes, noun, pace, title},
};

/// A smaller suite that holds still says little about the machine.
const MIN_TELLING_SUITE: usize = 5;

fn words(member: &Member) -> String {
    change_words(member.percent(), &member.finding.metric, &member.finding.unit)
}

/// `9% to 31%`, or one size where they all read the same.
fn sizes(changes: &[&Member]) -> Option<String> {
    let mut sized: Vec<_> = changes.iter().filter(|own| own.percent() > -100.0).collect();
    sized.retain(|own| own.percent().is_finite());
    let distance = |own: &Member| (own.percent() / 100.0).ln_1p().abs();
    sized.sort_by(|one, other| distance(one).total_cmp(&distance(other)));
    let [least, most] = [sized.first()?, sized.last()?].map(|own| size_of_change(own.percent()));
    Some(if least == most { most } else { format!("{least} to {most}") })
}

pub fn what_happened(group: &Group) -> String {
    if group.is_gathered {
        let changes = group.changes();
        let who = count(subjects(changes.iter().copied()), "benchmark");
        let by = sizes(&changes).unwrap_or_default();
        return format!("{who} got worse by {by}, at different commits.");
    }
    let changes = main_changes(group);
    let (lead, number) = (changes[0], subjects(changes.iter().copied()));
    let finding = lead.finding;
    let is_benchmark = finding.signal == Signal::Benchmark && finding.delta.is_some();
    if !is_benchmark || lead.shape == Shape::Noise {
        return match number {
            1 => finding.summary.clone(),
            _ => format!("{}. The worst: {}", title(group), finding.summary),
        };
    }
    let slowly = if lead.shape == Shape::Drift { "slowly " } else { "" };
    let suite_size = lead.history().map_or(0, |history| history.suite_size);
    let (what, has) = if group.is_of_suite() {
        let all = count(suite_size, "benchmark");
        let size = size_of_change(lead.percent());
        (format!("The suite of {all} {slowly}got {size} {} as a whole", pace(lead)), "has")
    } else if number == 1 {
        let verb = if finding.metric == "time" { "got" } else { "has" };
        let slowly = if verb == "got" { slowly } else { "" };
        (
            format!("{} {slowly}{verb} {} ({})", finding.title, words(lead), finding.levels_text),
            "has",
        )
    } else {
        let who = match lead.is_timing() && suite_size >= number {
            true => format!("{number} of {suite_size} benchmarks"),
            false => count(number, "benchmark"),
        };
        let moved = match lead.is_timing() {
            true => format!("got {}", pace(lead)),
            false => format!("{} in {}", if lead.rose() { "rose" } else { "fell" }, finding.metric),
        };
        let by = sizes(&changes).map(|sizes| format!(" by {sizes}")).unwrap_or_default();
        (format!("{who} {slowly}{moved}{by}"), "have")
    };
    let is_adjusted =
        changes.iter().any(|own| own.history().is_some_and(|own| own.measured.is_some()));
    let what = if is_adjusted && !group.is_of_suite() {
        format!("{what} when adjusted for the machines")
    } else {
        what
    };
    let held = changes.iter().filter_map(|own| Some(own.history()?.runs_held)).min();
    match held.filter(|held| *held > 1 && lead.fate == Fate::Holds && lead.shape == Shape::Step) {
        Some(held) => format!("{what}, and {has} stayed so for {}.", count(held, "run")),
        None => format!("{what}."),
    }
}

/// The suite's size, where most of it held still while these timings moved.
fn still_suite(group: &Group) -> Option<usize> {
    let changes = main_changes(group);
    let history = changes[0].history().filter(|_| changes[0].is_timing())?;
    let is_still = group.has_sharp_start()
        && history.suite_move.is_none()
        && history.machine_evidence.is_none()
        && history.suite_size >= MIN_TELLING_SUITE
        && 2 * subjects(changes) <= history.suite_size;
    is_still.then_some(history.suite_size)
}

/// Whether the suite's common level moved, or most of a suite too small to have one.
fn is_most_of_suite(group: &Group) -> bool {
    let changes = main_changes(group);
    let (lead, number) = (changes[0], subjects(changes));
    let is_most = lead.history().is_some_and(|own| number > 1 && 2 * number > own.suite_size);
    group.is_of_suite() || is_most && lead.is_timing() && lead.shape == Shape::Step
}

/// The evidence of another machine that its lead has, though that does not explain it.
fn unexplained(group: &Group) -> Option<Outside> {
    let evidence = group.lead().history()?.machine_evidence.clone();
    evidence.filter(|_| group.machine.is_none()).map(Outside::Recorded)
}

fn explanation(group: &Group) -> Option<String> {
    let lead = group.lead();
    let ending = lead.history().and_then(|history| history.ending);
    Some(match (ending, lead.fate, &group.machine) {
        _ if group.is_gathered => {
            "They have no common cause, and share a row because each is small and not new.".into()
        }
        (Some(Ending::Retired), ..) => "It is no longer measured.".into(),
        (Some(Ending::Return), ..) => {
            "That is only a return to normal after a few outlier runs.".into()
        }
        // A finding's own summary already says how it ended.
        (_, Fate::Over, _) if lead.finding.signal != Signal::Benchmark => return None,
        (_, Fate::Over, _) if lead.shape == Shape::Noise => return None,
        (_, Fate::Over, _) => "It has since been undone.".into(),
        (.., Some(outside)) => format!("{}, so the code is an unlikely cause.", outside.in_full()),
        (_, Fate::Unconfirmed, _) => lead.finding.verdict.trim_end_matches('.').to_owned() + ".",
        _ if is_most_of_suite(group) && unexplained(group).is_none() => {
            "That can be the code or another machine, and the runs do not say which.".into()
        }
        _ => match (lead.suite_move(), unexplained(group)) {
            (Some(_), _) | (_, Some(_)) if !lead.is_timing() => {
                "Timings may have moved with the machine then, but a count does not.".into()
            }
            (Some(suite), _) => format!(
                "The whole suite got {} then, but this went further, lasted longer or went the other way.",
                change_words(suite.delta, "time", "s")
            ),
            (_, Some(outside)) => {
                format!(
                    "{} then, but the other benchmarks did not move as much.",
                    outside.in_full()
                )
            }
            _ => {
                still_suite(group)?;
                "The suite as a whole did not move, so the machine is an unlikely cause.".into()
            }
        },
    })
}

pub fn summary(group: &Group) -> String {
    Vec::from_iter([what_happened(group)].into_iter().chain(explanation(group))).join(" ")
}

pub fn next_step(group: &Group, cause: &Cause) -> String {
    let lead = group.lead();
    let is_step_in_history = lead.is_of_history && lead.shape == Shape::Step;
    match (&group.at.range, cause.commits.first()) {
        _ if group.is_gathered => {
            "Look at those that matter to you. Each names its own commits.".into()
        }
        _ if lead.fate == Fate::Over && lead.shape != Shape::Gone => {
            "Nothing, unless it comes back.".into()
        }
        _ if group.machine.is_some() => {
            "Nothing in the code. If the change of machine was meant, mark this as expected.".into()
        }
        _ if lead.fate != Fate::Holds => lead.finding.next_step.clone(),
        (Some(range), _) if is_most_of_suite(group) && group.has_sharp_start() => format!(
            "Measuring both {} and {} on one machine would settle it.",
            short_commit(&range.from),
            short_commit(&range.to)
        ),
        _ if is_most_of_suite(group) => {
            "Measuring the code from before and after on one machine would settle it.".into()
        }
        _ if unexplained(group).is_some() || lead.suite_move().is_some() => {
            "Measure the commits before and after on one machine, and bisect if it remains.".into()
        }
        (_, Some(only))
            if cause.is_one_commit && is_step_in_history && lead.direction == Direction::Worse =>
        {
            format!("Read {}, the only commit in the range.", short_commit(&only.commit))
        }
        _ => lead.finding.next_step.clone(),
    }
}

pub fn evidence(group: &Group) -> Vec<Evidence> {
    let lead = group.lead();
    let mut evidence = Vec::new();
    if let Some(outside) = &group.machine {
        evidence.push(Evidence::supports("machine", outside.in_full()));
    } else if let Some(outside) = unexplained(group) {
        evidence.push(Evidence::weakens("machine", outside.in_full()));
    } else if group.is_of_suite() && lead.run.is_some_and(|run| run.machine.cpu.is_none()) {
        evidence.push(Evidence::missing("machine", "The runs do not record their machine"));
    }
    if let Some(signature) = group.signature {
        let tests = count(subjects(main_changes(group)), "test");
        evidence.push(Evidence::supports(
            "message",
            format!("{tests} fail with one message: {signature}"),
        ));
    }
    if let Some(size) = still_suite(group) {
        let detail = format!("The common level of the suite's {size} benchmarks did not move");
        evidence.push(Evidence::supports("suite", detail));
    }
    let changes = group.changes();
    for signal in [Signal::Benchmark, Signal::Profile, Signal::Test] {
        let own = changes.iter().filter(|own| own.finding.signal == signal).copied();
        if let Some(worst) = own.clone().next().filter(|_| signal != lead.finding.signal) {
            let (number, worst) = (count(subjects(own), noun(signal)), worst.finding);
            let detail = format!(
                "{number} changed at the same commits, led by {} ({})",
                worst.title, worst.delta_text
            );
            evidence.push(Evidence::supports("other_signals", detail));
        }
    }
    let apart = group.members.iter().filter(|own| own.start() != group.founder.start()).count();
    if apart > 0 && group.has_sharp_start() {
        let detail = format!("{} first showed at a run nearby", count(apart, "finding"));
        evidence.push(Evidence::weakens("start", detail));
    }
    for (fate, words) in [(Fate::Unconfirmed, "Not yet confirmed"), (Fate::Over, "Over since")] {
        let number = group.members.iter().filter(|own| own.fate == fate).count();
        if number > 0 && fate != lead.fate {
            let detail = format!("{words}: {number} of its {} findings", group.members.len());
            evidence.push(Evidence::weakens("lasting", detail));
        }
    }
    evidence.sort_by_key(|evidence| evidence.effect);
    evidence
}
