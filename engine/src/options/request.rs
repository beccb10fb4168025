//! The methods, and what each needs.

use interloci_core::error::require;
use interloci_core::options::{InputOptions, Transform};
use interloci_core::simulate::SimulateOptions;
use serde::{Deserialize, Serialize};

use super::models::{
    ApplyOptions, C50Options, CartOptions, ForestOptions, LogicOptions, MdrOptions, ModelOptions,
};
use super::pairs::{DemoOptions, OnePairOptions, ScanOptions, TwoLombOptions};
use super::power::PowerOptions;
use super::running::RunOptions;
use super::study::{LdOptions, QcOptions};
use super::testing::PairOptions;
use crate::Result;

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
#[non_exhaustive]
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

/// What the rest of the engine must know of any method.
pub(crate) struct Profile<'a> {
    /// The level, rules, null model and seed. A method that has no such option gets its default.
    pub pairs: PairOptions,
    pub model: Option<&'a ModelOptions>,
    /// What is done to a quantitative trait.
    pub transform: Transform,
    /// The p-value at which a SNP is removed beforehand. Analyses of pairs set SNPs aside instead.
    pub marginal_filter: Option<f64>,
    pub needs_trait: bool,
    pub needs_input: bool,
    /// Whether it tests SNPs against a null model of the trait.
    pub has_null_model: bool,
    /// The files that its options name.
    pub files: Vec<&'a String>,
}

impl<'a> Profile<'a> {
    fn of_pairs(pairs: PairOptions, transform: Transform) -> Self {
        Self { pairs, transform, needs_trait: true, has_null_model: true, ..Self::of_study(None) }
    }

    fn of_model(model: &'a ModelOptions) -> Self {
        let ModelOptions { alpha, rules, adjustment, seed, marginal_p, .. } = model.clone();
        let pairs = PairOptions { alpha, rules, adjustment, seed, ..PairOptions::default() };
        Self {
            model: Some(model),
            marginal_filter: marginal_p,
            ..Self::of_pairs(pairs, model.transform())
        }
    }

    fn of_study(marginal_filter: Option<f64>) -> Self {
        Self {
            pairs: PairOptions::default(),
            model: None,
            transform: Transform::Rank,
            marginal_filter,
            needs_trait: marginal_filter.is_some(),
            needs_input: true,
            has_null_model: false,
            files: Vec::new(),
        }
    }

    fn of_simulation(seed: u64, files: impl IntoIterator<Item = &'a String>) -> Self {
        let pairs = PairOptions { seed, ..PairOptions::default() };
        Self { pairs, needs_input: false, files: Vec::from_iter(files), ..Self::of_study(None) }
    }
}

impl Request {
    pub(crate) fn profile(&self) -> Profile<'_> {
        match self {
            Self::TwoLomb(options) => Profile::of_pairs(options.pairs.clone(), Transform::None),
            Self::Scan(options) => Profile {
                files: options.focus.files().collect(),
                ..Profile::of_pairs(options.pairs.clone(), options.transform)
            },
            Self::Pair(options) => Profile::of_pairs(options.pair_options(), options.transform),
            Self::Demo(DemoOptions { simulation, analysis }) => Profile {
                needs_input: false,
                files: simulation.penetrance.iter().collect(),
                ..Profile::of_pairs(analysis.pairs.clone(), Transform::None)
            },
            Self::Qc(QcOptions { marginal_p, .. }) | Self::Ld(LdOptions { marginal_p, .. }) => {
                Profile::of_study(*marginal_p)
            }
            Self::Simulate(SimulateOptions { simulation, seed, .. }) => {
                Profile::of_simulation(*seed, &simulation.penetrance)
            }
            Self::Power(PowerOptions { scenarios, simulation, seed, .. }) => {
                Profile::of_simulation(*seed, scenarios.iter().chain(&simulation.penetrance))
            }
            Self::Cart(CartOptions { model, .. })
            | Self::C50(C50Options { model, .. })
            | Self::Logic(LogicOptions { model, .. })
            | Self::Forest(ForestOptions { model, .. })
            | Self::Mdr(MdrOptions { model, .. }) => Profile::of_model(model),
            Self::Apply(ApplyOptions { fit, adjustment }) => {
                let pairs = PairOptions { adjustment: adjustment.clone(), ..Default::default() };
                Profile {
                    needs_trait: false,
                    files: vec![fit],
                    ..Profile::of_pairs(pairs, Transform::None)
                }
            }
        }
    }

    /// The options that all analyses of pairs have.
    pub fn pair_options(&self) -> PairOptions {
        self.profile().pairs
    }

    /// The options that trees, forests, logic regression and MDR share.
    pub fn model_options(&self) -> Option<&ModelOptions> {
        self.profile().model
    }

    /// Whether it cannot do without genotype files.
    pub fn needs_input(&self) -> bool {
        self.profile().needs_input
    }

    /// The files that its options name.
    pub fn files(&self) -> impl Iterator<Item = &String> {
        self.profile().files.into_iter()
    }

    /// Checks every option's range.
    ///
    /// # Errors
    /// [`Error::Usage`](crate::Error::Usage), naming the option.
    pub fn validate(&self) -> Result<()> {
        let is_probability =
            self.profile().marginal_filter.is_none_or(|p| (0.0..=1.0).contains(&p));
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
