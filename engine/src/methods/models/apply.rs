//! `apply`: an earlier model, in another cohort.

use std::sync::Arc;

use interloci_core::learn::Target;
use interloci_core::stats::Statistic;
use interloci_core::study::Study;
use interloci_core::work::Planner;
use serde::Serialize;

use super::describe::Targets;
use super::{FittedModel, Link, ModelRule};
use crate::methods::Adjustment;
use crate::methods::null_model::NullModel;
use crate::methods::null_model::setting::FitSettings;
use crate::options::{PairOptions, Transform};
use crate::{Error, Result};

/// The results of `apply`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify), tsify(missing_as_null))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Applied {
    /// The model, with what its rules show in this cohort.
    pub fit: FittedModel,
    /// The number of samples that have a trait to compare with.
    pub compared: u32,
    /// The share of cases and controls classed correctly.
    pub accuracy: Option<f64>,
    /// The squared correlation of the prediction with the trait.
    pub r2: Option<f64>,
    /// What the rules' tests were adjusted for, beyond the covariates.
    pub adjustment: Option<Adjustment>,
}

pub(crate) async fn run(
    fit: Option<FittedModel>,
    study: Arc<Study>,
    options: PairOptions,
    planner: Planner,
) -> Result<Applied> {
    let mut fit = fit.ok_or(Error::Usage("apply needs a fitted model".into()))?;
    let (mut targets, mut adjustment) = (Targets::unadjusted(&study), None);
    if study.check_trait().is_ok() {
        let setting =
            FitSettings::new(study.clone(), planner, &options, Statistic::Smaller, Transform::Rank);
        let model = NullModel::fit(&setting, setting.response()?).await?;
        (targets, adjustment) = (Targets::of(&study, &model), model.facts());
    }
    let (study, target) = (&*study, Target::of(&study));
    let described = |rule: ModelRule| ModelRule::of(rule.when, rule.weight, study, &targets);
    fit.rules = fit.rules.into_iter().map(described).collect();
    let (predictions, size) = (fit.predict(study).1, target.members.len() as f64);
    let mean = |value: &dyn Fn(f64, f64) -> f64| {
        let of_sample = |&at: &u32| value(predictions[at as usize], target.value(at));
        target.members.iter().map(of_sample).sum::<f64>() / size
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
            .then(|| mean(&|guess, value| f64::from((guess > 0.5) == (value > 0.5)))),
        r2: (variances > 1e-24).then(|| covariance * covariance / variances),
        fit,
    })
}
