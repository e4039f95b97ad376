//! A seeded random number generator (SplitMix64) that gives the same numbers on every platform.

use std::ops::RangeInclusive;

pub struct Rng(u64);

impl Rng {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub fn range(&mut self, range: RangeInclusive<usize>) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut bits = self.0;
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^= bits >> 31;
        let choices = (range.end() - range.start()) as u64 + 1;
        range.start() + (bits % choices) as usize
    }

    /// True `percent` times in 100.
    pub fn chance(&mut self, percent: usize) -> bool {
        self.range(1..=100) <= percent
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.range(0..=items.len() - 1)]
    }

    /// A length for a stress test: `size` half of the time, else anything up to it; at most `max`.
    pub fn length(&mut self, size: u64, max: usize) -> usize {
        let longest = size.clamp(1, max as u64) as usize;
        if self.chance(50) {
            longest
        } else {
            self.range(1..=longest)
        }
    }
}
