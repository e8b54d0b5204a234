//! The best cut of one column, from a histogram of which only the occupied bins are touched.

use super::node::{BLOCK, Block, Cut, MARGIN, Node};
use crate::binning::MISSING;
use crate::tree::Rule;

/// All zero between searches.
pub(super) struct Histogram {
    /// The rows and the weight in each bin.
    sizes: [[f32; 2]; 256],
    /// The summed deviations in each bin, for one block of outputs.
    sums: [Block; 256],
    /// The squared sum of the left side after each occupied bin, lane by lane.
    squares: [Block; 256],
}

impl Histogram {
    pub fn new() -> Self {
        let blocks = [[0.0; BLOCK]; 256];
        Self { sizes: [[0.0; 2]; 256], sums: blocks, squares: blocks }
    }

    /// `bins` holds the bin of each row of the node.
    #[inline(always)]
    pub fn best_cut(&mut self, column: usize, bins: &[u8], node: &Node) -> Cut {
        let (mut list, mut seen) = ([0; 256], [0u64; 4]);
        for (&bin, weight) in bins.iter().zip(&node.weights) {
            let size = &mut self.sizes[usize::from(bin)];
            *size = [size[0] + 1.0, size[1] + weight];
        }
        if bins.len() < 128 {
            bins.iter().for_each(|&bin| seen[usize::from(bin / 64)] |= 1 << (bin % 64));
        } else {
            for (word, sizes) in seen.iter_mut().zip(self.sizes.chunks_exact(64)) {
                *word = (0..64).map(|bit| u64::from(sizes[bit][0] > 0.0) << bit).sum();
            }
        }
        let mut len = 0;
        for (word, mut bits) in (0..).zip(seen) {
            while bits != 0 {
                list[len] = 64 * word + bits.trailing_zeros() as u8;
                (len, bits) = (len + 1, bits & (bits - 1));
            }
        }
        let occupied = &mut list[..len];

        let has_missing = occupied[len - 1] == MISSING;
        let (cut, gain) = self.scan(occupied, bins, node);
        let mut best = Cut { column, cut, missing_left: has_missing.then_some(false), gain };
        if has_missing {
            occupied.rotate_right(1);
            let (cut, gain) = self.scan(occupied, bins, node);
            if gain > best.gain * MARGIN && cut != Rule::ONLY_MISSING {
                best = Cut { column, cut, missing_left: Some(true), gain };
            }
        }
        occupied.iter().for_each(|&bin| self.sizes[usize::from(bin)] = [0.0; 2]);
        best
    }

    /// The best cut between two neighbours in `occupied`, and its gain.
    #[inline(always)]
    fn scan(&mut self, occupied: &[u8], bins: &[u8], node: &Node) -> (u8, f32) {
        let n_blocks = node.n_blocks();
        for index in 0..n_blocks {
            for (&bin, blocks) in bins.iter().zip(node.deviations.chunks_exact(n_blocks)) {
                let (sum, block) = (&mut self.sums[usize::from(bin)], blocks[index]);
                *sum = std::array::from_fn(|lane| sum[lane] + block[lane]);
            }
            let mut left = [0.0; BLOCK];
            for (&bin, square) in occupied.iter().zip(&mut self.squares) {
                let sum = std::mem::take(&mut self.sums[usize::from(bin)]);
                left = std::array::from_fn(|lane| left[lane] + sum[lane]);
                *square = std::array::from_fn(|lane| square[lane] + left[lane] * left[lane]);
            }
        }
        let (mut n_rows, mut weight, mut best, mut to_beat) = (0.0, 0.0, 0, 0.0);
        for (place, (&bin, square)) in occupied.iter().zip(&mut self.squares).enumerate() {
            let size = self.sizes[usize::from(bin)];
            (n_rows, weight) = (n_rows + size[0], weight + size[1]);
            let lanes = std::mem::take(square);
            let half: [f32; 4] = std::array::from_fn(|lane| lanes[lane] + lanes[lane + 4]);
            let gain = node.gain(n_rows, weight, (half[0] + half[2]) + (half[1] + half[3]));
            best = std::hint::select_unpredictable(gain > to_beat, place, best);
            to_beat = if gain > to_beat { gain * MARGIN } else { to_beat };
        }
        let best_gain = to_beat / MARGIN;
        match occupied[best..] {
            [below, above, ..] if below.max(above) != MISSING => {
                (below.midpoint(above - 1), best_gain)
            }
            _ => (Rule::ONLY_MISSING, best_gain),
        }
    }
}
