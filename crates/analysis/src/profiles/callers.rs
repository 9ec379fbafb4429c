//! Who called what in a side's profiles, from stacks or else from call graphs.

use std::collections::BTreeMap;

use super::pool::Pool;

impl Pool<'_, '_> {
    /// Calls `visit` with each stack, root first, and its value.
    pub fn stacks(&self, mut visit: impl FnMut(&[usize], f64)) {
        let mut stack = Vec::new();
        for (run, sample) in self
            .0
            .iter()
            .flat_map(|run| run.profile.samples.iter().map(move |sample| (run, sample)))
        {
            stack.clear();
            stack.extend(run.frames(sample.stack).iter().map(|frame| run.ids[*frame as usize]));
            visit(&stack, sample.values[run.sample_type]);
        }
    }

    /// Each stack that ends in the function, with its share of the whole.
    pub fn paths(&self, function: usize) -> BTreeMap<Vec<usize>, f64> {
        let (mut paths, total) = (BTreeMap::new(), self.total());
        for run in self.0 {
            for sample in run.samples_ending_in(function) {
                let path = run.frames(sample.stack).iter().map(|frame| run.ids[*frame as usize]);
                *paths.entry(path.collect()).or_default() += sample.values[run.sample_type] / total;
            }
        }
        paths
    }

    /// False if any run's profiler recorded only callers.
    pub fn has_stacks(&self) -> bool {
        self.0.iter().all(|run| run.profile.call_graph.is_none())
    }

    /// Of the runs without stacks: each caller and callee, with the cost of those calls.
    pub fn calls(&self) -> impl Iterator<Item = ([usize; 2], f64)> {
        self.0.iter().flat_map(|run| {
            let calls = run.profile.call_graph.iter().flat_map(|graph| &graph.calls);
            calls.filter_map(|call| {
                let [caller, callee] = [call.caller, call.callee].map(|at| run.ids[at as usize]);
                Some(([caller, callee], call.values[run.sample_type].filter(|_| caller != callee)?))
            })
        })
    }

    /// Of the runs without stacks: the function's callers, each with its calls' share of the whole.
    pub fn callers(&self, function: usize) -> BTreeMap<usize, f64> {
        let (mut callers, total) = (BTreeMap::new(), self.total());
        for ([caller, _], cost) in self.calls().filter(|([_, callee], _)| *callee == function) {
            *callers.entry(caller).or_default() += cost / total;
        }
        callers
    }

    /// Of the runs without stacks: what each function spent in its callees.
    pub fn callee_costs(&self) -> impl Iterator<Item = (usize, f64)> {
        self.0.iter().filter_map(|run| Some((run, run.profile.call_graph.as_ref()?))).flat_map(
            |(run, graph)| {
                let mut totals = vec![0.0; run.own.len()];
                for (id, total) in run.ids.iter().zip(&graph.totals) {
                    totals[*id] += total[run.sample_type];
                }
                // Functions that share a name may call each other.
                let costs = totals.into_iter().zip(&run.own);
                costs.map(|(total, own)| total.min(run.total) - own).enumerate()
            },
        )
    }

    /// The caller through which the function has most of its cost.
    pub fn main_caller(&self, function: usize) -> Option<usize> {
        let mut callers = self.callers(function);
        for (path, share) in self.paths(function) {
            path.into_iter()
                .rfind(|frame| *frame != function)
                .into_iter()
                .for_each(|caller| *callers.entry(caller).or_default() += share);
        }
        callers.into_iter().max_by(|one, other| one.1.total_cmp(&other.1)).map(|(caller, _)| caller)
    }
}
