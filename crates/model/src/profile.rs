use crate::{CallGraph, NumberedMap, NumberedSet, Tags};

use serde::{Deserialize, Serialize};

pub const SYMBOL_ADVICE: &str = "Profile a build that has its symbols; with samply, add --unstable-presymbolicate and keep the .syms.json beside the profile.";

/// The frame that stands for an empty stack.
const NO_STACK: &str = "[no stack]";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SampleType {
    pub name: String,
    /// As in the file, such as `nanoseconds`, `bytes` or `count`.
    pub unit: String,
}

impl SampleType {
    pub fn new(name: &str, unit: &str) -> Self {
        Self { name: name.into(), unit: unit.into() }
    }
}

/// All that was measured for one stack under one set of labels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    pub stack: u32,
    pub labels: u32,
    /// One for each of the profile's sample types.
    pub values: Vec<f64>,
}

/// Weighted call stacks. Names, stacks and labels are held once and referred to by position.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    pub sample_types: Vec<SampleType>,
    pub default_type: usize,
    pub functions: Vec<String>,
    /// Positions in `functions`, root first, never empty.
    pub stacks: Vec<Box<[u32]>>,
    pub labels: Vec<Tags>,
    pub samples: Vec<Sample>,
    /// Of a profiler that records callers but no stacks. Each stack is then one function, with its self cost.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call_graph: Option<CallGraph>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FunctionCost {
    /// With the function at the top of the stack.
    pub own: f64,
    /// With the function anywhere on the stack. Recursion counts once.
    pub total: f64,
}

impl Profile {
    /// The cost of each function in one sample type, in the order of `functions`.
    pub fn costs(&self, sample_type: usize) -> Vec<FunctionCost> {
        let mut costs = vec![FunctionCost::default(); self.functions.len()];
        let mut counted_in = vec![usize::MAX; self.functions.len()];
        for (position, sample) in self.samples.iter().enumerate() {
            let (stack, value) = (&self.stacks[sample.stack as usize], sample.values[sample_type]);
            for &function in stack {
                if std::mem::replace(&mut counted_in[function as usize], position) != position {
                    costs[function as usize].total += value;
                }
            }
            if let Some(&leaf) = stack.last() {
                costs[leaf as usize].own += value;
            }
        }
        let stated = self.call_graph.iter().flat_map(|graph| &graph.totals);
        costs.iter_mut().zip(stated).for_each(|(cost, totals)| cost.total = totals[sample_type]);
        costs
    }

    pub fn total(&self, sample_type: usize) -> f64 {
        self.samples.iter().map(|sample| sample.values[sample_type]).sum()
    }
}

/// Makes a [`Profile`], summing samples that share a stack and labels.
pub struct ProfileBuilder {
    sample_types: Vec<SampleType>,
    functions: NumberedSet<String>,
    stacks: NumberedSet<Box<[u32]>>,
    labels: NumberedSet<Tags>,
    samples: NumberedMap<(u32, u32), Vec<f64>>,
}

impl ProfileBuilder {
    pub fn new(sample_types: Vec<SampleType>) -> Self {
        Self {
            sample_types,
            functions: NumberedSet::default(),
            stacks: NumberedSet::default(),
            labels: NumberedSet::default(),
            samples: NumberedMap::default(),
        }
    }

    pub fn function(&mut self, name: &str) -> u32 {
        let known = self.functions.get_index_of(name);
        known.unwrap_or_else(|| self.functions.insert_full(name.into()).0) as u32
    }

    /// `stack` is root first, and `values` is by sample type. Those left off its end are zero.
    pub fn add(&mut self, stack: &[u32], labels: Tags, values: &[f64]) {
        if stack.is_empty() {
            let placeholder = self.function(NO_STACK);
            return self.add(&[placeholder], labels, values);
        }
        let known = self.stacks.get_index_of(stack);
        let stack = known.unwrap_or_else(|| self.stacks.insert_full(stack.into()).0) as u32;
        let labels = self.labels.insert_full(labels).0 as u32;
        let width = self.sample_types.len();
        let sums = self.samples.entry((stack, labels)).or_insert_with(|| vec![0.0; width]);
        sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
    }

    pub fn finish(self, default_type: usize) -> Profile {
        Profile {
            sample_types: self.sample_types,
            default_type,
            functions: self.functions.into_iter().collect(),
            stacks: self.stacks.into_iter().collect(),
            labels: self.labels.into_iter().collect(),
            samples: (self.samples.into_iter())
                .map(|((stack, labels), values)| Sample { stack, labels, values })
                .collect(),
            call_graph: None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recursion_counts_once_and_an_empty_stack_gets_a_frame() {
        let mut builder = ProfileBuilder::new(vec![SampleType::new("samples", "count")]);
        let (main, walk) = (builder.function("main"), builder.function("walk"));
        builder.add(&[main, walk, walk, walk], Tags::new(), &[5.0]);
        builder.add(&[main], Tags::new(), &[1.0]);
        builder.add(&[main], Tags::new(), &[1.0]);
        builder.add(&[], Tags::new(), &[3.0]);
        let profile = builder.finish(0);

        assert_eq!(profile.functions, ["main", "walk", "[no stack]"]);
        let costs: Vec<_> = profile.costs(0).iter().map(|cost| (cost.own, cost.total)).collect();
        assert_eq!(costs, [(2.0, 7.0), (5.0, 5.0), (3.0, 3.0)]);
        assert_eq!(profile.samples.len(), 3);
    }
}
