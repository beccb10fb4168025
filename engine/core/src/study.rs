//! A study in memory: variants, samples, their genotypes and a trait.

mod background;
mod chromosome;
mod cohort;
mod genes;
mod genotypes;
pub mod mask;
mod pair_counts;
mod phenotype;
mod records;
mod reshape;

use std::sync::Arc;

pub use chromosome::{ChromosomeKind, Chromosomes, chromosome_key, in_genome_order};
pub use cohort::{Cohort, Status};
pub use compact_str::CompactString;
pub use genes::{Gene, Genes};
pub use genotypes::{Calls, GenotypeSource, GenotypeSubset, Genotypes, MISSING, having};
pub use mask::set_bits;
pub use pair_counts::Counted;
pub use phenotype::{Covariate, Phenotype, Trait, count_classes};
pub use records::{InputFacts, Sample, Sex, Variant};
pub use reshape::transpose_square;

use crate::Result;
use crate::error::bail;

/// The most samples in a study. The kernels screen in `f32`, which holds counts exactly up to here.
pub const MAX_SAMPLES: usize = (1 << 24) - 1;

/// The most variants in a study.
pub const MAX_VARIANTS: usize = 1_000_000_000;

/// Genotypes, with a trait if there is one.
#[derive(Clone, Debug)]
pub struct Study {
    #[doc(hidden)]
    pub variants: Vec<Variant>,
    #[doc(hidden)]
    pub samples: Vec<Sample>,
    #[doc(hidden)]
    pub genotypes: Arc<Genotypes>,
    #[doc(hidden)]
    pub cohort: Arc<Cohort>,
    #[doc(hidden)]
    pub phenotype: Phenotype,
    #[doc(hidden)]
    pub chromosomes: Chromosomes,
    /// Variants of the whole input that only the null model sees. Their calls follow the others'.
    #[doc(hidden)]
    pub background: Vec<Variant>,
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
        if samples.len() > MAX_SAMPLES {
            let samples = samples.len();
            bail!("{samples} samples exceed the limit of {MAX_SAMPLES}");
        }
        if variants.len() != genotypes.variants()
            || samples.len() != genotypes.samples()
            || !phenotype.has_length(samples.len())
        {
            bail!("the variants, samples, genotypes and trait differ in size");
        }
        let (genotypes, cohort) = (Arc::new(genotypes), Arc::new(phenotype.cohort()));
        let (chromosomes, background) = (Chromosomes::of(&variants, &genotypes), Vec::new());
        Ok(Self { variants, samples, genotypes, cohort, phenotype, chromosomes, background })
    }

    /// A study from a matrix with a row for each variant and a call for each sample: 0, 1 or 2
    /// copies of an allele, or [`MISSING`]. They are named `snp1`, `snp2`, … and `1`, `2`, …, and
    /// no variant has a position.
    ///
    /// # Errors
    /// If a row is not as long as the trait, or holds another number.
    pub fn from_rows(rows: &[impl AsRef<[u8]>], values: Trait) -> Result<Self> {
        let (samples, row) = (values.numbers().count(), |at: usize| rows[at].as_ref());
        let is_bad = |&at: &usize| row(at).len() != samples || row(at).iter().any(|&c| c > MISSING);
        if let Some(at) = (0..rows.len()).find(is_bad) {
            bail!("row {} must have {samples} calls, each from 0 to 3", at + 1);
        }
        let [chromosome, alleles @ ..] = ["0", "1", "0"].map(Arc::<str>::from);
        let variant = |at| Variant::new(format!("snp{at}"), chromosome.clone(), 0, alleles.clone());
        let variants = (1..=rows.len()).map(variant).collect();
        let calls = Genotypes::from_fn(rows.len(), samples, |variant, sample| row(variant)[sample]);
        let samples = (1..=samples).map(|at| Sample::new("0", at.to_string())).collect();
        Self::new(variants, samples, calls, Phenotype::new(values, "given in memory"))
    }

    /// Fails unless there is a trait to analyse.
    #[doc(hidden)]
    pub fn check_trait(&self) -> Result<()> {
        let Self { cohort, phenotype, .. } = self;
        let [controls, cases] = cohort.sizes();
        let lack = match &phenotype.values {
            Trait::Binary(_) if cases > 0 && controls > 0 => return Ok(()),
            Trait::Binary(_) => format!(
                "both cases and controls, but there are {cases} cases and {controls} controls"
            ),
            Trait::Quantitative(values) => {
                let mut values = cohort.samples().map(|sample| values[sample]);
                let first = values.next();
                if values.any(|value| Some(value) != first) {
                    return Ok(());
                }
                format!("a trait that varies, but it is the same in all {controls} samples")
            }
        };
        let among = if phenotype.covariates.is_empty() { "" } else { " with all covariates" };
        bail!("an analysis needs {lack}{among} ({})", phenotype.origin)
    }

    /// Replaces the study's trait and covariates.
    ///
    /// # Errors
    /// If the trait is of another number of samples.
    pub fn with_phenotype(mut self, phenotype: Phenotype) -> Result<Self> {
        if !phenotype.has_length(self.samples.len()) {
            bail!("the samples and the trait differ in size");
        }
        (self.cohort, self.phenotype) = (Arc::new(phenotype.cohort()), phenotype);
        Ok(self)
    }

    #[doc(hidden)]
    pub fn add_covariates(&mut self, more: impl IntoIterator<Item = (String, Covariate)>) {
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

/// Variants in ascending order, each once.
pub fn distinct(variants: impl IntoIterator<Item = u32>) -> Vec<u32> {
    let mut variants: Vec<_> = variants.into_iter().collect();
    variants.sort_unstable();
    variants.dedup();
    variants
}

/// At most `most` of some variants, evenly spread.
pub fn evenly(variants: &[u32], most: usize) -> Vec<u32> {
    let count = variants.len().min(most) as u64;
    (0..count).map(|at| variants[(at * variants.len() as u64 / count) as usize]).collect()
}
