//! A forest as a measure of likeness: instances are alike as often as they share a leaf.

use borsh::{BorshDeserialize, BorshSerialize};
use rayon::prelude::*;

use super::groups::Groups;
use super::trees::{Ground, Trees};
use crate::Result;
use crate::matrix::Matrix;
use crate::memory::{at_rows, remembered};

#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
pub(crate) struct Forest {
    trees: Trees,
    leaves: Vec<Groups>,
}

impl Forest {
    /// Learns from all instances to group them by `targets`, and groups those that are remembered.
    pub fn fit(ground: &Ground, targets: &Matrix<f32>, n_trees: usize, seed: u64) -> Result<Self> {
        let trees = ground.grouping_forest(targets, n_trees, seed)?;
        let leaf_of = trees.0.leaves(ground.codes);
        let rows = remembered(targets.height());
        let leaves = leaf_of.par_chunks(targets.height()).enumerate().map(|(tree, leaf_of)| {
            let turn = (tree as f64 + 0.5) / n_trees as f64;
            Groups::new(&at_rows(leaf_of, &rows), trees.0.n_leaves(tree), turn)
        });
        Ok(Self { leaves: leaves.collect(), trees })
    }

    /// Calls `visit` with remembered instances and their weights, which add up to one.
    #[inline]
    pub fn visit_similar(&self, codes: &[u8], mut visit: impl FnMut(usize, f32)) {
        let mut reached = vec![0; self.leaves.len()];
        self.trees.0.row_leaves(codes, &mut reached);
        // Finding all the leaves first lets their cache misses overlap.
        let mut found: Vec<_> =
            self.leaves.iter().zip(reached).map(|x| x.0.of(x.1 as usize)).collect();
        found.retain(|instances| !instances.is_empty());
        for instances in &found {
            let weight = 1.0 / (instances.len() * found.len()) as f32;
            instances.iter().for_each(|&instance| visit(instance as usize, weight));
        }
    }

    /// Adds the similar instances' mean `losses`, a row for each remembered one, to `expected`.
    pub fn predict(&self, codes: &[u8], losses: &Matrix<f32>, expected: &mut [f32]) {
        self.visit_similar(codes, |instance, weight| losses.add_row(instance, weight, expected));
    }

    /// Each attribute's share of what the splits gained.
    pub fn importances(&self) -> &[f64] {
        self.trees.0.importances()
    }

    pub fn is_sound(&self, n_instances: usize, n_attributes: usize) -> bool {
        let model = &self.trees.0;
        let fits =
            |(tree, leaves): (_, &Groups)| leaves.is_sound(model.n_leaves(tree), n_instances);
        model.n_columns() == n_attributes
            && model.n_trees() == self.leaves.len()
            && self.leaves.iter().enumerate().all(fits)
    }
}
