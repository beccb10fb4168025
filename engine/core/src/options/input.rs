//! Options that choose what is read.

use serde::{Deserialize, Serialize};

#[cfg(feature = "clap")]
use super::settings::trimmed;
use super::{FilterOptions, one_or_many};
use crate::Result;
use crate::error::{bail, require};
use crate::text::thousands;

/// Everything that makes a study of the input files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(default)]
pub struct InputOptions {
    /// How to read the genotypes.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub format: FormatOptions,
    /// Refuse a study that needs more megabytes than this. By default, what the machine has
    #[cfg_attr(feature = "clap", arg(long, value_name = "MB"))]
    pub memory: Option<u64>,
    /// The trait and the covariates.
    #[cfg_attr(feature = "clap", command(flatten, next_help_heading = "Trait"))]
    #[serde(flatten)]
    pub traits: TraitOptions,
    /// Quality control.
    #[cfg_attr(
        feature = "clap",
        command(flatten, next_help_heading = "Filters, in the order that they apply")
    )]
    #[serde(flatten)]
    pub filters: FilterOptions,
}

impl InputOptions {
    /// The files that the options name.
    pub fn files(&self) -> impl Iterator<Item = &String> {
        self.traits.files().chain(self.filters.files())
    }

    /// The memory that may be used, in megabytes.
    #[doc(hidden)]
    pub fn megabytes(&self) -> u64 {
        self.memory.unwrap_or(u64::MAX).min(isize::MAX as u64 / 1_000_000)
    }

    /// Checks every option's range.
    ///
    /// # Errors
    /// [`Error::Usage`](crate::Error::Usage), naming the option.
    pub fn validate(&self) -> Result<()> {
        let FormatOptions { snp_columns, chr_set, genotype_codes: codes, .. } = &self.format;
        let differ =
            codes.is_empty() || matches!(&codes[..], [a, b, c] if a != b && b != c && a != c);
        require(differ, "--genotype-codes needs three different codes, such as 1,2,3")?;
        let TraitOptions { case, quantitative, .. } = &self.traits;
        require(case.is_none() || !quantitative, "--case cannot go with --quantitative")?;
        require(matches!(snp_columns.len(), 0 | 2), "--snp-columns needs two names")?;
        require(*chr_set != Some(0), "--chr-set must be at least 1")?;
        self.filters.validate()
    }

    /// Fails if `what` takes more `bytes` than there are.
    #[doc(hidden)]
    pub fn check_memory(
        &self,
        bytes: u64,
        what: impl Fn() -> String,
        remedy: impl Fn() -> String,
    ) -> Result<()> {
        let (needed, most) = (bytes.div_ceil(1_000_000), self.megabytes());
        if needed <= most {
            return Ok(());
        }
        let elsewhere = if cfg!(target_family = "wasm") { ", or use the command line" } else { "" };
        let [needed, most] = [needed, most].map(thousands);
        bail!(
            "{} need {} MB of memory, and there are {} MB. {}{elsewhere}",
            what(),
            needed,
            most,
            remedy()
        )
    }
}

/// What a genotype file may leave in doubt.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase")]
pub struct FormatOptions {
    /// The species' number of autosomes. The next four numbers then mean X, Y, XY and MT
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub chr_set: Option<u32>,
    /// What stands for no call in a table, or for no allele in a .ped or .tped
    #[cfg_attr(feature = "clap", arg(long, value_name = "CODE", allow_hyphen_values = true))]
    pub missing_genotype: Option<String>,
    /// The first and the last column of a table that hold genotypes
    #[cfg_attr(feature = "clap", arg(long, num_args = 2, value_names = ["FIRST", "LAST"]))]
    #[cfg_attr(feature = "typescript", tsify(type = "[string, string]"))]
    pub snp_columns: Vec<String>,
    /// How a table writes one homozygote, the heterozygote and the other homozygote, as in 1,2,3
    #[cfg_attr(feature = "clap", arg(long, value_name = "CODES", value_delimiter = ',', allow_hyphen_values = true, value_parser = trimmed))]
    #[cfg_attr(feature = "typescript", tsify(type = "string | (string | number)[]"))]
    #[serde(deserialize_with = "one_or_many")]
    pub genotype_codes: Vec<String>,
    /// The column of the samples' IDs in tables and lists: its name, or without a header 1 or 2. If
    /// files call it differently, give each name, parted by commas
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME", value_delimiter = ',', value_parser = trimmed))]
    #[cfg_attr(feature = "typescript", tsify(type = "string | string[]"))]
    #[serde(deserialize_with = "one_or_many")]
    pub id_column: Vec<String>,
    /// Also read the records of a VCF, BCF or .pvar whose FILTER says that they failed
    #[cfg_attr(feature = "clap", arg(long))]
    pub keep_failed: bool,
}

impl FormatOptions {
    /// Fails if `--id-column` has a name that is not among those that were `used`.
    pub(crate) fn check_id_columns(&self, used: &[String]) -> Result<()> {
        let is_used = |name: &&String| used.iter().any(|one| one.eq_ignore_ascii_case(name));
        let Some(name) = self.id_column.iter().find(|name| !is_used(name)) else { return Ok(()) };
        bail!("--id-column {name}: no table or list has its IDs in a column of that name")
    }
}

/// Which trait to analyse, and what to adjust it for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase")]
pub struct TraitOptions {
    /// Read the trait from this file instead of the input
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    pub pheno: Option<String>,
    /// The column that holds the trait, in that file or in the input
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME"))]
    pub pheno_name: Option<String>,
    /// Read the trait as a measurement, even if its values look like codes for cases and controls
    #[cfg_attr(feature = "clap", arg(long))]
    pub quantitative: bool,
    /// The value that marks a case, in a trait that has just two values
    #[cfg_attr(feature = "clap", arg(long, value_name = "LABEL", allow_negative_numbers = true))]
    pub case: Option<String>,
    /// What stands for a missing trait or covariate, such as -99; several are parted by commas. NA
    /// says that no other number does
    #[cfg_attr(feature = "clap", arg(long, value_name = "CODE", value_delimiter = ',', allow_hyphen_values = true, value_parser = trimmed))]
    #[cfg_attr(feature = "typescript", tsify(type = "string | number | (string | number)[]"))]
    #[serde(deserialize_with = "one_or_many")]
    pub missing_phenotype: Vec<String>,
    /// Adjust for the covariates in this file; repeat it for several
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    #[cfg_attr(feature = "typescript", tsify(type = "string | string[] | null"))]
    #[serde(with = "super::settings::files")]
    pub covar: Vec<String>,
    /// The covariates' columns, in those files (by default all) or in the input, parted by commas
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = trimmed))]
    #[cfg_attr(feature = "typescript", tsify(type = "string | string[]"))]
    #[serde(deserialize_with = "one_or_many")]
    pub covar_name: Vec<String>,
    /// Covariates whose numbers stand for categories, parted by commas
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = trimmed))]
    #[cfg_attr(feature = "typescript", tsify(type = "string | string[]"))]
    #[serde(deserialize_with = "one_or_many")]
    pub covar_categorical: Vec<String>,
}

impl TraitOptions {
    /// The files that the options name.
    pub fn files(&self) -> impl Iterator<Item = &String> {
        self.pheno.iter().chain(&self.covar)
    }

    /// Whether a column of this name is asked for, as the trait or as a covariate.
    #[doc(hidden)]
    pub fn names_column(&self, name: &str) -> bool {
        let asked = self.pheno_name.iter().chain(&self.covar_name);
        asked.chain(&self.covar_categorical).any(|asked| asked.eq_ignore_ascii_case(name))
    }
}
