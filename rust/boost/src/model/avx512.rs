//! A whole level of a tree at once, by looking each row's split up with byte permutations.
//!
//! A level then costs two instructions for each column that it uses, however many splits it has.

use std::arch::x86_64::*;
use std::array::from_fn;

use bytemuck::must_cast;

use super::batch::{Bytes, ROWS, Sums};
use crate::simd::{Level, level};
use crate::tree::{Rule, Split, Tree};

const VECTORS: usize = ROWS / 64;
type Block = [__m512i; VECTORS];

/// A byte for each of up to 64, 128 or 256 leaves or bins.
#[derive(Clone, Debug)]
struct Lookup(Box<[__m512i]>);

impl Lookup {
    fn new(bytes: &[u8; 256], len: usize) -> Self {
        let vectors: [__m512i; 4] = must_cast(*bytes);
        Self(vectors[..len.div_ceil(64).next_power_of_two()].into())
    }

    #[inline]
    #[target_feature(enable = "avx512bw,avx512vbmi")]
    fn get<const N: usize>(&self, keys: [__m512i; N]) -> [__m512i; N] {
        match *self.0 {
            [table] => from_fn(|at| _mm512_permutexvar_epi8(keys[at], table)),
            [low, high] => from_fn(|at| _mm512_permutex2var_epi8(low, keys[at], high)),
            _ => from_fn(|at| {
                let half = |from: usize| {
                    _mm512_permutex2var_epi8(self.0[from], keys[at], self.0[from + 1])
                };
                _mm512_mask_blend_epi8(_mm512_movepi8_mask(keys[at]), half(0), half(2))
            }),
        }
    }
}

/// The splits at one depth. The lookups go by leaf.
#[derive(Clone, Debug)]
struct Layer {
    columns: Vec<u32>,
    /// The place of the split's column in `columns`.
    places: Lookup,
    shifts: Lookup,
    limits: Lookup,
    new_leaves: Lookup,
    /// For each categorical split: its leaf, its column, and the leaf that each bin leads to.
    sets: Vec<(u8, u32, Lookup)>,
}

/// A tree of up to 256 leaves. It exists only on a CPU with the instructions.
#[derive(Clone, Debug)]
pub(super) struct Layered {
    layers: Vec<Layer>,
    /// Each of the four bytes of the leaf values.
    planes: [Lookup; 4],
}

impl Layered {
    pub fn new(tree: &Tree) -> Option<Self> {
        if level() != Level::Avx512 {
            return None;
        }
        let (mut depths, mut by_depth) = (vec![0], Vec::<Vec<(usize, &Split)>>::new());
        for split in &tree.splits {
            let depth = depths[split.leaf as usize];
            by_depth.resize(by_depth.len().max(depth + 1), Vec::new());
            by_depth[depth].push((depths.len(), split));
            depths[split.leaf as usize] += 1;
            depths.push(depth + 1);
        }
        // Numbering the leaves level by level keeps the upper levels' lookups short.
        let mut numbers = [0; 256];
        let mut n_leaves = 1;
        let layers = by_depth.iter().map(|splits| {
            splits
                .iter()
                .zip(n_leaves..)
                .for_each(|(split, number)| numbers[split.0] = number as u8);
            n_leaves += splits.len();
            Layer::new(splits, &numbers, n_leaves - splits.len())
        });
        let layers = layers.collect();
        let planes = from_fn(|plane| {
            let mut bytes = [0; 256];
            for (value, number) in tree.values.iter().zip(numbers) {
                bytes[usize::from(number)] = value.to_le_bytes()[plane];
            }
            Lookup::new(&bytes, n_leaves)
        });
        Some(Self { layers, planes })
    }

    pub fn add_to(&self, columns: &[Bytes], sums: &mut Sums) {
        // SAFETY: `new` made sure that the CPU has the features.
        unsafe { self.add_with_vectors(columns, sums) }
    }

    #[target_feature(enable = "avx512bw,avx512dq,avx512vbmi")]
    fn add_with_vectors(&self, columns: &[Bytes], sums: &mut Sums) {
        let mut leaves = [_mm512_setzero_si512(); VECTORS];
        for layer in &self.layers {
            leaves = layer.apply(leaves, columns);
        }
        // Unpacking works within each 16 bytes; this order beforehand makes it come out straight.
        const ORDER: __m512i = {
            let (mut order, mut at) = ([0u8; 64], 0);
            while at < 64 {
                order[at] = (at / 4 % 4 * 16 + at / 16 * 4 + at % 4) as u8;
                at += 1;
            }
            must_cast(order)
        };
        let sums: &mut [__m512d] = bytemuck::cast_slice_mut(&mut sums.0);
        for (leaves, sums) in leaves.into_iter().zip(sums.as_chunks_mut::<8>().0) {
            let keys = [_mm512_permutexvar_epi8(ORDER, leaves)];
            let bytes: [__m512i; 4] = from_fn(|plane| self.planes[plane].get(keys)[0]);
            let pair = |at: usize| {
                let (low, high) = (bytes[at], bytes[at + 1]);
                [_mm512_unpacklo_epi8(low, high), _mm512_unpackhi_epi8(low, high)]
            };
            let (low, high) = (pair(0), pair(2));
            for quarter in 0..4 {
                let (low, high) = (low[quarter / 2], high[quarter / 2]);
                let values: [__m256; 2] = must_cast(match quarter % 2 {
                    0 => _mm512_unpacklo_epi16(low, high),
                    _ => _mm512_unpackhi_epi16(low, high),
                });
                for (sum, values) in sums[2 * quarter..].iter_mut().zip(values) {
                    *sum = _mm512_add_pd(*sum, _mm512_cvtps_pd(values));
                }
            }
        }
    }
}

impl Layer {
    /// `splits` come with the leaf that they create; `numbers` renumbers the leaves.
    fn new(splits: &[(usize, &Split)], numbers: &[u8; 256], n_leaves: usize) -> Self {
        let (mut columns, mut sets) = (Vec::new(), Vec::new());
        let [mut places, mut shifts, mut limits, mut new_leaves] =
            [0, 0, u8::MAX, 0].map(|it| [it; 256]);
        for &(new_leaf, Split { leaf, column, rule }) in splits {
            let (leaf, new_leaf) = (numbers[*leaf as usize], numbers[new_leaf]);
            let &Rule::Above { cut, missing_left } = rule else {
                let leads = from_fn(|bin| if rule.goes_right(bin as u8) { new_leaf } else { leaf });
                sets.push((leaf, *column, Lookup::new(&leads, 256)));
                continue;
            };
            let place = columns.iter().position(|known| known == column).unwrap_or(columns.len());
            columns.extend((place == columns.len()).then_some(*column));
            let leaf = usize::from(leaf);
            (places[leaf], new_leaves[leaf]) = (place as u8, new_leaf);
            (shifts[leaf], limits[leaf]) = Rule::comparison(cut, missing_left);
        }
        let [places, shifts, limits, new_leaves] =
            [places, shifts, limits, new_leaves].map(|bytes| Lookup::new(&bytes, n_leaves));
        Self { columns, places, shifts, limits, new_leaves, sets }
    }

    #[inline]
    #[target_feature(enable = "avx512bw,avx512vbmi")]
    fn apply(&self, mut leaves: Block, columns: &[Bytes]) -> Block {
        let bins_of = |column: u32| must_cast::<_, Block>(columns[column as usize].0);
        if let Some((&first, others)) = self.columns.split_first() {
            let (mut bins, places) = (bins_of(first), self.places.get(leaves));
            let mut place = _mm512_setzero_si512();
            for &column in others {
                place = _mm512_add_epi8(place, _mm512_set1_epi8(1));
                let column = bins_of(column);
                for at in 0..VECTORS {
                    let is_here = _mm512_cmpeq_epi8_mask(places[at], place);
                    bins[at] = _mm512_mask_blend_epi8(is_here, bins[at], column[at]);
                }
            }
            let shifts = self.shifts.get(leaves);
            let bins: Block = from_fn(|at| _mm512_add_epi8(bins[at], shifts[at]));
            let limits = self.limits.get(leaves);
            let moves: [_; VECTORS] = from_fn(|at| _mm512_cmpgt_epu8_mask(bins[at], limits[at]));
            let new_leaves = self.new_leaves.get(leaves);
            leaves = from_fn(|at| _mm512_mask_blend_epi8(moves[at], leaves[at], new_leaves[at]));
        }
        for (leaf, column, leads) in &self.sets {
            let (leaf, leads) = (_mm512_set1_epi8(*leaf as i8), leads.get(bins_of(*column)));
            for at in 0..VECTORS {
                let is_here = _mm512_cmpeq_epi8_mask(leaves[at], leaf);
                leaves[at] = _mm512_mask_blend_epi8(is_here, leaves[at], leads[at]);
            }
        }
        leaves
    }
}
