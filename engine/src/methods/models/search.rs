//! A study as the models see it, and the running of their fits.

use std::sync::Arc;

use interloci_core::learn::{
    Condition, Draws, Feature, Features, Fit, FitKind, Fitted, MAX_FOLDS, Predictors, Target,
};
use interloci_core::random::{self, Purpose};
use interloci_core::stats::Statistic;
use interloci_core::study::Study;
use interloci_core::work::{Estimate, Planner};
use rand::seq::SliceRandom;

use super::describe::Targets;
use super::results::{ModelFindings, Randomisation, SnpImportance};
use super::{Expression, Genotype, ModelRule};
use crate::methods::focus::Focus;
use crate::methods::prepared::PreparedStudy;
use crate::options::{ModelOptions, PairOptions};
use crate::{Error, Result};

/// A study, ready for models.
pub struct ModelSearch {
    pub prepared: PreparedStudy,
    pub options: ModelOptions,
    pub features: Arc<Features>,
    /// What is fitted, and what rules are described by.
    pub target: Arc<Target>,
    pub reported: Targets,
}

impl ModelSearch {
    pub async fn new(
        study: Arc<Study>,
        options: ModelOptions,
        shared: &PairOptions,
        shuffles: bool,
        planner: Planner,
    ) -> Result<Self> {
        let transform = options.transform();
        let prepared = PreparedStudy::take(
            study,
            planner,
            shared,
            Statistic::Smaller,
            transform,
            Focus::default(),
        )
        .await?;
        let PreparedStudy { study, model, .. } = &prepared;
        if study.cohort.samples().count() < 2 * MAX_FOLDS {
            return Err(Error::Study("a model needs at least 32 samples with the trait".into()));
        }

        let feature = |&variant: &u32| {
            let (flipped, [none, one, two]) = (
                prepared.counted_allele(variant).0 == 1,
                prepared.singles[variant as usize].genotypes(),
            );
            let (none, two) = if flipped { (two, none) } else { (none, two) };
            let median = u8::from(one + two > none) + u8::from(two > none + one);
            let draws = (!options.is_published())
                .then(|| Draws::new([none, one, two], options.seed, variant));
            Feature { variant, flipped, median, draws }
        };
        let mut list: Vec<_> = prepared.usable.iter().map(feature).collect();
        if shuffles {
            list.shuffle(&mut random::stream(options.seed, Purpose::Folds, 1));
        }
        let samples = study.samples.len();
        let (target, reported) =
            (Target::tested(study, model.response()), Targets::of(study, model));
        Ok(Self {
            features: Features::new(list, samples).into(),
            target: target.into(),
            reported,
            options,
            prepared,
        })
    }

    pub fn predictors(&self) -> Predictors<'_> {
        Predictors { features: &self.features, source: &*self.prepared.study.genotypes }
    }

    pub fn snps(&self) -> usize {
        self.features.list.len()
    }

    /// The cost of summing all samples for all predictors once.
    pub fn pass(&self) -> f64 {
        4.0 * self.snps() as f64 * self.target.members.len() as f64
    }

    /// Each of `kinds`, with its cost, for each of some permutations of the trait.
    pub async fn fit_permuted(
        &self,
        stage: String,
        kinds: &[(FitKind, f64)],
        numbers: std::ops::Range<u32>,
    ) -> Result<Vec<Fitted>> {
        // Cheap fits share a unit, since a worker must lay out the predictors for each.
        let together = if let [(_, cost)] = kinds {
            ((8.0 * self.pass() + 1e9) / cost).clamp(1.0, 4.0) as u32
        } else {
            1
        };
        let firsts: Vec<_> = numbers.clone().step_by(together as usize).collect();
        let costs = firsts
            .iter()
            .flat_map(|_| kinds.iter().map(|(_, cost)| cost * f64::from(together)))
            .collect();
        let (features, target, seed, kinds) =
            (self.features.clone(), self.target.clone(), self.options.seed, kinds.to_vec());
        let unit = move |at: usize| {
            let (first, kind) = (firsts[at / kinds.len()], kinds[at % kinds.len()].0.clone());
            Fit {
                features: features.clone(),
                target: target.clone(),
                seed,
                permutations: first..numbers.end.min(first + together),
                kind,
            }
        };
        Ok(self
            .prepared
            .planner
            .run(stage, costs, unit)
            .await?
            .0
            .into_iter()
            .map(|(_, fitted)| fitted)
            .collect())
    }

    pub async fn fit(&self, stage: &str, kinds: &[(FitKind, f64)]) -> Result<Vec<Fitted>> {
        self.fit_permuted(stage.to_owned(), kinds, 0..1).await
    }

    /// Says how many times as long as the first fit all of them may take.
    pub fn set_estimate(&self, times: f64) {
        self.prepared.planner.set_estimate(Estimate { pairs: None, at_most: Some(times) });
    }

    /// `measured` has each feature that the model knows of, with its importance, its standardised
    /// importance and whether it is selected.
    pub fn findings(
        &self,
        test: Option<Randomisation>,
        measured: impl IntoIterator<Item = (u32, f64, Option<f64>, bool)>,
    ) -> ModelFindings {
        let Study { variants, .. } = &*self.prepared.study;
        let unused = |feature: &Feature| {
            let variant = &variants[feature.variant as usize];
            SnpImportance {
                snp: variant.id.to_string(),
                chr: variant.chromosome.to_string(),
                pos: variant.position,
                importance: 0.0,
                z: None,
                selected: false,
                genes: None,
                variant: feature.variant,
            }
        };
        let mut snps: Vec<_> = self.features.list.iter().map(unused).collect();
        for (feature, importance, z, selected) in measured {
            let snp = &mut snps[feature as usize];
            (snp.importance, snp.z, snp.selected) = (importance, z, selected);
        }
        snps.sort_by(|a, b| b.importance.total_cmp(&a.importance).then(a.variant.cmp(&b.variant)));
        let found =
            test.as_ref().map_or(snps.iter().any(|snp| snp.selected), |test| self.passes(test.p));
        ModelFindings {
            is_of_classes: self.target.is_binary,
            ..ModelFindings::new(self.prepared.facts(), found, test, snps)
        }
    }

    pub(super) fn genotype(&self, (predictor, holds): Condition) -> Genotype {
        let Feature { variant, flipped, median, .. } = self.features.list[predictor as usize / 2];
        let of_study = &self.prepared.study.variants[variant as usize];
        Genotype {
            snp: of_study.id.to_string(),
            pos: of_study.position,
            alleles: [flipped, !flipped]
                .map(|second| of_study.alleles[usize::from(second)].to_string()),
            copies: [0, 1, 2].map(|copies| (copies > predictor % 2) == holds),
            missing: median,
            place: (variant, flipped),
        }
    }

    pub(super) fn all_of(&self, conditions: &[Condition]) -> Expression {
        Expression::joined(
            true,
            conditions.iter().map(|&condition| Expression::Is(self.genotype(condition))),
        )
    }

    pub(super) fn among_analysed(&self, mut samples: Vec<u64>) -> Vec<u64> {
        let cohort = &self.prepared.study.cohort;
        samples.iter_mut().enumerate().for_each(|(word, bits)| *bits &= cohort.members(word));
        samples
    }

    pub(super) fn rule(&self, when: Expression, weight: f64) -> ModelRule {
        ModelRule::of(when, weight, &self.prepared.study, &self.reported)
    }

    pub(super) fn passes(&self, p: f64) -> bool {
        p <= self.options.alpha + 1e-12
    }
}

pub fn foreign() -> Error {
    Error::Device("a fit is not of the kind that was asked for".into())
}
