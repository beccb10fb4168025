//! Removing variants until no two in a window are in LD.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::measures::r2;
use crate::study::{Counted, GenotypeSource, Genotypes, mask};

/// Which of a chromosome's ordered variants survive pruning in windows of `window` variants.
pub fn of_one_chromosome(genotypes: &Genotypes, window: usize, max_r2: f64) -> Vec<bool> {
    let (mask, count) = (&mask::everyone(genotypes.samples()), genotypes.variants());
    let counted = (0..count as u32).map(|at| Counted::new(genotypes.calls(at), mask)).collect();
    let pruner = Pruner { counted, ends: (window..window + count).collect(), mask, max_r2 };
    let mut kept = vec![false; count];
    pruner.prune(0..count).into_iter().for_each(|at| kept[at] = true);
    kept
}

/// The state of LD pruning, with variants numbered along the genome.
pub struct Pruner<'a> {
    pub counted: Vec<Counted<'a>>,
    pub ends: Vec<usize>,
    pub mask: &'a [u64],
    pub max_r2: f64,
}

impl Pruner<'_> {
    /// The variants of a stretch that survive. As in PLINK, one that does not vary goes too.
    pub fn prune(&self, stretch: Range<usize>) -> Vec<usize> {
        let mut survivors = Vec::new();
        for at in stretch {
            let genotypes = self.counted[at].counts[..3].iter().filter(|&&count| count > 0);
            if genotypes.count() > 1 && self.survives(at, &mut survivors) {
                survivors.push(at);
            }
        }
        survivors
    }

    pub fn join(&self, survivors: &mut Vec<usize>, mut next: Vec<usize>) {
        next.retain(|&at| self.survives(at, survivors));
        survivors.append(&mut next);
    }

    /// Sets a variant against the earlier ones in its window. Of a correlated pair, the one with the
    /// rarer minor allele goes, or else the later.
    fn survives(&self, at: usize, earlier: &mut Vec<usize>) -> bool {
        let frequency = |at: usize| {
            let [none, one, two, _] = self.counted[at].counts;
            f64::from(one + 2 * none.min(two)) / f64::from(none + one + two)
        };
        dispatch!(Level::new(), simd => {
            for place in (0..earlier.len()).rev() {
                let other = earlier[place];
                if self.ends[other] <= at {
                    break;
                }
                if r2(&self.counted[at].table(simd, &self.counted[other], self.mask)) > self.max_r2 {
                    if frequency(at) <= frequency(other) {
                        return false;
                    }
                    earlier.remove(place);
                }
            }
            true
        })
    }
}
