use statrs::function::factorial::{binomial, ln_binomial};

use super::normal_tails;

/// Equal values: how many there are, and how many of them the first sample has.
struct Tie {
    size: usize,
    first: usize,
}

/// The two-sided p-value of the Mann–Whitney U test. It is exact up to 50 samples a side, or 25
/// when there are ties, and by the normal curve beyond.
pub fn mann_whitney(first: &[f64], second: &[f64]) -> f64 {
    let (n, m) = (first.len(), second.len());
    let mut all: Vec<_> =
        first.iter().map(|&v| (v, true)).chain(second.iter().map(|&v| (v, false))).collect();
    all.sort_by(|one, other| one.0.total_cmp(&other.0));
    let ties: Vec<_> = (all.chunk_by(|one, other| one.0 == other.0))
        .map(|equal| Tie { size: equal.len(), first: equal.iter().filter(|v| v.1).count() })
        .collect();
    if n == 0 || m == 0 || ties.len() == 1 {
        return 1.0;
    }

    // Twice U, which is a whole number even with ties.
    let (mut twice_u, mut second_below) = (0, 0);
    for tie in &ties {
        twice_u += tie.first * (2 * second_below + tie.size - tie.first);
        second_below += tie.size - tie.first;
    }
    let exact_up_to = if ties.len() == all.len() { 50 } else { 25 };
    if n.max(m) > exact_up_to {
        approximate(&ties, n as f64, m as f64, twice_u as f64 / 2.0)
    } else if twice_u <= n * m {
        (2.0 * lower_tail(&ties, n, m, twice_u)).min(1.0)
    } else {
        (2.0 * lower_tail(&ties, m, n, 2 * n * m - twice_u)).min(1.0)
    }
}

/// The share of all ways to deal the values into samples of `n` and `m` that give at most this U.
fn lower_tail(ties: &[Tie], n: usize, m: usize, twice_u: usize) -> f64 {
    // ways[dealt][u]: deals of the values so far that gave `dealt` to the first sample.
    let mut ways = vec![vec![0.0; twice_u + 1]; n + 1];
    ways[0][0] = 1.0;
    let mut seen: usize = 0;
    for tie in ties {
        // Downwards, so that each row is read before it is added to.
        for dealt in (seen.saturating_sub(m)..=seen.min(n)).rev() {
            let (lower, higher) = ways.split_at_mut(dealt + 1);
            for (taken, row) in (1..=tie.size).zip(higher) {
                let added = taken * (2 * (seen - dealt) + tie.size - taken);
                let choices = binomial(tie.size as u64, taken as u64);
                for (to, from) in row.iter_mut().skip(added).zip(&lower[dealt]) {
                    *to += from * choices;
                }
            }
        }
        seen += tie.size;
    }
    ways[n].iter().sum::<f64>() / binomial((n + m) as u64, n as u64)
}

fn approximate(ties: &[Tie], n: f64, m: f64, u: f64) -> f64 {
    let tied: f64 = ties.iter().map(|tie| (tie.size as f64).powi(3) - tie.size as f64).sum();
    let variance = n * m / 12.0 * (n + m + 1.0 - tied / ((n + m) * (n + m - 1.0)));
    normal_tails(((u - n * m / 2.0).abs() - 0.5).max(0.0) / variance.sqrt())
}

/// The smallest p-value that samples of these sizes can give.
pub fn least_p(n: usize, m: usize) -> f64 {
    (2.0 * (-ln_binomial((n + m) as u64, n as u64)).exp()).min(1.0)
}

/// How many samples a side it takes before a p-value can be as small as `p`.
pub fn samples_needed(p: f64) -> usize {
    (1..1000).find(|&n| least_p(n, n) <= p).unwrap_or(1000)
}
