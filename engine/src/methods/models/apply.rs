//! `apply`: an earlier model, in another cohort.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::describe::Targets;
use super::{FittedModel, Link, ModelRule};
use crate::formats::selections::Named;
use crate::formats::{Files, Limits, quoted, read_text};
use crate::learn::target::Target;
use crate::methods::focus::Finder;
use crate::methods::null_model::{NullModel, Setting};
use crate::methods::{Adjustment, Unmatched};
use crate::options::{InputOptions, PairOptions, Transform};
use crate::report::FORMAT_VERSION;
use crate::stats::Statistic;
use crate::study::Study;
use crate::work::Planner;
use crate::{Error, Result};

/// The results of `apply`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify), tsify(missing_as_null))]
#[serde(rename_all = "camelCase")]
pub struct Applied {
    /// The model, with what its rules show in this cohort.
    pub fit: FittedModel,
    /// The samples that have a trait to compare with.
    pub compared: u32,
    /// For cases and controls, the share that is classed rightly.
    pub accuracy: Option<f64>,
    /// The squared correlation of the prediction with the trait.
    pub r2: Option<f64>,
    /// What the rules' tests were adjusted for, beyond the covariates.
    pub adjustment: Option<Adjustment>,
}

/// The model of a report, with its SNPs found in `study`.
pub(crate) fn read(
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
    let stored: Stored = serde_json::from_str(&read_text(files, file, Limits::REPORT, input)?)
        .map_err(|cause| fault(format!("this is no report of interloci: {cause}")))?;
    if stored.format_version > FORMAT_VERSION {
        return Err(fault("a later version of interloci wrote it".into()));
    }
    let mut fit = stored
        .fit
        .ok_or_else(|| fault("it holds no model to apply; cart, c50 and logic write one".into()))?;
    let finder = Finder::new(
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
            return Err(fault(format!("the model needs {}, which {why}", quoted(&genotype.snp))));
        };
        genotype.place = (variant, (place == Some(1)) == counted.is_some());
    }
    Ok(fit)
}

pub(crate) async fn run(
    mut fit: FittedModel,
    study: Arc<Study>,
    options: &PairOptions,
    planner: Planner,
) -> Result<Applied> {
    let (mut targets, mut adjustment) = (Targets::unadjusted(&study), None);
    if study.check_trait().is_ok() {
        let setting =
            Setting::new(study.clone(), planner, options, Statistic::Smaller, Transform::Rank);
        let model =
            NullModel::fit(&setting, setting.response(&options.adjustment.condition)?).await?;
        (targets, adjustment) = (Targets::of(&study, &model), model.facts());
    }
    let (study, target) = (&*study, Target::of(&study));
    let described = |rule: ModelRule| ModelRule::of(rule.when, rule.weight, study, &targets);
    fit.rules = fit.rules.into_iter().map(described).collect();
    let (predictions, size) = (fit.predict(study).1, target.members.len() as f64);
    let mean = |value: &dyn Fn(f64, f64) -> f64| {
        target
            .members
            .iter()
            .map(|&sample| value(predictions[sample as usize], target.value(sample)))
            .sum::<f64>()
            / size
    };
    let (guessed, seen) = (mean(&|guess, _| guess), mean(&|_, value| value));
    let covariance = mean(&|guess, value| (guess - guessed) * (value - seen));
    let variances = mean(&|guess, _| (guess - guessed) * (guess - guessed))
        * mean(&|_, value| (value - seen) * (value - seen));
    let is_of_classes = fit.link != Link::Identity
        || fit.rules.iter().all(|rule| (0.0..=1.0).contains(&rule.weight));
    Ok(Applied {
        adjustment,
        compared: size as u32,
        accuracy: (size > 0.0 && target.is_binary && is_of_classes)
            .then(|| mean(&|guess, value| f64::from(u8::from((guess > 0.5) == (value > 0.5))))),
        r2: (variances > 1e-24).then(|| covariance * covariance / variances),
        fit,
    })
}
