//! The benchmark formats, and how each gathers its numbers into a run.

pub mod bencher;
pub mod criterion;
pub mod data_js;
pub mod go;
pub mod google;
pub mod hyperfine;
pub mod jmh;
pub mod libtest;
pub mod pytest;
pub mod timing;

use std::sync::Arc;

use driftbook_model::{Benchmark, Measure, Measurements, Series, units::count};
use indexmap::IndexMap;

use crate::{Fault, Parsed, ParsedRun, units::Metric};

/// One run's measurements, as they are read.
#[derive(Default)]
pub(crate) struct Results {
    series: IndexMap<Arc<Measure>, Series>,
    /// For each reason, the first benchmark that was left out for it, and how many were.
    left_out: IndexMap<&'static str, (String, usize)>,
}

pub(crate) fn named(name: &str) -> Benchmark {
    Benchmark { scope: String::new(), name: name.into() }
}

impl Results {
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
            let measure = Arc::new(metric.of(benchmark));
            let series = self.series.entry(measure.clone()).or_insert_with(|| Series {
                higher_is_better: metric.higher_is_better,
                ..Series::new(measure, Vec::new())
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
