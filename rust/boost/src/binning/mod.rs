//! Turning each value of a table into one byte, its bin.

#[cfg(target_arch = "x86_64")]
mod avx512;
mod edges;
mod encoder;
mod grid;
mod sort;
mod sparse;

use rayon::prelude::*;

pub(crate) use self::edges::{Bins, MISSING};
pub(crate) use self::encoder::Encoder;
pub use self::sparse::Sparse;
use crate::error::require;
use crate::random::Random;
use crate::simd::prefetch;
use crate::{Progress, Result, Table, Value};

/// The edges come from at most this many rows.
const SAMPLED_ROWS: usize = 1 << 17;

/// The most columns whose samples are drawn in one pass.
const MOST_ABREAST: usize = 8;

/// How many sampled rows ahead the values are fetched.
const ROWS_AHEAD: usize = 32;

/// The rows that one task encodes.
const TASK_ROWS: usize = 1 << 13;

/// How to bin a table.
#[derive(Clone, Debug)]
pub struct Binning {
    /// The most bins for a numeric column, from 2 to 255. Missing values get one more.
    pub max_bins: usize,
    /// The columns that hold category codes from 0 to 254. Any other value there is missing.
    pub categorical: Vec<usize>,
}

impl Default for Binning {
    fn default() -> Self {
        Self { max_bins: 255, categorical: Vec::new() }
    }
}

/// A table in bins, which any number of fits can share.
pub struct Binned {
    pub(crate) bins: Vec<Bins>,
    by_columns: Vec<u8>,
    n_rows: usize,
}

impl Binned {
    /// Bins `table`. Rows of weight zero have no say in where the edges lie.
    pub fn new<T: Value>(
        table: Table<T>,
        binning: &Binning,
        weights: Option<&[f64]>,
    ) -> Result<Self> {
        Self::new_watched(table, binning, weights, &Progress::default())
    }

    /// As [`new`](Self::new), but can be cancelled.
    pub fn new_watched<T: Value>(
        table: Table<T>,
        binning: &Binning,
        weights: Option<&[f64]>,
        progress: &Progress,
    ) -> Result<Self> {
        let Table { n_rows, n_columns, .. } = table;
        check(n_rows, n_columns, binning, weights)?;
        let bins = find_bins(table, binning, &sampled_rows(n_rows, weights), progress)?;
        let by_columns = encode_columns(table, &Encoder::new(&bins), progress)?;
        Ok(Self { bins, by_columns, n_rows })
    }

    /// Takes codes from 0 to 254 as their own bins, for callers with a scale of their own.
    pub fn from_codes(codes: Table<u8>) -> Result<Self> {
        check_size(codes.n_rows, codes.n_columns)?;
        require(!codes.values.contains(&MISSING), "a code must be below 255")?;
        let edges = (1..MISSING).map(|code| f64::from(code) - 0.5).collect();
        let bins = vec![Bins::Numbers { edges, range: [0.0, 254.0] }; codes.n_columns];
        let mut by_columns = Vec::with_capacity(codes.values.len());
        for column in 0..codes.n_columns {
            let all = codes.values[column * codes.column_step..].iter().step_by(codes.row_step);
            by_columns.extend(all.take(codes.n_rows));
        }
        Ok(Self { bins, by_columns, n_rows: codes.n_rows })
    }

    /// The number of rows.
    pub fn n_rows(&self) -> usize {
        self.n_rows
    }

    /// The number of columns.
    pub fn n_columns(&self) -> usize {
        self.bins.len()
    }

    #[inline(always)]
    pub(crate) fn column(&self, column: usize) -> &[u8] {
        &self.by_columns[column * self.n_rows..][..self.n_rows]
    }
}

fn check(
    n_rows: usize,
    n_columns: usize,
    binning: &Binning,
    weights: Option<&[f64]>,
) -> Result<()> {
    check_size(n_rows, n_columns)?;
    require((2..=255).contains(&binning.max_bins), "max_bins must be from 2 to 255")?;
    require(weights.is_none_or(|all| all.len() == n_rows), "every row needs one weight")?;
    let are_present = binning.categorical.iter().all(|&column| column < n_columns);
    require(are_present, "a categorical column is not in the table")
}

fn check_size(n_rows: usize, n_columns: usize) -> Result<()> {
    require(n_rows > 0 && n_columns > 0, "the table needs at least one row and one column")?;
    require(n_rows < 1 << 31, "the table must have fewer than 2^31 rows")
}

fn sampled_rows(n_rows: usize, weights: Option<&[f64]>) -> Vec<usize> {
    let draw = |len| Random::new(0).spread(SAMPLED_ROWS, len);
    let Some(weights) = weights else { return draw(n_rows).collect() };
    let counted: Vec<usize> = (0..n_rows).filter(|&row| weights[row] != 0.0).collect();
    draw(counted.len()).map(|index| counted[index]).collect()
}

fn find_bins<T: Value>(
    table: Table<T>,
    binning: &Binning,
    rows: &[usize],
    progress: &Progress,
) -> Result<Vec<Bins>> {
    // Neighbouring columns of a row share a cache line, so they are read together.
    let abreast = (table.n_columns / (4 * rayon::current_num_threads())).clamp(1, MOST_ABREAST);
    let bins_from = |first: usize| {
        let columns = first..table.n_columns.min(first + abreast);
        let mut samples = Vec::from_iter(columns.clone().map(|_| vec![0.0; rows.len()]));
        for (place, &row) in rows.iter().enumerate() {
            if let Some(&later) = rows.get(place + ROWS_AHEAD) {
                prefetch(&table.values[later * table.row_step + first * table.column_step]);
            }
            let pairs = samples.iter_mut().zip(columns.clone());
            pairs.for_each(|(sample, column)| sample[place] = table.get(row, column));
        }
        let bins_of = |(column, sample)| match binning.categorical.contains(&column) {
            true => Bins::Categories,
            false => Bins::from_values(sample, binning.max_bins),
        };
        progress.check().map(|()| Vec::from_iter(columns.zip(samples).map(bins_of)))
    };
    let firsts = (0..table.n_columns).into_par_iter().step_by(abreast);
    let per_task = TASK_ROWS.div_ceil(abreast * rows.len().max(1));
    let bins = firsts.with_min_len(per_task).with_max_len(per_task).map(bins_from);
    Ok(bins.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

fn encode_columns<T: Value>(
    table: Table<T>,
    encoder: &Encoder,
    progress: &Progress,
) -> Result<Vec<u8>> {
    let mut by_columns = vec![0; table.n_rows * table.n_columns];
    let mut tasks: Vec<Vec<&mut [u8]>> = Vec::new();
    tasks.resize_with(table.n_rows.div_ceil(TASK_ROWS), Vec::new);
    for column in by_columns.chunks_mut(table.n_rows) {
        for (task, piece) in tasks.iter_mut().zip(column.chunks_mut(TASK_ROWS)) {
            task.push(piece);
        }
    }
    tasks.into_par_iter().with_max_len(2).enumerate().try_for_each(|(task, mut pieces)| {
        encoder.encode(table, task * TASK_ROWS, &mut pieces);
        progress.check()
    })?;
    Ok(by_columns)
}
