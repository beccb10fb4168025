//! The passes that one round makes over its pairs: a sample, a correction's, and the scan itself.

use std::sync::Arc;

use interloci_core::model::pair::Depth;
use interloci_core::model::response::Response;
use interloci_core::random::{self, Purpose};
use interloci_core::scan::hits::{Hit, Hits, Selection};
use interloci_core::scan::ledger::Ledger;
use interloci_core::scan::scoring::{Goal, Judging, Scoring};
use interloci_core::scan::snp::Snp;
use interloci_core::scan::tally::{Kept, Tally};
use interloci_core::work::Planner;

use super::pair_set::{self, Sweep};
use super::round::{RoundRules, Tested, max_checked};
use super::threshold::{Threshold, candidate_limit};
use crate::Result;
use crate::options::PairTest;

/// A round while it is under way.
pub struct Search<'a> {
    pub planner: &'a Planner,
    pub round: u32,
    pub alpha: f64,
    pub tests: &'a [PairTest],
    pub requested_p: Option<f64>,
    pub response: Arc<Response>,
    pub sweep: Sweep,
    pub judging: Judging,
    /// Pairs that were chosen for their promise are meant to have small p-values.
    pub is_unselected: bool,
    /// In the order of the input.
    pub snps: Vec<Snp>,
}

impl Search<'_> {
    /// One pass over all pairs.
    pub async fn pass(&self, doing: &str, goals: Vec<Goal>) -> Result<Tally> {
        let label = if self.round == 1 {
            doing.to_owned()
        } else {
            format!("{doing}, round {}", self.round)
        };
        self.sweep
            .run(
                self.planner,
                label,
                Scoring::new(Response::clone(&self.response), goals, self.judging),
            )
            .await
    }

    /// For each test, the logarithms of a sample of pairs' p-values, in ascending order.
    pub async fn sampled_p_values(&self, size: usize, seed: u64) -> Result<Vec<Vec<f64>>> {
        let sample = self.sweep.sample(
            &self.snps,
            size,
            &mut random::stream(seed, Purpose::PairSample, self.round.into()),
        );
        let goal = |&test| Goal {
            test,
            reach: 0.0,
            candidate: 0.0,
            kept: Kept::Ledger(Ledger::above(f64::MIN)),
        };
        let judging = Judging { depth: Depth::Quick, ..self.judging };
        let scoring = Scoring::new(
            Response::clone(&self.response),
            self.tests.iter().map(goal).collect(),
            judging,
        );
        let values = |kept| match kept {
            Kept::Ledger(ledger) => ledger
                .into_bins()
                .iter()
                .flat_map(|bin| std::iter::repeat_n(bin.most_ln_p, bin.count as usize))
                .collect(),
            _ => Vec::new(),
        };
        Ok(sample
            .run(&self.planner.aside(), "Sampling pairs".into(), scoring)
            .await?
            .kept
            .into_iter()
            .map(values)
            .collect())
    }

    /// Finds each test's significant pairs, and its best `fewest` at least.
    pub async fn collect(
        &self,
        rules: &RoundRules<'_>,
        thresholds: Vec<Threshold>,
        fewest: usize,
    ) -> Result<(Vec<Tested>, [u64; 16])> {
        let mut leading_p: Vec<_> = self
            .tests
            .iter()
            .map(|&test| if fewest > 0 { self.filler_p(test) } else { 0.0 })
            .collect();
        loop {
            let goal = |at: usize| {
                self.goal(rules, self.tests[at], &thresholds[at], leading_p[at], fewest)
            };
            let tally =
                self.pass("Scanning pairs", (0..self.tests.len()).map(goal).collect()).await?;
            let all_hits: Vec<_> = tally.kept.into_iter().filter_map(Kept::into_hits).collect();
            let mut is_short = false;
            for (hits, leading_p) in all_hits.iter().zip(&mut leading_p) {
                // The tests are conservative in sparse tables, so too few pairs may have come that far.
                if self.requested_p.is_none()
                    && *leading_p < 1.0
                    && hits.leading.count < fewest as u64
                {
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
        let pairs = self.sweep.count.max(1) as f64;
        match test {
            PairTest::Association if self.response.residuals().is_none() => {
                (1000.0 / pairs).max(2e-5)
            }
            PairTest::Compositional => 10_000.0 / pairs,
            _ => 1000.0 / pairs,
        }
    }

    fn goal(
        &self,
        rules: &RoundRules,
        test: PairTest,
        threshold: &Threshold,
        leading_p: f64,
        fewest_leading: usize,
    ) -> Goal {
        let ln_p = |p: f64| libm::log(p).clamp(f64::MIN, 0.0);
        // What is checked must not depend on how much is listed.
        let to_check =
            if rules.options.fits_null_model() { 5 * max_checked(&self.response) } else { 0 };
        let selection = Selection {
            significant: threshold.significant,
            leading: ln_p(leading_p),
            marginal_may_lead: rules.marginal_may_lead,
            linked_give_way: !rules.makes_groups,
            most_leading: rules.most_leading.max(fewest_leading).max(to_check),
            fewest_leading,
            requested: self
                .requested_p
                .map(|p| (ln_p(p), to_check.max(rules.options.top as usize))),
        };
        let requested =
            self.requested_p.map(|p| candidate_limit(ln_p(p), self.response.needs_refit()));
        let candidate = threshold.candidate.max(requested.unwrap_or(f64::MIN));
        Goal { test, reach: selection.reach(), candidate, kept: Kept::Hits(Hits::new(selection)) }
    }

    /// Gives the pairs that only make up the list their test in depth, like the others.
    async fn finish(&self, test: PairTest, threshold: Threshold, hits: Hits) -> Result<Tested> {
        let Hits { selection, mut counts, leading, requested } = hits;
        let (provisional, mut leading): (Vec<_>, Vec<_>) =
            leading.into_sorted().into_iter().partition(|hit| hit.provisional);
        if !provisional.is_empty() {
            let snps = |hit: &Hit| {
                Some([
                    pair_set::find(&self.snps, hit.variants[0])?,
                    pair_set::find(&self.snps, hit.variants[1])?,
                ])
            };
            let all = Selection {
                leading: 0.0,
                most_leading: provisional.len(),
                fewest_leading: provisional.len(),
                requested: None,
                ..selection
            };
            let goal = Goal { test, reach: 0.0, candidate: 0.0, kept: Kept::Hits(Hits::new(all)) };
            let scoring = Scoring::new(Response::clone(&self.response), vec![goal], self.judging);
            let tally = Sweep::list(provisional.iter().filter_map(snps).collect())
                .run(&self.planner.aside(), "Refitting pairs".into(), scoring)
                .await?;
            for refitted in tally.kept.into_iter().filter_map(Kept::into_hits) {
                counts.merge(refitted.counts);
                leading.extend(refitted.leading.into_sorted());
            }
            leading.sort_unstable_by(Hit::rank);
        }
        let count = requested.count;
        Ok(Tested {
            test,
            threshold,
            counts,
            leading,
            requested: (requested.into_sorted(), count),
            inflation: None,
            checked: None,
            unchecked: 0,
            rejected: 0,
        })
    }
}
