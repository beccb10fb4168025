//! The analyses, each a plan of stages that ends in [`Results`].

mod checking;
mod clumps;
mod correction;
mod diagnostics;
mod findings;
pub(crate) mod focus;
pub(crate) mod gene_names;
pub(crate) mod ld;
mod listed_pair;
mod listing;
pub mod models;
mod nearness;
pub(crate) mod null_model;
pub(crate) mod one_pair;
mod outliers;
pub(crate) mod pair_scan;
mod round;
mod search;
mod survey;
mod sweep;
pub(crate) mod two_lomb;

pub use crate::model::checks::PairCheck;
pub use diagnostics::Inflation;
pub use findings::{
    ClassCount, Ensemble, Findings, GeneInGroup, Group, Overlap, Removed, ScanFacts, SingleTest,
    StudyFacts,
};
pub use focus::Unmatched;
pub use ld::Linkage;
pub use listed_pair::{Pair, RiskPattern, Verdict};
pub use models::apply::Applied;
pub use null_model::{Adjustment, VarianceShares};
pub use one_pair::PatternTest;

/// What a request gives. In a report's JSON its fields stand beside the others.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[serde(untagged)]
pub enum Results {
    /// Of an analysis of pairs.
    Pairs(Box<Findings>),
    /// Of a tree, a forest, logic regression or MDR.
    Model(Box<models::ModelFindings>),
    /// Of `apply`.
    Applied(Applied),
    /// Of `ld`.
    Linkage(Linkage),
    /// Of `power`.
    Power(crate::power::Power),
    /// Of `qc` and `simulate`, whose result is the study itself.
    Study {},
}
