//! What ancestry, family and a polygenic background add to a trait.

use std::collections::BTreeSet;

use super::loci::Loci;
use super::pedigree::Pedigree;
use super::variates::normal;
use super::{Cause, Confounders, polygenic};
use crate::Result;
use crate::error::require;
use crate::random::{self, Purpose};
use crate::study::Genotypes;

/// The most SNPs in a polygenic background.
pub const BACKGROUND_SNPS: usize = 300;

/// The part of a trait that its models leave, but for the noise. The background, the family and
/// the noise have variances that sum to 1.
pub struct Liability {
    /// Each sample's background and family environment.
    inherited: Vec<f64>,
    /// The effect of each sample's ancestry.
    ancestral: Vec<f64>,
    /// The standard deviation of the noise.
    noise: f64,
}

impl Liability {
    /// Draws the liability. The background takes eligible SNPs that are in none of the `causes`.
    pub fn new(
        confounders: &Confounders,
        pedigree: &Pedigree,
        genotypes: &Genotypes,
        is_eligible: impl Fn(usize) -> bool,
        causes: &[Cause],
        seed: u64,
    ) -> Result<Self> {
        let &Confounders { background, family_effect, ancestry_effect, .. } = confounders;
        let mut inherited = vec![0.0; pedigree.samples];
        if background > 0.0 {
            let causal: BTreeSet<_> = causes.iter().flat_map(|cause| &cause.variants).collect();
            let is_free = |at| is_eligible(at) && !causal.contains(&(at as u32));
            inherited = scores(genotypes, is_free, background, seed)?;
        }
        if family_effect > 0.0 {
            let rng = &mut random::stream(seed, Purpose::FamilyEnvironment, 0);
            for family in inherited.chunks_mut(pedigree.family_size) {
                let environment = libm::sqrt(family_effect) * normal(rng);
                family.iter_mut().for_each(|value| *value += environment);
            }
        }
        let ancestral =
            (0..pedigree.samples).map(|at| ancestry_effect * pedigree.gradient(at)).collect();
        Ok(Self { inherited, ancestral, noise: libm::sqrt(1.0 - (background + family_effect)) })
    }

    /// A sample's part of a measurement, given its standard normal `noise`.
    pub fn measurement(&self, sample: usize, noise: f64) -> f64 {
        self.noise * noise + self.inherited[sample] + self.ancestral[sample]
    }

    /// The factor on a sample's odds of disease. A logistic model's noise has the variance π²/3,
    /// so the rest is scaled to that.
    pub fn odds_ratio(&self, sample: usize) -> f64 {
        let scale = std::f64::consts::PI / libm::sqrt(3.0) / self.noise;
        libm::exp((scale * self.inherited[sample] + self.ancestral[sample]).clamp(-300.0, 300.0))
    }
}

/// Polygenic scores that have exactly this `variance`, whatever LD and ancestry do to their sum.
fn scores(
    genotypes: &Genotypes,
    is_free: impl Fn(usize) -> bool,
    variance: f64,
    seed: u64,
) -> Result<Vec<f64>> {
    let (rng, samples) = (&mut random::stream(seed, Purpose::Background, 0), genotypes.samples());
    let mut free = Loci::among(genotypes, is_free, rng);
    require(free.len() > 0, "--background needs SNPs that vary and that no --model takes")?;
    let loci = free.take(free.len().min(BACKGROUND_SNPS), 0.05..=0.5, rng);
    let copies: Vec<_> = loci.iter().map(|locus| locus.copies(genotypes, rng)).collect();
    let scores = polygenic::scores(&loci, &copies, variance, rng);
    let mean = scores.iter().sum::<f64>() / samples as f64;
    let squares: f64 = scores.iter().map(|score| (score - mean) * (score - mean)).sum();
    let scale = libm::sqrt(variance * samples as f64 / squares.max(1e-12));
    Ok(scores.into_iter().map(|score| scale * (score - mean)).collect())
}
