//! What a report says of the study that was analysed.

use serde::{Deserialize, Serialize};

use crate::methods::{Adjustment, Unmatched};

/// The study as it was analysed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify), tsify(missing_as_null))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct StudyFacts {
    /// Where the trait came from, and how it was read.
    pub trait_origin: String,
    /// The samples that passed the filters.
    pub samples: u32,
    /// The samples that were analysed.
    pub analysed: u32,
    /// The analysed cases, if the trait is case/control.
    pub cases: Option<u32>,
    /// The names of the covariates.
    pub covariates: Vec<String>,
    /// For each covariate, its number of categories; none if it is numeric.
    #[serde(default)]
    pub categories: Vec<Option<u32>>,
    /// The share of the analysed calls that are not missing, and the lowest share of any variant.
    #[serde(default)]
    pub call_rate: Option<[f64; 2]>,
    /// The adjustment beyond the covariates; none under `--adjust none` or the published rules.
    #[serde(default)]
    pub adjustment: Option<Adjustment>,
    /// The variants that passed the filters.
    pub variants: u32,
    /// What was left out.
    pub removed: Removed,
    /// Whether variants were skipped because a chromosome from 23 to 26 was taken as a human's.
    pub numbers_taken_as_sex_chromosomes: bool,
    /// The variants that a focused scan named but could not use.
    pub unmatched: Unmatched,
    /// Whether positions helped to decide which SNPs are near. They do not if adjacent SNPs are
    /// uncorrelated, as in simulated data.
    pub positions_used: bool,
}

impl StudyFacts {
    /// What was done to the residuals of a quantitative trait for which ranks were asked.
    pub(crate) fn taming(&self) -> &'static str {
        match &self.adjustment {
            Some(Adjustment { clipped: true, .. }) => "clipped at five standard deviations",
            _ => "rank-normalised",
        }
    }
}

/// What was left out of an analysis, by reason.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Removed {
    /// Samples whose trait is missing.
    pub samples_without_trait: u32,
    /// Samples that have the trait but lack a covariate.
    pub samples_without_covariate: u32,
    /// Variants that the input excludes by a negative position.
    pub negative_position: u32,
    /// Variants on a sex chromosome or the mitochondrion.
    pub non_autosomal: u32,
    /// Variants at which all samples have one genotype.
    pub monomorphic: u32,
}
