//! VCF: noodles splits a record into its fields, and the calls are taken from the raw samples.

use std::io::Read;

use Field::{Dosage, Genotype, Haplotypes, Probabilities};
use fearless_simd::{Level, dispatch};
use interloci_core::study::{ChromosomeKind, Chromosomes, MISSING, Sample, Variant};
use interloci_core::text::quoted;
use interloci_core::{Error, Result};

use crate::calls::{self, SiteCalls};
use crate::lines;
use crate::reader::{Loaded, Names, ReadOptions, Reader, Sites};

/// The fields that can hold a call.
#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    Genotype,
    Dosage,
    Probabilities,
    /// A dosage for each haplotype.
    Haplotypes,
}

pub const UNKNOWN_PLOIDY: &str = "DS alone does not show who is haploid on X, Y or MT, where a male's 1 \
    counts as a female's 2. Give GT, GP or HDS too, or convert the file with plink2 --update-sex";

/// The preferred field that a record has, with what `find` gives for its name.
pub fn preferred<T>(chromosome: &[u8], find: impl Fn(&str) -> Option<T>) -> Option<(Field, T)> {
    let [dosage, probabilities, haplotypes] =
        [("DS", Dosage), ("GP", Probabilities), ("HDS", Haplotypes)];
    let found = |(name, field): (&str, Field)| Some((field, find(name)?));
    found(("GT", Genotype)).or_else(|| {
        let order = match may_be_haploid(chromosome) {
            true => [probabilities, haplotypes, dosage],
            false => [dosage, probabilities, haplotypes],
        };
        order.into_iter().find_map(found)
    })
}

fn may_be_haploid(chromosome: &[u8]) -> bool {
    use ChromosomeKind::{Mitochondrion, X, Y};
    let by_name = Chromosomes { autosomes: None, all_wanted: false };
    matches!(by_name.kind(&lines::text(chromosome)), X | Y | Mitochondrion)
}

/// Whether a record's FILTER names a test that it failed. Minimac also notes there what was typed.
pub fn has_failed(filter: &str) -> bool {
    let is_remark =
        |code| matches!(code, "" | "." | "GENOTYPED" | "GENOTYPED_ONLY" | "TYPED" | "IMPUTED");
    !filter.split(';').any(|code| code.eq_ignore_ascii_case("PASS"))
        && !filter.split(';').all(is_remark)
}

#[inline(never)]
pub fn read(reader: &Reader, file: &str) -> Result<Loaded> {
    let mut lines = reader.lines(file)?;
    // Nothing here depends on the meta lines, so those that break the specification do no harm.
    while lines.next_if(|line| line.starts_with(b"##"))?.is_some() {}
    let Some(header) = lines.peek()?.filter(|line| line.bytes.starts_with(b"#CHROM")) else {
        let cause = "this is not a VCF file: it has no header line that starts with #CHROM";
        return Err(Error::format(file, cause));
    };
    let samples = samples(reader.rules, file, header.bytes)?;
    lines.skip();
    let (rules, count) = (reader.rules, samples.len());
    let parse = |line: &[u8], scratch: &mut VcfScratch, sites: &mut Sites| {
        scratch.parse(rules, line.trim_ascii_end(), sites)
    };
    let sites = Sites::from_lines(rules, (file, lines), count, parse)?;
    Ok(Loaded::new(samples, None, sites))
}

/// The samples of a `#CHROM` line.
pub fn samples(rules: ReadOptions, file: &str, header: &[u8]) -> Result<Vec<Sample>> {
    let header = header.trim_ascii_end();
    let cause = match memchr::memchr_iter(b'\t', header).count() {
        0 => "the columns of a VCF file are parted by tabs, but its #CHROM line has none",
        1..=8 => "the file holds no genotypes: its header names no samples",
        tabs => {
            rules.check_size(file, [0, tabs - 8], 0)?;
            let names = header.split(|&byte| byte == b'\t').skip(9);
            return Ok(names.map(|name| Sample::new("0", lines::text(name))).collect());
        }
    };
    Err(Error::format(file, cause))
}

/// A VCF or BCF record without its calls.
pub struct Site<'a> {
    pub chromosome: &'a [u8],
    pub position: usize,
    pub id: &'a [u8],
    /// REF, then each ALT.
    pub alleles: &'a [&'a [u8]],
    pub has_failed: bool,
}

impl Site<'_> {
    /// Adds the site if it is wanted, with the calls that `read` takes from the field `found`.
    pub fn add_to<T>(
        &self,
        (rules, sites): (ReadOptions, &mut Sites),
        (names, calls): (&mut Names, &mut SiteCalls),
        found: Option<(Field, T)>,
        read: impl FnOnce(Field, T, &mut SiteCalls) -> Result<(), String>,
    ) -> Result<(), String> {
        // One dosage cannot stand for several ALT alleles.
        let is_usable = |(field, _): &(Field, T)| *field == Genotype || self.alleles.len() <= 2;
        let Some((field, source)) = found.filter(is_usable) else {
            sites.irregular.without_calls += 1;
            return Ok(());
        };
        if self.has_failed && !rules.options.format.keep_failed {
            sites.irregular.failed += 1;
            return Ok(());
        }
        let filters = &rules.options.filters;
        let lacks_ploidy = field == Dosage && may_be_haploid(self.chromosome);
        if lacks_ploidy && filters.chr.is_empty() && filters.region.is_empty() {
            sites.irregular.unknown_ploidy += 1;
            return Ok(());
        }
        let chromosome = names.get(self.chromosome);
        let mut allele = |at: usize| names.get(self.alleles.get(at).copied().unwrap_or(b"."));
        let alleles = match self.alleles {
            [_, alternates @ ..] if alternates.len() > 1 => {
                [lines::text(&alternates.join(&b',')).into(), allele(0)]
            }
            _ => [allele(1), allele(0)],
        };
        let id = lines::text(self.id);
        let mut variant = Variant::new(id, chromosome, self.position as i64, alleles);
        if !sites.irregular.admit(rules, &mut variant) {
            return Ok(());
        }
        if lacks_ploidy {
            return Err(UNKNOWN_PLOIDY.into());
        }
        calls.reset(sites.genotypes.samples());
        read(field, source, calls)?;
        let listed = self.alleles.len();
        let mut called = calls.others.iter().flat_map(|call| call.1);
        if let Some(unlisted) = called.find(|&at| at as usize >= listed.max(2)) {
            return Err(format!("a call has allele {unlisted}, but ALT lists {}", listed - 1));
        }
        sites.push(variant, calls, allele);
        Ok(())
    }
}

impl Field {
    /// Sets a call from a sample's DS, GP or HDS, where `None` is a missing number. Returns `false`
    /// if the numbers are invalid.
    pub fn set_call(self, calls: &mut SiteCalls, sample: usize, numbers: &[Option<f64>]) -> bool {
        let probabilities = match (self, numbers) {
            (Dosage, &[Some(dosage)]) => return calls.set_dosage(sample, dosage),
            (Haplotypes, &[Some(only)]) => return calls.set_dosage(sample, 2.0 * only),
            (Haplotypes, &[Some(a), Some(b)]) => {
                [(1.0 - a).max(0.0) * (1.0 - b).max(0.0), a + b - 2.0 * a * b, a * b]
            }
            (Probabilities, &[Some(none), Some(two)]) => {
                unscaled([none, if none.max(two) > 1.005 { f64::INFINITY } else { 0.0 }, two])
            }
            (Probabilities, &[Some(none), Some(one), Some(two)]) => unscaled([none, one, two]),
            _ if numbers.is_empty() || numbers.contains(&None) => [0.0; 3],
            _ => return false,
        };
        if probabilities == [0.0; 3] {
            calls.codes[sample] = MISSING;
            return true;
        }
        calls.set_probabilities(sample, probabilities)
    }
}

/// GP as probabilities. Before VCF 4.3 it was Phred-scaled, with all but the likeliest above 1.
fn unscaled(numbers: [f64; 3]) -> [f64; 3] {
    if numbers.iter().all(|&number| number <= 1.005) {
        return numbers;
    }
    let chances = numbers.map(|phred| libm::exp10(-phred / 10.0));
    chances.map(|chance| chance / chances.iter().sum::<f64>())
}

#[derive(Default)]
struct VcfScratch {
    record: noodles_vcf::Record,
    names: Names,
    calls: SiteCalls,
    tabs: Vec<u32>,
}

impl VcfScratch {
    fn parse(&mut self, rules: ReadOptions, line: &[u8], sites: &mut Sites) -> Result<(), String> {
        let Self { record, names, calls, tabs } = self;
        // The samples are nearly all of a line, so noodles gets one empty sample in their place.
        let cause =
            "a record has 9 columns and then the samples, parted by tabs, but this one has fewer";
        let format_end = memchr::memchr_iter(b'\t', line).nth(8).ok_or(cause)?;
        let (fixed, cells) = line.split_at(format_end);
        let fixed = String::from_utf8_lossy(fixed);
        noodles_vcf::io::Reader::new(fixed.as_bytes().chain(&b"\t.\n"[..]))
            .read_record(record)
            .map_err(|cause| cause.to_string())?;
        let position =
            record.variant_start().transpose().map_err(|_| "POS is not a whole number")?;
        let (ids, alternates, samples) = (record.ids(), record.alternate_bases(), record.samples());
        let alternates = alternates.as_ref().split(',').filter(|allele| !allele.is_empty());
        let alleles: Vec<_> =
            [record.reference_bases()].into_iter().chain(alternates).map(str::as_bytes).collect();
        let site = Site {
            chromosome: record.reference_sequence_name().as_bytes(),
            position: position.map_or(0, usize::from),
            id: ids.as_ref().as_bytes(),
            alleles: &alleles,
            has_failed: has_failed(record.filters().as_ref()),
        };
        let place_of = |name: &str| samples.keys().iter().position(|key| key == name);
        let found = preferred(site.chromosome, place_of);
        site.add_to((rules, sites), (names, calls), found, |field, place, calls| {
            if (field, place) == (Genotype, 0) && read_fixed_width(cells, &mut calls.codes) {
                return Ok(());
            }
            calls::find_separators(cells, b'\t', tabs)?;
            read_cells(cells, tabs, (field, place), calls)
        })
    }
}

/// The code of a tab and a diploid call of the first two alleles, or else 4.
#[inline(always)]
fn plain_code(cell: [u8; 4]) -> u8 {
    let word = u32::from_le_bytes(cell);
    let is = |bits: u32, a: &[u8; 4], b: &[u8; 4]| {
        (bits == u32::from_le_bytes(*a)) | (bits == u32::from_le_bytes(*b))
    };
    if is(word & 0xfeff_feff, b"\t0/0", b"\t0|0") {
        ((word >> 8 & 1) + (word >> 24 & 1)) as u8
    } else if is(word, b"\t./.", b"\t.|.") {
        MISSING
    } else {
        4
    }
}

/// Decodes with SIMD, and says whether every cell was a plain call and nothing more, as most are.
fn read_fixed_width(cells: &[u8], codes: &mut [u8]) -> bool {
    cells.len() == 4 * codes.len()
        && dispatch!(Level::new(), _ => {
            let mut all = 0;
            for (code, &cell) in codes.iter_mut().zip(cells.as_chunks().0) {
                *code = plain_code(cell);
                all |= *code;
            }
            all < 4
        })
}

fn read_cells(
    cells: &[u8],
    tabs: &[u32],
    (field, place): (Field, usize),
    calls: &mut SiteCalls,
) -> Result<(), String> {
    if tabs.len() != calls.codes.len() {
        let (named, found) = (calls.codes.len(), tabs.len());
        return Err(format!("the header names {} samples, but this record has {}", named, found));
    }
    let mut numbers = Vec::new();
    for (sample, &tab) in tabs.iter().enumerate() {
        let rest = &cells[tab as usize..];
        if let (Genotype, 0, &[a, b, c, d, b':' | b'\t', ..]) = (field, place, rest)
            && let code @ 0..4 = plain_code([a, b, c, d])
        {
            calls.codes[sample] = code;
            continue;
        }
        let end = tabs.get(sample + 1).map_or(cells.len(), |&next| next as usize);
        let mut values = cells[tab as usize + 1..end].split(|&byte| byte == b':');
        let value = values.nth(place).unwrap_or_default();
        let is_sound = if field == Genotype {
            genotype(value).map(|alleles| calls.set(sample, alleles)).is_some()
        } else {
            numbers.clear();
            let parse = |part: &[u8]| calls::parse_number(part).unwrap_or(f64::NAN);
            let number = |part: &[u8]| (!matches!(part, [] | [b'.'])).then(|| parse(part));
            numbers.extend(value.split(|&byte| byte == b',').take(4).map(number));
            field.set_call(calls, sample, &numbers)
        };
        if !is_sound {
            let what = if field == Genotype { "a genotype" } else { "a dosage of 0 to 2" };
            let value = quoted(&lines::text(value));
            return Err(format!("{} of sample {} is not {what}", value, sample + 1));
        }
    }
    Ok(())
}

/// Parses a GT value into a call that may be missing. Returns `None` if it is not a genotype.
fn genotype(value: &[u8]) -> Option<Option<[u32; 2]>> {
    let is_separator = |byte: &u8| matches!(byte, b'/' | b'|');
    // Since VCF 4.4 the first allele may have a sign of its phase too.
    let value = if value.first().is_some_and(is_separator) { &value[1..] } else { value };
    let mut is_sound = true;
    let alleles = diploid(value.split(is_separator).map(|allele| match allele {
        [] | [b'.'] => None,
        &[digit @ b'0'..=b'9'] => Some(u32::from(digit - b'0')),
        _ => {
            let number = str::from_utf8(allele).ok().and_then(|digits| digits.parse().ok());
            is_sound &= number.is_some();
            number
        }
    }));
    is_sound.then_some(alleles)
}

/// A call's two alleles. A haploid one counts twice, as in PLINK; half and polyploid calls are
/// missing.
pub fn diploid(mut alleles: impl Iterator<Item = Option<u32>>) -> Option<[u32; 2]> {
    match [alleles.next()?.map(Some), alleles.next(), alleles.next()] {
        [Some(only), None, _] => Some([only?; 2]),
        [Some(first), Some(second), None] => Some([first?, second?]),
        _ => None,
    }
}
