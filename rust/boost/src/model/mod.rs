//! A fitted sum of trees.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod batch;
mod bits;
mod bytes;
mod questions;
mod sets;
mod sliced;
mod walk;

use std::sync::OnceLock;

use rayon::prelude::*;

use self::batch::{Batcher, Block};
use self::walk::Walker;
use crate::binning::Bins;
use crate::tree::{Grown, Rule, Tree};
use crate::{Table, Value};

/// Rows up to this wide are binned on the stack.
const STACK_COLUMNS: usize = 1024;

/// Fewer rows than this are faster one by one than as a block.
const FEW_ROWS: usize = 16;

/// What the leaves of a model hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Leaves {
    /// Nothing: the trees only group rows.
    Empty = 0,
    /// One value; the trees take the outputs in turn.
    Scalar = 1,
    /// A value for every output.
    Vector = 2,
}

/// All that is stored. An output is its baseline plus `scale` times the sum of its leaf values.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Parts {
    pub bins: Vec<Bins>,
    pub baseline: Vec<f64>,
    /// Keeps the single-precision leaf values in range, whatever the unit of the targets.
    pub scale: f64,
    pub leaves: Leaves,
    pub trees: Vec<Tree>,
    pub importances: Vec<f64>,
}

/// Boosted trees or a forest, ready to predict.
///
/// # Panics
/// The methods panic if a row, table or output has another width than the model's.
#[derive(Clone, Debug)]
pub struct Model {
    parts: Parts,
    walker: Walker,
    batcher: OnceLock<Batcher>,
}

impl Model {
    /// A table of up to this many rows is predicted on the calling thread, without Rayon.
    pub const SERIAL_ROWS: usize = 512;

    pub(crate) fn assemble(
        bins: &[Bins],
        baseline: Vec<f64>,
        scale: f64,
        leaves: Leaves,
        grown: Vec<Grown>,
    ) -> Self {
        let mut importances = vec![0.0; bins.len()];
        for Grown { tree, gains } in &grown {
            for (split, gain) in tree.splits.iter().zip(gains) {
                importances[split.column as usize] += gain;
            }
        }
        let total = importances.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        importances.iter_mut().for_each(|share| *share /= total);
        let mut trees: Vec<Tree> = grown.into_iter().map(|grown| grown.tree).collect();
        let bins = keep_used_edges(bins, &mut trees);
        Self::new(Parts { bins, baseline, scale, leaves, trees, importances })
    }

    fn new(parts: Parts) -> Self {
        Self { walker: Walker::new(&parts.trees), batcher: OnceLock::new(), parts }
    }

    pub(crate) fn parts(&self) -> &Parts {
        &self.parts
    }

    /// The number of columns that a row must have.
    pub fn n_columns(&self) -> usize {
        self.parts.bins.len()
    }

    /// The number of values predicted for a row.
    pub fn n_outputs(&self) -> usize {
        self.parts.baseline.len()
    }

    /// The number of trees.
    pub fn n_trees(&self) -> usize {
        self.parts.trees.len()
    }

    /// The number of leaves of one tree.
    pub fn n_leaves(&self, tree: usize) -> usize {
        self.parts.trees[tree].n_leaves()
    }

    /// Each column's share of the gain of all splits; zeros if there is no split.
    pub fn importances(&self) -> &[f64] {
        &self.parts.importances
    }

    /// Predicts one row on the calling thread; up to 1,024 columns, without allocating.
    pub fn predict_row<T: Value>(&self, row: &[T], outputs: &mut [f64]) {
        assert_eq!(outputs.len(), self.n_outputs(), "one place per output");
        let Parts { trees, leaves, .. } = &self.parts;
        let width = outputs.len();
        outputs.fill(0.0);
        match leaves {
            Leaves::Empty => {}
            Leaves::Scalar => {
                let mut output = 0;
                self.visit_leaves(row, |tree, leaf| {
                    outputs[output] += f64::from(trees[tree].values[leaf]);
                    output = if output + 1 == width { 0 } else { output + 1 };
                });
            }
            Leaves::Vector => self.visit_leaves(row, |tree, leaf| {
                for (sum, &value) in outputs.iter_mut().zip(&trees[tree].values[leaf * width..]) {
                    *sum += f64::from(value);
                }
            }),
        }
        self.finish(outputs);
    }

    /// Writes the leaf that one row reaches in each tree.
    pub fn row_leaves<T: Value>(&self, row: &[T], leaves: &mut [u32]) {
        assert_eq!(leaves.len(), self.n_trees(), "one place per tree");
        self.visit_leaves(row, |tree, leaf| leaves[tree] = leaf as u32);
    }

    /// Predicts every row, in parallel. The result holds the outputs of one row after another.
    pub fn predict<T: Value>(&self, table: Table<T>) -> Vec<f64> {
        let mut outputs = vec![0.0; table.n_rows * self.n_outputs()];
        self.predict_into(table, &mut outputs);
        outputs
    }

    /// As [`predict`](Self::predict), into the caller's memory.
    pub fn predict_into<T: Value>(&self, table: Table<T>, outputs: &mut [f64]) {
        let width = self.n_outputs();
        assert_eq!(table.n_columns, self.n_columns(), "the table has another width");
        assert_eq!(outputs.len(), table.n_rows * width, "one place per row and output");
        if table.n_rows < FEW_ROWS && table.column_step == 1 {
            let rows = table.values.chunks(table.n_columns).zip(outputs.chunks_mut(width));
            return rows.for_each(|(row, outputs)| self.predict_row(row, outputs));
        }
        let batcher = self.batcher.get_or_init(|| Batcher::new(&self.parts));
        let predict = |block: &mut Block, (index, outputs): (usize, &mut [f64])| {
            block.sum_leaves(table, index * batch::ROWS, outputs);
            self.finish(outputs);
        };
        if table.n_rows <= Self::SERIAL_ROWS {
            return predict(&mut Block::new(self, batcher), (0, outputs));
        }
        let blocks = outputs.par_chunks_mut(batch::ROWS * width).enumerate().with_max_len(64);
        blocks.for_each_init(|| Block::new(self, batcher), predict);
    }

    /// The prediction before any tree.
    pub fn baseline(&self) -> &[f64] {
        &self.parts.baseline
    }

    /// The same model with an offset added to each output.
    pub fn shifted(mut self, offsets: &[f64]) -> Self {
        self.parts.baseline.iter_mut().zip(offsets).for_each(|(score, offset)| *score += offset);
        self
    }

    /// The number of boosting rounds, or of a forest's trees.
    pub fn n_rounds(&self) -> usize {
        self.n_trees() / self.trees_per_round()
    }

    /// A model that predicts what one round adds.
    pub fn round(&self, round: usize) -> Self {
        let Parts { bins, scale, leaves, trees, .. } = &self.parts;
        let trees = trees[round * self.trees_per_round()..].iter().take(self.trees_per_round());
        let grown = trees.map(|tree| Grown { tree: tree.clone(), gains: Vec::new() }).collect();
        Self::assemble(bins, vec![0.0; self.n_outputs()], *scale, *leaves, grown)
    }

    fn trees_per_round(&self) -> usize {
        if self.parts.leaves == Leaves::Scalar { self.n_outputs() } else { 1 }
    }

    /// Turns sums of leaf values into predictions.
    fn finish(&self, outputs: &mut [f64]) {
        let Parts { baseline, scale, .. } = &self.parts;
        match baseline[..] {
            [baseline] => outputs.iter_mut().for_each(|sum| *sum = baseline + scale * *sum),
            _ => outputs.chunks_exact_mut(baseline.len()).for_each(|row| {
                row.iter_mut().zip(baseline).for_each(|(sum, first)| *sum = first + scale * *sum);
            }),
        }
    }

    /// The leaf of every row in every tree, at `tree * n_rows + row`; found in parallel.
    pub fn leaves<T: Value>(&self, table: Table<T>) -> Vec<u32> {
        assert_eq!(table.n_columns, self.n_columns(), "the table has another width");
        let mut rows = vec![0; table.values.len()];
        rows.par_chunks_mut(table.n_columns).with_min_len(256).enumerate().for_each(
            |(row, out)| {
                for (column, (bin, bins)) in out.iter_mut().zip(&self.parts.bins).enumerate() {
                    *bin = bins.bin(table.get(row, column));
                }
            },
        );
        let mut leaves = vec![0; self.n_trees() * table.n_rows];
        leaves.par_chunks_mut(table.n_rows.max(1)).enumerate().for_each(|(tree, leaves)| {
            let bin = |row: usize, column: usize| rows[row * table.n_columns + column];
            self.walker.walk(table.n_rows, |_| tree, bin, |row, leaf| leaves[row] = leaf as u32);
        });
        leaves
    }

    #[inline(always)]
    fn visit_leaves<T: Value>(&self, row: &[T], visit: impl FnMut(usize, usize)) {
        assert_eq!(row.len(), self.n_columns(), "the row has another width");
        let (mut narrow, mut wide) = ([0; STACK_COLUMNS], Vec::new());
        let binned = narrow.get_mut(..row.len()).unwrap_or_else(|| {
            wide.resize(row.len(), 0);
            &mut wide
        });
        for ((bin, bins), &value) in binned.iter_mut().zip(&self.parts.bins).zip(row) {
            *bin = bins.bin(value.into());
        }
        self.walker.walk(self.n_trees(), |tree| tree, |_, column| binned[column], visit);
    }
}

/// Drops the edges that no split cuts at, and renumbers the cuts to match.
fn keep_used_edges(bins: &[Bins], trees: &mut [Tree]) -> Vec<Bins> {
    let mut is_used = vec![[false; 256]; bins.len()];
    for split in trees.iter().flat_map(|tree| &tree.splits) {
        if let Rule::Above { cut, .. } = split.rule {
            is_used[split.column as usize][usize::from(cut)] = true;
        }
    }
    let mut renumbered = vec![[Rule::ONLY_MISSING; 256]; bins.len()];
    let mut kept_bins = bins.to_vec();
    for (column, bins) in kept_bins.iter_mut().enumerate() {
        let Bins::Numbers { edges, range } = bins else { continue };
        let used = (0..edges.len()).filter(|&cut| is_used[column][cut]);
        used.clone().zip(0..).for_each(|(cut, rank)| renumbered[column][cut] = rank);
        (*edges, *range) = (used.map(|cut| edges[cut]).collect(), [0.0; 2]);
    }
    for split in trees.iter_mut().flat_map(|tree| &mut tree.splits) {
        if let Rule::Above { cut, .. } = &mut split.rule {
            *cut = renumbered[split.column as usize][usize::from(*cut)];
        }
    }
    kept_bins
}

/// A power of two near `size`, so that dividing by it is exact; one if `size` is zero.
pub(crate) fn power_of_two_near(size: f64) -> f64 {
    if size.is_normal() { f64::from_bits(size.to_bits() & (0x7ff << 52)) } else { 1.0 }
}
