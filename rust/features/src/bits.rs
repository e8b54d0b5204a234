//! Sets stored as their non-zero 64-bit words: as short as a list when sparse, and as quick as a
//! bitset when dense.

/// A set of up to this many words is left unsorted and searched by a scan, which is quicker.
const FEW_WORDS: usize = 16;

/// 64 consecutive members of a set. A set is a slice of these, in order unless they are few.
#[derive(Clone, Copy, Debug)]
pub struct Word {
    pub index: u32,
    /// The number of members in the set's earlier words.
    before: u32,
    pub bits: u64,
}

impl Word {
    /// The members of this word that are also in `mask`.
    #[inline(always)]
    pub fn members_in(self, mask: u64) -> impl Iterator<Item = usize> {
        ones(self.bits & mask).map(move |bit| self.index as usize * 64 + bit)
    }
}

/// The places of the bits that are set, from the lowest.
#[inline(always)]
pub fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

/// Queries on a set.
pub trait Set {
    fn size(&self) -> usize;
    /// The bits of the word at `index`.
    fn word(&self, index: u32) -> u64;
    /// The number of members less than `member`.
    fn rank(&self, member: usize) -> usize;
    /// The member at this place in the words' order.
    fn select(&self, rank: usize) -> usize;
    /// The number of members that are also in a plain bitset.
    fn count_in(&self, bitset: &[u64]) -> usize;

    #[inline(always)]
    fn has(&self, member: usize) -> bool {
        self.word((member / 64) as u32) >> (member % 64) & 1 == 1
    }
}

impl Set for [Word] {
    #[inline(always)]
    fn size(&self) -> usize {
        self.last().map_or(0, |last| (last.before + last.bits.count_ones()) as usize)
    }

    #[inline(always)]
    fn word(&self, index: u32) -> u64 {
        if self.len() <= FEW_WORDS {
            return self
                .iter()
                .fold(0, |bits, word| if word.index == index { word.bits } else { bits });
        }
        self.binary_search_by_key(&index, |word| word.index).map_or(0, |at| self[at].bits)
    }

    #[inline(always)]
    fn rank(&self, member: usize) -> usize {
        let index = (member / 64) as u32;
        let earlier = if self.len() <= FEW_WORDS {
            let words = self.iter().filter(|word| word.index < index);
            words.map(|word| word.bits.count_ones() as usize).sum()
        } else {
            self[..self.partition_point(|word| word.index < index)].size()
        };
        earlier + (self.word(index) & ((1 << (member % 64)) - 1)).count_ones() as usize
    }

    #[inline(always)]
    fn select(&self, rank: usize) -> usize {
        let word = self[self.partition_point(|word| word.before as usize <= rank) - 1];
        let (mut left, mut position) = (rank as u32 - word.before, 0);
        for width in [32, 16, 8, 4, 2, 1] {
            let lower = (word.bits >> position & ((1 << width) - 1)).count_ones();
            let skip = u32::from(left >= lower);
            left -= skip * lower;
            position += skip * width;
        }
        word.index as usize * 64 + position as usize
    }

    #[inline(always)]
    fn count_in(&self, bitset: &[u64]) -> usize {
        self.iter()
            .map(|word| (word.bits & bitset[word.index as usize]).count_ones() as usize)
            .sum()
    }
}

/// A set being gathered, which costs time only for the words that it touches.
pub struct Union {
    bitset: Vec<u64>,
    /// One slot spare, since an index is written before it is known to be new.
    touched: Vec<u32>,
    n_touched: usize,
}

impl Union {
    pub fn new(universe: usize) -> Self {
        let words = universe.div_ceil(64);
        Self { bitset: vec![0; words], touched: vec![0; words + 1], n_touched: 0 }
    }

    /// Adds `bits`, which must not be zero.
    #[inline(always)]
    pub fn add_word(&mut self, index: u32, bits: u64) {
        let word = &mut self.bitset[index as usize];
        self.touched[self.n_touched] = index;
        self.n_touched += usize::from(*word == 0);
        *word |= bits;
    }

    #[inline(always)]
    pub fn add(&mut self, member: u32) {
        self.add_word(member / 64, 1 << (member % 64));
    }

    /// Moves the set to the end of `out`, but for the bits that `omit` gives for each word.
    #[inline(always)]
    pub fn drain_into(&mut self, out: &mut Vec<Word>, omit: impl Fn(u32) -> u64) {
        let n_touched = std::mem::take(&mut self.n_touched);
        let touched = &mut self.touched[..n_touched];
        if n_touched > FEW_WORDS && 4 * n_touched >= self.bitset.len() {
            // Scanning so full a bitset is quicker than sorting its indices.
            let mut count = 0;
            for (word, index) in self.bitset.iter().zip(0..) {
                self.touched[count] = index;
                count += usize::from(*word != 0);
            }
        } else if n_touched > FEW_WORDS {
            touched.sort_unstable();
        }
        let mut before = 0;
        for &index in &self.touched[..n_touched] {
            let bits = std::mem::take(&mut self.bitset[index as usize]) & !omit(index);
            if bits != 0 {
                out.push(Word { index, before, bits });
                before += bits.count_ones();
            }
        }
    }
}
