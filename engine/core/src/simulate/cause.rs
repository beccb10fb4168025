//! What is known of each cause of a simulated trait.

use serde::{Deserialize, Serialize};

use super::loci::Locus;
use super::model::Model;
use super::table::GenotypeTable;

/// One of a simulated trait's causes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify), tsify(missing_as_null))]
#[serde(rename_all = "camelCase")]
pub struct Cause {
    /// How the cause's SNPs act together.
    pub model: Model,
    /// The number of cases that it made; 0 for a quantitative trait.
    pub cases: u32,
    /// The names of the SNPs, in study order.
    pub snps: Vec<String>,
    /// The minor allele frequency that the figures here assume for each SNP.
    pub frequencies: Vec<f64>,
    /// The prevalence of the disease that it would give alone.
    pub prevalence: Option<f64>,
    /// The share of the trait's variance that it would explain alone.
    pub heritability: f64,
    /// The share of the heritability that is main effects. The rest is interaction.
    pub main_share: f64,
    /// The penetrance or mean of each genotype, in minor alleles, the last SNP's changing fastest.
    pub values: Vec<f64>,
    /// The marginal penetrances or means of each SNP.
    pub marginals: Vec<[f64; 3]>,
    /// α and θ, if its odds are α(1 + θ)ᵏ.
    pub odds: Option<[f64; 2]>,
    /// How well a regression recovers the coefficients, for a quantitative trait.
    pub check: Option<Check>,
    /// The SNPs' indices among the study's variants. With `--untyped` there are none.
    #[serde(skip)]
    pub variants: Vec<u32>,
}

impl Cause {
    pub(super) fn new(model: &Model, loci: &[Locus], table: &GenotypeTable) -> Self {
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
            variants: loci.iter().map(|locus| locus.variant).collect(),
        }
    }
}

/// The tree paper's check of a simulation, on the sum of a cause's coefficients.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Check {
    /// The estimated sum less the true one.
    pub bias: f64,
    /// Whether the 95% confidence interval holds the true sum.
    pub covered: bool,
}
