//! Which parts of a history's shape are large enough to be findings.

use std::ops::Range;

use crate::{
    changes::{NoiseRise, Shape, Step},
    stats::{median, quantile},
    thresholds::{percent, reaches},
};

/// A level of fewer runs, after which the history goes on as before, is a spike or a dip.
const SHORT_RUNS: usize = 10;

pub struct Move {
    pub kind: Kind,
    /// The runs at the old level, and those from the change on.
    pub earlier: Range<usize>,
    pub runs: Range<usize>,
    pub before: f64,
    pub after: f64,
    /// The run from which it was undone.
    pub undone: Option<usize>,
    /// It is only the way back from a spike, a dip, or timings of 0.
    pub is_return: bool,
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

    /// The runs that tell the level before it, and after. A rise of the noise has none.
    pub fn sides(&self) -> Option<[Range<usize>; 2]> {
        let Self { earlier, runs, .. } = self;
        match self.kind {
            Kind::Noise => None,
            Kind::Drift => {
                let quarter = runs.len().div_ceil(4);
                Some([runs.start..runs.start + quarter, runs.end - quarter..runs.end])
            }
            Kind::Step { .. } | Kind::Unusual => Some([earlier.clone(), runs.clone()]),
        }
    }

    /// The share of it that remains at a level.
    fn left_at(&self, level: f64) -> f64 {
        (level - self.before) / (self.after - self.before)
    }
}

/// In the order of history.
pub fn of(shape: &Shape, values: &[f64], min_effect: f64, is_timed: bool) -> Vec<Move> {
    let mut moves = levels(shape, min_effect);
    let steps = moves.iter_mut().filter(|own| matches!(own.kind, Kind::Step { .. }));
    let detours: Vec<_> = steps
        .filter_map(|own| {
            let detour = end_detour(own, shape, values, min_effect);
            // Nothing takes no time, so those runs were broken.
            own.is_return |= is_timed && own.before == 0.0;
            detour
        })
        .collect();
    for own in &mut moves {
        let is_lasting = |run: usize| !detours.iter().any(|detour| detour.contains(&run));
        let mut later =
            shape.stretches.iter().filter(|stretch| stretch.runs.start > own.runs.start);
        own.undone = later
            .find(|stretch| {
                stretch.runs.end > own.runs.end
                    && own.is_undone_by(stretch.end)
                    && is_lasting(stretch.runs.start)
            })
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
        is_return: false,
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
            is_return: false,
        };
        moves.extend(reaches(unusual.percent(), min_effect).then_some(unusual));
    }
    moves.sort_by_key(|own| own.runs.start);
    moves
}

/// The runs of the spike or dip that this step ends, if it does. Where it goes clearly past the level before them,
/// it becomes a step from that level. Otherwise it is a return.
fn end_detour(
    own: &mut Move,
    shape: &Shape,
    values: &[f64],
    min_effect: f64,
) -> Option<Range<usize>> {
    let start = own.runs.start;
    let earlier = shape.stretches.iter().rev().filter(|stretch| stretch.runs.end < start);
    let home = earlier
        .take_while(|stretch| start - stretch.runs.end < SHORT_RUNS)
        .find(|stretch| stretch.runs.len() > start - stretch.runs.end)?;
    let (way_home, mut usual) = (own.left_at(home.end), values[home.runs.clone()].to_vec());
    let band = quantile(&mut usual, 0.05)..=quantile(&mut usual, 0.95);
    if (0.25..1.0).contains(&way_home)
        && reaches(percent(home.end, own.after), min_effect)
        && !band.contains(&own.after)
    {
        (own.before, own.earlier) = (home.end, home.runs.clone());
    } else if (0.75..4.0 / 3.0).contains(&way_home) {
        own.is_return = true;
    } else {
        return None;
    }
    Some(home.runs.end..start)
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
                    is_return: false,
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
                    is_return: false,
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
