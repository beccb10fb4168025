//! The files of a report, and the writing of each.

use std::io::{self, BufWriter, Write};

use interloci_core::qc::Preparation;
use interloci_core::simulate::OutputFormat;
use interloci_formats::StudyFile;

use self::ReportFile::*;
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
    /// The LD of nearby variants.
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
    /// The whole report as JSON.
    Json,
    /// The report as a web page.
    Html,
}

impl ReportFile {
    /// Every kind of file but the study's own files.
    pub const RESULTS: [Self; 16] = [
        Pairs,
        Singles,
        Patterns,
        Truth,
        Ld,
        Removed,
        Components,
        Relationships,
        Snps,
        Rules,
        Predictions,
        Power,
        Comparisons,
        Replicates,
        Json,
        Html,
    ];

    /// Text near the start of the file that shows that interloci wrote it. A format that other
    /// programs also write has none.
    pub fn signature(self) -> Option<&'static str> {
        Some(match self {
            Pairs => "snp1\tchr1\tpos1\tallele1\tother1\tmaf1\t",
            Singles => "\tlog10p\tset_aside\t",
            Patterns => "pattern\tclass\tclass_name\t",
            Truth => "snp\tcause\n",
            Ld => "snp1\tchr1\tpos1\tsnp2\tchr2\tpos2\tn\tr2\tdprime\n",
            Removed => "filter\tkind\tfid\tid\tchr\tpos\n",
            Snps => "snp\tchr\tpos\timportance\tselected",
            Rules => "rule\tcondition\tweight\tsupport\t",
            Predictions => "FID\tIID\tprediction",
            Power => "scenario\tsnps\tsamples\tmethod\treplicates\t",
            Comparisons => "scenario\tsnps\tsamples\tmethod1\t",
            Replicates => "scenario\tsnps\tsamples\tmethod\tseed\t",
            Json => ",\"programVersion\":\"",
            Html => "<title>interloci: ",
            Study(_) | Components | Relationships => return None,
        })
    }

    /// The files that a request's report has.
    pub fn of(request: &Request, filters: &FilterOptions) -> Vec<Self> {
        let mut files = match request {
            Request::Pair(_) => vec![Pairs, Patterns],
            Request::Demo(_) => vec![Pairs, Singles, Truth],
            Request::TwoLomb(_) | Request::Scan(_) => vec![Pairs, Singles],
            Request::Ld(_) => vec![Ld],
            Request::Cart(_) | Request::C50(_) | Request::Logic(_) => {
                vec![Snps, Rules, Predictions]
            }
            Request::Forest(_) | Request::Mdr(_) => vec![Snps],
            Request::Apply(_) => vec![Rules, Predictions],
            Request::Power(_) => vec![Power, Comparisons, Replicates],
            Request::Simulate(options) => {
                let study: &[_] = match options.format {
                    OutputFormat::Plink => &StudyFile::PLINK,
                    OutputFormat::Vcf => &[StudyFile::Vcf, StudyFile::Trait],
                    OutputFormat::Mdr => &[StudyFile::Table],
                };
                study.iter().copied().map(Study).chain([Truth]).collect()
            }
            Request::Qc(options) => {
                let study = StudyFile::PLINK.map(Study).into_iter();
                study.chain(options.make_rel.then_some(Relationships)).collect()
            }
        };
        files.extend((filters.pcs > Some(0)).then_some(Components));
        let unfiltered = FilterOptions { pcs: filters.pcs, ..FilterOptions::default() };
        let removes = *filters != unfiltered || request.profile().marginal_filter.is_some();
        files.extend(removes.then_some(Removed));
        files.extend([Json, Html]);
        files
    }

    /// What follows the prefix and a dot in the file's name.
    pub fn suffix(self) -> &'static str {
        match self {
            Pairs => "pairs.tsv",
            Singles => "single.tsv",
            Patterns => "patterns.tsv",
            Truth => "truth.tsv",
            Ld => "ld.tsv",
            Study(file) => file.suffix(),
            Removed => "removed.tsv",
            Components => "pcs.tsv",
            Relationships => "rel",
            Snps => "snps.tsv",
            Rules => "rules.tsv",
            Predictions => "predictions.tsv",
            Power => "power.tsv",
            Comparisons => "comparisons.tsv",
            Replicates => "replicates.tsv",
            Json => "json",
            Html => "html",
        }
    }
}

impl Report {
    /// The files that this report has.
    pub fn files(&self) -> Vec<ReportFile> {
        ReportFile::of(&self.options, &self.preparation.input_options.filters)
    }

    /// Writes one of the report's [`files`](Self::files).
    ///
    /// # Errors
    /// Fails if `out` does, or if the report has no such file.
    pub fn write(&self, file: ReportFile, out: impl Write) -> io::Result<()> {
        let (out, study) = (&mut BufWriter::with_capacity(1 << 16, out), &*self.study);
        let Preparation { components, relationships, genes, .. } = &*self.preparation;
        let absent = || io::Error::other(format!("this report has no {}", file.suffix()));
        let fit = || self.fit().ok_or_else(absent);
        match (file, &self.results) {
            (Pairs, Results::Pairs(findings)) => {
                tables::pairs(findings, &self.options, genes.is_some(), out)?
            }
            (Patterns, Results::Pairs(findings)) => tables::patterns(&findings.patterns, out)?,
            (Singles, Results::Pairs(findings)) => {
                tables::singles(&findings.singles, study, genes.as_ref(), out)?
            }
            (Ld, Results::Ld(ld)) => study_tables::ld(&ld.pairs, study, out)?,
            (Truth, _) => tables::truth(self.truth.as_deref().ok_or_else(absent)?, out)?,
            (Snps, Results::Model(findings)) => model_tables::snps(findings, out)?,
            (Rules, _) => model_tables::rules(fit()?, out)?,
            (Predictions, _) => model_tables::predictions(fit()?, study, out)?,
            (Power, Results::Power(power)) => power_tables::rows(power, out)?,
            (Comparisons, Results::Power(power)) => power_tables::comparisons(power, out)?,
            (Replicates, Results::Power(power)) => power_tables::replicates(power, out)?,
            (Study(file), _) => file.write(study, &mut *out)?,
            (Removed, _) => study_tables::removed(&self.preparation, out)?,
            (Components, _) => {
                study_tables::components(components.as_ref().ok_or_else(absent)?, study, out)?
            }
            (Relationships, _) => {
                study_tables::relationships(relationships.as_ref().ok_or_else(absent)?, out)?
            }
            (Json, _) => {
                serde_json::to_writer(&mut *out, self)?;
                writeln!(out)?;
            }
            (Html, _) => out.write_all(page::write(self).as_bytes())?,
            _ => return Err(absent()),
        }
        out.flush()
    }
}
