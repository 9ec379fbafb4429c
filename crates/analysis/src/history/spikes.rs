//! How often some benchmark of a suite has spiked. One with no spike of its own may only have been lucky so far.

use std::collections::BTreeMap;

use super::{
    MIN_RUNS,
    suite::time_sign,
    trial::{NEARLY, Trial},
};

/// The share of the branch's runs that may have had such a spike, for one new run. Reruns are held to half of it.
const RARE: f64 = 0.02;

/// How far a value lies from its level, towards the worse.
#[derive(Clone, Copy)]
pub(super) struct Stray {
    /// In standard deviations of its benchmark.
    pub deviations: f64,
    pub percent: f64,
}

/// By the run's place in the suite.
pub(super) struct SuiteSpikes {
    /// The largest of each run's strays, in percent.
    largest: BTreeMap<usize, f64>,
    /// Those that no other run of their benchmark came near. They would have failed the gate.
    surprises: BTreeMap<usize, Vec<Stray>>,
}

impl SuiteSpikes {
    pub fn of(trials: &[Trial]) -> Self {
        let mut spikes = Self { largest: BTreeMap::new(), surprises: BTreeMap::new() };
        for trial in
            trials.iter().filter(|trial| time_sign(trial.studied.history.measure).is_some())
        {
            let mut strays: Vec<_> = trial.past_strays().collect();
            strays.sort_by(|one, other| other.1.percent.total_cmp(&one.1.percent));
            if let [(run, first), (_, second), ..] = strays[..]
                && NEARLY * first.percent > second.percent
            {
                spikes.surprises.entry(run).or_default().push(first);
            }
            for (run, stray) in strays {
                let largest = spikes.largest.entry(run).or_default();
                *largest = largest.max(stray.percent);
            }
        }
        spikes
    }

    pub fn runs(&self) -> usize {
        self.largest.len()
    }

    fn allowed(&self, trial: &Trial) -> usize {
        let share = if trial.new.len() > 1 { RARE / 2.0 } else { RARE };
        ((share * self.runs() as f64) as usize).max(1)
    }

    /// The distance from its level beyond which a trial stands out from the surprises.
    pub fn least_rare(&self, trial: &Trial, error: f64, level: f64) -> f64 {
        let reach =
            |own: &Stray| (own.deviations * error).min(own.percent / NEARLY / 100.0 * level);
        let mut reaches: Vec<_> =
            self.surprises.values().map(|run| run.iter().map(reach).fold(0.0, f64::max)).collect();
        reaches.sort_by(|one, other| other.total_cmp(one));
        reaches.get(self.allowed(trial)).copied().unwrap_or_default()
    }

    /// How many runs had a spike that makes this trial doubtful. None where it stands out from them.
    pub fn explaining(&self, trial: &Trial) -> Option<usize> {
        let stray = trial.stray();
        let is_rival = |own: &Stray| {
            own.deviations >= stray.deviations && own.percent >= NEARLY * stray.percent
        };
        let rivals = self.surprises.values().filter(|run| run.iter().any(is_rival)).count();
        if rivals > self.allowed(trial) {
            return Some(rivals);
        }
        (trial.new.len() == 1 && trial.as_far() > 0 && !self.is_quiet_beside(trial))
            .then(|| self.runs_as_far(trial))
    }

    fn runs_as_far(&self, trial: &Trial) -> usize {
        self.largest.values().filter(|largest| **largest >= NEARLY * trial.stray().percent).count()
    }

    /// Whether all benchmarks together spike this far in fewer runs than false alarms are tolerated in.
    /// Then a benchmark's own earlier spikes are forgiven.
    pub fn is_quiet_beside(&self, trial: &Trial) -> bool {
        let tolerated = (trial.studied.thresholds.alpha * self.runs() as f64) as usize;
        self.runs_as_far(trial) <= tolerated.max(usize::from(self.runs() >= 3 * MIN_RUNS))
    }
}
