//! Simulated studies, whose causes are known.

mod cause;
mod confounders;
mod disease;
mod genotypes;
mod liability;
mod loci;
mod measurement;
mod model;
mod options;
mod pedigree;
mod penetrance;
mod polygenic;
mod population;
mod structure;
mod table;
mod untyped;
mod variates;

use std::sync::Arc;

pub use cause::{Cause, Check};
use compact_str::format_compact;
pub use confounders::Confounders;
pub use liability::BACKGROUND_SNPS;
use liability::Liability;
use loci::{Loci, Locus};
pub use model::{Model, Quantitative};
pub use options::{OutputFormat, PerCause, SimulateOptions, Simulation};
use pedigree::Pedigree;
use population::Population;
use structure::Structure;
pub use untyped::leave_untyped;

use crate::Result;
use crate::error::require;
use crate::random::{self, Purpose};
use crate::study::{Genotypes, Phenotype, Study, Variant};

impl Simulation {
    /// Simulates a study and its causes. Without a model or a confounder, the trait is noise.
    ///
    /// # Errors
    /// [`Error::Usage`](crate::Error::Usage) if what is asked is impossible; the message says
    /// what is possible.
    pub fn generate(&self, seed: u64) -> Result<(Study, Vec<Cause>)> {
        self.validate()?;
        require(self.penetrance.is_none(), "an option that names a file needs Analysis::read")?;
        let rng = &mut random::stream(seed, Purpose::SimulatedDesign, 0);
        let population =
            (self.generations > 0).then(|| Population::breed(self, seed)).transpose()?;
        let mut loci = match &population {
            Some(population) => Loci::among(&population.panel, |_| true, rng),
            None => Loci::anywhere(self.snps as usize, rng),
        };
        self.check_room(loci.len())?;
        let confounders = &self.confounders;
        let variants = named(population.as_ref(), self.snps);
        let pedigree = Pedigree::new(confounders, self.samples as usize, seed);
        let draw_calls = |chosen: Vec<&Locus>, fixed: &[(u32, Vec<u8>)]| match &population {
            Some(population) if confounders.has_structure() => {
                population.descendants(&pedigree, confounders, seed)
            }
            Some(population) => population.sample(pedigree.samples, fixed, seed),
            None => {
                let structure =
                    confounders.has_structure().then(|| Structure::new(&pedigree, confounders.fst));
                let size = [variants.len(), pedigree.samples];
                genotypes::independent(size, &chosen, fixed, structure.as_ref(), seed)
            }
        };
        let liability = |calls: &Genotypes, causes: &[Cause]| {
            Liability::new(confounders, &pedigree, calls, |_| true, causes, seed)
        };

        let calls;
        let (values, causes) = if self.is_quantitative() {
            let parts = measurement::choose(self, &mut loci, rng);
            calls = draw_calls(parts.iter().flat_map(|part| &part.loci).collect(), &[]);
            measurement::draw(&parts, &calls, |causes| liability(&calls, causes), rng)?
        } else if confounders.needs_cohort() {
            let place = |at| disease::next_cause(self, at, &mut loci, rng);
            let placed = (0..self.model.len()).map(place).collect::<Result<Vec<_>>>()?;
            calls = draw_calls(placed.iter().flat_map(|(_, loci, _)| loci).collect(), &[]);
            let liability = |causes: &[Cause]| liability(&calls, causes);
            disease::ascertain(self, |at, _| Ok(placed[at].clone()), &calls, liability, rng)?
        } else {
            let planted = disease::plant(self, &mut loci, rng)?;
            calls = draw_calls(Vec::new(), &planted.calls);
            (planted.statuses, planted.causes)
        };
        let phenotype = Phenotype::new(values, "simulated");
        self.finish(Study::new(variants, pedigree.named(), calls, phenotype)?, causes, seed)
    }

    /// Simulates a trait on a study's own genotypes, with causes among its autosomal variants.
    ///
    /// # Errors
    /// As for [`Simulation::generate`], or if the study has too few samples that could be cases.
    pub fn generate_on(&self, study: Study, seed: u64) -> Result<(Study, Vec<Cause>)> {
        self.validate()?;
        require(
            self.generations == 0,
            "--generations breeds genotypes, so it cannot go with genotypes as input",
        )?;
        self.confounders.validate_for_input()?;
        let rng = &mut random::stream(seed, Purpose::SimulatedDesign, 0);
        let is_analysed = |at: usize| {
            let is_usable =
                |one: &Variant| study.chromosomes.is_autosome(&one.chromosome) && one.position >= 0;
            study.variants.get(at).is_some_and(is_usable)
        };
        let mut loci = Loci::among(&study.genotypes, is_analysed, rng);
        self.check_room(loci.len())?;
        let (confounders, calls) = (&self.confounders, &study.genotypes);
        let pedigree = Pedigree::new(confounders, calls.samples(), seed);
        let liability = |causes: &[Cause]| {
            Liability::new(confounders, &pedigree, calls, is_analysed, causes, seed)
        };
        let (values, causes) = if self.is_quantitative() {
            measurement::draw(&measurement::choose(self, &mut loci, rng), calls, liability, rng)?
        } else {
            let place = |at, rng: &mut _| disease::next_cause(self, at, &mut loci, rng);
            disease::ascertain(self, place, calls, liability, rng)?
        };
        self.finish(study.with_phenotype(Phenotype::new(values, "simulated"))?, causes, seed)
    }

    fn check_room(&self, snps: usize) -> Result<()> {
        let needed: usize = self.model.iter().map(Model::loci).sum();
        let cause =
            format!("--snps must be at least {needed} for these models, and there are {snps}");
        require(needed <= snps, &cause)
    }

    fn finish(
        &self,
        mut study: Study,
        mut causes: Vec<Cause>,
        seed: u64,
    ) -> Result<(Study, Vec<Cause>)> {
        if self.missing > 0.0 {
            genotypes::lose_calls(Arc::make_mut(&mut study.genotypes), self.missing, seed);
        }
        let id = |&at: &u32| study.variants[at as usize].id.to_string();
        for cause in &mut causes {
            cause.snps = cause.variants.iter().map(id).collect();
        }
        if self.confounders.untyped {
            leave_untyped(&mut study, &causes)?;
            causes.iter_mut().for_each(|cause| cause.variants.clear());
        }
        Ok((study, causes))
    }
}

fn named(population: Option<&Population>, snps: u32) -> Vec<Variant> {
    let alleles = ["A", "C"].map(Arc::<str>::from);
    let even = || vec![(1..=i64::from(snps)).map(|at| 1000 * at).collect()];
    let places = population.map_or_else(even, Population::positions);
    let mut variants = Vec::with_capacity(snps as usize);
    for (number, positions) in (1_u32..).zip(places) {
        let chromosome = Arc::<str>::from(number.to_string());
        for position in positions {
            let id = format_compact!("snp{}", variants.len() + 1);
            variants.push(Variant::new(id, chromosome.clone(), position, alleles.clone()));
        }
    }
    variants
}
