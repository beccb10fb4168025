//! PLINK's text files with a line for each variant: .tped in alleles, and .traw in counts.

use std::collections::HashMap;

use interloci_core::study::Sample;
use interloci_core::text::quoted;
use interloci_core::{Error, Result};

use crate::by_sample::{UNSETTLED, read_letter_pairs};
use crate::calls::{SiteCalls, parse_number};
use crate::ped::{self, Alleles};
use crate::reader::{Loaded, Names, Reader, Sites};
use crate::table::cells::Splitter;
use crate::table::coding::Coding;
use crate::{lines, samples, variants};

#[derive(Default)]
struct LineScratch {
    names: Names,
    calls: SiteCalls,
    cells: Splitter,
}

#[inline(never)]
pub fn read_tped(reader: &Reader, [tped, tfam]: [&str; 2]) -> Result<Loaded> {
    let (samples, own) = samples::read(reader, tfam)?;
    let (rules, count, alleles) = (reader.rules, samples.len(), Alleles::new(reader.rules));
    let parse = |line: &[u8], scratch: &mut LineScratch, sites: &mut Sites| {
        let LineScratch { names, calls, .. } = scratch;
        let mut fields = [&b"."[..]; 6];
        let seen = [false, true].into_iter().find_map(|by_tabs| {
            calls.reset(count);
            read_site(lines::leading(line, by_tabs, &mut fields[..4])?, &alleles, calls)
        });
        let seen = seen.ok_or_else(|| {
            let (needed, found) = (4 + 2 * count, lines::words(line).count());
            format!("with the {count} samples of {tfam} a line has {needed} columns, but this one has {found}")
        })?;
        let allele = |at: usize| seen.get(at).copied().unwrap_or(b".");
        (fields[4], fields[5]) = (allele(1), allele(0));
        let mut variant = variants::variant(fields, names)?;
        if sites.irregular.admit(rules, &mut variant) {
            sites.push(variant, calls, |at| names.get(allele(at)));
        }
        Ok(())
    };
    let sites = Sites::from_lines(rules, (tped, reader.lines(tped)?), count, parse)?;
    alleles.check(tped, [sites.variants.len() + sites.irregular.unwanted as usize, count])?;
    Ok(Loaded::new(samples, own, sites))
}

/// Fills `calls`, and returns the alleles in the order that they were seen.
fn read_site<'a>(text: &'a [u8], coding: &Alleles, calls: &mut SiteCalls) -> Option<Vec<&'a [u8]>> {
    let mut seen: Vec<&[u8]> = Vec::new();
    let (cells, mut known) = (text.as_chunks::<4>().0, [b'\n'; 2]);
    for letter in cells.iter().flat_map(|cell| [&cell[1..2], &cell[3..]]) {
        if letter[0] != known[0] && !coding.is_missing(letter) {
            known[seen.len()] = letter[0];
            seen.push(letter);
            if seen.len() == 2 {
                break;
            }
        }
    }
    let (known, missing) = (vec![known; calls.codes.len()], coding.missing_letter());
    let pairs: Vec<_> = if read_letter_pairs(text, &known, missing, &mut calls.codes) {
        let unsettled = memchr::memchr_iter(UNSETTLED, &calls.codes);
        unsettled.map(|at| (at, ped::letters_at(text, at))).collect()
    } else {
        seen.clear();
        ped::allele_pairs(text, calls.codes.len())?.into_iter().enumerate().collect()
    };
    let mut rare = HashMap::new();
    for (sample, pair) in pairs {
        let mut number = |allele: &'a [u8]| {
            let common = seen.iter().take(2).position(|known| *known == allele);
            common.unwrap_or_else(|| {
                *rare.entry(allele).or_insert_with(|| {
                    seen.push(allele);
                    seen.len() - 1
                })
            }) as u32
        };
        calls.set(sample, coding.is_call(pair).then(|| pair.map(&mut number)));
    }
    Some(seen)
}

#[inline(never)]
pub fn read_traw(reader: &Reader, file: &str) -> Result<Loaded> {
    let mut lines = reader.lines(file)?;
    let (number, header) = lines.next_if(|_| true)?.unwrap_or((1, Vec::new()));
    let separator = if header.contains(&b'\t') { b'\t' } else { b' ' };
    let (mut splitter, fault) = (Splitter::default(), |cause| Error::at_line(file, number, cause));
    let names = splitter.split(&header, separator).map_err(fault)?;
    if names.len() < 7 || !names.get(4).eq_ignore_ascii_case(b"COUNTED") {
        let cause = "a .traw file starts with the header CHR SNP (C)M POS COUNTED ALT, and then its samples";
        return Err(Error::at_line(file, number, cause));
    }
    // The names join FID and IID with an underscore, which either may hold too.
    reader.rules.check_size(file, [0, names.len() - 6], 0)?;
    let samples: Vec<_> =
        (6..names.len()).map(|at| Sample::new("0", lines::text(names.get(at)))).collect();
    let (rules, count, coding) = (reader.rules, samples.len(), Coding::new(reader.rules));
    let parse = |line: &[u8], scratch: &mut LineScratch, sites: &mut Sites| {
        let LineScratch { names, calls, cells } = scratch;
        let cells = cells.split(line.trim_ascii_end(), separator)?;
        if cells.len() != 6 + count {
            return Err(cells.wrong_width(6 + count));
        }
        let mut variant = variants::variant(std::array::from_fn(|at| cells.get(at)), names)?;
        if !sites.irregular.admit(rules, &mut variant) {
            return Ok(());
        }
        if variant.alleles[1].contains(',') {
            // The count of one allele does not say which others make up the rest.
            variant.alleles[1] = "other".into();
        }
        calls.reset(count);
        cells.read_counts(6, &mut calls.codes);
        for sample in memchr::memchr_iter(UNSETTLED, &calls.codes).collect::<Vec<_>>() {
            let cell = cells.get(6 + sample);
            if coding.is_missing(cell) {
                calls.set(sample, None);
            } else if !parse_number(cell).is_some_and(|dosage| calls.set_dosage(sample, dosage)) {
                let cell = quoted(&lines::text(cell));
                return Err(format!("{} of sample {} is not a dosage of 0 to 2", cell, sample + 1));
            }
        }
        let alleles = variant.alleles.clone();
        sites.push(variant, calls, |at| alleles[1 - at].clone());
        Ok(())
    };
    let sites = Sites::from_lines(rules, (file, lines), count, parse)?;
    Ok(Loaded::new(samples, None, sites))
}
