//! Expected numbers come from SciPy, or from a calculation that stands beside them.
#![allow(clippy::unwrap_used)]

use driftbook_analysis::stats::*;
use proptest::prelude::*;

#[track_caller]
fn assert_close(actual: f64, expected: f64) {
    assert!((actual / expected - 1.0).abs() < 1e-5, "{actual} is not {expected}");
}

#[test]
fn mann_whitney_agrees_with_scipy() {
    assert_close(mann_whitney(&[1., 2., 3., 4.], &[5., 6., 7., 8.]), 0.028_571_43);
    let (first, second) = ([1.1, 2.2, 3.3, 4.4, 9.9], [2.5, 5.5, 6.6, 7.7, 8.8, 10.1]);
    assert_close(mann_whitney(&first, &second), 0.177_489_18);
    assert_close(mann_whitney(&[1., 2., 2., 3., 3., 3.], &[3., 3., 4., 4., 5.]), 0.043_290_04);
    let first: Vec<_> = (0..60).map(|i| f64::from(i % 17)).collect();
    let second: Vec<_> = (0..70).map(|i| f64::from(i % 19 + 1)).collect();
    assert_close(mann_whitney(&first, &second), 0.035_729_59);
    assert_eq!(mann_whitney(&[2.0; 10], &[2.0; 10]), 1.0);
}

#[test]
fn four_samples_a_side_are_the_fewest_that_can_be_significant() {
    assert_close(least_p(3, 3), 2.0 / 20.0);
    assert_eq!(samples_needed(0.05), 4);
}

#[test]
fn the_interval_of_a_median_takes_six_samples() {
    let up_to = |n: u8| Median::of(&(1..=n).rev().map(f64::from).collect::<Vec<_>>()).unwrap();
    assert_eq!(up_to(5), Median { value: 3.0, interval: None });
    // All six on one side of the median has a chance of 2/64.
    assert_eq!(up_to(6), Median { value: 3.5, interval: Some((1.0, 6.0)) });
    // At most one of ten on one side: 22/1024. At most two: 112/1024, which is over 5%.
    assert_eq!(up_to(10).interval, Some((2.0, 9.0)));
}

#[test]
fn false_discovery_rates_agree_with_scipy() {
    let rates = false_discovery_rates(&[0.01, 0.04, 0.03, 0.005, 0.5]);
    rates.into_iter().zip([0.025, 0.05, 0.05, 0.025, 0.5]).for_each(|(q, e)| assert_close(q, e));
}

#[test]
fn fishers_test_agrees_with_scipy() {
    let rate = |hits, misses| Rate { hits, trials: hits + misses };
    assert_close(fisher_greater(rate(5, 15), rate(2, 98)), 0.001_356_56);
    assert_close(fisher_greater(rate(3, 17), rate(5, 95)), 0.127_975_39);
    assert_close(fisher_greater(rate(40, 960), rate(0, 1000)), 6.1094e-13);
}

proptest! {
    #[test]
    fn mann_whitney_equals_counting_every_deal(
        first in prop::collection::vec(0..5_u8, 1..6),
        second in prop::collection::vec(0..5_u8, 1..6),
    ) {
        let all = [first.clone(), second.clone()].concat();
        let twice_u = |deal: u32| -> usize {
            let side = |own| (0..all.len()).filter(move |i| (deal >> i & 1 == 1) == own);
            side(true).flat_map(|i| side(false).map(move |j| (i, j)))
                .map(|(i, j)| (all[i].cmp(&all[j]) as i8 + 1) as usize).sum()
        };
        let observed = twice_u((1 << first.len()) - 1);
        let low = observed <= first.len() * second.len();
        let deals: Vec<_> = (0..1_u32 << all.len()).filter(|d| d.count_ones() as usize == first.len()).collect();
        let tail = deals.iter().filter(|&&d| if low { twice_u(d) <= observed } else { twice_u(d) >= observed });
        let expected = (2.0 * tail.count() as f64 / deals.len() as f64).min(1.0);

        let floats = |values: &[u8]| values.iter().copied().map(f64::from).collect::<Vec<_>>();
        prop_assert!((mann_whitney(&floats(&first), &floats(&second)) - expected).abs() < 1e-9);
    }
}

#[test]
fn the_count_test_and_the_dispersion_agree_with_scipy() {
    use driftbook_analysis::stats::{count_gap, dispersion};
    // binomtest(60, 100, 0.5), binomtest(17, 60, 1/6) and chisquare([10, 40, 25]).
    assert!((count_gap(40.0, 60.0, 0.5) - 0.05688793364098089).abs() < 1e-9);
    assert!((count_gap(43.0, 17.0, 1.0 / 6.0) - 0.022791347010219887).abs() < 1e-9);
    assert_eq!(
        [[10.0, 40.0, 25.0], [20.0, 30.0, 25.0]].map(|counts| dispersion(&[(&counts, &[1.0; 3])])),
        [9.0, 1.0]
    );
}
