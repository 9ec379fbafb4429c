//! A suite as rows by runs, each value shaded by how far it is from its row's usual level.

mod labels;

use std::collections::{BTreeSet, HashMap, HashSet};

use driftbook_model::{
    HeatColumn, HeatMap, HeatMark, HeatMarkKind, HeatRow, Machine, RunId, RunInfo, RunLink,
    units::count,
};

use crate::{Rules, history::History, stats::median};

/// The ratio to the usual level at which each shade starts. The scale is fixed, so a quiet suite looks quiet.
const SHADES: [f64; HeatMap::MAX_SHADE as usize] = [1.015, 1.03, 1.05, 1.08, 1.12, 1.2, 1.3];
/// The usual level before an event is the median of so many runs.
const RUNS_BEFORE_EVENT: usize = 10;
/// A change of machine is marked when so many runs on each side have no machine in common.
const RUNS_OF_A_MACHINE: usize = 8;
const MAX_LABEL: usize = 32;

/// What a heat map is drawn from.
pub struct Suite<'a> {
    histories: &'a [History<'a>],
    columns: Vec<Vec<&'a RunInfo>>,
    column_of: HashMap<&'a RunId, usize>,
    /// The column of an event's first run.
    event: Option<usize>,
}

impl<'a> Suite<'a> {
    /// `histories` are of `runs`, a row each. Runs of one commit that measure different benchmarks share a column.
    pub fn new(runs: &'a [RunInfo], histories: &'a [History<'a>], event: Option<&RunId>) -> Self {
        let mut rows_of = HashMap::<_, HashSet<_>>::new();
        for (row, history) in histories.iter().enumerate() {
            for run in &history.runs {
                rows_of.entry(&run.run_id).or_default().insert(row);
            }
        }
        let (mut columns, mut taken) = (Vec::<Vec<&RunInfo>>::new(), HashSet::new());
        let mut column_of = HashMap::new();
        for run in runs {
            let rows = rows_of.remove(&run.run_id).unwrap_or_default();
            let joins = run.commit_sha.is_some() && taken.is_disjoint(&rows);
            match columns.last_mut() {
                Some(column) if joins && column[0].commit_sha == run.commit_sha => {
                    column.push(run);
                    taken.extend(rows);
                }
                _ => {
                    columns.push(vec![run]);
                    taken = rows;
                }
            }
            column_of.insert(&run.run_id, columns.len() - 1);
        }
        let event = event.and_then(|run| column_of.get(run).copied());
        Self { histories, columns, column_of, event }
    }

    pub fn columns(&self) -> Vec<HeatColumn> {
        let column = |runs: &Vec<&RunInfo>| {
            let mut machines: BTreeSet<_> =
                runs.iter().map(|run| run.machine.to_string()).collect();
            machines.remove("");
            HeatColumn {
                run: RunLink::of(runs[0]),
                machine: Vec::from_iter(machines).join(" and "),
            }
        };
        self.columns.iter().map(column).collect()
    }

    /// So many of the first are emphasised.
    pub fn rows(&self, emphasised: usize, rules: &Rules) -> Vec<HeatRow> {
        let titles = self.titles();
        let labels = labels::shortened(&titles, MAX_LABEL);
        let rows = self.histories.iter().zip(titles).zip(labels).enumerate();
        rows.map(|(row, ((history, title), label))| {
            let mut values = vec![None; self.columns.len()];
            for (run, value) in history.runs.iter().zip(&history.values) {
                if let Some(column) = self.column_of.get(&run.run_id) {
                    values[*column] = Some(*value);
                }
            }
            let usual = usual_level(&values, self.event);
            let sign = if direction(history, rules) == Some(true) { -1 } else { 1 };
            let cell = |value: f64| (value, sign * shade(value, usual));
            HeatRow {
                of: history.selector(),
                title,
                label,
                unit: history.measure.unit.clone(),
                usual,
                is_emphasised: row < emphasised,
                cells: values.into_iter().map(|value| value.map(cell)).collect(),
            }
        })
        .collect()
    }

    /// Namesakes get their package or their unit, whichever tells them apart.
    fn titles(&self) -> Vec<String> {
        let measures = || self.histories.iter().map(|history| history.measure);
        let titles = measures().map(|own| {
            let mut title = own.benchmark.title().to_owned();
            let has_namesake = measures()
                .any(|other| other.benchmark != own.benchmark && other.benchmark.title() == title);
            if has_namesake && !own.benchmark.scope.is_empty() {
                title = format!("{} › {title}", own.benchmark.scope);
            }
            if measures().any(|other| other.benchmark == own.benchmark && other.unit != own.unit) {
                title = format!("{title} ({})", own.unit);
            }
            title
        });
        titles.collect()
    }

    /// The event first, and then each lasting change of machine.
    pub fn marks(&self) -> Vec<HeatMark> {
        let event = self.event.map(|column| HeatMark {
            column,
            kind: HeatMarkKind::Event,
            label: "this event".into(),
            detail: "The first run that shows this event".into(),
        });
        let machines: Vec<_> = self.columns.iter().map(|runs| &runs[0].machine).collect();
        let changes = machine_changes(&machines).into_iter().map(|(before, column)| HeatMark {
            column,
            kind: HeatMarkKind::Machine,
            label: "new machine".into(),
            detail: format!(
                "The machine changed from {} to {}",
                machines[before], machines[column]
            ),
        });
        event.into_iter().chain(changes).collect()
    }

    pub fn caption(&self) -> String {
        let level = match self.event {
            Some(1..) => "level just before the event",
            _ => "median",
        };
        format!("Values as measured, against each row's {level}. Full colour is 30% or more.")
    }

    /// A note, where some rows have no better direction.
    pub fn unknown_directions(&self, rules: &Rules) -> Option<String> {
        let unknown = self.histories.iter().filter(|own| direction(own, rules).is_none()).count();
        (unknown > 0).then(|| {
            format!(
                "For {}, it is not known whether higher or lower is better. Higher is drawn as worse.",
                count(unknown, "row")
            )
        })
    }
}

fn direction(history: &History, rules: &Rules) -> Option<bool> {
    rules.of(history.measure).higher_is_better(history.higher_is_better)
}

fn usual_level(values: &[Option<f64>], event: Option<usize>) -> f64 {
    let before = values[..event.unwrap_or(0)].iter().rev().flatten().take(RUNS_BEFORE_EVENT);
    let mut usual: Vec<_> = before.copied().collect();
    if usual.is_empty() {
        usual.extend(values.iter().flatten());
    }
    if usual.is_empty() { 0.0 } else { median(&usual) }
}

/// Positive above the usual level. Half the level is as dark as twice the level.
fn shade(value: f64, usual: f64) -> i8 {
    if value == usual {
        return 0;
    }
    let ratio = value / usual;
    let ratio = if ratio > 0.0 { ratio.max(ratio.recip()) } else { f64::INFINITY };
    let darkness = SHADES.iter().filter(|start| ratio >= **start).count() as i8;
    if value > usual { darkness } else { -darkness }
}

/// A detail that only one of them records is no difference.
fn differ(one: &Machine, other: &Machine) -> bool {
    fn unequal<T: PartialEq>(one: Option<T>, other: Option<T>) -> bool {
        one.zip(other).is_some_and(|(one, other)| one != other)
    }
    unequal(one.cpu.as_ref(), other.cpu.as_ref())
        || unequal(one.cores, other.cores)
        || unequal(one.system.as_ref(), other.system.as_ref())
}

/// The last run on the old machine and the first on the new. A pool of mixed machines has no such place.
fn machine_changes(machines: &[&Machine]) -> Vec<(usize, usize)> {
    let known: Vec<_> =
        (0..machines.len()).filter(|run| !machines[*run].to_string().is_empty()).collect();
    let is_change = |at: &usize| {
        let (before, after) = known.split_at(*at);
        before.iter().rev().take(RUNS_OF_A_MACHINE).all(|old| {
            after.iter().take(RUNS_OF_A_MACHINE).all(|new| differ(machines[*old], machines[*new]))
        })
    };
    (1..known.len()).filter(is_change).map(|at| (known[at - 1], known[at])).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shade_is_by_ratio_and_a_change_from_zero_is_darkest() {
        let shades = [100.0, 101.0, 104.0, 110.0, 200.0, 50.0, 0.0].map(|own| shade(own, 100.0));
        assert_eq!(shades, [0, 0, 2, 4, 7, -7, -7]);
        assert_eq!([shade(0.0, 0.0), shade(3.0, 0.0), shade(-110.0, -100.0)], [0, 7, -4]);
    }

    #[test]
    fn the_usual_level_is_that_before_the_event_where_the_row_has_one() {
        let values = [None, Some(1.0), Some(5.0), Some(5.0), Some(5.0)];
        let levels = [None, Some(2), Some(1)].map(|event| usual_level(&values, event));
        assert_eq!(levels, [5.0, 1.0, 5.0]);
    }

    #[test]
    fn only_a_lasting_change_of_machine_is_marked() {
        let changes = |cpus: &str| {
            let machine =
                |cpu: char| Machine { cpu: (cpu != '?').then(|| cpu.into()), ..Machine::default() };
            machine_changes(&Vec::from_iter(&cpus.chars().map(machine).collect::<Vec<_>>()))
        };
        assert_eq!(changes("aaaa?bbbb"), [(3, 5)]);
        assert_eq!(changes("abaabbabab"), []);
        assert_eq!(changes("????aaaa"), []);
    }
}
