//! The passes that one round makes over its pairs: a sample, a correction's, and the scan itself.

use interloci_core::sort::Sort;
use std::sync::Arc;

use interloci_core::model::{Depth, Response};
use interloci_core::random::{self, Purpose};
use interloci_core::scan::{
    Accumulator, Bin, Hit, HitSelection, Hits, PValueHistogram, Scoring, ScoringConfig, Snp, Tally,
    TestSpec,
};
use interloci_core::stats::LnP;
use interloci_core::work::Planner;

use super::pair_set::{self, PairSet};
use super::round::{RoundRules, TestResult, max_checked};
use super::threshold::{Threshold, candidate_limit};
use crate::Result;
use crate::options::PairTest;

/// A round while it is under way.
pub struct PairSearch<'a> {
    pub planner: &'a Planner,
    pub round: u32,
    pub alpha: f64,
    pub tests: &'a [PairTest],
    pub requested_p: Option<f64>,
    pub response: Arc<Response>,
    pub pair_set: PairSet,
    pub config: ScoringConfig,
    /// Whether the pairs are unselected. Chosen pairs are meant to have small p-values.
    pub is_unselected: bool,
    /// The scanned SNPs, in the order of the input.
    pub snps: Vec<Snp>,
}

/// A test spec that lets every pair through.
fn unscreened(test: PairTest, kept: Accumulator) -> TestSpec {
    TestSpec { test, max_ln_p: LnP::ONE, candidate: LnP::ONE, kept }
}

impl PairSearch<'_> {
    /// One pass over all pairs.
    pub async fn pass(&self, doing: &str, specs: Vec<TestSpec>) -> Result<Tally> {
        let label = match self.round {
            1 => doing.to_owned(),
            _ => format!("{doing}, round {}", self.round),
        };
        self.pair_set.run(self.planner, label, self.scoring(specs, self.config)).await
    }

    fn scoring(&self, specs: Vec<TestSpec>, config: ScoringConfig) -> Scoring {
        Scoring::new(Response::clone(&self.response), specs, config)
    }

    /// Each test's p-values for a sample of pairs, in ascending order.
    pub async fn sampled_p_values(&self, size: usize, seed: u64) -> Result<Vec<Vec<LnP>>> {
        let mut rng = random::stream(seed, Purpose::PairSample, self.round.into());
        let sample = self.pair_set.sample(&self.snps, size, &mut rng);
        let spec =
            |&test| unscreened(test, Accumulator::Histogram(PValueHistogram::above(LnP::ZERO)));
        let config = ScoringConfig { depth: Depth::ScoreTest, ..self.config };
        let scoring = self.scoring(self.tests.iter().map(spec).collect(), config);
        let repeated = |bin: &Bin| std::iter::repeat_n(bin.max_ln_p, bin.count as usize);
        let values = |kept| match kept {
            Accumulator::Histogram(histogram) => {
                histogram.into_bins().iter().flat_map(repeated).collect()
            }
            _ => Vec::new(),
        };
        let tally = sample.run(&self.planner.auxiliary(), "Sampling pairs".into(), scoring).await?;
        Ok(tally.kept.into_iter().map(values).collect())
    }

    /// Finds each test's significant pairs, and its best `fewest` at least.
    pub async fn collect(
        &self,
        rules: &RoundRules<'_>,
        thresholds: Vec<Threshold>,
        fewest: usize,
    ) -> Result<(Vec<TestResult>, [u64; 16])> {
        let filler_p = |&test| if fewest > 0 { self.filler_p(test) } else { 0.0 };
        let mut leading_p: Vec<_> = self.tests.iter().map(filler_p).collect();
        loop {
            let spec = |at: usize| {
                self.spec(rules, self.tests[at], &thresholds[at], leading_p[at], fewest)
            };
            let tally =
                self.pass("Scanning pairs", (0..self.tests.len()).map(spec).collect()).await?;
            let all_hits: Vec<_> =
                tally.kept.into_iter().filter_map(Accumulator::into_hits).collect();
            let mut is_short = false;
            for (hits, leading_p) in all_hits.iter().zip(&mut leading_p) {
                // The tests are conservative in sparse tables, so too few pairs may have come that far.
                let are_few = hits.leading.count < fewest as u64;
                if are_few && self.requested_p.is_none() && *leading_p < 1.0 {
                    (*leading_p, is_short) = (*leading_p * 50.0, true);
                }
            }
            if !is_short {
                let mut tests = Vec::new();
                for ((&test, threshold), hits) in self.tests.iter().zip(thresholds).zip(all_hits) {
                    tests.push(self.finish(test, threshold, hits).await?);
                }
                return Ok((tests, tally.overlap));
            }
        }
    }

    /// The p-value up to which the best of the pairs that are not significant are sought. Noise
    /// reaches it a thousand times or more, and scoring those costs a scan about 1%.
    fn filler_p(&self, test: PairTest) -> f64 {
        let pairs = self.pair_set.count.max(1) as f64;
        match test {
            PairTest::Association if self.response.residuals().is_none() => {
                (1000.0 / pairs).max(2e-5)
            }
            PairTest::Compositional => 10_000.0 / pairs,
            _ => 1000.0 / pairs,
        }
    }

    fn spec(
        &self,
        rules: &RoundRules,
        test: PairTest,
        threshold: &Threshold,
        leading_p: f64,
        min_leading: usize,
    ) -> TestSpec {
        let ln_p = |p: f64| LnP::of(p).max(LnP::ZERO).min(LnP::ONE);
        // What is checked must not depend on how much is listed.
        let to_check =
            if rules.options.fits_null_model() { 5 * max_checked(&self.response) } else { 0 };
        let max_requested = to_check.max(rules.options.top as usize);
        let selection = HitSelection {
            significant: threshold.significant,
            leading: ln_p(leading_p),
            marginal_may_lead: rules.marginal_may_lead,
            linked_give_way: !rules.makes_groups,
            max_leading: rules.max_leading.max(min_leading).max(to_check),
            min_leading,
            requested: self.requested_p.map(|p| (ln_p(p), max_requested)),
        };
        let requested =
            self.requested_p.map(|p| candidate_limit(ln_p(p), self.response.needs_refit()));
        let candidate = threshold.candidate.max(requested.unwrap_or(LnP::ZERO));
        let max_ln_p = selection.max_ln_p();
        TestSpec { test, max_ln_p, candidate, kept: Accumulator::Hits(Hits::new(selection)) }
    }

    /// Refits the pairs that only fill the list, as the others have been.
    async fn finish(&self, test: PairTest, threshold: Threshold, hits: Hits) -> Result<TestResult> {
        let Hits { selection, mut counts, leading, requested } = hits;
        let (provisional, mut leading): (Vec<_>, Vec<_>) =
            leading.into_sorted().into_iter().partition(|hit| hit.provisional);
        if !provisional.is_empty() {
            let snps = |hit: &Hit| pair_set::find(&self.snps, hit.variants);
            let all = HitSelection {
                leading: LnP::ONE,
                max_leading: provisional.len(),
                min_leading: provisional.len(),
                requested: None,
                ..selection
            };
            let spec = unscreened(test, Accumulator::Hits(Hits::new(all)));
            let scoring = self.scoring(vec![spec], self.config);
            let list = PairSet::list(provisional.iter().filter_map(snps).collect());
            let tally =
                list.run(&self.planner.auxiliary(), "Refitting pairs".into(), scoring).await?;
            for refitted in tally.kept.into_iter().filter_map(Accumulator::into_hits) {
                counts.merge(refitted.counts);
                leading.extend(refitted.leading.into_sorted());
            }
            leading.order_by(Hit::rank);
        }
        Ok(TestResult {
            test,
            threshold,
            counts,
            leading,
            requested_count: requested.count,
            requested: requested.into_sorted(),
            inflation: None,
            checked: None,
            unchecked: 0,
            rejected: 0,
        })
    }
}
