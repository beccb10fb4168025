//! The null model of a trait, and the exact tests of SNPs and pairs against it.
//!
//! A [`Response`](response::Response) is the trait with its null model taken out. The kernels scan
//! it, and [`pair`] tests it. The parts that need all genotypes are units of work, which
//! `methods::null_model` plans.

pub mod basis;
mod cells;
pub mod census;
pub mod checks;
pub mod components;
pub mod kinship;
pub mod pair;
pub mod regressors;
pub mod relatives;
pub mod reml;
pub mod response;
pub mod slab;
pub mod stepwise;
pub mod variance;
pub mod weights;
