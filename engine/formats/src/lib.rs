//! Readers and writers of the files that hold a study. Use the crate `interloci`: this one may
//! change freely.

#![expect(missing_docs, reason = "only what `interloci` exports must document every item")]

mod any_format;
mod bcf;
mod bed;
mod bgzf;
mod by_sample;
mod by_variant;
mod calls;
mod column_names;
mod contents;
mod covariates;
mod exports;
mod files;
mod fileset;
mod genes;
mod id_column;
mod ids;
mod lines;
mod matching;
mod merge;
mod numbers;
mod ped;
mod penetrance;
mod pgen;
mod pheno;
mod reader;
mod roles;
mod rows;
mod samples;
pub mod selections;
mod sheet;
mod slab;
mod source;
mod stream;
mod table;
mod text;
mod traits;
mod values;
mod variants;
mod vcf;

use std::io::{self, Write};

pub use any_format::read;
pub use contents::{Contents, FileFacts, SampleColumn};
pub use files::{Files, Input};
pub use fileset::{Fileset, Format};
use interloci_core::study::Study;
pub use lines::MAX_LINE_BYTES;
pub use penetrance::read_penetrance;
pub use roles::Role;
pub use source::FileSource;
pub use text::{FileLimits, read_text};

/// A file that a study can be written to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StudyFile {
    /// PLINK's genotypes.
    Bed,
    /// PLINK's variants.
    Bim,
    /// PLINK's samples, with the trait.
    Fam,
    /// A VCF file.
    Vcf,
    /// The trait, for a VCF's samples.
    Trait,
    /// MDR's table, with the trait last.
    Table,
}

impl StudyFile {
    /// The three files that PLINK reads together.
    pub const PLINK: [Self; 3] = [Self::Bed, Self::Bim, Self::Fam];

    /// Every kind of file.
    pub const ALL: [Self; 6] =
        [Self::Bed, Self::Bim, Self::Fam, Self::Vcf, Self::Trait, Self::Table];

    /// The file name's extension, without its dot.
    pub fn suffix(self) -> &'static str {
        match self {
            Self::Bed => "bed",
            Self::Bim => "bim",
            Self::Fam => "fam",
            Self::Vcf => "vcf",
            Self::Trait => "pheno",
            Self::Table => "txt",
        }
    }

    /// Writes this file of a study.
    ///
    /// # Errors
    /// If writing to `out` fails.
    pub fn write(self, study: &Study, out: impl Write) -> io::Result<()> {
        let mut out = io::BufWriter::with_capacity(1 << 16, out);
        match self {
            Self::Bed => bed::write(study, &mut out)?,
            Self::Bim => variants::write_bim(study, &mut out)?,
            Self::Fam => samples::write_fam(study, &mut out)?,
            Self::Vcf => exports::write_vcf(study, &mut out)?,
            Self::Trait => exports::write_trait(study, &mut out)?,
            Self::Table => exports::write_table(study, &mut out)?,
        }
        out.flush()
    }
}
