//! Cases and controls from a measurement.

use interloci_core::model::{Response, TraitModel};
use interloci_core::sort::Sort;
use interloci_core::study::{Phenotype, Status, Study, Trait};

use crate::options::{SplitAt, Transform};
use crate::{Error, Result};

/// Splits a quantitative trait in two. With covariates, the median is that of the residuals.
pub fn split(study: &Study, split_at: SplitAt) -> Result<Study> {
    let (Trait::Quantitative(values), TraitModel::Linear { residuals, .. }) =
        (&study.phenotype.values, Response::of(study, Transform::None, 0)?.model)
    else {
        return Err(Error::Usage("--split-at needs a quantitative trait".into()));
    };
    let is_adjusted = split_at == SplitAt::Median && !study.phenotype.covariates.is_empty();
    let value = |sample: usize| {
        if is_adjusted { residuals.values[sample] } else { values[sample].unwrap_or(0.0) }
    };
    let cut = if let SplitAt::Value(cut) = split_at {
        cut
    } else {
        let mut all: Vec<_> = study.cohort.samples().map(value).collect();
        all.order_by(f64::total_cmp);
        all[(all.len() - 1) / 2]
    };
    let class = |sample| if value(sample) > cut { Status::Case } else { Status::Control };
    let status = |sample| study.cohort.status(sample).map(|_| class(sample));
    let limit = if is_adjusted { "the median residual".into() } else { cut.to_string() };
    let phenotype = Phenotype {
        values: Trait::Binary((0..values.len()).map(status).collect()),
        origin: format!("{}; cases lie above {}", study.phenotype.origin, limit),
        covariates: study.phenotype.covariates.clone(),
    };
    let study = study.clone().with_phenotype(phenotype)?;
    study.check_trait().and(Ok(study))
}
