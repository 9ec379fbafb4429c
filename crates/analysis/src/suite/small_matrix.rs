//! The little linear algebra that a few factors need.

/// More than this many independent ways for machines to differ cannot be learnt from a hundred runs.
pub const MAX_FACTORS: usize = 4;

/// A number for each factor. Unused factors are 0.
pub type Factors = [f64; MAX_FACTORS];

pub fn dot(one: &Factors, other: &Factors) -> f64 {
    one.iter().zip(other).map(|(one, other)| one * other).sum()
}

/// `base + times × step`.
pub fn plus(base: &Factors, times: f64, step: &Factors) -> Factors {
    std::array::from_fn(|factor| base[factor] + times * step[factor])
}

/// Weighted least squares, with a prior that pulls each coefficient towards 0.
pub struct LeastSquares {
    products: [Factors; MAX_FACTORS],
    targets: Factors,
}

/// A fit's coefficients, and their covariance.
pub struct Solution {
    pub coefficients: Factors,
    covariance: [Factors; MAX_FACTORS],
}

impl LeastSquares {
    /// `variance` is that of the prior, and above 0.
    pub fn with_prior(variance: f64) -> Self {
        let mut products = [Factors::default(); MAX_FACTORS];
        (0..MAX_FACTORS).for_each(|factor| products[factor][factor] = variance.recip());
        Self { products, targets: Factors::default() }
    }

    pub fn add(&mut self, inputs: &Factors, target: f64, weight: f64) {
        for (row, input) in self.products.iter_mut().zip(inputs) {
            *row = plus(row, weight * input, inputs);
        }
        self.targets = plus(&self.targets, weight * target, inputs);
    }

    /// By Gauss-Jordan elimination in place. The prior keeps every pivot positive.
    pub fn solve(self) -> Solution {
        let mut covariance = self.products;
        for pivot in 0..MAX_FACTORS {
            let scale = std::mem::replace(&mut covariance[pivot][pivot], 1.0).recip();
            let scaled = covariance[pivot].map(|cell| cell * scale);
            for row in &mut covariance {
                let times = std::mem::take(&mut row[pivot]);
                *row = plus(row, -times, &scaled);
            }
            covariance[pivot] = scaled;
        }
        Solution { coefficients: covariance.map(|row| dot(&row, &self.targets)), covariance }
    }
}

impl Solution {
    /// The coefficients as they would be had this observation been left out.
    pub fn without(&self, inputs: &Factors, target: f64, weight: f64) -> Factors {
        let pull = self.covariance.map(|row| weight * dot(&row, inputs));
        let leverage = dot(&pull, inputs).min(1.0 - 1e-9);
        let error = target - dot(&self.coefficients, inputs);
        plus(&self.coefficients, -error / (1.0 - leverage), &pull)
    }

    /// The variance of the fitted value at these inputs.
    pub fn variance_at(&self, inputs: &Factors) -> f64 {
        dot(&self.covariance.map(|row| dot(&row, inputs)), inputs)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const POINTS: [(Factors, f64); 4] = [
        ([1.0, 0.0, 0.0, 0.0], 2.0),
        ([1.0, 1.0, 0.0, 0.0], 5.0),
        ([1.0, 2.0, 0.0, 0.0], 8.0),
        ([1.0, 3.0, 0.0, 0.0], 50.0),
    ];

    #[test]
    fn leaving_out_a_stray_point_gives_the_line_through_the_others() {
        let mut fit = LeastSquares::with_prior(1e9);
        POINTS.iter().for_each(|(inputs, target)| fit.add(inputs, *target, 1.0));
        let line = fit.solve().without(&POINTS[3].0, POINTS[3].1, 1.0);
        assert!((line[0] - 2.0).abs() < 1e-5 && (line[1] - 3.0).abs() < 1e-5, "{line:?}");
    }
}
