//! Calls packed at two bits each.

use std::ops::{BitAnd, BitXor, Range};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

/// The code of a missing call. The other codes, 0, 1 and 2, count copies of an allele.
pub const MISSING: u8 = 3;

/// One variant's calls as two planes of bits, 64 samples to a word.
///
/// Bits past the last sample mean nothing: mask them with a [`Cohort`](super::Cohort).
#[derive(Clone, Copy, Debug)]
pub struct Calls<'a> {
    #[doc(hidden)]
    pub low: &'a [u64],
    #[doc(hidden)]
    pub high: &'a [u64],
}

impl<'a> Calls<'a> {
    /// The `place`-th variant in `words`, where each variant takes `stride` words.
    #[inline]
    fn at(words: &'a [u64], place: usize, stride: usize) -> Self {
        let (low, high) = words[place * stride..][..stride].split_at(stride / 2);
        Self { low, high }
    }

    /// One sample's code.
    pub fn get(self, sample: usize) -> u8 {
        let bit = |plane: &[u64]| (plane[sample / 64] >> (sample % 64) & 1) as u8;
        bit(self.low) | bit(self.high) << 1
    }

    /// How many of the samples in `mask` have each code, missing calls last.
    #[doc(hidden)]
    pub fn count_codes(self, mask: &[u64]) -> [u32; 4] {
        let [all, low, high, both] = dispatch!(Level::new(), simd => self.count_planes(simd, mask));
        [all + both - low - high, low - both, high - both, both]
    }

    /// The samples of `mask`, and those of them in the low plane, the high plane and both.
    #[inline(always)]
    fn count_planes<S: Simd>(self, simd: S, mask: &[u64]) -> [u32; 4] {
        let mut sums = [S::u64s::splat(simd, 0); 4];
        let (lanes, words) = (S::u64s::LEN, mask.len());
        let whole = words - words % lanes;
        for at in (0..whole).step_by(lanes) {
            let mask = S::u64s::from_slice(simd, &mask[at..at + lanes]);
            let low = mask & S::u64s::from_slice(simd, &self.low[at..at + lanes]);
            let high = mask & S::u64s::from_slice(simd, &self.high[at..at + lanes]);
            for (sum, bits) in sums.iter_mut().zip([mask, low, high, low & high]) {
                *sum += bits.count_ones();
            }
        }
        let mut counts = [0; 4];
        for (count, sum) in counts.iter_mut().zip(sums) {
            *count = sum.reduce_sum() as u32;
        }
        for (at, &mask) in mask.iter().enumerate().skip(whole) {
            let (low, high) = (mask & self.low[at], mask & self.high[at]);
            for (count, bits) in counts.iter_mut().zip([mask, low, high, low & high]) {
                *count += bits.count_ones();
            }
        }
        counts
    }

    /// Marks in `chosen` the samples of some `words` that have `code` and are in `mask`.
    #[inline(always)]
    pub(crate) fn select(self, code: u8, mask: &[u64], words: Range<usize>, chosen: &mut [u64]) {
        let planes = self.low[words.clone()].iter().zip(&self.high[words.clone()]);
        for ((chosen, mask), (&low, &high)) in chosen.iter_mut().zip(&mask[words]).zip(planes) {
            *chosen = mask & having(low, high, code);
        }
    }

    /// Which samples of one word have `code`.
    #[inline(always)]
    #[doc(hidden)]
    pub fn having(self, code: u8, word: usize) -> u64 {
        having(self.low[word], self.high[word], code)
    }
}

/// Which samples have `code`, from a word or a vector of each plane.
#[inline(always)]
pub fn having<T: BitXor<u64, Output = T> + BitAnd<Output = T>>(low: T, high: T, code: u8) -> T {
    // All ones where the code's bit is 0, so that the plane is inverted there.
    let invert = |bit: u8| u64::from(bit & 1).wrapping_sub(1);
    (low ^ invert(code)) & (high ^ invert(code >> 1))
}

/// Where a unit of work finds the calls of the variants that it names.
pub trait GenotypeSource {
    /// The calls of the study's `variant`-th variant.
    fn calls(&self, variant: u32) -> Calls<'_>;
}

/// The calls of many variants.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Genotypes {
    pub(super) samples: usize,
    /// Each variant's low plane and then its high plane.
    pub(super) words: Vec<u64>,
}

impl Genotypes {
    /// Packs the code that `call(variant, sample)` gives: 0, 1, 2 or [`MISSING`].
    pub fn from_fn(
        variants: usize,
        samples: usize,
        mut call: impl FnMut(usize, usize) -> u8,
    ) -> Self {
        let mut genotypes = Self::zeroed(variants, samples);
        for variant in 0..variants {
            for sample in 0..samples {
                genotypes.set(variant, sample, call(variant, sample));
            }
        }
        genotypes
    }

    /// The number of samples.
    pub fn samples(&self) -> usize {
        self.samples
    }

    /// The number of variants.
    pub fn variants(&self) -> usize {
        self.words.len() / Self::words_per_variant(self.samples)
    }

    /// The memory that the calls take, in bytes.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.words[..])
    }
}

#[doc(hidden)]
impl Genotypes {
    pub fn zeroed(variants: usize, samples: usize) -> Self {
        Self { samples, words: vec![0; variants * Self::words_per_variant(samples)] }
    }

    pub fn words_per_variant(samples: usize) -> usize {
        2 * samples.div_ceil(64).max(1)
    }

    /// The words themselves, for adding the planes of whole variants.
    pub fn storage(&mut self) -> &mut Vec<u64> {
        &mut self.words
    }

    /// Every variant's planes, one variant after another.
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    pub fn words_mut(&mut self) -> &mut [u64] {
        &mut self.words
    }

    /// A variant's low and high planes.
    pub(crate) fn planes_mut(&mut self, variant: usize) -> (&mut [u64], &mut [u64]) {
        let stride = Self::words_per_variant(self.samples);
        self.words[variant * stride..][..stride].split_at_mut(stride / 2)
    }

    pub fn set(&mut self, variant: usize, sample: usize, code: u8) {
        let (low, high) = self.planes_mut(variant);
        for (plane, bit) in [(low, code & 1), (high, code >> 1 & 1)] {
            let word = &mut plane[sample / 64];
            *word = *word & !(1 << (sample % 64)) | u64::from(bit) << (sample % 64);
        }
    }
}

impl GenotypeSource for Genotypes {
    fn calls(&self, variant: u32) -> Calls<'_> {
        Calls::at(&self.words, variant as usize, Self::words_per_variant(self.samples))
    }
}

/// The calls of a few of a study's variants: all that a worker holds.
#[derive(Debug)]
pub struct GenotypeSubset {
    variants: Vec<u32>,
    words: Vec<u64>,
}

impl GenotypeSubset {
    /// Copies out the calls of `variants`, to be sent to a worker.
    pub fn pack(source: &dyn GenotypeSource, variants: impl IntoIterator<Item = u32>) -> Vec<u64> {
        let calls = variants.into_iter().map(|variant| source.calls(variant));
        calls.flat_map(|calls| [calls.low, calls.high]).collect::<Vec<_>>().concat()
    }

    /// Takes what [`GenotypeSubset::pack`] gave for `variants`, which are in ascending order.
    pub fn new(variants: Vec<u32>, words: Vec<u64>) -> Self {
        Self { variants, words }
    }
}

impl GenotypeSource for GenotypeSubset {
    fn calls(&self, variant: u32) -> Calls<'_> {
        let place = self.variants.binary_search(&variant).expect("a unit names its variants");
        Calls::at(&self.words, place, self.words.len() / self.variants.len())
    }
}
