//! Hashing and sampling that are part of the attributes' definitions, and so must never change.

/// Scrambles two words into one (the SplitMix64 finaliser).
#[inline(always)]
pub fn mix(a: u64, b: u64) -> u64 {
    let mut z = a.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(23) ^ b;
    z = z.wrapping_add(0x9e37_79b9_7f4a_7c15);
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

/// A stream of random numbers.
pub struct Random {
    key: u64,
    drawn: u64,
}

impl Random {
    /// Streams of different `purpose` are independent.
    pub fn new(seed: u64, purpose: u64) -> Self {
        Self { key: mix(seed, purpose), drawn: 0 }
    }

    #[inline(always)]
    pub fn word(&mut self) -> u64 {
        self.drawn += 1;
        mix(self.key, self.drawn)
    }

    /// A number in `0..bound`.
    #[inline(always)]
    pub fn below(&mut self, bound: u64) -> u64 {
        ((u128::from(self.word()) * u128::from(bound)) >> 64) as u64
    }

    /// One number from the `index`th of `count` equal strata of `0..total`.
    ///
    /// One draw from each stratum is unbiased, and varies less than independent draws.
    #[inline(always)]
    pub fn in_stratum(&mut self, index: usize, count: usize, total: usize) -> usize {
        let point = index as u128 * total as u128 + u128::from(self.below(total as u64));
        (point / count as u128) as usize
    }
}

/// The number at `index` in a stream. It takes only 32-bit operations, so that it vectorises.
#[inline(always)]
pub fn draw(stream: u64, index: u32) -> u32 {
    let mut z = index.wrapping_mul(0x9e37_79b9).wrapping_add(stream as u32);
    z = (z ^ (z >> 16)).wrapping_mul(0x85eb_ca6b) ^ (stream >> 32) as u32;
    z = (z ^ (z >> 13)).wrapping_mul(0xc2b2_ae35);
    z = (z ^ (z >> 16)).wrapping_mul(0x27d4_eb2f);
    z ^ (z >> 15)
}
