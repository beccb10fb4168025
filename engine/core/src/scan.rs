//! The passes over genotypes: all pairs, and chosen pairs again.
//!
//! The kernels in [`cpu`] and [`gpu`] only count and screen. What they let through is scored
//! by [`PairData::score`](crate::model::pair::PairData::score), so they cannot differ in their results.

mod cpu;
pub mod design;
pub mod details;
#[cfg(feature = "gpu")]
pub mod gpu;
pub mod hits;
pub mod ledger;
pub mod links;
pub mod permutations;
pub mod scoring;
pub mod screen;
pub mod snp;
pub mod tally;
pub mod tile;

pub use cpu::{PERMUTATIONS_PER_STREAM, Permutations, instruction_set};
