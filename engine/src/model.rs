//! The null model of a trait, and the exact tests of SNPs and pairs against it.
//!
//! A [`Response`](response::Response) is the trait with its null model taken out. The kernels scan
//! it, and [`pair`] tests it. The parts that need all genotypes are units of work, which
//! `methods::null_model` plans.

pub(crate) mod basis;
mod cells;
pub(crate) mod census;
pub(crate) mod checks;
pub(crate) mod components;
pub(crate) mod kinship;
pub(crate) mod pair;
pub(crate) mod regressors;
pub(crate) mod relatives;
pub(crate) mod reml;
pub(crate) mod response;
pub(crate) mod slab;
pub(crate) mod stepwise;
pub(crate) mod variance;
pub(crate) mod weights;
