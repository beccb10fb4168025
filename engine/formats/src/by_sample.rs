//! Genotypes that are read one sample at a time, while each variant's alleles are discovered.

use std::collections::BTreeMap;
use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use interloci_core::Result;
use interloci_core::study::{GenotypeSource, Genotypes, MISSING, Variant};

use crate::calls::SiteCalls;
use crate::reader::{Irregularities, Names, ReadOptions, Sites};

/// The code of a call that the fast path leaves to the general parser.
pub const UNSETTLED: u8 = 4;

/// The code of two letters, given a variant's first two alleles and the letter for no call.
#[inline(always)]
pub fn letter_code<T: PartialEq + Copy>([a, b]: [T; 2], [first, second]: [T; 2], missing: T) -> u8 {
    let is_known = ((a == first) | (a == second)) & ((b == first) | (b == second));
    let otherwise = UNSETTLED - u8::from((a == missing) & (b == missing));
    if is_known { u8::from(a != first) + u8::from(b != first) } else { otherwise }
}

/// Reads calls such as ` A G` with SIMD. Returns `false` if the text has another shape.
pub fn read_letter_pairs(text: &[u8], known: &[[u8; 2]], missing: u8, codes: &mut [u8]) -> bool {
    text.len() == 4 * codes.len()
        && dispatch!(Level::new(), _ => letter_pairs(text.as_chunks().0, known, missing, codes))
}

/// Decodes each cell as one integer, which spares the compiler from shuffling bytes.
#[inline(always)]
fn letter_pairs(cells: &[[u8; 4]], known: &[[u8; 2]], missing: u8, codes: &mut [u8]) -> bool {
    let mut irregular = 0;
    for ((code, &cell), &known) in codes.iter_mut().zip(cells).zip(known) {
        let (cell, known) = (u32::from_le_bytes(cell), u32::from(u16::from_le_bytes(known)));
        // The top bit of each byte comes to say whether it lies above a space.
        irregular |= (((cell & 0x7f7f_7f7f) + 0x5f5f_5f5f) | cell) ^ 0x8000_8000;
        *code =
            letter_code([cell >> 8 & 0xff, cell >> 24], [known & 0xff, known >> 8], missing.into());
    }
    irregular & 0x8080_8080 == 0
}

/// One sample's calls, as far as the alleles known so far explain them.
#[derive(Default)]
pub struct SampleCalls<'a> {
    pub planes: Vec<u64>,
    /// The variants at which the sample has a new allele, each with the call's alleles.
    pub novel: Vec<(usize, [&'a [u8]; 2])>,
}

pub struct BySample {
    /// The calls, transposed to a row for each sample. Codes count each variant's second allele.
    turned: Genotypes,
    /// Each variant's first two alleles in the order that they were seen.
    alleles: Vec<[Option<Arc<str>>; 2]>,
    /// Each variant's first two alleles as single bytes, or else `\n`, which no call has.
    pub letters: Vec<[u8; 2]>,
    beyond: BTreeMap<usize, Beyond>,
    names: Names,
}

/// A variant's alleles after the first two, and the calls that have them.
#[derive(Default)]
struct Beyond {
    numbers: BTreeMap<Arc<str>, u32>,
    calls: Vec<(u32, [u32; 2])>,
}

impl BySample {
    pub fn new(variants: usize) -> Self {
        Self {
            turned: Genotypes::zeroed(0, variants),
            alleles: vec![[None, None]; variants],
            letters: vec![[b'\n'; 2]; variants],
            beyond: BTreeMap::new(),
            names: Names::default(),
        }
    }

    /// The code of a call of known alleles. Any other is noted in `calls`, and missing for now.
    pub fn code<'a>(&self, variant: usize, pair: [&'a [u8]; 2], calls: &mut SampleCalls<'a>) -> u8 {
        if let [Some(first), Some(second)] = pair.map(|allele| self.known(variant, allele)) {
            return (first + second) as u8;
        }
        calls.novel.push((variant, pair));
        MISSING
    }

    /// Whether the variant has shown two alleles.
    pub fn varies(&self, variant: usize) -> bool {
        self.alleles[variant][1].is_some()
    }

    fn known(&self, variant: usize, allele: &[u8]) -> Option<u32> {
        let is_it = |known: &Option<Arc<str>>| known.as_deref().map(str::as_bytes) == Some(allele);
        self.alleles[variant].iter().position(is_it).map(|at| at as u32)
    }

    fn learn(&mut self, variant: usize, allele: &[u8]) -> u32 {
        if let Some(number) = self.known(variant, allele) {
            return number;
        }
        let name = self.names.get(allele);
        let fits = |slot: &Option<Arc<str>>| slot.as_ref().is_none_or(|known| *known == name);
        if let Some(at) = self.alleles[variant].iter().position(fits) {
            self.alleles[variant][at] = Some(name);
            self.letters[variant][at] = if let &[letter] = allele { letter } else { b'\n' };
            return at as u32;
        }
        let numbers = &mut self.beyond.entry(variant).or_default().numbers;
        let next = numbers.len() as u32 + 2;
        *numbers.entry(name).or_insert(next)
    }

    pub fn push(&mut self, rules: ReadOptions, file: &str, calls: SampleCalls) -> Result<()> {
        let sample = self.turned.variants();
        // The calls are in memory twice while they are turned.
        rules.check_size(file, [self.alleles.len(), sample + 1], 2)?;
        self.turned.storage().extend(calls.planes);
        for (variant, alleles) in calls.novel {
            let numbers = alleles.map(|allele| self.learn(variant, allele));
            if let [first @ 0..=1, second @ 0..=1] = numbers {
                self.turned.set(sample, variant, (first + second) as u8);
            } else {
                self.beyond.entry(variant).or_default().calls.push((sample as u32, numbers));
            }
        }
        Ok(())
    }

    /// The wanted `variants` with their calls, and with any alleles that were seen.
    pub fn finish(self, rules: ReadOptions, mut variants: Vec<Variant>) -> Sites {
        let mut irregular = Irregularities::default();
        let mut genotypes = self.turned.transposed();
        for (variant, [first, second]) in variants.iter_mut().zip(self.alleles) {
            if let Some(first) = first {
                variant.alleles = [second.unwrap_or_else(|| ".".into()), first];
            }
        }
        for (at, Beyond { numbers, calls: others }) in self.beyond {
            let known = genotypes.calls(at as u32);
            let codes = (0..genotypes.samples()).map(|sample| known.get(sample)).collect();
            let mut calls = SiteCalls { codes, others, uncertain: 0 };
            let [second, first] = variants[at].alleles.clone();
            let mut names = BTreeMap::from([(0, first), (1, second)]);
            names.extend(numbers.into_iter().map(|(name, number)| (number as usize, name)));
            variants[at].alleles = calls.settle().0.map(|number| names[&number].clone());
            for (sample, &code) in calls.codes.iter().enumerate() {
                genotypes.set(at, sample, code);
            }
            irregular.multiallelic += 1;
        }
        let mut kept = vec![false; variants.len()];
        let wanted = irregular.retain_wanted(rules, &mut variants, &[]);
        wanted.into_iter().for_each(|at| kept[at] = true);
        genotypes.retain_variants(&kept);
        Sites { variants, genotypes, irregular }
    }
}
