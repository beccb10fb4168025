//! The filters that rest on counts of genotypes. On X and Y they count as PLINK does.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::filtering::Filtering;
use crate::Result;
use crate::options::FilterOptions;
use crate::stats::departs_from_hardy_weinberg;
use crate::study::{
    Calls, ChromosomeKind, GenotypeSource, Sex, Status, Study, Trait, Variant, mask,
};
use crate::text::counted;

/// A margin that keeps rounding from putting a share that equals its threshold on the wrong side.
const SLACK: f64 = 1e-13;

pub fn filter_samples(work: &mut Filtering) -> Result<()> {
    let Some(most) = work.filters().mind else { return Ok(()) };
    let Study { variants, samples, chromosomes, .. } = &work.study;
    let (on_y, others): (Vec<u32>, Vec<u32>) = (0..variants.len() as u32)
        .partition(|&at| chromosomes.kind(&variants[at as usize].chromosome) == ChromosomeKind::Y);
    let [missing_on_y, missing] = [&on_y, &others].map(|some| missing_by_sample(&work.study, some));
    let is_kept = |at: usize| {
        let has_y = usize::from(samples[at].sex == Some(Sex::Male));
        let lacking = missing[at] as usize + has_y * missing_on_y[at] as usize;
        lacking as f64 <= most * (1.0 + SLACK) * (others.len() + has_y * on_y.len()) as f64
    };
    work.keep_samples("--mind", most, &(0..samples.len()).map(is_kept).collect::<Vec<_>>(), None)
}

fn missing_by_sample(study: &Study, variants: &[u32]) -> Vec<u32> {
    let words = study.samples.len().div_ceil(64);
    // A byte counts each sample, so a word of counters serves every eighth sample of a word.
    let add_run = |mut totals: Vec<u32>, run: &[u32]| {
        let mut counters = vec![[0_u64; 8]; words];
        for &variant in run {
            let Calls { low, high } = study.genotypes.calls(variant);
            dispatch!(Level::new(), _ => for ((counters, low), high) in counters.iter_mut().zip(low).zip(high) {
                let spread: [u64; 8] = std::array::from_fn(|shift| (low & high) >> shift & 0x0101_0101_0101_0101);
                counters.iter_mut().zip(spread).for_each(|(counter, ones)| *counter += ones);
            });
        }
        for (sample, total) in totals.iter_mut().enumerate() {
            *total += u32::from((counters[sample / 64][sample % 8] >> (sample % 64 / 8 * 8)) as u8);
        }
        totals
    };
    let zeros = || vec![0; study.samples.len()];
    let sum = |a: Vec<u32>, b: Vec<u32>| a.iter().zip(b).map(|(a, b)| a + b).collect();
    variants.par_chunks(255).fold(zeros, add_run).reduce(zeros, sum)
}

pub fn filter_variants(work: &mut Filtering) -> Result<()> {
    let FilterOptions { geno, hwe, maf, .. } = *work.filters();
    if geno.or(hwe).or(maf).is_none() {
        return Ok(());
    }
    let (masks, study) = (SampleMasks::new(work), &work.study);
    let fails = |(at, variant): (usize, &Variant)| {
        let calls = study.genotypes.calls(at as u32);
        let kind = study.chromosomes.kind(&variant.chromosome);
        let tests = [
            geno.is_some_and(|most| masks.missing_share(calls, kind) > most * (1.0 + SLACK)),
            hwe.is_some_and(|level| masks.departs(calls, kind, level)),
            maf.is_some_and(|least| masks.minor_frequency(calls, kind) < least * (1.0 - SLACK)),
        ];
        tests.iter().position(|&fails| fails)
    };
    let failures: Vec<_> = study.variants.par_iter().enumerate().map(fails).collect();
    let kept: Vec<_> = failures.iter().map(Option::is_none).collect();
    let removed = work.study.retain_variants(&kept);
    let mut by_test = [const { Vec::new() }; 3];
    for (variant, test) in removed.into_iter().zip(failures.into_iter().flatten()) {
        by_test[test].push(variant);
    }
    // Inbred lines have almost no heterozygotes, so nearly every variant of theirs departs.
    let mut tested_in = masks.tested_in;
    if 3 * by_test[1].len() > kept.len() {
        tested_in += "; so many fail if the samples are inbred lines or of mixed ancestry, which --hwe does not suit";
    }
    let steps =
        [("--geno", geno, None), ("--hwe", hwe, Some(tested_in)), ("--maf", maf, masks.counted_in)];
    for ((flag, value, note), removed) in steps.into_iter().zip(by_test) {
        if let Some(value) = value {
            let value =
                if value < 1e-3 && value > 0.0 { format!("{value:e}") } else { value.to_string() };
            work.note_variants(format!("{flag} {value}"), removed, note);
        }
    }
    work.check_variants_remain()
}

/// The samples that each filter looks at: all of them, and the males among those.
struct SampleMasks {
    everyone: [Vec<u64>; 2],
    founders: [Vec<u64>; 2],
    controls: [Vec<u64>; 2],
    tested_in: String,
    counted_in: Option<String>,
}

impl SampleMasks {
    fn new(work: &Filtering) -> Self {
        let both = |a: &[u64], b: &[u64]| Vec::from_iter(a.iter().zip(b).map(|(a, b)| a & b));
        let (everyone, founders) = (work.mask(|_| true), work.founders());
        let controls = match &work.study.phenotype.values {
            Trait::Binary(statuses) => {
                let is_control = statuses.iter().map(|&status| status == Some(Status::Control));
                Some(both(&founders, &mask::of(&is_control.collect::<Vec<_>>())))
                    .filter(|controls| mask::size(controls) > 0)
            }
            Trait::Quantitative(_) => None,
        };
        let are_all = founders == everyone;
        let noun = match (&controls, are_all) {
            (Some(_), true) => "control",
            (Some(_), false) => "founder control",
            (None, true) => "sample",
            (None, false) => "founder",
        };
        let controls = controls.unwrap_or_else(|| founders.clone());
        let tested_in = format!("tested in {}", counted(mask::size(&controls), noun));
        let counted_in =
            (!are_all).then(|| format!("counted in {}", counted(mask::size(&founders), "founder")));
        let males = work.mask(|sample| sample.sex == Some(Sex::Male));
        let with_males = |mask: Vec<u64>| [mask.clone(), both(&mask, &males)];
        let [everyone, founders, controls] = [everyone, founders, controls].map(with_males);
        Self { everyone, founders, controls, tested_in, counted_in }
    }

    fn missing_share(&self, calls: Calls, kind: ChromosomeKind) -> f64 {
        let counts = calls.count_codes(&self.everyone[usize::from(kind == ChromosomeKind::Y)]);
        f64::from(counts[3]) / f64::from(counts.iter().sum::<u32>().max(1))
    }

    fn departs(&self, calls: Calls, kind: ChromosomeKind, level: f64) -> bool {
        departs_from_hardy_weinberg(by_ploidy(calls, kind, &self.controls)[0], level)
    }

    /// A variant's minor allele frequency. One without calls passes any filter, as in PLINK.
    fn minor_frequency(&self, calls: Calls, kind: ChromosomeKind) -> f64 {
        let [diploid, haploid] = by_ploidy(calls, kind, &self.founders);
        let copies = [0, 2].map(|code| f64::from(2 * diploid[code] + diploid[1] + haploid[code]));
        if copies == [0.0; 2] { 0.5 } else { copies[0].min(copies[1]) / (copies[0] + copies[1]) }
    }
}

/// The genotypes of the diploid samples, and of the haploid ones.
fn by_ploidy(calls: Calls, kind: ChromosomeKind, [all, males]: &[Vec<u64>; 2]) -> [[u32; 3]; 2] {
    let count = |mask| {
        let [none, one, two, _] = calls.count_codes(mask);
        [none, one, two]
    };
    match kind {
        ChromosomeKind::X => {
            let (all, males) = (count(all), count(males));
            [std::array::from_fn(|code| all[code] - males[code]), males]
        }
        ChromosomeKind::Y => [[0; 3], count(males)],
        ChromosomeKind::Mitochondrion => [[0; 3], count(all)],
        _ => [count(all), [0; 3]],
    }
}
