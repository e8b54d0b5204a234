//! Derivatives as fixed-point integers.
//!
//! A cell is one to three words that add up as plain integers:
//!
//! 0. the weighted gradient in the high bits, and the count of rows in the low bits;
//! 1. the weighted hessian, unless it is the same for all rows;
//! 2. the size of word 1, if some weights are negative.

use std::ops::Range;

use crate::error::require_finite;
use crate::loss::{Loss, State};
use crate::model::power_of_two_near;
use crate::simd::{shifted_to_float, to_float, to_integer, vectorised};
use crate::weighted::sum_in_lanes;
use crate::{Error, Result};

/// A cell padded to its greatest length.
pub(crate) type Sums = [i64; 3];

/// Any sum stays below 2^50 in size, so that it converts to a float exactly.
const SUM_BITS: u32 = 50;

/// Rows whose derivatives are worked out at a time, few enough to stay in the cache.
const TILE_ROWS: usize = 512;

/// Calls a function that is generic over the number of words in a cell.
macro_rules! with_words {
    ($words:expr, $($function:ident).+($($argument:expr),*)) => {
        match $words {
            1 => $($function).+::<1>($($argument),*),
            2 => $($function).+::<2>($($argument),*),
            _ => $($function).+::<3>($($argument),*),
        }
    };
}
pub(super) use with_words;

/// The summed sizes of the weighted derivatives, which bound the sum over any set of rows.
#[derive(Clone, Copy, Default)]
pub(super) struct Sizes {
    gradient: f64,
    hessian: f64,
}

impl Sizes {
    pub fn plus(self, other: Self) -> Self {
        Self { gradient: self.gradient + other.gradient, hessian: self.hessian + other.hessian }
    }

    /// Bounds that the next round's sizes will most likely keep to.
    pub fn with_room(self) -> Self {
        Self { gradient: 1.5 * self.gradient, hessian: 1.5 * self.hessian }
    }

    /// Whether these are bounds on `sizes` that waste few bits.
    pub fn suit(self, sizes: Self) -> bool {
        let suits = |bound: f64, size: f64| size <= bound && bound <= 2.0 * size;
        suits(self.gradient, sizes.gradient) && suits(self.hessian, sizes.hessian)
    }
}

/// What the integers of one tree stand for.
#[derive(Clone, Copy)]
pub(crate) struct Units {
    pub words: usize,
    pub(super) count_bits: u32,
    pub gradient: f64,
    pub hessian: f64,
}

impl Units {
    pub(super) fn new(words: usize, n_rows: usize, sizes: Sizes) -> Result<Self> {
        if !(sizes.gradient + sizes.hessian).is_finite() {
            return Err(Error::Invalid("the gradients are too large to add up".into()));
        }
        let count_bits = n_rows.ilog2() + 1;
        let unit = |size: f64, bits: u32| (size / (1u64 << bits) as f64).max(f64::MIN_POSITIVE);
        let gradient = unit(sizes.gradient, SUM_BITS.min(62 - count_bits));
        let hessian = power_of_two_near(unit(sizes.hessian, SUM_BITS - 1));
        Ok(Self { words, count_bits, gradient, hessian: if words == 1 { 1.0 } else { hessian } })
    }

    fn write<const W: usize>(self, gradients: &[f64], hessians: &[f64], cells: &mut [i64]) {
        let (per_gradient, per_hessian) = (1.0 / self.gradient, 1.0 / self.hessian);
        let pairs = cells.as_chunks_mut::<W>().0.iter_mut().zip(gradients.iter().zip(hessians));
        let count_bits = self.count_bits;
        vectorised!(for (cell, (gradient, hessian)) in pairs {
            let gradient = (to_integer(gradient * per_gradient) << count_bits) + 1;
            let hessian = to_integer(hessian * per_hessian);
            cell.copy_from_slice(&[gradient, hessian, hessian.wrapping_abs()][..W]);
        });
    }

    /// A cell's count, gradient, hessian and size of hessian, each in its unit.
    #[inline(always)]
    pub(super) fn read(&self, cell: &[i64]) -> [f64; 4] {
        let count = to_float(cell[0] & ((1 << self.count_bits) - 1));
        let hessian = cell.get(1).map_or(count, |&word| to_float(word));
        let size = cell.get(2).map_or(hessian, |&word| to_float(word));
        [count, shifted_to_float(cell[0], self.count_bits), hessian, size]
    }

    pub fn count(&self, sums: Sums) -> usize {
        (sums[0] & ((1 << self.count_bits) - 1)) as usize
    }

    /// The change of score that minimises the quadratic model of the loss plus the penalty.
    pub fn newton_step(&self, sums: Sums, l2: f64) -> f64 {
        let [_, gradient, hessian, _] = self.read(&sums[..self.words]);
        let curvature = hessian * self.hessian + l2;
        if hessian > 0.0 { -gradient * self.gradient / curvature } else { 0.0 }
    }

    /// How much a leaf's value counts beside those of the others; above zero.
    pub fn firmness(&self, sums: Sums) -> f64 {
        self.read(&sums[..self.words])[3].max(1.0)
    }

    /// The share of a leaf's own optimum that the penalty leaves.
    pub fn shrinkage(&self, sums: Sums, l2: f64) -> f64 {
        let hessian = self.read(&sums[..self.words])[2] * self.hessian;
        if l2 > 0.0 && hessian > 0.0 { hessian / (hessian + l2) } else { 1.0 }
    }
}

/// The weighted derivatives of one output.
#[derive(Clone, Copy)]
pub(super) struct Derivatives<'a> {
    pub loss: &'a dyn Loss,
    pub state: State<'a>,
    pub output: usize,
}

impl Derivatives<'_> {
    /// Returns the sizes of the rows' derivatives, and writes their cells if there are `units`.
    pub fn write(
        &self,
        rows: Range<usize>,
        units: Option<Units>,
        cells: &mut [i64],
    ) -> Result<Sizes> {
        let (start, mut sizes, mut fault) = (rows.start, Sizes::default(), None);
        let has_hessians = self.loss.has_curvature() || self.state.weights.is_some();
        self.for_tiles(rows, |first, gradients, hessians| {
            let size = |all| vectorised!(sum_in_lanes(all, all, |value, _| value.abs()));
            let hessian = if has_hessians { size(hessians) } else { 0.0 };
            sizes = sizes.plus(Sizes { gradient: size(gradients), hessian });
            if let Some(units) = units {
                let cells = &mut cells[(first - start) * units.words..];
                with_words!(units.words, units.write(gradients, hessians, cells));
            }
            if !(sizes.gradient + sizes.hessian).is_finite() && fault.is_none() {
                let checked = require_finite(gradients, "gradient", 1);
                if let Err(Error::NotFinite { what, row }) =
                    checked.and(require_finite(hessians, "hessian", 1))
                {
                    fault = Some(Error::NotFinite { what, row: first + row });
                }
            }
        });
        fault.map_or(Ok(sizes), Err)
    }

    fn for_tiles(&self, rows: Range<usize>, mut visit: impl FnMut(usize, &[f64], &[f64])) {
        let (mut gradients, mut hessians) = ([0.0; TILE_ROWS], [1.0; TILE_ROWS]);
        for first in rows.clone().step_by(TILE_ROWS) {
            let tile = first..rows.end.min(first + TILE_ROWS);
            let (gradients, hessians) = (&mut gradients[..tile.len()], &mut hessians[..tile.len()]);
            self.loss.derivatives(self.state.rows(self.output, tile.clone()), gradients, hessians);
            if let Some(weights) = self.state.weights {
                if !self.loss.has_curvature() {
                    hessians.fill(1.0);
                }
                for values in [&mut *gradients, &mut *hessians] {
                    let pairs = values.iter_mut().zip(&weights[tile.clone()]);
                    vectorised!(for (value, &weight) in pairs {
                        *value = if weight == 0.0 { 0.0 } else { *value * weight };
                    });
                }
            }
            visit(first, gradients, hessians);
        }
    }
}

pub(super) fn plus(first: Sums, second: Sums) -> Sums {
    std::array::from_fn(|word| first[word].wrapping_add(second[word]))
}

pub(super) fn minus(first: Sums, second: Sums) -> Sums {
    std::array::from_fn(|word| first[word].wrapping_sub(second[word]))
}

#[inline(always)]
pub(super) fn padded(cell: &[i64]) -> Sums {
    std::array::from_fn(|word| cell.get(word).copied().unwrap_or(0))
}
