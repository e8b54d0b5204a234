use proptest::prelude::*;
use votary_boost::{Binned, Cuts, Forest, Sample, Table};

use crate::{Problem, largest_gap, on_threads, seeded};

const ALL_CUTS: [Cuts; 3] = [Cuts::Best, Cuts::RandomValue, Cuts::RandomRank];

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_tree_of_best_cuts_is_the_one_that_exhaustive_search_finds(
        seed: u8, n_rows in 2..300usize, width in 1..6usize, n_outputs in 1..20usize,
    ) {
        let problem = Problem::new(seed, n_rows, width, n_outputs);
        let (cuts, max_depth) = (Cuts::Best, Some(3));
        let forest = Forest { n_trees: 1, cuts, max_depth, column_share: 1.0, ..Forest::default() };
        let predictions = forest.fit(problem.sample()).unwrap().predict(problem.table());
        prop_assert!(largest_gap(&predictions, &problem.exhaustive_tree(3, 2)) < 1e-5);
    }

    #[test]
    fn a_row_gets_the_mean_target_of_the_rows_in_its_leaf(
        seed: u8, width in 1..140usize, n_outputs in 1..20usize, cuts in 0..3usize,
    ) {
        let problem = Problem::new(seed, 200, width, n_outputs);
        let forest = Forest { n_trees: 1, cuts: ALL_CUTS[cuts], min_leaf_rows: 3, ..Forest::default() };
        let model = forest.fit(problem.sample()).unwrap();
        let (leaves, mut leaf, mut outputs) = (model.leaves(problem.table()), [0], vec![0.0; n_outputs]);
        for row in problem.x.chunks(width) {
            model.row_leaves(row, &mut leaf);
            model.predict_row(row, &mut outputs);
            let mates: Vec<usize> = (0..200).filter(|&other| leaves[other] == leaf[0]).collect();
            prop_assert!(mates.len() >= 3);
            prop_assert!(largest_gap(&outputs, &problem.means(&mates).0) < 1e-5);
        }
    }
}

#[test]
fn every_kind_of_cut_finds_the_columns_that_matter() {
    let (problem, unseen) = (Problem::new(0, 1000, 70, 2), Problem::new(1, 500, 70, 2));
    for cuts in ALL_CUTS {
        let forest = Forest { n_trees: 20, cuts, bootstrap: true, ..Forest::default() };
        let model = forest.fit(problem.sample()).unwrap();
        assert!(unseen.mean_squared_error(&model.predict(unseen.table())) < 0.2, "{cuts:?}");
        assert!(model.importances()[0] + model.importances()[1] > 0.6, "{cuts:?}");
    }
}

#[test]
fn the_thread_count_changes_no_bit() {
    let problem = Problem::new(0, 6000, 6, 3);
    for cuts in ALL_CUTS {
        let forest = Forest { n_trees: 5, cuts, row_share: 0.9, ..Forest::default() };
        let fit = || forest.fit(problem.sample()).unwrap().to_bytes();
        assert!(on_threads(1, fit) == on_threads(3, fit));
    }
}

#[test]
fn a_full_tree_on_codes_fits_exactly_the_rows_that_it_drew() {
    let codes: Vec<u8> = (0..255).flat_map(|code| [7, code]).collect();
    let targets: Vec<f64> = (0..255).map(f64::from).collect();
    let table = Table::by_rows(&codes, 2);
    let sample =
        Sample { data: &Binned::from_codes(table).unwrap(), targets: &targets, weights: None };
    let forest = Forest { n_trees: 1, row_share: 0.4, min_leaf_rows: 1, ..Forest::default() };
    let predictions = forest.fit(sample).unwrap().predict(table);
    let is_exact = predictions.iter().zip(&targets).map(|(a, b)| u32::from((a - b).abs() < 1e-3));
    assert_eq!(Vec::from_iter(is_exact), forest.draws(0, 255));
    assert_eq!(forest.draws(0, 255).iter().sum::<u32>(), 102);
}
