//! A simulated repository on a simulated machine. Commits are named by numbers.

use std::{collections::HashSet, f64::consts::TAU};

use driftbook_model::{Error, Result};
use driftbook_runner::{
    bisect::{Bench, Conclusion, Entry, Goal, Graph, Kind, Reading, Readings, Status, search},
    simulation::NoisyMachine,
};

#[derive(Clone, Copy, Debug)]
pub enum Drift {
    /// With this period, in executions.
    Wave(f64),
    /// From the lowest to the highest over 150 executions.
    Ramp,
    /// The machine changes its speed at once, about every 15 executions.
    Jumps,
    Walk,
}

#[derive(Clone, Copy, Debug)]
pub struct Machine {
    pub noise: f64,
    pub spike_rate: f64,
    /// A spike adds a fraction between these.
    pub spikes: (f64, f64),
    /// How far the speed strays from the usual, either way.
    pub amplitude: f64,
    pub drift: Drift,
}

impl Machine {
    pub const NOISY: Self = Self {
        noise: 0.03,
        spike_rate: 0.04,
        spikes: (0.2, 0.8),
        amplitude: 0.12,
        drift: Drift::Wave(120.0),
    };
}

pub struct World {
    /// Takes the place of the usual [`NoisyMachine`].
    pub machine: Option<Machine>,
    usual: NoisyMachine,
    /// Each commit that changes something, with the fraction that it adds to the time or to the failure rate.
    pub steps: Vec<(usize, f64)>,
    pub kind: Kind,
    pub broken: Vec<usize>,
    /// Each commit's parents. Commit 0 is the base, and the last is the newer end.
    pub parents: Vec<Vec<usize>>,
    /// After so many executions, the time is up; after so many, the search is cancelled.
    pub time_limit: usize,
    pub cancel_at: usize,
    /// Warming up counts too.
    pub executions: usize,
    pub built: HashSet<usize>,
    pub kept: Vec<Entry>,
    random: fastrand::Rng,
    phase: f64,
    level: f64,
}

impl World {
    /// A base, and so many commits in a line.
    pub fn new(commits: usize, steps: &[(usize, f64)], seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        Self {
            machine: None,
            usual: NoisyMachine::new(seed),
            steps: steps.to_vec(),
            kind: Kind::LowerIsBetter,
            broken: Vec::new(),
            parents: (0..=commits).map(|own| Vec::from_iter(own.checked_sub(1))).collect(),
            time_limit: usize::MAX,
            cancel_at: usize::MAX,
            executions: 0,
            built: HashSet::new(),
            kept: Vec::new(),
            phase: random.f64(),
            level: 0.0,
            random,
        }
    }

    fn has(&self, commit: usize, ancestor: usize) -> bool {
        commit == ancestor
            || commit > ancestor && self.parents[commit].iter().any(|own| self.has(*own, ancestor))
    }

    fn normal(&mut self) -> f64 {
        (-2.0 * (1.0 - self.random.f64()).ln()).sqrt() * (TAU * self.random.f64()).cos()
    }

    /// One execution.
    pub fn value(&mut self, commit: usize) -> f64 {
        self.executions += 1;
        let steps = self.steps.iter().filter(|(at, _)| self.has(commit, *at));
        let steps = Vec::from_iter(steps.map(|(_, size)| *size));
        if self.kind == Kind::Failure {
            return f64::from(self.random.f64() < steps.iter().sum());
        }
        let (cost, now) = (steps.iter().map(|size| 1.0 + size).product(), self.executions as f64);
        let Some(machine) = self.machine else { return self.usual.run(cost) };
        self.level = match machine.drift {
            Drift::Wave(period) => (TAU * (now / period + self.phase)).sin(),
            Drift::Ramp => (now / 75.0 - 1.0).min(1.0),
            Drift::Jumps if self.random.usize(0..15) == 0 => f64::from(self.level == 0.0),
            Drift::Jumps => self.level,
            Drift::Walk => (self.level + 0.1 * self.normal()).clamp(-1.0, 1.0),
        };
        let (least, most) = machine.spikes;
        let spike = least + (most - least) * self.random.f64();
        let spike = if self.random.f64() < machine.spike_rate { spike } else { 0.0 };
        let factors = [machine.amplitude * self.level, machine.noise * self.normal(), spike];
        factors.iter().fold(cost, |time, fraction| time * (1.0 + fraction))
    }

    /// Goes on from what has been kept.
    pub fn bisect(&mut self) -> Result<Conclusion> {
        let named = self.parents.iter().enumerate().skip(1).map(|(commit, parents)| {
            (commit.to_string(), parents.iter().map(usize::to_string).collect())
        });
        let graph = Graph::new("0", named.collect());
        let seed = self.random.u64(..);
        let goal = Goal { min_effect: 0.02, min_failure_rate: 0.05, rose: None, seed };
        search(&graph, goal, self.kept.iter().cloned().collect(), self)
    }
}

pub fn number(commit: &str) -> usize {
    commit.parse().expect("a number")
}

pub fn culprits(conclusion: &Conclusion) -> Vec<usize> {
    conclusion.culprits.iter().map(|culprit| number(&culprit.commit)).collect()
}

impl Bench for World {
    fn prepare(&mut self, commit: &str, _: &str) -> Result<bool> {
        let builds = !self.broken.contains(&number(commit));
        if builds && self.built.insert(number(commit)) {
            self.value(number(commit));
        }
        Ok(builds)
    }

    fn execute(&mut self, commit: &str) -> Result<Option<Readings>> {
        if self.executions >= self.cancel_at {
            return Err(Error::cancelled());
        }
        let reading = Reading { kind: self.kind, value: self.value(number(commit)) };
        Ok(Some(Readings::from([("subject".into(), reading)])))
    }

    fn keep(&mut self, entry: &Entry) -> Result<()> {
        self.kept.push(entry.clone());
        Ok(())
    }

    fn is_out_of_time(&self) -> bool {
        self.executions >= self.time_limit
    }

    fn report(&mut self, _: &Status) {}
}

/// How many searches named just the right commits, and how many named any other.
#[derive(Debug, Default)]
pub struct Score {
    pub right: usize,
    pub wrong: usize,
    pub mean_executions: f64,
    pub mean_builds: f64,
}

impl Score {
    pub fn of(trials: u64, world: impl Fn(u64) -> World) -> Self {
        let mut score = Self::default();
        for mut world in (0..trials).map(world) {
            let named = culprits(&world.bisect().expect("a conclusion"));
            score.add(&world, &named, trials);
        }
        score
    }

    pub fn add(&mut self, world: &World, named: &[usize], trials: u64) {
        let guilty = Vec::from_iter(world.steps.iter().map(|(at, _)| *at).filter(|at| *at > 0));
        self.right += usize::from(named == guilty);
        self.wrong += usize::from(named.iter().any(|own| !guilty.contains(own)));
        self.mean_executions += world.executions as f64 / trials as f64;
        self.mean_builds += world.built.len() as f64 / trials as f64;
    }
}

/// A 10% step at one of 64 commits.
pub fn one_step(seed: u64) -> World {
    World::new(64, &[(1 + (seed as usize * 37) % 64, 0.1)], seed)
}
