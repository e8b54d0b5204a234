//! A quick cross-validation, which says what a set of attributes is worth.

use rayon::prelude::*;

use crate::error::require;
use crate::matrix::{Matrix, dot, least};
use crate::members::{Forest, Ground, numbers};
use crate::scale::Scale;
use crate::targets::Targets;
use crate::{Measure, Result, knob};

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
        let n_folds = height.min(knob("FOLDS", 4.0) as usize);
        let n_trees = knob("PTREES", 8.0) as usize;
        let fold_of = folds(height, n_folds, seed);
        let fit = |fold: usize| {
            let rows: Vec<_> = (0..height).filter(|&row| fold_of[row] != fold).collect();
            let codes = codes.take(&rows);
            let losses = Targets::new(&codes, &scores.take(&rows), measure).losses;
            let seed = seed.wrapping_add(fold as u64);
            let forest = Forest::fit(&Ground::new(&codes)?, &losses, n_trees, seed)?;
            Ok((forest, losses.column_means(), losses))
        };
        let fitted: Vec<_> = (0..n_folds).into_par_iter().map(fit).collect::<Result<_>>()?;

        let truth = Targets::new(&codes, scores, measure).losses;
        let judge = |row: usize| {
            let (forest, means, losses) = &fitted[fold_of[row]];
            let mut expected = vec![0.0; scores.width()];
            forest.predict(&numbers(codes.row(row)), losses, &mut expected);
            let surprise = |x: &[f32]| x.iter().zip(means).map(|(x, m)| x - m).collect::<Vec<_>>();
            (least(&expected), f64::from(dot(&surprise(&expected), &surprise(truth.row(row)))))
        };
        let rows = (0..height).into_par_iter().with_min_len(256);
        let (picks, agreements): (Vec<_>, Vec<f64>) = rows.map(judge).unzip();
        let spread = agreements.iter().map(|x| x * x).sum::<f64>().sqrt();
        let importance = |at| fitted.iter().map(|x| x.0.importances()[at] / n_folds as f64).sum();
        Ok(Self {
            picks,
            signal: agreements.iter().sum::<f64>() / spread.max(1e-6),
            importances: (0..attributes.width()).map(importance).collect(),
        })
    }
}

/// Deals each run of `n_folds` rows to all the folds, from a start that looks random, so that
/// neither a family nor a regular pattern in the names ends up in one fold.
fn folds(height: usize, n_folds: usize, seed: u64) -> Vec<usize> {
    let start = |run: usize| {
        let mixed = (run as u64).wrapping_add(seed).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (mixed >> 32) as usize * n_folds >> 32
    };
    (0..height).map(|row| (row + start(row / n_folds)) % n_folds).collect()
}
