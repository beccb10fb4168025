//! The options of trees, forests, logic regression and MDR.

use interloci_core::error::require;
use interloci_core::learn::{MAX_FOLDS, MAX_LEAVES, MAX_TREES};
use interloci_core::options::Words;
#[cfg(feature = "clap")]
use interloci_core::options::settings::Usually as _;
use serde::{Deserialize, Serialize};

use super::{AdjustOptions, Rules, Transform};
use crate::Result;
use crate::options::defaults;

/// What all models share.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase")]
pub struct ModelOptions {
    /// The significance level, for the whole study
    #[cfg_attr(feature = "clap", arg(long, value_name = "P", default_value_t = Self::default().alpha))]
    pub alpha: f64,
    /// The most permutations of the trait; 0 fits without a test
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", usually = format!("{} for cart and c50, or else {}", defaults::TREE_PERMUTATIONS, defaults::MODEL_PERMUTATIONS)))]
    pub permutations: Option<u32>,
    /// Whose rules to follow
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    pub rules: Rules,
    /// What the trait is adjusted for.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub adjustment: AdjustOptions,
    /// What is done to a quantitative trait [default: rank, or none under the published rules]
    #[cfg_attr(feature = "clap", arg(long, value_enum))]
    pub transform: Option<Transform>,
    /// Remove first the SNPs whose own unadjusted p is at most P
    #[cfg_attr(feature = "clap", arg(long, value_name = "P"))]
    pub marginal_p: Option<f64>,
    /// The seed of all random numbers
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", default_value_t = Self::default().seed))]
    pub seed: u64,
}

impl Default for ModelOptions {
    fn default() -> Self {
        Self {
            alpha: defaults::ALPHA,
            permutations: None,
            rules: Rules::Default,
            adjustment: AdjustOptions::default(),
            transform: None,
            marginal_p: None,
            seed: defaults::SEED,
        }
    }
}

impl ModelOptions {
    pub(crate) fn transform(&self) -> Transform {
        self.transform.unwrap_or(if self.is_published() {
            Transform::None
        } else {
            Transform::Rank
        })
    }

    pub(crate) fn is_published(&self) -> bool {
        self.rules == Rules::Published
    }

    pub(super) fn validate(&self) -> Result<()> {
        require((1e-6..1.0).contains(&self.alpha), "--alpha must lie between 0 and 1")?;
        require(self.permutations <= Some(10_000_000), "--permutations must be at most 10000000")?;
        let can_reach_alpha =
            |count: u32| count == 0 || f64::from(count + 1) * self.alpha >= 1.0 - 1e-9;
        require(
            self.permutations.is_none_or(can_reach_alpha),
            "so few --permutations can give no p-value as small as --alpha",
        )
    }
}

fn check_folds(folds: Option<u32>) -> Result<()> {
    require(
        folds.is_none_or(|folds| folds != 1 && folds <= 100),
        "--folds must be 0, or from 2 to 100",
    )
}

/// The options of `cart`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase")]
pub struct CartOptions {
    /// The least share of the root's risk that a leaf must save
    #[cfg_attr(feature = "clap", arg(long, value_name = "SHARE", usually = defaults::CART_CP))]
    pub cp: Option<f64>,
    /// The fewest samples in a node that is split
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", usually = defaults::CART_MIN_SPLIT))]
    pub min_split: Option<u32>,
    /// The fewest samples in a leaf
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", usually = defaults::CART_MIN_LEAF))]
    pub min_leaf: Option<u32>,
    /// The most splits above a leaf
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", usually = defaults::CART_MAX_DEPTH))]
    pub max_depth: Option<u32>,
    /// The folds of the cross-validation that prunes the tree
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", usually = defaults::CART_FOLDS))]
    pub folds: Option<u32>,
    /// Significance.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub model: ModelOptions,
}

impl CartOptions {
    pub(super) fn validate(&self) -> Result<()> {
        require(self.cp.is_none_or(|cp| (0.0..=1.0).contains(&cp)), "--cp must be from 0 to 1")?;
        require(self.min_leaf != Some(0), "--min-leaf must be at least 1")?;
        check_folds(self.folds)
    }
}

/// Where a quantitative trait is split into two classes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify), tsify(type = "number | \"median\""))]
#[serde(try_from = "Words", into = "String")]
pub enum SplitAt {
    /// At its median.
    Median,
    /// Values above this are cases.
    Value(f64),
}

impl std::str::FromStr for SplitAt {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let value = text.parse().ok().filter(|value: &f64| value.is_finite()).map(Self::Value);
        value
            .or(text.eq_ignore_ascii_case("median").then_some(Self::Median))
            .ok_or("expected a number, or median")
    }
}

impl TryFrom<Words> for SplitAt {
    type Error = &'static str;

    fn try_from(words: Words) -> Result<Self, Self::Error> {
        words.parted_by(',').join(",").parse()
    }
}

impl From<SplitAt> for String {
    fn from(split: SplitAt) -> Self {
        if let SplitAt::Value(value) = split { value.to_string() } else { "median".into() }
    }
}

/// The options of `c50`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase")]
pub struct C50Options {
    /// Make classes of a quantitative trait: cases lie above this value, or above the median
    #[cfg_attr(
        feature = "clap",
        arg(long, value_name = "VALUE|median", allow_hyphen_values = true)
    )]
    pub split_at: Option<SplitAt>,
    /// Turn the tree into a set of rules that vote, as the published rules do
    #[cfg_attr(feature = "clap", arg(long))]
    pub rule_set: bool,
    /// First drop the SNPs that do not help on half of the samples
    #[cfg_attr(feature = "clap", arg(long))]
    pub winnow: bool,
    /// Boost, with up to this many trees or rule sets
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", usually = defaults::C50_TRIALS))]
    pub trials: Option<u32>,
    /// The confidence factor of pruning; less prunes more
    #[cfg_attr(feature = "clap", arg(long, value_name = "CF", usually = defaults::C50_CONFIDENCE))]
    pub confidence: Option<f64>,
    /// The fewest samples in a branch
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", usually = defaults::C50_MIN_CASES))]
    pub min_cases: Option<u32>,
    /// Significance.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub model: ModelOptions,
}

impl C50Options {
    pub(super) fn validate(&self) -> Result<()> {
        require(
            self.trials.is_none_or(|trials| (1..=100).contains(&trials)),
            "--trials must be from 1 to 100",
        )?;
        require(
            self.confidence.is_none_or(|cf| cf > 0.0 && cf <= 0.5),
            "--confidence must be above 0 and at most 0.5",
        )?;
        require(self.min_cases != Some(0), "--min-cases must be at least 1")
    }
}

/// The options of `logic`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase")]
pub struct LogicOptions {
    /// The number of logic trees, up to 3
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", usually = defaults::LOGIC_TREES))]
    pub trees: Option<u32>,
    /// The most leaves in all trees together, up to 16
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", usually = defaults::LOGIC_LEAVES))]
    pub leaves: Option<u32>,
    /// The steps of simulated annealing; 0 searches greedily
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", usually = { let [a, b, c] = defaults::LOGIC_STEPS; format!("{a} for each SNP, from {b} to {c}; 0 under the published rules") }))]
    pub steps: Option<u32>,
    /// The folds of the cross-validation that chooses the number of leaves
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", usually = defaults::LOGIC_FOLDS))]
    pub folds: Option<u32>,
    /// Significance.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub model: ModelOptions,
}

impl LogicOptions {
    pub(super) fn validate(&self) -> Result<()> {
        for (flag, value, most) in
            [("--trees", self.trees, MAX_TREES), ("--leaves", self.leaves, MAX_LEAVES)]
        {
            require(
                value.is_none_or(|value| (1..=most).contains(&(value as usize))),
                &format!("{flag} must be from 1 to {most}"),
            )?;
        }
        check_folds(self.folds)
    }
}

/// The options of `forest`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase")]
pub struct ForestOptions {
    /// The number of trees
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", usually = { let [a, b, c] = defaults::PUBLISHED_FOREST_TREES; format!("{}; under the published rules {a} for up to {b} SNPs, or else {c}", defaults::FOREST_TREES) }))]
    pub trees: Option<u32>,
    /// The SNPs that are tried at a node [default: the square root of their number]
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub mtry: Option<u32>,
    /// A node of no more samples is not split
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", usually = { let [a, b] = defaults::FOREST_MIN_NODE; format!("{a} for classes, {b} for a measurement") }))]
    pub min_node: Option<u32>,
    /// Give only the out-of-bag error: no importance, and so no test
    #[cfg_attr(feature = "clap", arg(long))]
    pub no_importance: bool,
    /// Significance.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub model: ModelOptions,
}

impl ForestOptions {
    pub(super) fn validate(&self) -> Result<()> {
        require(
            self.trees.is_none_or(|trees| (2..=10_000_000).contains(&trees)),
            "--trees must be from 2 to 10000000",
        )?;
        require(self.mtry != Some(0), "--mtry must be at least 1")
    }
}

/// The options of `mdr`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase")]
pub struct MdrOptions {
    /// The most SNPs in a model, up to 20
    #[cfg_attr(feature = "clap", arg(long, value_name = "K", usually = { let [a, b, c] = defaults::MDR_ORDER; format!("{a} for up to {b} SNPs, or else {c}") }))]
    pub max_order: Option<u32>,
    /// The folds of the cross-validation, up to 16
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", usually = defaults::MDR_FOLDS))]
    pub folds: Option<u32>,
    /// Make classes of a quantitative trait: cases lie above this value, or above the median
    #[cfg_attr(
        feature = "clap",
        arg(long, value_name = "VALUE|median", allow_hyphen_values = true)
    )]
    pub split_at: Option<SplitAt>,
    /// Significance.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub model: ModelOptions,
}

impl MdrOptions {
    pub(super) fn validate(&self) -> Result<()> {
        require(
            self.max_order.is_none_or(|order| (1..=20).contains(&order)),
            "--max-order must be from 1 to 20",
        )?;
        require(
            self.folds.is_none_or(|folds| (2..=MAX_FOLDS).contains(&(folds as usize))),
            "--folds must be from 2 to 16",
        )
    }
}

/// The options of `apply`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct ApplyOptions {
    /// The PREFIX.json of an earlier cart, c50 or logic
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    pub fit: String,
    /// What the trait is adjusted for.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub adjustment: AdjustOptions,
}
