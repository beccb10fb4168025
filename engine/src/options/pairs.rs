//! The options of the analyses of pairs.

use interloci_core::error::require;
#[cfg(feature = "clap")]
use interloci_core::options::settings::Usually as _;
use interloci_core::options::{PairTest, Transform, one_or_many};
use interloci_core::simulate::Simulation;
use serde::{Deserialize, Serialize};

use super::testing::{AdjustOptions, PairOptions, Rules};
use crate::Result;
use crate::options::defaults;

/// Which pairs to test, if not all.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase")]
pub struct FocusOptions {
    /// Test only pairs with a variant that this file names
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    pub set1: Option<String>,
    /// And whose other variant this file names. By default, the other may be any
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    pub set2: Option<String>,
    /// Test only the pairs in this file: two IDs to a line, or an earlier run's pairs.tsv
    #[cfg_attr(feature = "clap", arg(long = "pairs", value_name = "FILE"))]
    #[serde(rename = "pairs")]
    pub pair_list: Option<String>,
    /// Skip pairs on one chromosome that are fewer than this many bases apart
    #[cfg_attr(feature = "clap", arg(long, value_name = "BASES"))]
    pub min_distance: Option<u32>,
}

impl FocusOptions {
    /// The files that it names.
    pub fn files(&self) -> impl Iterator<Item = &String> {
        [&self.set1, &self.set2, &self.pair_list].into_iter().flatten()
    }

    pub(super) fn validate(&self) -> Result<()> {
        require(self.set1.is_some() || self.set2.is_none(), "--set2 needs --set1")?;
        require(self.set1.is_none() || self.pair_list.is_none(), "--pairs cannot go with --set1")
    }
}

/// The options of a scan.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase")]
pub struct ScanOptions {
    /// The test to put to every pair, or several parted by commas
    #[cfg_attr(
        feature = "clap",
        arg(long, value_enum, value_name = "NAMES", value_delimiter = ',')
    )]
    #[cfg_attr(feature = "clap", arg(default_values_t = Self::default().test))]
    #[cfg_attr(feature = "typescript", tsify(type = "PairTest | PairTest[]"))]
    #[serde(deserialize_with = "one_or_many")]
    pub test: Vec<PairTest>,
    /// What is done to a quantitative trait before it is tested
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    pub transform: Transform,
    /// Which pairs to test, if not all.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub focus: FocusOptions,
    /// What counts as significant, and what is listed.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub pairs: PairOptions,
}

impl Default for ScanOptions {
    fn default() -> Self {
        Self {
            test: vec![PairTest::Interaction],
            transform: Transform::Rank,
            focus: FocusOptions::default(),
            pairs: PairOptions::default(),
        }
    }
}

impl ScanOptions {
    pub(super) fn validate(&self) -> Result<()> {
        let is_first = |(at, test): (usize, &PairTest)| !self.test[..at].contains(test);
        require(
            !self.test.is_empty() && self.test.iter().enumerate().all(is_first),
            "--test needs one or more tests, each once",
        )?;
        self.focus.validate().and(self.pairs.validate())
    }
}

/// The options of a look at one pair.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct OnePairOptions {
    /// One SNP's ID.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub snp1: String,
    /// The other's.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub snp2: String,
    /// What is done to a quantitative trait before it is tested
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    #[serde(default)]
    pub transform: Transform,
    /// Whose rules to follow
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    #[serde(default)]
    pub rules: Rules,
    /// What the trait is adjusted for.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub adjustment: AdjustOptions,
    /// The significance level
    #[cfg_attr(feature = "clap", arg(long, value_name = "P", usually = defaults::ALPHA))]
    #[serde(default)]
    pub alpha: Option<f64>,
    /// The seed that breaks a quantitative trait's ties
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", usually = defaults::SEED))]
    #[serde(default)]
    pub seed: Option<u64>,
}

impl OnePairOptions {
    pub(crate) fn pair_options(&self) -> PairOptions {
        let usual = PairOptions::default();
        PairOptions {
            rules: self.rules,
            adjustment: self.adjustment.clone(),
            alpha: self.alpha.unwrap_or(usual.alpha),
            seed: self.seed.unwrap_or(usual.seed),
            ..usual
        }
    }
}

/// The options of 2LOmb.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase")]
pub struct TwoLombOptions {
    /// Scan at most N times, each time without the samples that the causes found so far explain.
    /// By default, go on until a round finds nothing
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub rounds: Option<u32>,
    /// What counts as significant, and what is listed.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub pairs: PairOptions,
}

impl TwoLombOptions {
    pub(crate) fn ensemble_permutations(&self) -> u32 {
        self.pairs.permutations.unwrap_or(defaults::ENSEMBLE_PERMUTATIONS)
    }

    pub(super) fn validate(&self) -> Result<()> {
        require(self.rounds != Some(0), "--rounds must be at least 1").and(self.pairs.validate())
    }
}

/// The options of the demonstration.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct DemoOptions {
    /// The study to simulate. With no model named, it has a pure2 and a pure3 cause at 1:3.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub simulation: Simulation,
    /// How to analyse it.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub analysis: TwoLombOptions,
}
