//! One random cut in each tried column, sixteen columns judged at a time.

use super::Cuts;
use super::grower::{ByRows, Span};
use super::node::{BLOCK, Cut, Node};
use crate::binning::Bins;
use crate::random::Random;
use crate::tree::Rule;

const LANES: usize = 16;
type Lanes = [f32; LANES];

/// Rows whose sides are worked out before any is added up, few enough to stay in the cache.
const TILE_ROWS: usize = 128;

/// A cut that leaves rows on both sides, in a column that varies.
#[inline(always)]
pub(super) fn draw(column: usize, bins: &Bins, span: Span, cuts: Cuts, random: &mut Random) -> Cut {
    let Span { low, high, has_missing } = span;
    let missing_left = has_missing.then(|| random.below(2) == 0);
    let n_cuts = usize::from(high - low);
    if has_missing && random.below(n_cuts.min(8) + 1) == 0 {
        return Cut { column, cut: Rule::ONLY_MISSING, missing_left: Some(false), gain: 0.0 };
    }
    let offset = match bins {
        Bins::Numbers { edges, range } if cuts == Cuts::RandomValue && n_cuts > 1 => {
            let edge = |index: usize| edges.get(index).copied();
            let centre = |bin: usize| {
                let below = edge(bin.wrapping_sub(1)).unwrap_or(range[0]).max(range[0]);
                below / 2.0 + edge(bin).unwrap_or(range[1]) / 2.0
            };
            let share = random.unit();
            let value = centre(low.into()) * (1.0 - share) + centre(high.into()) * share;
            // The edge nearest to the value.
            let inner = &edges[usize::from(low)..usize::from(high)];
            let above = inner.partition_point(|&edge| edge < value).clamp(1, n_cuts - 1);
            above - usize::from(value - inner[above - 1] < inner[above] - value)
        }
        _ => random.below(n_cuts),
    };
    Cut { column, cut: low + offset as u8, missing_left, gain: 0.0 }
}

pub(super) struct Judge {
    bins: [[u8; LANES]; TILE_ROWS],
    /// One where the row goes right, else zero.
    sides: [Lanes; TILE_ROWS],
    sums: Vec<[Lanes; BLOCK]>,
}

impl Judge {
    pub fn new() -> Self {
        Self { bins: [[0; LANES]; TILE_ROWS], sides: [[0.0; LANES]; TILE_ROWS], sums: Vec::new() }
    }

    /// Fills in the gain of each cut.
    #[inline(always)]
    pub fn judge(&mut self, cuts: &mut [Cut], node: &Node, rows: &[u32], by_rows: &ByRows) {
        for cuts in cuts.chunks_mut(LANES) {
            let gains = self.gains(cuts, node, rows, by_rows);
            cuts.iter_mut().zip(gains).for_each(|(cut, gain)| cut.gain = gain);
        }
    }

    #[inline(always)]
    fn gains(&mut self, cuts: &[Cut], node: &Node, rows: &[u32], by_rows: &ByRows) -> Lanes {
        let (mut columns, mut shifts, mut limits) = ([0; LANES], [0; LANES], [0; LANES]);
        for (lane, cut) in cuts.iter().enumerate() {
            columns[lane] = cut.column;
            (shifts[lane], limits[lane]) =
                Rule::comparison(cut.cut, cut.missing_left == Some(true));
        }
        let n_blocks = node.n_blocks();
        self.sums.clear();
        self.sums.resize(n_blocks, [[0.0; LANES]; BLOCK]);
        let (mut counts, mut weights) = ([0.0; LANES], [0.0; LANES]);
        for (tile, rows) in rows.chunks(TILE_ROWS).enumerate() {
            by_rows.pick(rows, &columns, &mut self.bins);
            let first = tile * TILE_ROWS;
            let row_weights = &node.weights[first..][..rows.len()];
            for ((side, bins), weight) in self.sides.iter_mut().zip(&self.bins).zip(row_weights) {
                for lane in 0..LANES {
                    let goes_right = bins[lane].wrapping_add(shifts[lane]) > limits[lane];
                    side[lane] = if goes_right { 1.0 } else { 0.0 };
                    counts[lane] += side[lane];
                    weights[lane] += side[lane] * weight;
                }
            }
            let deviations = &node.deviations[first * n_blocks..][..rows.len() * n_blocks];
            for (index, stored) in self.sums.iter_mut().enumerate() {
                let mut sums = *stored;
                for (side, blocks) in self.sides.iter().zip(deviations.chunks_exact(n_blocks)) {
                    for (sum, deviation) in sums.iter_mut().zip(&blocks[index]) {
                        *sum = std::array::from_fn(|lane| sum[lane] + side[lane] * deviation);
                    }
                }
                *stored = sums;
            }
        }
        let mut squares = [0.0; LANES];
        for sum in &self.sums.as_flattened()[..node.n_outputs] {
            squares = std::array::from_fn(|lane| squares[lane] + sum[lane] * sum[lane]);
        }
        std::array::from_fn(|lane| node.gain(counts[lane], weights[lane], squares[lane]))
    }
}
