//! What a model is fitted to.

use crate::error::{require, require_finite};
use crate::{Binned, Result};

/// Binned rows with their targets and weights.
#[derive(Clone, Copy)]
pub struct Sample<'a> {
    /// The columns to split on.
    pub data: &'a Binned,
    /// One or more targets for each row, row after row.
    pub targets: &'a [f64],
    /// Only their ratios matter. A row of weight zero is left out.
    pub weights: Option<&'a [f64]>,
}

impl Sample<'_> {
    pub(crate) fn n_targets(&self) -> usize {
        self.targets.len() / self.data.n_rows()
    }

    pub(crate) fn check(&self) -> Result<()> {
        let n_rows = self.data.n_rows();
        let is_whole = !self.targets.is_empty() && self.targets.len().is_multiple_of(n_rows);
        require(is_whole, "every row needs the same number of targets, at least one")?;
        require_finite(self.targets, "target", self.n_targets())?;
        let Some(weights) = self.weights else { return Ok(()) };
        require(weights.len() == n_rows, "every row needs one weight")?;
        require_finite(weights, "weight", 1)?;
        let total: f64 = weights.iter().sum();
        require(total > 0.0 && total.is_finite(), "the sum of the weights must be above zero")
    }

    /// The weights, scaled so that those of the rows that count have a mean of one.
    pub(crate) fn relative_weights(&self) -> Option<Vec<f64>> {
        let weights = self.weights?;
        let n_counted = weights.iter().filter(|&&weight| weight != 0.0).count();
        // Going by way of the largest makes equal weights exactly one.
        let largest = weights.iter().copied().fold(0.0, f64::max);
        let shares = || weights.iter().map(|weight| weight / largest);
        let mean = shares().sum::<f64>() / n_counted as f64;
        Some(shares().map(|share| share / mean).collect())
    }
}
