//! The trait as a model sees it.

use crate::sort::Sort;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use super::split::NodeSample;
use crate::model::{Response, TraitModel};
use crate::random::{self, Purpose};
use crate::study::Study;

/// The total that values are scaled to. It leaves room for a difference in 32 bits.
const TOTAL: f64 = (1 << 29) as f64;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Target {
    /// The samples that take part, in ascending order.
    pub members: Vec<u32>,
    /// Each sample's trait, or its residual after the covariates.
    pub values: Vec<f64>,
    /// Each case/control residual's variance under the null model. Empty for other traits.
    pub variances: Vec<f64>,
    /// Whether the values are 0 for a control and 1 for a case.
    pub is_binary: bool,
    /// Each sample's stratum, within which values are permuted.
    pub strata: Vec<u32>,
}

impl Target {
    /// The trait as it stands.
    pub fn of(study: &Study) -> Self {
        Self {
            members: study.cohort.samples().map(|sample| sample as u32).collect(),
            values: study.phenotype.values.numbers().map(Option::unwrap_or_default).collect(),
            variances: Vec::new(),
            is_binary: matches!(study.phenotype.values, crate::study::Trait::Binary(_)),
            strata: vec![0; study.samples.len()],
        }
    }

    /// What the tests of a response see of the trait.
    pub fn tested(study: &Study, response: &Response) -> Self {
        let Some(residuals) = response.residuals() else { return Self::of(study) };
        let (samples, mut strata) = (study.samples.len(), response.exchangeable());
        strata.truncate(samples);
        Self {
            values: residuals.values[..samples].to_vec(),
            variances: residuals.weights.clone(),
            is_binary: false,
            strata,
            ..Self::of(study)
        }
    }

    /// The trait in its own units, less what a response's covariates explain.
    pub fn plain(study: &Study, response: &Response) -> Self {
        let whole = Self::of(study);
        let residuals = match &response.model {
            TraitModel::Table => return whole,
            TraitModel::Linear { raw: Some(raw), .. } => &raw.residuals,
            TraitModel::Linear { residuals, .. } => residuals,
            TraitModel::Logistic { residuals, .. } => residuals,
        };
        let (mean, own) = (whole.mean(), &residuals.values[..study.samples.len()]);
        Self { values: own.iter().map(|value| value + mean).collect(), is_binary: false, ..whole }
    }

    pub fn value(&self, sample: u32) -> f64 {
        self.values[sample as usize]
    }

    fn sum(&self, term: impl Fn(u32) -> f64) -> f64 {
        self.members.iter().copied().map(term).sum()
    }

    pub fn mean(&self) -> f64 {
        self.sum(|sample| self.value(sample)) / self.members.len() as f64
    }

    /// Whether a sample is a case or, where there are residuals, more of one than expected.
    pub fn class(&self, sample: u32) -> bool {
        self.value(sample) > 0.0
    }

    /// The trait shuffled within strata. Number 0 is the trait itself.
    pub fn permuted(&self, seed: u64, number: u32) -> Self {
        let mut permuted = self.clone();
        if number > 0 {
            let rng = &mut random::stream(seed, Purpose::SearchPermutation, number.into());
            let stratum = |sample| self.strata[sample as usize];
            for (sample, donor) in random::donors(self.members.clone(), stratum, rng) {
                permuted.values[sample as usize] = self.value(donor);
            }
        }
        permuted
    }

    /// Each sample's fold. Both classes are dealt out evenly.
    pub fn folds(&self, count: u32, seed: u64) -> Vec<u8> {
        let (mut order, mut folds) = (self.members.clone(), vec![0; self.values.len()]);
        order.shuffle(&mut random::stream(seed, Purpose::Folds, 0));
        order.order_by_key(|&sample| self.class(sample));
        for (fold, sample) in (0..count).cycle().zip(order) {
            folds[sample as usize] = fold as u8;
        }
        folds
    }

    /// The samples outside a fold, and those in it.
    pub fn without_fold(&self, [fold, count]: [u32; 2], seed: u64) -> (Self, Vec<u32>) {
        let folds = self.folds(count, seed);
        let (held_out, members) =
            self.members.iter().partition(|&&sample| u32::from(folds[sample as usize]) == fold);
        (Self { members, ..self.clone() }, held_out)
    }

    /// Rows for samples that count so many times each, and what a row's value of 1 stands for.
    pub fn rows(&self, times: impl Fn(u32) -> u32) -> (Vec<NodeSample>, f64) {
        let size = self.sum(|sample| f64::from(times(sample)) * self.value(sample).abs());
        let scale = if self.is_binary { 1.0 } else { TOTAL / size.max(1e-300) };
        let row = |&sample: &u32| {
            let (weight, value) = (times(sample) as i32, self.value(sample) * scale);
            let rounded = (value + 0.5_f64.copysign(value)) as i32;
            (weight > 0).then(|| NodeSample { sample, weight, value: weight * rounded })
        };
        (self.members.iter().filter_map(row).collect(), 1.0 / scale)
    }

    /// Rows whose values are the weights of their cases, and the mean weight.
    pub fn class_rows(&self, weight: impl Fn(u32) -> f64) -> (Vec<NodeSample>, f64) {
        let weight =
            |sample| weight(sample) * if self.is_binary { 1.0 } else { self.value(sample).abs() };
        let unit = libm::floor(TOTAL / self.members.len() as f64);
        let scale = unit * self.members.len() as f64 / self.sum(weight);
        let row = |&sample: &u32| {
            let weight = ((weight(sample) * scale + 0.5) as i32).max(1);
            NodeSample { sample, weight, value: if self.class(sample) { weight } else { 0 } }
        };
        (self.members.iter().map(row).collect(), unit)
    }
}
