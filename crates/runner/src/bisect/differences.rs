//! What the pairs of two commits say: how large the difference is, and how sure its sign.

use super::{Kind, record::Sample};

/// Turns a median absolute deviation into a standard deviation.
const MAD_TO_DEVIATION: f64 = 1.4826;
/// A pair counts as if it lay at most so many deviations from the median.
const MAX_DEVIATIONS: f64 = 2.0;
/// Each is the share of its wealth that one bettor stakes on a pair. The bold one suits a clear change.
const STAKES: [f64; 3] = [0.3, 0.7, 0.95];

pub(super) fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    match values.len() {
        0 => 0.0,
        count => values[(count - 1) / 2].midpoint(values[count / 2]),
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub size: f64,
    /// The standard error of `size`.
    pub error: f64,
    pub pairs: usize,
}

impl Estimate {
    /// A mean in which spikes are clipped. There must be a sample.
    pub(super) fn of(samples: &[Sample]) -> Self {
        let (pairs, count) = (samples.len(), samples.len() as f64);
        let differences = || samples.iter().map(|sample| sample.difference());
        let is_test = samples.iter().any(|sample| sample.kind == Kind::Failure);
        let middle = median(differences());
        let spread = MAD_TO_DEVIATION * median(differences().map(|own| (own - middle).abs()));
        let reach = if is_test { f64::INFINITY } else { MAX_DEVIATIONS * spread };
        let clipped = || differences().map(|own| own.max(middle - reach).min(middle + reach));
        let size = clipped().sum::<f64>() / count;
        let squares = clipped().map(|own| (own - size).powi(2)).sum::<f64>();
        // A test that has never failed may still fail rarely. Clipping hides some of the spread, most of all in few pairs.
        let squares = if is_test { squares + 1.0 } else { squares * (1.25 + 3.0 / count) };
        Self { size, error: (squares / (count - 1.0).max(1.0) / count).sqrt(), pairs }
    }

    /// The standard deviation of one pair.
    pub(super) fn noise(&self) -> f64 {
        self.error * (self.pairs as f64).sqrt()
    }

    /// About the 95% interval of `size`.
    pub fn interval(&self) -> (f64, f64) {
        (self.size - 2.0 * self.error, self.size + 2.0 * self.error)
    }
}

/// What betting on `sign` in each pair has made of a wealth of 1, at its highest.
///
/// Between equal commits each bet is fair, whatever the noise. So the wealth ever reaches `w` with a probability of at
/// most `1 / w`, however often one looks (Ville's inequality).
pub(super) fn evidence(samples: &[Sample], sign: f64) -> f64 {
    let (mut wealth, mut sizes, mut highest) = ([1.0; STAKES.len()], Vec::new(), 1.0_f64);
    for difference in samples.iter().map(|own| own.difference()).filter(|own| *own != 0.0) {
        // The scale comes from sizes alone, so it tells nothing of the sign.
        sizes.insert(sizes.partition_point(|size| *size < difference.abs()), difference.abs());
        let payoff = (2.0 * sign * difference / sizes[(sizes.len() - 1) / 2]).tanh();
        wealth.iter_mut().zip(STAKES).for_each(|(own, stake)| *own *= 1.0 + stake * payoff);
        highest = highest.max(wealth.iter().sum::<f64>() / STAKES.len() as f64);
    }
    highest
}
