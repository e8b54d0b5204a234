//! A binned table laid out for trying many columns of few rows.

use rayon::prelude::*;

use super::Cuts;
use super::random_cut::Ruler;
use crate::Binned;

/// Columns in one vector.
pub(super) const STRIP: usize = 64;

/// The bins of a table with each row in one piece, padded to whole strips.
pub(crate) struct ByRows {
    pub(super) strips: Vec<[u8; STRIP]>,
    pub(super) per_row: usize,
    /// For each column, if cuts are drawn by value.
    pub(super) rulers: Vec<Ruler>,
}

impl ByRows {
    pub fn new(data: &Binned, cuts: Cuts) -> Self {
        let per_row = data.n_columns().div_ceil(STRIP);
        let mut strips = vec![[0; STRIP]; data.n_rows() * per_row];
        strips.par_chunks_mut(per_row * 1024).enumerate().for_each(|(task, strips)| {
            for column in 0..data.n_columns() {
                let bins = &data.column(column)[task * 1024..];
                for (row, &bin) in strips.chunks_exact_mut(per_row).zip(bins) {
                    row.as_flattened_mut()[column] = bin;
                }
            }
        });
        let rulers =
            data.bins.iter().filter(|_| cuts == Cuts::RandomValue).map(Ruler::new).collect();
        Self { strips, per_row, rulers }
    }

    /// Copies these columns of each of the rows.
    #[inline(always)]
    pub(super) fn pick(&self, rows: &[u32], columns: &[usize; 16], picked: &mut [[u8; 16]]) {
        #[cfg(target_arch = "x86_64")]
        if self.per_row <= 6 && crate::simd::level() == crate::simd::Level::Avx512 {
            // SAFETY: the level says that the CPU has the features.
            return unsafe { self.permute(rows, columns, picked) };
        }
        for (picked, &row) in picked.iter_mut().zip(rows) {
            let bins = self.strips[row as usize * self.per_row..][..self.per_row].as_flattened();
            picked.iter_mut().zip(columns).for_each(|(bin, &column)| *bin = bins[column]);
        }
    }
}

#[cfg(target_arch = "x86_64")]
impl ByRows {
    /// One permutation per strip takes all the wanted bytes that the strip has.
    #[target_feature(enable = "avx512bw,avx512vbmi")]
    fn permute(&self, rows: &[u32], columns: &[usize; 16], picked: &mut [[u8; 16]]) {
        use std::arch::x86_64::*;
        let spread = |bytes: [u8; 16]| _mm512_zextsi128_si512(bytemuck::must_cast(bytes));
        let places = spread(columns.map(|column| (column % STRIP) as u8));
        let strips = spread(columns.map(|column| (column / STRIP) as u8));
        for (picked, &row) in picked.iter_mut().zip(rows) {
            let (mut all, mut index) = (_mm512_setzero_si512(), _mm512_setzero_si512());
            for &strip in &self.strips[row as usize * self.per_row..][..self.per_row] {
                let is_here = _mm512_cmpeq_epi8_mask(strips, index);
                all =
                    _mm512_mask_permutexvar_epi8(all, is_here, places, bytemuck::must_cast(strip));
                index = _mm512_add_epi8(index, _mm512_set1_epi8(1));
            }
            *picked = bytemuck::must_cast(_mm512_castsi512_si128(all));
        }
    }
}
