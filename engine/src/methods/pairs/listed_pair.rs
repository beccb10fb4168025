//! What a report says of a pair.

use std::sync::Arc;

use interloci_core::model::PairCheck;
use interloci_core::stats::{Score, Split};
use serde::{Deserialize, Serialize};

use crate::options::PairTest;

/// What kind of hit a pair is: the first of these that applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    /// One SNP explains the pair.
    Marginal,
    /// The SNPs are near, so a haplotype effect explains it as well.
    Linked,
    /// The pair is significant, but there were too many to check.
    Unchecked,
    /// The SNPs interact on the trait's own scale, but not on its ranks.
    Scale,
    /// Statistical epistasis.
    Interaction,
    /// None of the above: the SNPs do not interact significantly on the scale of the analysis.
    Joint,
}

impl Verdict {
    /// The verdict's name in tables.
    pub fn name(self) -> &'static str {
        match self {
            Self::Marginal => "marginal",
            Self::Linked => "linked",
            Self::Unchecked => "unchecked",
            Self::Scale => "scale",
            Self::Interaction => "interaction",
            Self::Joint => "joint",
        }
    }
}

/// A listed pair. Its tests are of the samples of its round.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify), tsify(missing_as_null))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Pair {
    /// The SNP that comes first in the input.
    pub snp1: String,
    /// The chromosome of `snp1`.
    #[cfg_attr(feature = "typescript", tsify(type = "string"))]
    pub chr1: Arc<str>,
    /// The position of `snp1`.
    pub pos1: i64,
    /// The counted allele of `snp1`: the minor one, unless a list of pairs names it.
    #[cfg_attr(feature = "typescript", tsify(type = "string"))]
    pub allele1: Arc<str>,
    /// The other allele of `snp1`.
    #[cfg_attr(feature = "typescript", tsify(type = "string"))]
    pub other1: Arc<str>,
    /// The minor allele frequency of `snp1`.
    pub maf1: f64,
    /// The SNP that comes second.
    pub snp2: String,
    /// The chromosome of `snp2`.
    #[cfg_attr(feature = "typescript", tsify(type = "string"))]
    pub chr2: Arc<str>,
    /// The position of `snp2`.
    pub pos2: i64,
    /// The counted allele of `snp2`, chosen like `allele1`.
    #[cfg_attr(feature = "typescript", tsify(type = "string"))]
    pub allele2: Arc<str>,
    /// The other allele of `snp2`.
    #[cfg_attr(feature = "typescript", tsify(type = "string"))]
    pub other2: Arc<str>,
    /// The minor allele frequency of `snp2`.
    pub maf2: f64,
    /// With a gene file, the genes that each of the SNPs is in or near, separated by commas.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub genes: Option<Box<[String; 2]>>,
    /// The test that `p` belongs to.
    pub test: PairTest,
    /// The samples that have both calls.
    pub n: u32,
    /// The statistic that `p` was computed from.
    pub stat: f64,
    /// The degrees of freedom of `stat`.
    pub df: u8,
    /// For a quantitative trait, where `stat` is F, the degrees of freedom for error.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub df2: Option<u32>,
    /// The unadjusted p-value.
    pub p: f64,
    /// −log₁₀ of `p`, exact where that underflows.
    pub log10p: f64,
    /// `p` corrected for all pairs, and for the round: the value to compare with `alpha`.
    pub p_adj: f64,
    /// Whether `pAdj` is at most `alpha`.
    pub significant: bool,
    /// The kind of hit.
    pub verdict: Verdict,
    /// The check that gave `p`, if the pair was checked.
    #[serde(default)]
    pub check: Option<PairCheck>,
    /// The size of a small group of samples, alike at many SNPs, that the pair rests on.
    #[serde(default)]
    pub outliers: Option<u32>,
    /// The number shared by one test's pairs that tag the same two loci.
    pub clump: u32,
    /// Pearson's statistic or, in a regression, the score statistic. Case/control only.
    pub pearson: Option<f64>,
    /// The deviance, G. Case/control only.
    pub deviance: Option<f64>,
    /// The coefficient of the product of allele counts, or of a pattern's high risk.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub beta: Option<f64>,
    /// The standard error of `beta`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub se: Option<f64>,
    /// The compositional test's best pattern.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub risk: Option<Box<RiskPattern>>,
    /// The pair's 2LOmb group.
    pub group: Option<u32>,
    /// The round that found the pair.
    pub round: u32,
    /// The squared correlation of the SNPs' allele counts, in all samples.
    pub r2: f64,
    /// |D′| from estimated haplotype frequencies, in all samples.
    pub dprime: f64,
    /// The first SNP's own p-value.
    pub p1: f64,
    /// The second SNP's own p-value.
    pub p2: f64,
    /// The statistic of the test for interaction beyond both main effects.
    pub interaction_stat: f64,
    /// The interaction test's deviance, which is the statistic of PLINK's BOOST.
    pub interaction_deviance: Option<f64>,
    /// The interaction test's degrees of freedom.
    pub interaction_df: u8,
    /// The interaction test's unadjusted p-value.
    pub interaction_p: f64,
    /// Samples by copies of `allele1` (rows) and of `allele2` (columns).
    pub samples: [[u32; 3]; 3],
    /// The cases in each cell of `samples`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cases: Option<[[u32; 3]; 3]>,
    /// The mean of a quantitative trait, as tested, in each cell of `samples`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", tsify(type = "(number | null)[][]"))]
    pub means: Option<Box<[[Option<f64>; 3]; 3]>>,
    /// The SNPs' places among the study's variants.
    #[serde(skip)]
    pub variants: [u32; 2],
}

impl Pair {
    /// Whether the pair is significant, and its verdict upholds its test's claim.
    pub fn is_finding(&self) -> bool {
        self.significant
            && match self.verdict {
                Verdict::Marginal | Verdict::Linked | Verdict::Unchecked => false,
                Verdict::Scale => !self.test.is_of_interaction(),
                Verdict::Interaction | Verdict::Joint => true,
            }
    }
}

/// A split of a pair's genotypes into high and low risk.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify), tsify(missing_as_null))]
#[serde(rename_all = "camelCase")]
pub struct RiskPattern {
    /// The high-risk cells as nine bits, from the highest, row by row with `snp1` on the rows.
    pub pattern: u16,
    /// The pattern's class, one of 51, such as `M27`.
    pub class: String,
    /// The class's name, if it has one.
    pub class_name: Option<String>,
    /// The controls and the cases at low risk, and those at high risk.
    pub risk_table: [[u32; 2]; 2],
    /// The odds ratio of high against low risk, adjusted for any covariates.
    pub odds_ratio: Option<f64>,
}

impl RiskPattern {
    pub(super) fn new(split: &Split, score: &Score) -> Self {
        Self {
            pattern: split.pattern.0,
            class: split.pattern.class().to_string(),
            class_name: split.pattern.class_name().map(str::to_owned),
            risk_table: split.table,
            odds_ratio: score.effect.map(|effect| libm::exp(effect.beta)),
        }
    }
}

/// One way to split a pair's genotypes into high and low risk, and its test.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct PatternTest {
    /// The split.
    #[serde(flatten)]
    pub risk: RiskPattern,
    /// The statistic that `p` was computed from, on 1 df.
    pub stat: f64,
    /// Pearson's statistic.
    pub pearson: f64,
    /// The p-value, not corrected for the other patterns.
    pub p: f64,
    /// −log₁₀ of `p`.
    pub log10p: f64,
}
