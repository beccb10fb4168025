//! What any method gives.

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
    /// Of an analysis of pairs.
    Pairs(Box<Findings>),
    /// Of a tree, a forest, logic regression or MDR.
    Model(Box<ModelFindings>),
    /// Of `apply`.
    Applied(Applied),
    /// Of `ld`.
    Ld(LdResults),
    /// Of `power`.
    Power(Power),
    /// Of `qc` and `simulate`, whose result is the study itself.
    Study {},
}
