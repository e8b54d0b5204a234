use proptest::prelude::*;
use votary_boost::loss::Weighted;

use crate::{Problem, seeded};

/// Repeats each value by its weight, and sorts.
fn by_sorting(values: &[f64], weights: &[f64], percent: usize) -> f64 {
    let pairs = values.iter().zip(weights);
    let mut all: Vec<f64> = pairs.flat_map(|(&v, &w)| std::iter::repeat_n(v, w as usize)).collect();
    all.sort_by(f64::total_cmp);
    let place = all.len() * percent;
    all[(place - 1) / 100].midpoint(all[place / 100])
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn a_quantile_is_the_one_that_sorting_finds(
        seed: u8,
        len in prop_oneof![4 => 1..40usize, 4 => 40..9000usize, 1 => 60_000..90_000usize],
        percent in prop_oneof![Just(50usize), 1..100usize],
        step in prop::sample::select(vec![1e-9, 0.01, 1.0, 100.0]),
        weighted: bool,
    ) {
        let Problem { targets, mut weights, .. } = Problem::new(seed, len, 1, 1);
        let values: Vec<f64> = targets.iter().map(|value| ((value - 2.0) / step).round()).collect();
        weights.iter_mut().for_each(|w| *w = if weighted { (*w * 3.0).floor() } else { 1.0 });
        weights[0] = 1.0;
        let found = Weighted::new(&values, weighted.then_some(&weights)).quantile(percent as f64 / 100.0);
        prop_assert_eq!(found, by_sorting(&values, &weights, percent));
    }
}
