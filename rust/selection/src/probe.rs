//! A quick cross-validation, which says what a set of attributes is worth.

use rayon::prelude::*;

use crate::error::require;
use crate::matrix::{Matrix, dot, least, moments};
use crate::members::{Forest, Ground};
use crate::memory::remembered;
use crate::scale::Scale;
use crate::targets::{Targets, contrasts, levels};
use crate::{Measure, Result};

pub(crate) const N_FOLDS: usize = 4;
const TREES_PER_FOLD: usize = 8;

/// What small forests make of instances that they were not trained on.
#[derive(Clone, Debug)]
pub struct Probe {
    /// The algorithm picked for each instance.
    pub picks: Vec<usize>,
    /// How well the predicted losses follow the true ones, in standard errors above chance.
    pub signal: f64,
    /// Each attribute's share of what the forests learned.
    pub importances: Vec<f64>,
}

impl Probe {
    /// Cross-validates on at least two instances, with at least one attribute.
    pub fn run(
        attributes: &Matrix<f64>,
        scores: &Matrix<f64>,
        measure: Measure,
        seed: u64,
    ) -> Result<Self> {
        crate::selector::check_tables(attributes, scores)?;
        let height = scores.height();
        require(height >= 2 && attributes.width() > 0, "there is nothing to cross-validate")?;
        let (_, codes) = Scale::fit(attributes);
        let fold_of = folds(height, height.min(N_FOLDS), seed);
        let held_out = HeldOut::fit(&codes, scores, measure, fold_of, seed)?;
        let signal = |truth: Matrix<f32>| {
            let means = truth.column_means();
            let agreement =
                |row| f64::from(dot(&held_out.difference(row), &less(truth.row(row), &means)));
            let (sum, squares) = moments((0..height).map(agreement));
            sum / squares.sqrt().max(1e-3)
        };
        Ok(Self {
            picks: held_out.expected.iter().map(|losses| least(losses)).collect(),
            signal: signal(contrasts(scores)).max(signal(contrasts(&levels(scores, measure)))),
            importances: held_out.importances,
        })
    }
}

/// Each instance's losses, as a small forest that was trained on the other folds expects them.
pub(crate) struct HeldOut {
    fold_of: Vec<usize>,
    expected: Vec<Vec<f32>>,
    /// The mean losses that each fold's forest was trained on.
    means: Vec<Vec<f32>>,
    importances: Vec<f64>,
}

impl HeldOut {
    /// No fold may hold all the instances.
    pub fn fit(
        codes: &Matrix<u8>,
        scores: &Matrix<f64>,
        measure: Measure,
        fold_of: Vec<usize>,
        seed: u64,
    ) -> Result<Self> {
        let (height, n_folds) = (fold_of.len(), fold_of.iter().max().map_or(0, |last| last + 1));
        let fit = |fold: usize| {
            let rows: Vec<_> = (0..height).filter(|&row| fold_of[row] != fold).collect();
            let codes = codes.take(&rows);
            let losses = Targets::new(&codes, &scores.take(&rows), measure).losses;
            let seed = seed.wrapping_add(fold as u64);
            let forest = Forest::fit(&Ground::new(&codes)?, &losses, TREES_PER_FOLD, seed)?;
            Ok((forest, losses.take(&remembered(losses.height()))))
        };
        let fitted: Vec<_> = (0..n_folds).into_par_iter().map(fit).collect::<Result<_>>()?;
        let predict = |row: usize| {
            let (forest, losses) = &fitted[fold_of[row]];
            let mut expected = vec![0.0; scores.width()];
            forest.predict(codes.row(row), losses, &mut expected);
            expected
        };
        let importance = |at| fitted.iter().map(|x| x.0.importances()[at] / n_folds as f64).sum();
        Ok(Self {
            expected: (0..height).into_par_iter().with_min_len(256).map(predict).collect(),
            means: fitted.iter().map(|x| x.1.column_means()).collect(),
            importances: (0..codes.width()).map(importance).collect(),
            fold_of,
        })
    }

    /// How an instance is expected to differ from the average.
    pub fn difference(&self, row: usize) -> Vec<f32> {
        less(&self.expected[row], &self.means[self.fold_of[row]])
    }
}

pub(crate) fn less(values: &[f32], means: &[f32]) -> Vec<f32> {
    values.iter().zip(means).map(|(value, mean)| value - mean).collect()
}

/// Deals each run of `n_folds` rows to all the folds, from a start that looks random, so that
/// neither a family nor a regular pattern in the names ends up in one fold.
pub(crate) fn folds(height: usize, n_folds: usize, seed: u64) -> Vec<usize> {
    let start = |run: usize| {
        let mixed = (run as u64).wrapping_add(seed).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (((mixed >> 32) * n_folds as u64) >> 32) as usize
    };
    (0..height).map(|row| (row + start(row / n_folds)) % n_folds).collect()
}
