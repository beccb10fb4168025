//! Fitting the null model: covariates, large single-SNP effects and a polygenic term.
//!
//! Tests of interaction take all of it as a nuisance. Tests that include main effects, and the
//! models, get the same without the single SNPs, since those are part of what they look for.

mod fitter;
mod kinship;
pub(crate) mod setting;

use interloci_core::sort::Sort;
use std::sync::Arc;

pub(super) use fitter::Fitter;
use interloci_core::model::{Response, SnpStats, TestedResponse};
use interloci_core::stats::LnP;
pub(crate) use kinship::MIN_MARKERS;
use setting::{Adjustment, FitSettings};

use super::inflation::Inflation;
use crate::Result;
use crate::options::PairTest;

/// A trait's null model in one cohort, with every variant counted and tested alone against it.
pub(crate) struct NullModel {
    /// The response with the covariates alone.
    pub unadjusted: Arc<Response>,
    /// The response of the tests that include main effects.
    pub with_main_effects: TestedResponse,
    /// The response of the tests of interaction.
    pub conditioned: TestedResponse,
    pub singles: Arc<Vec<SnpStats>>,
    /// The fitter and what it fitted; none under `--adjust none` or the published rules.
    pub fitter: Option<(Fitter, Adjustment)>,
}

impl NullModel {
    /// Adds to a response that has only the covariates whatever else the trait needs.
    pub async fn fit(setting: &FitSettings, unadjusted: Response) -> Result<Self> {
        let unadjusted = Arc::new(unadjusted);
        let singles = setting.single_snps(&unadjusted).await?;
        if !setting.fits_null_model {
            let conditioned = TestedResponse { response: unadjusted.clone(), unranked: None };
            let with_main_effects = conditioned.clone();
            return Ok(Self { unadjusted, with_main_effects, conditioned, singles, fitter: None });
        }
        let mut fitter = Fitter::new(setting.clone(), unadjusted.clone(), &singles).await?;
        let first = fitter.fit(&[], true).await?;
        let adjusted = if first.is_unadjusted {
            singles.clone()
        } else {
            setting.single_snps(&first.tested.response).await?
        };
        let conditioned = fitter.condition(&first, &adjusted).await?;

        let lambda = |singles: &[SnpStats]| {
            let mut ln_p: Vec<_> =
                fitter.candidates.iter().map(|&at| singles[at as usize].score.ln_p).collect();
            ln_p.order_by(LnP::total_cmp);
            Some(Inflation::of(&ln_p, ln_p.len())?.lambda)
        };
        let last = conditioned.as_ref().unwrap_or(&first);
        let lambdas = || Some([lambda(&singles)?, lambda(&adjusted)?]);
        let name = |&at: &u32| setting.study.variant(at).id.to_string();
        let facts = Adjustment {
            markers: fitter.markers() as u32,
            polygenic: first.shares,
            conditioned: fitter.selected.iter().map(name).collect(),
            remaining_polygenic: conditioned.as_ref().and_then(|fit| fit.shares),
            components: fitter.fixed_components() as u32,
            clipped: fitter.only_clips,
            unequal_variance: last.has_unequal_variance,
            lambda: (!first.is_unadjusted).then(lambdas).flatten(),
        };
        let (with_main_effects, conditioned) = (first.tested.clone(), last.tested.clone());
        let fitter = Some((fitter, facts));
        Ok(Self { unadjusted, with_main_effects, conditioned, singles: adjusted, fitter })
    }

    /// The response of the tests that include main effects.
    pub fn response(&self) -> &Arc<Response> {
        &self.with_main_effects.response
    }

    pub fn response_for(&self, test: PairTest) -> &Arc<Response> {
        if test.is_of_interaction() { &self.conditioned.response } else { self.response() }
    }

    /// A variant's own p-value.
    pub fn ln_p(&self, variant: u32) -> LnP {
        self.singles[variant as usize].score.ln_p
    }

    pub fn sort_by_p(&self, variants: &mut [u32]) {
        variants.order_by(|&a, &b| self.ln_p(a).total_cmp(&self.ln_p(b)));
    }

    pub fn facts(&self) -> Option<Adjustment> {
        self.fitter.as_ref().map(|(_, facts)| facts.clone())
    }
}
