//! Profiles that know each function's callers, and no stacks.

use driftbook_model::{Call, CallGraph, Measurements, Profile, ProfileBuilder, SampleType, Tags};
use indexmap::{IndexMap, IndexSet};

use crate::{
    Fault, Parsed,
    limits::{check_entries, check_sample_types},
};

const NO_STACKS: &str =
    "it records callers but no call stacks, so it gives each function's cost and no call paths";

/// A function's number in its [`CallGraphBuilder`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Function(usize);

/// Every list of values has at most one for each sample type. Those left off the end are zero.
pub struct CallGraphBuilder {
    sample_types: Vec<SampleType>,
    names: IndexSet<String>,
    own: Vec<Vec<f64>>,
    totals: Vec<Vec<f64>>,
    calls: IndexMap<[Function; 2], Vec<Option<f64>>>,
}

fn add(sums: &mut [f64], values: &[f64]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
}

impl CallGraphBuilder {
    /// The first sample type is the default.
    pub fn new(sample_types: impl Iterator<Item = SampleType> + Clone) -> Result<Self, Fault> {
        check_sample_types(sample_types.clone().count())?;
        let (names, own, totals, calls) = Default::default();
        Ok(Self { sample_types: sample_types.collect(), names, own, totals, calls })
    }

    /// The number of sample types.
    pub fn width(&self) -> usize {
        self.sample_types.len()
    }

    fn check_size(&self) -> Result<(), Fault> {
        check_entries((self.names.len() + self.calls.len()) * self.width())
    }

    pub fn function(&mut self, name: &str) -> Result<Function, Fault> {
        if let Some(known) = self.names.get_index_of(name) {
            return Ok(Function(known));
        }
        self.check_size()?;
        self.own.push(vec![0.0; self.width()]);
        self.totals.push(vec![0.0; self.width()]);
        Ok(Function(self.names.insert_full(name.into()).0))
    }

    pub fn add_own(&mut self, function: Function, values: &[f64]) {
        add(&mut self.own[function.0], values);
    }

    pub fn add_total(&mut self, function: Function, values: &[f64]) {
        add(&mut self.totals[function.0], values);
    }

    /// A function's calls of itself are left out, since recursion counts once.
    pub fn add_call(
        &mut self,
        [caller, callee]: [Function; 2],
        values: impl IntoIterator<Item = Option<f64>>,
    ) -> Result<(), Fault> {
        if caller != callee {
            let width = self.width();
            let sums = self.calls.entry([caller, callee]).or_insert_with(|| vec![Some(0.0); width]);
            for (sum, value) in sums.iter_mut().zip(values) {
                *sum = sum.zip(value).map(|(sum, value)| sum + value);
            }
        }
        self.check_size()
    }

    pub fn finish(mut self) -> Result<Parsed, Fault> {
        if self.names.is_empty() {
            return Err(Fault::new("it holds no function"));
        }
        let mut whole = vec![0.0; self.width()];
        let mut builder = ProfileBuilder::new(self.sample_types);
        for (name, own) in self.names.iter().zip(&self.own) {
            let function = builder.function(name);
            builder.add(&[function], Tags::new(), own);
            add(&mut whole, own);
        }
        // Functions that share a name or call each other in a circle can count a cost twice.
        for (totals, own) in self.totals.iter_mut().zip(&self.own) {
            for ((total, own), whole) in totals.iter_mut().zip(own).zip(&whole) {
                if *own >= 0.0 && *total >= 0.0 {
                    *total = total.min(*whole).max(*own);
                }
            }
        }
        let calls = self.calls.into_iter().map(|([caller, callee], values)| Call {
            caller: caller.0 as u32,
            callee: callee.0 as u32,
            values,
        });
        let graph = CallGraph { totals: self.totals, calls: calls.collect() };
        if !graph.fits(self.names.len(), whole.len()) {
            return Err(Fault::new("its values add up to more than a number can hold"));
        }
        let profile = Profile { call_graph: Some(graph), ..builder.finish(0) };
        Ok(Parsed::single(Measurements::Profile(profile), None, vec![NO_STACKS.into()]))
    }
}
