//! The files of a report, and the writing of each.

use std::io::{self, BufWriter, Write};

use interloci_core::qc::Preparation;
use interloci_core::simulate::OutputFormat;
use interloci_formats::StudyFile;

use super::{Report, model_tables, page, power_tables, study_tables, tables};
use crate::methods::Results;
use crate::options::{FilterOptions, Request};

/// A file of a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReportFile {
    /// The listed pairs.
    Pairs,
    /// Each SNP's own test.
    Singles,
    /// Every risk pattern of one pair.
    Patterns,
    /// The causal SNPs of a simulated study.
    Truth,
    /// The linkage of nearby variants.
    Ld,
    /// The study itself.
    Study(StudyFile),
    /// The samples and variants that the filters removed.
    Removed,
    /// Each sample's principal components.
    Components,
    /// The relationship matrix.
    Relationships,
    /// Each SNP's importance in a model.
    Snps,
    /// A model's rules.
    Rules,
    /// Each sample's prediction, and which rules it meets.
    Predictions,
    /// Each method's power in each scenario.
    Power,
    /// Paired tests of the methods.
    Comparisons,
    /// Each method's result on each simulated study.
    Replicates,
    /// The whole report.
    Json,
    /// The same for people.
    Html,
}

impl ReportFile {
    /// Every kind but the study's own files.
    pub const RESULTS: [Self; 16] = [
        Self::Pairs,
        Self::Singles,
        Self::Patterns,
        Self::Truth,
        Self::Ld,
        Self::Removed,
        Self::Components,
        Self::Relationships,
        Self::Snps,
        Self::Rules,
        Self::Predictions,
        Self::Power,
        Self::Comparisons,
        Self::Replicates,
        Self::Json,
        Self::Html,
    ];

    /// Text near the start of such a file by which it is known for interloci's. Files that other
    /// programs write alike have none.
    pub fn signature(self) -> Option<&'static str> {
        Some(match self {
            Self::Pairs => "snp1\tchr1\tpos1\tallele1\tother1\tmaf1\t",
            Self::Singles => "\tlog10p\tset_aside\t",
            Self::Patterns => "pattern\tclass\tclass_name\t",
            Self::Truth => "snp\tcause\n",
            Self::Ld => "snp1\tchr1\tpos1\tsnp2\tchr2\tpos2\tn\tr2\tdprime\n",
            Self::Removed => "filter\tkind\tfid\tid\tchr\tpos\n",
            Self::Snps => "snp\tchr\tpos\timportance\tselected",
            Self::Rules => "rule\tcondition\tweight\tsupport\t",
            Self::Predictions => "FID\tIID\tprediction",
            Self::Power => "scenario\tsnps\tsamples\tmethod\treplicates\t",
            Self::Comparisons => "scenario\tsnps\tsamples\tmethod1\t",
            Self::Replicates => "scenario\tsnps\tsamples\tmethod\tseed\t",
            Self::Json => ",\"programVersion\":\"",
            Self::Html => "<title>interloci: ",
            Self::Study(_) | Self::Components | Self::Relationships => return None,
        })
    }

    /// The files that a request's report has.
    pub fn of(request: &Request, filters: &FilterOptions) -> Vec<Self> {
        let mut files = match request {
            Request::Pair(_) => vec![Self::Pairs, Self::Patterns],
            Request::Demo(_) => vec![Self::Pairs, Self::Singles, Self::Truth],
            Request::TwoLomb(_) | Request::Scan(_) => vec![Self::Pairs, Self::Singles],
            Request::Ld(_) => vec![Self::Ld],
            Request::Cart(_) | Request::C50(_) | Request::Logic(_) => {
                vec![Self::Snps, Self::Rules, Self::Predictions]
            }
            Request::Forest(_) | Request::Mdr(_) => vec![Self::Snps],
            Request::Apply(_) => vec![Self::Rules, Self::Predictions],
            Request::Power(_) => vec![Self::Power, Self::Comparisons, Self::Replicates],
            Request::Simulate(options) => {
                let study: &[_] = match options.format {
                    OutputFormat::Plink => &StudyFile::PLINK,
                    OutputFormat::Vcf => &[StudyFile::Vcf, StudyFile::Trait],
                    OutputFormat::Mdr => &[StudyFile::Table],
                };
                study.iter().copied().map(Self::Study).chain([Self::Truth]).collect()
            }
            Request::Qc(options) => {
                let study = StudyFile::PLINK.map(Self::Study).into_iter();
                study.chain(options.make_rel.then_some(Self::Relationships)).collect()
            }
        };
        files.extend((filters.pcs > Some(0)).then_some(Self::Components));
        let removes = *filters != FilterOptions { pcs: filters.pcs, ..FilterOptions::default() };
        files.extend(
            (removes || request.profile().marginal_filter.is_some()).then_some(Self::Removed),
        );
        files.extend([Self::Json, Self::Html]);
        files
    }

    /// What follows the prefix and a dot in the file's name.
    pub fn suffix(self) -> &'static str {
        match self {
            Self::Pairs => "pairs.tsv",
            Self::Singles => "single.tsv",
            Self::Patterns => "patterns.tsv",
            Self::Truth => "truth.tsv",
            Self::Ld => "ld.tsv",
            Self::Study(file) => file.suffix(),
            Self::Removed => "removed.tsv",
            Self::Components => "pcs.tsv",
            Self::Relationships => "rel",
            Self::Snps => "snps.tsv",
            Self::Rules => "rules.tsv",
            Self::Predictions => "predictions.tsv",
            Self::Power => "power.tsv",
            Self::Comparisons => "comparisons.tsv",
            Self::Replicates => "replicates.tsv",
            Self::Json => "json",
            Self::Html => "html",
        }
    }
}

impl Report {
    /// The files that it has.
    pub fn files(&self) -> Vec<ReportFile> {
        ReportFile::of(&self.options, &self.preparation.input_options.filters)
    }

    /// Writes one of the report's [`files`](Self::files).
    ///
    /// # Errors
    /// Those of `out`, or if the report has no such file.
    pub fn write(&self, file: ReportFile, out: impl Write) -> io::Result<()> {
        let (mut out, study) = (BufWriter::with_capacity(1 << 16, out), &*self.study);
        let (out, Preparation { components, relationships, genes, .. }) =
            (&mut out, &*self.preparation);
        let absent = || io::Error::other(format!("this report has no {}", file.suffix()));
        match (file, &self.results) {
            (ReportFile::Pairs, Results::Pairs(findings)) => {
                tables::pairs(findings, &self.options, genes.is_some(), out)?
            }
            (ReportFile::Patterns, Results::Pairs(findings)) => {
                tables::patterns(&findings.patterns, out)?
            }
            (ReportFile::Singles, Results::Pairs(findings)) => {
                tables::singles(&findings.singles, study, genes.as_ref(), out)?
            }
            (ReportFile::Ld, Results::Ld(ld)) => study_tables::ld(&ld.pairs, study, out)?,
            (ReportFile::Truth, _) => {
                tables::truth(self.truth.as_deref().ok_or_else(absent)?, out)?
            }
            (ReportFile::Snps, Results::Model(findings)) => model_tables::snps(findings, out)?,
            (ReportFile::Rules, _) => model_tables::rules(self.fit().ok_or_else(absent)?, out)?,
            (ReportFile::Predictions, _) => {
                model_tables::predictions(self.fit().ok_or_else(absent)?, study, out)?
            }
            (ReportFile::Power, Results::Power(power)) => power_tables::rows(power, out)?,
            (ReportFile::Comparisons, Results::Power(power)) => {
                power_tables::comparisons(power, out)?
            }
            (ReportFile::Replicates, Results::Power(power)) => {
                power_tables::replicates(power, out)?
            }
            (ReportFile::Study(file), _) => file.write(study, &mut *out)?,
            (ReportFile::Removed, _) => study_tables::removed(&self.preparation, out)?,
            (ReportFile::Components, _) => {
                study_tables::components(components.as_ref().ok_or_else(absent)?, study, out)?
            }
            (ReportFile::Relationships, _) => {
                study_tables::relationships(relationships.as_ref().ok_or_else(absent)?, out)?
            }
            (ReportFile::Json, _) => {
                serde_json::to_writer(&mut *out, self)?;
                writeln!(out)?;
            }
            (ReportFile::Html, _) => out.write_all(page::write(self).as_bytes())?,
            _ => return Err(absent()),
        }
        out.flush()
    }
}
