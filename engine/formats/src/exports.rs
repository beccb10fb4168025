//! A study as VCF with a trait file, or as MDR's table.

use std::collections::HashSet;
use std::io::{self, Write};

use interloci_core::study::{GenotypeSource, Sample, Study, Variant};
use interloci_core::text::tsv::write_names;

fn trait_values(study: &Study) -> impl Iterator<Item = String> {
    let numbers = study.phenotype().values.numbers();
    numbers.map(|value| value.map_or("NA".into(), |value| value.to_string()))
}

/// The samples' names in a VCF, which include the FID only if the IIDs alone would repeat.
fn sample_names(study: &Study) -> Vec<String> {
    let ids: HashSet<_> = study.samples().iter().map(|sample| &sample.id).collect();
    let name = |sample: &Sample| match ids.len() == study.samples().len() {
        true => sample.id.to_string(),
        false => format!("{}_{}", sample.family, sample.id),
    };
    study.samples().iter().map(name).collect()
}

#[inline(never)]
pub fn write_vcf(study: &Study, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "##fileformat=VCFv4.3")?;
    let mut named = HashSet::new();
    for variant in study.variants().iter().filter(|variant| named.insert(&variant.chromosome)) {
        writeln!(out, "##contig=<ID={}>", variant.chromosome)?;
    }
    writeln!(out, "##FORMAT=<ID=GT,Number=1,Type=String,Description=\"Genotype\">")?;
    let names = sample_names(study).join("\t");
    writeln!(out, "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t{}", names)?;
    let mut cells = vec![[0; 4]; study.samples().len()];
    for (at, variant) in (0..).zip(study.variants()) {
        let Variant { id, chromosome, position, alleles: [counted, other], .. } = variant;
        let calls = study.genotypes().calls(at);
        for (sample, cell) in cells.iter_mut().enumerate() {
            *cell = *[b"\t0/0", b"\t0/1", b"\t1/1", b"\t./."][usize::from(calls.get(sample))];
        }
        write!(out, "{chromosome}\t{}\t{id}\t{other}\t{counted}\t.\t.\t.\tGT", position.max(&0))?;
        out.write_all(cells.as_flattened())?;
        writeln!(out)?;
    }
    Ok(())
}

pub fn write_trait(study: &Study, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "IID\ttrait")?;
    let mut rows = sample_names(study).into_iter().zip(trait_values(study));
    rows.try_for_each(|(name, value)| writeln!(out, "{name}\t{value}"))
}

#[inline(never)]
pub fn write_table(study: &Study, out: &mut impl Write) -> io::Result<()> {
    let names = study.variants().iter().map(|variant| &*variant.id).chain(["Class"]);
    write_names(names, out)?;
    let (by_sample, mut line) = (study.genotypes().transposed(), Vec::new());
    for (sample, value) in trait_values(study).enumerate() {
        let calls = by_sample.calls(sample as u32);
        line.clear();
        for variant in 0..study.variants().len() {
            match calls.get(variant) {
                code @ 0..3 => line.extend_from_slice(&[b'0' + code, b'\t']),
                _ => line.extend_from_slice(b"NA\t"),
            }
        }
        out.write_all(&line)?;
        writeln!(out, "{value}")?;
    }
    Ok(())
}
