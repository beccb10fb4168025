//! Choosing the null model's terms, and making a response of each choice.

use interloci_core::sort::Sort;
use std::sync::{Arc, OnceLock};

use interloci_core::model::{
    Components, EntryRule, Residuals, Response, SnpStats, Standardised, TestedResponse, Ties,
    TraitModel, clip, genotype_columns, product, variance,
};
use interloci_core::stats::LnP;
use interloci_core::stats::vectors::{add_scaled, inner};
use interloci_core::study::{Cohort, GenotypeSource, Trait};

use super::kinship::{Kinship, Resemblance};
use super::setting::{FitSettings, VarianceShares};
use crate::Result;
use crate::options::Transform;

/// A SNP is conditioned on if it is significant at this level, after Bonferroni's correction.
const SELECTION_LEVEL: f64 = 0.01;
const MAX_SELECTED: usize = 64;
/// The most rounds of seeking effects that others had hidden.
const SELECTION_ROUNDS: usize = 4;
/// A polygenic term with a smaller likelihood ratio is dropped.
const MIN_EVIDENCE: f64 = 1.0;

/// Fits null models of one trait in one cohort.
pub struct Fitter {
    setting: FitSettings,
    unadjusted: Arc<Response>,
    /// The variants that may be conditioned on, and those that may measure kinship.
    pub candidates: Vec<u32>,
    markers: Vec<u32>,
    kinship: Option<Kinship>,
    resemblance: Resemblance,
    components: OnceLock<Arc<Components>>,
    /// The components that are fitted as covariates of a case/control trait.
    fixed_components: Vec<Vec<f64>>,
    /// Whether a quantitative trait's outliers are only pulled in, though ranks were asked for.
    pub only_clips: bool,
    /// The share of the polygenic term that close relatives share, as last estimated.
    mix: f64,
    pub selected: Vec<u32>,
}

pub struct NullFit {
    pub tested: TestedResponse,
    pub shares: Option<VarianceShares>,
    pub has_unequal_variance: bool,
    /// Whether the model has only the covariates.
    pub is_unadjusted: bool,
    mix: f64,
}

impl Fitter {
    pub async fn new(
        setting: FitSettings,
        unadjusted: Arc<Response>,
        singles: &[SnpStats],
    ) -> Result<Self> {
        let study = &*setting.study;
        let is_usable = |&at: &u32| {
            let variant = study.variant(at);
            singles[at as usize].varies()
                && variant.position >= 0
                && study.chromosomes.is_analysed(&variant.chromosome)
        };
        let candidates: Vec<_> = (0..singles.len() as u32).filter(is_usable).collect();
        let is_marker = |&at: &u32| {
            let [one, other] = singles[at as usize].allele_counts().map(u64::from);
            // At least half of the samples have a call, and the rarer allele is at least 1% of those.
            study.kinship_variants().contains(&at)
                && one + other >= u64::from(unadjusted.cohort.size())
                && 100 * one.min(other) >= one + other
                && (!study.chromosomes.all_wanted
                    || study.chromosomes.is_autosome(&study.variant(at).chromosome))
        };
        let markers: Vec<_> = candidates.iter().copied().filter(is_marker).collect();
        let kinship =
            Kinship::new(&setting.planner, unadjusted.cohort.clone(), &markers, setting.seed);
        let only_clips = setting.transform == Transform::Rank
            && unadjusted.is_quantitative()
            && candidates.iter().all(|&at| has_two_large_classes(&singles[at as usize]));
        let mut fitter = Self {
            only_clips,
            setting,
            unadjusted,
            candidates,
            markers,
            kinship,
            resemblance: Resemblance::default(),
            components: OnceLock::new(),
            fixed_components: Vec::new(),
            mix: 0.0,
            selected: Vec::new(),
        };
        fitter.look_for_resemblance(&fitter.unadjusted.clone()).await?;
        Ok(fitter)
    }

    fn cohort(&self) -> &Arc<Cohort> {
        &self.unadjusted.cohort
    }

    /// The number of markers that kinship is measured from.
    pub fn markers(&self) -> usize {
        self.kinship.as_ref().map_or(0, |kinship| kinship.markers.variants.len())
    }

    pub fn fixed_components(&self) -> usize {
        self.fixed_components.len()
    }

    /// The components of ancestry, which are found when they are first needed.
    pub async fn components(&self) -> Result<Option<&Arc<Components>>> {
        if let (Some(kinship), None) = (&self.kinship, self.components.get()) {
            let markers = self.setting.study.along_genome(&self.markers);
            let found = self.setting.planner.remember(kinship.components(&markers)).await?;
            self.components.get_or_init(|| found.into());
        }
        Ok(self.components.get())
    }

    pub async fn component_columns(&self) -> Result<Vec<Vec<f64>>> {
        Ok(self.components().await?.map_or(Vec::new(), |all| all.columns()))
    }

    /// Tests whether samples with like genotypes have like residuals.
    async fn look_for_resemblance(&mut self, response: &Response) -> Result<()> {
        let Some(kinship) = self.kinship.as_ref().filter(|_| !self.resemblance.in_mean) else {
            return Ok(());
        };
        let mut residuals = Standardised::of(response);
        let found = kinship.resemblance(&residuals).await?;
        self.resemblance =
            Resemblance { in_variance: found.in_variance || self.resemblance.in_variance, ..found };
        // The variance of a status follows its mean, so ancestry must be in the logistic model itself.
        if found.in_mean && !response.is_quantitative() {
            let columns = self.component_columns().await?;
            let entry = EntryRule { p: 0.001, max_terms: self.max_terms() };
            let chosen = residuals.select(0..columns.len(), |at| vec![columns[at].clone()], entry);
            self.fixed_components = chosen.into_iter().map(|at| columns[at].clone()).collect();
        }
        Ok(())
    }

    /// The number of terms that the samples can bear: one for every ten of the smaller class.
    fn max_terms(&self) -> usize {
        let [controls, cases] = self.cohort().sizes();
        let smaller =
            if self.unadjusted.is_quantitative() { controls / 2 } else { controls.min(cases) };
        (smaller as usize / 10).min(MAX_SELECTED)
    }

    fn columns(&self, variant: u32) -> Vec<Vec<f64>> {
        genotype_columns(self.setting.study.genotypes.calls(variant), self.cohort()).into()
    }

    /// The model with the SNPs that have large effects, if there are any, by forward selection.
    pub async fn condition(
        &mut self,
        first: &NullFit,
        singles: &Arc<Vec<SnpStats>>,
    ) -> Result<Option<NullFit>> {
        let (mut latest, mut singles): (Option<NullFit>, _) = (None, singles.clone());
        self.mix = first.mix;
        for round in 1..=SELECTION_ROUNDS {
            let more = self.select(&latest.as_ref().unwrap_or(first).tested.response, &singles);
            if more.is_empty() {
                break;
            }
            self.selected.extend(more);
            let mut fit = self.fit(&self.selected, false).await?;
            // Large effects can hide a polygenic background.
            if round == 1 && !self.resemblance.in_mean {
                self.look_for_resemblance(&fit.tested.response).await?;
                fit = self.fit(&self.selected, false).await?;
            }
            if round < SELECTION_ROUNDS {
                singles = self.setting.single_snps(&fit.tested.response).await?;
            }
            latest = Some(fit);
        }
        if latest.is_some() && self.resemblance.in_mean {
            let last = self.fit(&self.selected, true).await?;
            (self.mix, latest) = (last.mix, Some(last));
        }
        Ok(latest)
    }

    /// The significant SNPs that add to those which are selected already.
    fn select(&self, response: &Response, singles: &[SnpStats]) -> Vec<u32> {
        let study = &self.setting.study;
        let tested = study.kinship_variants().len().max(study.variants.len());
        let p = SELECTION_LEVEL / tested.min(self.candidates.len()) as f64;
        let ln_p = |&variant: &u32| singles[variant as usize].score.ln_p;
        let mut significant: Vec<_> =
            self.candidates.iter().copied().filter(|at| ln_p(at) <= LnP::of(p)).collect();
        if significant.is_empty() {
            return significant;
        }
        significant.order_by(|a, b| ln_p(a).total_cmp(&ln_p(b)));
        // Each costs a pass over the samples, and the next round can find what this one leaves.
        significant.truncate((4_000_000 / self.cohort().size() as usize).max(100));
        let mut residuals = Standardised::of(response);
        residuals.add(self.selected.iter().flat_map(|&variant| self.columns(variant)));
        let entry =
            EntryRule { p, max_terms: self.max_terms().saturating_sub(self.selected.len()) };
        residuals.select(significant, |variant| self.columns(variant), entry)
    }

    /// Fits the model with these SNPs. Unless `estimates_mix`, the last estimate of the mix stands.
    pub async fn fit(&self, selected: &[u32], estimates_mix: bool) -> Result<NullFit> {
        let mix = (!estimates_mix).then_some(self.mix);
        match &self.unadjusted.model {
            TraitModel::Linear { residuals, raw } => {
                let own_scale = raw.as_ref().map_or(residuals, |raw| &raw.residuals);
                self.fit_measurement(own_scale.clone(), selected, mix).await
            }
            TraitModel::Table | TraitModel::Logistic { .. } => self.fit_status(selected, mix).await,
        }
    }

    /// The conditioned model of a quantitative trait's ranks.
    pub async fn fit_ranks(&self) -> Result<Option<Response>> {
        let Trait::Quantitative(values) = &self.setting.study.phenotype.values else {
            return Ok(None);
        };
        let mut ranks: Vec<_> = values.iter().map(|value| value.unwrap_or(0.0)).collect();
        self.ties().normalise(&mut ranks, self.cohort().samples(), &Default::default());
        let residuals = Residuals::of_linear_fit(ranks, self.cohort(), &self.unadjusted.regressors);
        let fit = self.fit_measurement(residuals, &self.selected, Some(self.mix)).await?;
        Ok(Some(Arc::unwrap_or_clone(fit.tested.response)))
    }

    fn ties(&self) -> Ties {
        Ties::new(self.setting.study.samples.len(), self.setting.seed)
    }

    /// Takes a polygenic term out of residuals, if they have one, and gives its shares and its mix.
    async fn decorrelate(
        &self,
        residuals: &mut Standardised,
        mix: Option<f64>,
    ) -> Result<(Option<VarianceShares>, f64)> {
        let Some(kinship) = self.kinship.as_ref().filter(|_| self.resemblance.in_mean) else {
            return Ok((None, 0.0));
        };
        let fit = async {
            match mix {
                Some(mix) => Ok((kinship.fit(residuals, mix).await?, mix)),
                None => kinship.fit_with_mix(residuals).await,
            }
        };
        let (fit, mix) = self.setting.planner.remember(fit).await?;
        if fit.evidence < MIN_EVIDENCE {
            return Ok((None, 0.0));
        }
        residuals.values = fit.decorrelated;
        let (heritability, shared) = (fit.share * (1.0 - mix), fit.share * mix);
        Ok((Some(VarianceShares { heritability, shared }), mix))
    }

    /// Fits a quantitative trait, of which the covariates leave `residuals`.
    async fn fit_measurement(
        &self,
        residuals: Residuals,
        selected: &[u32],
        mix: Option<f64>,
    ) -> Result<NullFit> {
        let Response { cohort, regressors, .. } = &*self.unadjusted;
        let is_ranked = self.setting.transform == Transform::Rank;
        let response = |residuals| Response {
            cohort: cohort.clone(),
            regressors: regressors.clone(),
            model: TraitModel::Linear { residuals, raw: None },
        };
        let of_values =
            |values| Arc::new(response(Residuals::new(values, Vec::new(), cohort, regressors)));
        let (mut values, mut shares, mut found_mix) = (residuals.values.clone(), None, 0.0);
        if self.resemblance.in_mean || !selected.is_empty() {
            let mut left = Standardised::of(&response(residuals));
            left.add(selected.iter().flat_map(|&variant| self.columns(variant)));
            if is_ranked {
                left.tame();
            }
            (shares, found_mix) = self.decorrelate(&mut left, mix).await?;
            if shares.is_some() || !selected.is_empty() {
                values = left.values;
            }
        }
        let has_genetics = shares.is_some() || !selected.is_empty();
        let is_adjusted = has_genetics || self.unadjusted.has_covariates();
        let unranked =
            (is_ranked && is_adjusted && self.has_many_ties()).then(|| of_values(values.clone()));

        let has_structure = self.resemblance.in_mean || self.resemblance.in_variance;
        let components = if has_structure { self.component_columns().await? } else { Vec::new() };
        let ties = self.ties();
        let rank = |values: &mut [f64]| {
            if self.only_clips {
                clip(values, cohort.size() as usize);
            } else if is_ranked {
                ties.normalise(values, cohort.samples(), regressors);
            }
        };
        rank(&mut values);
        let columns: Vec<_> = regressors.columns.iter().chain(&components).collect();
        let has_unequal_variance = variance::equalise(&mut values, cohort, &columns);
        if has_unequal_variance {
            rank(&mut values);
        }
        Ok(NullFit {
            tested: TestedResponse { response: of_values(values), unranked },
            shares,
            has_unequal_variance,
            is_unadjusted: !has_genetics && !has_unequal_variance && !self.only_clips,
            mix: found_mix,
        })
    }

    /// Whether two samples have the same value more than one time in twenty. Whatever is subtracted
    /// from such a trait decides the ranks within each tie.
    fn has_many_ties(&self) -> bool {
        let all: Vec<_> = self.setting.study.phenotype.values.numbers().collect();
        let mut values: Vec<_> = self.cohort().samples().filter_map(|sample| all[sample]).collect();
        values.order_by(f64::total_cmp);
        let pairs = |count: usize| count as f64 * (count as f64 - 1.0);
        20.0 * values.chunk_by(|a, b| a == b).map(|alike| pairs(alike.len())).sum::<f64>()
            > pairs(values.len())
    }

    async fn fit_status(&self, selected: &[u32], mix: Option<f64>) -> Result<NullFit> {
        let (cohort, mut response) = (self.cohort(), self.unadjusted.clone());
        let with = |more: Vec<Vec<f64>>| {
            let more = self.fixed_components.iter().cloned().chain(more);
            Response::logistic(cohort.clone(), self.unadjusted.regressors.with(more, cohort).into())
        };
        let columns: Vec<_> = selected.iter().flat_map(|&variant| self.columns(variant)).collect();
        if !selected.is_empty() {
            // The SNPs' effects become one column, so that the refit of a pair stays cheap.
            let (whole, mut score) = (with(columns.clone()), vec![0.0; 64 * cohort.words()]);
            if let TraitModel::Logistic { null, .. } = &whole.model {
                let own =
                    null.slopes.iter().zip(&whole.regressors.columns).rev().take(columns.len());
                own.for_each(|(&slope, column)| add_scaled(&mut score, slope, column));
            }
            response = with(vec![score]).into();
        } else if !self.fixed_components.is_empty() {
            response = with(Vec::new()).into();
        }
        let (mut shares, mut found_mix) = (None, 0.0);
        if self.resemblance.in_mean {
            let mut left = Standardised::of(&response);
            left.add(columns);
            (shares, found_mix) = self.decorrelate(&mut left, mix).await?;
            if shares.is_some() {
                let logistic = match response.model {
                    TraitModel::Table => with(Vec::new()),
                    _ => Arc::unwrap_or_clone(response),
                };
                response = decorrelated(logistic, product(&left.values, &left.basis.roots)).into();
            }
        }
        let is_unadjusted = Arc::ptr_eq(&response, &self.unadjusted);
        let tested = TestedResponse { response, unranked: None };
        Ok(NullFit { tested, shares, has_unequal_variance: false, is_unadjusted, mix: found_mix })
    }
}

/// Whether a SNP is like those of a large cross of two lines. If all are, no pair has a rare cell,
/// and skew cancels out of each test. Ranks would then only hide interactions that lie in a tail.
fn has_two_large_classes(single: &SnpStats) -> bool {
    let mut sizes = single.genotypes();
    sizes.order_by(Ord::cmp);
    sizes[0] == 0 && sizes[1] >= 400 && 2 * sizes[1] >= sizes[2]
}

/// A logistic response with these decorrelated residuals, scaled to the size of its own.
fn decorrelated(mut response: Response, mut values: Vec<f64>) -> Response {
    if let TraitModel::Logistic { residuals, decorrelated, .. } = &mut response.model {
        let scale =
            libm::sqrt(inner(&residuals.values, &residuals.values) / inner(&values, &values));
        values.iter_mut().for_each(|value| *value *= scale);
        let weights = residuals.weights.clone();
        *decorrelated =
            Some(Residuals::new(values, weights, &response.cohort, &response.regressors).into());
    }
    response
}
