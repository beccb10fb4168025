//! What a tree, a forest, a logic model or MDR finds.

use serde::{Deserialize, Serialize};

use super::Expression;
use crate::methods::StudyFacts;

/// The results of `cart`, `c50`, `logic`, `forest` or `mdr`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify), tsify(missing_as_null))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ModelFindings {
    /// What was analysed, and what was left out.
    pub study: StudyFacts,
    /// Whether the model is a finding.
    pub found: bool,
    /// The randomisation test, if there was one.
    pub test: Option<Randomisation>,
    /// The selected SNPs and the most important of the rest, by importance.
    pub leading: Vec<SnpImportance>,
    /// A tree, rule set or logic model, which `apply` takes.
    pub fit: Option<FittedModel>,
    /// A tree's nodes, in the order of reading.
    pub tree: Vec<TreeNode>,
    /// The cross-validation of a model's size.
    pub validation: Vec<ValidationPoint>,
    /// A forest's out-of-bag share of wrong classes, or its mean squared error.
    pub out_of_bag_error: Option<f64>,
    /// Whether cases and controls were fitted as classes, not as residuals.
    pub is_of_classes: bool,
    /// The SNPs that winnowing kept.
    pub winnowed: Option<u32>,
    /// MDR's best model of each order.
    pub orders: Vec<MdrOrder>,
    /// The occupied cells of MDR's chosen model.
    pub cells: Vec<MdrCell>,
    /// Every SNP. These go to their own file and not to the JSON.
    #[serde(skip)]
    pub snps: Vec<SnpImportance>,
}

/// A statistic, beside its values for permuted traits.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Randomisation {
    /// The statistic of the real trait.
    pub observed: f64,
    /// The statistic of each permutation.
    pub permuted: Vec<f64>,
    /// The study's p-value.
    pub p: f64,
    #[serde(skip)]
    pub(super) snp_evidence: Vec<f64>,
}

impl Randomisation {
    pub(super) fn rivals(&self) -> usize {
        self.permuted.iter().filter(|&&other| other >= self.observed).count()
    }

    /// A SNP's p-value, corrected for all SNPs.
    pub(super) fn snp_p(&self, evidence: f64) -> f64 {
        (self.snp_evidence.iter().filter(|&&other| other >= evidence).count() + 1) as f64
            / (self.snp_evidence.len() + 1) as f64
    }
}

/// A SNP's importance in a model.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify), tsify(missing_as_null))]
pub struct SnpImportance {
    /// The SNP's ID.
    pub snp: String,
    /// The chromosome.
    pub chr: String,
    /// The position.
    pub pos: i64,
    /// The importance, on the method's own scale.
    pub importance: f64,
    /// In a forest, the importance over its standard error.
    pub z: Option<f64>,
    /// Whether the SNP is a finding.
    pub selected: bool,
    /// With a gene file, the SNP's genes, separated by commas.
    pub genes: Option<String>,
    /// The SNP's place among the study's variants.
    #[serde(skip)]
    pub variant: u32,
}

/// A prediction: the intercept plus the weights of the rules that hold, through a link.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct FittedModel {
    /// The link from the sum to the prediction.
    pub link: Link,
    /// The sum where no rule holds.
    pub intercept: f64,
    /// A tree's leaves, a rule set's rules, or a logic model's trees. With boosting, those of all trials.
    pub rules: Vec<ModelRule>,
}

/// The link from a model's sum to its prediction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Link {
    /// The sum is the trait, or the chance of being a case.
    Identity,
    /// The sum is the log odds of being a case.
    Logistic,
    /// A case is a sample whose sum is positive.
    Vote,
}

/// A condition on genotypes, and what the samples that meet it are like.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify), tsify(missing_as_null))]
#[serde(rename_all = "camelCase")]
pub struct ModelRule {
    /// The condition in words.
    pub text: String,
    /// The condition.
    pub when: Expression,
    /// The rule's term in the model's sum.
    pub weight: f64,
    /// The number of samples that meet the rule.
    pub support: u32,
    /// The trait's mean, or the share of cases, in the samples that meet the rule.
    pub mean: Option<f64>,
    /// `mean` less the mean of the other samples.
    pub effect: Option<f64>,
    /// For cases and controls, the odds ratio against the other samples.
    pub odds_ratio: Option<f64>,
    /// The rule's p-value against the null model, in the samples that have all its calls. It is too
    /// small in the samples that chose the rule.
    #[serde(default)]
    pub p: Option<f64>,
    /// The p-value of the rule beyond its single conditions, with the same bias as `p`.
    pub interaction_p: Option<f64>,
}

/// A node of a tree.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify), tsify(missing_as_null))]
pub struct TreeNode {
    /// The number of splits above the node.
    pub depth: u32,
    /// The condition that sets the node apart from its sibling; empty at the root.
    pub condition: String,
    /// The number of samples.
    pub samples: u32,
    /// The trait's mean, or the share of cases.
    pub mean: f64,
    /// For a leaf, the number of its rule, from 1, unless there is a rule set.
    pub rule: Option<u32>,
}

/// The held-out loss of one size of model.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct ValidationPoint {
    /// The number of leaves.
    pub leaves: u32,
    /// The loss per sample.
    pub loss: f64,
    /// The standard error of `loss` less the least loss.
    pub se: f64,
    /// Whether this size was chosen.
    pub chosen: bool,
}

/// MDR's best model of one order.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct MdrOrder {
    /// The SNPs that most folds chose.
    pub snps: Vec<String>,
    /// The number of folds that chose `snps`.
    pub consistency: u32,
    /// The mean balanced accuracy of each fold's own model, in its training samples.
    pub training: f64,
    /// The mean balanced accuracy in the held-out samples.
    pub testing: f64,
    /// Whether this order was chosen.
    pub chosen: bool,
}

/// A combination of genotypes of MDR's model.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct MdrCell {
    /// The copies of each SNP's minor allele.
    pub copies: Vec<u8>,
    /// The genotypes in letters.
    pub genotypes: Vec<String>,
    /// The number of controls.
    pub controls: u32,
    /// The number of cases.
    pub cases: u32,
    /// Whether the cell predicts a case.
    pub high_risk: bool,
}
