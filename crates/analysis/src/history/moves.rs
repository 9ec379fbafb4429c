//! Which parts of a history's shape are large enough to be findings.

use std::ops::Range;

use crate::{
    changes::{NoiseRise, Shape, Step},
    stats::median,
    thresholds::{percent, reaches},
};

pub struct Move {
    pub kind: Kind,
    /// The runs at the old level, and those from the change on.
    pub earlier: Range<usize>,
    pub runs: Range<usize>,
    pub before: f64,
    pub after: f64,
    /// The run from which it was undone.
    pub undone: Option<usize>,
}

pub enum Kind {
    /// With `since`, it is under the minimum effect, and reaches that with the steps from that run and level on.
    Step {
        step: Step,
        since: Option<(usize, f64)>,
    },
    Drift,
    /// `before` and `after` are the noise, in percent.
    Noise,
    Unusual,
}

impl Move {
    pub fn percent(&self) -> f64 {
        percent(self.before, self.after)
    }

    /// Whether a level has gone three quarters of the way back, or further.
    pub fn is_undone_by(&self, level: f64) -> bool {
        self.left_at(level) < 0.25
    }

    /// Whether a level lies so far past the old one that it is a change of its own, and no return.
    pub fn is_outweighed_by(&self, level: f64) -> bool {
        self.left_at(level) < -0.5
    }

    /// The share of it that remains at a level.
    fn left_at(&self, level: f64) -> f64 {
        (level - self.before) / (self.after - self.before)
    }
}

/// In the order of history.
pub fn of(shape: &Shape, values: &[f64], min_effect: f64) -> Vec<Move> {
    let mut moves = levels(shape, min_effect);
    for own in &mut moves {
        let mut later =
            shape.stretches.iter().filter(|stretch| stretch.runs.start > own.runs.start);
        own.undone = later
            .find(|stretch| stretch.runs.end > own.runs.end && own.is_undone_by(stretch.end))
            .map(|stretch| stretch.runs.start);
    }
    // Noise matters once two standard deviations of it could hide the minimum effect.
    let rises = shape.noise_rises.iter().filter(|rise| 2.0 * rise.after >= min_effect);
    moves.extend(rises.map(|NoiseRise { earlier, runs, before, after, is_over }| Move {
        kind: Kind::Noise,
        earlier: earlier.clone(),
        runs: runs.clone(),
        before: *before,
        after: *after,
        undone: is_over.then_some(runs.end),
    }));
    if let Some((from, last)) = shape.unusual_from.zip(shape.stretches.last()) {
        let earlier = last.runs.start..from;
        let before =
            if last.start == last.end { median(&values[earlier.clone()]) } else { last.end };
        let unusual = Move {
            kind: Kind::Unusual,
            earlier,
            runs: from..values.len(),
            before,
            after: median(&values[from..]),
            undone: None,
        };
        moves.extend(reaches(unusual.percent(), min_effect).then_some(unusual));
    }
    moves.sort_by_key(|own| own.runs.start);
    moves
}

/// The steps, and as drifts the slopes and tiny steps that go one way for long enough.
fn levels(shape: &Shape, min_effect: f64) -> Vec<Move> {
    let (mut moves, mut drifts) = (Vec::new(), Vec::<Move>::new());
    // The run and the level from which every step has gone one way.
    let mut climb = None::<(usize, f64, bool)>;
    let mut is_drifting = false;
    for (index, stretch) in shape.stretches.iter().enumerate() {
        let previous = index.checked_sub(1).map(|index| &shape.stretches[index]);
        let earlier = previous.map_or(0..0, |previous| previous.runs.clone());
        let mut creep = |is_drifting: &mut bool, before: f64, after: f64, runs: Range<usize>| {
            match drifts
                .last_mut()
                .filter(|drift| *is_drifting && (drift.after > drift.before) == (after > before))
            {
                Some(drift) => (drift.after, drift.runs.end) = (after, runs.end),
                None => drifts.push(Move {
                    kind: Kind::Drift,
                    earlier: earlier.clone(),
                    runs,
                    before,
                    after,
                    undone: None,
                }),
            }
            *is_drifting = true;
        };
        if let Some((previous, step)) = previous.zip(stretch.step.as_ref()) {
            let (before, after) = (previous.end, stretch.start);
            let start = climb.filter(|(.., rises)| *rises == (after > before)).unwrap_or((
                stretch.runs.start,
                before,
                after > before,
            ));
            climb = Some(start);
            let is_large = reaches(percent(before, after), min_effect);
            if is_large
                || reaches(percent(before, after), min_effect / 2.0)
                    && reaches(percent(start.1, after), min_effect)
            {
                let kind = Kind::Step {
                    step: step.clone(),
                    since: (!is_large).then_some((start.0, start.1)),
                };
                moves.push(Move {
                    kind,
                    earlier: earlier.clone(),
                    runs: stretch.runs.clone(),
                    before,
                    after,
                    undone: None,
                });
                is_drifting = false;
            } else {
                creep(&mut is_drifting, before, after, stretch.runs.start..stretch.runs.start + 1);
            }
        }
        if stretch.start != stretch.end {
            creep(&mut is_drifting, stretch.start, stretch.end, stretch.runs.clone());
        }
    }
    moves.extend(drifts.into_iter().filter(|drift| reaches(drift.percent(), min_effect)));
    moves
}
