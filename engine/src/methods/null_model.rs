//! Fitting the null model: covariates, large single-SNP effects and a polygenic term.
//!
//! Tests of interaction take all of it as a nuisance. Tests that include main effects, and the
//! models, get the same without the single SNPs, since those are part of what they look for.

mod fitter;
mod kinship;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub(crate) use kinship::MIN_MARKERS;

use super::diagnostics::Inflation;
use super::focus::Finder;
use crate::model::census::{Census, Single};
use crate::model::checks::Tested;
use crate::model::regressors::{Regressors, genotype_columns};
use crate::model::response::{Model, Response};
use crate::options::{PairOptions, PairTest, Transform};
use crate::stats::Statistic;
use crate::study::{GenotypeSource, Study};
use crate::work::Planner;
use crate::{Error, Result};
pub(super) use fitter::Fitter;

pub(super) const STAGE: &str = "Fitting the null model";

/// What `--adjust auto` fitted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify), tsify(missing_as_null))]
#[serde(rename_all = "camelCase")]
pub struct Adjustment {
    /// The SNPs that ancestry and kinship were measured from; 0 if there were too few.
    pub markers: u32,
    /// The polygenic term, if the trait shows a sign of one.
    pub polygenic: Option<VarianceShares>,
    /// The SNPs with large effects that tests of interaction are conditioned on, the strongest first.
    pub conditioned: Vec<String>,
    /// The polygenic term that remains beside them.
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
    /// Of the additive effects of all SNPs, which follow the kinship matrix K.
    pub heritability: f64,
    /// Of what full sibs share beyond that, such as dominance or a litter.
    pub shared: f64,
}

/// A trait's null model in one cohort, with every variant counted and tested alone against it.
pub(crate) struct NullModel {
    /// With the covariates alone.
    pub unadjusted: Arc<Response>,
    /// For the tests that include main effects, and for those of interaction.
    pub with_main_effects: Tested,
    pub conditioned: Tested,
    pub singles: Arc<Vec<Single>>,
    /// Absent under `--adjust none` and the published rules.
    pub fitter: Option<(Fitter, Adjustment)>,
}

/// What every fit of one analysis shares.
#[derive(Clone)]
pub(crate) struct Setting {
    pub study: Arc<Study>,
    pub planner: Planner,
    pub rule: Statistic,
    pub transform: Transform,
    pub seed: u64,
    pub fits_null_model: bool,
}

impl Setting {
    pub fn new(
        study: Arc<Study>,
        planner: Planner,
        options: &PairOptions,
        rule: Statistic,
        transform: Transform,
    ) -> Self {
        Self {
            study,
            planner,
            rule,
            transform,
            seed: options.seed,
            fits_null_model: options.fits_null_model(),
        }
    }

    /// The trait with the covariates and the SNPs of `--condition` fitted.
    pub fn response(&self, condition: &[String]) -> Result<Response> {
        let (study, mut regressors) = (&*self.study, Regressors::of(&self.study)?);
        if !condition.is_empty() {
            let finder = Finder::with_background(study, condition.iter().map(String::as_str));
            let variants =
                condition.iter().map(|id| finder.only(id)).collect::<Result<Vec<_>, _>>();
            let variants =
                variants.map_err(|cause| Error::Study(format!("--condition: {cause}")))?;
            let columns = |variant| genotype_columns(study.genotypes.calls(variant), &study.cohort);
            regressors = regressors.with(variants.into_iter().flat_map(columns), &study.cohort);
        }
        Response::given(study, regressors, self.transform, self.seed)
    }

    /// Every variant counted and tested alone.
    async fn census(&self, response: &Arc<Response>) -> Result<Arc<Vec<Single>>> {
        let (variants, samples) =
            (self.study.genotypes.variants() as u32, self.study.samples.len());
        let is_table = matches!(response.model, Model::Table);
        let per_unit = (if is_table { 1 << 25 } else { 1 << 20 } / samples as u32).clamp(16, 4096);
        let visits = if is_table { 3.0 } else { 300.0 };
        let cost = f64::from(per_unit) * (1e4 + visits * samples as f64);
        let (costs, response, rule) =
            (vec![cost; variants.div_ceil(per_unit) as usize], response.clone(), self.rule);
        let unit = move |at: usize| {
            let first = at as u32 * per_unit;
            Census {
                response: response.clone(),
                variants: first..variants.min(first + per_unit),
                rule,
            }
        };
        let (planner, label) = match self.fits_null_model {
            true => (self.planner.in_steps(), STAGE),
            false => (self.planner.aside(), "Testing single SNPs"),
        };
        planner.run(label.into(), costs, unit).await.map(Arc::new)
    }
}

impl NullModel {
    /// Adds to a response that has only the covariates whatever else the trait needs.
    pub async fn fit(setting: &Setting, unadjusted: Response) -> Result<Self> {
        let unadjusted = Arc::new(unadjusted);
        let singles = setting.census(&unadjusted).await?;
        if !setting.fits_null_model {
            let plain = Tested { response: unadjusted.clone(), unranked: None };
            return Ok(Self {
                unadjusted,
                with_main_effects: plain.clone(),
                conditioned: plain,
                singles,
                fitter: None,
            });
        }
        let mut fitter = Fitter::new(setting.clone(), unadjusted.clone(), &singles).await?;
        let first = fitter.fit(&[], true).await?;
        let adjusted = if first.is_unadjusted {
            singles.clone()
        } else {
            setting.census(&first.tested.response).await?
        };
        let conditioned = fitter.condition(&first, &adjusted).await?;

        let lambda = |singles: &[Single]| {
            let mut ln_p: Vec<_> =
                fitter.candidates.iter().map(|&at| singles[at as usize].score.ln_p).collect();
            ln_p.sort_unstable_by(f64::total_cmp);
            Some(Inflation::of(&ln_p, ln_p.len())?.lambda)
        };
        let last = conditioned.as_ref().unwrap_or(&first);
        let facts = Adjustment {
            markers: fitter.markers() as u32,
            polygenic: first.shares,
            conditioned: fitter
                .selected
                .iter()
                .map(|&at| setting.study.variant(at).id.to_string())
                .collect(),
            remaining_polygenic: conditioned.as_ref().and_then(|fit| fit.shares),
            components: fitter.fixed_components() as u32,
            clipped: fitter.only_clips,
            unequal_variance: last.has_unequal_variance,
            lambda: (!first.is_unadjusted)
                .then(|| Some([lambda(&singles)?, lambda(&adjusted)?]))
                .flatten(),
        };
        let (with_main_effects, conditioned) = (first.tested.clone(), last.tested.clone());
        Ok(Self {
            unadjusted,
            with_main_effects,
            conditioned,
            singles: adjusted,
            fitter: Some((fitter, facts)),
        })
    }

    /// The response of the tests that include main effects.
    pub fn response(&self) -> &Arc<Response> {
        &self.with_main_effects.response
    }

    pub fn response_for(&self, test: PairTest) -> &Arc<Response> {
        if test.is_of_interaction() { &self.conditioned.response } else { self.response() }
    }

    pub fn facts(&self) -> Option<Adjustment> {
        self.fitter.as_ref().map(|(_, facts)| facts.clone())
    }
}
