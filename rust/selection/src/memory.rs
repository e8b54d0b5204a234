//! The training instances whose own runs a selector keeps.
//!
//! Trees, means and the presolver learn from all. Picks and schedules also look up the runs of
//! similar instances, for which a large even sample serves as well, and bounds the selector's size.

use crate::matrix::{Matrix, spaced};

const MOST_REMEMBERED: usize = 1 << 16;

/// With more instances than this, so many runs are averaged that a few bits of each are enough.
const MOST_EXACT: usize = 1 << 14;

/// The rows that are remembered, of `n_rows`. A selector numbers its instances in this order.
pub(crate) fn remembered(n_rows: usize) -> Vec<usize> {
    spaced(n_rows, MOST_REMEMBERED)
}

/// The remembered rows of a table of runs. A large one keeps `bits` of each, to compress better.
pub(crate) fn runs_of(table: &Matrix<f32>, bits: u32) -> Matrix<f32> {
    if table.height() <= MOST_EXACT {
        return table.clone();
    }
    let dropped = f32::MANTISSA_DIGITS - bits;
    let half = 1 << (dropped - 1);
    let rounded = |x: f32| f32::from_bits((x.to_bits() + half) >> dropped << dropped);
    table.take(&remembered(table.height())).map(rounded)
}

/// The values of these rows.
pub(crate) fn at_rows<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| values[row]).collect()
}
