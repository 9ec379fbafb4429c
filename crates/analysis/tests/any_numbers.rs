//! Each statistic against its definition, worked out the slow way, or against what it must not depend on.
#![allow(clippy::unwrap_used)]

use driftbook_analysis::stats::*;
use proptest::{collection::vec, prelude::*};

fn is_close(one: f64, other: f64) -> bool {
    (one - other).abs() <= 1e-8 * one.abs().max(other.abs()) + 1e-12
}

fn choose(n: u64, k: u64) -> f64 {
    (0..k).map(|at| n.saturating_sub(at) as f64 / (at + 1) as f64).product()
}

/// With ties.
fn sample(sizes: std::ops::Range<usize>) -> impl Strategy<Value = Vec<f64>> {
    vec((-200..200).prop_map(f64::from), sizes)
}

fn rate() -> impl Strategy<Value = Rate> {
    (0..60_u64, 0..60_u64).prop_map(|(hits, misses)| Rate { hits, trials: hits + misses })
}

proptest! {
    #[test]
    fn a_quantile_lies_between_its_neighbours_in_order(mut values in sample(1..30), share in 0.0..=1.0_f64) {
        let found = quantile(&mut values.clone(), share);
        values.sort_by(f64::total_cmp);
        let rank = share * (values.len() - 1) as f64;
        let (below, above) = (values[rank.floor() as usize], values[rank.ceil() as usize]);
        prop_assert!(is_close(found, below + (above - below) * rank.fract()));
        prop_assert_eq!(median(&values), Median::of(&values).unwrap().value);
    }

    #[test]
    fn a_medians_interval_is_the_narrowest_that_is_95_percent_sure(count in 1..200_u64) {
        let ranks: Vec<_> = (0..count).rev().map(|rank| rank as f64).collect();
        let misses = |rank: u64| 2.0 * (0..=rank).map(|below| choose(count, below)).sum::<f64>() / 2_f64.powi(count as i32);
        let rank = (0..count).take_while(|rank| misses(*rank) <= 0.05).last();
        prop_assert_eq!(Median::of(&ranks).unwrap().interval, rank.map(|rank| (rank as f64, (count - 1 - rank) as f64)));
    }

    #[test]
    fn mann_whitney_sees_only_ranks_and_neither_side_first(first in sample(1..70), second in sample(1..70)) {
        let p = mann_whitney(&first, &second);
        let stretched = |values: &[f64]| values.iter().map(|value| (value / 9.0).exp()).collect::<Vec<_>>();
        prop_assert!(p > 0.0 && p <= 1.0);
        prop_assert!(is_close(p, mann_whitney(&second, &first)));
        prop_assert!(is_close(p, mann_whitney(&stretched(&first), &stretched(&second))));
    }

    #[test]
    fn the_least_p_is_that_of_samples_that_do_not_overlap(n in 1..15_usize, m in 1..15_usize, wanted in 1e-6..0.5_f64) {
        let values: Vec<_> = (0..n + m).map(|value| value as f64).collect();
        prop_assert!(is_close(least_p(n, m), 2.0 / choose((n + m) as u64, n as u64)));
        prop_assert!(is_close(least_p(n, m), mann_whitney(&values[..n], &values[n..])));
        let needed = samples_needed(wanted);
        prop_assert!(least_p(needed, needed) <= wanted && least_p(needed - 1, needed - 1) > wanted);
    }

    #[test]
    fn q_values_pass_what_the_step_up_rule_passes(p in vec((0.0..1.0_f64).prop_map(|p| p.powi(4)), 0..30), level in 0.001..0.5_f64) {
        let rank = |own: f64| p.iter().filter(|other| **other <= own).count() as f64;
        let cut = p.iter().copied().filter(|own| *own <= level * rank(*own) / p.len() as f64).fold(-1.0, f64::max);
        for (own, q) in p.iter().zip(false_discovery_rates(&p)) {
            prop_assert_eq!(q <= level, *own <= cut);
        }
    }

    #[test]
    fn fishers_test_is_the_tail_of_the_hypergeometric(sample in rate(), base in rate()) {
        let all = sample + base;
        let tables = (sample.hits..=all.hits).map(|own| choose(sample.trials, own) * choose(base.trials, all.hits - own));
        prop_assert!(is_close(fisher_greater(sample, base), tables.sum::<f64>() / choose(all.trials, all.hits)));
    }

    #[test]
    fn two_rates_explain_results_no_worse_than_one(one in rate(), other in rate()) {
        prop_assert!(one.likelihood() + other.likelihood() >= (one + other).likelihood() - 1e-9);
        prop_assert!(one.likelihood() <= 0.0 && one.likelihood() >= one.trials as f64 * 0.5_f64.ln() - 1e-9);
    }

    #[test]
    fn the_gap_of_two_shares_is_pearsons_chi_square(cells in [1.0..200.0_f64, 1.0..200.0, 1.0..200.0, 1.0..200.0]) {
        let [a, b, c, d] = cells;
        let chi_square = (a + b + c + d) * (a * d - b * c).powi(2) / ((a + b) * (c + d) * (a + c) * (b + d));
        prop_assert!((z_of(share_gap((a, a + b), (c, c + d))) - chi_square.sqrt()).abs() < 1e-6);
    }

    #[test]
    fn the_count_test_raises_no_more_false_alarms_than_its_level(all in 1..80_u64, share in 0.05..0.95_f64, level in 0.001..0.3_f64) {
        let mut alarms = 0.0;
        for own in 0..=all {
            let (first, second) = ((all - own) as f64, own as f64);
            let (p, chance) = (count_gap(first, second, share), choose(all, own) * share.powf(second) * (1.0 - share).powf(first));
            prop_assert!(p >= chance * (1.0 - 1e-9) && is_close(p, count_gap(second, first, 1.0 - share)));
            alarms += if p <= level { chance } else { 0.0 };
        }
        prop_assert!(alarms <= level);
    }

    #[test]
    fn dispersion_is_one_or_the_variance_over_the_mean(counts in vec((1..60).prop_map(f64::from), 2..9), size in 0.1..1e6_f64) {
        let runs = counts.len() as f64;
        let mean = counts.iter().sum::<f64>() / runs;
        let ratio = counts.iter().map(|count| (count - mean).powi(2)).sum::<f64>() / (runs - 1.0) / mean;
        let found = dispersion(&[(&counts, &vec![size; counts.len()])]);
        // At 1%, Pearson's test is sure from 6.63 with two runs, and never under 2.5 with eight.
        prop_assert!(found == 1.0 && ratio < 6.64 || is_close(found, ratio) && ratio > 2.5, "{found} {ratio}");
        prop_assert_eq!(dispersion(&[(&counts, &counts)]), 1.0);
    }
}
