//! What can be asked of a simulation.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::model::joined;
use super::penetrance::CauseTargets;
use super::{Confounders, Model};
use crate::error::require;
use crate::options::Words;
use crate::study::MAX_SAMPLES;
use crate::{Error, Result};

/// The most calls to simulate: 2 GB of genotypes.
const MAX_CALLS: u64 = 8_000_000_000;
const MAX_SNPS: u32 = 5_000_000;

/// A study to simulate. In a case/control study, each case has one of the causes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase")]
pub struct Simulation {
    /// A cause; repeat it for several. Of a disease: pure2 to pure4, odds1 to odds4, pattern:N,
    /// random2 to random8, table:P,P,… or null. Of a measurement: 2snp-weak, 2snp-intermediate,
    /// 2snp-strong, 3snp-weak, 3snp-strong, 3snp-pure, main, polygenic or noise
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME"))]
    #[cfg_attr(feature = "typescript", tsify(type = "string | string[]"))]
    #[serde(deserialize_with = "models")]
    pub model: Vec<Model>,
    /// One more cause: a file of 3, 9, 27, … penetrances, the last SNP's genotype changing fastest
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    pub penetrance: Option<String>,
    /// How the cases divide among the causes, such as 1:3. By default, equally
    #[cfg_attr(feature = "clap", arg(long, value_name = "A:B"))]
    pub ratio: Option<String>,
    /// The prevalence that a cause gives: one for all, or one each as in 0.1:0.05
    #[cfg_attr(feature = "clap", arg(long, value_name = "K"))]
    pub prevalence: Option<PerCause>,
    /// A cause's heritability, likewise
    #[cfg_attr(feature = "clap", arg(long, value_name = "H2"))]
    pub heritability: Option<PerCause>,
    /// The minor allele frequency of a cause's SNPs, likewise
    #[cfg_attr(feature = "clap", arg(long, value_name = "F"))]
    pub causal_maf: Option<PerCause>,
    /// The number of SNPs
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", default_value_t = Self::default().snps))]
    pub snps: u32,
    /// The number of samples
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", default_value_t = Self::default().samples))]
    pub samples: u32,
    /// How many of the samples are cases. By default, half
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub cases: Option<u32>,
    /// The share of calls that are missing
    #[cfg_attr(feature = "clap", arg(long, value_name = "RATE", default_value_t))]
    pub missing: f64,
    /// Breed a population for so many generations, which gives LD; 100 is like a SNP array.
    /// With 0 the SNPs are independent
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", default_value_t))]
    pub generations: u32,
    /// The size of that population
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", default_value_t = Self::default().population))]
    pub population: u32,
    /// Its chance of a crossover between two adjacent SNPs
    #[cfg_attr(feature = "clap", arg(long, value_name = "RATE", default_value_t = Self::default().recombination))]
    pub recombination: f64,
    /// Prune its SNPs first, to this r² in windows of 50
    #[cfg_attr(feature = "clap", arg(long, value_name = "R2"))]
    pub prune: Option<f64>,
    /// Its ancestries, families, polygenic background and untyped causes.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub confounders: Confounders,
}

impl Default for Simulation {
    fn default() -> Self {
        Self {
            model: Vec::new(),
            penetrance: None,
            ratio: None,
            prevalence: None,
            heritability: None,
            causal_maf: None,
            snps: 10_000,
            samples: 1_600,
            cases: None,
            missing: 0.0,
            generations: 0,
            population: 100,
            recombination: 0.002,
            prune: None,
            confounders: Confounders::default(),
        }
    }
}

/// A list of models, or their names with `+` between.
fn models<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Vec<Model>, D::Error> {
    let names = Words::deserialize(from)?.parted_by('+');
    names.iter().map(|name| name.parse().map_err(serde::de::Error::custom)).collect()
}

/// One number for all causes, or one for each.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify), tsify(type = "number | string"))]
#[serde(try_from = "Words", into = "String")]
pub struct PerCause(pub Vec<f64>);

impl FromStr for PerCause {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text.split(':').map(|part| part.trim().parse().ok()).collect::<Option<_>>();
        numbers
            .map(Self)
            .ok_or_else(|| format!("{text} is neither a number nor several with colons between"))
    }
}

impl TryFrom<Words> for PerCause {
    type Error = String;

    fn try_from(words: Words) -> Result<Self, String> {
        words.parted_by(':').join(":").parse()
    }
}

impl fmt::Display for PerCause {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&joined(&self.0, ":"))
    }
}

impl From<PerCause> for String {
    fn from(numbers: PerCause) -> Self {
        numbers.to_string()
    }
}

impl Simulation {
    /// Whether the trait is a measurement.
    pub fn is_quantitative(&self) -> bool {
        self.model.iter().any(|model| matches!(model, Model::Quantitative(_)))
    }

    #[doc(hidden)]
    pub fn validate(&self) -> Result<()> {
        let Self { snps, population, generations, recombination, .. } = *self;
        let causes = self.model.len() + usize::from(self.penetrance.is_some());
        let is_disease = |model: &Model| !matches!(model, Model::Quantitative(_) | Model::Null);
        let has_targets = self.prevalence.is_some() || self.heritability.is_some();
        let is_about_cases = has_targets || self.ratio.is_some() || self.cases.is_some();
        require(
            !(self.is_quantitative() && (self.model.iter().any(is_disease) || is_about_cases)),
            "a quantitative --model goes with no model of a disease, --ratio, --cases, --prevalence or --heritability",
        )?;
        let targets = [
            ("--prevalence", &self.prevalence, 0.999),
            ("--heritability", &self.heritability, 1.0),
            ("--causal-maf", &self.causal_maf, 0.5),
        ];
        for (flag, given, most) in targets {
            let Some(PerCause(values)) = given else { continue };
            let is_in_range = values.iter().all(|value| (1e-6..=most).contains(value));
            require(is_in_range, &format!("{flag} must be above 0 and at most {most}"))?;
            let has_enough = [1, causes].contains(&values.len());
            require(has_enough, &format!("{flag} needs one value, or one for each model"))?;
        }
        require((2..=MAX_SNPS).contains(&snps), &format!("--snps must be from 2 to {MAX_SNPS}"))?;
        let samples = (2..=MAX_SAMPLES).contains(&(self.samples as usize));
        require(samples, &format!("--samples must be from 2 to {MAX_SAMPLES}"))?;
        let fits = u64::from(snps) * u64::from(self.samples) <= MAX_CALLS;
        require(fits, &format!("--snps times --samples must be at most {MAX_CALLS}"))?;
        require(self.cases != Some(0), "--cases must be at least 1, and fewer than --samples")?;
        require((0.0..1.0).contains(&self.missing), "--missing must be at least 0 and below 1")?;
        require((10..=10_000).contains(&population), "--population must be from 10 to 10000")?;
        require(
            generations <= 3 * population,
            "--generations must be at most three times --population, or few SNPs still vary",
        )?;
        require((0.0..=0.5).contains(&recombination), "--recombination must be from 0 to 0.5")?;
        require(
            self.prune.is_none_or(|r2| (0.0..1.0).contains(&r2) && generations > 0),
            "--prune needs --generations, and an r² from 0 to below 1",
        )?;
        self.confounders.validate(self.samples)
    }

    pub(super) fn targets(&self, cause: usize) -> CauseTargets {
        let of = |given: &Option<PerCause>| given.as_ref().map(|all| all.0[cause % all.0.len()]);
        CauseTargets {
            prevalence: of(&self.prevalence),
            heritability: of(&self.heritability),
            frequency: of(&self.causal_maf),
        }
    }

    /// Each cause's share of the cases, as a whole number.
    pub(super) fn weights(&self) -> Result<Vec<u32>> {
        let Some(ratio) = &self.ratio else { return Ok(vec![1; self.model.len()]) };
        let weight = |part: &str| part.trim().parse().ok().filter(|&weight| weight > 0);
        let weights = ratio.split(':').map(weight).collect::<Option<Vec<_>>>();
        weights.filter(|weights| weights.len() == self.model.len()).ok_or_else(|| {
            Error::Usage("--ratio needs a whole number above 0 for each model, such as 1:3".into())
        })
    }
}

/// How a simulated study is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum OutputFormat {
    /// PREFIX.bed, .bim and .fam
    #[default]
    Plink,
    /// PREFIX.vcf, with the trait in PREFIX.pheno
    Vcf,
    /// PREFIX.txt: a column for each SNP, and then Class
    Mdr,
}

/// The options of `simulate`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase")]
pub struct SimulateOptions {
    /// The study. With genotypes as input, only its trait, `--missing` and `--untyped` apply.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub simulation: Simulation,
    /// How to write the study
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    pub format: OutputFormat,
    /// The seed of all random numbers
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", default_value_t = Self::default().seed))]
    pub seed: u64,
}

impl Default for SimulateOptions {
    fn default() -> Self {
        Self { simulation: Simulation::default(), format: OutputFormat::Plink, seed: 1 }
    }
}
