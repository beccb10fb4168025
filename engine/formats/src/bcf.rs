//! BCF: noodles reads the dictionaries and the sites, and the calls are taken from the raw samples.

use std::io::{self, Read};
use std::iter::{from_fn, once};

use fearless_simd::{Level, dispatch};
use interloci_core::study::MISSING;
use interloci_core::{Error, Result};
use noodles_vcf::header::StringMaps;
use noodles_vcf::variant::record::AlternateBases;

use crate::calls::SiteCalls;
use crate::reader::{Loaded, Names, ReadOptions, Reader, Sites};
use crate::slab::{Slab, for_each_slab, in_parallel};
use crate::vcf::{self, Field, Site};
use crate::{lines, stream};

const DAMAGED: &str = "it is damaged";

#[inline(never)]
pub fn read(reader: &Reader, file: &str) -> Result<Loaded> {
    let mut source = stream::decompressed(reader.open(file)?).map_err(Error::read(file))?;
    let longest = lines::longest(reader.rules.options);
    let header = header_text(&mut source, longest / 2).map_err(Error::read(file))?;
    let fault = |cause: &str| Error::format(file, cause);
    let names = header.lines().find(|line| line.starts_with("#CHROM"));
    let names = names.ok_or(fault("its header has no #CHROM line"))?;
    let samples = vcf::samples(reader.rules, file, names.as_bytes())?;
    let damaged = |cause| fault(&format!("its header is damaged: {cause}"));
    let dictionaries = dictionaries(&header).map_err(damaged)?;

    let (rules, mut all, mut passed) = (reader.rules, Sites::new(samples.len()), 0);
    let whole = |bytes: &[u8]| records(bytes).map(<[u8]>::len).sum();
    for_each_slab((file, &mut source, Slab::default()), longest, whole, |bytes| {
        let batch: Vec<_> = (passed + 1_usize..).zip(records(bytes)).collect();
        let runs = in_parallel(&batch, |run| {
            let (mut scratch, mut sites) = (BcfScratch::default(), Sites::new(samples.len()));
            for (number, record) in run {
                let parsed = scratch.parse(rules, &dictionaries, record, &mut sites);
                parsed.map_err(|cause| fault(&format!("record {number}: {cause}")))?;
            }
            Ok(sites)
        });
        runs?.into_iter().try_for_each(|run| all.append(rules, file, run))?;
        passed += batch.len();
        if whole(bytes) < bytes.len() {
            return Err(fault(&format!("record {}: the file is truncated", passed + 1)));
        }
        Ok(batch.len())
    })?;
    Ok(Loaded::new(samples, None, all))
}

fn header_text(source: &mut dyn Read, longest: usize) -> io::Result<String> {
    let (mut start, mut text) = ([0; 9], Vec::new());
    source.read_exact(&mut start)?;
    let [b'B', b'C', b'F', 2, _, length @ ..] = start else {
        return Err(io::Error::other("it does not start as a BCF file of version 2 does"));
    };
    let length = u64::from(u32::from_le_bytes(length));
    if length > longest as u64 || source.take(length).read_to_end(&mut text)? as u64 != length {
        return Err(io::Error::other("its header is truncated, damaged or too long"));
    }
    Ok(String::from_utf8_lossy(&text).trim_end_matches('\0').to_owned())
}

/// Parses a header's dictionaries. noodles rejects the many real headers that break the
/// specification, so it gets only each entry's ID, and its IDX if it has one.
fn dictionaries(header: &str) -> Result<StringMaps, String> {
    let mut plain = "##fileformat=VCFv4.2\n".to_owned();
    for line in header.lines() {
        let kind = match line.split_once("=<") {
            Some(("##contig", _)) => "contig",
            Some(("##FILTER" | "##INFO" | "##FORMAT", _)) => "FILTER",
            _ => continue,
        };
        let value = |(_, rest): (&str, &str)| rest.split([',', '>']).next().map(str::to_owned);
        let id = line.split_once("<ID=").or(line.split_once(",ID=")).and_then(value);
        plain += &format!("##{kind}=<ID={},Description=\"\"", id.ok_or("an entry has no ID")?);
        if let Some(number) = line.rsplit_once(",IDX=").and_then(value) {
            // A dictionary is an array, so a wild number would exhaust memory.
            let number = number.parse().ok().filter(|&at: &usize| at < header.len().max(1 << 20));
            plain += &format!(",IDX={}", number.ok_or("an entry has an impossible IDX")?);
        }
        plain += ">\n";
    }
    plain.parse().map_err(|cause: noodles_vcf::header::ParseError| cause.to_string())
}

/// The whole records at the start of `bytes`.
fn records(mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    from_fn(move || {
        let lengths = bytemuck::cast::<_, [u32; 2]>(*bytes.first_chunk::<8>()?);
        let length: u64 = lengths.iter().map(|&length| u64::from(u32::from_le(length))).sum();
        bytes.split_off(..usize::try_from(8 + length).ok()?)
    })
}

#[derive(Default)]
struct BcfScratch {
    record: noodles_bcf::Record,
    names: Names,
    calls: SiteCalls,
}

impl BcfScratch {
    fn parse(
        &mut self,
        rules: ReadOptions,
        dictionaries: &StringMaps,
        bytes: &[u8],
        sites: &mut Sites,
    ) -> Result<(), String> {
        let Self { record, names, calls } = self;
        let damaged = |_: io::Error| DAMAGED;
        if noodles_bcf::io::Reader::from(bytes).read_record(record).map_err(damaged)? == 0 {
            return Err(DAMAGED.into());
        }
        let (ids, reference, alternates) =
            (record.ids(), record.reference_bases(), record.alternate_bases());
        let alternates = alternates.iter().map(|allele| Ok(allele?.unwrap_or(".").as_bytes()));
        let alleles: io::Result<Vec<_>> = once(Ok(reference.as_ref())).chain(alternates).collect();
        let (filters, mut filter) = (record.filters(), String::new());
        let mut codes = filters.as_ref();
        for code in typed_values(&mut codes, 1).ok_or(DAMAGED)?.integers() {
            let name =
                usize::try_from(code).ok().and_then(|at| dictionaries.strings().get_index(at));
            filter.extend([name.ok_or(DAMAGED)?, ";"]);
        }
        let site = Site {
            has_failed: vcf::has_failed(&filter),
            chromosome: record.reference_sequence_name(dictionaries).map_err(damaged)?.as_bytes(),
            position: record.variant_start().transpose().map_err(damaged)?.map_or(0, usize::from),
            id: ids.as_ref(),
            alleles: &alleles.map_err(damaged)?,
        };
        let samples = record.samples().map_err(damaged)?;
        let all = all_series(samples.as_ref(), sites.genotypes.samples()).ok_or(DAMAGED)?;
        let found = vcf::preferred(site.chromosome, |name| {
            let key = dictionaries.strings().get_index_of(name)?;
            all.iter().find_map(|(own, series)| (*own == key).then_some(series))
        });
        site.add_to((rules, sites), (names, calls), found, |field, series, calls| {
            series.read(field, calls).ok_or_else(|| "its calls are damaged".into())
        })
    }
}

/// One FORMAT field of all samples, or a record's filters.
struct Series<'a> {
    is_float: bool,
    /// The bytes in one value. Each sample has `count` values.
    width: usize,
    count: usize,
    values: &'a [u8],
}

fn width_of(kind: u8) -> Option<usize> {
    let widths = [Some(0), Some(1), Some(2), Some(4), None, Some(4), None, Some(1)];
    *widths.get(usize::from(kind & 15))?
}

/// A little-endian integer of one to four bytes, with its sign.
fn integer(bytes: &[u8]) -> i32 {
    bytes.iter().fold(0_u32, |number, &byte| number >> 8 | u32::from(byte) << 24) as i32
        >> (32 - 8 * bytes.len())
}

fn typed_integer(bytes: &mut &[u8]) -> Option<usize> {
    let width = width_of(*bytes.split_off_first()?).filter(|&width| width > 0)?;
    usize::try_from(integer(bytes.split_off(..width)?)).ok()
}

/// Reads a type byte, and then the values of `samples` samples.
fn typed_values<'a>(bytes: &mut &'a [u8], samples: usize) -> Option<Series<'a>> {
    let kind = *bytes.split_off_first()?;
    let count = if kind >> 4 == 15 { typed_integer(bytes)? } else { usize::from(kind >> 4) };
    let width = width_of(kind)?;
    let values = bytes.split_off(..samples.checked_mul(count)?.checked_mul(width)?)?;
    Some(Series { is_float: kind & 15 == 5, width, count, values })
}

/// Each FORMAT field with its key.
fn all_series(mut bytes: &[u8], samples: usize) -> Option<Vec<(usize, Series<'_>)>> {
    let mut all = Vec::new();
    while !bytes.is_empty() {
        all.push((typed_integer(&mut bytes)?, typed_values(&mut bytes, samples)?));
    }
    Some(all)
}

impl Series<'_> {
    fn integers(&self) -> impl Iterator<Item = i32> {
        self.values.chunks(self.width.max(1)).map(integer)
    }

    fn read(&self, field: Field, calls: &mut SiteCalls) -> Option<()> {
        if self.values.is_empty() {
            calls.codes.fill(MISSING);
            return Some(());
        }
        (self.is_float == (field != Field::Genotype)).then_some(())?;
        if (self.width, self.count) == (1, 2) && read_plain(self.values, &mut calls.codes) {
            return Some(());
        }
        let mut numbers = Vec::new();
        for (sample, values) in self.values.chunks(self.width * self.count).enumerate() {
            let values = values.chunks(self.width).map(integer);
            if self.is_float {
                /// This NaN pads a short vector. Any other is a missing value.
                const END_OF_VECTOR: i32 = 0x7f80_0002;
                let number = |bits: i32| f64::from(f32::from_bits(bits as u32));
                let floats = values.take_while(|&bits| bits != END_OF_VECTOR).map(number);
                numbers.clear();
                numbers.extend(floats.map(|one| (!one.is_nan()).then_some(one)));
                field.set_call(calls, sample, &numbers).then_some(())?;
            } else {
                // A value is its allele's number plus one, then a bit of phase; the end is negative.
                let values = values.take_while(|&value| value >= 0);
                let alleles = values.map(|value| (value as u32 >> 1).checked_sub(1));
                calls.set(sample, vcf::diploid(alleles));
            }
        }
        Some(())
    }
}

/// Decodes with SIMD, and says whether all calls were diploid and of the first two alleles.
fn read_plain(values: &[u8], codes: &mut [u8]) -> bool {
    dispatch!(Level::new(), _ => {
        let mut largest = 0;
        for (code, &[first, second]) in codes.iter_mut().zip(values.as_chunks().0) {
            let (first, second) = (first >> 1, second >> 1);
            *code = if first.min(second) == 0 { MISSING } else { first + second - 2 };
            largest = largest.max(first.max(second));
        }
        largest <= 2
    })
}
