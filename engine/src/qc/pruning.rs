//! Removing variants until no two in a window are correlated.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::linkage::{Counted, window_ends};
use super::{Work, with_progress};
use crate::stats::r2;
use crate::study::{GenotypeSource, Genotypes, in_genome_order, mask};
use crate::{Error, Result};

/// A chromosome is pruned in stretches, and then across their seams. A stretch is this long at
/// least, and many windows long.
const STRETCH: usize = 2048;

pub(super) fn apply(work: &mut Work) -> Result<()> {
    let Some((window, most_r2)) = work.filters().pruning()? else { return Ok(()) };
    let (study, mask) = (&work.study, work.founders());
    if window.bases.is_some() && study.variants.iter().all(|variant| variant.position <= 0) {
        let cause = "a window in kb needs positions, and the study has none; give --indep-pairwise a number of variants";
        return Err(Error::Study(cause.into()));
    }
    let (mut order, mut ends, mut stretches) = (Vec::new(), Vec::new(), Vec::new());
    for members in in_genome_order(&study.variants) {
        let mut start = order.len();
        ends.extend(
            window_ends(&study.variants, &members, window).into_iter().map(|end| order.len() + end),
        );
        order.extend(members);
        while start < order.len() {
            let end = order.len().min(start + STRETCH.max(16 * (ends[start] - start)));
            stretches.push(start..end);
            start = end;
        }
    }
    let counted =
        order.par_iter().map(|&at| Counted::new(study.genotypes.calls(at), &mask)).collect();
    let pruner = Pruner { counted, ends, mask: &mask, most_r2 };

    let mut survivors: Vec<usize> = Vec::new();
    let within = |stretch: &Range<usize>| pruner.prune(stretch.clone());
    with_progress(("Pruning", work.on_progress), &stretches, within, |_, stretch| {
        pruner.join(&mut survivors, stretch);
        Ok(())
    })?;
    let mut kept = vec![false; order.len()];
    survivors.into_iter().for_each(|at| kept[order[at] as usize] = true);
    work.keep_variants("--indep-pairwise", work.filters().indep_pairwise.join(" "), &kept, None)
}

/// Which of some variants in order stay, in windows of so many.
pub fn of_one_chromosome(genotypes: &Genotypes, window: usize, most_r2: f64) -> Vec<bool> {
    let (mask, count) = (&mask::everyone(genotypes.samples()), genotypes.variants());
    let counted = (0..count as u32).map(|at| Counted::new(genotypes.calls(at), mask)).collect();
    let pruner = Pruner { counted, ends: (window..window + count).collect(), mask, most_r2 };
    let mut kept = vec![false; count];
    pruner.prune(0..count).into_iter().for_each(|at| kept[at] = true);
    kept
}

/// Variants are numbered along the genome.
struct Pruner<'a> {
    counted: Vec<Counted<'a>>,
    ends: Vec<usize>,
    mask: &'a [u64],
    most_r2: f64,
}

impl Pruner<'_> {
    /// As in PLINK, a variant that does not vary goes too.
    fn prune(&self, stretch: Range<usize>) -> Vec<usize> {
        let varies = |&at: &usize| {
            self.counted[at].counts[..3].iter().filter(|&&count| count > 0).count() > 1
        };
        let mut survivors = Vec::new();
        for at in stretch.filter(varies) {
            if self.survives(at, &mut survivors) {
                survivors.push(at);
            }
        }
        survivors
    }

    fn join(&self, survivors: &mut Vec<usize>, mut next: Vec<usize>) {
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
                if r2(&self.counted[at].table(simd, &self.counted[other], self.mask)) > self.most_r2 {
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
