//! The tables of quality control and of LD.

use std::io::{self, Write};

use interloci_core::ld::LdPair;
use interloci_core::qc::{Preparation, RelationshipMatrix};
use interloci_core::study::{Sample, Study, Variant};
use interloci_core::text::tsv::Value::{Absent, Count, Measure, Real, Text};
use interloci_core::text::tsv::{self, Column};
use rayon::prelude::*;

#[inline(never)]
pub fn removed(preparation: &Preparation, out: &mut impl Write) -> io::Result<()> {
    let Preparation { filters, removed, .. } = preparation;
    type Removal<'a> = (&'a str, Result<&'a Sample, &'a Variant>);
    let columns: &[Column<Removal>] = &[
        ("filter", |(filter, _)| {
            Text(filter.trim_start_matches('-').split(' ').next().unwrap_or_default())
        }),
        ("kind", |(_, what)| Text(if what.is_ok() { "sample" } else { "variant" })),
        ("fid", |(_, what)| what.map_or(Absent, |sample| Text(&sample.family))),
        ("id", |(_, what)| Text(what.map_or_else(|variant| &variant.id, |sample| &sample.id))),
        ("chr", |(_, what)| what.err().map_or(Absent, |variant| Text(&variant.chromosome))),
        ("pos", |(_, what)| what.err().map_or(Absent, |variant| Count(variant.position))),
    ];
    let rows = filters.iter().zip(removed).flat_map(|(step, (samples, variants))| {
        samples.iter().map(Ok).chain(variants.iter().map(Err)).map(|what| (&*step.filter, what))
    });
    tsv::write(columns, rows, out)
}

#[inline(never)]
pub fn components(vectors: &[Vec<f64>], study: &Study, out: &mut impl Write) -> io::Result<()> {
    let names: Vec<_> = (1..=vectors.len()).map(|number| format!("PC{number}")).collect();
    tsv::write_names(["FID", "IID"].into_iter().chain(names.iter().map(String::as_str)), out)?;
    study.samples.iter().enumerate().try_for_each(|(at, Sample { family, id, .. })| {
        let scores = vectors.iter().map(|vector| Measure(vector[at]));
        tsv::write_row([Text(family), Text(id)].into_iter().chain(scores), out)
    })
}

/// Writes the lower triangle as PLINK does: a row for each sample of the .fam, and no header.
#[inline(never)]
pub fn relationships(matrix: &RelationshipMatrix, out: &mut impl Write) -> io::Result<()> {
    let RelationshipMatrix { samples, values } = matrix;
    let rows: Vec<_> = values.chunks(*samples).enumerate().map(|(at, row)| &row[..=at]).collect();
    in_parallel(&rows, (1 << 16) / samples + 1, out, |row, text| {
        tsv::write_row(row.iter().map(|&value| Real(value.into())), text)
    })
}

#[inline(never)]
pub fn ld(pairs: &[LdPair], study: &Study, out: &mut impl Write) -> io::Result<()> {
    let columns: &[Column<([&Variant; 2], &LdPair)>] = &[
        ("snp1", |([first, _], _)| Text(&first.id)),
        ("chr1", |([first, _], _)| Text(&first.chromosome)),
        ("pos1", |([first, _], _)| Count(first.position)),
        ("snp2", |([_, second], _)| Text(&second.id)),
        ("chr2", |([_, second], _)| Text(&second.chromosome)),
        ("pos2", |([_, second], _)| Count(second.position)),
        ("n", |(_, pair)| Count(pair.samples.into())),
        ("r2", |(_, pair)| Real(pair.r2)),
        ("dprime", |(_, pair)| Real(pair.d_prime)),
    ];
    tsv::write(columns, [], out)?;
    in_parallel(pairs, 1 << 13, out, |pair, text| {
        let row = (pair.variants.map(|at| &study.variants[at as usize]), pair);
        tsv::write_row(columns.iter().map(|(_, cell)| cell(&row)), text)
    })
}

/// Formats rows on all threads, since printing millions of numbers is slower than computing them.
fn in_parallel<'a, R: Sync>(
    rows: &'a [R],
    per_run: usize,
    out: &mut impl Write,
    format: impl Fn(&'a R, &mut Vec<u8>) -> io::Result<()> + Sync,
) -> io::Result<()> {
    let mut texts = vec![Vec::new(); 2 * rayon::current_num_threads()];
    for batch in rows.chunks(per_run * texts.len()) {
        let runs = batch.par_chunks(per_run).zip(&mut texts);
        runs.try_for_each(|(run, text)| run.iter().try_for_each(|row| format(row, text)))?;
        for text in &mut texts {
            out.write_all(text)?;
            text.clear();
        }
    }
    Ok(())
}
