//! Turning alleles and dosages into genotype codes, and codes into bit planes.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};
use interloci_core::study::{MAX_SAMPLES, MISSING};
use interloci_core::text::thousands;

/// Appends the two bit planes of `codes` to `words`.
pub fn pack(codes: &[u8], words: &mut Vec<u64>) {
    let (start, length) = (words.len(), codes.len().div_ceil(64).max(1));
    words.resize(start + 2 * length, 0);
    let (low, high) = words[start..].split_at_mut(length);
    dispatch!(Level::new(), simd => {
        for ((codes, low), high) in codes.chunks(64).zip(low).zip(high) {
            let codes = load(simd, codes);
            *low = (codes & 1).simd_eq(1).to_bitmask();
            *high = (codes & 2).simd_eq(2).to_bitmask();
        }
    });
}

/// Loads up to 64 bytes, padded with zeros.
#[inline(always)]
fn load<S: Simd>(simd: S, bytes: &[u8]) -> u8x64<S> {
    if bytes.len() == 64 {
        return u8x64::from_slice(simd, bytes);
    }
    let mut padded = [0; 64];
    padded[..bytes.len()].copy_from_slice(bytes);
    u8x64::from_slice(simd, &padded)
}

/// Fails if a line has more cells than one for each sample and a few before them.
pub fn check_width(cells: usize) -> Result<(), String> {
    match cells > MAX_SAMPLES + 10 {
        true => Err(format!("its columns exceed the limit of {}", thousands(MAX_SAMPLES as u64))),
        false => Ok(()),
    }
}

/// Lists where `separator` stands. For short cells that is far faster than a search for each.
pub fn find_separators(line: &[u8], separator: u8, places: &mut Vec<u32>) -> Result<(), String> {
    if line.len() > MAX_SAMPLES {
        check_width(memchr::memchr_iter(separator, line).count())?;
    }
    places.clear();
    dispatch!(Level::new(), simd => {
        for (first, bytes) in (0..).step_by(64).zip(line.chunks(64)) {
            let mut found = load(simd, bytes).simd_eq(separator).to_bitmask();
            places.extend((0..found.count_ones()).map(|_| {
                let place = first + found.trailing_zeros();
                found &= found - 1;
                place
            }));
        }
    });
    Ok(())
}

/// The hard call of a dosage, by PLINK 2's rule: within 0.1 of a whole number it is that call, and
/// otherwise missing. Returns `None` if the number is not a dosage.
pub fn from_dosage(dosage: f64) -> Option<u8> {
    /// PLINK 2 rounds dosages to these parts first, which puts 0.9 and 1.1 within reach.
    const PARTS: u32 = 1 << 14;
    let parts =
        (-0.005..=2.005).contains(&dosage).then_some((dosage * f64::from(PARTS) + 0.5) as u32)?;
    let nearest = (parts + PARTS / 2) / PARTS;
    Some(if parts.abs_diff(nearest * PARTS) <= PARTS / 10 { nearest as u8 } else { MISSING })
}

pub fn parse_number(bytes: &[u8]) -> Option<f64> {
    // Most dosages are a digit, a point and a few more, and the general parser is slow beside this.
    if let [whole @ b'0'..=b'9', b'.' | b',', decimals @ ..] = bytes
        && decimals.len() <= 8
        && decimals.iter().all(u8::is_ascii_digit)
    {
        let value = |digit: &u8| u32::from(digit - b'0');
        let digits = decimals.iter().fold(value(whole), |sum, digit| 10 * sum + value(digit));
        return Some(f64::from(digits) / f64::from(10_u32.pow(decimals.len() as u32)));
    }
    str::from_utf8(bytes).ok()?.replace(',', ".").parse().ok()
}

/// One site's calls, by the numbers of their alleles.
#[derive(Default)]
pub struct SiteCalls {
    /// Copies of allele 1, for each sample that has no allele beyond it.
    pub codes: Vec<u8>,
    /// The samples with an allele beyond 1, and their alleles. Their codes are missing.
    pub others: Vec<(u32, [u32; 2])>,
    /// The number of calls that are missing because their dosage was far from a whole number.
    pub uncertain: u64,
}

impl SiteCalls {
    pub fn reset(&mut self, samples: usize) {
        self.codes.resize(samples, 0);
        self.others.clear();
        self.uncertain = 0;
    }

    #[inline]
    pub fn set(&mut self, sample: usize, alleles: Option<[u32; 2]>) {
        self.codes[sample] = match alleles {
            Some([first @ 0..=1, second @ 0..=1]) => (first + second) as u8,
            Some(alleles) => {
                self.others.push((sample as u32, alleles));
                MISSING
            }
            None => MISSING,
        };
    }

    /// Sets a call from a dosage. Returns `false` if the dosage is out of range.
    #[inline]
    pub fn set_dosage(&mut self, sample: usize, dosage: f64) -> bool {
        let code = from_dosage(dosage);
        self.codes[sample] = code.unwrap_or(MISSING);
        self.uncertain += u64::from(code == Some(MISSING));
        code.is_some()
    }

    /// Sets a call from the probabilities of 0, 1 and 2 copies. Returns `false` if they are
    /// invalid.
    pub fn set_probabilities(&mut self, sample: usize, [none, one, two]: [f64; 3]) -> bool {
        let is_sound = none >= 0.0 && self.set_dosage(sample, one + 2.0 * two);
        // A dosage of 1 also comes of not knowing at all.
        if self.codes[sample] == 1 && one < 0.8995 {
            (self.codes[sample], self.uncertain) = (MISSING, self.uncertain + 1);
        }
        is_sound
    }

    /// Recodes the site to its two commonest alleles, making calls of any other missing. Returns
    /// the counted allele, the other allele, and whether there was a third.
    pub fn settle(&mut self) -> ([usize; 2], bool) {
        let Some(last) = self.others.iter().flat_map(|(_, alleles)| *alleles).max() else {
            return ([1, 0], false);
        };
        let mut copies = vec![0_u32; last as usize + 1];
        for &code in self.codes.iter().filter(|&&code| code != MISSING) {
            (copies[0], copies[1]) = (copies[0] + 2 - u32::from(code), copies[1] + u32::from(code));
        }
        for allele in self.others.iter().flat_map(|(_, alleles)| *alleles) {
            copies[allele as usize] += 1;
        }
        let mut ranked: Vec<_> = (0..=last).collect();
        ranked.sort_by_key(|&allele| std::cmp::Reverse(copies[allele as usize]));
        let (other, counted) = (ranked[0].min(ranked[1]), ranked[0].max(ranked[1]));
        let code = |alleles: [u32; 2]| match alleles.map(|one| (one == counted, one == other)) {
            [(false, false), _] | [_, (false, false)] => MISSING,
            [(first, _), (second, _)] => u8::from(first) + u8::from(second),
        };
        let recoded = [code([0, 0]), code([0, 1]), code([1, 1]), MISSING];
        self.codes.iter_mut().for_each(|old| *old = recoded[usize::from(*old)]);
        for (sample, alleles) in self.others.drain(..) {
            self.codes[sample as usize] = code(alleles);
        }
        ([counted as usize, other as usize], copies[ranked[2] as usize] > 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dosage_is_a_call_only_within_a_tenth() {
        let dosages = [0.0, 0.1, 0.11, 0.89, 0.9, 1.1, 1.5, 1.9, 2.0];
        assert_eq!(dosages.map(|one| from_dosage(one).unwrap()), [0, 0, 3, 3, 1, 1, 3, 2, 2]);
        assert_eq!([-1.0, 2.1, f64::NAN].map(from_dosage), [None; 3]);
    }
}
