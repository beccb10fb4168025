//! The first look at a study, which every later stage builds on.

use std::sync::Arc;

use interloci_core::ld::{Positions, r2};
use interloci_core::model::{Oriented, Response, SnpStats};
use interloci_core::scan::{LinkScan, Snp, Strata, Tiling};
use interloci_core::stats::Statistic;
use interloci_core::study::{Cohort, Covariate, GenotypeSource, Study, distinct};
use interloci_core::work::Planner;

use super::focus::Focus;
use super::null_model::NullModel;
use super::null_model::setting::FitSettings;
use super::study_facts::{Removed, StudyFacts};
use crate::options::{PairOptions, Transform};
use crate::{Error, Result};

/// A study with its null model fitted, and each variant counted and tested alone.
pub struct PreparedStudy {
    pub study: Arc<Study>,
    pub planner: Planner,
    pub statistic: Statistic,
    pub model: Arc<NullModel>,
    setting: FitSettings,
    pub focus: Focus,
    /// Of every variant, in all samples that have the trait.
    pub singles: Arc<Vec<SnpStats>>,
    /// The variants that can be analysed, in ascending order.
    pub usable: Vec<u32>,
    pub positions: Positions,
    removed: Removed,
}

impl PreparedStudy {
    pub async fn take(
        study: Arc<Study>,
        planner: Planner,
        options: &PairOptions,
        statistic: Statistic,
        transform: Transform,
        focus: Focus,
    ) -> Result<Self> {
        let setting =
            FitSettings::new(study.clone(), planner.clone(), options, statistic, transform);
        let model =
            NullModel::fit(&setting, setting.response(&options.adjustment.condition)?).await?;
        let singles = model.singles.clone();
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
        Ok(Self {
            study,
            planner,
            statistic,
            model: model.into(),
            setting,
            focus,
            singles,
            usable,
            positions,
            removed,
        })
    }

    /// The null model of a case/control trait, fitted again in fewer samples.
    pub async fn model_in(&self, cohort: Cohort) -> Result<NullModel> {
        let response = Response::binary(cohort.into(), self.model.unadjusted.regressors.clone());
        NullModel::fit(&self.setting, response).await
    }

    /// The linked pairs among `variants`, or between them and `others`.
    pub async fn links(&self, variants: &[u32], others: Option<&[u32]>) -> Result<Vec<[u32; 2]>> {
        let snps = |variants: &[u32]| {
            variants
                .iter()
                .map(|&variant| Snp::new(variant, &self.singles[variant as usize]))
                .collect()
        };
        let strata = Arc::new(Strata::classes(&self.study.cohort));
        let tiling = Tiling::new(strata.samples, self.planner.shards());
        let tiling = match others {
            None => tiling.within(snps(variants)),
            Some(others) => tiling.between(snps(variants), snps(others)),
        };
        self.planner
            .auxiliary()
            .run("Measuring LD".into(), tiling.costs(), move |at| LinkScan {
                tile: tiling.tile(at),
                strata: strata.clone(),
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

    pub fn oriented(&self, variant: u32) -> Oriented {
        (variant, self.counted_allele(variant).0 == 1)
    }

    /// The error for when a direct recount of a pair is not what a kernel gave.
    pub fn miscounted(&self, pair: [u32; 2]) -> Error {
        let [first, second] = pair.map(|variant| self.name(variant));
        Error::Device(format!(
            "a recount of {first} × {second} disagrees with the scan, so the device cannot be trusted; \
             run again with --backend cpu"
        ))
    }

    pub fn name(&self, variant: u32) -> String {
        self.study.variants[variant as usize].id.to_string()
    }

    pub fn facts(&self) -> StudyFacts {
        let [controls, cases] = self.study.cohort.sizes();
        let categories = |(_, covariate): &(_, Covariate)| match covariate {
            Covariate::Numeric(_) => None,
            Covariate::Categorical(levels) => {
                Some(distinct(self.study.cohort.samples().filter_map(|at| levels[at])).len() as u32)
            }
        };
        let called =
            |&at: &u32| u64::from(self.singles[at as usize].genotypes().iter().sum::<u32>());
        let (called, size) = (self.usable.iter().map(called), f64::from(controls + cases));
        let mean = called.clone().sum::<u64>() as f64 / self.usable.len() as f64;
        StudyFacts {
            categories: self.study.phenotype.covariates.iter().map(categories).collect(),
            call_rate: called.min().map(|least| [mean / size, least as f64 / size]),
            trait_origin: self.study.phenotype.origin.clone(),
            samples: self.study.samples.len() as u32,
            analysed: controls + cases,
            cases: (!self.model.unadjusted.is_quantitative()).then_some(cases),
            covariates: self
                .study
                .phenotype
                .covariates
                .iter()
                .map(|(name, _)| name.clone())
                .collect(),
            adjustment: self.model.facts(),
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
}

/// Whether two variants are on one chromosome and correlated. Either may be of the background.
pub fn are_one_locus(PreparedStudy { study, .. }: &PreparedStudy, pair: [u32; 2]) -> bool {
    const MIN_R2: f64 = 0.05;
    let [first, second] = pair.map(|variant| study.genotypes.calls(variant));
    study.variant(pair[0]).chromosome == study.variant(pair[1]).chromosome
        && r2(&study.cohort.count_pair(first, second).pooled()) > MIN_R2
}
