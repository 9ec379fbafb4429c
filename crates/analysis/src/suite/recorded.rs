//! Machines that the runs record, and that take turns.

use std::cmp::Reverse;

use driftbook_model::Machine;

use super::rows::{Row, median, spread};

/// It takes so many changes to and from a machine to tell its speed from a change in the code.
const MIN_SWITCHES: usize = 3;
/// A run is held against the runs of other machines within this distance.
const NEAR_RUNS: usize = 5;
/// Adjusted values are those of the machine that ran most of so many newest runs.
const RECENT_RUNS: usize = 30;

pub struct RecordedMachines {
    /// The most used first.
    kinds: Vec<Machine>,
    kind_of_run: Vec<Option<usize>>,
    usual: Option<usize>,
}

/// Whether both records have a processor, a number of cores or a system in which they differ.
pub fn differ(one: &Machine, other: &Machine) -> bool {
    fn known_apart<T: PartialEq>(one: &Option<T>, other: &Option<T>) -> bool {
        one.is_some() && other.is_some() && one != other
    }
    known_apart(&one.cpu, &other.cpu)
        || known_apart(&one.cores, &other.cores)
        || known_apart(&one.system, &other.system)
}

fn is_of_kind(machine: &Machine, kind: &Machine) -> bool {
    (&machine.cpu, machine.cores, &machine.system) == (&kind.cpu, kind.cores, &kind.system)
}

impl RecordedMachines {
    pub fn of(machines: &[&Machine]) -> Self {
        let mut counted = Vec::<(Machine, usize)>::new();
        for machine in machines.iter().filter(|machine| !is_of_kind(machine, &Machine::default())) {
            match counted.iter_mut().find(|(kind, _)| is_of_kind(machine, kind)) {
                Some((_, runs)) => *runs += 1,
                None => counted.push(((*machine).clone(), 1)),
            }
        }
        counted.sort_by_key(|(_, runs)| Reverse(*runs));
        let kinds: Vec<_> = counted.into_iter().map(|(kind, _)| kind).collect();
        let kind_of_run: Vec<_> = machines
            .iter()
            .map(|machine| kinds.iter().position(|kind| is_of_kind(machine, kind)))
            .collect();
        let recent = || kind_of_run.iter().rev().take(RECENT_RUNS).flatten();
        let usual = recent()
            .max_by_key(|kind| (recent().filter(|other| other == kind).count(), Reverse(*kind)))
            .copied();
        Self { kinds, kind_of_run, usual }
    }

    pub fn are_several(&self) -> bool {
        self.kinds.len() > 1
    }

    pub fn kind_of(&self, machine: &Machine) -> Option<usize> {
        self.kinds.iter().position(|kind| is_of_kind(machine, kind))
    }

    /// How much slower each kind runs this benchmark than the usual kind. It is 0 where the runs do not show that.
    pub fn offsets(&self, row: &[f64]) -> Vec<f64> {
        let mut offsets = vec![0.0; self.kinds.len()];
        if !self.are_several() {
            return offsets;
        }
        let cells = self.kind_of_run.iter().zip(row).filter(|(_, value)| !value.is_nan());
        let cells: Vec<_> = cells.filter_map(|(kind, value)| Some(((*kind)?, *value))).collect();
        // Kinds that take turns are a pool. Pools that follow each other are a lasting change, and stay apart.
        let mut pool_of: Vec<_> = (0..self.kinds.len()).collect();
        for kind in 1..self.kinds.len() {
            let fitting = (0..kind).find_map(|pool| {
                Some((
                    pool,
                    offset(&cells, kind, |other| (pool_of[other] == pool).then(|| offsets[other]))?,
                ))
            });
            if let Some((pool, offset)) = fitting {
                (pool_of[kind], offsets[kind]) = (pool, offset);
            }
        }
        if let Some((pool, usual)) = self.usual.map(|usual| (pool_of[usual], offsets[usual])) {
            offsets
                .iter_mut()
                .zip(pool_of)
                .filter(|(_, own)| *own == pool)
                .for_each(|(offset, _)| *offset -= usual);
        }
        offsets
    }

    pub fn without(&self, offsets: &[f64], row: &[f64]) -> Row {
        row.iter()
            .zip(&self.kind_of_run)
            .map(|(value, kind)| value - kind.map_or(0.0, |kind| offsets[kind]))
            .collect()
    }
}

/// Of one kind against a pool, whose kinds have an offset already. None where they do not take turns.
fn offset(
    cells: &[(usize, f64)],
    kind: usize,
    in_pool: impl Fn(usize) -> Option<f64>,
) -> Option<f64> {
    let is_switch = |pair: &&[(usize, f64)]| {
        [(0, 1), (1, 0)]
            .iter()
            .any(|(own, other)| pair[*own].0 == kind && in_pool(pair[*other].0).is_some())
    };
    let switches = Some(cells.windows(2).filter(is_switch).count())
        .filter(|switches| *switches >= MIN_SWITCHES)?;
    let gap = |(at, (_, value)): (usize, &(usize, f64))| {
        let near = &cells[at.saturating_sub(NEAR_RUNS)..cells.len().min(at + NEAR_RUNS + 1)];
        Some(
            value
                - median(near.iter().filter_map(|(other, value)| Some(value - in_pool(*other)?)))?,
        )
    };
    let gaps: Vec<_> =
        cells.iter().enumerate().filter(|(_, cell)| cell.0 == kind).filter_map(gap).collect();
    let offset = median(gaps.iter().copied())?;
    let error = spread(gaps.iter().map(|gap| gap - offset)) / (switches as f64 / 2.0).sqrt();
    Some(if offset.abs() > 2.5 * error { offset } else { 0.0 })
}
