//! The expected values are SciPy 1.17's.

use approx::assert_relative_eq;
use eclose_experiment::statistics::*;
use proptest::prelude::*;

const FIRST: [f64; 11] = [3.0, 1.0, 4.0, 1.5, 9.0, 2.6, 5.0, 3.5, 8.0, 9.7, 9.3];
const SECOND: [f64; 6] = [2.0, 7.0, 1.0, 8.0, 2.8, 1.8];

fn assert_ends(interval: Interval, low: f64, high: f64) {
    assert_relative_eq!([interval.low, interval.high][..], [low, high][..], max_relative = 1e-8);
}

/// Each line has a test, its p-value, its other figure, and its samples. Every second has ties.
#[test]
fn rank_tests_agree_with_scipy() {
    for line in include_str!("fixtures/scipy.jsonl").lines() {
        let (test, p_value, other, samples): (String, f64, f64, Vec<Vec<f64>>) =
            serde_json::from_str(line).unwrap();
        let found = match test.as_str() {
            "rank_sum" => {
                let result = rank_sum(&samples[0], &samples[1]);
                [result.p_value, result.effect]
            }
            "signed_rank" => [signed_rank(&samples[0], &samples[1]), 0.0],
            _ => {
                let result = friedman(&samples);
                [result.p_value, result.critical_difference]
            }
        };
        assert_relative_eq!(found[..], [p_value, other][..], max_relative = 1e-8);
    }
}

#[test]
fn intervals_agree_with_scipy() {
    assert_ends(mean_interval(&FIRST), 2.9519460261195616, 7.338963064789528);
    assert_ends(difference_interval(&FIRST, &SECOND), -2.043234600504432, 4.800810358080187);
    assert_ends(share_interval(7, 30), 0.09933786495802023, 0.42283652297821944);
    assert_ends(share_interval(0, 30), 0.0, 0.11570330822202743);
    assert_ends(median_interval(&FIRST), 2.6, 9.0);
    let squares: Vec<f64> = (0..101).map(|x| f64::from(x * x)).collect();
    assert_ends(median_interval(&squares), 1600.0, 3600.0);
    assert_relative_eq!(
        fold_test(&SECOND.map(|x| x - 2.0), 3),
        0.4982669687319967,
        max_relative = 1e-8
    );
}

#[test]
fn holm_keeps_the_order_and_never_falls() {
    assert_relative_eq!(
        holm(&[0.01, 0.04, 0.03, 0.005, 0.9])[..],
        [0.04, 0.09, 0.09, 0.025, 0.9][..]
    );
}

#[test]
fn unsuccessful_runs_add_to_the_expected_running_time() {
    assert_eq!(expected_running_time([(100.0, true), (1000.0, false), (300.0, true)]), 700.0);
    assert_eq!(expected_running_time([(1000.0, false)]), f64::INFINITY);
}

#[test]
fn equal_samples_do_not_differ() {
    for count in [0, 1, 5, 60] {
        let same = vec![f64::INFINITY; count];
        assert_eq!(rank_sum(&same, &same).p_value, 1.0);
        assert_eq!(signed_rank(&same, &same), 1.0);
        assert_eq!(fold_test(&vec![0.0; count], 5), 1.0);
        assert_eq!(friedman(&[same.clone(), same]).p_value, 1.0);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn the_effect_is_the_share_of_pairs_won(
        first in prop::collection::vec(0..9u8, 1..30),
        second in prop::collection::vec(0..9u8, 1..30),
    ) {
        let points: usize = first.iter().flat_map(|a| second.iter().map(move |b| usize::from(a > b) + usize::from(a >= b))).sum();
        let [first, second] = [first, second].map(|values| values.into_iter().map(f64::from).collect::<Vec<_>>());
        let result = rank_sum(&first, &second);
        prop_assert_eq!(result.effect, points as f64 / (2 * first.len() * second.len()) as f64);
        prop_assert_eq!(result.p_value, rank_sum(&second, &first).p_value);
    }
}
