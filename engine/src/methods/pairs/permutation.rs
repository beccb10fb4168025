//! Westfall and Young's correction: the whole search, repeated on permuted traits.

use interloci_core::sort::Sort;
use std::ops::Range;

use interloci_core::random::{self, Purpose};
use interloci_core::scan::{Accumulator, Scoring, TestSpec};
use interloci_core::stats::LnP;

use super::round::{MIN_LISTED, TestResult};
use super::search::PairSearch;
use super::threshold::{Multiplicity, Threshold, candidate_limit};
use crate::Result;
use crate::options::PairOptions;

/// Permutations of cases and controls share a pass, and the search may stop after each batch.
const BATCH: u32 = 16;
/// An answer is clear if so many permutations would contradict it under one time in this many.
const CLEAR_ODDS: f64 = 1000.0;

/// The limit for candidates. The threshold is not yet known, but even under strong LD it
/// is seldom ten times Bonferroni's.
pub fn candidate(search: &PairSearch) -> LnP {
    let bonferroni = search.alpha / search.pair_set.count.max(1) as f64;
    candidate_limit(LnP::of((10.0 * bonferroni).min(1.0)), search.response.needs_refit())
}

/// Each test's threshold. `observed` is what the tests found under Bonferroni's correction.
pub async fn thresholds(
    search: &PairSearch<'_>,
    observed: &[TestResult],
    options: &PairOptions,
) -> Result<Vec<Threshold>> {
    let (most, seed) = (options.search_permutations(), options.seed);
    // The screen must let through the best pair of nearly every permutation.
    let max_ln_p = |tested: &TestResult| {
        let last_filler =
            tested.leading.iter().take(MIN_LISTED).next_back().map_or(LnP::ZERO, |hit| hit.ln_p);
        last_filler.max(LnP::of(100.0 / search.pair_set.count as f64)).min(LnP::ONE)
    };
    let needs_refit = search.response.needs_refit();
    let spec = |tested: &TestResult| TestSpec {
        test: tested.test,
        max_ln_p: max_ln_p(tested),
        candidate: if needs_refit { candidate(search) } else { LnP::ONE },
        kept: Accumulator::Minima(Vec::new()),
    };
    let specs: Vec<_> = observed.iter().map(spec).collect();
    let (mut drawn, mut minima) = (vec![Vec::new(); observed.len()], Vec::new());
    let mut done = 0;
    while done < most {
        if done as usize == drawn[0].len() {
            // Each stage sends shards through a queue again, so they work further ahead than may be needed.
            let ahead = if search.planner.shards() > 1 { (3 * done).max(4 * BATCH) } else { BATCH };
            let numbers = done..most.min(done + ahead);
            let label = format!("Permutations {} to {} of at most {most}", done + 1, numbers.end);
            let batch = draw(search, label, numbers, &specs, seed).await?;
            for (all, kept) in drawn.iter_mut().zip(batch) {
                if let Accumulator::Minima(more) = kept {
                    all.extend(more);
                }
            }
        }
        done = most.min(done + BATCH);
        minima = drawn.iter().map(|all| all[..done as usize].to_vec()).collect();
        minima.iter_mut().for_each(|some: &mut Vec<LnP>| some.order_by(LnP::total_cmp));
        if observed.iter().zip(&minima).all(|(tested, some)| is_clear(tested, some, search.alpha)) {
            break;
        }
    }
    let threshold = |(tested, minima): (&TestResult, Vec<LnP>)| {
        // A significant pair has fewer than this many permutations that are as good.
        let rivals = libm::floor(search.alpha * f64::from(done + 1) + 1e-9) as usize;
        let significant = rivals
            .checked_sub(1)
            .map_or(LnP::ZERO, |last| LnP(minima[last].0.next_down()).min(max_ln_p(tested)));
        let candidate = candidate(search).max(if needs_refit { LnP::ZERO } else { significant });
        let multiplicity = Multiplicity::Minima { minima, max_ln_p: max_ln_p(tested) };
        Threshold { significant, candidate, multiplicity }
    };
    Ok(observed.iter().zip(minima).map(threshold).collect())
}

fn per_pass(search: &PairSearch) -> u32 {
    if search.response.residuals().is_some() { 1 } else { BATCH }
}

/// The cost of each pass that `count` permutations need, relative to an ordinary scan.
pub fn passes(search: &PairSearch, count: u32) -> Vec<f64> {
    let each = per_pass(search);
    let weight = |first: u32| 0.7 + 0.3 * f64::from(each.min(count - first));
    (0..count).step_by(each as usize).map(weight).collect()
}

/// For each test spec, the best p-value of each of these permutations.
async fn draw(
    search: &PairSearch<'_>,
    label: String,
    numbers: Range<u32>,
    specs: &[TestSpec],
    seed: u64,
) -> Result<Vec<Accumulator>> {
    let (weights, each) = (passes(search, numbers.len() as u32), per_pass(search) as usize);
    let kept = Accumulator::Minima(vec![LnP::ONE; numbers.len()]);
    let specs: Vec<_> = specs.iter().map(|spec| TestSpec { kept: kept.clone(), ..*spec }).collect();
    let (response, round, config) = (search.response.clone(), search.round, search.config);
    let scoring = move |pass: usize| {
        let permuted = |number: u32| {
            let index = u64::from(round) << 32 | u64::from(number);
            response.permuted(&mut random::stream(seed, Purpose::SearchPermutation, index))
        };
        let responses = numbers.clone().skip(pass * each).take(each).map(permuted).collect();
        Scoring::of_permutations(responses, pass * each, specs.clone(), config).into()
    };
    Ok(search.pair_set.repeat(search.planner, label, &weights, scoring).await?.kept)
}

/// Whether more permutations could hardly change any leading pair's significance, by Chernoff's
/// bound on the binomial distribution.
fn is_clear(tested: &TestResult, minima: &[LnP], alpha: f64) -> bool {
    let done = minima.len() as f64;
    let term = |share: f64, expected: f64| {
        if share > 0.0 { share * libm::log(share / expected) } else { 0.0 }
    };
    tested.leading.iter().all(|hit| {
        let share = minima.partition_point(|&minimum| minimum <= hit.ln_p) as f64 / done;
        done * (term(share, alpha) + term(1.0 - share, 1.0 - alpha)) >= libm::log(CLEAR_ODDS)
    })
}
