//! The leaves of a finished tree, as a loss sees them.

use rayon::prelude::*;

use super::Shards;
use super::shard::Shard;
use crate::Binned;
use crate::loss::{State, Weighted};
use crate::tree::Split;

/// The leaves of a tree that are waiting for their values.
pub struct Leaves<'a> {
    data: &'a Binned,
    shards: &'a mut [Shard],
    splits: &'a [Split],
    state: State<'a>,
    output: usize,
    is_weighted: bool,
    newton_steps: Vec<f64>,
}

impl<'a> Leaves<'a> {
    pub(crate) fn new(
        Shards { data, shards, words, .. }: &'a mut Shards,
        splits: &'a [Split],
        state: State<'a>,
        output: usize,
        newton_steps: Vec<f64>,
    ) -> Self {
        let is_weighted = *words > 1 && state.weights.is_some();
        Self { data, shards, splits, state, output, is_weighted, newton_steps }
    }

    /// The number of leaves.
    pub fn count(&self) -> usize {
        self.splits.len() + 1
    }

    /// The output that the tree is for.
    pub fn output(&self) -> usize {
        self.output
    }

    /// The targets, scores and weights of all rows.
    pub fn state(&self) -> State<'a> {
        self.state
    }

    /// Each leaf's Newton step, before the penalty.
    pub fn newton_steps(&self) -> &[f64] {
        &self.newton_steps
    }

    /// The numbers of the rows that each leaf was fitted to, in rising order.
    pub fn rows(&mut self) -> Vec<Vec<usize>> {
        self.shards
            .par_iter_mut()
            .with_max_len(1)
            .for_each(|shard| shard.follow(self.splits, self.data));
        let rows_of = |leaf| {
            let in_shards = || self.shards.iter().map(|it| (it.rows.start, it.fitted.leaf(leaf)));
            let mut all = Vec::with_capacity(in_shards().map(|(_, rows)| rows.len()).sum());
            for (start, rows) in in_shards() {
                all.extend(rows.iter().map(|&row| start + usize::from(row)));
            }
            all
        };
        (0..self.count()).map(rows_of).collect()
    }

    /// Applies `value` to each leaf's residuals, target less score, in parallel.
    pub fn map_residuals(&mut self, value: impl Fn(&Weighted) -> f64 + Sync) -> Vec<f64> {
        // The tree is grown, so its cells can make way for the residuals and their weights.
        self.shards.par_iter_mut().with_max_len(1).for_each(|shard| {
            shard.follow(self.splits, self.data);
            let rows = self.state.rows(self.output, shard.rows.clone());
            let order = || shard.fitted.order.iter().map(|&row| usize::from(row));
            let (residuals, weights) =
                bytemuck::cast_slice_mut::<_, f64>(&mut shard.cells).split_at_mut(shard.rows.len());
            for (residual, row) in residuals.iter_mut().zip(order()) {
                *residual = rows.targets[row] - rows.scores[row];
            }
            if let Some(all) = self.state.weights {
                weights.iter_mut().zip(order()).for_each(|(w, row)| *w = all[rows.first + row]);
            }
        });
        let value_of = |leaf: usize| {
            value(&Weighted::from_pieces(self.shards.iter().map(|shard| {
                let range = shard.fitted.leaves[leaf].clone();
                let (residuals, weights) =
                    bytemuck::cast_slice::<_, f64>(&shard.cells).split_at(shard.rows.len());
                (&residuals[range.clone()], if self.is_weighted { &weights[range] } else { &[] })
            })))
        };
        match self.shards.len() {
            1 => (0..self.count()).map(value_of).collect(),
            _ => (0..self.count()).into_par_iter().with_max_len(2).map(value_of).collect(),
        }
    }
}
