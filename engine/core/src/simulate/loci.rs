//! Choosing the causal SNPs.

use crate::sort::Sort;
use std::ops::RangeInclusive;

use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;

use super::model::MAX_LOCI;
use crate::ld::r2;
use crate::study::{Cohort, GenotypeSource, Genotypes, MISSING, Status};

/// A SNP this near the wanted frequency is as good as any.
const TOLERANCE: f64 = 0.02;
/// The SNPs of one cause should be less correlated than this.
const MAX_R2: f64 = 0.02;

/// A causal SNP.
#[derive(Clone, Copy)]
pub struct Locus {
    pub variant: u32,
    /// The minor allele frequency.
    pub frequency: f64,
    /// Whether the codes count the major allele.
    flipped: bool,
}

impl Locus {
    /// Each sample's minor alleles. A missing call is drawn at random.
    pub fn copies(self, genotypes: &Genotypes, rng: &mut ChaCha8Rng) -> Vec<u8> {
        let calls = genotypes.calls(self.variant);
        let copies = |sample| match calls.get(sample) {
            MISSING => (0..2).map(|_| u8::from(rng.random_bool(self.frequency))).sum(),
            code if self.flipped => 2 - code,
            code => code,
        };
        (0..genotypes.samples()).map(copies).collect()
    }
}

/// The SNPs that are in no cause yet, in random order.
pub struct Loci<'a> {
    free: Vec<Locus>,
    /// The study's genotypes, unless they are still to be drawn.
    known: Option<(&'a Genotypes, Cohort)>,
}

impl<'a> Loci<'a> {
    pub fn anywhere(snps: usize, rng: &mut ChaCha8Rng) -> Self {
        let locus = |variant| Locus { variant, frequency: 0.0, flipped: false };
        let mut free: Vec<_> = (0..snps as u32).map(locus).collect();
        free.shuffle(rng);
        Self { free, known: None }
    }

    pub fn among(
        genotypes: &'a Genotypes,
        is_eligible: impl Fn(usize) -> bool,
        rng: &mut ChaCha8Rng,
    ) -> Self {
        let everyone = Cohort::new(&vec![Some(Status::Control); genotypes.samples()]);
        let locus = |variant: u32| {
            let [none, one, two, _] = everyone.count_codes(genotypes.calls(variant))[0];
            let frequency = f64::from(one + 2 * none.min(two)) / f64::from(2 * (none + one + two));
            (frequency > 0.0).then_some(Locus { variant, frequency, flipped: two > none })
        };
        let eligible = (0..genotypes.variants() as u32).filter(|&at| is_eligible(at as usize));
        let mut free: Vec<_> = eligible.filter_map(locus).collect();
        free.shuffle(rng);
        Self { free, known: Some((genotypes, everyone)) }
    }

    pub fn len(&self) -> usize {
        self.free.len()
    }

    /// Takes `count` SNPs, in study order, with frequencies as near `wanted` as possible.
    pub fn take(
        &mut self,
        count: usize,
        wanted: RangeInclusive<f64>,
        rng: &mut ChaCha8Rng,
    ) -> Vec<Locus> {
        let (low, high) = wanted.into_inner();
        let mut taken = match &self.known {
            None => {
                let mut taken = self.free.split_off(self.free.len() - count);
                for locus in &mut taken {
                    locus.frequency = if low < high { rng.random_range(low..=high) } else { low };
                }
                taken
            }
            Some((genotypes, everyone)) => {
                let slack = if low < high { 0.0 } else { TOLERANCE };
                let distance = |at: usize| {
                    let frequency = self.free[at].frequency;
                    (low - frequency).max(frequency - high).max(slack)
                };
                let mut order: Vec<_> = (0..self.free.len()).collect();
                order.order_by(|&a, &b| distance(a).total_cmp(&distance(b)));
                let mut taken: Vec<Locus> = Vec::new();
                for _ in 0..count {
                    let calls = |locus: &Locus| genotypes.calls(locus.variant);
                    let is_apart = |&at: &usize| {
                        let table =
                            |other| everyone.count_pair(calls(other), calls(&self.free[at]));
                        count > MAX_LOCI
                            || !taken.iter().any(|other| r2(&table(other).pooled()) > MAX_R2)
                    };
                    let place = order.iter().take(100).position(is_apart).unwrap_or(0);
                    taken.push(self.free[order.remove(place)]);
                }
                self.free.retain(|locus| taken.iter().all(|other| other.variant != locus.variant));
                taken
            }
        };
        taken.order_by_key(|locus| locus.variant);
        taken
    }
}
