//! A borrowed table of numbers.

use crate::simd::prefetch;

/// The element types of a [`Table`]: `f32`, `f64` and `u8`.
pub trait Value: sealed::Sealed + bytemuck::Pod + Into<f64> + Send + Sync {}

impl<T: sealed::Sealed + bytemuck::Pod + Into<f64> + Send + Sync> Value for T {}

mod sealed {
    /// The kernels tell these types apart by their size.
    pub trait Sealed {}
    impl Sealed for f32 {}
    impl Sealed for f64 {}
    impl Sealed for u8 {}
}

/// Rows by columns, stored either way round. NaN marks a missing value.
#[derive(Clone, Copy, Debug)]
pub struct Table<'a, T> {
    pub(crate) values: &'a [T],
    pub(crate) n_rows: usize,
    pub(crate) n_columns: usize,
    pub(crate) row_step: usize,
    pub(crate) column_step: usize,
}

impl<'a, T: Value> Table<'a, T> {
    /// A table stored one row after another.
    ///
    /// # Panics
    /// If the values do not fill whole rows.
    pub fn by_rows(values: &'a [T], n_columns: usize) -> Self {
        let n_rows = values.len().checked_div(n_columns).unwrap_or(0);
        assert_eq!(n_rows * n_columns, values.len(), "the values must fill the table");
        Self { values, n_rows, n_columns, row_step: n_columns, column_step: 1 }
    }

    /// A table stored one column after another.
    ///
    /// # Panics
    /// If the values do not fill whole columns.
    pub fn by_columns(values: &'a [T], n_rows: usize) -> Self {
        let n_columns = Self::by_rows(values, n_rows).n_rows;
        Self { values, n_rows, n_columns, row_step: 1, column_step: n_rows }
    }

    /// Fills `out` with a column's values from `first_row` on.
    #[inline(always)]
    pub(crate) fn read_column(&self, first_row: usize, column: usize, out: &mut [T]) {
        if self.row_step == 1 {
            let values = &self.values[first_row + column * self.column_step..];
            return out.copy_from_slice(&values[..out.len()]);
        }
        assert!(column < self.row_step);
        let rows = &self.values[first_row * self.row_step..][..out.len() * self.row_step];
        // Each column asks for its share of the rows that come next.
        let next = rows.as_ptr_range().end.wrapping_add(column * out.len());
        (0..out.len()).step_by(64 / size_of::<T>()).for_each(|at| prefetch(next.wrapping_add(at)));
        out.iter_mut()
            .zip(rows.chunks_exact(self.row_step))
            .for_each(|(out, it)| *out = it[column]);
    }

    #[inline(always)]
    pub(crate) fn get(&self, row: usize, column: usize) -> f64 {
        self.values[row * self.row_step + column * self.column_step].into()
    }
}
