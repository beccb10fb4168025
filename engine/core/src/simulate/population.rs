//! LD from a population that is bred forward in time.
//!
//! Founders have no LD. Drift in a small population makes it, and crossovers wear it down with
//! distance. The population then grows, and its haplotypes are the pool that samples are drawn
//! from. Chromosomes are bred apart, so the samples are unrelated.

mod descent;

use std::collections::BTreeMap;

use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rayon::prelude::*;

use super::Simulation;
use super::variates::bernoulli_bits;
use crate::random::{self, Purpose};
use crate::study::{Calls, GenotypeSource, Genotypes, mask};
use crate::{Error, Result};

const SNPS_ON_A_CHROMOSOME: usize = 1000;
const MAX_CHROMOSOMES: usize = 22;
const SPACING: i64 = 10_000;
const POOL: usize = 2000;
const MIN_FREQUENCY: f64 = 0.05;

pub struct Population {
    /// The pool's genotypes, in minor alleles.
    pub panel: Genotypes,
    chromosomes: Vec<Chromosome>,
}

struct Chromosome {
    /// The pool, transposed: a person in place of each variant, and a haplotype in each plane.
    pool: Genotypes,
    positions: Vec<i64>,
    /// The mean chance of a crossover between two adjacent SNPs.
    crossover: f64,
}

impl Population {
    pub fn breed(simulation: &Simulation, seed: u64) -> Result<Self> {
        let snps = simulation.snps as usize;
        let count = snps.div_ceil(SNPS_ON_A_CHROMOSOME).min(MAX_CHROMOSOMES);
        let breed = |at: usize| {
            let rng = &mut random::stream(seed, Purpose::Breeding, at as u64);
            Chromosome::breed(simulation, snps * (at + 1) / count - snps * at / count, rng)
        };
        let (mut panel, mut chromosomes) = (Genotypes::zeroed(0, POOL), Vec::new());
        for bred in (0..count).into_par_iter().map(breed).collect::<Vec<_>>() {
            let (chromosome, mut calls) = bred?;
            panel.storage().append(calls.storage());
            chromosomes.push(chromosome);
        }
        Ok(Self { panel, chromosomes })
    }

    pub fn positions(&self) -> Vec<Vec<i64>> {
        self.chromosomes.iter().map(|chromosome| chromosome.positions.clone()).collect()
    }

    /// Draws people from the pool's haplotypes, so that they carry the `fixed` calls.
    pub fn sample(&self, samples: usize, fixed: &[(u32, Vec<u8>)], seed: u64) -> Genotypes {
        self.joined(samples, |at, chromosome| {
            let first: usize = self.chromosomes[..at].iter().map(|one| one.positions.len()).sum();
            let here = fixed.iter().filter_map(|(variant, calls)| {
                let site = (*variant as usize).checked_sub(first)?;
                (site < chromosome.positions.len()).then_some((site, &calls[..]))
            });
            let rng = &mut random::stream(seed, Purpose::SimulatedVariant, at as u64);
            chromosome.sample(samples, &Vec::from_iter(here), rng)
        })
    }

    /// The calls that `draw` gives for each chromosome, one after another.
    fn joined(
        &self,
        samples: usize,
        draw: impl Fn(usize, &Chromosome) -> Genotypes + Sync,
    ) -> Genotypes {
        let parts = self.chromosomes.par_iter().enumerate().map(|(at, one)| draw(at, one));
        let mut all = Genotypes::zeroed(0, samples);
        for mut part in parts.collect::<Vec<_>>() {
            all.storage().append(part.storage());
        }
        all
    }
}

/// Turns planes that are two haplotypes into codes.
fn as_codes(mut people: Genotypes) -> Genotypes {
    for at in 0..people.variants() {
        let (low, high) = people.planes_mut(at);
        for (low, high) in low.iter_mut().zip(high) {
            (*low, *high) = (*low ^ *high, *low & *high);
        }
    }
    people
}

impl Chromosome {
    fn breed(asked: &Simulation, snps: usize, rng: &mut ChaCha8Rng) -> Result<(Self, Genotypes)> {
        let &Simulation { generations, population, recombination, prune, .. } = asked;
        // Drift makes many sites rare, so more are bred than are wanted.
        let drift = f64::from(generations) / f64::from(2 * population);
        let sites = ((snps + 30) as f64 * 1.3 * libm::exp(1.2 * drift)) as usize;
        let crossover = recombination * snps as f64 / sites as f64;
        let size = population as usize;
        let mut founders = Genotypes::zeroed(sites, size);
        for site in founders.words_mut().chunks_mut(Genotypes::words_per_variant(size)) {
            let frequency = rng.random_range(0.05..0.5);
            site.fill_with(|| bernoulli_bits(frequency, rng));
        }
        let mut people = founders.transposed();
        for size in std::iter::repeat_n(size, generations as usize).chain(growth(size)) {
            people = offspring(&people, size, crossover, rng);
        }

        let (mut by_site, everyone) = (people.transposed(), mask::everyone(POOL));
        let mut common = Vec::new();
        for site in 0..sites {
            let [_, first, second, both] = by_site.calls(site as u32).count_codes(&everyone);
            let frequency = f64::from(first + second + 2 * both) / (2 * POOL) as f64;
            if frequency > 0.5 {
                let (low, high) = by_site.planes_mut(site);
                low.iter_mut().chain(high).for_each(|word| *word = !*word);
            }
            common.extend((frequency.min(1.0 - frequency) >= MIN_FREQUENCY).then_some(site));
        }
        if common.len() < snps {
            let cause = "drift left too few common SNPs; take fewer --generations, or more --recombination or --population";
            return Err(Error::Usage(cause.into()));
        }
        let mut kept = vec![false; sites];
        (0..snps).for_each(|at| kept[common[at * common.len() / snps]] = true);
        by_site.retain_variants(&kept);

        let mut panel = as_codes(by_site.clone());
        let mut positions = Vec::from_iter((1..=snps as i64).map(|at| SPACING * at));
        if let Some(max_r2) = prune {
            let kept = crate::ld::pruning::of_one_chromosome(&panel, 50, max_r2);
            by_site.retain_variants(&kept);
            panel.retain_variants(&kept);
            positions.retain(|position| kept[(position / SPACING - 1) as usize]);
        }
        let crossover = (recombination * snps as f64 / positions.len() as f64).min(0.5);
        Ok((Self { pool: by_site.transposed(), positions, crossover }, panel))
    }

    fn sample(&self, samples: usize, fixed: &[(usize, &[u8])], rng: &mut ChaCha8Rng) -> Genotypes {
        let length = Genotypes::words_per_variant(self.positions.len()) / 2;
        let haplotypes: Vec<_> = self.pool.words().chunks(length).collect();
        let mut by_alleles = BTreeMap::<Vec<bool>, Vec<&[u64]>>::new();
        for haplotype in &haplotypes {
            let alleles = fixed.iter().map(|(site, _)| mask::has(haplotype, *site));
            by_alleles.entry(alleles.collect()).or_default().push(haplotype);
        }
        let mut people = Genotypes::zeroed(0, self.positions.len());
        for sample in 0..samples {
            let phase = |(_, calls): &(usize, &[u8])| match (calls[sample], rng.random::<bool>()) {
                (1, first) => (first, !first),
                (copies, _) => (copies == 2, copies == 2),
            };
            let (first, second): (Vec<_>, Vec<_>) = fixed.iter().map(phase).unzip();
            for alleles in [first, second] {
                // Where the pool has no such haplotype, any will do: the calls are set below.
                let fitting = by_alleles.get(&alleles).unwrap_or(&haplotypes);
                let chosen = fitting[rng.random_range(0..fitting.len() as u32) as usize];
                people.storage().extend_from_slice(chosen);
            }
        }
        let mut genotypes = as_codes(people).transposed();
        for &(site, calls) in fixed {
            calls.iter().enumerate().for_each(|(sample, &code)| genotypes.set(site, sample, code));
        }
        genotypes
    }
}

/// The sizes of the generations that take a population of `size` to that of the pool.
fn growth(size: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(size), |&size| (size != POOL).then(|| POOL.min(2 * size))).skip(1)
}

/// The next generation, by random mating.
fn offspring(parents: &Genotypes, count: usize, crossover: f64, rng: &mut ChaCha8Rng) -> Genotypes {
    let (mut children, sites) = (Genotypes::zeroed(count, parents.samples()), parents.samples());
    for gamete in children.words_mut().chunks_mut(Genotypes::words_per_variant(sites) / 2) {
        let parent = parents.calls(rng.random_range(0..parents.variants() as u32));
        meiosis(gamete, parent, sites, crossover, rng);
    }
    children
}

/// Fills a gamete from the two haplotypes that are a parent's planes.
fn meiosis(gamete: &mut [u64], parent: Calls, sites: usize, crossover: f64, rng: &mut ChaCha8Rng) {
    let mut is_low: bool = rng.random();
    mosaic(gamete, sites, crossover, rng, |_| {
        let strand = if is_low { parent.low } else { parent.high };
        is_low = !is_low;
        strand
    });
}

/// Fills a haplotype with stretches of others. After each site, it goes on to the `next` one with
/// the chance `switch`.
fn mosaic<'a>(
    haplotype: &mut [u64],
    sites: usize,
    switch: f64,
    rng: &mut ChaCha8Rng,
    mut next: impl FnMut(&mut ChaCha8Rng) -> &'a [u64],
) {
    let mut from = 0;
    while from < sites {
        let strand = next(rng);
        let gap = libm::log(1.0 - rng.random::<f64>()) / libm::log1p(-switch);
        let to = if gap < sites as f64 { sites.min(from + 1 + gap as usize) } else { sites };
        // Whole words are copied, and the next stretch overwrites what goes too far.
        let (words, before) = (from / 64..to.div_ceil(64), (1_u64 << (from % 64)) - 1);
        let first = haplotype[words.start] & before | strand[words.start] & !before;
        haplotype[words.clone()].copy_from_slice(&strand[words.clone()]);
        (haplotype[words.start], from) = (first, to);
    }
}
