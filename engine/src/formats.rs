//! Readers and writers of the files that hold a study.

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
mod fileset;
pub(crate) mod genes;
mod id_column;
pub(crate) mod ids;
mod lines;
mod matching;
mod merge;
mod numbers;
mod ped;
mod pgen;
mod pheno;
mod reader;
mod roles;
mod rows;
mod samples;
pub(crate) mod selections;
mod sheet;
mod stream;
mod table;
mod text;
mod traits;
mod values;
mod variants;
mod vcf;

use std::io::{self, Read, Seek, Write};

use serde::{Deserialize, Serialize};

pub use contents::{Contents, FileFacts, SampleColumn};
pub use fileset::{Fileset, Format};
pub use lines::MAX_LINE_BYTES;
pub(crate) use pheno::Need;
pub(crate) use reader::{Reader, Rules};
pub use roles::Role;
pub(crate) use text::{Limits, quoted, read as read_text};

use crate::Result;
use crate::options::InputOptions;
use crate::study::Study;

/// An open file.
pub trait Input: Read + Seek {}
impl<T: Read + Seek> Input for T {}

/// Opens files by name: on a disk, in a browser or in memory.
///
/// Any function from a name to an [`Input`] will do, such as `|name: &str| File::open(name)`.
pub trait Files {
    /// Opens one file. It may be opened several times, and must be read from its start each time.
    ///
    /// # Errors
    /// If there is no such file.
    fn open(&self, name: &str) -> io::Result<Box<dyn Input>>;
}

impl<I: Input + 'static, F: Fn(&str) -> io::Result<I>> Files for F {
    fn open(&self, name: &str) -> io::Result<Box<dyn Input>> {
        Ok(Box::new(self(name)?))
    }
}

/// What was read, before any filter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct InputFacts {
    /// The files that held the genotypes.
    pub files: Vec<String>,
    /// Their samples.
    pub samples: u32,
    /// Their variants.
    pub variants: u32,
    /// What had to be interpreted, a sentence each.
    pub notes: Vec<String>,
    /// The names of the columns that samples were identified by, in the tables that were read.
    #[serde(default)]
    pub id_columns: Vec<String>,
}

/// Reads a study as it stands, with its trait if it has one. No filter is applied.
///
/// # Errors
/// If a file is absent, damaged or does not fit the others; the message names it.
pub fn read(filesets: &[Fileset], options: &InputOptions, files: &dyn Files) -> Result<Study> {
    options.validate()?;
    let rules = Rules { options, wanted: &|_| true };
    let reader = Reader { files, rules, on_progress: &|_, _| () };
    Ok(reader.study(filesets, Need::Optional)?.0)
}

/// A file that a study can be written to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StudyFile {
    /// PLINK's genotypes.
    Bed,
    /// PLINK's variants.
    Bim,
    /// PLINK's samples, with the trait.
    Fam,
    /// VCF.
    Vcf,
    /// The trait, for a VCF's samples.
    Trait,
    /// MDR's table, with the trait last.
    Table,
}

impl StudyFile {
    /// The three files that PLINK reads together.
    pub const PLINK: [Self; 3] = [Self::Bed, Self::Bim, Self::Fam];

    /// Every kind.
    pub const ALL: [Self; 6] =
        [Self::Bed, Self::Bim, Self::Fam, Self::Vcf, Self::Trait, Self::Table];

    /// What follows the prefix and a dot in the file's name.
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
    /// Those of `out`.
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
