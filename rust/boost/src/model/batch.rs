//! Predicting a block of rows at a time.
//!
//! Each row carries the number of its leaf in one byte. A split changes that number for the rows
//! that it sends right, which is a few vector instructions for a whole block, with no branch.

use super::walk::Walker;
use super::{Leaves, Model, Parts};
use crate::binning::Encoder;
use crate::simd::vectorised;
use crate::tree::{Rule, Split, Tree};
use crate::{Table, Value};

/// The rows in a block.
pub(super) const ROWS: usize = Model::SERIAL_ROWS;

/// The most leaves that a byte can number. Larger trees are walked.
const MOST_LEAVES: usize = 256;

/// One byte for each row of a block.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Bytes(pub [u8; ROWS]);

/// One output's sum for each row of a block.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Sums(pub [f64; ROWS]);

/// What only batches need, prepared for the first of them.
#[derive(Clone, Debug)]
pub(super) struct Batcher {
    encoder: Encoder,
    /// For each tree, a faster form if it has one on this CPU.
    #[cfg(target_arch = "x86_64")]
    layered: Vec<Option<super::avx512::Layered>>,
}

/// A thread's room for one block.
pub(super) struct Room {
    columns: Vec<Bytes>,
    sums: Vec<Sums>,
}

impl Room {
    pub fn new(parts: &Parts) -> Self {
        let n_sums = if parts.leaves == Leaves::Scalar { parts.baseline.len() } else { 0 };
        Self {
            columns: vec![Bytes([0; ROWS]); parts.bins.len()],
            sums: vec![Sums([0.0; ROWS]); n_sums],
        }
    }
}

impl Batcher {
    pub fn new(parts: &Parts) -> Self {
        #[cfg(target_arch = "x86_64")]
        let layer = |tree: &Tree| {
            let fits = parts.leaves == Leaves::Scalar && tree.n_leaves() <= MOST_LEAVES;
            fits.then(|| super::avx512::Layered::new(tree)).flatten()
        };
        Self {
            encoder: Encoder::new(&parts.bins),
            #[cfg(target_arch = "x86_64")]
            layered: parts.trees.iter().map(layer).collect(),
        }
    }

    /// Adds the leaf values of up to a block of rows, from `first_row` on, to their `outputs`.
    pub fn add_leaf_values<T: Value>(
        &self,
        Model { parts, walker, .. }: &Model,
        (table, first_row): (Table<T>, usize),
        outputs: &mut [f64],
        Room { columns, sums }: &mut Room,
    ) {
        let width = parts.baseline.len();
        let n_rows = outputs.len() / width;
        let mut pieces: Vec<_> = columns.iter_mut().map(|column| &mut column.0[..n_rows]).collect();
        self.encoder.encode(table, first_row, &mut pieces);
        sums.fill(Sums([0.0; ROWS]));
        for (index, tree) in parts.trees.iter().enumerate() {
            match parts.leaves {
                Leaves::Empty => {}
                Leaves::Scalar => {
                    let sums = &mut sums[index % width];
                    #[cfg(target_arch = "x86_64")]
                    if let Some(layered) = &self.layered[index] {
                        layered.add_to(columns, sums);
                        continue;
                    }
                    if tree.n_leaves() <= MOST_LEAVES {
                        vectorised!(add_small_tree(tree, columns, sums));
                        continue;
                    }
                    visit_leaves((walker, index), tree, columns, n_rows, |row, leaf| {
                        sums.0[row] += f64::from(tree.values[leaf]);
                    });
                }
                Leaves::Vector => {
                    visit_leaves((walker, index), tree, columns, n_rows, |row, leaf| {
                        let values = &tree.values[leaf * width..][..width];
                        let pairs = outputs[row * width..].iter_mut().zip(values);
                        pairs.for_each(|(sum, &value)| *sum += f64::from(value));
                    })
                }
            }
        }
        for (output, sums) in sums.iter().enumerate() {
            let rows = outputs.chunks_exact_mut(width).zip(&sums.0);
            rows.for_each(|(outputs, &sum)| outputs[output] = sum);
        }
    }
}

#[inline(always)]
fn visit_leaves(
    (walker, index): (&Walker, usize),
    tree: &Tree,
    columns: &[Bytes],
    n_rows: usize,
    mut visit: impl FnMut(usize, usize),
) {
    if tree.n_leaves() > MOST_LEAVES {
        return walker.walk(n_rows, |_| index, |row, column| columns[column].0[row], visit);
    }
    let mut leaves = Bytes([0; ROWS]);
    vectorised!(apply_splits(&tree.splits, columns, &mut leaves));
    leaves.0[..n_rows].iter().enumerate().for_each(|(row, &leaf)| visit(row, leaf.into()));
}

#[inline(always)]
fn add_small_tree(tree: &Tree, columns: &[Bytes], sums: &mut Sums) {
    let (mut leaves, mut values) = (Bytes([0; ROWS]), [0.0; MOST_LEAVES]);
    apply_splits(&tree.splits, columns, &mut leaves);
    values.iter_mut().zip(&tree.values).for_each(|(wide, &value)| *wide = f64::from(value));
    sums.0.iter_mut().zip(leaves.0).for_each(|(sum, leaf)| *sum += values[usize::from(leaf)]);
}

#[inline(always)]
fn apply_splits(splits: &[Split], columns: &[Bytes], leaves: &mut Bytes) {
    for (Split { leaf, column, rule }, new_leaf) in splits.iter().zip(1..=u8::MAX) {
        let (old_leaf, rows) = (*leaf as u8, leaves.0.iter_mut().zip(&columns[*column as usize].0));
        match rule {
            &Rule::Above { cut, missing_left } => {
                let (shift, limit) = Rule::comparison(cut, missing_left);
                // Signed bytes compare in one instruction, and the shift can flip the sign too.
                let (shift, limit) = std::hint::black_box((shift ^ 0x80, (limit ^ 0x80) as i8));
                for (leaf, bin) in rows {
                    let moves = (*leaf == old_leaf) & (bin.wrapping_add(shift) as i8 > limit);
                    // The new number is the highest so far.
                    *leaf = (*leaf).max(if moves { new_leaf } else { 0 });
                }
            }
            Rule::Among(set) => rows.for_each(|(leaf, &bin)| {
                let moves = (*leaf == old_leaf) & set.contains(bin);
                *leaf = (*leaf).max(if moves { new_leaf } else { 0 });
            }),
        }
    }
}
