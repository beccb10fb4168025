//! Trees, forests, logic regression and MDR: what their plans share.

pub(crate) mod apply;
mod describe;
mod expression;
mod forest;
mod logic;
mod mdr;
mod results;
mod trees;

use std::sync::Arc;

use rand::seq::SliceRandom;

pub(crate) use describe::is_set;
pub use expression::{Expression, Genotype};
pub use results::{
    FittedModel, Link, MdrCell, MdrOrder, ModelFindings, ModelRule, Randomisation, SnpImportance,
    TreeNode, ValidationPoint,
};

use super::focus::Focus;
use super::survey::Survey;
use crate::error::require;
use crate::learn::fit::{Fit, Fitted, Kind};
use crate::learn::predictors::{Feature, Features, Predictors};
use crate::learn::target::Target;
use crate::options::{C50Options, MdrOptions, ModelOptions, Request, SplitAt, Transform};
use crate::random::{self, Purpose};
use crate::scan::response::{Model, Response};
use crate::stats::Statistic;
use crate::study::{Phenotype, Status, Study, Trait};
use crate::work::{Outlook, Planner};
use crate::{Error, Result};

/// The sizes of the first batches of permutations. A test may stop after any batch.
const BATCHES: [u32; 4] = [8, 8, 16, 32];

pub(crate) async fn run(
    study: Arc<Study>,
    request: Request,
    planner: Planner,
) -> Result<ModelFindings> {
    let search = Search::new(study, &request, planner).await?;
    match &request {
        Request::Cart(options) => trees::cart(&search, options).await,
        Request::C50(options) => trees::c50(&search, options).await,
        Request::Logic(options) => logic::run(&search, options).await,
        Request::Forest(options) => forest::run(&search, options).await,
        Request::Mdr(options) => mdr::run(&search, options).await,
        _ => Err(Error::Usage("this method fits no model".into())),
    }
}

/// A study, ready for models.
struct Search {
    survey: Survey,
    options: ModelOptions,
    features: Arc<Features>,
    /// What is fitted; and the same without ranks, in the trait's own units, for what is reported.
    target: Arc<Target>,
    plain: Target,
}

/// Cases and controls from a measurement. With covariates, the median is that of the residuals.
fn with_classes(study: &Study, split_at: SplitAt) -> Result<Study> {
    let (Trait::Quantitative(values), Model::Linear { residuals, .. }) =
        (&study.phenotype.values, Response::of(study, Transform::None, 0)?.model)
    else {
        return Err(Error::Usage("--split-at needs a quantitative trait".into()));
    };
    let is_adjusted = split_at == SplitAt::Median && !study.phenotype.covariates.is_empty();
    let value = |sample: usize| {
        if is_adjusted { residuals.values[sample] } else { values[sample].unwrap_or(0.0) }
    };
    let cut = if let SplitAt::Value(cut) = split_at {
        cut
    } else {
        let mut all: Vec<_> = study.cohort.samples().map(value).collect();
        all.sort_by(f64::total_cmp);
        all[(all.len() - 1) / 2]
    };
    let status = |sample| {
        study
            .cohort
            .status(sample)
            .map(|_| if value(sample) > cut { Status::Case } else { Status::Control })
    };
    let origin = format!(
        "{}; cases lie above {}",
        study.phenotype.origin,
        if is_adjusted { "the median residual".into() } else { cut.to_string() }
    );
    let phenotype = Phenotype {
        values: Trait::Binary((0..values.len()).map(status).collect()),
        origin,
        covariates: study.phenotype.covariates.clone(),
    };
    let study = study.clone().with_phenotype(phenotype)?;
    study.check_trait().and(Ok(study))
}

impl Search {
    async fn new(mut study: Arc<Study>, request: &Request, planner: Planner) -> Result<Self> {
        let options = request.model_options().cloned().unwrap_or_default();
        if let Request::C50(C50Options { split_at, .. })
        | Request::Mdr(MdrOptions { split_at, .. }) = request
        {
            study = split_at.map_or(Ok(study.clone()), |split_at| {
                with_classes(&study, split_at).map(Arc::new)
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
        let Survey { study, response, .. } = &survey;
        if study.cohort.samples().count() < 2 * crate::learn::mdr::MOST_FOLDS {
            return Err(Error::Study("a model needs at least 32 samples with the trait".into()));
        }

        let feature = |&variant: &u32| {
            let (flipped, [none, one, two]) = (
                survey.counted_allele(variant).0 == 1,
                survey.singles[variant as usize].genotypes(),
            );
            let (none, two) = if flipped { (two, none) } else { (none, two) };
            Feature {
                variant,
                flipped,
                median: u8::from(one + two > none) + u8::from(two > none + one),
            }
        };
        let mut list: Vec<_> = survey.usable.iter().map(feature).collect();
        if let Request::Forest(_) = request {
            list.shuffle(&mut random::stream(options.seed, Purpose::Folds, 1));
        }
        let samples = study.samples.len();
        let own = |sample: usize| match &study.phenotype.values {
            Trait::Binary(statuses) => {
                statuses[sample].map_or(0.0, |status| f64::from(status as u8))
            }
            Trait::Quantitative(values) => values[sample].unwrap_or(0.0),
        };
        let unadjusted = Target {
            members: study.cohort.samples().map(|sample| sample as u32).collect(),
            values: (0..samples).map(own).collect(),
            is_binary: matches!(response.model, Model::Table),
            strata: (0..samples).map(|sample| response.regressors.stratum(sample)).collect(),
        };
        let shifted = |values: &[f64], by: f64| Target {
            values: values[..samples].iter().map(|value| value + by).collect(),
            ..unadjusted.clone()
        };
        let (target, plain) = match &response.model {
            Model::Table => (unadjusted.clone(), unadjusted.clone()),
            Model::Linear { residuals, raw: Some(raw) } => {
                (shifted(&residuals.values, 0.0), shifted(&raw.residuals.values, unadjusted.mean()))
            }
            Model::Linear { residuals, .. } | Model::Logistic { residuals, .. } => {
                (shifted(&residuals.values, 0.0), shifted(&residuals.values, unadjusted.mean()))
            }
        };
        Ok(Self {
            features: Features::new(list, samples).into(),
            target: target.into(),
            plain,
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

    /// The permutations to do: by default `usual`, or enough for the level; and `published` under
    /// the paper's rules.
    fn permutations(&self, usual: u32, published: u32) -> u32 {
        let enough = libm::ceil(5.0 / self.options.alpha) as u32 - 1;
        self.options.permutations.unwrap_or(if self.options.is_published() {
            published
        } else {
            usual.max(enough)
        })
    }

    /// The randomisation test. `measure` gives a permuted fit's statistic, and the most evidence that
    /// it has for any SNP. The test stops once it cannot reach the level.
    async fn test(
        &self,
        (observed, most): (f64, u32),
        kinds: &[(Kind, f64)],
        measure: impl Fn(u32, Fitted) -> Option<[f64; 2]>,
    ) -> Result<Option<Randomisation>> {
        let mut test =
            Randomisation { observed, permuted: Vec::new(), p: 1.0, snp_evidence: Vec::new() };
        let mut ahead = Vec::new().into_iter();
        for batch in BATCHES.into_iter().chain(std::iter::repeat(64)) {
            let done = test.permuted.len() as u32;
            if done == most
                || (test.rivals() + 1) as f64 > self.options.alpha * f64::from(most + 1) + 1e-9
            {
                break;
            }
            let numbers = done + 1..most.min(done + batch) + 1;
            if ahead.len() == 0 {
                // Each stage sends shards through a queue again, so they work further ahead than may be needed.
                let last = if self.survey.planner.shards() > 1 {
                    most.min(done + 1024)
                } else {
                    numbers.end - 1
                };
                let stage = format!("Permutations {} to {last} of at most {most}", numbers.start);
                ahead = self.fit_permuted(stage, kinds, numbers.start..last + 1).await?.into_iter();
            }
            for (number, fitted) in numbers.zip(&mut ahead) {
                let [statistic, evidence] = measure(number, fitted).ok_or_else(foreign)?;
                test.permuted.push(statistic);
                test.snp_evidence.push(evidence);
            }
        }
        test.p = (test.rivals() + 1) as f64 / (test.permuted.len() + 1) as f64;
        Ok((most > 0).then_some(test))
    }

    fn passes(&self, p: f64) -> bool {
        p <= self.options.alpha + 1e-12
    }

    /// Whether a SNP with this evidence is selected: by Westfall and Young's rule, or under the
    /// paper's rules whenever the model is a finding.
    fn selects(&self, test: &Option<Randomisation>, evidence: f64) -> bool {
        match test {
            Some(test) => {
                self.passes(test.p)
                    && (self.options.is_published() || self.passes(test.snp_p(evidence)))
            }
            None => self.options.is_published(),
        }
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
                snp: variant.id.clone(),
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
        ModelFindings::new(self.survey.facts(), found, test, snps)
    }
}

fn foreign() -> Error {
    Error::Device("a fit is not of the kind that was asked for".into())
}

/// From the losses of each fold at each size, the mean losses with the standard errors of their
/// differences from the least; and the first size that is within one of those of the least.
fn one_standard_error(by_fold: &[Vec<f64>]) -> (Vec<[f64; 2]>, usize) {
    let (folds, sizes) = (by_fold.len() as f64, 0..by_fold[0].len());
    let mean = |size: usize| by_fold.iter().map(|losses| losses[size]).sum::<f64>() / folds;
    let best = sizes.clone().min_by(|&a, &b| mean(a).total_cmp(&mean(b))).unwrap_or(0);
    let point = |size: usize| {
        let deviations =
            by_fold.iter().map(|losses| losses[size] - losses[best] - (mean(size) - mean(best)));
        [
            mean(size),
            libm::sqrt(deviations.map(|one| one * one).sum::<f64>() / (folds - 1.0) / folds),
        ]
    };
    let points: Vec<_> = sizes.map(point).collect();
    let chosen =
        points.iter().position(|[loss, error]| *loss <= points[best][0] + error).unwrap_or(best);
    (points, chosen)
}
