//! Searching pairs of SNPs: rounds of scans, their corrections and checks, and what is reported.

mod checking;
mod clumps;
mod fdr;
pub mod findings;
pub mod listed_pair;
pub mod listing;
pub mod one_pair;
mod outliers;
mod pair_set;
mod permutation;
pub mod round;
mod rounds;
pub mod scan;
mod search;
mod threshold;
