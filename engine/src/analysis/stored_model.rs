//! The model in an earlier report, for `apply`.

use interloci_core::study::Study;
use interloci_core::text::quoted;
use interloci_formats::selections::Named;
use interloci_formats::{FileLimits, Files, read_text};
use serde::Deserialize;

use crate::methods::Unmatched;
use crate::methods::finder::VariantFinder;
use crate::methods::models::FittedModel;
use crate::options::InputOptions;
use crate::report::FORMAT_VERSION;
use crate::{Error, Result};

/// The model of a report, with its SNPs found in `study`.
#[inline(never)]
pub fn read(
    (files, input): (&dyn Files, &InputOptions),
    file: &str,
    study: &Study,
) -> Result<FittedModel> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Stored {
        format_version: u32,
        fit: Option<FittedModel>,
    }
    let fault = |cause: String| Error::format(file, cause);
    let stored: Stored = serde_json::from_str(&read_text(files, file, FileLimits::REPORT, input)?)
        .map_err(|cause| fault(format!("this is no report of interloci: {cause}")))?;
    if stored.format_version > FORMAT_VERSION {
        return Err(fault("a later version of interloci wrote it".into()));
    }
    let fit = stored
        .fit
        .ok_or_else(|| fault("it holds no model to apply; cart, c50 and logic write one".into()))?;
    located(fit, study).map_err(fault)
}

/// The model with its SNPs found in `study`, or why one of them is not there.
pub fn located(mut fit: FittedModel, study: &Study) -> Result<FittedModel, String> {
    let finder = VariantFinder::new(
        study,
        fit.rules.iter().flat_map(|rule| rule.when.genotypes()).map(|one| &*one.snp),
    );
    for genotype in fit.rules.iter_mut().flat_map(|rule| rule.when.genotypes_mut()) {
        let [counted, other] =
            genotype.alleles.clone().map(|allele| Some(allele).filter(|allele| allele != "."));
        let mut unmatched = Unmatched::default();
        let mut find = |id: String| {
            finder.find(
                &Named {
                    id,
                    counted: counted.clone().or(other.clone()),
                    other: other.clone().filter(|_| counted.is_some()),
                },
                &mut unmatched,
            )
        };
        let Some((variant, place)) = find(genotype.snp.clone())
            .or_else(|| find(format!("{}@{}", genotype.snp, genotype.pos)))
        else {
            let why = match (&unmatched.other_alleles[..], &unmatched.ambiguous[..]) {
                ([_, ..], _) => format!(
                    "has other alleles than {} in the study",
                    genotype.alleles.join(" and ")
                ),
                (_, [_, ..]) => "is in the study more than once".into(),
                _ => "is not in the study".into(),
            };
            return Err(format!("the model needs {}, which {why}", quoted(&genotype.snp)));
        };
        genotype.place = (variant, (place == Some(1)) == counted.is_some());
    }
    Ok(fit)
}
