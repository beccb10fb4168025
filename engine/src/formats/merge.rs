//! Several files of the same samples, such as one for each chromosome, as one study.

use std::collections::{HashMap, HashSet};

use super::reader::{Loaded, Rules};
use super::{Fileset, text};
use crate::study::{Sample, Variant, chromosome_key};
use crate::{Error, Result};

pub fn all(
    rules: Rules,
    filesets: &[Fileset],
    read: impl Fn(&Fileset) -> Result<Loaded>,
) -> Result<Loaded> {
    let Some((first, rest)) = filesets.split_first() else {
        return Err(Error::Usage(
            "no INPUT was given: name a genotype file, or a PLINK prefix".into(),
        ));
    };
    let mut whole = read(first)?;
    for fileset in rest {
        let (mut part, file) = (read(fileset)?, &fileset.files[0]);
        let fault = |cause| Error::format(file, cause);
        if !part.samples.iter().map(key).eq(whole.samples.iter().map(key)) {
            let places = places(&whole.samples, &part.samples, &first.files[0]).map_err(fault)?;
            part.sites.genotypes = part.sites.genotypes.reordered(&places);
        }
        if let Some(variant) = repeated(&whole.sites.variants, &part.sites.variants) {
            return Err(fault(format!(
                "{} is in an earlier file too. Several files must hold different variants of the same samples",
                text::quoted(&variant.id)
            )));
        }
        whole.sites.append(rules, file, part.sites)?;
        whole.notes.extend(part.notes);
    }
    Ok(whole)
}

fn key(sample: &Sample) -> (&str, &str) {
    (&sample.family, &sample.id)
}

/// The place in `whole` of each sample of `part`.
fn places(whole: &[Sample], part: &[Sample], first_file: &str) -> Result<Vec<usize>, String> {
    let name = |(family, id): (&str, &str)| match family {
        "0" => text::quoted(id),
        _ => text::quoted(&format!("{family} {id}")),
    };
    let remedy = "Several files must hold the same samples";
    let mut unplaced: HashMap<_, _> = whole.iter().map(key).zip(0..).collect();
    if unplaced.len() < whole.len() {
        return Err(format!("its samples are not in the order of {first_file}, whose IDs repeat"));
    }
    let place = |sample| {
        unplaced.remove(&key(sample)).ok_or_else(|| {
            format!(
                "its sample {} is not in {first_file}, or is here twice. {remedy}",
                name(key(sample))
            )
        })
    };
    let places = part.iter().map(place).collect::<Result<_, _>>()?;
    match unplaced.into_keys().min() {
        Some(absent) => {
            Err(format!("it lacks the sample {} of {first_file}. {remedy}", name(absent)))
        }
        None => Ok(places),
    }
}

fn repeated<'a>(earlier: &[Variant], later: &'a [Variant]) -> Option<&'a Variant> {
    fn identity(variant: &Variant) -> (&str, &str, i64, [&str; 2]) {
        let [a, b] = variant.alleles.each_ref().map(|allele| &**allele);
        (chromosome_key(&variant.chromosome), &variant.id, variant.position, [a.min(b), a.max(b)])
    }
    fn runs(variants: &[Variant]) -> impl Iterator<Item = (&str, &[Variant])> {
        let runs = variants.chunk_by(|a, b| a.chromosome == b.chromosome);
        runs.map(|run| (chromosome_key(&run[0].chromosome), run))
    }
    let chromosomes: HashSet<_> = runs(later).map(|(name, _)| name).collect();
    let shared = runs(earlier).filter(|(name, _)| chromosomes.contains(name));
    let known: HashSet<_> = shared.flat_map(|(_, run)| run).map(identity).collect();
    later.iter().find(|variant| !known.is_empty() && known.contains(&identity(variant)))
}
