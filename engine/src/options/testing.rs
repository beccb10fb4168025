//! Options that say how pairs are tested and judged.

use interloci_core::error::require;
use interloci_core::options::one_or_many;
#[cfg(feature = "clap")]
use interloci_core::options::settings::Usually as _;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::options::defaults;

/// How significance allows for the number of pairs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Correction {
    /// Bound the chance of any false pair, by the number of pairs
    #[default]
    Bonferroni,
    /// Bound the expected share of false pairs (Benjamini and Hochberg)
    Fdr,
    /// Bound the chance of any false pair, by repeating the search on permuted traits
    Permutation,
}

/// Whose rules to follow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Rules {
    /// Rules under which noise gives a finding in at most 5% of studies
    #[default]
    Default,
    /// The paper's own rules, for reproducing it
    Published,
}

/// What the trait is adjusted for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Adjust {
    /// The covariates, ancestry, relatives and large single-SNP effects, with checks of each finding
    #[default]
    Auto,
    /// The covariates alone, as in PLINK
    None,
}

/// The null model that SNPs are tested against.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase")]
pub struct AdjustOptions {
    /// What the trait is adjusted for. The published rules adjust for the covariates alone
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    pub adjust: Adjust,
    /// Also adjust for the genotypes of these SNPs, parted by commas
    #[cfg_attr(feature = "clap", arg(long, value_name = "SNPS", value_delimiter = ',', value_parser = interloci_core::options::settings::trimmed))]
    #[cfg_attr(feature = "typescript", tsify(type = "string | string[]"))]
    #[serde(deserialize_with = "one_or_many")]
    pub condition: Vec<String>,
}

impl From<Adjust> for AdjustOptions {
    fn from(adjust: Adjust) -> Self {
        Self { adjust, condition: Vec::new() }
    }
}

/// What counts as significant, and what is listed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase")]
pub struct PairOptions {
    /// The significance level, after correction for all pairs
    #[cfg_attr(feature = "clap", arg(long, value_name = "P", default_value_t = Self::default().alpha))]
    pub alpha: f64,
    /// How significance allows for the number of pairs
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    pub correction: Correction,
    /// The most permutations of --correction permutation, and the number that test the ensemble of 2lomb
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", usually = format!("{} and {}", defaults::SEARCH_PERMUTATIONS, defaults::ENSEMBLE_PERMUTATIONS)))]
    pub permutations: Option<u32>,
    /// Whose rules to follow
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    pub rules: Rules,
    /// What the trait is adjusted for.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub adjustment: AdjustOptions,
    /// Set aside SNPs whose own unadjusted p is at most P; 0 keeps all. By default 2lomb sets
    /// aside those at Bonferroni 0.1, and scan keeps all
    #[cfg_attr(feature = "clap", arg(long, value_name = "P"))]
    pub marginal_p: Option<f64>,
    /// List every pair with unadjusted p at most P, whatever its verdict. By default the
    /// significant pairs are listed, and the best 100 at least
    #[cfg_attr(feature = "clap", arg(long, value_name = "P"))]
    pub report_p: Option<f64>,
    /// List no more pairs than this, for each test
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", default_value_t = Self::default().top))]
    pub top: u32,
    /// The seed of all random numbers
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", default_value_t = Self::default().seed))]
    pub seed: u64,
}

impl Default for PairOptions {
    fn default() -> Self {
        Self {
            alpha: defaults::ALPHA,
            correction: Correction::Bonferroni,
            permutations: None,
            rules: Rules::Default,
            adjustment: AdjustOptions::default(),
            marginal_p: None,
            report_p: None,
            top: 100_000,
            seed: defaults::SEED,
        }
    }
}

impl PairOptions {
    /// Whether the null model has more in it than the covariates, and findings are checked.
    pub(crate) fn fits_null_model(&self) -> bool {
        self.adjustment.adjust == Adjust::Auto && self.rules == Rules::Default
    }

    pub(crate) fn search_permutations(&self) -> u32 {
        self.permutations.unwrap_or(defaults::SEARCH_PERMUTATIONS)
    }

    pub(super) fn validate(&self) -> Result<()> {
        let is_probability = |p: f64| (0.0..=1.0).contains(&p);
        require(self.alpha > 0.0 && self.alpha < 1.0, "--alpha must lie between 0 and 1")?;
        require(self.marginal_p.is_none_or(is_probability), "--marginal-p must be from 0 to 1")?;
        let reportable = self.report_p.is_none_or(|p| p > 0.0 && is_probability(p));
        require(reportable, "--report-p must be above 0 and at most 1")?;
        let permutations = self.permutations.is_none_or(|count| (1..=10_000_000).contains(&count));
        require(permutations, "--permutations must be from 1 to 10000000")?;
        let can_reach_alpha = f64::from(self.search_permutations() + 1) * self.alpha >= 1.0 - 1e-9;
        require(
            self.correction != Correction::Permutation || can_reach_alpha,
            "so few --permutations can give no p-value as small as --alpha",
        )?;
        require(self.top > 0, "--top must be at least 1")
    }
}
