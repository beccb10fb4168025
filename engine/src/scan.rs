//! The passes over genotypes: all pairs, and chosen pairs again.
//!
//! The kernels in [`cpu`] and [`gpu`] only count and screen. What they let through is scored
//! by [`PairData::score`](crate::model::pair::PairData::score), so they cannot differ in their results.

mod cpu;
pub(crate) mod design;
pub(crate) mod details;
#[cfg(feature = "gpu")]
pub(crate) mod gpu;
pub(crate) mod hits;
pub(crate) mod ledger;
pub(crate) mod links;
pub(crate) mod permutations;
pub(crate) mod scoring;
pub(crate) mod screen;
pub(crate) mod tally;
pub(crate) mod tile;

pub(crate) use cpu::instruction_set;
