//! The null model of a trait, and the exact tests of SNPs and pairs against it.
//!
//! A [`Response`] is the trait with its null model taken out. The kernels scan it, and [`pair`]
//! tests it. The parts that need all genotypes are units of work, which `methods::null_model` plans.

mod basis;
mod cells;
mod checks;
mod components;
mod kinship;
pub mod pair;
mod regressors;
mod relatives;
mod reml;
mod response;
mod single_snps;
pub mod slab;
mod stepwise;
pub mod variance;
mod weights;

pub use basis::{Basis, Standardised, clip};
pub use checks::{
    CheckContext, Checked, Checks, ENTRY, PairCheck, Standing, Suspect, TestedResponse,
};
pub use components::Components;
pub use kinship::{Kin, KinshipMatrix, KinshipRows, Markers, Product, from_lanes, to_lanes};
pub use pair::{Depth, Oriented, PairData};
pub use regressors::{Regressors, genotype_columns};
pub use relatives::{KinSearch, Relatives, are_common};
pub use reml::{Polygenic, Reml, random_sign};
pub use response::{Residuals, Response, Ties, TraitModel};
pub use single_snps::{SingleSnpScan, SnpStats};
pub use slab::{LANES, Lanes, Lookups, MarkerSlab, ROWS, SLAB, missing_in};
pub use stepwise::{EntryRule, product};
pub use weights::{MARGIN_OF_A_LEVEL, Unevenness};
