//! A forest as a measure of likeness: instances are alike as often as they share a leaf.

use borsh::{BorshDeserialize, BorshSerialize};
use rayon::prelude::*;

use super::trees::{Ground, Trees};
use crate::Result;
use crate::matrix::Matrix;

/// A larger leaf keeps a sample, another in each tree, so that no pick is slow.
const MOST_IN_LEAF: usize = 24;

/// The training instances in the leaves of one tree.
#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
struct Leaves {
    /// Leaf `i` holds `instances[starts[i]..starts[i + 1]]`.
    starts: Vec<u32>,
    instances: Vec<u32>,
}

impl Leaves {
    /// `turn`, from 0 to 1, decides which sample a large leaf keeps.
    fn new(leaf_of: &[u32], n_leaves: usize, turn: f64) -> Self {
        let mut ends = vec![0; n_leaves + 1];
        leaf_of.iter().for_each(|&leaf| ends[leaf as usize + 1] += 1);
        (1..n_leaves).for_each(|leaf| ends[leaf + 1] += ends[leaf]);
        let mut by_leaf = vec![0; leaf_of.len()];
        for (&leaf, instance) in leaf_of.iter().zip(0..) {
            by_leaf[ends[leaf as usize]] = instance;
            ends[leaf as usize] += 1;
        }
        let (mut starts, mut instances, mut start) = (vec![0], Vec::new(), 0);
        for &end in &ends[..n_leaves] {
            let all = &by_leaf[std::mem::replace(&mut start, end)..end];
            if all.len() <= MOST_IN_LEAF {
                instances.extend_from_slice(all);
            } else {
                let step = all.len() as f64 / MOST_IN_LEAF as f64;
                let places = (0..MOST_IN_LEAF).map(|at| ((at as f64 + turn) * step) as usize);
                instances.extend(places.map(|place| all[place]));
            }
            starts.push(instances.len() as u32);
        }
        Self { starts, instances }
    }

    fn of(&self, leaf: usize) -> &[u32] {
        &self.instances[self.starts[leaf] as usize..self.starts[leaf + 1] as usize]
    }
}

#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
pub(crate) struct Forest {
    trees: Trees,
    leaves: Vec<Leaves>,
}

impl Forest {
    /// Groups the instances by `targets`.
    pub fn fit(ground: &Ground, targets: &Matrix<f32>, n_trees: usize, seed: u64) -> Result<Self> {
        let trees = ground.grouping_forest(targets, n_trees, seed)?;
        let leaf_of = trees.0.leaves(ground.codes);
        let leaves = leaf_of.par_chunks(targets.height()).enumerate().map(|(tree, leaf_of)| {
            Leaves::new(leaf_of, trees.0.n_leaves(tree), (tree as f64 + 0.5) / n_trees as f64)
        });
        Ok(Self { leaves: leaves.collect(), trees })
    }

    /// Calls `visit` with training instances and their weights, which add up to one.
    #[inline]
    pub fn visit_similar(&self, codes: &[u8], mut visit: impl FnMut(usize, f32)) {
        let mut reached = vec![0; self.leaves.len()];
        self.trees.0.row_leaves(codes, &mut reached);
        // Finding all the leaves first lets their cache misses overlap.
        let found: Vec<_> = self.leaves.iter().zip(reached).map(|x| x.0.of(x.1 as usize)).collect();
        for instances in found {
            let weight = 1.0 / (instances.len() * self.leaves.len()) as f32;
            instances.iter().for_each(|&instance| visit(instance as usize, weight));
        }
    }

    /// Adds the mean losses of the similar instances to `expected`.
    pub fn predict(&self, codes: &[u8], losses: &Matrix<f32>, expected: &mut [f32]) {
        self.visit_similar(codes, |instance, weight| losses.add_row(instance, weight, expected));
    }

    /// Each attribute's share of what the splits gained.
    pub fn importances(&self) -> &[f64] {
        self.trees.0.importances()
    }

    pub fn is_sound(&self, n_instances: usize, n_attributes: usize) -> bool {
        let model = &self.trees.0;
        let fits = |(tree, Leaves { starts, instances }): (usize, &Leaves)| {
            starts.len() == model.n_leaves(tree) + 1
                && starts.is_sorted()
                && starts.last() == Some(&(instances.len() as u32))
                && instances.iter().max().is_none_or(|&most| (most as usize) < n_instances)
        };
        model.n_columns() == n_attributes
            && model.n_trees() == self.leaves.len()
            && self.leaves.iter().enumerate().all(fits)
    }
}
