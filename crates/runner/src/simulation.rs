//! A simulated shared machine, on which the accuracy of measuring and bisecting is tested.

use std::f64::consts::TAU;

use fastrand::Rng;

/// The same seed gives the same times.
pub struct NoisyMachine {
    random: Rng,
    /// Where it is in its slow swing of speed, in radians.
    phase: f64,
    /// How far each execution moves that on.
    pace: f64,
    pub executions: usize,
}

impl NoisyMachine {
    /// The standard deviation of one execution.
    pub const NOISE: f64 = 0.03;
    /// The share of executions that take 20% to 100% longer.
    pub const SPIKES: f64 = 0.04;
    /// How far its speed swings to either side, once in 40 to 200 executions.
    pub const DRIFT: f64 = 0.12;

    pub fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let (phase, pace) = (TAU * random.f64(), TAU / (40.0 + 160.0 * random.f64()));
        Self { random, phase, pace, executions: 0 }
    }

    /// How long a program takes now, that takes `cost` on a quiet machine.
    pub fn run(&mut self, cost: f64) -> f64 {
        self.executions += 1;
        self.phase += self.pace;
        let random = &mut self.random;
        let normal = (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (TAU * random.f64()).cos();
        let spike = if random.f64() < Self::SPIKES { 1.2 + 0.8 * random.f64() } else { 1.0 };
        cost * (1.0 + Self::DRIFT * self.phase.sin()) * (Self::NOISE * normal).exp() * spike
    }
}
