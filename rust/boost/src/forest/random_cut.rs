//! One random cut in each tried column, sixteen columns judged at a time.

use super::by_rows::ByRows;
use super::grower::Span;
use super::node::{BLOCK, Cut, Node};
use crate::binning::Bins;
use crate::random::Random;
use crate::tree::Rule;

const LANES: usize = 16;
type Lanes = [f32; LANES];

/// Rows whose sides are worked out before any is added up, few enough to stay in the cache.
const TILE_ROWS: usize = 128;

/// The steps of a [`Ruler`].
const MARKS: usize = 512;

/// A node that spans fewer marks draws among its bins instead.
const LEAST_MARKS: u16 = 4;

/// A column's range of values in even steps, so that a uniform value is drawn without a search.
pub(super) struct Ruler {
    /// The mark at the centre of each bin.
    marks: [u16; 256],
    /// The last bin whose centre is not past each mark.
    bins: [u8; MARKS],
}

impl Ruler {
    pub fn new(bins: &Bins) -> Self {
        let mut ruler = Self { marks: [0; 256], bins: [0; MARKS] };
        let Bins::Numbers { edges, range: [least, most] } = bins else { return ruler };
        let share = |value: f64| ((value - least) / (most - least)).clamp(0.0, 1.0);
        let (mut below, mut start) = (0.0, 0);
        for (bin, above) in edges.iter().map(|&edge| share(edge)).chain([1.0]).enumerate() {
            let mark = (((below + above) / 2.0 * MARKS as f64) as usize).max(start);
            ruler.bins[start..mark].fill(bin.saturating_sub(1) as u8);
            (ruler.marks[bin], below, start) = (mark as u16, above, mark);
        }
        ruler
    }
}

/// A cut that leaves rows on both sides, in a column that varies, and any missing values' side.
#[inline(always)]
pub(super) fn draw(ruler: Option<&Ruler>, span: Span, random: &mut Random) -> (u8, Option<bool>) {
    let Span { low, high, has_missing } = span;
    let missing_left = has_missing.then(|| random.below(2) == 0);
    let n_cuts = usize::from(high - low);
    if has_missing && random.below(n_cuts.min(8) + 1) == 0 {
        return (Rule::ONLY_MISSING, Some(false));
    }
    let ends = ruler.map(|it| (it, it.marks[usize::from(low)], it.marks[usize::from(high)]));
    let cut = match ends {
        Some((ruler, first, last)) if last - first >= LEAST_MARKS => {
            ruler.bins[usize::from(first) + random.below((last - first).into())]
        }
        _ => low + random.below(n_cuts) as u8,
    };
    (cut, missing_left)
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
            for (side, bins) in self.sides.iter_mut().zip(&self.bins[..rows.len()]) {
                for lane in 0..LANES {
                    let goes_right = bins[lane].wrapping_add(shifts[lane]) > limits[lane];
                    side[lane] = if goes_right { 1.0 } else { 0.0 };
                }
            }
            [counts, weights] = add_sides([counts, weights], &self.sides, row_weights);
            let deviations = &node.deviations[first * n_blocks..][..rows.len() * n_blocks];
            let sums = self.sums.as_flattened_mut().as_chunks_mut::<4>().0;
            for (index, stored) in sums[..node.n_outputs.div_ceil(4)].iter_mut().enumerate() {
                // Four named sums stay in registers; in a loop they become gathers and scatters.
                let [mut a, mut b, mut c, mut d] = *stored;
                for (side, blocks) in self.sides.iter().zip(deviations.chunks_exact(n_blocks)) {
                    let four = blocks.as_flattened().as_chunks::<4>().0[index];
                    for lane in 0..LANES {
                        a[lane] += side[lane] * four[0];
                        b[lane] += side[lane] * four[1];
                        c[lane] += side[lane] * four[2];
                        d[lane] += side[lane] * four[3];
                    }
                }
                *stored = [a, b, c, d];
            }
        }
        let mut squares = [0.0; LANES];
        for sum in &self.sums.as_flattened()[..node.n_outputs] {
            squares = std::array::from_fn(|lane| squares[lane] + sum[lane] * sum[lane]);
        }
        std::array::from_fn(|lane| node.gain(counts[lane], weights[lane], squares[lane]))
    }
}

#[inline(always)]
fn add_sides([mut counts, mut total]: [Lanes; 2], sides: &[Lanes], weights: &[f32]) -> [Lanes; 2] {
    for (side, weight) in sides.iter().zip(weights) {
        for lane in 0..LANES {
            counts[lane] += side[lane];
            total[lane] += side[lane] * weight;
        }
    }
    [counts, total]
}
