//! Which genes a variant is in or near.

use crate::sort::Sort;
use std::collections::BTreeMap;

use super::Chromosomes;

pub struct Gene {
    pub name: String,
    pub chromosome: String,
    /// The gene's first and last base, counted from 1.
    pub span: [i64; 2],
    /// The strand: `+`, `-`, or anything else if it is unknown.
    pub strand: u8,
}

/// A gene with its flanks.
#[derive(Clone, Debug)]
struct Reach {
    from: i64,
    to: i64,
    /// The furthest that this gene or any before it reaches.
    furthest: i64,
    name: String,
}

#[derive(Clone, Debug)]
pub struct Genes {
    /// Each chromosome's genes, by where their reach starts. Those of like length are kept together,
    /// so that one long gene does not make every search pass over the short ones within it.
    by_chromosome: BTreeMap<String, BTreeMap<u32, Vec<Reach>>>,
    numbering: Chromosomes,
}

impl Genes {
    #[inline(never)]
    pub fn new(genes: Vec<Gene>, [upstream, downstream]: [i64; 2], numbering: Chromosomes) -> Self {
        let mut by_chromosome = BTreeMap::<_, BTreeMap<_, Vec<_>>>::new();
        for Gene { name, chromosome, span: [start, end], strand } in genes {
            let [before, after] = match strand {
                b'+' => [upstream, downstream],
                b'-' => [downstream, upstream],
                _ => [upstream.max(downstream); 2],
            };
            let reach = Reach { from: start - before, to: end + after, furthest: 0, name };
            let key = numbering.canonical(&chromosome).to_owned();
            let length = (reach.to - reach.from).max(1).ilog(16);
            by_chromosome.entry(key).or_default().entry(length).or_default().push(reach);
        }
        for reaches in by_chromosome.values_mut().flat_map(BTreeMap::values_mut) {
            reaches.order_by_key(|reach| reach.from);
            let mut furthest = 0;
            for reach in reaches {
                furthest = reach.to.max(furthest);
                reach.furthest = furthest;
            }
        }
        Self { by_chromosome, numbering }
    }

    pub fn covering(&self, chromosome: &str, position: i64) -> impl Iterator<Item = &str> {
        let by_length = self.by_chromosome.get(self.numbering.canonical(chromosome));
        let by_length = by_length.filter(|_| position > 0).into_iter().flat_map(BTreeMap::values);
        by_length.flat_map(move |reaches| {
            let started = &reaches[..reaches.partition_point(|reach| reach.from <= position)];
            let near = started.iter().rev().take_while(move |reach| reach.furthest >= position);
            near.filter(move |reach| reach.to >= position).map(|reach| &*reach.name)
        })
    }

    /// The names of the genes that cover a position, sorted and each once.
    pub fn at(&self, chromosome: &str, position: i64) -> Vec<&str> {
        let mut names: Vec<_> = self.covering(chromosome, position).collect();
        names.order_by(Ord::cmp);
        names.dedup();
        names
    }
}
