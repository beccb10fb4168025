//! Pairs that tag the same two loci.

use crate::methods::Verdict;
use interloci_core::sort::Sort;

/// Numbers the clump of each pair. The pairs come best first, and each joins the earliest lead
/// pair that both of its SNPs are in LD with, or else leads a clump of its own. Clumps led by a
/// `linked` pair are numbered last.
pub fn number(
    variants: usize,
    links: &[[u32; 2]],
    pairs: impl Iterator<Item = ([u32; 2], Verdict)>,
) -> Vec<u32> {
    let mut neighbours = vec![Vec::new(); variants];
    for &[a, b] in links {
        neighbours[a as usize].push(b);
        neighbours[b as usize].push(a);
    }
    // For each variant, the clumps whose lead has it or a SNP in LD with it, in ascending order.
    let mut reached_by: Vec<Vec<usize>> = vec![Vec::new(); variants];
    let mut lead_is_linked = Vec::new();
    let clump_of = |(pair, verdict): ([u32; 2], Verdict)| {
        let mut lists = pair.map(|variant| &reached_by[variant as usize]);
        lists.order_by_key(|list| list.len());
        if let Some(&clump) = lists[0].iter().find(|clump| lists[1].binary_search(clump).is_ok()) {
            return clump;
        }
        let clump = lead_is_linked.len();
        lead_is_linked.push(verdict == Verdict::Linked);
        for &variant in pair.iter().chain(pair.iter().flat_map(|&lead| &neighbours[lead as usize]))
        {
            reached_by[variant as usize].push(clump);
        }
        clump
    };
    let clumps: Vec<_> = pairs.map(clump_of).collect();

    let mut last = [0, lead_is_linked.iter().filter(|&&linked| !linked).count() as u32];
    let next = |&linked: &bool| {
        last[usize::from(linked)] += 1;
        last[usize::from(linked)]
    };
    let numbers: Vec<_> = lead_is_linked.iter().map(next).collect();
    clumps.into_iter().map(|clump| numbers[clump]).collect()
}

#[cfg(test)]
mod tests {
    use super::Verdict::{Joint, Linked};
    use super::*;

    #[test]
    fn a_pair_joins_a_lead_only_if_both_its_snps_are_linked_to_it() {
        let links = [[0, 1], [1, 2], [5, 6]];
        let pairs =
            [([0, 5], Joint), ([1, 6], Joint), ([2, 6], Joint), ([0, 7], Joint), ([2, 5], Joint)];
        assert_eq!(number(8, &links, pairs.into_iter()), [1, 1, 2, 3, 2]);
    }

    #[test]
    fn linked_clumps_come_last() {
        let pairs = [([0, 1], Linked), ([2, 3], Joint), ([4, 5], Joint)];
        assert_eq!(number(6, &[], pairs.into_iter()), [3, 1, 2]);
    }
}
