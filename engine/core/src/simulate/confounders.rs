//! What can be asked for to make a simulated study like a real cohort.

#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::require;

const MAX_ANCESTRIES: u32 = 20;

/// What can pass for epistasis in a real cohort. By default there is none of it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase")]
pub struct Confounders {
    /// Divide the samples equally among so many ancestries, whose allele frequencies differ
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", default_value_t = Self::default().ancestries))]
    pub ancestries: u32,
    /// How far the ancestries have drifted apart; 0.1 is like two continents
    #[cfg_attr(feature = "clap", arg(long, value_name = "F", default_value_t = Self::default().fst))]
    pub fst: f64,
    /// Give each sample, or each family, its own proportions of the ancestries
    #[cfg_attr(feature = "clap", arg(long))]
    pub admixed: bool,
    /// How much higher the trait is in the last ancestry than in the first, in standard deviations
    /// or in log-odds
    #[cfg_attr(
        feature = "clap",
        arg(long, value_name = "X", default_value_t, allow_negative_numbers = true)
    )]
    pub ancestry_effect: f64,
    /// Make families of so many full siblings, whose parents are not in the study
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", default_value_t = Self::default().family_size))]
    pub family_size: u32,
    /// The share of the variance that comes from an environment common to a family
    #[cfg_attr(feature = "clap", arg(long, value_name = "C2", default_value_t))]
    pub family_effect: f64,
    /// The share of the variance that comes from 300 additive SNPs, which count as no cause. Of a
    /// disease, it is the variance of the liability on the log-odds scale
    #[cfg_attr(feature = "clap", arg(long, value_name = "H2", default_value_t))]
    pub background: f64,
    /// Leave the SNPs of the models out of the study, so that only LD shows them
    #[cfg_attr(feature = "clap", arg(long))]
    pub untyped: bool,
}

impl Default for Confounders {
    fn default() -> Self {
        Self {
            ancestries: 1,
            fst: 0.1,
            admixed: false,
            ancestry_effect: 0.0,
            family_size: 1,
            family_effect: 0.0,
            background: 0.0,
            untyped: false,
        }
    }
}

impl Confounders {
    /// Whether there are ancestries or families.
    pub(super) fn has_structure(&self) -> bool {
        self.ancestries > 1 || self.family_size > 1
    }

    /// Whether everyone's genotypes must be drawn before it can be said who is a case.
    pub(super) fn needs_cohort(&self) -> bool {
        self.has_structure() || self.background > 0.0
    }

    pub(super) fn validate(&self, samples: u32) -> Result<()> {
        let Self { ancestries, fst, family_size, family_effect, background, .. } = *self;
        require(
            (1..=MAX_ANCESTRIES).contains(&ancestries),
            &format!("--ancestries must be from 1 to {MAX_ANCESTRIES}"),
        )?;
        require((0.001..=0.5).contains(&fst), "--fst must be from 0.001 to 0.5")?;
        require(self.ancestry_effect.abs() <= 10.0, "--ancestry-effect must be from -10 to 10")?;
        let is_default = fst == Self::default().fst && !self.admixed && self.ancestry_effect == 0.0;
        require(
            ancestries > 1 || is_default,
            "--fst, --admixed and --ancestry-effect need --ancestries of 2 or more",
        )?;
        require((1..=samples).contains(&family_size), "--family-size must be from 1 to --samples")?;
        require(
            samples.div_ceil(family_size) >= ancestries,
            "--samples must be enough for a family of --family-size in each of the --ancestries",
        )?;
        require(
            background >= 0.0 && family_effect >= 0.0 && background + family_effect < 1.0,
            "--background and --family-effect must each be at least 0, and together below 1",
        )?;
        require(
            family_size > 1 || family_effect == 0.0,
            "--family-effect needs a --family-size of 2 or more",
        )
    }

    /// Fails unless the confounders can apply to genotypes given as input.
    #[doc(hidden)]
    pub fn validate_for_input(&self) -> Result<()> {
        require(
            !self.has_structure(),
            "--ancestries and --family-size make genotypes, so they cannot go with genotypes as input",
        )
    }
}
