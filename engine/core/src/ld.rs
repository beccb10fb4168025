//! Linkage disequilibrium (LD): its measures, windows, pruning, and which SNPs count as near.

mod measures;
mod nearness;
pub mod pruning;
mod windows;

pub use measures::{Disequilibrium, ld_r2, r2};
pub use nearness::{LINKED_R2, Place, Positions};
pub use windows::{LdPair, LdScan, Window, window_ends};
