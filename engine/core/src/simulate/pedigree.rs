//! Each sample's family and ancestry.

use compact_str::format_compact;
use rand::RngExt;

use super::Confounders;
use crate::random::{self, Purpose};
use crate::study::Sample;

/// Consecutive samples make a family, and the last family may be short. Someone without relatives
/// is a family of one.
pub struct Pedigree {
    pub samples: usize,
    pub family_size: usize,
    pub ancestries: usize,
    /// For one family after another, the proportion of each ancestry in both of its parents.
    proportions: Vec<f64>,
}

impl Pedigree {
    pub fn new(confounders: &Confounders, samples: usize, seed: u64) -> Self {
        let [family_size, ancestries] =
            [confounders.family_size, confounders.ancestries].map(|count| count as usize);
        let families = samples.div_ceil(family_size);
        let rng = &mut random::stream(seed, Purpose::Admixture, 0);
        let mut proportions = vec![0.0; families * ancestries];
        for (family, own) in proportions.chunks_mut(ancestries).enumerate() {
            if confounders.admixed {
                // Exponential numbers over their sum make every mixture equally likely.
                own.fill_with(|| -libm::log(rng.random_range(1e-300..1.0)));
                let sum: f64 = own.iter().sum();
                own.iter_mut().for_each(|proportion| *proportion /= sum);
            } else {
                own[family * ancestries / families] = 1.0;
            }
        }
        Self { samples, family_size, ancestries, proportions }
    }

    /// Whether a sample is the first of its family.
    pub fn is_eldest(&self, sample: usize) -> bool {
        sample.is_multiple_of(self.family_size)
    }

    /// The proportion of each ancestry in a sample.
    pub fn proportions(&self, sample: usize) -> &[f64] {
        &self.proportions[sample / self.family_size * self.ancestries..][..self.ancestries]
    }

    /// Where a sample stands, from −½ in the first ancestry to ½ in the last.
    pub fn gradient(&self, sample: usize) -> f64 {
        let steps = (self.ancestries - 1).max(1) as f64;
        let each = (0_u32..).zip(self.proportions(sample));
        each.map(|(ancestry, proportion)| proportion * (f64::from(ancestry) / steps - 0.5)).sum()
    }

    pub fn named(&self) -> Vec<Sample> {
        let sample = |at: usize| {
            let name = format_compact!("s{}", at + 1);
            match self.family_size {
                1 => Sample::new(name.clone(), name),
                size => Sample::new(format_compact!("f{}", at / size + 1), name),
            }
        };
        (0..self.samples).map(sample).collect()
    }
}
