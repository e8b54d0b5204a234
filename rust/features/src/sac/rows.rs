//! Full arc consistency for a table of any arity, by bitsets over its rows.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::store::{Outcome, Stop, Store};
use super::tuples::{ANY, Tuples};
use crate::random::mix;

/// A longer table of conflicts is not searched for its tolerances.
const MOST_ROWS_SEARCHED: usize = 4096;

/// Working memory.
#[derive(Default)]
pub struct Buffers {
    /// The number of ranks left in each column.
    sizes: Vec<u64>,
    /// The rows whose ranks are all left.
    live: Vec<u64>,
    matched: Vec<u64>,
    kept: Vec<u64>,
}

/// For each rank of each column, the bitset of the rows that match it.
pub struct Rows {
    matching: Vec<u64>,
    /// The words of each bitset outside which it is zero. Sorted rows make many of these short.
    spans: Vec<Range<u32>>,
    /// Where each column's ranks start, and lastly their number.
    starts: Vec<usize>,
    n_rows: usize,
    supports: bool,
    has_wildcards: bool,
    /// For each column, a bound on its ranks that conflict with one tuple of the others.
    pub tolerances: Vec<u32>,
}

impl Rows {
    pub fn new(tuples: &Tuples) -> Self {
        let Tuples { sizes, cells, supports } = tuples;
        let mut starts = vec![0];
        sizes.iter().for_each(|size| starts.push(starts[starts.len() - 1] + size));
        let n_rows = cells.len() / sizes.len();
        let width = n_rows.div_ceil(64);
        let mut matching = vec![0; starts[sizes.len()] * width];
        let mut spans = vec![0..0; starts[sizes.len()]];
        for (word, rows) in cells.chunks(64 * sizes.len()).enumerate() {
            let mut mark = |literal: usize, bits: u64| {
                matching[literal * width + word] |= bits;
                let span = &mut spans[literal];
                *span = if span.end == 0 { word as u32 } else { span.start }..word as u32 + 1;
            };
            for (column, literals) in starts.windows(2).enumerate() {
                let mut wild = 0;
                for (bit, row) in rows.chunks_exact(sizes.len()).enumerate() {
                    match row[column] {
                        ANY => wild |= 1 << bit,
                        rank => mark(literals[0] + rank as usize, 1 << bit),
                    }
                }
                if wild != 0 {
                    (literals[0]..literals[1]).for_each(|literal| mark(literal, wild));
                }
            }
        }
        let (has_wildcards, tolerances) = (cells.contains(&ANY), tolerances(tuples));
        Self { matching, spans, starts, n_rows, supports: *supports, has_wildcards, tolerances }
    }

    /// Removes every value that is in no allowed tuple, and returns how many are left in all.
    ///
    /// `settled` is what it last returned, if no domain has grown since.
    #[inline(always)]
    pub fn filter(
        &self,
        variables: &[u32],
        settled: Option<u64>,
        store: &mut Store,
        buffers: &mut Buffers,
    ) -> Result<u64, Stop> {
        buffers.sizes.clear();
        let (mut total, mut n_tolerant) = (0, 0);
        for (&variable, &tolerance) in variables.iter().zip(&self.tolerances) {
            let size = store.size(variable);
            store.work += store.scanning(variable) as u64;
            buffers.sizes.push(size);
            total += size;
            n_tolerant += usize::from(size > tolerance.into());
        }
        store.spend(4 + 2 * variables.len())?;
        // Any value of any column has a partner in a tolerant column other than its own.
        if n_tolerant >= 2 || settled == Some(total) {
            return Ok(total);
        }
        // Filtering passes over each domain a few times more.
        store.spend(variables.iter().map(|&variable| 4 * store.scanning(variable)).sum())?;
        if self.supports && (1..=64).contains(&self.n_rows) {
            self.filter_one_word(variables, store, buffers)?;
        } else {
            let words = self.find_live(variables, store, buffers);
            self.keep_supported(variables, words, store, buffers)?;
        }
        Ok(buffers.sizes.iter().sum())
    }

    /// The same filtering for up to 64 allowed rows, which most small constraints come to.
    #[inline(always)]
    fn filter_one_word(&self, variables: &[u32], store: &mut Store, it: &mut Buffers) -> Outcome {
        let mut live = !0;
        for (&variable, &start) in variables.iter().zip(&self.starts) {
            live &= store.ranks(variable).fold(0, |rows, rank| rows | self.matching[start + rank]);
        }
        if live == 0 {
            return Err(Stop::Failed);
        }
        for ((&variable, &start), size) in variables.iter().zip(&self.starts).zip(&mut it.sizes) {
            store.work += 2 + *size;
            if *size > 1 {
                let is_supported = |rank| self.matching[start + rank] & live != 0;
                *size = store.retain(variable, &mut it.kept, is_supported)?;
            }
        }
        Ok(())
    }

    /// The part within `words` of the rows that match a rank, and where that part lies.
    #[inline(always)]
    fn matching(&self, column: usize, rank: usize, words: &Range<usize>) -> (&[u64], Range<usize>) {
        let literal = self.starts[column] + rank;
        let first = words.start.max(self.spans[literal].start as usize);
        let within = first..words.end.min(self.spans[literal].end as usize).max(first);
        (&self.matching[literal * self.n_rows.div_ceil(64)..][within.clone()], within)
    }

    /// Finds the live rows, and returns the words that hold them.
    #[inline(always)]
    fn find_live(&self, variables: &[u32], store: &mut Store, it: &mut Buffers) -> Range<usize> {
        let Buffers { live, matched, sizes, .. } = it;
        live.clear();
        live.resize(self.n_rows / 64, !0);
        live.extend((!self.n_rows.is_multiple_of(64)).then(|| (1 << (self.n_rows % 64)) - 1));
        matched.resize(live.len(), 0);
        let (mut words, mut work) = (0..live.len(), 10);
        // Assigned columns go first: they cost least and rule out most.
        for assigned in [true, false] {
            for (column, &variable) in variables.iter().enumerate() {
                let size = sizes[column] as usize;
                let declared = self.starts[column + 1] - self.starts[column];
                if size == declared || (size == 1) != assigned {
                    continue;
                }
                if 2 * size > declared && !self.has_wildcards {
                    for rank in store.removed_ranks(variable, declared) {
                        let (rows, at) = self.matching(column, rank, &words);
                        live[at].iter_mut().zip(rows).for_each(|(live, rows)| *live &= !rows);
                        work += 3 + rows.len() / 8;
                    }
                } else {
                    matched[words.clone()].fill(0);
                    for rank in store.ranks(variable) {
                        let (rows, at) = self.matching(column, rank, &words);
                        matched[at].iter_mut().zip(rows).for_each(|(any, rows)| *any |= rows);
                        work += 3 + rows.len() / 8;
                    }
                    let pairs = live[words.clone()].iter_mut().zip(&matched[words.clone()]);
                    pairs.for_each(|(live, matched)| *live &= matched);
                }
                work += 4 + words.len() / 4;
                words.start += live[words.clone()].iter().take_while(|&&it| it == 0).count();
                words.end -= live[words.clone()].iter().rev().take_while(|&&it| it == 0).count();
            }
        }
        store.work += work as u64;
        words
    }

    #[inline(always)]
    fn keep_supported(
        &self,
        variables: &[u32],
        words: Range<usize>,
        store: &mut Store,
        Buffers { live, sizes, kept, .. }: &mut Buffers,
    ) -> Outcome {
        if words.is_empty() {
            return if self.supports { Err(Stop::Failed) } else { Ok(()) };
        }
        let tuples: u128 = sizes.iter().fold(1, |all, &size| all.saturating_mul(size.into()));
        let mut work = 0;
        for (column, (&variable, size)) in variables.iter().zip(sizes).enumerate() {
            if self.supports && *size > 1 {
                *size = store.retain(
                    variable,
                    kept,
                    #[inline(always)]
                    |rank| {
                        let (rows, at) = self.matching(column, rank, &words);
                        let first = rows.iter().zip(&live[at]).position(|(a, b)| a & b != 0);
                        work += 2 + first.unwrap_or(rows.len()) / 4;
                        first.is_some()
                    },
                )?;
            } else if !self.supports && tuples <= u128::from(*size) * self.n_rows as u128 {
                let tuples_per_rank = (tuples / u128::from(*size)) as u32;
                *size = store.retain(
                    variable,
                    kept,
                    #[inline(always)]
                    |rank| {
                        let (rows, at) = self.matching(column, rank, &words);
                        let conflicts = rows.iter().zip(&live[at]).map(|(a, b)| a & b);
                        work += 3 + rows.len() / 8;
                        conflicts.map(u64::count_ones).sum::<u32>() < tuples_per_rank
                    },
                )?;
            }
        }
        store.spend(work)
    }
}

/// Counts the conflicts that differ in only one column. A clash of hashes only loosens the bound.
fn tolerances(Tuples { sizes, cells, supports }: &Tuples) -> Vec<u32> {
    let rows = cells.chunks_exact(sizes.len());
    if *supports || rows.len() > MOST_ROWS_SEARCHED {
        return sizes.iter().map(|&size| size as u32).collect();
    }
    let hash = |column: usize, cell: u32| mix(column as u64, cell.into());
    let hash_of_row = |row: &[u32]| (0..row.len()).fold(0, |all, at| all ^ hash(at, row[at]));
    let hashes: Vec<u64> = rows.clone().map(hash_of_row).collect();
    let mut counts = FxHashMap::<u64, u32>::default();
    let tolerance = |column| {
        for (row, whole) in rows.clone().zip(&hashes) {
            *counts.entry(whole ^ hash(column, row[column])).or_default() += 1;
        }
        counts.drain().map(|(_, count)| count).max().unwrap_or(0)
    };
    (0..sizes.len()).map(tolerance).collect()
}
