//! What is known of each cause of a simulated trait.

use serde::{Deserialize, Serialize};

use super::model::Model;
use super::table::GenotypeTable;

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
    /// The places of its SNPs among the study's variants. With `--untyped` there are none.
    #[serde(skip)]
    pub variants: Vec<u32>,
}

impl Cause {
    pub(super) fn new(model: &Model, variants: Vec<u32>, table: &GenotypeTable) -> Self {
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

/// The paper's check of a simulation, on the sum of a cause's coefficients.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Check {
    /// Its estimate less its true value.
    pub bias: f64,
    /// Whether its 95% confidence interval holds the true value.
    pub covered: bool,
}
