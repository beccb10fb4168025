//! Finds epistasis, genes acting together, in genotype data.
//!
//! Data flows one way: a [`Study`](study::Study) comes from memory or from [`formats`], [`qc`]
//! filters it, an [`Analysis`] puts a [`Request`] to it, and a [`Report`](report::Report) comes out.
//! The crate touches no file system and no terminal, so it runs in a browser as it does natively.
//!
//! ```
#![doc = include_str!("../examples/matrix.rs")]
//! ```
//!
//! [`Analysis::run_until`] can cancel a run, and [`simulate`] makes studies whose truth is known.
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
//!
//! An analysis is also a [`Job`](work::Job), whose [`Journal`](work::Journal) can be saved and
//! resumed. Here two shards share a scan, and a third job takes up both their journals:
//!
//! ```
//! use interloci::drivers::{Inline, Shard, drive};
//! use interloci::options::ScanOptions;
//! use interloci::simulate::Simulation;
//! use interloci::work::Journal;
//! use interloci::{Analysis, Request};
//!
//! let (study, _) = Simulation { snps: 600, ..Simulation::default() }.generate(1)?;
//! let analysis = Analysis::new(Request::Scan(ScanOptions::default()), study)?;
//!
//! let mut done = Journal::default();
//! for number in 1..=2 {
//!     let mut job = analysis.job();
//!     let journal = job.resume(2, Journal::default());
//!     pollster::block_on(Shard { number, count: 2 }.drive(&mut job, &Inline, drop))?;
//!     done.extend(journal());
//! }
//! let mut job = analysis.job();
//! let _journal = job.resume(2, done);
//! let merged = pollster::block_on(drive(job, &Inline, drop))?;
//! assert!(merged == analysis.run(&Default::default(), drop)?.results);
//! # Ok::<(), interloci::Error>(())
//! ```

mod analysis;
pub mod drivers;
pub mod methods;
pub mod options;
pub mod power;
pub mod report;

pub use analysis::Analysis;
pub use interloci_core::{Error, Result};
pub use options::Request;

/// Reading and writing the files that hold a study.
pub mod formats {
    pub use interloci_core::study::InputFacts;
    pub use interloci_formats::{
        Contents, FileFacts, Files, Fileset, Format, Input, MAX_LINE_BYTES, Role, SampleColumn,
        StudyFile, read,
    };
}

/// Quality control: a study in, and the study that is analysed out.
pub mod qc {
    pub use interloci_core::ld::LdPair;
    pub use interloci_core::options::Region;
    pub use interloci_core::qc::{FilterStep, FilteredStudy, Filters, Preparation, Pruning};
}

/// Studies whose truth is known.
pub mod simulate {
    pub use interloci_core::simulate::{
        Cause, Check, Confounders, Model, OutputFormat, PerCause, Quantitative, SimulateOptions,
        Simulation,
    };
}

/// A study in memory: variants, samples, their genotypes and a trait.
pub mod study {
    pub use interloci_core::study::{
        Calls, Cohort, CompactString, Covariate, GenotypeSource, GenotypeSubset, Genotypes,
        MAX_SAMPLES, MAX_VARIANTS, MISSING, Phenotype, Sample, Sex, Status, Study, Trait, Variant,
    };
}

/// An analysis as a state machine over units of work, for a driver of one's own.
pub mod work {
    pub use interloci_core::work::{
        COST_IN_A_SECOND, Estimate, Job, Journal, Outcome, Stage, Step, Unit,
    };

    pub use crate::analysis::saved::{Header, Saved};
    pub use crate::analysis::units::run_unit;
}
