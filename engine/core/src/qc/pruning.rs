//! The filter that prunes variants until no two in a window are in LD.

use std::ops::Range;

use rayon::prelude::*;

use super::filtering::{Filtering, with_progress};
use crate::Result;
use crate::error::bail;
use crate::ld::pruning::Pruner;
use crate::ld::window_ends;
use crate::study::{Counted, GenotypeSource, in_genome_order};

/// A chromosome is pruned in stretches, and then across their seams. A stretch is this long at
/// least, and many windows long.
const STRETCH: usize = 2048;

pub fn apply(work: &mut Filtering) -> Result<()> {
    let Some((window, max_r2)) = work.filters().pruning()? else { return Ok(()) };
    let (study, mask) = (&work.study, work.founders());
    if window.bases.is_some() && study.variants.iter().all(|variant| variant.position <= 0) {
        bail!(
            "a window in kb needs positions, and the study has none; give --indep-pairwise a number of variants"
        );
    }
    let (mut order, mut ends, mut stretches) = (Vec::new(), Vec::new(), Vec::new());
    for members in in_genome_order(&study.variants) {
        let mut start = order.len();
        ends.extend(window_ends(&study.variants, &members, window).iter().map(|end| start + end));
        order.extend(members);
        while start < order.len() {
            let end = order.len().min(start + STRETCH.max(16 * (ends[start] - start)));
            stretches.push(start..end);
            start = end;
        }
    }
    let counted =
        order.par_iter().map(|&at| Counted::new(study.genotypes.calls(at), &mask)).collect();
    let pruner = Pruner { counted, ends, mask: &mask, max_r2 };

    let mut survivors: Vec<usize> = Vec::new();
    let within = |stretch: &Range<usize>| pruner.prune(stretch.clone());
    with_progress(("Pruning", work.on_progress), &stretches, within, |stretch| {
        pruner.join(&mut survivors, stretch);
        Ok(())
    })?;
    let mut kept = vec![false; order.len()];
    survivors.into_iter().for_each(|at| kept[order[at] as usize] = true);
    work.keep_variants("--indep-pairwise", work.filters().indep_pairwise.join(" "), &kept, None)
}
