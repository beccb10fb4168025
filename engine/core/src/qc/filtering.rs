//! A study on its way through the filters.

use std::fmt::Display;

use super::record::{FilterStep, Preparation};
use crate::Result;
use crate::error::bail;
use crate::options::{FilterOptions, InputOptions};
use crate::study::{Sample, Study, Variant, mask};

/// A callback that is told how far a named step has come, from 0 to 1.
pub type OnProgress<'a> = &'a dyn Fn(&str, f64);

pub struct Filtering<'a> {
    pub study: Study,
    pub record: Preparation,
    pub options: &'a InputOptions,
    pub on_progress: OnProgress<'a>,
    /// The samples that each filter of samples has kept so far.
    pub kept_samples: Vec<Vec<bool>>,
}

impl<'a> Filtering<'a> {
    pub fn new(study: Study, options: &'a InputOptions, on_progress: OnProgress<'a>) -> Self {
        Self { study, record: Default::default(), options, on_progress, kept_samples: Vec::new() }
    }

    pub fn filters(&self) -> &'a FilterOptions {
        &self.options.filters
    }

    /// The samples without parents, as in PLINK; or all, if that is asked for or there are none.
    pub fn founders(&self) -> Vec<u64> {
        let has_founders = self.study.samples.iter().any(|sample| sample.parents.is_none());
        let all = self.filters().nonfounders || !has_founders;
        self.mask(|sample| all || sample.parents.is_none())
    }

    pub fn mask(&self, is_member: impl Fn(&Sample) -> bool) -> Vec<u64> {
        mask::of(&self.study.samples.iter().map(is_member).collect::<Vec<_>>())
    }

    pub fn keep_samples(
        &mut self,
        flag: &str,
        value: impl Display,
        kept: &[bool],
        note: Option<String>,
    ) -> Result<()> {
        let filter = format!("{flag} {value}");
        if !kept.contains(&true) {
            bail!("{filter} leaves none of the {} samples", kept.len());
        }
        let removed = self.study.retain_samples(kept);
        self.kept_samples.push(kept.to_vec());
        let samples = Some(removed.len() as u32);
        self.record.filters.push(FilterStep { filter, samples, variants: None, note });
        self.record.removed.push((removed, Vec::new()));
        Ok(())
    }

    pub fn keep_variants(
        &mut self,
        flag: &str,
        value: impl Display,
        kept: &[bool],
        note: Option<String>,
    ) -> Result<()> {
        let removed = self.study.retain_variants(kept);
        self.note_variants(format!("{flag} {value}"), removed, note);
        self.check_variants_remain()
    }

    pub fn note_variants(&mut self, filter: String, removed: Vec<Variant>, note: Option<String>) {
        let variants = Some(removed.len() as u32);
        self.record.filters.push(FilterStep { filter, samples: None, variants, note });
        self.record.removed.push((Vec::new(), removed));
    }

    pub fn check_variants_remain(&self) -> Result<()> {
        let culprit = self.record.filters.iter().rfind(|step| step.variants > Some(0));
        let culprit = culprit.filter(|_| self.study.variants.is_empty());
        let Some(FilterStep { filter, note, .. }) = culprit else { return Ok(()) };
        let note = note.as_ref().map_or(String::new(), |note| format!(": {note}"));
        bail!("{filter} leaves no variant{note}")
    }
}

/// Runs `work` on each task on all threads, and gathers the results in order, reporting progress.
pub fn with_progress<T: Sync, U: Send>(
    (stage, on_progress): (&str, OnProgress),
    tasks: &[T],
    work: impl Fn(&T) -> U + Sync,
    mut gather: impl FnMut(U) -> Result<()>,
) -> Result<()> {
    use rayon::prelude::*;
    let per_batch = (8 * rayon::current_num_threads()).max(tasks.len() / 200);
    for (at, batch) in tasks.chunks(per_batch).enumerate() {
        on_progress(stage, (at * per_batch) as f64 / tasks.len() as f64);
        let results: Vec<_> = batch.par_iter().with_max_len(1).map(&work).collect();
        results.into_iter().try_for_each(&mut gather)?;
    }
    Ok(())
}
