//! Pairs under permuted traits: each pair's cells are the lists, and a panel's bits say which
//! samples are cases in each permutation.

use std::ops::Range;
use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::adder::{COUNT_VECTORS, bit_at};
use super::bits::width;
use super::bounds::Tables;
use super::counter::{OwnerCounts, Workspace};
use super::lists;
use crate::random::{self, Purpose};
use crate::scan::cpu::panel::Panel;
use crate::scan::screen::Screen;
use crate::scan::strata::StratumRole;
use crate::stats::{Cell, Statistic};
use crate::study::{Cohort, GenotypeSource, set_bits};

const PLANES: usize = 2;
const PER_STREAM: usize = PERMUTATIONS_PER_STREAM as usize;

#[simd]
pub fn count<S: Simd>(
    simd: S,
    batch: &Permutations,
    screen: Screen,
    source: &dyn GenotypeSource,
    survivors: &mut Permuted,
) {
    let cohort = &*batch.cohort;
    let mut workspace = Workspace::<S, PLANES>::take(simd);
    let Workspace { counter, lists } = &mut *workspace;
    let everyone: Vec<_> = (0..cohort.words()).map(|word| cohort.members(word)).collect();
    let per_pass = (lists::BUDGET / (64 * cohort.words())).max(1);
    for (pass, pairs) in batch.pairs.chunks(per_pass).enumerate() {
        let calls: Vec<_> =
            pairs.iter().map(|pair| pair.map(|variant| source.calls(variant))).collect();
        lists.build::<S, PLANES>(
            simd,
            [pairs.len(), 9, cohort.words()],
            #[inline(always)]
            |pair, cell, words, members| {
                let [first, second] = calls[pair];
                first.select(cell as u8 / 3, &everyone, words.clone(), members);
                for (members, word) in members.iter_mut().zip(words) {
                    *members &= second.having(cell as u8 % 3, word);
                }
            },
        );
        for first in batch.permutations.clone().step_by(PLANES * width(simd)) {
            let permutations =
                first..batch.permutations.end.min(first + (PLANES * width(simd)) as u32);
            let mut decks: Vec<_> = permutations
                .clone()
                .step_by(PER_STREAM)
                .map(|first| Deck::new(batch, first))
                .collect();
            counter.count(
                simd,
                lists,
                pairs.len(),
                &[StratumRole::Alone],
                &mut |panel, block| deal(simd, &mut decks, cohort, panel, block),
                &mut |pair, counts| {
                    let sizes =
                        lists.sizes[9 * pair..].first_chunk().expect("a pair has nine cells");
                    let pair = pass * per_pass + pair;
                    screen_pair(simd, pair, sizes, permutations.clone(), counts, screen, survivors);
                },
            );
        }
    }
    workspace.give_back();
}

/// The permutations of one stream, dealt a sample at a time.
///
/// Each sample becomes a case with the chance that the cases left bear to the samples left
/// (Knuth's selection sampling), so a panel is written in order and never held whole.
struct Deck {
    rng: ChaCha8Rng,
    samples_left: f32,
    cases_left: [f32; PER_STREAM],
}

impl Deck {
    fn new(batch: &Permutations, first_permutation: u32) -> Self {
        let index =
            u64::from(batch.round) << 32 | u64::from(first_permutation / PERMUTATIONS_PER_STREAM);
        let [controls, cases] = batch.cohort.sizes();
        Self {
            rng: random::stream(batch.seed, Purpose::Permutation, index),
            samples_left: (controls + cases) as f32,
            cases_left: [cases as f32; PER_STREAM],
        }
    }

    /// Marks the permutations in which the next sample is a case.
    #[inline(always)]
    fn deal<S: Simd>(&mut self, simd: S, is_case: &mut [u64]) {
        let mut draws = [0_u32; PER_STREAM];
        self.rng.fill(&mut draws);
        let scale = self.samples_left / (1 << 24) as f32;
        is_case.fill(0);
        for at in (0..PER_STREAM).step_by(S::f32s::LEN) {
            let span = at..at + S::f32s::LEN;
            let draw = (S::u32s::from_slice(simd, &draws[span.clone()]) >> 8).bitcast::<S::i32s>();
            let left = S::f32s::from_slice(simd, &self.cases_left[span.clone()]);
            // The product rounds to less than the samples left, so the last cases are certain.
            let chosen = (draw.to_float::<S::f32s>() * scale).simd_lt(left);
            chosen.select(left - 1.0, left).store_slice(&mut self.cases_left[span]);
            is_case[at / 64] |= chosen.to_bitmask() << (at % 64);
        }
        self.samples_left -= 1.0;
    }
}

#[simd]
fn deal<S: Simd>(
    simd: S,
    decks: &mut [Deck],
    cohort: &Cohort,
    panel: &mut Panel<S, PLANES>,
    block: Range<usize>,
) {
    for (word, at) in block.enumerate() {
        for bit in set_bits(cohort.members(at)) {
            for (plane, decks) in decks.chunks_mut(width(simd) / PER_STREAM).enumerate() {
                let words = panel.words_mut(64 * word + bit, plane);
                let (streams, _) = words.as_chunks_mut::<{ PER_STREAM / 64 }>();
                for (deck, is_case) in decks.iter_mut().zip(streams) {
                    deck.deal(simd, is_case);
                }
            }
        }
    }
}

#[simd]
fn screen_pair<S: Simd>(
    simd: S,
    pair: usize,
    sizes: &[u32; 9],
    permutations: Range<u32>,
    counts: &OwnerCounts<S, PLANES>,
    screen: Screen,
    survivors: &mut Permuted,
) {
    let counts = &counts[..9];
    let zero = S::f32s::splat(simd, 0.0);
    let samples = S::f32s::splat(simd, sizes.iter().sum::<u32>() as f32);
    for vector in 0..PLANES * COUNT_VECTORS {
        let (plane, at) = (vector / COUNT_VECTORS, vector % COUNT_VECTORS);
        let mut tables = Tables::<S> {
            sizes: [zero; 9],
            sums: [zero; 9],
            size: samples,
            sum: zero,
            copies: [[zero; 2]; 2],
            squares: zero,
        };
        for cell in 0..9 {
            tables.sizes[cell] = S::f32s::splat(simd, sizes[cell] as f32);
            tables.sums[cell] = counts[cell][plane][at];
            tables.sum += tables.sums[cell];
        }
        for lane in set_bits(tables.pearson(screen)) {
            let bit = plane * width(simd) + bit_at::<S>(at * S::f32s::LEN + lane);
            let permutation = permutations.start + bit as u32;
            if permutations.contains(&permutation) {
                let cells = std::array::from_fn(|cell| {
                    let cases = counts[cell][plane][at][lane] as u32;
                    [sizes[cell] - cases, cases]
                });
                survivors(pair, permutation, &cells);
            }
        }
    }
}

/// A callback for a pair's index in its batch, a permutation's number, and their cells.
pub type Permuted<'a> = dyn FnMut(usize, u32, &[Cell; 9]) + 'a;

/// This many permutations come from one stream of random numbers. A batch starts at a multiple.
pub const PERMUTATIONS_PER_STREAM: u32 = 128;

/// Tests a batch of pairs under a batch of permutations.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Permutations {
    pub cohort: Arc<Cohort>,
    pub pairs: Vec<[u32; 2]>,
    /// The place of the first of `pairs` in the ensemble.
    pub first_pair: u32,
    pub permutations: Range<u32>,
    pub seed: u64,
    /// The number that tells apart the permutation tests of one analysis.
    pub round: u32,
    pub statistic: Statistic,
    /// The factor of Bonferroni's correction.
    pub pairs_tested: u64,
}
