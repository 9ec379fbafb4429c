//! Findings whose ranges of commits overlap belong together, whatever their signals.

use std::collections::{BTreeMap, HashMap};

use driftbook_model::{
    Change, Evidence, Finding, FindingKind, RunInfo, Signal, Time, short_commit,
};

const CHECK: &str = "same_commits";

/// Commits after `from`, up to `to`, with the time of each.
#[derive(Clone, Copy)]
struct Span<'a> {
    from: (Time, &'a str),
    to: (Time, &'a str),
}

impl<'a> Span<'a> {
    fn shared_with(self, other: Self) -> Option<Self> {
        let shared = Self { from: self.from.max(other.from), to: self.to.min(other.to) };
        (shared.from < shared.to).then_some(shared)
    }
}

/// Sets each finding's group, and gives it what the other signals show at its commits as evidence.
/// A group has a commit that all its ranges hold, so one wide range cannot chain two causes together.
pub fn regroup(findings: &mut [Finding], runs: &[RunInfo]) {
    let mut times = HashMap::<&str, Time>::new();
    // A commit's own time is trusted before that of any run of it.
    for has_own in [true, false] {
        let mut dated: Vec<_> = runs
            .iter()
            .filter(|run| run.commit_time.is_some() == has_own)
            .filter_map(|run| Some((run.time(), run.commit_sha.as_deref()?)))
            .collect();
        dated.sort_unstable();
        for (time, commit) in dated {
            times.entry(commit).or_insert(time);
        }
    }
    let lines: HashMap<_, _> =
        runs.iter().map(|run| (&run.run_id, (&run.branch, run.tags.get("repo")))).collect();
    let mut spans = BTreeMap::<_, Vec<_>>::new();
    for (index, finding) in
        findings.iter().enumerate().filter(|(_, finding)| finding.kind != FindingKind::Drift)
    {
        let end = |commit: &str| times.get_key_value(commit).map(|(commit, time)| (*time, *commit));
        if let Some((range, line)) = finding.at.range.as_ref().zip(lines.get(&finding.at.run_id))
            && let Some((from, to)) =
                end(&range.from).zip(end(&range.to)).filter(|(from, to)| from < to)
        {
            spans.entry(*line).or_default().push((Span { from, to }, index));
        }
    }
    for mut spans in spans.into_values() {
        // The narrow ranges found the groups, and a wide one joins the largest that it overlaps.
        spans.sort_by_key(|(span, index)| {
            (span.to.0.micros() - span.from.0.micros(), span.to, findings[*index].id.clone())
        });
        let mut groups = Vec::<(Span, Vec<usize>)>::new();
        for (span, index) in spans {
            let fitting =
                groups.iter_mut().filter_map(|group| Some((group.0.shared_with(span)?, group)));
            match fitting.max_by_key(|(_, group)| group.1.len()) {
                Some((shared, group)) => {
                    group.0 = shared;
                    group.1.push(index);
                }
                None => groups.push((span, vec![index])),
            }
        }
        for (span, members) in groups {
            join(findings, span, members);
        }
    }
}

fn join(findings: &mut [Finding], span: Span, mut members: Vec<usize>) {
    members.sort_by(|one, other| findings[*one].worst_first(&findings[*other]));
    let witness = |signal: Signal, change: Change| {
        let mut alike = members
            .iter()
            .map(|index| &findings[*index])
            .filter(|other| other.signal == signal && other.change == change);
        let (worst, more) = (alike.next()?, alike.count());
        let more = if more == 0 { String::new() } else { format!(", and {more} more") };
        let noun = if signal == Signal::Profile { "function".into() } else { signal.to_string() };
        Some((signal, change, format!("the {noun} {} ({}{more})", worst.title, worst.delta_text)))
    };
    let kinds = [Change::Regression, Change::Improvement].into_iter().flat_map(|change| {
        [Signal::Benchmark, Signal::Profile, Signal::Test].map(|signal| (signal, change))
    });
    let witnesses: Vec<_> = kinds.filter_map(|(signal, change)| witness(signal, change)).collect();
    for index in members {
        let finding = &mut findings[index];
        finding.group = format!("{}..{}", span.from.1, span.to.1);
        finding.evidence.retain(|evidence| evidence.check != CHECK);
        let others = witnesses
            .iter()
            .filter(|(signal, change, _)| *signal != finding.signal && *change == finding.change);
        let others: Vec<_> = others.map(|(.., words)| words.as_str()).collect();
        if !others.is_empty() {
            let detail = format!(
                "Also changed at {}: {}. That is a coincidence in time, and no proof of one cause",
                short_commit(span.to.1),
                others.join(" and ")
            );
            finding.evidence.push(Evidence::supports(CHECK, detail));
            finding.evidence.sort_by_key(|evidence| evidence.effect);
        }
    }
}
