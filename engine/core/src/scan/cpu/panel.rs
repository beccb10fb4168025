//! A block of samples, each as a row: one vector in each of `PLANES` planes.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::bits::{Bits, load_some, transpose_lanes, transpose8};
use crate::study::{Calls, having};

/// Where a row starts in a plane, in words. Any `u16` is in bounds, so the inner loop checks
/// nothing.
pub type Offset = u16;

/// The offset of a row of zeros, which pads lists.
pub const ZERO_ROW: Offset = 0;

/// The most samples in a block, in words of 64.
pub const MAX_BLOCK_WORDS: usize = 120;

/// The words in a plane. The surplus holds the last row, and keeps a row's planes in different sets
/// of the cache.
const PLANE_WORDS: usize = (1 << Offset::BITS) + 17 * 8;

#[derive(bytemuck::Zeroable)]
#[repr(C, align(64))]
struct Planes<const PLANES: usize>([[u64; PLANE_WORDS]; PLANES]);

pub struct Panel<S: Simd, const PLANES: usize> {
    pub simd: S,
    planes: Box<Planes<PLANES>>,
}

impl<S: Simd, const PLANES: usize> Panel<S, PLANES> {
    /// The words in a vector.
    pub const LANES: usize = Bits::<S>::LEN;

    /// Narrow vectors keep a sample's planes side by side, so that they share a line of the cache.
    const IS_INTERLEAVED: bool = Self::LANES < 8;
    /// The words from one sample's row to the next, and from one plane of a row to the next.
    pub const ROW_STEP: usize = Self::LANES * if Self::IS_INTERLEAVED { PLANES } else { 1 };
    const PLANE_STEP: usize = if Self::IS_INTERLEAVED { Self::LANES } else { PLANE_WORDS };

    /// The blocks of a cohort of `words` × 64 samples.
    ///
    /// A single block may nearly fill a usual second-level cache (1 MiB with AVX-512, half that
    /// with AVX2). Several must leave room there for the sums that run from one to the next.
    pub fn blocks(words: usize) -> Vec<Range<usize>> {
        let fitting = 2 * MAX_BLOCK_WORDS / PLANES;
        let count = if words <= fitting { 1 } else { words.div_ceil(fitting * 2 / 3) };
        (0..count).map(|block| words * block / count..words * (block + 1) / count).collect()
    }

    /// The row of a block's `sample`-th sample.
    #[inline(always)]
    pub fn offset(sample: usize) -> Offset {
        ((sample + 1) * Self::ROW_STEP) as Offset
    }

    pub fn new(simd: S) -> Self {
        Self { simd, planes: bytemuck::zeroed_box() }
    }

    #[inline(always)]
    pub fn load(&self, row: Offset, plane: usize) -> Bits<S> {
        Bits::<S>::from_slice(
            self.simd,
            &self.planes.0.as_flattened()[usize::from(row) + plane * Self::PLANE_STEP..]
                [..Self::LANES],
        )
    }

    #[inline(always)]
    pub fn words_mut(&mut self, sample: usize, plane: usize) -> &mut [u64] {
        let start = usize::from(Self::offset(sample)) + plane * Self::PLANE_STEP;
        &mut self.planes.0.as_flattened_mut()[start..][..Self::LANES]
    }

    /// Fills the panel from the SNPs at each bit: a plane for each of their `codes`.
    #[simd]
    pub fn fill(&mut self, _: S, snps: &[(Calls, [u8; PLANES])], block: Range<usize>) {
        warm(snps, &block);
        for row in 0..64 {
            for words in block.clone().step_by(Self::LANES) {
                let first = 64 * (words - block.start) + row;
                self.gather(&snps[row..], words..block.end.min(words + Self::LANES), first);
            }
        }
        for first in (0..64 * block.len()).step_by(64) {
            for plane in 0..PLANES {
                for group in 0..8 {
                    self.transpose(first + group, 8, plane);
                }
                for group in 0..8 {
                    self.transpose(first + 8 * group, 1, plane);
                }
            }
        }
    }

    /// Puts a vector's worth of `words` of every 64th SNP into every 64th row from `first`, a SNP
    /// to a lane. Transposing each 64 rows then gives each sample its own.
    #[inline(always)]
    fn gather(&mut self, snps: &[(Calls, [u8; PLANES])], words: Range<usize>, first: usize) {
        let mut planes = [[Bits::<S>::splat(self.simd, 0); 8]; PLANES];
        for lane in 0..Self::LANES {
            let (calls, codes) = &snps[64 * lane];
            let low = load_some(self.simd, &calls.low[words.start..]);
            let high = load_some(self.simd, &calls.high[words.start..]);
            for (vectors, &code) in planes.iter_mut().zip(codes) {
                vectors[lane] = having(low, high, code);
            }
        }
        for (plane, vectors) in planes.iter_mut().enumerate() {
            transpose_lanes::<S>(vectors);
            for (word, vector) in vectors[..Self::LANES].iter().enumerate() {
                if word < words.len() {
                    vector.store_slice(self.words_mut(first + 64 * word, plane));
                }
            }
        }
    }

    /// One of the two steps of a 64×64 transposition, on 8 rows that lie `step` apart.
    #[inline(always)]
    fn transpose(&mut self, first: usize, step: usize, plane: usize) {
        let mut rows = [Bits::<S>::splat(self.simd, 0); 8];
        for (at, row) in rows.iter_mut().enumerate() {
            *row = self.load(Self::offset(first + at * step), plane);
        }
        for (at, row) in transpose8::<S>(rows, step as u32).iter().enumerate() {
            row.store_slice(self.words_mut(first + at * step, plane));
        }
    }
}

/// Reads a word of each cache line that a fill will need. The SNPs lie all over memory, and only
/// a loop this tight keeps many misses under way at once.
#[inline(always)]
fn warm<const PLANES: usize>(snps: &[(Calls, [u8; PLANES])], block: &Range<usize>) {
    let mut seen = 0;
    for (calls, _) in snps {
        let (low, high) = (&calls.low[block.clone()], &calls.high[block.clone()]);
        for word in (0..block.len()).step_by(8) {
            seen ^= low[word] ^ high[word];
        }
    }
    std::hint::black_box(seen);
}
