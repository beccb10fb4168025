//! Options that leave out samples and variants, and add principal components.

use serde::{Deserialize, Serialize};

use super::one_or_many;
#[cfg(feature = "clap")]
use super::settings::{Usually as _, trimmed};
use crate::error::require;
use crate::ld::Window;
use crate::{Error, Result};

/// The default lengths of a gene's upstream and downstream flanks, in bases.
const FLANKS: [u32; 2] = [2000, 500];
/// The most principal components.
const MAX_COMPONENTS: u32 = 100;

/// Quality control. The filters apply in the order that they stand here.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase")]
pub struct FilterOptions {
    /// Keep only these chromosomes, such as 1-22,X. An analysis skips X unless it is named here
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = trimmed))]
    #[cfg_attr(feature = "typescript", tsify(type = "string | number | (string | number)[]"))]
    #[serde(deserialize_with = "one_or_many")]
    pub chr: Vec<String>,
    /// Remove these chromosomes
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = trimmed))]
    #[cfg_attr(feature = "typescript", tsify(type = "string | number | (string | number)[]"))]
    #[serde(deserialize_with = "one_or_many")]
    pub not_chr: Vec<String>,
    /// Keep only this region, such as 6:25000000-35000000. May be repeated
    #[cfg_attr(feature = "clap", arg(long, value_name = "CHR:FROM-TO"))]
    #[cfg_attr(feature = "typescript", tsify(type = "string[]"))]
    pub region: Vec<String>,
    /// Remove this region. May be repeated
    #[cfg_attr(feature = "clap", arg(long, value_name = "CHR:FROM-TO"))]
    #[cfg_attr(feature = "typescript", tsify(type = "string[]"))]
    pub not_region: Vec<String>,
    /// Keep only the variants that this file names
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    pub extract: Option<String>,
    /// Remove the variants that this file names
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    pub exclude: Option<String>,
    /// Keep only the samples that this file names
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    pub keep: Option<String>,
    /// Remove the samples that this file names
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    pub remove: Option<String>,
    /// Remove samples that lack more than this share of their calls
    #[cfg_attr(feature = "clap", arg(long, value_name = "SHARE"))]
    pub mind: Option<f64>,
    /// Remove variants that lack more than this share of their calls
    #[cfg_attr(feature = "clap", arg(long, value_name = "SHARE"))]
    pub geno: Option<f64>,
    /// Remove variants whose exact Hardy-Weinberg p-value, in controls, is below P
    #[cfg_attr(feature = "clap", arg(long, value_name = "P"))]
    pub hwe: Option<f64>,
    /// Remove variants whose minor allele frequency is below this
    #[cfg_attr(feature = "clap", arg(long, value_name = "FREQUENCY"))]
    pub maf: Option<f64>,
    /// Prune variants until none within WINDOW (such as 50 or 50kb) have an r² above R2. Every
    /// such pair is checked, whatever the STEP
    #[cfg_attr(feature = "clap", arg(long, num_args = 3, value_names = ["WINDOW", "STEP", "R2"]))]
    #[cfg_attr(feature = "typescript", tsify(type = "[string | number, number, number]"))]
    #[serde(deserialize_with = "one_or_many")]
    pub indep_pairwise: Vec<String>,
    /// Remove samples until no two have a genomic relationship above this
    #[cfg_attr(feature = "clap", arg(long, value_name = "CUTOFF"))]
    #[cfg_attr(feature = "clap", arg(num_args = 0..=1, default_missing_value = "0.025"))]
    pub rel_cutoff: Option<f64>,
    /// Adjust for this many principal components of the genotypes
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub pcs: Option<u32>,
    /// Keep only variants in or near the genes of this BED, GFF3 or GTF file, and name their genes
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    pub genes: Option<String>,
    /// How far before its start a gene reaches
    #[cfg_attr(feature = "clap", arg(long, value_name = "BASES", usually = FLANKS[0]))]
    pub upstream: Option<u32>,
    /// How far past its end a gene reaches
    #[cfg_attr(feature = "clap", arg(long, value_name = "BASES", usually = FLANKS[1]))]
    pub downstream: Option<u32>,
    /// Use --genes only for names, and remove no variant
    #[cfg_attr(feature = "clap", arg(long))]
    pub keep_intergenic: bool,
    /// Take allele frequencies, Hardy-Weinberg and LD from all samples, not only from founders
    #[cfg_attr(feature = "clap", arg(long))]
    pub nonfounders: bool,
}

/// A stretch of a chromosome.
#[derive(Clone, Debug)]
pub struct Region {
    /// The chromosome's name.
    pub chromosome: String,
    /// The region's first and last position.
    pub bases: std::ops::RangeInclusive<i64>,
}

impl std::fmt::Display for Region {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}:{}-{}", self.chromosome, self.bases.start(), self.bases.end())
    }
}

impl Region {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let base = |number: &str| number.trim().replace([',', '_'], "").parse::<i64>().ok();
        let region = || {
            let (chromosome, span) = text.rsplit_once(':')?;
            let (from, to) = span.split_once('-')?;
            let bases = Some(base(from)?..=base(to)?).filter(|bases| !bases.is_empty())?;
            Some(Self { chromosome: chromosome.trim().to_owned(), bases })
        };
        let cause = || format!("a region is written as 6:25000000-35000000, not {text}");
        region().ok_or_else(|| Error::Usage(cause()))
    }
}

impl FilterOptions {
    /// The files that the filters name.
    pub fn files(&self) -> impl Iterator<Item = &String> {
        [&self.extract, &self.exclude, &self.keep, &self.remove, &self.genes].into_iter().flatten()
    }

    /// The lengths of a gene's upstream and downstream flanks, in bases.
    pub(crate) fn flanks(&self) -> [u32; 2] {
        [self.upstream.unwrap_or(FLANKS[0]), self.downstream.unwrap_or(FLANKS[1])]
    }

    /// The window and the r² of pruning, if it is asked for.
    pub(crate) fn pruning(&self) -> Result<Option<(Window, f64)>> {
        let parse = || {
            let [window, step, r2] = &self.indep_pairwise[..] else { return None };
            let step: u32 = step.to_lowercase().trim_end_matches("kb").parse().ok()?;
            let window = match window.to_lowercase().strip_suffix("kb") {
                Some(kb) => {
                    let kb = kb.trim().parse::<f64>().ok().filter(|kb| (1e-3..1e9).contains(kb))?;
                    Window { variants: usize::MAX, bases: Some(libm::round(1000.0 * kb) as i64) }
                }
                None => Window { variants: window.parse().ok()?, bases: None },
            };
            let r2 = r2.parse().ok()?;
            (step > 0 && window.variants >= 2 && (0.0..1.0).contains(&r2)).then_some((window, r2))
        };
        let pruning = parse();
        require(
            pruning.is_some() || self.indep_pairwise.is_empty(),
            "--indep-pairwise needs a window of 2 variants or more (or in kb, as 50kb), a step, and an r² from 0 to below 1",
        )?;
        Ok(pruning)
    }

    pub(super) fn validate(&self) -> Result<()> {
        let ranges = [
            ("--mind", self.mind, 1.0),
            ("--geno", self.geno, 1.0),
            ("--hwe", self.hwe, 1.0),
            ("--maf", self.maf, 0.5),
            ("--rel-cutoff", self.rel_cutoff, 2.0),
            ("--pcs", self.pcs.map(f64::from), MAX_COMPONENTS.into()),
        ];
        for (flag, value, most) in ranges {
            let fits = value.is_none_or(|value| (0.0..=most).contains(&value));
            require(fits, &format!("{flag} must be from 0 to {most}"))?;
        }
        let is_about_genes = self.upstream.or(self.downstream).is_some() || self.keep_intergenic;
        require(
            self.genes.is_some() || !is_about_genes,
            "--upstream, --downstream and --keep-intergenic need --genes",
        )?;
        for text in self.region.iter().chain(&self.not_region) {
            Region::parse(text)?;
        }
        self.pruning().map(drop)
    }
}
