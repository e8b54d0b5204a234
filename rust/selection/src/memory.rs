//! The training instances whose own runs a selector keeps.
//!
//! Trees, means and the presolver learn from all. Picks and schedules also look up the runs of
//! similar instances, for which an even sample serves as well, and bounds the selector's size.

use crate::matrix::spaced;

const MOST_REMEMBERED: usize = 1 << 14;

/// The rows that are remembered, of `n_rows`. A selector numbers its instances in this order.
pub(crate) fn remembered(n_rows: usize) -> Vec<usize> {
    spaced(n_rows, MOST_REMEMBERED)
}

/// The values of these rows.
pub(crate) fn at_rows<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| values[row]).collect()
}
