//! Trees, forests, logic regression and MDR: what their plans share.

pub(crate) mod apply;
mod classes;
mod describe;
mod expression;
mod forest;
mod logic;
mod mdr;
mod randomisation;
mod results;
mod stand_ins;
mod trees;
mod validation;

use std::sync::Arc;

use rand::seq::SliceRandom;

pub use expression::{Expression, Genotype};
pub use results::{
    FittedModel, Link, MdrCell, MdrOrder, ModelFindings, ModelRule, Randomisation, SnpImportance,
    TreeNode, ValidationPoint,
};

use super::focus::Focus;
use super::survey::Survey;
use crate::error::require;
use crate::learn::fit::{Fit, Fitted, Kind};
use crate::learn::predictors::{Draws, Feature, Features, Predictors};
use crate::learn::target::Target;
use crate::options::{C50Options, MdrOptions, ModelOptions, Request};
use crate::random::{self, Purpose};
use crate::stats::Statistic;
use crate::study::{Study, Trait};
use crate::work::{Outlook, Planner};
use crate::{Error, Result};

pub(crate) async fn run(
    study: Arc<Study>,
    request: Request,
    planner: Planner,
) -> Result<ModelFindings> {
    let search = Search::new(study, &request, planner).await?;
    let mut findings = match &request {
        Request::Cart(options) => trees::cart(&search, options).await,
        Request::C50(options) => trees::c50(&search, options).await,
        Request::Logic(options) => logic::run(&search, options).await,
        Request::Forest(options) => forest::run(&search, options).await,
        Request::Mdr(options) => mdr::run(&search, options).await,
        _ => Err(Error::Usage("this method fits no model".into())),
    }?;
    search.drop_stand_ins(&mut findings).await?;
    Ok(findings)
}

/// A study, ready for models.
struct Search {
    survey: Survey,
    options: ModelOptions,
    features: Arc<Features>,
    /// What is fitted, and what rules are described by.
    target: Arc<Target>,
    reported: describe::Targets,
}

impl Search {
    async fn new(mut study: Arc<Study>, request: &Request, planner: Planner) -> Result<Self> {
        let options = request.model_options().cloned().unwrap_or_default();
        if let Request::C50(C50Options { split_at, .. })
        | Request::Mdr(MdrOptions { split_at, .. }) = request
        {
            study = split_at.map_or(Ok(study.clone()), |split_at| {
                classes::split(&study, split_at).map(Arc::new)
            })?;
            require(
                matches!(study.phenotype.values, Trait::Binary(_)),
                "this method needs cases and controls, and the trait is quantitative. Make classes with --split-at median, or use `cart`",
            )?;
        }
        let transform = options.transform();
        let survey = Survey::take(
            study,
            planner,
            &request.pair_options(),
            Statistic::Smaller,
            transform,
            Focus::default(),
        )
        .await?;
        let Survey { study, model, .. } = &survey;
        if study.cohort.samples().count() < 2 * crate::learn::mdr::MOST_FOLDS {
            return Err(Error::Study("a model needs at least 32 samples with the trait".into()));
        }

        let feature = |&variant: &u32| {
            let (flipped, [none, one, two]) = (
                survey.counted_allele(variant).0 == 1,
                survey.singles[variant as usize].genotypes(),
            );
            let (none, two) = if flipped { (two, none) } else { (none, two) };
            let median = u8::from(one + two > none) + u8::from(two > none + one);
            let draws = (!options.is_published())
                .then(|| Draws::new([none, one, two], options.seed, variant));
            Feature { variant, flipped, median, draws }
        };
        let mut list: Vec<_> = survey.usable.iter().map(feature).collect();
        if let Request::Forest(_) = request {
            list.shuffle(&mut random::stream(options.seed, Purpose::Folds, 1));
        }
        let samples = study.samples.len();
        let (target, reported) =
            (Target::tested(study, model.response()), describe::Targets::of(study, model));
        Ok(Self {
            features: Features::new(list, samples).into(),
            target: target.into(),
            reported,
            options,
            survey,
        })
    }

    fn predictors(&self) -> Predictors<'_> {
        Predictors { features: &self.features, source: &*self.survey.study.genotypes }
    }

    fn snps(&self) -> usize {
        self.features.list.len()
    }

    /// The cost of summing all samples for all predictors once.
    fn pass(&self) -> f64 {
        4.0 * self.snps() as f64 * self.target.members.len() as f64
    }

    /// Each of `kinds`, with its cost, for each of some permutations of the trait.
    async fn fit_permuted(
        &self,
        stage: String,
        kinds: &[(Kind, f64)],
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
            .survey
            .planner
            .run(stage, costs, unit)
            .await?
            .0
            .into_iter()
            .map(|(_, fitted)| fitted)
            .collect())
    }

    async fn fit(&self, stage: &str, kinds: &[(Kind, f64)]) -> Result<Vec<Fitted>> {
        self.fit_permuted(stage.to_owned(), kinds, 0..1).await
    }

    /// Says how many times as long as the first fit all of them may take.
    fn foresee(&self, times: f64) {
        self.survey.planner.foresee(Outlook { pairs: None, at_most: Some(times) });
    }

    /// `measured` has each feature that the model knows of, with its importance, its standardised
    /// importance and whether it is selected.
    fn findings(
        &self,
        test: Option<Randomisation>,
        measured: impl IntoIterator<Item = (u32, f64, Option<f64>, bool)>,
    ) -> ModelFindings {
        let Study { variants, .. } = &*self.survey.study;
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
            ..ModelFindings::new(self.survey.facts(), found, test, snps)
        }
    }
}

fn foreign() -> Error {
    Error::Device("a fit is not of the kind that was asked for".into())
}
