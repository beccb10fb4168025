//! Removing the SNPs that are associated with the trait on their own.

use std::sync::Arc;

use super::background;
use super::filtering::{Filtering, OnProgress, with_progress};
use super::record::FilteredStudy;
use crate::Result;
use crate::model::{Response, SingleSnpScan};
use crate::options::Transform;
use crate::stats::Statistic;
use crate::work::Task;

/// The filter of `--marginal-p`, for the commands that do not set SNPs aside round by round.
pub struct MarginalFilter {
    pub level: f64,
    pub transform: Transform,
    pub seed: u64,
}

impl MarginalFilter {
    /// Tests each SNP as a scan does, with the covariates alone. `null_model` is as in `Needs`.
    #[inline(never)]
    pub fn apply(
        &self,
        FilteredStudy { mut study, preparation }: FilteredStudy,
        null_model: Option<&[String]>,
        on_progress: OnProgress,
    ) -> Result<FilteredStudy> {
        // This chooses variants by the trait, so ancestry is not judged from what it leaves.
        if let Some(named) = null_model.filter(|_| study.background.is_empty()) {
            study.set_background(background::held(&study, named));
        }
        let response = Arc::new(Response::of(&study, self.transform, self.seed)?);
        let count = study.variants.len() as u32;
        let test = |&first: &u32| {
            let variants = first..count.min(first + 256);
            SingleSnpScan { response: response.clone(), variants, statistic: Statistic::Smaller }
                .run(&*study.genotypes)
        };
        let (firsts, mut kept): (Vec<_>, _) = ((0..count).step_by(256).collect(), Vec::new());
        with_progress(("Testing single SNPs", on_progress), &firsts, test, |singles| {
            kept.extend(singles.iter().map(|single| !single.is_marginal(self.level)));
            Ok(())
        })?;
        let options = Default::default();
        let mut work = Filtering::new(study, &options, on_progress);
        work.record = preparation;
        work.keep_variants("--marginal-p", self.level, &kept, None)?;
        Ok(FilteredStudy { study: work.study, preparation: work.record })
    }
}
