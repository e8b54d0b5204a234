//! Sending the rows of a shard to the daughters of their leaf.

use std::ops::Range;

#[cfg(target_arch = "x86_64")]
use super::sides::head_start;
use crate::Binned;
use crate::tree::{Rule, Split};

/// Rows of a shard, ordered so that each leaf is a range of them.
#[derive(Default)]
pub(super) struct Partition {
    pub order: Vec<u16>,
    pub leaves: Vec<Range<usize>>,
    pub spare: Vec<u16>,
    /// Room for a bit for each of the shard's rows.
    marks: Vec<u64>,
}

impl Partition {
    pub fn leaf(&self, leaf: usize) -> &[u16] {
        &self.order[self.leaves[leaf].clone()]
    }

    /// Applies those of a tree's splits that are new to it.
    pub fn follow(&mut self, splits: &[Split], data: &Binned, rows: Range<usize>) {
        let spare = &mut self.spare;
        for Split { leaf, column, rule } in &splits[self.leaves.len() - 1..] {
            let range = &mut self.leaves[*leaf as usize];
            let (order, bins) =
                (&mut self.order[range.clone()], &data.column(*column as usize)[rows.clone()]);
            spare.resize(spare.len().max(order.len()), 0);
            let n_right = match rule {
                &Rule::Above { cut, missing_left } => {
                    let (shift, limit) = Rule::comparison(cut, missing_left);
                    let start = head_start(order, spare, bins, (shift, limit), &mut self.marks);
                    send_right(order, spare, start, |row| bins[row].wrapping_add(shift) > limit)
                }
                Rule::Among(set) => send_right(order, spare, (0, 0), |row| set.contains(bins[row])),
            };
            let right = range.end - n_right..range.end;
            range.end = right.start;
            self.leaves.push(right);
        }
    }
}

/// Moves the rows that go right to the end, keeping the order on each side, and counts them.
///
/// The first `done` rows are dealt with already, and `n_right` of them wait in `spare`.
pub(super) fn send_right(
    order: &mut [u16],
    spare: &mut [u16],
    start: (usize, usize),
    goes_right: impl Fn(usize) -> bool,
) -> usize {
    #[cfg(target_arch = "x86_64")]
    let start = match crate::simd::level() >= crate::simd::Level::Avx2 {
        // SAFETY: the level says that the CPU has the features.
        true => unsafe { super::sides::by_test(order, spare, start, &goes_right) },
        false => start,
    };
    let (done, mut n_right) = start;
    for index in done..order.len() {
        let row = order[index];
        (order[index - n_right], spare[n_right]) = (row, row);
        n_right += usize::from(goes_right(row.into()));
    }
    let n_left = order.len() - n_right;
    order[n_left..].copy_from_slice(&spare[..n_right]);
    n_right
}

/// Deals with as many rows as fill whole vectors, if the CPU allows; see [`send_right`].
#[cfg(not(target_arch = "x86_64"))]
fn head_start(
    _: &mut [u16],
    _: &mut [u16],
    _: &[u8],
    _: (u8, u8),
    _: &mut Vec<u64>,
) -> (usize, usize) {
    (0, 0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Table;
    use crate::random::Random;

    #[test]
    fn dense_sparse_and_uneven_leaves_are_split_in_order() {
        const ROWS: usize = 20_011;
        let mut random = Random::new(0);
        let values = Vec::from_iter((0..ROWS).map(|_| (random.below(12) as f64 - 1.0).sqrt()));
        let data = Binned::new(Table::by_rows(&values, 1), &Default::default(), None).unwrap();
        for (one_in, missing_left) in [(1, true), (3, false), (25, true), (90, false)] {
            let is_kept = |row: &u16| !(5000..9000).contains(row) && random.below(one_in) == 0;
            let order = Vec::from_iter((0..ROWS as u16).filter(is_kept));
            let rule = Rule::Above { cut: 4, missing_left };
            let is_right = |row: &u16| rule.goes_right(data.column(0)[usize::from(*row)]);
            let (right, left): (Vec<u16>, Vec<u16>) = order.iter().copied().partition(is_right);
            let leaves = Vec::from_iter(std::iter::once(0..order.len()));
            let mut partition = Partition { order, leaves, ..Partition::default() };
            partition.follow(&[Split { leaf: 0, column: 0, rule }], &data, 0..ROWS);
            assert_eq!([partition.leaf(0), partition.leaf(1)], [left, right]);
        }
    }
}
