//! Removing samples until no two are related.

use std::collections::BTreeSet;

use super::filtering::Filtering;
use super::relationship::{ColumnBand, for_each_panel};
use super::standardised::ScaledGenotypes;
use crate::Result;
use crate::text::counted;

#[inline(never)]
pub fn apply(work: &mut Filtering, cutoff: f64) -> Result<()> {
    let genotypes = ScaledGenotypes::of(work)?;
    let (mut relatives, mut pairs) = (vec![Vec::new(); genotypes.samples], 0_u64);
    let related = |panel: ColumnBand| -> Vec<[u32; 2]> {
        let above = panel.entries().filter(|&([a, b], value)| a != b && f64::from(value) > cutoff);
        above.map(|(pair, _)| pair.map(|sample| sample as u32)).collect()
    };
    let least = cutoff as f32 * 0.999;
    for_each_panel(&genotypes, least, work.on_progress, related, |found| {
        pairs += found.len() as u64;
        let remedy = || "Take one ancestry at a time, or raise --rel-cutoff".into();
        work.options.check_memory(16 * pairs, || counted(pairs, "related pair"), remedy)?;
        for [first, second] in found {
            relatives[first as usize].push(second);
            relatives[second as usize].push(first);
        }
        Ok(())
    })?;
    let lacks_trait = (0..genotypes.samples).map(|at| work.study.cohort.status(at).is_none());
    let kept = unrelated(&relatives, &Vec::from_iter(lacks_trait));
    let variants = counted(genotypes.variants as u64, "variant");
    let mut note = format!("{} above it, from {}", counted(pairs, "pair"), variants);
    if 2 * kept.iter().filter(|&&kept| kept).count() < kept.len() {
        note += "; few variants or mixed ancestry make samples seem related";
    }
    work.keep_samples("--rel-cutoff", cutoff, &kept, Some(note))
}

/// A large set without relatives: time and again, the sample with the fewest relatives left stays
/// and those go. A sample that could not be analysed comes last, and so displaces none that could.
fn unrelated(relatives: &[Vec<u32>], lacks_trait: &[bool]) -> Vec<bool> {
    let kin = |at: usize| relatives[at].iter().map(|&other| other as usize);
    let rivals = |at: usize| kin(at).filter(move |&other| lacks_trait[other] == lacks_trait[at]);
    let all = 0..relatives.len();
    let mut degrees: Vec<_> = all.clone().map(|at| rivals(at).count()).collect();
    let mut waiting: BTreeSet<_> = all.map(|at| (lacks_trait[at], degrees[at], at)).collect();
    let mut kept = vec![false; relatives.len()];
    while let Some((_, _, stays)) = waiting.pop_first() {
        kept[stays] = true;
        let mut leaving: Vec<_> = kin(stays).collect();
        leaving.retain(|&at| waiting.remove(&(lacks_trait[at], degrees[at], at)));
        for other in leaving.into_iter().flat_map(rivals) {
            if waiting.remove(&(lacks_trait[other], degrees[other], other)) {
                degrees[other] -= 1;
                waiting.insert((lacks_trait[other], degrees[other], other));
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
