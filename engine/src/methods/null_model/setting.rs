//! What every fit of a null model is given, and what is reported of it.

use std::sync::Arc;

use interloci_core::model::{
    Regressors, Response, SingleSnpScan, SnpStats, TraitModel, genotype_columns,
};
use interloci_core::stats::Statistic;
use interloci_core::study::{GenotypeSource, Study};
use interloci_core::work::Planner;
use serde::{Deserialize, Serialize};

use crate::methods::finder::VariantFinder;
use crate::options::{PairOptions, Transform};
use crate::{Error, Result};

pub const STAGE: &str = "Fitting the null model";

/// What `--adjust auto` fitted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify), tsify(missing_as_null))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Adjustment {
    /// The SNPs that ancestry and kinship were measured from; 0 if there were too few.
    pub markers: u32,
    /// The polygenic term, if the trait shows a sign of one.
    pub polygenic: Option<VarianceShares>,
    /// The SNPs with large effects that tests of interaction are conditioned on, the strongest first.
    pub conditioned: Vec<String>,
    /// The polygenic term that remains beside the conditioned SNPs.
    pub remaining_polygenic: Option<VarianceShares>,
    /// The number of principal components that the share of cases follows.
    pub components: u32,
    /// Whether the trait's variance differs with a covariate or with ancestry, and was equalised.
    pub unequal_variance: bool,
    /// Whether the residuals were clipped instead of ranked, as they are in a large cross of two lines.
    pub clipped: bool,
    /// λ of the single SNPs with the covariates alone, and under the null model.
    pub lambda: Option<[f64; 2]>,
}

/// Shares of the variance that the fixed effects leave. For cases and controls they are on the
/// observed scale, not on that of liability.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct VarianceShares {
    /// The share of all SNPs' additive effects, which follow the kinship matrix K.
    pub heritability: f64,
    /// The further share that full sibs have in common, such as dominance or a litter.
    pub shared: f64,
}

/// What every fit of one analysis shares.
#[derive(Clone)]
pub struct FitSettings {
    pub study: Arc<Study>,
    pub planner: Planner,
    pub statistic: Statistic,
    pub transform: Transform,
    pub seed: u64,
    pub fits_null_model: bool,
    condition: Vec<String>,
}

impl FitSettings {
    pub fn new(
        study: Arc<Study>,
        planner: Planner,
        options: &PairOptions,
        statistic: Statistic,
        transform: Transform,
    ) -> Self {
        let (seed, fits_null_model) = (options.seed, options.fits_null_model());
        let condition = options.adjustment.condition.clone();
        Self { study, planner, statistic, transform, seed, fits_null_model, condition }
    }

    /// The trait with the covariates and the SNPs of `--condition` fitted.
    pub fn response(&self) -> Result<Response> {
        let (study, mut regressors) = (&*self.study, Regressors::of(&self.study)?);
        if !self.condition.is_empty() {
            let ids = self.condition.iter().map(String::as_str);
            let finder = VariantFinder::with_background(study, ids.clone());
            let variants: Result<Vec<_>, _> = ids.map(|id| finder.only(id)).collect();
            let variants =
                variants.map_err(|cause| Error::Study(format!("--condition: {cause}")))?;
            let columns = |variant| genotype_columns(study.genotypes.calls(variant), &study.cohort);
            regressors = regressors.with(variants.into_iter().flat_map(columns), &study.cohort);
        }
        Response::given(study, regressors, self.transform, self.seed)
    }

    /// Every variant counted and tested alone.
    pub async fn single_snps(&self, response: &Arc<Response>) -> Result<Arc<Vec<SnpStats>>> {
        let variants = self.study.genotypes.variants() as u32;
        let samples = self.study.samples.len();
        let is_table = matches!(response.model, TraitModel::Table);
        let per_unit = (if is_table { 1 << 25 } else { 1 << 20 } / samples as u32).clamp(16, 4096);
        let visits = if is_table { 3.0 } else { 300.0 };
        let cost = f64::from(per_unit) * (1e4 + visits * samples as f64);
        let costs = vec![cost; variants.div_ceil(per_unit) as usize];
        let (response, statistic) = (response.clone(), self.statistic);
        let unit = move |at: usize| {
            let first = at as u32 * per_unit;
            let variants = first..variants.min(first + per_unit);
            SingleSnpScan { response: response.clone(), variants, statistic }
        };
        let (planner, label) = match self.fits_null_model {
            true => (self.planner.in_steps(), STAGE),
            false => (self.planner.auxiliary(), "Testing single SNPs"),
        };
        planner.run(label.into(), costs, unit).await.map(Arc::new)
    }
}
