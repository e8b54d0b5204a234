//! Finding the leaves of a whole block of rows with three bitwise operations a split.
//!
//! Number the leaves from left to right. Each split is then a border between two neighbours, and
//! the rows beyond it follow from those beyond the two borders that enclose its subtree.
//!
//! Each border flips one bit of a code, for the rows beyond it. Between any two leaves lies just
//! one border of the least depth, so a bit for each depth gives every leaf a code of its own. A
//! tree of more than eight levels takes the Gray code of the leaf's number instead.

use std::ops::Range;

use bytemuck::{must_cast_mut, must_cast_slice};

use super::batch::{Bytes, MOST_LEAVES};
use super::bits::{Bits, Word, transpose, with_widest};
use super::questions::Questions;
use crate::tree::{Daughter, Tree, daughters};

/// The rows beyond each border. All are beyond the first, and none beyond the last.
pub(super) struct Borders([Bits; MOST_LEAVES + 1]);

impl Borders {
    pub fn new() -> Box<Self> {
        let mut borders = Box::new(Self([Bits::NONE; _]));
        borders.0[0] = Bits::ALL;
        borders
    }
}

/// A split and its left and right daughter, which together take fewer loads than one by one.
///
/// A daughter that is a leaf repeats her mother, and flips the [`IDLE`] bit.
#[derive(Clone, Copy, Debug)]
struct Family {
    questions: [u32; 3],
    borders: [u8; 3],
    /// The first and last leaf below it; the tree's last one counts as the last possible.
    span: [u8; 2],
}

/// The bit after those of a code.
const IDLE: u8 = 8;

/// A tree of up to 256 leaves.
#[derive(Clone, Debug)]
pub(super) struct Sliced {
    /// From the root down.
    families: Vec<Family>,
    /// A number of families in a row, and the bits that their members flip.
    runs: Vec<(u8, [u8; 3])>,
    /// By code, the tree's own number for the leaf.
    pub leaves: Vec<u8>,
}

/// Where a split or leaf lies: its depth, and the leaves below it as numbered from the left.
type Place = (u8, Range<usize>);

/// The place of each split with its border, and that of each leaf.
fn places(tree: &Tree) -> (Vec<(Place, usize)>, Vec<Place>) {
    let mut sizes = vec![1; tree.n_leaves()];
    for (index, split) in tree.splits.iter().enumerate().rev() {
        sizes[split.leaf as usize] += sizes[index + 1];
    }
    let (mut splits, mut leaves) = (Vec::new(), vec![(0, 0..tree.n_leaves())]);
    for (split, size) in tree.splits.iter().zip(&sizes[1..]) {
        let (depth, span) = leaves[split.leaf as usize].clone();
        let border = span.end - size;
        leaves[split.leaf as usize] = (depth + 1, span.start..border);
        leaves.push((depth + 1, border..span.end));
        splits.push(((depth, span), border));
    }
    (splits, leaves)
}

impl Sliced {
    pub fn new(tree: &Tree, questions: &mut Questions) -> Self {
        let (splits, ends) = places(tree);
        let is_shallow = ends.iter().all(|place| place.0 <= IDLE);
        let bit = |split: usize| match splits[split] {
            ((depth, _), _) if is_shallow => depth,
            (_, border) => border.trailing_zeros() as u8,
        };
        let numbers = Vec::from_iter(tree.splits.iter().map(|it| questions.number(it) as u32));
        let mut families = Vec::new();
        for (mother, pair) in daughters(&tree.splits).into_iter().enumerate() {
            let (depth, span) = &splits[mother].0;
            if depth % 2 == 1 {
                continue;
            }
            let members = [Daughter::Split(mother), pair[0], pair[1]].map(|it| match it {
                Daughter::Split(split) => (split, bit(split)),
                Daughter::Leaf(_) => (mother, IDLE),
            });
            let end = if span.end == tree.n_leaves() { MOST_LEAVES } else { span.end };
            let family = Family {
                questions: members.map(|it| numbers[it.0]),
                borders: members.map(|it| splits[it.0].1 as u8),
                span: [span.start as u8, (end - 1) as u8],
            };
            families.push((*depth, members.map(|it| it.1), family));
        }
        families.sort_by_key(|it| (it.0, it.1));
        let runs = families.chunk_by(|first, second| first.1 == second.1);
        let runs = runs.map(|run| (run.len() as u8, run[0].1)).collect();

        let mut codes = vec![0usize; tree.n_leaves()];
        (0..splits.len()).for_each(|split| codes[splits[split].1] = 1 << bit(split));
        (1..codes.len()).for_each(|place| codes[place] ^= codes[place - 1]);
        let mut leaves = vec![0; codes.iter().max().map_or(0, |most| most + 1)];
        ends.iter().enumerate().for_each(|(leaf, it)| leaves[codes[it.1.start]] = leaf as u8);
        Self { families: families.into_iter().map(|it| it.2).collect(), runs, leaves }
    }

    /// Writes the code of each row's leaf.
    pub fn find_leaves(&self, answers: &[Bits], borders: &mut Borders, codes: &mut Bytes) {
        with_widest!(self.find(must_cast_slice(answers), must_cast_mut(&mut borders.0), codes));
    }

    #[inline(always)]
    fn find<W: Word, const N: usize>(
        &self,
        answers: &[Bits<W, N>],
        beyond: &mut [Bits<W, N>; MOST_LEAVES + 1],
        codes: &mut Bytes,
    ) {
        let (mut planes, mut families) = ([Bits::NONE; 9], &self.families[..]);
        for &(count, bits) in &self.runs {
            let (run, mut flips) = (&families[..count.into()], [Bits::NONE; 3]);
            families = &families[count.into()..];
            for &Family { questions, borders, span: [first, last] } in run {
                let (within, past) = (beyond[usize::from(first)], beyond[usize::from(last) + 1]);
                let middle = within & answers[questions[0] as usize] | past;
                let left = within & answers[questions[1] as usize] | middle;
                let right = middle & answers[questions[2] as usize] | past;
                // The mother comes last, since a leaf shares her border.
                for (member, rows) in [(2, right), (1, left), (0, middle)] {
                    beyond[usize::from(borders[member])] = rows;
                    flips[member] = flips[member] ^ rows;
                }
            }
            for member in 0..3 {
                let plane = &mut planes[usize::from(bits[member])];
                *plane = *plane ^ flips[member];
            }
        }
        let [planes @ .., _] = &planes;
        transpose(planes, must_cast_mut(codes));
    }
}
