//! The first look at a study, which every later stage builds on.

use std::sync::Arc;

use super::findings::{Removed, SingleTest, StudyFacts};
use super::focus::Focus;
use super::nearness::Positions;
use super::round::Round;
use crate::error::require;
use crate::options::{Correction, PairOptions, Transform};
use crate::scan::census::{Census, Single};
use crate::scan::design::Design;
use crate::scan::links::LinkScan;
use crate::scan::response::{Model, Response};
use crate::scan::tile::{Snp, Tiling};
use crate::stats::Statistic;
use crate::study::{Covariate, Phenotype, Study, Trait};
use crate::work::Planner;
use crate::{Error, Result};

/// A study with each variant counted and tested alone.
pub struct Survey {
    pub study: Arc<Study>,
    pub planner: Planner,
    pub rule: Statistic,
    pub response: Arc<Response>,
    pub focus: Focus,
    /// Of every variant, in all samples that have the trait.
    pub singles: Arc<Vec<Single>>,
    /// The variants that can be analysed, in ascending order.
    pub usable: Vec<u32>,
    pub positions: Positions,
    removed: Removed,
}

impl Survey {
    pub async fn take(
        study: Arc<Study>,
        planner: Planner,
        options: &PairOptions,
        rule: Statistic,
        transform: Transform,
        focus: Focus,
    ) -> Result<Self> {
        let Phenotype { values, covariates, .. } = &study.phenotype;
        let has_numeric =
            covariates.iter().any(|(_, covariate)| matches!(covariate, Covariate::Numeric(_)));
        require(
            !(options.correction == Correction::Permutation
                && has_numeric
                && matches!(values, Trait::Binary(_))),
            "--correction permutation shuffles cases within categories, so it cannot hold a numeric \
             covariate fixed; use another correction, or only categorical covariates",
        )?;
        let response = Arc::new(Response::of(&study, transform, options.seed)?);
        let singles = census(&planner, &study, &response, rule).await?;
        let with_trait = (0..study.samples.len())
            .filter(|&at| study.phenotype.status(at).is_some())
            .count() as u32;
        let mut removed = Removed {
            samples_without_trait: study.samples.len() as u32 - with_trait,
            samples_without_covariate: with_trait - study.cohort.size(),
            ..Removed::default()
        };
        let mut usable = Vec::new();
        for ((index, variant), single) in (0..).zip(&study.variants).zip(singles.iter()) {
            if variant.position < 0 {
                removed.negative_position += 1;
            } else if !study.chromosomes.is_analysed(&variant.chromosome) {
                removed.non_autosomal += 1;
            } else if !single.varies() {
                removed.monomorphic += 1;
            } else {
                usable.push(index);
            }
        }
        if usable.len() < 2 {
            return Err(Error::Study(format!(
                "a pair needs two autosomal variants that vary between samples, but the study has {}",
                usable.len()
            )));
        }
        let positions = Positions::of(&study, &usable);
        Ok(Self { study, planner, rule, response, focus, singles, usable, positions, removed })
    }

    /// Every variant counted and tested again, in fewer samples.
    pub async fn singles_in(&self, response: &Arc<Response>) -> Result<Arc<Vec<Single>>> {
        census(&self.planner, &self.study, response, self.rule).await
    }

    /// The linked pairs among `variants`, or between them and `others`.
    pub async fn links(&self, variants: &[u32], others: Option<&[u32]>) -> Result<Vec<[u32; 2]>> {
        let snps = |variants: &[u32]| {
            variants
                .iter()
                .map(|&variant| Snp::new(variant, &self.singles[variant as usize]))
                .collect()
        };
        let design = Arc::new(Design::classes(&self.study.cohort));
        let tiling = Tiling::new(design.samples, self.planner.shards());
        let tiling = match others {
            None => tiling.within(snps(variants)),
            Some(others) => tiling.between(snps(variants), snps(others)),
        };
        self.planner
            .aside()
            .run("Measuring linkage".into(), tiling.costs(), move |at| LinkScan {
                tile: tiling.tile(at),
                design: design.clone(),
            })
            .await
    }

    /// Which of a variant's two alleles is counted, and the minor allele's frequency. Unless the
    /// focus says otherwise that is the minor one, and at a frequency of 0.5 the first in the
    /// alphabet, so that no file's order of alleles matters.
    pub fn counted_allele(&self, variant: u32) -> (usize, f64) {
        let counts = self.singles[variant as usize].allele_counts();
        let alleles = &self.study.variants[variant as usize].alleles;
        let minor = usize::from((counts[1], &alleles[1]) < (counts[0], &alleles[0]));
        (
            self.focus.counted.get(&variant).copied().unwrap_or(minor),
            f64::from(counts[minor]) / f64::from(counts[0] + counts[1]),
        )
    }

    pub fn name(&self, variant: u32) -> String {
        self.study.variants[variant as usize].id.to_string()
    }

    pub fn facts(&self) -> StudyFacts {
        let [controls, cases] = self.study.cohort.sizes();
        StudyFacts {
            trait_origin: self.study.phenotype.origin.clone(),
            samples: self.study.samples.len() as u32,
            analysed: controls + cases,
            cases: (!self.response.is_quantitative()).then_some(cases),
            covariates: self
                .study
                .phenotype
                .covariates
                .iter()
                .map(|(name, _)| name.clone())
                .collect(),
            unmatched: self.focus.unmatched.clone(),
            variants: self.study.variants.len() as u32,
            removed: self.removed.clone(),
            numbers_taken_as_sex_chromosomes: self
                .study
                .chromosomes
                .skips_by_guess(&self.study.variants),
            positions_used: self.positions.are_used(),
        }
    }

    pub fn single_tests(&self, rounds: &[Round]) -> Vec<SingleTest> {
        let mut set_aside_in = vec![None; self.singles.len()];
        for round in rounds {
            for &variant in &round.set_aside {
                set_aside_in[variant as usize] = Some(round.number);
            }
        }
        let test = |&variant: &u32| {
            let single = &self.singles[variant as usize];
            let (counted, maf) = self.counted_allele(variant);
            SingleTest {
                variant,
                counted,
                maf,
                n: single.genotypes().iter().sum(),
                score: single.score,
                set_aside_in: set_aside_in[variant as usize],
            }
        };
        self.usable.iter().map(test).collect()
    }
}

async fn census(
    planner: &Planner,
    study: &Study,
    response: &Arc<Response>,
    rule: Statistic,
) -> Result<Arc<Vec<Single>>> {
    let variants = study.variants.len() as u32;
    let per_unit = (if matches!(response.model, Model::Table) { 1 << 25 } else { 1 << 20 }
        / study.samples.len() as u32)
        .clamp(16, 4096);
    let visits = if matches!(response.model, Model::Table) { 3.0 } else { 300.0 };
    let cost = f64::from(per_unit) * (1e4 + visits * study.samples.len() as f64);
    let (costs, response) = (vec![cost; variants.div_ceil(per_unit) as usize], response.clone());
    let unit = move |at: usize| {
        let first = at as u32 * per_unit;
        Census { response: response.clone(), variants: first..variants.min(first + per_unit), rule }
    };
    planner.aside().run("Testing single SNPs".into(), costs, unit).await.map(Arc::new)
}
