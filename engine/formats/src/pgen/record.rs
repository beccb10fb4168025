//! One record of a .pgen. Every function gives `None` if the record is damaged.

use fearless_simd::{Level, dispatch};

use crate::bed;
use crate::calls::SiteCalls;

/// What is left to read of a record. Its values count ALT alleles, and 3 is missing, as codes do.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub kind: u8,
    pub bytes: &'a [u8],
    pub samples: usize,
}

pub fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

/// The `at`-th value of a packed array, whose `width` divides 8 or is a multiple of it.
fn packed(bytes: &[u8], width: usize, at: usize) -> u32 {
    let first = at * width;
    (little_endian(&bytes[first / 8..][..width.div_ceil(8)]) >> (first % 8)) as u32
        & ((1 << width) - 1)
}

/// A word of ones if bit `plane` of `code` is set, or else zero.
fn fill(code: u8, plane: u8) -> u64 {
    u64::from(code >> plane & 1).wrapping_neg()
}

impl<'a> Record<'a> {
    pub fn is_multiallelic(&self) -> bool {
        self.kind & 8 != 0
    }

    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.bytes.split_off(..count)
    }

    #[inline(always)]
    fn varint(&mut self) -> Option<usize> {
        let mut number = 0;
        for shift in [0, 7, 14, 21] {
            let byte = *self.bytes.split_off_first()?;
            number |= usize::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(number);
            }
        }
        None
    }

    /// Visits a list of samples, each with its code if the list has codes.
    #[inline(always)]
    fn difflist(&mut self, has_codes: bool, mut visit: impl FnMut(usize, u8)) -> Option<()> {
        let length = self.varint()?;
        // The width that PLINK 2 writes: the bytes of the number of samples itself.
        let id_bytes = self.samples.ilog2() as usize / 8 + 1;
        let groups = length.div_ceil(64);
        let firsts = self.take(groups * id_bytes)?;
        self.take(groups.saturating_sub(1))?;
        let codes = self.take(if has_codes { length.div_ceil(4) } else { 0 })?;
        for (group, first) in firsts.chunks(id_bytes).enumerate() {
            let mut sample = little_endian(first) as usize;
            for at in 64 * group..length.min(64 * group + 64) {
                if at % 64 != 0 {
                    sample += self.varint()?;
                }
                (sample < self.samples).then_some(())?;
                visit(sample, if has_codes { codes[at / 4] >> (at % 4 * 2) & 3 } else { 0 });
            }
        }
        Some(())
    }

    /// Decodes the calls, with all ALT alleles as one. `base` is what an LD-compressed record
    /// differs from.
    pub fn main_track(&mut self, base: Option<&[u64]>, planes: &mut [u64]) -> Option<()> {
        let (compression, half) = (self.kind & 7, planes.len() / 2);
        match compression {
            0 => {
                let values = self.take(self.samples.div_ceil(4))?;
                dispatch!(Level::new(), _ => bed::unpack(values, planes, |low, high| [low, high]));
                return Some(());
            }
            1 => {
                let common = self.take(1)?[0];
                let (lower, higher) = (common / 4, common / 4 + common % 4);
                (lower < higher && higher < 4).then_some(())?;
                let (low, high) = planes.split_at_mut(half);
                let bits = self.take(self.samples.div_ceil(8))?;
                bytemuck::cast_slice_mut(low)[..bits.len()].copy_from_slice(bits);
                for (low, high) in low.iter_mut().zip(high) {
                    let is_higher = u64::from_le(*low);
                    [*low, *high] = [0, 1].map(|plane| {
                        is_higher & fill(higher, plane) | !is_higher & fill(lower, plane)
                    });
                }
            }
            2 | 3 => planes.copy_from_slice(base?),
            5 => return None,
            _ => {
                planes[..half].fill(fill(compression, 0));
                planes[half..].fill(fill(compression, 1));
            }
        }
        let (low, high) = planes.split_at_mut(half);
        self.difflist(true, |sample, code| {
            let (word, bit) = (sample / 64, 1 << (sample % 64));
            low[word] = low[word] & !bit | fill(code, 0) & bit;
            high[word] = high[word] & !bit | fill(code, 1) & bit;
        })?;
        if compression == 3 {
            high.iter_mut().zip(low).for_each(|(high, low)| *high ^= !*low);
        }
        Some(())
    }

    /// Reads, after the main track, which calls have an ALT allele beyond the first.
    pub fn patch(&mut self, alternates: u32, calls: &mut SiteCalls) -> Option<()> {
        (alternates >= 2).then_some(())?;
        let formats = self.take(1)?[0];
        let width_for =
            |choices: u32| [0, 1, 2, 4, 8, 16, 24].into_iter().find(|width| choices <= 1 << width);
        let mut patches = Vec::new();
        for (code, format) in [(1, formats & 15), (2, formats >> 4)] {
            let samples = self.patched_samples(format, code, &calls.codes)?;
            let (width, per_call) = match (code, alternates) {
                (1, _) => (width_for(alternates - 1)?, 1),
                (_, 2) => (1, 1),
                _ => (width_for(alternates)?, 2),
            };
            let values = self.take((samples.len() * per_call * width).div_ceil(8))?;
            let value = |at| packed(values, width, at);
            let alleles = |at| match (code, per_call) {
                (1, _) => [0, value(at) + 2],
                (_, 1) => [value(at) + 1, 2],
                _ => [value(2 * at) + 1, value(2 * at + 1) + 1],
            };
            patches.extend(samples.into_iter().zip((0..).map(alleles)));
        }
        for (sample, alleles) in patches {
            alleles.iter().all(|&allele| allele <= alternates).then_some(())?;
            calls.set(sample, Some(alleles));
        }
        Some(())
    }

    fn patched_samples(&mut self, format: u8, code: u8, codes: &[u8]) -> Option<Vec<usize>> {
        let mut samples = Vec::new();
        match format {
            0 => {
                let having: Vec<_> = (0..codes.len()).filter(|&at| codes[at] == code).collect();
                let flags = self.take(having.len().div_ceil(8))?;
                let flagged = (0..having.len()).filter(|&at| packed(flags, 1, at) == 1);
                samples.extend(flagged.map(|at| having[at]));
            }
            1 => self.difflist(false, |sample, _| samples.push(sample))?,
            15 => {}
            _ => return None,
        }
        Some(samples)
    }
}
