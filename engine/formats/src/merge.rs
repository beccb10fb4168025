//! Several files of the same samples, such as one for each chromosome, as one study.

use std::collections::{BTreeMap, HashMap};

use interloci_core::study::{Sample, Variant, chromosome_key};
use interloci_core::text::quoted;
use interloci_core::{Error, Result};

use crate::Fileset;
use crate::reader::{Loaded, ReadOptions};

pub fn all(
    rules: ReadOptions,
    filesets: &[Fileset],
    read: impl Fn(&Fileset) -> Result<Loaded>,
) -> Result<Loaded> {
    let Some((first, rest)) = filesets.split_first() else {
        let cause = "no INPUT was given: name a genotype file, or a PLINK prefix";
        return Err(Error::Usage(cause.into()));
    };
    let (mut whole, mut starts) = (read(first)?, Vec::new());
    for fileset in rest {
        let (mut part, file) = (read(fileset)?, &fileset.files[0]);
        let fault = |cause| Error::format(file, cause);
        if !part.samples.iter().map(key).eq(whole.samples.iter().map(key)) {
            let places = places(&whole.samples, &part.samples, &first.files[0]).map_err(fault)?;
            part.sites.genotypes = part.sites.genotypes.reordered(&places);
        }
        starts.push(whole.sites.variants.len());
        whole.sites.append(rules, file, part.sites)?;
        whole.notes.extend(part.notes);
    }
    let repeat = repeated(&whole.sites.variants, &starts);
    let Some((fileset, variant)) = repeat else { return Ok(whole) };
    let cause = format!(
        "{} is in an earlier file too. Several files must hold different variants of the same samples",
        quoted(&variant.id)
    );
    Err(Error::format(&filesets[fileset].files[0], cause))
}

fn key(sample: &Sample) -> (&str, &str) {
    (&sample.family, &sample.id)
}

/// The place in `whole` of each sample of `part`.
fn places(whole: &[Sample], part: &[Sample], first_file: &str) -> Result<Vec<usize>, String> {
    let name = |(family, id): (&str, &str)| match family {
        "0" => quoted(id),
        _ => quoted(&format!("{family} {id}")),
    };
    let remedy = "Several files must hold the same samples";
    let mut unplaced: HashMap<_, _> = whole.iter().map(key).zip(0..).collect();
    if unplaced.len() < whole.len() {
        return Err(format!("its samples are not in the order of {first_file}, whose IDs repeat"));
    }
    let stray = |key| {
        format!("its sample {} is not in {first_file}, or is here twice. {remedy}", name(key))
    };
    let place = |key| unplaced.remove(&key).ok_or_else(|| stray(key));
    let places = part.iter().map(key).map(place).collect::<Result<_, _>>()?;
    let Some(absent) = unplaced.into_keys().min() else { return Ok(places) };
    Err(format!("it lacks the sample {} of {first_file}. {remedy}", name(absent)))
}

/// A variant that two files share, with the later file's index. `starts` omits the first file.
fn repeated<'a>(variants: &'a [Variant], starts: &[usize]) -> Option<(usize, &'a Variant)> {
    fn identity(variant: &Variant) -> (&str, &str, i64, [&str; 2]) {
        let [a, b] = variant.alleles.each_ref().map(|allele| &**allele);
        (chromosome_key(&variant.chromosome), &variant.id, variant.position, [a.min(b), a.max(b)])
    }
    starts.first()?;
    let bounds = [&[0], starts, &[variants.len()]].concat();
    let mut by_chromosome = BTreeMap::<_, Vec<_>>::new();
    for (file, bounds) in bounds.windows(2).enumerate() {
        for run in variants[bounds[0]..bounds[1]].chunk_by(|a, b| a.chromosome == b.chromosome) {
            by_chromosome.entry(chromosome_key(&run[0].chromosome)).or_default().push((file, run));
        }
    }
    let mut shared = by_chromosome.into_values().filter(|runs| runs[0].0 != runs[runs.len() - 1].0);
    shared.find_map(|runs| {
        let mut first_file = HashMap::new();
        let mut all = runs.iter().flat_map(|&(file, run)| run.iter().map(move |one| (file, one)));
        all.find(|&(file, variant)| *first_file.entry(identity(variant)).or_insert(file) != file)
    })
}
