//! A trait, and the covariates that it is adjusted for.

use super::{Cohort, Status};
use crate::text::counted;

/// Each sample's trait; `None` where it is missing.
#[derive(Clone, Debug, PartialEq)]
pub enum Trait {
    /// Cases and controls.
    Binary(Vec<Option<Status>>),
    /// A measurement.
    Quantitative(Vec<Option<f64>>),
}

impl Trait {
    /// Each sample's value, with 1 for a case and 0 for a control.
    pub fn numbers(&self) -> Box<dyn Iterator<Item = Option<f64>> + '_> {
        match self {
            Self::Binary(statuses) => {
                Box::new(statuses.iter().map(|status| status.map(|status| f64::from(status as u8))))
            }
            Self::Quantitative(values) => Box::new(values.iter().copied()),
        }
    }
}

/// Each sample's value of a covariate; `None` where it is missing.
#[derive(Clone, Debug, PartialEq)]
pub enum Covariate {
    /// A number, which enters a model linearly.
    Numeric(Vec<Option<f64>>),
    /// A category, as the number of its level.
    Categorical(Vec<Option<u32>>),
}

/// What is known of the samples, besides their genotypes.
#[derive(Clone, Debug, PartialEq)]
pub struct Phenotype {
    /// The trait.
    pub values: Trait,
    /// Where the trait came from and how it was read, for the report's readers.
    pub origin: String,
    /// Each covariate with its name. A sample that lacks one is left out.
    pub covariates: Vec<(String, Covariate)>,
}

impl Phenotype {
    /// A trait without covariates.
    pub fn new(values: Trait, origin: impl Into<String>) -> Self {
        Self { values, origin: origin.into(), covariates: Vec::new() }
    }

    /// No trait, as for quality control alone.
    pub fn absent(samples: usize) -> Self {
        Self::new(Trait::Binary(vec![None; samples]), "none")
    }

    fn samples(&self) -> usize {
        self.values.numbers().count()
    }

    pub(super) fn cohort(&self) -> Cohort {
        let status = |sample| self.status(sample).filter(|_| self.has_covariates(sample));
        Cohort::new(&(0..self.samples()).map(status).collect::<Vec<_>>())
    }

    pub(super) fn has_length(&self, samples: usize) -> bool {
        let length = |covariate: &Covariate| match covariate {
            Covariate::Numeric(values) => values.len(),
            Covariate::Categorical(levels) => levels.len(),
        };
        self.samples() == samples && self.covariates.iter().all(|(_, one)| length(one) == samples)
    }

    /// A sample's class if it has the trait. With a quantitative trait all are controls.
    #[doc(hidden)]
    pub fn status(&self, sample: usize) -> Option<Status> {
        match &self.values {
            Trait::Binary(statuses) => statuses[sample],
            Trait::Quantitative(values) => values[sample]?.is_finite().then_some(Status::Control),
        }
    }

    fn has_covariates(&self, sample: usize) -> bool {
        self.covariates.iter().all(|(_, covariate)| match covariate {
            Covariate::Numeric(values) => values[sample].is_some_and(f64::is_finite),
            Covariate::Categorical(levels) => levels[sample].is_some(),
        })
    }
}

/// The numbers of cases and of controls in words, as in "3 cases, 5 controls".
pub fn count_classes(statuses: &[Option<Status>]) -> String {
    let cases = statuses.iter().flatten().map(|&status| status as u64).sum::<u64>();
    let controls = statuses.iter().flatten().count() as u64 - cases;
    format!("{}, {}", counted(cases, "case"), counted(controls, "control"))
}
