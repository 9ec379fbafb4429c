//! A busy project has many small steps, each with a cause of its own. The oldest and smallest share one row.

use std::collections::BTreeMap;

use driftbook_model::{EventSection, Severity, Signal};

use super::{grouping::Group, section};

/// So many events of one line can need a look before any is gathered.
const MAX_ROWS: usize = 12;
/// In percent.
const SMALL: f64 = 10.0;
/// What has held for fewer runs is news, and keeps its own row.
const OLD_RUNS: usize = 30;

fn is_small_and_old(group: &Group) -> bool {
    !group.is_of_suite()
        && group.changes().iter().all(|own| {
            own.finding.signal == Signal::Benchmark
                && own.finding.is_regression_of(Severity::Info)
                && own.percent().abs() < SMALL
                && own.history().is_some_and(|history| history.runs_held >= OLD_RUNS)
        })
}

/// Gathers as few as it takes, the lightest first.
pub fn gather_small<'a>(groups: Vec<Group<'a>>, weight: impl Fn(&Group) -> f64) -> Vec<Group<'a>> {
    let (mut kept, mut by_line) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for group in groups {
        match section(&group) {
            EventSection::Attention if group.founder.is_of_history => {
                by_line.entry(group.founder.line).or_default().push(group);
            }
            _ => kept.push(group),
        }
    }
    for groups in by_line.into_values() {
        let excess = groups.len().saturating_sub(MAX_ROWS);
        let (mut small, others): (Vec<_>, Vec<_>) = groups.into_iter().partition(is_small_and_old);
        kept.extend(others);
        if excess > 0 && small.len() > 1 {
            small.sort_by(|one, other| weight(one).total_cmp(&weight(other)));
            let lightest = small.drain(..small.len().min(excess + 1));
            kept.extend(Group::gathered(lightest.flat_map(|group| group.members).collect()));
        }
        kept.extend(small);
    }
    kept
}
