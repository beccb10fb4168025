//! Checking a round's significant pairs, and counting those that stand.

use interloci_core::sort::Sort;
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

/// The number of neighbours on each side of a SNP.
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
    ranked.order_by_key(|&(is_linked, turn, _)| (is_linked, turn));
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
    let ln_prominent = round.ln_single().over(round.alpha);
    let prominent = round.scanned.iter().filter(|&&at| model.ln_p(at) <= ln_prominent).count();
    let standing = |variant: u32| match model.ln_p(variant) {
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
        let neighbours =
            variants.map(|at| &genome[around(study, &genome, (at, places[&at]), NEIGHBOURS)]);
        let own_markers = variants.map(|variant| {
            let place = markers.partition_point(|marker| places[marker] < places[&variant]);
            around(study, markers, (variant, place), markers.len().div_ceil(5))
        });
        Suspect {
            test,
            snps: variants.map(|variant| prepared.oriented(variant)),
            standings: variants.map(|variant| standings[&variant]),
            neighbours: distinct(neighbours.concat()),
            own_markers,
        }
    };
    let suspects: Vec<_> = pairs.into_iter().map(suspect).collect();
    let cost = 3e4 * study.samples.len() as f64;
    let unit = move |suspects| Checks { context: context.clone(), suspects };
    let planner = prepared.planner.auxiliary();
    planner.run_batches("Checking findings", suspects, (PAIRS_PER_UNIT, cost), unit).await
}

/// Whether a covariate is named as `--pcs` and PLINK name a principal component.
fn is_component(name: &str) -> bool {
    name.to_ascii_uppercase().strip_prefix("PC").is_some_and(|number| number.parse::<u32>().is_ok())
}

/// The range of `in_order` (variants in genome order) that is on a variant's chromosome and within
/// `radius` of its place.
fn around(
    study: &Study,
    in_order: &[u32],
    (variant, place): (u32, usize),
    radius: usize,
) -> Range<usize> {
    let is_beside =
        |other: &&u32| study.variant(**other).chromosome == study.variant(variant).chromosome;
    let before = in_order[..place].iter().rev().take(radius).take_while(is_beside).count();
    place - before..place + in_order[place..].iter().take(radius + 1).take_while(is_beside).count()
}

/// Gives the hits their checked p-values, and counts them again.
fn settle(tested: &mut TestResult, rules: &RoundRules, alpha: f64, pairs: u64) {
    let checked = tested.checked.take().unwrap_or_default();
    for hit in tested.leading.iter_mut().chain(&mut tested.requested) {
        if let Some(Checked { score, is_marginal, .. }) = checked.get(&hit.variants) {
            (hit.statistic, hit.ln_p, hit.marginal) = (score.statistic, score.ln_p, *is_marginal);
        }
    }
    let before = std::mem::take(&mut tested.counts);
    tested.unchecked = before.significant - before.marginal - checked.len() as u64;
    let level = tested.threshold.significant;
    let failed = checked.values().filter(|one| one.is_marginal || one.score.ln_p > level);
    tested.rejected = failed.count() as u64;
    tested.checked = Some(checked);
    let mut marginal = before.marginal;
    if rules.options.correction == Correction::Fdr {
        // Pairs that are not findings must not loosen the threshold for those that are.
        let shown: BTreeMap<_, _> =
            tested.eligible(rules).map(|hit| (hit.variants, hit.ln_p)).collect();
        tested.threshold =
            fdr::among(shown.into_values().collect(), &tested.threshold, alpha, pairs);
        marginal = 0;
    }
    for hits in [&mut tested.leading, &mut tested.requested] {
        hits.iter_mut().for_each(|hit| hit.significant &= hit.ln_p <= tested.threshold.significant);
        hits.order_by(Hit::rank);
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
        let dropped = tested.requested.extract_if(.., |hit| hit.ln_p > LnP::of(p));
        tested.requested_count -= dropped.count() as u64;
        tested.requested.truncate(rules.options.top as usize);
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
