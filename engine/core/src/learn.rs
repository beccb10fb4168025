//! Fitting trees, forests, logic models and MDR to genotypes: the work within a unit.
//!
//! A SNP is two predictors: whether a sample has a minor allele, and whether it has two. A missing
//! call takes the SNP's median. Sums over samples are of integers, so their order cannot matter.

pub mod c50;
pub mod cart;
pub mod fit;
pub mod forest;
pub mod logic;
pub mod mdr;
pub mod predictors;
pub mod rule_set;
pub mod split;
pub mod target;
pub mod tree;
