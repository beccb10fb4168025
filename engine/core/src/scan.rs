//! Scans of SNP pairs: all of them, and chosen ones again.
//!
//! The kernels in [`cpu`] and [`gpu`] only count and screen. What they let through is scored
//! by [`PairData::score`](crate::model::PairData::score), so they cannot differ in their results.

mod cpu;
mod details;
#[cfg(feature = "gpu")]
pub mod gpu;
mod histogram;
mod hits;
mod links;
mod permutations;
mod scanned_pair;
mod scoring;
mod screen;
mod snp;
mod strata;
mod tally;
mod test_spec;
mod tile;

pub use cpu::{PERMUTATIONS_PER_STREAM, Permutations, instruction_set};
pub use details::{Detail, Details};
pub use histogram::{Bin, PValueHistogram};
pub use hits::{Hit, HitCounts, HitSelection, Hits};
pub use links::LinkScan;
pub use permutations::{FisherTerm, fisher_term};
pub use scoring::{PairScan, Pairs, Scoring};
pub use screen::Bound;
pub use snp::Snp;
pub use strata::Strata;
pub use tally::{Accumulator, Tally};
pub use test_spec::{ScoringConfig, TestSpec};
pub use tile::{Tile, Tiling};
