//! What boosting minimises: the [`Loss`] trait and the built-in losses.

mod censored;
mod exp;
mod gamma;
mod huber;
mod log_link;
mod log_loss;
mod poisson;
mod probabilities;
mod quantile;
mod search;
mod softmax;
mod squared_error;
mod tweedie;

use rayon::prelude::*;

pub use self::censored::Censored;
pub use self::gamma::Gamma;
pub use self::huber::Huber;
pub use self::log_loss::LogLoss;
pub use self::poisson::Poisson;
pub use self::probabilities::{into_probabilities, two_probabilities};
pub use self::quantile::Quantile;
pub use self::search::{LeafRows, best_steps};
pub use self::softmax::Softmax;
pub use self::squared_error::SquaredError;
pub use self::tweedie::Tweedie;
use crate::Result;
pub use crate::grow::Leaves;
use crate::simd::vectorised;
pub use crate::weighted::Weighted;

/// A measure of error between a row's target and its score, the model's raw prediction.
///
/// A round of boosting calls [`prepare`](Self::prepare), fits a tree per output to the
/// [`derivatives`](Self::derivatives), and asks for its [`leaf_values`](Self::leaf_values).
/// The booster applies the weights to derivatives and values. Results must not depend on how
/// the rows are divided among calls, and the same rows may be asked for twice.
pub trait Loss: Send + Sync {
    /// The best constant score for each output; their number is that of the model's outputs.
    ///
    /// Called once, with no scores yet. This is the place to refuse targets or settings.
    fn baseline(&self, state: State) -> Result<Vec<f64>>;

    /// Writes the first and second derivative of each row's loss by its score.
    ///
    /// The second may not be negative. Without [curvature](Self::has_curvature) it is not read.
    fn derivatives(&self, rows: Rows, gradients: &mut [f64], hessians: &mut [f64]);

    /// The weighted mean loss, which early stopping watches. Its unit may depend on the targets.
    fn mean(&self, state: State) -> Result<f64>;

    /// Whether `derivatives` writes second derivatives. If not, they count as one.
    ///
    /// It is first asked after [`baseline`](Self::baseline), and may not change from then on.
    fn has_curvature(&self) -> bool {
        false
    }

    /// Whether [`mean`](Self::mean) is the same function in every round, which spares some calls.
    fn is_fixed(&self) -> bool {
        false
    }

    /// Sees all rows before each round, to set anything that depends on them.
    fn prepare(&mut self, _state: State) -> Result<()> {
        Ok(())
    }

    /// For each leaf, the change of score that minimises its loss; `None` takes a Newton step.
    fn leaf_values(&self, _leaves: &mut Leaves) -> Result<Option<Vec<f64>>> {
        Ok(None)
    }
}

/// A run of consecutive rows, for one output.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    /// The output that `scores` belongs to.
    pub output: usize,
    /// The number of the first row in the table.
    pub first: usize,
    /// The output's targets; all outputs share them if there is one target per row.
    pub targets: &'a [f64],
    /// The output's scores so far.
    pub scores: &'a [f64],
}

impl Rows<'_> {
    /// Each row's target less its score.
    #[inline(always)]
    pub fn residuals(&self) -> impl Iterator<Item = f64> {
        self.targets.iter().zip(self.scores).map(|(target, score)| target - score)
    }
}

/// The targets, scores and weights of all rows.
#[derive(Clone, Copy)]
pub struct State<'a> {
    /// The number of rows.
    pub n_rows: usize,
    /// All rows' first target, then all rows' second, and so on.
    pub targets: &'a [f64],
    /// Laid out like the targets, output after output.
    pub scores: &'a [f64],
    /// Zero for a row that is left out; `None` if all are equal.
    pub weights: Option<&'a [f64]>,
}

impl<'a> State<'a> {
    /// The rows that one task works on. Fixed, so that sums do not depend on the thread count.
    pub(crate) const TASK_ROWS: usize = 1 << 14;

    /// The rows in `range`, for one output.
    pub fn rows(&self, output: usize, range: std::ops::Range<usize>) -> Rows<'a> {
        let targets = &self.targets[output * self.n_rows % self.targets.len()..];
        let scores = &self.scores[output * self.n_rows..];
        Rows {
            output,
            first: range.start,
            targets: &targets[range.clone()],
            scores: &scores[range],
        }
    }

    /// A unit in which errors of the size of the targets can be squared.
    pub(crate) fn unit(&self) -> f64 {
        let larger =
            |most: f64, target: &f64| if target.abs() > most { target.abs() } else { most };
        crate::model::power_of_two_near(self.targets.iter().fold(0.0, larger))
    }

    /// `summary` of each column of targets.
    pub fn per_target(&self, summary: impl Fn(Weighted) -> f64) -> Vec<f64> {
        let columns = self.targets.chunks(self.n_rows);
        columns.map(|targets| summary(Weighted::new(targets, self.weights))).collect()
    }

    /// The weighted mean over the rows of `loss(output, target, score)`, summed over the outputs.
    pub fn mean_of(&self, loss: impl Fn(usize, f64, f64) -> f64 + Sync) -> f64 {
        let mean = |output| {
            let Rows { targets, scores, .. } = self.rows(output, 0..self.n_rows);
            let mut losses = scores.to_vec();
            let tasks =
                losses.par_chunks_mut(Self::TASK_ROWS).zip(targets.par_chunks(Self::TASK_ROWS));
            tasks.for_each(|(scores, targets)| {
                vectorised!(for (score, &target) in scores.iter_mut().zip(targets) {
                    *score = loss(output, target, *score);
                });
            });
            Weighted::new(&losses, self.weights).mean_of(|loss| loss)
        };
        (0..self.scores.len() / self.n_rows).map(mean).sum()
    }
}
