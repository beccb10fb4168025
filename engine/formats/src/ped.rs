//! PLINK's .ped: a line for each sample, with two alleles for each variant of the .map.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use interloci_core::study::MISSING;
use interloci_core::{Error, Result};

use crate::by_sample::{self, BySample, SampleCalls, UNSETTLED};
use crate::lines::{self, Line};
use crate::reader::{Loaded, ReadOptions, Reader};
use crate::samples::{FAM_COLUMNS, Roster};
use crate::sheet::Source;
use crate::slab::in_parallel;
use crate::{calls, variants};

/// How the alleles of a .ped or .tped say that there is no call.
pub struct Alleles<'a> {
    missing: Option<&'a [u8]>,
    half_calls: AtomicU64,
}

impl<'a> Alleles<'a> {
    pub fn new(rules: ReadOptions<'a>) -> Self {
        let missing = rules.options.format.missing_genotype.as_deref().map(str::as_bytes);
        Self { missing, half_calls: AtomicU64::new(0) }
    }

    /// The letter for a missing allele, or `\r`, which no call has, if the code is not one letter.
    pub fn missing_letter(&self) -> u8 {
        match self.missing {
            None => b'0',
            Some(&[letter]) => letter,
            Some(_) => b'\r',
        }
    }

    pub fn is_missing(&self, allele: &[u8]) -> bool {
        let is_usual_code = matches!(allele, b"0" | b"N" | b"." | b"?" | b"NA" | b"-9");
        self.missing.map_or(is_usual_code, |code| allele == code)
    }

    pub fn is_call(&self, alleles: [&[u8]; 2]) -> bool {
        let [first, second] = alleles.map(|allele| self.is_missing(allele));
        if first != second {
            self.half_calls.fetch_add(1, Relaxed);
        }
        !(first || second)
    }

    /// Fails if half calls are common, as when alleles are coded 0 and 1 and 0 is taken as missing.
    pub fn check(&self, file: &str, [variants, samples]: [usize; 2]) -> Result<()> {
        let half_calls = self.half_calls.load(Relaxed);
        if self.missing.is_none() && half_calls > (variants as u64 * samples as u64 / 20).max(20) {
            let cause = format!(
                "{half_calls} calls lack just one allele, so 0 may be an allele here. Give the code \
                 for no call with --missing-genotype"
            );
            return Err(Error::format(file, cause));
        }
        Ok(())
    }
}

/// The alleles of `count` calls, written apart or, as in `AG`, together.
pub fn allele_pairs(text: &[u8], count: usize) -> Option<Vec<[&[u8]; 2]>> {
    let words: Vec<_> = lines::words(text).take(2 * count + 1).collect();
    if words.len() == 2 * count {
        return Some(words.as_chunks().0.to_vec());
    }
    let is_compound = words.len() == count && words.iter().all(|word| word.len() == 2);
    is_compound.then(|| words.iter().map(|word| [&word[..1], &word[1..]]).collect())
}

/// The alleles of the `at`-th call of text that [`by_sample::read_letter_pairs`] has read.
pub fn letters_at(text: &[u8], at: usize) -> [&[u8]; 2] {
    [1, 3].map(|offset| &text[4 * at + offset..][..1])
}

#[inline(never)]
pub fn read(reader: &Reader, [ped, map]: [&str; 2]) -> Result<Loaded> {
    let variants = variants::read(reader, map, true)?.variants;
    let (rules, count, alleles) = (reader.rules, variants.len(), Alleles::new(reader.rules));
    let mut roster = Roster::new(ped, &FAM_COLUMNS, Source::Plink1);
    let mut all = BySample::new(count);
    reader.lines(ped)?.for_each_batch(|batch| {
        let runs = in_parallel(batch, |run| {
            let (mut codes, mut parsed) = (vec![0; count], Vec::new());
            for &Line { number, bytes: line } in run.iter().filter(|line| !line.bytes.starts_with(b"#")) {
                let sample = [false, true].into_iter().find_map(|by_tabs| sample(line, by_tabs, &all, &alleles, &mut codes));
                let (fields, calls) = sample.ok_or_else(|| {
                    let (needed, found) = (6 + 2 * count, lines::words(line).count());
                    let cause = format!("with the {count} variants of {map} a line has {needed} columns, but this one has {found}");
                    Error::at_line(ped, number, cause)
                })?;
                parsed.push((number, fields, calls));
            }
            Ok(parsed)
        });
        for (number, fields, calls) in runs?.into_iter().flatten() {
            roster.push(number, &fields);
            all.push(rules, ped, calls)?;
        }
        Ok(())
    })?;
    let (samples, own) = roster.finish()?;
    alleles.check(ped, [count, samples.len()])?;
    Ok(Loaded::new(samples, own, all.finish(rules, variants)))
}

fn sample<'a>(
    line: &'a [u8],
    by_tabs: bool,
    known: &BySample,
    alleles: &Alleles,
    codes: &mut [u8],
) -> Option<([&'a [u8]; 6], SampleCalls<'a>)> {
    let (mut fields, mut calls) = ([&[][..]; 6], SampleCalls::default());
    let text = lines::leading(line, by_tabs, &mut fields)?;
    let mut code =
        |at, pair| if alleles.is_call(pair) { known.code(at, pair, &mut calls) } else { MISSING };
    if by_sample::read_letter_pairs(text, &known.letters, alleles.missing_letter(), codes) {
        for at in memchr::memchr_iter(UNSETTLED, codes).collect::<Vec<_>>() {
            codes[at] = code(at, letters_at(text, at));
        }
    } else {
        for (at, pair) in allele_pairs(text, codes.len())?.into_iter().enumerate() {
            codes[at] = code(at, pair);
        }
    }
    calls::pack(codes, &mut calls.planes);
    Some((fields, calls))
}
