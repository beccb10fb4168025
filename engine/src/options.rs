//! What can be asked of an analysis.
//!
//! The command line's flags and the TypeScript types derive from these types, with their
//! comments as help, so an option is written here and nowhere else.

mod filters;
mod input;
mod models;
mod running;
pub(crate) mod settings;
mod testing;

use serde::{Deserialize, Serialize};

pub use filters::{FilterOptions, LdOptions, QcOptions};
pub(crate) use filters::{Region, Window};
pub use input::{FocusOptions, FormatOptions, InputOptions, TraitOptions};
pub use models::{
    ApplyOptions, C50Options, CartOptions, ForestOptions, LogicOptions, MdrOptions, ModelOptions,
    SplitAt,
};
pub use running::{Backend, RunOptions};
pub use settings::from_json;
pub(crate) use settings::{Words, one_or_many};
pub use testing::{Adjust, AdjustOptions, Correction, PairOptions, PairTest, Rules, Transform};

use crate::Result;
use crate::error::require;
use crate::power::PowerOptions;
use crate::simulate::{SimulateOptions, Simulation};

/// All that one call asks for, with the command line's flags in camelCase.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AllOptions {
    /// The method, and its own options.
    #[serde(flatten)]
    pub request: Request,
    /// How to read and filter the study.
    #[serde(flatten)]
    pub input: InputOptions,
    /// How to run.
    #[serde(flatten)]
    pub run: RunOptions,
}

/// An analysis and its options.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(tag = "method", rename_all = "lowercase")]
pub enum Request {
    /// Find the associated pairs, and the independent causes that they form.
    #[serde(rename = "2lomb")]
    TwoLomb(TwoLombOptions),
    /// Test every pair.
    Scan(ScanOptions),
    /// Put every test to one pair.
    Pair(OnePairOptions),
    /// Simulate a study with hidden causes, and look for them with 2LOmb.
    Demo(DemoOptions),
    /// Apply the filters, and give what remains as PLINK files.
    Qc(QcOptions),
    /// Measure linkage disequilibrium between nearby variants.
    Ld(LdOptions),
    /// Simulate a study, or a trait on top of genotypes.
    Simulate(SimulateOptions),
    /// Measure how often methods find simulated causes.
    Power(PowerOptions),
    /// Grow a classification or regression tree.
    Cart(CartOptions),
    /// Grow a tree or a rule set in the manner of C5.0.
    C50(C50Options),
    /// Search Boolean combinations of SNPs.
    Logic(LogicOptions),
    /// Rank SNPs by a random forest.
    Forest(ForestOptions),
    /// Search all combinations of a few SNPs.
    Mdr(MdrOptions),
    /// Put an earlier tree, rule set or logic model to another cohort.
    Apply(ApplyOptions),
}

impl Request {
    /// The options that all analyses of pairs have.
    pub fn pair_options(&self) -> PairOptions {
        match self {
            Self::TwoLomb(options) => options.pairs.clone(),
            Self::Scan(options) => options.pairs.clone(),
            Self::Demo(options) => options.analysis.pairs.clone(),
            Self::Pair(options) => options.pair_options(),
            Self::Simulate(SimulateOptions { seed, .. })
            | Self::Power(PowerOptions { seed, .. }) => {
                PairOptions { seed: *seed, ..PairOptions::default() }
            }
            Self::Apply(ApplyOptions { adjustment, .. }) => {
                PairOptions { adjustment: adjustment.clone(), ..PairOptions::default() }
            }
            _ => {
                let ModelOptions { alpha, rules, adjustment, seed, .. } =
                    self.model_options().cloned().unwrap_or_default();
                PairOptions { alpha, rules, adjustment, seed, ..PairOptions::default() }
            }
        }
    }

    /// The options that trees, forests, logic regression and MDR share.
    pub fn model_options(&self) -> Option<&ModelOptions> {
        match self {
            Self::Cart(CartOptions { model, .. })
            | Self::C50(C50Options { model, .. })
            | Self::Logic(LogicOptions { model, .. })
            | Self::Forest(ForestOptions { model, .. })
            | Self::Mdr(MdrOptions { model, .. }) => Some(model),
            _ => None,
        }
    }

    /// What is done to a quantitative trait.
    pub(crate) fn transform(&self) -> Transform {
        match self {
            Self::Scan(options) => options.transform,
            Self::Pair(options) => options.transform,
            _ => self.model_options().map_or(Transform::None, ModelOptions::transform),
        }
    }

    /// Whether the request is about a trait.
    pub(crate) fn needs_trait(&self) -> bool {
        !matches!(
            self,
            Self::Qc(_) | Self::Ld(_) | Self::Simulate(_) | Self::Power(_) | Self::Apply(_)
        ) || self.marginal_filter().is_some()
    }

    /// Whether it tests SNPs against a null model of the trait.
    pub(crate) fn has_null_model(&self) -> bool {
        !matches!(self, Self::Qc(_) | Self::Ld(_) | Self::Simulate(_) | Self::Power(_))
    }

    /// Whether it cannot do without genotype files.
    pub fn needs_input(&self) -> bool {
        !matches!(self, Self::Demo(_) | Self::Simulate(_) | Self::Power(_))
    }

    /// The p-value at which a SNP is removed beforehand. Analyses of pairs set SNPs aside instead.
    pub(crate) fn marginal_filter(&self) -> Option<f64> {
        match self {
            Self::Qc(QcOptions { marginal_p, .. }) | Self::Ld(LdOptions { marginal_p, .. }) => {
                *marginal_p
            }
            _ => self.model_options()?.marginal_p,
        }
    }

    /// The files that its options name.
    pub fn files(&self) -> impl Iterator<Item = &String> {
        let named: Vec<_> = match self {
            Self::Scan(options) => options.focus.files().collect(),
            Self::Demo(DemoOptions { simulation, .. })
            | Self::Simulate(SimulateOptions { simulation, .. }) => {
                simulation.penetrance.iter().collect()
            }
            Self::Power(options) => {
                options.scenarios.iter().chain(&options.simulation.penetrance).collect()
            }
            Self::Apply(options) => vec![&options.fit],
            _ => Vec::new(),
        };
        named.into_iter()
    }

    /// Checks every option's range.
    ///
    /// # Errors
    /// [`Error::Usage`](crate::Error::Usage), naming the option.
    pub fn validate(&self) -> Result<()> {
        let is_probability = self.marginal_filter().is_none_or(|p| (0.0..=1.0).contains(&p));
        require(is_probability, "--marginal-p must be from 0 to 1")?;
        self.model_options().map_or(Ok(()), ModelOptions::validate)?;
        match self {
            Self::Qc(_) | Self::Apply(_) => Ok(()),
            Self::Cart(options) => options.validate(),
            Self::C50(options) => options.validate(),
            Self::Logic(options) => options.validate(),
            Self::Forest(options) => options.validate(),
            Self::Mdr(options) => options.validate(),
            Self::Simulate(options) => options.simulation.validate(),
            Self::Power(options) => options.validate(),
            Self::Ld(options) => options.validate(),
            Self::TwoLomb(options) => options.validate(),
            Self::Scan(options) => options.validate(),
            Self::Pair(options) => options.pair_options().validate(),
            Self::Demo(options) => options.simulation.validate().and(options.analysis.validate()),
        }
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
    fn validate(&self) -> Result<()> {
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
    /// The significance level, by default 0.05
    #[cfg_attr(feature = "clap", arg(long, value_name = "P"))]
    #[serde(default)]
    pub alpha: Option<f64>,
    /// The seed that breaks a quantitative trait's ties, by default 1
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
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
        self.pairs.permutations.unwrap_or(10_000)
    }

    fn validate(&self) -> Result<()> {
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
