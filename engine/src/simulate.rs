//! Studies whose truth is known.

mod disease;
mod genotypes;
mod loci;
mod measurement;
mod model;
mod options;
mod penetrance;
mod population;
mod table;

use std::sync::Arc;

use compact_str::format_compact;
use serde::{Deserialize, Serialize};

pub use measurement::Check;
pub use model::{Model, Quantitative};
pub use options::{OutputFormat, PerCause, SimulateOptions, Simulation};

use crate::error::require;
use crate::random::{self, Purpose};
use crate::study::{Genotypes, Phenotype, Sample, Study, Variant};
use crate::{Error, Result};
use loci::Loci;
use population::Population;
use table::GenotypeTable;

/// One of a simulated trait's causes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify), tsify(missing_as_null))]
#[serde(rename_all = "camelCase")]
pub struct Cause {
    /// How its SNPs act together.
    pub model: Model,
    /// The number of cases that it made; 0 for a quantitative trait.
    pub cases: u32,
    /// Its SNPs, in the order of the study.
    pub snps: Vec<String>,
    /// The minor allele frequency that the figures here assume for each.
    pub frequencies: Vec<f64>,
    /// The prevalence of the disease that it would give alone.
    pub prevalence: Option<f64>,
    /// The share of the trait's variance that it would explain alone.
    pub heritability: f64,
    /// The share of that which its SNPs explain one by one. The rest is interaction.
    pub main_share: f64,
    /// The penetrance or mean of each genotype, in minor alleles, the last SNP's changing fastest.
    pub values: Vec<f64>,
    /// The same for each SNP alone.
    pub marginals: Vec<[f64; 3]>,
    /// α and θ, if its odds are α(1 + θ)ᵏ.
    pub odds: Option<[f64; 2]>,
    /// For a quantitative trait, how a regression on its terms recovers their coefficients.
    pub check: Option<Check>,
    /// The places of its SNPs among the study's variants.
    #[serde(skip)]
    pub variants: Vec<u32>,
}

impl Cause {
    fn new(model: &Model, variants: Vec<u32>, table: &GenotypeTable) -> Self {
        Self {
            model: model.clone(),
            cases: 0,
            snps: Vec::new(),
            frequencies: table.frequencies.clone(),
            prevalence: None,
            heritability: 0.0,
            main_share: table.main_share(),
            values: table.values.clone(),
            marginals: table.marginals(),
            odds: None,
            check: None,
            variants,
        }
    }
}

impl Simulation {
    /// The study, and its causes. Without a model, the trait is noise.
    ///
    /// # Errors
    /// [`Error::Usage`] if what is asked is impossible; the message says what is possible.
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
        let sample = |number| {
            let name = format_compact!("s{number}");
            Sample::new(name.clone(), name)
        };
        let (variants, samples) =
            (named(population.as_ref(), self.snps), (1..=self.samples).map(sample).collect());

        let (planted, trait_parts) = match self.is_quantitative() {
            true => (None, measurement::choose(self, &mut loci, rng)),
            false => (Some(disease::plant(self, &mut loci, rng)?), Vec::new()),
        };
        let fixed = planted.as_ref().map_or(&[][..], |planted| &planted.calls);
        let calls = match &population {
            Some(population) => population.sample(self.samples as usize, fixed, seed),
            None => {
                let chosen: Vec<_> = trait_parts
                    .iter()
                    .flat_map(|part| part.loci.iter().map(|locus| (locus.variant, locus.frequency)))
                    .collect();
                genotypes::independent(
                    [variants.len(), self.samples as usize],
                    &chosen,
                    fixed,
                    seed,
                )
            }
        };
        let (values, causes) = match planted {
            Some(planted) => (planted.statuses, planted.causes),
            None => measurement::draw(&trait_parts, &calls, rng),
        };
        self.finish(
            Study::new(variants, samples, calls, Phenotype::new(values, "simulated"))?,
            causes,
            seed,
        )
    }

    /// A trait on top of a study's own genotypes, with causes among its autosomal variants.
    ///
    /// # Errors
    /// As for [`Simulation::generate`], or if the study has too few samples that could be cases.
    pub fn generate_on(&self, study: Study, seed: u64) -> Result<(Study, Vec<Cause>)> {
        self.validate()?;
        require(
            self.generations == 0,
            "--generations breeds genotypes, so it cannot go with genotypes as input",
        )?;
        let rng = &mut random::stream(seed, Purpose::SimulatedDesign, 0);
        let is_analysed = |at: usize| {
            study.chromosomes.is_autosome(&study.variants[at].chromosome)
                && study.variants[at].position >= 0
        };
        let mut loci = Loci::among(&study.genotypes, is_analysed, rng);
        self.check_room(loci.len())?;
        let (values, causes) = match self.is_quantitative() {
            true => {
                measurement::draw(&measurement::choose(self, &mut loci, rng), &study.genotypes, rng)
            }
            false => disease::ascertain(self, &mut loci, &study.genotypes, rng)?,
        };
        self.finish(study.with_phenotype(Phenotype::new(values, "simulated"))?, causes, seed)
    }

    fn check_room(&self, snps: usize) -> Result<()> {
        match self.model.iter().map(Model::loci).sum::<usize>() {
            needed if needed > snps => Err(Error::Usage(format!(
                "--snps must be at least {needed} for these models, and there are {snps}"
            ))),
            _ => Ok(()),
        }
    }

    fn finish(
        &self,
        mut study: Study,
        mut causes: Vec<Cause>,
        seed: u64,
    ) -> Result<(Study, Vec<Cause>)> {
        if self.missing > 0.0 {
            genotypes::lose_calls(
                Arc::<Genotypes>::make_mut(&mut study.genotypes),
                self.missing,
                seed,
            );
        }
        for cause in &mut causes {
            cause.snps = cause
                .variants
                .iter()
                .map(|&at| study.variants[at as usize].id.to_string())
                .collect();
        }
        Ok((study, causes))
    }
}

fn named(population: Option<&Population>, snps: u32) -> Vec<Variant> {
    let alleles = ["A", "C"].map(Arc::<str>::from);
    let places = population.map_or_else(
        || vec![(1..=i64::from(snps)).map(|at| 1000 * at).collect()],
        Population::positions,
    );
    let mut variants = Vec::with_capacity(snps as usize);
    for (number, positions) in (1_u32..).zip(places) {
        let chromosome = Arc::<str>::from(number.to_string());
        for position in positions {
            variants.push(Variant::new(
                format_compact!("snp{}", variants.len() + 1),
                chromosome.clone(),
                position,
                alleles.clone(),
            ));
        }
    }
    variants
}
