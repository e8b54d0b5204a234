//! The summed cells in each bin of a group of columns.

use std::ops::Range;

use crate::binning::MISSING;
use crate::simd::{prefetch, prefetch_far, vectorised};

/// The most columns in a group. Their histograms fit in the first-level cache.
pub(super) const LANES: usize = 8;

/// How many rows ahead the bins are fetched.
const AHEAD: usize = 24;

/// The columns of each group, as even in number as can be.
pub(super) fn groups_of(n_columns: usize) -> impl ExactSizeIterator<Item = Range<usize>> {
    let count = n_columns.div_ceil(LANES);
    (0..count).map(move |group| group * n_columns / count..(group + 1) * n_columns / count)
}

/// Rows of one leaf in one shard.
#[derive(Clone, Copy)]
pub(super) struct Batch<'a> {
    /// Of all the shard's rows, in this group.
    pub bins: &'a [u8],
    /// Whether all of those are 0 or 1.
    pub is_binary: bool,
    pub rows: &'a [u16],
    /// One for each of `rows`.
    pub cells: &'a [i64],
    /// The next shard's bins. Fetching them in order meanwhile is far cheaper than waiting for
    /// them one by one later.
    pub upcoming: &'a [u8],
}

/// One bin of all the columns lies together, so that the search treats them as one vector.
#[repr(align(64))]
pub(super) struct Histogram<const W: usize>(pub [[[i64; W]; LANES]; 256]);

/// Methods that take `n_bins` touch only that many bins, and that of the missing values.
impl<const W: usize> Histogram<W> {
    pub fn new() -> Box<Self> {
        Box::new(Self([[[0; W]; LANES]; 256]))
    }

    pub fn clear(&mut self, n_bins: usize) {
        self.0[..n_bins].as_flattened_mut().as_flattened_mut().fill(0);
        self.0[usize::from(MISSING)] = [[0; W]; LANES];
    }

    pub fn add(&mut self, other: &Self, n_bins: usize) {
        self.combine(other, n_bins, i64::wrapping_add);
    }

    pub fn subtract(&mut self, other: &Self, n_bins: usize) {
        self.combine(other, n_bins, i64::wrapping_sub);
    }

    fn combine(&mut self, other: &Self, n_bins: usize, operation: impl Fn(i64, i64) -> i64) {
        for bins in [0..n_bins, usize::from(MISSING)..256] {
            let words = self.0[bins.clone()].as_flattened_mut().as_flattened_mut();
            let pairs = words.iter_mut().zip(other.0[bins].as_flattened().as_flattened());
            vectorised!(for (word, &other) in pairs {
                *word = operation(*word, other);
            });
        }
    }

    /// Adds each row's cell to its bin in each of the `width` columns.
    pub fn add_rows(&mut self, width: usize, batch: Batch) {
        match width {
            1 => self.add_rows_of::<1>(batch),
            2 => self.add_rows_of::<2>(batch),
            3 => self.add_rows_of::<3>(batch),
            4 => self.add_rows_of::<4>(batch),
            5 => self.add_rows_of::<5>(batch),
            6 => self.add_rows_of::<6>(batch),
            7 => self.add_rows_of::<7>(batch),
            _ => self.add_rows_of::<8>(batch),
        }
    }

    /// With only two bins the sums stay in registers, and a row is one masked addition.
    #[inline(always)]
    fn add_binary_rows<const N: usize>(
        &mut self,
        bins: &[[u8; N]],
        rows: &[u16],
        cells: &[[i64; W]],
    ) {
        for word in 0..W {
            let (mut ones, mut total) = ([0i64; LANES], 0i64);
            for (&row, cell) in rows.iter().zip(cells) {
                let row = usize::from(row);
                // Reading on into the next row fills the vector; those lanes are not used.
                let flags: [u8; LANES] = match bins.as_flattened()[row * N..].first_chunk() {
                    Some(&flags) => flags,
                    None => std::array::from_fn(|lane| bins[row][lane % N]),
                };
                let flags = u64::from_le_bytes(flags);
                for (lane, one) in ones.iter_mut().enumerate() {
                    *one = one.wrapping_add(if flags & (1 << (8 * lane)) != 0 {
                        cell[word]
                    } else {
                        0
                    });
                }
                total = total.wrapping_add(cell[word]);
            }
            for (lane, &ones) in std::hint::black_box(&ones)[..N].iter().enumerate() {
                self.0[0][lane][word] += total - ones;
                self.0[1][lane][word] += ones;
            }
        }
    }

    #[inline(never)]
    fn add_rows_of<const N: usize>(
        &mut self,
        Batch { bins, is_binary, rows, cells, upcoming }: Batch,
    ) {
        let cells: &[[i64; W]] = &cells.as_chunks().0[..rows.len()];
        let bins: &[[u8; N]] = bins.as_chunks().0;
        if is_binary {
            return vectorised!(self.add_binary_rows(bins, rows, cells));
        }
        let mut add = |bins: &[u8; N], cell: [i64; W]| {
            for (lane, &bin) in bins.iter().enumerate() {
                let sum = &mut self.0[usize::from(bin)][lane];
                *sum = std::array::from_fn(|word| sum[word].wrapping_add(cell[word]));
            }
        };
        if rows.len() == bins.len() {
            return bins.iter().zip(cells).for_each(|(bins, &cell)| add(bins, cell));
        }
        let later = rows.get(AHEAD..).unwrap_or_default();
        let (mut far, step) = (upcoming.as_ptr(), upcoming.len() / later.len().max(1));
        for ((&row, &cell), &later) in rows.iter().zip(cells).zip(later) {
            prefetch(bins.as_ptr().wrapping_add(later.into()));
            prefetch_far(far);
            far = far.wrapping_add(step);
            add(&bins[usize::from(row)], cell);
        }
        for (&row, &cell) in rows.iter().zip(cells).skip(later.len()) {
            add(&bins[usize::from(row)], cell);
        }
    }
}
