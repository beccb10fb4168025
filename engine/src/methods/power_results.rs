//! What a power study reports.

use interloci_core::simulate::Check;
use serde::{Deserialize, Serialize};

/// The results of a power study.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Power {
    /// Each method in each scenario.
    pub rows: Vec<PowerRow>,
    /// The comparisons of each two methods, in each scenario and over all.
    pub comparisons: Vec<Comparison>,
    /// With a target power, the sample size that each method needs in each scenario.
    pub sample_sizes: Vec<SampleSize>,
}

/// The samples with which a method finds all causes often enough.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify), tsify(missing_as_null))]
pub struct SampleSize {
    /// The scenario's name.
    pub scenario: String,
    /// The method's name.
    pub method: String,
    /// The number of samples, if any within the limits was enough.
    pub samples: Option<u32>,
}

/// A share of the replicates, with Wilson's 95% confidence interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Share {
    /// The share.
    pub value: f64,
    /// The interval's lower end.
    pub low: f64,
    /// The interval's upper end.
    pub high: f64,
}

/// One method in one scenario.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify), tsify(missing_as_null))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PowerRow {
    /// The scenario's models, and its other options but for its size.
    pub scenario: String,
    /// The number of SNPs.
    pub snps: u32,
    /// The number of samples.
    pub samples: u32,
    /// The method's name.
    pub method: String,
    /// The number of studies.
    pub replicates: u32,
    /// The power to find at least one cause, if there is any.
    pub power_one: Option<Share>,
    /// The power to find all causes.
    pub power_all: Option<Share>,
    /// How often the method had any finding.
    pub found: f64,
    /// The family-wise error: how often a SNP that is not causal was reported.
    pub error: Share,
    /// The power to find all causes, at a threshold that null studies pass at the rate alpha.
    pub calibrated: Option<Share>,
    /// How often null studies had a finding at the method's own threshold.
    pub null_error: Option<Share>,
    /// The mean number of SNPs reported.
    pub reported: f64,
    /// The mean number of causal SNPs reported.
    pub correct: f64,
    /// What a paper gives for `powerAll`, or without a cause for `error`.
    pub paper: Option<f64>,
    /// For a quantitative trait, the mean bias in the simulation's own check.
    pub bias: Option<f64>,
    /// For a quantitative trait, the coverage in the simulation's own check.
    pub coverage: Option<f64>,
    /// Each study's trial. These have their own file, and are not in the JSON.
    #[serde(skip)]
    pub trials: Vec<Trial>,
}

/// A paired t-test of two methods on the same studies.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify), tsify(missing_as_null))]
pub struct Comparison {
    /// The scenario's name, or `all`.
    pub scenario: String,
    /// The scenario's numbers of SNPs and samples; none for `all`.
    pub size: Option<[u32; 2]>,
    /// The two methods.
    pub methods: [String; 2],
    /// The measure: `power_all`, `reported` or `correct`.
    pub measure: String,
    /// The number of studies.
    pub studies: u32,
    /// The first method's mean less the second's.
    pub difference: f64,
    /// Student's t, unless the difference is the same in every study.
    pub t: Option<f64>,
    /// The two-sided p-value.
    pub p: Option<f64>,
}

/// How one method did on one simulated study.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    /// The seed with which `simulate` makes this study.
    pub seed: u64,
    /// Whether the method had a finding.
    pub found: bool,
    /// The SNPs that the method reported.
    pub reported: u32,
    /// The causal SNPs that were reported, directly or by proxy.
    pub correct: u32,
    /// Whether a SNP that is not causal was reported.
    pub erred: bool,
    /// The number of causes found.
    pub causes_found: u32,
    /// The number of true causes.
    pub causes: u32,
    /// The method's highest score, such as −log₁₀ p.
    pub best_score: f64,
    /// The lowest score of any true cause.
    pub weakest_cause: f64,
    /// For a quantitative trait, the check of the simulation itself.
    pub check: Option<Check>,
}
