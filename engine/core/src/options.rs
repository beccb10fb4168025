//! The options that say how a study is read, filtered and tested.
//!
//! The command line's flags and the TypeScript types derive from these types.

mod filters;
mod input;
pub mod settings;
mod statistics;

pub use filters::{FilterOptions, Region};
pub use input::{FormatOptions, InputOptions, TraitOptions};
pub use settings::{Words, one_or_many};
pub use statistics::{PairTest, Transform};
