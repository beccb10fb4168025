//! What was read and what the filters made of it, in plain words.

use interloci_core::qc::{FilterStep, Preparation};
use interloci_core::study::{GenotypeSource, Study, Trait, count_classes, mask};
use interloci_core::text::{counted, some_of, thousands};
use rayon::prelude::*;

use super::paragraph::Paragraph;
use super::words::{number_of, percent};
use crate::methods::LdResults;

/// Describes the input and the filters. With no filter and no note it is empty, unless `always`.
pub fn preparation(Preparation { input, filters, .. }: &Preparation, always: bool) -> Vec<String> {
    let input =
        input.as_ref().filter(|input| always || !filters.is_empty() || !input.notes.is_empty());
    let Some(input) = input else { return Vec::new() };
    let samples = counted(input.samples, "sample");
    let variants = counted(input.variants, "variant");
    let mut lines = vec![format!("Read {samples} and {variants} from {}.", some_of(&input.files))];
    for FilterStep { filter, samples, variants, note } in filters {
        let variants = variants.map_or_default(|count| counted(count, "variant"));
        let removed = samples.map_or(variants, |count| counted(count, "sample"));
        let note = note.as_ref().map_or_default(|note| format!(" ({note})"));
        lines.push(format!("  {filter} removed {removed}{note}."));
    }
    lines.extend(input.notes.iter().map(|note| format!("  {note}")));
    lines
}

pub fn size(verb: &str, study: &Study) -> String {
    let classes = match &study.phenotype.values {
        Trait::Binary(statuses) if statuses.iter().any(Option::is_some) => {
            format!(" ({})", count_classes(statuses))
        }
        _ => String::new(),
    };
    let samples = number_of(&study.samples, "sample");
    format!("{verb} {samples}{classes} and {}.", number_of(&study.variants, "variant"))
}

#[inline(never)]
pub fn kept(study: &Study) -> Paragraph {
    let (samples, variants) = (study.samples.len(), study.variants.len() as u32);
    let everyone = mask::everyone(samples);
    let missing = |at| u64::from(study.genotypes.calls(at).count_codes(&everyone)[3]);
    let missing: u64 = (0..variants).into_par_iter().with_min_len(256).map(missing).sum();
    let rate = percent(1.0 - missing as f64 / (samples as f64 * f64::from(variants)));
    let first = format!("{} The call rate is {rate}.", size("Kept", study));
    vec![first, format!("Trait: {}.", study.phenotype.origin)].into()
}

#[inline(never)]
pub fn ld(ld: &LdResults, min_r2: f64) -> Paragraph {
    let listed = format!("{} with r² of at least {min_r2}", counted(ld.pairs_listed, "pair"));
    let (measured, samples) = (thousands(ld.pairs_measured), counted(ld.measured_in, "sample"));
    vec![format!("Listed {listed}, of {measured} in the window, from {samples}.")].into()
}
