//! LD between variants that are near each other.

use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use serde::{Deserialize, Serialize};

use super::measures::Disequilibrium;
use crate::study::{Counted, GenotypeSource, Variant, distinct};
use crate::work::Task;

/// Where the window of each of a chromosome's ordered variants ends.
pub fn window_ends(variants: &[Variant], members: &[u32], window: Window) -> Vec<usize> {
    let (position, mut end) = (|at: usize| variants[members[at] as usize].position, 0);
    let end_of = |at: usize| {
        end = end.max(at + 1);
        while end < members.len().min(at.saturating_add(window.variants))
            && window.bases.is_none_or(|bases| position(end) - position(at) <= bases)
        {
            end += 1;
        }
        end
    };
    (0..members.len()).map(end_of).collect()
}

/// The task of measuring LD between some variants and those in their windows.
#[derive(Serialize, Deserialize)]
pub struct LdScan {
    /// A stretch of a chromosome, in order.
    pub members: Vec<u32>,
    /// Where in the stretch the window of each leading member ends.
    pub ends: Vec<u32>,
    pub samples: Arc<Vec<u64>>,
    pub min_r2: f64,
}

/// The LD between two variants.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LdPair {
    /// The two variants' places in the study.
    pub variants: [u32; 2],
    /// The number of samples that have both calls.
    pub samples: u32,
    /// The squared correlation of the variants' alleles on a haplotype.
    pub r2: f64,
    /// The absolute value of D′.
    pub d_prime: f64,
}

impl Task for LdScan {
    const KIND: u8 = 6;
    type Output = Vec<LdPair>;

    fn variants(&self) -> Vec<u32> {
        distinct(self.members.iter().copied())
    }

    fn run(&self, source: &dyn GenotypeSource) -> Vec<LdPair> {
        let counted: Vec<_> =
            self.members.iter().map(|&at| Counted::new(source.calls(at), &self.samples)).collect();
        let mut pairs = Vec::new();
        dispatch!(Level::new(), simd => for (first, &end) in self.ends.iter().enumerate() {
            for second in first + 1..end as usize {
                let table = counted[first].table(simd, &counted[second], &self.samples);
                if Disequilibrium::may_reach(&table, self.min_r2)
                    && let Some(Disequilibrium { r2, d_prime }) = Disequilibrium::of(&table)
                    && r2 >= self.min_r2 * (1.0 - 1e-12)
                {
                    let (variants, samples) = ([self.members[first], self.members[second]], table.as_flattened().iter().sum());
                    pairs.push(LdPair { variants, samples, r2, d_prime });
                }
            }
        });
        pairs
    }
}

/// How far apart two variants may be.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    /// The most variants from the one to the other, both counted.
    pub variants: usize,
    pub bases: Option<i64>,
}
