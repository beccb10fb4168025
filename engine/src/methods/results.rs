//! The results of any method.

use super::ld::LdResults;
use super::models::ModelFindings;
use super::models::apply::Applied;
use super::pairs::findings::Findings;
use super::power_results::Power;

/// What a request gives. In a report's JSON its fields stand beside the others.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Results {
    /// The results of an analysis of pairs.
    Pairs(Box<Findings>),
    /// The results of a tree, a forest, logic regression or MDR.
    Model(Box<ModelFindings>),
    /// The results of `apply`.
    Applied(Applied),
    /// The results of `ld`.
    Ld(LdResults),
    /// The results of `power`.
    Power(Power),
    /// The empty results of `qc` and `simulate`, which make a study.
    Study {},
}
