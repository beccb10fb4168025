//! The trait as the tests see it: with its covariates fitted, and rank-normalised.

use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use super::regressors::Regressors;
use crate::options::{PairTest, Transform};
use crate::random::{self, Purpose};
use crate::stats::terms::CONSTANT;
use crate::stats::{Logistic, Observations, Predictor, Sums, chances, rank_normalise};
use crate::study::{Cohort, Study, Trait, set_bits};
use crate::{Error, Result};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Response {
    pub cohort: Arc<Cohort>,
    pub regressors: Arc<Regressors>,
    pub model: Model,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Model {
    /// Cases and controls without covariates: a pair's table says everything.
    Table,
    /// Cases and controls, with the fit of the covariates alone.
    Logistic { residuals: Residuals, null: Predictor },
    /// A quantitative trait, less the covariates' fit. `raw` is there if it was rank-normalised.
    Linear { residuals: Residuals, raw: Option<Arc<Raw>> },
}

/// A value and a weight for each sample, and their sums over the cohort.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Residuals {
    pub values: Vec<f64>,
    /// Empty if all are 1.
    pub weights: Vec<f64>,
    /// With the whole cohort in cell 0.
    pub totals: Sums,
}

/// A quantitative trait before its ranks were taken.
#[derive(Debug, Serialize, Deserialize)]
pub struct Raw {
    pub residuals: Residuals,
    /// Each sample's place among those that it ties with. It is random, since in the order of the
    /// input a trait with many ties would seem to follow whatever else follows that order.
    ties: Vec<u32>,
}

impl Residuals {
    /// Values outside the cohort become 0, which weights there must be already.
    pub fn new(
        mut values: Vec<f64>,
        weights: Vec<f64>,
        cohort: &Cohort,
        regressors: &Regressors,
    ) -> Self {
        /// In words of 64 samples.
        const BLOCK: usize = 8;
        values.resize(64 * cohort.words(), 0.0);
        let mut totals = Sums::new(regressors.columns.len());
        let [mut ones, mut scratch] = [[0.0; 64 * BLOCK]; 2];
        for (block, values) in values.chunks_mut(64 * BLOCK).enumerate() {
            let (ones, scratch) = (&mut ones[..values.len()], &mut scratch[..values.len()]);
            ones.fill(1.0);
            for word in 0..values.len() / 64 {
                for at in set_bits(!cohort.members(BLOCK * block + word)).map(|bit| 64 * word + bit)
                {
                    (ones[at], values[at]) = (0.0, 0.0);
                }
            }
            let rows = 64 * BLOCK * block..64 * BLOCK * block + values.len();
            let both = [weights.get(rows.clone()).unwrap_or(ones), values];
            dispatch!(Level::new(), simd => totals.add_columns(simd, 0, (&regressors.columns, rows), both, scratch));
        }
        Self { values, weights, totals }
    }

    /// What a least-squares fit of the covariates leaves of `values`.
    fn of_linear_fit(values: Vec<f64>, cohort: &Cohort, regressors: &Regressors) -> Self {
        let Self { mut values, totals, .. } = Self::new(values, Vec::new(), cohort, regressors);
        let fit = Predictor::new(&totals.solve(&[CONSTANT]).coefficients(), &[CONSTANT]);
        values.iter_mut().for_each(|value| *value -= fit.cells[0]);
        regressors.add_to(&mut values, fit.slopes.iter().map(|slope| -slope));
        Self::new(values, Vec::new(), cohort, regressors)
    }
}

impl Raw {
    /// Ranks are taken within strata, or strata of unequal variance would make findings.
    pub fn normalise(
        &self,
        values: &mut [f64],
        samples: impl Iterator<Item = usize>,
        regressors: &Regressors,
    ) {
        rank_normalise(values, samples, |sample| [regressors.stratum(sample), self.ties[sample]]);
    }
}

impl Response {
    pub fn of(study: &Study, transform: Transform, seed: u64) -> Result<Self> {
        let (cohort, regressors) = (study.cohort.clone(), Arc::new(Regressors::of(study)?));
        let Trait::Quantitative(values) = &study.phenotype.values else {
            let response = Self::binary(cohort, regressors);
            return match &response.model {
                Model::Logistic { residuals, .. }
                    if residuals.weights.iter().sum::<f64>() < 1e-3 =>
                {
                    Err(nothing_left())
                }
                _ => Ok(response),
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
            let mut ties: Vec<_> = (0..values.len() as u32).collect();
            ties.shuffle(&mut random::stream(seed, Purpose::TieBreak, 0));
            let mut ranks = residuals.values.clone();
            let before = raw.insert(Arc::new(Raw { residuals, ties }));
            before.normalise(&mut ranks, cohort.samples(), &regressors);
            residuals = Residuals::new(ranks, Vec::new(), &cohort, &regressors);
        }
        if explained || !squares(&residuals.values, 0.0).is_normal() {
            return Err(nothing_left());
        }
        Ok(Self { cohort, regressors, model: Model::Linear { residuals, raw } })
    }

    /// A case/control trait in these samples.
    pub fn binary(cohort: Arc<Cohort>, regressors: Arc<Regressors>) -> Self {
        if regressors.columns.is_empty() {
            return Self { cohort, regressors, model: Model::Table };
        }
        let class = |sample| cohort.status(sample).map_or(0, |status| status as u32);
        let observed: Vec<_> = cohort
            .samples()
            .map(|sample| (sample as u32, [1 - class(sample), class(sample)]))
            .collect();
        let mut observations = Observations::new(regressors.columns.len(), observed.len());
        observations.extend(0, &observed, &regressors.columns);
        let start = Predictor::overall(cohort.sizes(), regressors.columns.len());
        let null = Logistic::at(&observations, start).fit(&[CONSTANT]).0.predictor;
        let (mut values, mut weights) =
            (vec![null.cells[0]; 64 * cohort.words()], vec![0.0; 64 * cohort.words()]);
        regressors.add_to(&mut values, null.slopes.iter().copied());
        for sample in cohort.samples() {
            let [control, case] = chances(values[sample]);
            (values[sample], weights[sample]) = (f64::from(class(sample)) - case, control * case);
        }
        let residuals = Residuals::new(values, weights, &cohort, &regressors);
        Self { cohort, regressors, model: Model::Logistic { residuals, null } }
    }

    pub fn is_quantitative(&self) -> bool {
        matches!(self.model, Model::Linear { .. })
    }

    pub fn has_covariates(&self) -> bool {
        !self.regressors.columns.is_empty()
    }

    /// Whether a test in depth can differ from the plain one.
    pub fn has_second_test(&self, test: PairTest) -> bool {
        let is_ranked = matches!(self.model, Model::Linear { raw: Some(_), .. });
        self.has_covariates() || (is_ranked && test != PairTest::Association)
    }

    /// The trait, or its residuals, shuffled among the samples of each stratum.
    pub fn permuted(&self, rng: &mut ChaCha8Rng) -> Self {
        let regressors = self.regressors.clone();
        let moves = random::donors(
            self.cohort.samples().collect(),
            |sample| self.regressors.stratum(sample),
            rng,
        );
        if let Model::Linear { residuals, .. } = &self.model {
            let mut values = residuals.values.clone();
            moves.for_each(|(sample, donor)| values[sample] = residuals.values[donor]);
            let residuals = Residuals::new(values, Vec::new(), &self.cohort, &regressors);
            return Self {
                cohort: self.cohort.clone(),
                regressors,
                model: Model::Linear { residuals, raw: None },
            };
        }
        let mut statuses = vec![None; 64 * self.cohort.words()];
        moves.for_each(|(sample, donor)| statuses[sample] = self.cohort.status(donor));
        Self::binary(Arc::new(Cohort::new(&statuses)), regressors)
    }
}

fn nothing_left() -> Error {
    Error::Study("the covariates predict the trait exactly; choose others with --covar-name".into())
}
