//! Full arc consistency for constraints given by their tuples of ranks.

use super::store::{Outcome, Stop, Store};
use crate::bits::ones;

/// A cell that matches any rank.
pub const ANY: u32 = u32::MAX;

fn ranks(cell: u32, size: usize) -> std::ops::Range<usize> {
    if cell == ANY { 0..size } else { cell as usize..cell as usize + 1 }
}

/// Working memory.
#[derive(Default)]
pub struct Buffers {
    kept: Vec<u64>,
    /// The non-zero words of the bitset of rows that are still possible.
    live: Vec<(usize, u64)>,
    matched: Vec<u64>,
    sizes: Vec<u64>,
}

/// For each rank of either variable, the bitset of the other's ranks that go with it.
pub struct Matrix {
    partners: [Vec<u64>; 2],
    widths: [usize; 2],
}

impl Matrix {
    /// Unless the `pairs` are `supports`, they hold no [`ANY`].
    pub fn new(sizes: [usize; 2], pairs: &[[u32; 2]], supports: bool) -> Self {
        let widths = [sizes[1].div_ceil(64), sizes[0].div_ceil(64)];
        let mut partners = [0, 1].map(|side| vec![0u64; sizes[side] * widths[side]]);
        for pair in pairs {
            for first in ranks(pair[0], sizes[0]) {
                for second in ranks(pair[1], sizes[1]) {
                    partners[0][first * widths[0] + second / 64] |= 1 << (second % 64);
                    partners[1][second * widths[1] + first / 64] |= 1 << (first % 64);
                }
            }
        }
        if !supports {
            partners.iter_mut().flatten().for_each(|word| *word = !*word);
        }
        Self { partners, widths }
    }

    /// Removes the values of the other variable that have no partner on `side`.
    #[inline(always)]
    pub fn revise(
        &self,
        side: usize,
        pair: &[u32],
        store: &mut Store,
        buffers: &mut Buffers,
    ) -> Outcome {
        let (changed, other, width) = (pair[side], pair[1 - side], self.widths[side]);
        let (words, lonely) = (store.word_range(other), &mut buffers.kept);
        lonely.resize(lonely.len().max(width), 0);
        words.clone().for_each(|at| lonely[at] = store.word(other, at));
        let mut work = 3;
        for index in store.word_range(changed) {
            for bit in ones(store.word(changed, index)) {
                let partners = &self.partners[side][(index * 64 + bit) * width..][..width];
                let mut any = 0;
                for (lonely, partners) in
                    lonely[words.clone()].iter_mut().zip(&partners[words.clone()])
                {
                    *lonely &= !partners;
                    any |= *lonely;
                }
                work += words.len();
                if any == 0 {
                    return store.spend(work);
                }
            }
        }
        words.for_each(|at| lonely[at] = !lonely[at]);
        store.keep(other, lonely)?;
        store.spend(work)
    }
}

/// For each rank of each column, the bitset of the rows that match it.
pub struct Rows {
    matching: Vec<u64>,
    /// Where each column's ranks start, and lastly their number.
    starts: Vec<usize>,
    n_rows: usize,
    supports: bool,
}

impl Rows {
    /// `cells` holds the rows end to end. Unless they are `supports`, they hold no [`ANY`].
    pub fn new(sizes: &[usize], cells: &[u32], supports: bool) -> Self {
        let mut starts = vec![0];
        sizes.iter().for_each(|size| starts.push(starts[starts.len() - 1] + size));
        let (n_rows, width) = (cells.len() / sizes.len(), (cells.len() / sizes.len()).div_ceil(64));
        let mut matching = vec![0; starts[sizes.len()] * width];
        for (number, row) in cells.chunks_exact(sizes.len()).enumerate() {
            for (column, &cell) in row.iter().enumerate() {
                for rank in ranks(cell, sizes[column]) {
                    matching[(starts[column] + rank) * width + number / 64] |= 1 << (number % 64);
                }
            }
        }
        Self { matching, starts, n_rows, supports }
    }

    #[inline(always)]
    fn matching(&self, column: usize, rank: usize) -> &[u64] {
        let width = self.n_rows.div_ceil(64);
        &self.matching[(self.starts[column] + rank) * width..][..width]
    }

    /// Removes every value that is in no allowed tuple.
    #[inline(always)]
    pub fn filter(&self, variables: &[u32], store: &mut Store, buffers: &mut Buffers) -> Outcome {
        let mut work = self.find_live(variables, store, buffers);
        let Buffers { kept, live, sizes, .. } = buffers;
        if live.is_empty() {
            return if self.supports { Err(Stop::Failed) } else { store.spend(work) };
        }
        let tuples: u128 = sizes.iter().fold(1, |all, &size| all.saturating_mul(size.into()));
        for (column, &variable) in variables.iter().enumerate() {
            let needless = match self.supports {
                true => sizes[column] == 1,
                false => tuples / u128::from(sizes[column]) > self.n_rows as u128,
            };
            if needless {
                continue;
            }
            kept.clear();
            kept.resize(store.word_range(variable).end, 0);
            for index in store.word_range(variable) {
                for bit in ones(store.word(variable, index)) {
                    let rows = self.matching(column, index * 64 + bit);
                    let mut common = live.iter().map(|&(at, bits)| rows[at] & bits);
                    let supported = if self.supports {
                        common.any(|bits| bits != 0)
                    } else {
                        let conflicts: u32 = common.by_ref().map(u64::count_ones).sum();
                        u128::from(conflicts) < tuples / u128::from(sizes[column])
                    };
                    work += 1 + (live.len() - common.len()) / 2;
                    kept[index] |= u64::from(supported) << bit;
                }
            }
            store.keep(variable, kept)?;
        }
        store.spend(work)
    }

    /// Finds the rows whose values are all left, and returns the work that it took.
    #[inline(always)]
    fn find_live(&self, variables: &[u32], store: &Store, buffers: &mut Buffers) -> usize {
        let Buffers { live, matched, sizes, .. } = buffers;
        sizes.clear();
        live.clear();
        for &variable in variables {
            sizes.push(store.size(variable));
        }
        live.extend((0..self.n_rows.div_ceil(64)).map(|at| (at, !0)));
        let mut work = 10 + 4 * variables.len() + live.len() / 2;
        // Assigned columns go first: they cost least and rule out most.
        for assigned in [true, false] {
            for (column, &variable) in variables.iter().enumerate() {
                let whole = sizes[column] as usize == self.starts[column + 1] - self.starts[column];
                if whole || (sizes[column] == 1) != assigned {
                    continue;
                }
                matched.clear();
                matched.resize(live.len(), 0);
                for index in store.word_range(variable) {
                    for bit in ones(store.word(variable, index)) {
                        let rows = self.matching(column, index * 64 + bit);
                        if rows.len() == live.len() {
                            matched.iter_mut().zip(rows).for_each(|(any, bits)| *any |= bits);
                            work += 1 + live.len() / 8;
                        } else {
                            matched.iter_mut().zip(&*live).for_each(|(any, at)| *any |= rows[at.0]);
                            work += 1 + live.len() / 3;
                        }
                    }
                }
                live.iter_mut().zip(&*matched).for_each(|(word, matched)| word.1 &= matched);
                live.retain(|word| word.1 != 0);
            }
        }
        work
    }
}
