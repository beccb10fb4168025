//! Ancestries and families that descend from a bred population, and so keep its LD.

use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use super::{Chromosome, POOL, Population, as_codes, growth, meiosis, mosaic, offspring};
use crate::random::{self, Purpose};
use crate::simulate::Confounders;
use crate::simulate::pedigree::Pedigree;
use crate::simulate::table::WeightedDraw;
use crate::study::{Calls, Genotypes};

/// How long ago the ancestries of admixed samples met, which sets the length of their tracts.
const GENERATIONS_SINCE_ADMIXTURE: f64 = 8.0;

impl Population {
    /// Draws the genotypes of a pedigree's samples.
    pub fn descendants(
        &self,
        pedigree: &Pedigree,
        confounders: &Confounders,
        seed: u64,
    ) -> Genotypes {
        let sizes = if pedigree.ancestries > 1 { isolation(confounders.fst) } else { Vec::new() };
        self.joined(pedigree.samples, |at, chromosome| {
            let rng = &mut random::stream(seed, Purpose::Descent, at as u64);
            let pools: Vec<_> =
                (0..pedigree.ancestries).map(|_| chromosome.drifted(&sizes, rng)).collect();
            chromosome.descendants(&pools, pedigree, confounders.admixed, rng)
        })
    }
}

/// The sizes of the generations in which an ancestry drifts by `fst` and then grows to a pool.
fn isolation(fst: f64) -> Vec<usize> {
    // So many generations need about 100 people.
    let generations = 1 + (200.0 * fst) as usize;
    let sizes = |size| std::iter::repeat_n(size, generations).chain(growth(size));
    // A generation of N loses 1/2N of the heterozygosity.
    let drift = |size| 1.0 - sizes(size).map(|size| 1.0 - 0.5 / size as f64).product::<f64>();
    sizes((2..POOL).find(|&size| drift(size) <= fst).unwrap_or(POOL)).collect()
}

impl Chromosome {
    /// The chromosome's pool after generations of these sizes.
    fn drifted(&self, sizes: &[usize], rng: &mut ChaCha8Rng) -> Genotypes {
        let next = |people, &size| offspring(&people, size, self.crossover, rng);
        sizes.iter().fold(self.pool.clone(), next)
    }

    fn descendants(
        &self,
        pools: &[Genotypes],
        pedigree: &Pedigree,
        is_admixed: bool,
        rng: &mut ChaCha8Rng,
    ) -> Genotypes {
        let sites = self.positions.len();
        let length = Genotypes::words_per_variant(sites) / 2;
        let switch =
            if is_admixed { (GENERATIONS_SINCE_ADMIXTURE * self.crossover).min(0.5) } else { 0.0 };
        let found = |haplotypes: &mut [u64], sample: usize, rng: &mut ChaCha8Rng| {
            let ancestry = WeightedDraw::new(pedigree.proportions(sample).iter().copied());
            for haplotype in haplotypes.chunks_mut(length) {
                mosaic(haplotype, sites, switch, rng, |rng| {
                    let pool = pools[ancestry.draw(rng)].words();
                    &pool[rng.random_range(0..2 * POOL as u32) as usize * length..][..length]
                });
            }
        };
        let mut people = Genotypes::zeroed(pedigree.samples, sites);
        let mut parents = vec![0; 4 * length];
        for (sample, person) in people.words_mut().chunks_mut(2 * length).enumerate() {
            if pedigree.family_size == 1 {
                found(person, sample, rng);
                continue;
            }
            if pedigree.is_eldest(sample) {
                found(&mut parents, sample, rng);
            }
            for (gamete, parent) in person.chunks_mut(length).zip(parents.chunks(2 * length)) {
                let (low, high) = parent.split_at(length);
                meiosis(gamete, Calls { low, high }, sites, self.crossover, rng);
            }
        }
        as_codes(people).transposed()
    }
}
