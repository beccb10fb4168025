//! The rounds of 2LOmb, put together.

use interloci_core::sort::Sort;
use std::collections::{BTreeMap, BTreeSet};

use interloci_core::stats::LnP;

use super::ensemble::BestEnsemble;
use super::groups::Groups;
use crate::Result;
use crate::methods::pairs::findings::{Findings, Group};
use crate::methods::pairs::listing::{self, ListedHit};
use crate::methods::pairs::round::{MIN_LISTED, Round, RoundRules, TestResult};
use crate::methods::prepared::PreparedStudy;
use crate::methods::{Pair, Verdict};

/// A pair that is listed, or is in an ensemble, or both.
struct KeptPair<'a> {
    entry: ListedHit<'a>,
    listed: bool,
    in_ensemble: bool,
}

pub async fn collect(
    prepared: &PreparedStudy,
    rules: &RoundRules<'_>,
    rounds: &[Round],
    searches: &[Option<BestEnsemble>],
    groups: &mut Groups,
) -> Result<Findings> {
    let admitted = |round: &Round| {
        let TestResult { counts, unchecked, .. } = &round.tests[0];
        counts.significant - unchecked - if rules.marginal_may_lead { 0 } else { counts.marginal }
    };
    let candidates = candidates(rules, rounds, searches);
    let entries: Vec<_> = candidates.iter().map(|candidate| candidate.entry).collect();
    let mut pairs = listing::describe(prepared, rounds, &entries).await?;
    let groups = number_groups(prepared, groups, &candidates, &mut pairs);

    let mut listed = candidates.iter().map(|candidate| candidate.listed);
    pairs.retain(|_| listed.next() == Some(true));
    let first = &rounds[0].tests[0];
    let dropped =
        |round: &Round| admitted(round).saturating_sub(round.tests[0].leading.len() as u64);
    let dropped_by_scans: u64 = match rules.options.report_p {
        Some(_) => first.requested_count - first.requested.len() as u64,
        None => rounds.iter().map(dropped).sum(),
    };
    let pairs_to_list = pairs.len() as u64 + dropped_by_scans;
    pairs.truncate(rules.options.top as usize);

    let global_p = searches[0].and_then(|search| search.measured_global_p());
    let ln_p = rounds[0].ln_best(first, rules).max(LnP::of(global_p.unwrap_or(0.0)));
    let (found, rest) = (!groups.is_empty(), Findings::of(prepared, rounds, ln_p));
    let mut findings = Findings { found, groups, pairs_to_list, pairs, ..rest };
    for ((scan, round), search) in findings.scans.iter_mut().zip(rounds).zip(searches) {
        scan.ensemble = search.map(|search| search.facts(admitted(round)));
    }
    Ok(findings)
}

/// The pairs to keep, best first. Each comes from the first round that had it in its ensemble, or
/// else from the first that found it significant.
fn candidates<'a>(
    rules: &RoundRules,
    rounds: &'a [Round],
    searches: &[Option<BestEnsemble>],
) -> Vec<KeptPair<'a>> {
    let ln_requested = rules.options.report_p.map(LnP::of);
    let mut candidates = Vec::new();
    for (round, search) in rounds.iter().zip(searches) {
        let size = search.map_or(0, |search| search.size);
        let tested = &round.tests[0];
        for (at, &hit) in tested.leading.iter().chain(&tested.requested).enumerate() {
            let is_requested = at >= tested.leading.len();
            let listed = is_requested
                || ln_requested.is_none_or(|ln_p| hit.ln_p <= ln_p && round.number > 1);
            let entry = ListedHit { hit, round, tested };
            candidates.push(KeptPair { entry, listed, in_ensemble: at < size });
        }
    }
    let listed: BTreeSet<_> =
        candidates.iter().filter(|one| one.listed).map(|one| one.entry.hit.variants).collect();
    candidates
        .order_by_key(|one| (one.entry.hit.variants, !one.in_ensemble, !one.entry.hit.significant));
    candidates.dedup_by_key(|one| one.entry.hit.variants);
    candidates.order_by(|a, b| a.entry.hit.rank(&b.entry.hit));

    let significant = candidates.iter().filter(|one| one.entry.hit.significant).count();
    let mut room =
        if ln_requested.is_some() { usize::MAX } else { MIN_LISTED.saturating_sub(significant) };
    candidates.retain_mut(|one| {
        one.listed = listed.contains(&one.entry.hit.variants);
        if one.listed && !one.entry.hit.significant {
            (one.listed, room) = (room > 0, room.saturating_sub(1));
        }
        one.listed || one.in_ensemble
    });
    candidates
}

/// Numbers the groups in the order of their best pairs, and marks each pair with its group.
fn number_groups(
    prepared: &PreparedStudy,
    forest: &mut Groups,
    candidates: &[KeptPair],
    pairs: &mut [Pair],
) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    let mut places = BTreeMap::new();
    for (_, pair) in candidates.iter().zip(pairs).filter(|(one, _)| one.in_ensemble) {
        let place = *places.entry(forest.root(pair.variants[0])).or_insert(groups.len());
        let number = place as u32 + 1;
        pair.group = Some(number);
        if place == groups.len() {
            groups.push(Group {
                group: number,
                round: pair.round,
                snps: Vec::new(),
                pairs: 0,
                epistatic: false,
                lead: pair.clone(),
                genes: Vec::new(),
                variants: Vec::new(),
            });
        }
        let group = &mut groups[place];
        group.pairs += 1;
        group.round = group.round.min(pair.round);
        group.epistatic |= pair.verdict == Verdict::Interaction;
    }
    for variant in forest.variants() {
        let group = &mut groups[places[&forest.root(variant)]];
        group.snps.push(prepared.name(variant));
        group.variants.push(variant);
    }
    groups
}
