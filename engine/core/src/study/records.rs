//! What is recorded of each variant and each sample.

use std::sync::Arc;

use compact_str::CompactString;
use serde::{Deserialize, Serialize};

/// A site with two alleles.
#[derive(Clone, Debug, PartialEq)]
pub struct Variant {
    /// The variant's name, which need not be unique.
    pub id: CompactString,
    /// The chromosome as the file spells it; `0` if unknown.
    pub chromosome: Arc<str>,
    /// The position in bases; 0 if unknown, and negative to leave the variant out, as in PLINK.
    pub position: i64,
    /// The allele whose copies a call counts, then the other.
    pub alleles: [Arc<str>; 2],
    /// The place on the genetic map; 0 if unknown. No analysis uses it.
    pub centimorgans: f64,
}

impl Variant {
    /// A variant with no place on the genetic map.
    pub fn new(
        id: impl Into<CompactString>,
        chromosome: Arc<str>,
        position: i64,
        alleles: [Arc<str>; 2],
    ) -> Self {
        Self { id: id.into(), chromosome, position, alleles, centimorgans: 0.0 }
    }
}

/// The sex that a sample's record states.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sex {
    /// A male, 1 in PLINK's files.
    Male,
    /// A female, 2 in PLINK's files.
    Female,
}

/// An individual.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sample {
    /// The family's name (FID); `0` if the input has none.
    pub family: CompactString,
    /// The individual's name (IID).
    pub id: CompactString,
    /// The names of the father and the mother, unless this is a founder. `0` is unknown.
    pub parents: Option<Box<[CompactString; 2]>>,
    /// The sex, if it is known.
    pub sex: Option<Sex>,
}

impl Sample {
    /// A founder of unknown sex.
    pub fn new(family: impl Into<CompactString>, id: impl Into<CompactString>) -> Self {
        Self { family: family.into(), id: id.into(), parents: None, sex: None }
    }
}

/// What was read, before any filter.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct InputFacts {
    /// The files that held the genotypes.
    pub files: Vec<String>,
    /// The number of samples in the files.
    pub samples: u32,
    /// The number of variants in the files.
    pub variants: u32,
    /// What had to be interpreted, a sentence each.
    pub notes: Vec<String>,
    /// The names of the columns that samples were identified by, in the tables that were read.
    #[serde(default)]
    pub id_columns: Vec<String>,
}
