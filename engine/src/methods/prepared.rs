//! The prepared study, which every later stage builds on.

use std::sync::Arc;

use interloci_core::ld::{Positions, r2};
use interloci_core::model::{Oriented, Response, SnpStats};
use interloci_core::scan::{LinkScan, Snp, Strata, Tiling};
use interloci_core::study::{Cohort, Covariate, GenotypeSource, Study, distinct};
use interloci_core::work::Planner;

use super::focus::Focus;
use super::null_model::NullModel;
use super::null_model::setting::FitSettings;
use super::study_facts::{Removed, StudyFacts};
use crate::{Error, Result};

/// A study with its null model fitted, and each variant counted and tested alone.
pub struct PreparedStudy {
    pub study: Arc<Study>,
    pub planner: Planner,
    pub model: Arc<NullModel>,
    pub setting: FitSettings,
    pub focus: Focus,
    /// Each variant's counts and test, in all samples that have the trait.
    pub singles: Arc<Vec<SnpStats>>,
    /// The variants that can be analysed, in ascending order.
    pub usable: Vec<u32>,
    pub positions: Positions,
    removed: Removed,
}

impl PreparedStudy {
    pub async fn new(setting: FitSettings, focus: Focus) -> Result<Self> {
        let (study, planner) = (setting.study.clone(), setting.planner.clone());
        let model = Arc::new(NullModel::fit(&setting, setting.response()?).await?);
        let singles = model.singles.clone();
        let samples = study.samples.len();
        let with_trait = (0..samples).filter_map(|at| study.phenotype.status(at)).count() as u32;
        let mut removed = Removed {
            samples_without_trait: samples as u32 - with_trait,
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
        Ok(Self { study, planner, model, setting, focus, singles, usable, positions, removed })
    }

    /// The null model of a case/control trait, fitted again in fewer samples.
    pub async fn model_in(&self, cohort: Cohort) -> Result<NullModel> {
        let response = Response::binary(cohort.into(), self.model.unadjusted.regressors.clone());
        NullModel::fit(&self.setting, response).await
    }

    /// The pairs in LD among `variants`, or between them and `others`.
    pub async fn links(&self, variants: &[u32], others: Option<&[u32]>) -> Result<Vec<[u32; 2]>> {
        let snp = |&variant: &u32| Snp::new(variant, &self.singles[variant as usize]);
        let snps = |variants: &[u32]| variants.iter().map(snp).collect();
        let strata = Arc::new(Strata::classes(&self.study.cohort));
        let tiling = Tiling::new(strata.samples, self.planner.shards());
        let tiling = match others {
            None => tiling.within(snps(variants)),
            Some(others) => tiling.between(snps(variants), snps(others)),
        };
        let costs = tiling.costs();
        let unit = move |at| LinkScan { tile: tiling.tile(at), strata: strata.clone() };
        self.planner.auxiliary().run("Measuring LD".into(), costs, unit).await
    }

    /// Which of a variant's two alleles is counted, and the minor allele's frequency. Unless the
    /// focus says otherwise that is the minor one, and at a frequency of 0.5 the first in the
    /// alphabet, so that no file's order of alleles matters.
    pub fn counted_allele(&self, variant: u32) -> (usize, f64) {
        let counts = self.singles[variant as usize].allele_counts();
        let alleles = &self.study.variant(variant).alleles;
        let minor = usize::from((counts[1], &alleles[1]) < (counts[0], &alleles[0]));
        let maf = f64::from(counts[minor]) / f64::from(counts[0] + counts[1]);
        (self.focus.counted.get(&variant).copied().unwrap_or(minor), maf)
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
        self.study.variant(variant).id.to_string()
    }

    pub fn facts(&self) -> StudyFacts {
        let Study { cohort, phenotype, variants, samples, chromosomes, .. } = &*self.study;
        let [controls, cases] = cohort.sizes();
        let categories = |(_, covariate): &(_, Covariate)| {
            let Covariate::Categorical(levels) = covariate else { return None };
            Some(distinct(cohort.samples().filter_map(|at| levels[at])).len() as u32)
        };
        let called =
            |&at: &u32| u64::from(self.singles[at as usize].genotypes().iter().sum::<u32>());
        let (called, size) = (self.usable.iter().map(called), f64::from(controls + cases));
        let mean = called.clone().sum::<u64>() as f64 / self.usable.len() as f64;
        StudyFacts {
            categories: phenotype.covariates.iter().map(categories).collect(),
            call_rate: called.min().map(|least| [mean / size, least as f64 / size]),
            trait_origin: phenotype.origin.clone(),
            samples: samples.len() as u32,
            analysed: controls + cases,
            cases: (!self.model.unadjusted.is_quantitative()).then_some(cases),
            covariates: phenotype.covariates.iter().map(|(name, _)| name.clone()).collect(),
            adjustment: self.model.facts(),
            unmatched: self.focus.unmatched.clone(),
            variants: variants.len() as u32,
            removed: self.removed.clone(),
            numbers_taken_as_sex_chromosomes: chromosomes.skips_by_guess(variants),
            positions_used: self.positions.are_used(),
        }
    }
}

/// Whether two variants are on one chromosome and correlated. Either may be of the background.
pub fn are_one_locus(PreparedStudy { study, .. }: &PreparedStudy, pair: [u32; 2]) -> bool {
    const MIN_R2: f64 = 0.05;
    study.variant(pair[0]).chromosome == study.variant(pair[1]).chromosome
        && r2_in(&study.cohort, study, pair) > MIN_R2
}

/// The r² of two of a study's variants in `cohort`.
pub fn r2_in(cohort: &Cohort, study: &Study, pair: [u32; 2]) -> f64 {
    let [first, second] = pair.map(|variant| study.genotypes.calls(variant));
    r2(&cohort.count_pair(first, second).pooled())
}
