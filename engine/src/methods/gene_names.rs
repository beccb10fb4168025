//! Naming the genes of what was found.

use interloci_core::sort::Sort;
use std::collections::{BTreeMap, BTreeSet};

use interloci_core::study::{Genes, Study};

use super::{Findings, GeneInGroup};

pub fn add(findings: &mut Findings, genes: &Genes, study: &Study) {
    let mut partners = BTreeMap::<_, BTreeSet<_>>::new();
    let leads = findings.groups.iter_mut().map(|group| &mut group.lead);
    for pair in findings.pairs.iter_mut().chain(leads) {
        let both = [genes.at(&pair.chr1, pair.pos1), genes.at(&pair.chr2, pair.pos2)];
        for (own, others) in [(&both[0], &both[1]), (&both[1], &both[0])] {
            for &gene in own.iter().filter(|_| pair.group.is_some()) {
                let names = others.iter().map(|&other| other.to_owned());
                partners.entry((pair.group, gene)).or_default().extend(names);
            }
        }
        pair.genes = Some(Box::new(both.map(|names| names.join(","))));
    }
    for group in &mut findings.groups {
        let mut snps = BTreeMap::<_, Vec<_>>::new();
        for variant in group.variants.iter().map(|&at| study.variant(at)) {
            for gene in genes.at(&variant.chromosome, variant.position) {
                snps.entry(gene).or_default().push(variant.id.to_string());
            }
        }
        let entry = |(gene, snps): (&str, _)| {
            let partners =
                partners.get(&(Some(group.group), gene)).into_iter().flatten().cloned().collect();
            GeneInGroup { gene: gene.to_owned(), snps, partners }
        };
        group.genes = snps.into_iter().map(entry).collect();
        group.genes.order_by_key(|gene| std::cmp::Reverse(gene.snps.len()));
    }
}

pub fn add_to_snps(findings: &mut super::models::ModelFindings, genes: &Genes) {
    for snp in findings.snps.iter_mut().chain(&mut findings.leading) {
        snp.genes = Some(genes.at(&snp.chr, snp.pos).join(","));
    }
}
