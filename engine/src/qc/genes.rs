//! Which genes a variant is in or near.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::Work;
use crate::formats::genes::Gene;
use crate::formats::quoted;
use crate::report::counted;
use crate::study::{Chromosomes, Variant};
use crate::{Error, Result};

#[derive(Debug)]
struct Reach {
    from: i64,
    to: i64,
    /// The furthest that this gene or any before it reaches.
    furthest: i64,
    name: String,
}

#[derive(Debug)]
pub struct Genes {
    /// Each chromosome's genes, by where their reach starts. Those of like length are kept together,
    /// so that one long gene does not make every search pass over the short ones within it.
    by_chromosome: BTreeMap<String, BTreeMap<u32, Vec<Reach>>>,
    numbering: Chromosomes,
}

impl Genes {
    fn new(genes: Vec<Gene>, [upstream, downstream]: [i64; 2], numbering: Chromosomes) -> Self {
        let mut by_chromosome = BTreeMap::<_, BTreeMap<_, Vec<_>>>::new();
        for Gene { name, chromosome, span: [start, end], strand } in genes {
            let [before, after] = match strand {
                b'+' => [upstream, downstream],
                b'-' => [downstream, upstream],
                _ => [upstream.max(downstream); 2],
            };
            let reach = Reach { from: start - before, to: end + after, furthest: 0, name };
            by_chromosome
                .entry(numbering.canonical(&chromosome).to_owned())
                .or_default()
                .entry((reach.to - reach.from).max(1).ilog(16))
                .or_default()
                .push(reach);
        }
        for reaches in by_chromosome.values_mut().flat_map(BTreeMap::values_mut) {
            reaches.sort_by_key(|reach| reach.from);
            let mut furthest = 0;
            for reach in reaches {
                furthest = reach.to.max(furthest);
                reach.furthest = furthest;
            }
        }
        Self { by_chromosome, numbering }
    }

    fn covering(&self, chromosome: &str, position: i64) -> impl Iterator<Item = &str> {
        let by_length = self.by_chromosome.get(self.numbering.canonical(chromosome));
        let by_length = by_length.filter(|_| position > 0).into_iter().flat_map(BTreeMap::values);
        by_length.flat_map(move |reaches| {
            let started = &reaches[..reaches.partition_point(|reach| reach.from <= position)];
            let near = started.iter().rev().take_while(move |reach| reach.furthest >= position);
            near.filter(move |reach| reach.to >= position).map(|reach| &*reach.name)
        })
    }

    /// In the order of the alphabet, each once.
    pub fn at(&self, chromosome: &str, position: i64) -> Vec<&str> {
        let mut names: Vec<_> = self.covering(chromosome, position).collect();
        names.sort_unstable();
        names.dedup();
        names
    }
}

pub(super) fn apply(work: &mut Work, genes: Option<Vec<Gene>>) -> Result<()> {
    let (filters, study) = (work.filters(), &work.study);
    let (Some(file), Some(genes)) = (&filters.genes, genes) else { return Ok(()) };
    let flanks = [filters.upstream.unwrap_or(2000), filters.downstream.unwrap_or(500)];
    let mut note = format!(
        "{}, from {} bases upstream to {} downstream",
        counted(genes.len() as u64, "gene"),
        flanks[0],
        flanks[1]
    );
    if genes.iter().all(|gene| !b"+-".contains(&gene.strand)) {
        note = format!(
            "{} of unknown strand, with {} bases on both sides",
            counted(genes.len() as u64, "gene"),
            flanks[0].max(flanks[1])
        );
    }
    let example = format!("{}:{}", genes[0].chromosome, genes[0].span[0]);
    let genes = Genes::new(genes, flanks.map(i64::from), study.chromosomes);
    let is_near =
        |variant: &Variant| genes.covering(&variant.chromosome, variant.position).next().is_some();
    let mut kept: Vec<_> = study.variants.par_iter().map(is_near).collect();
    if !kept.contains(&true) {
        let Variant { chromosome, position, .. } = &study.variants[0];
        return Err(Error::format(
            file,
            format!(
                "no variant is near any gene: it has places such as {}, and the study such as {}. Both must name chromosomes alike, and be of one genome build",
                quoted(&example),
                quoted(&format!("{chromosome}:{position}"))
            ),
        ));
    }
    if filters.keep_intergenic {
        kept.fill(true);
    }
    work.record.genes = Some(genes);
    work.keep_variants("--genes", file, &kept, Some(note))
}
