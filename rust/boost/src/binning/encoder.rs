//! Binning many rows at once.

use super::{Bins, MISSING};
use crate::weighted::key;
use crate::{Table, Value};

/// Searches in flight. Each step waits for the last, so a lone search leaves the CPU idle.
const ABREAST: usize = 8;

/// The rows that are binned in all columns before moving on, so that they stay in the cache.
const TILE_ROWS: usize = 64;

/// A column's edges as a complete binary search tree: node `i` leads to `2i` and `2i + 1`.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub(super) struct SearchTree {
    /// The edges rounded down, which a single-precision value exceeds just when it does the edge.
    pub singles: [f32; 256],
    /// The exact edges, as [`rank`]s.
    ranks: [u64; 256],
    pub depth: u32,
}

impl SearchTree {
    fn new(edges: &[f64]) -> Self {
        let depth = (edges.len() + 1).next_power_of_two().ilog2();
        let mut doubles = [f64::INFINITY; 256];
        for (place, &edge) in (1usize..).zip(edges) {
            doubles[((1 << depth) + place) >> (place.trailing_zeros() + 1)] = edge;
        }
        let round_down = |edge: f64| match edge as f32 {
            nearest if f64::from(nearest) > edge => nearest.next_down(),
            nearest => nearest,
        };
        Self { singles: doubles.map(round_down), ranks: doubles.map(rank), depth }
    }

    #[inline(always)]
    fn search(&self, values: [f64; ABREAST]) -> [u8; ABREAST] {
        let (mut nodes, ranks) = ([1usize; ABREAST], values.map(rank));
        for _ in 0..self.depth {
            for (node, rank) in nodes.iter_mut().zip(ranks) {
                *node = 2 * *node + usize::from(self.ranks[*node % 256] < rank);
            }
        }
        let bin = |lane: usize| (nodes[lane] - (1 << self.depth)) as u8;
        std::array::from_fn(|lane| if values[lane].is_nan() { MISSING } else { bin(lane) })
    }
}

/// Orders as the numbers do. Comparing unsigned integers makes a step two instructions.
#[inline(always)]
fn rank(value: f64) -> u64 {
    // Adding zero turns minus zero into zero.
    key(value + 0.0) as u64 ^ (1 << 63)
}

#[derive(Clone, Debug)]
pub(crate) struct Encoder {
    /// `None` for a categorical column.
    pub(super) trees: Vec<Option<Box<SearchTree>>>,
}

impl Encoder {
    pub fn new(bins: &[Bins]) -> Self {
        let tree = |bins: &Bins| match bins {
            Bins::Numbers { edges, .. } => Some(Box::new(SearchTree::new(edges))),
            Bins::Categories => None,
        };
        Self { trees: bins.iter().map(tree).collect() }
    }

    /// Fills each of the equally long `columns` with the bins of the rows from `first_row` on.
    pub fn encode<T: Value>(&self, table: Table<T>, first_row: usize, columns: &mut [&mut [u8]]) {
        let n_rows = columns[0].len();
        for start in (0..n_rows).step_by(TILE_ROWS) {
            #[cfg(target_arch = "x86_64")]
            if start + TILE_ROWS <= n_rows
                && super::avx512::encode_tile(self, table, first_row + start, columns, start)
            {
                continue;
            }
            for (column, bins) in columns.iter_mut().enumerate() {
                let bins = &mut bins[start..n_rows.min(start + TILE_ROWS)];
                self.encode_column(table, first_row + start, column, bins);
            }
        }
    }

    pub(super) fn encode_column<T: Value>(
        &self,
        table: Table<T>,
        first_row: usize,
        column: usize,
        bins: &mut [u8],
    ) {
        let value = |row: usize| table.get(row.min(table.n_rows - 1), column);
        let Some(tree) = &self.trees[column] else {
            let rows = bins.iter_mut().zip(first_row..);
            return rows.for_each(|(bin, row)| *bin = Bins::Categories.bin(value(row)));
        };
        for (bins, row) in bins.chunks_mut(ABREAST).zip((first_row..).step_by(ABREAST)) {
            let found = tree.search(std::array::from_fn(|lane| value(row + lane)));
            match bins.first_chunk_mut() {
                Some(whole) => *whole = found,
                None => bins.copy_from_slice(&found[..bins.len()]),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    fn assert_binned_as_one_by_one<T: Value>(table: Table<T>, bins: &[Bins]) {
        let mut found = vec![0; table.values.len()];
        Encoder::new(bins).encode(table, 0, &mut Vec::from_iter(found.chunks_mut(table.n_rows)));
        for (index, &bin) in found.iter().enumerate() {
            let (row, column) = (index % table.n_rows, index / table.n_rows);
            assert_eq!(bin, bins[column].bin(table.get(row, column)));
        }
    }

    #[test]
    fn many_values_are_binned_as_one_is() {
        let mut random = Random::new(0);
        let odd = [f64::NAN, f64::INFINITY, -f64::INFINITY, 1e300, -1e300, 1e-300, -0.0, 0.0];
        let mut draw = || match random.below(4) {
            0 => odd[random.below(odd.len())],
            1 => 16_777_216.0 + random.below(9) as f64,
            2 => random.below(300) as f64,
            _ => random.unit() - 0.5,
        };
        let values: Vec<f64> = (0..37 * 200).map(|_| draw()).collect();
        let mut bins: Vec<Bins> =
            (0..37).map(|at| Bins::from_values(values.clone(), 255.min(2 + at * at / 4))).collect();
        bins[20] = Bins::Categories;
        let singles: Vec<f32> = values.iter().map(|&value| value as f32).collect();
        assert_binned_as_one_by_one(Table::by_rows(&values, 1), &bins[36..]);
        assert_binned_as_one_by_one(Table::by_rows(&values, 37), &bins);
        assert_binned_as_one_by_one(Table::by_columns(&values, 200), &bins);
        assert_binned_as_one_by_one(Table::by_rows(&singles, 37), &bins);
        assert_binned_as_one_by_one(Table::by_columns(&singles, 200), &bins);
    }
}
