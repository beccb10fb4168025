//! Dropping, reordering and transposing a study's samples and variants.

use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::{Covariate, Genotypes, Sample, Study, Trait, Variant, mask, set_bits};

fn retain<T>(items: &mut Vec<T>, kept: &[bool]) -> Vec<T> {
    let mut kept = kept.iter();
    items.extract_if(.., |_| kept.next() == Some(&false)).collect()
}

impl Study {
    /// Keeps the marked variants, and returns the others.
    pub(crate) fn retain_variants(&mut self, kept: &[bool]) -> Vec<Variant> {
        if kept.contains(&false) {
            let kept = [kept, &vec![true; self.background.len()]].concat();
            Arc::make_mut(&mut self.genotypes).retain_variants(&kept);
        }
        retain(&mut self.variants, kept)
    }

    /// Keeps the marked samples, and returns the others.
    pub(crate) fn retain_samples(&mut self, kept: &[bool]) -> Vec<Sample> {
        if !kept.contains(&false) {
            return Vec::new();
        }
        match &mut self.phenotype.values {
            Trait::Binary(statuses) => drop(retain(statuses, kept)),
            Trait::Quantitative(values) => drop(retain(values, kept)),
        }
        for (_, covariate) in &mut self.phenotype.covariates {
            match covariate {
                Covariate::Numeric(values) => drop(retain(values, kept)),
                Covariate::Categorical(levels) => drop(retain(levels, kept)),
            }
        }
        self.cohort = Arc::new(self.phenotype.cohort());
        Arc::make_mut(&mut self.genotypes).retain_samples(kept);
        retain(&mut self.samples, kept)
    }
}

#[doc(hidden)]
impl Genotypes {
    pub fn retain_variants(&mut self, kept: &[bool]) {
        let stride = Self::words_per_variant(self.samples);
        let (mut from, mut to) = (0, 0);
        for run in kept.chunk_by(|a, b| a == b) {
            let length = run.len() * stride;
            if run[0] {
                if from != to {
                    self.words.copy_within(from..from + length, to);
                }
                to += length;
            }
            from += length;
        }
        self.words.truncate(to);
    }

    fn retain_samples(&mut self, kept: &[bool]) {
        let (squeezer, samples) = (Squeezer::new(kept), kept.iter().filter(|&&kept| kept).count());
        let [old, new] = [self.samples, samples].map(|count| Self::words_per_variant(count) / 2);
        let planes_per_run = ((1 << 15) / old).max(1);
        // Each run of planes shrinks where it lies, and then the runs close up.
        self.words.par_chunks_mut(planes_per_run * old).for_each(|run| {
            let mut plane = vec![0; old];
            for at in 0..run.len() / old {
                plane.copy_from_slice(&run[at * old..][..old]);
                squeezer.squeeze(&mut plane, &mut run[at * new..][..new]);
            }
        });
        let planes = self.words.len() / old;
        for first in (0..planes).step_by(planes_per_run) {
            let length = planes_per_run.min(planes - first) * new;
            self.words.copy_within(first * old..first * old + length, first * new);
        }
        self.words.truncate(planes * new);
        self.samples = samples;
    }

    /// A copy with each sample moved to its place in `places`.
    pub fn reordered(&self, places: &[usize]) -> Self {
        let mut moved = Self::zeroed(self.variants(), self.samples);
        let length = Self::words_per_variant(self.samples) / 2;
        let planes = moved.words.par_chunks_mut(length).zip(self.words.par_chunks(length));
        planes.for_each(|(to, from)| {
            for (word, places) in from.iter().zip(places.chunks(64)) {
                for place in set_bits(*word).filter_map(|bit| places.get(bit)) {
                    to[place / 64] |= 1 << (place % 64);
                }
            }
        });
        moved
    }

    /// A copy in which samples and variants have changed places.
    pub fn transposed(&self) -> Self {
        let mut turned = Self::zeroed(self.samples, self.variants());
        let [from, to] = [self.samples, turned.samples].map(Self::words_per_variant);
        turned.words.par_chunks_mut(64 * to).enumerate().for_each(|(word, rows)| {
            for (turned_word, sources) in self.words.chunks(64 * from).enumerate() {
                for plane in 0..2 {
                    let mut square = [0; 64];
                    for (row, source) in square.iter_mut().zip(sources.chunks(from)) {
                        *row = source[plane * from / 2 + word];
                    }
                    transpose_square(&mut square);
                    for (row, target) in square.iter().zip(rows.chunks_mut(to)) {
                        target[plane * to / 2 + turned_word] = *row;
                    }
                }
            }
        });
        turned
    }
}

/// Transposes 64 × 64 bits by swapping ever smaller corners.
#[inline(always)]
pub fn transpose_square(square: &mut [u64; 64]) {
    #[inline(always)]
    fn swap_corners<const SIZE: usize>(square: &mut [u64; 64]) {
        let even = u64::MAX / ((1 << SIZE) + 1);
        for block in square.chunks_exact_mut(2 * SIZE) {
            let (upper, lower) = block.split_at_mut(SIZE);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let differing = (*upper >> SIZE ^ *lower) & even;
                *upper ^= differing << SIZE;
                *lower ^= differing;
            }
        }
    }
    swap_corners::<32>(square);
    swap_corners::<16>(square);
    swap_corners::<8>(square);
    swap_corners::<4>(square);
    swap_corners::<2>(square);
    swap_corners::<1>(square);
}

/// Closes the gaps that dropped samples leave in a plane.
struct Squeezer {
    mask: Vec<u64>,
    /// A kept bit moves down by the number of dropped bits below it. These are, for each binary
    /// digit of that number, the bits that have it, where the lower digits have left them.
    moves: [Vec<u64>; 6],
    counts: Vec<u32>,
}

impl Squeezer {
    fn new(kept: &[bool]) -> Self {
        let mask = mask::of(kept);
        let moves = std::array::from_fn(|digit| {
            let moving = |&word: &u64| {
                let gaps = set_bits(word).enumerate().map(|(rank, bit)| (bit, bit - rank));
                gaps.filter(|(_, gap)| gap >> digit & 1 == 1)
                    .fold(0, |bits, (bit, gap)| bits | 1 << (bit - gap % (1 << digit)))
            };
            mask.iter().map(moving).collect()
        });
        Self { counts: mask.iter().map(|word| word.count_ones()).collect(), mask, moves }
    }

    /// Packs the kept bits of `plane` into `squeezed`, and overwrites `plane` on the way.
    fn squeeze(&self, plane: &mut [u64], squeezed: &mut [u64]) {
        dispatch!(Level::new(), _ => {
            let length = plane.len();
            let (mask, moves) = (&self.mask[..length], self.moves.each_ref().map(|m| &m[..length]));
            for at in 0..length {
                let mut word = plane[at] & mask[at];
                for (digit, moves) in moves.iter().enumerate() {
                    let moving = word & moves[at];
                    word = word ^ moving | moving >> (1 << digit);
                }
                plane[at] = word;
            }
            let (mut pending, mut filled, mut at) = (0, 0, 0);
            for (&word, &count) in plane.iter().zip(&self.counts) {
                pending |= word << filled;
                if filled + count >= 64 {
                    squeezed[at] = pending;
                    (pending, at) = (word >> 1 >> (63 - filled), at + 1);
                }
                filled = (filled + count) % 64;
            }
            if let Some(last) = squeezed.get_mut(at) {
                *last = pending;
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn call(variant: usize, sample: usize) -> u8 {
        ((variant * 7919 + sample * sample * 31 + sample / 3) % 101 % 4) as u8
    }

    #[test]
    fn dropping_samples_keeps_the_calls_of_the_rest() {
        for (samples, dropped) in [(1, 0), (64, 2), (129, 3), (700, 50), (700, 1000)] {
            let kept: Vec<_> = (0..samples)
                .map(|at| at == 0 || !(call(1, at) as usize + at).is_multiple_of(dropped + 1))
                .collect();
            let places: Vec<_> = (0..samples).filter(|&at| kept[at]).collect();
            let mut genotypes = Genotypes::from_fn(3001, samples, call);
            genotypes.retain_samples(&kept);
            let expected = Genotypes::from_fn(3001, places.len(), |v, s| call(v, places[s]));
            assert!(genotypes == expected);
        }
    }

    #[test]
    fn transposing_swaps_samples_and_variants() {
        let turned = Genotypes::from_fn(131, 70, call).transposed();
        assert!(turned == Genotypes::from_fn(70, 131, |sample, variant| call(variant, sample)));
    }
}
