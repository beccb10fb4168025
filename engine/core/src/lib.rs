//! The statistics and kernels of interloci. Use the crate `interloci`: this one may change freely.

#![expect(missing_docs, reason = "only what `interloci` exports must document every item")]

pub mod error;
pub mod ld;
pub mod learn;
pub mod model;
pub mod options;
pub mod qc;
pub mod random;
pub mod scan;
pub mod simulate;
pub mod sort;
pub mod stats;
pub mod study;
pub mod text;
pub mod work;

pub use error::{Error, Result};
