//! Findings that rest on a few samples who share their genotypes at many SNPs not in LD. One badly
//! called plate makes such a group, and so can one family.

use interloci_core::model::{Depth, PairData, Response};
use interloci_core::sort::Sort;
use interloci_core::stats::{LnP, Statistic, association};
use interloci_core::study::{Calls, GenotypeSource, distinct, mask};

use super::round::Round;
use crate::methods::Pair;
use crate::methods::prepared::{PreparedStudy, r2_in};

/// How many of the best clumps are examined.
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
    prepared.model.sort_by_p(&mut singles);
    let listed = pairs.iter().take(SEARCHED).flat_map(|pair| pair.variants);
    let searched = distinct(listed.chain(singles.into_iter().take(SEARCHED)));
    let mut found = std::collections::BTreeMap::new();
    for pair in pairs.iter_mut().filter(|pair| pair.significant && pair.clump <= MAX_CLUMPS) {
        let of_lead = || group_size(prepared, &rounds[pair.round as usize - 1], pair, &searched);
        pair.outliers = *found.entry((pair.test as u8, pair.clump)).or_insert_with(of_lead);
    }
}

/// The genotypes that are significantly commoner in `group` than in `everyone`.
fn enriched(calls: Calls, group: &[u64], everyone: &[u64]) -> impl Iterator<Item = (LnP, u8)> {
    let [inside, all] = [group, everyone].map(|samples| calls.count_codes(samples));
    let (size, total) = (inside.iter().sum::<u32>(), all.iter().sum::<u32>());
    (0..3).filter_map(move |code| {
        let (inside, all) = (inside[code], all[code]);
        if u64::from(inside) * u64::from(total) <= u64::from(all) * u64::from(size) {
            return None;
        }
        let outside = all - inside;
        let cells = [[size - inside, inside], [total - size - outside, outside]];
        let ln_p = association(&cells, Statistic::Smaller).ln_p();
        (ln_p <= LnP::of(SHARING_LEVEL)).then_some((ln_p, code as u8))
    })
}

/// The size of the group that a pair rests on, if there is one.
fn group_size(
    prepared: &PreparedStudy,
    round: &Round,
    pair: &Pair,
    searched: &[u32],
) -> Option<u32> {
    let (genotypes, response) = (&*prepared.study.genotypes, round.model.response_for(pair.test));
    let (cohort, calls) = (&*response.cohort, |variant| genotypes.calls(variant));
    let snps = pair.variants.map(|variant| (calls(variant), false));
    let everyone: Vec<_> = (0..cohort.words()).map(|word| cohort.members(word)).collect();
    let narrowed = |group: &[u64], variant: u32, code: u8| -> Vec<u64> {
        (0..).zip(group).map(|(word, bits)| bits & calls(variant).having(code, word)).collect()
    };
    let statistic = |response: &Response| {
        let data = PairData::new(response, prepared.setting.statistic, snps, None);
        data.score(pair.test, Depth::Refit, None).statistic
    };
    let rests_on_group = |cell: u8| {
        let mut group =
            narrowed(&narrowed(&everyone, pair.variants[0], cell / 3), pair.variants[1], cell % 3);
        let mut shared = pair.variants.to_vec();
        for _ in 0..FURTHER_SNPS {
            let mut sharing = Vec::new();
            for &variant in searched {
                let codes = enriched(calls(variant), &group, &everyone);
                sharing.extend(codes.map(|(ln_p, code)| (ln_p, variant, code)));
            }
            sharing.order_by(|a, b| a.0.total_cmp(&b.0));
            let is_apart = |a, b| a != b && r2_in(cohort, &prepared.study, [a, b]) <= MAX_R2;
            let &(_, variant, code) =
                sharing.iter().find(|(_, new, _)| shared.iter().all(|&old| is_apart(*new, old)))?;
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
