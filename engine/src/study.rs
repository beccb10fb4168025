//! A study in memory: variants, samples, their genotypes and a trait.

mod background;
mod chromosome;
mod cohort;
mod genotypes;
pub(crate) mod mask;
mod phenotype;
mod reshape;

use std::sync::Arc;

pub(crate) use chromosome::{ChromosomeKind, Chromosomes, Place, chromosome_key, in_genome_order};
pub use cohort::{Cohort, Status};
pub use compact_str::CompactString;
pub(crate) use genotypes::having;
pub use genotypes::{Calls, Excerpt, GenotypeSource, Genotypes, MISSING};
pub(crate) use mask::set_bits;
pub use phenotype::{Covariate, Phenotype, Trait};
pub(crate) use reshape::transpose_square;

use crate::{Error, Result};

/// The most samples in a study. The kernels screen in `f32`, which holds counts exactly up to here.
pub const MAX_SAMPLES: usize = (1 << 24) - 1;

/// The most variants in a study.
pub const MAX_VARIANTS: usize = 1_000_000_000;

/// A site with two alleles.
#[derive(Clone, Debug, PartialEq)]
pub struct Variant {
    /// Its name, which need not be unique.
    pub id: CompactString,
    /// Its chromosome as the file spells it; `0` if unknown.
    pub chromosome: Arc<str>,
    /// Its position in bases; 0 if unknown, and negative to leave the variant out, as in PLINK.
    pub position: i64,
    /// The allele whose copies a call counts, then the other.
    pub alleles: [Arc<str>; 2],
    /// Its place on the genetic map; 0 if unknown. No analysis uses it.
    pub centimorgans: f64,
}

impl Variant {
    /// A variant with no place on the genetic map.
    pub fn new(
        id: impl Into<CompactString>,
        chromosome: Arc<str>,
        position: i64,
        alleles: [Arc<str>; 2],
    ) -> Self {
        Self { id: id.into(), chromosome, position, alleles, centimorgans: 0.0 }
    }
}

/// The sex that a sample's record states.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sex {
    /// 1 in PLINK's files.
    Male,
    /// 2 in PLINK's files.
    Female,
}

/// An individual.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sample {
    /// The family's name (FID); `0` if the input has none.
    pub family: CompactString,
    /// The individual's name (IID).
    pub id: CompactString,
    /// The names of the father and the mother, unless this is a founder. `0` is unknown.
    pub parents: Option<Box<[CompactString; 2]>>,
    /// The sex, if it is known.
    pub sex: Option<Sex>,
}

impl Sample {
    /// A founder of unknown sex.
    pub fn new(family: impl Into<CompactString>, id: impl Into<CompactString>) -> Self {
        Self { family: family.into(), id: id.into(), parents: None, sex: None }
    }
}

/// Genotypes, with a trait if there is one.
#[derive(Clone, Debug)]
pub struct Study {
    pub(crate) variants: Vec<Variant>,
    pub(crate) samples: Vec<Sample>,
    pub(crate) genotypes: Arc<Genotypes>,
    pub(crate) cohort: Arc<Cohort>,
    pub(crate) phenotype: Phenotype,
    pub(crate) chromosomes: Chromosomes,
    /// Variants of the whole input that only the null model sees. Their calls follow the others'.
    pub(crate) background: Vec<Variant>,
}

impl Study {
    /// Puts a study together.
    ///
    /// # Errors
    /// If the parts differ in size.
    pub fn new(
        variants: Vec<Variant>,
        samples: Vec<Sample>,
        genotypes: Genotypes,
        phenotype: Phenotype,
    ) -> Result<Self> {
        check_sample_count(samples.len())?;
        if variants.len() != genotypes.variants()
            || samples.len() != genotypes.samples()
            || !phenotype.has_length(samples.len())
        {
            let cause = "the variants, samples, genotypes and trait differ in size";
            return Err(Error::Study(cause.into()));
        }
        let (genotypes, cohort) = (Arc::new(genotypes), Arc::new(phenotype.cohort()));
        let chromosomes = Chromosomes::of(&variants, &genotypes);
        Ok(Self {
            variants,
            samples,
            genotypes,
            cohort,
            phenotype,
            chromosomes,
            background: Vec::new(),
        })
    }

    /// Fails unless there is a trait to analyse.
    pub(crate) fn check_trait(&self) -> Result<()> {
        let Self { cohort, phenotype, .. } = self;
        let [controls, cases] = cohort.sizes();
        let lack = match &phenotype.values {
            Trait::Binary(_) => (cases == 0 || controls == 0).then(|| {
                format!(
                    "both cases and controls, but there are {cases} cases and {controls} controls"
                )
            }),
            Trait::Quantitative(values) => {
                let mut values = cohort.samples().map(|sample| values[sample]);
                let first = values.next();
                values.all(|value| Some(value) == first).then(|| {
                    format!("a trait that varies, but it is the same in all {controls} samples")
                })
            }
        };
        if let Some(lack) = lack {
            let among = if phenotype.covariates.is_empty() { "" } else { " with all covariates" };
            return Err(Error::Study(format!(
                "an analysis needs {lack}{among} ({})",
                phenotype.origin
            )));
        }
        Ok(())
    }

    /// The same genotypes with another trait.
    ///
    /// # Errors
    /// If the trait is of another number of samples.
    pub fn with_phenotype(mut self, phenotype: Phenotype) -> Result<Self> {
        if !phenotype.has_length(self.samples.len()) {
            return Err(Error::Study("the samples and the trait differ in size".into()));
        }
        (self.cohort, self.phenotype) = (Arc::new(phenotype.cohort()), phenotype);
        Ok(self)
    }

    pub(crate) fn add_covariates(&mut self, more: impl IntoIterator<Item = (String, Covariate)>) {
        self.phenotype.covariates.extend(more);
        self.cohort = Arc::new(self.phenotype.cohort());
    }

    /// The variants, in the order of the input.
    pub fn variants(&self) -> &[Variant] {
        &self.variants
    }

    /// The samples, in the order of the input.
    pub fn samples(&self) -> &[Sample] {
        &self.samples
    }

    /// Every call. Where filters have narrowed the input, the calls of a sample of all its variants
    /// follow those of [`variants`](Self::variants), to measure kinship with.
    pub fn genotypes(&self) -> &Arc<Genotypes> {
        &self.genotypes
    }

    /// The trait and the covariates.
    pub fn phenotype(&self) -> &Phenotype {
        &self.phenotype
    }

    /// The samples that have the trait and every covariate.
    pub fn cohort(&self) -> &Cohort {
        &self.cohort
    }
}

pub(crate) fn check_sample_count(samples: usize) -> Result<()> {
    if samples > MAX_SAMPLES {
        return Err(Error::Study(format!("{samples} samples exceed the limit of {MAX_SAMPLES}")));
    }
    Ok(())
}

/// Variants in ascending order, each once.
pub(crate) fn distinct(variants: impl IntoIterator<Item = u32>) -> Vec<u32> {
    let mut variants: Vec<_> = variants.into_iter().collect();
    variants.sort_unstable();
    variants.dedup();
    variants
}

/// At most `most` of some variants, evenly spread.
pub(crate) fn evenly(variants: &[u32], most: usize) -> Vec<u32> {
    let count = variants.len().min(most) as u64;
    (0..count).map(|at| variants[(at * variants.len() as u64 / count) as usize]).collect()
}
