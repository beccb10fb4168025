//! Linkage between variants that are near each other.

use std::ops::{BitAnd, Not};
use std::sync::Arc;

use fearless_simd::{Level, dispatch, prelude::*};
use serde::{Deserialize, Serialize};

use crate::options::Window;
use crate::stats::Disequilibrium;
use crate::study::{Calls, GenotypeSource, Variant, distinct};

/// For each of a chromosome's variants, which are in order, where its window ends.
pub fn window_ends(variants: &[Variant], members: &[u32], window: Window) -> Vec<usize> {
    let (position, mut end) = (|at: usize| variants[members[at] as usize].position, 0);
    let end_of = |at: usize| {
        end = end.max(at + 1);
        while end < members.len().min(at.saturating_add(window.variants))
            && window.bases.is_none_or(|bases| position(end) - position(at) <= bases)
        {
            end += 1;
        }
        end
    };
    (0..members.len()).map(end_of).collect()
}

/// A variant's calls among some samples, with their counts.
#[derive(Clone, Copy)]
pub struct Counted<'a> {
    calls: Calls<'a>,
    /// By code, missing calls last.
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
        let mut joint = [[0; 4]; 4];
        match self.counts[3] + other.counts[3] {
            0 => overlaps::<S, 2>(simd, [self.calls, other.calls], mask, &mut joint),
            _ => overlaps::<S, 3>(simd, [self.calls, other.calls], mask, &mut joint),
        }
        for code in [1, 2, 3] {
            joint[code][0] = self.counts[code] - joint[code][1..].iter().sum::<u32>();
            joint[0][code] = other.counts[code] - (1..4).map(|row| joint[row][code]).sum::<u32>();
        }
        joint[0][0] = self.counts[0] - joint[0][1..].iter().sum::<u32>();
        std::array::from_fn(|row| std::array::from_fn(|column| joint[row][column]))
    }
}

/// Counts the samples that have each pair of the codes from 1 to `CODES`.
#[inline(always)]
fn overlaps<S: Simd, const CODES: usize>(
    simd: S,
    [a, b]: [Calls; 2],
    mask: &[u64],
    joint: &mut [[u32; 4]; 4],
) {
    let (lanes, words) = (S::u64s::LEN, mask.len());
    let mut sums = [[S::u64s::splat(simd, 0); CODES]; CODES];
    let planes = [mask, &a.low[..words], &a.high[..words], &b.low[..words], &b.high[..words]];
    if words < lanes {
        for (at, mask) in mask.iter().enumerate() {
            let rows = by_code(a.low[at] & mask, a.high[at] & mask, CODES == 2);
            let columns = by_code(b.low[at], b.high[at], CODES == 2);
            for row in 0..CODES {
                for column in 0..CODES {
                    joint[row + 1][column + 1] += (rows[row] & columns[column]).count_ones();
                }
            }
        }
        return;
    }
    for at in (0..words - words % lanes).step_by(lanes) {
        add_overlaps(simd, planes, at, S::u64s::splat(simd, u64::MAX), &mut sums);
    }
    if words % lanes > 0 {
        // The last vector overlaps the one before it, whose words are masked out.
        const FRESH: [u64; 16] = [0, 0, 0, 0, 0, 0, 0, 0, !0, !0, !0, !0, !0, !0, !0, !0];
        let fresh = S::u64s::from_slice(simd, &FRESH[8 - lanes + words % lanes..][..lanes]);
        add_overlaps(simd, planes, words - lanes, fresh, &mut sums);
    }
    // Counts fit 32 bits, so two share each sum across a vector.
    let cell = |at: usize| (at / CODES, at % CODES);
    for at in (0..CODES * CODES).step_by(2) {
        let ((row, column), (next_row, next_column)) = (cell(at), cell((at + 1) % (CODES * CODES)));
        let both = (sums[row][column] | sums[next_row][next_column] << 32).reduce_sum();
        (joint[row + 1][column + 1], joint[next_row + 1][next_column + 1]) =
            (both as u32, (both >> 32) as u32);
    }
}

#[inline(always)]
fn add_overlaps<S: Simd, const CODES: usize>(
    simd: S,
    [mask, a_low, a_high, b_low, b_high]: [&[u64]; 5],
    at: usize,
    fresh: S::u64s,
    sums: &mut [[S::u64s; CODES]; CODES],
) {
    #[inline(always)]
    fn load<S: Simd>(simd: S, plane: &[u64], at: usize) -> S::u64s {
        S::u64s::from_slice(simd, &plane[at..at + S::u64s::LEN])
    }
    let mask = load(simd, mask, at) & fresh;
    let rows = by_code(load(simd, a_low, at) & mask, load(simd, a_high, at) & mask, CODES == 2);
    let columns = by_code(load(simd, b_low, at), load(simd, b_high, at), CODES == 2);
    for row in 0..CODES {
        for column in 0..CODES {
            sums[row][column] += (rows[row] & columns[column]).count_ones();
        }
    }
}

/// The samples of each code from 1, from a word or a vector of each plane.
#[inline(always)]
fn by_code<T: Copy + BitAnd<Output = T> + Not<Output = T>>(
    low: T,
    high: T,
    is_complete: bool,
) -> [T; 3] {
    if is_complete { [low, high, low & high] } else { [low & !high, high & !low, low & high] }
}

/// Measures some variants against those in their windows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LdScan {
    /// A stretch of a chromosome, in order.
    pub members: Vec<u32>,
    /// For the first of them, where in the stretch each one's window ends.
    pub ends: Vec<u32>,
    pub samples: Arc<Vec<u64>>,
    pub least_r2: f64,
}

/// The linkage of two variants.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LdPair {
    /// Their places among the study's variants.
    pub variants: [u32; 2],
    /// The samples that have both calls.
    pub samples: u32,
    /// The squared correlation of their alleles on a haplotype.
    pub r2: f64,
    /// |D′|.
    pub d_prime: f64,
}

impl LdScan {
    pub fn variants(&self) -> Vec<u32> {
        distinct(self.members.iter().copied())
    }

    pub fn run(&self, source: &dyn GenotypeSource) -> Vec<LdPair> {
        let counted: Vec<_> =
            self.members.iter().map(|&at| Counted::new(source.calls(at), &self.samples)).collect();
        let mut pairs = Vec::new();
        dispatch!(Level::new(), simd => for (first, &end) in self.ends.iter().enumerate() {
            for second in first + 1..end as usize {
                let table = counted[first].table(simd, &counted[second], &self.samples);
                if Disequilibrium::may_reach(&table, self.least_r2)
                    && let Some(Disequilibrium { r2, d_prime }) = Disequilibrium::of(&table)
                    && r2 >= self.least_r2 * (1.0 - 1e-12)
                {
                    let (variants, samples) = ([self.members[first], self.members[second]], table.as_flattened().iter().sum());
                    pairs.push(LdPair { variants, samples, r2, d_prime });
                }
            }
        });
        pairs
    }
}
