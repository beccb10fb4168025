//! Sets of samples, as the offsets of their rows in a panel.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::u16x8;
use fearless_simd_macros::simd;

use super::panel::{MAX_BLOCK_WORDS, Offset, Panel, ZERO_ROW};

/// Rows are added this many at a time, so lists are padded to a multiple.
pub const GROUP: usize = 8;

/// The most entries to hold at once: 32 MiB. Lists are several times larger than genotypes.
pub const BUDGET: usize = 1 << 24;

/// Lists of samples, cut into blocks. Each owner (a SNP or a pair) has equally many.
#[derive(Default)]
pub struct Lists {
    pub blocks: Vec<Range<usize>>,
    pub per_owner: usize,
    /// Each list's number of samples in all blocks, by owner.
    pub sizes: Vec<u32>,
    /// The offsets in the order in which they are read: by block, then owner, then list.
    entries: Vec<Offset>,
    starts: Vec<usize>,
}

/// The positions of a byte's set bits.
static POSITIONS: [[u16; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut at = 0;
    while at < 256 * 8 {
        let (byte, bit) = (at / 8, at % 8);
        if byte >> bit & 1 == 1 {
            table[byte][(byte & ((1 << bit) - 1)).count_ones() as usize] = bit as u16;
        }
        at += 1;
    }
    table
};

impl Lists {
    /// Lists the samples that `members(owner, list, block, masks)` marks in `masks`, for each
    /// block of a cohort of `words` words.
    #[inline(always)]
    pub fn build<S: Simd, const PLANES: usize>(
        &mut self,
        simd: S,
        [owners, per_owner, words]: [usize; 3],
        members: impl Fn(usize, usize, Range<usize>, &mut [u64]),
    ) {
        self.blocks = Panel::<S, PLANES>::blocks(words);
        self.per_owner = per_owner;
        self.sizes = vec![0; owners * per_owner];
        self.starts = vec![0];
        let (mut masks, mut end) = ([0; MAX_BLOCK_WORDS], 0);
        for block in &self.blocks {
            let masks = &mut masks[..block.len()];
            for (at, size) in self.sizes.iter_mut().enumerate() {
                members(at / per_owner, at % per_owner, block.clone(), masks);
                // Whole vectors are stored, of which only the start counts.
                let room = end + 64 * (masks.len() + 1);
                if self.entries.len() < room {
                    self.entries.resize(room, ZERO_ROW);
                }
                let count = write_offsets::<S, PLANES>(simd, masks, &mut self.entries[end..room]);
                self.entries[end + count..][..GROUP].fill(ZERO_ROW);
                *size += count as u32;
                end += count.next_multiple_of(GROUP);
                self.starts.push(end);
            }
        }
    }

    /// The part of the `list`-th of all lists that lies in a block.
    #[inline(always)]
    pub fn groups(&self, block: usize, list: usize) -> &[[Offset; GROUP]] {
        let at = block * self.sizes.len() + list;
        self.entries[self.starts[at]..self.starts[at + 1]].as_chunks().0
    }
}

#[simd]
fn write_offsets<S: Simd, const PLANES: usize>(
    simd: S,
    masks: &[u64],
    out: &mut [Offset],
) -> usize {
    let stride = Panel::<S, PLANES>::ROW_STEP as u16;
    let first = Panel::<S, PLANES>::offset(0);
    let mut count = 0;
    // Only AVX-512 has an instruction to compress a vector; elsewhere a table is faster.
    if S::u16s::LEN == 32 {
        let mut offsets = S::u16s::from_fn(simd, |lane| first + stride * lane as u16);
        for &mask in masks {
            for half in [mask & 0xffff_ffff, mask >> 32] {
                let chosen = offsets.compress(S::mask16s::from_bitmask(simd, half));
                chosen.store_slice(&mut out[count..count + 32]);
                count += half.count_ones() as usize;
                offsets += 32 * stride;
            }
        }
    } else {
        let mut base = u16x8::splat(simd, first);
        for &mask in masks {
            let (out, mut written) = (&mut out[count..count + 72], 0);
            for byte in mask.to_le_bytes() {
                let positions = u16x8::load_array_ref(simd, &POSITIONS[usize::from(byte)]);
                (positions * stride + base).store_slice(&mut out[written..written + 8]);
                written += byte.count_ones() as usize;
                base += 8 * stride;
            }
            count += written;
        }
    }
    count
}
