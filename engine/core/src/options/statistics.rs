//! Which test is put to a pair, and on which scale.

use serde::{Deserialize, Serialize};

/// A test of a pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum PairTest {
    /// Does the trait differ between the pair's nine genotypes?
    Association,
    /// Is there more than two main effects? (BOOST, or two-way analysis of variance)
    Interaction,
    /// Which pattern of high and low risk fits? Case/control only
    Compositional,
    /// Does the product of the allele counts matter? (PLINK's --epistasis)
    Regression,
}

impl PairTest {
    /// Every test.
    pub const ALL: [Self; 4] =
        [Self::Association, Self::Interaction, Self::Compositional, Self::Regression];

    /// Whether the test leaves out the SNPs' main effects.
    #[doc(hidden)]
    pub fn is_of_interaction(self) -> bool {
        matches!(self, Self::Interaction | Self::Regression)
    }

    /// The test's name in flags and tables.
    pub fn name(self) -> &'static str {
        match self {
            Self::Association => "association",
            Self::Interaction => "interaction",
            Self::Compositional => "compositional",
            Self::Regression => "regression",
        }
    }
}

/// What is done to a quantitative trait before it is tested.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Transform {
    /// Rank-normalise what the adjustment leaves of it, so that no outlier makes a finding
    #[default]
    Rank,
    /// Nothing, as in PLINK
    None,
}
