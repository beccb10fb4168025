//! 2LOmb: an omnibus permutation test on ensembles of two-locus analyses.
//!
//! Each round scans all pairs, and grows an ensemble from the significant ones. Cases that one
//! cause explains dilute the evidence for another, so a round that finds something is followed
//! by one without them.

mod ensemble;
mod groups;
mod results;

use std::sync::Arc;

use groups::Groups;
use interloci_core::stats::Statistic;
use interloci_core::study::{Cohort, GenotypeSource, Study, Trait, distinct};
use interloci_core::work::Planner;

use super::focus::Focus;
use super::null_model::setting::FitSettings;
use super::pairs::findings::Findings;
use super::pairs::round::{Round, RoundRules};
use super::prepared::PreparedStudy;
use crate::options::{PairTest, Rules, Transform, TwoLombOptions};
use crate::{Error, Result};

/// SNPs that are significant alone at this level, after Bonferroni's correction, are set aside.
const SET_ASIDE_LEVEL: f64 = 0.1;
/// A further round needs this many cases, and as many controls.
const MIN_IN_A_CLASS: u32 = 20;

pub async fn run(study: Arc<Study>, options: TwoLombOptions, planner: Planner) -> Result<Findings> {
    if let Trait::Quantitative(_) = study.phenotype.values {
        return Err(Error::Study(format!(
            "2LOmb needs a case/control trait, but this one is quantitative ({}). \
             `scan` takes quantitative traits",
            study.phenotype.origin
        )));
    }
    let published = options.pairs.rules == Rules::Published;
    let statistic = if published { Statistic::Pearson } else { Statistic::Smaller };
    let last_round = options.rounds.unwrap_or(if published { 1 } else { u32::MAX });
    let rules = RoundRules {
        tests: &[PairTest::Association],
        options: &options.pairs,
        makes_groups: true,
        set_aside_level: if published { 0.0 } else { SET_ASIDE_LEVEL },
        goes_on: last_round > 1,
        marginal_may_lead: published,
        max_leading: ensemble::MAX_PAIRS.max(options.pairs.top as usize),
    };

    let setting = FitSettings::new(study, planner, &options.pairs, statistic, Transform::None);
    let prepared = PreparedStudy::new(setting, Focus::default()).await?;
    let mut rounds = vec![Round::first(&prepared, &rules).await?];
    let mut searches = Vec::new();
    let mut groups = Groups::new(prepared.singles.len());
    loop {
        let round = &rounds[rounds.len() - 1];
        let search = ensemble::search(&prepared, round, &options).await?;
        let members = &round.tests[0].leading[..search.as_ref().map_or(0, |search| search.size)];
        searches.push(search);
        let Some(best) = members.first() else { break };

        groups.join(members.iter().map(|hit| hit.variants));
        if !published {
            let grouped = groups.variants();
            groups.join(prepared.positions.chain(&grouped));
            groups.join(prepared.links(&grouped, None).await?);
        }

        let cohort = unexplained(&prepared.study, round.cohort(), best.variants);
        if round.number == last_round || cohort.sizes().iter().any(|&size| size < MIN_IN_A_CLASS) {
            break;
        }
        let variants = beyond(&prepared, &groups.with(best.variants[0]), &round.scanned).await?;
        let next = round.next(&prepared, &rules, cohort, &variants).await?;
        rounds.push(next);
    }
    results::collect(&prepared, &rules, &rounds, &searches, &mut groups).await
}

/// The samples that a pair does not explain: those outside its high-risk cells, with both calls.
fn unexplained(study: &Study, cohort: &Cohort, pair: [u32; 2]) -> Cohort {
    let [first, second] = pair.map(|variant| study.genotypes.calls(variant));
    let [all_controls, all_cases] = cohort.sizes().map(u64::from);
    let cells = (0..).zip(cohort.count_pair(first, second).cells());
    let is_low_risk = |[controls, cases]: [u64; 2]| cases * all_controls <= controls * all_cases;
    let low_risk: Vec<(u8, _)> =
        cells.filter(|(_, counts)| is_low_risk(counts.map(u64::from))).collect();
    cohort.restricted(|word| {
        low_risk.iter().fold(0, |kept, (cell, _)| {
            kept | first.having(cell / 3, word) & second.having(cell % 3, word)
        })
    })
}

/// The `variants` that are neither in a retired group nor near one of its SNPs.
async fn beyond(prepared: &PreparedStudy, group: &[u32], variants: &[u32]) -> Result<Vec<u32>> {
    let without = |variants: &[u32], retired: Vec<u32>| -> Vec<u32> {
        variants.iter().copied().filter(|variant| retired.binary_search(variant).is_err()).collect()
    };
    let nearby = prepared.positions.near_any(group, variants);
    let rest = without(variants, distinct(group.iter().copied().chain(nearby)));
    let links = prepared.links(group, Some(&rest)).await?;
    Ok(without(&rest, distinct(links.into_iter().map(|[_, linked]| linked))))
}
