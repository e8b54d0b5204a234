//! Runs of rows that each keep their own list of which row is in which leaf.

use std::iter::zip;
use std::ops::Range;

use rayon::prelude::*;

use super::cells::{Derivatives, Sizes, Sums, Units, padded, plus, with_words};
use super::histogram::{LANES, groups_of};
use super::partition::{Partition, send_right};
use super::view::Lane;
use crate::loss::{Loss, State};
use crate::random::Random;
use crate::simd::vectorised;
use crate::tree::Split;
use crate::{Binned, Result};

/// A shard's rows, bins and cells fit in a core's own cache, and its row numbers in 16 bits.
pub(super) const MOST_ROWS: usize = 1 << 15;

/// Fewer rows are not worth a task.
const LEAST_ROWS: usize = 1 << 12;

#[derive(Default)]
pub(super) struct Shard {
    pub rows: Range<usize>,
    /// Each row's bins in the first group of columns, then each row's in the second, and so on.
    bins: Vec<u8>,
    /// For each group, whether all its bins here are 0 or 1, as those of dummy columns are.
    pub is_binary: Vec<bool>,
    /// The rows that the tree is fitted to.
    pub fitted: Partition,
    /// The rows that only need their scores kept up.
    others: Partition,
    /// One cell per row.
    pub cells: Vec<i64>,
    /// The cells of the leaves whose histograms are due, copied once for all groups to stream.
    picked: Vec<i64>,
    picked_starts: Vec<usize>,
}

impl Shard {
    fn new(rows: Range<usize>, words: usize) -> Self {
        Self { cells: vec![0; rows.len() * words], rows, ..Self::default() }
    }

    fn look_through(&mut self, view: &[Lane], data: &Binned) {
        let n_rows = self.rows.len();
        // A row is written as a whole word, which reaches into the next.
        self.bins.resize(view.len() * n_rows + LANES, 0);
        self.is_binary.clear();
        for lanes in groups_of(view.len()) {
            let (bins, lanes) = (&mut self.bins[lanes.start * n_rows..], &view[lanes]);
            let most = vectorised!(interleave(lanes, data, self.rows.clone(), bins));
            self.is_binary.push(most <= 1);
        }
    }

    /// Sends the fitted rows down those of a tree's splits that are new to them.
    pub fn follow(&mut self, splits: &[Split], data: &Binned) {
        self.fitted.follow(splits, data, self.rows.clone());
    }

    pub fn group_bins(&self, columns: &Range<usize>) -> &[u8] {
        &self.bins[columns.start * self.rows.len()..columns.end * self.rows.len()]
    }

    /// The cells of the `index`th picked leaf, in the order of its rows.
    pub fn picked(&self, index: usize) -> &[i64] {
        match self.picked_starts.get(index) {
            Some(&start) => &self.picked[start..],
            None => &self.cells,
        }
    }

    fn pick<const W: usize>(&mut self, leaves: &[usize]) {
        self.picked_starts.clear();
        if leaves.len() == 1 && self.fitted.leaf(leaves[0]).len() == self.rows.len() {
            return;
        }
        let (cells, mut start) = (self.cells.as_chunks::<W>().0, 0);
        for &leaf in leaves {
            let rows = self.fitted.leaf(leaf);
            let end = start + rows.len() * W;
            if end > self.picked.len() {
                self.picked.reserve_exact(end.max(self.cells.len() / 2) - self.picked.len());
                self.picked.resize(end, 0);
            }
            for (picked, &row) in self.picked[start..].as_chunks_mut().0.iter_mut().zip(rows) {
                *picked = cells[usize::from(row)];
            }
            self.picked_starts.push(std::mem::replace(&mut start, end));
        }
    }

    fn sums<const W: usize>(&self) -> Vec<Sums> {
        let cells = self.cells.as_chunks::<W>().0;
        let sum = |rows: &[u16]| match rows.len() == cells.len() {
            true => cells.iter().map(|cell| padded(cell)).fold([0; 3], plus),
            false => rows.iter().map(|&row| padded(&cells[usize::from(row)])).fold([0; 3], plus),
        };
        (0..self.fitted.leaves.len()).map(|leaf| sum(self.fitted.leaf(leaf))).collect()
    }
}

/// All the rows of a fit.
pub(crate) struct Shards<'a> {
    pub(super) data: &'a Binned,
    pub(super) shards: Vec<Shard>,
    pub(super) words: usize,
    /// For each output, the sizes of its derivatives in the last round.
    pub(super) sizes: Vec<Sizes>,
}

impl<'a> Shards<'a> {
    pub fn new(data: &'a Binned, words: usize) -> Self {
        let n_rows = data.n_rows();
        let n_shards = (n_rows / LEAST_ROWS).clamp(1, 8).max(n_rows.div_ceil(MOST_ROWS));
        let size = n_rows.div_ceil(if n_shards > 1 { n_shards.next_multiple_of(2) } else { 1 });
        let starts = (0..n_rows).into_par_iter().step_by(size).with_max_len(1);
        let shards = starts.map(|start| Shard::new(start..n_rows.min(start + size), words));
        Self { data, shards: shards.collect(), words, sizes: Vec::new() }
    }

    /// Lays out the bins that the next trees are grown from.
    pub fn look_through(&mut self, view: &[Lane]) {
        let shards = self.shards.par_iter_mut().with_max_len(1);
        shards.for_each(|shard| shard.look_through(view, self.data));
    }

    /// Puts all rows in the root. The tree is fitted to about `share` of those with a weight.
    pub fn restart(&mut self, weights: Option<&[f64]>, share: f64, random: &Random) {
        self.shards.par_iter_mut().with_max_len(1).for_each(
            |Shard { rows, fitted, others, .. }| {
                fitted.order.clear();
                fitted.order.extend(0..rows.len() as u16);
                let mut n_fitted = rows.len();
                if weights.is_some() || share < 1.0 {
                    let mut is_out = vec![false; rows.len()];
                    vectorised!({
                        if share < 1.0 {
                            for (is_out, row) in is_out.iter_mut().zip(rows.clone()) {
                                *is_out = random.fork(row).unit() >= share;
                            }
                        }
                        let weights = weights.map_or(&[][..], |all| &all[rows.clone()]);
                        is_out
                            .iter_mut()
                            .zip(weights)
                            .for_each(|(is_out, &it)| *is_out |= it == 0.0);
                    });
                    fitted.spare.resize(rows.len(), 0);
                    n_fitted -=
                        send_right(&mut fitted.order, &mut fitted.spare, (0, 0), |row| is_out[row]);
                }
                others.order.clear();
                others.order.extend(fitted.order.drain(n_fitted..));
                for Partition { order, leaves, .. } in [fitted, others] {
                    leaves.clear();
                    leaves.push(0..order.len());
                }
            },
        );
    }

    /// The numbers of the rows that the tree is fitted to.
    pub fn fitted_rows(&self) -> Vec<u32> {
        let in_table = |shard: &Shard, row: u16| (shard.rows.start + usize::from(row)) as u32;
        let shards = self.shards.iter();
        shards.flat_map(|it| it.fitted.order.iter().map(move |&row| in_table(it, row))).collect()
    }

    /// Fills the cells from the derivatives of one output, and sums them over each leaf.
    pub fn set_cells(
        &mut self,
        loss: &dyn Loss,
        state: State,
        output: usize,
    ) -> Result<(Units, Vec<Sums>)> {
        let derivatives = Derivatives { loss, state, output };
        // Bounds foreseen from the last round spare a pass over the rows that only finds them.
        let mut bounds = self.sizes.get(output).map(|sizes| sizes.with_room());
        let mut units = bounds.and_then(|it| Units::new(self.words, state.n_rows, it).ok());
        self.sizes.resize(self.sizes.len().max(output + 1), Sizes::default());
        loop {
            let parts = self.shards.par_iter_mut().with_max_len(1).map(|shard| {
                let sizes = derivatives.write(shard.rows.clone(), units, &mut shard.cells)?;
                Ok((sizes, units.map(|units| with_words!(units.words, shard.sums()))))
            });
            // Collected first, so that the fault reported is that of the first row.
            let parts: Vec<Result<_>> = parts.collect();
            let parts = parts.into_iter().collect::<Result<Vec<_>>>()?;
            let sizes = parts.iter().fold(Sizes::default(), |all, part| all.plus(part.0));
            if let Some(units) = units
                && bounds.is_none_or(|bounds| bounds.suit(sizes))
            {
                self.sizes[output] = sizes;
                let add = |all: Vec<_>, one| zip(all, one).map(|(a, b)| plus(a, b)).collect();
                let sums = parts.into_iter().filter_map(|part| part.1).reduce(add);
                return Ok((units, sums.unwrap_or_default()));
            }
            (bounds, units) = (None, Some(Units::new(self.words, state.n_rows, sizes)?));
        }
    }

    /// The sum of the squared gradients in the fitted rows' cells.
    pub fn squared_gradients(&self, units: Units) -> f64 {
        let sum = |shard: &Shard| {
            let gradient =
                |&row: &u16| units.read(&[shard.cells[usize::from(row) * self.words]])[1];
            // Four sums at once, or each addition would wait for the last.
            let mut sums = [0.0; 4];
            for rows in shard.fitted.order.chunks(4) {
                sums.iter_mut().zip(rows).for_each(|(sum, row)| *sum += gradient(row).powi(2));
            }
            sums.iter().sum()
        };
        self.shards.par_iter().with_max_len(1).map(sum).collect::<Vec<f64>>().iter().sum()
    }

    /// Sends the fitted rows down the new splits, and picks out the cells of `due` leaves.
    pub fn split(&mut self, splits: &[Split], due: &[usize]) {
        self.shards.par_iter_mut().with_max_len(1).for_each(|shard| {
            shard.follow(splits, self.data);
            with_words!(self.words, shard.pick(due));
        });
    }

    /// The summed sizes of the weights in each leaf, once the steps are added.
    pub fn leaf_weights(&self, weights: Option<&[f64]>) -> Vec<f64> {
        let of_shard = |shard: &Shard| -> Vec<f64> {
            let weight = |rows: &[u16]| match weights.map(|all| &all[shard.rows.clone()]) {
                Some(own) => rows.iter().map(|&row| own[usize::from(row)].abs()).sum(),
                None => rows.len() as f64,
            };
            let of_leaf = |leaf| weight(shard.fitted.leaf(leaf)) + weight(shard.others.leaf(leaf));
            (0..shard.fitted.leaves.len()).map(of_leaf).collect()
        };
        let parts: Vec<_> = match weights {
            Some(_) => self.shards.par_iter().with_max_len(1).map(of_shard).collect(),
            None => self.shards.iter().map(of_shard).collect(),
        };
        (0..parts[0].len()).map(|leaf| parts.iter().map(|part| part[leaf]).sum()).collect()
    }

    /// Adds to each row's score the step of its leaf in the finished tree.
    pub fn add_steps(&mut self, splits: &[Split], steps: &[f64], scores: &mut [f64]) {
        let pieces = scores.par_chunks_mut(self.shards[0].rows.len());
        self.shards.par_iter_mut().with_max_len(1).zip(pieces).for_each(|(shard, scores)| {
            for partition in [&mut shard.fitted, &mut shard.others] {
                partition.follow(splits, self.data, shard.rows.clone());
                for (leaf, step) in steps.iter().enumerate() {
                    partition.leaf(leaf).iter().for_each(|&row| scores[usize::from(row)] += step);
                }
            }
        });
    }
}

/// Writes the merged bins of one row after another, and returns the greatest.
#[inline(always)]
fn interleave(lanes: &[Lane], data: &Binned, rows: Range<usize>, bins: &mut [u8]) -> u8 {
    const TILE: usize = 256;
    let (mut merged, mut most) = ([[0u8; TILE]; LANES], 0);
    for first in rows.clone().step_by(TILE) {
        let tile = first..rows.end.min(first + TILE);
        for (&lane, merged) in lanes.iter().zip(&mut merged) {
            let column = &data.column(lane.column)[tile.clone()];
            merged.iter_mut().zip(column).for_each(|(out, &bin)| *out = lane.merged(bin));
            most = merged.iter().fold(most, |most, &bin| most.max(bin));
        }
        let mut words = [0u64; TILE];
        for (row, word) in words.iter_mut().enumerate() {
            *word =
                (0..LANES).fold(0, |word, lane| word | u64::from(merged[lane][row]) << (8 * lane));
        }
        let (bins, words) = (&mut bins[(first - rows.start) * lanes.len()..], &words[..tile.len()]);
        if lanes.len() == LANES {
            bins.as_chunks_mut()
                .0
                .iter_mut()
                .zip(words)
                .for_each(|(row, it)| *row = it.to_le_bytes());
            continue;
        }
        for (row, word) in words.iter().enumerate() {
            bins[row * lanes.len()..][..LANES].copy_from_slice(&word.to_le_bytes());
        }
    }
    most
}
