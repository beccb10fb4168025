//! The filters, in the order that they apply.

use super::filtering::{Filtering, OnProgress};
use super::lists::VariantSelection;
use super::record::FilteredStudy;
use super::source::{SampleList, StudySource};
use super::{background, components, counts, genes, pruning, relatedness, sex};
use crate::Result;
use crate::options::{FilterOptions, InputOptions};
use crate::text::{counted, quoted};

/// What the analysis that follows needs of the filters.
pub struct Needs<'a> {
    pub has_trait: bool,
    /// If a null model will be fitted, the SNPs that it is told to condition on.
    pub null_model: Option<&'a [String]>,
    pub relationship_matrix: bool,
}

/// Takes a study from its source, and applies the filters.
pub fn prepare(
    source: &dyn StudySource,
    options: &InputOptions,
    needs: &Needs,
    on_progress: OnProgress,
) -> Result<FilteredStudy> {
    let gene_list = options.filters.genes.as_ref().map(|name| source.genes(name)).transpose()?;
    let selection = VariantSelection::new(options, source)?;
    let (study, input) = source.study(&|variant| selection.may_keep(variant))?;
    let mut work = Filtering::new(study, options, on_progress);
    // What memory a machine has is no part of a result.
    work.record.input_options = InputOptions { memory: None, ..options.clone() };
    work.record.input = Some(input);

    selection.apply(&mut work)?;
    apply_sample_lists(&mut work, source)?;
    if needs.has_trait {
        work.study.check_trait()?;
    }
    counts::filter_samples(&mut work)?;
    counts::filter_variants(&mut work)?;
    pruning::apply(&mut work)?;
    if let Some(cutoff) = options.filters.rel_cutoff {
        relatedness::apply(&mut work, cutoff)?;
    }
    let components = options.filters.pcs.unwrap_or(0) as usize;
    if components > 0 || needs.relationship_matrix {
        components::apply(&mut work, components, needs.relationship_matrix)?;
    }
    // Genes hold few variants, so ancestry is not judged from what they leave.
    let named = needs.null_model.filter(|_| work.study.check_trait().is_ok());
    let background = named.map_or(Ok(None), |named| background::of(&work, source, named))?;
    genes::apply(&mut work, gene_list)?;
    if needs.has_trait {
        sex::prepare(&mut work);
    }
    work.record.founders = Some(work.founders());
    background.into_iter().for_each(|background| work.study.set_background(background));
    Ok(FilteredStudy { study: work.study, preparation: work.record })
}

fn apply_sample_lists(work: &mut Filtering, source: &dyn StudySource) -> Result<()> {
    let FilterOptions { keep, remove, .. } = work.filters();
    for (flag, name, keeps) in [("--keep", keep, true), ("--remove", remove, false)] {
        let Some(name) = name else { continue };
        let SampleList { is_listed, unmatched, id_name } =
            source.sample_list(name, &work.study.samples)?;
        let is_plinks = |name: &&String| matches!(name.as_str(), "IID" | "1" | "2");
        let column = id_name.iter().find(|name| !is_plinks(name));
        let notes = [
            column.map(|name| format!("by the column {}", quoted(name))),
            (unmatched > 0).then(|| format!("{} matched no sample", counted(unmatched, "line"))),
        ];
        let note = notes.into_iter().flatten().reduce(|first, second| first + "; " + &second);
        work.record.input.iter_mut().for_each(|input| input.id_columns.extend(id_name.clone()));
        let kept: Vec<_> = is_listed.iter().map(|&is| is == keeps).collect();
        work.keep_samples(flag, name, &kept, note)?;
    }
    let input = work.record.input.as_ref();
    input.map_or(Ok(()), |input| work.options.format.check_id_columns(&input.id_columns))
}
