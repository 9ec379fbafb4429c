//! Two sides as one call tree, for the flame graph, the table of functions, and callers and callees.

use std::collections::{BTreeMap, HashMap};

use driftbook_model::{
    Error, Result, Run, SampleType,
    units::{point_change, profile_quantity, quantity},
};
use serde::Serialize;
use ts_rs::TS;

use super::pool::{Pools, default_types, profiles};
use crate::{
    Side,
    draft::change_text,
    stats::{share_gap, z_of},
    thresholds::{percent, tidy},
};

/// A frame narrower than this fraction of the view is not drawn.
const NARROWEST: f64 = 0.001;
/// A difference stays grey unless it is this unlikely by sampling. Many frames are looked at, so it is strict.
const CLEAR: f64 = 0.001;
/// The same in points, for profiles that do not count their samples.
const CLEAR_POINTS: f64 = 1.0;
const MAX_ROWS: usize = 500;

#[derive(Clone, Default)]
struct Node {
    function: usize,
    parent: usize,
    /// With its callees, on the base and the new side.
    costs: [f64; 2],
    children: Vec<usize>,
}

pub struct Difference {
    names: Vec<String>,
    pub sample_type: SampleType,
    /// Every sample type that both sides have.
    pub sample_types: Vec<String>,
    /// Otherwise the tree is one level of self costs, and callers come from `calls`.
    pub has_stacks: bool,
    runs: [f64; 2],
    samples: Option<[f64; 2]>,
    /// The first is the root.
    nodes: Vec<Node>,
    /// By function: self cost and then total cost, on each side.
    functions: Vec<[[f64; 2]; 2]>,
    /// By caller and callee, of the runs without stacks.
    calls: BTreeMap<[usize; 2], [f64; 2]>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct FlameFrame {
    /// What to zoom to.
    pub node: usize,
    pub depth: usize,
    /// As fractions of the view's width.
    pub left: f64,
    pub width: f64,
    #[serde(flatten)]
    pub row: FunctionRow,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct FunctionRow {
    pub name: String,
    /// Shares in percent, and their difference in points.
    pub before: f64,
    pub after: f64,
    pub delta: f64,
    pub is_noise: bool,
    pub shares_text: String,
    pub delta_text: String,
    /// Per run.
    pub costs_text: String,
    pub cost: CostChange,
    /// It has no cost of its own, so these figures are with its callees although self costs were asked for.
    pub is_callees_only: bool,
}

/// How the absolute cost per run moved. A share hides that when the rest of the profile moves too.
#[derive(Clone, Debug, Serialize, TS)]
pub struct CostChange {
    /// In percent of the base's whole profile.
    pub delta: f64,
    pub is_noise: bool,
    /// Relative to its own earlier cost.
    pub delta_text: String,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Neighbours {
    pub callers: Vec<FunctionRow>,
    pub callees: Vec<FunctionRow>,
}

impl Difference {
    /// In the named sample type, or else the first that can be drawn, starting from the default one. An `inverted` tree starts from the leaves.
    pub fn new(base: &Side, new: &Side, sample_type: Option<&str>, inverted: bool) -> Result<Self> {
        let [base_runs, new_runs] = [base, new].map(|side| side.runs.iter().collect::<Vec<&Run>>());
        let [in_base, in_new] = [&base_runs, &new_runs].map(|runs| {
            profiles(runs).flat_map(|(_, profile)| &profile.sample_types).collect::<Vec<_>>()
        });
        let mut shared = Vec::new();
        for kind in default_types(&base_runs, &new_runs).into_iter().chain(in_new.iter().copied()) {
            shared.extend(
                (in_base.contains(&kind) && in_new.contains(&kind) && !shared.contains(&kind))
                    .then_some(kind),
            );
        }
        let label = |kind: &SampleType| format!("{}/{}", kind.name, kind.unit);
        let mut fitting = (shared.iter())
            .filter(|kind| {
                sample_type.is_none_or(|wanted| wanted == kind.name || wanted == label(kind))
            })
            .map(|kind| Pools::new(&base_runs, &new_runs, kind, false));
        let first = fitting.next().ok_or_else(|| {
            Error::input(format!(
                "{} and {} have no such profiles in common",
                base.label, new.label
            ))
        })?;
        let flaw = |pools: &Pools| pools.sides().iter().find_map(|pool| pool.flaw());
        let pools = match flaw(&first) {
            None => first,
            Some(why) => fitting.find(|pools| flaw(pools).is_none()).ok_or_else(|| {
                Error::input(format!("a side {why} in {}", first.sample_type.name))
            })?,
        };
        let sides = pools.sides();
        let has_stacks = sides.iter().all(|pool| pool.has_stacks());
        if !has_stacks && pools.runs.iter().any(|run| run.profile.call_graph.is_none()) {
            return Err(Error::input(
                "some of these profiles have call stacks and some have none, so they make no graph together",
            )
            .help("compare profiles from one profiler"));
        }

        let (mut nodes, mut places) = (vec![Node::default()], HashMap::<(u32, u32), u32>::new());
        let (mut functions, mut counted_in, mut stacks) =
            (vec![[[0.0; 2]; 2]; pools.names.len()], vec![0; pools.names.len()], 0_usize);
        let mut calls = BTreeMap::<_, [f64; 2]>::new();
        for (side, pool) in sides.iter().enumerate() {
            pool.calls().for_each(|(call, cost)| calls.entry(call).or_default()[side] += cost);
            pool.callee_costs().for_each(|(function, cost)| functions[function][1][side] += cost);
            pool.stacks(|stack, value| {
                stacks += 1;
                stack.last().into_iter().for_each(|leaf| functions[*leaf][0][side] += value);
                let mut at = 0;
                nodes[0].costs[side] += value;
                for depth in 0..stack.len() {
                    let function = stack[if inverted { stack.len() - 1 - depth } else { depth }];
                    if std::mem::replace(&mut counted_in[function], stacks) != stacks {
                        functions[function][1][side] += value;
                    }
                    at = *places.entry((at as u32, function as u32)).or_insert_with(|| {
                        let child = nodes.len();
                        nodes[at].children.push(child);
                        nodes.push(Node { function, parent: at, ..Node::default() });
                        child as u32
                    }) as usize;
                    nodes[at].costs[side] += value;
                }
            });
        }
        Ok(Self {
            sample_type: pools.sample_type.clone(),
            sample_types: shared.into_iter().map(label).collect(),
            has_stacks,
            runs: sides.each_ref().map(|pool| pool.runs()),
            samples: sides[0].samples().zip(sides[1].samples()).map(<[f64; 2]>::from),
            names: pools.names.iter().cloned().collect(),
            nodes,
            functions,
            calls,
        })
    }

    fn shares(&self, costs: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|side| costs[side] / self.nodes[0].costs[side])
    }

    /// The change of the cost per run, as a fraction of the base's whole profile.
    fn growth(&self, costs: [f64; 2]) -> f64 {
        (costs[1] / self.runs[1] * self.runs[0] - costs[0]) / self.nodes[0].costs[0]
    }

    fn cost_change(&self, costs: [f64; 2]) -> CostChange {
        let (delta, shares) = (tidy(100.0 * self.growth(costs)), self.shares(costs));
        // Without a change, the samples fall on the two sides in proportion to their runs.
        let is_chance = |[old, new]: [f64; 2]| {
            let (all, expected) =
                (shares[0] * old + shares[1] * new, self.runs[1] / (self.runs[0] + self.runs[1]));
            let spread = (all * expected * (1.0 - expected)).sqrt();
            (shares[1] * new - all * expected).abs() - 0.5 < z_of(CLEAR) * spread
        };
        CostChange {
            delta,
            is_noise: delta == 0.0 || self.samples.map_or(delta.abs() < CLEAR_POINTS, is_chance),
            delta_text: change_text(percent(costs[0] / self.runs[0], costs[1] / self.runs[1])),
        }
    }

    fn row(&self, name: &str, costs: [f64; 2]) -> FunctionRow {
        let shares = self.shares(costs);
        let [before, after] = shares.map(|share| tidy(100.0 * share));
        let [from, to] = [0, 1]
            .map(|side| profile_quantity(costs[side] / self.runs[side], &self.sample_type.unit));
        let is_noise = match self.samples {
            Some([old, new]) => share_gap((shares[0] * old, old), (shares[1] * new, new)) > CLEAR,
            None => (after - before).abs() < CLEAR_POINTS,
        };
        let shares_text = format!("{} → {}", quantity(before, "%"), quantity(after, "%"));
        FunctionRow {
            name: name.into(),
            before,
            after,
            delta: tidy(after - before),
            is_noise,
            shares_text,
            delta_text: point_change(after - before),
            costs_text: format!("{from} → {to}"),
            cost: self.cost_change(costs),
            is_callees_only: false,
        }
    }

    /// The view that is zoomed to `focus`, below its ancestors. A frame is as wide as the mean of its two
    /// shares, so that what has gone still shows.
    pub fn flame(&self, focus: usize) -> Vec<FlameFrame> {
        let focus = if focus < self.nodes.len() { focus } else { 0 };
        let weight = |node: usize| self.shares(self.nodes[node].costs).iter().sum::<f64>();
        let name =
            |node: usize| if node == 0 { "all" } else { &self.names[self.nodes[node].function] };
        let frame = |node: usize, depth, left, width| FlameFrame {
            node,
            depth,
            left,
            width,
            row: self.row(name(node), self.nodes[node].costs),
        };
        let mut above: Vec<_> = std::iter::successors(Some(focus), |node| {
            (*node != 0).then(|| self.nodes[*node].parent)
        })
        .skip(1)
        .collect();
        above.reverse();
        let mut frames: Vec<_> =
            above.iter().enumerate().map(|(depth, node)| frame(*node, depth, 0.0, 1.0)).collect();
        let mut pending = vec![(focus, above.len(), 0.0, 1.0)];
        while let Some((node, depth, mut left, width)) = pending.pop() {
            frames.push(frame(node, depth, left, width));
            let mut children: Vec<_> = self.nodes[node]
                .children
                .iter()
                .map(|child| (weight(*child) / weight(focus), *child))
                .filter(|child| child.0 >= NARROWEST)
                .collect();
            children.sort_by(|one, other| other.0.total_cmp(&one.0));
            for (width, child) in children {
                pending.push((child, depth + 1, left, width));
                left += width;
            }
        }
        frames
    }

    /// The most changed first, in share or in absolute cost.
    fn ranked(
        &self,
        costs: impl Iterator<Item = (usize, [f64; 2])>,
        by_cost: bool,
    ) -> impl Iterator<Item = (usize, FunctionRow)> {
        let size = |costs: [f64; 2]| match by_cost {
            true => self.growth(costs).abs(),
            false => (self.shares(costs)[1] - self.shares(costs)[0]).abs(),
        };
        let mut costs: Vec<_> = costs.filter(|(_, costs)| *costs != [0.0; 2]).collect();
        costs.sort_by(|one, other| size(other.1).total_cmp(&size(one.1)));
        let row =
            |(function, costs): (usize, _)| (function, self.row(&self.names[function], costs));
        costs.into_iter().take(MAX_ROWS).map(row)
    }

    /// Those whose name has `search` in it, by self cost or with their callees. A search also finds those
    /// that only call others.
    pub fn functions(&self, search: &str, with_callees: bool, by_cost: bool) -> Vec<FunctionRow> {
        let search = search.to_lowercase();
        let is_callees_only = |function: usize| {
            !with_callees && !search.is_empty() && self.functions[function][0] == [0.0; 2]
        };
        let found = (0..self.functions.len())
            .filter(|function| self.names[*function].to_lowercase().contains(&search))
            .map(|function| {
                let is_total = with_callees || is_callees_only(function);
                (function, self.functions[function][usize::from(is_total)])
            });
        self.ranked(found, by_cost)
            .map(|(function, row)| FunctionRow {
                is_callees_only: is_callees_only(function),
                ..row
            })
            .collect()
    }

    /// Of a tree that is not inverted. Only a stack's outermost call of the function counts.
    pub fn neighbours(&self, name: &str) -> Neighbours {
        let (mut callers, mut callees, mut pending) =
            (BTreeMap::<usize, [f64; 2]>::new(), BTreeMap::new(), self.nodes[0].children.clone());
        let add = |sums: &mut BTreeMap<usize, [f64; 2]>, function, costs: [f64; 2]| {
            let sum = sums.entry(function).or_default();
            *sum = [sum[0] + costs[0], sum[1] + costs[1]];
        };
        while let Some(node) = pending.pop().map(|node| &self.nodes[node]) {
            if self.names[node.function] != name {
                pending.extend(&node.children);
                continue;
            }
            if node.parent != 0 {
                add(&mut callers, self.nodes[node.parent].function, node.costs);
            }
            node.children.iter().for_each(|child| {
                add(&mut callees, self.nodes[*child].function, self.nodes[*child].costs)
            });
        }
        for (&[caller, callee], costs) in &self.calls {
            if self.names[callee] == name {
                add(&mut callers, caller, *costs);
            } else if self.names[caller] == name {
                add(&mut callees, callee, *costs);
            }
        }
        let [callers, callees] = [callers, callees]
            .map(|costs| self.ranked(costs.into_iter(), false).map(|(_, row)| row).collect());
        Neighbours { callers, callees }
    }
}
