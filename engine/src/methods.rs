//! The analyses, each a plan of stages that ends in [`Results`].

pub(crate) mod dispatch;
pub(crate) mod finder;
pub(crate) mod focus;
mod gene_names;
mod inflation;
mod ld;
pub mod models;
pub(crate) mod null_model;
mod pairs;
pub(crate) mod power_results;
pub(crate) mod prepared;
mod results;
mod study_facts;
mod two_lomb;

pub use finder::Unmatched;
pub use inflation::Inflation;
pub use interloci_core::model::PairCheck;
pub use interloci_core::stats::{Effect, LnP, Pattern, Score};
pub use ld::LdResults;
pub use models::apply::Applied;
pub use null_model::setting::{Adjustment, VarianceShares};
pub use pairs::findings::{
    ClassCount, Ensemble, Findings, GeneInGroup, Group, Overlap, ScanFacts, SingleTest,
};
pub use pairs::listed_pair::{Pair, PatternTest, RiskPattern, Verdict};
pub use results::Results;
pub use study_facts::{Removed, StudyFacts};
