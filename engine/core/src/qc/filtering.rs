//! A study on its way through the filters.

use std::fmt::Display;

use super::record::{FilterStep, Preparation};
use crate::options::{FilterOptions, InputOptions};
use crate::study::{Sample, Study, Variant, mask};
use crate::{Error, Result};

/// Tells how far a named step has come, from 0 to 1.
pub type OnProgress<'a> = &'a dyn Fn(&str, f64);

/// A study on its way through the filters.
pub struct Filtering<'a> {
    pub study: Study,
    pub record: Preparation,
    pub options: &'a InputOptions,
    pub on_progress: OnProgress<'a>,
    /// For each filter of samples so far, those that it kept.
    pub kept_samples: Vec<Vec<bool>>,
}

impl<'a> Filtering<'a> {
    pub fn new(study: Study, options: &'a InputOptions, on_progress: OnProgress<'a>) -> Self {
        Self {
            study,
            record: Preparation::default(),
            options,
            on_progress,
            kept_samples: Vec::new(),
        }
    }

    pub fn filters(&self) -> &'a FilterOptions {
        &self.options.filters
    }

    /// The samples without parents, as in PLINK; or all, if that is asked for or there are none.
    pub fn founders(&self) -> Vec<u64> {
        let samples = &self.study.samples;
        let all =
            self.filters().nonfounders || samples.iter().all(|sample| sample.parents.is_some());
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
            return Err(Error::Study(format!(
                "{filter} leaves none of the {} samples",
                kept.len()
            )));
        }
        let removed = self.study.retain_samples(kept);
        self.kept_samples.push(kept.to_vec());
        self.record.filters.push(FilterStep {
            filter,
            samples: Some(removed.len() as u32),
            variants: None,
            note,
        });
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
        self.record.filters.push(FilterStep {
            filter,
            samples: None,
            variants: Some(removed.len() as u32),
            note,
        });
        self.record.removed.push((Vec::new(), removed));
    }

    pub fn check_variants_remain(&self) -> Result<()> {
        let culprit = self.record.filters.iter().rfind(|step| step.variants > Some(0));
        match culprit.filter(|_| self.study.variants.is_empty()) {
            Some(FilterStep { filter, note, .. }) => {
                let note = note.as_ref().map_or(String::new(), |note| format!(": {note}"));
                Err(Error::Study(format!("{filter} leaves no variant{note}")))
            }
            None => Ok(()),
        }
    }
}

/// What `work` makes of each task, on all threads, with progress told between batches.
pub fn with_progress<T: Sync, U: Send>(
    (stage, on_progress): (&str, OnProgress),
    tasks: &[T],
    work: impl Fn(&T) -> U + Sync,
    mut gather: impl FnMut(&T, U) -> Result<()>,
) -> Result<()> {
    use rayon::prelude::*;
    let per_batch = (8 * rayon::current_num_threads()).max(tasks.len() / 200);
    for (at, batch) in tasks.chunks(per_batch).enumerate() {
        on_progress(stage, (at * per_batch) as f64 / tasks.len() as f64);
        let results: Vec<_> = batch.par_iter().with_max_len(1).map(&work).collect();
        batch.iter().zip(results).try_for_each(|(task, result)| gather(task, result))?;
    }
    Ok(())
}
