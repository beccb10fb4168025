//! A study's standardised genotypes, laid out for products.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::filtering::Filtering;
use crate::Result;
use crate::error::bail;
use crate::model::{MarkerSlab, SLAB, missing_in, slab};
use crate::study::GenotypeSource;

/// The autosomal variants of a study, a sample at a time.
pub struct ScaledGenotypes {
    pub samples: usize,
    pub variants: usize,
    /// Each sample's codes, slab after slab of variants.
    codes: Vec<u64>,
    /// What each variant's three genotypes stand for: (x − 2p) / √(2p(1 − p)).
    values: Vec<[f32; 3]>,
    /// The number of calls that each sample lacks.
    pub missing: Vec<u32>,
}

impl ScaledGenotypes {
    pub fn of(work: &Filtering) -> Result<Self> {
        let (study, founders) = (&work.study, work.founders());
        let is_autosomal = |&at: &u32| study.chromosomes.is_autosome(&study.variant(at).chromosome);
        let chosen: Vec<_> = (0..study.variants.len() as u32).filter(is_autosomal).collect();
        let (samples, slabs) = (study.samples.len(), chosen.len().div_ceil(SLAB));
        if chosen.is_empty() {
            bail!("relatedness and components need autosomal variants, and none is left");
        }
        let bytes = study.genotypes.bytes() as u64 + 8 * slabs as u64 * samples as u64;
        let remedy = || "Prune first, with --indep-pairwise".into();
        work.options.check_memory(bytes, || "relatedness and components".into(), remedy)?;

        let (mut codes, mut values) = (vec![0; slabs * samples], vec![[0.0; 3]; slabs * SLAB]);
        let outputs = codes.par_chunks_mut(samples).zip(values.par_chunks_mut(SLAB));
        let parts = chosen.par_chunks(SLAB).zip(outputs);
        type SlabParts<'a> = (&'a [u32], (&'a mut [u64], &'a mut [[f32; 3]]));
        let fill = |mut missing: Vec<u32>, (members, (codes, values)): SlabParts| {
            let calls: Vec<_> = members.iter().map(|&at| study.genotypes.calls(at)).collect();
            for (calls, values) in calls.iter().zip(values) {
                let [none, one, two, _] = calls.count_codes(&founders).map(f64::from);
                let mean = (one + 2.0 * two) / (none + one + two);
                let deviation = libm::sqrt(mean * (1.0 - mean / 2.0));
                *values = [0.0, 1.0, 2.0].map(|copies| {
                    if deviation > 0.0 { ((copies - mean) / deviation) as f32 } else { 0.0 }
                });
            }
            slab::transpose(&calls, codes);
            dispatch!(Level::new(), _ => {
                missing.iter_mut().zip(&*codes).for_each(|(count, &codes)| *count += missing_in(codes).count_ones());
            });
            missing
        };
        let sum = |a: Vec<u32>, b: Vec<u32>| a.iter().zip(b).map(|(a, b)| a + b).collect();
        let missing = parts.fold(|| vec![0; samples], fill).reduce(|| vec![0; samples], sum);
        Ok(Self { samples, variants: chosen.len(), codes, values, missing })
    }

    pub fn slabs(&self) -> impl ExactSizeIterator<Item = MarkerSlab<'_>> {
        let slabs = self.codes.chunks(self.samples).zip(self.values.as_chunks().0);
        slabs.map(|(codes, values)| MarkerSlab { codes, values })
    }
}
