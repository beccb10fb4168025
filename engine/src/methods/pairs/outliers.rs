//! Findings that rest on a few samples who share their genotypes at many unlinked SNPs. One badly
//! called plate makes such a group, and so can one family.

use interloci_core::ld::r2;
use interloci_core::model::{Depth, PairData, Response};
use interloci_core::stats::{LnP, Statistic, association};
use interloci_core::study::{GenotypeSource, distinct, mask};

use super::round::Round;
use crate::methods::Pair;
use crate::methods::prepared::PreparedStudy;

/// The clumps that are looked into, from the best.
const MAX_CLUMPS: u32 = 20;
/// The group is sought among the SNPs of so many listed pairs, and so many of the best single SNPs.
const SEARCHED: usize = 200;
/// The group must share this many genotypes besides the pair's own. No true cause of up to four
/// SNPs can do that.
const FURTHER_SNPS: usize = 3;
const SHARING_LEVEL: f64 = 1e-6;
const MAX_R2: f64 = 0.2;

/// Marks each significant pair whose clump's lead rests on such a group.
pub fn flag(prepared: &PreparedStudy, rounds: &[Round], pairs: &mut [Pair]) {
    if !pairs.iter().any(|pair| pair.significant) {
        return;
    }
    let mut singles = prepared.usable.clone();
    let ln_p = |&variant: &u32| prepared.singles[variant as usize].score.ln_p;
    singles.sort_by(|a, b| ln_p(a).total_cmp(&ln_p(b)));
    let listed = pairs.iter().take(SEARCHED).flat_map(|pair| pair.variants);
    let searched = distinct(listed.chain(singles.into_iter().take(SEARCHED)));
    let mut found = std::collections::BTreeMap::new();
    for pair in pairs.iter_mut().filter(|pair| pair.significant && pair.clump <= MAX_CLUMPS) {
        let of_lead = || group_size(prepared, &rounds[pair.round as usize - 1], pair, &searched);
        pair.outliers = *found.entry((pair.test as u8, pair.clump)).or_insert_with(of_lead);
    }
}

/// The size of the group that a pair rests on, if there is one.
fn group_size(
    prepared: &PreparedStudy,
    round: &Round,
    pair: &Pair,
    searched: &[u32],
) -> Option<u32> {
    let (genotypes, response) = (&*prepared.study.genotypes, round.model.response_for(pair.test));
    let (cohort, snps) =
        (&*response.cohort, pair.variants.map(|variant| (genotypes.calls(variant), false)));
    let everyone: Vec<_> = (0..cohort.words()).map(|word| cohort.members(word)).collect();
    let narrowed = |group: &[u64], variant: u32, code: u8| -> Vec<u64> {
        group
            .iter()
            .enumerate()
            .map(|(word, bits)| bits & genotypes.calls(variant).having(code, word))
            .collect()
    };
    let statistic = |response: &Response| {
        PairData::new(response, prepared.statistic, snps, None)
            .score(pair.test, Depth::Refit, None)
            .statistic
    };
    let rests_on_group = |cell: u8| {
        let mut group =
            narrowed(&narrowed(&everyone, pair.variants[0], cell / 3), pair.variants[1], cell % 3);
        let mut shared = pair.variants.to_vec();
        for _ in 0..FURTHER_SNPS {
            let mut sharing: Vec<_> = searched
                .iter()
                .flat_map(|&variant| {
                    let [inside, all] = [&group, &everyone]
                        .map(|samples| genotypes.calls(variant).count_codes(samples));
                    let (size, total) = (inside.iter().sum::<u32>(), all.iter().sum::<u32>());
                    (0..3)
                        .filter(move |&code| {
                            u64::from(inside[code]) * u64::from(total)
                                > u64::from(all[code]) * u64::from(size)
                        })
                        .map(move |code| {
                            let outside = all[code] - inside[code];
                            let cells = [
                                [size - inside[code], inside[code]],
                                [total - size - outside, outside],
                            ];
                            (association(&cells, Statistic::Smaller).ln_p(), variant, code as u8)
                        })
                })
                .filter(|(ln_p, ..)| *ln_p <= LnP::of(SHARING_LEVEL))
                .collect();
            sharing.sort_by(|a, b| a.0.total_cmp(&b.0));
            let is_unlinked = |variant| {
                let r2 = |other| {
                    r2(&cohort
                        .count_pair(genotypes.calls(variant), genotypes.calls(other))
                        .pooled())
                };
                shared.iter().all(|&other| other != variant && r2(other) <= MAX_R2)
            };
            let &(_, variant, code) =
                sharing.iter().find(|(_, variant, _)| is_unlinked(*variant))?;
            group = narrowed(&group, variant, code);
            shared.push(variant);
        }
        Some(group).filter(|group| 10 * mask::size(group) <= cohort.size())
    };
    (0..9).filter_map(rests_on_group).find_map(|group| {
        let rest = response.among(cohort.restricted(|word| !group[word]));
        (2.0 * statistic(&rest) < statistic(response)).then(|| mask::size(&group))
    })
}
