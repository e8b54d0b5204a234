use proptest::prelude::*;
use votary_boost::loss::{Huber, Quantile, SquaredError};
use votary_boost::{Binned, Binning, Boosting, Cuts, Error, Progress, Sample};

use crate::{Problem, largest_gap, on_threads, seeded};

fn one_tree(depth: usize, min_leaf_rows: usize) -> Boosting {
    let max_depth = Some(depth);
    Boosting { n_rounds: 1, learning_rate: 1.0, max_depth, min_leaf_rows, ..Boosting::default() }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_tree_is_the_one_that_exhaustive_search_finds(
        seed: u8, n_rows in 2..700usize, width in 1..19usize, min_rows in 1..30usize, weighted: bool,
    ) {
        let mut problem = Problem::new(seed, n_rows, width, 1);
        if !weighted {
            problem.weights.fill(1.0);
        }
        let model = one_tree(4, min_rows).fit(problem.sample(), &mut SquaredError).unwrap();
        let expected = problem.exhaustive_tree(4, min_rows);
        prop_assert!(largest_gap(&model.predict(problem.table()), &expected) < 1e-5);
    }

    #[test]
    fn a_tree_on_dummy_columns_is_the_one_that_exhaustive_search_finds(seed: u8, width in 2..19usize) {
        let mut problem = Problem::new(seed, 400, width, 1);
        problem.x.iter_mut().for_each(|value| *value = f64::from(*value > 0.7));
        problem.data = Binned::new(problem.table(), &Binning::default(), None).unwrap();
        let model = one_tree(3, 20).fit(problem.sample(), &mut SquaredError).unwrap();
        prop_assert!(largest_gap(&model.predict(problem.table()), &problem.exhaustive_tree(3, 20)) < 1e-5);
    }

    #[test]
    fn a_shared_tree_is_the_one_that_exhaustive_search_finds(seed: u8, n_outputs in 1..11usize) {
        let problem = Problem::new(seed, 150, 4, n_outputs);
        let settings = Boosting { shared_trees: Some(Cuts::Best), ..one_tree(3, 5) };
        let model = settings.fit(problem.sample(), &mut SquaredError).unwrap();
        prop_assert!(largest_gap(&model.predict(problem.table()), &problem.exhaustive_tree(3, 5)) < 1e-5);
    }

    #[test]
    fn a_symmetric_stump_is_the_one_that_exhaustive_search_finds(seed: u8, width in 1..19usize) {
        let problem = Problem::new(seed, 300, width, 1);
        let settings = Boosting { symmetric_share: 1.0, ..one_tree(1, 9) };
        let model = settings.fit(problem.sample(), &mut SquaredError).unwrap();
        prop_assert!(largest_gap(&model.predict(problem.table()), &problem.exhaustive_tree(1, 9)) < 1e-5);
    }

    #[test]
    fn a_tree_on_merged_bins_gives_each_leaf_its_rows_mean(
        seed: u8, width in 1..19usize, tree_bins in 2..30usize, symmetric: bool,
    ) {
        let problem = Problem::new(seed, 900, width, 1);
        let (symmetric_share, tree_column_share) = (f64::from(symmetric), 0.7);
        let settings = Boosting { tree_bins, symmetric_share, tree_column_share, ..one_tree(5, 3) };
        let model = settings.fit(problem.sample(), &mut SquaredError).unwrap();
        let (leaves, predictions) = (model.leaves(problem.table()), model.predict(problem.table()));
        for leaf in 0..model.n_leaves(0) as u32 {
            let rows = Vec::from_iter((0..900).filter(|&row| leaves[row] == leaf));
            prop_assert!(rows.len() >= 3);
            prop_assert!((predictions[rows[0]] - problem.means(&rows).0[0]).abs() < 1e-5);
        }
    }

    #[test]
    fn a_batch_predicts_what_single_rows_do(
        seed: u8, n_rows in 1..1500usize, width in 1..40usize, n_outputs in 1..4usize,
        depth in 1..12usize, shared: bool,
    ) {
        let problem = Problem::new(seed, n_rows, width, n_outputs);
        let shared_trees = shared.then_some(Cuts::RandomRank);
        let settings = Boosting { n_rounds: 5, learning_rate: 0.3, shared_trees, ..one_tree(depth, 1) };
        let model = settings.fit(problem.sample(), &mut SquaredError).unwrap();
        let mut singly = vec![0.0; n_rows * n_outputs];
        for (row, outputs) in problem.x.chunks(width).zip(singly.chunks_mut(n_outputs)) {
            model.predict_row(row, outputs);
        }
        prop_assert_eq!(model.predict(problem.table()), singly);
    }
}

#[test]
fn a_batch_follows_lopsided_and_full_trees_as_single_rows_do() {
    let problem = Problem::new(1, 4000, 5, 1);
    for (max_depth, max_leaves) in [(None, Some(9)), (None, Some(256)), (Some(8), None)] {
        let settings = Boosting { n_rounds: 11, max_depth, max_leaves, ..one_tree(1, 1) };
        let settings = Boosting { learning_rate: 0.2, ..settings };
        let model = settings.fit(problem.sample(), &mut SquaredError).unwrap();
        for (row, in_batch) in problem.x.chunks(5).zip(model.predict(problem.table())) {
            let mut alone = [0.0];
            model.predict_row(row, &mut alone);
            assert_eq!(alone, [in_batch]);
        }
    }
}

#[test]
fn a_batch_follows_sets_of_categories_as_single_rows_do() {
    let mut problem = Problem::new(0, 3000, 3, 1);
    for (row, code) in problem.x.iter_mut().step_by(3).enumerate() {
        *code = (*code * 50.0).round() * 157.0 % 250.0 + (row % 7) as f64;
    }
    let binning = Binning { categorical: vec![0], ..Binning::default() };
    problem.data = Binned::new(problem.table(), &binning, None).unwrap();
    let settings = Boosting { n_rounds: 6, learning_rate: 0.3, ..one_tree(7, 1) };
    let model = settings.fit(problem.sample(), &mut SquaredError).unwrap();
    assert!(model.importances()[0] > 0.5);
    for (row, in_batch) in problem.x.chunks(3).zip(model.predict(problem.table())) {
        let mut alone = [0.0];
        model.predict_row(row, &mut alone);
        assert_eq!(alone, [in_batch]);
    }
}

#[test]
fn a_tree_over_many_shards_is_the_one_that_exhaustive_search_finds() {
    let problem = Problem::new(0, 70_000, 2, 1);
    let model = on_threads(3, || one_tree(3, 20).fit(problem.sample(), &mut SquaredError)).unwrap();
    assert!(largest_gap(&model.predict(problem.table()), &problem.exhaustive_tree(3, 20)) < 1e-5);
}

#[test]
fn the_thread_count_changes_no_bit() {
    let problem = Problem::new(0, 90_000, 11, 2);
    for shared_trees in [None, Some(Cuts::Best)] {
        let settings = Boosting {
            n_rounds: 3,
            row_share: 0.8,
            column_share: 0.7,
            tree_bins: 20,
            symmetric_share: 0.5,
            shared_trees,
            ..Boosting::default()
        };
        let fit = || settings.fit(problem.sample(), &mut Huber::new(0.7)).unwrap().to_bytes();
        assert!(
            on_threads(1, fit) == on_threads(2, fit) && on_threads(1, fit) == on_threads(8, fit)
        );
    }
}

#[test]
fn rows_that_a_round_leaves_out_keep_their_scores_up() {
    let problem = Problem::new(0, 2000, 5, 3);
    for shared_trees in [None, Some(Cuts::RandomValue)] {
        let settings = Boosting { row_share: 0.3, shared_trees, ..Boosting::default() };
        let model = settings.fit(problem.sample(), &mut Quantile(0.5)).unwrap();
        assert!(problem.mean_squared_error(&model.predict(problem.table())) < 0.05);
    }
}

#[test]
fn rows_of_weight_zero_may_hold_any_target() {
    let mut problem = Problem::new(0, 600, 5, 1);
    problem.weights[..200].fill(0.0);
    let mut wild = problem.targets.clone();
    wild[..200].fill(1e300);
    for shared_trees in [None, Some(Cuts::Best)] {
        let settings = Boosting { n_rounds: 10, shared_trees, ..Boosting::default() };
        let fit =
            |targets| settings.fit(Sample { targets, ..problem.sample() }, &mut Huber::new(0.7));
        assert_eq!(fit(&wild).unwrap().to_bytes(), fit(&problem.targets).unwrap().to_bytes());
    }
}

#[test]
fn a_cancelled_fit_says_so() {
    let (problem, progress) = (Problem::new(0, 100, 2, 1), Progress::default());
    progress.cancel();
    let result = Boosting::default().fit_watched(problem.sample(), &mut SquaredError, &progress);
    assert!(matches!(result, Err(Error::Cancelled)));
}
