//! Keeping the variants that are in or near genes.

use rayon::prelude::*;

use super::filtering::Filtering;
use crate::study::{Gene, Genes, Variant};
use crate::text::{counted, quoted};
use crate::{Error, Result};

#[inline(never)]
pub fn apply(work: &mut Filtering, genes: Option<Vec<Gene>>) -> Result<()> {
    let (filters, study) = (work.filters(), &work.study);
    let (Some(file), Some(genes)) = (&filters.genes, genes) else { return Ok(()) };
    let (flanks @ [up, down], count) = (filters.flanks(), counted(genes.len() as u64, "gene"));
    let note = if genes.iter().any(|gene| b"+-".contains(&gene.strand)) {
        format!("{}, from {} bases upstream to {} downstream", count, up, down)
    } else {
        format!("{} of unknown strand, with {} bases on both sides", count, up.max(down))
    };
    let example = format!("{}:{}", genes[0].chromosome, genes[0].span[0]);
    let genes = Genes::new(genes, flanks.map(i64::from), study.chromosomes);
    let is_near = |own: &Variant| genes.covering(&own.chromosome, own.position).next().is_some();
    let mut kept: Vec<_> = study.variants.par_iter().map(is_near).collect();
    if !kept.contains(&true) {
        let Variant { chromosome, position, .. } = &study.variants[0];
        let cause = format!(
            "no variant is near any gene: it has places such as {}, and the study such as {}. Both must name chromosomes alike, and be of one genome build",
            quoted(&example),
            quoted(&format!("{chromosome}:{position}"))
        );
        return Err(Error::format(file, cause));
    }
    if filters.keep_intergenic {
        kept.fill(true);
    }
    work.record.genes = Some(genes);
    work.keep_variants("--genes", file, &kept, Some(note))
}
