//! The steps by which a scan judges one pair, cheapest first.

use std::cell::OnceCell;

use super::hits::Hit;
use super::screen::PUBLISHED_MIN_SPLIT;
use super::snp::Snp;
use super::tally::Accumulator;
use super::test_spec::{CriticalValues, LOGISTIC_MARGIN, ScoringConfig, TestSpec};
use crate::ld::{LINKED_R2, Place, ld_r2};
use crate::model::{Depth, PairData, Response, TraitModel};
use crate::options::PairTest;
use crate::stats::{Limit, LnP, Pattern, Score, Split, Statistic, Table, association};
use crate::study::GenotypeSource;

/// A pair under test. What several tests need of it is worked out once.
pub struct ScannedPair<'a> {
    data: PairData<'a>,
    response: &'a Response,
    config: &'a ScoringConfig,
    snps: [&'a Snp; 2],
    /// Whether the pair came from a kernel, not from a list.
    is_screened: bool,
    /// Whether one of its SNPs is significant alone.
    has_single: bool,
    is_explained: OnceCell<bool>,
    is_near: OnceCell<bool>,
}

/// What a cheap look at a pair shows, under a logistic model.
#[derive(Clone, Copy)]
pub enum Glance {
    /// Nothing, so the pair must be tested.
    Nothing,
    /// The table alone makes the pair a candidate.
    Candidate,
    /// The score test without the covariates.
    Rough(Score),
}

impl<'a> ScannedPair<'a> {
    #[inline]
    pub fn new(
        response: &'a Response,
        config: &'a ScoringConfig,
        snps: [&'a Snp; 2],
        table: Option<Table>,
        source: &'a dyn GenotypeSource,
    ) -> Self {
        let calls = snps.map(|snp| (source.calls(snp.variant), snp.flipped));
        // A kernel that sums residuals does not count the cases.
        let counted = table.filter(|_| !matches!(response.model, TraitModel::Logistic { .. }));
        let data = PairData::new(response, config.statistic, calls, counted);
        let has_single = snps.iter().any(|snp| snp.significant_alone);
        let (is_screened, (is_explained, is_near)) = (table.is_some(), Default::default());
        Self { data, response, config, snps, is_screened, has_single, is_explained, is_near }
    }

    #[inline]
    pub fn glance(&self, spec: &TestSpec) -> Glance {
        if !matches!(self.response.model, TraitModel::Logistic { .. }) {
            return Glance::Nothing;
        }
        // The score test takes main effects to be small. The table's own test does not.
        if self.has_single
            && spec.test.is_of_interaction()
            && self.data.score(spec.test, Depth::Unadjusted, None).ln_p <= spec.candidate
        {
            return Glance::Candidate;
        }
        match self.is_screened {
            true => Glance::Rough(self.data.rough_score(spec.test)),
            false => Glance::Nothing,
        }
    }

    /// Whether its rough score is too far from both of the test's limits to be worth a closer look.
    #[inline]
    pub fn is_hopeless(&self, spec: &TestSpec, glance: Glance) -> bool {
        let Glance::Rough(rough) = glance else { return false };
        self.corrected(spec.test, rough) > spec.max_ln_p
            && self.corrected(spec.test, rough.scaled(LOGISTIC_MARGIN.into())) > spec.candidate
    }

    /// Counts the pair without testing it in full, if one SNP explains it and it will not be listed.
    /// One strong SNP makes millions of such pairs.
    #[inline]
    pub fn is_only_counted(
        &self,
        spec: &TestSpec,
        limits: &CriticalValues,
        glance: Glance,
        kept: &mut Accumulator,
    ) -> bool {
        match (kept, glance) {
            (Accumulator::Hits(hits), _) if hits.selection.only_counts_marginal() => {
                let significant = match (&limits.counted, glance) {
                    (Some(limit), _) if self.is_explained() => self.is_within(spec.test, limit),
                    (_, Glance::Rough(rough)) if self.is_explained() => {
                        Some(self.corrected(spec.test, rough) <= hits.selection.significant)
                    }
                    _ => None,
                };
                hits.counts.significant += u64::from(significant == Some(true));
                hits.counts.marginal += u64::from(significant == Some(true));
                significant.is_some()
            }
            // Such pairs are never discoveries under the null model, so a rough rank will do.
            (Accumulator::Histogram(histogram), Glance::Rough(rough))
                if self.response.is_decorrelated() && self.is_explained() =>
            {
                let ln_p = self.corrected(spec.test, rough);
                if ln_p <= spec.max_ln_p {
                    histogram.add(ln_p);
                }
                true
            }
            _ => false,
        }
    }

    /// The pair's score, if it is of interest, and whether it is provisional: only a candidate gets
    /// the second test.
    #[inline]
    pub fn test(
        &self,
        spec: &TestSpec,
        limits: &CriticalValues,
        glance: Glance,
    ) -> Option<(Score, bool)> {
        let first_depth =
            if self.response.needs_refit() { Depth::ScoreTest } else { Depth::Unadjusted };
        let mut score = self.data.score(spec.test, first_depth, Some(&limits.first));
        let paper_skips_it = spec.test == PairTest::Compositional
            && self.config.statistic != Statistic::Smaller
            && self.is_screened
            && score.statistic < PUBLISHED_MIN_SPLIT;
        // A refit can only lower the test of decorrelated residuals.
        if paper_skips_it || (self.response.is_decorrelated() && score.ln_p > spec.max_ln_p) {
            return None;
        }
        let has_second_test = self.response.has_second_test(spec.test);
        let is_too_weak = score.ln_p > spec.candidate && !matches!(glance, Glance::Candidate);
        if has_second_test && !is_too_weak {
            score = self.data.score(spec.test, self.config.depth, Some(&limits.second));
        }
        (score.ln_p <= spec.max_ln_p).then_some((score, has_second_test && is_too_weak))
    }

    /// The pair as a hit, with the flags that its verdict will rest on.
    #[inline]
    pub fn hit(&self, score: &Score, provisional: bool, threshold: LnP) -> Hit {
        // However much the pair explains, such a pattern's test is of one SNP.
        let is_of_one_snp = |pattern: Pattern| pattern.follows_one_snp(&self.data.table.cells());
        Hit {
            variants: self.snps.map(|snp| snp.variant),
            statistic: score.statistic,
            ln_p: score.ln_p,
            significant: !provisional && score.ln_p <= threshold,
            marginal: self.is_explained()
                || (self.has_single && score.pattern.is_some_and(is_of_one_snp)),
            linked: !self.is_explained() && self.is_near(),
            provisional,
        }
    }

    /// Whether one SNP explains the pair.
    #[inline]
    fn is_explained(&self) -> bool {
        let fails = || !self.data.beats_both_singles(&self.config.gain);
        self.has_single && *self.is_explained.get_or_init(fails)
    }

    /// Whether the SNPs are close or in LD, so that a haplotype might explain the pair.
    fn is_near(&self) -> bool {
        let is_close = Place::within(self.snps[0].place, self.snps[1].place, Place::NEAR_BASES);
        (self.config.positions_used && is_close)
            || *self.is_near.get_or_init(|| ld_r2(&self.data.table) > LINKED_R2)
    }

    /// A rough score's p-value, allowing for the choice of a pattern.
    fn corrected(&self, test: PairTest, rough: Score) -> LnP {
        let splits = || Split::tried(self.data.table.occupied(), self.config.statistic);
        rough.ln_p.corrected_for(if test == PairTest::Compositional { splits() } else { 1.0 })
    }

    /// Whether its table's statistic is within the limit, or `None` if that is too close to tell.
    fn is_within(&self, test: PairTest, limit: &Limit) -> Option<bool> {
        let (table, statistic) = (&self.data.table, self.config.statistic);
        if test == PairTest::Compositional {
            let statistic = Split::best(&table.cells()).test(statistic).statistic;
            return limit.decides(statistic, Split::freedom(table.occupied()));
        }
        let found = association(&table.cells(), statistic);
        limit.decides(found.statistic, found.df)
    }
}
