//! The rows of the node being split, laid out for the search of a cut.

use rayon::prelude::*;

/// Targets are padded to whole blocks, which the compiler turns into vectors.
pub(super) const BLOCK: usize = 8;
pub(super) type Block = [f32; BLOCK];

/// A side with less than this share of the node's weight is lost in rounding.
const LEAST_WEIGHT_SHARE: f32 = 1e-5;

/// A later cut must beat an earlier one by this factor, so that rounding decides no tie.
pub(super) const MARGIN: f32 = 1.0 + 1e-5;

/// The targets of all rows, in single precision and in whole blocks.
pub(crate) struct Targets {
    blocks: Vec<Block>,
    per_row: usize,
}

impl Targets {
    /// `target(row, output)` should be near one in size.
    pub fn new(
        n_rows: usize,
        n_outputs: usize,
        target: impl Fn(usize, usize) -> f64 + Sync,
    ) -> Self {
        let per_row = n_outputs.div_ceil(BLOCK);
        let mut blocks = vec![[0.0; BLOCK]; n_rows * per_row];
        let rows = blocks.par_chunks_mut(per_row).enumerate().with_min_len(4096);
        rows.for_each(|(row, blocks)| {
            for (output, place) in blocks.as_flattened_mut()[..n_outputs].iter_mut().enumerate() {
                *place = target(row, output) as f32;
            }
        });
        Self { blocks, per_row }
    }

    #[inline(always)]
    pub(super) fn row(&self, row: u32) -> &[Block] {
        &self.blocks[row as usize * self.per_row..][..self.per_row]
    }
}

/// A cut in one column, and by how much it lowers the squared error.
#[derive(Clone, Copy, Default)]
pub(super) struct Cut {
    pub column: usize,
    pub cut: u8,
    /// `None` if the node has no missing value to learn the side from.
    pub missing_left: Option<bool>,
    pub gain: f32,
}

#[derive(Default)]
pub(super) struct Node {
    pub n_outputs: usize,
    pub min_leaf_rows: f32,
    /// For each row, its weight times its targets less the node's mean.
    pub deviations: Vec<Block>,
    /// Scaled to a mean size of one.
    pub weights: Vec<f32>,
    /// What the weights were divided by.
    pub weight_unit: f32,
    total_weight: f32,
    least_weight: f32,
}

impl Node {
    pub fn new(n_outputs: usize, min_leaf_rows: usize) -> Self {
        Self { n_outputs, min_leaf_rows: min_leaf_rows as f32, ..Self::default() }
    }

    #[inline(always)]
    pub fn n_blocks(&self) -> usize {
        self.n_outputs.div_ceil(BLOCK)
    }

    /// Takes in `rows`, and tells whether their targets differ at all.
    #[inline(always)]
    pub fn load(&mut self, rows: &[u32], targets: &Targets, weights: &[f32]) -> bool {
        let n_blocks = self.n_blocks();
        let first = targets.row(rows[0]);
        if rows[1..].iter().all(|&row| targets.row(row) == first) {
            return false;
        }
        self.load_weights(rows, weights);
        if self.deviations.len() < rows.len() * n_blocks {
            self.deviations.resize(rows.len() * n_blocks, [0.0; BLOCK]);
        }
        for (index, &origin) in first.iter().enumerate() {
            // Measuring from one of the rows keeps the digits that set close targets apart.
            let offset = |row| zip_lanes(targets.row(row)[index], origin, |a, b| a - b);
            let mut sum = [0.0; BLOCK];
            for (&row, weight) in rows.iter().zip(&self.weights) {
                sum = zip_lanes(sum, offset(row), |sum, offset| sum + weight * offset);
            }
            let mean = zip_lanes(sum, [self.total_weight; BLOCK], |sum, weight| sum / weight);
            for (place, (&row, weight)) in rows.iter().zip(&self.weights).enumerate() {
                self.deviations[place * n_blocks + index] =
                    zip_lanes(offset(row), mean, |offset, mean| weight * (offset - mean));
            }
        }
        true
    }

    #[inline(always)]
    fn load_weights(&mut self, rows: &[u32], weights: &[f32]) {
        self.weights.clear();
        self.weights.extend(rows.iter().map(|&row| weights[row as usize]));
        let (mut net, mut gross) = (0.0, 0.0);
        for &weight in &self.weights {
            net += f64::from(weight);
            gross += f64::from(weight.abs());
        }
        let unit = (gross / rows.len() as f64) as f32;
        self.weights.iter_mut().for_each(|weight| *weight /= unit);
        (self.weight_unit, self.total_weight) = (unit, net as f32 / unit);
        // Weights of both signs can cancel to a side whose mean is mostly noise.
        let floor = if net < gross { 0.5 * self.min_leaf_rows } else { 0.0 };
        self.least_weight = (LEAST_WEIGHT_SHARE * self.total_weight).max(floor);
    }

    /// The gain of a side with these rows, weight and squared summed deviation; 0 if barred.
    #[inline(always)]
    pub fn gain(&self, n_rows: f32, weight: f32, squared_sum: f32) -> f32 {
        let (other_rows, other) = (self.weights.len() as f32 - n_rows, self.total_weight - weight);
        let is_allowed = (n_rows >= self.min_leaf_rows)
            & (other_rows >= self.min_leaf_rows)
            & (weight > self.least_weight)
            & (other > self.least_weight);
        let gain = squared_sum * self.total_weight / (weight * other);
        if is_allowed { gain } else { 0.0 }
    }
}

/// Lane by lane. The plain loop is what the compiler reliably turns into one instruction.
#[inline(always)]
fn zip_lanes(mut first: Block, second: Block, combine: impl Fn(f32, f32) -> f32) -> Block {
    for lane in 0..BLOCK {
        first[lane] = combine(first[lane], second[lane]);
    }
    first
}
