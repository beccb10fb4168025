//! What was read and what the filters made of it, in plain words.

use interloci_core::qc::{FilterStep, Preparation};
use interloci_core::study::{GenotypeSource, InputFacts, Study, Trait, count_classes, mask};
use interloci_core::text::{counted, some_of, thousands};
use rayon::prelude::*;

use super::words::percent;
use crate::methods::LdResults;

/// Nothing if the input was plain and no filter applied, unless `always`.
pub fn preparation(Preparation { input, filters, .. }: &Preparation, always: bool) -> Vec<String> {
    let is_worth_telling =
        |input: &&InputFacts| always || !(filters.is_empty() && input.notes.is_empty());
    let Some(input) = input.as_ref().filter(is_worth_telling) else { return Vec::new() };
    let (samples, variants) =
        (counted(input.samples, "sample"), counted(input.variants, "variant"));
    let mut lines = vec![format!("Read {samples} and {variants} from {}.", some_of(&input.files))];
    lines.extend(filters.iter().map(|FilterStep { filter, samples, variants, note }| {
        let removed = samples
            .map(|count| counted(count, "sample"))
            .or(variants.map(|count| counted(count, "variant")));
        let note = note.as_ref().map_or(String::new(), |note| format!(" ({note})"));
        format!("  {filter} removed {}{note}.", removed.unwrap_or_default())
    }));
    lines.extend(input.notes.iter().map(|note| format!("  {note}")));
    lines
}

pub fn size(verb: &str, study: &Study) -> String {
    let (samples, variants) = (study.samples.len(), study.variants.len() as u64);
    let classes = match &study.phenotype.values {
        Trait::Binary(statuses) if statuses.iter().any(Option::is_some) => {
            format!(" ({})", count_classes(statuses))
        }
        _ => String::new(),
    };
    format!(
        "{verb} {}{classes} and {}.",
        counted(samples as u64, "sample"),
        counted(variants, "variant")
    )
}

pub fn call_rate(study: &Study) -> String {
    let (samples, variants) = (study.samples.len(), study.variants.len() as u32);
    let everyone = mask::everyone(samples);
    let missing = |at| u64::from(study.genotypes.calls(at).count_codes(&everyone)[3]);
    let missing: u64 = (0..variants).into_par_iter().with_min_len(256).map(missing).sum();
    format!(
        " The call rate is {}.",
        percent(1.0 - missing as f64 / (samples as f64 * f64::from(variants)))
    )
}

pub fn ld(ld: &LdResults, min_r2: f64) -> Vec<String> {
    vec![format!(
        "Listed {} with r² of at least {min_r2}, of {} in the window, from {}.",
        counted(ld.pairs_listed, "pair"),
        thousands(ld.pairs_measured),
        counted(ld.measured_in, "sample"),
    )]
}
