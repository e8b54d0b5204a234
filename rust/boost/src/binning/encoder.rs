//! Binning many rows at once.

use super::Bins;
#[cfg(target_arch = "x86_64")]
use super::avx512::SearchTree;
use super::grid::{Grid, TILE_ROWS};
use crate::simd::vectorised;
use crate::{Table, Value};

/// Each column's edges, laid out for searching; `None` for a categorical column.
#[derive(Clone, Debug)]
pub(crate) struct Encoder {
    grids: Vec<Option<Box<Grid>>>,
    #[cfg(target_arch = "x86_64")]
    pub(super) trees: Vec<Option<Box<SearchTree>>>,
}

impl Encoder {
    pub fn new(bins: &[Bins]) -> Self {
        fn each<T>(bins: &[Bins], lay_out: fn(&[f64]) -> T) -> Vec<Option<Box<T>>> {
            let of_column = |bins: &Bins| match bins {
                Bins::Numbers { edges, .. } => Some(Box::new(lay_out(edges))),
                Bins::Categories => None,
            };
            bins.iter().map(of_column).collect()
        }
        Self {
            grids: each(bins, Grid::new),
            #[cfg(target_arch = "x86_64")]
            trees: each(bins, SearchTree::new),
        }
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

    /// Bins up to a tile of rows.
    pub(super) fn encode_column<T: Value>(
        &self,
        table: Table<T>,
        first_row: usize,
        column: usize,
        bins: &mut [u8],
    ) {
        let mut values = [T::zeroed(); TILE_ROWS];
        table.read_column(first_row, column, &mut values[..bins.len()]);
        match &self.grids[column] {
            Some(grid) => bins.copy_from_slice(&vectorised!(grid.bins(&values))[..bins.len()]),
            None => bins
                .iter_mut()
                .zip(values)
                .for_each(|(bin, it)| *bin = Bins::Categories.bin(it.into())),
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
        for (column, shape) in [(1, f64::abs as fn(f64) -> f64), (2, f64::exp), (3, f64::fract)] {
            let shaped = values.iter().map(|&value| shape(value)).filter(|it| it.abs() < 1e9);
            bins[column] = Bins::from_values(shaped.collect(), 255);
        }
        for (column, scale) in [(4, 1e-45), (5, 1e45), (6, 0.0)] {
            let shaped =
                values.iter().map(|value| value.fract() * scale + 0.25 * f64::from(column == 6));
            bins[column] = Bins::from_values(shaped.collect(), 255);
        }
        let singles: Vec<f32> = values.iter().map(|&value| value as f32).collect();
        assert_binned_as_one_by_one(Table::by_rows(&values, 1), &bins[36..]);
        assert_binned_as_one_by_one(Table::by_rows(&values, 37), &bins);
        assert_binned_as_one_by_one(Table::by_columns(&values, 200), &bins);
        assert_binned_as_one_by_one(Table::by_rows(&singles, 37), &bins);
        assert_binned_as_one_by_one(Table::by_columns(&singles, 200), &bins);
    }
}
