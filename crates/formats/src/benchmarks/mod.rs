//! The benchmark formats, and how each gathers its numbers into a run.

pub mod asv;
pub mod bencher;
pub mod benchmark_js;
mod cargo;
pub mod catch2;
pub mod catch2_text;
pub mod criterion;
pub mod criterion_text;
pub mod data_js;
pub mod divan;
pub mod dotnet;
pub mod dotnet_csv;
pub mod go;
pub mod google;
pub mod google_csv;
pub mod google_text;
pub mod gungraun;
pub mod hyperfine;
pub mod hyperfine_csv;
pub mod jmh;
pub mod jmh_csv;
pub mod jmh_text;
pub mod k6;
pub mod libtest;
pub mod pyperf;
pub mod pytest;
pub mod timing;
pub mod vitest;

use std::{
    collections::{HashMap, HashSet},
    fmt::Display,
    sync::Arc,
};

use driftbook_model::{Benchmark, Measure, Measurements, Series, units::count};
use indexmap::IndexMap;

use crate::{Content, Fault, Match, Parsed, ParsedRun, units::Metric};

/// One run's measurements, as they are read.
#[derive(Default)]
pub(crate) struct Results {
    series: IndexMap<Arc<Measure>, Series>,
    /// The runs of a history share theirs.
    measures: HashSet<Arc<Measure>>,
    /// For each reason, the first benchmark that was left out for it, and how many were.
    left_out: IndexMap<&'static str, (String, usize)>,
    /// How often each name has been given to [`Self::numbered`].
    uses: HashMap<Benchmark, usize>,
    first_namesake: Option<String>,
}

pub(crate) fn named(name: &str) -> Benchmark {
    Benchmark { scope: String::new(), name: name.into() }
}

/// ` (avgt, size=8)`: the words, then the parameters by name. Nothing, when there are neither.
pub(crate) fn in_brackets(
    words: &[&str],
    parameters: impl IntoIterator<Item = (impl Display, impl Display)>,
) -> String {
    let mut pairs: Vec<_> =
        parameters.into_iter().map(|(name, value)| format!("{name}={value}")).collect();
    pairs.sort();
    let parts: Vec<_> = words.iter().copied().chain(pairs.iter().map(String::as_str)).collect();
    if parts.is_empty() { String::new() } else { format!(" ({})", parts.join(", ")) }
}

/// How well a log fits a format whose results have `mark` in them. A README that quotes some is no result.
fn fit_of_log(content: &Content, mark: &str, is_result: impl Fn(&str) -> bool) -> Match {
    if !content.mentions(mark) || !content.lines().any(|(_, line)| is_result(line)) {
        Match::No
    } else if content.lines().any(|(_, line)| line.starts_with("```")) {
        Match::Possible
    } else {
        Match::Certain
    }
}

/// `3.12` of `3.12.1 (64-bit)`.
fn minor_version(version: &str) -> String {
    version.split(['.', ' ']).take(2).collect::<Vec<_>>().join(".")
}

impl Results {
    /// For a tool that never repeats a benchmark, but lets two have one name: the second is `name #2`.
    pub fn numbered(&mut self, mut benchmark: Benchmark) -> Benchmark {
        let uses = self.uses.entry(benchmark.clone()).or_default();
        *uses += 1;
        if *uses > 1 {
            self.first_namesake.get_or_insert_with(|| benchmark.to_string());
            benchmark.name += &format!(" #{uses}");
        }
        benchmark
    }

    /// Values that are not finite are left out, and said to be.
    pub fn samples(
        &mut self,
        benchmark: &Benchmark,
        metric: &Metric,
        values: impl IntoIterator<Item = f64>,
    ) {
        self.add(benchmark, metric, values, false);
    }

    /// A median or a mean that the producer gave in place of samples.
    pub fn summary(&mut self, benchmark: &Benchmark, metric: &Metric, value: f64) {
        self.add(benchmark, metric, [value], true);
    }

    /// A count that is the same whenever the same code runs, so that one value is enough.
    pub fn exact(&mut self, benchmark: &Benchmark, metric: &Metric, value: f64) {
        self.samples(benchmark, metric, [value]);
        if let Some(series) = self.series.get_mut(&metric.of(benchmark)) {
            series.exact = true;
        }
    }

    fn add(
        &mut self,
        benchmark: &Benchmark,
        metric: &Metric,
        values: impl IntoIterator<Item = f64>,
        is_summary: bool,
    ) {
        let (values, others): (Vec<_>, Vec<_>) = values
            .into_iter()
            .map(|value| metric.in_base_unit(value))
            .partition(|value| value.is_finite());
        if !others.is_empty() {
            self.leave_out(benchmark, "whose value is not a finite number");
        }
        if !values.is_empty() {
            let measure = metric.of(benchmark);
            let measure = self.measures.get(&measure).cloned().unwrap_or_else(|| {
                let new = Arc::new(measure);
                self.measures.insert(new.clone());
                new
            });
            let series = self.series.entry(measure.clone()).or_insert_with(|| Series {
                higher_is_better: metric.higher_is_better,
                ..Series::new(measure, Vec::with_capacity(values.len()))
            });
            series.is_summary |= is_summary;
            series.values.extend(values);
        }
    }

    /// `why` completes "left out 3 results …".
    pub fn leave_out(&mut self, benchmark: &Benchmark, why: &'static str) {
        self.left_out.entry(why).or_insert_with(|| (benchmark.to_string(), 0)).1 += 1;
    }

    /// What was measured since the last call.
    pub fn take_run(&mut self) -> Option<ParsedRun> {
        let series: Vec<_> = self.series.drain(..).map(|(_, series)| series).collect();
        (!series.is_empty()).then(|| ParsedRun::of(Measurements::Benchmarks(series)))
    }

    pub fn with_runs(self, runs: Vec<ParsedRun>) -> Result<Parsed, Fault> {
        let warnings: Vec<_> = (self.left_out.iter())
            .map(|(why, (first, number))| {
                format!("left out {} {why}, the first of {first}", count(*number, "result"))
            })
            .chain(self.first_namesake.iter().map(|name| {
                format!("benchmarks that share a name, such as {name}, are numbered in their order")
            }))
            .collect();
        if runs.is_empty() {
            let reasons: String = warnings.iter().map(|warning| format!("; {warning}")).collect();
            return Err(Fault::new(format!("it holds no benchmark result{reasons}")));
        }
        Ok(Parsed { runs, warnings })
    }

    /// For a file that is one run. `describe` adds what the file says of it.
    pub fn finish(mut self, describe: impl FnOnce(&mut ParsedRun)) -> Result<Parsed, Fault> {
        let mut run = self.take_run();
        if let Some(run) = &mut run {
            describe(run);
        }
        self.with_runs(run.into_iter().collect())
    }
}
