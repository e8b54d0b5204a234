//! Full arc consistency for a constraint on two variables.

use votary_simd::dispatch;

use super::store::{Outcome, Store};
use super::tuples::{ANY, Truths, Tuples, ranks};

/// For each rank of either variable, the bitset of the other's ranks that go with it.
pub struct Matrix {
    partners: [Vec<u64>; 2],
    widths: [usize; 2],
    /// For each side, the most of its ranks that one rank of the other conflicts with.
    pub tolerances: [u32; 2],
}

impl Matrix {
    /// The `tuples` must be pairs.
    pub fn of_tuples(tuples: &Tuples) -> Self {
        let sizes = [tuples.sizes[0], tuples.sizes[1]];
        let widths = widths(sizes);
        let mut partners = [0, 1].map(|side| vec![0u64; sizes[side] * widths[side]]);
        for pair in tuples.cells.as_chunks::<2>().0 {
            for (side, partners) in partners.iter_mut().enumerate() {
                let (width, other) = (widths[side], pair[1 - side] as usize);
                for rank in ranks(pair[side], sizes[side]) {
                    let row = &mut partners[rank * width..][..width];
                    if pair[1 - side] == ANY {
                        row.fill(!0);
                        row[width - 1] >>= 64 * width - sizes[1 - side];
                    } else {
                        row[other / 64] |= 1 << (other % 64);
                    }
                }
            }
        }
        Self::new(sizes, partners, tuples.supports)
    }

    /// The `truths` must be those of pairs.
    pub fn of_truths(truths: &Truths) -> Self {
        let sizes = [truths.sizes[0], truths.sizes[1]];
        let (width, mut partners) = (widths(sizes)[0], [Vec::new(), Vec::new()]);
        partners[0].resize(sizes[0] * width, 0);
        let mut column = vec![0u64; sizes[0]];
        dispatch(
            #[inline(always)]
            || {
                for (index, lines) in truths.allowed.chunks(64 * sizes[0]).enumerate() {
                    for (bit, line) in lines.chunks_exact(sizes[0]).enumerate() {
                        partners[1].extend(line.chunks(64).map(packed));
                        for (word, &truth) in column.iter_mut().zip(line) {
                            *word |= u64::from(truth) << bit;
                        }
                    }
                    for (row, word) in partners[0].chunks_exact_mut(width).zip(&mut column) {
                        row[index] = std::mem::take(word);
                    }
                }
            },
        );
        Self::new(sizes, partners, true)
    }

    /// Unless the `partners` are `supports`, they are the ranks that conflict.
    fn new(sizes: [usize; 2], mut partners: [Vec<u64>; 2], supports: bool) -> Self {
        let widths = widths(sizes);
        let tolerances = [0, 1].map(|side| {
            let size = sizes[side] as u32;
            let conflicts = partners[1 - side].chunks_exact(widths[1 - side]).map(|row| {
                let listed: u32 = row.iter().map(|word| word.count_ones()).sum();
                if supports { size - listed } else { listed }
            });
            // The first propagation removes a rank that conflicts with all.
            conflicts.filter(|&count| count < size).max().unwrap_or(0)
        });
        if !supports {
            partners.iter_mut().flatten().for_each(|word| *word = !*word);
        }
        Self { partners, widths, tolerances }
    }

    /// Removes the values of the other variable that have no partner on `side`.
    #[inline(always)]
    pub fn revise(
        &self,
        side: usize,
        pair: &[u32],
        store: &mut Store,
        lonely: &mut Vec<u64>,
    ) -> Outcome {
        let (changed, other, width) = (pair[side], pair[1 - side], self.widths[side]);
        if width == 1 {
            return self.revise_in(side, [changed, other], store, &mut [0], 0..1);
        }
        lonely.resize(lonely.len().max(width), 0);
        self.revise_in(side, [changed, other], store, &mut lonely[..width], store.word_range(other))
    }

    /// Inlined twice, so that the loops vanish where the other's domain is one word.
    #[inline(always)]
    fn revise_in(
        &self,
        side: usize,
        [changed, other]: [u32; 2],
        store: &mut Store,
        lonely: &mut [u64],
        words: std::ops::Range<usize>,
    ) -> Outcome {
        words.clone().for_each(|at| lonely[at] = store.word(other, at));
        let (mut work, mut left) = (5 + store.scanning(changed) + 4 * store.scanning(other), 0);
        for rank in store.ranks(changed) {
            let partners = &self.partners[side][rank * lonely.len()..][words.clone()];
            left = 0;
            for (lonely, partners) in lonely[words.clone()].iter_mut().zip(partners) {
                *lonely &= !partners;
                left |= *lonely;
            }
            work += words.len();
            if left == 0 {
                break;
            }
        }
        if left != 0 {
            words.for_each(|at| lonely[at] = !lonely[at]);
            store.keep(other, lonely)?;
        }
        store.spend(work)
    }
}

/// The words in a bitset of the other side's ranks.
fn widths(sizes: [usize; 2]) -> [usize; 2] {
    [sizes[1].div_ceil(64), sizes[0].div_ceil(64)]
}

/// Up to 64 zeros and ones as the bits of a word.
#[inline(always)]
fn packed(truths: &[u8]) -> u64 {
    truths.iter().enumerate().fold(0, |word, (bit, &truth)| word | u64::from(truth) << bit)
}
