//! Tables of tuples, sorted so that they can be searched as a trie.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;

use rustc_hash::FxBuildHasher;

/// Distinct tuples of one length, in lexicographic order.
#[derive(Debug, PartialEq, Eq)]
pub struct Table {
    digest: u64,
    arity: usize,
    has_wildcards: bool,
    cells: Box<[i64]>,
}

impl Table {
    /// The cell that matches any value.
    pub const ANY: i64 = i64::MIN;

    /// The table whose rows, in any order, lie end to end in `cells`.
    ///
    /// # Panics
    /// If `arity` is zero or does not divide the number of cells.
    pub fn new(arity: usize, mut cells: Vec<i64>) -> Self {
        assert!(arity > 0 && cells.len().is_multiple_of(arity), "ragged table");
        if !cells.chunks_exact(arity).is_sorted_by(|row, next| row < next) {
            let mut rows: Vec<_> = cells.chunks_exact(arity).collect();
            rows.sort_unstable();
            rows.dedup();
            cells = rows.concat();
        }
        Self {
            digest: FxBuildHasher.hash_one((arity, &cells)),
            arity,
            has_wildcards: cells.contains(&Self::ANY),
            cells: cells.into(),
        }
    }

    /// The length of a row.
    pub fn arity(&self) -> usize {
        self.arity
    }

    /// The rows.
    pub fn rows(&self) -> std::slice::ChunksExact<'_, i64> {
        self.cells.chunks_exact(self.arity)
    }

    /// Whether any cell is [`Table::ANY`], so that rows may overlap.
    pub fn has_wildcards(&self) -> bool {
        self.has_wildcards
    }

    /// Whether a row matches `tuple`.
    pub fn contains(&self, tuple: &[i64]) -> bool {
        if self.has_wildcards {
            return self.matches(0..self.rows().len(), 0, tuple);
        }
        let at = partition_point(0..self.rows().len(), |row| self.row(row) < tuple);
        at < self.rows().len() && self.row(at) == tuple
    }

    /// The rows that start with exactly `prefix`.
    pub(crate) fn starting_with(&self, prefix: &[i64]) -> impl Iterator<Item = &[i64]> {
        let first = partition_point(0..self.rows().len(), |row| self.row(row) < prefix);
        self.rows().skip(first).take_while(move |row| row.starts_with(prefix))
    }

    fn row(&self, row: usize) -> &[i64] {
        &self.cells[row * self.arity..][..self.arity]
    }

    /// Searches `rows`, which are equal before `column`.
    fn matches(&self, mut rows: Range<usize>, mut column: usize, tuple: &[i64]) -> bool {
        while !rows.is_empty() && column < self.arity {
            let cell = |row| self.cells[row * self.arity + column];
            let wild = rows.start..partition_point(rows.clone(), |row| cell(row) == Self::ANY);
            let first = partition_point(wild.end..rows.end, |row| cell(row) < tuple[column]);
            let equal = first..partition_point(first..rows.end, |row| cell(row) == tuple[column]);
            // Recursing only into the smaller part keeps the depth logarithmic.
            let (fewer, more) =
                if wild.len() < equal.len() { (wild, equal) } else { (equal, wild) };
            column += 1;
            if self.matches(fewer, column, tuple) {
                return true;
            }
            rows = more;
        }
        !rows.is_empty()
    }
}

impl Hash for Table {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.digest);
    }
}

fn partition_point(mut range: Range<usize>, is_before: impl Fn(usize) -> bool) -> usize {
    while !range.is_empty() {
        let middle = range.start.midpoint(range.end);
        range = if is_before(middle) { middle + 1..range.end } else { range.start..middle };
    }
    range.start
}
