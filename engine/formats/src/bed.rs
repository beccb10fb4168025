//! PLINK's .bed: three bytes of header, then each variant's calls at two bits a sample.
//!
//! The values are 0 for two copies of the .bim file's first allele, 1 for a missing call,
//! 2 for one copy and 3 for none.

use std::io::{self, Read, Seek, SeekFrom, Write};

use fearless_simd::{Level, dispatch};
use interloci_core::study::{Genotypes, Study};
use interloci_core::{Error, Result};
use rayon::prelude::*;

use crate::reader::{Irregularities, Loaded, Reader, Sites};
use crate::slab::{beside, double_buffered};
use crate::{samples, variants};

pub const HEADER: [u8; 3] = [0x6c, 0x1b, 1];
const SLAB_BYTES: usize = 1 << 19;

pub fn read(reader: &Reader, names @ [bed, bim, fam]: [&str; 3]) -> Result<Loaded> {
    let (samples, own) = samples::read(reader, fam)?;
    let variants::Listed { mut variants, failed } = variants::read(reader, bim, false)?;
    let (mut file, mut header) = (reader.open(bed)?, Vec::new());
    file.by_ref().take(3).read_to_end(&mut header).map_err(Error::read(bed))?;
    let fault = |cause| Error::format(bed, cause);
    check_header(&header).map_err(fault)?;
    check_length(names, file.length, variants.len() as u64, samples.len() as u64).map_err(fault)?;

    let mut irregular = Irregularities::default();
    let wanted = irregular.retain_wanted(reader.rules, &mut variants, &failed);
    reader.rules.check_size(bed, [variants.len(), samples.len()], 1)?;
    let mut genotypes = Genotypes::zeroed(variants.len(), samples.len());
    read_calls(names, file, &wanted, &mut genotypes)?;
    Ok(Loaded::new(samples, own, Sites { variants, genotypes, irregular }))
}

fn read_calls(
    [bed, _, fam]: [&str; 3],
    mut file: impl Read + Seek,
    wanted: &[usize],
    genotypes: &mut Genotypes,
) -> Result<()> {
    let samples = genotypes.samples();
    let (record_length, stride) = (samples.div_ceil(4), Genotypes::words_per_variant(samples));
    let per_slab = (SLAB_BYTES / record_length).max(1);
    // A seek costs about as much as reading a few pages.
    let is_near = |a: usize, b: usize| (b - a - 1) * record_length < 1 << 14;
    let share_a_slab = |&a: &usize, &b: &usize| a / per_slab == b / per_slab && is_near(a, b);
    let (mut slabs, mut first_padding) = (wanted.chunk_by(share_a_slab), None);
    let read_slab = |slab: &mut Vec<u8>| {
        let Some(members) = slabs.next() else { return Ok(None) };
        slab.resize((members[members.len() - 1] + 1 - members[0]) * record_length, 0);
        let start = SeekFrom::Start(3 + members[0] as u64 * record_length as u64);
        file.seek(start).and_then(|_| file.read_exact(slab)).map_err(Error::read(bed))?;
        // Writers pad a record's last byte with a constant. Calls there belong to samples
        // that the .fam file has lost, which the file's length cannot show.
        for record in slab.chunks(record_length) {
            let padding = u32::from(record[record_length - 1]) >> (2 * ((samples - 1) % 4 + 1));
            if *first_padding.get_or_insert(padding) != padding {
                let cause = format!("it has calls for more than the {samples} samples in {fam}");
                return Err(Error::format(bed, cause));
            }
        }
        Ok(Some(members))
    };
    let mut words = genotypes.words_mut();
    double_buffered(read_slab, |members, slab| {
        let planes = words.split_off_mut(..members.len() * stride).unwrap_or_default();
        let unpack_one = |(member, planes): (&usize, &mut [u64])| {
            let record = &slab[(member - members[0]) * record_length..][..record_length];
            dispatch!(Level::new(), _ => unpack(record, planes, |low, high| [low ^ high, !high]));
        };
        let records = members.par_iter().zip(planes.par_chunks_mut(stride));
        records.with_min_len(per_slab / 8).for_each(unpack_one);
        Ok(())
    })
}

fn check_header(header: &[u8]) -> Result<(), String> {
    match header {
        [] => Err("the file is empty".into()),
        _ if header == HEADER => Ok(()),
        [0x6c, 0x1b, 0] => Err("this is PLINK's old sample-major layout; convert it with \
                                `plink --bfile PREFIX --make-bed --out NEW`"
            .into()),
        [0x1f, 0x8b, _] | [0x28, 0xb5, 0x2f] => {
            Err("a .bed file cannot be read compressed; unpack it".into())
        }
        _ => Err("this is not a PLINK .bed file: it does not start with the bytes 6c 1b 01".into()),
    }
}

fn check_length(names: [&str; 3], length: u64, variants: u64, samples: u64) -> Result<(), String> {
    let [_, bim, fam] = names;
    let (body, record) = (length - HEADER.len() as u64, samples.div_ceil(4));
    if body == variants * record {
        return Ok(());
    }
    let diagnosis = if body > 0 && body.is_multiple_of(variants) {
        let room = body / variants * 4;
        format!("It would fit {} to {room} samples, so {fam} may not belong to it", room - 3)
    } else if body.is_multiple_of(record) {
        format!("It holds {} variants: it is truncated, or {bim} does not match it", body / record)
    } else if body < variants * record {
        "It is truncated, or belongs to another study".to_owned()
    } else {
        "It belongs to another study, or was altered in transfer".to_owned()
    };
    Err(format!(
        "the file has {length} bytes, but the {variants} variants in {bim} and the {samples} \
         samples in {fam} need {}. {diagnosis}",
        variants * record + HEADER.len() as u64
    ))
}

/// Unpacks two-bit values into a variant's bit planes. `recode` maps their bits to the codes'.
#[inline(always)]
pub fn unpack(record: &[u8], planes: &mut [u64], recode: impl Fn(u64, u64) -> [u64; 2]) {
    let unpack_word = |values: [u8; 16]| {
        let [first, second] = bytemuck::cast::<_, [u64; 2]>(values).map(u64::from_le);
        recode(
            even_bits(first) | even_bits(second) << 32,
            even_bits(first >> 1) | even_bits(second >> 1) << 32,
        )
    };
    let (low, high) = planes.split_at_mut(planes.len() / 2);
    let (whole, rest) = record.as_chunks();
    for ((&values, low), high) in whole.iter().zip(&mut *low).zip(&mut *high) {
        [*low, *high] = unpack_word(values);
    }
    if !rest.is_empty() {
        let mut values = [0; 16];
        values[..rest.len()].copy_from_slice(rest);
        [low[whole.len()], high[whole.len()]] = unpack_word(values);
    }
}

/// Bits 0, 2, 4, … gathered into the low half.
#[inline(always)]
fn even_bits(word: u64) -> u64 {
    let word = word & 0x5555_5555_5555_5555;
    let word = (word | word >> 1) & 0x3333_3333_3333_3333;
    let word = (word | word >> 2) & 0x0f0f_0f0f_0f0f_0f0f;
    let word = (word | word >> 4) & 0x00ff_00ff_00ff_00ff;
    let word = (word | word >> 8) & 0x0000_ffff_0000_ffff;
    (word | word >> 16) & 0xffff_ffff
}

/// The inverse of [`even_bits`].
#[inline(always)]
fn spread(half: u64) -> u64 {
    let word = half & 0xffff_ffff;
    let word = (word | word << 16) & 0x0000_ffff_0000_ffff;
    let word = (word | word << 8) & 0x00ff_00ff_00ff_00ff;
    let word = (word | word << 4) & 0x0f0f_0f0f_0f0f_0f0f;
    let word = (word | word << 2) & 0x3333_3333_3333_3333;
    (word | word << 1) & 0x5555_5555_5555_5555
}

pub fn write(study: &Study, out: &mut impl Write) -> io::Result<()> {
    out.write_all(&HEADER)?;
    let samples = study.samples().len();
    let (record_length, stride) = (samples.div_ceil(4), Genotypes::words_per_variant(samples));
    let pack = |planes: &[u64], slab: &mut Vec<u8>| {
        let mut values = vec![[0; 2]; stride / 2];
        slab.clear();
        for planes in planes.chunks(stride) {
            let (low, high) = planes.split_at(stride / 2);
            dispatch!(Level::new(), _ => for ((values, &low), &high) in values.iter_mut().zip(low).zip(high) {
                let (low, high) = (!(low ^ high), !high);
                *values = [0, 32].map(|shift| (spread(low >> shift) | spread(high >> shift) << 1).to_le());
            });
            slab.extend_from_slice(&bytemuck::cast_slice(&values)[..record_length]);
            if let Some(last) = slab.last_mut() {
                *last &= u8::MAX >> (2 * (4 * record_length - samples));
            }
        }
    };
    let (mut slab, mut next_slab) = (Vec::new(), Vec::new());
    for planes in study.genotypes().words().chunks((SLAB_BYTES / 8 / stride).max(1) * stride) {
        beside(|| pack(planes, &mut next_slab), || out.write_all(&slab)).1?;
        std::mem::swap(&mut slab, &mut next_slab);
    }
    out.write_all(&slab)
}
