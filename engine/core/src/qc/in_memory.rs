//! Filtering a study that is held in memory.

use std::ops::Range;

use foldhash::HashSet;

use super::pipeline::{Needs, prepare};
use super::record::FilteredStudy;
use super::source::{IsWanted, SampleList, StudySource};
use crate::options::{FilterOptions, InputOptions, Region};
use crate::study::{Gene, InputFacts, Sample, Study};
use crate::{Error, Result};

/// Quality control of a study in memory. The filters apply in the order that they stand here, and
/// give what the command line's filters give.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Filters {
    /// Keep only these chromosomes, unless there is none.
    pub chromosomes: Vec<String>,
    /// Keep only these regions, unless there is none.
    pub regions: Vec<Region>,
    /// Keep only the variants that have these IDs.
    pub variants: Option<Vec<String>>,
    /// Keep only the samples that have these IDs.
    pub samples: Option<Vec<String>>,
    /// Remove samples that lack more than this share of their calls.
    pub max_missing_per_sample: Option<f64>,
    /// Remove variants that lack more than this share of their calls.
    pub max_missing_per_variant: Option<f64>,
    /// Remove variants whose exact Hardy–Weinberg p-value, in controls, is below this.
    pub min_hardy_weinberg_p: Option<f64>,
    /// Remove variants whose minor allele frequency is below this.
    pub min_maf: Option<f64>,
    /// Remove variants that are in LD with others.
    pub pruning: Option<Pruning>,
    /// Remove samples until no two have a genomic relationship above this.
    pub max_relationship: Option<f64>,
    /// Add this many principal components as covariates.
    pub components: Option<u32>,
}

/// How strictly variants in LD are pruned.
#[derive(Clone, Copy, Debug)]
pub struct Pruning {
    /// The number of variants in a window.
    pub window: u32,
    /// The largest r² that two variants of one window may keep.
    pub max_r2: f64,
}

impl Filters {
    /// Filters a copy of `study`. If only a part of the genome is kept, variants from all of it stay
    /// in the background, so that a null model can still measure ancestry and kinship.
    ///
    /// # Errors
    /// If a filter is out of range, or leaves nothing.
    pub fn apply(&self, study: &Study) -> Result<FilteredStudy> {
        let list = |ids: &Option<Vec<String>>| ids.as_ref().map(|_| "(a list)".to_owned());
        let window =
            |Pruning { window, max_r2 }| [window.into(), 1.0, max_r2].map(|x| x.to_string()).into();
        let filters = FilterOptions {
            chr: self.chromosomes.clone(),
            region: self.regions.iter().map(Region::to_string).collect(),
            extract: list(&self.variants),
            keep: list(&self.samples),
            mind: self.max_missing_per_sample,
            geno: self.max_missing_per_variant,
            hwe: self.min_hardy_weinberg_p,
            maf: self.min_maf,
            indep_pairwise: self.pruning.map_or(Vec::new(), window),
            rel_cutoff: self.max_relationship,
            pcs: self.components,
            ..FilterOptions::default()
        };
        let options = InputOptions { filters, ..InputOptions::default() };
        options.validate()?;
        let has_trait = study.check_trait().is_ok();
        let needs = Needs { has_trait, null_model: Some(&[]), relationship_matrix: false };
        prepare(&InMemory(study, self), &options, &needs, &|_, _| ())
    }
}

struct InMemory<'a>(&'a Study, &'a Filters);

impl InMemory<'_> {
    fn part(&self, variants: Range<u32>, wanted: IsWanted) -> Study {
        self.0.subset(&Vec::from_iter(variants.filter(|&at| wanted(self.0.variant(at)))))
    }
}

impl StudySource for InMemory<'_> {
    fn study(&self, wanted: IsWanted) -> Result<(Study, InputFacts)> {
        let (samples, variants) = (self.0.samples.len() as u32, self.0.variants.len() as u32);
        let files = vec!["memory".into()];
        let facts = InputFacts { files, samples, variants, ..Default::default() };
        Ok((self.part(0..variants, wanted), facts))
    }

    fn whole(&self, _: &InputOptions, wanted: IsWanted) -> Result<Study> {
        Ok(self.part(self.0.kinship_variants(), wanted))
    }

    fn is_narrowed(&self) -> bool {
        !self.0.background.is_empty()
    }

    fn variant_list(&self, _: &str) -> Result<Vec<String>> {
        Ok(self.1.variants.clone().unwrap_or_default())
    }

    fn sample_list(&self, _: &str, samples: &[Sample]) -> Result<SampleList> {
        let mut ids: HashSet<_> = self.1.samples.iter().flatten().map(String::as_str).collect();
        let is_listed = samples.iter().map(|sample| ids.contains(&*sample.id)).collect();
        samples.iter().for_each(|sample| _ = ids.remove(&*sample.id));
        Ok(SampleList { is_listed, unmatched: ids.len() as u64, id_name: None })
    }

    fn genes(&self, _: &str) -> Result<Vec<Gene>> {
        Err(Error::Usage("genes come from a file".into()))
    }
}
