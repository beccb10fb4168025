//! X and Y in an analysis that asks for them.

use std::sync::Arc;

use super::filtering::Filtering;
use crate::study::{ChromosomeKind, Covariate, Sex};

/// Codes males as 0 or 2 on X and Y, and makes sex a covariate: where the trait differs by sex,
/// every variant on X would otherwise be associated with it.
pub fn prepare(work: &mut Filtering) {
    if !work.study.chromosomes.all_wanted {
        return;
    }
    let males = work.mask(|sample| sample.sex == Some(Sex::Male));
    let females = work.mask(|sample| sample.sex == Some(Sex::Female));
    let (study, mut has_any) = (&mut work.study, false);
    for (at, variant) in study.variants.iter().enumerate() {
        let kind = study.chromosomes.kind(&variant.chromosome);
        has_any |= matches!(kind, ChromosomeKind::X | ChromosomeKind::Y | ChromosomeKind::OtherSex);
        if let ChromosomeKind::X | ChromosomeKind::Y = kind {
            let (low, high) = Arc::make_mut(&mut study.genotypes).planes_mut(at);
            for (word, (low, high)) in low.iter_mut().zip(high).enumerate() {
                let absent = if kind == ChromosomeKind::Y { females[word] } else { 0 };
                *low |= absent;
                *high |= *low & (males[word] | absent);
            }
        }
    }
    let levels: Vec<_> =
        study.samples.iter().map(|sample| Some(sample.sex.map_or(2, |sex| sex as u32))).collect();
    let mut names = study.phenotype.covariates.iter().map(|(name, _)| name);
    let has_sex = names.any(|name| ["sex", "gender"].contains(&&*name.to_ascii_lowercase()));
    if has_any && !has_sex && levels.iter().any(|level| *level != levels[0]) {
        study.add_covariates([("sex".to_owned(), Covariate::Categorical(levels))]);
    }
    if let Some(input) = work.record.input.as_mut().filter(|_| has_any) {
        input.notes.push(match study.samples.iter().any(|sample| sample.sex.is_some()) {
            true => "On X and Y males count as 0 or 2, and their heterozygous calls are missing.".into(),
            false => "Warning: no sample's sex is known. Unless it is a covariate, a trait that differs by sex makes false findings on X.".into(),
        });
    }
}
