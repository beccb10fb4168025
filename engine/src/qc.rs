//! Quality control: from a study as it was read to the one that is analysed.
//!
//! The filters run on rayon's threads, and give the same result on any number of them.

mod background;
mod components;
mod counts;
mod eigen;
pub(crate) mod genes;
pub(crate) mod linkage;
mod lists;
mod marginal;
pub(crate) mod pruning;
mod relatedness;
mod relationship;
mod sex;
mod standardised;

use std::fmt::Display;

use serde::{Deserialize, Serialize};

pub(crate) use components::Components;
pub use linkage::LdPair;
pub(crate) use relationship::Matrix;

use crate::formats::{Files, Fileset, InputFacts, Need, Reader, Rules, ids, quoted};
use crate::options::{FilterOptions, InputOptions, QcOptions, Request};
use crate::report::counted;
use crate::study::{Sample, Study, Variant, mask};
use crate::{Error, Result};
use genes::Genes;
use lists::Selection;

/// What one filter removed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify), tsify(missing_as_null))]
pub struct FilterStep {
    /// Its flag and value.
    pub filter: String,
    /// The number of samples, if it is a filter of samples.
    pub samples: Option<u32>,
    /// The number of variants, if it is a filter of variants.
    pub variants: Option<u32>,
    /// What it rested on, where that is not plain.
    pub note: Option<String>,
}

/// How a study came to be as it is analysed.
#[derive(Debug, Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify), tsify(missing_as_null))]
#[serde(rename_all = "camelCase")]
pub struct Preparation {
    /// How the input was to be read and filtered.
    pub input_options: InputOptions,
    /// What was read, if files were.
    pub input: Option<InputFacts>,
    /// Each filter, in the order that they applied.
    pub filters: Vec<FilterStep>,
    /// The eigenvalue of each principal component.
    pub eigenvalues: Vec<f64>,
    /// The samples and the variants that each step removed, but for variants that were never read.
    #[serde(skip)]
    pub(crate) removed: Vec<(Vec<Sample>, Vec<Variant>)>,
    #[serde(skip)]
    pub(crate) components: Option<Components>,
    #[serde(skip)]
    pub(crate) relationships: Option<Matrix>,
    #[serde(skip)]
    pub(crate) genes: Option<Genes>,
    /// The samples that frequencies and linkage are taken from.
    #[serde(skip)]
    pub(crate) founders: Option<Vec<u64>>,
}

/// Tells how far a named step has come, from 0 to 1.
pub(crate) type OnProgress<'a> = &'a dyn Fn(&str, f64);

/// Reads a study and applies the filters.
pub(crate) fn prepare(
    request: &Request,
    filesets: &[Fileset],
    options: &InputOptions,
    files: &dyn Files,
    on_progress: OnProgress,
) -> Result<(Study, Preparation)> {
    let filters = &options.filters;
    let genes = filters
        .genes
        .as_ref()
        .map(|file| crate::formats::genes::read(files, file, options))
        .transpose()?;
    let selection = Selection::new(options, files)?;
    let rules = Rules { options, wanted: &|variant| selection.may_keep(variant) };
    let need = if request.needs_trait() { Need::Required } else { Need::Optional };
    let (study, input) = Reader { files, rules, on_progress }.study(filesets, need)?;

    // What memory a machine has is no part of a result.
    let input_options = InputOptions { memory: None, ..options.clone() };
    let record = Preparation { input_options, input: Some(input), ..Preparation::default() };
    let mut work = Work { study, record, options, on_progress, kept_samples: Vec::new() };
    selection.apply(&mut work)?;
    for (flag, file, keeps) in
        [("--keep", &filters.keep, true), ("--remove", &filters.remove, false)]
    {
        if let Some(file) = file {
            let ids::List { is_listed, unmatched, id_name } =
                ids::listed(files, file, &work.study.samples, options)?;
            let is_plinks = |name: &&String| matches!(name.as_str(), "IID" | "1" | "2");
            let column = id_name.iter().find(|name| !is_plinks(name));
            let notes = [
                column.map(|name| format!("by the column {}", quoted(name))),
                (unmatched > 0)
                    .then(|| format!("{} matched no sample", counted(unmatched, "line"))),
            ];
            let note = notes.into_iter().flatten().reduce(|first, second| first + "; " + &second);
            work.record.input.iter_mut().for_each(|input| input.id_columns.extend(id_name.clone()));
            let kept: Vec<_> = is_listed.iter().map(|&is| is == keeps).collect();
            work.keep_samples(flag, file, &kept, note)?;
        }
    }
    work.record
        .input
        .iter()
        .try_for_each(|input| options.format.check_id_columns(&input.id_columns))?;
    if need == Need::Required {
        work.study.check_trait()?;
    }
    counts::filter_samples(&mut work)?;
    counts::filter_variants(&mut work)?;
    pruning::apply(&mut work)?;
    relatedness::apply(&mut work)?;
    let wants_matrix = matches!(request, Request::Qc(QcOptions { make_rel: true, .. }));
    components::apply(&mut work, wants_matrix)?;
    // These two choose few variants, and by the trait, so ancestry is not judged from what they leave.
    let background = background(&work, request, (filesets, files))?;
    genes::apply(&mut work, genes)?;
    if need == Need::Required {
        sex::prepare(&mut work);
    }
    marginal::apply(&mut work, request.marginal_filter())?;
    work.record.founders = Some(work.founders());
    background.into_iter().for_each(|background| work.study.set_background(background));
    Ok((work.study, work.record))
}

/// Variants of the whole input, if the null model needs them and the filters narrow the study.
fn background(
    work: &Work,
    request: &Request,
    input: (&[Fileset], &dyn Files),
) -> Result<Option<Study>> {
    let (filters, options) = (work.filters(), request.pair_options());
    let named = &options.adjustment.condition;
    let has_trait = work.study.check_trait().is_ok();
    if !(request.has_null_model() && has_trait && (options.fits_null_model() || !named.is_empty()))
    {
        return Ok(None);
    }
    if !filters.chr.is_empty() || !filters.region.is_empty() || filters.extract.is_some() {
        return background::read(work, input, named).map(Some);
    }
    let narrows = (filters.genes.is_some() && !filters.keep_intergenic)
        || request.marginal_filter().is_some();
    Ok(narrows.then(|| background::held(&work.study, named)))
}

/// A study on its way through the filters.
struct Work<'a> {
    study: Study,
    record: Preparation,
    options: &'a InputOptions,
    on_progress: OnProgress<'a>,
    /// For each filter of samples so far, those that it kept.
    kept_samples: Vec<Vec<bool>>,
}

impl<'a> Work<'a> {
    fn filters(&self) -> &'a FilterOptions {
        &self.options.filters
    }

    /// The samples without parents, as in PLINK; or all, if that is asked for or there are none.
    fn founders(&self) -> Vec<u64> {
        let samples = &self.study.samples;
        let all =
            self.filters().nonfounders || samples.iter().all(|sample| sample.parents.is_some());
        self.mask(|sample| all || sample.parents.is_none())
    }

    fn mask(&self, is_member: impl Fn(&Sample) -> bool) -> Vec<u64> {
        mask::of(&self.study.samples.iter().map(is_member).collect::<Vec<_>>())
    }

    fn keep_samples(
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

    fn keep_variants(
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

    fn note_variants(&mut self, filter: String, removed: Vec<Variant>, note: Option<String>) {
        self.record.filters.push(FilterStep {
            filter,
            samples: None,
            variants: Some(removed.len() as u32),
            note,
        });
        self.record.removed.push((Vec::new(), removed));
    }

    fn check_variants_remain(&self) -> Result<()> {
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
fn with_progress<T: Sync, U: Send>(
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
