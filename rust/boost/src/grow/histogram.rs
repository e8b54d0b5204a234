//! The summed cells in each bin of a group of columns.

use std::ops::Range;

use crate::simd::{prefetch, vectorised};

/// The most columns in a group. Their histograms fit in the first-level cache.
pub(super) const LANES: usize = 8;

/// How many rows ahead the bins are fetched.
const AHEAD: usize = 24;

/// The columns of each group, as even in number as can be.
pub(super) fn groups_of(n_columns: usize) -> impl ExactSizeIterator<Item = Range<usize>> {
    let count = n_columns.div_ceil(LANES);
    (0..count).map(move |group| group * n_columns / count..(group + 1) * n_columns / count)
}

/// One bin of all the columns lies together, so that the search treats them as one vector.
#[repr(align(64))]
pub(super) struct Histogram<const W: usize>(pub [[[i64; W]; LANES]; 256]);

impl<const W: usize> Histogram<W> {
    pub fn new() -> Box<Self> {
        Box::new(Self([[[0; W]; LANES]; 256]))
    }

    pub fn clear(&mut self) {
        self.words_mut().fill(0);
    }

    /// Adds `cells[i]` to the first `width` columns' bins of `rows[i]`.
    pub fn add_rows(&mut self, width: usize, bins: &[[u8; LANES]], rows: &[u16], cells: &[i64]) {
        let cells = &cells.as_chunks().0[..rows.len()];
        match width {
            1 => self.add_rows_of::<1>(bins, rows, cells),
            2 => self.add_rows_of::<2>(bins, rows, cells),
            3 => self.add_rows_of::<3>(bins, rows, cells),
            4 => self.add_rows_of::<4>(bins, rows, cells),
            5 => self.add_rows_of::<5>(bins, rows, cells),
            6 => self.add_rows_of::<6>(bins, rows, cells),
            7 => self.add_rows_of::<7>(bins, rows, cells),
            _ => self.add_rows_of::<8>(bins, rows, cells),
        }
    }

    #[inline(never)]
    fn add_rows_of<const N: usize>(
        &mut self,
        bins: &[[u8; LANES]],
        rows: &[u16],
        cells: &[[i64; W]],
    ) {
        let mut add = |bins: &[u8; LANES], cell: [i64; W]| {
            for (lane, &bin) in bins[..N].iter().enumerate() {
                let sum = &mut self.0[usize::from(bin)][lane];
                *sum = std::array::from_fn(|word| sum[word].wrapping_add(cell[word]));
            }
        };
        if rows.len() == bins.len() {
            return bins.iter().zip(cells).for_each(|(bins, &cell)| add(bins, cell));
        }
        let later = rows.get(AHEAD..).unwrap_or_default();
        for ((&row, &cell), &later) in rows.iter().zip(cells).zip(later) {
            prefetch(bins.as_ptr().wrapping_add(later.into()));
            add(&bins[usize::from(row)], cell);
        }
        for (&row, &cell) in rows.iter().zip(cells).skip(later.len()) {
            add(&bins[usize::from(row)], cell);
        }
    }

    pub fn add(&mut self, other: &Self) {
        self.combine(other, i64::wrapping_add);
    }

    pub fn subtract(&mut self, other: &Self) {
        self.combine(other, i64::wrapping_sub);
    }

    fn combine(&mut self, other: &Self, operation: impl Fn(i64, i64) -> i64) {
        let pairs = self.words_mut().iter_mut().zip(other.0.as_flattened().as_flattened());
        vectorised!(for (word, &other) in pairs {
            *word = operation(*word, other);
        });
    }

    fn words_mut(&mut self) -> &mut [i64] {
        self.0.as_flattened_mut().as_flattened_mut()
    }
}
