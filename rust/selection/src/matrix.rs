//! A table stored row after row.

use borsh::{BorshDeserialize, BorshSerialize};

/// Rows of equal width, which may be zero.
#[derive(Clone, Debug, PartialEq, BorshSerialize, BorshDeserialize)]
pub struct Matrix<T> {
    height: u32,
    width: u32,
    values: Vec<T>,
}

impl<T: Copy> Matrix<T> {
    /// # Panics
    /// If the values do not fill the table.
    pub fn new(height: usize, width: usize, values: Vec<T>) -> Self {
        let matrix = Self { height: height as u32, width: width as u32, values };
        assert!(matrix.is(height, width), "the values must fill the table");
        matrix
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.height as usize
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width as usize
    }

    /// One row.
    pub fn row(&self, row: usize) -> &[T] {
        &self.values[row * self.width()..][..self.width()]
    }

    /// All values, row after row.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// Whether the table has this shape and is whole, which a stored one need not be.
    pub(crate) fn is(&self, height: usize, width: usize) -> bool {
        (self.height(), self.width()) == (height, width)
            && height.checked_mul(width) == Some(self.values.len())
    }

    pub(crate) fn row_mut(&mut self, row: usize) -> &mut [T] {
        let width = self.width();
        &mut self.values[row * width..][..width]
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = &[T]> + Clone {
        (0..self.height()).map(|row| self.row(row))
    }

    pub(crate) fn column(&self, column: usize) -> impl Iterator<Item = T> + Clone {
        self.values.iter().skip(column).step_by(self.width()).copied()
    }

    pub(crate) fn map<U: Copy>(&self, change: impl Fn(T) -> U) -> Matrix<U> {
        let values = self.values.iter().map(|&value| change(value)).collect();
        Matrix { height: self.height, width: self.width, values }
    }

    pub(crate) fn take(&self, rows: &[usize]) -> Self {
        let mut values = Vec::with_capacity(rows.len() * self.width());
        rows.iter().for_each(|&row| values.extend_from_slice(self.row(row)));
        Self::new(rows.len(), self.width(), values)
    }
}

impl Matrix<f32> {
    /// Adds `weight` times a row to `sums`.
    #[inline]
    pub(crate) fn add_row(&self, row: usize, weight: f32, sums: &mut [f32]) {
        sums.iter_mut().zip(self.row(row)).for_each(|(sum, value)| *sum += weight * value);
    }

    pub(crate) fn column_means(&self) -> Vec<f32> {
        let mean = |column| self.column(column).map(f64::from).sum::<f64>() / self.height as f64;
        (0..self.width()).map(|column| mean(column) as f32).collect()
    }
}

/// The place of the least value; the first in a tie.
pub(crate) fn least(values: &[f32]) -> usize {
    (1..values.len()).fold(0, |best, at| if values[at] < values[best] { at } else { best })
}

/// At most `most` of the numbers below `count`, evenly spaced.
pub(crate) fn spaced(count: usize, most: usize) -> Vec<usize> {
    let kept = count.min(most);
    (0..kept).map(|index| index * count / kept).collect()
}

/// The sum of the values, and of their squares.
pub(crate) fn moments(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((0.0, 0.0), |(sum, squares), value| (sum + value, squares + value * value))
}

/// Independent sums that the compiler keeps in vectors.
pub(crate) const LANES: usize = 16;

pub(crate) fn dot(left: &[f32], right: &[f32]) -> f32 {
    let ((left, left_rest), (right, right_rest)) = (left.as_chunks(), right.as_chunks());
    let mut sums = [0.0; LANES];
    for (left, right) in left.iter().zip(right) {
        let (left, right): (&[f32; LANES], &[f32; LANES]) = (left, right);
        sums = std::array::from_fn(|lane| sums[lane] + left[lane] * right[lane]);
    }
    total(sums) + left_rest.iter().zip(right_rest).map(|(a, b)| a * b).sum::<f32>()
}

/// Adds in a tree, since a chain of sixteen additions would take longer than a short `dot`.
#[inline(always)]
pub(crate) fn total(sums: [f32; LANES]) -> f32 {
    let four: [f32; 4] =
        std::array::from_fn(|at| (sums[at] + sums[at + 4]) + (sums[at + 8] + sums[at + 12]));
    (four[0] + four[2]) + (four[1] + four[3])
}
