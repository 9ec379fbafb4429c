//! A simulated suite on a pool of runners of different speed.

use fastrand::Rng;
use serde_json::Value;

use crate::workspace::Workspace;

pub const BENCHMARKS: usize = 14;

pub struct Simulation {
    rng: Rng,
    /// How slow each runner of the pool is.
    pool: &'static [f64],
    /// Each run's processor, and each benchmark's nanoseconds.
    pub runs: Vec<(Option<&'static str>, Vec<f64>)>,
}

impl Simulation {
    pub fn striped(runs: usize) -> Self {
        Self::on(&[0.8, 1.0, 1.0, 1.25], runs)
    }

    pub fn quiet(runs: usize) -> Self {
        Self::on(&[1.0], runs)
    }

    fn on(pool: &'static [f64], runs: usize) -> Self {
        let mut own = Self { rng: Rng::with_seed(7), pool, runs: Vec::new() };
        own.runs = (0..runs).map(|_| (None, own.run(None))).collect();
        own
    }

    /// Each benchmark responds to the runner in its own measure, and has 0.6% of noise.
    pub fn run(&mut self, slowness: Option<f64>) -> Vec<f64> {
        let slowness = slowness.unwrap_or_else(|| self.pool[self.rng.usize(..self.pool.len())]);
        let time = |benchmark: usize| {
            let noise = 1.0 + 0.015 * (self.rng.f64() - self.rng.f64());
            1000.0 * (1 + benchmark) as f64 * slowness.powf(0.7 + 0.05 * benchmark as f64) * noise
        };
        (0..BENCHMARKS).map(time).collect()
    }

    #[must_use]
    pub fn scaled(
        mut self,
        benchmarks: impl Iterator<Item = usize> + Clone,
        runs: std::ops::Range<usize>,
        factor: f64,
    ) -> Self {
        for (_, times) in &mut self.runs[runs] {
            benchmarks.clone().for_each(|benchmark| times[benchmark] *= factor);
        }
        self
    }

    #[must_use]
    pub fn recorded(mut self, cpu: impl Fn(usize) -> &'static str) -> Self {
        self.runs.iter_mut().enumerate().for_each(|(run, own)| own.0 = Some(cpu(run)));
        self
    }

    /// On `main`, with a commit `c0000NN` for each run.
    pub fn imported(&self) -> Workspace {
        let workspace = Workspace::new();
        for (run, (cpu, times)) in self.runs.iter().enumerate() {
            let day = format!("2026-{:02}-{:02}", 1 + run / 28, 1 + run % 28);
            workspace
                .write(format!("results/{day}-{}/bench.txt", commit(run)), report(*cpu, times));
        }
        workspace.line("import results --branch main").exits(0);
        workspace
    }
}

pub fn commit(run: usize) -> String {
    format!("c{run:06}")
}

/// As `go test -bench . -benchmem` prints it. A time of NaN is left out.
pub fn report(cpu: Option<&str>, times: &[f64]) -> String {
    let measured = times.iter().enumerate().filter(|(_, time)| !time.is_nan());
    let lines = measured.map(|(benchmark, time)| {
        format!("BenchmarkB{benchmark} 1000 {time:.2} ns/op {} allocs/op\n", 10 + benchmark)
    });
    cpu.map(|cpu| format!("cpu: {cpu}\n")).into_iter().chain(lines).collect()
}

/// Those with this `change`.
pub fn with_change<'a>(report: &'a Value, change: &str) -> Vec<&'a Value> {
    report["findings"].as_array().unwrap().iter().filter(|own| own["change"] == change).collect()
}

pub fn subjects(findings: &[&Value]) -> Vec<String> {
    let mut subjects: Vec<_> =
        findings.iter().map(|own| own["title"].as_str().unwrap().to_owned()).collect();
    subjects.sort();
    subjects
}
