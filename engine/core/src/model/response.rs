//! The trait as the tests see it: with its null model taken out, and rank-normalised.

use crate::sort::Sort;
use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use super::regressors::Regressors;
use crate::Result;
use crate::error::bail;
use crate::options::{PairTest, Transform};
use crate::random::{self, Purpose};
use crate::stats::terms::CONSTANT;
use crate::stats::{Logistic, Predictor, Sums, chances, rank_normalise};
use crate::study::{Cohort, Study, Trait, set_bits};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Response {
    pub cohort: Arc<Cohort>,
    pub regressors: Arc<Regressors>,
    pub model: TraitModel,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum TraitModel {
    /// Cases and controls without covariates: a pair's table says everything.
    Table,
    /// Cases and controls, with the fit of the covariates alone. Under a polygenic term,
    /// `decorrelated` has the same residuals with the resemblance of relatives taken out.
    Logistic { residuals: Residuals, null: Predictor, decorrelated: Option<Box<Residuals>> },
    /// A quantitative trait, less its null model's fit. `raw` is there if it was rank-normalised
    /// while it still had the SNPs' main effects in it.
    Linear { residuals: Residuals, raw: Option<Arc<Raw>> },
}

/// A value and a weight for each sample, and their sums over the cohort.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Residuals {
    pub values: Vec<f64>,
    /// Each sample's weight; empty if all are 1.
    pub weights: Vec<f64>,
    /// The sums, with the whole cohort in cell 0.
    pub totals: Sums,
}

/// A quantitative trait before its ranks were taken.
#[derive(Debug, Serialize, Deserialize)]
pub struct Raw {
    pub residuals: Residuals,
    pub ties: Ties,
}

/// Each sample's place among those that it ties with. It is random, since in the order of the
/// input a trait with many ties would seem to follow whatever else follows that order.
#[derive(Debug, Serialize, Deserialize)]
pub struct Ties(Vec<u32>);

impl Residuals {
    /// Sums residuals. Values outside the cohort become 0, which weights there must be already.
    pub fn new(
        mut values: Vec<f64>,
        weights: Vec<f64>,
        cohort: &Cohort,
        regressors: &Regressors,
    ) -> Self {
        /// The words of 64 samples that are summed at once.
        const BLOCK: usize = 8;
        values.resize(64 * cohort.words(), 0.0);
        let mut totals = Sums::new(regressors.columns.len());
        let [mut ones, mut scratch] = [[0.0; 64 * BLOCK]; 2];
        for (block, values) in values.chunks_mut(64 * BLOCK).enumerate() {
            let (ones, scratch) = (&mut ones[..values.len()], &mut scratch[..values.len()]);
            ones.fill(1.0);
            for word in 0..values.len() / 64 {
                for bit in set_bits(!cohort.members(BLOCK * block + word)) {
                    (ones[64 * word + bit], values[64 * word + bit]) = (0.0, 0.0);
                }
            }
            let rows = 64 * BLOCK * block..64 * BLOCK * block + values.len();
            let both = [weights.get(rows.clone()).unwrap_or(ones), values];
            dispatch!(Level::new(), simd => totals.add_columns(simd, 0, (&regressors.columns, regressors.exclusive, rows), both, scratch));
        }
        Self { values, weights, totals }
    }

    /// What a least-squares fit of the covariates leaves of `values`.
    pub fn of_linear_fit(values: Vec<f64>, cohort: &Cohort, regressors: &Regressors) -> Self {
        let Self { mut values, totals, .. } = Self::new(values, Vec::new(), cohort, regressors);
        let fit = Predictor::new(&totals.solve(&[CONSTANT]).coefficients(), &[CONSTANT]);
        values.iter_mut().for_each(|value| *value -= fit.cells[0]);
        regressors.add_to(&mut values, fit.slopes.iter().map(|slope| -slope));
        Self::new(values, Vec::new(), cohort, regressors)
    }
}

impl Ties {
    pub fn new(samples: usize, seed: u64) -> Self {
        let mut ties: Vec<_> = (0..samples as u32).collect();
        ties.shuffle(&mut random::stream(seed, Purpose::TieBreak, 0));
        Self(ties)
    }

    /// Rank-normalises values within strata, since strata of unequal variance would make findings.
    pub fn normalise(
        &self,
        values: &mut [f64],
        samples: impl Iterator<Item = usize>,
        regressors: &Regressors,
    ) {
        rank_normalise(values, samples, |sample| [regressors.stratum(sample), self.0[sample]]);
    }
}

impl Response {
    /// The trait, adjusted for the study's covariates alone.
    pub fn of(study: &Study, transform: Transform, seed: u64) -> Result<Self> {
        Self::given(study, Regressors::of(study)?, transform, seed)
    }

    /// The trait, adjusted for `regressors` alone.
    pub fn given(
        study: &Study,
        regressors: Regressors,
        transform: Transform,
        seed: u64,
    ) -> Result<Self> {
        let (cohort, regressors) = (study.cohort.clone(), Arc::new(regressors));
        regressors.check_size(cohort.size())?;
        let Trait::Quantitative(values) = &study.phenotype.values else {
            let response = Self::binary(cohort, regressors);
            let weight = response.residuals().map(|own| own.weights.iter().sum::<f64>());
            return if weight.is_some_and(|sum| sum < 1e-3) {
                nothing_left()
            } else {
                Ok(response)
            };
        };
        let values: Vec<_> = values.iter().map(|value| value.unwrap_or(0.0)).collect();
        let squares = |values: &[f64], centre: f64| {
            cohort.samples().map(|at| (values[at] - centre) * (values[at] - centre)).sum::<f64>()
        };
        let mean = cohort.samples().map(|sample| values[sample]).sum::<f64>()
            / f64::from(cohort.sizes()[0]);
        let mut residuals = Residuals::of_linear_fit(values.clone(), &cohort, &regressors);
        let explained = squares(&residuals.values, 0.0) <= 1e-12 * squares(&values, mean);
        let mut raw = None;
        if transform == Transform::Rank {
            let (ties, mut ranks) = (Ties::new(values.len(), seed), residuals.values.clone());
            ties.normalise(&mut ranks, cohort.samples(), &regressors);
            raw = Some(Arc::new(Raw { residuals, ties }));
            residuals = Residuals::new(ranks, Vec::new(), &cohort, &regressors);
        }
        if explained || !squares(&residuals.values, 0.0).is_normal() {
            return nothing_left();
        }
        Ok(Self { cohort, regressors, model: TraitModel::Linear { residuals, raw } })
    }

    /// A case/control trait in these samples.
    pub fn binary(cohort: Arc<Cohort>, regressors: Arc<Regressors>) -> Self {
        if regressors.columns.is_empty() {
            return Self { cohort, regressors, model: TraitModel::Table };
        }
        Self::logistic(cohort, regressors)
    }

    /// A case/control trait with its logistic residuals, even if there is no covariate.
    pub fn logistic(cohort: Arc<Cohort>, regressors: Arc<Regressors>) -> Self {
        let class = |sample| cohort.class(sample);
        let observe = |sample| (sample as u32, [1 - class(sample), class(sample)]);
        let observed: Vec<_> = cohort.samples().map(observe).collect();
        let mut observations = regressors.observations(observed.len());
        observations.extend(0, &observed, &regressors.columns);
        let start = Predictor::overall(cohort.sizes(), regressors.columns.len());
        let null = Logistic::at(&observations, start).fit(&[CONSTANT]).0.predictor;
        let (mut values, mut weights) = (vec![null.cells[0]; 64 * cohort.words()], cohort.zeros());
        regressors.add_to(&mut values, null.slopes.iter().copied());
        for sample in cohort.samples() {
            let [control, case] = chances(values[sample]);
            (values[sample], weights[sample]) = (f64::from(class(sample)) - case, control * case);
        }
        let residuals = Residuals::new(values, weights, &cohort, &regressors);
        let model = TraitModel::Logistic { residuals, null, decorrelated: None };
        Self { cohort, regressors, model }
    }

    /// A linear model of other residuals, with the same samples and covariates.
    pub(super) fn with_residuals(&self, values: Vec<f64>, weights: Vec<f64>) -> Self {
        let (cohort, regressors) = (self.cohort.clone(), self.regressors.clone());
        let residuals = Residuals::new(values, weights, &cohort, &regressors);
        Self { cohort, regressors, model: TraitModel::Linear { residuals, raw: None } }
    }

    pub fn is_quantitative(&self) -> bool {
        matches!(self.model, TraitModel::Linear { .. })
    }

    pub fn has_covariates(&self) -> bool {
        !self.regressors.columns.is_empty()
    }

    /// Whether a pair's test needs more than what a kernel sees of it.
    pub fn needs_refit(&self) -> bool {
        self.has_covariates() || matches!(self.model, TraitModel::Logistic { .. })
    }

    /// Whether these are cases and controls under a polygenic term.
    pub fn is_decorrelated(&self) -> bool {
        matches!(self.model, TraitModel::Logistic { decorrelated: Some(_), .. })
    }

    /// Whether a refit can differ from the unadjusted test.
    pub fn has_second_test(&self, test: PairTest) -> bool {
        let is_ranked = matches!(self.model, TraitModel::Linear { raw: Some(_), .. });
        self.needs_refit() || (is_ranked && test != PairTest::Association)
    }

    /// What the kernels sum, unless they count cases.
    pub fn residuals(&self) -> Option<&Residuals> {
        match &self.model {
            TraitModel::Table => None,
            TraitModel::Logistic { decorrelated: Some(residuals), .. } => Some(residuals),
            TraitModel::Logistic { residuals, .. } | TraitModel::Linear { residuals, .. } => {
                Some(residuals)
            }
        }
    }

    /// A copy with more covariates, which each test then fits.
    pub fn with_columns(&self, columns: Vec<Vec<f64>>) -> Self {
        let cohort = self.cohort.clone();
        let regressors = Arc::new(self.regressors.with(columns, &cohort));
        let again = |old: &Residuals| {
            Residuals::new(old.values.clone(), old.weights.clone(), &cohort, &regressors)
        };
        let model = match &self.model {
            TraitModel::Table => return Self::binary(cohort, regressors),
            TraitModel::Linear { residuals, .. } => {
                TraitModel::Linear { residuals: again(residuals), raw: None }
            }
            TraitModel::Logistic { residuals, null, decorrelated } => {
                let mut null = null.clone();
                null.slopes.resize(regressors.columns.len(), 0.0);
                let decorrelated = decorrelated.as_deref().map(again).map(Box::new);
                TraitModel::Logistic { residuals: again(residuals), null, decorrelated }
            }
        };
        Self { cohort, regressors, model }
    }

    /// A copy with only the samples of `cohort`.
    pub fn among(&self, cohort: Cohort) -> Self {
        let mut fewer = Self { cohort: cohort.into(), ..self.clone() };
        let Self { cohort, regressors, model } = &mut fewer;
        let (first, second) = match model {
            TraitModel::Table => (None, None),
            TraitModel::Linear { residuals, .. } => (Some(residuals), None),
            TraitModel::Logistic { residuals, decorrelated, .. } => {
                (Some(residuals), decorrelated.as_deref_mut())
            }
        };
        for residuals in first.into_iter().chain(second) {
            let weight = |(at, &weight): (usize, &f64)| cohort.status(at).map_or(0.0, |_| weight);
            let weights = residuals.weights.iter().enumerate().map(weight).collect();
            *residuals = Residuals::new(residuals.values.clone(), weights, cohort, regressors);
        }
        fewer
    }

    /// A number for each sample, shared with those whose trait it may take in a permutation.
    ///
    /// Cases and controls keep their fitted risk: within each combination of categorical covariates
    /// they are sorted by it, and change places only within a short run.
    pub fn exchangeable(&self) -> Vec<u32> {
        const SHORTEST_RUN: usize = 16;
        let stratum = |sample: usize| self.regressors.stratum(sample);
        let mut numbers: Vec<_> = (0..64 * self.cohort.words()).map(stratum).collect();
        let TraitModel::Logistic { null, .. } = &self.model else { return numbers };
        let mut risks = vec![0.0; numbers.len()];
        self.regressors.add_to(&mut risks, null.slopes.iter().copied());
        let mut samples: Vec<_> = self.cohort.samples().collect();
        samples.order_by(|&a, &b| stratum(a).cmp(&stratum(b)).then(risks[a].total_cmp(&risks[b])));
        let mut number = 0;
        for members in samples.chunk_by(|&a, &b| stratum(a) == stratum(b)) {
            let mut length = 0;
            for alike in members.chunk_by(|&a, &b| risks[a] == risks[b]) {
                if length >= SHORTEST_RUN {
                    (number, length) = (number + 1, 0);
                }
                alike.iter().for_each(|&sample| numbers[sample] = number);
                length += alike.len();
            }
            number += 1;
        }
        numbers
    }

    /// The trait, or its residuals, shuffled among [exchangeable](Self::exchangeable) samples.
    pub fn permuted(&self, rng: &mut ChaCha8Rng) -> Self {
        let groups = self.exchangeable();
        let moves = random::donors(self.cohort.samples().collect(), |sample| groups[sample], rng);
        if let TraitModel::Linear { residuals, .. } = &self.model {
            let mut values = residuals.values.clone();
            moves.for_each(|(sample, donor)| values[sample] = residuals.values[donor]);
            return self.with_residuals(values, Vec::new());
        }
        let mut statuses = vec![None; 64 * self.cohort.words()];
        moves.for_each(|(sample, donor)| statuses[sample] = self.cohort.status(donor));
        let fit = if let TraitModel::Table = self.model { Self::binary } else { Self::logistic };
        fit(Arc::new(Cohort::new(&statuses)), self.regressors.clone())
    }
}

fn nothing_left() -> Result<Response> {
    bail!("the covariates predict the trait exactly; choose others with --covar-name")
}
