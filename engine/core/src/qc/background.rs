//! Variants from the whole input, for the null model of an analysis that tests only some of them.
//!
//! One region or a list of candidates cannot show who is related to whom.

use twox_hash::XxHash3_64;

use super::counts;
use super::filtering::Filtering;
use super::lists::VariantSelection;
use super::source::StudySource;
use crate::options::FilterOptions;
use crate::study::{Genotypes, Phenotype, Study, Variant, distinct, evenly};
use crate::{Error, Result};

/// The most variants in a background, and the most bytes of their calls.
const MAX_VARIANTS: usize = 32_768;
const MAX_BYTES: usize = 128 << 20;

fn most(samples: usize) -> usize {
    (MAX_BYTES / (8 * Genotypes::words_per_variant(samples))).min(MAX_VARIANTS)
}

/// Some of the variants that are held now, before a filter narrows them.
pub fn held(study: &Study, named: &[String]) -> Study {
    let all: Vec<_> = (0..study.variants.len() as u32).collect();
    let is_named = |&at: &u32| is_among(study.variant(at), named);
    let spread = evenly(&all, most(study.samples.len()));
    study.subset(&distinct(all.into_iter().filter(is_named).chain(spread)))
}

fn is_among(variant: &Variant, named: &[String]) -> bool {
    let is_same = |id: &str| id == variant.id;
    named.iter().any(|id| is_same(id) || id.rsplit_once('@').is_some_and(|(bare, _)| is_same(bare)))
}

/// Variants of the whole input, if the filters narrow the study. Those that are `named` are among
/// them in any case.
pub fn of(work: &Filtering, source: &dyn StudySource, named: &[String]) -> Result<Option<Study>> {
    let FilterOptions { chr, region, extract, genes, keep_intergenic, .. } = work.filters();
    if !chr.is_empty() || !region.is_empty() || extract.is_some() || source.is_narrowed() {
        return read(work, source, named).map(Some);
    }
    Ok((genes.is_some() && !keep_intergenic).then(|| held(&work.study, named)))
}

/// Takes the input again, without `--chr`, `--region` and `--extract`.
#[inline(never)]
fn read(work: &Filtering, source: &dyn StudySource, named: &[String]) -> Result<Study> {
    let options = &mut work.options.clone();
    let filters = &mut options.filters;
    (filters.chr, filters.region, filters.extract) = Default::default();
    let (variants, samples) =
        work.record.input.as_ref().map_or((0, 0), |input| (input.variants, input.samples));
    // Text formats are parsed in any order, so a variant's own name and place decide whether it is read.
    let limit = most(samples as usize) as f64 / f64::from(variants) * u64::MAX as f64;
    let is_drawn = |Variant { id, position, .. }: &Variant| {
        XxHash3_64::oneshot_with_seed(*position as u64, id.as_bytes()) as f64 <= limit
    };
    let selection = VariantSelection::new(options, source)?;
    let wanted = |own: &Variant| is_among(own, named) || (is_drawn(own) && selection.may_keep(own));
    let explained = |cause| {
        Error::Study(format!(
            "ancestry and kinship are measured in the whole input, which --adjust none does not need: {cause}"
        ))
    };
    let mut study = source.whole(options, &wanted).map_err(explained)?;
    study.phenotype = Phenotype::absent(study.samples.len());
    work.kept_samples.iter().for_each(|kept| drop(study.retain_samples(kept)));
    study.chromosomes = work.study.chromosomes;
    let study = study.with_phenotype(work.study.phenotype.clone())?;
    let mut own = Filtering::new(study, options, work.on_progress);
    counts::filter_variants(&mut own).map_err(explained)?;
    Ok(own.study)
}
