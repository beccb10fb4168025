//! Finds epistasis, genes acting together, in genotype data.
//!
//! Data flows one way: [`formats`] read a [`Study`](study::Study), [`qc`] filters it, an
//! [`Analysis`] puts a [`Request`] to it, and a [`Report`](report::Report) comes out. The crate touches no file
//! system and no terminal, so it runs in a browser as it does natively.
//!
//! ```
//! use interloci::options::{RunOptions, TwoLombOptions};
//! use interloci::simulate::{Model, Simulation};
//! use interloci::{Analysis, Request};
//!
//! let simulation = Simulation { model: vec![Model::Pure2], snps: 500, ..Simulation::default() };
//! let (study, causes) = simulation.generate(1)?;
//!
//! let analysis = Analysis::new(Request::TwoLomb(TwoLombOptions::default()), study)?;
//! let report = analysis.run(&RunOptions::default(), |_progress| ())?;
//! assert_eq!(report.findings().unwrap().groups[0].snps, causes[0].snps);
//! # Ok::<(), interloci::Error>(())
//! ```
//!
//! To analyse files of any supported format, use [`Analysis::read`]:
//!
//! ```no_run
//! use interloci::formats::Fileset;
//! use interloci::options::{InputOptions, ScanOptions};
//! use interloci::{Analysis, Request};
//!
//! let open = |name: &str| std::fs::File::open(name);
//! let request = Request::Scan(ScanOptions::default());
//! let mut options = InputOptions::default();
//! options.filters.maf = Some(0.05);
//! let filesets = Fileset::find(&["study.bed"], &open)?;
//! let analysis = Analysis::read(request, &filesets, &options, &open, |_progress| ())?;
//! # Ok::<(), interloci::Error>(())
//! ```

mod analysis;
pub mod drivers;
mod error;
pub mod formats;
mod learn;
pub mod methods;
pub mod options;
pub mod power;
pub mod qc;
mod random;
pub mod report;
mod scan;
pub mod simulate;
pub mod stats;
pub mod study;
pub mod work;

pub use analysis::Analysis;
pub use error::{Error, Result};
pub use options::Request;
