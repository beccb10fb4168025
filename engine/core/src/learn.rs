//! Fitting trees, forests, logic models and MDR to genotypes: the work within a unit.
//!
//! A SNP is two predictors: whether a sample has a minor allele, and whether it has two. A missing
//! call takes the SNP's median. Sums over samples are of integers, so their order cannot matter.

mod c50;
mod cart;
mod fit;
mod forest;
pub mod logic;
mod mdr;
mod predictors;
mod rule_set;
mod split;
mod target;
mod tree;

pub use c50::{C50, Classifier};
pub use cart::{Cart, Grown};
pub use fit::{Fit, FitKind, Fitted};
pub use forest::{Forest, GROVE};
pub use logic::formula::{Formula, MAX_LEAVES, MAX_TREES, Token};
pub use logic::{Logic, LogicModel};
pub use mdr::{Leaders, MAX_FOLDS, PANEL, Scores, SearchPart, copies};
pub use predictors::{Draws, Feature, Features, Predictors};
pub use target::Target;
pub use tree::{Condition, Tree};
