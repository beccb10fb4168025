//! One pair's table of genotypes, counted directly. Scans use the far faster kernels.

use std::ops::{BitAnd, Not};

use fearless_simd::prelude::*;

use super::Calls;

/// A variant's calls among some samples, with their counts.
#[derive(Clone, Copy)]
pub struct Counted<'a> {
    calls: Calls<'a>,
    /// The number of samples with each code, missing calls last.
    pub counts: [u32; 4],
}

impl<'a> Counted<'a> {
    pub fn new(calls: Calls<'a>, mask: &[u64]) -> Self {
        Self { calls, counts: calls.count_codes(mask) }
    }

    /// The pair's table. The counts of each alone give the cells with a 0, and spare the cells of
    /// missing calls where there are none.
    #[inline(always)]
    pub fn table<S: Simd>(&self, simd: S, other: &Self, mask: &[u64]) -> [[u32; 3]; 3] {
        let mut joint = match self.counts[3] + other.counts[3] {
            0 => overlaps::<S, 1, 2>(simd, [self.calls, other.calls], mask),
            _ => overlaps::<S, 1, 3>(simd, [self.calls, other.calls], mask),
        };
        for code in [1, 2, 3] {
            joint[code][0] = self.counts[code] - joint[code][1..].iter().sum::<u32>();
            joint[0][code] = other.counts[code] - (1..4).map(|row| joint[row][code]).sum::<u32>();
        }
        joint[0][0] = self.counts[0] - joint[0][1..].iter().sum::<u32>();
        std::array::from_fn(|row| std::array::from_fn(|column| joint[row][column]))
    }
}

/// Counts the samples of `mask` that have each pair of `CODES` codes, from `FIRST` on. With two
/// codes, no call may be missing.
#[inline(always)]
pub(super) fn overlaps<S: Simd, const FIRST: usize, const CODES: usize>(
    simd: S,
    [a, b]: [Calls; 2],
    mask: &[u64],
) -> [[u32; 4]; 4] {
    let (lanes, words, mut joint) = (S::u64s::LEN, mask.len(), [[0; 4]; 4]);
    let planes = [mask, &a.low[..words], &a.high[..words], &b.low[..words], &b.high[..words]];
    if words < lanes {
        for at in 0..words {
            let (rows, columns) = by_code::<_, CODES>(planes.map(|plane| plane[at]));
            for row in FIRST..FIRST + CODES {
                for column in FIRST..FIRST + CODES {
                    joint[row][column] += (rows[row] & columns[column]).count_ones();
                }
            }
        }
        return joint;
    }
    let mut sums = [[S::u64s::splat(simd, 0); CODES]; CODES];
    for at in (0..words - words % lanes).step_by(lanes) {
        add_overlaps::<S, FIRST, CODES>(simd, planes, at, S::u64s::splat(simd, !0), &mut sums);
    }
    if words % lanes > 0 {
        // The last vector overlaps the one before it, whose words are masked out.
        const FRESH: [u64; 16] = [0, 0, 0, 0, 0, 0, 0, 0, !0, !0, !0, !0, !0, !0, !0, !0];
        let fresh = S::u64s::from_slice(simd, &FRESH[8 - lanes + words % lanes..][..lanes]);
        add_overlaps::<S, FIRST, CODES>(simd, planes, words - lanes, fresh, &mut sums);
    }
    // Counts fit 32 bits, so two share each sum across a vector.
    let cell = |at: usize| (at / CODES, at % CODES);
    for at in (0..CODES * CODES).step_by(2) {
        let ((row, column), (next_row, next_column)) = (cell(at), cell((at + 1) % (CODES * CODES)));
        let both = (sums[row][column] | sums[next_row][next_column] << 32).reduce_sum();
        joint[FIRST + row][FIRST + column] = both as u32;
        joint[FIRST + next_row][FIRST + next_column] = (both >> 32) as u32;
    }
    joint
}

#[inline(always)]
fn add_overlaps<S: Simd, const FIRST: usize, const CODES: usize>(
    simd: S,
    planes: [&[u64]; 5],
    at: usize,
    fresh: S::u64s,
    sums: &mut [[S::u64s; CODES]; CODES],
) {
    let mut words = [fresh; 5];
    for (word, plane) in words.iter_mut().zip(planes) {
        *word = S::u64s::from_slice(simd, &plane[at..at + S::u64s::LEN]);
    }
    words[0] &= fresh;
    let (rows, columns) = by_code::<_, CODES>(words);
    for row in 0..CODES {
        for column in 0..CODES {
            sums[row][column] += (rows[FIRST + row] & columns[FIRST + column]).count_ones();
        }
    }
}

/// Each SNP's samples by code, from a word or a vector of the mask and of each plane.
#[inline(always)]
fn by_code<T: Copy + BitAnd<Output = T> + Not<Output = T>, const CODES: usize>(
    [mask, a_low, a_high, low, high]: [T; 5],
) -> ([T; 4], [T; 4]) {
    let (own_low, own_high) = (a_low & mask, a_high & mask);
    if CODES == 2 {
        return ([mask, own_low, own_high, mask], [mask, low, high, mask]);
    }
    (
        [mask & !a_low & !a_high, own_low & !a_high, own_high & !a_low, own_low & a_high],
        [!low & !high, low & !high, high & !low, low & high],
    )
}
