//! Weighted means and quantiles, in parallel and by selection.

use rayon::prelude::*;

use crate::loss::{Rows, State};
use crate::random::Random;
use crate::simd::vectorised;

const LANES: usize = 8;

/// Above this many values, a sample first narrows down where a quantile lies.
const NARROW_ABOVE: usize = 2048;

/// A cumulative weight this close to the wanted one, as a share of the total, is a tie.
const TIE: f64 = 1e-12;

/// Values, and either their weights or none.
type Piece<'a> = (&'a [f64], &'a [f64]);

/// Numbers with weights, which may be negative as long as their sum is not.
pub struct Weighted<'a> {
    pieces: Vec<Piece<'a>>,
    /// If not empty, a piece stands for the distances of its values from these.
    origins: Vec<&'a [f64]>,
    len: usize,
}

/// The values from `low` to `high`, and the weight of those below and of all.
#[derive(Default)]
struct Stretch {
    values: Vec<f64>,
    weights: Vec<f64>,
    below: f64,
    total: f64,
}

impl<'a> Weighted<'a> {
    /// Without `weights`, all values count the same.
    pub fn new(values: &'a [f64], weights: Option<&'a [f64]>) -> Self {
        let mut weights = weights.unwrap_or_default().chunks(State::TASK_ROWS);
        let pieces = values.chunks(State::TASK_ROWS);
        Self::from_pieces(pieces.map(|values| (values, weights.next().unwrap_or_default())))
    }

    /// The absolute residuals of the rows, worked out piece by piece as they are needed.
    pub fn absolute_residuals(rows: Rows<'a>, weights: Option<&'a [f64]>) -> Self {
        Self {
            origins: rows.scores.chunks(State::TASK_ROWS).collect(),
            ..Self::new(rows.targets, weights)
        }
    }

    pub(crate) fn from_pieces(pieces: impl Iterator<Item = Piece<'a>>) -> Self {
        let pieces: Vec<Piece> = pieces.filter(|piece| !piece.0.is_empty()).collect();
        Self { len: pieces.iter().map(|piece| piece.0.len()).sum(), pieces, origins: Vec::new() }
    }

    /// The weighted mean; exact if all values are equal.
    pub fn mean(&self) -> f64 {
        let rough = self.mean_of(|value| value);
        rough + self.mean_of(|value| value - rough)
    }

    /// The weighted mean of `term(value)`.
    pub fn mean_of(&self, term: impl Fn(f64) -> f64 + Sync) -> f64 {
        let sums = self.map_pieces(|(values, weights)| {
            vectorised!(if weights.is_empty() {
                (sum_in_lanes(values, values, |value, _| term(value)), values.len() as f64)
            } else {
                let weighed =
                    |value, weight| if weight == 0.0 { 0.0 } else { weight * term(value) };
                (sum_in_lanes(values, weights, weighed), sum_in_lanes(weights, weights, |w, _| w))
            })
        });
        sums.iter().map(|sum| sum.0).sum::<f64>() / sums.iter().map(|sum| sum.1).sum::<f64>()
    }

    /// The value at which the cumulative weight passes `share` of the total.
    ///
    /// If it reaches that share exactly, the middle between that value and the next, so that
    /// a weight of two is the same as a repeated value. Zero if there are no values.
    pub fn quantile(&self, share: f64) -> f64 {
        self.quantile_after(share, 0.0, None)
    }

    /// As `quantile`, for values that follow a weight of `below` in a larger `total`.
    fn quantile_after(&self, share: f64, below: f64, total: Option<f64>) -> f64 {
        let narrow = |[low, high]: [f64; 2]| {
            let mut stretch = self.stretch(low, high);
            stretch.below += below;
            stretch.total = total.unwrap_or(stretch.total);
            stretch
        };
        if self.len > NARROW_ABOVE {
            let [low, high] = self.bracket(share, below, total);
            let stretch = narrow([low, high]);
            if stretch.holds(share) {
                if low == high {
                    return low;
                } else if stretch.values.len() > self.len / 2 {
                    return stretch.select(share);
                }
                let weights = Some(&stretch.weights[..]).filter(|weights| !weights.is_empty());
                let inner = Weighted::new(&stretch.values, weights);
                return inner.quantile_after(share, stretch.below, Some(stretch.total));
            }
        }
        narrow([f64::NEG_INFINITY, f64::INFINITY]).select(share)
    }

    /// Two values that most likely enclose the quantile.
    fn bracket(&self, share: f64, below: f64, total: Option<f64>) -> [f64; 2] {
        let count = (self.len.isqrt() * 3).min(2048);
        let mut sample = Stretch::default();
        let (mut piece, mut start) = (0, 0);
        for index in Random::new(0).spread(count, self.len) {
            while start + self.pieces[piece].0.len() <= index {
                (start, piece) = (start + self.pieces[piece].0.len(), piece + 1);
            }
            let (values, weights) = self.pieces[piece];
            let (value, origins) = (values[index - start], self.origins.get(piece));
            sample
                .values
                .push(origins.map_or(value, |origins| (value - origins[index - start]).abs()));
            sample.weights.extend(weights.get(index - start));
        }
        sample.total = sample.weight();
        let share = total.map_or(share, |total| {
            let own = self.pieces.iter().map(|&(values, weights)| weight_of(values, weights));
            (share * total - below) / own.sum::<f64>()
        });
        let squares: f64 = sample.weights.iter().map(|weight| weight * weight).sum();
        let squares = if sample.weights.is_empty() { count as f64 } else { squares };
        let margin = 1.5 * squares.sqrt() / sample.total;
        let end = |share: f64, otherwise: f64| {
            if share > 0.0 && share < 1.0 { sample.select(share) } else { otherwise }
        };
        [end(share - margin, f64::NEG_INFINITY), end(share + margin, f64::INFINITY)]
    }

    fn stretch(&self, low: f64, high: f64) -> Stretch {
        let parts = self.map_pieces(|piece| vectorised!(Stretch::of(piece, low, high)));
        let joined = parts.into_iter().reduce(|mut all, part| {
            all.values.extend(part.values);
            all.weights.extend(part.weights);
            Stretch { below: all.below + part.below, total: all.total + part.total, ..all }
        });
        joined.unwrap_or_default()
    }

    fn map_pieces<T: Send>(&self, map: impl Fn(Piece) -> T + Sync) -> Vec<T> {
        let map = |(index, &(values, weights)): (usize, &Piece)| {
            let Some(origins) = self.origins.get(index) else { return map((values, weights)) };
            let distances =
                values.iter().zip(*origins).map(|(value, origin)| (value - origin).abs());
            map((&Vec::from_iter(distances), weights))
        };
        if self.len < 4 * State::TASK_ROWS {
            return self.pieces.iter().enumerate().map(map).collect();
        }
        self.pieces.par_iter().with_max_len(4).enumerate().map(map).collect()
    }
}

impl Stretch {
    #[inline(always)]
    fn of((values, weights): Piece, low: f64, high: f64) -> Self {
        let mut stretch = Self { total: weight_of(values, weights), ..Self::default() };
        stretch.below = if weights.is_empty() {
            values.iter().filter(|&&value| value < low).count() as f64
        } else {
            sum_in_lanes(values, weights, |value, weight| if value < low { weight } else { 0.0 })
        };
        if weights.is_empty() && low == f64::NEG_INFINITY && high == f64::INFINITY {
            return Self { values: values.to_vec(), ..stretch };
        }
        stretch.values.reserve(values.len() / 6);
        for (word, chunk) in values.chunks(64).enumerate() {
            let mut inside = 0u64;
            for (bit, &value) in chunk.iter().enumerate() {
                inside |= u64::from((value >= low) & (value <= high)) << bit;
            }
            while inside != 0 {
                let index = 64 * word + inside.trailing_zeros() as usize;
                inside &= inside - 1;
                if weights.get(index) != Some(&0.0) {
                    stretch.values.push(values[index]);
                    stretch.weights.extend(weights.get(index));
                }
            }
        }
        stretch
    }

    fn weight(&self) -> f64 {
        weight_of(&self.values, &self.weights)
    }

    /// Whether the quantile, and any value that it ties with, is among these values.
    fn holds(&self, share: f64) -> bool {
        let (wanted, tie) = (share * self.total - self.below, TIE * self.total);
        wanted > tie && wanted + tie < self.weight()
    }

    fn select(&self, share: f64) -> f64 {
        let (wanted, tie) = (share * self.total - self.below, TIE * self.total);
        if self.weights.is_empty() {
            return select_by_count(self.values.iter().map(|&v| key(v)).collect(), wanted, tie);
        }
        let pairs = self.values.iter().zip(&self.weights);
        select_by_weight(&mut pairs.map(|(&v, &w)| (key(v), w)).collect::<Vec<_>>(), wanted, tie)
    }
}

fn select_by_count(mut keys: Vec<i64>, wanted: f64, tie: f64) -> f64 {
    let Some(last) = keys.len().checked_sub(1) else { return 0.0 };
    let rank = ((wanted + tie) as usize).min(last);
    let (before, &mut found, _) = keys.select_nth_unstable(rank);
    let is_tie = (wanted - rank as f64).abs() <= tie;
    let previous = if is_tie { before.iter().max() } else { None };
    value(found).midpoint(value(*previous.unwrap_or(&found)))
}

/// Halves the pairs until one is left, keeping the half in which the weight passes `wanted`.
fn select_by_weight(mut pairs: &mut [(i64, f64)], mut wanted: f64, tie: f64) -> f64 {
    while pairs.len() > 1 {
        let half = pairs.len() / 2;
        let found = pairs.select_nth_unstable_by_key(half, |pair| pair.0).1.0;
        let (lower, upper) = pairs.split_at_mut(half);
        let weight: f64 = lower.iter().map(|pair| pair.1).sum();
        if (weight - wanted).abs() <= tie {
            let previous = lower.iter().map(|pair| pair.0).max().unwrap_or(found);
            return value(found).midpoint(value(previous));
        }
        (pairs, wanted) = if weight > wanted { (lower, wanted) } else { (upper, wanted - weight) };
    }
    pairs.first().map_or(0.0, |pair| value(pair.0))
}

/// An integer that orders as the number does, and is faster to compare.
#[inline(always)]
pub(crate) fn key(value: f64) -> i64 {
    let bits = value.to_bits() as i64;
    bits ^ ((bits >> 63) & i64::MAX)
}

/// The inverse of [`key`].
#[inline(always)]
pub(crate) fn value(key: i64) -> f64 {
    f64::from_bits((key ^ ((key >> 63) & i64::MAX)) as u64)
}

#[inline(always)]
fn weight_of(values: &[f64], weights: &[f64]) -> f64 {
    if weights.is_empty() { values.len() as f64 } else { sum_in_lanes(weights, weights, |w, _| w) }
}

/// The sum of `term` over pairs, in a fixed order that vectorises.
#[inline(always)]
pub(crate) fn sum_in_lanes(first: &[f64], second: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    let (first, second) = (first.as_chunks::<LANES>(), second[..first.len()].as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (first, second) in first.0.iter().zip(second.0) {
        for lane in 0..LANES {
            sums[lane] += term(first[lane], second[lane]);
        }
    }
    let rest = first.1.iter().zip(second.1).map(|(&first, &second)| term(first, second));
    sums.into_iter().chain(rest).sum()
}
