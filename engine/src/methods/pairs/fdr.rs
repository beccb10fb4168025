//! Benjamini and Hochberg's procedure over all pairs, in bounded memory.
//!
//! The threshold is the largest p whose rank is at least p × pairs / α. One pass bins the
//! p-values that might be below it. If the threshold falls within a bin, as when millions of
//! pairs are significant, another pass looks at those bins alone.

use interloci_core::scan::{Accumulator, Bin, PValueHistogram, TestSpec};
use interloci_core::sort::Sort;
use interloci_core::stats::LnP;

use super::search::PairSearch;
use super::threshold::{Multiplicity, Threshold, candidate_limit};
use crate::Result;

/// Up to this many pairs are all ranked, so that every adjusted p-value is exact. Fewer are if
/// each needs a refit.
const FEW_PAIRS: [u64; 2] = [200_000, 5_000];

/// How many pairs to sample first. A larger sample rules out more p-values, so that fewer pairs need
/// a refit. This size balances the two costs, and without refits any sample will do.
pub fn sample_size(search: &PairSearch) -> usize {
    let balanced = 10.0 * libm::sqrt(search.pair_set.count as f64);
    let affordable = 1e9 / f64::from(search.response.cohort.size().max(1));
    if search.response.needs_refit() { balanced.min(affordable).min(2e5) as usize } else { 0 }
}

/// `samples` has the p-values of a sample of pairs for each test, in ascending order.
pub async fn thresholds(search: &PairSearch<'_>, samples: &[Vec<LnP>]) -> Result<Vec<Threshold>> {
    let (alpha, pairs) = (search.alpha, search.pair_set.count as f64);
    let open = |(&test, sample): (_, &Vec<LnP>)| {
        let is_small =
            search.pair_set.count <= FEW_PAIRS[usize::from(search.response.has_second_test(test))];
        let limit = if is_small {
            1.0
        } else {
            upper_limit(sample, alpha).max(search.requested_p.unwrap_or(0.0))
        };
        Bracket::up_to(LnP::of(limit), search.response.needs_refit())
    };
    let mut brackets: Vec<_> = search.tests.iter().zip(samples).map(open).collect();
    loop {
        let (mut specs, mut unsettled) = (Vec::new(), Vec::new());
        for (&test, bracket) in
            search.tests.iter().zip(&mut brackets).filter(|(_, bracket)| !bracket.is_settled)
        {
            let kept = Accumulator::Histogram(PValueHistogram::above(bracket.passes));
            specs.push(TestSpec {
                test,
                max_ln_p: bracket.may_pass,
                candidate: bracket.candidate,
                kept,
            });
            unsettled.push(bracket);
        }
        if specs.is_empty() {
            let threshold = |mut bracket: Bracket| {
                // The scan that follows need not refit what is far from the threshold that was found.
                let reported = bracket.passes.max(LnP::of(alpha / pairs));
                let near = candidate_limit(reported, true);
                if search.response.needs_refit() && bracket.candidate < LnP::ONE {
                    bracket.candidate = bracket.candidate.min(near);
                }
                bracket.into_threshold()
            };
            return Ok(brackets.into_iter().map(threshold).collect());
        }
        let tally = search.pass("Ranking p-values", specs).await?;
        for (bracket, kept) in unsettled.into_iter().zip(tally.kept) {
            if let Accumulator::Histogram(histogram) = kept {
                bracket.narrow(histogram, alpha, pairs, search.response.needs_refit());
            }
        }
    }
}

/// The threshold if only the pairs with these p-values may be discoveries. It is no looser than `of_all`.
pub fn among(mut ln_p: Vec<LnP>, of_all: &Threshold, alpha: f64, pairs: u64) -> Threshold {
    ln_p.order_by(LnP::total_cmp);
    let ratio = |(ln_p, rank): (LnP, u32)| [ln_p, ln_p.times(pairs as f64 / f64::from(rank))];
    let ratios: Vec<_> = ln_p.into_iter().zip(1..).map(ratio).collect();
    let passes = ratios
        .iter()
        .rfind(|[ln_p, ratio]| *ratio <= LnP::of(alpha) && *ln_p <= of_all.significant);
    let passes = passes.map_or(LnP::ZERO, |[ln_p, _]| *ln_p);
    Bracket { passes, may_pass: passes, candidate: of_all.candidate, is_settled: true, ratios }
        .into_threshold()
}

/// A p-value above which no pair is significant, unless the sample is a one-in-a-billion fluke.
/// It spares a study without signal from scoring the 5% of its pairs that are below α.
fn upper_limit(sample: &[LnP], alpha: f64) -> f64 {
    let mut limit = alpha;
    loop {
        let below = sample.partition_point(|&ln_p| ln_p <= LnP::of(limit)) as f64;
        // Chernoff's bound on the share of all pairs that are below the limit.
        let lower = alpha * (below + 21.0 + libm::sqrt(441.0 + 42.0 * below)) / sample.len() as f64;
        if lower >= limit {
            return limit;
        }
        limit = lower;
    }
}

/// What is known of one test's threshold.
struct Bracket {
    passes: LnP,
    may_pass: LnP,
    candidate: LnP,
    is_settled: bool,
    /// P-values of known rank, each with p × pairs / rank.
    ratios: Vec<[LnP; 2]>,
}

impl Bracket {
    fn up_to(may_pass: LnP, needs_refit: bool) -> Self {
        // A refit changes a statistic by a share of itself, which at a modest p-value is a small factor.
        let candidate = candidate_limit(may_pass, needs_refit).min(LnP(0.7 * may_pass.0));
        Self { passes: LnP::ZERO, may_pass, candidate, is_settled: false, ratios: Vec::new() }
    }

    fn narrow(&mut self, histogram: PValueHistogram, alpha: f64, pairs: f64, needs_refit: bool) {
        let (ln_alpha, before, is_first) =
            (LnP::of(alpha), [self.passes, self.may_pass], self.ratios.is_empty());
        let (mut rank, mut may_pass) = (histogram.below, self.passes);
        for Bin { min_ln_p, max_ln_p, count } in histogram.into_bins() {
            rank += count;
            let factor = pairs / rank as f64;
            self.ratios.push([max_ln_p, max_ln_p.times(factor)]);
            if max_ln_p.times(factor) <= ln_alpha {
                self.passes = max_ln_p;
            }
            if min_ln_p.times(factor) <= ln_alpha {
                may_pass = max_ln_p;
            }
        }
        if is_first
            && self.may_pass < ln_alpha
            && self.may_pass.times(pairs / rank as f64) <= ln_alpha
        {
            // The limit itself passes, so the sample misled.
            *self = Self::up_to(ln_alpha, needs_refit);
            return;
        }
        self.may_pass = may_pass;
        self.is_settled = self.passes >= may_pass || before == [self.passes, may_pass];
    }

    fn into_threshold(mut self) -> Threshold {
        self.ratios.order_by(|a, b| a[0].total_cmp(&b[0]));
        let mut least = LnP::ONE;
        for step in self.ratios.iter_mut().rev() {
            least = least.min(step[1]);
            step[1] = least;
        }
        Threshold {
            significant: self.passes,
            candidate: self.candidate,
            multiplicity: Multiplicity::Steps(self.ratios),
        }
    }
}
