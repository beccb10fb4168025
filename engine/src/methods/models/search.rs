//! A study as the models see it, and the running of their fits.

use interloci_core::sort::Sort;
use std::sync::Arc;

use interloci_core::learn::{
    Condition, Draws, Feature, Features, Fit, FitKind, Fitted, MAX_FOLDS, Predictors, Target,
};
use interloci_core::random::{self, Purpose};
use interloci_core::stats::Statistic;
use interloci_core::study::{Study, Variant};
use interloci_core::work::{Estimate, Planner};
use rand::seq::SliceRandom;

use super::describe::Targets;
use super::results::{ModelFindings, Randomisation, SnpImportance};
use super::{Expression, Genotype, ModelRule};
use crate::methods::focus::Focus;
use crate::methods::null_model::setting::FitSettings;
use crate::methods::prepared::PreparedStudy;
use crate::options::{ModelOptions, PairOptions};
use crate::{Error, Result};

/// The most SNPs that are not selected in a report's JSON.
const LEADING: usize = 50;

pub struct ModelSearch {
    pub prepared: PreparedStudy,
    pub options: ModelOptions,
    pub features: Arc<Features>,
    /// The trait that is fitted.
    pub target: Arc<Target>,
    /// The trait that rules are described by.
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
        let setting =
            FitSettings::new(study, planner, shared, Statistic::Smaller, options.transform());
        let prepared = PreparedStudy::new(setting, Focus::default()).await?;
        let PreparedStudy { study, model, .. } = &prepared;
        if study.cohort.samples().count() < 2 * MAX_FOLDS {
            return Err(Error::Study("a model needs at least 32 samples with the trait".into()));
        }

        let feature = |&variant: &u32| {
            let (_, flipped) = prepared.oriented(variant);
            let [none, one, two] = prepared.singles[variant as usize].genotypes();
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
        let features = Features::new(list, study.samples.len()).into();
        let target = Target::tested(study, model.response()).into();
        Ok(Self { features, target, reported: Targets::of(study, model), options, prepared })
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

    /// Fits each of `kinds`, given with their costs, to some permutations of the trait.
    pub async fn fit_permuted(
        &self,
        stage: String,
        kinds: &[(FitKind, f64)],
        numbers: std::ops::Range<u32>,
    ) -> Result<Vec<Fitted>> {
        // Cheap fits share a unit, since a worker must lay out the predictors for each.
        let together = match kinds {
            [(_, cost)] => ((8.0 * self.pass() + 1e9) / cost).clamp(1.0, 4.0) as u32,
            _ => 1,
        };
        let firsts: Vec<_> = numbers.clone().step_by(together as usize).collect();
        let costs: Vec<_> = kinds.iter().map(|(_, cost)| cost * f64::from(together)).collect();
        let costs = costs.repeat(firsts.len());
        let (features, target, seed, kinds) =
            (self.features.clone(), self.target.clone(), self.options.seed, kinds.to_vec());
        let unit = move |at: usize| {
            let (first, kind) = (firsts[at / kinds.len()], kinds[at % kinds.len()].0.clone());
            let permutations = first..numbers.end.min(first + together);
            Fit { features: features.clone(), target: target.clone(), seed, permutations, kind }
        };
        let fits = self.prepared.planner.run(stage, costs, unit).await?;
        Ok(fits.0.into_iter().map(|(_, fitted)| fitted).collect())
    }

    pub async fn fit(&self, stage: &str, kinds: &[(FitKind, f64)]) -> Result<Vec<Fitted>> {
        self.fit_permuted(stage.to_owned(), kinds, 0..1).await
    }

    /// Makes one fit, of which `kinds` are the parts.
    pub async fn fit_one(&self, stage: &str, kinds: &[(FitKind, f64)]) -> Result<Fitted> {
        self.fit(stage, kinds).await?.pop().ok_or_else(foreign)
    }

    /// Estimates all fits at `times` the cost of the first.
    pub fn set_estimate(&self, times: f64) {
        self.prepared.planner.set_estimate(Estimate { pairs: None, at_most: Some(times) });
    }

    /// The findings that all models have. `measured` has each feature of the model, with its
    /// importance, its z-score and whether it is selected.
    pub fn findings(
        &self,
        test: &Option<Randomisation>,
        measured: impl IntoIterator<Item = (u32, f64, Option<f64>, bool)>,
    ) -> ModelFindings {
        let unused = |feature: &Feature| {
            let variant = self.prepared.study.variant(feature.variant);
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
        snps.order_by(|a, b| b.importance.total_cmp(&a.importance).then(a.variant.cmp(&b.variant)));
        let found =
            test.as_ref().map_or(snps.iter().any(|snp| snp.selected), |test| self.passes(test.p));
        let leads = |(at, snp): &(usize, &SnpImportance)| {
            snp.selected || (*at < LEADING && snp.importance > 0.0)
        };
        ModelFindings {
            study: self.prepared.facts(),
            found,
            test: test.clone(),
            leading: snps.iter().enumerate().filter(leads).map(|(_, snp)| snp.clone()).collect(),
            fit: None,
            tree: Vec::new(),
            validation: Vec::new(),
            out_of_bag_error: None,
            is_of_classes: self.target.is_binary,
            winnowed: None,
            orders: Vec::new(),
            cells: Vec::new(),
            snps,
        }
    }

    pub fn genotype(&self, (predictor, holds): Condition) -> Genotype {
        let Feature { variant, flipped, median, .. } = self.features.list[predictor as usize / 2];
        let Variant { id, position, alleles, .. } = self.prepared.study.variant(variant);
        Genotype {
            snp: id.to_string(),
            pos: *position,
            alleles: [flipped, !flipped].map(|second| alleles[usize::from(second)].to_string()),
            copies: [0, 1, 2].map(|copies| (copies > predictor % 2) == holds),
            missing: median,
            place: (variant, flipped),
        }
    }

    pub fn all_of(&self, conditions: &[Condition]) -> Expression {
        Expression::joined(true, conditions.iter().map(|&one| Expression::Is(self.genotype(one))))
    }

    pub fn among_analysed(&self, mut samples: Vec<u64>) -> Vec<u64> {
        let cohort = &self.prepared.study.cohort;
        samples.iter_mut().enumerate().for_each(|(word, bits)| *bits &= cohort.members(word));
        samples
    }

    pub fn rule(&self, when: Expression, weight: f64) -> ModelRule {
        ModelRule::of(when, weight, &self.prepared.study, &self.reported)
    }

    pub fn passes(&self, p: f64) -> bool {
        p <= self.options.alpha + 1e-12
    }
}

pub fn first_number(fitted: Fitted) -> Option<f64> {
    if let Fitted::Numbers(numbers) = fitted { numbers.first().copied() } else { None }
}

pub fn foreign() -> Error {
    Error::Device("a fit is not of the kind that was asked for".into())
}
