//! What can be asked of an analysis.
//!
//! The command line's flags and the TypeScript types derive from these types, with their
//! comments as help, so an option is written here and nowhere else.

pub(crate) mod defaults;
mod models;
mod pairs;
pub(crate) mod power;
mod request;
mod running;
mod study;
mod testing;

pub use interloci_core::options::settings::from_json;
pub use interloci_core::options::{
    FilterOptions, FormatOptions, InputOptions, PairTest, TraitOptions, Transform,
};
pub use models::{
    ApplyOptions, C50Options, CartOptions, ForestOptions, LogicOptions, MdrOptions, ModelOptions,
    SplitAt,
};
pub use pairs::{DemoOptions, FocusOptions, OnePairOptions, ScanOptions, TwoLombOptions};
pub use request::{AllOptions, Request};
pub use running::{Backend, RunOptions};
pub use study::{LdOptions, QcOptions};
pub use testing::{Adjust, AdjustOptions, Correction, PairOptions, Rules};
