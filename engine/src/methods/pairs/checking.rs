//! Checking a round's significant pairs, and counting those that stand.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use interloci_core::model::{CheckContext, Checked, Checks, Standing, Suspect};
use interloci_core::scan::{Hit, HitCounts};
use interloci_core::stats::{Limit, LnP};
use interloci_core::study::{Study, distinct};

use super::fdr;
use super::round::{Round, RoundRules, TestResult, max_checked};
use crate::Result;
use crate::methods::null_model::Fitter;
use crate::methods::prepared::{PreparedStudy, are_one_locus};
use crate::options::{Correction, PairTest};

/// So many SNPs on each side of a SNP are its neighbours.
const NEIGHBOURS: usize = 15;
const PAIRS_PER_UNIT: usize = 16;

/// Checks each test's significant pairs, and puts what is left of them in the round.
pub async fn apply(
    prepared: &PreparedStudy,
    rules: &RoundRules<'_>,
    round: &mut Round,
) -> Result<()> {
    let model = round.model.clone();
    let Some((fitter, _)) = &model.fitter else { return Ok(()) };
    let most = max_checked(model.response());
    let chosen: Vec<_> = round.tests.iter().map(|tested| choose(&tested.leading, most)).collect();
    let mut outcomes = Vec::new();
    if chosen.iter().any(|hits| !hits.is_empty()) {
        let tests = round.tests.iter().zip(&chosen);
        let all =
            tests.flat_map(|(tested, hits)| hits.iter().map(|hit| (tested.test, hit.variants)));
        outcomes = run(prepared, round, fitter, all.collect()).await?;
    }
    let mut outcomes = outcomes.into_iter();
    for (tested, hits) in round.tests.iter_mut().zip(chosen) {
        let mut checked = BTreeMap::new();
        for (hit, outcome) in hits.iter().zip(&mut outcomes) {
            if outcome.scanned != hit.statistic {
                return Err(prepared.miscounted(hit.variants));
            }
            checked.insert(hit.variants, outcome);
        }
        tested.checked = Some(checked);
        settle(tested, rules, round.alpha, round.pairs);
    }
    round.overlap = overlap(&round.tests);
    Ok(())
}

/// The significant pairs to check. If they are too many, those come first whose SNPs have been seen
/// least in better pairs, so that a flood from one signal cannot crowd out another.
fn choose(hits: &[Hit], most: usize) -> Vec<Hit> {
    let mut seen = HashMap::<(u32, bool), u32>::default();
    let with_turn = |hit: &Hit| {
        let turns = hit.variants.map(|variant| {
            *seen.entry((variant, hit.linked)).and_modify(|turn| *turn += 1).or_default()
        });
        (hit.linked, turns[0].max(turns[1]), *hit)
    };
    let mut ranked: Vec<_> = hits.iter().filter(|hit| hit.significant).map(with_turn).collect();
    ranked.sort_by_key(|&(is_linked, turn, _)| (is_linked, turn));
    ranked.into_iter().take(most).map(|(.., hit)| hit).collect()
}

async fn run(
    prepared: &PreparedStudy,
    round: &Round,
    fitter: &Fitter,
    pairs: Vec<(PairTest, [u32; 2])>,
) -> Result<Vec<Checked>> {
    let (study, model) = (&*prepared.study, &round.model);
    let components = fitter.components().await?.cloned();
    // Components that came as covariates include the pair's own loci, and the fitter's need not.
    let origins = model.response().regressors.origins.iter().enumerate();
    let covariates = origins.filter(|&(_, &origin)| {
        components.is_none() || !is_component(&study.phenotype.covariates[origin].0)
    });
    let (ln_p, ln_prominent) = (
        |variant: u32| model.singles[variant as usize].score.ln_p,
        round.ln_single().over(round.alpha),
    );
    let prominent = round.scanned.iter().filter(|&&variant| ln_p(variant) <= ln_prominent).count();
    let standing = |variant: u32| match ln_p(variant) {
        own if own > ln_prominent => Standing::Ordinary,
        _ if fitter.selected.iter().any(|&other| are_one_locus(prepared, [variant, other])) => {
            Standing::Conditioned
        }
        own if own > round.ln_single() => Standing::Prominent,
        _ => Standing::Significant,
    };
    let variants = distinct(pairs.iter().flat_map(|(_, pair)| *pair));
    let standings: HashMap<_, _> =
        variants.into_iter().map(|variant| (variant, standing(variant))).collect();
    let context = Arc::new(CheckContext {
        with_main_effects: model.with_main_effects.clone(),
        conditioned: model.conditioned.clone(),
        of_ranks: fitter.fit_ranks().await?,
        covariates: covariates.map(|(column, _)| column).collect(),
        is_conditioned: !fitter.selected.is_empty(),
        // Chance makes one of them, and leaves this test only a part of the level.
        gains: [1, (2 * prominent).max(4) - 3]
            .map(|tries| Limit::new(round.ln_single().over(tries as f64))),
        ln_interaction: round.ln_interaction(),
        components: components.filter(|found| !found.is_empty()),
    });
    let genome = study.along_genome(&fitter.candidates);
    let places: HashMap<_, _> = genome.iter().copied().zip(0..).collect();
    let markers = context.components.as_ref().map_or(&[][..], |all| &all.markers.variants);
    let suspect = |(test, variants): (PairTest, [u32; 2])| {
        let around = variants.map(|variant| {
            &genome[around(study, &genome, (variant, places[&variant]), NEIGHBOURS)]
        });
        let own_markers = variants.map(|variant| {
            let place = markers.partition_point(|marker| places[marker] < places[&variant]);
            self::around(study, markers, (variant, place), markers.len().div_ceil(5))
        });
        Suspect {
            test,
            snps: variants.map(|variant| prepared.oriented(variant)),
            standings: variants.map(|variant| standings[&variant]),
            neighbours: distinct(around.concat()),
            own_markers,
        }
    };
    let suspects: Vec<_> = pairs.into_iter().map(suspect).collect();
    let cost = 3e4 * study.samples.len() as f64;
    let unit = move |suspects| Checks { context: context.clone(), suspects };
    prepared
        .planner
        .auxiliary()
        .run_batches("Checking findings", suspects, (PAIRS_PER_UNIT, cost), unit)
        .await
}

/// Whether a covariate is named as `--pcs` and PLINK name a principal component.
fn is_component(name: &str) -> bool {
    name.to_ascii_uppercase().strip_prefix("PC").is_some_and(|number| number.parse::<u32>().is_ok())
}

/// Of variants that are `in_order` along the genome, those on a variant's chromosome that lie
/// within `reach` of its place among them.
fn around(
    study: &Study,
    in_order: &[u32],
    (variant, place): (u32, usize),
    reach: usize,
) -> Range<usize> {
    let is_beside =
        |other: &&u32| study.variant(**other).chromosome == study.variant(variant).chromosome;
    let before = in_order[..place].iter().rev().take(reach).take_while(is_beside).count();
    place - before..place + in_order[place..].iter().take(reach + 1).take_while(is_beside).count()
}

/// Gives the hits their checked p-values, and counts them again.
fn settle(tested: &mut TestResult, rules: &RoundRules, alpha: f64, pairs: u64) {
    let checked = tested.checked.take().unwrap_or_default();
    for hit in tested.leading.iter_mut().chain(&mut tested.requested.0) {
        if let Some(Checked { score, is_marginal, .. }) = checked.get(&hit.variants) {
            (hit.statistic, hit.ln_p, hit.marginal) = (score.statistic, score.ln_p, *is_marginal);
        }
    }
    let before = std::mem::take(&mut tested.counts);
    tested.unchecked = before.significant - before.marginal - checked.len() as u64;
    let fails = |one: &&Checked| one.is_marginal || one.score.ln_p > tested.threshold.significant;
    tested.rejected = checked.values().filter(fails).count() as u64;
    tested.checked = Some(checked);
    let mut marginal = before.marginal;
    if rules.options.correction == Correction::Fdr {
        // Pairs that are not findings must not loosen the threshold for those that are.
        let hits = tested.leading.iter().chain(&tested.requested.0);
        let shown: BTreeMap<_, _> = hits
            .filter(|hit| tested.may_be_finding(hit, rules))
            .map(|hit| (hit.variants, hit.ln_p))
            .collect();
        tested.threshold =
            fdr::among(shown.into_values().collect(), &tested.threshold, alpha, pairs);
        marginal = 0;
    }
    for hits in [&mut tested.leading, &mut tested.requested.0] {
        hits.iter_mut().for_each(|hit| hit.significant &= hit.ln_p <= tested.threshold.significant);
        hits.sort_unstable_by(Hit::rank);
    }

    let mut counts =
        HitCounts { significant: marginal + tested.unchecked, marginal, ..HitCounts::default() };
    for hit in tested.leading.iter().filter(|hit| hit.significant) {
        let Some(outcome) = tested.outcome(hit) else { continue };
        counts.add(hit, outcome.score.pattern);
    }
    tested.counts = counts;
    let mut leading = std::mem::take(&mut tested.leading);
    leading.retain(|hit| !(hit.marginal || (rules.makes_groups && tested.is_unchecked(hit))));
    tested.leading = leading;
    if let Some(p) = rules.options.report_p {
        let (requested, count) = &mut tested.requested;
        *count -= requested.extract_if(.., |hit| hit.ln_p > LnP::of(p)).count() as u64;
        requested.truncate(rules.options.top as usize);
    }
}

/// The significant pairs that are not marginal, by the set of tests that found them.
fn overlap(tests: &[TestResult]) -> [u64; 16] {
    let (mut sets, mut overlap) = (HashMap::<_, usize>::default(), [0; 16]);
    for (at, tested) in tests.iter().enumerate() {
        for hit in tested.leading.iter().filter(|hit| hit.significant) {
            *sets.entry(hit.variants).or_default() |= 1 << at;
        }
    }
    sets.into_values().for_each(|set| overlap[set] += 1);
    overlap
}
