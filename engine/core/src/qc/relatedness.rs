//! Removing samples until no two are related.

use std::collections::BTreeSet;

use super::filtering::Filtering;
use super::relationship::{self, ColumnBand};
use super::standardised::ScaledGenotypes;
use crate::Result;
use crate::text::counted;

pub(super) fn apply(work: &mut Filtering) -> Result<()> {
    let Some(cutoff) = work.filters().rel_cutoff else { return Ok(()) };
    let genotypes = ScaledGenotypes::of(work)?;
    let (mut relatives, mut pairs) = (vec![Vec::new(); genotypes.samples], 0_u64);
    let related = |panel: ColumnBand| -> Vec<[u32; 2]> {
        let above = panel
            .entries()
            .filter(|&([row, column], value)| row != column && f64::from(value) > cutoff);
        above.map(|(pair, _)| pair.map(|sample| sample as u32)).collect()
    };
    relationship::for_each_panel(
        (&genotypes, cutoff as f32 * 0.999),
        work.on_progress,
        related,
        |found| {
            pairs += found.len() as u64;
            let remedy = "Take one ancestry at a time, or raise --rel-cutoff";
            work.options.check_memory(
                16 * pairs,
                || counted(pairs, "related pair"),
                || remedy.into(),
            )?;
            for [first, second] in found {
                relatives[first as usize].push(second);
                relatives[second as usize].push(first);
            }
            Ok(())
        },
    )?;
    let lacks_trait: Vec<_> =
        (0..genotypes.samples).map(|at| work.study.cohort.status(at).is_none()).collect();
    let kept = unrelated(&relatives, &lacks_trait);
    let mut note = format!(
        "{} above it, from {}",
        counted(pairs, "pair"),
        counted(genotypes.variants as u64, "variant")
    );
    if 2 * kept.iter().filter(|&&kept| kept).count() < kept.len() {
        note += "; few variants or mixed ancestry make samples seem related";
    }
    work.keep_samples("--rel-cutoff", cutoff, &kept, Some(note))
}

/// A large set without relatives: time and again, the sample with the fewest relatives left stays
/// and those go. A sample that could not be analysed comes last, and so displaces none that could.
fn unrelated(relatives: &[Vec<u32>], lacks_trait: &[bool]) -> Vec<bool> {
    let rivals = |at: usize| {
        relatives[at]
            .iter()
            .filter(|&&other| lacks_trait[other as usize] == lacks_trait[at])
            .count()
    };
    let mut degrees: Vec<_> = (0..relatives.len()).map(rivals).collect();
    let mut waiting: BTreeSet<_> =
        (0..relatives.len()).map(|at| (lacks_trait[at], degrees[at], at)).collect();
    let mut kept = vec![false; relatives.len()];
    while let Some((_, _, stays)) = waiting.pop_first() {
        kept[stays] = true;
        let mut leaving = relatives[stays].iter().map(|&at| at as usize).collect::<Vec<_>>();
        leaving.retain(|&at| waiting.remove(&(lacks_trait[at], degrees[at], at)));
        for goes in leaving {
            for other in relatives[goes].iter().map(|&at| at as usize) {
                if lacks_trait[other] == lacks_trait[goes]
                    && waiting.remove(&(lacks_trait[other], degrees[other], other))
                {
                    degrees[other] -= 1;
                    waiting.insert((lacks_trait[other], degrees[other], other));
                }
            }
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_child_goes_rather_than_both_parents_unless_they_lack_the_trait() {
        let trio = [vec![1, 2], vec![0], vec![0]];
        assert_eq!(unrelated(&trio, &[false; 3]), [false, true, true]);
        assert_eq!(unrelated(&trio, &[false, true, true]), [true, false, false]);
    }
}
