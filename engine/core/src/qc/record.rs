//! What the filters did to a study.

use serde::{Deserialize, Serialize};

use crate::options::InputOptions;
use crate::study::{Genes, InputFacts, Sample, Study, Variant};

/// What one filter removed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify), tsify(missing_as_null))]
pub struct FilterStep {
    /// The filter's flag and value.
    pub filter: String,
    /// The number of samples removed, if it is a filter of samples.
    pub samples: Option<u32>,
    /// The number of variants removed, if it is a filter of variants.
    pub variants: Option<u32>,
    /// What the filter rested on, where that is not obvious.
    pub note: Option<String>,
}

/// How a study came to be as it is analysed.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify), tsify(missing_as_null))]
#[serde(rename_all = "camelCase")]
pub struct Preparation {
    /// How the input was to be read and filtered.
    pub input_options: InputOptions,
    /// What was read, if files were.
    pub input: Option<InputFacts>,
    /// Each filter, in the order that they applied.
    pub filters: Vec<FilterStep>,
    /// The eigenvalue of each principal component.
    pub eigenvalues: Vec<f64>,
    /// The samples and the variants that each step removed, but for variants that were never read.
    #[serde(skip)]
    #[doc(hidden)]
    pub removed: Vec<(Vec<Sample>, Vec<Variant>)>,
    /// Each principal component's value for each sample. A component has length 1, as in PLINK.
    #[serde(skip)]
    pub components: Option<Vec<Vec<f64>>>,
    #[serde(skip)]
    #[doc(hidden)]
    pub relationships: Option<RelationshipMatrix>,
    #[serde(skip)]
    #[doc(hidden)]
    pub genes: Option<Genes>,
    /// The samples that allele frequencies and LD are taken from.
    #[serde(skip)]
    #[doc(hidden)]
    pub founders: Option<Vec<u64>>,
}

/// The whole genomic relationship matrix, row by row.
#[derive(Clone, Debug)]
pub struct RelationshipMatrix {
    pub samples: usize,
    pub values: Vec<f32>,
}

/// A study as its filters left it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FilteredStudy {
    /// The study that passed the filters.
    pub study: Study,
    /// What each filter removed.
    pub preparation: Preparation,
}

impl From<Study> for FilteredStudy {
    fn from(study: Study) -> Self {
        Self { study, preparation: Preparation::default() }
    }
}
