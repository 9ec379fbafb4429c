//! Findings whose ranges of commits overlap belong together, whatever their signals.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use driftbook_model::{
    Change, Commit, CommitRange, Evidence, Finding, FindingKind, RunInfo, RunRole, Signal, Time,
    short_commit,
};

const CHECK: &str = "same_commits";

/// Commits after `from`, up to `to`, with the position of each.
#[derive(Clone, Copy)]
struct Span<'a> {
    from: (Time, &'a str),
    to: (Time, &'a str),
}

impl Span<'_> {
    fn shared_with(self, other: Self) -> Option<Self> {
        let shared = Self { from: self.from.max(other.from), to: self.to.min(other.to) };
        (shared.from < shared.to).then_some(shared)
    }
}

/// The run that places each commit. A commit's own time is trusted before that of any run of it.
pub(crate) fn first_runs(runs: &[RunInfo]) -> HashMap<&str, &RunInfo> {
    let rank = |run: &RunInfo| (run.commit_time.is_none(), run.order().0);
    let mut firsts = HashMap::<&str, &RunInfo>::new();
    for (commit, run) in runs.iter().filter_map(|run| Some((run.commit_sha.as_deref()?, run))) {
        let first = firsts.entry(commit).or_insert(run);
        if rank(run) < rank(first) {
            *first = run;
        }
    }
    firsts
}

fn describe_commits(finding: &mut Finding, firsts: &HashMap<&str, &RunInfo>) {
    let ranges = finding.at.range.iter().chain(&finding.group_range);
    let ids: BTreeSet<_> =
        ranges.flat_map(|range| [&range.from, &range.to]).chain(&finding.at.commit).collect();
    let details = |id: &String| {
        // A comparison's side has the time of the comparison, which may be long after its commit.
        let stored = firsts
            .get(id.as_str())
            .filter(|run| run.role != RunRole::ComparisonSide)
            .and_then(|run| run.dated_commit());
        stored.unwrap_or_else(|| finding.commit(id))
    };
    let details =
        ids.into_iter().map(details).filter(|commit| *commit != Commit::named(&commit.id));
    finding.commit_details = details.collect();
}

/// Sets each finding's group and the details of its commits, and gives it what the other signals show at its commits
/// as evidence. A group has a commit that all its ranges hold, so one wide range cannot chain two causes together.
pub fn regroup(findings: &mut [Finding], runs: &[RunInfo]) {
    let firsts = first_runs(runs);
    findings.iter_mut().for_each(|finding| finding.group_range.clone_from(&finding.at.range));
    let lines: HashMap<_, _> =
        runs.iter().map(|run| (&run.run_id, (&run.branch, run.tags.get("repo")))).collect();
    let mut spans = BTreeMap::<_, Vec<_>>::new();
    for (index, finding) in
        findings.iter().enumerate().filter(|(_, finding)| finding.kind != FindingKind::Drift)
    {
        let end = |commit: &str| {
            firsts.get_key_value(commit).map(|(commit, run)| (run.order().0, *commit))
        };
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
    findings.iter_mut().for_each(|finding| describe_commits(finding, &firsts));
}

fn join(findings: &mut [Finding], span: Span, mut members: Vec<usize>) {
    members.sort_by(|one, other| findings[*one].worst_first(&findings[*other]));
    let companion = |signal: Signal, change: Change| {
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
    let companions: Vec<_> =
        kinds.filter_map(|(signal, change)| companion(signal, change)).collect();
    for index in members {
        let finding = &mut findings[index];
        finding.group = format!("{}..{}", span.from.1, span.to.1);
        finding.group_range = Some(CommitRange { from: span.from.1.into(), to: span.to.1.into() });
        finding.evidence.retain(|evidence| evidence.check != CHECK);
        let others = companions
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
