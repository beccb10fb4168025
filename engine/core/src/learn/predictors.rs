//! The SNPs as predictors, a SNP at a time and a sample at a time.

use std::sync::OnceLock;

use fearless_simd::{Level, dispatch};
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

use crate::study::{Calls, GenotypeSource, set_bits, transpose_square};

/// The predictors of a group, which are those of eight SNPs.
pub const GROUP: usize = 16;

/// How a variant's codes become minor alleles.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Feature {
    pub variant: u32,
    pub flipped: bool,
    /// The minor alleles of a missing call, unless there are `draws`.
    pub median: u8,
    pub draws: Option<Draws>,
}

/// Random genotypes for a SNP's missing calls. One genotype for all of them would make a finding
/// of a SNP whose calls are missing more often in cases.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Draws {
    seed: u64,
    /// A sample has at least one minor allele, or two, if its hash is below these.
    limits: [u32; 2],
}

impl Draws {
    /// Draws in proportion to the samples with no minor allele, with one and with two.
    pub fn new([none, one, two]: [u32; 3], seed: u64, variant: u32) -> Self {
        let all = u64::from(none + one + two);
        let limit = |count: u32| (u64::from(count) * u64::from(u32::MAX) / all) as u32;
        let limits = [limit(one + two), limit(two)];
        Self { seed: seed.rotate_left(32) ^ u64::from(variant), limits }
    }

    /// The `missing` samples of a word that draw at least one minor allele, and two.
    fn fill(self, word: usize, missing: u64) -> [u64; 2] {
        set_bits(missing).fold([0; 2], |filled, bit| {
            let sample = (64 * word + bit) as u32;
            let hash = XxHash3_64::oneshot_with_seed(self.seed, &sample.to_le_bytes()) as u32;
            [0, 1].map(|plane| filled[plane] | u64::from(hash < self.limits[plane]) << bit)
        })
    }
}

impl Feature {
    /// The samples of one word that have at least one minor allele, and two.
    #[inline(always)]
    fn bits(self, calls: Calls, word: usize) -> [u64; 2] {
        let (low, high) = (calls.low[word], calls.high[word]);
        let (missing, two) = (low & high, if self.flipped { !(low | high) } else { high & !low });
        let filled = match self.draws {
            Some(draws) if missing != 0 => draws.fill(word, missing),
            _ => [1, 2].map(|least| if self.median >= least { missing } else { 0 }),
        };
        [two | low & !high | filled[0], two | filled[1]]
    }

    pub fn planes(self, calls: Calls) -> [Vec<u64>; 2] {
        let (one, two) =
            (0..calls.low.len()).map(|word| <(u64, u64)>::from(self.bits(calls, word))).unzip();
        [one, two]
    }
}

/// The SNPs of a search. Their layouts are made when first needed, and shared among its units.
#[derive(Debug, Serialize, Deserialize)]
pub struct Features {
    pub list: Vec<Feature>,
    pub samples: usize,
    #[serde(skip)]
    planes: OnceLock<Vec<u64>>,
    #[serde(skip)]
    groups: OnceLock<Vec<u16>>,
}

impl Features {
    pub fn new(list: Vec<Feature>, samples: usize) -> Self {
        Self { list, samples, planes: OnceLock::new(), groups: OnceLock::new() }
    }
}

/// The features as predictors: 2i is feature i's dominant one, and 2i + 1 its recessive.
#[derive(Clone, Copy)]
pub struct Predictors<'a> {
    pub features: &'a Features,
    pub source: &'a dyn GenotypeSource,
}

impl<'a> Predictors<'a> {
    pub fn count(self) -> usize {
        2 * self.features.list.len()
    }

    /// The length of a plane, which is whole vectors of any width.
    pub fn words(self) -> usize {
        self.features.samples.div_ceil(512) * 8
    }

    /// One predictor's plane.
    pub fn plane(self, predictor: u32) -> Vec<u64> {
        let feature = self.features.list[predictor as usize / 2];
        let [dominant, recessive] = feature.planes(self.source.calls(feature.variant));
        let mut plane = if predictor.is_multiple_of(2) { dominant } else { recessive };
        plane.resize(self.words(), 0);
        plane
    }

    /// All planes, one after another.
    pub fn planes(self) -> &'a [u64] {
        self.features.planes.get_or_init(|| {
            let mut all = Vec::with_capacity(self.count() * self.words());
            (0..self.count() as u32).for_each(|predictor| all.extend(self.plane(predictor)));
            all
        })
    }

    pub fn groups(self) -> PredictorBits<'a> {
        let Features { list, samples, groups, .. } = self.features;
        let bits = groups.get_or_init(|| {
            let mut bits = vec![0; list.len().div_ceil(32) * 4 * samples];
            for (features, bits) in list.chunks(32).zip(bits.chunks_mut(4 * samples)) {
                let calls: Vec<_> = features.iter().map(|feature| self.source.calls(feature.variant)).collect();
                dispatch!(Level::new(), _ => for word in 0..samples.div_ceil(64) {
                    let mut square = [0; 64];
                    for ((rows, feature), calls) in square.as_chunks_mut().0.iter_mut().zip(features).zip(&calls) {
                        *rows = feature.bits(*calls, word);
                    }
                    transpose_square(&mut square);
                    for (quarter, group) in bits.chunks_mut(*samples).enumerate() {
                        group[64 * word..].iter_mut().zip(square).for_each(|(bits, row)| *bits = (row >> (GROUP * quarter)) as u16);
                    }
                });
            }
            bits
        });
        PredictorBits { bits, samples: *samples, predictors: self.count() }
    }
}

/// Each sample's bits in each group of predictors.
#[derive(Clone, Copy)]
pub struct PredictorBits<'a> {
    bits: &'a [u16],
    samples: usize,
    pub predictors: usize,
}

impl<'a> PredictorBits<'a> {
    pub fn count(self) -> usize {
        self.predictors.div_ceil(GROUP)
    }

    #[inline(always)]
    pub fn group(self, at: usize) -> &'a [u16] {
        &self.bits[at * self.samples..][..self.samples]
    }

    #[inline(always)]
    pub fn holds(self, predictor: u32, sample: u32) -> bool {
        let bits = self.bits[predictor as usize / GROUP * self.samples + sample as usize];
        bits >> (predictor as usize % GROUP) & 1 == 1
    }
}
