use std::sync::Arc;

use driftbook_model::{
    Call, CallGraph, Error, NumberedMap, Profile, ProfileBuilder, Result, Sample, SampleType, Tags,
};
use duckdb::arrow::{
    array::{ArrayRef, AsArray, Int32Array, ListArray},
    datatypes::{Float64Type, Int32Type},
};

use crate::{
    columns::{booleans, floats, integers, positions, repeated, texts},
    engine::{Engine, OrFail, json},
};

/// The rows in one of DuckDB's vectors.
const VECTOR_ROWS: usize = 2048;

/// A profile, with the keys of its run, its functions and its label sets.
struct Keyed<'a> {
    run: i32,
    profile: &'a Profile,
    functions: Vec<i32>,
    labels: Vec<i32>,
}

/// Each profile comes with its run's key.
pub fn add(engine: &Engine, profiles: &[(i32, &Profile)]) -> Result<()> {
    if profiles.is_empty() {
        return Ok(());
    }
    let names = profiles.iter().flat_map(|(_, profile)| &profile.functions);
    let mut functions =
        engine.keys("functions", ["name"], names.map(|name| [name.as_str()]))?.into_iter();
    let sets = profiles.iter().flat_map(|(_, profile)| &profile.labels).map(json);
    let sets = sets.collect::<Result<Vec<_>>>()?;
    let mut labels =
        engine.keys("label_sets", ["labels"], sets.iter().map(|set| [set.as_str()]))?.into_iter();
    let keyed: Vec<_> = (profiles.iter())
        .map(|&(run, profile)| Keyed {
            run,
            profile,
            functions: functions.by_ref().take(profile.functions.len()).collect(),
            labels: labels.by_ref().take(profile.labels.len()).collect(),
        })
        .collect();
    engine.append("sample_types", keyed.iter().map(Keyed::sample_types))?;
    engine.append("stacks", keyed.iter().flat_map(Keyed::stacks))?;
    engine.append("calls", keyed.iter().flat_map(Keyed::calls))?;
    engine.append("function_costs", keyed.iter().flat_map(Keyed::costs))
}

impl Keyed<'_> {
    fn sample_types(&self) -> Vec<ArrayRef> {
        let types = &self.profile.sample_types;
        vec![
            repeated(self.run, types.len()),
            positions(types.len()),
            texts(types.iter().map(|sample_type| sample_type.name.as_str())),
            texts(types.iter().map(|sample_type| sample_type.unit.as_str())),
            booleans((0..types.len()).map(|index| index == self.profile.default_type)),
        ]
    }

    /// The appender cuts a longer batch up, and copies all of its lists for each piece.
    fn stacks(&self) -> impl Iterator<Item = Vec<ArrayRef>> {
        let firsts = (0..).step_by(VECTOR_ROWS);
        firsts
            .zip(self.profile.samples.chunks(VECTOR_ROWS))
            .map(|(first, samples)| self.some_stacks(first, samples))
    }

    fn some_stacks(&self, first: i32, samples: &[Sample]) -> Vec<ArrayRef> {
        let stacks = &self.profile.stacks;
        let frames = samples.iter().map(|sample| {
            Some(stacks[sample.stack as usize].iter().map(|&at| Some(self.functions[at as usize])))
        });
        let weights = samples.iter().map(|sample| Some(sample.values.iter().copied().map(Some)));
        vec![
            repeated(self.run, samples.len()),
            integers(first..first + samples.len() as i32),
            Arc::new(ListArray::from_iter_primitive::<Int32Type, _, _>(frames)),
            integers(samples.iter().map(|sample| self.labels[sample.labels as usize])),
            Arc::new(ListArray::from_iter_primitive::<Float64Type, _, _>(weights)),
        ]
    }

    /// Each function's total is a row without a caller.
    fn calls(&self) -> Vec<Vec<ArrayRef>> {
        let Some(CallGraph { totals, calls }) = &self.profile.call_graph else { return Vec::new() };
        let key = |function: u32| self.functions[function as usize];
        let totals = (self.functions.iter().zip(totals))
            .map(|(key, total)| (None, *key, total.iter().copied().map(Some).collect()));
        let calls = (calls.iter())
            .map(|call| (Some(key(call.caller)), key(call.callee), call.values.clone()));
        let rows: Vec<(Option<i32>, i32, Vec<Option<f64>>)> = totals.chain(calls).collect();
        let batches = rows.chunks(VECTOR_ROWS).map(|rows| {
            let weights = rows.iter().map(|(.., weights)| Some(weights.iter().copied()));
            vec![
                repeated(self.run, rows.len()),
                Arc::new(Int32Array::from_iter(rows.iter().map(|(caller, ..)| *caller))),
                integers(rows.iter().map(|(_, callee, _)| *callee)),
                Arc::new(ListArray::from_iter_primitive::<Float64Type, _, _>(weights)),
            ]
        });
        batches.collect()
    }

    fn costs(&self) -> impl Iterator<Item = Vec<ArrayRef>> {
        (0..self.profile.sample_types.len()).map(|sample_type| {
            let costs = self.profile.costs(sample_type);
            vec![
                repeated(self.run, costs.len()),
                repeated(sample_type as i32, costs.len()),
                integers(self.functions.iter().copied()),
                floats(costs.iter().map(|cost| cost.own)),
                floats(costs.iter().map(|cost| cost.total)),
            ]
        })
    }
}

fn damaged() -> Error {
    Error::other("a stored profile is damaged; remove its run and import it again")
}

/// None for a profile that has stacks. `functions` gives each key's position.
fn load_call_graph(
    engine: &Engine,
    run_key: i32,
    functions: &NumberedMap<i32, u32>,
) -> Result<Option<CallGraph>> {
    let sql = "SELECT caller_key, callee_key, weights FROM internal.calls WHERE run_key = ?";
    let position = |key: i32| functions.get(&key).copied().ok_or_else(damaged);
    let (mut statement, mut graph) = (engine.prepare(sql).or_fail()?, CallGraph::default());
    drop(statement.stream_arrow([run_key]).or_fail()?);
    while let Some(batch) = statement.step().or_fail()? {
        let [callers, callees] = [0, 1].map(|at| batch.column(at).as_primitive::<Int32Type>());
        let weights = batch.column(2).as_list::<i32>().iter().flatten();
        for ((caller, callee), weights) in callers.iter().zip(callees.values()).zip(weights) {
            let (callee, values) = (position(*callee)?, weights.as_primitive::<Float64Type>());
            if let Some(caller) = caller {
                let values = values.iter().collect();
                graph.calls.push(Call { caller: position(caller)?, callee, values });
            } else {
                graph.totals.resize(functions.len(), Vec::new());
                graph.totals[callee as usize] = values.values().to_vec();
            }
        }
    }
    Ok((!graph.totals.is_empty()).then_some(graph))
}

pub fn load(engine: &Engine, run_key: i32) -> Result<Profile> {
    let sql = "SELECT name, unit, is_default FROM internal.sample_types WHERE run_key = ? ORDER BY type_index";
    let types = engine.all(sql, [run_key], |row| {
        Ok((SampleType { name: row.get(0)?, unit: row.get(1)? }, row.get::<_, bool>(2)?))
    })?;
    let default_type = types.iter().position(|(_, is_default)| *is_default).ok_or_else(damaged)?;
    let mut builder =
        ProfileBuilder::new(types.into_iter().map(|(sample_type, _)| sample_type).collect());

    let sql = "SELECT key, name FROM internal.function_costs JOIN internal.functions ON key = function_key
               WHERE run_key = ? AND type_index = 0 ORDER BY function_costs.rowid";
    let functions = engine.all(sql, [run_key], |row| {
        Ok((row.get::<_, i32>(0)?, builder.function(&row.get::<_, String>(1)?)))
    })?;
    let functions: NumberedMap<_, _> = functions.into_iter().collect();

    let sql = "SELECT key, labels FROM internal.label_sets
               WHERE key IN (SELECT labels_key FROM internal.stacks WHERE run_key = ?)";
    let sets = engine.all(sql, [run_key], |row| <(i32, String)>::try_from(row))?;
    let sets = sets.iter().map(|(key, set)| Ok((*key, serde_json::from_str(set).or_fail()?)));
    let sets: NumberedMap<i32, Tags> = sets.collect::<Result<_>>()?;

    // A plain scan keeps the order in which the rows were stored.
    let sql = "SELECT function_keys, labels_key, weights FROM internal.stacks WHERE run_key = ?";
    let (mut statement, mut stack) = (engine.prepare(sql).or_fail()?, Vec::new());
    drop(statement.stream_arrow([run_key]).or_fail()?);
    while let Some(batch) = statement.step().or_fail()? {
        let stacks = batch.column(0).as_list::<i32>().iter().flatten();
        let labels = batch.column(1).as_primitive::<Int32Type>().values();
        let weights = batch.column(2).as_list::<i32>().iter().flatten();
        for ((keys, labels), weights) in stacks.zip(labels).zip(weights) {
            stack.clear();
            for key in keys.as_primitive::<Int32Type>().values() {
                stack.push(*functions.get(key).ok_or_else(damaged)?);
            }
            let labels = sets.get(labels).ok_or_else(damaged)?.clone();
            builder.add(&stack, labels, weights.as_primitive::<Float64Type>().values());
        }
    }
    let call_graph = load_call_graph(engine, run_key, &functions)?;
    Ok(Profile { call_graph, ..builder.finish(default_type) })
}
