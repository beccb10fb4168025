//! Genotypes that have nothing to do with the trait.

use std::collections::BTreeMap;

use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rayon::prelude::*;

use super::loci::Locus;
use super::structure::Structure;
use super::variates::bernoulli_bits;
use crate::random::{self, Purpose};
use crate::study::Genotypes;

/// Independent SNPs in Hardy–Weinberg equilibrium, with minor allele frequencies of 0.05 to 0.5,
/// but for those whose frequencies are `chosen` or whose calls are `fixed`. With a `structure`,
/// that holds of the population that the samples descend from.
pub fn independent(
    [snps, samples]: [usize; 2],
    chosen: &[&Locus],
    fixed: &[(u32, Vec<u8>)],
    structure: Option<&Structure>,
    seed: u64,
) -> Genotypes {
    let chosen: BTreeMap<_, _> = chosen.iter().map(|one| (one.variant, one.frequency)).collect();
    let mut genotypes = Genotypes::zeroed(snps, samples);
    for_each_variant(&mut genotypes, seed, Purpose::SimulatedVariant, |variant, low, high, rng| {
        let frequency =
            chosen.get(&variant).copied().unwrap_or_else(|| rng.random_range(0.05..0.5));
        if let Some(structure) = structure {
            return structure.draw(frequency, low, high, rng);
        }
        for (low, high) in low.iter_mut().zip(high) {
            let [maternal, paternal] = [(); 2].map(|()| bernoulli_bits(frequency, rng));
            (*low, *high) = (maternal ^ paternal, maternal & paternal);
        }
    });
    for (variant, calls) in fixed {
        for (sample, &code) in calls.iter().enumerate() {
            genotypes.set(*variant as usize, sample, code);
        }
    }
    genotypes
}

/// Makes each call missing with chance `rate`.
pub fn lose_calls(genotypes: &mut Genotypes, rate: f64, seed: u64) {
    for_each_variant(genotypes, seed, Purpose::LostCalls, |_, low, high, rng| {
        for (low, high) in low.iter_mut().zip(high) {
            let lost = bernoulli_bits(rate, rng);
            (*low, *high) = (*low | lost, *high | lost);
        }
    });
}

/// Visits each variant's planes, with a stream of its own.
fn for_each_variant(
    genotypes: &mut Genotypes,
    seed: u64,
    purpose: Purpose,
    visit: impl Fn(u32, &mut [u64], &mut [u64], &mut ChaCha8Rng) + Sync,
) {
    let stride = Genotypes::words_per_variant(genotypes.samples());
    // A small study, as in a power study, is not worth sharing out.
    let variants = genotypes.words_mut().par_chunks_mut(stride).enumerate();
    variants.with_min_len((1 << 16) / stride + 1).for_each(|(variant, planes)| {
        let (low, high) = planes.split_at_mut(stride / 2);
        visit(variant as u32, low, high, &mut random::stream(seed, purpose, variant as u64));
    });
}
